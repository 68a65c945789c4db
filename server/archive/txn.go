package archive

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/sensegraph/sensegraph/server/archive/chunk"
	"github.com/sensegraph/sensegraph/server/fault"
	"github.com/sensegraph/sensegraph/server/storage"
)

// txn gathers one change to the archive, to be committed if no record that it changes has changed meanwhile.
type txn struct {
	*Archive
	ctx    context.Context
	dryRun bool

	seen map[string]*record // each record that was looked at, as the mirror had it
	next map[string]*record // private copies of those claimed; nil removes one

	batch   storage.Batch // removals and anchors
	fresh   []freshChunk
	pending pending
	scratch []byte
}

type freshChunk struct {
	stream string
	*entry
}

// update runs a change until it commits. plan works on the mirror alone, and claims the records to be changed.
// write, which may be nil, runs once they are locked, and may read the engine.
func (a *Archive) update(ctx context.Context, dryRun bool, plan, write func(*txn) error) error {
	for attempt := 0; ; attempt++ {
		tx, err := a.attempt(ctx, dryRun, plan, write)
		if err == nil || ctx.Err() != nil {
			return err
		}
		conflict := errors.Is(err, storage.ErrConflict)
		// A mirror that is behind can also cause an unknown stream or a missing chunk.
		if !conflict && !mayBeStale(err) {
			return err
		}
		if attempt == 200 {
			return fault.Busy.Errorf("other nodes keep writing to the same streams: %w", err)
		}
		if attempt > 1 {
			time.Sleep(rand.N(time.Duration(min(attempt, 25)) * 2 * time.Millisecond))
		}
		if err := a.refresh(ctx, slices.Collect(maps.Keys(tx.seen))); err != nil {
			return err
		}
		if !conflict && tx.isCurrent() {
			return err
		}
	}
}

// mayBeStale is false for an error of the engine, after which a commit's fate may be unknown.
func mayBeStale(err error) bool {
	return fault.KindOf(err) != 0 || errors.Is(err, storage.ErrNotFound) || errors.Is(err, chunk.ErrDamaged)
}

func (a *Archive) attempt(ctx context.Context, dryRun bool, plan, write func(*txn) error) (*txn, error) {
	var held map[string]*record
	unlock := func() {}
	defer func() { unlock() }()
	for {
		tx := &txn{Archive: a, ctx: ctx, dryRun: dryRun, seen: map[string]*record{}, next: map[string]*record{}}
		if err := plan(tx); err != nil {
			return tx, err
		}
		// After waiting for its locks a change is planned again under them, so that it keeps its turn.
		if !hasKeys(held, tx.next) {
			unlock()
			release, err := a.recordLocks.lock(ctx, slices.Collect(maps.Keys(tx.next)))
			if err != nil {
				unlock = func() {}
				return tx, err
			}
			if held, unlock = tx.next, release; !tx.isCurrent() {
				continue
			}
		}
		return tx, tx.run(write)
	}
}

func hasKeys(held, wanted map[string]*record) bool {
	for id := range wanted {
		if _, ok := held[id]; !ok {
			return false
		}
	}
	return true
}

func (tx *txn) isCurrent() bool {
	tx.mu.RLock()
	defer tx.mu.RUnlock()
	for id, r := range tx.seen {
		if tx.records[id] != r {
			return false
		}
	}
	return true
}

func (tx *txn) run(write func(*txn) error) (err error) {
	if write != nil {
		err = write(tx)
	}
	if err == nil && !tx.dryRun {
		err = tx.commit()
	}
	if err != nil {
		tx.abandon()
	}
	return err
}

// get returns a record as this change has it so far, or nil.
func (tx *txn) get(id string) *record {
	if r, ok := tx.next[id]; ok {
		return r
	}
	r, ok := tx.seen[id]
	if !ok {
		r = tx.record(id)
		tx.seen[id] = r
	}
	return r
}

// edit claims a record that exists, and returns a copy to change. Its slices are still shared.
func (tx *txn) edit(id string) *record {
	if tx.next[id] == nil {
		tx.next[id] = new(*tx.get(id))
	}
	return tx.next[id]
}

// editStream is edit for an ID that a caller gave.
func (tx *txn) editStream(id string) (*record, error) {
	if !tx.get(id).isStream() {
		return nil, noStream(id)
	}
	return tx.edit(id), nil
}

// put claims an ID for a new record, or for none.
func (tx *txn) put(id string, r *record) {
	tx.get(id)
	tx.next[id] = r
}

// adopt counts a stream or its forwarder among a station's. The count lets nodes agree on when a station is empty.
func (tx *txn) adopt(station string, r *record) {
	parent := tx.edit(station)
	r.Station, r.position = station, parent.children
	parent.children++
}

// disown undoes adopt, and removes a station that is left with nothing.
func (tx *txn) disown(r *record) error {
	if r == nil || !tx.get(r.Station).isStation() {
		return storage.ErrConflict // the mirror shows only part of another node's change
	}
	parent := tx.edit(r.Station)
	if parent.children--; parent.children == 0 {
		tx.put(r.Station, nil)
	}
	return nil
}

func (tx *txn) chunks(id string) chunks { return chunks{tx.ctx, tx.engine, id} }

func (tx *txn) dropChunk(id string, e *entry) {
	if !e.isTail {
		tx.batch.Delete(indexTable, indexKey(id, e.last))
		tx.batch.Delete(chunkTable, e.chunkKey(id))
	}
}

func (tx *txn) commit() error {
	b := &tx.batch
	b.Ops = slices.Grow(b.Ops, 2*len(tx.fresh)+2*len(tx.next)+2)
	for _, c := range tx.fresh {
		b.Put(indexTable, indexKey(c.stream, c.last), c.encode(nil))
		if c.data != nil {
			b.Put(chunkTable, c.chunkKey(c.stream), c.data)
			c.data = nil
		}
	}
	tx.pending.finish(b)
	for id, r := range tx.next {
		old := tx.seen[id].stored()
		if r != nil {
			var err error
			if r.raw, err = r.encode(); err != nil {
				return err
			}
		}
		same := bytes.Equal(old, r.stored())
		if !same || tx.engine.Shared() {
			b.Expect(catalogTable, id, old)
		}
		switch {
		case same:
			delete(tx.next, id)
		case r == nil:
			b.Delete(catalogTable, id)
		default:
			b.Put(catalogTable, id, r.raw)
		}
	}
	if err := tx.engine.Commit(tx.ctx, b); err != nil {
		return err
	}
	tx.install(tx.next)
	return nil
}
