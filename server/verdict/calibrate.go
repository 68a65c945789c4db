package verdict

import (
	"maps"
	"math"
	"slices"

	"github.com/sensegraph/sensegraph/plugins/sdk"
)

// Trial is what the analyzers found for a labelled stream that their models had not seen.
type Trial struct {
	Property string
	Weight   float64
	Findings map[string]*sdk.Findings
}

// Calibrate finds the trust that makes the trials' true properties most likely. With few trials it stays near the defaults.
func Calibrate(trials []Trial) *Judge {
	j := &Judge{Trust: map[string]Trust{}}
	for _, t := range trials {
		j.Taught = append(j.Taught, Family(t.Property))
		for name := range t.Findings {
			j.Trust[name] = defaultTrust(name)
		}
	}
	slices.Sort(j.Taught)
	j.Taught = slices.Compact(j.Taught)
	names := slices.Sorted(maps.Keys(j.Trust))

	loss := j.loss(trials, names)
	best := loss()
	for _, step := range []float64{2, 2, 1.4, 1.4, 1.15, 1.15} {
		for _, name := range names {
			for knob := range 3 {
				for _, factor := range []float64{step, 1 / step} {
					old := j.Trust[name]
					j.Trust[name] = old.turned(knob, factor, defaultTrust(name))
					if l := loss(); l < best {
						best = l
						break
					}
					j.Trust[name] = old
				}
			}
		}
	}
	for _, accord := range []float64{0.1, 0.2, 0.3} {
		old := j.Accord
		j.Accord = accord
		if l := loss(); l < best {
			best = l
		} else {
			j.Accord = old
		}
	}
	for name, t := range j.Trust {
		t.Spread = spread(trials, name)
		j.Trust[name] = t
	}
	return j
}

// turned scales one of the three settings. The bounds keep an analyzer that was never wrong in training from
// being believed outright: no weight makes it surer than it says it is, and another can always overrule it.
func (t Trust) turned(knob int, factor float64, start Trust) Trust {
	switch knob {
	case 0:
		t.Weight = min(t.Weight*factor, 1)
	case 1:
		t.Floor = min(max(t.Floor*factor, start.Floor), 1)
	default:
		t.Kin = min(t.Kin*factor, 1)
	}
	return t
}

// loss returns a function of the judge's current trust: the trials' log loss, plus a pull towards the defaults.
func (j *Judge) loss(trials []Trial, names []string) func() float64 {
	const pull, unproposed = 0.5, 1e-3
	ballots := make([]*ballot, len(trials))
	truths := make([]int, len(trials))
	for i, t := range trials {
		ballots[i] = j.newBallot(t.Findings)
		truths[i] = ballots[i].find(Family(t.Property))
	}
	var chances []float64
	return func() float64 {
		sum := 0.0
		for i, b := range ballots {
			chances = j.pool(b, chances[:0])
			chance := 1.0
			if truths[i] >= 0 {
				chance = chances[truths[i]]
			} else {
				for _, c := range chances {
					chance -= c
				}
			}
			sum -= trials[i].Weight * math.Log(chance+unproposed)
		}
		for _, name := range names {
			t, d := j.Trust[name], defaultTrust(name)
			for _, ratio := range []float64{t.Weight / d.Weight, t.Floor / d.Floor, t.Kin / d.Kin} {
				sum += pull * math.Log(ratio) * math.Log(ratio)
			}
		}
		return sum
	}
}

// spread is the root mean square distance between an analyzer's vectors, or 0 if it gives none.
func spread(trials []Trial, analyzer string) float64 {
	var sums []float64
	var squares, n float64
	for _, t := range trials {
		f := t.Findings[analyzer]
		if f == nil || len(f.Vector) == 0 || (sums != nil && len(f.Vector) != len(sums)) {
			continue
		}
		if sums == nil {
			sums = make([]float64, len(f.Vector))
		}
		n++
		for i, v := range f.Vector {
			sums[i] += float64(v)
			squares += float64(v) * float64(v)
		}
	}
	if n == 0 {
		return 0
	}
	variance := squares / n
	for _, s := range sums {
		variance -= s * s / (n * n)
	}
	return math.Sqrt(2 * max(variance, 0))
}
