package pebbledb

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/sensegraph/sensegraph/server/storage"
)

const (
	// reserve is the disk space kept free for flushes and compactions: Pebble stops the process if its log fills the disk.
	reserve = 64 << 20
	// maxPointDeletes is the most keys of a prefix that are deleted one by one. Many range deletions slow every read.
	maxPointDeletes = 512
	// typicalValue is what a deletion is taken to free, in judging whether to compact.
	typicalValue = 2 << 10
)

type engine struct {
	reader
	db        *pebble.DB
	files     vfs.FS
	path      string
	lock      *pebble.Lock
	transient bool

	write   sync.Mutex // orders expectations and writes; not held while waiting for the disk
	written int64      // bytes put or deleted since opening
	failure atomic.Pointer[error]

	life      sync.Mutex
	closed    bool
	calls     sync.WaitGroup
	snapshots map[*snapshot]bool
}

// enter starts a call, which must end with calls.Done. Pebble panics if it is used once closed.
func (e *engine) enter(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	e.life.Lock()
	defer e.life.Unlock()
	if e.closed {
		return storage.ErrClosed
	}
	e.calls.Add(1)
	return nil
}

func (*engine) Watch(context.Context, storage.Table, func(string)) error { return nil }

func (*engine) Shared() bool { return false }

func (e *engine) Commit(ctx context.Context, batch *storage.Batch) error {
	size, err := batch.Check()
	if err != nil || len(batch.Ops) == 0 {
		return err
	}
	if err := e.enter(ctx); err != nil {
		return err
	}
	defer e.calls.Done()
	if err := e.hasRoom(size); err != nil {
		return err
	}
	b := e.db.NewBatchWithSize(size + 12*len(batch.Ops) + 16)
	defer b.Close()
	if err := e.apply(batch, b); err != nil {
		return err
	}
	// Every batch applied while one sync runs shares the next.
	if err := b.SyncWait(); err != nil {
		err = fmt.Errorf("writing to %s failed, and no more is written until sensegraph restarts: %w", e.path, err)
		e.failure.Store(&err)
		return err
	}
	return nil
}

func (e *engine) hasRoom(size int) error {
	usage, err := e.files.GetDiskUsage(e.path)
	if err == nil && usage.TotalBytes > 0 && usage.AvailBytes < reserve+2*uint64(size) {
		return fmt.Errorf("%w: %s has %d MiB free, and %d MiB are kept in reserve", storage.ErrFull, e.path, usage.AvailBytes>>20, reserve>>20)
	}
	return nil
}

func (e *engine) apply(batch *storage.Batch, b *pebble.Batch) error {
	e.write.Lock()
	defer e.write.Unlock()
	if failure := e.failure.Load(); failure != nil {
		return *failure
	}
	var key []byte
	for i, op := range batch.Ops {
		key = appendKey(key[:0], op.Table, op.Key)
		var err error
		switch op.Kind {
		case storage.OpExpect:
			err = e.expect(key, op.Value)
		case storage.OpPut:
			err = b.Set(key, op.Value, nil)
		case storage.OpDelete:
			e.written += typicalValue
			err = b.Delete(key, nil)
		case storage.OpDeletePrefix:
			err = e.deletePrefix(b, op, batch.Ops[:i])
		}
		if err != nil {
			return err
		}
	}
	if b.Empty() {
		// What was expected may not be synced yet, and the caller will rely on it.
		_ = b.LogData(nil, nil)
	}
	e.written += int64(b.Len())
	return e.db.ApplyNoSyncWait(b, pebble.Sync) //nolint:staticcheck // marked experimental, not deprecated
}

func (e *engine) expect(key, want []byte) error {
	value, closer, err := e.db.Get(key)
	switch {
	case errors.Is(err, pebble.ErrNotFound):
		if want == nil {
			return nil
		}
	case err != nil:
		return err
	default:
		defer closer.Close()
		if want != nil && bytes.Equal(value, want) {
			return nil
		}
	}
	return storage.ErrConflict
}

func (e *engine) deletePrefix(b *pebble.Batch, op storage.Op, earlier []storage.Op) error {
	bounds := keyRange(op.Table, op.Key, storage.PrefixEnd(op.Key))
	it, err := e.db.NewIter(bounds)
	if err != nil {
		return err
	}
	defer it.Close()
	n := 0
	for ok := it.First(); ok; ok = it.Next() {
		if n++; n > maxPointDeletes {
			size, _ := e.db.EstimateDiskUsage(bounds.LowerBound, bounds.UpperBound)
			e.written += int64(size)
			return b.DeleteRange(bounds.LowerBound, bounds.UpperBound, nil)
		}
		value := it.LazyValue()
		e.written += int64(value.Len())
		if err := b.Delete(it.Key(), nil); err != nil {
			return err
		}
	}
	for _, put := range earlier {
		if put.Kind == storage.OpPut && put.Table == op.Table && strings.HasPrefix(put.Key, op.Key) {
			if err := b.Delete(appendKey(nil, put.Table, put.Key), nil); err != nil {
				return err
			}
		}
	}
	return it.Error()
}
