package archive

import (
	"hash/crc32"
	"math"
	"sync"

	"github.com/sensegraph/sensegraph/server/archive/chunk"
)

// Small writes gather in a stream's tail, then in its last chunk. No write touches more than a few chunks, so its
// cost does not depend on the length of the stream.
const (
	// A run shorter than smallChunk joins a neighbouring chunk that is shorter than fullEnough.
	smallChunk = 256
	fullEnough = 512
)

// tailLimit differs between streams, so that those that report together do not all seal a chunk in one write.
func tailLimit(id string) int { return 24 + int(crc32.ChecksumIEEE([]byte(id))%32) }

// writer merges readings, given in time order, into one stream's chunks. It rewrites only the chunks that change.
type writer struct {
	tx      *txn
	rec     *record
	chunks  chunks
	replace bool
	tally   *tally

	ahead  []*entry // stored chunks that the readings have not reached
	open   *entry   // the one that they are in, whose readings are old
	behind *entry   // an unchanged one just before out
	limit  int64    // the last time that needs no seek
	kept   Reading  // what stands at the latest time seen

	at, copied int // in old: the first reading not before the latest time, and the first not yet in out
	dirty      bool
	*buffers
	dropped map[int64]bool // by last time
	written []*entry
}

type buffers struct{ old, out series }

var bufferPool = sync.Pool{New: func() any { return new(buffers) }}

// source gives readings in time order, a batch at a time, and an empty batch at the end.
// Readings of one time come in the order that they were written.
type source struct {
	first, last int64
	next        func() (series, error)
}

// write adds a source's readings to a claimed stream, and counts them in t.
func (tx *txn) write(rec *record, from source, replace bool, t *tally) error {
	w := writer{tx: tx, rec: rec, chunks: tx.chunks(rec.ID), replace: replace, tally: t, limit: math.MinInt64}
	w.kept.Time = math.MinInt64
	w.buffers = bufferPool.Get().(*buffers)
	defer bufferPool.Put(w.buffers)
	w.out.reset()
	wasEmpty := rec.isEmpty()
	err := w.start(from)
	for err == nil {
		var batch series
		if batch, err = from.next(); batch.len() == 0 {
			break
		}
		err = w.add(batch)
	}
	if err == nil {
		err = w.finish()
	}
	if err != nil || !t.changed() {
		return err
	}
	stale := t.apply(rec)
	if wasEmpty {
		rec.begin, rec.end = from.first, from.last
	}
	rec.begin, rec.end = min(rec.begin, from.first), max(rec.end, from.last)
	if !stale || tx.dryRun {
		return nil
	}
	entries, err := w.entries()
	if err != nil {
		return err
	}
	points := rec.Points
	_, err = w.chunks.recount(rec, entries, rec.Masks)
	if rec.Points != points {
		rec.Revision++
	}
	return err
}

func (w *writer) start(from source) (err error) {
	if w.ahead, err = w.chunks.indexed(w.rec, from.first, from.last); err != nil {
		return err
	}
	if len(w.ahead) == 0 {
		w.behind = w.rec.sealed
	}
	w.ahead, err = w.chunks.withTail(w.ahead, w.rec, &w.old)
	return err
}

func (w *writer) add(batch series) error {
	w.tally.startBatch(batch)
	for i := range batch.times {
		r := batch.at(i)
		if r.Time == w.kept.Time {
			w.tally.again(batch, i, w.kept.Value, "an earlier line has")
			continue
		}
		if w.kept = r; r.Time > w.limit {
			if err := w.seek(r.Time); err != nil {
				return err
			}
		}
		if w.open == nil {
			w.tally.added(r)
		} else if !w.insert(batch, i) {
			continue
		}
		if w.out.push(r); w.out.len() >= chunk.MaxLen*3/2 {
			if err := w.emit(chunk.MaxLen); err != nil {
				return err
			}
		}
	}
	return w.tx.ctx.Err()
}

// insert places a reading within the open chunk, and reports whether it is to be written.
func (w *writer) insert(batch series, i int) bool {
	r := batch.at(i)
	for w.old.times[w.at] < r.Time {
		w.at++
	}
	stored, skip := w.old.at(w.at), 0
	switch {
	case stored.Time != r.Time:
		w.tally.added(r)
	case stored.Value == r.Value || !w.replace:
		w.tally.again(batch, i, stored.Value, "the stream has")
		w.kept = stored
		return false
	default:
		w.tally.replaced(batch, i, stored)
		skip = 1
	}
	w.out.extend(w.old.slice(w.copied, w.at))
	w.copied, w.dirty = w.at+skip, true
	return true
}

