package sparql

import (
	"slices"

	"github.com/sensegraph/sensegraph/graph/internal/syntax"
	"github.com/sensegraph/sensegraph/graph/rdf"
)

func (p *parser) group() *group {
	g, filters := p.openGroup()
	g.filter(filters)
	return g
}

// openGroup reads a pattern in braces, and leaves its filters for the caller to place.
func (p *parser) openGroup() (g *group, filters []*expr) {
	p.Enter()
	defer p.Leave()
	p.Expect("{")
	p.newBlock()
	g = newGroup()
	if p.Accept("SELECT") {
		p.add(g, p.subquery())
		p.Expect("}")
		return g, nil
	}
	reader := p.triples(true, func(s rdf.Term, verb *path, o rdf.Term) {
		p.addPath(g, p.matched(p.node(s)), verb, p.matched(p.node(o)))
	})
	for separated := true; !p.Accept("}"); {
		switch {
		case p.Accept("FILTER"):
			block := p.block
			filters = appendConjuncts(filters, p.collecting(nil, p.constraint))
			p.block = block
		case p.otherPart(g):
			p.newBlock()
		case !separated:
			p.Unexpected("`.` or `}`")
		default:
			p.notice()
			reader.ReadProperties(reader.ReadNode("a pattern or `}`"))
			separated = p.Accept(".")
			continue
		}
		p.Accept(".")
		separated = true
	}
	return g, filters
}

func (p *parser) newBlock() {
	p.count()
	p.block = p.parts
}

// appendConjuncts splits a && b, so that each can run as soon as its own variables are bound.
func appendConjuncts(filters []*expr, x *expr) []*expr {
	if x.op != "&&" {
		return append(filters, x)
	}
	return appendConjuncts(appendConjuncts(filters, x.args[0]), x.args[1])
}

func (p *parser) add(g *group, part pattern) {
	if p.count(); len(g.parts) == maxGroupParts {
		p.Failf("a group has more patterns than the limit of %d", maxGroupParts)
	}
	g.add(part)
}

func (p *parser) addBind(g *group, b *bind) {
	if g.possible.has(b.v) {
		p.Failf("%s is already in use, so AS cannot set it", p.query.names[b.v])
	}
	p.add(g, b)
}

// otherPart reads any part of a group but triples and filters, and reports whether one was next.
func (p *parser) otherPart(g *group) bool {
	switch {
	case p.Is("{"):
		branches := []pattern{p.group()}
		for p.Accept("UNION") {
			branches = append(branches, p.group())
		}
		p.add(g, newUnion(branches))
	case p.Accept("OPTIONAL"):
		body, conditions := p.openGroup()
		p.add(g, &optional{usage{possible: body.possible, mentioned: body.mentioned.or(call("", conditions...).mentioned)}, body, conditions})
	case p.Accept("MINUS"):
		body := p.group()
		p.add(g, &minus{usage{mentioned: body.mentioned}, body})
	case p.Accept("GRAPH"):
		name, body := p.variableOrIRI(), p.group()
		own := setOf(name.v)
		p.add(g, &inGraph{usage{body.certain.or(own), body.possible.or(own), body.mentioned.or(own)}, name, p.fresh(), body})
	case p.Accept("BIND"):
		p.Expect("(")
		p.addBind(g, p.alias(p.collecting(nil, p.expression)))
	case p.Accept("VALUES"):
		p.add(g, p.values())
	case p.Is("SERVICE"):
		p.Failf("SERVICE is not supported, since a query never contacts another host: import the data instead")
	default:
		return false
	}
	return true
}

func (p *parser) subquery() *subquery {
	outer := p.variables
	p.variables = map[rdf.Term]variable{}
	s := &subquery{body: p.selectQuery(false)}
	p.variables = outer
	for _, inner := range s.body.projected {
		v := p.node(rdf.Term(p.query.names[inner])).v
		if s.columns = append(s.columns, v); s.body.where.certain.has(inner) && (!s.body.grouped || slices.Contains(s.body.keys, inner)) {
			s.certain = s.certain.or(setOf(v))
		}
	}
	s.possible, s.mentioned = setOf(s.columns...), setOf(s.columns...)
	return s
}

func (p *parser) values() *values {
	v := &values{}
	bracketed := p.Accept("(")
	for bracketed && !p.Accept(")") || !bracketed && v.columns == nil {
		if p.Kind == syntax.Variable && slices.Contains(v.columns, p.variables[rdf.Term(p.Text)]) {
			p.Failf("%s is listed twice", p.Text)
		}
		v.columns = append(v.columns, p.variable())
	}
	v.usage = binding(v.columns...)
	for p.Expect("{"); !p.Accept("}"); v.rows++ {
		if bracketed {
			p.Expect("(")
		}
		for _, column := range v.columns {
			if p.Accept("UNDEF") {
				v.cells, v.certain = append(v.cells, ""), v.certain.without(setOf(column))
			} else {
				v.cells = append(v.cells, p.constant("an IRI, a literal or UNDEF"))
			}
		}
		if bracketed {
			p.Expect(")")
		}
	}
	return v
}

func (p *parser) constant(wanted string) (t rdf.Term) {
	if p.Kind != syntax.Variable && p.Kind != syntax.Blank {
		t = p.ReadTerm()
	}
	if t == "" {
		p.Unexpected(wanted)
	}
	return t
}
