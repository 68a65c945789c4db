package sparql

import (
	"math"
	"slices"

	"github.com/sensegraph/sensegraph/graph/store"
)

// The planner's guesses. Costs are in rows read.
const (
	lookupCost        = 3.0  // of starting a scan
	filterSelectivity = 0.4  // the share of rows that a filter keeps
	pathFanOut        = 10.0 // how many more nodes a closure reaches than its first step
	exhaustiveParts   = 10   // up to this many parts, each is tried as the first
)

// plan orders a group's parts. Those between one OPTIONAL, MINUS or BIND and the next are free to move.
func (e *evaluation) plan(g *group, filters []*expr, s scope) []pattern {
	parts := append(pins(g, filters), g.parts...)
	for start, end := 0, 0; start < len(parts); start = end {
		for end = start + 1; end < len(parts) && commutes(parts[start]) && commutes(parts[end]); {
			end++
		}
		if end-start > 1 {
			e.order(parts[start:end], filters, s)
		}
		for _, part := range parts[start:end] {
			s = s.after(part)
		}
	}
	return parts
}

// pins turns filters such as ?x = <iri> and ?x IN (<a>, <b>) into VALUES, so that an index can find their rows.
func pins(g *group, filters []*expr) (tables []pattern) {
	for _, f := range filters {
		if f.op != "=" && f.op != "IN" && f.op != "SAMETERM" {
			continue
		}
		v := f.args[0].v
		pin := &values{usage: binding(v), columns: []variable{v}}
		for _, arg := range f.args[1:] {
			if arg.term != "" && (arg.term[0] == '<' || arg.term[len(arg.term)-1] == '"') { // equal only to itself
				pin.cells = append(pin.cells, arg.term)
			}
		}
		if len(pin.cells) == len(f.args)-1 && g.certain.has(v) && !g.sensitive.has(v) && len(tables) < exhaustiveParts {
			slices.Sort(pin.cells)
			pin.cells = slices.Compact(pin.cells)
			pin.rows, tables = len(pin.cells), append(tables, pin)
		}
	}
	return tables
}

// order sorts joined parts: from each possible start it keeps taking the part that adds the fewest rows.
func (e *evaluation) order(parts []pattern, filters []*expr, s scope) {
	estimators := make([]estimator, len(parts))
	for i, part := range parts {
		estimators[i] = e.estimator(part, s.graph)
	}
	filters = filters[:min(len(filters), exhaustiveParts)]
	var best []int
	least := math.Inf(1)
	for first := range parts {
		if len(parts) > exhaustiveParts && first > 0 {
			break
		}
		order, bound, rows, cost := make([]int, len(parts)), s.maybe, 1.0, 0.0
		for i := range order {
			order[i] = i
		}
		for n := 0; n < len(parts) && (cost < least || best == nil); n++ {
			pick, fewest, read := n, math.Inf(1), 0.0
			for i := n; i < len(parts); i++ {
				if e.spend(8); n == 0 && i != first && len(parts) <= exhaustiveParts {
					continue
				}
				fanOut := estimators[order[i]](&bound)
				if kept := fanOut * selectivity(filters, &bound, parts[order[i]]); kept < fewest {
					pick, fewest, read = i, kept, fanOut
				}
			}
			order[n], order[pick] = order[pick], order[n]
			cost, rows = cost+rows*(lookupCost+read), rows*fewest
			bound = bound.or(parts[order[n]].vars().possible)
		}
		if cost < least || best == nil {
			best, least = order, cost
		}
	}
	for n, written := 0, slices.Clone(parts); n < len(parts); n++ {
		parts[n] = written[best[n]]
	}
}

// selectivity is the share of rows left by the filters that can first run after a part.
func selectivity(filters []*expr, bound *varSet, part pattern) float64 {
	share := 1.0
	for _, f := range filters {
		if missing := f.mentioned.without(*bound); !f.late && !missing.empty() && missing.without(part.vars().certain).empty() {
			share *= filterSelectivity
		}
	}
	return share
}

// estimator guesses how many solutions a pattern has for each row that binds the variables given.
type estimator func(bound *varSet) float64

func (e *evaluation) estimator(p pattern, graph variable) estimator {
	e.spend(16)
	each := func(parts []pattern) (estimators []estimator) {
		for _, part := range parts {
			if commutes(part) {
				estimators = append(estimators, e.estimator(part, graph))
			}
		}
		return estimators
	}
	switch p := p.(type) {
	case *triple:
		return e.tripleEstimator(p, graph)
	case *group: // its most selective part stands for it
		parts := each(p.parts)
		return func(bound *varSet) float64 {
			fewest := 1.0
			for i, part := range parts {
				if rows := part(bound); rows < fewest || i == 0 {
					fewest = rows
				}
			}
			return fewest
		}
	case *union:
		branches := each(p.branches)
		return func(bound *varSet) (sum float64) {
			e.spend(len(branches))
			for _, branch := range branches {
				sum += branch(bound)
			}
			return sum
		}
	case *inGraph:
		body := e.estimator(p.body, p.active)
		return func(bound *varSet) float64 {
			if p.name.v != 0 && !bound.has(p.name.v) {
				return body(bound)
			}
			inside := bound.or(setOf(p.active))
			return body(&inside)
		}
	case *closure:
		return e.closureEstimator(p, graph)
	case *subquery:
		return tableEstimator(p, min(float64(p.body.limit), e.estimator(p.body.where, graph)(&varSet{})))
	}
	return tableEstimator(p, float64(p.(*values).rows))
}

func tableEstimator(p pattern, rows float64) estimator {
	return func(bound *varSet) float64 {
		if p.vars().possible.and(*bound).empty() {
			return rows
		}
		return min(rows, 1)
	}
}

func (e *evaluation) closureEstimator(c *closure, graph variable) estimator {
	step := e.estimator(c.step, graph)
	tail, head := setOf(c.tail), setOf(c.head)
	return func(bound *varSet) float64 {
		switch from, to := c.from.v == 0 || bound.has(c.from.v), c.to.v == 0 || bound.has(c.to.v); {
		case from && to:
			return 1
		case from:
			return 1 + pathFanOut*step(&tail)
		case to:
			return 1 + pathFanOut*step(&head)
		case c.zero:
			return pathFanOut * float64(e.snapshot.Len())
		}
		return pathFanOut * step(&varSet{})
	}
}

// tripleEstimator divides the quads that match the constants among the distinct values of each bound variable.
func (e *evaluation) tripleEstimator(t *triple, graph variable) estimator {
	const predicates, graphs = 20, 10 // guesses at how many there are
	pattern := e.newScan(t, graph, nil).constants
	matches := float64(e.snapshot.Estimate(pattern))
	return func(bound *varSet) float64 {
		rows := matches
		if bound.has(t.nodes[store.S].v) {
			rows /= float64(max(1, e.snapshot.Stats(pattern[store.P]).Subjects))
		}
		if bound.has(t.nodes[store.O].v) {
			rows /= float64(max(1, e.snapshot.Stats(pattern[store.P]).Objects))
		}
		if bound.has(t.nodes[store.P].v) {
			rows /= predicates
		}
		if bound.has(graph) {
			rows /= graphs
		}
		return rows
	}
}
