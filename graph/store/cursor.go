package store

import "sort"

// Cursor reads the quads that match a pattern as sorted runs, without allocating. Its zero value is at the end.
type Cursor struct {
	order   Order
	filter  Quad // the part of the pattern that the order does not cover
	n       int
	sources [2 * maxLayers][]Quad
	deletes [2 * maxLayers]bool
	rest    []Quad // what the filter has yet to see of the last run
}

// open finds the rows of each layer that agree with the pattern in the order's first n positions.
func (c *Cursor) open(layers []*layer, pattern *Quad, o Order, n int) {
	c.order, c.n, c.rest, c.filter = o, 0, nil, *pattern
	for _, at := range positions[o][:n] {
		c.filter[at&3] = Any
	}
	for _, l := range layers {
		if rows := l.adds[o].find(pattern, o, n); len(rows) > 0 {
			c.sources[c.n], c.deletes[c.n] = rows, false
			c.n++
		}
		if len(l.dels[o].rows) == 0 {
			continue
		}
		if rows := l.dels[o].find(pattern, o, n); len(rows) > 0 {
			c.sources[c.n], c.deletes[c.n] = rows, true
			c.n++
		}
	}
}

// Order is how the runs are sorted, within each and from one to the next.
func (c *Cursor) Order() Order { return c.order }

// bound is how many quads are left, before the filter.
func (c *Cursor) bound() int {
	n := len(c.rest)
	for i, rows := range c.sources[:c.n] {
		if c.deletes[i] {
			n -= len(rows)
		} else {
			n += len(rows)
		}
	}
	return n
}

// Next returns the next run, or nil at the end. A run is the index's own memory: keep it if you like, but never change it.
func (c *Cursor) Next() []Quad {
	if c.filter == (Quad{}) {
		run, _ := c.step()
		return run
	}
	for {
		for len(c.rest) > 0 && !c.filter.matches(&c.rest[0]) {
			c.rest = c.rest[1:]
		}
		if len(c.rest) > 0 {
			n := 1
			for n < len(c.rest) && c.filter.matches(&c.rest[n]) {
				n++
			}
			run := c.rest[:n]
			c.rest = c.rest[n:]
			return run
		}
		if c.rest, _ = c.step(); c.rest == nil {
			return nil
		}
	}
}

func (p *Quad) matches(q *Quad) bool {
	return (p[G] == Any || p[G] == q[G]) && (p[S] == Any || p[S] == q[S]) &&
		(p[P] == Any || p[P] == q[P]) && (p[O] == Any || p[O] == q[O])
}

// step merges the sources by one run, and says whether the layers add or delete it. A whole stack only adds.
func (c *Cursor) step() (run []Quad, added bool) {
	for c.n > 1 {
		first, second := 0, 1
		for i := 1; i < c.n; i++ {
			if head := &c.sources[i][0]; c.order.compare(head, &c.sources[first][0]) < 0 {
				first, second = i, first
			} else if i > 1 && c.order.compare(head, &c.sources[second][0]) < 0 {
				second = i
			}
		}
		rows := c.sources[first]
		if n := c.before(rows, &c.sources[second][0]); n > 0 {
			added = !c.deletes[first]
			c.advance(first, n)
			return rows[:n], added
		}
		balance := 0
		for i := c.n - 1; i >= 0; i-- {
			if c.sources[i][0] == rows[0] {
				if c.deletes[i] {
					balance--
				} else {
					balance++
				}
				c.advance(i, 1)
			}
		}
		if balance != 0 {
			return rows[:1], balance > 0
		}
	}
	if c.n == 0 {
		return nil, false
	}
	c.n = 0
	return c.sources[0], !c.deletes[0]
}

// before counts the leading rows that sort before limit.
func (c *Cursor) before(rows []Quad, limit *Quad) int {
	low, high := 0, 0
	for high < len(rows) && c.order.compare(&rows[high], limit) < 0 {
		low, high = high+1, 2*high+1
	}
	rows = rows[low:min(high, len(rows))]
	return low + sort.Search(len(rows), func(i int) bool { return c.order.compare(&rows[i], limit) >= 0 })
}

func (c *Cursor) advance(source, n int) {
	if c.sources[source] = c.sources[source][n:]; len(c.sources[source]) == 0 {
		c.n--
		c.sources[source], c.deletes[source] = c.sources[c.n], c.deletes[c.n]
	}
}
