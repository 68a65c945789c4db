package cayleystore

import (
	"context"
	"slices"

	"github.com/cayleygraph/cayley/graph"
	"github.com/cayleygraph/cayley/graph/iterator"
	"github.com/cayleygraph/cayley/graph/refs"
	"github.com/cayleygraph/cayley/query/shape"

	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/graph/store"
)

// plan is an iterator shape with the estimates by which joins are ordered. Costs are in quads read.
type plan struct {
	scan   func() iterator.Scanner
	lookup func() iterator.Index

	size, scanCost, lookupCost float64

	ids        []store.ID // all the results, if they are known and have no tags
	keep       *int       // of a sort: how many rows will be read, if positive
	everything bool       // all nodes, with no tags
	ordered    bool       // the order of results matters, so this plan must lead whatever it joins
	paths      bool       // a scanned result may have several paths
	repeats    bool       // a scan may give a node twice, so that a lookup has several paths
}

func (p *plan) String() string                                  { return "plan" }
func (p *plan) Iterate() iterator.Scanner                       { return p.scan() }
func (p *plan) Lookup() iterator.Index                          { return p.lookup() }
func (p *plan) Optimize(context.Context) (iterator.Shape, bool) { return p, false }
func (p *plan) SubIterators() []iterator.Shape                  { return nil }

func (p *plan) Stats(context.Context) (iterator.Costs, error) {
	whole := func(f float64) int64 { return int64(min(f, 1e9)) }
	return iterator.Costs{NextCost: 1, ContainsCost: 1 + whole(p.lookupCost), Size: refs.Size{Value: whole(p.size)}}, nil
}

// through returns p's estimates with the iterators of one of Cayley's shapes.
func (p *plan) through(it iterator.Shape) *plan {
	q := *p
	q.scan, q.lookup, q.ids, q.keep, q.everything = it.Iterate, it.Lookup, nil, nil, false
	return &q
}

// adopt makes a plan of an iterator shape from elsewhere.
func adopt(it iterator.Shape) *plan {
	costs, _ := it.Stats(context.Background()) // an error comes again when it is read
	size := float64(costs.Size.Value)
	return (&plan{size: size, scanCost: size, lookupCost: float64(costs.ContainsCost), paths: true, repeats: true}).through(it)
}

// tabled makes p answer lookups from one scan.
func (p *plan) tabled(spend func(int)) *plan {
	p.lookup = func() iterator.Index { return &table{replay: replay{from: p.scan(), spend: spend}} }
	p.lookupCost = 1
	return p
}

func sorted(from *plan, order Order, spend func(int)) *plan {
	p := from.through(from)
	p.ordered, p.keep = true, new(int)
	keep := p.keep
	p.scan = func() iterator.Scanner {
		return &sorter{replay: replay{from: from.scan(), spend: spend}, order: order, keep: *keep}
	}
	return p
}

// Plan turns a path's shape into iterators over the graph as it is now. Where Cayley's own differ:
//   - a triple that several graphs hold counts once, unless the path asks about graphs;
//   - every combination of tags is a path, where Cayley drops some;
//   - an order or page holds for the steps after it.
//
// The iterators stop when their context ends, which the caller must check for.
func (qs *QuadStore) Plan(s shape.Shape) iterator.Shape { return qs.planner(true).plan(s) }

// OptimizeShape makes Cayley use the planner for its own queries. They expect each path once, not every combination.
func (qs *QuadStore) OptimizeShape(_ context.Context, s shape.Shape) (shape.Shape, bool) {
	switch s.(type) {
	case shape.NodesFrom, shape.QuadsAction, shape.Intersect, shape.IntersectOpt, shape.Sort:
		return planned{s, qs}, true
	}
	return s, false
}

type planned struct {
	shape shape.Shape
	qs    *QuadStore
}

func (p planned) BuildIterator(graph.QuadStore) iterator.Shape {
	return p.qs.planner(false).plan(p.shape)
}

func (p planned) Optimize(context.Context, shape.Optimizer) (shape.Shape, bool) { return p, false }

// built is a plan standing where a shape is wanted.
type built struct {
	shape.Null
	plan *plan
}

type planner struct {
	qs      *QuadStore // a view of snap
	snap    *store.Snapshot
	product bool
	stats   map[store.ID]store.Stats
}

func (qs *QuadStore) planner(product bool) *planner {
	snap := qs.snapshot()
	return &planner{View(snap, qs.spend), snap, product, map[store.ID]store.Stats{}}
}

func (pl *planner) statsOf(predicate store.ID) store.Stats {
	stats, ok := pl.stats[predicate]
	if !ok {
		stats = pl.snap.Stats(predicate)
		pl.stats[predicate] = stats
	}
	return stats
}

