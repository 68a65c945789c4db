package similar

import (
	"math"
	"slices"
)

const leafSize = 48

type point struct {
	id     string
	vector []float32
	// reach is how near another point must come to enter this one's list. It is negative until a list is made.
	reach float32
	// last is the ID at the end of its list, which settles ties at that distance.
	last string
	leaf *node
}

// node is a ball that holds all the points below it. Removals leave radius and reach too large, which is safe.
type node struct {
	centre        []float32
	radius, reach float32
	parent        *node
	children      []*node
	points        []*point
	// packed repeats a leaf's vectors side by side, since chasing a pointer to each costs more than measuring it.
	packed []float32
}

func distance(a, b []float32) float32 {
	var s0, s1, s2, s3 float32
	b = b[:len(a)]
	i := 0
	for ; i+4 <= len(a); i += 4 {
		x, y := a[i:i+4:i+4], b[i:i+4:i+4]
		d0, d1, d2, d3 := x[0]-y[0], x[1]-y[1], x[2]-y[2], x[3]-y[3]
		s0, s1, s2, s3 = s0+d0*d0, s1+d1*d1, s2+d2*d2, s3+d3*d3
	}
	for ; i < len(a); i++ {
		s0 += (a[i] - b[i]) * (a[i] - b[i])
	}
	return float32(math.Sqrt(float64(s0 + s1 + s2 + s3)))
}

func mean(points []*point) []float32 {
	centre := make([]float32, len(points[0].vector))
	for _, p := range points {
		for i, v := range p.vector {
			centre[i] += v / float32(len(points))
		}
	}
	return centre
}

// fill makes n the root of a tree over points.
func (n *node) fill(points []*point) {
	n.centre, n.radius, n.reach, n.points, n.packed, n.children = mean(points), 0, -1, nil, nil, nil
	for _, p := range points {
		n.radius, n.reach = max(n.radius, distance(n.centre, p.vector)), max(n.reach, p.reach)
	}
	if len(points) <= leafSize {
		n.packed = make([]float32, 0, len(points)*len(n.centre))
		for _, p := range points {
			n.hold(p)
		}
		return
	}
	cut := split(points)
	n.children = []*node{{parent: n}, {parent: n}}
	n.children[0].fill(points[:cut])
	n.children[1].fill(points[cut:])
}

// split reorders points into two clusters by a few rounds of 2-means, and returns where the second starts.
func split(points []*point) int {
	farthest := func(from []float32) []float32 {
		best, most := from, float32(0)
		for i := 0; i < len(points); i += 1 + len(points)/64 {
			if d := distance(from, points[i].vector); d > most {
				best, most = points[i].vector, d
			}
		}
		return best
	}
	a := farthest(points[0].vector)
	b := farthest(a)
	cut := 0
	for range 3 {
		cut = 0
		for i, p := range points {
			if distance(p.vector, a) < distance(p.vector, b) {
				points[i], points[cut] = points[cut], p
				cut++
			}
		}
		if cut == 0 || cut == len(points) {
			break
		}
		a, b = mean(points[:cut]), mean(points[cut:])
	}
	// Equal points, or a few outliers at a time, must not make the tree deep.
	if least := len(points)/32 + 1; cut < least || cut > len(points)-least {
		return len(points) / 2
	}
	return cut
}

func (n *node) insert(p *point) {
	for {
		n.radius, n.reach = max(n.radius, distance(n.centre, p.vector)), max(n.reach, p.reach)
		if n.children == nil {
			break
		}
		a, b := n.children[0], n.children[1]
		da, db := distance(a.centre, p.vector), distance(b.centre, p.vector)
		n = a
		if db < da || db == da && len(b.points) < len(a.points) {
			n = b
		}
	}
	if n.hold(p); len(n.points) > 2*leafSize {
		n.fill(n.points)
	}
}

func (n *node) hold(p *point) {
	n.points, n.packed, p.leaf = append(n.points, p), append(n.packed, p.vector...), n
}

func (n *node) release(p *point) {
	i, size := slices.Index(n.points, p), len(p.vector)
	n.points, n.packed = slices.Delete(n.points, i, i+1), slices.Delete(n.packed, i*size, (i+1)*size)
}
