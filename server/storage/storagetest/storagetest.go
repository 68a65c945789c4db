// Package storagetest is the conformance suite that every storage engine passes, and helpers for tests of stored data.
package storagetest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/sensegraph/sensegraph/server/storage"
)

// Run tests an engine. Each case calls open once, for an empty engine, and closes it.
func Run(t *testing.T, open func(*testing.T) storage.Engine) {
	for _, c := range []struct {
		name string
		run  func(*testing.T, storage.Engine)
	}{
		{"RandomBatchesMatchAModel", randomBatches},
		{"ExpectationsSerializeWriters", expectations},
		{"AnExpectationGuardsAKeyThatItDoesNotWrite", writeSkew},
		{"SnapshotsSeeOneMoment", snapshots},
		{"LargeBatchesAreWholeOrNothing", largeBatches},
		{"ScansStopWhenAsked", scansStop},
		{"ClosedEnginesRefuseCalls", closed},
	} {
		t.Run(c.name, func(t *testing.T) {
			engine := open(t)
			defer func() { Must(t, engine.Close()) }()
			c.run(t, engine)
		})
	}
}

// Must ends the test if err is not nil.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Noise returns size seeded bytes that do not compress.
func Noise(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

// Dump returns all of a table.
func Dump(t testing.TB, r storage.Reader, table storage.Table) map[string]string {
	t.Helper()
	all := map[string]string{}
	Must(t, storage.ScanPrefix(context.Background(), r, table, "", func(key string, value []byte) error {
		all[key] = string(value)
		return nil
	}))
	return all
}

func randomBatches(t *testing.T, e storage.Engine) {
	rng := rand.New(rand.NewPCG(1, 2))
	word := func(most int) string {
		w := make([]byte, rng.IntN(most+1))
		for i := range w {
			w[i] = "\x00a\x80\xff"[rng.IntN(4)]
		}
		return string(w)
	}
	// Keys about as long as a stream's ID fall within one shard or across several.
	key := func(most int) string { return strings.Repeat("k", storage.StreamIDLen-1) + word(most) }
	tables := []storage.Table{storage.ChunkTable[:5], storage.ChunkTable}
	model := map[storage.Table]map[string]string{tables[0]: {}, tables[1]: {}}
	for step := range 200 {
		next := map[storage.Table]map[string]string{tables[0]: maps.Clone(model[tables[0]]), tables[1]: maps.Clone(model[tables[1]])}
		var b storage.Batch
		var want error
		for range rng.IntN(8) {
			table, key := tables[rng.IntN(2)], key(3)
			switch n := rng.IntN(20); {
			case n < 13:
				next[table][key] = word(2)
				b.Put(table, key, []byte(next[table][key]))
			case n < 15:
				b.Delete(table, key)
				delete(next[table], key)
			case n < 16:
				b.DeletePrefix(table, key)
				maps.DeleteFunc(next[table], func(k, _ string) bool { return strings.HasPrefix(k, key) })
			default:
				stored, present := model[table][key]
				guess := [][]byte{nil, {}, append([]byte{}, stored...)}[rng.IntN(3)]
				if (guess != nil) != present || string(guess) != stored {
					want = storage.ErrConflict
				}
				b.Expect(table, key, guess)
			}
		}
		if err := e.Commit(t.Context(), &b); !errors.Is(err, want) {
			t.Fatalf("step %d: %q: got %v, want %v", step, b.Ops, err, want)
		}
		if want == nil {
			model = next
		}
		table := tables[rng.IntN(2)]
		compare(t, e, table, model[table], key(2), key(2))
		compare(t, e, table, model[table], "", "")
	}
}

func compare(t *testing.T, r storage.Reader, table storage.Table, model map[string]string, from, to string) {
	t.Helper()
	var got, want []string
	Must(t, r.Scan(t.Context(), table, from, to, func(key string, value []byte) bool {
		got = append(got, key, string(value))
		return true
	}))
	for _, key := range slices.Sorted(maps.Keys(model)) {
		if key >= from && (to == "" || key < to) {
			want = append(want, key, model[key])
		}
	}
	if !slices.Equal(got, want) {
		t.Fatalf("scan %q to %q:\n got %q\nwant %q", from, to, got, want)
	}
	value, err := r.Get(t.Context(), table, from)
	if stored, present := model[from]; present != (value != nil) || string(value) != stored || present == errors.Is(err, storage.ErrNotFound) {
		t.Fatalf("get %q: %q, %v; want %q, present %v", from, value, err, stored, present)
	}
}

// Increment adds one to a counter by conditional commits, and writes the same number to each of copies.
func Increment(ctx context.Context, e storage.Engine, table storage.Table, key string, copies ...string) error {
	for {
		old, err := e.Get(ctx, table, key)
		if err != nil && !errors.Is(err, storage.ErrNotFound) {
			return err
		}
		n, _ := strconv.Atoi(string(old))
		var b storage.Batch
		b.Expect(table, key, old)
		for _, k := range append([]string{key}, copies...) {
			b.Put(table, k, []byte(strconv.Itoa(n+1)))
		}
		if err := e.Commit(ctx, &b); !errors.Is(err, storage.ErrConflict) {
			return err
		}
	}
}

func expectations(t *testing.T, e storage.Engine) {
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for range 15 {
				if err := Increment(t.Context(), e, "t", "n"); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	compare(t, e, "t", map[string]string{"n": "60"}, "", "")
}

func writeSkew(t *testing.T, e storage.Engine) {
	for round := range 20 {
		keys := []string{fmt.Sprint("a", round), fmt.Sprint("b", round)}
		var wg sync.WaitGroup
		var errs [2]error
		for i := range keys {
			wg.Go(func() {
				var b storage.Batch
				b.Expect("t", keys[1-i], nil)
				b.Put("t", keys[i], []byte("x"))
				errs[i] = e.Commit(t.Context(), &b)
			})
		}
		wg.Wait()
		if (errs[0] == nil) == (errs[1] == nil) || !errors.Is(errors.Join(errs[:]...), storage.ErrConflict) {
			t.Fatalf("exactly one should win: %v", errs)
		}
	}
	if n := len(Dump(t, e, "t")); n != 20 {
		t.Errorf("%d keys, want 20", n)
	}
}

func snapshots(t *testing.T, e storage.Engine) {
	ctx := t.Context()
	Must(t, Increment(ctx, e, "t", "a", "z"))
	Must(t, Increment(ctx, e, "b", "a"))
	snap, err := e.Snapshot(ctx)
	Must(t, err)
	defer snap.Close()
	Must(t, Increment(ctx, e, "t", "a", "z", "new"))
	Must(t, Increment(ctx, e, "later", "a"))
	compare(t, snap, "t", map[string]string{"a": "1", "z": "1"}, "a", "")
	compare(t, e, "t", map[string]string{"a": "2", "new": "2", "z": "2"}, "a", "")
	if tables, err := snap.Tables(ctx); err != nil || !slices.Equal(tables, []storage.Table{"b", "t"}) {
		t.Errorf("tables: %v, %v", tables, err)
	}
}

func largeBatches(t *testing.T, e storage.Engine) {
	ctx, value := t.Context(), Noise(1, storage.MaxValue)
	var b storage.Batch
	for i := range 6 {
		b.Put("t", fmt.Sprint("large", i), value)
	}
	for i := range 2000 {
		b.Put("t", fmt.Sprint("small", i), value[:8])
	}
	b.Put("t", string(value[:storage.MaxKey]), nil)
	for _, bad := range []storage.Op{
		{Kind: storage.OpExpect, Table: "t", Key: "absent", Value: []byte("x")},
		{Kind: storage.OpPut, Table: "t", Key: "huge", Value: make([]byte, storage.MaxValue+1)},
	} {
		if e.Commit(ctx, &storage.Batch{Ops: append(slices.Clip(b.Ops), bad)}) == nil || len(Dump(t, e, "t")) > 0 {
			t.Fatalf("a batch that ends with %q was stored", bad.Key)
		}
	}
	Must(t, e.Commit(ctx, &b))
	if got, err := e.Get(ctx, "t", "large5"); err != nil || !bytes.Equal(got, value) {
		t.Fatalf("got %d bytes, %v", len(got), err)
	}
	b = storage.Batch{}
	b.DeletePrefix("t", "small")
	b.Put("t", "small7", nil)
	Must(t, e.Commit(ctx, &b))
	if n := len(Dump(t, e, "t")); n != 8 {
		t.Errorf("%d keys, want 8", n)
	}
}

func scansStop(t *testing.T, e storage.Engine) {
	Must(t, Increment(t.Context(), e, "t", "a", "b", "c"))
	n := 0
	Must(t, e.Scan(t.Context(), "t", "", "", func(string, []byte) bool { n++; return n < 2 }))
	if n != 2 {
		t.Errorf("%d visits, want 2", n)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := e.Scan(ctx, "t", "", "", func(string, []byte) bool { return true }); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled scan: %v", err)
	}
}

func closed(t *testing.T, e storage.Engine) {
	snap, err := e.Snapshot(t.Context())
	Must(t, err)
	Must(t, e.Close())
	if err := Increment(t.Context(), e, "t", "n"); !errors.Is(err, storage.ErrClosed) {
		t.Errorf("got %v", err)
	}
	Must(t, snap.Close())
}
