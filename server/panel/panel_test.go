package panel

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sensegraph/sensegraph/internal/shareddata"
	"github.com/sensegraph/sensegraph/plugins/builtin"
	"github.com/sensegraph/sensegraph/plugins/host"
	"github.com/sensegraph/sensegraph/server/reference"
)

var shared *Panel

func TestMain(m *testing.M) {
	builtin.ServeIfAsked()
	shared = Builtin(reference.Builtin())
	code := m.Run()
	shared.Close()
	os.Exit(code)
}

// station simulates a month of air temperature in Fahrenheit, rain, and a pump's current, under the given headings.
func station(seed uint64, headings string) string {
	random := rand.New(rand.NewPCG(seed, 1))
	out := "time," + headings + "\n"
	airMass := 0.0
	for h := range 30 * 24 {
		airMass = 0.99*airMass + 0.6*random.NormFloat64()
		air := 58 + airMass + 9*math.Cos(2*math.Pi*float64(h-15)/24)
		rain := 0.0
		if h%97 < 5 {
			rain = 0.01 * math.Ceil(8*random.ExpFloat64())
		}
		pump := 40 + 30*float64(h/7%2) + random.NormFloat64()
		out += fmt.Sprintf("%s,%.1f,%.2f,%.1f\n", time.Unix(1717200000+3600*int64(h), 0).UTC().Format(time.RFC3339), air, rain, pump)
	}
	return out
}

const rain = "lwe_thickness_of_precipitation_amount"

func identify(t *testing.T, p *Panel, text string, opt Options) []Answer {
	t.Helper()
	result, err := p.Identify(t.Context(), strings.NewReader(text), opt)
	if err != nil {
		t.Fatal(err)
	}
	return result.Streams
}

func TestIdentifyUsesNamesUnlessToldNotTo(t *testing.T) {
	text := station(1, "soil_temperature,RH,pump_current")
	byValues := identify(t, shared, text, Options{ValuesOnly: true})
	if a := byValues[0]; a.Candidates[0].Property != "air_temperature" || a.Candidates[0].Unit != "degF" || a.Column != "soil_temperature" || a.Points != 720 {
		t.Errorf("got %+v", a)
	}
	if byValues[2].Property != nil {
		t.Errorf("the pump is %s", *byValues[2].Property)
	}
	byNames := identify(t, shared, text, Options{})
	for i, want := range []string{"soil_temperature", rain, "electric_current"} {
		if got := byNames[i].Candidates[0].Property; got != want {
			t.Errorf("%s is %s", byNames[i].Column, got)
		}
	}
}

func TestAFewReadingsGetAnAnswerWithNoProperty(t *testing.T) {
	answers := identify(t, shared, "time,c1\n2024-01-01T00:00:00Z,1\n2024-01-01T01:00:00Z,2\n", Options{})
	if a := answers[0]; a.Property != nil || a.Candidates == nil || a.Last.Value != 2 {
		t.Errorf("got %+v", a)
	}
}

func TestOnlyAnOptionalMemberMayFail(t *testing.T) {
	broken := Member{Name: "broken", Process: host.New(host.Spec{Path: filepath.Join(t.TempDir(), "absent")})}
	defer broken.Process.Close()
	p := &Panel{Members: append([]Member{broken}, shared.Members...), Judge: shared.Judge}
	text := station(1, "a,b,c")
	if _, err := p.Identify(t.Context(), strings.NewReader(text), Options{}); !errors.As(err, new(AnalyzerError)) {
		t.Errorf("got %v", err)
	}
	p.Members[0].Optional = true
	if got := identify(t, p, text, Options{})[1].Candidates[0].Property; got != rain {
		t.Errorf("got %s", got)
	}
}

func asTyped(name string) (string, error) { return name, nil }

// labelled writes the files of three networks, and returns the path of their labels with the extra rows.
func labelled(t *testing.T, extra string) string {
	t.Helper()
	dir, labels := t.TempDir(), "file,column,property,network\n"
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for i := range 6 {
		write(fmt.Sprintf("s%d.csv", i), station(uint64(i), "c1,c2,c3"))
		for c, property := range []string{"air_temperature", rain, "electric_current"} {
			labels += fmt.Sprintf("s%d.csv,C%d,%s,n%d\n", i, c+1, property, i%3)
		}
	}
	write("labels.csv", labels+extra)
	return filepath.Join(dir, "labels.csv")
}

