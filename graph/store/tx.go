package store

import (
	"fmt"
	"slices"

	"github.com/sensegraph/sensegraph/graph/rdf"
)

// Tx gathers changes, which take effect in the order given. It is valid only inside Update, for one goroutine.
// It copies the terms that it is given.
type Tx struct {
	terms  *dictionary
	frozen int
	view   *Snapshot
	done   []change // what view holds beyond the start of the transaction

	// Steps not yet in view. A removal notes how many adds came before it, because it undoes only those.
	adds    []Quad
	removed map[Quad]int
	cleared map[ID]int

	attached []any
	err      error
}

// Add adds a quad, unless the graph holds it.
func (tx *Tx) Add(q rdf.Quad) {
	if q.S == "" || q.P == "" || q.O == "" {
		tx.err = fmt.Errorf("quad %q lacks a subject, predicate or object", q)
		return
	}
	tx.adds = append(tx.adds, Quad{tx.terms.intern(q.S), tx.terms.intern(q.P), tx.terms.intern(q.O), tx.terms.intern(q.G)})
}

// Remove removes exactly this quad, if it is there. An empty G is the default graph.
func (tx *Tx) Remove(q rdf.Quad) {
	if ids, known := tx.terms.lookupQuad(q); known {
		tx.removed[ids] = len(tx.adds)
	}
}

// ClearGraph removes every quad of one graph. The empty term is the default graph.
func (tx *Tx) ClearGraph(g rdf.Term) {
	if id, known := tx.terms.lookup(g); known {
		tx.cleared[id] = len(tx.adds)
	}
}

// Attach hands the log something of its own kind to commit together with the quads, even if none changed.
func (tx *Tx) Attach(attachment any) { tx.attached = append(tx.attached, attachment) }

// Snapshot is the graph with the transaction's changes so far. Later ones do not show in it.
func (tx *Tx) Snapshot() *Snapshot {
	tx.show(tx.settle())
	return tx.view
}

// settle turns the waiting steps into their net effect on the view.
func (tx *Tx) settle() change {
	c := change{adds: tx.adds}
	if len(tx.removed)+len(tx.cleared) > 0 {
		c.adds = c.adds[:0]
		for i, q := range tx.adds {
			if i >= tx.removed[q] && i >= tx.cleared[q[G]] {
				c.adds = append(c.adds, q)
			}
		}
	}
	for q := range tx.removed {
		if _, cleared := tx.cleared[q[G]]; !cleared && tx.view.Has(q) {
			c.dels = append(c.dels, q)
		}
	}
	for g := range tx.cleared {
		c.dels = slices.AppendSeq(c.dels, tx.view.Match(Quad{G: g}))
	}
	tx.adds = nil
	clear(tx.removed)
	clear(tx.cleared)

	if c.adds = slices.Compact(sortRows(c.adds)); len(c.dels) > 0 {
		c = c.net()
	}
	if tx.view.Len() > 0 {
		c.adds = slices.DeleteFunc(c.adds, tx.view.Has)
	}
	if c.size() > 0 {
		tx.done = append(tx.done, c)
	}
	return c
}

func (tx *Tx) show(c change) {
	if c.size() > 0 {
		tx.view = newSnapshot(tx.terms, push(tx.view.layers, newLayer(c), tx.frozen), tx.view.seq)
	}
}

// total is the net effect of all that was settled.
func (tx *Tx) total() change {
	if len(tx.done) == 1 {
		return tx.done[0]
	}
	var all change
	for _, c := range tx.done {
		all = change{append(all.adds, c.adds...), append(all.dels, c.dels...)}
	}
	return all.net()
}
