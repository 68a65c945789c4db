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

// walk offers points in the balls nearest to vector first. It passes over a ball that lies farther than within says,
// and stops when it has offered the budget of points that offer says it measured.
func (n *node) walk(vector []float32, within func(*node) float32, offer func(*point) (measured bool)) {
	next := frontier{{n, distance(n.centre, vector)}}
	for measured := 0; len(next) > 0 && measured < budget; {
		v := heap.Pop(&next).(visit)
		if v.distance*(1-slack)-v.node.radius > within(v.node) {
			continue
		}
		for _, child := range v.node.children {
			heap.Push(&next, visit{child, distance(child.centre, vector)})
		}
		for _, p := range v.node.points {
			if offer(p) {
				measured++
			}
		}
	}
}

// byDistance breaks ties by ID, so that a list does not depend on the order of arrival.
func byDistance(a, b Match) int {
	return cmp.Or(cmp.Compare(a.Distance, b.Distance), cmp.Compare(a.ID, b.ID))
}

func (n *node) nearest(vector []float32, k int, keep func(id string) bool) []Match {
	best := make([]Match, 0, k+1)
	limit := unbounded
	n.walk(vector, func(*node) float32 { return limit }, func(p *point) bool {
		if !keep(p.id) {
			return false
		}
		if m := (Match{p.id, distance(vector, p.vector), p.vector}); m.Distance <= limit {
			at, _ := slices.BinarySearchFunc(best, m, byDistance)
			if best = slices.Insert(best, at, m); len(best) >= k {
				best = best[:k]
				limit = best[k-1].Distance
			}
		}
		return true
	})
	return best
}

// reaching lists the points whose lists a point with this ID and vector is in, or would enter.
func (n *node) reaching(id string, vector []float32) (ids []string) {
	n.walk(vector, func(ball *node) float32 { return ball.reach }, func(p *point) bool {
		d := distance(vector, p.vector)
		if d < p.reach || d == p.reach && id <= p.last {
			ids = append(ids, p.id)
		}
		return true
	})
	return ids
}
