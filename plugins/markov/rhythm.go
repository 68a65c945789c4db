package markov

import (
	"math"
	"time"

	"github.com/sensegraph/sensegraph/plugins/series"
)

const (
	hour = int64(time.Hour)
	day  = 24 * hour
	week = 7 * day
	// tide is the period of the principal lunar tide, M2.
	tide = 12*hour + int64(25*time.Minute+14164*time.Millisecond)
	// origin is a Monday's midnight in UTC. Periods are counted from it.
	origin = 4 * day
)

// rhythm is how a series repeats over one period.
type rhythm struct {
	period int64
	// strength is the share of the variation within periods that the mean period explains, beyond chance.
	strength float64
	// sure says that chance is an unlikely cause.
	sure bool
	// peak is the phase, from 0 to 1, at which the mean period's first harmonic is highest.
	peak float64
}

// rhythmName names a period. The zero period is "none".
func rhythmName(period int64) string {
	switch period {
	case 0:
		return "none"
	case day:
		return "daily"
	case week:
		return "weekly"
	case tide:
		return "tidal"
	}
	return series.Span(period)
}

// phaser gives the phase of a grid's slots, from 0 up to 1.
type phaser struct{ perSlot, shift float64 }

// newPhaser puts phase 0 at the share start of each period.
func newPhaser(step, period int64, start float64) phaser {
	// The small addition keeps a slot that lies on a boundary from rounding to the wrong side.
	return phaser{float64(step) / float64(period), 1e-6 - start - float64(origin)/float64(period)}
}

func (p phaser) phase(slot int64) float64 {
	at := float64(slot)*p.perSlot + p.shift
	return min(at-math.Floor(at), 1-1e-12)
}

// fold measures a rhythm. It takes away the moving mean of one period, overlays the periods, and
// compares the variance between phases with the variance within them.
func fold(g series.Grid, period int64) rhythm {
	const maxBins = 24
	r := rhythm{period: period}
	width := int(math.Round(float64(period) / float64(g.Step)))
	if width < 3 || g.Len() < 2*width {
		return r
	}
	var sums, counts [maxBins]float64
	var window, squares float64
	for _, v := range g.Values[:width] {
		window += v
	}
	bins, phases, perValue := min(width, maxBins), newPhaser(g.Step, period, 0), 1/float64(width)
	for i, v := range g.Values {
		if from := i - width/2; from > 0 && from+width <= len(g.Values) {
			window += g.Values[from+width-1] - g.Values[from-1]
		}
		rest, bin := v-window*perValue, int(phases.phase(g.Slots[i])*float64(bins))
		sums[bin] += rest
		counts[bin]++
		squares += rest * rest
	}
	var between, total, x, y float64
	for bin, n := range counts[:bins] {
		if n > 0 {
			sin, cos := math.Sincos(2 * math.Pi * float64(bin) / float64(bins))
			between, total = between+sums[bin]*sums[bin]/n, total+sums[bin]
			x, y = x+cos*sums[bin]/n, y+sin*sums[bin]/n
		}
	}
	n := float64(g.Len())
	between, squares = between-total*total/n, squares-total*total/n
	if squares < 1e-12*n {
		return r
	}
	share, cycles := between/squares, n/float64(width)
	r.strength = max(0, (share*cycles-1)/(cycles-1))
	// Neighbouring phases are correlated, so the F ratio is judged as if on four degrees of freedom, at p = 0.001.
	r.sure = r.strength > 0.03 && share*(cycles-1) > 4.6*(1-share)
	r.peak = math.Atan2(y, x) / (2 * math.Pi)
	return r
}

// period is the rhythm that the stream keeps: weekly, else tidal or daily, else the zero rhythm.
func (p *profile) period() rhythm {
	if p.scaled.Step <= day {
		times := make([]int64, p.scaled.Len())
		for i, slot := range p.scaled.Slots {
			times[i] = slot * p.scaled.Step
		}
		// Spells of weather also last about a week, so a few weeks must show a very clear pattern.
		days := series.Means(times, p.scaled.Values, day)
		if weekly := fold(days, week); weekly.sure && weekly.strength > 0.15+10.5/float64(days.Len()) {
			return weekly
		}
	}
	// A long series proves even a faint rhythm, which nobody would call its period.
	if cycle := p.cycle(); cycle.sure && cycle.strength >= 0.12 {
		return cycle
	}
	return rhythm{}
}

// cycle is the rhythm over which a profile's transitions are overlaid.
func (p *profile) cycle() rhythm {
	// Over less than a fortnight, half a day passes for a tide. The daily fold then explains as much.
	if p.tidal.sure && p.tidal.strength > 1.2*p.daily.strength {
		return p.tidal
	}
	return p.daily
}
