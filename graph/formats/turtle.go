package formats

import (
	"strings"

	"github.com/sensegraph/sensegraph/graph/internal/syntax"
	"github.com/sensegraph/sensegraph/graph/rdf"
)

// turtleParser reads Turtle and TriG.
type turtleParser struct {
	syntax.Triples[rdf.Term]
	doc     *reading
	graph   rdf.Term
	inGraph bool // between braces
}

func readTurtle(r *reading) error {
	p := &turtleParser{doc: r}
	p.Triples = syntax.Triples[rdf.Term]{
		Parser: syntax.NewParser(r.source, syntax.Turtle),
		Verb:   func() (rdf.Term, bool) { verb := p.ReadPredicate(); return verb, verb != "" },
		Link:   func(iri rdf.Term) rdf.Term { return iri },
		Emit:   func(s, verb, o rdf.Term) { r.emit(rdf.Quad{S: s, P: verb, O: o, G: p.graph}) },
	}
	p.Base, p.AllowRelative = r.Base, r.AllowRelative
	for p.Next(); p.Kind != syntax.EOF; {
		if !r.statement(p.statement) {
			p.skipStatement()
		}
	}
	if p.inGraph {
		r.statement(func() { p.Unexpected("`}`") })
	}
	return nil
}

// statement reads a directive, the triples of one subject, or the start or end of a graph.
func (p *turtleParser) statement() {
	mayOpen := p.doc.graphs && !p.inGraph
	switch {
	case p.inGraph && p.Accept("}"):
		p.graph, p.inGraph = "", false
	case !p.inGraph && p.directive():
	case mayOpen && p.Is("{"):
		p.openGraph("")
	default:
		keyword := mayOpen && p.Accept("GRAPH")
		if !p.AtIRI() && p.Kind != syntax.Blank && !p.Is("[") && !p.Is("(") {
			p.Unexpected("a subject")
		}
		list := p.Is("(")
		subject, described := p.ReadNode("a subject")
		if mayOpen && !list && !described && p.Is("{") {
			p.openGraph(subject)
			return
		} else if keyword {
			p.Unexpected("a graph's name and `{`")
		}
		p.ReadProperties(subject, described && !list)
		if !p.inGraph || !p.Is("}") {
			p.Expect(".")
		}
	}
}

func (p *turtleParser) openGraph(name rdf.Term) {
	p.graph, p.inGraph = name, true
	p.Next()
}

func (p *turtleParser) directive() bool {
	dotted := p.Kind == syntax.At
	switch {
	case dotted && p.Text == "@base", p.Is("BASE"):
		p.Next()
		p.ReadBase()
	case dotted && p.Text == "@prefix", p.Is("PREFIX"):
		p.Next()
		if prefix := p.ReadPrefix(); p.doc.OnPrefix != nil {
			p.doc.OnPrefix(prefix, p.Prefixes[prefix])
		}
	default:
		return false
	}
	if dotted {
		p.Expect(".")
	}
	return true
}

// skipStatement moves past the next full stop, or to the end of the graph. A bad graph is skipped whole,
// so that its triples do not land in another.
func (p *turtleParser) skipStatement() {
	p.Depth = 0
	for braces := 0; p.Kind != syntax.EOF && (!p.inGraph || !p.Is("}")); {
		if p.Is("{") && !p.inGraph {
			braces++
		}
		last := p.Is(".") || p.Kind == syntax.Bad && strings.HasSuffix(strings.TrimSpace(p.Source()), ".")
		if p.Kind == syntax.Bad && !p.inGraph && strings.HasSuffix(strings.TrimSpace(p.Source()), "{") {
			braces++
		} else if p.Is("}") {
			braces, last = max(braces-1, 0), true
		}
		if p.Next(); last && braces == 0 {
			return
		}
	}
}
