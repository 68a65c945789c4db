package gizmo

import (
	"context"
	"fmt"
	"slices"

	"github.com/cayleygraph/cayley/graph/iterator"
	"github.com/cayleygraph/cayley/graph/refs"

	"github.com/sensegraph/sensegraph/graph/cayleystore"
)

// topTag names the node at the end of a path.
const topTag = "id"

// finals are the methods that run a path. forEach is tagArray to all but the worker.
var finals = []string{"all", "getLimit", "count", "toArray", "tagArray", "toValue", "tagValue"}

// isQuery says whether c is a path and a final, or g.emit of one.
func (c chain) isQuery() bool {
	if inner, ok := c.emitted(); ok {
		c = inner
	}
	last := len(c.calls) - 1
	return c.onGraph && last > 0 && slices.Contains(finals, lowerFirst(c.calls[last].name)) &&
		!slices.ContainsFunc(c.calls[1:last], func(c call) bool { return !isStep(c.name) })
}

func (c chain) emitted() (inner chain, ok bool) {
	if first := c.calls[0]; c.onGraph && len(c.calls) == 1 && lowerFirst(first.name) == "emit" && len(first.args) == 1 {
		inner, ok = first.args[0].(chain)
	}
	return inner, ok
}

// runChain answers a script that is one query.
func (s *session) runChain(c chain) error {
	inner, emit := c.emitted()
	if emit {
		c = inner
	}
	value, err := s.query(c)
	if emit {
		s.emit(value)
	} else {
		s.finish(value)
	}
	return err
}

// emit adds a JSON value to the results, unless it is null.
func (s *session) emit(value []byte) {
	if s.answered = true; string(value) != "null" && s.fits(len(s.results)+len(value)) {
		s.results = append(comma(s.results), value...)
	}
}

// finish takes a script's last value as its results, if it has asked for no others. An array gives one for each element.
func (s *session) finish(value []byte) {
	switch {
	case s.answered || len(value) == 0 || string(value) == "[]":
	case value[0] == '[':
		s.emit(value[1 : len(value)-1])
	default:
		s.emit(value)
	}
}

// query runs a path. It returns the final's value as JSON, or adds to the results and returns null.
func (s *session) query(c chain) (value []byte, err error) {
	final := c.calls[len(c.calls)-1]
	before := s.spent
	defer func() { s.spend(before - s.spent) }()
	r, err := s.path(c.calls[:len(c.calls)-1])
	if err != nil {
		return nil, err
	}
	limit, ok := toInt(arg(final.args, 0))
	if !ok {
		if arg(final.args, 0) != nil {
			return nil, fmt.Errorf("%s(): expected a number, not %s", final.name, describe(final.args[0]))
		}
		limit = -1
	}
	it := s.qs.Plan(r.Shape()).Iterate()
	defer it.Close()
	switch name := lowerFirst(final.name); name {
	case "all", "getLimit":
		if name == "all" || limit == 0 {
			limit = -1
		}
		s.results, s.answered, value = s.appendRows(s.results, it, limit, true), true, []byte("null")
	case "toArray", "tagArray":
		value = append(s.appendRows([]byte{'['}, it, limit, name == "tagArray"), ']')
	case "toValue", "tagValue":
		if value = s.appendRows([]byte{'['}, it, 1, name == "tagValue")[1:]; len(value) == 0 {
			value = []byte("null")
		}
	default:
		n := 0
		s.each(it, -1, true, func() { n++ })
		value = fmt.Append(nil, n)
	}
	if s.ctx.Err() != nil {
		return nil, context.Cause(s.ctx)
	}
	return value, it.Err()
}

// each visits up to limit results, or all if it is negative, and with paths each way of reaching them.
func (s *session) each(it iterator.Scanner, limit int, paths bool, visit func()) {
	for n := 0; n != limit && s.ctx.Err() == nil && (paths && n > 0 && it.NextPath(s.ctx) || it.Next(s.ctx)); n++ {
		if s.ctx.Err() == nil {
			visit()
		}
	}
}

// appendRows adds results to an unclosed JSON array, as objects of tags or as plain nodes.
func (s *session) appendRows(out []byte, it iterator.Scanner, limit int, tagged bool) []byte {
	tags := map[string]refs.Ref{}
	var names []string
	s.each(it, limit, tagged, func() {
		if out = comma(out); !tagged {
			out = s.appendTerm(out, cayleystore.TermOf(it.Result()))
			s.fits(len(out))
			return
		}
		clear(tags)
		it.TagResults(tags)
		names = append(names[:0], topTag)
		for name := range tags {
			if name != topTag {
				names = append(names, name)
			}
		}
		slices.Sort(names)
		out = append(out, '{')
		for _, name := range names {
			ref := it.Result()
			if name != topTag {
				ref = tags[name]
			}
			if out = s.appendTerm(append(appendString(comma(out), name), ':'), cayleystore.TermOf(ref)); !s.fits(len(out)) {
				return
			}
		}
		out = append(out, '}')
	})
	return out
}
