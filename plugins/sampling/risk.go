package sampling

import (
	"math"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/series"
)

// Prices are in shares of the full rate's samples. They are the same on every gauge, so samples go where they buy most.
const (
	// errorPrice is that of missing all of every peak. unwarnedPrice is added where no sample would have shown the rise.
	errorPrice    = 0.44
	unwarnedPrice = 0.95
	// The next flood may be sharper than any seen. hourPrice is that of an hour's sleep on a year's record,
	// and falls with the root of its length. stepPrice is that of each step slept.
	hourPrice = 0.0014
	stepPrice = 0.00093
	// Past maxUnwarned the error hardly grows, and giving up on the peaks would look cheapest.
	maxUnwarned = 0.2
	maxSteps    = 96
)

// calmSteps is the sleep that costs least while nothing stirs, from the shapes of past peaks.
func calmSteps(s sdk.Series, p Policy, floods []peak) float64 {
	// A few floods would leave much to luck, so lesser and closer peaks have an equal say.
	kinds := [][]peak{floods, findPeaks(s, 0.85, 12*hour)}
	years := float64(s.Len()) * p.StepSeconds / (365 * daySeconds)
	perStep := hourPrice/math.Sqrt(years)*p.StepSeconds/3600 + stepPrice
	costs, least := []float64{1 + perStep}, 1+perStep
	for steps := 2; steps <= maxSteps && float64(steps)*perStep < least; steps++ {
		var missed, unwarned float64
		for _, peaks := range kinds {
			m, u := expectedError(s, p, peaks[max(len(peaks)-150, 0):], steps)
			missed, unwarned = missed+m/2, unwarned+u/2
		}
		if steps > 2 && unwarned > maxUnwarned {
			break
		}
		cost := 1/float64(steps) + errorPrice*missed + unwarnedPrice*unwarned + perStep*float64(steps)
		costs, least = append(costs, cost), min(least, cost)
	}
	// The bottom of the curve is flat, so take its middle.
	var sum, weights float64
	for i, cost := range costs {
		weight := math.Exp((1 - cost/least) / 0.03)
		sum, weights = sum+weight, weights+weight/float64(i+1)
	}
	return sum / weights
}

// expectedError is the share of a peak that sampling every so many steps misses. It is a mean over every alignment
// of the samples, which leaves nothing to luck. Unwarned is the part with no rise in the two samples before the crest.
func expectedError(s sdk.Series, p Policy, peaks []peak, steps int) (missed, unwarned float64) {
	var weights float64
	for _, crest := range peaks {
		weight := lesser(crest.rise/p.Scale, 1)
		for before := max(crest.at-steps+1, 0); before <= crest.at; before++ {
			short, warned := crest.rise, false
			for i := before - 3*steps; i <= min(before+steps, s.Len()-1); i += steps {
				if i >= 0 {
					short = lesser(greater(crest.value-s.Values[i], 0), short)
				}
				if i >= steps && (i == before || i == before-steps) {
					warned = warned || s.Values[i]-s.Values[i-steps] > 0.07*crest.rise+p.Noise/noiseShare
				}
			}
			weights, missed = weights+weight, missed+weight*short/crest.rise
			if !warned {
				unwarned += weight * short / crest.rise
			}
		}
	}
	weights = greater(weights, math.SmallestNonzeroFloat64)
	return missed / weights, unwarned / weights
}

// dailyRisk finds the time of day, in seconds after midnight UTC, about which sharp rises gather, as
// afternoon storms and a weir's releases do. The strength is near 0 if they are scattered or few.
func dailyRisk(s sdk.Series, scale float64) (strength, at float64) {
	var x, y, rises float64
	last := -1
	for i := 2; i < s.Len(); i++ {
		if s.Values[i]-s.Values[i-2] > 0.2*scale && (last < 0 || series.Elapsed(s.Times[last], s.Times[i]) > 6*hour) {
			sin, cos := math.Sincos(2 * math.Pi * float64(s.Times[i]%day) / float64(day))
			x, y, rises, last = x+cos, y+sin, rises+1, i
		}
	}
	// What matters to a sample is the risk during the sleep that follows, so it comes an hour early.
	at = math.Mod(math.Atan2(y, x)/(2*math.Pi)*daySeconds-3600+daySeconds, daySeconds)
	return series.Significant(1*math.Hypot(x, y)/(rises+10), 2), 60 * math.Floor(at/60)
}
