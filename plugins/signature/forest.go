package signature

import (
	"context"
	"math"
	"math/rand/v2"
)

// forest is a set of extremely randomized trees (Geurts, Ernst and Wehenkel, 2006) over traits.
type forest struct {
	// Roots index the nodes. At a branch, a trait below Cut leads to the next node, and any other to the node Next.
	// At a leaf, whose Trait is leaf, Next indexes Votes.
	Roots []int32
	Trait []uint8
	Cut   []float32
	Next  []int32
	// Votes hold, for each leaf, a count and then that many pairs of class and share out of 255.
	Votes []uint16
}

const (
	leaf      = math.MaxUint8
	trees     = 64
	minSplit  = 6
	cutsTried = 7
	// unknown stands for a NaN trait. It is below every real one.
	unknown = -100
)

// point is a stream's traits as the trees see them.
type point [traitCount]float32

func newPoint(t *traits) (p point) {
	for i, v := range t {
		switch n := trait(i); {
		case math.IsNaN(v):
			v = unknown
		case n <= high:
			v = math.Asinh(v * 2)
		case catalogue().scales[n].logarithmic:
			v = math.Log(min(max(v, 1e-6), 1e9))
		}
		p[i] = float32(v)
	}
	return p
}

type sample struct {
	point  point
	class  int
	weight float64
}

func growForest(ctx context.Context, samples []sample, classes int) (*forest, error) {
	g := grower{forest: &forest{}, random: rand.New(rand.NewPCG(1, 2)), all: make([]float64, classes), left: make([]float64, classes)}
	const perTree = 2500
	chosen := make([]*sample, 0, perTree)
	total := 0.0
	for _, s := range samples {
		total += s.weight
	}
	for range trees {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		// Drawing by weight evens out large and small networks, and bounds the cost of a tree.
		chosen = chosen[:0]
		for i, s := range samples {
			if g.random.Float64() < s.weight/total*perTree {
				chosen = append(chosen, &samples[i])
			}
		}
		g.Roots = append(g.Roots, int32(len(g.Trait)))
		g.grow(chosen)
	}
	return g.forest, nil
}

type grower struct {
	*forest
	random    *rand.Rand
	all, left []float64
}

func (g *grower) grow(samples []*sample) {
	clear(g.all)
	for _, s := range samples {
		g.all[s.class]++
	}
	t, cut, ok := g.split(samples)
	at := len(g.Trait)
	g.Trait, g.Cut, g.Next = append(g.Trait, t), append(g.Cut, cut), append(g.Next, int32(len(g.Votes)))
	if !ok {
		count := len(g.Votes)
		g.Votes = append(g.Votes, 0)
		for c, n := range g.all {
			if n > 0 {
				g.Votes[count]++
				g.Votes = append(g.Votes, uint16(c), uint16(math.Round(255*n/float64(len(samples)))))
			}
		}
		return
	}
	middle := 0
	for i, s := range samples {
		if s.point[t] < cut {
			samples[i], samples[middle] = samples[middle], s
			middle++
		}
	}
	g.grow(samples[:middle])
	g.Next[at] = int32(len(g.Trait))
	g.grow(samples[middle:])
}

// split tries a few random cuts, and returns the one with the least Gini impurity.
func (g *grower) split(samples []*sample) (best uint8, at float32, ok bool) {
	n := float64(len(samples))
	if n < minSplit || g.all[samples[0].class] == n {
		return leaf, 0, false
	}
	best, purest := leaf, 0.0
	for range cutsTried {
		t := g.random.IntN(int(traitCount))
		a, b := samples[g.random.IntN(len(samples))].point[t], samples[g.random.IntN(len(samples))].point[t]
		cut := a + (b-a)*g.random.Float32()
		clear(g.left)
		below := 0.0
		for _, s := range samples {
			if s.point[t] < cut {
				g.left[s.class]++
				below++
			}
		}
		if below == 0 || below == n {
			continue
		}
		purity := 0.0
		for c, l := range g.left {
			purity += l*l/below + (g.all[c]-l)*(g.all[c]-l)/(n-below)
		}
		if purity > purest {
			best, at, purest = uint8(t), cut, purity
		}
	}
	return best, at, best != leaf
}

// vote returns each class's share of the trees' votes.
func (f *forest) vote(p point, classes int) []float64 {
	shares := make([]float64, classes)
	for _, at := range f.Roots {
		for f.Trait[at] != leaf {
			if p[f.Trait[at]] < f.Cut[at] {
				at++
			} else {
				at = f.Next[at]
			}
		}
		votes := f.Votes[f.Next[at]:]
		for i := range int(votes[0]) {
			shares[votes[1+2*i]] += float64(votes[2+2*i]) / 255 / float64(len(f.Roots))
		}
	}
	return shares
}

// sound reports whether every walk ends at a leaf whose votes are in range.
func (f *forest) sound(classes int) bool {
	nodes := len(f.Trait)
	if len(f.Cut) != nodes || len(f.Next) != nodes {
		return false
	}
	for _, root := range f.Roots {
		if root < 0 || int(root) >= nodes {
			return false
		}
	}
	for at, t := range f.Trait {
		next := int(f.Next[at])
		if t != leaf {
			if trait(t) >= traitCount || next <= at || next >= nodes {
				return false
			}
			continue
		}
		if next < 0 || next >= len(f.Votes) || next+2*int(f.Votes[next]) >= len(f.Votes) {
			return false
		}
		for i := range int(f.Votes[next]) {
			if int(f.Votes[next+1+2*i]) >= classes {
				return false
			}
		}
	}
	return true
}
