package sparql

import (
	"math"
	"slices"
	"strconv"

	"github.com/sensegraph/sensegraph/graph/internal/syntax"
	"github.com/sensegraph/sensegraph/graph/rdf"
)

type parser struct {
	*syntax.Parser
	query     *Query
	variables map[rdf.Term]variable // those of the current query or subquery
	block     int                   // numbers the runs of triples, to each of which its blank nodes belong
	blocks    map[rdf.Term]int
	parts     int
	collector *selection // takes aggregates; nil where they are not allowed
}

// Parse reads a query, which may use the prefixes given without declaring them.
// Relative IRIs are resolved against base, or kept as written if that is empty.
func Parse(text, base string, prefixes rdf.Prefixes) (q *Query, err error) {
	defer syntax.Catch(&err)
	if len(text) > MaxQueryBytes {
		exceeded("%d MiB of text", MaxQueryBytes>>20)
	}
	p := &parser{Parser: syntax.NewStringParser(text, syntax.SPARQL), variables: map[rdf.Term]variable{}, blocks: map[rdf.Term]int{}}
	p.Base, p.Predeclared, p.AllowRelative = base, prefixes, true
	p.query = &Query{prefixes: [2]rdf.Prefixes{prefixes, p.Prefixes}, names: make([]string, 1, 8)}
	for p.Next(); p.Is("BASE") || p.Is("PREFIX"); {
		if p.Accept("BASE") {
			p.ReadBase()
		} else {
			p.Next()
			p.ReadPrefix()
		}
	}
	p.query.base = p.Base
	if p.form(); p.Kind != syntax.EOF {
		p.Unexpected("the end of the query")
	}
	return p.query, nil
}

func (p *parser) form() {
	q := p.query
	switch {
	case p.Accept("SELECT"):
		q.body = p.selectQuery(true)
	case p.Accept("ASK"):
		p.datasets()
		q.Form, q.body = Ask, p.modifiers(&selection{where: p.where()}, nil)
		q.body.limit, q.body.order = min(q.body.limit, 1), nil
	case p.Accept("CONSTRUCT"):
		p.construct()
	case p.Accept("DESCRIBE"):
		p.describe()
	case slices.ContainsFunc([]string{"INSERT", "DELETE", "LOAD", "CLEAR", "CREATE", "DROP", "COPY", "MOVE", "ADD", "WITH"}, p.Is):
		p.Failf("SPARQL Update is not supported: write with the Graph Store Protocol or an import")
	default:
		p.Unexpected("SELECT, ASK, CONSTRUCT or DESCRIBE")
	}
}

func (p *parser) construct() {
	q := p.query
	var where *group
	if p.Is("{") {
		q.template = p.template()
		p.datasets()
		where = p.where()
	} else {
		p.datasets()
		p.Expect("WHERE")
		q.template, where = p.template(), newGroup()
		for _, t := range q.template {
			p.add(where, newTriple(p.matched(t[0]), t[1], p.matched(t[2])))
		}
	}
	q.Form, q.body = Construct, p.modifiers(&selection{where: where}, nil)
	q.body.projected = p.visible(q.body)
}

func (p *parser) template() (triples [][3]node) {
	reader := p.triples(false, func(s rdf.Term, verb *path, o rdf.Term) {
		p.count()
		triples = append(triples, [3]node{p.node(s), p.node(verb.term), p.node(o)})
	})
	for p.Expect("{"); !p.Accept("}"); {
		if reader.ReadProperties(reader.ReadNode("a subject or `}`")); !p.Is("}") {
			p.Expect(".")
		}
	}
	return triples
}

func (p *parser) describe() {
	q, all := p.query, p.Accept("*")
	for !all && (len(q.described) == 0 || p.AtIRI() || p.Kind == syntax.Variable) {
		q.described = append(q.described, p.variableOrIRI())
	}
	p.datasets()
	where := newGroup()
	if p.Is("WHERE") || p.Is("{") {
		where = p.where()
	}
	q.Form, q.body = Describe, p.modifiers(&selection{where: where}, nil)
	q.body.projected = slices.DeleteFunc(p.visible(q.body), func(v variable) bool { return !all && !slices.Contains(q.described, node{v: v}) })
}

