package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/sensegraph/sensegraph/server/servertest"
)

// asProgram makes the test binary act as sensegraph, for tests that need it as a process.
const asProgram = "SENSEGRAPH_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	ServeIfAsked()
	if os.Getenv(asProgram) != "" {
		Main()
	}
	// No test may touch the real data directory.
	home, _ := os.MkdirTemp("", "home")
	for _, name := range []string{"HOME", "XDG_DATA_HOME", "LOCALAPPDATA"} {
		if name != "HOME" || runtime.GOOS == "darwin" {
			os.Setenv(name, home)
		}
	}
	os.Setenv("SENSEGRAPH_TOKEN", servertest.Token)
	code := m.Run()
	os.RemoveAll(home)
	os.Exit(code)
}

// try runs a command in this process.
func try(stdin string, args ...string) (stdout, stderr string, code int) {
	var out, errs bytes.Buffer
	code = Run(context.Background(), args, strings.NewReader(stdin), &out, &errs)
	return out.String(), errs.String(), code
}

// run runs a command that must succeed, and returns its output.
func run(t *testing.T, args ...string) string {
	t.Helper()
	stdout, stderr, code := try("", args...)
	if code != 0 {
		t.Fatalf("sensegraph %s: %s", strings.Join(args, " "), stderr)
	}
	return stdout
}

// runJSON runs a command with --json and decodes its lines.
func runJSON[T any](t *testing.T, args ...string) (rows []T) {
	t.Helper()
	for line := range strings.Lines(run(t, append(args, "--json")...)) {
		var row T
		servertest.Must(t, json.Unmarshal([]byte(line), &row))
		rows = append(rows, row)
	}
	return rows
}

// refused runs a command that must fail with a message that holds want.
func refused(t *testing.T, want string, args ...string) {
	t.Helper()
	if _, stderr, code := try("", args...); code == 0 || !strings.Contains(stderr, want) {
		t.Errorf("sensegraph %s: exit %d and %q, want a failure that says %q", strings.Join(args, " "), code, stderr, want)
	}
}

// tempFile writes a file in a new folder and returns its path.
func tempFile(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	servertest.Must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// program prepares sensegraph as a process.
func program(args ...string) *exec.Cmd {
	self, _ := os.Executable()
	cmd := exec.Command(self, args...)
	cmd.Env = append(os.Environ(), asProgram+"=1")
	return cmd
}

// process is a running `serve` or `demo`.
type process struct {
	*exec.Cmd
	URL string

	mu     sync.Mutex
	output bytes.Buffer
}

func (p *process) Write(text []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(text)
}

// Output is all that it has printed so far.
func (p *process) Output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

// startServer runs `serve` or `demo` on a free loopback port, waits until it is up, and kills it when the test ends.
func startServer(t *testing.T, args ...string) *process {
	t.Helper()
	p := &process{Cmd: program(append(args, "--listen", "127.0.0.1:0")...)}
	p.Env = append(p.Env, "TMPDIR="+shortTempDir(t))
	p.Stdout, p.Stderr = p, p
	servertest.Must(t, p.Start())
	t.Cleanup(func() { _, _ = p.Process.Kill(), p.Wait() })
	servertest.Eventually(t, "the server's address", func() bool {
		if strings.Contains(p.Output(), "sensegraph: ") {
			t.Fatal(p.Output())
		}
		p.URL = regexp.MustCompile(`https?://127\.0\.0\.1:\d+`).FindString(p.Output())
		return p.URL != ""
	})
	return p
}

// shortTempDir is short enough to hold a socket, and catches what a killed process leaves.
func shortTempDir(t *testing.T) string {
	dir, err := os.MkdirTemp("", "sg")
	servertest.Must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}
