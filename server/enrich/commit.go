package enrich

import (
	"context"
	"slices"

	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/graph/store"
	"github.com/sensegraph/sensegraph/server/describe"
	"github.com/sensegraph/sensegraph/server/records"
	"github.com/sensegraph/sensegraph/server/storage"
)

// One commit takes the changes that are waiting, up to these bounds, so that they share its sync.
const (
	maxCommit      = 256
	maxCommitBytes = 2 << 20
)

// change is one job's result: named graphs to replace and the records that go with them, all or nothing.
type change struct {
	graphs []describe.Graph
	batch  storage.Batch
	after  []func(context.Context)
	done   func(error)
}

func put[T any](c *change, table *records.Mirror[T], key string, value *T) {
	table.Put(&c.batch, key, value)
	c.after = append(c.after, func(ctx context.Context) { table.Committed(ctx, key, value) })
}

func (e *Enricher) commitChanges() {
	for {
		var group []*change
		var batch storage.Batch
		for size := 0; len(group) == 0 || len(e.changes) > 0 && len(group) < maxCommit && size < maxCommitBytes; {
			select {
			case <-e.ctx.Done():
				return
			case c := <-e.changes:
				group, batch.Ops = append(group, c), append(batch.Ops, c.batch.Ops...)
				for _, op := range c.batch.Ops {
					size += len(op.Value)
				}
			}
		}
		err := e.commit(group, &batch)
		for _, c := range group {
			if err == nil {
				for _, after := range c.after {
					after(e.ctx)
				}
			}
			c.done(err)
		}
	}
}

func (e *Enricher) commit(group []*change, batch *storage.Batch) error {
	_, err := e.Graph.Update(e.ctx, func(tx *store.Tx) error {
		mentioned := map[rdf.Term]bool{}
		for _, c := range group {
			for _, g := range c.graphs {
				tx.ClearGraph(g.Name)
				for _, q := range g.Quads {
					tx.Add(q)
					if slices.Contains(describe.PropertyPredicates[:], q.P) {
						mentioned[q.O] = true
					}
				}
			}
		}
		for property := range mentioned {
			if !holds(tx.Snapshot(), rdf.Quad{S: property, G: describe.VocabularyGraph}) {
				for _, q := range describe.Property(property) {
					tx.Add(q)
				}
			}
		}
		tx.Attach(batch)
		return nil
	})
	if err == nil && len(unusedVocabulary(e.Graph.Snapshot())) > 0 {
		// The results are safe, and the next commit tidies up if this fails.
		_, _ = e.Graph.Update(e.ctx, func(tx *store.Tx) error {
			for _, q := range unusedVocabulary(tx.Snapshot()) {
				tx.Remove(q)
			}
			return nil
		})
	}
	return err
}

// unusedVocabulary lists the facts about properties that nothing mentions any more.
func unusedVocabulary(s *store.Snapshot) (unused []rdf.Quad) {
	for typed := range s.Quads(rdf.Quad{P: rdf.Type, G: describe.VocabularyGraph}) {
		mentions := func(p rdf.Term) bool { return holds(s, rdf.Quad{P: p, O: typed.S}) }
		if !slices.ContainsFunc(describe.PropertyPredicates[:], mentions) {
			unused = slices.AppendSeq(unused, s.Quads(rdf.Quad{S: typed.S, G: describe.VocabularyGraph}))
		}
	}
	return unused
}

func holds(s *store.Snapshot, pattern rdf.Quad) bool {
	for range s.Quads(pattern) {
		return true
	}
	return false
}
