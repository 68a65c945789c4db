package similar

import (
	"cmp"
	"container/heap"
	"slices"
)

// budget is the most points that one search measures. Up to that many streams, every search is exact.
const budget = 8000

// slack covers float32 rounding in the triangle inequality.
const slack = 1e-5

type visit struct {
	node     *node
	distance float32
}

type frontier []visit

func (f frontier) Len() int           { return len(f) }
func (f frontier) Less(i, j int) bool { return f[i].distance < f[j].distance }
func (f frontier) Swap(i, j int)      { f[i], f[j] = f[j], f[i] }
func (f *frontier) Push(x any)        { *f = append(*f, x.(visit)) }
func (f *frontier) Pop() any {
	last := (*f)[len(*f)-1]
	*f = (*f)[:len(*f)-1]
	return last
}

// walk offers the points that lie no farther from vector than within says of their ball, nearest balls first.
// It stops once it has measured its budget of points, unless within is still unbounded for the whole tree.
func (n *node) walk(vector []float32, within func(*node) float32, offer func(p *point, distance float32)) {
	next := frontier{{n, distance(n.centre, vector)}}
	for measured := 0; len(next) > 0 && (measured < budget || within(n) == unbounded); {
		v := heap.Pop(&next).(visit)
		limit := within(v.node)
		if max(v.distance*(1-slack)-v.node.radius, 0) > limit {
			continue
		}
		for _, child := range v.node.children {
			heap.Push(&next, visit{child, distance(child.centre, vector)})
		}
		for i, p := range v.node.points {
			if d := distance(vector, v.node.packed[i*len(vector):]); d <= limit {
				offer(p, d)
			}
		}
		measured += len(v.node.points)
	}
}

// byDistance breaks ties by ID, so that a list does not depend on the order of arrival.
func byDistance(a, b Match) int {
	return cmp.Or(cmp.Compare(a.Distance, b.Distance), cmp.Compare(a.ID, b.ID))
}

func (n *node) nearest(vector []float32, k int, keep func(id string) bool) []Match {
	best := make([]Match, 0, k+1)
	limit := unbounded
	n.walk(vector, func(*node) float32 { return limit }, func(p *point, d float32) {
		m := Match{p.id, d, p.vector}
		if len(best) == k && byDistance(m, best[k-1]) > 0 || !keep(p.id) {
			return
		}
		at, _ := slices.BinarySearchFunc(best, m, byDistance)
		if best = slices.Insert(best, at, m); len(best) >= k {
			best = best[:k]
			limit = best[k-1].Distance
		}
	})
	return best
}

// reaching lists the points whose lists a point with this ID and vector is in, or would enter.
func (n *node) reaching(id string, vector []float32) (ids []string) {
	// A list that is not full yet must not lift the budget.
	n.walk(vector, func(ball *node) float32 { return min(ball.reach, unbounded/2) }, func(p *point, d float32) {
		if d < p.reach || d == p.reach && id <= p.last {
			ids = append(ids, p.id)
		}
	})
	return ids
}
