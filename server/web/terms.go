package web

import (
	"net/url"
	"strings"

	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/graph/store"
	"github.com/sensegraph/sensegraph/ontology"
	"github.com/sensegraph/sensegraph/server/describe"
	"github.com/sensegraph/sensegraph/server/web/picture"
)

const labelPredicate rdf.Term = "<" + ontology.RDFS + "label>"

// namer says how terms are shown, as of one snapshot.
type namer struct {
	graph    *store.Snapshot
	prefixes rdf.Prefixes
	base     describe.Base
}

func (u *UI) namer() (*namer, error) {
	graph, err := u.app.Graph()
	if err != nil {
		return nil, err
	}
	return &namer{graph.Snapshot(), ontology.Prefixes(), u.app.Base}, nil
}

// term is a node or literal as pages show it. A node links only to our own page about it, never to its IRI.
type term struct {
	// Ref names a node in URLs. It is empty for a literal.
	Ref string
	// Text is a node's label or short name, or a literal's text. Note is its datatype or language.
	Text, Note string
}

// Page is where the node's triples are listed.
func (t term) Page() string { return "/node?iri=" + url.QueryEscape(t.Ref) }

func ref(t rdf.Term) string {
	if t.Kind() == rdf.KindIRI {
		return t.Value()
	}
	return string(t)
}

// parse reads a node as a person or a link gives it: an IRI, a prefixed name or a blank node.
func (n *namer) parse(text string) rdf.Term {
	text = strings.Trim(strings.TrimSpace(text), "<>")
	if label, ok := strings.CutPrefix(text, "_:"); ok {
		return rdf.Blank(label)
	}
	if full, ok := n.prefixes.Expand(text); ok && !n.holds(rdf.IRI(text)) {
		return rdf.IRI(full)
	}
	return rdf.IRI(text)
}

func (n *namer) holds(t rdf.Term) bool {
	id, ok := n.graph.Lookup(t)
	return ok && (n.graph.Has(store.Quad{store.S: id}) || n.graph.Has(store.Quad{store.O: id}) || n.graph.Has(store.Quad{store.P: id}))
}

func (n *namer) short(iri string) string {
	if short, ok := n.prefixes.Shorten(iri); ok {
		return short
	}
	return strings.TrimPrefix(iri, string(n.base))
}

func (n *namer) predicate(t rdf.Term) term { return term{Ref: ref(t), Text: n.short(ref(t))} }

func (n *namer) show(t rdf.Term) term {
	if t.Kind() != rdf.KindLiteral {
		shown := n.predicate(t)
		if label := picture.Object(n.graph, t, labelPredicate); label != "" {
			shown.Text, shown.Note = label.Value(), shown.Text
		} else if class := picture.Object(n.graph, t, rdf.Type); class != "" && t.Kind() == rdf.KindBlank {
			shown.Text = "a " + n.short(ref(class))
		}
		return shown
	}
	shown := term{Text: t.Value(), Note: t.Lang()}
	if shown.Note == "" && t.Datatype() != rdf.XSDString {
		shown.Note = n.short(t.Datatype())
	}
	return shown
}

var sorts = map[string]string{
	ontology.SOSA + "Platform": "station", ontology.SOSA + "Sensor": "sensor",
	ontology.SG + "Stream": "stream", ontology.SOSA + "ObservableProperty": "property",
}

// sort is the word for a node in the explorer's legend.
func (n *namer) sort(t rdf.Term) string {
	for q := range n.graph.Quads(rdf.Quad{S: t, P: rdf.Type}) {
		if sort := sorts[q.O.Value()]; sort != "" {
			return sort
		}
	}
	return "other"
}
