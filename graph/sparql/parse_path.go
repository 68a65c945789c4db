package sparql

import (
	"github.com/sensegraph/sensegraph/graph/internal/syntax"
	"github.com/sensegraph/sensegraph/graph/rdf"
)

// path is a predicate, a variable, or one of the operators | / ^ ! * + ? applied to args.
type path struct {
	term rdf.Term
	op   string
	args []*path
}

func link(t rdf.Term) *path { return &path{term: t} }

func (p *parser) triples(paths bool, emit func(s rdf.Term, verb *path, o rdf.Term)) *syntax.Triples[*path] {
	verb := func() (*path, bool) {
		switch predicate := p.AtIRI() || p.Kind == syntax.Word && p.Text == "a"; {
		case p.Kind == syntax.Variable:
			p.notice()
			return link(p.ReadTerm()), true
		case paths && (predicate || p.Is("(") || p.Is("^") || p.Is("!")):
			return p.path(), true
		case predicate:
			return p.link(), true
		}
		return nil, false
	}
	return &syntax.Triples[*path]{Parser: p.Parser, Verb: verb, Link: link, Emit: emit}
}

func (p *parser) link() *path {
	iri := p.ReadPredicate()
	if p.count(); iri == "" {
		p.Unexpected("a predicate")
	}
	return link(iri)
}

func (p *parser) path() *path {
	return p.pathList("|", func() *path { return p.pathList("/", func() *path { return p.inverse(p.pathElement) }) })
}

func (p *parser) pathList(op string, item func() *path) *path {
	first := item()
	if !p.Is(op) {
		return first
	}
	list := &path{op: op, args: []*path{first}}
	for p.Accept(op) {
		list.args = append(list.args, item())
	}
	return list
}

func (p *parser) inverse(item func() *path) *path {
	if p.Accept("^") {
		return &path{op: "^", args: []*path{item()}}
	}
	return item()
}

func (p *parser) pathElement() (element *path) {
	p.Enter()
	defer p.Leave()
	switch {
	case p.Accept("("):
		element = p.path()
		p.Expect(")")
	case p.Accept("!"):
		element = &path{op: "!"}
		if !p.Accept("(") {
			element.args = append(element.args, p.inverse(p.link))
			break
		}
		for more := !p.Is(")"); more; more = p.Accept("|") {
			element.args = append(element.args, p.inverse(p.link))
		}
		p.Expect(")")
	default:
		element = p.link()
	}
	if op := p.Text; p.Accept("*") || p.Accept("+") || p.Accept("?") {
		return &path{op: op, args: []*path{element}}
	}
	return element
}

// addPath turns a path into triples, unions and closures, which the planner then orders like any others.
func (p *parser) addPath(g *group, from node, x *path, to node) {
	switch x.op {
	case "":
		p.add(g, newTriple(from, p.node(x.term), to))
	case "^":
		p.addPath(g, to, x.args[0], from)
	case "/":
		for _, step := range x.args[:len(x.args)-1] {
			via := node{v: p.fresh()}
			p.addPath(g, from, step, via)
			from = via
		}
		p.addPath(g, from, x.args[len(x.args)-1], to)
	case "|":
		var branches []pattern
		for _, branch := range x.args {
			branches = append(branches, p.pathGroup(from, branch, to))
		}
		p.add(g, newUnion(branches))
	case "!":
		p.add(g, p.negated(from, x.args, to))
	default:
		c := &closure{usage: binding(from.v, to.v), from: from, to: to, tail: p.fresh(), head: p.fresh(), zero: x.op != "+", many: x.op != "?"}
		c.step = p.pathGroup(node{v: c.tail}, x.args[0], node{v: c.head})
		p.add(g, c)
	}
}

func (p *parser) pathGroup(from node, x *path, to node) *group {
	g := newGroup()
	p.addPath(g, from, x, to)
	return g
}

func (p *parser) negated(from node, excluded []*path, to node) pattern {
	verb := node{v: p.fresh()}
	forward, backward := newTriple(from, verb, to), newTriple(to, verb, from)
	for _, x := range excluded {
		if x.op == "^" {
			backward.except = append(backward.except, x.args[0].term)
		} else {
			forward.except = append(forward.except, x.term)
		}
	}
	switch {
	case backward.except == nil:
		return forward
	case forward.except == nil:
		return backward
	}
	return newUnion([]pattern{forward, backward})
}
