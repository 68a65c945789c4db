package sparql

import (
	"slices"

	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/graph/store"
)

// graphSet is a sorted list of graphs. nil is all of them.
type graphSet []id

func (e *evaluation) graphSet(names []rdf.Term) graphSet {
	set := graphSet{}
	for _, name := range names {
		if name == "" {
			set = append(set, store.DefaultGraph)
		} else {
			set = append(set, e.id(name))
		}
	}
	slices.Sort(set)
	return slices.Compact(set)
}

func (s graphSet) has(graph id) bool {
	_, found := slices.BinarySearch(s, graph)
	return found || s == nil
}

// isNamed reports whether GRAPH may see a graph.
func (e *evaluation) isNamed(graph id) bool { return graph != store.DefaultGraph && e.named.has(graph) }

// inGraph compiles GRAPH. If the name is unbound, the first triple to match picks the graph, so that the cost
// follows the answer and not the number of graphs.
func (e *evaluation) inGraph(p *inGraph, s scope, next step) step {
	if p.name.v != 0 {
		after := next
		next = func() bool { return e.unify(p.name.v, e.row[p.active], after) }
	}
	if s.graph = p.active; p.name.v == 0 || s.maybe.has(p.name.v) {
		s.maybe = s.maybe.or(setOf(p.active))
	}
	name, body := e.reader(p.name), e.group(p.body, nil, s, e.eachGraph(s, next))
	return func() bool {
		if *name != unbound && (!e.isNamed(*name) || e.named == nil && !e.snapshot.Has(store.Quad{store.G: *name})) {
			return true
		}
		return e.unify(p.active, *name, body)
	}
}

// eachGraph comes before a step that needs the active graph. If no triple has picked one yet, it tries them all.
func (e *evaluation) eachGraph(s scope, next step) step {
	active := s.graph
	if active == 0 {
		return next
	}
	return func() bool {
		if e.row[active] != unbound {
			return next()
		}
		graphs := slices.Values(e.named)
		if e.named == nil {
			graphs = e.snapshot.Distinct(store.G)
		}
		for graph := range graphs {
			if e.spend(1); e.isNamed(graph) && !e.unify(active, graph, next) {
				return false
			}
		}
		return true
	}
}