func load(t *testing.T, path string, opt LabelOptions) *Labelled {
	t.Helper()
	opt.Property = asTyped
	set, err := LoadLabels(t.Context(), path, opt, nil)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestTrainingTeachesANewPropertyAndIsRepeatable(t *testing.T) {
	set := load(t, labelled(t, ""), LabelOptions{})
	var files [2][]byte
	for i := range files {
		model, err := shared.Train(t.Context(), set, nil)
		if err != nil {
			t.Fatal(err)
		}
		if a := identify(t, shared.with(model), station(99, "a,b,c"), Options{ValuesOnly: true})[2]; a.Property == nil || *a.Property != "electric_current" {
			t.Errorf("got %+v", a)
		}
		path := filepath.Join(t.TempDir(), "m")
		if err := model.Save(path); err != nil {
			t.Fatal(err)
		}
		if files[i], err = os.ReadFile(path); err != nil {
			t.Fatal(err)
		}
	}
	if !bytes.Equal(files[0], files[1]) {
		t.Error("two trainings gave two models")
	}
}

func TestEvaluationHoldsOutWhatItJudges(t *testing.T) {
	// Only network n0 calls its pumps this, so a model trained without it cannot.
	path := labelled(t, "")
	text, err := os.ReadFile(path)
	if err == nil {
		err = os.WriteFile(path, bytes.ReplaceAll(text, []byte("electric_current,n0"), []byte("electric_power,n0")), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	e, err := shared.Evaluate(t.Context(), load(t, path, LabelOptions{}), EvaluateOptions{Folds: 5, Days: []int{3}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if e.By != "network" || e.Folds != 3 || e.Confusion["electric_power"]["electric_current"] != 2 || e.Confusion[rain][rain] != 6 || len(e.Days) != 1 {
		t.Errorf("got %+v", e)
	}
}

func TestBadLabelsNameTheirLine(t *testing.T) {
	for extra, want := range map[string]string{
		"s0.csv,c1,wind_speed,n0\n":                     "lines 2 and 20",
		"s0.csv,,wind_speed,n0\n":                       "line 20",
		"absent.csv,c1,wind_speed,n0\n":                 "absent.csv",
		strings.Repeat("s0.csv,c9,wind_speed,n0\n", 10): `line 20 is left out: no readings in a column called "c9"`,
	} {
		if _, err := LoadLabels(t.Context(), labelled(t, extra), LabelOptions{Property: asTyped}, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", extra, err)
		}
	}
}

func TestChooseRefusesWhatItDoesNotKnow(t *testing.T) {
	if _, err := shared.Choose("tea-leaves", nil); err == nil || !strings.Contains(err.Error(), "signature") {
		t.Errorf("got %v", err)
	}
	if _, err := shared.Choose("signature", []string{"slope.sectors=8"}); err == nil {
		t.Error("a setting for an analyzer that was not chosen is accepted")
	}
}

func evaluateShared(t *testing.T, method string, labels LabelOptions) *Evaluation {
	t.Helper()
	p, err := shared.Choose(method, nil)
	if err != nil {
		t.Fatal(err)
	}
	e, err := p.Evaluate(t.Context(), load(t, shareddata.Path(t, "streams", "labels.csv"), labels), EvaluateOptions{Folds: 3}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("%+v, neighbours %.3f", e.Scores, e.Neighbours)
	return e
}

func TestThePapersMethodWithinOneNetwork(t *testing.T) {
	if e := evaluateShared(t, "slope", LabelOptions{Networks: []string{"met_eireann"}}); e.By != "series" || e.Accuracy < 0.95 {
		t.Errorf("got %.3f by %s", e.Accuracy, e.By)
	}
}

func TestUnseenNetworksFromValuesAlone(t *testing.T) {
	e := evaluateShared(t, Combined, LabelOptions{Together: []string{"slf_imis,meteoswiss"}})
	if e.Accuracy < 0.78 || e.MacroF1 < 0.58 || e.Kind < 0.86 || e.Stated < 0.55 || e.Right < 0.95 || e.Neighbours < 0.75 {
		t.Error("a figure is below its target")
	}
}
