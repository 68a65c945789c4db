package input

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Why a column is no stream.
const (
	skipEmpty    = "it has no readings"
	skipText     = "it holds text"
	skipPosition = "it is the station's position"
)

// finish flushes the streams, judges each as a whole, and completes the summary.
func (c *collector) finish() error {
	for _, s := range c.streams {
		c.flush(s)
	}
	if c.err != nil {
		return c.err
	}
	c.judgeCodes()
	var empty []string
	kept := 0
	for _, s := range c.streams {
		switch c.judge(s); s.Skip {
		case "":
			kept++
		case skipEmpty:
			empty = append(empty, s.Name)
		case skipText:
			c.ignored = append(c.ignored, s.Name)
		}
	}
	problems := c.summary.Problems
	slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	c.summary.Problems = problems[:min(len(problems), maxProblems)]
	switch {
	case kept > 0:
	case len(problems) > 0:
		return fmt.Errorf("no reading can be taken: line %d: %s", problems[0].Line, problems[0].Message)
	case len(empty) == 0 && !c.opt.LineProtocol: // InfluxDB's clients send empty batches, and lines of text alone
		return fmt.Errorf("%w: it has no numbers to store", ErrNotReadings)
	}
	c.assumeOf("declared missing codes are left out of", c.declared)
	c.assumeOf("not sensors", c.ignored)
	if len(c.summary.Stations) == 1 {
		c.assumeOf("no readings", empty)
	}
	c.nameColumns()
	return nil
}

// judge decides whether a column is a stream. Only then do its unreadable cells count as refused.
func (c *collector) judge(s *stream) {
	switch t := &s.tally; {
	case s.Skip != "":
	case t.count == 0 && s.unreadable+s.texts > 0:
		s.Skip = skipText
	case t.count == 0:
		s.Skip = skipEmpty
	case s.Position && t.least == t.most && len(t.codes) == 0 && c.opt.Received.IsZero():
		s.Skip = skipPosition
	default:
		c.summary.Refused += s.unreadable
		c.summary.Problems = append(c.summary.Problems, s.problems...)
		if s.declared > 0 {
			c.declared = append(c.declared, fmt.Sprintf("%s (%d)", s.Name, s.declared))
		}
	}
}

func (c *collector) assumeOf(what string, names []string) {
	const shown = 12
	if names = slices.Compact(slices.Sorted(slices.Values(names))); len(names) > shown {
		names = append(names[:shown], fmt.Sprintf("and %d more", len(names)-shown))
	}
	if len(names) > 0 {
		c.assume(what + ": " + strings.Join(names, ", "))
	}
}

// nameColumns lists the streams, with names that are unique within each station.
func (c *collector) nameColumns() {
	c.summary.Columns = make([]Column, len(c.streams))
	if slices.ContainsFunc(c.streams, func(s *stream) bool { return s.qualifier != "" }) {
		sharing := map[streamKey]int{}
		for _, s := range c.streams {
			if s.Skip == "" {
				sharing[streamKey{station: s.Station, name: s.Name}]++
			}
		}
		for _, s := range c.streams {
			key := streamKey{station: s.Station, name: s.Name}
			if s.qualifier == "" || s.Skip == "" && sharing[key] == 1 && c.byKey[key] == nil {
				continue
			}
			key.name += " (" + s.qualifier + ")"
			for c.byKey[key] != nil {
				key.name += "'"
			}
			s.Name, c.byKey[key] = key.name, s
		}
	}
	for i, s := range c.streams {
		c.summary.Columns[i] = s.Column
	}
}
