// Package graphlog keeps the graph store's log in a storage engine, which the nodes of a cluster may share.
package graphlog

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/sensegraph/sensegraph/graph/store"
	"github.com/sensegraph/sensegraph/server/storage"
)

const (
	logTable storage.Table = "graphlog"

	headKey       = "head"       // the last entry's number; every append is conditional on it
	checkpointKey = "checkpoint" // a number, then a record
	entryPrefix   = "e"          // then the entry's number; holds a record
)

// Open loads the graph that an engine holds. Its transactions take a *storage.Batch as an attachment.
// Close the store before the engine.
func Open(ctx context.Context, engine storage.Engine) (*store.Store, error) {
	l := &log{engine: engine}
	if err := l.sweep(ctx, !engine.Shared()); err != nil {
		return nil, fmt.Errorf("clean the graph log: %w", err)
	}
	return store.Open(ctx, l)
}

type log struct {
	engine   storage.Engine
	reserved []byte // the head as this node has reserved it, if it has
}

// number encodes seq so that keys sort by it. Zero is nil, which is how a batch expects an absent key.
func number(seq uint64) []byte {
	if seq == 0 {
		return nil
	}
	return binary.BigEndian.AppendUint64(nil, seq)
}

func entryKey(seq uint64) string { return entryPrefix + string(number(seq)) }

// getNumbered reads a value that starts with a number. An absent one has number zero.
func getNumbered(ctx context.Context, r storage.Reader, key string) (seq uint64, value []byte, err error) {
	value, err = r.Get(ctx, logTable, key)
	switch {
	case errors.Is(err, storage.ErrNotFound):
		return 0, nil, nil
	case err != nil:
		return 0, nil, err
	case len(value) < 8:
		return 0, nil, fmt.Errorf("the graph log's %s is damaged", key)
	}
	return binary.BigEndian.Uint64(value), value, nil
}

func (l *log) Read(ctx context.Context, seq uint64, visit func(store.Entry) error) error {
	if head, _, err := getNumbered(ctx, l.engine, headKey); err != nil || head == seq {
		return err
	}
	snap, err := l.engine.Snapshot(ctx)
	if err != nil {
		return err
	}
	defer snap.Close()
	head, _, err := getNumbered(ctx, snap, headKey)
	if err != nil {
		return err
	}
	deliver := func(e store.Entry, r record) (err error) {
		if e.Data, err = r.load(ctx, snap); err != nil {
			return fmt.Errorf("graph log entry %d: %w", e.Seq, err)
		}
		seq = e.Seq
		return visit(e)
	}
	covered, checkpoint, err := getNumbered(ctx, snap, checkpointKey)
	if err == nil && covered > seq {
		err = deliver(store.Entry{Seq: covered, Checkpoint: true}, checkpoint[8:])
	}
	for err == nil && seq != head {
		var page []entry
		if page, err = readPage(ctx, snap, seq+1, head); err == nil && len(page) == 0 {
			return fmt.Errorf("the graph log lacks entries between %d and its last, %d", seq, head)
		}
		for i := 0; i < len(page) && err == nil; i++ {
			err = deliver(store.Entry{Seq: page[i].seq}, page[i].record)
		}
	}
	return err
}

type entry struct {
	seq    uint64
	record record
}

// readPage returns the first entries of from..to, as many as are handy to hold or delete at once.
func readPage(ctx context.Context, r storage.Reader, from, to uint64) (page []entry, err error) {
	size := 0
	err = r.Scan(ctx, logTable, entryKey(from), entryKey(to+1), func(key string, value []byte) bool {
		if len(key) == len(entryPrefix)+8 {
			page = append(page, entry{binary.BigEndian.Uint64([]byte(key[len(entryPrefix):])), bytes.Clone(value)})
		}
		size += len(value)
		return len(page) < 1000 && size < 4*storage.MaxValue
	})
	return page, err
}

func (l *log) Append(ctx context.Context, last uint64, data []byte, attachments []any) error {
	var attached []storage.Op
	for _, attachment := range attachments {
		batch, ok := attachment.(*storage.Batch)
		if !ok {
			return fmt.Errorf("cannot commit a %T with the graph", attachment)
		}
		attached = append(attached, batch.Ops...)
	}
	if data == nil && len(attached) == 0 {
		seq, _, err := getNumbered(ctx, l.engine, headKey)
		if err == nil && seq != last {
			return store.ErrBehind
		}
		return err
	}
	expected := number(last)
	if l.reserved != nil && binary.BigEndian.Uint64(l.reserved) == last {
		expected = l.reserved
	}
	for confirmed := false; ; {
		var batch storage.Batch
		batch.Expect(logTable, headKey, expected)
		batch.Ops = append(batch.Ops, attached...)
		failure := l.commit(ctx, &batch, data, func(r record) {
			batch.Put(logTable, entryKey(last+1), r)
			batch.Put(logTable, headKey, number(last+1))
		})
		if !errors.Is(failure, storage.ErrConflict) {
			if failure == nil && data != nil {
				l.reserved = nil
			}
			return failure
		}
		seq, head, err := l.awaitHead(ctx)
		switch same := bytes.Equal(head, expected); {
		case err != nil:
			return err
		case seq != last:
			return store.ErrBehind
		case same && (confirmed || !l.engine.Shared()):
			return failure // the attachment's own
		default:
			expected, confirmed = head, same // a reservation may have come and gone
		}
	}
}

func (l *log) Checkpoint(ctx context.Context, seq uint64, data []byte) error {
	covered, old, err := getNumbered(ctx, l.engine, checkpointKey)
	if err != nil || covered >= seq {
		return err
	}
	var batch storage.Batch
	batch.Expect(logTable, checkpointKey, old)
	if old != nil {
		record(old[8:]).release(&batch)
	}
	err = l.commit(ctx, &batch, data, func(r record) { batch.Put(logTable, checkpointKey, append(number(seq), r...)) })
	if err != nil && !errors.Is(err, storage.ErrConflict) { // a conflict is another node's checkpoint, which serves as well
		return err
	}
	return l.sweep(ctx, false)
}

// sweep deletes the entries that the checkpoint covers, and pieces whose writer has gone. If alone, every writer has.
func (l *log) sweep(ctx context.Context, alone bool) error {
	covered, _, err := getNumbered(ctx, l.engine, checkpointKey)
	for from := uint64(1); err == nil && from <= covered; {
		var page []entry
		if page, err = readPage(ctx, l.engine, from, covered); err != nil || len(page) == 0 {
			break
		}
		var batch storage.Batch
		for _, e := range page {
			batch.Delete(logTable, entryKey(e.seq))
			e.record.release(&batch)
			from = e.seq + 1
		}
		err = l.engine.Commit(ctx, &batch)
	}
	if err != nil {
		return err
	}
	return l.sweepUploads(ctx, alone)
}

func (l *log) Watch(ctx context.Context, changed func()) error {
	return l.engine.Watch(ctx, logTable, func(key string) {
		if key == headKey || key == "" {
			changed()
		}
	})
}
