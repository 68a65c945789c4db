// Package series holds the numeric helpers that analyzers share.
// Times are Unix nanoseconds in strictly rising order, and values are finite.
package series

import (
	"math"
	"slices"
)

// Step is the usual time between readings: the median, of a sample if there are many. It is 0 for fewer than two.
func Step(times []int64) int64 {
	n := len(times) - 1
	if n < 1 {
		return 0
	}
	var room [101]int64
	gaps := room[:min(n, len(room))]
	for k := range gaps {
		i := pick(k, len(gaps), n)
		gaps[k] = Elapsed(times[i], times[i+1])
	}
	slices.Sort(gaps)
	return gaps[(len(gaps)-1)/2]
}

// Elapsed is to-from for a later time to, held at the greatest int64 where centuries would overflow it.
func Elapsed(from, to int64) int64 {
	return int64(min(uint64(to-from), math.MaxInt64))
}

// pick is the kth of count indexes spread over n. It is scattered within its stride, so that it cannot lock onto a cycle.
func pick(k, count, n int) int {
	from, to := k*n/count, (k+1)*n/count
	return from + int(uint64(uint32(k)*2654435769)*uint64(to-from)>>32)
}

// Sorted is a sample in rising order.
type Sorted []float64

// Sample sorts a copy of the values, or of limit of them spread evenly if there are more.
func Sample(values []float64, limit int) Sorted {
	sample := make(Sorted, min(len(values), limit))
	for k := range sample {
		sample[k] = values[pick(k, len(sample), len(values))]
	}
	slices.Sort(sample)
	return sample
}

// Quantile interpolates the value that a share p of the sample lies below. It is 0 for an empty sample.
func (s Sorted) Quantile(p float64) float64 {
	if len(s) == 0 {
		return 0
	}
	at := p * float64(len(s)-1)
	i := int(at)
	return s[i] + (at-float64(i))*(s[min(i+1, len(s)-1)]-s[i])
}

// Median is the exact median of the values, which it leaves as they are.
func Median(values []float64) float64 { return Sample(values, len(values)).Quantile(0.5) }

// Despike drops lone readings and pairs that lie far outside all that the series sustains for three readings.
// It returns its arguments if there are none.
func Despike(times []int64, values []float64) ([]int64, []float64) {
	low, high, resting := math.Inf(1), math.Inf(-1), 0
	for i := 2; i < len(values); i++ {
		a, b, c := values[i-2], values[i-1], values[i]
		if a < low && b < low && c < low {
			low = max(a, b, c)
		}
		if a > high && b > high && c > high {
			high = min(a, b, c)
		}
		if c == 0 {
			resting++
		}
	}
	if high <= low {
		return times, values
	}
	margin := 2 * (high - low)
	low, high = low-margin, high+margin
	if resting > len(values)/3 {
		high += 25 * margin // Lone bursts are the signal in a series such as rain.
	}
	spike := func(v float64) bool { return v < low || v > high }
	if !slices.ContainsFunc(values, spike) {
		return times, values
	}
	keptTimes, kept := make([]int64, 0, len(times)), make([]float64, 0, len(times))
	for i, v := range values {
		if !spike(v) {
			keptTimes, kept = append(keptTimes, times[i]), append(kept, v)
		}
	}
	return keptTimes, kept
}

// Significant rounds v to so many significant digits, for reports.
func Significant(v float64, digits int) float64 {
	scale := math.Pow10(digits - 1 - int(math.Floor(math.Log10(math.Abs(v)))))
	if v == 0 || math.IsInf(scale, 0) || scale == 0 {
		return v
	}
	if scale < 1 {
		return math.Round(v*scale) * math.Round(1/scale)
	}
	return math.Round(v*scale) / scale
}
