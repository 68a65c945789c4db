package formats

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"slices"
	"strconv"
	"strings"

	"github.com/sensegraph/sensegraph/graph/internal/syntax"
	"github.com/sensegraph/sensegraph/graph/rdf"
)

// rdfxmlParser reads RDF/XML.
type rdfxmlParser struct {
	*reading
	*xmlScanner
	syntax.Blanks
	ids map[rdf.Term]bool // those that rdf:ID has made, which must not repeat
}

// attributes sorts an element's attributes into RDF's own, by local name, and properties.
type attributes struct {
	own        map[string]string
	properties []rdf.Quad // without subjects
}

func (a attributes) has(name string) bool {
	_, ok := a.own[name]
	return ok
}

func readRDFXML(r *reading) error {
	p := &rdfxmlParser{reading: r, xmlScanner: newXMLScanner(r.source, r.Base), ids: map[rdf.Term]bool{}}
	p.children(func(root *element) {
		if p.name(root.Name) != rdf.RDF+"RDF" {
			p.topNode(root)
		} else {
			p.children(p.topNode)
		}
	})
	return nil
}

func (p *rdfxmlParser) topNode(e *element) {
	depth := len(p.open)
	if !p.statement(func() { p.node(e) }) {
		for len(p.open) >= depth {
			p.next()
		}
	}
}

// children visits the elements up to the end of the open one. visit must read its element to the end.
func (p *rdfxmlParser) children(visit func(*element)) {
	for {
		switch token := p.next().(type) {
		case nil, xml.EndElement:
			return
		case *element:
			visit(token)
		case xml.CharData:
			if text := bytes.TrimSpace(token); len(text) > 0 {
				p.failf("expected an element, found the text %.60q", text)
			}
		}
	}
}

func (p *rdfxmlParser) name(name xml.Name) string { return p.namespace(name.Space) + name.Local }

func (p *rdfxmlParser) iri(iri string) rdf.Term {
	if !p.acceptsIRI(iri) {
		p.failf("%.200q is not an absolute IRI", iri)
	}
	return rdf.IRI(iri)
}

// term makes a class or property of a name, unless it is RDF's syntax or one of the further names given.
func (p *rdfxmlParser) term(name string, forbidden ...string) rdf.Term {
	if local, ok := strings.CutPrefix(name, rdf.RDF); ok {
		if isSyntaxAttribute(local) || slices.Contains(append(forbidden, "RDF", "aboutEach", "aboutEachPrefix", "bagID"), local) {
			p.failf("rdf:%s is not allowed here", local)
		}
	} else if !rdf.HasScheme(name) {
		p.failf("the name %.60q has no namespace: is this RDF/XML?", name)
	}
	return p.iri(name)
}

func isSyntaxAttribute(local string) bool {
	return slices.Contains([]string{"ID", "about", "parseType", "resource", "nodeID", "datatype"}, local)
}

func (p *rdfxmlParser) attributes(e *element, allowed ...string) attributes {
	result := attributes{own: map[string]string{}}
	for _, a := range e.Attr {
		if strings.HasPrefix(strings.ToLower(qualified(a.Name)), "xml") {
			continue
		}
		name := a.Name.Local
		if a.Name.Space != "" {
			name = p.name(a.Name)
		} else if isSyntaxAttribute(name) || name == "type" { // older documents leave out the prefix
			name = rdf.RDF + name
		}
		switch local, own := strings.CutPrefix(name, rdf.RDF); {
		case own && slices.Contains(allowed, local):
			result.own[local] = a.Value
		case own && local == "type":
			result.properties = append(result.properties, rdf.Quad{P: rdf.Type, O: p.iri(rdf.Resolve(e.base, a.Value))})
		default:
			result.properties = append(result.properties, rdf.Quad{P: p.term(name, "li", "Description"), O: p.text(e, a.Value)})
		}
	}
	return result
}

func (p *rdfxmlParser) text(e *element, text string) rdf.Term {
	if e.lang == "" {
		return rdf.Text(text)
	} else if !rdf.ValidLang(e.lang) {
		p.failf("%.60q is not a language tag", e.lang)
	}
	return rdf.LangText(text, e.lang)
}

// label checks that an rdf:ID or rdf:nodeID is an XML name.
func (p *rdfxmlParser) label(name string) string {
	if !rdf.ValidLabel(name+"_") || name == "" || name[0] >= '0' && name[0] <= '9' {
		p.failf("the identifier %.60q is not an XML name", name)
	}
	return name
}

func (p *rdfxmlParser) declare(e *element, id string) rdf.Term {
	term := p.iri(rdf.Resolve(e.base, "#"+p.label(id)))
	if p.ids[term] {
		p.failf("the rdf:ID %.60q is used twice", id)
	}
	p.ids[term] = true
	return term
}

