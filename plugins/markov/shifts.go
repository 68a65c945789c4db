package markov

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/series"
)

// blockLength is how many readings make the span over which a level is taken: a day's, or what a brief or slow stream allows.
func blockLength(s sdk.Series) int {
	return max(min(int(day/series.Step(s.Times)), s.Len()/8), 12)
}

func typical(values []float64) float64 { return series.Sample(values, 49).Quantile(0.5) }

// activity is the mean size of the changes between neighbours.
func activity(values []float64) (mean float64) {
	for i := 1; i < len(values); i++ {
		mean += math.Abs(values[i]-values[i-1]) / float64(len(values)-1)
	}
	return mean
}

// leap is a sudden change to a level that lasts.
type leap struct {
	at int
	// size is the change of level from the block before to the block after.
	size float64
	// rarity is 1 for a change as large as the stream's rare ones, both from reading to reading and from block to block.
	rarity float64
}

// maxLeaps bounds the leaps that are paired. A stream with half as many great ones leaps by habit, as soil does at every rain.
const maxLeaps = 14

// findLeaps returns the rarest leaps in order of time.
func findLeaps(s sdk.Series, block int, spread float64) (leaps []leap) {
	changes := make([]float64, s.Len()-1)
	for i := range changes {
		changes[i] = math.Abs(s.Values[i+1] - s.Values[i])
	}
	levelChange := func(i, n int) float64 {
		return typical(s.Values[i:min(i+n, s.Len())]) - typical(s.Values[max(i-n, 0):i])
	}
	var drifts []float64
	for i := block; i+block <= s.Len(); i += max(block/2, s.Len()/100) {
		drifts = append(drifts, math.Abs(levelChange(i, block)))
	}
	rareChange := max(series.Sample(changes, 1000).Quantile(0.99), spread/10)
	rareDrift := max(series.Sample(drifts, len(drifts)).Quantile(0.8)*1.5, spread/10)
	step := float64(series.Step(s.Times))
	for i := block / 4; i <= s.Len()-block/4; i++ {
		if changes[i-1] <= rareChange/2 {
			continue
		}
		// Over a gap, a stream may wander as a random walk does.
		sudden := changes[i-1] / rareChange / math.Sqrt(max(float64(series.Elapsed(s.Times[i-1], s.Times[i]))/step, 1))
		change := s.Values[i] - s.Values[i-1]
		if lasting := levelChange(i, 5) / change; lasting < 0.5 || lasting > 1.6 {
			continue // It is a spike, or one step of a climb such as a snowfall.
		}
		size := levelChange(i, block)
		l := leap{i, size, math.Sqrt(sudden * math.Abs(size) / rareDrift)}
		if last := len(leaps) - 1; size/change < 0.3 || l.rarity < 1 {
			continue
		} else if last < 0 || i-leaps[last].at >= block/2 || size*leaps[last].size < 0 {
			leaps = append(leaps, l)
		} else if l.rarity > leaps[last].rarity {
			leaps[last] = l
		}
	}
	slices.SortStableFunc(leaps, func(a, b leap) int { return cmp.Compare(b.rarity, a.rarity) })
	if len(leaps) > maxLeaps/2 {
		habit := 1.5 * leaps[maxLeaps/2].rarity
		leaps = slices.DeleteFunc(leaps, func(l leap) bool { return l.rarity < habit })
	}
	slices.SortFunc(leaps, func(a, b leap) int { return a.at - b.at })
	return leaps
}

