package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sensegraph/sensegraph/internal/shareddata"
	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/demo"
	"github.com/sensegraph/sensegraph/server/servertest"
)

// sampleFolder holds the demo's files, and one that is no sensor file.
func sampleFolder(t *testing.T) string {
	dir := t.TempDir()
	servertest.Must(t, os.CopyFS(dir, demo.Sample))
	servertest.Must(t, os.WriteFile(filepath.Join(dir, "README.md"), []byte("# Our loggers\n\nAsk Ann.\n"), 0o600))
	return dir
}

func TestCommandsAgreeWithAndWithoutAServer(t *testing.T) {
	folder := sampleFolder(t)
	var outputs []string
	for _, way := range []string{"alone", "held", "remote"} {
		where := []string{"--data", t.TempDir()}
		if way != "alone" {
			if server := startServer(t, "serve", where[0], where[1]); way == "remote" {
				where = []string{"--server", server.URL}
			}
		}
		var output string
		for _, args := range [][]string{
			{"ingest", folder},
			{"ingest", folder},
			{"streams", "label", "EWR/c3", "air_temperature"},
			{"streams", "tag", "JFK/c4", "barometer"},
			{"streams", "delete", "--station", "LGA"},
			{"streams", "list"},
			{"streams", "similar", "JFK/c4"},
			{"streams", "similar", filepath.Join(folder, "sample", "LGA.csv.gz"), "--limit", "1"},
			{"analyze", "JFK/c4"},
			{"streams", "show", "JFK/c4"},
		} {
			output += run(t, append(args, where...)...)
		}
		outputs = append(outputs, output)
	}
	for _, want := range []string{"EWR.csv.gz: 9 streams, 0 readings added", "labelled", "deleted 9 streams", "air_pressure", "Tags        barometer"} {
		if !strings.Contains(outputs[0], want) {
			t.Errorf("the output lacks %q:\n%s", want, outputs[0])
		}
	}
	for _, other := range outputs[1:] {
		if other != outputs[0] {
			t.Errorf("with no server:\n%s\nwith one:\n%s", outputs[0], other)
		}
	}
}

func TestABadFileInAFolderFailsTheCommandButNotTheOthers(t *testing.T) {
	folder, data := sampleFolder(t), t.TempDir()
	whole, _ := demo.Sample.ReadFile("sample/EWR.csv.gz")
	servertest.Must(t, os.WriteFile(filepath.Join(folder, "cut.csv.gz"), whole[:len(whole)/2], 0o600))
	refused(t, "cut.csv.gz", "ingest", "--no-analyze", "--data", data, folder)
	streams := runJSON[app.Stream](t, "streams", "list", "--data", data)
	if len(streams) != 27 || !streams[0].Pending {
		t.Fatalf("%d streams are stored, want the 27 of the good files, pending", len(streams))
	}
	waiting := func() int { return runJSON[app.Plugin](t, "plugin", "list", "--data", data)[0].Queue.Waiting }
	if got := waiting(); got != 27 {
		t.Errorf("%d streams are said to wait for an analyzer", got)
	}
	if run(t, "analyze", "--data", data); waiting() != 0 {
		t.Error("streams are said to wait after analyze")
	}
	if s := runJSON[app.Stream](t, "streams", "list", "--data", data)[0]; s.Pending || len(s.Candidates) == 0 {
		t.Errorf("after analyze: %+v", s)
	}
}

func TestLabelsComeFromACSVAsPeopleSaveIt(t *testing.T) {
	data := t.TempDir()
	run(t, "ingest", "--no-analyze", "--data", data, sampleFolder(t))
	labels := tempFile(t, "labels.csv", "\ufeffFile;Column;Property\r\nsample/EWR.csv.gz;c1;Relative Humidity\r\n\r\nJFK.csv.gz;c1;\r\n")
	run(t, "streams", "label", "--no-analyze", "--data", data, "--from", labels)
	if got := runJSON[app.Stream](t, "streams", "list", "--data", data, "--property", "relative_humidity"); len(got) != 1 || got[0].Name() != "EWR/c1" {
		t.Errorf("labelled: %+v", got)
	}
	refused(t, "line 2", "streams", "label", "--data", data, "--from", tempFile(t, "bad.csv", "stream,property\nEWR/c2,windy\n"))
}

