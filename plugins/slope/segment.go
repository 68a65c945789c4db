package slope

import "math"

// segment is a line fitted to the points from first to last.
type segment struct {
	first, last int
	strip
}

// at is the line's value at x.
func (s segment) at(x float64) float64 { return s.through.y + s.slope*(x-s.through.x) }

// bucket is a stretch of points. It is known by the index of its first, where its two chains also start.
type bucket struct {
	previous, size int32
	upper, lower   int32 // the chains' lengths
}

// segmenter is the bucket algorithm of Buragohain, Shrivastava and Suri (ICDE 2007). It can be used again.
type segmenter struct {
	opens        []bool
	buckets      []bucket
	upper, lower []point
	scratch      hull
	// costs holds, for each bucket, the error of merging it with the next.
	costs tournament
}

// fit covers the points with at most budget segments. A point where opens is true follows a gap, which no segment spans.
// Each point opens a bucket; past the budget, the two neighbours whose union has the least error merge.
// A bucket that is left with one point has no slope and gives no segment.
func (s *segmenter) fit(points []point, opens []bool, budget int) []segment {
	n := len(points)
	s.opens = opens
	s.buckets, s.upper, s.lower = resize(s.buckets, n), resize(s.upper, n), resize(s.lower, n)
	s.costs.reset(n)
	count, newest := 0, -1
	for i, p := range points {
		s.buckets[i] = bucket{previous: int32(newest), size: 1, upper: 1, lower: 1}
		s.upper[i], s.lower[i] = p, point{p.x, -p.y}
		s.price(newest, i+1)
		newest = i
		for count++; count > budget; count-- {
			cheapest, ok := s.costs.least()
			if !ok {
				break
			}
			if s.merge(cheapest, i+1) > i {
				newest = cheapest
			}
		}
	}
	segments := make([]segment, 0, count)
	for i := 0; i < n; i = s.next(i) {
		if s.buckets[i].size > 1 {
			segments = append(segments, segment{i, s.next(i) - 1, s.hull(i).thinnest()})
		}
	}
	return segments
}

func (s *segmenter) next(i int) int { return i + int(s.buckets[i].size) }

func (s *segmenter) hull(i int) hull {
	b := s.buckets[i]
	return hull{s.upper[i : i+int(b.upper)], s.lower[i : i+int(b.lower)]}
}

// merge joins bucket i with the next, among the first seen points, and returns where the union ends.
func (s *segmenter) merge(i, seen int) int {
	j := s.next(i)
	left, right, b := s.hull(i), s.hull(j), &s.buckets[i]
	b.upper, b.lower = int32(len(extend(left.upper, right.upper))), int32(len(extend(left.lower, right.lower)))
	b.size += s.buckets[j].size
	end := s.next(i)
	if end < seen {
		s.buckets[end].previous = int32(i)
	}
	s.costs.set(j, math.Inf(1))
	s.price(i, seen)
	s.price(int(b.previous), seen)
	return end
}

// price records the cost of merging bucket i with the next, among the first seen points.
func (s *segmenter) price(i, seen int) {
	if i < 0 {
		return
	}
	j := s.next(i)
	if j >= seen || s.opens[j] {
		s.costs.set(i, math.Inf(1))
		return
	}
	var cost float64
	size := s.buckets[i].size + s.buckets[j].size
	if size > 2 {
		left, right := s.hull(i), s.hull(j)
		s.scratch.upper = extend(append(s.scratch.upper[:0], left.upper...), right.upper)
		s.scratch.lower = extend(append(s.scratch.lower[:0], left.lower...), right.lower)
		cost = s.scratch.thinnest().height
	}
	if cost <= 0 {
		// Of the merges that cost nothing the smallest goes first, so that a flat stretch is cut evenly.
		cost = -1 / float64(size)
	}
	s.costs.set(i, cost)
}

// tournament finds the least of n changing costs. Each node of the tree holds the winner of its two children.
type tournament struct{ nodes []entry }

type entry struct {
	cost  float64
	index int
}

func (t *tournament) reset(n int) {
	t.nodes = resize(t.nodes, 2*max(n, 1))
	for i := range t.nodes {
		t.nodes[i] = entry{cost: math.Inf(1)}
	}
}

func (t *tournament) set(index int, cost float64) {
	nodes, winner := t.nodes, entry{cost, index}
	for at := len(nodes)/2 + index; at > 0 && nodes[at] != winner; at /= 2 {
		nodes[at] = winner
		if rival := nodes[at^1]; rival.cost < winner.cost || rival.cost == winner.cost && rival.index < winner.index {
			winner = rival
		}
	}
}

// least returns the first index with the least cost, if any is finite.
func (t *tournament) least() (int, bool) { return t.nodes[1].index, !math.IsInf(t.nodes[1].cost, 1) }

func resize[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	return s[:n]
}
