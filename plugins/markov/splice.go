package markov

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/sensegraph/sensegraph/plugins/series"
)

const (
	// runsPerDay sets the length of a run, and phaseSlack how far from its own time of day it may be replayed.
	runsPerDay = 12
	phaseSlack = 48
)

// splicer is the default generator: a Markov chain whose state is the phase, the level and the last few hours'
// movement. It replays a short run of real changes, then moves to another period that was in a like state.
type splicer struct {
	domain
	values []float64
	// room is how many values follow each one before a gap, and states describe how it was reached.
	room   []int32
	states []state
	// starts are in order of phase, and shuffled within each column. firsts[c] is the first in column c or after it.
	starts []start
	firsts []int32
	// spread is the standard deviation in each column. A run's offset shrinks with it, as sunlight's must at dusk.
	spread []float64
	// memory is the share of an offset that outlasts a step: the stream's own autocorrelation.
	memory, levelWeight float64
	phases              phaser
	// run is the mean length of a run. reach is how many starts either side of the phase are drawn from.
	run, reach int
	// period is the distance between values that count as different periods.
	period int

	random *rand.Rand
	// at is the value last replayed, last is what it became, and recent are the last few runs' starts.
	at     int
	last   float64
	recent [4]int
	// stays counts the runs since the last move to another period.
	stays int
	// matches are what past searches from each value found. They are kept once there have been more searches than values.
	matches  [][keptMatches]match
	searches int
}

// start is a value that a run may follow. It repeats what a jump needs, so that a search reads memory in order.
type start struct {
	at    int
	value float64
	state
}

// state holds the last change, the changes over a short and a long while, and the recent activity, each standardised.
type state [4]float32

func newSplicer(t *training, random *rand.Rand) *splicer {
	s := &splicer{domain: t.domain, random: random, phases: newPhaser(t.step, max(t.period, t.step), 0)}
	var columnOf []int32
	s.spread = make([]float64, min(columnsOf(t.period, t.step), 2016))
	for _, g := range t.streams {
		first := len(s.values)
		s.values, s.room = append(s.values, g.Values...), append(s.room, make([]int32, g.Len())...)
		for i, slot := range g.Slots {
			columnOf = append(columnOf, int32(s.column(slot)))
			if back := g.Len() - 1 - i; g.Follows(back, 1) {
				s.room[first+back-1] = s.room[first+back] + 1
			}
		}
	}
	// Weekly patterns are made of days, and a brief stream offers only what it has.
	s.period = min(columnsOf(min(t.length(), max(day, 7*min(t.step, day))), t.step), len(s.values)/minPeriods)
	s.run = max(s.period/runsPerDay, 3)
	s.describe()
	s.index(columnOf)
	s.reach = len(s.starts) / 2
	// Where the phase explains next to nothing, as with rain, a run may come from any time of day.
	if t.period != 0 && slices.ContainsFunc(t.streams, func(g series.Grid) bool { return !aimless(g, t.period) }) {
		s.reach = max(len(s.starts)*s.period/columnsOf(t.period, t.step)/phaseSlack, minPeriods)
	}
	s.measure(columnOf)
	return s
}

func aimless(g series.Grid, period int64) bool {
	return g.Len() >= 20*columnsOf(period, g.Step) && period/g.Step >= 3 && fold(g, period).strength < 0.005
}

func (s *splicer) column(slot int64) int { return int(s.phases.phase(slot) * float64(len(s.spread))) }

// index sorts the starts by counting.
func (s *splicer) index(columnOf []int32) {
	s.firsts = make([]int32, len(s.spread)+1)
	for i, room := range s.room {
		s.firsts[columnOf[i]+1] += min(room, 1)
	}
	for column := range s.spread {
		s.firsts[column+1] += s.firsts[column]
	}
	s.starts = make([]start, s.firsts[len(s.spread)])
	next := slices.Clone(s.firsts)
	for _, i := range s.random.Perm(len(s.room)) {
		if s.room[i] > 0 {
			s.starts[next[columnOf[i]]] = start{i, s.values[i], s.states[i]}
			next[columnOf[i]]++
		}
	}
}

// measure finds how far values stray from their column's mean, and how long a departure lasts.
func (s *splicer) measure(columnOf []int32) {
	means, counts := make([]float64, len(s.spread)), make([]float64, len(s.spread))
	for i, v := range s.values {
		c := columnOf[i]
		counts[c]++
		means[c] += (v - means[c]) / counts[c]
	}
	var variance, changes float64
	for i, v := range s.values {
		c := columnOf[i]
		away := s.difference(v, means[c])
		s.spread[c] += away * away / counts[c]
		variance += away * away / float64(len(s.values))
		if s.room[i] > 0 {
			change := s.difference(s.difference(s.values[i+1], means[columnOf[i+1]]), away)
			changes += change * change / float64(len(s.starts))
		}
	}
	for c, v := range s.spread {
		if s.spread[c] = math.Sqrt(v); counts[c] < minPeriods || s.turn != 0 {
			s.spread[c] = math.Sqrt(variance)
		}
	}
	if variance > 0 {
		s.memory, s.levelWeight = max(1-changes/(2*variance), 0), 2/math.Sqrt(variance)
	}
}

// describe fills in the states. Roots keep a few violent changes from outweighing the rest.
func (s *splicer) describe() {
	s.states = make([]state, len(s.values))
	short, long := 3/float64(s.run+1), 0.5/float64(s.run)
	var change, lately, trend, activity float64
	var sums, squares [len(state{})]float64
	for i, v := range s.values {
		if change = 0; i > 0 && s.room[i-1] > 0 {
			change = s.difference(v, s.values[i-1])
		}
		lately, trend, activity = lately+short*(change-lately), trend+long*(change-trend), activity+long*(math.Abs(change)-activity)
		for k, x := range [...]float64{change, lately, trend, activity} {
			x = math.Copysign(math.Sqrt(math.Abs(x)), x)
			s.states[i][k], sums[k], squares[k] = float32(x), sums[k]+x, squares[k]+x*x
		}
	}
	n := float64(len(s.values))
	for k := range sums {
		scale := float32(1 / math.Sqrt(max(squares[k]/n-sums[k]*sums[k]/(n*n), 1e-30)))
		for i := range s.states {
			s.states[i][k] *= scale
		}
	}
}

// restart forgets the past, and stands at a real state just before the slot.
func (s *splicer) restart(slot int64) {
	s.at = s.starts[s.candidate(s.column(slot-1))].at
	s.last = s.values[s.at]
	for i := range s.recent {
		s.recent[i] = -len(s.values)
	}
}

// fill goes on from the last value, writing those from a slot on.
func (s *splicer) fill(slot int64, out []float64) {
	for len(out) > 0 {
		column := s.column(slot - 1)
		s.jump(column)
		// The offset is in standard deviations. It changes only when the value does, so that what was flat stays flat.
		shift, offset := s.difference(s.last, s.values[s.at]), 0.0
		if s.spread[column] > 0 {
			offset = shift / s.spread[column]
		}
		n := min(s.run/2+1+s.random.IntN(s.run), int(s.room[s.at]), len(out))
		for i := range n {
			s.at++
			v := s.values[s.at]
			if s.resting(v) {
				shift, offset = 0, 0
			} else if v != s.values[s.at-1] {
				offset *= s.memory
				if shift = offset * s.spread[s.column(slot+int64(i))]; s.quantum > 0 {
					shift = math.RoundToEven(shift/s.quantum) * s.quantum
				}
			}
			out[i] = s.fit(v + shift)
		}
		s.last, out, slot = out[n-1], out[n:], slot+int64(n)
	}
}
