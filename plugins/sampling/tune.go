package sampling

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/series"
)

const (
	// A policy is tuned on at least this much.
	minDays     = 14
	minReadings = 200
	// Advice to slow down rests on at least so many peaks.
	minPeaks = 5
	// A peak is the highest reading within peakWindow either way.
	peakWindow = 2 * day
	// Floods rise above floodQuantile. Tuning also counts lesser peaks, since a few floods would leave much to luck.
	floodQuantile  = 0.99
	tuningQuantile = 0.97
	// The prices of mean peak error, and of the share of peaks missed by over 5%, in shares of the samples.
	errorPrice = 2
	missPrice  = 0.4
	// minSaving is the least that is worth a change of firmware.
	minSaving = 0.2
)

// history prepares readings for tuning: without spikes, and only the later ones if there are very many.
func history(s sdk.Series, days, readings int) (sdk.Series, error) {
	s.Times, s.Values = series.Despike(s.Times, s.Values)
	var covered float64
	if s.Len() > 0 {
		covered = (float64(series.Elapsed(s.Times[0], s.Times[s.Len()-1])) + float64(series.Step(s.Times))) / float64(day)
	}
	if s.Len() < readings || covered < float64(days) {
		return s, sdk.TooLittleData("a sampling policy needs %d readings over %d days; there are %d over %.1f days", readings, days, s.Len(), covered)
	}
	if max(slices.Max(s.Values), -slices.Min(s.Values)) > MaxValue {
		return s, sdk.TooLittleData("a sampling policy needs readings within ±%g: mask the others", MaxValue)
	}
	if series.Step(s.Times) > day {
		return s, sdk.TooLittleData("a sampling policy needs a reading at least once a day")
	}
	recent, _ := slices.BinarySearch(s.Times, s.Times[s.Len()-1]-60*day)
	return slice(s, max(min(recent, s.Len()-200_000), 0), s.Len()), nil
}

// option is a policy with how it did on the readings that it was tuned on.
type option struct {
	Policy
	Backtest
	cost float64
}

// fullRate is the policy that never sleeps longer than a step, with the stream's own levels.
func fullRate(s sdk.Series) Policy {
	sample := series.Sample(s.Values, 2000)
	bends := make([]float64, s.Len()-2)
	for i := range bends {
		bends[i] = math.Abs(s.Values[i] - 2*s.Values[i+1] + s.Values[i+2])
	}
	base, step := sample.Quantile(0.5), time.Duration(series.Step(s.Times)).Seconds()
	scale := cmp.Or(sample.Quantile(floodQuantile)-base, slices.Max(s.Values)-base, 1)
	return Policy{step, step, series.Significant(base, 7), series.Significant(scale, 4), series.Significant(0.85*series.Sample(bends, 1000).Quantile(0.75), 3), 1}
}

// options back-tests a ladder of longest sleeps at two gains. It returns those that keep the mean peak error
// within a limit, cheapest first. There are none if there is no peak to judge by.
func options(ctx context.Context, s sdk.Series, limit float64) ([]option, error) {
	base, step := fullRate(s), series.Step(s.Times)
	peaks := findPeaks(s, tuningQuantile, peakWindow)
	if len(peaks) == 0 {
		return nil, nil
	}
	var all []option
	var taken []int
	for _, gain := range []float64{0.5, 1} {
		var ladder []option
		for steps := int64(2); steps*step <= day; steps += max(steps/4, 1) {
			if ctx.Err() != nil {
				return nil, ctx.Err()
			}
			p := base
			p.Gain, p.MaxSleepSeconds = gain, time.Duration(steps*step).Seconds()
			taken = replay(s, step, p.sampler(nil), taken[:0])
			ladder = append(ladder, option{Policy: p, Backtest: judge(s, peaks, taken)})
			// Past 96% there is little left to save, and much to lose in a flood unlike those seen.
			if last := ladder[len(ladder)-1]; last.PeakError > 3*limit || last.Saved > 0.96 {
				break
			}
		}
		for i, o := range ladder {
			// Whether a sample lands on a crest is partly luck, which the neighbouring rungs even out.
			var missed, beyond float64
			for _, near := range []option{ladder[max(i-1, 0)], o, ladder[min(i+1, len(ladder)-1)]} {
				missed, beyond = missed+near.PeakError/3, beyond+(1-near.PeaksWithin5)/3
			}
			if o.cost = 1 - o.Saved + errorPrice*missed + missPrice*beyond; o.PeakError <= limit && o.Saved >= minSaving {
				all = append(all, o)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b option) int { return cmp.Compare(a.cost, b.cost) })
	return all, nil
}

// tune picks the policy for a stream, which is full rate if no other keeps its peaks.
func tune(ctx context.Context, s sdk.Series, limit float64) (Policy, error) {
	s, err := history(s, minDays, minReadings)
	if err != nil {
		return Policy{}, err
	}
	all, err := options(ctx, s, limit)
	if len(all) == 0 {
		return fullRate(s), err
	}
	return all[0].Policy, nil
}

// Advice says whether a stream can be sampled less often, and how.
type Advice struct {
	// Slow is false if the stream should stay at full rate.
	Slow   bool   `json:"slow"`
	Advice string `json:"advice"`
	// Backtest is on the last quarter of the readings. The policy is tuned on those before.
	Backtest
	Policy Policy `json:"policy"`
}

// advise takes the cheapest policy that also keeps the peaks of the last quarter.
func advise(ctx context.Context, s sdk.Series, limit float64) (Advice, error) {
	s, err := history(s, minDays*3/2, minReadings*3/2)
	if err != nil {
		return Advice{}, err
	}
	train, test := slice(s, 0, s.Len()*3/4), slice(s, s.Len()*3/4, s.Len())
	step, peaks := series.Step(train.Times), findPeaks(test, tuningQuantile, peakWindow)
	refuse := func(format string, args ...any) (Advice, error) {
		text := "this stream cannot safely be slowed: " + fmt.Sprintf(format, args...)
		return Advice{false, text, Backtest{Readings: test.Len(), Peaks: len(peaks), PeaksWithin5: 1}, fullRate(train)}, nil
	}
	if earlier := len(findPeaks(train, tuningQuantile, peakWindow)); len(peaks) == 0 || earlier == 0 || earlier+len(peaks) < minPeaks {
		return refuse("too few peaks: a policy needs %d, some to learn from and some to be tested on, and there are %d and %d", minPeaks, earlier, len(peaks))
	}
	all, err := options(ctx, train, limit)
	if err != nil {
		return Advice{}, err
	}
	for _, o := range all {
		b := judge(test, peaks, replay(test, step, o.sampler(nil), nil))
		if b.PeakError <= limit && b.Saved >= minSaving {
			text := fmt.Sprintf("sleep from %v up to %v: this saved %.0f%% of samples and missed %.1f%% of a peak's rise on average",
				series.Span(step), series.Span(nanoseconds(o.MaxSleepSeconds)), 100*b.Saved, 100*b.PeakError)
			return Advice{true, text, b.rounded(), o.Policy}, nil
		}
	}
	return refuse("no policy saves %g%% of samples and keeps its peaks within %.4g%%", 100*minSaving, 100*limit)
}

func (b Backtest) rounded() Backtest {
	for _, share := range []*float64{&b.Saved, &b.PeakError, &b.PeaksWithin5} {
		*share = math.Round(*share*1e4) / 1e4
	}
	return b
}
