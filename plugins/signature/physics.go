package signature

import (
	"math"
	"slices"

	"github.com/sensegraph/sensegraph/ontology"
)

// limit is a profile's range for one trait, as a probability density: flat inside, with heavy tails,
// since real sensors break every rule now and then.
type limit struct {
	span
	logarithmic bool
	slack       float64
}

func (k *knowledge) newLimits(r ranges) (limits [traitCount]limit) {
	for t := range traitCount {
		s := k.scales[t]
		l := limit{s.usual, s.logarithmic, s.slack}
		given, ok := r[t]
		if ok {
			l.span = given
		}
		switch {
		case t == low && !ok:
			l.span = span{math.Inf(-1), math.Inf(1)}
		case t != level && t != high:
		case !ok:
			l = limit{span{0.1, 1e5}, true, 1}
		case l.from > 0 && l.to > 8*l.from:
			l.logarithmic, l.slack = true, 0.25
		default:
			l.slack = 0.1 * (l.to - l.from)
		}
		if l.logarithmic {
			l.span = span{math.Log(l.from), math.Log(l.to)}
		}
		limits[t] = l
	}
	return limits
}

// doubt grows with how many slacks a value is out of range: as a bell curve at first, then slowly.
func doubt(slacks float64) float64 {
	if slacks <= 0 {
		return 0
	}
	return 2.5 * math.Log1p(min(slacks*slacks, 1e4)/4)
}

func (s span) distance(v float64) float64 { return max(s.from-v, v-s.to, 0) }

// density is the log density at v, which for a logarithmic limit is already a logarithm. Few days widen the tails.
func (l *limit) density(v, widen float64) float64 {
	slack := l.slack * widen
	return -doubt(l.distance(v)/slack) - math.Log(l.to-l.from+2.7*slack)
}

// amount is the log density of a raw value that the unit converts.
func (l *limit) amount(raw float64, u conversion, anySign bool) float64 {
	v := raw*u.scale + u.offset
	if !l.logarithmic {
		return l.density(v, 1) + math.Log(u.scale)
	}
	if anySign {
		v = math.Abs(v)
	}
	return l.density(math.Log(max(v, 1e-30)), 1) - math.Log(max(math.Abs(raw), 1e-6))
}

// conversion turns raw values into a profile's first unit.
type conversion struct {
	symbol        string
	system        system
	scale, offset float64
	// prior is a logarithm.
	prior float64
}

// fit is how well a stream matches one profile.
type fit struct {
	// score is the log of the profile's prior times its likelihood, summed over units.
	score float64
	// units are those that it may be in, and chances are theirs by the stream's own readings.
	units   []conversion
	chances []float64
	// unit is the likeliest, and share is its chance.
	unit  conversion
	share float64
}

// prefer chooses the unit again with a factor for each system, and returns the log of the factor for the whole fit.
func (f *fit) prefer(systems [systemCount]float64) float64 {
	var total, best float64
	for i, u := range f.units {
		weight := f.chances[i] * systems[u.system]
		if total += weight; weight > best {
			best, f.unit = weight, u
		}
	}
	f.share = 0
	for i, u := range f.units {
		if u.symbol == f.unit.symbol {
			f.share += f.chances[i] * systems[u.system] / total
		}
	}
	return math.Log(total)
}

// settle takes the unit as known.
func (f *fit) settle(symbol string) {
	if at := slices.IndexFunc(f.units, func(u conversion) bool { return u.symbol == symbol }); at >= 0 {
		clear(f.chances)
		f.chances[at] = 1
	}
}

// wrongUnit is the log of the chance that a stated unit is wrong, or is not what it seems.
const wrongUnit = -6

