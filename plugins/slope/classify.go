package slope

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/sensegraph/sensegraph/plugins/sdk"
)

const (
	// ownScale shrinks squared distances to the user's own streams, which share a climate, sensors and units.
	ownScale = 0.5
	// sameness is the squared distance below which a neighbour's vote stops growing.
	sameness = 0.01
	// strangeness is the squared distance of one imaginary neighbour that votes for "none of these".
	strangeness = 0.25
)

type neighbour struct {
	label    int
	distance float64 // squared
}

// nearest returns the k labelled streams closest to a histogram, closest first.
// The paper measures between shares. The default measures between their square roots (the Hellinger distance),
// which keeps the rare steep slopes from being drowned by the common ones.
func (m *model) nearest(t table, shares []float64, k int, paper bool) []neighbour {
	var stored [256]float64
	for i := range stored {
		if stored[i] = float64(i) / 255; paper {
			stored[i] *= stored[i]
		}
	}
	query := shares
	if !paper {
		query = roots[float64](shares)
	}
	best := make([]neighbour, 0, k+1)
	for i, label := range m.Labels {
		var distance float64
		for j, root := range t.Roots[i*len(query):][:len(query)] {
			d := query[j] - stored[root]
			distance += d * d
		}
		if i >= len(m.Labels)-m.Own {
			distance *= ownScale
		}
		at := len(best)
		for at > 0 && distance < best[at-1].distance {
			at--
		}
		if at < k {
			best = slices.Insert(best, at, neighbour{label, distance})
			best = best[:min(k, len(best))]
		}
	}
	return best
}

// classify ranks properties by the votes of the nearest labelled streams. A tie goes to the nearest.
func (m *model) classify(o *outline, set settings) []sdk.Candidate {
	method, t := methods[set.method], m.Tables[set.method]
	neighbours := m.nearest(t, t.Edges.histogram(method.values(o)), set.neighbours, set.paper)
	var candidates []sdk.Candidate
	var total float64
	if !set.paper {
		total = 1 / strangeness
	}
	counts := map[string]int{}
	for _, n := range neighbours {
		property, vote := m.Properties[n.label], 1.0
		if !set.paper {
			vote /= n.distance + sameness
		}
		if counts[property]++; counts[property] == 1 {
			candidates = append(candidates, sdk.Candidate{Property: property})
		}
		candidates[slices.IndexFunc(candidates, func(c sdk.Candidate) bool { return c.Property == property })].Confidence += vote
		total += vote
	}
	for i := range candidates {
		c := &candidates[i]
		c.Confidence /= total
		c.Reasons = []string{fmt.Sprintf("%d of the %d labelled streams with the closest %s", counts[c.Property], len(neighbours), method.title)}
	}
	slices.SortStableFunc(candidates, func(a, b sdk.Candidate) int { return cmp.Compare(b.Confidence, a.Confidence) })
	return candidates
}

func roots[T float32 | float64](shares []float64) []T {
	out := make([]T, len(shares))
	for i, share := range shares {
		out[i] = T(math.Sqrt(share))
	}
	return out
}
