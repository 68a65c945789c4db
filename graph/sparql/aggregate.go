package sparql

import "github.com/sensegraph/sensegraph/graph/rdf"

// accumulator computes one aggregate for every group.
type accumulator struct {
	add    func(group int)
	result func(group int) rdf.Value
}

// aggregate groups the solutions, then runs next for each group with its keys and aggregates bound.
func (e *evaluation) aggregate(q *selection, s scope, next step) {
	groups := newRowSet(len(q.keys))
	columns := append([]variable{}, q.keys...)
	var accumulators []accumulator
	for _, a := range q.aggregates {
		accumulators, columns = append(accumulators, e.accumulator(a, s.after(q.where))), append(columns, a.result)
	}
	if q.keys == nil { // there is one group even if there are no solutions
		groups.add(e)
	}
	var row []id
	e.compile(q.where, s, func() bool {
		group := 0
		if q.keys != nil {
			row = e.gather(row, q.keys)
			group, _ = groups.add(e, row...)
		}
		for _, a := range accumulators {
			a.add(group)
		}
		return true
	})()
	emit := e.merger(columns, next)
	for group := range groups.rows {
		e.spend(1)
		row = append(row[:0], groups.row(group)...)
		for _, a := range accumulators {
			row = append(row, e.id(termOf(a.result(group))))
		}
		if !emit(row) {
			return
		}
	}
}

// states holds a T for each group, zero at first.
type states[T any] struct{ all []T }

func (s *states[T]) of(e *evaluation, group int) *T {
	if group >= len(s.all) {
		s.all = grow(e, s.all, group+1-len(s.all))[:group+1]
	}
	return &s.all[group]
}

func (e *evaluation) accumulator(a *aggregate, s scope) accumulator {
	argument := func() rdf.Value { return rdf.Value{} }
	if a.argument != nil {
		argument = e.expression(a.argument, s)
	}
	var acc accumulator
	switch a.name {
	case "COUNT":
		acc = e.count(a.argument, argument)
	case "SUM", "AVG":
		acc = e.sum(argument, a.name == "AVG")
	case "GROUP_CONCAT":
		acc = e.groupConcat(argument, a.separator)
	default:
		acc = e.pick(argument, a.name)
	}
	if !a.distinct {
		return acc
	}
	identify := func() id { return unbound }
	if a.argument != nil {
		identify = e.identify(a.argument, s)
	}
	seen := newRowSet(len(a.all) + 2)
	var row []id
	return accumulator{result: acc.result, add: func(group int) {
		row = append(e.gather(row, a.all), id(group), identify())
		if _, added := seen.add(e, row...); added {
			acc.add(group)
		}
	}}
}

func (e *evaluation) count(x *expr, argument func() rdf.Value) accumulator {
	var counts states[int]
	return accumulator{
		add: func(group int) {
			if x == nil || e.row[x.v] != unbound || x.v == 0 && argument().Class != rdf.ClassNone {
				*counts.of(e, group)++
			}
		},
		result: func(group int) rdf.Value { return integer(*counts.of(e, group)) },
	}
}

func (e *evaluation) sum(argument func() rdf.Value, average bool) accumulator {
	var totals states[total]
	return accumulator{
		add: func(group int) { totals.of(e, group).add(e, argument()) },
		result: func(group int) rdf.Value {
			t := totals.of(e, group)
			if average && t.count > 0 {
				return e.arithmetic('/', t.value(e), integer(t.count))
			}
			return t.value(e)
		},
	}
}

// pick is MIN, MAX or SAMPLE, which pass over unbound values.
func (e *evaluation) pick(argument func() rdf.Value, name string) accumulator {
	var picked states[rdf.Value]
	return accumulator{
		add: func(group int) {
			v, held := argument(), picked.of(e, group)
			if v.Class != rdf.ClassNone && (held.Class == rdf.ClassNone || name == "MIN" && v.Order(*held) < 0 || name == "MAX" && v.Order(*held) > 0) {
				e.hold(len(v.Term) - len(held.Term))
				*held = v
			}
		},
		result: func(group int) rdf.Value { return *picked.of(e, group) },
	}
}

func (e *evaluation) groupConcat(argument func() rdf.Value, separator string) accumulator {
	var texts states[[]byte]
	return accumulator{
		add: func(group int) {
			if v, joined := argument(), texts.of(e, group); v.Class != rdf.ClassNone {
				text := termOf(v).Value()
				*joined = append(append(grow(e, *joined, len(separator)+len(text)), separator...), text...)
			}
		},
		result: func(group int) rdf.Value {
			joined := *texts.of(e, group)
			return text(string(joined[min(len(separator), len(joined)):]))
		},
	}
}
