package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/sensegraph/sensegraph/server/archive/chunk"
	"github.com/sensegraph/sensegraph/server/storage"
)

// abandonedAfter is how long another node's unfinished change may be silent before its chunks are removed.
// If it was only slow, its commit then conflicts and starts again.
const abandonedAfter = time.Hour

// pending tracks the chunks that a large change stores ahead of its commit. No index entry leads to them until then.
// The pending table lists their keys under a head that says when the change was last heard of.
type pending struct {
	generation int64
	head       []byte
	lists      int
	stored     int // how many of the fresh chunks have been stored
	waiting    int // bytes of the rest
}

const headKeyLen = 16

func (p *pending) key() string { return fmt.Sprintf("%0*x", headKeyLen, p.generation) }

func (p *pending) finish(b *storage.Batch) {
	if p.head != nil {
		b.Expect(pendingTable, p.key(), p.head)
		b.DeletePrefix(pendingTable, p.key())
	}
}

// encodeChunk returns a slice with no spare room, since many thousands may be held until the commit.
func (tx *txn) encodeChunk(s series) []byte {
	tx.scratch = chunk.Encode(tx.scratch[:0], s.times, s.values)
	return bytes.Clone(tx.scratch)
}

// addChunk encodes a chunk for the stream.
func (tx *txn) addChunk(id string, s series) (*entry, error) {
	e := summarize(s)
	if tx.dryRun {
		return e, nil
	}
	e.data = tx.encodeChunk(s)
	tx.fresh = append(tx.fresh, freshChunk{id, e})
	if tx.pending.waiting += len(e.data); tx.pending.waiting < tx.batchLimit {
		return e, nil
	}
	return e, tx.storeAhead()
}

func (tx *txn) storeAhead() error {
	p := &tx.pending
	if p.generation == 0 {
		p.generation = 1 + rand.Int64N(1<<55)
		tx.sweep(tx.ctx, false)
	}
	var b storage.Batch
	var keys encoder
	for _, c := range tx.fresh[p.stored:] {
		c.generation = p.generation
		key := c.chunkKey(c.stream)
		b.Put(chunkTable, key, c.data)
		keys, c.data = keys.text(key), nil
	}
	for ; len(keys) > 0; p.lists++ {
		n := min(len(keys), storage.MaxValue)
		b.Put(pendingTable, p.key()+fmt.Sprintf("%08x", p.lists), keys[:n])
		keys = keys[n:]
	}
	b.Expect(pendingTable, p.key(), p.head)
	p.head = strconv.AppendInt(nil, time.Now().UnixNano(), 10)
	b.Put(pendingTable, p.key(), p.head)
	p.stored, p.waiting = len(tx.fresh), 0
	return tx.engine.Commit(tx.ctx, &b)
}

// abandon removes what a failed change stored ahead. If that fails too, a later sweep does it.
func (tx *txn) abandon() {
	if tx.pending.head != nil {
		_ = tx.discard(context.WithoutCancel(tx.ctx), tx.pending.key())
	}
}

// sweep removes the chunks of changes that will never commit: all of them, or those long silent.
// They only take room, so failing to is no reason to stop.
func (a *Archive) sweep(ctx context.Context, all bool) {
	var dead []string
	err := storage.ScanPrefix(ctx, a.engine, pendingTable, "", func(key string, head []byte) error {
		if len(key) == headKeyLen {
			if heard, _ := strconv.ParseInt(string(head), 10, 64); all || time.Since(time.Unix(0, heard)) > abandonedAfter {
				dead = append(dead, key)
			}
		}
		return nil
	})
	for _, key := range dead {
		err = errors.Join(err, a.discard(ctx, key))
	}
	if err != nil {
		slog.Warn("cannot remove the chunks of an unfinished ingest", "error", err)
	}
}

func (a *Archive) discard(ctx context.Context, headKey string) error {
	var head []byte
	var keys decoder
	err := storage.ScanPrefix(ctx, a.engine, pendingTable, headKey, func(key string, value []byte) error {
		if key == headKey {
			head = bytes.Clone(value)
		} else {
			keys.data = append(keys.data, value...)
		}
		return nil
	})
	if err != nil || head == nil {
		return err
	}
	var b storage.Batch
	for len(keys.data) > 0 && !keys.failed {
		b.Delete(chunkTable, keys.text())
	}
	b.Expect(pendingTable, headKey, head)
	b.DeletePrefix(pendingTable, headKey)
	if err := a.engine.Commit(ctx, &b); !errors.Is(err, storage.ErrConflict) {
		return err
	}
	return nil
}
