package markov

import (
	"math"
	"slices"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/series"
)

// minTransitions is the fewest steps between neighbouring slots that say anything about a stream.
const minTransitions = 23

// profile is a stream in a form that compares with others: at a common step, on its own scale,
// and with the phase counted from its own peak, so that neither unit nor time zone matters.
type profile struct {
	// scaled maps low to 0 and high to 1. Values far outside are held just outside, which tames spikes.
	scaled            series.Grid
	low, middle, high float64
	daily, tidal      rhythm
	chain             chain
	// visits counts the transitions from each level in each part of the period.
	visits      [columns][levels]float64
	transitions int
}

// commonStep is the step at which a stream is profiled: an hour, unless it is slower or too brief for that.
func commonStep(s sdk.Series) int64 {
	usual := max(series.Step(s.Times), 1)
	covered := float64(usual) * float64(s.Len())
	for _, step := range []int64{hour, hour / 6, hour / 60, hour / 360, hour / 3600} {
		if covered >= (minTransitions+1)*float64(step) {
			return max(step, usual)
		}
	}
	return usual
}

func newProfile(s sdk.Series, step int64) (*profile, error) {
	p := &profile{scaled: series.Resample(s.Times, s.Values, step, bridge(s, step))}
	values := p.scaled.Values
	if len(values) > minTransitions {
		sample := series.Sample(values, 200)
		p.low, p.middle, p.high = sample.Quantile(0.02), sample.Quantile(0.5), sample.Quantile(0.98)
		if p.low == p.high {
			p.low, p.high = slices.Min(values), slices.Max(values)
		}
		scale := 1 / p.spread()
		for i, v := range values {
			if v = (v - p.low) * scale; v > 3 {
				v = 3
			} else if !(v > -2) {
				v = -2
			}
			values[i] = v
		}
		p.daily, p.tidal = fold(p.scaled, day), fold(p.scaled, tide)
		p.count()
	}
	if p.transitions < minTransitions {
		return nil, sdk.TooLittleData("a Markov model needs %d readings at regular steps; the stream has %d in all", minTransitions+1, s.Len())
	}
	return p, nil
}

func (p *profile) spread() float64 {
	if spread := p.high - p.low; spread > 1e-300 && spread < math.MaxFloat64 {
		return spread
	}
	return 1
}

// The axes of a profile's visits.
const (
	columns = 12 // parts of the period
	levels  = 10 // equal bands of the usual range
)

func (p *profile) count() {
	cycle := p.cycle()
	g, phases := p.scaled, newPhaser(p.scaled.Step, cycle.period, cycle.peak)
	trendOf := [moves]int{0, 0, 0, 1, 1, 1, 2, 3, 3, 3, 4, 4, 4}
	bandOf := [levels]int{1, 1, 1, 2, 2, 2, 2, 3, 3, 3}
	trend := trendOf[moves/2]
	for i := 1; i < g.Len(); i++ {
		if !g.Follows(i, 1) {
			continue
		}
		from := g.Values[i-1]
		column, level, move := int(phases.phase(g.Slots[i-1])*columns), levelOf(from), moveOf(g.Values[i]-from)
		band := bandOf[level]
		if from == 0 {
			band = 0
		}
		p.visits[column][level]++
		p.chain[trend][column*quarters/columns*bands+band][move]++
		trend = trendOf[move]
		p.transitions++
	}
}

func levelOf(scaled float64) int { return min(max(int(scaled*levels), 0), levels-1) }

// moveOf classes a change by its sign and by its binary exponent: sizes part at 1/128, 1/32, 1/16, 1/4 and 1/2 of the range.
func moveOf(change float64) int {
	if change == 0 {
		return moves / 2
	}
	bits := math.Float64bits(change)
	halvings := min(max(1022-int(bits>>52&0x7ff), 0), 7)
	size := [8]int{6, 5, 4, 4, 3, 2, 2, 1}[halvings]
	return moves/2 + size*(1-2*int(bits>>63))
}
