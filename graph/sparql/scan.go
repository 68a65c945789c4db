package sparql

import (
	"math"
	"slices"
	"strings"

	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/graph/store"
)

// scan matches one triple pattern against the store's indexes.
type scan struct {
	e          *evaluation
	constants  store.Quad
	variables  [4]variable
	except     []id
	graphs     graphSet // if set, the graphs that count
	choosy     bool     // whether admits has anything to check
	next       step
	lookups    int  // by subject, so far
	worthwhile int  // how many it takes to pay for objects
	objects    []id // the one object of each subject, or several; see tabulate
	cursor     store.Cursor
}

func (e *evaluation) newScan(t *triple, graph variable, next step) *scan {
	s := &scan{e: e, next: next, worthwhile: 256 + int(e.stored)/128}
	for at, n := range t.nodes {
		s.choosy = s.choosy || n.v != 0 && slices.Contains(s.variables[:], n.v)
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
	s.choosy = s.choosy || graph != 0 || s.graphs != nil || s.except != nil
	return s
}

// fewQuads is how many of a node's quads are read through sooner than searched.
const fewQuads = 24

func (s *scan) run() bool {
	e, row, v := s.e, s.e.row, &s.variables
	// Variable 0 is never bound. One that has no value yet matches anything.
	subject, verb := s.constants[store.S]|row[v[store.S]], s.constants[store.P]|row[v[store.P]]
	object, graph := s.constants[store.O]|row[v[store.O]], s.constants[store.G]|row[v[store.G]]
	if int(subject) < len(s.objects) && subject != unbound && s.objects[subject] != several {
		found := s.objects[subject]
		if e.spend(1); object != unbound || found == unbound {
			return found != object || found == unbound || s.next()
		}
		return e.unify(v[store.O], found, s.next)
	}
	var quads []store.Quad
	direct := false
	if subject != unbound {
		if s.lookups++; s.lookups >= s.worthwhile {
			s.tabulate()
		}
		quads, direct = e.snapshot.Neighbours(store.S, subject)
	} else if object != unbound {
		quads, direct = e.snapshot.Neighbours(store.O, object)
	}
	if direct = direct && len(quads) <= fewQuads; !direct {
		e.snapshot.Open(&s.cursor, store.Quad{subject, verb, object, graph})
		quads = s.cursor.Next()
	}
	picksGraph := v[store.G] != 0 && graph == unbound
	more := true
	var last *store.Quad
	for e.spend(1); quads != nil; quads = s.cursor.Next() {
		for i := 0; more && i < len(quads); i++ {
			q := &quads[i]
			if q[store.P] != verb && verb != unbound || q[store.O] != object && object != unbound || q[store.G] != graph && graph != unbound {
				continue
			}
			// The copies of a triple in several graphs are adjacent, and count once in a union.
			if e.spend(1); last != nil && !picksGraph && q.SameTriple(*last) || s.choosy && !s.admits(q) {
				continue
			}
			row[v[0]], row[v[1]], row[v[2]], row[v[3]] = q[0], q[1], q[2], q[3]
			row[0], last = unbound, q
			more = s.next()
		}
		if direct || !more {
			break
		}
	}
	row[v[0]], row[v[1]], row[v[2]], row[v[3]] = subject, verb, object, graph
	row[0] = unbound
	return more
}

// several stands in objects for a subject that has more than one.
const several = ^id(0)

// tabulate turns a much-used index lookup into a hash join with a perfect hash: one pass over the predicate's quads
// fills a table by subject, which is small enough to stay in the processor's cache, unlike the index.
func (s *scan) tabulate() {
	e, size := s.e, 4*int(s.e.stored)
	if s.choosy || s.constants[store.P] == unbound || s.variables[store.S] == 0 || e.memory+size > e.limits.Memory/4 {
		s.worthwhile = math.MaxInt
		return
	}
	if s.worthwhile = e.snapshot.Estimate(s.constants) / 32; s.lookups < s.worthwhile {
		return
	}
	s.objects, s.worthwhile = e.idTable(), math.MaxInt
	e.snapshot.Open(&s.cursor, s.constants)
	for quads := s.cursor.Next(); quads != nil; quads = s.cursor.Next() {
		e.spend(len(quads))
		for i := range quads {
			if q := &quads[i]; s.objects[q[store.S]] == unbound {
				s.objects[q[store.S]] = q[store.O]
			} else if s.objects[q[store.S]] != q[store.O] {
				s.objects[q[store.S]] = several
			}
		}
	}
}

func (s *scan) admits(q *store.Quad) bool {
	for at, v := range s.variables[:store.G] {
		if v != 0 && q[slices.Index(s.variables[:], v)] != q[at] {
			return false
		}
	}
	return s.graphs.has(q[store.G]) && (s.variables[store.G] == 0 || q[store.G] != store.DefaultGraph) && !slices.Contains(s.except, q[store.P])
}
