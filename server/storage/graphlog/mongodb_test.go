package graphlog

import (
	"context"
	"crypto/rand"
	"errors"
	"testing"

	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/graph/store"
	"github.com/sensegraph/sensegraph/server/storage"
	"github.com/sensegraph/sensegraph/server/storage/mongodb"
	"github.com/sensegraph/sensegraph/server/storage/mongodb/mongotest"
)

// severed is a node's engine that loses its connection for good once it has written a number of bytes.
type severed struct {
	storage.Engine
	left int
}

var errCutOff = errors.New("cut off")

func (d *severed) Commit(ctx context.Context, batch *storage.Batch) error {
	if d.left <= 0 {
		return errCutOff
	}
	for _, op := range batch.Ops {
		d.left -= len(op.Value)
	}
	return d.Engine.Commit(ctx, batch)
}

func TestAnImportPastMongoDBsDocumentLimitIsAllOrNothing(t *testing.T) {
	const documentLimit, quads = 16 << 20, 30_000
	uri := mongotest.Single(t).URI("large")
	connect := func() storage.Engine {
		engine, err := mongodb.Open(t.Context(), uri)
		must(t, err)
		t.Cleanup(func() { engine.Close() })
		return engine
	}
	texts := make([]string, quads)
	for i := range texts {
		for len(texts[i]) < 1200 { // random, so that it stays large when compressed
			texts[i] += rand.Text()
		}
	}
	g := rdf.IRI("urn:large")
	load := func(s *store.Store) error {
		_, err := s.Update(t.Context(), func(tx *store.Tx) error {
			for _, text := range texts {
				tx.Add(rdf.Quad{S: g, P: g, O: rdf.Text(text), G: g})
			}
			return nil
		})
		return err
	}
	holds := func(who string, s *store.Store, want int) {
		t.Helper()
		got := 0
		for range s.Snapshot().Quads(rdf.Quad{G: g}) {
			got++
		}
		if got != want {
			t.Fatalf("%s has %d quads, want %d", who, got, want)
		}
	}

	first := open(t, &severed{connect(), documentLimit})
	if err := load(first); !errors.Is(err, errCutOff) {
		t.Fatalf("an import that was cut off past the limit gave %v", err)
	}
	holds("the node that was cut off", first, 0)
	engine := connect()
	if keys(t, engine, pieceTable) == 0 {
		t.Fatal("nothing was written before the cut")
	}
	second := open(t, engine)
	holds("a node started after the cut", second, 0)
	must(t, load(second))
	holds("a node started after the whole import", open(t, connect()), quads)
}
