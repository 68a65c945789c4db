package sampling

import (
	"slices"
	"time"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/series"
)

const (
	hour = int64(time.Hour)
	day  = 24 * hour
)

// sampler decides, from the samples that it has been given and no others, how long to sleep after each.
type sampler func(t int64, v float64) (sleep int64)

// replay appends to taken the indexes of the readings that a device would take, from the first on.
// It wakes at the first reading that is at most half a step early.
func replay(s sdk.Series, step int64, next sampler, taken []int) []int {
	for i := 0; i < s.Len(); {
		taken = append(taken, i)
		now := s.Times[i]
		sleep := next(now, s.Values[i]) - step/2
		// Most series are regular, so look first where the reading should be.
		guess := i + 1 + int(min(sleep/step, int64(s.Len())))
		if guess < s.Len() && s.Times[guess]-now >= sleep && s.Times[guess-1]-now < sleep {
			i = guess
			continue
		}
		i++
		for i < s.Len() && series.Elapsed(now, s.Times[i]) < sleep {
			i++
		}
	}
	return taken
}

func slice(s sdk.Series, from, to int) sdk.Series {
	return sdk.Series{Times: s.Times[from:to], Values: s.Values[from:to]}
}

// peak is a flood's crest.
type peak struct {
	// at is its index. Samples from index from up to index to may stand for it.
	at, from, to int
	// rise is its height above the median.
	value, rise float64
}

// findPeaks lists the readings above a quantile that are the highest within a window either way.
func findPeaks(s sdk.Series, quantile float64, window int64) (peaks []peak) {
	sample := series.Sample(s.Values, max(2000, s.Len()/4))
	median, threshold := sample.Quantile(0.5), sample.Quantile(quantile)
	// Each walk stops at the first higher reading, so they are short but for the few near a crest.
	reach := func(i, direction int) (end int, highest bool) {
		for end = i; end+direction >= 0 && end+direction < s.Len(); end += direction {
			if series.Elapsed(s.Times[min(i, end+direction)], s.Times[max(i, end+direction)]) > window {
				break
			}
			if v := s.Values[end+direction]; v > s.Values[i] || v == s.Values[i] && direction < 0 {
				return end, false
			}
		}
		return end, true
	}
	for i, v := range s.Values {
		if v <= threshold || i+1 < s.Len() && s.Values[i+1] > v && s.Times[i+1]-s.Times[i] <= window {
			continue
		}
		if _, ok := reach(i, -1); !ok {
			continue
		}
		if _, ok := reach(i, 1); ok {
			from, _ := slices.BinarySearch(s.Times, s.Times[i]-window/2)
			to, _ := slices.BinarySearch(s.Times, s.Times[i]+window/2+1)
			peaks = append(peaks, peak{i, from, to, v, v - median})
		}
	}
	return peaks
}

// Backtest is how a policy did on readings already taken. Shares run from 0 to 1.
type Backtest struct {
	Readings int `json:"readings"`
	// Saved is the share of the readings that were skipped.
	Saved float64 `json:"saved"`
	Peaks int     `json:"peaks"`
	// PeakError is the mean height missed, as a share of a peak's rise over the median.
	PeakError float64 `json:"peak_error"`
	// PeaksWithin5 is the share of peaks with an error of at most 5%.
	PeaksWithin5 float64 `json:"peaks_within_5_percent"`
}

func judge(s sdk.Series, peaks []peak, taken []int) Backtest {
	b := Backtest{Readings: s.Len(), Saved: 1 - float64(len(taken))/float64(s.Len()), Peaks: len(peaks)}
	for _, p := range peaks {
		missed := p.rise
		for k, _ := slices.BinarySearch(taken, p.from); k < len(taken) && taken[k] < p.to; k++ {
			missed = min(missed, p.value-s.Values[taken[k]])
		}
		if b.PeakError += missed / p.rise / float64(len(peaks)); missed <= 0.05*p.rise {
			b.PeaksWithin5 += 1 / float64(len(peaks))
		}
	}
	return b
}
