// Package storage is the one narrow interface behind which everything is kept: ordered tables with atomic,
// conditional batches. Pebble implements it for one machine and MongoDB for a cluster.
package storage

import (
	"context"
	"errors"
	"fmt"
)

// Table names an ordered map from keys to values. Names are short lower-case words; keys are any bytes.
type Table string

// The tables whose keys start with a stream's ID. An engine that shards keeps each stream's part of them together.
const (
	CatalogTable  Table = "catalog"
	IndexTable    Table = "index"
	ChunkTable    Table = "chunks"
	AnchoredTable Table = "anchored"
)

// StreamIDLen is the length of the ID of a stream or station.
const StreamIDLen = 12

// ByStream reports whether the table's keys start with a stream's ID.
func (t Table) ByStream() bool {
	return t == CatalogTable || t == IndexTable || t == ChunkTable || t == AnchoredTable
}

var (
	// ErrNotFound means that the table has no such key.
	ErrNotFound = errors.New("not found")
	// ErrConflict means that an expectation of a batch did not hold, and nothing was written.
	ErrConflict = errors.New("changed by another writer")
	// ErrClosed means that the engine or snapshot has been closed.
	ErrClosed = errors.New("the store is closed")
	// ErrFull means that a batch was refused for lack of disk space, and nothing was written.
	ErrFull = errors.New("the disk is full")
	// ErrNewer means that a store or backup is in a format that this version does not know.
	ErrNewer = errors.New("written by a newer version of sensegraph")
)

// Format numbers the layout of every table. It rises when an older program could misread a newer store.
const Format = 1

// CheckFormat refuses a store, described by what, unless this version reads the format that it records.
func CheckFormat(what string, format int) error {
	if format > Format {
		return fmt.Errorf("%s was %w (format %d; this version reads up to %d): upgrade to use it", what, ErrNewer, format, Format)
	}
	return nil
}

// Reader reads tables. It is safe for concurrent use.
type Reader interface {
	// Get returns a value that the caller may keep, or ErrNotFound.
	Get(ctx context.Context, table Table, key string) ([]byte, error)
	// Scan visits from <= key < to in byte order until visit returns false. An empty to is the table's end.
	// The value is valid only during the visit.
	Scan(ctx context.Context, table Table, from, to string, visit func(key string, value []byte) bool) error
}

// Snapshot is a Reader that sees one moment.
type Snapshot interface {
	Reader
	// Tables lists, in order, the tables that hold a key.
	Tables(ctx context.Context) ([]Table, error)
	Close() error
}

// Engine keeps tables durably. It is safe for concurrent use.
type Engine interface {
	Reader
	Snapshot(ctx context.Context) (Snapshot, error)
	// Commit applies all of a batch or none of it, and returns once it would survive a crash.
	Commit(ctx context.Context, batch *Batch) error
	// Watch calls changed, from one goroutine, with keys of table that other nodes commit after Watch returns,
	// until ctx ends. An empty key means that changes were missed and any key may differ.
	// An engine that only one process can open never calls it.
	Watch(ctx context.Context, table Table, changed func(key string)) error
	// Shared reports whether other nodes may write too.
	Shared() bool
	Close() error
}

// PrefixEnd is the first key after all keys that start with prefix, for use as a Scan's end.
func PrefixEnd(prefix string) string {
	for i := len(prefix) - 1; i >= 0; i-- {
		if prefix[i] != 0xff {
			return prefix[:i] + string([]byte{prefix[i] + 1})
		}
	}
	return ""
}

// ScanPrefix visits the keys that start with prefix, in order, until visit returns an error.
func ScanPrefix(ctx context.Context, r Reader, table Table, prefix string, visit func(key string, value []byte) error) error {
	var stop error
	err := r.Scan(ctx, table, prefix, PrefixEnd(prefix), func(key string, value []byte) bool {
		stop = visit(key, value)
		return stop == nil
	})
	if err != nil {
		return err
	}
	return stop
}