func TestMistakesOnTheCommandLineAreExplained(t *testing.T) {
	data := t.TempDir()
	refused(t, "usage: sensegraph streams show STREAM", "streams", "show")
	refused(t, "did you mean list", "streams", "lst")
	refused(t, "sensegraph: no-such.csv: ", "ingest", "--data", data, "no-such.csv")
	refused(t, "no stream is called", "streams", "show", "--data", data, "roof/x")
	run(t, "ingest", "--no-analyze", "--data", data, tempFile(t, "roof.csv", "time,a\n2024-01-01T00:00:00Z,1\n2024-01-01T01:00:00Z,2\n"))
	refused(t, "no station is called", "streams", "delete", "--data", data, "roof/a", "--station", "shed")
	refused(t, "needs a reason", "streams", "mask", "--data", data, "roof/a", "--from", "2024-01-01")
	refused(t, "no readings there", "streams", "mask", "--data", data, "roof/a", "--from", "2042-01-01", "--reason", "a mistyped year")
	refused(t, "name its property", "streams", "label", "--data", data, "roof/a")
	refused(t, "whole mask", "streams", "mask", "--data", data, "roof/a", "--undo", "m1", "--to", "2024-01-01")
	refused(t, "not a URL", "streams", "list", "--server", "localhost:1")
	if script := run(t, "completion", "bash"); !strings.Contains(script, "sensegraph") {
		t.Error("there is no completion script")
	}
}

func TestAListCanBePipedToCommandsOnTheSameStore(t *testing.T) {
	data := t.TempDir()
	run(t, "ingest", "--no-analyze", "--data", data, sampleFolder(t))
	reader := writerFunc(func(p []byte) (int, error) {
		run(t, "streams", "show", "--data", data, "EWR/c1")
		return len(p), nil
	})
	if code := Run(t.Context(), []string{"streams", "list", "--data", data}, nil, reader, os.Stderr); code != 0 {
		t.Errorf("exit %d", code)
	}
}

func TestAnInterruptEndsAWaitForStandardInput(t *testing.T) {
	data := t.TempDir()
	for _, args := range [][]string{{"ingest", "-"}, {"query"}, {"streams", "label", "--from", "-"}} {
		ctx, interrupt := context.WithCancel(t.Context())
		silent := readerFunc(func([]byte) (int, error) {
			interrupt()
			<-t.Context().Done()
			return 0, io.EOF
		})
		var said strings.Builder
		if Run(ctx, append(args, "--data", data), silent, io.Discard, &said) == 0 || !strings.Contains(said.String(), "interrupted") {
			t.Errorf("%v said %q", args, &said)
		}
	}
}

func TestAnExportKeepsStationsOfOneNameApart(t *testing.T) {
	data, out := t.TempDir(), t.TempDir()
	for _, value := range []string{"1", "2"} {
		run(t, "ingest", "--no-analyze", "--data", data, tempFile(t, "feeds.csv", "time,a\n2024-01-01T00:00:00Z,"+value+"\n2024-01-01T01:00:00Z,7\n"))
	}
	header, _, _ := strings.Cut(run(t, "streams", "export", "--data", data), "\n")
	if titles := strings.Split(header, ","); len(titles) != 3 || titles[1] == titles[2] {
		t.Errorf("the header is %s", header)
	}
	for name, want := range map[string]string{"all.csv": header, "all.ttl": "sosa:Observation"} {
		run(t, "streams", "export", "--data", data, "-o", filepath.Join(out, name))
		if text, _ := os.ReadFile(filepath.Join(out, name)); !strings.Contains(string(text), want) {
			t.Errorf("%s holds %s", name, text)
		}
	}
	refused(t, "leave --json off", "streams", "export", "--data", data, "--json")
}

func TestAColumnsNameCannotSteerTheTerminal(t *testing.T) {
	file := tempFile(t, "odd.csv", "time,a\x1b[2Jb\n2024-01-01T00:00:00Z,1\n2024-01-01T01:00:00Z,2\n")
	if out := run(t, "ingest", "--data", t.TempDir(), file); strings.Contains(out, "\x1b") || !strings.Contains(out, "odd/a") {
		t.Errorf("printed %q", out)
	}
}

func TestTheSharedNetworksIngestWhole(t *testing.T) {
	data := t.TempDir()
	run(t, "ingest", "--data", data, shareddata.Path(t, "streams"))
	streams := runJSON[app.Stream](t, "streams", "list", "--data", data)
	for _, s := range streams {
		if s.Pending {
			t.Fatalf("%s was not analyzed", s.Name())
		}
	}
	if len(streams) != 865 {
		t.Errorf("%d streams, want 865", len(streams))
	}
}
