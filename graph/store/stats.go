package store

import "math"

// Stats describes the quads of one predicate, for query planning. Quads is exact and the rest are estimates.
type Stats struct{ Quads, Subjects, Objects int }

// Stats samples the quads of a predicate, or all quads for Any. It takes a few microseconds at any size, once per snapshot.
func (s *Snapshot) Stats(predicate ID) Stats {
	if known, ok := s.stats.Load(predicate); ok {
		return known.(Stats)
	}
	stats := s.sample(predicate)
	if stats.Quads > 0 {
		s.stats.Store(predicate, stats)
	}
	return stats
}

func (s *Snapshot) sample(predicate ID) Stats {
	const samples = 32
	var c Cursor
	s.Open(&c, Quad{P: predicate})
	total := c.bound()
	if total == 0 {
		return Stats{}
	}
	var largest []Quad
	for i, rows := range c.sources[:c.n] {
		if !c.deletes[i] && len(rows) > len(largest) {
			largest = rows
		}
	}
	// A term with k quads is drawn k times too often, so each draw counts as 1/k of a term.
	n := min(samples, len(largest))
	var subjects, objects float64
	for i := range n {
		q := largest[(2*i+1)*len(largest)/(2*n)]
		subjects += 1 / float64(max(1, s.Estimate(Quad{S: q[S], P: predicate})))
		objects += 1 / float64(max(1, s.Estimate(Quad{P: predicate, O: q[O]})))
	}
	scale := func(sum float64) int { return max(1, int(math.Round(sum*float64(total)/float64(n)))) }
	return Stats{total, scale(subjects), scale(objects)}
}
