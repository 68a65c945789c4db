package sparql

import "github.com/sensegraph/sensegraph/graph/store"

// walk follows a closure's step in one direction, breadth first.
type walk struct {
	e        *evaluation
	path     *closure
	scope    scope
	from, to variable
	step     step    // compiled on first use: most queries need one direction only
	reached  *rowSet // also the queue
}

// reach calls visit for each node that the path leads to from start, as it is found.
func (w *walk) reach(start id, visit func(id) bool) bool {
	e := w.e
	if w.step == nil {
		w.reached = newRowSet(1)
		w.step = e.compile(w.path.step, w.scope.after(&group{usage: binding(w.from)}), func() bool {
			w.reached.add(e, e.row[w.to])
			return true
		})
	}
	if w.reached.reset(); w.path.zero {
		w.reached.add(e, start)
	} else {
		e.unify(w.from, start, w.step)
	}
	for i := 0; i < w.reached.rows; i++ {
		node := w.reached.cells[i]
		if !visit(node) {
			return false
		}
		if w.path.many || i == 0 {
			e.unify(w.from, node, w.step)
		}
	}
	return true
}

func (e *evaluation) closure(c *closure, s scope, next step) step {
	forward, backward := &walk{e: e, path: c, scope: s, from: c.tail, to: c.head}, &walk{e: e, path: c, scope: s, from: c.head, to: c.tail}
	from, to := e.reader(c.from), e.reader(c.to)
	bindTo := func(node id) bool { return e.unify(c.to.v, node, next) }
	bindFrom := func(node id) bool { return e.unify(c.from.v, node, next) }
	differs := func(node id) bool { return node != *to }
	// A path of no steps between two variables matches only nodes of the graph.
	admits := func(id) bool { return true }
	if c.zero && c.from.v != 0 && c.to.v != 0 && !s.fixed.has(c.from.v) && !s.fixed.has(c.to.v) {
		admits = e.nodeTest(s)
	}
	run := func() bool {
		switch {
		case *from == unbound:
			return backward.reach(*to, bindFrom)
		case *to == unbound:
			return forward.reach(*from, bindTo)
		}
		return forward.reach(*from, differs) || next()
	}
	starts := e.cached(nil, s, func() *table { return e.starts(c, s) })
	return func() bool {
		if known := max(*from, *to); known != unbound {
			return !admits(known) || run()
		}
		for _, start := range starts().cells {
			if !e.unify(c.from.v, start, run) {
				return false
			}
		}
		return true
	}
}

// starts lists the nodes from which a path may lead anywhere.
func (e *evaluation) starts(c *closure, s scope) *table {
	nodes := newRowSet(1)
	if !c.zero {
		e.compile(c.step, s, func() bool {
			nodes.add(e, e.row[c.tail])
			return true
		})()
		return &nodes.table
	}
	e.newScan(newTriple(node{v: c.tail}, node{}, node{v: c.head}), s.graph, func() bool {
		nodes.add(e, e.row[c.tail])
		nodes.add(e, e.row[c.head])
		return true
	}).run()
	return &nodes.table
}

// nodeTest makes a function that reports whether a term is a subject or object in the active graph.
func (e *evaluation) nodeTest(s scope) func(id) bool {
	absent := e.newScan(&triple{}, s.graph, stop)
	return func(node id) bool {
		absent.constants[store.S], absent.constants[store.O] = node, unbound
		if !absent.run() {
			return true
		}
		absent.constants[store.S], absent.constants[store.O] = unbound, node
		return !absent.run()
	}
}
