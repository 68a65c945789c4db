package signature

import (
	"maps"
	"math"
	"slices"
)

// exemplar is a labelled stream that others are compared with directly. Within one network the habits that mislead
// elsewhere, such as unit, resolution and interval, are good evidence.
type exemplar struct {
	Property, Name       string
	Traits               traits
	Resolution, Interval float64
}

// distance is small between streams of one property in one network. See [alike].
func (e *exemplar) distance(k *knowledge, d *digest) float64 {
	a, b := &e.Traits, &d.traits
	widthA, widthB := a[high]-a[low], b[high]-b[low]
	width := math.Sqrt(widthA) * math.Sqrt(widthB)
	apart := func(x float64) float64 { return math.Log1p(min(x*x, 1e4)) }
	sum := 1.5*apart((a[level]-b[level])/(0.8*width)) + 0.5*apart((a[low]-b[low])/(0.4*width)) +
		0.5*apart((a[high]-b[high])/(0.4*width)) + 0.5*apart(math.Log(widthA/widthB)/0.5) +
		0.25*apart(math.Log(e.Resolution/d.resolution)/0.7) + 0.25*apart(math.Log(e.Interval/d.interval))
	for t := swing; t < levels; t++ {
		s := &k.scales[t]
		difference := a[t] - b[t]
		if s.logarithmic {
			difference = math.Log(a[t] / b[t])
		}
		if t != relSwing && !math.IsNaN(difference) {
			sum += 0.4 * apart(difference/(2.2*s.slack))
		}
	}
	if math.IsNaN(sum) {
		return math.Inf(1)
	}
	return sum
}

// match is the exemplar of a property that is nearest to a stream.
type match struct {
	*exemplar
	distance float64
}

func nearest(k *knowledge, exemplars []exemplar, d *digest) map[string]match {
	matches := map[string]match{}
	for i := range exemplars {
		e := &exemplars[i]
		distance := e.distance(k, d)
		if m, ok := matches[e.Property]; !ok || distance < m.distance {
			matches[e.Property] = match{e, distance}
		}
	}
	return matches
}

const (
	// alike is the distance at which an exemplar stops being evidence for its property.
	alike = 8
	// familiar is how much likelier a property is merely because the user's network has it.
	familiar = 2
	// overruled is the chance that the catalogue is wrong about a stream, before its exemplars are looked at.
	overruled = 0.01
)

// weigh is the chance of the match's property, not yet normalized, given its chance by the catalogue.
func (m match) weigh(chance float64) float64 {
	return familiar*chance + (chance+overruled)*math.Exp(alike-m.distance)
}

// recall judges a member again by the exemplars, on its own readings. Its siblings have their say afterwards.
func (k *knowledge) recall(m *member, exemplars []exemplar) {
	m.matches = nearest(k, exemplars, m.digest)
	k.believe(m, slices.Clone(m.alone))
	m.extra = map[string]float64{}
	total := 1.0
	for _, property := range slices.Sorted(maps.Keys(m.matches)) {
		match, c := m.matches[property], k.index(property)
		if c < 0 {
			m.extra[property] = match.weigh(m.chances[0] / 10)
			total += m.extra[property]
			continue
		}
		chance := max(m.chances[c], 1e-300)
		total += match.weigh(chance) - chance
		for i := range m.alone {
			if k.class[i] == c {
				m.alone[i] += math.Log(match.weigh(chance) / chance)
			}
		}
	}
	for property := range m.extra {
		m.extra[property] /= total
	}
	k.believe(m, slices.Clone(m.alone))
}
