package names

import (
	"cmp"
	"slices"
)

// A reading takes one sense of each piece of a name.
type reading struct {
	words    []string
	unit     string
	chance   float64
	unknowns int
}

const maxReadings = 24

// readings lists the likeliest ways to read the pieces together.
func readings(pieces []piece) []reading {
	all := []reading{{chance: 1}}
	for _, p := range pieces {
		var next []reading
		for _, s := range p.choices() {
			for _, r := range all {
				next = append(next, r.with(s))
			}
		}
		slices.SortStableFunc(next, func(a, b reading) int { return cmp.Compare(b.chance, a.chance) })
		all = next[:min(len(next), maxReadings)]
	}
	return all
}

// choices are the piece's senses and, with the chance that they leave, an unknown one.
func (p piece) choices() []sense {
	rest := 1.0
	for _, s := range p.senses {
		rest -= s.chance
	}
	if rest < .01 {
		return p.senses
	}
	return append(slices.Clip(p.senses), sense{chance: rest, unknown: true})
}

func (r reading) with(s sense) reading {
	r.chance *= s.chance
	r.unit = cmp.Or(s.unit, r.unit)
	if s.unknown {
		r.unknowns++
	}
	for _, word := range s.words {
		if !slices.Contains(r.words, word) {
			r.words = append(slices.Clip(r.words), word)
		}
	}
	return r
}
