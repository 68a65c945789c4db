package cli

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sensegraph/sensegraph/internal/exampleplugins"
	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/servertest"
)

// sunnyDays is a file of five days with a column of each name, all like sunlight with one spike.
func sunnyDays(t *testing.T, columns ...string) string {
	text := "time," + strings.Join(columns, ",") + "\n"
	for i := range 120 {
		text += time.Date(2024, 6, 1, i, 0, 0, 0, time.UTC).Format(time.RFC3339)
		for c := range columns {
			value := max(0, float64(-600-10*c)*math.Cos(float64(i%24)*math.Pi/12))
			if i == 60 {
				value += 1500
			}
			text += fmt.Sprintf(",%.1f", value)
		}
		text += "\n"
	}
	return tempFile(t, "sun.csv", text)
}

// inStore gives a command's arguments for one data directory.
type inStore string

func (dir inStore) args(args ...string) []string { return append(args, "--data", string(dir)) }

func (dir inStore) plugin(t *testing.T, name string) app.Plugin {
	t.Helper()
	return runJSON[app.Plugin](t, dir.args("plugin", "show", name)...)[0]
}

// quads is the whole graph, sorted.
func (dir inStore) quads(t *testing.T) []string {
	t.Helper()
	return slices.Sorted(strings.Lines(run(t, dir.args("export", "--format", "nquads")...)))
}

func (dir inStore) countQuads(t *testing.T, part string) int {
	t.Helper()
	return strings.Count(strings.Join(dir.quads(t), ""), part)
}

func TestPluginLifeCycle(t *testing.T) {
	path, dir := exampleplugins.Go(t, "quality"), inStore(t.TempDir())
	server := startServer(t, dir.args("serve")...)
	run(t, dir.args("ingest", sunnyDays(t, "a", "b"), "--station", "roof")...)
	// The verdict is made again whenever its evidence changes, so only its time may differ.
	timeless := func(quads []string) []string {
		return slices.DeleteFunc(quads, func(q string) bool {
			return strings.Contains(q, "generatedAtTime") && strings.Contains(q, "graph/verdict/")
		})
	}
	before := timeless(dir.quads(t))

	refused(t, `flat is "soon"`, dir.args("plugin", "add", path, "--set", "flat=soon")...)
	refused(t, "known: gap, spike, flat", dir.args("plugin", "add", path, "--set", "colour=red")...)
	run(t, dir.args("plugin", "add", path, "--set", "spike=4")...)
	if n := dir.countQuads(t, `quality#spikeCount> "1"`); n != 2 {
		t.Errorf("%d streams have one spike, want 2", n)
	}
	if out := run(t, dir.args("streams", "similar", "roof/a", "--method", "quality")...); !strings.Contains(out, "roof/b") {
		t.Errorf("similar by the plugin's vector:\n%s", out)
	}
	if out := run(t, dir.args("plugin", "run", "quality", "clean", "roof/a")...); strings.Count(out, "\n") != 120 || strings.Contains(out, "2100") {
		t.Errorf("clean gave:\n%s", out)
	}
	run(t, dir.args("plugin", "set", "quality", "spike=500")...)
	if n := dir.countQuads(t, `quality#spikeCount> "0"`); n != 2 {
		t.Errorf("the new setting reached %d streams, want 2", n)
	}

	run(t, dir.args("plugin", "disable", "quality")...)
	run(t, dir.args("ingest", sunnyDays(t, "c"), "--station", "yard")...)
	refused(t, "disabled", dir.args("plugin", "run", "quality", "clean", "roof/a")...)
	if p := dir.plugin(t, "quality"); p.Queue.Done != 2 || p.Process.PID != 0 {
		t.Errorf("while disabled: %+v", p)
	}
	run(t, dir.args("plugin", "enable", "quality")...)
	if n := dir.countQuads(t, "quality#spikeCount>"); n != 3 {
		t.Errorf("%d streams were analyzed after enable, want 3", n)
	}
	run(t, dir.args("streams", "delete", "yard/c")...)

	// The registration outlives the server, and a changed file is refused until it is added again.
	_, _ = server.Process.Kill(), server.Wait()
	program, err := os.ReadFile(path)
	servertest.Must(t, err)
	servertest.Must(t, os.Remove(path))
	servertest.Must(t, os.WriteFile(path, append(program, 0), 0o700))
	if p := dir.plugin(t, "quality"); !p.Changed || p.Values["spike"] != "500" {
		t.Errorf("after a restart: %+v", p)
	}
	refused(t, "has changed since it was added", dir.args("plugin", "rerun", "quality")...)
	run(t, dir.args("plugin", "add", path)...)
	moved := filepath.Join(t.TempDir(), filepath.Base(path))
	servertest.Must(t, os.WriteFile(moved, program, 0o700))
	refused(t, "plugin upgrade quality PATH", dir.args("plugin", "add", moved)...)
	run(t, dir.args("plugin", "upgrade", "quality", moved)...)
	if p := dir.plugin(t, "quality"); p.Changed || p.Path != moved || p.Values["spike"] != "500" || p.Queue.Done != 2 {
		t.Errorf("after an upgrade: %+v", p)
	}

	refused(t, "built in", dir.args("plugin", "remove", "slope")...)
	run(t, dir.args("plugin", "remove", "quality")...)
	refused(t, "no analyzer", dir.args("plugin", "show", "quality")...)
	if after := timeless(dir.quads(t)); !slices.Equal(after, before) {
		only := func(a, b []string) []string {
			return slices.DeleteFunc(slices.Clone(a), func(q string) bool { return slices.Contains(b, q) })
		}
		t.Errorf("removal left %q and took %q", only(after, before), only(before, after))
	}
}

