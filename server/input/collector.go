package input

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/sensegraph/sensegraph/server/input/stamp"
)

const (
	// maxStreams bounds the streams of one file, and maxName the bytes of a station's or stream's name.
	maxStreams = 200_000
	maxName    = 1024
	// maxProblems is how many problems a Summary describes.
	maxProblems = 20
	// maxHeld bounds the room for readings in all streams' blocks together.
	maxHeld = 1 << 20
)

// blockSizes are the steps in which a stream's block grows. A full block of the last size goes to the sink.
// Powers of two would put the ends of all streams' blocks in the same few cache sets.
var blockSizes = [...]int{2, 24, 168, 672}

var blockPools [len(blockSizes)]sync.Pool

// block holds readings on their way to the sink.
type block struct {
	class  int
	times  []int64
	values []float64
	lines  []int64
}

// collector is what all formats share: it gathers stations, streams and problems, and passes readings on in blocks.
type collector struct {
	opt     Options
	sink    Sink
	summary Summary
	// err is the first failure of the sink or of a limit. Readers stop when they see it.
	err error

	stations map[string]int
	streams  []*stream
	byKey    map[streamKey]*stream
	held     int
	added    int64
	resolver *stamp.Resolver
	// ignored names the columns that are not sensors, and declared those that held declared missing codes.
	ignored, declared []string
}

// streamKey identifies a stream. The qualifier shows in its name only if another stream has the same one.
type streamKey struct {
	station         int
	name, qualifier string
}

type stream struct {
	Column
	index     int
	qualifier string

	block *block
	n     int // readings in block
	room  int
	tally tally
	// declared counts cells that held a declared missing code, and unreadable those that held no number.
	declared, unreadable int64
	problems             []Problem
	// texts counts values that their format marks as strings.
	texts int64
}

// station returns the index of the station with an ID, which may be empty, and whether it is new.
func (c *collector) station(id string) (index int, fresh bool) {
	index, known := c.stations[id]
	if !known {
		if c.stations == nil {
			c.stations = map[string]int{}
		}
		c.checkName(id)
		index = len(c.summary.Stations)
		c.stations[id], c.summary.Stations = index, append(c.summary.Stations, Station{ID: id})
	}
	return index, !known
}

// stream finds or starts the stream that column describes.
func (c *collector) stream(column Column, qualifier string) *stream {
	key := streamKey{column.Station, column.Name, qualifier}
	s := c.byKey[key]
	if s == nil {
		if c.byKey == nil {
			c.byKey = map[streamKey]*stream{}
		}
		if c.checkName(column.Name + qualifier); len(c.streams) == maxStreams {
			c.fail(fmt.Errorf("there are more than %d streams", maxStreams))
		}
		s = &stream{Column: column, index: len(c.streams), qualifier: qualifier}
		c.byKey[key], c.streams = s, append(c.streams, s)
	}
	return s
}

func (c *collector) checkName(name string) {
	if len(name) > maxName {
		c.fail(fmt.Errorf("the name %.40q... is longer than %d bytes", name, maxName))
	}
}

func (c *collector) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *collector) add(s *stream, time int64, value float64, line int64) {
	if s.n == s.room {
		c.makeRoom(s)
	}
	b, n := s.block, s.n
	b.times[n], b.values[n], b.lines[n] = time, value, line
	s.n++
	c.added++
}

func (c *collector) makeRoom(s *stream) {
	if s.room == blockSizes[len(blockSizes)-1] {
		c.flush(s)
		return
	}
	if c.held > maxHeld {
		for _, other := range c.streams {
			c.flush(other)
		}
		c.release()
	}
	class := 0
	if s.block != nil {
		class = s.block.class + 1
	}
	size := blockSizes[class]
	larger, _ := blockPools[class].Get().(*block)
	if larger == nil {
		both := make([]int64, 2*size)
		larger = &block{class, both[:size:size], make([]float64, size), both[size:]}
	}
	if old := s.block; old != nil {
		copy(larger.times, old.times)
		copy(larger.values, old.values)
		copy(larger.lines, old.lines)
		blockPools[old.class].Put(old)
	}
	c.held += size - s.room
	s.block, s.room = larger, size
}

func (c *collector) flush(s *stream) {
	if b, n := s.block, s.n; n > 0 && c.err == nil {
		if s.tally.count += int64(n); c.opt.Received.IsZero() {
			s.tally.add(b.values[:n])
		}
		c.err = c.sink.Append(s.index, b.times[:n], b.values[:n], b.lines[:n])
	}
	s.n = 0
}

// release gives up every block, flushed or not.
func (c *collector) release() {
	for _, s := range c.streams {
		if s.block != nil {
			blockPools[s.block.class].Put(s.block)
			s.block, s.n, s.room = nil, 0, 0
		}
	}
	c.held = 0
}

// refuse counts readings that cannot be taken. describe is called only for the first few.
func (c *collector) refuse(line int64, readings int, describe func() string) {
	if c.summary.Refused += int64(readings); len(c.summary.Problems) < maxProblems {
		c.summary.Problems = append(c.summary.Problems, Problem{line, describe()})
	}
}

func (c *collector) assume(sentence string) {
	if len(c.summary.Assumptions) < 100 && !slices.Contains(c.summary.Assumptions, sentence) {
		c.summary.Assumptions = append(c.summary.Assumptions, sentence)
	}
}

// clock returns the file's one resolver of times.
func (c *collector) clock() (*stamp.Resolver, error) {
	if c.resolver != nil {
		return c.resolver, nil
	}
	order, orderErr := stamp.ParseOrder(c.opt.DateOrder)
	resolver, zoneErr := stamp.NewResolver(c.opt.Timezone, c.assume)
	if err := cmp.Or(orderErr, zoneErr); err != nil {
		return nil, err
	}
	c.resolver, resolver.Order = resolver, order
	return resolver, nil
}
