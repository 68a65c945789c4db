package markov

import (
	"math"

	"github.com/sensegraph/sensegraph/ontology"
	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/series"
)

// domain says which values a sensor can report.
type domain struct {
	low, high float64
	// floor and ceiling say that the stream rests at that end, as rain does at 0 and humidity at 100.
	floor, ceiling bool
	// turn is a full circle if the values are bearings, and otherwise 0.
	turn float64
	// Values are whole numbers once multiplied by decimal, and differ by multiples of quantum. Both are 0 if they do not.
	decimal, quantum float64
}

// newDomain keeps to the range seen, and within it to the range of the stream's property if that is known.
func newDomain(raw []sdk.Series, streams []series.Grid, first sdk.Stream) domain {
	var d domain
	d.low, d.high = extent(streams)
	var n, atLow, atHigh, wraps, leaps int
	for _, s := range streams {
		for i, v := range s.Values {
			n++
			switch v {
			case d.low:
				atLow++
			case d.high:
				atHigh++
			}
			if change := math.Abs(v - s.Values[max(i-1, 0)]); change > 300 {
				wraps++
			} else if change > 150 && change <= 210 {
				leaps++
			}
		}
	}
	d.floor, d.ceiling = atLow > n/50, atHigh > n/50
	property, known := ontology.LookupProperty(first.Property)
	// Bearings cross north, a change of nearly 360, more often than they swing half way round.
	if d.low >= 0 && d.high > 340 && d.high <= 360 && (property.Circular() || !known && wraps > leaps+2) {
		d.turn = 360
	}
	var sample []float64
	for _, s := range raw {
		sample = append(sample, series.Sample(s.Values, 500)...)
	}
	if low, high, ok := property.Bounds(first.Unit); ok {
		if first.Unit == "" {
			// In an unknown unit, only a bound of zero means anything.
			if high = math.Inf(1); low != 0 {
				low = math.Inf(-1)
			}
		}
		// A stream that is mostly out of range has the wrong unit or label.
		if sorted := series.Sample(sample, len(sample)); sorted.Quantile(0.75) >= low && sorted.Quantile(0.25) <= high {
			d.low, d.high = max(d.low, series.Significant(low, 12)), min(d.high, series.Significant(high, 12))
		}
	}
	d.decimal, d.quantum = resolution(sample)
	return d
}

// resolution finds the fewest decimals that write all the values, and the greatest divisor of their differences.
func resolution(values []float64) (decimal, quantum float64) {
decimals:
	for decimal = 1; decimal <= 1e8; decimal *= 10 {
		var divisor int64
		for _, v := range values {
			if whole := math.Round(v * decimal); math.Abs(whole) > 1e12 || math.Abs(v*decimal-whole) > 1e-9+1e-15*math.Abs(whole) {
				continue decimals
			}
			for rest := int64(math.Round(math.Abs(v-values[0]) * decimal)); rest != 0; {
				divisor, rest = rest, divisor%rest
			}
		}
		return decimal, float64(max(divisor, 1)) / decimal
	}
	return 0, 0
}

// fit makes v a value that the sensor could have reported.
func (d *domain) fit(v float64) float64 {
	if d.turn != 0 && (v < 0 || v > d.turn) {
		v -= d.turn * math.Floor(v/d.turn)
	}
	v = d.round(v)
	if v < d.low {
		return d.low
	}
	if v > d.high {
		return d.high
	}
	return v
}

func (d *domain) round(v float64) float64 {
	if d.decimal == 0 {
		return v
	}
	return math.RoundToEven(v*d.decimal)/d.decimal + 0 // Adding zero turns -0 into 0.
}

// difference is a-b, the short way round for bearings.
func (d *domain) difference(a, b float64) float64 {
	if d.turn == 0 {
		return a - b
	}
	return a - b - d.turn*math.RoundToEven((a-b)/d.turn)
}

func (d *domain) resting(v float64) bool { return d.floor && v <= d.low || d.ceiling && v >= d.high }

// runningTotal reports whether values only ever rise, but for a rare reset.
func runningTotal(values []float64) bool {
	var rises, falls int
	for i := 1; i < len(values); i++ {
		if values[i] > values[i-1] {
			rises++
		} else if values[i] < values[i-1] {
			falls++
		}
	}
	return rises >= 10 && falls <= rises/200
}

// increments turns a running total into what each step added. Resets become gaps.
func increments(s sdk.Series) sdk.Series {
	var out sdk.Series
	for i := 1; i < s.Len(); i++ {
		if added := s.Values[i] - s.Values[i-1]; added >= 0 {
			out.Times, out.Values = append(out.Times, s.Times[i]), append(out.Values, added)
		}
	}
	return out
}
