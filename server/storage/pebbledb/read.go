package pebbledb

import (
	"bytes"
	"context"
	"errors"

	"github.com/cockroachdb/pebble/v2"

	"github.com/sensegraph/sensegraph/server/storage"
)

// appendKey spells a Pebble key: the table's name, a zero byte and the key.
func appendKey(dst []byte, table storage.Table, key string) []byte {
	return append(append(append(dst, table...), 0), key...)
}

func tableEnd(table storage.Table) []byte { return append([]byte(table), 1) }

func keyRange(table storage.Table, from, to string) *pebble.IterOptions {
	o := &pebble.IterOptions{LowerBound: appendKey(nil, table, from), UpperBound: tableEnd(table)}
	if to != "" {
		o.UpperBound = appendKey(nil, table, max(from, to))
	}
	return o
}

// reader reads the database or a snapshot of it.
type reader struct {
	engine *engine
	source pebble.Reader
}

func (r reader) Get(ctx context.Context, table storage.Table, key string) ([]byte, error) {
	if err := r.engine.enter(ctx); err != nil {
		return nil, err
	}
	defer r.engine.calls.Done()
	value, closer, err := r.source.Get(appendKey(nil, table, key))
	if errors.Is(err, pebble.ErrNotFound) {
		return nil, storage.ErrNotFound
	}
	if err != nil {
		return nil, err
	}
	defer closer.Close()
	return append([]byte{}, value...), nil
}

func (r reader) Scan(ctx context.Context, table storage.Table, from, to string, visit func(string, []byte) bool) error {
	if err := r.engine.enter(ctx); err != nil {
		return err
	}
	defer r.engine.calls.Done()
	it, err := r.source.NewIter(keyRange(table, from, to))
	if err != nil {
		return err
	}
	defer it.Close()
	for ok := it.First(); ok; ok = it.Next() {
		value, err := it.ValueAndErr()
		if err != nil {
			return err
		}
		if !visit(string(it.Key()[len(table)+1:]), value) {
			return nil
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return it.Error()
}

type snapshot struct {
	reader
	snap *pebble.Snapshot
}

func (e *engine) Snapshot(ctx context.Context) (storage.Snapshot, error) {
	if err := e.enter(ctx); err != nil {
		return nil, err
	}
	defer e.calls.Done()
	snap := e.db.NewSnapshot()
	s := &snapshot{reader{e, snap}, snap}
	e.life.Lock()
	defer e.life.Unlock()
	e.snapshots[s] = true
	return s, nil
}

func (s *snapshot) Tables(ctx context.Context) ([]storage.Table, error) {
	if err := s.engine.enter(ctx); err != nil {
		return nil, err
	}
	defer s.engine.calls.Done()
	it, err := s.snap.NewIter(nil)
	if err != nil {
		return nil, err
	}
	defer it.Close()
	var tables []storage.Table
	for ok := it.First(); ok; ok = it.SeekGE(tableEnd(tables[len(tables)-1])) {
		name, _, _ := bytes.Cut(it.Key(), []byte{0})
		tables = append(tables, storage.Table(name))
	}
	return tables, it.Error()
}

func (s *snapshot) Close() error {
	e := s.engine
	e.life.Lock()
	defer e.life.Unlock()
	if e.closed || !e.snapshots[s] {
		return nil
	}
	delete(e.snapshots, s)
	return s.snap.Close()
}