func (pl *planner) plan(s shape.Shape) *plan {
	switch s := s.(type) {
	case nil, shape.Null:
		return pl.fixed(nil)
	case built:
		return s.plan
	case planned:
		return pl.plan(s.shape)
	case shape.AllNodes:
		return pl.qs.allNodes()
	case shape.Fixed:
		return pl.fixed(s)
	case shape.Lookup:
		var found []refs.Ref
		for _, v := range s {
			if ref, _ := pl.qs.ValueOf(v); ref != nil {
				found = append(found, ref)
			}
		}
		return pl.fixed(found)
	case shape.Save:
		from := pl.plan(s.From)
		if len(s.Tags) == 0 {
			return from
		}
		return from.through(iterator.NewSave(from, s.Tags...))
	case shape.QuadsAction:
		return pl.plan(s.Simplify())
	case shape.NodesFrom:
		return pl.nodesFrom(s)
	case shape.Intersect:
		return pl.join(s, nil)
	case shape.IntersectOpt:
		return pl.join(s.Sub, s.Opt)
	case shape.Union:
		return union(pl.plans(s))
	case shape.Except:
		return pl.except(s)
	case shape.Filter:
		return pl.filter(pl.plan(s.From), s.Filters...)
	case shape.Sort:
		return sorted(pl.plan(s.From), Order{}, pl.qs.spend)
	case shape.Page:
		return pl.page(s)
	case shape.Unique:
		from := pl.plan(s.From)
		p := pl.metered(from.through(iterator.NewUnique(from)), 64)
		p.paths, p.repeats = false, false
		return p
	}
	return adopt(s.BuildIterator(pl.qs)).tabled(pl.qs.spend) // Cayley's Recursive gives stale tags on lookup
}

func (pl *planner) plans(shapes []shape.Shape) []*plan {
	plans := make([]*plan, len(shapes))
	for i, s := range shapes {
		plans[i] = pl.plan(s)
	}
	return plans
}

func (pl *planner) metered(p *plan, bytes int) *plan {
	scan := p.scan
	p.scan = func() iterator.Scanner { return metered{scan(), pl.qs.spend, bytes} }
	return p
}

func (pl *planner) fixed(list []refs.Ref) *plan {
	var nodes []refs.Ref
	var selectors []Selector
	ids := []store.ID{}
	for _, ref := range list {
		if s, ok := ref.(selectorRef); ok {
			selectors = append(selectors, *s.test)
			continue
		}
		nodes = append(nodes, ref)
		if id, ok := idOf(pl.snap, ref); ok {
			ids = append(ids, id)
		}
	}
	size := float64(len(nodes))
	p := (&plan{size: size, scanCost: size, lookupCost: 1, repeats: size > 1}).through(iterator.NewFixed(nodes...))
	if p.ids = ids; size > 1 {
		p.tabled(pl.qs.spend)
	}
	if selectors == nil {
		return p
	}
	selected := pl.filter(pl.qs.allNodes(), Selector(func(t rdf.Term) bool {
		return slices.ContainsFunc(selectors, func(s Selector) bool { return s(t) })
	}))
	selected.size = float64(len(selectors))
	return union([]*plan{p, selected})
}

func (pl *planner) filter(p *plan, filters ...shape.ValueFilter) *plan {
	for _, f := range filters {
		if order, ok := f.(Order); ok {
			p = sorted(p, order, pl.qs.spend)
			continue
		}
		p = p.through(f.BuildIterator(pl.qs, p))
		p.size, p.scanCost, p.lookupCost = p.size/2, p.scanCost+p.size, p.lookupCost+1
	}
	return p
}

func (pl *planner) except(s shape.Except) *plan {
	from, exclude := pl.qs.allNodes(), pl.plan(s.Exclude)
	if s.From != nil {
		from = pl.plan(s.From)
	}
	silent := &plan{scan: exclude.scan, lookup: func() iterator.Index { return untagged{exclude.lookup()} }}
	all := pl.qs.allNodes()
	not := all.through(iterator.NewNot(silent, all))
	not.scanCost, not.lookupCost = all.size*(1+exclude.lookupCost), exclude.lookupCost
	return pl.joinPlans([]*plan{from, not}, nil)
}

func (pl *planner) page(s shape.Page) *plan {
	if inner, ok := s.From.(shape.Page); ok && inner.Limit <= 0 && s.Skip <= 0 {
		s = shape.Page{From: inner.From, Skip: max(inner.Skip, 0), Limit: s.Limit}
	}
	p := pl.plan(s.From)
	if p.keep != nil && s.Limit > 0 {
		*p.keep = int(s.Limit + max(s.Skip, 0))
	}
	if s.Skip > 0 {
		rows := p.through(p)
		if scan := p.scan; pl.product { // Cayley's Limit counts paths and its Skip does not, so pages would not meet
			rows.scan = func() iterator.Scanner { return &flat{Scanner: scan()} }
		}
		p = p.through(iterator.NewSkip(rows, s.Skip))
	}
	if p = p.through(iterator.NewLimit(p, s.Limit)); s.Limit > 0 {
		p.size = min(p.size, float64(s.Limit))
	}
	p.ordered = true
	return p.tabled(pl.qs.spend)
}
