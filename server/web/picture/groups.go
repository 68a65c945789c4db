package picture

import (
	"cmp"
	"slices"

	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/graph/store"
)

// Group is a node's edges of one predicate and direction.
type Group struct {
	Predicate rdf.Term
	Count     int
	// Others holds the terms at the far end of some of them.
	Others []rdf.Term
}

// Groups counts a node's incoming or outgoing triples by predicate, or those of one predicate if only is set,
// and gives up to limit of each from offset on.
func Groups(graph *store.Snapshot, node rdf.Term, incoming bool, only rdf.Term, offset, limit int) []Group {
	by, far := rdf.Quad{S: node, P: only}, store.O
	if incoming {
		by, far = rdf.Quad{P: only, O: node}, store.S
	}
	pattern, ok := graph.Pattern(by)
	if !ok || node == "" {
		return nil
	}
	var groups []Group
	at := map[store.ID]int{}
	for q := range graph.Triples(pattern) {
		i, ok := at[q[store.P]]
		if !ok {
			i, at[q[store.P]] = len(groups), len(groups)
			groups = append(groups, Group{Predicate: graph.Term(q[store.P])})
		}
		g := &groups[i]
		if g.Count++; g.Count > offset && len(g.Others) < limit {
			g.Others = append(g.Others, graph.Term(q[far]))
		}
	}
	slices.SortFunc(groups, func(a, b Group) int { return cmp.Compare(a.Predicate, b.Predicate) })
	return groups
}

// Object is one object of a subject and predicate, or no term.
func Object(graph *store.Snapshot, subject, predicate rdf.Term) rdf.Term {
	for q := range graph.Quads(rdf.Quad{S: subject, P: predicate}) {
		return q.O
	}
	return ""
}
