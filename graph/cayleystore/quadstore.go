// Package cayleystore puts the quad store behind Cayley's graph.QuadStore, and plans Cayley's query shapes on its indexes.
package cayleystore

import (
	"context"
	"errors"

	"github.com/cayleygraph/cayley/graph"
	"github.com/cayleygraph/cayley/graph/iterator"
	"github.com/cayleygraph/cayley/graph/refs"
	"github.com/cayleygraph/quad"

	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/graph/store"
)

// QuadStore is a graph.QuadStore. Each iterator reads one snapshot, so writers never disturb it.
type QuadStore struct {
	store    *store.Store
	snapshot func() *store.Snapshot
	spend    func(bytes int)
}

var _ graph.QuadStore = (*QuadStore)(nil)

// New returns a QuadStore that reads the latest state of s and writes to it.
func New(s *store.Store) *QuadStore { return &QuadStore{s, s.Snapshot, func(int) {}} }

// View returns a read-only QuadStore of one snapshot. Iterators tell spend of the memory that they keep;
// it can stop them by ending their context.
func View(snap *store.Snapshot, spend func(bytes int)) *QuadStore {
	return &QuadStore{snapshot: func() *store.Snapshot { return snap }, spend: spend}
}

// ValueOf finds the node of a value, or nil if no quad holds it. For a Selector it returns a reference that only Plan understands.
func (qs *QuadStore) ValueOf(v quad.Value) (refs.Ref, error) {
	if s, ok := v.(Selector); ok {
		return selectorRef{&s}, nil
	}
	snap := qs.snapshot()
	if id, ok := snap.Lookup(Term(v)); ok && v != nil && snap.Mentions(id) {
		return nodeOf(snap, id), nil
	}
	return nil, nil
}

// NameOf returns a node's value.
func (qs *QuadStore) NameOf(ref refs.Ref) (quad.Value, error) { return Value(TermOf(ref)), nil }

var errNotLink = errors.New("the reference is not to a quad")

// Quad returns the quad that an iterator of quads refers to.
func (qs *QuadStore) Quad(ref refs.Ref) (quad.Quad, error) {
	l, ok := ref.(link)
	if !ok {
		return quad.Quad{}, errNotLink
	}
	return ToQuad(rdf.Quad(l)), nil
}

// QuadDirection returns one node of a quad, or nil for the default graph.
func (qs *QuadStore) QuadDirection(ref refs.Ref, d quad.Direction) (refs.Ref, error) {
	l, ok := ref.(link)
	if !ok {
		return nil, errNotLink
	}
	if l.at(d) == "" {
		return nil, nil
	}
	return node{term: l.at(d)}, nil
}

// QuadIterator iterates over the quads that hold a node in one direction.
func (qs *QuadStore) QuadIterator(d quad.Direction, ref refs.Ref) iterator.Shape {
	term := TermOf(ref)
	pattern := func(snap *store.Snapshot) (p store.Quad) {
		var known bool
		if p[position(d)], known = idOf(snap, ref); !known {
			p[position(d)] = store.ID(snap.IDs())
		}
		return p
	}
	return qs.links(pattern, func(l link) bool { return term != "" && l.at(d) == term })
}

// QuadsAllIterator iterates over all quads.
func (qs *QuadStore) QuadsAllIterator() iterator.Shape {
	return qs.links(func(*store.Snapshot) store.Quad { return store.Quad{} }, func(link) bool { return true })
}

func (qs *QuadStore) links(pattern func(*store.Snapshot) store.Quad, holds func(link) bool) *plan {
	snap := qs.snapshot()
	size := float64(snap.Estimate(pattern(snap)))
	return &plan{
		size: size, scanCost: size, lookupCost: 1,
		scan: func() iterator.Scanner {
			snap := qs.snapshot()
			var rows quadCursor
			rows.open(snap, pattern(snap))
			return &source{next: func() refs.Ref {
				if q, ok := rows.next(); ok {
					return link(snap.Quad(q))
				}
				return nil
			}}
		},
		lookup: func() iterator.Index {
			return &source{holds: func(ref refs.Ref) bool {
				l, ok := ref.(link)
				return ok && holds(l)
			}}
		},
	}
}

