package graphlog

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/graph/store"
	"github.com/sensegraph/sensegraph/server/storage"
	"github.com/sensegraph/sensegraph/server/storage/mongodb"
	"github.com/sensegraph/sensegraph/server/storage/mongodb/mongotest"
	"github.com/sensegraph/sensegraph/server/storage/pebbledb"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func memory(t testing.TB) storage.Engine {
	engine := pebbledb.Memory()
	t.Cleanup(func() { engine.Close() })
	return engine
}

func open(t testing.TB, engine storage.Engine) *store.Store {
	t.Helper()
	s, err := Open(t.Context(), engine)
	must(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

// replace makes graph <urn:NAME> hold only this text.
func replace(s *store.Store, name, text string) error {
	_, err := s.Update(context.Background(), func(tx *store.Tx) error {
		g := rdf.IRI("urn:" + name)
		tx.ClearGraph(g)
		tx.Add(rdf.Quad{S: g, P: g, O: rdf.Text(text), G: g})
		return nil
	})
	return err
}

func read(snap *store.Snapshot, name string) (text string) {
	for q := range snap.Quads(rdf.Quad{G: rdf.IRI("urn:" + name)}) {
		text += q.O.Value()
	}
	return text
}

// noise is text that takes more than one piece when compressed.
func noise() string {
	var text strings.Builder
	for text.Len() < storage.MaxValue {
		text.WriteString(rand.Text())
	}
	return text.String()
}

func keys(t *testing.T, engine storage.Engine, table storage.Table) (n int) {
	must(t, engine.Scan(t.Context(), table, "", "", func(string, []byte) bool { n++; return true }))
	return n
}

// shared lets several stores use one engine, as the nodes of a cluster do.
type shared struct {
	storage.Engine
	mu       sync.Mutex
	watchers []func(string)
}

func (*shared) Shared() bool { return true }

func (s *shared) Watch(_ context.Context, _ storage.Table, changed func(string)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.watchers = append(s.watchers, changed)
	return nil
}

func (s *shared) Commit(ctx context.Context, batch *storage.Batch) error {
	err := s.Engine.Commit(ctx, batch)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, changed := range s.watchers {
		for _, op := range batch.Ops {
			changed(op.Key)
		}
	}
	return err
}

// dying fails every commit after the first few, as if its process had been killed.
type dying struct {
	storage.Engine
	commits int
}

func (d *dying) Commit(ctx context.Context, batch *storage.Batch) error {
	if d.commits--; d.commits < 0 {
		return errors.New("killed")
	}
	return d.Engine.Commit(ctx, batch)
}

func TestALargeEntryIsWholeOrAbsentWhereverItsWriterDies(t *testing.T) {
	text := noise()
	for commits := 0; ; commits++ {
		engine := memory(t)
		err := replace(open(t, &dying{engine, commits}), "big", text)
		got := read(open(t, engine).Snapshot(), "big")
		if err == nil {
			if got != text || commits < 3 {
				t.Errorf("after %d commits read %d of %d bytes", commits, len(got), len(text))
			}
			return
		}
		if left := keys(t, engine, pieceTable); got != "" || left != 0 {
			t.Errorf("a death after %d commits left %d bytes in the graph and %d pieces", commits, len(got), left)
		}
	}
}

func TestANodeLeavesAnotherNodesUploadAlone(t *testing.T) {
	engine := &shared{Engine: memory(t)}
	var uploads storage.Batch
	for name, began := range map[string]time.Time{"new": time.Now(), "old": time.Now().Add(-2 * abandonAfter)} {
		uploads.Put(pieceTable, uploadPrefix+name, number(uint64(began.UnixNano())))
		uploads.Put(pieceTable, piecePrefix+name, []byte("piece"))
	}
	must(t, engine.Commit(t.Context(), &uploads))
	open(t, engine)
	if _, err := engine.Get(t.Context(), pieceTable, piecePrefix+"new"); err != nil || keys(t, engine, pieceTable) != 2 {
		t.Errorf("%d keys are left, and the new piece gives %v", keys(t, engine, pieceTable), err)
	}
}

func TestCheckpointsKeepTheLogSmallAndANodeThatMissedThemCatchesUp(t *testing.T) {
	const rounds = 6000
	engine := memory(t)
	busy, asleep := open(t, engine), open(t, engine)
	must(t, replace(busy, "big", noise()))
	must(t, asleep.Sync(t.Context()))
	must(t, replace(busy, "big", "gone"))
	for i := range rounds {
		must(t, replace(busy, "small", strconv.Itoa(i)))
	}
	busy.Close()
	if entries, pieces := keys(t, engine, logTable), keys(t, engine, pieceTable); entries > rounds/2 || pieces > 0 {
		t.Errorf("the log keeps %d entries and %d pieces", entries, pieces)
	}
	must(t, replace(asleep, "late", "yes"))
	for _, s := range []*store.Store{asleep, open(t, engine)} {
		snap := s.Snapshot()
		if got := fmt.Sprint(read(snap, "big"), " ", read(snap, "small"), " ", read(snap, "late")); got != "gone 5999 yes" {
			t.Errorf("read %.50q", got)
		}
	}
}

func TestNodesLoseNoUpdateAndFollowEachOther(t *testing.T) {
	t.Run("memory", func(t *testing.T) {
		engine := &shared{Engine: memory(t)}
		countTogether(t, func() *store.Store { return open(t, engine) })
	})
	t.Run("MongoDB", func(t *testing.T) {
		uri := mongotest.Single(t).URI("graph")
		countTogether(t, func() *store.Store {
			engine, err := mongodb.Open(t.Context(), uri)
			must(t, err)
			t.Cleanup(func() { engine.Close() })
			return open(t, engine)
		})
	})
}

// countTogether has three nodes raise one counter, while a fourth writes a large entry and a fifth only watches.
func countTogether(t *testing.T, newNode func() *store.Store) {
	watcher, importer, text := newNode(), newNode(), noise()
	var writers sync.WaitGroup
	for range 3 {
		node := newNode()
		writers.Go(func() {
			for range 50 {
				_, err := node.Update(t.Context(), func(tx *store.Tx) error {
					n, _ := strconv.Atoi(read(tx.Snapshot(), "n"))
					tx.ClearGraph("<urn:n>")
					tx.Add(rdf.Quad{S: "<urn:n>", P: "<urn:n>", O: rdf.Integer(int64(n + 1)), G: "<urn:n>"})
					return nil
				})
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	err := replace(importer, "big", text)
	writers.Wait()
	must(t, err)
	for deadline := time.Now().Add(time.Minute); read(watcher.Snapshot(), "n") != "150" || read(watcher.Snapshot(), "big") != text; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("the count is %s of 150, or the large entry is missing", read(watcher.Snapshot(), "n"))
		}
	}
}

func TestALongTransactionIsNotStarvedByAnotherNodesShortOnes(t *testing.T) {
	engine := &shared{Engine: memory(t)}
	slow, quick := open(t, engine), open(t, engine)
	ctx, stop := context.WithCancel(t.Context())
	var writer sync.WaitGroup
	writer.Go(func() {
		for i := 0; ctx.Err() == nil; i++ {
			if err := replace(quick, "small", strconv.Itoa(i)); err != nil {
				t.Error(err)
			}
			time.Sleep(time.Millisecond)
		}
	})
	defer writer.Wait()
	defer stop()
	attempts := 0
	_, err := slow.Update(ctx, func(tx *store.Tx) error {
		if attempts++; attempts > 20 {
			return errors.New("starved")
		}
		time.Sleep(100 * time.Millisecond)
		tx.Add(rdf.Quad{S: "<urn:s>", P: "<urn:p>", O: "<urn:o>"})
		return nil
	})
	must(t, err)
}

func TestTheReservationOfADeadNodeRunsOut(t *testing.T) {
	engine := &shared{Engine: memory(t)}
	must(t, (&log{engine: engine}).Reserve(t.Context(), 50*time.Millisecond))
	must(t, replace(open(t, engine), "a", "written"))
	if got := read(open(t, engine).Snapshot(), "a"); got != "written" {
		t.Errorf("read %q", got)
	}
}

func TestAnAttachedBatchCommitsWithTheQuadsOrNotAtAll(t *testing.T) {
	engine := memory(t)
	s := open(t, engine)
	claim := func(quads ...rdf.Quad) error {
		_, err := s.Update(t.Context(), func(tx *store.Tx) error {
			var batch storage.Batch
			batch.Expect("claims", "key", nil)
			batch.Put("claims", "key", []byte("taken"))
			tx.Attach(&batch)
			for _, q := range quads {
				tx.Add(q)
			}
			return nil
		})
		return err
	}
	must(t, claim())
	err := claim(rdf.Quad{S: "<urn:s>", P: "<urn:p>", O: rdf.Text(noise())})
	if !errors.Is(err, storage.ErrConflict) || s.Snapshot().Len() != 0 || keys(t, engine, logTable)+keys(t, engine, pieceTable) != 0 {
		t.Errorf("a second claim gave %v and left %d quads", err, s.Snapshot().Len())
	}
}
