package archive

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/sensegraph/sensegraph/server/archive/chunk"
	"github.com/sensegraph/sensegraph/server/storage"
)

// series is a run of readings. Only staged readings have lines.
type series struct {
	times  []int64
	values []float64
	lines  []int64
}

func (s *series) len() int { return len(s.times) }

func (s *series) reset() { s.times, s.values, s.lines = s.times[:0], s.values[:0], s.lines[:0] }

func (s *series) at(i int) Reading { return Reading{s.times[i], s.values[i]} }

func (s *series) push(r Reading) {
	s.times, s.values = append(s.times, r.Time), append(s.values, r.Value)
}

func (s *series) extend(more series) {
	s.times, s.values, s.lines = append(s.times, more.times...), append(s.values, more.values...), append(s.lines, more.lines...)
}

func (s *series) slice(from, to int) series {
	part := series{times: s.times[from:to], values: s.values[from:to]}
	if len(s.lines) > 0 {
		part.lines = s.lines[from:to]
	}
	return part
}

// decode replaces s with a chunk's readings.
func (s *series) decode(data []byte) (err error) {
	s.reset()
	s.times, s.values, err = chunk.Decode(s.times, s.values, data)
	return err
}

// entry is the index's summary of one chunk. The chunks of a stream never overlap in time.
type entry struct {
	first, last int64
	count       int
	low, high   Reading
	// generation is part of the chunk's key. It is zero unless the chunk was stored ahead of its entry.
	generation int64
	// data is the chunk itself, for a tail or a chunk that is not stored yet.
	data   []byte
	isTail bool
}

func summarize(s series) *entry {
	low, high := 0, 0
	least, most := s.values[0], s.values[0]
	for i, v := range s.values {
		if v < least {
			low, least = i, v
		} else if v > most {
			high, most = i, v
		}
	}
	return &entry{first: s.times[0], last: s.times[s.len()-1], count: s.len(), low: s.at(low), high: s.at(high)}
}

// indexKey sorts a stream's chunks by their last time, so a scan from a time starts at the chunk that holds it.
func indexKey(id string, last int64) string {
	return string(binary.BigEndian.AppendUint64([]byte(id), uint64(last)^1<<63))
}

func (e *entry) chunkKey(id string) string {
	return indexKey(id, e.last) + string(encoder{}.int(e.generation))
}

func (e *entry) encode(dst encoder) encoder {
	return dst.int(e.last - e.first).int(int64(e.count)).int(e.generation).
		int(e.last - e.low.Time).float(e.low.Value).int(e.last - e.high.Time).float(e.high.Value)
}

func decodeEntry(last int64, d *decoder) *entry {
	return &entry{
		last: last, first: last - d.int(), count: int(d.int()), generation: d.int(),
		low: Reading{last - d.int(), d.float()}, high: Reading{last - d.int(), d.float()},
	}
}

// chunks reads one stream's chunks from the engine or a snapshot.
type chunks struct {
	ctx  context.Context
	from storage.Reader
	id   string
}

// indexed lists the stream's indexed chunks that reach into a span, and the next one after it.
func (c chunks) indexed(r *record, from, to int64) ([]*entry, error) {
	if r.sealed == nil || from > r.sealed.last {
		return nil, nil
	}
	var all []*entry
	var d decoder
	err := c.from.Scan(c.ctx, indexTable, indexKey(c.id, from), storage.PrefixEnd(c.id), func(key string, value []byte) bool {
		d.data = value
		e := decodeEntry(int64(binary.BigEndian.Uint64([]byte(key[len(c.id):]))^1<<63), &d)
		all = append(all, e)
		return e.first <= to && !d.failed
	})
	if d.failed {
		return nil, fmt.Errorf("the index of stream %s is damaged", c.id)
	}
	return all, err
}

// withTail adds the stream's tail to a list of its chunks. It overwrites scratch.
func (c chunks) withTail(entries []*entry, r *record, scratch *series) ([]*entry, error) {
	if len(r.tail) == 0 {
		return entries, nil
	}
	if err := c.load(&entry{data: r.tail}, scratch); err != nil {
		return nil, err
	}
	tail := summarize(*scratch)
	tail.data, tail.isTail = r.tail, true
	return append(entries, tail), nil
}

// within lists the chunks, tail included, that reach into a span.
func (c chunks) within(r *record, from, to int64) ([]*entry, error) {
	all, err := c.indexed(r, from, to)
	if err == nil {
		all, err = c.withTail(all, r, &series{})
	}
	for len(all) > 0 && (all[len(all)-1].first > to || all[len(all)-1].last < from) {
		all = all[:len(all)-1]
	}
	return all, err
}

// all lists every chunk, tail included.
func (c chunks) all(r *record) ([]*entry, error) { return c.within(r, math.MinInt64, math.MaxInt64) }

func (c chunks) load(e *entry, into *series) (err error) {
	data := e.data
	if data == nil {
		data, err = c.from.Get(c.ctx, chunkTable, e.chunkKey(c.id))
	}
	if err == nil {
		err = into.decode(data)
	}
	if err == nil && e.count > 0 && (into.len() != e.count || into.times[0] != e.first || into.times[e.count-1] != e.last) {
		err = chunk.ErrDamaged
	}
	if err != nil {
		return fmt.Errorf("read a chunk of stream %s: %w", c.id, err)
	}
	return nil
}
