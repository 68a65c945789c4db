package graphlog

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/sensegraph/sensegraph/server/storage"
)

const (
	pieceTable storage.Table = "graphpieces"

	piecePrefix  = "p" // then an upload's name and the piece's offset
	uploadPrefix = "u" // then the name of an upload that no record refers to yet; holds when it began

	inline, inPieces = 0, 1

	maxInline    = 256 << 10
	abandonAfter = time.Hour
)

// record is how data is kept: a byte, and then the data itself or its length and the name of its pieces.
type record []byte

func (r record) pieces() (prefix string, size uint64, ok bool) {
	if len(r) <= 9 || r[0] != inPieces {
		return "", 0, false
	}
	return piecePrefix + string(r[9:]), binary.BigEndian.Uint64(r[1:]), true
}

func (r record) load(ctx context.Context, from storage.Reader) ([]byte, error) {
	if len(r) > 0 && r[0] == inline {
		return r[1:], nil
	}
	prefix, size, ok := r.pieces()
	if !ok {
		return nil, errors.New("the record is damaged")
	}
	data := make([]byte, 0, min(size, 1<<30))
	err := from.Scan(ctx, pieceTable, prefix, storage.PrefixEnd(prefix), func(_ string, piece []byte) bool {
		data = append(data, piece...)
		return true
	})
	if err == nil && uint64(len(data)) != size {
		err = errors.New("a piece is missing")
	}
	return data, err
}

// release adds the deletion of r's pieces to a batch.
func (r record) release(batch *storage.Batch) {
	if prefix, _, ok := r.pieces(); ok {
		batch.DeletePrefix(pieceTable, prefix)
	}
}

// commit stores data, if any, lets refer add its record to the batch, and commits that. Large data goes first, in pieces.
// Every step expects the upload's marker, so a sweep and a slow writer can never both succeed.
func (l *log) commit(ctx context.Context, batch *storage.Batch, data []byte, refer func(record)) (err error) {
	if len(data) <= maxInline {
		if data != nil {
			refer(append(record{inline}, data...))
		}
		return l.engine.Commit(ctx, batch)
	}
	name, began := rand.Text(), number(uint64(time.Now().UnixNano()))
	defer func() {
		if err != nil {
			_ = l.abandon(context.WithoutCancel(ctx), name, began) // failing that, a later sweep does it
		}
	}()
	offset := uint64(0)
	for piece := range slices.Chunk(data, storage.MaxValue/2) {
		var step storage.Batch
		if offset == 0 {
			step.Put(pieceTable, uploadPrefix+name, began)
		} else {
			step.Expect(pieceTable, uploadPrefix+name, began)
		}
		step.Put(pieceTable, piecePrefix+name+string(number(offset)), piece)
		if err := l.engine.Commit(ctx, &step); err != nil {
			return err
		}
		offset += uint64(len(piece))
	}
	batch.Expect(pieceTable, uploadPrefix+name, began)
	batch.Delete(pieceTable, uploadPrefix+name)
	refer(slices.Concat(record{inPieces}, number(offset), record(name)))
	return l.engine.Commit(ctx, batch)
}

// abandon deletes an upload, unless it was committed after all.
func (l *log) abandon(ctx context.Context, name string, began []byte) error {
	var batch storage.Batch
	batch.Expect(pieceTable, uploadPrefix+name, began)
	batch.Delete(pieceTable, uploadPrefix+name)
	batch.DeletePrefix(pieceTable, piecePrefix+name)
	if err := l.engine.Commit(ctx, &batch); !errors.Is(err, storage.ErrConflict) {
		return err
	}
	return nil
}

func (l *log) sweepUploads(ctx context.Context, all bool) error {
	cutoff := number(uint64(time.Now().Add(-abandonAfter).UnixNano()))
	stale := map[string][]byte{}
	err := l.engine.Scan(ctx, pieceTable, uploadPrefix, storage.PrefixEnd(uploadPrefix), func(key string, began []byte) bool {
		if all || bytes.Compare(began, cutoff) < 0 {
			stale[strings.TrimPrefix(key, uploadPrefix)] = bytes.Clone(began)
		}
		return true
	})
	for name, began := range stale {
		err = errors.Join(err, l.abandon(ctx, name, began))
	}
	return err
}
