package slope

import (
	"math"
	"slices"
	"sort"
	"sync"
	"time"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/series"
)

const (
	// pointsPerSegment sets how far a dense series is thinned. Besides saving time, thinning makes streams
	// that are logged at different rates look alike.
	pointsPerSegment = 3
	// analyzedPoints is 90 days at the default rate, past which a histogram barely changes.
	analyzedPoints = 2160
	// stretches is how many parts, spread evenly, stand for a longer series.
	stretches   = 15
	minSegments = 4
	// largest keeps the products in the hull's arithmetic finite.
	largest = 1e100
)

var segmenters = sync.Pool{New: func() any { return new(segmenter) }}

// outline is a series reduced to line segments.
type outline struct {
	points []point
	times  []int64
	// opens marks the points that follow a gap.
	opens []bool
	// hours is the time that the points cover, less the gaps.
	hours    float64
	budget   int
	segments []segment
}

// trace fits perDay segments a day to at most limit points of s.
func trace(s sdk.Series, perDay float64, limit int) (*outline, error) {
	segmentHours := 24 / perDay
	o := &outline{}
	if kept := thin(s.Times, segmentHours/pointsPerSegment); len(kept) > 0 {
		o.take(s, spread(kept, limit), max(2*segmentHours, 3*time.Duration(series.Step(s.Times)).Hours()))
	}
	// A series too coarse for the rate gets a segment for every two readings.
	o.budget = min(int(math.Round(o.hours/segmentHours)), len(o.points)/2)
	if o.budget >= minSegments {
		work := segmenters.Get().(*segmenter)
		defer segmenters.Put(work)
		o.segments = work.fit(o.points, o.opens, o.budget)
	}
	if o.budget < minSegments || len(o.segments) == 0 {
		return nil, sdk.TooLittleData("slopes need %d readings and %.3g hours of data", 2*minSegments, minSegments*segmentHours)
	}
	return o, nil
}

// thin returns the indexes of readings about so many hours apart.
func thin(times []int64, hours float64) []int {
	const jitter = 0.95
	spacing := uint64(hours * jitter * float64(time.Hour))
	var kept []int
	var last int64
	for i, t := range times {
		if i == 0 || uint64(t-last) >= spacing {
			kept, last = append(kept, i), t
		}
	}
	return kept
}

// spread cuts indexes into stretches that hold at most limit of them in all, from the first to the last.
func spread(indexes []int, limit int) [][]int {
	if len(indexes) <= limit {
		return [][]int{indexes}
	}
	size := limit / stretches
	parts := make([][]int, stretches)
	for i := range parts {
		parts[i] = indexes[i*(len(indexes)-size)/(stretches-1):][:size]
	}
	return parts
}

// take fills in the points. Readings more than gap hours apart are not joined.
func (o *outline) take(s sdk.Series, parts [][]int, gap float64) {
	n := len(parts) * len(parts[0])
	o.points, o.times, o.opens = make([]point, 0, n), make([]int64, 0, n), make([]bool, 0, n)
	var previous float64
	for _, part := range parts {
		for j, i := range part {
			x := float64(uint64(s.Times[i]-s.Times[0])) / float64(time.Hour)
			opens := j == 0 || x-previous > gap
			if !opens {
				o.hours += x - previous
			}
			o.points = append(o.points, point{x, max(-largest, min(s.Values[i], largest))})
			o.times, o.opens, previous = append(o.times, s.Times[i]), append(o.opens, opens), x
		}
	}
}

// slopes are the segments' slopes, in units an hour.
func (o *outline) slopes() []float64 {
	slopes := make([]float64, len(o.segments))
	for i, s := range o.segments {
		slopes[i] = s.slope
	}
	return slopes
}

// levels is SAX's piecewise aggregate approximation: the means of as many equal frames as there are segments.
func (o *outline) levels() []float64 {
	levels := make([]float64, o.budget)
	for i := range levels {
		frame := o.points[i*len(o.points)/o.budget : (i+1)*len(o.points)/o.budget]
		for _, p := range frame {
			levels[i] += p.y
		}
		levels[i] /= float64(len(frame))
	}
	return levels
}

// standardLevels are the levels of the series scaled to mean 0 and deviation 1.
func (o *outline) standardLevels() []float64 {
	var mean, squares float64
	for i, p := range o.points {
		step := p.y - mean
		mean += step / float64(i+1)
		squares += step * (p.y - mean)
	}
	levels, deviation := o.levels(), math.Sqrt(squares/float64(len(o.points)))
	if deviation == 0 {
		clear(levels)
		return levels
	}
	for i := range levels {
		levels[i] = (levels[i] - mean) / deviation
	}
	return levels
}

// firstDays cuts a series to so many days from its start. Zero keeps all of it.
func firstDays(s sdk.Series, days float64) sdk.Series {
	if days == 0 {
		return s
	}
	n := sort.Search(s.Len(), func(i int) bool { return float64(uint64(s.Times[i]-s.Times[0])) > days*24*float64(time.Hour) })
	return sdk.Series{Times: s.Times[:n], Values: s.Values[:n]}
}

// between cuts a series to the readings from one time to another, both included.
func between(s sdk.Series, from, to int64) sdk.Series {
	first, _ := slices.BinarySearch(s.Times, from)
	end := max(first, sort.Search(s.Len(), func(i int) bool { return s.Times[i] > to }))
	return sdk.Series{Times: s.Times[first:end], Values: s.Values[first:end]}
}
