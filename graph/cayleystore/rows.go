package cayleystore

import (
	"context"
	"slices"
	"strings"

	"github.com/cayleygraph/cayley/graph/iterator"
	"github.com/cayleygraph/cayley/graph/refs"

	"github.com/sensegraph/sensegraph/graph/rdf"
)

type tag struct {
	name string
	ref  refs.Ref
}

// row is a result with the tags of each of its paths.
type row struct {
	ref   refs.Ref
	paths [][]tag
}

// replay reads another scanner a whole row at a time, so that its paths can be read again or later.
type replay struct {
	base
	from    iterator.Scanner
	spend   func(int)
	scratch map[string]refs.Ref
	row     row
	path    int
	held    int // bytes spent on row
}

// read returns the next row of from, and spends its memory.
func (r *replay) read(ctx context.Context) (next row, ok bool) {
	if r.held = 0; !r.alive(ctx) || !r.from.Next(ctx) {
		return next, false
	}
	if r.scratch == nil {
		r.scratch = map[string]refs.Ref{}
	}
	next.ref = r.from.Result()
	for more := true; more && r.alive(ctx); more = r.from.NextPath(ctx) {
		clear(r.scratch)
		r.from.TagResults(r.scratch)
		tags := make([]tag, 0, len(r.scratch))
		for name, ref := range r.scratch {
			tags = append(tags, tag{name, ref})
		}
		next.paths = append(next.paths, tags)
		bytes := 160 + 56*len(tags)
		r.held += bytes
		r.spend(bytes)
	}
	return next, r.alive(ctx)
}

func (r *replay) show(next row) bool {
	r.row, r.result, r.path = next, next.ref, 0
	return len(next.paths) > 0
}

func (r *replay) Next(ctx context.Context) bool {
	r.spend(-r.held)
	next, ok := r.read(ctx)
	return ok && r.show(next)
}

func (r *replay) NextPath(context.Context) bool {
	if r.path+1 >= len(r.row.paths) {
		return false
	}
	r.path++
	return true
}

func (r *replay) TagResults(tags map[string]refs.Ref) {
	for _, t := range r.row.paths[r.path] {
		tags[t.name] = t.ref
	}
}

// table is the Index of a plan that can only be scanned, such as a page: whether a node is on it depends on the others.
type table struct {
	replay
	rows map[rdf.Term]row
}

func (t *table) Contains(ctx context.Context, ref refs.Ref) bool {
	if t.rows == nil {
		t.rows = map[rdf.Term]row{}
		for next, ok := t.read(ctx); ok; next, ok = t.read(ctx) {
			term := TermOf(next.ref)
			t.rows[term] = row{next.ref, append(t.rows[term].paths, next.paths...)}
		}
	}
	return t.show(t.rows[TermOf(ref)])
}

// sorter scans in an Order.
type sorter struct {
	replay
	order  Order
	keep   int // if positive, only so many rows will be read, so no more are held
	rows   []*keyedRow
	worst  *keyedRow // the last of keep rows that are held
	sorted bool
}

type keyedRow struct {
	row
	key   rdf.Value
	bytes int
}

func (s *sorter) Next(ctx context.Context) bool {
	if !s.sorted {
		s.sorted = true
		s.gather(ctx)
	}
	if len(s.rows) == 0 || !s.alive(ctx) {
		return false
	}
	next := s.rows[0]
	s.rows = s.rows[1:]
	return s.show(next.row)
}

func (s *sorter) gather(ctx context.Context) {
	for next, ok := s.read(ctx); ok; next, ok = s.read(ctx) {
		if s.order.Tag == "" {
			s.add(ctx, keyedRow{next, TermOf(next.ref).Parse(), s.held})
			continue
		}
		for _, tags := range next.paths {
			var key rdf.Term
			if at := slices.IndexFunc(tags, func(t tag) bool { return t.name == s.order.Tag }); at >= 0 {
				key = TermOf(tags[at].ref)
			}
			s.add(ctx, keyedRow{row{next.ref, [][]tag{tags}}, key.Parse(), s.held / len(next.paths)})
		}
	}
	s.sort(ctx)
}

func (s *sorter) add(ctx context.Context, next keyedRow) {
	if s.worst != nil && s.compare(&next, s.worst) >= 0 {
		s.spend(-next.bytes)
		return
	}
	if s.rows = append(s.rows, new(next)); s.keep <= 0 || len(s.rows)/2 < s.keep+32 {
		return
	}
	s.sort(ctx)
	for _, dropped := range s.rows[s.keep:] {
		s.spend(-dropped.bytes)
	}
	s.rows, s.worst = slices.Delete(s.rows, s.keep, len(s.rows)), s.rows[s.keep-1]
}

func (s *sorter) sort(ctx context.Context) {
	slices.SortStableFunc(s.rows, func(a, b *keyedRow) int {
		if ctx.Err() != nil {
			return 0
		}
		return s.compare(a, b)
	})
}

func (s *sorter) compare(a, b *keyedRow) int {
	switch {
	case a.key.Term == "" || b.key.Term == "":
		return strings.Compare(string(b.key.Term), string(a.key.Term)) // rows without the tag go last either way
	case s.order.Descending:
		return b.key.Order(a.key)
	}
	return a.key.Order(b.key)
}
