package sparql

import (
	"slices"
	"unsafe"
)

// table holds rows of IDs.
type table struct {
	width, rows int
	cells       []id
}

func (t *table) row(i int) []id { return t.cells[i*t.width : (i+1)*t.width] }

func (t *table) append(e *evaluation, row []id) {
	t.cells = append(grow(e, t.cells, len(row)), row...)
	t.rows++
}

// grow makes room for n more elements, and counts the memory.
func grow[T any](e *evaluation, s []T, n int) []T {
	if len(s)+n <= cap(s) {
		return s
	}
	more := max(cap(s), n, 8)
	e.hold(more * int(unsafe.Sizeof(s[0])))
	return append(make([]T, 0, cap(s)+more), s...)
}

// gather copies the values of some variables into a buffer.
func (e *evaluation) gather(buffer []id, variables []variable) []id {
	buffer = buffer[:0]
	for _, v := range variables {
		buffer = append(buffer, e.row[v])
	}
	return buffer
}

// rowSet is a table without repeats.
type rowSet struct {
	table
	slots []int32 // open addressing: a row's index plus one
}

func newRowSet(width int) *rowSet { return &rowSet{table: table{width: width}} }

// probe returns the slot that holds row, or the free one where it belongs.
func (s *rowSet) probe(row []id) *int32 {
	var hash uint64
	for _, i := range row {
		hash = (hash + uint64(i)) * 0x9E3779B97F4A7C15
	}
	for i, mask := int(hash>>33), len(s.slots)-1; ; i++ {
		if slot := &s.slots[i&mask]; *slot == 0 || slices.Equal(s.row(int(*slot-1)), row) {
			return slot
		}
	}
}

// find returns the index of row, or -1.
func (s *rowSet) find(row ...id) int {
	if s.rows == 0 {
		return -1
	}
	return int(*s.probe(row)) - 1
}

// add returns the index of row, and whether it is new.
func (s *rowSet) add(e *evaluation, row ...id) (index int, added bool) {
	if 2*s.rows >= len(s.slots) {
		size := max(16, 2*len(s.slots))
		if size > cap(s.slots) {
			e.hold(4 * (size - cap(s.slots)))
			s.slots = make([]int32, size)
		}
		s.slots = s.slots[:size]
		clear(s.slots)
		for i := range s.rows {
			*s.probe(s.row(i)) = int32(i + 1)
		}
	}
	slot := s.probe(row)
	if added = *slot == 0; added {
		s.append(e, row)
		*slot = int32(s.rows)
	}
	return int(*slot) - 1, added
}

// reset empties the set and keeps its memory.
func (s *rowSet) reset() { s.rows, s.cells, s.slots = 0, s.cells[:0], s.slots[:0] }

// joinTable is a table whose columns are variables, hashed on those that the steps before it are likely to bind.
type joinTable struct {
	*table
	columns     []variable
	keys        []variable
	distinct    *rowSet
	first, next []int32 // chains of the rows that share a key, as indexes plus one
	buffer      []id
}

func (e *evaluation) newJoinTable(t *table, columns []variable, bound varSet) *joinTable {
	j := &joinTable{table: t, columns: columns}
	var positions []int
	for c, v := range columns {
		complete := bound.has(v)
		for i := 0; complete && i < t.rows; i++ {
			complete = t.row(i)[c] != unbound
		}
		if complete {
			j.keys, positions = append(j.keys, v), append(positions, c)
		}
	}
	if j.keys == nil {
		return j
	}
	e.hold(8 * t.rows)
	j.distinct, j.first, j.next, j.buffer = newRowSet(len(j.keys)), make([]int32, t.rows), make([]int32, t.rows), make([]id, len(j.keys))
	for i := t.rows - 1; i >= 0; i-- {
		for k, c := range positions {
			j.buffer[k] = t.row(i)[c]
		}
		key, _ := j.distinct.add(e, j.buffer...)
		j.next[i], j.first[key] = j.first[key], int32(i+1)
	}
	return j
}

// compatible yields the rows that agree with the current solution wherever both have a value.
func (j *joinTable) compatible(e *evaluation, yield func(row []id) bool) bool {
	visit := func(row []id) bool {
		e.spend(1)
		for c, v := range j.columns {
			if held := e.row[v]; held != row[c] && held != unbound && row[c] != unbound {
				return true
			}
		}
		return yield(row)
	}
	more := true
	if key := e.gather(j.buffer, j.keys); j.keys == nil || slices.Contains(key, unbound) {
		for i := 0; more && i < j.rows; i++ {
			more = visit(j.row(i))
		}
	} else if k := j.distinct.find(key...); k >= 0 {
		for i := j.first[k]; more && i != 0; i = j.next[i-1] {
			more = visit(j.row(int(i - 1)))
		}
	}
	return more
}