// conversions lists the units that a stream may be in under a profile.
func (p *profile) conversions(d *digest, stated *ontology.UnitInfo) []conversion {
	out := make([]conversion, 0, len(p.units))
	for _, u := range p.units {
		c := conversion{u.symbol, systemOf(u.symbol), u.scale, u.offset, math.Log(u.prior)}
		if u.perInterval {
			c.scale /= d.interval
		}
		for _, step := range u.steps {
			if math.Abs(d.resolution-step) < 0.01*step {
				c.prior++
			}
		}
		if stated != nil && p.property != "" {
			if known, ok := knownUnit(u.symbol); ok && known.Dimension == stated.Dimension {
				ratio := stated.Scale / known.Scale
				as := conversion{stated.Symbol, systemOf(stated.Symbol), c.scale * ratio, c.offset + c.scale*(stated.Offset-known.Offset)/known.Scale, -4}
				if math.Abs(ratio-1) < 1e-6 && stated.Offset == known.Offset {
					as.prior = 1
				}
				out = append(out, as)
			}
			c.prior += wrongUnit
		}
		out = append(out, c)
	}
	return out
}

// fits scores a stream against every profile. The unit is what its source states, if anything.
func (k *knowledge) fits(d *digest, unit string) []fit {
	var stated *ontology.UnitInfo
	if u, ok := ontology.LookupUnit(unit); ok && unit != "" {
		stated = &u
	}
	t := d.traits
	for i := range t {
		if k.scales[i].logarithmic {
			t[i] = math.Log(min(max(t[i], 1e-12), 1e12))
		}
	}
	widen := 1 + 2/math.Sqrt(max(d.days, 1)) - 0.2
	fits := make([]fit, len(k.profiles))
	for i := range k.profiles {
		p, limits, f := &k.profiles[i], &k.limits[i], &fits[i]
		f.units = p.conversions(d, stated)
		f.chances = make([]float64, len(f.units))
		for n, u := range f.units {
			f.chances[n] = u.prior + k.magnitude(p, limits, d, t[swing], u, widen)
		}
		f.score = math.Log(p.prior) + logSum(f.chances)
		normalize(f.chances)
		f.prefer([...]float64{1, 1, 1})
		for n := drift; n < traitCount; n++ {
			if !math.IsNaN(t[n]) {
				f.score += k.scales[n].weight * limits[n].density(t[n], widen)
			}
		}
	}
	return fits
}

// magnitude is the log likelihood of the traits that depend on the unit.
func (k *knowledge) magnitude(p *profile, limits *[traitCount]limit, d *digest, logSwing float64, u conversion, widen float64) float64 {
	t := &d.traits
	// A short record does not reach the extremes that a season does, so its mean says more than its top.
	top := 0.5 * min(1, 0.3+d.days/20)
	unnamed := p.property == ""
	score := (1-top)*limits[level].amount(t[level], u, unnamed) + top*limits[high].amount(t[high], u, unnamed)
	width := (t[high] - t[low]) * u.scale
	score -= doubt(limits[low].distance(t[low]*u.scale+u.offset) / (0.05 * width * widen))
	if math.IsNaN(logSwing) {
		return score
	}
	// Given the level, swing and relative swing say the same thing twice. Each profile is judged on those that it states.
	_, absolute := p.ranges[swing]
	_, relative := p.ranges[relSwing]
	byRatio := limits[relSwing].density(math.Log(min(t[relSwing], 1e12)), widen)
	bySize := limits[swing].density(logSwing+math.Log(u.scale), widen)
	switch {
	case absolute && relative:
		return score + k.scales[swing].weight*(0.4*bySize+0.6*byRatio)
	case absolute:
		return score + k.scales[swing].weight*bySize
	}
	return score + k.scales[swing].weight*byRatio
}

func logSum(logs []float64) float64 {
	top := math.Inf(-1)
	for _, v := range logs {
		top = max(top, v)
	}
	sum := 0.0
	for _, v := range logs {
		sum += math.Exp(v - top)
	}
	return top + math.Log(sum)
}

// normalize turns log scores into chances, in place.
func normalize(logs []float64) []float64 {
	sum := logSum(logs)
	for i, v := range logs {
		logs[i] = math.Exp(v - sum)
	}
	return logs
}
