package syntax

import "github.com/sensegraph/sensegraph/graph/rdf"

// Triples reads the abbreviated triples of Turtle and SPARQL. V is a predicate: a term in one, a path in the other.
type Triples[V any] struct {
	*Parser
	Verb func() (verb V, ok bool) // reads a predicate if one is next
	Link func(rdf.Term) V         // makes a predicate of an IRI
	Emit func(subject rdf.Term, verb V, object rdf.Term)
}

// ReadNode reads a term, a [ property list ] or a ( collection ), and reports whether that stated any triples.
func (t *Triples[V]) ReadNode(wanted string) (node rdf.Term, described bool) {
	if node = t.ReadTerm(); node != "" {
		return node, false
	}
	t.Enter()
	defer t.Leave()
	switch {
	case t.Accept("["):
		node = t.NewBlank()
		described = t.ReadProperties(node, true)
		t.Expect("]")
	case t.Accept("("):
		node = t.readCollection()
		described = node != rdf.Nil
	default:
		t.Unexpected(wanted)
	}
	return node, described
}

func (t *Triples[V]) readCollection() rdf.Term {
	if t.Accept(")") {
		return rdf.Nil
	}
	head := t.NewBlank()
	for cell := head; cell != rdf.Nil; {
		item, _ := t.ReadNode("a list item or `)`")
		t.Emit(cell, t.Link(rdf.First), item)
		next := rdf.Nil
		if !t.Accept(")") {
			next = t.NewBlank()
		}
		t.Emit(cell, t.Link(rdf.Rest), next)
		cell = next
	}
	return head
}

// ReadProperties reads the predicates and objects of a subject, and reports whether there were any.
func (t *Triples[V]) ReadProperties(subject rdf.Term, optional bool) bool {
	verb, found := t.Verb()
	if !found && !optional {
		t.Unexpected("a predicate")
	}
	for more := found; more; verb, more = t.Verb() {
		for again := true; again; again = t.Accept(",") {
			object, _ := t.ReadNode("an object")
			t.Emit(subject, verb, object)
		}
		if !t.Is(";") {
			break
		}
		for t.Is(";") {
			t.Next()
		}
	}
	return found
}
