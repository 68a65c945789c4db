package markov

import (
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/sdk/sdktest"
)

func mustAnalyze(t testing.TB, r *sdktest.Runner, s sdk.Series) *sdk.Findings {
	t.Helper()
	f, err := r.Analyze(t.Context(), sdk.Stream{}, s)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// roughen loses a week and one reading in ten, shakes the clock, and adds spikes.
func roughen(s sdk.Series) (out sdk.Series) {
	random := rand.New(rand.NewPCG(5, 5))
	for i, t := range s.Times {
		if random.IntN(10) > 0 && (i < 1000 || i > 2008) {
			out.Times = append(out.Times, t+random.Int64N(int64(2*time.Minute)))
			out.Values = append(out.Values, s.Values[i]+5000*one(random.IntN(400) == 0))
		}
	}
	return out
}

func TestFindsTheRhythm(t *testing.T) {
	office := mapped(wave(60, day, 1), func(i int, v float64) float64 { return v + 4*one(i/144%7 < 5) })
	for want, s := range map[string]sdk.Series{"daily": wave(60, day, 1), "tidal": wave(60, tide, 1), "weekly": office, "none": wave(60, 0, 1)} {
		for _, s := range []sdk.Series{s, roughen(s)} {
			if got := mustAnalyze(t, sdktest.New(Plugin()), s).Triples[0].Object.Value; got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	}
}

func TestTooLittleData(t *testing.T) {
	_, err := sdktest.New(Plugin()).Analyze(t.Context(), sdk.Stream{}, sdktest.Series(23, time.Hour, func(i int) float64 { return float64(i) }))
	if !errors.Is(err, sdk.ErrTooLittleData) {
		t.Errorf("got %v", err)
	}
}

func TestLikeStreamsWeighMostWhateverTheirClock(t *testing.T) {
	r := sdktest.New(Plugin())
	abroad := wave(40, day, 2)
	for i := range abroad.Times {
		abroad.Times[i] += 9 * hour
	}
	var others []sdk.Other
	for _, s := range []sdk.Series{wave(40, day, 3), abroad, wave(40, 0, 4)} {
		f := mustAnalyze(t, r, s)
		if len(f.Model) > 3000 {
			t.Errorf("the model takes %d bytes", len(f.Model))
		}
		others = append(others, sdk.Other{Vector: f.Vector, Model: f.Model})
	}
	others = append(others, sdk.Other{Model: []byte("old")})
	w, err := r.Compare(t.Context(), sdk.Stream{}, wave(40, day, 1), others)
	if err != nil || w[0] < 0.8 || w[1] < 0.8 || w[2] > 0.4 || w[3] != 0 {
		t.Errorf("weights %.2f, %v", w, err)
	}
	r.Settings = sdk.Values{"method": "paper"}
	if w, err = r.Compare(t.Context(), sdk.Stream{}, wave(40, day, 1), others); err != nil || w[0] < 2*w[1] {
		t.Errorf("the paper's weights should depend on the clock: %.2f, %v", w, err)
	}
}

func TestAUsersLabelsJoinTheReference(t *testing.T) {
	r := sdktest.New(Plugin())
	fit := func(label string, s sdk.Series) {
		if _, err := r.Fit(t.Context(), []sdk.Example{{Stream: r.Add(sdk.Stream{Label: label}, s)}}); err != nil {
			t.Fatal(err)
		}
	}
	fit("air_temperature", wave(30, day, 1))
	before := mustAnalyze(t, r, wave(30, 0, 2))
	fit("air_pressure", wave(30, 0, 3))
	after := mustAnalyze(t, r, wave(30, 0, 2))
	if before.Candidates[0].Confidence > 0.3 || after.Candidates[0].Property != "air_pressure" || !slices.Equal(before.Vector, after.Vector) {
		t.Errorf("before %v, after %v", before.Candidates, after.Candidates)
	}
	if got := mustAnalyze(t, r, wave(30, day, 4)).Candidates[0]; got.Property != "air_temperature" || got.Confidence < 0.7 {
		t.Errorf("the reference was lost: %v", got)
	}
}

func TestMarksFaults(t *testing.T) {
	s := wave(60, day, 1)
	if got := findFaults(s); len(got) > 0 {
		t.Errorf("a sound series has %v", got)
	}
	for _, c := range []struct {
		kind     string
		from, to int
		change   func(v float64) float64
	}{
		{"stuck", 3000, 3100, func(float64) float64 { return s.Values[3000] }},
		{"shift", 3000, 4000, func(v float64) float64 { return v + 5 }},
		{"unit", 7000, s.Len() - 1, func(v float64) float64 { return v*1.8 + 32 }},
		{"spike", 500, 501, func(float64) float64 { return 850 }},
	} {
		got := findFaults(mapped(s, func(i int, v float64) float64 {
			if i >= c.from && i <= c.to {
				return c.change(v)
			}
			return v
		}))
		if len(got) != 1 || got[0].Kind != c.kind || got[0].From != s.Times[c.from] || got[0].To != s.Times[c.to] {
			t.Errorf("%s: got %+v", c.kind, got)
		}
	}
}

func TestGridHoldsWhatThePaperSays(t *testing.T) {
	// Each day goes from 1 to 5.5, except that every fourth goes to 9.
	s := sdktest.Series(80, 12*time.Hour, func(i int) float64 { return []float64{1, 5.5, 1, 5.5, 1, 5.5, 1.5, 9}[i%8] })
	result, err := act(t, "model", sdk.Values{"period": "24h", "dy": "4", "cells": "true"}, nil, s)
	if err != nil {
		t.Fatal(err)
	}
	var v view
	if err := json.Unmarshal(result.Report, &v); err != nil {
		t.Fatal(err)
	}
	c := v.Cells[0]
	if len(v.Cells) != 3 || c.Count != 40 || !slices.Equal(c.Next, []float64{0, 0.75, 0.25}) || c.Histogram != [8]float64{2: 30, 3: 10} ||
		math.Abs(c.Mean-1.125) > 1e-9 || math.Abs(c.Deviation-math.Sqrt(3)/8) > 1e-9 {
		t.Errorf("the first of %d cells is %+v", len(v.Cells), c)
	}
	if !slices.Equal(v.Density[1], []float64{0, 0.75, 0.25}) || *v.Median[1] != 5.5 || len(v.Examples) != 3 {
		t.Errorf("the view is %s", result.Report)
	}
	// A stream that always goes to 5.5 alternates between probabilities of 0.75 and 1.
	plain := sdktest.Series(81, 12*time.Hour, func(i int) float64 { return []float64{1, 5.5}[i%2] })
	if result, err = act(t, "score", sdk.Values{"period": "24h", "dy": "4"}, nil, plain, s); err != nil {
		t.Fatal(err)
	}
	var answer struct{ Scores []scored }
	if err := json.Unmarshal(result.Report, &answer); err != nil || answer.Scores[0].Paper != 0.875 {
		t.Errorf("the score is %s", result.Report)
	}
}

// The runner refuses what the host would, such as a value that is not finite.
func TestAnySeriesGivesAnAnswerOrAClearRefusal(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(rt, "seed"), 0))
		step := rapid.SampledFrom([]int64{1, 1e6, 1e9, 7e9, hour / 6, hour, 5 * hour, day, 30 * day}).Draw(rt, "step")
		palette := rapid.SliceOfN(rapid.OneOf(rapid.Float64Range(-400, 400), rapid.Float64Range(-math.MaxFloat64, math.MaxFloat64)), 1, 6).Draw(rt, "values")
		gaps, stay := rapid.IntRange(1, 50).Draw(rt, "gaps"), rapid.IntRange(1, 40).Draw(rt, "stay")
		at, v := rapid.Int64Range(-4e18, 2e18).Draw(rt, "start"), palette[0]
		var s sdk.Series
		for range rapid.SampledFrom([]int{0, 1, 24, 30, 120, 400}).Draw(rt, "length") {
			if at += step; random.IntN(gaps) == 0 {
				at += random.Int64N(6 * step)
			}
			if random.IntN(stay) == 0 {
				v = palette[random.IntN(len(palette))]
			}
			s.Times, s.Values = append(s.Times, at), append(s.Values, v)
		}
		_, err := sdktest.New(Plugin()).Analyze(t.Context(), sdk.Stream{}, s)
		errs := []error{err}
		for _, call := range [][2]string{{"generate", "default"}, {"generate", "paper"}, {"model"}, {"score"}} {
			params := sdk.Values{}
			if call[1] != "" {
				params = sdk.Values{"method": call[1], "period": "none"}
			}
			if step < 1e9 && call[1] != "" {
				params["period"] = time.Duration(8 * step).String()
			}
			_, err := act(t, call[0], params, nil, s, s)
			errs = append(errs, err)
		}
		for i, err := range errs {
			if err != nil && !errors.Is(err, sdk.ErrTooLittleData) && !errors.Is(err, sdk.ErrInvalid) {
				rt.Fatalf("call %d: %v", i, err)
			}
		}
	})
}

func BenchmarkAnalyze(b *testing.B) {
	req := &sdk.Request{Series: sdktest.Series(5000, time.Hour, func(i int) float64 { return math.Sin(float64(i)/3.8) + math.Sin(float64(i*i)) })}
	for name, only := range map[string]bool{"identify": true, "all": false} {
		req.IdentifyOnly = only
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := new(analyzer).Analyze(b.Context(), req); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
