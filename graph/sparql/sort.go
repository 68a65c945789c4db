package sparql

import (
	"cmp"
	"math"
	"slices"

	"github.com/sensegraph/sensegraph/graph/rdf"
)

// sorter collects rows for ORDER BY. With a LIMIT it keeps only those that can still be among the first.
type sorter struct {
	e      *evaluation
	q      *selection
	keys   []func() rdf.Value
	keep   int
	rows   table
	values []rdf.Value // the keys of each row
	full   bool        // whether the first keep rows are sorted, so that the last of them is the one to beat
	buffer []id
}

func (e *evaluation) newSorter(q *selection, s scope) *sorter {
	o := &sorter{e: e, q: q, keep: math.MaxInt / 4, rows: table{width: len(q.projected)}}
	if !q.distinct && q.limit < o.keep {
		o.keep = q.offset + q.limit
	}
	for _, by := range q.order {
		key := e.expression(by.key, s)
		if by.key.op != "" { // a computed term is numbered so that its memory is counted
			computed := key
			key = func() rdf.Value {
				v := computed()
				if v.Term != "" {
					v.Term = e.term(e.id(v.Term))
				}
				return v
			}
		}
		o.keys = append(o.keys, key)
	}
	return o
}

func (o *sorter) add() bool {
	o.values = grow(o.e, o.values, len(o.keys))
	for _, key := range o.keys {
		o.values = append(o.values, key())
	}
	if o.full && o.compare(o.rows.rows, o.keep-1) >= 0 {
		o.values = o.values[:len(o.values)-len(o.keys)]
		return true
	}
	o.buffer = o.e.gather(o.buffer, o.q.projected)
	if o.rows.append(o.e, o.buffer); o.rows.rows >= 2*o.keep+64 {
		var cells []id
		var values []rdf.Value
		for _, kept := range o.sorted()[:o.keep] {
			cells, values = append(cells, o.rows.row(kept.index)...), append(values, o.values[kept.index*len(o.keys):][:len(o.keys)]...)
		}
		o.rows.rows, o.rows.cells, o.values, o.full = o.keep, append(o.rows.cells[:0], cells...), append(o.values[:0], values...), true
	}
	return true
}

func (o *sorter) compare(i, j int) int {
	for k, by := range o.q.order {
		if order := o.values[i*len(o.keys)+k].Order(o.values[j*len(o.keys)+k]); order != 0 {
			if by.descending {
				return -order
			}
			return order
		}
	}
	return 0
}

// ranked is a row with a number that orders it by its first key, as far as 64 bits can.
type ranked struct {
	rank  uint64
	index int
}

func (o *sorter) sorted() []ranked {
	o.e.hold(16 * o.rows.rows)
	defer o.e.hold(-16 * o.rows.rows)
	order := make([]ranked, o.rows.rows)
	shared := o.sharedPrefix()
	for i := range order {
		if order[i] = (ranked{rank(o.values[i*len(o.keys)], shared), i}); o.q.order[0].descending {
			order[i].rank = ^order[i].rank
		}
	}
	slices.SortFunc(order, func(a, b ranked) int {
		if o.e.spend(1); a.rank != b.rank {
			return cmp.Compare(a.rank, b.rank)
		}
		return cmp.Or(o.compare(a.index, b.index), a.index-b.index)
	})
	return order
}

func sortsAsText(v rdf.Value) bool {
	return v.Class == rdf.ClassIRI || v.Class == rdf.ClassString || v.Class == rdf.ClassLangString
}

// sharedPrefix is how many leading bytes all the texts of the first key have in common, as IRIs often do.
func (o *sorter) sharedPrefix() int {
	var prefix string
	first := true
	for i := 0; i < len(o.values); i += len(o.keys) {
		if v := o.values[i]; sortsAsText(v) {
			text, n := v.Term.Value(), 0
			if first {
				prefix, first = text, false
			}
			for n < min(len(prefix), len(text)) && prefix[n] == text[n] {
				n++
			}
			prefix = prefix[:n]
		}
	}
	return len(prefix)
}

// rank never contradicts Value.Order: four bits hold the class, and the rest the start of the value.
func rank(v rdf.Value, shared int) uint64 {
	var bits uint64
	switch {
	case sortsAsText(v):
		text := v.Term.Value()[shared:]
		for i := range min(8, len(text)) {
			bits |= uint64(text[i]) << (56 - 8*i)
		}
		v.Class = min(v.Class, rdf.ClassString)
	case v.IsNumber():
		v.Class = rdf.ClassInteger
		fallthrough
	case v.IsTime():
		if bits = math.Float64bits(v.Float) | 1<<63; v.Float < 0 {
			bits = ^bits
		} else if math.IsNaN(v.Float) {
			bits = 0
		}
	}
	return uint64(v.Class)<<60 | bits>>4
}

func (o *sorter) flush(emit func([]id) bool) {
	for _, next := range o.sorted() {
		if !emit(o.rows.row(next.index)) {
			return
		}
	}
}