func TestPythonPluginEnrichesTheGraph(t *testing.T) {
	path, dir := exampleplugins.Python(t, "rhythm"), inStore(t.TempDir())
	file := sunnyDays(t, "a", "b")
	run(t, dir.args("ingest", file, "--station", "roof")...)
	run(t, dir.args("plugin", "add", path)...)
	for _, part := range []string{`rhythm#peakHour> "12"`, "zero for 13 hours a day", "method-rhythm>"} {
		if n := dir.countQuads(t, part); n < 2 {
			t.Errorf("%d quads hold %s", n, part)
		}
	}
	if out := run(t, dir.args("streams", "show", "roof/a")...); !strings.Contains(out, "rhythm") {
		t.Errorf("streams show leaves the plugin out:\n%s", out)
	}
	if out := run(t, dir.args("plugin", "run", "rhythm", "anomalies", file, "--column", "b")...); !strings.Contains(out, "2024-06-03T12:00:00Z,1200\n") {
		t.Errorf("anomalies gave:\n%s", out)
	}
}

func TestUnrulyPluginHurtsNothingElse(t *testing.T) {
	path, dir := filepath.Join(t.TempDir(), "unruly.exe"), inStore(t.TempDir())
	if out, err := exec.Command("go", "build", "-o", path, "./testdata/unruly").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	startServer(t, dir.args("serve")...)
	run(t, dir.args("plugin", "add", path, "--timeout", "2s")...)
	_, _, _ = try("", dir.args("ingest", sunnyDays(t, "a", "crash", "b", "hang", "c", "nan", "d"))...)
	servertest.Eventually(t, "the good streams' triples and the bad ones' failures", func() bool {
		return dir.countQuads(t, "urn:unruly:saw") == 4 && dir.plugin(t, "unruly").Queue.Failed == 3
	})
	if p := dir.plugin(t, "slope"); p.Queue.Done != 7 || p.Process.Restarts != 0 {
		t.Errorf("another analyzer suffered: %+v", p)
	}
	shown := run(t, dir.args("plugin", "show", "unruly")...)
	for _, want := range []string{"exit status 7", "no answer within 2s", `"NaN" is not a valid`, "about to crash"} {
		if !strings.Contains(shown, want) {
			t.Errorf("plugin show lacks %q:\n%s", want, shown)
		}
	}
	refused(t, "nor is it in the plugins folder", dir.args("plugin", "add", "absent")...)
	refused(t, "notes.txt did not answer as a plugin", dir.args("plugin", "add", tempFile(t, "notes.txt", "no program"))...)
	refused(t, "does not conform", "plugin", "check", tempFile(t, "notes.txt", "no program"))

	// Blobs last through an upgrade, and go with the plugin.
	keep := func() string {
		return run(t, dir.args("plugin", "run", "unruly", "keep", "--input", tempFile(t, "input", "note"))...)
	}
	run(t, dir.args("plugin", "disable", "unruly")...)
	for _, column := range []string{"crash", "hang", "nan"} {
		run(t, dir.args("streams", "delete", "sun/"+column)...)
	}
	run(t, dir.args("plugin", "enable", "unruly")...)
	keep()
	if run(t, dir.args("plugin", "upgrade", "unruly")...); keep() != "\"note\"\n" {
		t.Error("an upgrade lost the plugin's blob")
	}
	run(t, dir.args("plugin", "remove", "unruly")...)
	if run(t, dir.args("plugin", "add", path)...); keep() != "\"\"\n" {
		t.Error("a blob outlived its plugin")
	}

	run(t, dir.args("streams", "label", "sun/a", "air_temperature", "--no-analyze")...)
	if _, notices, code := try("", dir.args("streams", "tag", "sun/b", "north")...); code != 0 || !strings.Contains(notices, "still learning") {
		t.Errorf("beside a plugin that never finishes learning, a tag gave exit %d and %q", code, notices)
	}
}

func TestBuiltInAnalyzersCanBeCheckedAndConfigured(t *testing.T) {
	dir := inStore(t.TempDir())
	if out := run(t, "plugin", "check", "slope"); !strings.Contains(out, "ok    cancellation") {
		t.Errorf("check gave:\n%s", out)
	}
	refused(t, "one of slope, sax", dir.args("plugin", "set", "slope", "method=fourier")...)
	run(t, dir.args("plugin", "set", "slope", "method=sax", "--max-memory", "900")...)
	run(t, dir.args("ingest", sunnyDays(t, "a"))...)
	if dir.countQuads(t, "closest SAX symbols") == 0 {
		t.Error("the setting was not used")
	}
	run(t, dir.args("plugin", "set", "slope", "method=")...)
	if p := dir.plugin(t, "slope"); len(p.Values) != 0 || p.MaxMemoryMiB != 900 || dir.countQuads(t, "closest SAX symbols") != 0 {
		t.Errorf("the default was not restored: %+v", p)
	}
}
