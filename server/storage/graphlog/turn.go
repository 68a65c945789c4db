package graphlog

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"time"

	"github.com/sensegraph/sensegraph/server/storage"
)

// A node reserves the next entry by writing more after the head's number: for how long, and a random name.
// Other nodes' appends then fail their usual condition, so an unreserved log pays nothing for this.
const reservedSize = 16

// awaitHead returns the head once no other node has it reserved. A reservation is timed from when it is first seen here,
// so clocks need not agree.
func (l *log) awaitHead(ctx context.Context) (seq uint64, head []byte, err error) {
	var seen []byte
	var expires time.Time
	for {
		seq, head, err = getNumbered(ctx, l.engine, headKey)
		if err != nil || len(head) < reservedSize || bytes.Equal(head, l.reserved) {
			return seq, head, err
		}
		if !bytes.Equal(head, seen) {
			seen, expires = head, time.Now().Add(time.Duration(binary.BigEndian.Uint64(head[8:])))
		}
		if time.Now().After(expires) {
			if err := l.release(ctx, head); err != nil && !errors.Is(err, storage.ErrConflict) {
				return 0, nil, err
			}
			continue
		}
		select {
		case <-ctx.Done():
			return 0, nil, ctx.Err()
		case <-time.After(5 * time.Millisecond):
		}
	}
}

func (l *log) Reserve(ctx context.Context, d time.Duration) error {
	for {
		seq, head, err := l.awaitHead(ctx)
		if err != nil {
			return err
		}
		mine := append(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, seq), uint64(d)), rand.Text()...)
		var batch storage.Batch
		batch.Expect(logTable, headKey, head)
		batch.Put(logTable, headKey, mine)
		if err = l.engine.Commit(ctx, &batch); !errors.Is(err, storage.ErrConflict) {
			l.reserved = mine
			return err
		}
	}
}

func (l *log) Release(ctx context.Context) {
	if l.reserved != nil {
		_ = l.release(ctx, l.reserved) // failing that, it runs out
		l.reserved = nil
	}
}

func (l *log) release(ctx context.Context, reserved []byte) error {
	var batch storage.Batch
	batch.Expect(logTable, headKey, reserved)
	batch.Put(logTable, headKey, reserved[:8])
	return l.engine.Commit(ctx, &batch)
}
