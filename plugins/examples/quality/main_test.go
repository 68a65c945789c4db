package main

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/sdk/sdktest"
)

func TestFindsEachFaultAndCleansIt(t *testing.T) {
	s := sdktest.Series(500, time.Hour, func(i int) float64 {
		switch {
		case i == 50:
			return 90
		case i >= 100 && i < 130:
			return 12.5
		}
		return 10 + 5*math.Sin(float64(i)/4)
	})
	s.Times, s.Values = slices.Delete(s.Times, 300, 350), slices.Delete(s.Values, 300, 350)

	r, stream := sdktest.New(plugin()), sdk.Stream{ID: "a"}
	findings, err := r.Analyze(t.Context(), stream, s)
	if err != nil {
		t.Fatal(err)
	}
	want := []sdk.Period{
		{From: s.Times[50], To: s.Times[50], Kind: "spike"},
		{From: s.Times[100], To: s.Times[129], Kind: "flat"},
		{From: s.Times[299], To: s.Times[300], Kind: "gap"},
	}
	if !slices.EqualFunc(findings.Periods, want, func(a, b sdk.Period) bool { return a.From == b.From && a.To == b.To && a.Kind == b.Kind }) {
		t.Errorf("periods = %+v", findings.Periods)
	}
	cleaned, err := r.Act(t.Context(), "clean", sdk.ActionRequest{Streams: []sdk.Stream{stream}})
	if err != nil || cleaned.Series.Len() != s.Len()-31 {
		t.Errorf("clean gave %v, %v", cleaned, err)
	}
}

func TestADryMonthIsNoFault(t *testing.T) {
	rain := sdktest.Series(720, time.Hour, func(i int) float64 { return map[int]float64{100: 0.2, 400: 1.4, 401: 0.6}[i] })
	if findings, err := sdktest.New(plugin()).Analyze(t.Context(), sdk.Stream{}, rain); err != nil || len(findings.Periods) > 0 {
		t.Errorf("got %+v, %v", findings, err)
	}
}
