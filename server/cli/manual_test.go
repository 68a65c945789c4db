//go:build unix

package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sensegraph/sensegraph/internal/shareddata"
	"github.com/sensegraph/sensegraph/server/demo"
	"github.com/sensegraph/sensegraph/server/servertest"
)

// blocks lists a page's fenced blocks of one language.
func blocks(t *testing.T, page, language string) (found []string) {
	text, err := os.ReadFile(filepath.Join(shareddata.Root(t), page))
	servertest.Must(t, err)
	for _, m := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
		found = append(found, m[1])
	}
	return found
}

// paste runs lines in a shell, in a folder where `sensegraph` is this program and the usual address is server's.
func paste(t *testing.T, dir, server, lines string) string {
	t.Helper()
	if _, err := exec.LookPath("curl"); err != nil {
		shareddata.Missing(t, "curl")
	}
	self := program()
	shell := exec.Command("bash", "-euo", "pipefail", "-c", `sensegraph() { "$0" "$@"; }`+"\n"+strings.ReplaceAll(lines, "http://"+defaultListen, server), self.Path)
	shell.Dir, shell.Env = dir, append(self.Env, "SENSEGRAPH_DATA="+filepath.Join(dir, "data"))
	out, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%v from\n%s\n%s", err, lines, out)
	}
	return string(out)
}

// loggerFolder holds the files that the manual speaks of.
func loggerFolder(t *testing.T) string {
	dir := t.TempDir()
	servertest.Must(t, os.CopyFS(filepath.Join(dir, "server", "demo"), demo.Sample))
	servertest.Must(t, os.WriteFile(filepath.Join(dir, "roof.csv"), []byte("time,temp\n2024-01-01T00:00:00Z,3.1\n2024-01-01T01:00:00Z,2.9\n"), 0o600))
	return dir
}

func TestTheReadmesDemoAndQueryAreAsShown(t *testing.T) {
	server := startServer(t, "demo")
	printed := strings.Join(strings.Fields(server.Output()), " ")
	for line := range strings.Lines(blocks(t, "README.md", "text")[0]) {
		// The confidence and the order of the neighbours may move with the model.
		if fields := strings.Fields(line); len(fields) > 2 && !strings.Contains(printed, fields[0]+" "+fields[1]) {
			t.Errorf("the demo does not print %q", line)
		}
	}
	queries := 0
	for _, lines := range blocks(t, "README.md", "sh") {
		if strings.Contains(lines, "lang=gizmo") {
			queries++
			if out := paste(t, t.TempDir(), server.URL, lines); strings.Count(out, `"weight"`) != 5 || !strings.Contains(out, "JFK/c3") {
				t.Errorf("the five most similar streams are %s", out)
			}
		}
	}
	if queries != 1 {
		t.Errorf("the README has %d Gizmo queries", queries)
	}
}

func TestGettingStartedRunsAsWritten(t *testing.T) {
	dir, ran := loggerFolder(t), 0
	for _, lines := range blocks(t, "docs/getting-started.md", "sh") {
		if strings.HasPrefix(lines, "sensegraph ") && !strings.Contains(lines, "sensegraph serve") {
			paste(t, dir, "", lines)
			ran++
		}
	}
	if ran < 5 {
		t.Errorf("only %d examples ran", ran)
	}
}

func TestTheAPIPagesExampleRuns(t *testing.T) {
	server := startServer(t, "serve", "--data", t.TempDir())
	if out := paste(t, loggerFolder(t), server.URL, blocks(t, "docs/api.md", "sh")[0]); !strings.Contains(out, `"added":2`) {
		t.Errorf("it printed %s", out)
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	root := shareddata.Root(t)
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	readme, _ := os.ReadFile(filepath.Join(root, "README.md"))
	for _, page := range append(pages, filepath.Join(root, "README.md")) {
		text, err := os.ReadFile(page)
		servertest.Must(t, err)
		if name := filepath.Base(page); name != "README.md" && !strings.Contains(string(readme), "docs/"+name) {
			t.Errorf("the README does not list %s", name)
		}
		for _, m := range regexp.MustCompile(`\]\(([\w./-]+)(#[\w-]+)?\)`).FindAllStringSubmatch(string(text), -1) {
			if !isFile(filepath.Join(filepath.Dir(page), m[1])) {
				t.Errorf("%s links to %s", page, m[1])
			}
		}
	}
}
