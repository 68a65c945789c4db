package sparql

import (
	"math"
	"slices"

	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/graph/store"
)

// solve evaluates a selection to a table of at most maxRows rows.
func (e *evaluation) solve(q *selection, s scope, maxRows int) *table {
	result := newRowSet(len(q.projected))
	offset := q.offset
	if !q.distinct {
		offset = 0 // those rows are never stored
	}
	skip := q.offset - offset
	emit := func(row []id) bool {
		switch {
		case skip > 0:
			skip--
		case q.distinct:
			result.add(e, row...)
		default:
			result.append(e, row)
		}
		e.checkRows(result.rows-offset, maxRows)
		return result.rows-offset < q.limit
	}

	inner := s.after(q.where)
	var row []id
	last := func() bool {
		row = e.gather(row, q.projected)
		return emit(row)
	}
	var sorted *sorter
	if q.order != nil {
		sorted = e.newSorter(q, inner.after(q.after))
		last = sorted.add
	}
	switch {
	case q.limit == 0:
	case q.grouped:
		inner.certain, inner.maybe = varSet{}, setOf(q.keys...)
		e.aggregate(q, s, e.extend(q, inner, last))
	default:
		e.compile(q.where, s, e.extend(q, inner, last))()
	}
	if sorted != nil {
		sorted.flush(emit)
	}
	offset = min(offset, result.rows)
	return &table{result.width, result.rows - offset, result.cells[offset*result.width:]}
}

// extend compiles what is done to each solution or group before sorting. Unlike a group, it hides nothing.
func (e *evaluation) extend(q *selection, s scope, next step) step {
	s = s.after(q.after)
	for _, part := range slices.Backward(q.after.parts) {
		next = e.compile(part, s, next)
	}
	return func() bool {
		e.labelled = nil
		return next()
	}
}

func (e *evaluation) checkRows(rows, most int) {
	if rows > most {
		exceeded("%d rows in the result: add a LIMIT", most)
	}
}

func (e *evaluation) construct() *table {
	q, triples := e.query, newRowSet(3)
	solutions := e.solve(q.body, scope{}, math.MaxInt)
	blanks := map[rdf.Term]*id{}
	template := make([][3]*id, len(q.template))
	for i, nodes := range q.template {
		for at, n := range nodes {
			if template[i][at] = blanks[n.term]; template[i][at] == nil {
				template[i][at] = e.reader(n)
			}
			if n.term.Kind() == rdf.KindBlank {
				blanks[n.term] = template[i][at]
			}
		}
	}
	instantiate := e.merger(q.body.projected, func() bool {
		e.spend(len(template))
		for _, blank := range blanks {
			*blank = e.id(e.NewBlank())
		}
		for _, t := range template {
			if subject := e.term(*t[0]).Kind(); (subject == rdf.KindIRI || subject == rdf.KindBlank) && e.term(*t[1]).Kind() == rdf.KindIRI && *t[2] != unbound {
				triples.add(e, *t[0], *t[1], *t[2])
			}
		}
		return true
	})
	for i := range solutions.rows {
		instantiate(solutions.row(i))
		e.checkRows(triples.rows, e.limits.Rows)
	}
	return &triples.table
}

// describe gives the triples of each node, and of the blank nodes that those lead to.
func (e *evaluation) describe() *table {
	nodes, triples := newRowSet(1), &table{width: 3}
	for _, n := range e.query.described {
		nodes.add(e, e.id(n.term))
	}
	for _, node := range e.solve(e.query.body, scope{}, math.MaxInt).cells {
		nodes.add(e, node)
	}
	const verb, object = 1, 2 // the query has finished with its row
	e.row = make([]id, 3)
	var properties *scan
	properties = e.newScan(newTriple(node{}, node{v: verb}, node{v: object}), 0, func() bool {
		triples.append(e, []id{properties.constants[store.S], e.row[verb], e.row[object]})
		if e.checkRows(triples.rows, e.limits.Rows); e.term(e.row[object]).Kind() == rdf.KindBlank {
			nodes.add(e, e.row[object])
		}
		return true
	})
	for i := 0; i < nodes.rows; i++ {
		if properties.constants[store.S] = nodes.cells[i]; nodes.cells[i] != unbound {
			properties.run()
		}
	}
	return triples
}