// resource is the node that an element's rdf:nodeID or its link attribute names, or else a new one.
func (p *rdfxmlParser) resource(e *element, a attributes, link string) rdf.Term {
	switch {
	case a.has(link) && a.has("nodeID"):
		p.failf("rdf:%s and rdf:nodeID cannot be used together", link)
	case a.has(link):
		return p.iri(rdf.Resolve(e.base, a.own[link]))
	case strings.HasSuffix(a.own["nodeID"], "."): // an XML name may end so, but a label may not
		return rdf.Blank("0" + p.label(a.own["nodeID"]) + "_")
	case a.has("nodeID"):
		return rdf.Blank(p.label(a.own["nodeID"]))
	}
	return p.NewBlank()
}

func (p *rdfxmlParser) describe(subject rdf.Term, a attributes) {
	for _, q := range a.properties {
		q.S = subject
		p.emit(q)
	}
}

func (p *rdfxmlParser) node(e *element) rdf.Term {
	class := p.term(p.name(e.Name), "li")
	a := p.attributes(e, "ID", "about", "nodeID")
	subject := p.resource(e, a, "about")
	if a.has("ID") {
		if len(a.own) > 1 {
			p.failf("rdf:ID cannot be used with rdf:about or rdf:nodeID")
		}
		subject = p.declare(e, a.own["ID"])
	}
	if class != "<"+rdf.RDF+"Description>" {
		p.emit(rdf.Quad{S: subject, P: rdf.Type, O: class})
	}
	p.describe(subject, a)
	p.properties(subject)
	return subject
}

func (p *rdfxmlParser) properties(subject rdf.Term) {
	items := 0
	p.children(func(e *element) {
		verb := p.term(p.name(e.Name), "Description")
		if verb == "<"+rdf.RDF+"li>" {
			items++
			verb = rdf.IRI(rdf.RDF + "_" + strconv.Itoa(items))
		}
		a := p.attributes(e, "ID", "parseType", "resource", "nodeID", "datatype")
		id, reified := a.own["ID"]
		delete(a.own, "ID")
		object := p.object(e, a)
		p.emit(rdf.Quad{S: subject, P: verb, O: object})
		if reified {
			p.describe(p.declare(e, id), attributes{properties: []rdf.Quad{
				{P: rdf.Type, O: rdf.IRI(rdf.RDF + "Statement")}, {P: rdf.IRI(rdf.RDF + "subject"), O: subject},
				{P: rdf.IRI(rdf.RDF + "predicate"), O: verb}, {P: rdf.IRI(rdf.RDF + "object"), O: object},
			}})
		}
	})
}

// object reads the content of a property element.
func (p *rdfxmlParser) object(e *element, a attributes) rdf.Term {
	others := len(a.own) + len(a.properties)
	if only := cmp.Or(a.own["parseType"], a.own["datatype"]); only != "" && others > 1 {
		p.failf("rdf:parseType and rdf:datatype allow no other attribute but rdf:ID")
	}
	switch {
	case a.has("parseType"):
		return p.parseType(a.own["parseType"])
	case others > 0 && !a.has("datatype"):
		object := p.resource(e, a, "resource")
		p.describe(object, a)
		p.children(func(*element) {
			p.failf("<%s> has attributes that describe its object, so it must be empty", qualified(e.Name))
		})
		return object
	}
	var text strings.Builder
	for {
		switch token := p.next().(type) {
		case xml.CharData:
			p.grow(&text, string(token))
		case xml.EndElement:
			if a.has("datatype") {
				return rdf.Literal(text.String(), p.iri(rdf.Resolve(e.base, a.own["datatype"])).Value())
			}
			return p.text(e, text.String())
		case *element:
			if others > 0 || strings.TrimSpace(text.String()) != "" {
				p.failf(`<%s> holds both text and elements, which needs rdf:parseType="Literal"`, qualified(e.Name))
			}
			object := p.node(token)
			p.children(func(*element) { p.failf("<%s> holds more than one node", qualified(e.Name)) })
			return object
		}
	}
}

func (p *rdfxmlParser) parseType(kind string) rdf.Term {
	switch kind {
	case "Resource":
		object := p.NewBlank()
		p.properties(object)
		return object
	case "Collection":
		var items []rdf.Term
		p.children(func(e *element) { items = append(items, p.node(e)) })
		return p.emitList(items, "", &p.Blanks)
	}
	var text strings.Builder
	p.canonical(&text, map[string]string{})
	return rdf.Literal(text.String(), rdf.RDF+"XMLLiteral")
}
