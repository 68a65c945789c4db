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
	// Readings to come are harder than those tuned on, so tuning may use only this share of the error allowed.
	margin = 0.8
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

// fullRate is the policy that never sleeps longer than a step, with the stream's own levels.
func fullRate(s sdk.Series) Policy {
	sample := series.Sample(s.Values, 2000)
	bends := make([]float64, s.Len()-2)
	for i := range bends {
		bends[i] = math.Abs(s.Values[i] - 2*s.Values[i+1] + s.Values[i+2])
	}
	base, step := sample.Quantile(0.5), time.Duration(series.Step(s.Times)).Seconds()
	scale := cmp.Or(sample.Quantile(floodQuantile)-base, slices.Max(s.Values)-base, 1)
	jitter := 0.85 * series.Sample(bends, 1000).Quantile(0.75)
	return Policy{
		StepSeconds: step, MaxSleepSeconds: step, Gain: 1,
		Base: series.Significant(base, 7), Scale: series.Significant(scale, 4), Noise: series.Significant(noiseShare*jitter, 3),
	}
}

// choose starts from the policy that costs least and shortens its sleeps, until a back-test keeps the mean peak error
// within a limit and accept agrees. It finds none if there is no peak to judge by.
func choose(ctx context.Context, s sdk.Series, limit float64, accept func(Policy) bool) (p Policy, found bool) {
	full, step := fullRate(s), series.Step(s.Times)
	peaks := findPeaks(s, tuningQuantile, peakWindow)
	if len(peaks) == 0 {
		return full, false
	}
	p = full
	p.Daily, p.RiskySecond = dailyRisk(s, p.Scale)
	calm := calmSteps(s, p, peaks)
	p.Gain = series.Significant(math.Pow(12/calm, 0.22), 2)
	var taken []int
	for steps := min(int64(math.Round(1.4*calm*math.Exp(p.Daily))), day/step); steps >= 2 && ctx.Err() == nil; steps -= max(steps/8, 1) {
		p.MaxSleepSeconds = time.Duration(steps * step).Seconds()
		taken = replay(s, step, p.sampler(nil), taken[:0])
		if judge(s, peaks, taken).worthwhile(margin*limit) && accept(p) {
			return p, true
		}
	}
	return full, false
}

func (b Backtest) worthwhile(limit float64) bool { return b.PeakError <= limit && b.Saved >= minSaving }

// tune picks the policy for a stream, which is full rate if no other keeps its peaks.
func tune(ctx context.Context, s sdk.Series, limit float64) (Policy, error) {
	s, err := history(s, minDays, minReadings)
	if err != nil {
		return Policy{}, err
	}
	p, _ := choose(ctx, s, limit, func(Policy) bool { return true })
	return p, ctx.Err()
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
	var b Backtest
	p, found := choose(ctx, train, limit, func(p Policy) bool {
		b = judge(test, peaks, replay(test, step, p.sampler(nil), nil))
		return b.worthwhile(limit)
	})
	if ctx.Err() != nil {
		return Advice{}, ctx.Err()
	}
	if found {
		text := fmt.Sprintf("sleep from %v up to %v: this saved %.0f%% of samples and missed %.1f%% of a peak's rise on average",
			series.Span(step), series.Span(nanoseconds(p.MaxSleepSeconds)), 100*b.Saved, 100*b.PeakError)
		return Advice{true, text, b.rounded(), p}, nil
	}
	return refuse("no policy saves %g%% of samples and keeps its peaks within %.4g%%", 100*minSaving, 100*limit)
}

func (b Backtest) rounded() Backtest {
	for _, share := range []*float64{&b.Saved, &b.PeakError, &b.PeaksWithin5} {
		*share = math.Round(*share*1e4) / 1e4
	}
	return b
}
