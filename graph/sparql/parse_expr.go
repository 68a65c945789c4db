package sparql

import (
	"slices"
	"strings"

	"github.com/sensegraph/sensegraph/graph/internal/syntax"
	"github.com/sensegraph/sensegraph/graph/rdf"
)

// collecting reads an expression whose aggregates go to s, or are refused if s is nil.
func (p *parser) collecting(s *selection, read func() *expr) *expr {
	defer func(outer *selection) { p.collector = outer }(p.collector)
	p.collector = s
	return read()
}

// constraint reads a bracketed expression or a call.
func (p *parser) constraint() *expr {
	if !p.atCondition() {
		p.Unexpected("`(` or a function")
	}
	bare := p.AtIRI() || p.Is("true") || p.Is("false")
	x := p.primary()
	if bare && x.op == "" {
		p.Unexpected("`(`")
	}
	return x
}

func (p *parser) expression() *expr {
	p.Enter()
	defer p.Leave()
	return p.chain(func() *expr { return p.chain(p.comparison, "&&") }, "||")
}

// chain reads operands between operators that group to the left.
func (p *parser) chain(operand func() *expr, operators ...string) *expr {
	x := operand()
	for slices.ContainsFunc(operators, p.Is) {
		op := p.Text
		p.Next()
		x = call(op, x, operand())
	}
	return x
}

func (p *parser) comparison() *expr {
	x := p.sum()
	switch op := p.Text; {
	case slices.ContainsFunc([]string{"=", "!=", "<", ">", "<=", ">="}, p.Accept):
		return call(op, x, p.sum())
	case p.Accept("IN"):
		return call("IN", append([]*expr{x}, p.arguments()...)...)
	case p.Accept("NOT"):
		p.Expect("IN")
		return call("!", call("IN", append([]*expr{x}, p.arguments()...)...))
	}
	return x
}

func (p *parser) sum() *expr {
	product := func() *expr { return p.chain(p.unary, "*", "/") }
	for x := product(); ; {
		switch op := p.Text; {
		case p.Accept("+"), p.Accept("-"):
			x = call(op, x, product())
		case p.Kind.Datatype() != "" && (op[0] == '+' || op[0] == '-'): // in `?a -1` the number has taken the sign
			x = call("+", x, product())
		default:
			return x
		}
	}
}

func (p *parser) unary() *expr {
	switch op := p.Text; {
	case p.Accept("!"):
		return call(op, p.primary())
	case p.Accept("+"), p.Accept("-"):
		return call("unary"+op, p.primary())
	}
	return p.primary()
}

func (p *parser) primary() *expr {
	switch p.count(); {
	case p.Accept("("):
		x := p.expression()
		p.Expect(")")
		return x
	case p.Kind == syntax.Variable:
		return leaf(p.node(p.ReadTerm()))
	case p.Kind == syntax.Word && !p.Is("true") && !p.Is("false"):
		return p.builtin()
	}
	t := p.constant("an expression")
	if t.Kind() == rdf.KindIRI && p.Is("(") {
		return call(string(t), p.arguments()...)
	}
	return leaf(node{term: t})
}

func (p *parser) arguments() (args []*expr) {
	p.Expect("(")
	for more := !p.Is(")"); more; more = p.Accept(",") {
		args = append(args, p.expression())
	}
	p.Expect(")")
	return args
}

func (p *parser) builtin() *expr {
	name := strings.ToUpper(p.Text)
	switch name {
	case "COUNT", "SUM", "AVG", "MIN", "MAX", "SAMPLE", "GROUP_CONCAT":
		return p.aggregate(name)
	case "NOT":
		if p.Next(); !p.Is("EXISTS") {
			p.Unexpected("EXISTS")
		}
		return call("!", p.builtin())
	case "EXISTS":
		p.Next()
		body := p.group()
		return &expr{op: name, exists: body, mentioned: body.mentioned, late: true}
	}
	f, known := functions()[name]
	if !known {
		p.Failf("there is no function %.60s", p.Text)
	}
	p.Next()
	args := p.arguments()
	if len(args) < f.least || len(args) > f.most {
		p.Failf("%s cannot take %d arguments", name, len(args))
	} else if name == "BOUND" && args[0].v == 0 {
		p.Failf("BOUND takes a variable")
	}
	return call(name, args...)
}

// aggregate reads an aggregate and returns the variable that will hold its result.
func (p *parser) aggregate(name string) *expr {
	if p.collector == nil {
		p.Failf("%s is allowed only in SELECT, HAVING and ORDER BY, outside other aggregates", name)
	}
	p.Next()
	p.Expect("(")
	a := &aggregate{result: p.fresh(), name: name, distinct: p.Accept("DISTINCT"), separator: " "}
	if name != "COUNT" || !p.Accept("*") {
		a.argument = p.collecting(nil, p.expression)
	}
	if name == "GROUP_CONCAT" && p.Accept(";") {
		p.Expect("SEPARATOR")
		if p.Expect("="); p.Kind != syntax.String {
			p.Unexpected("a string")
		}
		a.separator = p.ReadTerm().Value()
	}
	p.Expect(")")
	p.collector.aggregates = append(p.collector.aggregates, a)
	return leaf(node{v: a.result})
}
