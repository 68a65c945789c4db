package cayleystore

import (
	"context"

	"github.com/cayleygraph/cayley/graph/iterator"
	"github.com/cayleygraph/cayley/graph/refs"

	"github.com/sensegraph/sensegraph/graph/store"
)

// Cayley reads an iterator in two ways: a Scanner lists results, and an Index says whether it holds one.
// Either way NextPath then steps through the other ways of reaching that result, each with its own tags.

// base is what iterators over memory have in common: nothing to close, and no failure but their context's end.
type base struct {
	result refs.Ref
	err    error
}

func (b *base) String() string                 { return "sensegraph" }
func (b *base) Result() refs.Ref               { return b.result }
func (b *base) Err() error                     { return b.err }
func (b *base) Close() error                   { return nil }
func (b *base) NextPath(context.Context) bool  { return false }
func (b *base) TagResults(map[string]refs.Ref) {}

// alive is checked in every loop, because Cayley's own iterators never look at their context.
func (b *base) alive(ctx context.Context) bool {
	if ctx.Err() != nil {
		b.err = context.Cause(ctx)
	}
	return b.err == nil
}

// source is an iterator with no tags, made of one function.
type source struct {
	base
	next  func() refs.Ref // nil at the end
	holds func(refs.Ref) bool
}

func (s *source) Next(ctx context.Context) bool {
	if s.result = nil; s.alive(ctx) {
		s.result = s.next()
	}
	return s.result != nil
}

func (s *source) Contains(_ context.Context, ref refs.Ref) bool {
	s.result = ref
	return s.holds(ref)
}

// quadCursor reads a store.Cursor one quad at a time.
type quadCursor struct {
	store.Cursor
	run []store.Quad
}

func (c *quadCursor) open(snap *store.Snapshot, pattern store.Quad) {
	snap.Open(&c.Cursor, pattern)
	c.run = nil
}

func (c *quadCursor) next() (q store.Quad, ok bool) {
	if len(c.run) == 0 {
		if c.run = c.Next(); c.run == nil {
			return q, false
		}
	}
	q, c.run = c.run[0], c.run[1:]
	return q, true
}

// check is one condition on a row.
type check struct {
	index    iterator.Index
	optional bool
	ref      refs.Ref
	met      bool
}

// checks are the conditions on a row, whose paths combine.
type checks struct {
	list    []check
	product bool // every combination of paths; otherwise each path once, as in Cayley's And
}

// pass tests the refs of list[from:], and leaves each index at its first path.
func (c *checks) pass(ctx context.Context, from int) bool {
	for i := from; i < len(c.list); i++ {
		k := &c.list[i]
		if k.met = k.index.Contains(ctx, k.ref); !k.met && !k.optional {
			return false
		}
	}
	return true
}

// nextPath counts like an odometer, whose slowest wheel is the scanner that leads the row, if there is one.
func (c *checks) nextPath(ctx context.Context, lead iterator.Base) bool {
	for i := len(c.list) - 1; i >= 0; i-- {
		if c.list[i].met && c.list[i].index.NextPath(ctx) {
			return !c.product || c.pass(ctx, i+1)
		}
	}
	return lead != nil && lead.NextPath(ctx) && (!c.product || c.pass(ctx, 0))
}

func (c *checks) tagResults(tags map[string]refs.Ref, lead iterator.Base) {
	if lead != nil {
		lead.TagResults(tags)
	}
	for _, k := range c.list {
		if k.met {
			k.index.TagResults(tags)
		}
	}
}

// join is the nodes that pass every check.
type join struct {
	base
	lead   iterator.Scanner // nil in an Index
	checks checks
}

func (j *join) Next(ctx context.Context) bool {
	for j.alive(ctx) && j.lead.Next(ctx) {
		if j.Contains(ctx, j.lead.Result()) {
			return true
		}
	}
	j.alive(ctx)
	return false
}

func (j *join) Contains(ctx context.Context, ref refs.Ref) bool {
	j.result = ref
	for i := range j.checks.list {
		j.checks.list[i].ref = ref
	}
	return j.checks.pass(ctx, 0)
}

func (j *join) NextPath(ctx context.Context) bool {
	return j.alive(ctx) && j.checks.nextPath(ctx, j.lead)
}

func (j *join) TagResults(tags map[string]refs.Ref) { j.checks.tagResults(tags, j.lead) }

// either is the Index of a union. Unlike Cayley's it has the paths of every branch, as the union's Scanner does.
type either struct {
	base
	branches []iterator.Index
	at       int
}

func (e *either) Contains(ctx context.Context, ref refs.Ref) bool {
	e.result, e.at = ref, -1
	return e.nextBranch(ctx)
}

func (e *either) nextBranch(ctx context.Context) bool {
	for i := e.at + 1; i < len(e.branches); i++ {
		if e.branches[i].Contains(ctx, e.result) {
			e.at = i
			return true
		}
	}
	return false
}

func (e *either) NextPath(ctx context.Context) bool {
	return e.branches[e.at].NextPath(ctx) || e.nextBranch(ctx)
}

func (e *either) TagResults(tags map[string]refs.Ref) { e.branches[e.at].TagResults(tags) }

// untagged hides the tags of an Index.
type untagged struct{ iterator.Index }

func (untagged) TagResults(map[string]refs.Ref) {}

// flat makes each path a result of its own.
type flat struct {
	iterator.Scanner
	started bool
}

func (f *flat) Next(ctx context.Context) bool {
	f.started = f.started && f.Scanner.NextPath(ctx) || f.Scanner.Next(ctx)
	return f.started
}

func (f *flat) NextPath(context.Context) bool { return false }

// metered reports the memory that one of Cayley's scanners keeps for each result.
type metered struct {
	iterator.Scanner
	spend func(int)
	bytes int
}

func (m metered) Next(ctx context.Context) bool {
	m.spend(m.bytes)
	return m.Scanner.Next(ctx)
}
