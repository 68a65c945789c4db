package sparql

import (
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/sensegraph/sensegraph/graph/rdf"
)

func (r *Result) xml() layout {
	head := xml.Header + `<sparql xmlns="http://www.w3.org/2005/sparql-results#">` + "\n<head>" + strings.Join(r.each(`<variable name="`, `"/>`), "") + "</head>\n"
	if r.Form == Ask {
		return layout{head: head + "<boolean>" + r.boolean() + "</boolean>\n</sparql>\n"}
	}
	tags := r.each(`<binding name="`, `">`)
	row := func(text []byte, i int) []byte {
		text = append(text, "<result>"...)
		for column, tag := range tags {
			if t := r.Term(i, column); t != "" {
				text = append(appendXMLTerm(append(text, tag...), t), "</binding>"...)
			}
		}
		return append(text, "</result>\n"...)
	}
	return layout{head + "<results>\n", "</results>\n</sparql>\n", row}
}

func appendXMLTerm(text []byte, t rdf.Term) []byte {
	name := [...]string{rdf.KindBlank: "bnode", rdf.KindIRI: "uri", rdf.KindLiteral: "literal"}[t.Kind()]
	return append(text, "<"+name+annotation(t, "datatype")+">"+escape(t.Value())+"</"+name+">"...)
}

// annotation is the attribute for a literal's language or datatype, if it needs one.
func annotation(t rdf.Term, datatypeAttribute string) string {
	if datatype := t.Datatype(); t.Lang() != "" {
		return ` xml:lang="` + t.Lang() + `"`
	} else if datatype != "" && datatype != rdf.XSDString {
		return " " + datatypeAttribute + `="` + escape(datatype) + `"`
	}
	return ""
}

func escape(s string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(s)) // a Builder never fails
	return out.String()
}

// rdfXML lays out triples for the clients, rdflib among them, that ask for nothing else.
// It fails if a predicate does not end in an XML name, which is why graphs are not exported so.
func (r *Result) rdfXML() (layout, error) {
	split := func(predicate rdf.Term) (namespace, name string) {
		iri := predicate.Value()
		name = strings.TrimLeftFunc(iri[len(strings.TrimRightFunc(iri, func(r rune) bool { return rdf.IsNameChar(r) || r == '.' })):],
			func(r rune) bool { return !rdf.IsNameStart(r) })
		return iri[:len(iri)-len(name)], name
	}
	for i := range r.Len() {
		if namespace, name := split(r.Term(i, 1)); namespace == "" || name == "" {
			return layout{}, fmt.Errorf("RDF/XML cannot hold the predicate %s: accept text/turtle", r.Term(i, 1))
		}
	}
	reference := func(t rdf.Term, attribute string) string {
		if t.Kind() == rdf.KindBlank {
			return ` rdf:nodeID="b` + t.Value() + `"`
		}
		return " " + attribute + `="` + escape(t.Value()) + `"`
	}
	row := func(text []byte, i int) []byte {
		namespace, name := split(r.Term(i, 1))
		text = append(text, "<rdf:Description"+reference(r.Term(i, 0), "rdf:about")+"><"+name+` xmlns="`+escape(namespace)+`"`...)
		if object := r.Term(i, 2); object.Kind() == rdf.KindLiteral {
			text = append(text, annotation(object, "rdf:datatype")+">"+escape(object.Value())+"</"+name+">"...)
		} else {
			text = append(text, reference(object, "rdf:resource")+"/>"...)
		}
		return append(text, "</rdf:Description>\n"...)
	}
	return layout{xml.Header + `<rdf:RDF xmlns:rdf="` + rdf.RDF + `">` + "\n", "</rdf:RDF>\n", row}, nil
}
