package sparql

import "github.com/sensegraph/sensegraph/graph/rdf"

// variable is an index into the row. 0 is no variable.
type variable int

// varSet is a set of variables.
type varSet [maxVariables / 64]uint64

func setOf(variables ...variable) (s varSet) {
	for _, v := range variables {
		s[v/64] |= 1 << (v % 64)
	}
	s[0] &^= 1
	return s
}

func (s *varSet) has(v variable) bool { return s[v/64]>>(v%64)&1 == 1 }
func (s varSet) empty() bool          { return s == varSet{} }

func (s varSet) or(t varSet) varSet {
	for i := range s {
		s[i] |= t[i]
	}
	return s
}

func (s varSet) without(t varSet) varSet {
	for i := range s {
		s[i] &^= t[i]
	}
	return s
}

func (s varSet) and(t varSet) varSet { return s.without(s.without(t)) }

func (s varSet) list() (variables []variable) {
	for i, word := range s {
		for v := variable(i * 64); word != 0; v, word = v+1, word>>1 {
			if word&1 == 1 {
				variables = append(variables, v)
			}
		}
	}
	return variables
}

// node is a variable or a constant.
type node struct {
	v    variable
	term rdf.Term
}

// pattern is a graph pattern: one of the types below.
type pattern interface{ vars() *usage }

// usage says what a pattern does with variables.
type usage struct {
	certain   varSet // bound in every solution
	possible  varSet // bound in some
	mentioned varSet // these, and those that it only reads
}

func (u *usage) vars() *usage { return u }

func binding(variables ...variable) usage {
	s := setOf(variables...)
	return usage{s, s, s}
}

type (
	triple struct {
		usage
		nodes  [3]node
		except []rdf.Term // predicates that do not match, for a negated path
	}
	// closure is a path with *, + or ?. step leads from tail to head.
	closure struct {
		usage
		from, to   node
		tail, head variable
		step       pattern
		zero, many bool
	}
	group struct {
		usage
		parts   []pattern
		filters []*expr
		// sensitive holds the variables that a filter, OPTIONAL, MINUS or BIND reads when they may be unbound.
		// Bindings from outside the group would change its meaning there, so they are hidden while it runs.
		sensitive varSet
	}
	union struct {
		usage
		branches []pattern
	}
	optional struct {
		usage
		body       *group
		conditions []*expr
	}
	minus struct {
		usage
		body *group
	}
	inGraph struct {
		usage
		name   node
		active variable // holds the graph, which the body cannot see under its name
		body   *group
	}
	bind struct {
		usage
		v     variable
		value *expr
	}
	values struct {
		usage
		columns []variable
		rows    int
		cells   []rdf.Term
	}
	subquery struct {
		usage
		columns []variable // the outer variables for those that the body projects
		body    *selection
	}
)

// selection is a pattern with its solution modifiers.
type selection struct {
	where         *group
	grouped       bool
	keys          []variable
	aggregates    []*aggregate
	after         *group // HAVING, VALUES and the SELECT expressions, applied to each group or solution
	order         []ordering
	projected     []variable
	distinct      bool
	offset, limit int
}

type ordering struct {
	key        *expr
	descending bool
}

type aggregate struct {
	result    variable
	name      string
	argument  *expr      // nil for COUNT(*)
	all       []variable // what * stands for
	distinct  bool
	separator string
}

// expr is a variable or constant if op is empty, or else an operator, keyword or <IRI> applied to args.
type expr struct {
	node
	op        string
	args      []*expr
	exists    *group
	mentioned varSet
	late      bool // it is random or reads the graph, so it is not run ahead of the joins around it
}

func leaf(n node) *expr { return &expr{node: n, mentioned: setOf(n.v)} }

func call(op string, args ...*expr) *expr {
	x := &expr{op: op, args: args, late: op == "RAND" || op == "UUID" || op == "STRUUID" || op == "BNODE"}
	for _, arg := range args {
		x.mentioned, x.late = x.mentioned.or(arg.mentioned), x.late || arg.late
	}
	return x
}

func newTriple(s, p, o node) *triple {
	return &triple{usage: binding(s.v, p.v, o.v), nodes: [3]node{s, p, o}}
}

func newBind(v variable, value *expr) *bind {
	return &bind{usage{possible: setOf(v), mentioned: setOf(v).or(value.mentioned)}, v, value}
}

func newUnion(branches []pattern) *union {
	u := &union{*branches[0].vars(), branches}
	for _, branch := range branches {
		b := branch.vars()
		u.usage = usage{u.certain.and(b.certain), u.possible.or(b.possible), u.mentioned.or(b.mentioned)}
	}
	return u
}

func newGroup(parts ...pattern) *group {
	g := &group{}
	for _, part := range parts {
		g.add(part)
	}
	return g
}

func (g *group) add(part pattern) {
	u := part.vars()
	if !commutes(part) {
		g.sensitive = g.sensitive.or(u.mentioned.without(g.certain))
	}
	g.parts = append(g.parts, part)
	g.usage = usage{g.certain.or(u.certain), g.possible.or(u.possible), g.mentioned.or(u.mentioned)}
}

// filter adds conditions, once all the parts are in.
func (g *group) filter(conditions []*expr) {
	for _, condition := range conditions {
		g.sensitive = g.sensitive.or(condition.mentioned.without(g.certain))
		g.mentioned = g.mentioned.or(condition.mentioned)
	}
	g.filters = append(g.filters, conditions...)
}

// commutes reports whether a part is simply joined with its neighbours, so that their order is free.
func commutes(part pattern) bool {
	switch part.(type) {
	case *optional, *minus, *bind:
		return false
	}
	return true
}
