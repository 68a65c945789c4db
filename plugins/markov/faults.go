package markov

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/series"
)

const (
	// minFaultReadings is the least from which a stream's habits can be told from its faults.
	minFaultReadings = 100
	// maxFaults bounds the periods reported for a stream. The longest are kept.
	maxFaults = 40
)

// findFaults marks the spans that the rest of the stream makes improbable.
func findFaults(s sdk.Series) []sdk.Period {
	if s.Len() < minFaultReadings {
		return nil
	}
	var clean sdk.Series
	clean.Times, clean.Values = series.Despike(s.Times, s.Values)
	found := spikes(s, clean)
	if runningTotal(clean.Values) {
		clean = increments(clean)
	}
	if clean.Len() >= minFaultReadings {
		// Each finder's spans are left alone by those after it.
		for _, find := range []func(sdk.Series) []sdk.Period{stuckSpans, shiftedSpans, rescaledSpans} {
			more := find(clean)
			found, clean = append(found, more...), without(clean, more)
			if clean.Len() < minFaultReadings {
				break
			}
		}
	}
	slices.SortStableFunc(found, func(a, b sdk.Period) int { return cmp.Compare(b.To-b.From, a.To-a.From) })
	found = found[:min(len(found), maxFaults)]
	slices.SortFunc(found, byTime)
	return found
}

func byTime(a, b sdk.Period) int { return cmp.Compare(a.From, b.From) }

// without drops the readings in periods, which are in order.
func without(s sdk.Series, periods []sdk.Period) sdk.Series {
	if len(periods) == 0 {
		return s
	}
	var out sdk.Series
	for i, t := range s.Times {
		for len(periods) > 0 && periods[0].To < t {
			periods = periods[1:]
		}
		if len(periods) == 0 || t < periods[0].From {
			out.Times, out.Values = append(out.Times, t), append(out.Values, s.Values[i])
		}
	}
	return out
}

// spikes marks the readings that clean lacks.
func spikes(s, clean sdk.Series) (found []sdk.Period) {
	kept := 0
	for i, t := range s.Times {
		if kept < clean.Len() && clean.Times[kept] == t {
			kept++
		} else if last := len(found) - 1; last >= 0 && found[last].To == s.Times[i-1] {
			found[last].To = t
		} else {
			found = append(found, sdk.Period{From: t, To: t, Kind: "spike", Reason: fmt.Sprintf("%.6g is far outside all that the stream sustains", s.Values[i])})
		}
	}
	return found
}

// stuckSpans finds stays at one value that last far longer than the stream's other stays.
// Its least and greatest values, where rain and sunlight rest by nature, are each judged by themselves.
func stuckSpans(s sdk.Series) (found []sdk.Period) {
	type stay struct{ from, length, place int }
	sample := series.Sample(s.Values, 400)
	floor, ceiling := sample.Quantile(0.03), sample.Quantile(0.97)
	var (
		stays   []stay
		lengths [3][]int
		visits  [3]int
	)
	for from := 0; from < s.Len(); {
		to, v, place := from+1, s.Values[from], 0
		for to < s.Len() && s.Values[to] == v {
			to++
		}
		if v <= floor {
			place = 1
		} else if v >= ceiling {
			place = 2
		}
		if visits[place]++; to-from > 1 {
			stays, lengths[place] = append(stays, stay{from, to - from, place}), append(lengths[place], to-from)
		}
		from = to
	}
	// A long stay is the fourth longest, or the longest but one in 200, so that a few faults cannot hide each other.
	var long [3]int
	for place, list := range lengths {
		slices.Sort(list)
		if long[place] = 1; len(list) > max(3, visits[place]/200) {
			long[place] = list[len(list)-1-max(3, visits[place]/200)]
		}
		long[place] = max(long[place], long[0])
	}
	factor := 4
	all := visits[0] + visits[1] + visits[2]
	if sample.Quantile(0.7) == floor || all < s.Len()/10 {
		factor *= 4 // Dry spells vary far more than nights do.
	}
	brief := min(3*hour, series.Elapsed(s.Times[0], s.Times[s.Len()-1])/20)
	for _, st := range stays {
		from, to := s.Times[st.from], s.Times[st.from+st.length-1]
		if st.length >= 12 && st.length > factor*long[st.place] && to-from >= brief && all >= 20 {
			found = append(found, sdk.Period{From: from, To: to, Kind: "stuck",
				Reason: fmt.Sprintf("stays at %.6g for %d readings; other stays rarely pass %d", s.Values[st.from], st.length, long[st.place])})
		}
	}
	return found
}
