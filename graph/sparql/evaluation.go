package sparql

import (
	"context"
	"sync"
	"time"

	"github.com/sensegraph/sensegraph/graph/internal/syntax"
	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/graph/store"
)

type id = store.ID

// unbound is the value of a variable that has none. In a store pattern it matches anything.
const unbound = store.Any

// terms numbers the store's terms and, above them, those that a query brings or computes.
type terms struct {
	snapshot *store.Snapshot
	stored   id
	local    []rdf.Term
	ids      map[rdf.Term]id
}

func (t *terms) term(i id) rdf.Term {
	if i < t.stored {
		return t.snapshot.Term(i)
	}
	return t.local[i-t.stored]
}

// evaluation is one run of a query. Limits and cancellation end it through syntax.Abort.
type evaluation struct {
	terms
	syntax.Blanks
	ctx    context.Context
	query  *Query
	limits Limits
	start  time.Time
	row    []id // by variable; every step leaves it as it found it

	defaults, named graphSet
	borrowed        []*[]id // from idTables
	patterns        map[[2]rdf.Term]*regex
	labelled        map[id]rdf.Term // what BNODE has given for the current solution
	work, memory    int
	shared          int // how much of memory Limits.Shared knows of
}

func newEvaluation(ctx context.Context, q *Query, snapshot *store.Snapshot, limits Limits) *evaluation {
	return &evaluation{
		terms: terms{snapshot: snapshot, stored: id(snapshot.IDs()), ids: map[rdf.Term]id{}},
		ctx:   ctx, query: q, limits: limits, start: time.Now(), row: make([]id, len(q.names)),
	}
}

// idTables recycles the tables that have a cell for each stored term, since fresh pages cost more than filling them.
var idTables = sync.Pool{New: func() any { return new([]id) }}

// idTable returns a table of unbound cells, which lasts until close.
func (e *evaluation) idTable() []id {
	e.hold(4 * int(e.stored))
	cells := idTables.Get().(*[]id)
	*cells = append((*cells)[:0], make([]id, e.stored)...)
	e.borrowed = append(e.borrowed, cells)
	return *cells
}

func (e *evaluation) close() {
	e.share(0)
	for _, cells := range e.borrowed {
		idTables.Put(cells)
	}
}

// id numbers any term. Equal terms get equal numbers.
func (e *evaluation) id(t rdf.Term) id {
	if t == "" {
		return unbound
	}
	i, ok := e.snapshot.Lookup(t)
	if !ok {
		if i, ok = e.ids[t]; !ok {
			e.hold(len(t) + 64)
			i = e.stored + id(len(e.local))
			e.local, e.ids[t] = append(e.local, t), i
		}
	}
	return i
}

// spend counts steps of work, and now and then looks at the clock and the context.
func (e *evaluation) spend(steps int) {
	if e.work += steps; e.work > 4096 {
		e.check()
	}
}

func (e *evaluation) check() {
	e.work = 0
	if err := e.ctx.Err(); err != nil {
		syntax.Abort(err)
	}
	if time.Since(e.start) > e.limits.Time {
		exceeded("%v of time", e.limits.Time)
	}
}

// hold counts bytes that are kept.
func (e *evaluation) hold(bytes int) {
	if e.memory += bytes; e.memory > e.limits.Memory {
		exceeded("%d MiB of memory", e.limits.Memory>>20)
	}
	if e.memory > e.shared+1<<20 && e.share(e.memory) > 2*int64(e.limits.Memory) {
		exceeded("%d MiB of memory for all running queries: try again", e.limits.Memory>>19)
	}
}

// share states this run's memory, and returns that of all runs.
func (e *evaluation) share(bytes int) (total int64) {
	if e.limits.Shared != nil {
		total = e.limits.Shared.Add(int64(bytes - e.shared))
	}
	e.shared = bytes
	return total
}

// need checks, before a string is built, that it is not too long.
func (e *evaluation) need(bytes int) {
	if e.spend(bytes / 64); bytes > maxString {
		exceeded("%d MiB in a computed string", maxString>>20)
	}
}

// step extends the row in every way that its pattern allows, and calls the next step for each.
// It returns false once no more solutions are wanted.
type step func() bool

// unify runs next with v bound to value, unless v has another value.
func (e *evaluation) unify(v variable, value id, next step) bool {
	if held := e.row[v]; held != unbound || value == unbound {
		return held != value && value != unbound || next()
	}
	e.row[v] = value
	more := next()
	e.row[v] = unbound
	return more
}

// reader gives the current ID of a node.
func (e *evaluation) reader(n node) *id {
	if n.v != 0 {
		return &e.row[n.v]
	}
	constant := e.id(n.term)
	return &constant
}
