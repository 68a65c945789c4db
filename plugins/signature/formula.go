package signature

import "math"

// formulaOdds is the log of how much likelier the three roles are when the formula holds.
const formulaOdds = 8

// findFormula looks for a temperature, a dew point and a humidity that satisfy the Magnus formula.
func (k *knowledge) findFormula(members []*member) {
	air, dew, damp := k.index(airTemperature), k.index(dewPoint), k.index(humidity)
	if min(air, dew, damp) < 0 {
		return
	}
	const possible, tolerance = 1e-4, 3
	for _, d := range members {
		best := float64(tolerance)
		for _, a := range d.links {
			if d.chances[dew] < possible || a.to.chances[air] < possible || a.pair.above > 0.03 {
				continue
			}
			for _, h := range d.links {
				if h.to == a.to || h.to.chances[damp] < possible {
					continue
				}
				for _, celsius := range k.profiles[k.best(a.to, air)].conversions(a.to.digest, nil) {
					e := magnusError(a.to.digest, d.digest, h.to.digest, celsius, h.to.fits[k.best(h.to, damp)].unit)
					// Near saturation any two close temperatures would pass, so the error must be small beside the variation.
					width := (h.to.digest.traits[high] - h.to.digest.traits[low]) * h.to.fits[k.best(h.to, damp)].unit.scale
					if e < best && e < width/15 {
						best = e
						d.formula, d.formulaWith = dew, [2]*member{a.to, h.to}
						a.to.formula, a.to.formulaWith = air, [2]*member{d, h.to}
						d.formulaUnit, a.to.formulaUnit = celsius.symbol, celsius.symbol
						h.to.formula, h.to.formulaWith = damp, [2]*member{a.to, d}
					}
				}
			}
		}
	}
	for _, m := range members {
		for i := range m.fits {
			if m.formulaUnit != "" && k.class[i] == m.formula {
				m.fits[i].settle(m.formulaUnit)
			}
		}
	}
}

// magnusError is the mean error, in percentage points, of the relative humidity that a temperature and a dew point
// give by the Magnus formula. The conversions give Celsius and percent.
func magnusError(air, dew, damp *digest, celsius, percent conversion) float64 {
	hours, stride := overlap(air, dew, damp)
	exponent := func(d *digest, v float32) float64 {
		c := (float64(v)+d.traits[low])*celsius.scale + celsius.offset
		return 17.62 * c / (243.12 + c)
	}
	var sum, n float64
	for i := 0; i < len(hours[0]); i += stride {
		expected := 100 * math.Exp(exponent(dew, hours[1][i])-exponent(air, hours[0][i]))
		if e := math.Abs(expected - (float64(hours[2][i])+damp.traits[low])*percent.scale); !math.IsNaN(e) {
			sum, n = sum+e, n+1
		}
	}
	if n < minOverlap {
		return math.Inf(1)
	}
	return sum / n
}
