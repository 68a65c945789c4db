package cayleystore

import (
	"strings"
	"time"

	"github.com/cayleygraph/cayley/graph/refs"
	"github.com/cayleygraph/quad"

	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/graph/store"
)

// RelativeBase goes before IRIs such as <alice>, which Cayley allows and RDF does not. Cayley's side never sees it.
const RelativeBase = "urn:cayley:"

// Exact is a term as a Cayley value, with nothing converted.
type Exact rdf.Term

func (e Exact) String() string { return string(e) }

// Native implements quad.Value.
func (e Exact) Native() any { return Value(rdf.Term(e)).Native() }

// Term converts a Cayley value. Nil is the empty term.
func Term(v quad.Value) rdf.Term {
	switch v := v.(type) {
	case nil:
		return ""
	case Exact:
		return rdf.Term(v)
	case quad.IRI:
		if !rdf.HasScheme(string(v)) {
			v = RelativeBase + v
		}
		return rdf.IRI(string(v))
	case quad.BNode:
		return rdf.Blank(string(v))
	case quad.String:
		return rdf.Text(string(v))
	case quad.LangString:
		return rdf.LangText(string(v.Value), v.Lang)
	case quad.TypedString:
		if v.Type == "" {
			return Term(v.Value)
		}
		return rdf.Literal(string(v.Value), Term(v.Type.Full()).Value())
	case quad.Int:
		return rdf.Integer(int64(v))
	case quad.Float:
		return rdf.Double(float64(v))
	case quad.Bool:
		return rdf.Boolean(bool(v))
	case quad.Time:
		return rdf.DateTime(time.Time(v))
	case quad.TypedStringer:
		return Term(v.TypedString())
	}
	return rdf.Text(v.String())
}

// Value is the inverse of Term. A literal becomes a Go number, boolean or time only if that spells it the same way again.
func Value(t rdf.Term) quad.Value {
	switch t.Kind() {
	case rdf.KindNone:
		return nil
	case rdf.KindIRI:
		return quad.IRI(Name(t))
	case rdf.KindBlank:
		return quad.BNode(t.Value())
	}
	var native quad.Value
	switch v := t.Parse(); v.Class {
	case rdf.ClassString:
		return quad.String(t.Value())
	case rdf.ClassLangString:
		return quad.LangString{Value: quad.String(t.Value()), Lang: t.Lang()}
	case rdf.ClassInteger:
		n, _ := t.Int()
		native = quad.Int(n)
	case rdf.ClassDouble:
		native = quad.Float(v.Float)
	case rdf.ClassBoolean:
		native = quad.Bool(v.Float != 0)
	case rdf.ClassDateTime:
		native = quad.Time(v.Time().UTC()) // Cayley's encodings have no zones
	}
	if Term(native) == t {
		return native
	}
	return quad.TypedString{Value: quad.String(t.Value()), Type: quad.IRI(Name(rdf.IRI(t.Datatype())))}
}

// Spelled reads a value that is spelled as in N-Triples, and takes anything else for plain text.
func Spelled(text string) quad.Value {
	if t := rdf.Term(text); t.Valid() {
		return Exact(t)
	}
	return quad.StringToValue(text)
}

// Name is t.Value() as Cayley's side sees it.
func Name(t rdf.Term) string {
	if name, ok := strings.CutPrefix(t.Value(), RelativeBase); ok && t.Kind() == rdf.KindIRI && !rdf.HasScheme(name) {
		return name
	}
	return t.Value()
}

// FromQuad converts a Cayley quad.
func FromQuad(q quad.Quad) rdf.Quad {
	return rdf.Quad{S: Term(q.Subject), P: Term(q.Predicate), O: Term(q.Object), G: Term(q.Label)}
}

// ToQuad is the inverse of FromQuad.
func ToQuad(q rdf.Quad) quad.Quad {
	return quad.Quad{Subject: Value(q.S), Predicate: Value(q.P), Object: Value(q.O), Label: Value(q.G)}
}

// node refers to a term. Its ID is only a hint, since Cayley keeps references across writes and IDs may change.
type node struct {
	term rdf.Term
	id   store.ID
}

func (n node) Key() any { return n.term }

// link refers to a quad.
type link rdf.Quad

func (l link) Key() any { return l }

func (l link) at(d quad.Direction) rdf.Term { return [...]rdf.Term{l.S, l.P, l.O, l.G}[position(d)] }

func position(d quad.Direction) uint8 { return uint8(d - quad.Subject) }

// TermOf returns the term that an iterator's result or tag refers to.
func TermOf(ref refs.Ref) rdf.Term {
	switch ref := ref.(type) {
	case node:
		return ref.term
	case refs.PreFetchedValue:
		return Term(ref.NameOf())
	}
	return ""
}

func nodeOf(snap *store.Snapshot, id store.ID) refs.Ref { return node{snap.Term(id), id} }

// idOf returns a node's ID in a snapshot, or false.
func idOf(snap *store.Snapshot, ref refs.Ref) (store.ID, bool) {
	if n, ok := ref.(node); ok && n.id != store.Any && int(n.id) < snap.IDs() && snap.Term(n.id) == n.term {
		return n.id, true
	}
	id, ok := snap.Lookup(TermOf(ref))
	return id, ok && id != store.DefaultGraph
}
