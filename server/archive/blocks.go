package archive

import (
	"container/heap"
	"fmt"

	"github.com/sensegraph/sensegraph/server/archive/chunk"
)

// blockMerger merges a staged column's sorted blocks. It decodes a block only on reaching its first time, so a file
// in order, or in reverse, holds one block in memory, and a shuffled one holds one for each spill.
type blockMerger struct {
	staging *Staging
	runs    runHeap
	out     series
	spare   series
}

type run struct {
	block *block // nil for the readings that were never spilled
	series
	at    int
	time  int64 // of the next reading
	order int   // in the file, which settles ties
}

func (r *run) before(o *run) bool { return r.time < o.time || r.time == o.time && r.order < o.order }

type runHeap []*run

func (h runHeap) Len() int           { return len(h) }
func (h runHeap) Less(i, j int) bool { return h[i].before(h[j]) }
func (h runHeap) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *runHeap) Push(r any)        { *h = append(*h, r.(*run)) }

func (h *runHeap) Pop() any {
	last := len(*h) - 1
	(*h)[last], *h = nil, (*h)[:last]
	return nil
}

// rival is the run whose next reading comes second, or nil.
func (h runHeap) rival() *run {
	switch {
	case len(h) < 2:
		return nil
	case len(h) == 2 || h[1].before(h[2]):
		return h[1]
	}
	return h[2]
}

func (m *blockMerger) next() (series, error) {
	m.out.reset()
	for len(m.runs) > 0 && m.out.len() < chunk.MaxLen {
		r, rival := m.runs[0], m.runs.rival()
		if r.len() == 0 {
			if err := m.load(r); err != nil {
				return series{}, fmt.Errorf("read back staged readings: %w", err)
			}
		}
		from := r.at
		for r.at++; r.at < r.len(); r.at++ {
			if r.time = r.times[r.at]; rival != nil && rival.before(r) {
				break
			}
		}
		if m.out.extend(r.slice(from, r.at)); r.at < r.len() {
			heap.Fix(&m.runs, 0)
		} else if heap.Pop(&m.runs); r.block != nil {
			m.spare = r.series
		}
	}
	return m.out, nil
}

func (m *blockMerger) load(r *run) (err error) {
	s, b := m.staging, r.block
	data := s.scratch[:b.allSize] // it once held this block
	if _, err := s.file.ReadAt(data, b.offset); err != nil {
		return err
	}
	r.series, m.spare = m.spare, series{}
	if err := r.decode(data[:b.chunkSize]); err != nil {
		return err
	}
	r.lines, err = chunk.DecodeInts(r.lines, data[b.chunkSize:])
	return err
}