// QuadIteratorSize counts the quads of a QuadIterator.
func (qs *QuadStore) QuadIteratorSize(ctx context.Context, d quad.Direction, ref refs.Ref) (refs.Size, error) {
	costs, err := qs.QuadIterator(d, ref).Stats(ctx)
	return refs.Size{Value: costs.Size.Value, Exact: true}, err
}

// NodesAllIterator iterates over every term that a quad holds.
func (qs *QuadStore) NodesAllIterator() iterator.Shape { return qs.allNodes() }

func (qs *QuadStore) allNodes() *plan {
	size := float64(qs.snapshot().IDs())
	return &plan{
		size: size, scanCost: size, everything: true,
		scan: func() iterator.Scanner {
			snap, id := qs.snapshot(), store.DefaultGraph
			return &source{next: func() refs.Ref {
				for id++; int(id) < snap.IDs(); id++ {
					if snap.Mentions(id) {
						return nodeOf(snap, id)
					}
				}
				return nil
			}}
		},
		lookup: func() iterator.Index {
			return &source{holds: func(ref refs.Ref) bool { return TermOf(ref) != "" }}
		},
	}
}

// Stats counts quads and nodes. An exact count of nodes reads them all.
func (qs *QuadStore) Stats(ctx context.Context, exact bool) (stats graph.Stats, err error) {
	snap := qs.snapshot()
	stats = graph.Stats{Quads: refs.Size{Value: int64(snap.Len()), Exact: true}, Nodes: refs.Size{Value: int64(snap.IDs()), Exact: exact}}
	if exact {
		stats.Nodes.Value, err = iterator.Iterate(ctx, View(snap, qs.spend).allNodes()).Count()
	}
	return stats, err
}

// ApplyDeltas commits the deltas, in order, as one transaction.
func (qs *QuadStore) ApplyDeltas(deltas []graph.Delta, ignore graph.IgnoreOpts) error {
	if qs.store == nil {
		return errors.New("a view of the graph is read-only")
	}
	_, err := qs.store.Update(context.Background(), func(tx *store.Tx) error {
		before, changed := tx.Snapshot(), map[rdf.Quad]bool{}
		for _, d := range deltas {
			q := FromQuad(d.Quad)
			held, seen := changed[q]
			if !seen {
				held = before.Holds(q)
			}
			switch {
			case d.Action == graph.Add && (!held || ignore.IgnoreDup):
				tx.Add(q)
			case d.Action == graph.Add:
				return &graph.DeltaError{Delta: d, Err: graph.ErrQuadExists}
			case d.Action != graph.Delete:
				return &graph.DeltaError{Delta: d, Err: graph.ErrInvalidAction}
			case held || ignore.IgnoreMissing:
				tx.Remove(q)
			default:
				return &graph.DeltaError{Delta: d, Err: graph.ErrQuadNotExist}
			}
			changed[q] = d.Action == graph.Add
		}
		return nil
	})
	return err
}

// NewQuadWriter returns a writer whose quads are committed together when it is closed.
func (qs *QuadStore) NewQuadWriter() (quad.WriteCloser, error) { return &writer{qs: qs}, nil }

// Close does nothing: the store belongs to whoever opened it.
func (qs *QuadStore) Close() error { return nil }

type writer struct {
	qs     *QuadStore
	deltas []graph.Delta
}

func (w *writer) WriteQuad(q quad.Quad) error {
	w.deltas = append(w.deltas, graph.Delta{Quad: q, Action: graph.Add})
	return nil
}

func (w *writer) WriteQuads(quads []quad.Quad) (int, error) {
	for _, q := range quads {
		_ = w.WriteQuad(q) // never fails
	}
	return len(quads), nil
}

func (w *writer) Close() error {
	deltas := w.deltas
	w.deltas = nil
	return w.qs.ApplyDeltas(deltas, graph.IgnoreOpts{IgnoreDup: true})
}
