package gql

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/graph/store"
	"github.com/sensegraph/sensegraph/ontology"
	"github.com/sensegraph/sensegraph/server/app"
)

// termNamed reads a blank node's label, an IRI or, unless the graph has an IRI spelled so, a prefixed name.
func termNamed(snap *store.Snapshot, name string) rdf.Term {
	if strings.HasPrefix(name, "_:") {
		return rdf.Term(name)
	}
	name = strings.TrimSuffix(strings.TrimPrefix(name, "<"), ">")
	if id, known := snap.Lookup(rdf.IRI(name)); !known || !snap.Mentions(id) {
		name, _ = rdf.Prefixes(ontology.Prefixes()).Expand(name)
	}
	return rdf.IRI(name)
}

type node struct {
	run  *run
	term rdf.Term
}

func (n *node) Kind() string {
	return [...]string{rdf.KindBlank: "BLANK", rdf.KindIRI: "IRI", rdf.KindLiteral: "LITERAL"}[n.term.Kind()]
}

func (n *node) Value() string {
	_ = n.run.charge(len(n.term) / (10 * scanned)) // it ends the query
	if n.term.Kind() == rdf.KindBlank {
		return string(n.term)
	}
	return n.term.Value()
}

func (n *node) Datatype() *string { return optional(n.term.Datatype()) }
func (n *node) Language() *string { return optional(n.term.Lang()) }

func (n *node) Number() *float64 {
	if f, ok := n.term.Float(); ok && !math.IsNaN(f) && !math.IsInf(f, 0) {
		return &f
	}
	return nil
}

func (n *node) Label() (*string, error) {
	snap, err := n.run.snapshot()
	if err != nil {
		return nil, err
	}
	var label rdf.Term
	for q := range snap.Quads(rdf.Quad{S: n.term, P: "<" + ontology.RDFS + "label>"}) {
		if label = q.O; label.Lang() == "" || strings.HasPrefix(label.Lang(), "en") {
			break
		}
	}
	return optional((&node{n.run, label}).Value()), nil
}

func (n *node) Stream() *stream {
	if id, ok := n.run.Base.StreamID(n.term.Value()); ok && n.term.Kind() == rdf.KindIRI {
		if found, ok := n.run.Archive.Stream(id); ok {
			return n.run.stream(n.run.View(found))
		}
	}
	return nil
}

func (n *node) Triples(args struct {
	Direction        string
	Predicate, Graph *string
	pageArgs
}) (*connection[*triple], error) {
	snap, err := n.run.snapshot()
	if err != nil {
		return nil, err
	}
	wanted, far := rdf.Quad{S: n.term}, store.O
	if args.Direction == "IN" {
		wanted, far = rdf.Quad{O: n.term}, store.S
	}
	if args.Predicate != nil {
		wanted.P = termNamed(snap, *args.Predicate)
	}
	if args.Graph != nil && *args.Graph != app.DefaultGraph {
		wanted.G = termNamed(snap, *args.Graph)
	}
	var found []store.Quad
	if pattern, ok := snap.Pattern(wanted); ok {
		if given(args.Graph) == app.DefaultGraph {
			pattern[store.G] = store.DefaultGraph
		}
		if err := n.run.charge(snap.Estimate(pattern) / scanned); err != nil {
			return nil, err
		}
		found = slices.Collect(snap.Triples(pattern))
	}
	// Cursors must mean the same on every node of a cluster, so the order is that of the terms and not of their IDs.
	slices.SortFunc(found, func(a, b store.Quad) int {
		if a[store.P] != b[store.P] {
			return cmp.Compare(snap.Term(a[store.P]), snap.Term(b[store.P]))
		}
		return cmp.Compare(snap.Term(a[far]), snap.Term(b[far]))
	})
	key := func(q store.Quad) string { return string(snap.Term(q[store.P]) + snap.Term(q[far])) }
	return page(n.run, args.pageArgs, found, key, func(q store.Quad) *triple { return &triple{n.run, snap, q} })
}

type triple struct {
	run  *run
	snap *store.Snapshot
	quad store.Quad
}

func (t *triple) Subject() *node   { return &node{t.run, t.snap.Term(t.quad[store.S])} }
func (t *triple) Predicate() *node { return &node{t.run, t.snap.Term(t.quad[store.P])} }
func (t *triple) Object() *node    { return &node{t.run, t.snap.Term(t.quad[store.O])} }

func (t *triple) Graphs() (names []string, err error) {
	pattern := t.quad
	pattern[store.G] = store.Any
	if err := t.run.charge(t.snap.Count(pattern)); err != nil {
		return nil, err
	}
	for q := range t.snap.Match(pattern) {
		names = append(names, cmp.Or((&node{t.run, t.snap.Term(q[store.G])}).Value(), app.DefaultGraph))
	}
	slices.Sort(names)
	return names, nil
}