// seek passes the chunks that end before t, and opens the one that spans it, if any.
func (w *writer) seek(t int64) error {
	if err := w.close(true); err != nil {
		return err
	}
	for len(w.ahead) > 0 && w.ahead[0].last < t {
		if err := w.passNext(true); err != nil {
			return err
		}
	}
	switch {
	case len(w.ahead) == 0:
		w.limit = math.MaxInt64
	case t < w.ahead[0].first:
		w.limit = w.ahead[0].first - 1
	default:
		w.open, w.ahead, w.limit = w.ahead[0], w.ahead[1:], w.ahead[0].last
		w.at, w.copied = 0, 0
		return w.chunks.load(w.open, &w.old)
	}
	return nil
}

// close leaves the open chunk, if there is one. more says that readings follow it.
func (w *writer) close(more bool) error {
	e, dirty := w.open, w.dirty
	w.open, w.dirty = nil, false
	switch {
	case e == nil:
		return nil
	case dirty || w.absorbs(e, more):
		w.take(e, w.copied)
		return nil
	}
	return w.keep(e)
}

func (w *writer) passNext(more bool) error {
	e := w.ahead[0]
	if w.ahead = w.ahead[1:]; !w.absorbs(e, more) {
		return w.keep(e)
	}
	// start left the tail in old, unless a chunk has been loaded since.
	if !e.isTail || w.old.times[0] != e.first {
		if err := w.chunks.load(e, &w.old); err != nil {
			return err
		}
	}
	w.take(e, 0)
	return nil
}

// absorbs says whether an unchanged chunk is rewritten with its neighbours.
func (w *writer) absorbs(e *entry, more bool) bool {
	if e.isTail {
		return more || w.out.len() > 0
	}
	return w.out.len() > 0 && joins(w.out.len(), e.count)
}

func joins(run, neighbour int) bool {
	return neighbour < smallChunk || run < smallChunk && neighbour < fullEnough
}

// take moves the rest of a loaded chunk into out.
func (w *writer) take(e *entry, from int) {
	w.out.extend(w.old.slice(from, w.old.len()))
	w.drop(e)
}

func (w *writer) drop(e *entry) {
	if e.isTail {
		w.rec.tail = nil
		return
	}
	if w.dropped == nil {
		w.dropped = map[int64]bool{}
	}
	w.dropped[e.last] = true
	w.tx.dropChunk(w.rec.ID, e)
}

// keep leaves a chunk as it is, so what came before it must end.
func (w *writer) keep(e *entry) error {
	err := w.flush()
	w.behind = e
	return err
}

func (w *writer) flush() error {
	if e := w.behind; e != nil && w.out.len() > 0 && joins(w.out.len(), e.count) {
		var joined series
		if err := w.chunks.load(e, &joined); err != nil {
			return err
		}
		joined.extend(w.out)
		w.out.reset()
		w.out.extend(joined)
		w.drop(e)
	}
	// Even parts leave room in each for late readings.
	for parts := (w.out.len() + chunk.MaxLen - 1) / chunk.MaxLen; parts > 0; parts-- {
		if err := w.emit(w.out.len() / parts); err != nil {
			return err
		}
	}
	return nil
}

// emit makes a chunk of the first n readings of out.
func (w *writer) emit(n int) error {
	e, err := w.tx.addChunk(w.rec.ID, w.out.slice(0, n))
	if w.rec.sealed == nil || e.last >= w.rec.sealed.last {
		w.rec.sealed = e
	}
	rest := w.out.slice(n, w.out.len())
	w.out.reset()
	w.out.extend(rest)
	w.behind, w.written = nil, append(w.written, e)
	return err
}

func (w *writer) finish() error {
	err := w.close(false)
	if err == nil && w.out.len() > 0 && len(w.ahead) > 0 {
		err = w.passNext(false)
	}
	n := w.out.len()
	if err != nil || n == 0 {
		return err
	}
	if n <= tailLimit(w.rec.ID) && (w.rec.sealed == nil || w.out.times[0] > w.rec.sealed.last) {
		w.rec.tail = w.tx.encodeChunk(w.out)
		return nil
	}
	return w.flush()
}
