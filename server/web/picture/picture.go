// Package picture chooses a small part of a graph to draw, and lays it out.
package picture

import (
	"slices"
	"strconv"

	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/graph/store"
	"github.com/sensegraph/sensegraph/ontology"
	"github.com/sensegraph/sensegraph/server/describe"
)

// A picture stays legible, and quick, however many edges a node has.
const (
	MaxNodes = 150
	// perKind is how many edges of one predicate and direction an opened node shows.
	perKind = 12
)

// Similar stands for a whole sim:Similarity, which is drawn as one edge.
const Similar rdf.Term = "<" + ontology.Sim + "similar>"

var (
	simSubject = rdf.IRI(ontology.Sim + "subject")
	simMethod  = rdf.IRI(ontology.Sim + "method")
	simWeight  = rdf.IRI(ontology.Sim + "weight")
)

// Request says what to draw.
type Request struct {
	// Open nodes are drawn with their neighbours, and Show nodes alone. Edges between drawn nodes are all drawn.
	Open, Show []rdf.Term
	Hidden     func(predicate rdf.Term) bool
	// Method and MinWeight choose the similarities.
	Method    string
	MinWeight float64
}

// Node is a term or, if More is set, the count of a term's edges that were left out.
type Node struct {
	Term rdf.Term
	Open bool
	More int
	X, Y float64
}

// Edge joins two nodes by their indexes.
type Edge struct {
	From, To  int
	Predicate rdf.Term
	Weight    float64
}

// Picture is a part of a graph.
type Picture struct {
	Nodes []Node
	Edges []Edge
	// Predicates are those that the open nodes have, hidden ones too.
	Predicates []rdf.Term
	// Full says that some nodes did not fit.
	Full bool

	Request
	graph *store.Snapshot
	index map[rdf.Term]int
}

// Draw picks the nodes and edges, and places them.
func Draw(graph *store.Snapshot, r Request) *Picture {
	p := &Picture{Request: r, graph: graph, index: map[rdf.Term]int{}}
	for _, term := range slices.Concat(r.Open, r.Show) {
		p.add(term)
	}
	for _, term := range r.Open {
		if i, ok := p.index[term]; ok && !p.Nodes[i].Open {
			p.Nodes[i].Open = true
			p.expand(i)
		}
	}
	for i := range p.Nodes {
		p.connect(i)
	}
	slices.Sort(p.Predicates)
	p.Predicates = slices.Compact(p.Predicates)
	place(p.Nodes, p.Edges)
	return p
}

func (p *Picture) add(term rdf.Term) {
	if _, ok := p.index[term]; ok || term.Kind() == rdf.KindLiteral {
		return
	}
	if p.Full = len(p.Nodes) >= MaxNodes; !p.Full {
		p.index[term], p.Nodes = len(p.Nodes), append(p.Nodes, Node{Term: term})
	}
}

func (p *Picture) shown(predicate rdf.Term) bool {
	p.Predicates = append(p.Predicates, predicate)
	return !p.Hidden(predicate)
}

func (p *Picture) expand(at int) {
	term := p.Nodes[at].Term
	for _, incoming := range []bool{false, true} {
		for _, group := range Groups(p.graph, term, incoming, "", 0, perKind) {
			if incoming && (group.Predicate == simSubject || group.Predicate == describe.SimilarTo) {
				continue
			}
			group.Others = slices.DeleteFunc(group.Others, func(t rdf.Term) bool { return t.Kind() == rdf.KindLiteral })
			if len(group.Others) == 0 || !p.shown(group.Predicate) {
				continue
			}
			for _, other := range group.Others {
				p.add(other)
			}
			if more := group.Count - perKind; more > 0 && len(p.Nodes) < MaxNodes {
				p.Edges = append(p.Edges, Edge{From: at, To: len(p.Nodes), Predicate: group.Predicate})
				p.Nodes = append(p.Nodes, Node{Term: term, More: more})
			}
		}
	}
	p.similarities(term, func(other rdf.Term, _ float64) { p.add(other) })
}

func (p *Picture) similarities(of rdf.Term, visit func(other rdf.Term, weight float64)) {
	method, seen := rdf.IRI(describe.Method(p.Method)), 0
	for q := range p.graph.Quads(rdf.Quad{P: simSubject, O: of}) {
		if seen++; seen > 10*perKind {
			return
		}
		weight, _ := strconv.ParseFloat(Object(p.graph, q.S, simWeight).Value(), 64)
		other := Object(p.graph, q.S, describe.SimilarTo)
		if other != "" && Object(p.graph, q.S, simMethod) == method && p.shown(Similar) && weight >= p.MinWeight {
			visit(other, weight)
		}
	}
}

// connect adds the edges from one drawn node to the others.
func (p *Picture) connect(from int) {
	subject, ok := p.graph.Lookup(p.Nodes[from].Term)
	if !ok || p.Nodes[from].More > 0 {
		return
	}
	link := func(predicate, other rdf.Term, weight float64) {
		to, drawn := p.index[other]
		back := func(e Edge) bool {
			return e.From == to && e.To == from && (e.Predicate == predicate || predicate != Similar)
		}
		if drawn && to != from && p.shown(predicate) && !slices.ContainsFunc(p.Edges, back) {
			p.Edges = append(p.Edges, Edge{from, to, predicate, weight})
		}
	}
	patterns := []store.Quad{{store.S: subject}}
	if p.graph.Count(patterns[0]) > MaxNodes {
		patterns = nil
		for _, n := range p.Nodes {
			if object, ok := p.graph.Lookup(n.Term); ok && n.More == 0 {
				patterns = append(patterns, store.Quad{store.S: subject, store.O: object})
			}
		}
	}
	for _, pattern := range patterns {
		for q := range p.graph.Triples(pattern) {
			link(p.graph.Term(q[store.P]), p.graph.Term(q[store.O]), 0)
		}
	}
	p.similarities(p.Nodes[from].Term, func(other rdf.Term, weight float64) { link(Similar, other, weight) })
}
