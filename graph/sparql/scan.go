package sparql

import (
	"slices"
	"strings"

	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/graph/store"
)

// scan matches one triple pattern against the store's indexes.
type scan struct {
	e         *evaluation
	constants store.Quad
	variables [4]variable
	except    []id
	graphs    graphSet // if set, the graphs that count
	repeats   bool     // whether a variable stands in two positions
	next      step
	cursor    store.Cursor
}

func (e *evaluation) newScan(t *triple, graph variable, next step) *scan {
	s := &scan{e: e, next: next}
	for at, n := range t.nodes {
		s.repeats = s.repeats || n.v != 0 && slices.Contains(s.variables[:], n.v)
		s.constants[at], s.variables[at] = e.id(n.term), n.v
		if lang := n.term.Lang(); lang != "" && s.constants[at] >= e.stored { // language tags have no case
			s.constants[at] = e.id(rdf.LangText(n.term.Value(), strings.ToLower(lang)))
		}
	}
	for _, predicate := range t.except {
		s.except = append(s.except, e.id(predicate))
	}
	switch {
	case graph != 0:
		s.variables[store.G], s.graphs = graph, e.named
	case len(e.defaults) == 1:
		s.constants[store.G] = e.defaults[0]
	default:
		s.graphs = e.defaults
	}
	return s
}

func (s *scan) run() bool {
	e, row := s.e, s.e.row
	// Variable 0 is never bound, and free marks the positions that this call binds.
	pattern, free := s.constants, s.variables
	for at, v := range &s.variables {
		if value := row[v]; value != unbound {
			pattern[at], free[at] = value, 0
		}
	}
	e.spend(1)
	e.snapshot.Open(&s.cursor, pattern)
	picksGraph := free[store.G] != 0
	plain := !picksGraph && !s.repeats && s.graphs == nil && s.except == nil
	more, last := true, &store.Quad{}
	for run := s.cursor.Next(); run != nil; run = s.cursor.Next() {
		for i := 0; more && i < len(run); i++ {
			q := &run[i]
			// The copies of a triple in several graphs are adjacent, and count once in a union.
			if e.spend(1); !picksGraph && q.SameTriple(*last) || !plain && !s.admits(q, &free) {
				continue
			}
			row[free[0]], row[free[1]], row[free[2]], row[free[3]] = q[0], q[1], q[2], q[3]
			row[0], last = unbound, q
			more = s.next()
		}
		if !more {
			break
		}
	}
	row[free[0]], row[free[1]], row[free[2]], row[free[3]] = unbound, unbound, unbound, unbound
	return more
}

func (s *scan) admits(q *store.Quad, free *[4]variable) bool {
	for at := range store.G {
		if first := slices.Index(free[:], free[at]); free[at] != 0 && q[first] != q[at] {
			return false
		}
	}
	return s.graphs.has(q[store.G]) && (free[store.G] == 0 || q[store.G] != store.DefaultGraph) && !slices.Contains(s.except, q[store.P])
}