func (p *parser) datasets() {
	for q := p.query; p.Accept("FROM"); {
		if q.Dataset == nil {
			q.Dataset = &Dataset{}
		}
		if p.Accept("NAMED") {
			q.Dataset.Named = append(q.Dataset.Named, p.ReadIRI())
		} else {
			q.Dataset.Default = append(q.Dataset.Default, p.ReadIRI())
		}
	}
}

func (p *parser) where() *group {
	p.Accept("WHERE")
	return p.group()
}

// selectQuery reads what follows SELECT.
func (p *parser) selectQuery(outermost bool) *selection {
	s := &selection{distinct: p.Accept("DISTINCT") || p.Accept("REDUCED")}
	var computed []*bind
	all := p.Accept("*")
	for !all && (len(s.projected) == 0 || p.Kind == syntax.Variable || p.Is("(")) {
		if p.Accept("(") {
			computed = append(computed, p.alias(p.collecting(s, p.expression)))
			s.projected = append(s.projected, computed[len(computed)-1].v)
		} else if v := p.variable(); !slices.Contains(s.projected, v) {
			s.projected = append(s.projected, v)
		}
	}
	if outermost {
		p.datasets()
	}
	s.where = p.where()
	p.modifiers(s, computed)
	if all && s.grouped {
		p.Failf("SELECT * cannot be used with GROUP BY or aggregates")
	} else if all {
		s.projected = p.visible(s)
	}
	for _, v := range s.projected {
		p.checkGrouped(s, leaf(node{v: v}))
	}
	return s
}

// visible lists the variables that * stands for.
func (p *parser) visible(s *selection) []variable {
	return slices.DeleteFunc(s.where.possible.or(s.after.possible).list(), func(v variable) bool { return p.query.names[v] == "" })
}

// checkGrouped fails if x needs a variable that grouping has removed.
func (p *parser) checkGrouped(s *selection, x *expr) {
	if name := p.query.names[x.v]; s.grouped && name != "" && !slices.Contains(s.keys, x.v) && !s.after.possible.has(x.v) {
		p.Failf("%s is neither in GROUP BY nor inside an aggregate", name)
	}
	for _, arg := range x.args {
		p.checkGrouped(s, arg)
	}
}

// modifiers reads all that may follow the pattern, and completes s.
func (p *parser) modifiers(s *selection, computed []*bind) *selection {
	s.after, s.limit = newGroup(), math.MaxInt
	if s.grouped = p.Accept("GROUP"); s.grouped {
		p.groupBy(s)
	}
	var having []*expr
	for more := p.Accept("HAVING"); more; more = p.atCondition() {
		having = append(having, p.collecting(s, p.constraint))
	}
	if p.Accept("ORDER") {
		p.orderBy(s)
	}
	if p.Accept("LIMIT") {
		if s.limit = p.natural(); p.Accept("OFFSET") {
			s.offset = p.natural()
		}
	} else if p.Accept("OFFSET") {
		if s.offset = p.natural(); p.Accept("LIMIT") {
			s.limit = p.natural()
		}
	}
	if having != nil {
		condition := newGroup()
		condition.filters = having
		s.after.add(condition)
	}
	if s.grouped = s.grouped || s.aggregates != nil; p.Accept("VALUES") {
		if s.grouped || having != nil {
			s.after.add(p.values())
		} else {
			s.where = newGroup(p.values(), s.where)
		}
	}
	for _, b := range computed {
		if p.checkGrouped(s, b.value); s.after.possible.has(b.v) || slices.Contains(s.keys, b.v) || !s.grouped && s.where.possible.has(b.v) {
			p.Failf("%s is already in use, so AS cannot set it", p.query.names[b.v])
		}
		s.after.add(b)
	}
	for _, a := range s.aggregates {
		if a.argument == nil && a.distinct {
			a.all = p.visible(s)
		}
	}
	return s
}

