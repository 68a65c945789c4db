package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/series"
)

const minReadings = 10

type fault struct {
	sdk.Period
	// first and end bound the indexes of the bad readings. A gap has none.
	first, end int
	// readings is how many are bad or missing.
	readings int
}

// inspect lists a stream's faults in time order.
func inspect(s sdk.Series, settings sdk.Values) ([]fault, error) {
	r := settings.Read()
	gap, spike, flat := r.Float("gap", 1, 1e6), r.Float("spike", 1, 1e6), r.Duration("flat")
	if r.Err() != nil {
		return nil, r.Err()
	}
	if s.Len() < minReadings {
		return nil, sdk.TooLittleData("%d readings are needed", minReadings)
	}
	faults := slices.Concat(gaps(s, gap), spikes(s, spike), flatLines(s, flat))
	slices.SortStableFunc(faults, func(a, b fault) int { return cmp.Compare(a.From, b.From) })
	return faults, nil
}

func gaps(s sdk.Series, steps float64) (faults []fault) {
	step := series.Step(s.Times)
	for i := 1; i < s.Len(); i++ {
		if wait := series.Elapsed(s.Times[i-1], s.Times[i]); float64(wait) > steps*float64(step) {
			period := sdk.Period{From: s.Times[i-1], To: s.Times[i], Kind: "gap", Reason: fmt.Sprint("no reading for ", time.Duration(wait))}
			faults = append(faults, fault{Period: period, readings: int(wait/step) - 1})
		}
	}
	return faults
}

func spikes(s sdk.Series, factor float64) (faults []fault) {
	// Steps of zero are left out, or every shower in a dry month would be a spike.
	var steps []float64
	for i := 1; i < s.Len(); i++ {
		if step := math.Abs(s.Values[i] - s.Values[i-1]); step > 0 {
			steps = append(steps, step)
		}
	}
	limit := factor * series.Sample(steps, 10_000).Quantile(0.9)
	for i := 1; i+1 < s.Len(); i++ {
		before, after := s.Values[i]-s.Values[i-1], s.Values[i]-s.Values[i+1]
		if min(before, after) > limit || max(before, after) < -limit {
			period := sdk.Period{From: s.Times[i], To: s.Times[i], Kind: "spike", Reason: fmt.Sprintf("%g between %g and %g", s.Values[i], s.Values[i-1], s.Values[i+1])}
			faults = append(faults, fault{period, i, i + 1, 1})
		}
	}
	return faults
}

func flatLines(s sdk.Series, least time.Duration) (faults []fault) {
	floor := slices.Min(s.Values)
	for first, end := 0, 1; first < s.Len(); first, end = end, end+1 {
		for end < s.Len() && s.Values[end] == s.Values[first] {
			end++
		}
		// Rain and sunlight rest at their lowest value, and that is no fault unless they never leave it.
		resting := s.Values[first] == floor && end-first < s.Len()
		if lasted := series.Elapsed(s.Times[first], s.Times[end-1]); end-first >= minReadings && lasted >= int64(least) && !resting {
			period := sdk.Period{From: s.Times[first], To: s.Times[end-1], Kind: "flat", Reason: fmt.Sprintf("stays at %g", s.Values[first])}
			faults = append(faults, fault{period, first, end, end - first})
		}
	}
	return faults
}
