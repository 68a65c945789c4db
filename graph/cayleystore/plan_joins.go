package cayleystore

import (
	"slices"

	"github.com/cayleygraph/cayley/graph/iterator"
	"github.com/cayleygraph/cayley/query/shape"
	"github.com/cayleygraph/quad"

	"github.com/sensegraph/sensegraph/graph/store"
)

func (pl *planner) join(required, optional []shape.Shape) *plan {
	return pl.joinPlans(pl.plans(required), pl.plans(optional))
}

// joinPlans scans the operand that makes the whole cheapest, and looks each of its nodes up in the others.
func (pl *planner) joinPlans(required, optional []*plan) *plan {
	if required = slices.DeleteFunc(required, func(p *plan) bool { return p.everything }); len(required) == 0 {
		required = append(required, pl.qs.allNodes())
	}
	if len(required)+len(optional) == 1 {
		return required[0]
	}
	all := slices.Concat(required, optional)
	p := &plan{size: required[0].size}
	for _, operand := range all {
		p.lookupCost += operand.lookupCost
		p.repeats = p.repeats || operand.repeats
	}
	lead := -1
	for i, operand := range required {
		p.size = min(p.size, operand.size)
		cost := operand.scanCost + operand.size*(p.lookupCost-operand.lookupCost)
		if lead < 0 || !p.ordered && (operand.ordered || cost < p.scanCost) {
			lead, p.scanCost, p.ordered = i, cost, operand.ordered
		}
	}
	for i, operand := range all {
		p.paths = p.paths || operand.paths || i != lead && operand.repeats
	}
	start := func(lead int) *join {
		j := &join{checks: checks{product: pl.product}}
		for i, operand := range all {
			if i == lead {
				j.lead = operand.scan()
			} else {
				j.checks.list = append(j.checks.list, check{index: operand.lookup(), optional: i >= len(required)})
			}
		}
		return j
	}
	p.scan = func() iterator.Scanner { return start(lead) }
	p.lookup = func() iterator.Index { return start(-1) }
	return p
}

func union(branches []*plan) *plan {
	p, or := &plan{repeats: true}, iterator.NewOr()
	for _, b := range branches {
		p.size, p.scanCost, p.lookupCost = p.size+b.size, p.scanCost+b.scanCost, p.lookupCost+b.lookupCost
		p.paths, p.ordered = p.paths || b.paths, p.ordered || b.ordered
		or.AddSubIterator(b)
	}
	p.scan = or.Iterate
	p.lookup = func() iterator.Index {
		e := new(either)
		for _, b := range branches {
			e.branches = append(e.branches, b.lookup())
		}
		return e
	}
	return p
}

func (pl *planner) nodesFrom(s shape.NodesFrom) *plan {
	switch quads := s.Quads.(type) {
	case shape.Union:
		branches := make([]*plan, len(quads))
		for i, branch := range quads {
			branches[i] = pl.nodesFrom(shape.NodesFrom{Dir: s.Dir, Quads: branch})
		}
		return union(branches)
	case shape.Quads:
		if p := pl.closure(s.Dir, quads); p != nil {
			return p
		}
		return pl.hop(s.Dir, quads)
	}
	return adopt(s.BuildIterator(pl.qs))
}

func (pl *planner) hop(result quad.Direction, filters shape.Quads) *plan {
	h := &hop{planner: pl, result: position(result), byGraph: result == quad.Label}
	for _, f := range filters {
		at, values := position(f.Dir), f.Values
		h.byGraph = h.byGraph || at == store.G
		for save, ok := values.(shape.Save); ok; save, ok = values.(shape.Save) {
			h.tags[at], values = append(h.tags[at], save.Tags...), save.From
		}
		switch p := pl.plan(values); {
		case p.everything:
		case p.ids != nil && len(p.ids) == 0:
			return pl.fixed(nil)
		case len(p.ids) == 1 && h.pattern[at] == store.Any:
			h.pattern[at] = p.ids[0]
		default:
			h.legs = append(h.legs, leg{at, p})
		}
	}
	return h.plan()
}

// closure plans a step whose predicate is a Closure, and returns nil for any other.
func (pl *planner) closure(result quad.Direction, filters shape.Quads) *plan {
	var c *Closure
	var start shape.Shape = shape.AllNodes{}
	for _, f := range filters {
		if values, _ := f.Values.(shape.Lookup); f.Dir == quad.Predicate && len(values) == 1 {
			c, _ = values[0].(*Closure)
		} else if f.Dir == quad.Subject || f.Dir == quad.Object {
			start = f.Values
		}
	}
	if c == nil {
		return nil
	}
	step, depth := c.Path, c.MaxDepth
	if result == quad.Subject {
		step = step.Reverse()
	}
	if depth == 0 {
		depth = -1 // to Cayley zero means 50, and it stops there without a word
	}
	from := pl.plan(start)
	recursive := iterator.NewRecursive(pl.metered(from.through(&plan{
		scan: func() iterator.Scanner { return &flat{Scanner: from.scan()} }, lookup: from.lookup,
	}), 400), func(frontier iterator.Shape) iterator.Shape {
		p := adopt(frontier)
		p.paths, p.ordered = false, true
		return pl.plan(step.ShapeFrom(built{plan: p}))
	}, depth)
	for _, name := range c.DepthTags {
		recursive.AddDepthTag(name)
	}
	p := &plan{size: from.size * 100, scanCost: from.scanCost + from.size*100, ordered: true, paths: true}
	return pl.metered(p.through(recursive), 400).tabled(pl.qs.spend)
}
