package slope_test

import (
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/sdk/sdktest"
	"github.com/sensegraph/sensegraph/plugins/slope"
)

// simulate makes days of something like the named property.
func simulate(property string, seed uint64, days int, step time.Duration) sdk.Series {
	r := rand.New(rand.NewPCG(seed, 0))
	return sdktest.Series(days*int(24*time.Hour/step), step, func(i int) float64 {
		day := float64(i) * step.Hours() / 24
		switch property {
		case "air_temperature":
			return 10 + 6*math.Sin(2*math.Pi*day) + 0.2*r.NormFloat64()
		case "air_pressure":
			return 1010 + 4*math.Sin(day) + 0.02*r.NormFloat64()
		case "wind_from_direction":
			return 360 * r.Float64()
		}
		return math.Floor(1.03 * r.Float64())
	})
}

var simulated = []string{"air_temperature", "air_pressure", "wind_from_direction"}

func fit(t testing.TB, r *sdktest.Runner, each uint64, properties ...string) {
	t.Helper()
	var examples []sdk.Example
	for _, property := range properties {
		for seed := range each {
			examples = append(examples, sdk.Example{Stream: r.Add(sdk.Stream{Label: property}, simulate(property, seed, 20, time.Hour))})
		}
	}
	if _, err := r.Fit(t.Context(), examples); err != nil {
		t.Fatal(err)
	}
}

func analyze(t testing.TB, r *sdktest.Runner, s sdk.Series) *sdk.Findings {
	t.Helper()
	f, err := r.Analyze(t.Context(), sdk.Stream{ID: "query"}, s)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestIdentifiesAtAnyRateAndLength(t *testing.T) {
	r := sdktest.New(slope.Plugin())
	fit(t, r, 5, simulated...)
	for _, settings := range []sdk.Values{nil, {"voting": "paper"}, {"method": "sax-raw"}, {"days": "3"}} {
		r.Settings = settings
		for _, property := range simulated {
			for _, s := range []sdk.Series{simulate(property, 99, 10, time.Minute), simulate(property, 99, 800, time.Hour)} {
				if got := analyze(t, r, s).Candidates[0]; got.Property != property {
					t.Errorf("%v: %d readings of %s gave %+v", settings, s.Len(), property, got)
				}
			}
		}
	}
}

func TestOneLabelTeachesANewPropertyAndSpoilsNoOther(t *testing.T) {
	r := sdktest.New(slope.Plugin())
	fit(t, r, 5, simulated...)
	rain := simulate("rainfall_amount", 99, 20, time.Hour)
	before := analyze(t, r, rain)
	if got := before.Candidates[0]; got.Confidence > 0.6 {
		t.Errorf("a property that was never taught gave %+v", got)
	}
	fit(t, r, 1, "rainfall_amount")
	for _, property := range append(simulated, "rainfall_amount") {
		if got := analyze(t, r, simulate(property, 99, 20, time.Hour)).Candidates[0]; got.Property != property {
			t.Errorf("%s gave %+v", property, got)
		}
	}
	if !slices.Equal(analyze(t, r, rain).Vector, before.Vector) {
		t.Error("the vector depends on the user's labels")
	}
}

func TestReportAndSegments(t *testing.T) {
	r := sdktest.New(slope.Plugin())
	fit(t, r, 5, simulated...)
	var report slope.Report
	if err := json.Unmarshal(analyze(t, r, simulate("air_temperature", 9, 10, time.Hour)).Report, &report); err != nil {
		t.Fatal(err)
	}
	if report.Days != 9.96 || report.Segments < 70 || report.Segments > 80 || len(report.Histogram) != len(report.Edges)+1 || report.Kinds[0].Kind != "Temperature" {
		t.Errorf("report = %+v", report)
	}

	ramp := r.Add(sdk.Stream{}, sdktest.Series(240, time.Hour, func(i int) float64 { return float64(i) }))
	result, err := r.Act(t.Context(), "segments", sdk.ActionRequest{Streams: []sdk.Stream{ramp}, Params: sdk.Values{"from": "2024-01-02", "to": "2024-01-03 23:00"}})
	if err != nil {
		t.Fatal(err)
	}
	var answer struct{ Segments []slope.Segment }
	if err := json.Unmarshal(result.Report, &answer); err != nil {
		t.Fatal(err)
	}
	if first := answer.Segments[0]; len(answer.Segments) > 16 || first.From.Day() != 2 || first.Start != 24 || first.Angle != 45 || first.Error != 0 {
		t.Errorf("segments = %+v", answer.Segments)
	}
}

func TestRefusals(t *testing.T) {
	r := sdktest.New(slope.Plugin())
	if _, err := r.Analyze(t.Context(), sdk.Stream{}, sdktest.Series(600, time.Second, func(int) float64 { return 0 })); !errors.Is(err, sdk.ErrTooLittleData) {
		t.Errorf("ten minutes gave %v", err)
	}
	if _, err := r.Fit(t.Context(), nil); !errors.Is(err, sdk.ErrTooLittleData) {
		t.Errorf("no examples gave %v", err)
	}
	day := simulate("air_pressure", 1, 1, time.Hour)
	r.Model = r.AddModel([]byte(`{"format":1,"segments_per_day":8,"labels":[3]}`))
	if _, err := r.Analyze(t.Context(), sdk.Stream{}, day); err == nil {
		t.Error("a damaged model was used")
	}
	r.Settings = sdk.Values{"method": "fourier"}
	if _, err := r.Analyze(t.Context(), sdk.Stream{}, day); !errors.Is(err, sdk.ErrInvalid) {
		t.Errorf("a bad method gave %v", err)
	}
}

func BenchmarkAnalyze(b *testing.B) {
	r := sdktest.New(slope.Plugin())
	fit(b, r, 290, simulated...)
	for name, s := range map[string]sdk.Series{
		"120-days-hourly":    simulate("air_temperature", 999, 120, time.Hour),
		"a-year-each-minute": simulate("air_temperature", 999, 365, time.Minute),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				analyze(b, r, s)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*s.Len()), "ns/reading")
		})
	}
}
