// Package blobs keeps named values of any size in one table of a storage engine.
package blobs

import (
	"context"
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/sensegraph/sensegraph/server/storage"
)

// A blob of up to pieceSize bytes is stored in its head. A larger one has a head that gives its size, and pieces.
const (
	pieceSize   = 1 << 20
	headPrefix  = "h"
	piecePrefix = "p"
)

// Store keeps blobs. Each change is atomic and durable. It is safe for concurrent use.
type Store struct {
	engine storage.Engine
	table  storage.Table
}

// New returns the store that has table to itself.
func New(engine storage.Engine, table storage.Table) *Store { return &Store{engine, table} }

// piecesUnder starts the keys of the pieces of all blobs whose names start with prefix.
func piecesUnder(prefix string) string {
	return piecePrefix + strings.ReplaceAll(prefix, "\x00", "\x00\x01")
}

func piecesOf(name string) string { return piecesUnder(name) + "\x00\x00" }

// Get returns a blob, or storage.ErrNotFound.
func (s *Store) Get(ctx context.Context, name string) ([]byte, error) {
	snap, err := s.engine.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	defer snap.Close()
	head, err := snap.Get(ctx, s.table, headPrefix+name)
	if err != nil {
		return nil, err
	}
	size, n := binary.Uvarint(head)
	data := head[max(n, 0):]
	if size > pieceSize {
		err = storage.ScanPrefix(ctx, snap, s.table, piecesOf(name), func(_ string, piece []byte) error {
			data = append(data, piece...)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	if n <= 0 || uint64(len(data)) != size {
		return nil, fmt.Errorf("blob %q is damaged: it has %d of %d bytes", name, len(data), size)
	}
	return data, nil
}

// Put stores a blob in place of any other of that name.
func (s *Store) Put(ctx context.Context, name string, data []byte) error {
	var b storage.Batch
	s.PutIn(&b, name, data)
	return s.engine.Commit(ctx, &b)
}

// PutIn adds a Put to a batch that the caller commits.
func (s *Store) PutIn(b *storage.Batch, name string, data []byte) {
	b.DeletePrefix(s.table, piecesOf(name))
	head := binary.AppendUvarint(nil, uint64(len(data)))
	if len(data) <= pieceSize {
		head, data = append(head, data...), nil
	}
	b.Put(s.table, headPrefix+name, head)
	for i := 0; i*pieceSize < len(data); i++ {
		key := binary.BigEndian.AppendUint32([]byte(piecesOf(name)), uint32(i))
		b.Put(s.table, string(key), data[i*pieceSize:min((i+1)*pieceSize, len(data))])
	}
}

// Delete removes a blob, if it is there.
func (s *Store) Delete(ctx context.Context, name string) error {
	var b storage.Batch
	b.Delete(s.table, headPrefix+name)
	b.DeletePrefix(s.table, piecesOf(name))
	return s.engine.Commit(ctx, &b)
}

// DeletePrefix removes every blob whose name starts with prefix.
func (s *Store) DeletePrefix(ctx context.Context, prefix string) error {
	var b storage.Batch
	b.DeletePrefix(s.table, headPrefix+prefix)
	b.DeletePrefix(s.table, piecesUnder(prefix))
	return s.engine.Commit(ctx, &b)
}

// List returns, in order, the names that start with prefix.
func (s *Store) List(ctx context.Context, prefix string) ([]string, error) {
	var names []string
	err := storage.ScanPrefix(ctx, s.engine, s.table, headPrefix+prefix, func(key string, _ []byte) error {
		names = append(names, key[len(headPrefix):])
		return nil
	})
	return names, err
}
