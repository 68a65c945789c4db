package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/servertest"
)

// everything is what a store shows of itself through the commands.
func everything(t *testing.T, data string) (text string) {
	for _, args := range [][]string{{"streams", "list", "--json"}, {"streams", "export", "--format", "long", "--raw"}, {"token", "list"}, {"export"}} {
		text += strings.Join(slices.Sorted(strings.Lines(run(t, append(args, "--data", data)...))), "")
	}
	return text
}

func TestABackupMadeWhileServingRestoresEverything(t *testing.T) {
	data, restored, file := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "monday.backup")
	refused(t, "nothing to back up", "backup", file, "--data", data)
	startServer(t, "serve", "--data", data)
	for _, args := range [][]string{
		{"ingest", sampleFolder(t)},
		{"streams", "label", "EWR/c8", "wind_speed_of_gust"},
		{"plugin", "disable", "sampling"},
		{"token", "create", "guest"},
		{"backup", file},
	} {
		run(t, append(args, "--data", data)...)
	}
	refused(t, "in use", "restore", file, "--data", data)
	run(t, "restore", file, "--data", restored)
	// Analysis would change the graph if a model or a registration were missing.
	run(t, "analyze", "--data", restored)
	if everything(t, restored) != everything(t, data) || !strings.Contains(run(t, "plugin", "list", "--data", restored), "disabled") {
		t.Error("the restored store differs")
	}
	refused(t, "not empty", "restore", file, "--data", restored)
}

func TestHealthAsksOnlyARunningServer(t *testing.T) {
	data := t.TempDir()
	refused(t, "no server is running", "health", "--data", data)
	server := startServer(t, "serve", "--data", data)
	if got := run(t, "health", "--data", data) + run(t, "health", "--server", server.URL); got != "ok\nok\n" {
		t.Errorf("health printed %q", got)
	}
}

func TestAStoreOfFormat1OpensWhole(t *testing.T) {
	data := t.TempDir()
	servertest.Must(t, os.CopyFS(data, os.DirFS("testdata/format1/data")))
	for name, args := range map[string][]string{"readings.csv": {"streams", "export", "--format", "long", "--raw"}, "graph.nq": {"export"}} {
		want, err := os.ReadFile(filepath.Join("testdata/format1", name))
		servertest.Must(t, err)
		if got := run(t, append(args, "--data", data)...); !slices.Equal(slices.Sorted(strings.Lines(got)), slices.Sorted(strings.Lines(string(want)))) {
			t.Errorf("%s differs", name)
		}
	}
	// Newer analyzers redo the findings, and must leave what people said.
	run(t, "analyze", "--all", "--data", data)
	s := runJSON[app.Detail](t, "streams", "show", "roof/c3", "--data", data)[0]
	if !s.Labelled || *s.Property != "air_temperature" || !slices.Equal(s.Tags, []string{"outdoor"}) || len(s.Masks) != 1 || s.Points != 72 || len(s.Findings) == 0 {
		t.Errorf("roof/c3 is %+v", s.Stream)
	}
	if !strings.Contains(run(t, "token", "list", "--data", data), "guest") || !strings.Contains(run(t, "plugin", "list", "--data", data), "disabled") {
		t.Error("a token or a registration is lost")
	}
	servertest.Must(t, os.WriteFile(filepath.Join(data, "FORMAT"), []byte("999\n"), 0o600))
	refused(t, "newer version", "streams", "list", "--data", data)
}
