package archive

import (
	"bufio"
	"cmp"
	"container/heap"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"sync"

	"github.com/sensegraph/sensegraph/server/archive/chunk"
	"github.com/sensegraph/sensegraph/server/fault"
)

// Staging holds readings, in any order, until they are committed. It is an input.Sink, for one goroutine at a time.
// Past a bound on memory it spills sorted blocks to a temporary file.
type Staging struct {
	dir     string
	limit   int
	columns []column
	held    int // readings in memory

	file    *os.File
	out     *bufio.Writer
	size    int64
	scratch []byte
}

type column struct {
	series      // the readings that are not spilled
	unsorted    bool
	blocks      []block
	count       int64
	first, last int64
}

// block is a sorted run in the spill file: a chunk, then its line numbers.
type block struct {
	first, offset      int64
	chunkSize, allSize int32
}

// A feed stages many small batches, whose buffers are worth using again.
var stagedColumns sync.Pool

// Stage returns an empty Staging. The caller must close it.
func (a *Archive) Stage() *Staging {
	s := &Staging{dir: a.opt.TempDir, limit: a.stageLimit}
	if columns, ok := stagedColumns.Get().(*[]column); ok {
		s.columns = *columns
	}
	return s
}

// Append implements input.Sink. lines may be nil.
func (s *Staging) Append(index int, times []int64, values []float64, lines []int64) error {
	if len(times) == 0 {
		return nil
	}
	for len(s.columns) <= index {
		s.columns = slices.Grow(s.columns, 1)[:len(s.columns)+1]
	}
	c := &s.columns[index]
	first, last, previous := times[0], times[0], int64(math.MinInt64)
	if c.count > 0 {
		first, last = c.first, c.last
	}
	if c.len() > 0 {
		previous = c.times[c.len()-1]
	}
	for i, t := range times {
		if v := values[i]; !(math.Abs(v) <= math.MaxFloat64) || t == math.MinInt64 {
			return fault.Invalid.Errorf("a reading of %v at %s is out of range", v, formatTime(t))
		}
		c.unsorted = c.unsorted || t < previous
		first, last, previous = min(first, t), max(last, t), t
	}
	if lines == nil {
		lines = make([]int64, len(times))
	}
	c.extend(series{times, values, lines})
	c.first, c.last, c.count = first, last, c.count+int64(len(times))
	if s.held += len(times); s.held < s.limit {
		return nil
	}
	if err := s.spill(); err != nil {
		return fmt.Errorf("keep readings in a temporary file: %w", err)
	}
	return nil
}

// Close discards the readings.
func (s *Staging) Close() error {
	room := 0
	for i := range s.columns[:cap(s.columns)] {
		c := &s.columns[:cap(s.columns)][i]
		c.reset()
		*c, room = column{series: c.series}, room+1+cap(c.times)
	}
	if room > 0 && room < 1<<16 {
		stagedColumns.Put(new(s.columns[:0]))
	}
	file := s.file
	if *s = (Staging{}); file == nil {
		return nil
	}
	err := file.Close()
	if removal := os.Remove(file.Name()); !errors.Is(removal, os.ErrNotExist) {
		err = errors.Join(err, removal)
	}
	return err
}

func (s *Staging) spill() error {
	if s.file == nil {
		if s.dir != "" {
			if err := os.MkdirAll(s.dir, 0o700); err != nil {
				return err
			}
		}
		file, err := os.CreateTemp(s.dir, "sensegraph-staging-")
		if err != nil {
			return err
		}
		// Where an open file can be removed, a crash leaves nothing behind. Elsewhere Close removes it.
		_ = os.Remove(file.Name())
		s.file, s.out = file, bufio.NewWriterSize(file, 256<<10)
	}
	room := 0
	for i := range s.columns {
		c := &s.columns[i]
		c.sort()
		for from := 0; from < c.len(); from += chunk.MaxLen {
			part := c.slice(from, min(from+chunk.MaxLen, c.len()))
			s.scratch = chunk.Encode(s.scratch[:0], part.times, part.values)
			chunkSize := len(s.scratch)
			s.scratch = chunk.EncodeInts(s.scratch, part.lines)
			c.blocks = append(c.blocks, block{part.times[0], s.size, int32(chunkSize), int32(len(s.scratch))})
			s.size += int64(len(s.scratch))
			_, _ = s.out.Write(s.scratch) // Flush reports a failure
		}
		// A file sorted by column fills one buffer after another, which must not all be kept.
		if room += cap(c.times); c.len() == 0 || room > 2*s.limit {
			room -= cap(c.times)
			c.series = series{}
		}
		c.reset()
	}
	s.held = 0
	return s.out.Flush()
}

// sort orders the readings in memory by time, keeping the order of those of one time.
func (c *column) sort() {
	if !c.unsorted {
		return
	}
	c.unsorted = false
	type key struct {
		time int64
		from int
	}
	keys := make([]key, c.len())
	for i, t := range c.times {
		keys[i] = key{t, i}
	}
	slices.SortFunc(keys, func(a, b key) int { return cmp.Or(cmp.Compare(a.time, b.time), a.from-b.from) })
	values, lines := slices.Clone(c.values), slices.Clone(c.lines)
	for i, k := range keys {
		c.times[i], c.values[i], c.lines[i] = k.time, values[k.from], lines[k.from]
	}
}

// count is the number of readings staged for a column.
func (s *Staging) count(index int) int64 {
	if index >= len(s.columns) {
		return 0
	}
	return s.columns[index].count
}

// source starts a pass over a column that has readings.
func (s *Staging) source(index int) source {
	c := &s.columns[index]
	c.sort()
	if len(c.blocks) == 0 {
		rest := c.series
		return source{c.first, c.last, func() (series, error) {
			n := min(rest.len(), chunk.MaxLen)
			batch := rest.slice(0, n)
			rest = rest.slice(n, rest.len())
			return batch, nil
		}}
	}
	m := &blockMerger{staging: s}
	for i := range c.blocks {
		m.runs = append(m.runs, &run{block: &c.blocks[i], order: i, time: c.blocks[i].first})
	}
	if c.len() > 0 {
		m.runs = append(m.runs, &run{series: c.series, order: len(c.blocks), time: c.times[0]})
	}
	heap.Init(&m.runs)
	return source{c.first, c.last, m.next}
}

// each visits the rest of a source's batches.
func (s source) each(visit func(series)) error {
	for {
		batch, err := s.next()
		if batch.len() == 0 {
			return err
		}
		visit(batch)
	}
}