// shiftedSpans finds spans between two opposite leaps, or between a leap and the nearer end, that stay apart from the rest.
func shiftedSpans(s sdk.Series) (found []sdk.Period) {
	type span struct {
		from, to int
		edge     leap
		score    float64
	}
	sample := series.Sample(s.Values, 200)
	block, spread := blockLength(s), sample.Quantile(0.8)-sample.Quantile(0.2)
	if spread == 0 {
		return nil
	}
	var spans []span
	// consider scores a span that leaps put at an offset from the rest.
	consider := func(from, to int, edge leap, offset, rarity float64) {
		reach := max(to-from, 5*block)
		around := series.Sample(slices.Concat(s.Values[max(from-reach, 0):from], s.Values[to:min(to+reach, s.Len())]), 200)
		apart := typical(s.Values[from:to]) - around.Quantile(0.5)
		score := rarity * math.Sqrt(min(math.Abs(apart)/(around.Quantile(0.8)-around.Quantile(0.2)), 2))
		if apart/offset > 0.5 && score > 2 {
			spans = append(spans, span{from, to, edge, score})
		}
	}
	leaps := findLeaps(s, block, spread)
	for k, l := range leaps {
		for _, back := range leaps[k+1:] {
			if ratio := -l.size / back.size; ratio > 1/2.5 && ratio < 2.5 && back.at-l.at >= block/2 {
				consider(l.at, back.at, l, (l.size-back.size)/2, math.Sqrt(l.rarity*back.rarity))
			}
		}
		// One leap is half the evidence of two.
		if l.at < s.Len()/2 {
			consider(0, l.at, l, -l.size, l.rarity/2)
		} else {
			consider(l.at, s.Len(), l, l.size, l.rarity/2)
		}
	}
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(b.score, a.score) })
	for len(spans) > 0 {
		best := spans[0]
		found = append(found, describeShift(s, best.from, best.to, best.edge.at, block))
		spans = slices.DeleteFunc(spans, func(other span) bool { return other.from <= best.to && other.to >= best.from })
	}
	slices.SortFunc(found, byTime)
	return found
}

// describeShift calls a span a change of unit if the changes differ in size on the two sides of its edge.
func describeShift(s sdk.Series, from, to, edge, block int) sdk.Period {
	period := sdk.Period{From: s.Times[from], To: s.Times[to-1], Kind: "shift",
		Reason: fmt.Sprintf("the level leaps from %.6g to %.6g and stays", s.Values[edge-1], s.Values[edge])}
	n := min(5*block, to-from)
	before, after := activity(s.Values[max(edge-n, 0):edge]), activity(s.Values[edge:min(edge+n, s.Len())])
	if least := min(before, after); least > 0 && max(before, after) > 1.6*least {
		period.Kind = "unit"
		period.Reason += fmt.Sprintf(", and changes become %.2g times as large", after/before)
	}
	return period
}

// rescaledSpans finds runs of blocks whose changes are all far larger or smaller than the stream's others.
// It catches a new unit that brings no leap, as when sunlight's changes at night.
func rescaledSpans(s sdk.Series) (found []sdk.Period) {
	block := blockLength(s)
	var firsts []int
	var logs []float64
	for from := 0; from+block <= s.Len(); from += block {
		if a := activity(s.Values[from : from+block]); a > 0 {
			firsts, logs = append(firsts, from), append(logs, math.Log(a))
		}
	}
	if len(logs) < 8 {
		return nil
	}
	sample := series.Sample(logs, 1000)
	usual, deviation := sample.Quantile(0.5), max((sample.Quantile(0.75)-sample.Quantile(0.25))/1.35, 0.2)
	for from := 0; from < len(logs); from++ {
		sign, sum, to := math.Copysign(1, logs[from]-usual), 0.0, from
		// One ordinary block does not end a run.
		for i := from; i < len(logs) && i <= to+1 && (i == from || to > from); i++ {
			if sign*(logs[i]-usual) > 1.3*deviation {
				to = i + 1
			}
		}
		for _, v := range logs[from:to] {
			sum += v - usual
		}
		n := float64(to - from)
		if n >= 4 && math.Abs(sum)/n > deviation*(1.75+3.5/math.Sqrt(n)) {
			found = append(found, sdk.Period{From: s.Times[firsts[from]], To: s.Times[firsts[to-1]+block-1], Kind: "unit",
				Reason: fmt.Sprintf("changes are %.2g times their usual size", math.Exp(sum/n))})
		}
		from = max(from, to-1)
	}
	return found
}
