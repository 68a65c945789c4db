package cli

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sensegraph/sensegraph/server/panel"
)

// gauge simulates a month of a tide, and of a count of its readings.
func gauge(amplitude float64) string {
	text := "time,c1,c2\n"
	for h := range 30 * 24 {
		level := 2 + amplitude*math.Sin(2*math.Pi*float64(h)/12.42) + 0.2*math.Sin(2*math.Pi*float64(h)/12) + 0.1*math.Sin(float64(h)/20)
		text += fmt.Sprintf("%s,%.3f,%d\n", time.Unix(1704067200+3600*int64(h), 0).UTC().Format(time.RFC3339), level, 7*h+h%3)
	}
	return text
}

const tideLevel = "water_surface_height_above_reference_datum"

func TestIdentifyPrintsAnObjectForEachColumn(t *testing.T) {
	file := tempFile(t, "gauge.csv", gauge(1))
	rows := runJSON[map[string]any](t, "identify", file)
	if len(rows) != 2 || rows[0]["file"] != file || rows[0]["property"] != tideLevel || rows[0]["kind"] != "Length" || rows[0]["points"] != 720.0 {
		t.Fatalf("got %v", rows)
	}
	for _, key := range []string{"unit", "property", "kind"} {
		if value, present := rows[1][key]; !present || value != nil {
			t.Errorf("the counter's %s is %v", key, value)
		}
	}
	if table := run(t, "identify", file); !strings.Contains(table, "rises and falls with the tide") || !strings.Contains(table, "unknown") {
		t.Errorf("got\n%s", table)
	}
}

func TestIdentifyRefusesBadArguments(t *testing.T) {
	file := tempFile(t, "gauge.csv", gauge(1))
	refused(t, "unknown method", "identify", "--method", "guess", file)
	refused(t, "not a usable model", "identify", "--model", file, file)
	refused(t, "1 of 2 files", "identify", file, tempFile(t, "notes.txt", "no readings here\n"))
}

func TestIdentifyWithAStoreUsesItsLabels(t *testing.T) {
	data := shortTempDir(t)
	run(t, "ingest", "--data", data, "--station", "pier", tempFile(t, "pier.csv", gauge(1)))
	run(t, "streams", "label", "--data", data, "pier/c1", "water_pressure")
	file := tempFile(t, "jetty.csv", gauge(1.1))
	for want, args := range map[string][]string{tideLevel: {"identify", file}, "water_pressure": {"identify", "--data", data, file}} {
		if got := runJSON[panel.Answer](t, args...)[0].Candidates[0].Property; got != want {
			t.Errorf("%v: got %s", args, got)
		}
	}
}

func TestTrainAndEvaluate(t *testing.T) {
	labels := "File;Column;Property\n"
	for i := range 4 {
		file := tempFile(t, "gauge.csv", gauge(1+float64(i)/10))
		labels += fmt.Sprintf("%s;c1;Water pressure\n%s;c2;electric_energy\n", file, file)
	}
	path, model := tempFile(t, "labels.csv", labels), filepath.Join(t.TempDir(), "model")
	run(t, "train", path, "--output", model)
	if got := runJSON[panel.Answer](t, "identify", "--model", model, tempFile(t, "new.csv", gauge(1.15)))[0].Candidates[0].Property; got != "water_pressure" {
		t.Errorf("got %s", got)
	}
	report := run(t, "evaluate", path, "--days", "20")
	for _, want := range []string{"held out by series: accuracy 1.000", "PRECISION", "TRUE \\ BEST", "DAYS"} {
		if !strings.Contains(report, want) {
			t.Errorf("no %q in\n%s", want, report)
		}
	}
	refused(t, "line 2", "train", tempFile(t, "typo.csv", strings.Replace(labels, "Water pressure", "watr", 1)), "--output", model)
	if _, err := os.Stat(model); err != nil {
		t.Errorf("a failed training removed the model: %v", err)
	}
}
