// Package rdf holds RDF terms and quads, and compares literals by value.
package rdf

import "strings"

// Term is an IRI, blank node or literal, spelled as in N-Triples: <iri>, _:label, "text", "text"@en or "1"^^<iri>.
// Each term has one spelling, so == compares terms and writing N-Triples is a copy: only quote, backslash,
// line feed and carriage return are escaped, and xsd:string is left out. The empty Term is no term.
type Term string

// Quad is a statement in a graph. An empty G is the default graph.
type Quad struct{ S, P, O, G Term }

// Kind tells the sorts of term apart.
type Kind uint8

// The kinds, in the order that SPARQL sorts them.
const (
	KindNone Kind = iota
	KindBlank
	KindIRI
	KindLiteral
)

// Namespaces and datatypes that RDF itself relies on.
const (
	RDF        = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
	XSD        = "http://www.w3.org/2001/XMLSchema#"
	XSDString  = XSD + "string"
	LangString = RDF + "langString"
)

var (
	escaper   = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)
	unescaper = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\n`, "\n", `\r`, "\r")
)

// IRI makes a term of an IRI that the caller knows to be valid.
func IRI(iri string) Term { return Term("<" + iri + ">") }

// Blank makes a blank node.
func Blank(label string) Term { return Term("_:" + label) }

// Text makes a string literal.
func Text(s string) Term { return Term(`"` + escape(s) + `"`) }

func escape(s string) string {
	for i := range len(s) {
		if c := s[i]; c == '"' || c == '\\' || c <= '\r' {
			return escaper.Replace(s)
		}
	}
	return s
}

// LangText makes a literal with a language tag.
func LangText(s, lang string) Term { return Term(`"` + escape(s) + `"@` + lang) }

// Literal makes a typed literal and keeps its lexical form. An empty datatype is xsd:string.
func Literal(lexical, datatype string) Term {
	if datatype == "" || datatype == XSDString {
		return Text(lexical)
	}
	return Term(`"` + escape(lexical) + `"^^<` + datatype + ">")
}

// Kind says which sort of term t is.
func (t Term) Kind() Kind {
	switch {
	case t == "":
		return KindNone
	case t[0] == '<':
		return KindIRI
	case t[0] == '_':
		return KindBlank
	}
	return KindLiteral
}

// Value is the IRI, the blank node's label or the literal's lexical form.
func (t Term) Value() string {
	switch t.Kind() {
	case KindIRI:
		return string(t[1 : len(t)-1])
	case KindBlank:
		return string(t[2:])
	case KindLiteral:
		lexical := string(t[1:strings.LastIndexByte(string(t), '"')])
		if strings.IndexByte(lexical, '\\') >= 0 {
			return unescaper.Replace(lexical)
		}
		return lexical
	}
	return ""
}

// Datatype is a literal's datatype IRI, and empty for other terms.
func (t Term) Datatype() string {
	if t.Kind() != KindLiteral {
		return ""
	}
	switch suffix := t.suffix(); {
	case suffix == "":
		return XSDString
	case suffix[0] == '@':
		return LangString
	default:
		return suffix[len("^^<") : len(suffix)-1]
	}
}

// Lang is a literal's language tag, if it has one.
func (t Term) Lang() string {
	if t.Kind() == KindLiteral {
		if lang, ok := strings.CutPrefix(t.suffix(), "@"); ok {
			return lang
		}
	}
	return ""
}

// suffix is what follows a literal's closing quote.
func (t Term) suffix() string { return string(t[strings.LastIndexByte(string(t), '"')+1:]) }
