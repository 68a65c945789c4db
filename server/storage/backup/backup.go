// Package backup copies every table of a store to one file, and from it into a store on either engine.
//
// The file is Zstandard, which checks its own integrity, around a CBOR sequence: a header, then one
// [table, key, value] array for each record, then an array with no table.
package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/fxamacker/cbor/v2"
	"github.com/klauspost/compress/zstd"

	"github.com/sensegraph/sensegraph/server/fault"
	"github.com/sensegraph/sensegraph/server/storage"
)

const (
	magic = "sensegraph backup"
	// restoring holds a key while a restore is under way, since one takes many commits.
	restoring storage.Table = "restoring"
	batchSize               = 4 << 20
)

// passing tables say nothing that lasts, so a store with no others is empty.
var passing = []storage.Table{"leases", "settled"}

type header struct {
	Magic  string
	Format int
}

type record struct {
	_          struct{} `cbor:",toarray"`
	Table      storage.Table
	Key, Value []byte
}

func lasting(tables []storage.Table) bool {
	return slices.ContainsFunc(tables, func(t storage.Table) bool { return !slices.Contains(passing, t) })
}

// Write copies one snapshot of a store, which may go on being written to.
func Write(ctx context.Context, w io.Writer, engine storage.Engine) error {
	snapshot, err := engine.Snapshot(ctx)
	if err != nil {
		return err
	}
	defer snapshot.Close()
	tables, err := snapshot.Tables(ctx)
	if err != nil {
		return err
	}
	if !lasting(tables) {
		return fault.NotFound.Errorf("the store is empty, so there is nothing to back up: is it the right one?")
	}
	packed, _ := zstd.NewWriter(w, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1)) // the options are valid
	out := cbor.NewEncoder(packed)
	err = out.Encode(header{magic, storage.Format})
	for _, table := range tables {
		if err == nil && table != "leases" {
			err = storage.ScanPrefix(ctx, snapshot, table, "", func(key string, value []byte) error {
				return out.Encode(record{Table: table, Key: []byte(key), Value: value})
			})
		}
	}
	if err != nil {
		return err
	}
	return errors.Join(out.Encode(record{}), packed.Close())
}

// CheckWhole refuses a store whose restore did not finish.
func CheckWhole(ctx context.Context, engine storage.Engine) error {
	_, err := engine.Get(ctx, restoring, "now")
	switch {
	case err == nil:
		return errors.New("a restore into this store has not finished: if it was cut short, run it again")
	case errors.Is(err, storage.ErrNotFound):
		return nil
	}
	return err
}

// Restore fills an empty store, which nothing else may be using, and returns the number of records.
// If it fails, the store is left empty.
func Restore(ctx context.Context, r io.Reader, engine storage.Engine) (int, error) {
	packed, _ := zstd.NewReader(r) // it reads nothing yet
	defer packed.Close()
	in := cbor.NewDecoder(packed)
	var h header
	if err := in.Decode(&h); err != nil || h.Magic != magic {
		return 0, errors.New("this is not a sensegraph backup")
	}
	if err := storage.CheckFormat("this backup", h.Format); err != nil {
		return 0, err
	}
	tables, err := listTables(ctx, engine)
	if err != nil {
		return 0, err
	}
	if lasting(tables) && !slices.Contains(tables, restoring) {
		return 0, errors.New("the store is not empty: restore into a new directory or database")
	}
	var mark, unmark storage.Batch
	mark.Put(restoring, "now", []byte{1})
	unmark.Delete(restoring, "now")
	if err := errors.Join(engine.Commit(ctx, &mark), wipe(ctx, engine)); err != nil {
		return 0, err
	}
	n, err := load(ctx, in, engine)
	if ctx = context.WithoutCancel(ctx); err != nil {
		if failed := wipe(ctx, engine); failed != nil {
			return 0, errors.Join(err, failed)
		}
	}
	return n, errors.Join(err, engine.Commit(ctx, &unmark))
}

func load(ctx context.Context, in *cbor.Decoder, engine storage.Engine) (n int, err error) {
	var batch storage.Batch
	for size := 0; ; n++ {
		var r record
		if err := in.Decode(&r); err != nil {
			return 0, fmt.Errorf("the backup is damaged or cut short after %d records: %w", n, err)
		}
		if r.Table == "" {
			// The checksum follows the last record.
			if err := in.Skip(); !errors.Is(err, io.EOF) {
				return 0, fmt.Errorf("the backup is damaged at its end: %w", err)
			}
			return n, engine.Commit(ctx, &batch)
		}
		batch.Put(r.Table, string(r.Key), r.Value)
		if size += len(r.Key) + len(r.Value) + 512; size >= batchSize {
			if err := engine.Commit(ctx, &batch); err != nil {
				return 0, err
			}
			batch, size = storage.Batch{}, 0
		}
	}
}

func listTables(ctx context.Context, engine storage.Engine) ([]storage.Table, error) {
	snapshot, err := engine.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	defer snapshot.Close()
	return snapshot.Tables(ctx)
}

func wipe(ctx context.Context, engine storage.Engine) error {
	tables, err := listTables(ctx, engine)
	for _, table := range tables {
		if err == nil && table != restoring {
			var batch storage.Batch
			batch.DeletePrefix(table, "")
			err = engine.Commit(ctx, &batch)
		}
	}
	return err
}