func (p *parser) groupBy(s *selection) {
	p.Expect("BY")
	s.where = newGroup(s.where)
	for more := true; more; more = p.atCondition() || p.Kind == syntax.Variable {
		var key *bind
		switch {
		case p.Kind == syntax.Variable:
			s.keys = append(s.keys, p.variable())
			continue
		case !p.Accept("("):
			key = newBind(p.fresh(), p.constraint())
		default:
			value := p.expression()
			if !p.Accept(")") {
				key = p.alias(value)
			} else if key = newBind(p.fresh(), value); value.v != 0 {
				s.keys = append(s.keys, value.v)
				continue
			}
		}
		p.addBind(s.where, key)
		s.keys = append(s.keys, key.v)
	}
}

func (p *parser) orderBy(s *selection) {
	p.Expect("BY")
	for more := true; more; more = p.atCondition() || p.Kind == syntax.Variable {
		o := ordering{descending: p.Is("DESC")}
		if (p.Accept("ASC") || p.Accept("DESC")) && !p.Is("(") {
			p.Unexpected("`(`")
		}
		if p.Kind == syntax.Variable {
			o.key = p.primary()
		} else {
			o.key = p.collecting(s, p.constraint)
		}
		s.order = append(s.order, o)
	}
}

// atCondition reports whether a bracketed expression or a call is next, rather than another clause.
func (p *parser) atCondition() bool {
	return p.Is("(") || p.AtIRI() || p.Kind == syntax.Word && !slices.ContainsFunc([]string{"HAVING", "ORDER", "LIMIT", "OFFSET", "VALUES"}, p.Is)
}

func (p *parser) natural() int {
	if p.Kind != syntax.Integer || p.Text[0] == '+' || p.Text[0] == '-' {
		p.Unexpected("a whole number")
	}
	n, _ := strconv.Atoi(p.Text) // one out of range comes back as the largest
	p.Next()
	return min(n, math.MaxInt/8)
}

// alias reads `AS ?name )`.
func (p *parser) alias(value *expr) *bind {
	p.Expect("AS")
	v := p.variable()
	p.Expect(")")
	return newBind(v, value)
}

func (p *parser) variable() variable {
	if p.count(); p.Kind != syntax.Variable {
		p.Unexpected("a variable")
	}
	return p.node(p.ReadTerm()).v
}

func (p *parser) variableOrIRI() node {
	if p.count(); p.Kind == syntax.Variable {
		return node{v: p.variable()}
	}
	return node{term: p.ReadIRI()}
}

func (p *parser) node(t rdf.Term) node {
	if t[0] != '?' {
		return node{term: t}
	}
	v := p.named(t)
	p.query.names[v] = string(t)
	return node{v: v}
}

// notice numbers the current token if it is a variable, so that * lists variables in the order written.
func (p *parser) notice() {
	if p.Kind == syntax.Variable {
		p.node(rdf.Term(p.Text))
	}
}

func (p *parser) named(t rdf.Term) variable {
	if p.variables[t] == 0 {
		p.variables[t] = p.fresh()
	}
	return p.variables[t]
}

// matched turns a blank node of a pattern into a variable that * leaves out.
func (p *parser) matched(n node) node {
	if n.term.Kind() != rdf.KindBlank {
		return n
	}
	if block, seen := p.blocks[n.term]; seen && block != p.block {
		p.Failf("%s is used in two separate patterns: use a variable", n.term)
	}
	p.blocks[n.term] = p.block
	return node{v: p.named(n.term)}
}

func (p *parser) fresh() variable {
	if len(p.query.names) == maxVariables {
		p.Failf("there are more variables and blank nodes than the limit of %d", maxVariables-1)
	}
	p.query.names = append(p.query.names, "")
	return variable(len(p.query.names) - 1)
}

func (p *parser) count() {
	if p.parts++; p.parts > maxParts {
		p.Failf("there are more patterns and expressions than the limit of %d", maxParts)
	}
}
