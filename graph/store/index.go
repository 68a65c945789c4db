package store

import (
	"cmp"
	"slices"
)

// Quad is a statement, or a pattern in which Any matches every term. S, P, O and G index it.
type Quad [4]ID

// The positions in a Quad.
const (
	S = iota
	P
	O
	G
)

// Order is a way in which quads are sorted, by ID.
type Order uint8

// The graph comes last in the first three orders, so that the copies of a triple lie together.
const (
	SPOG Order = iota
	POSG
	OSPG
	GSPO
	orders = 4
)

var positions = [orders][4]uint8{{S, P, O, G}, {P, O, S, G}, {O, S, P, G}, {G, S, P, O}}

// Positions lists the positions that the order sorts by, most significant first.
func (o Order) Positions() [4]uint8 { return positions[o] }

func (o Order) compare(a, b *Quad) int {
	for _, at := range &positions[o] {
		if x, y := a[at&3], b[at&3]; x != y {
			return cmp.Compare(x, y)
		}
	}
	return 0
}

// index is quads in one order. A large one also knows where each leading ID starts.
type index struct {
	rows   []Quad
	starts []uint32
}

// dense says whether a table with a cell per ID is cheap beside the rows themselves.
func dense(rows int, top ID) bool { return rows >= 256 && rows >= int(top)/8 }

func newIndex(rows []Quad, o Order) index {
	at := positions[o][0]
	if len(rows) == 0 || !dense(len(rows), rows[len(rows)-1][at]) {
		return index{rows: rows}
	}
	return index{rows, startsOf(rows, at, rows[len(rows)-1][at])}
}

// startsOf returns, for each ID up to top+1, how many rows hold a smaller one at a position.
func startsOf(rows []Quad, at uint8, top ID) []uint32 {
	starts := make([]uint32, top+2)
	for i := range rows {
		starts[rows[i][at&3]+1]++
	}
	for id := range top + 1 {
		starts[id+1] += starts[id]
	}
	return starts
}

// find returns the rows that agree with the pattern in the order's first n positions.
func (x *index) find(pattern *Quad, o Order, n int) []Quad {
	rows, i := x.rows, 0
	if n > 0 && x.starts != nil {
		id := int(pattern[positions[o][0]&3])
		if id+1 >= len(x.starts) {
			return nil
		}
		rows, i = rows[x.starts[id]:x.starts[id+1]], 1
	}
	for ; i < n && len(rows) > 0; i++ {
		at := positions[o][i&3] & 3
		id, first, last := pattern[at], rows[0][at], rows[len(rows)-1][at]
		if id < first || id > last {
			return nil
		}
		if id != first {
			rows = rows[Seek(rows, at, id):]
		}
		if id != last {
			rows = rows[:gallop(rows, at, id+1)]
		}
	}
	return rows
}

// Seek returns how many rows hold an ID below id at a position by which they are sorted.
func Seek(rows []Quad, at uint8, id ID) int {
	low, high := 0, len(rows)
	for low < high {
		if mid := int(uint(low+high) >> 1); rows[mid][at&3] < id {
			low = mid + 1
		} else {
			high = mid
		}
	}
	return low
}

// gallop is Seek for an answer near the start.
func gallop(rows []Quad, at uint8, id ID) int {
	low, high := 0, 1
	for high < len(rows) && rows[high][at&3] < id {
		low, high = high, high*4
	}
	return low + Seek(rows[low:min(high, len(rows))], at, id)
}

// highest returns the largest ID at each position.
func highest(rows []Quad) (top Quad) {
	for _, q := range rows {
		top = Quad{max(top[S], q[S]), max(top[P], q[P]), max(top[O], q[O]), max(top[G], q[G])}
	}
	return top
}

// resort copies rows into order o. They must already be sorted by o's other positions, so one stable pass does it.
func resort(rows []Quad, o Order, top Quad) index {
	at := positions[o][0] & 3
	if len(rows) == 0 {
		return index{}
	}
	if !slices.ContainsFunc(rows, func(q Quad) bool { return q[at] != top[at] }) {
		return index{rows: rows} // as when one graph holds everything: the two orders share their memory
	}
	sorted := make([]Quad, len(rows))
	if !dense(len(rows), top[at]) {
		copy(sorted, rows)
		slices.SortFunc(sorted, func(a, b Quad) int { return o.compare(&a, &b) })
		return index{rows: sorted}
	}
	starts := scatter(sorted, rows, at, top[at])
	return index{sorted, starts}
}

// scatter is a stable counting sort by one position. It returns where each ID starts.
func scatter(to, from []Quad, at uint8, top ID) []uint32 {
	next := startsOf(from, at, top)
	for _, q := range from {
		to[next[q[at&3]]] = q
		next[q[at&3]]++
	}
	copy(next[1:], next)
	next[0] = 0
	return next
}

// sortRows returns rows in SPOG order. It may reuse their memory.
func sortRows(rows []Quad) []Quad {
	compare := func(a, b Quad) int { return SPOG.compare(&a, &b) }
	if slices.IsSortedFunc(rows, compare) {
		return rows
	}
	top := highest(rows)
	if !dense(len(rows), top[S]) {
		slices.SortFunc(rows, compare)
		return rows
	}
	sorted := make([]Quad, len(rows))
	starts := scatter(sorted, rows, S, top[S])
	for id := range top[S] + 1 {
		if group := sorted[starts[id]:starts[id+1]]; len(group) > 1 {
			slices.SortFunc(group, compare)
		}
	}
	return sorted
}
