package markov

import "math"

const (
	// A search tries starts a batch at a time, up to maxTries, while the best costs more than costPerTry for each.
	batch      = 8
	maxTries   = 64
	costPerTry = 0.02
	// If the best costs more than maxCost, the same period goes on instead, up to maxStays times.
	maxCost  = 1
	maxStays = 3
	// A long output passes each value many times. So many matches are kept for each, and one serves again
	// if its cost has grown by no more than staleCost.
	keptMatches = 8
	staleCost   = 0.3
)

// match is the index of the start that a search found, and its cost then. It is unset while the cost is 0.
type match struct {
	start int32
	cost  float32
}

// window gives the indexes of the starts near a column's phase. They wrap around at either end.
func (s *splicer) window(column int) (first, count int) {
	from, to := int(s.firsts[column]), int(s.firsts[column+1])
	reach := max(s.reach, (to-from)/2)
	return (from+to)/2 - reach, 2 * reach
}

func (s *splicer) wrap(i int) int {
	if n := len(s.starts); i < 0 || i >= n {
		return (i%n + n) % n
	}
	return i
}

// candidate draws the index of a start near a column's phase.
func (s *splicer) candidate(column int) int {
	first, count := s.window(column)
	return s.wrap(first + s.random.IntN(count))
}

// jump moves to a start that is like the present, avoiding the periods just replayed.
func (s *splicer) jump(column int) {
	s.recent = [...]int{s.at, s.recent[0], s.recent[1], s.recent[2]}
	best, cost := s.recall(column)
	// A rare state has no close match, and settling for a common one would make storms die early.
	if s.stays++; cost < maxCost || s.stays > maxStays || s.room[s.at] == 0 {
		s.at, s.stays = s.starts[best].at, 0
	}
}

// recall draws one of the matches found from this value before. If it no longer fits, a search replaces it.
func (s *splicer) recall(column int) (best int, cost float64) {
	if s.matches == nil {
		if s.searches++; s.searches > len(s.values) {
			s.matches = make([][keptMatches]match, len(s.values))
		}
		return s.search(column)
	}
	m := &s.matches[s.at][s.random.IntN(keptMatches)]
	if first, count := s.window(column); m.cost != 0 && s.wrap(int(m.start)-first) < count {
		limit := float64(m.cost) + staleCost
		if best, cost = s.closest(int(m.start), int(m.start)+1, -1, limit); best >= 0 {
			return best, cost
		}
	}
	best, cost = s.search(column)
	*m = match{int32(best), float32(cost) + 1e-9}
	return best, cost
}

// search returns the index of the most alike of a few starts, and its cost.
func (s *splicer) search(column int) (best int, least float64) {
	best, least = -1, math.Inf(1)
	for tries := 0; tries < maxTries && least > costPerTry*float64(tries); tries += batch {
		from := s.candidate(column)
		best, least = s.closest(from, min(from+batch, len(s.starts)), best, least)
	}
	if best < 0 {
		best = s.candidate(column)
	}
	return best, least
}

// closest returns the start in a range that costs least, or the best so far if none costs less.
func (s *splicer) closest(from, to, best int, least float64) (int, float64) {
	now, last := &s.states[s.at], s.last
	for i := from; i < to; i++ {
		other := &s.starts[i]
		level := s.difference(other.value, last) * s.levelWeight
		a, b, c, d := other.state[0]-now[0], other.state[1]-now[1], other.state[2]-now[2], other.state[3]-now[3]
		cost := level*level + float64(a*a+b*b+c*c+d*d)
		if cost >= least {
			continue
		}
		for _, used := range &s.recent {
			if 2*max(other.at-used, used-other.at) < s.period {
				cost += 1e6
			}
		}
		if cost < least {
			best, least = i, cost
		}
	}
	return best, least
}
