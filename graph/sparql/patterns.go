package sparql

import (
	"math"
	"slices"
)

// scope is what is known, when a pattern is compiled, of the row that it will be given.
type scope struct {
	certain, maybe varSet
	fixed          varSet   // those that an enclosing EXISTS treats as constants
	graph          variable // holds the active graph inside GRAPH
}

func (s scope) after(p pattern) scope {
	u := p.vars()
	s.certain, s.maybe = s.certain.or(u.certain), s.maybe.or(u.possible)
	return s
}

// compile makes the step that joins the current row with a pattern's solutions.
func (e *evaluation) compile(p pattern, s scope, next step) step {
	e.spend(16)
	e.hold(1024)
	switch p := p.(type) {
	case *triple:
		return e.newScan(p, s.graph, next).run
	case *group:
		return e.group(p, nil, s, next)
	case *union:
		return e.union(p, s, next)
	case *inGraph:
		return e.inGraph(p, s, next)
	case *values:
		return e.join(p.columns, s, next, func() *table { return e.values(p) })
	case *subquery:
		return e.eachGraph(s, e.join(p.columns, s, next, func() *table { return e.solve(p.body, scope{graph: s.graph}, math.MaxInt) }))
	case *closure:
		return e.eachGraph(s, e.closure(p, s, next))
	case *optional:
		return e.eachGraph(s, e.optional(p, s, next))
	case *minus:
		return e.eachGraph(s, e.minus(p, s, next))
	}
	b := p.(*bind)
	value := e.identify(b.value, s)
	return e.eachGraph(s, func() bool { return e.unify(b.v, value(), next) })
}

// group compiles a group, followed by conditions that also see the bindings from outside it.
func (e *evaluation) group(g *group, conditions []*expr, s scope, next step) step {
	hidden := g.sensitive.and(s.maybe).without(s.fixed)
	if hidden.empty() {
		return e.sequence(g, slices.Concat(g.filters, conditions), s, next)
	}
	next = e.filter(conditions, s.after(g), next)
	variables := hidden.list()
	var saved []id
	restored := e.merger(variables, next)
	s.certain, s.maybe = s.certain.without(hidden), s.maybe.without(hidden)
	body := e.sequence(g, g.filters, s, func() bool { return restored(saved) })
	return func() bool {
		saved = e.gather(saved, variables)
		for _, v := range variables {
			e.row[v] = unbound
		}
		more := body()
		for i, v := range variables {
			e.row[v] = saved[i]
		}
		return more
	}
}

// sequence compiles a group's parts in their planned order, with each filter as early as its variables allow.
func (e *evaluation) sequence(g *group, filters []*expr, s scope, next step) step {
	parts := e.plan(g, filters, s)
	var from func(i int, s scope, filters []*expr) step
	from = func(i int, s scope, filters []*expr) step {
		if i == len(parts) {
			return e.filter(filters, s, next)
		}
		var ready, waiting []*expr
		for _, f := range filters {
			if e.spend(1); !f.late && f.mentioned.and(g.possible).without(s.certain).empty() {
				ready = append(ready, f)
			} else {
				waiting = append(waiting, f)
			}
		}
		return e.filter(ready, s, e.compile(parts[i], s, from(i+1, s.after(parts[i]), waiting)))
	}
	return from(0, s, filters)
}

func (e *evaluation) filter(conditions []*expr, s scope, next step) step {
	for _, condition := range slices.Backward(conditions) {
		test, then := e.remembered(condition, e.test(condition, s)), next
		if next = func() bool { return test() != yes || then() }; condition.late {
			next = e.eachGraph(s, next)
		}
	}
	return next
}

// remembered makes a function of one variable run once for each stored term, when it has run often enough to pay for the table.
func (e *evaluation) remembered(x *expr, test func() truth) func() truth {
	variables := x.mentioned.list()
	if len(variables) != 1 || x.late || !slices.ContainsFunc(x.args, func(arg *expr) bool { return arg.op != "" }) && x.op != "REGEX" && x.op != "IN" {
		return test
	}
	var known []truth
	calls := 0
	return func() truth {
		term := e.row[variables[0]]
		if calls++; calls == 256+int(e.stored)/256 {
			e.hold(int(e.stored))
			known = make([]truth, e.stored)
		}
		if int(term) >= len(known) {
			return test()
		} else if known[term] == unknown {
			known[term] = truthOf(test() == yes)
		}
		return known[term]
	}
}

func (e *evaluation) union(u *union, s scope, next step) step {
	var branches []step
	for _, branch := range u.branches {
		branches = append(branches, e.compile(branch, s, next))
	}
	return func() bool {
		e.spend(len(branches))
		for _, branch := range branches {
			if !branch() {
				return false
			}
		}
		return true
	}
}

func (e *evaluation) optional(o *optional, s scope, next step) step {
	matched := false
	body := e.group(o.body, o.conditions, s, func() bool {
		matched = true
		return next()
	})
	return func() bool {
		matched = false
		return body() && (matched || next())
	}
}

func stop() bool { return false }

func (e *evaluation) minus(m *minus, s scope, next step) step {
	// With a variable that both sides always bind, any match removes the row.
	if !m.body.certain.and(s.certain).without(s.fixed).empty() {
		unmatched := e.group(m.body, nil, s, stop)
		return func() bool { return !unmatched() || next() }
	}
	columns := m.body.possible.and(s.maybe).list()
	right := e.cached(columns, s, func() *table {
		outer := slices.Clone(e.row)
		defer copy(e.row, outer)
		for _, v := range m.mentioned.list() {
			e.row[v] = unbound
		}
		return e.solve(&selection{where: m.body, after: newGroup(), projected: columns, distinct: true, limit: math.MaxInt}, scope{graph: s.graph}, math.MaxInt)
	})
	disjoint := func(row []id) bool {
		for c, v := range columns {
			if row[c] != unbound && e.row[v] != unbound {
				return false
			}
		}
		return true
	}
	return func() bool { return !right().compatible(e, disjoint) || next() }
}

func (e *evaluation) values(v *values) *table {
	e.hold(4 * len(v.cells))
	t := &table{width: len(v.columns), rows: v.rows, cells: make([]id, len(v.cells))}
	for i, term := range v.cells {
		t.cells[i] = e.id(term)
	}
	return t
}

// cached builds a table when it is first needed, once for each active graph.
func (e *evaluation) cached(columns []variable, s scope, build func() *table) func() *joinTable {
	tables := map[id]*joinTable{}
	return func() *joinTable {
		graph := e.row[s.graph]
		if tables[graph] == nil {
			tables[graph] = e.newJoinTable(build(), columns, s.maybe)
		}
		return tables[graph]
	}
}

func (e *evaluation) join(columns []variable, s scope, next step, build func() *table) step {
	right, merge := e.cached(columns, s, build), e.merger(columns, next)
	return func() bool { return right().compatible(e, merge) }
}

// merger makes a function that adds values to the row, unless they conflict with it, and runs next.
func (e *evaluation) merger(columns []variable, next step) func(values []id) bool {
	var before []id
	return func(values []id) bool {
		before = e.gather(before, columns)
		for c, held := range before {
			if held != values[c] && held != unbound && values[c] != unbound {
				return true
			}
		}
		for c, v := range columns {
			e.row[v] = max(before[c], values[c])
		}
		more := next()
		for c, v := range columns {
			e.row[v] = before[c]
		}
		return more
	}
}
