package store

import (
	"context"
	"log/slog"
	"slices"
)

// upkeep is the state of the work that keeps reads fast and memory and the log small. Its heavy parts run
// in the background, on a snapshot, and take the writer's lock only to put their result in place.
type upkeep struct {
	merging       bool
	frozen        int // the lowest layers, which commits leave alone during a merge
	liveBytes     int // what the terms in use took when last counted
	checkpointing bool
	waste         int // what a checkpoint would save, in quads' worth of log
}

const (
	minWaste     = 20_000
	minDeadBytes = 256 << 10
)

// wasteOf rates a log entry. A deletion makes itself and an earlier add useless, and a small entry compresses badly.
func wasteOf(adds, dels int) int { return 8 + min(adds, 1000) + 2*dels }

// tidy starts whatever upkeep is due. The caller holds the lock.
func (s *Store) tidy() {
	snap := s.Snapshot()
	if s.log != nil && !s.checkpointing && s.waste > max(minWaste, snap.Len()/4) {
		s.checkpointing, s.waste = true, 0
		s.background.Go(func() { s.checkpoint(snap) })
	}
	if s.merging {
		return
	}
	layers := snap.layers[:min(len(snap.layers), maxLayers-1)] // commits need one place of their own
	from, above := len(layers), 0
	for i, l := range slices.Backward(layers) {
		if l.size() < layerRatio*above {
			from = i
		}
		above += l.size()
	}
	if s.terms.bytes > 2*s.liveBytes+minDeadBytes {
		from = 0
	} else if from == len(layers) {
		return
	}
	s.merging, s.frozen = true, len(layers)
	owner, terms := s.terms, *s.terms
	s.background.Go(func() { s.compact(owner, &terms, layers, from) })
}

// compact merges layers[from:]. If that is all of them, it also reclaims dead terms. terms is a fixed view of owner.
func (s *Store) compact(owner, terms *dictionary, layers []*layer, from int) {
	merged, live := merge(layers[from:]), 0
	var fresh *dictionary
	if from == 0 {
		merged, fresh, live = reclaim(merged, terms)
	}
	if s.lock(context.Background()) != nil {
		return
	}
	defer s.unlock()
	defer s.tidy()
	s.merging, s.frozen = false, 0
	if s.terms != owner {
		return // the graph was loaded again from another node's checkpoint
	}
	now := s.Snapshot()
	stack := slices.Clone(layers[:from])
	if merged.size() > 0 {
		stack = append(stack, merged)
	}
	for _, l := range now.layers[len(layers):] {
		if fresh != nil {
			c := l.change()
			l = newLayer(change{translate(c.adds, owner, fresh), translate(c.dels, owner, fresh)})
		}
		stack = push(stack, l, 0)
	}
	if from == 0 {
		s.liveBytes = live
	}
	if fresh != nil {
		s.terms = fresh
	}
	s.current.Store(newSnapshot(s.terms, stack, now.seq))
}

// reclaim measures the terms that base uses. If a quarter of the dictionary is dead, it returns base with a fresh one.
func reclaim(base *layer, terms *dictionary) (_ *layer, fresh *dictionary, live int) {
	used, number := usedIDs(base.change(), len(terms.spans))
	for _, id := range used {
		live += termBytes(terms.term(id))
	}
	if live >= terms.bytes/4*3 {
		return base, nil, live
	}
	fresh = newDictionary()
	fresh.reserve(len(used))
	for _, id := range used {
		fresh.intern(terms.term(id))
	}
	rows := make([]Quad, 0, base.size())
	for _, q := range base.change().adds {
		rows = append(rows, Quad{number(q[S]), number(q[P]), number(q[O]), number(q[G])})
	}
	return newLayer(change{adds: rows}), fresh, live
}

// translate returns rows sorted and in the IDs of another dictionary.
func translate(rows []Quad, from, to *dictionary) []Quad {
	out := make([]Quad, len(rows))
	for i, q := range rows {
		for at, id := range q {
			out[i][at] = to.intern(from.term(id))
		}
	}
	return sortRows(out)
}

func (s *Store) checkpoint(snap *Snapshot) {
	ctx := context.Background()
	if err := s.log.Checkpoint(ctx, snap.seq, snap.encode()); err != nil {
		slog.Warn("cannot shorten the graph log", "error", err) // nothing is lost, and later writes bring another try
	}
	if s.lock(ctx) == nil {
		s.checkpointing = false
		s.unlock()
	}
}

// encode writes the whole graph as one entry.
func (s *Snapshot) encode() []byte {
	var c Cursor
	s.Open(&c, Quad{})
	rows := c.Next()
	if len(rows) < s.Len() {
		rows = append(make([]Quad, 0, s.Len()), rows...)
		for run := c.Next(); run != nil; run = c.Next() {
			rows = append(rows, run...)
		}
	}
	return encode(&s.terms, change{adds: rows})
}
