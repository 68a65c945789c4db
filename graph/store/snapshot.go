package store

import (
	"iter"
	"sync"

	"github.com/sensegraph/sensegraph/graph/rdf"
)

// Snapshot is the graph at one moment. It never changes, needs no closing and is safe for concurrent use.
type Snapshot struct {
	terms  dictionary
	layers []*layer
	seq    uint64
	size   int
	sole   ID       // the graph that holds every quad, if one does
	stats  sync.Map // of Stats, by predicate
}

func newSnapshot(terms *dictionary, layers []*layer, seq uint64) *Snapshot {
	s := &Snapshot{terms: *terms, layers: layers, seq: seq}
	if s.size = s.Count(Quad{}); s.size > 0 {
		if rows := layers[0].change().adds; len(rows) > 0 && s.Count(Quad{G: rows[0][G]}) == s.size {
			s.sole = rows[0][G]
		}
	}
	return s
}

// Len is the number of quads.
func (s *Snapshot) Len() int { return s.size }

// Seq is the number of transactions that have changed the graph. It is the same on every node.
func (s *Snapshot) Seq() uint64 { return s.seq }

// IDs is a number above every ID, for sizing tables that are indexed by ID.
func (s *Snapshot) IDs() int { return len(s.terms.spans) }

// Lookup finds a term's ID. The empty term is DefaultGraph. A term may keep its ID for a while after its last quad has gone.
func (s *Snapshot) Lookup(t rdf.Term) (ID, bool) { return s.terms.lookup(t) }

// Term returns the term of an ID, without copying it.
func (s *Snapshot) Term(id ID) rdf.Term { return s.terms.term(id) }

// Quad returns the terms of q.
func (s *Snapshot) Quad(q Quad) rdf.Quad {
	return rdf.Quad{S: s.Term(q[S]), P: s.Term(q[P]), O: s.Term(q[O]), G: s.Term(q[G])}
}

// Pattern turns terms into IDs, and empty terms into Any. It is false if a term is unknown, so that nothing can match.
func (s *Snapshot) Pattern(q rdf.Quad) (pattern Quad, ok bool) {
	for at, t := range [...]rdf.Term{q.S, q.P, q.O, q.G} {
		if t != "" {
			if pattern[at], ok = s.Lookup(t); !ok {
				return Quad{}, false
			}
		}
	}
	return pattern, true
}

// Open points c at the quads that match a pattern. With Any graph they come in SPOG order for S, SP, SPO or nothing bound,
// POSG for P or PO, and OSPG for O or OS. With a graph they come in that order or GSPO, whichever reads less.
func (s *Snapshot) Open(c *Cursor, pattern Quad) {
	if pattern[G] == s.sole {
		pattern[G] = Any
	}
	order := SPOG
	switch {
	case pattern[S] == Any && pattern[P] != Any:
		order = POSG
	case pattern[P] == Any && pattern[O] != Any:
		order = OSPG
	}
	c.open(s.layers, &pattern, order, pattern.prefix(order))
	if c.filter[G] != Any && c.bound() > 16 {
		var byGraph Cursor
		if byGraph.open(s.layers, &pattern, GSPO, pattern.prefix(GSPO)); byGraph.bound() <= c.bound() {
			*c = byGraph
		}
	}
}

// prefix is how many of the order's leading positions are bound.
func (p *Quad) prefix(o Order) int {
	for n, at := range &positions[o] {
		if p[at&3] == Any {
			return n
		}
	}
	return len(p)
}

// Match yields the quads that match a pattern, sorted as by Open. A triple in two graphs comes twice.
func (s *Snapshot) Match(pattern Quad) iter.Seq[Quad] {
	return func(yield func(Quad) bool) {
		var c Cursor
		s.Open(&c, pattern)
		for run := c.Next(); run != nil; run = c.Next() {
			for _, q := range run {
				if !yield(q) {
					return
				}
			}
		}
	}
}

// Triples is Match on the union of graphs: each triple comes once, with one of the graphs that hold it.
func (s *Snapshot) Triples(pattern Quad) iter.Seq[Quad] {
	return func(yield func(Quad) bool) {
		var last Quad
		for q := range s.Match(pattern) {
			if !q.SameTriple(last) && !yield(q) {
				return
			}
			last = q
		}
	}
}

// SameTriple says whether two quads differ at most in their graph.
func (p Quad) SameTriple(q Quad) bool { return p[S] == q[S] && p[O] == q[O] && p[P] == q[P] }

// Has says whether any quad matches a pattern.
func (s *Snapshot) Has(pattern Quad) bool {
	var c Cursor
	s.Open(&c, pattern)
	if c.filter == (Quad{}) {
		return c.bound() > 0
	}
	return c.Next() != nil
}

// Mentions says whether any quad holds a term, at any position.
func (s *Snapshot) Mentions(id ID) bool {
	return s.Has(Quad{S: id}) || s.Has(Quad{O: id}) || s.Has(Quad{P: id}) || s.Has(Quad{G: id})
}

// Holds says whether the graph holds exactly this quad. An empty G is the default graph.
func (s *Snapshot) Holds(q rdf.Quad) bool {
	ids, known := s.terms.lookupQuad(q)
	return known && s.Has(ids)
}

// Count is the exact number of quads that match. It reads no quads, unless the pattern has a graph and a P or O.
func (s *Snapshot) Count(pattern Quad) int {
	var c Cursor
	s.Open(&c, pattern)
	if c.filter == (Quad{}) {
		return c.bound()
	}
	n := 0
	for run := c.Next(); run != nil; run = c.Next() {
		n += len(run)
	}
	return n
}

// Estimate is never below Count and never reads quads. The two differ only if the pattern has a graph.
func (s *Snapshot) Estimate(pattern Quad) int {
	var c Cursor
	s.Open(&c, pattern)
	return c.bound()
}

// Quads yields the quads that match a pattern whose empty terms match anything, in any graph.
func (s *Snapshot) Quads(pattern rdf.Quad) iter.Seq[rdf.Quad] {
	return func(yield func(rdf.Quad) bool) {
		ids, ok := s.Pattern(pattern)
		if !ok {
			return
		}
		for q := range s.Match(ids) {
			if !yield(s.Quad(q)) {
				return
			}
		}
	}
}

// Distinct yields, in rising order, each ID that some quad holds at a position (S, P, O or G). It skips the quads between.
func (s *Snapshot) Distinct(at uint8) iter.Seq[ID] {
	return func(yield func(ID) bool) {
		var c Cursor
		c.open(s.layers, &Quad{}, Order(at), 0) // each order has the number of its leading position
		for c.n > 0 {
			id := c.sources[0][0][at]
			for _, rows := range c.sources[1:c.n] {
				id = min(id, rows[0][at])
			}
			before := c.bound()
			for i := c.n - 1; i >= 0; i-- {
				c.advance(i, gallop(c.sources[i], at, id+1))
			}
			if c.bound() < before && !yield(id) {
				return
			}
		}
	}
}

// Graphs yields the names of the named graphs. A graph exists while it holds a quad.
func (s *Snapshot) Graphs() iter.Seq[rdf.Term] {
	return func(yield func(rdf.Term) bool) {
		for id := range s.Distinct(G) {
			if id != DefaultGraph && !yield(s.Term(id)) {
				return
			}
		}
	}
}

// SoleGraph is the graph that holds every quad, or Any if that is not known of any.
func (s *Snapshot) SoleGraph() ID { return s.sole }
