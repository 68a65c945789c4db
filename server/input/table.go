package input

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/sensegraph/sensegraph/server/input/layout"
	"github.com/sensegraph/sensegraph/server/input/rows"
	"github.com/sensegraph/sensegraph/server/input/stamp"
)

// readTable reads delimited or space-aligned text. prefix goes in front of each stream's name.
func (c *collector) readTable(lines *rows.Reader, prefix string) error {
	head := lines.Head()
	if err := lines.Err(); err != nil {
		return err
	}
	found, err := layout.Find(head, c.opt.TimeColumn)
	if errors.Is(err, layout.ErrNoTable) {
		return fmt.Errorf("%w: %w", ErrNotReadings, err)
	}
	// A file can go on with another header, when loggers restart or downloads are joined.
	for found != nil && err == nil {
		for range found.HeaderLines {
			lines.Next()
		}
		var t *table
		if t, err = c.newTable(found, prefix); err != nil {
			break
		}
		if err = t.settleOrder(lines); err == nil {
			found = t.readRows(lines)
			err = cmp.Or(c.err, lines.Err())
		}
	}
	return err
}

// readRows reads to the end, or to a new header, whose layout it returns.
func (t *table) readRows(lines *rows.Reader) *layout.Table {
	t.activate()
	var cells [][]byte
	for t.c.err == nil {
		var line []byte
		var ok bool
		if cells, line, ok = lines.Cells(t.Separator, cells); !ok {
			break
		}
		if len(line) == 0 || (line[0] == '#' || line[0] == '/') && layout.Comment(cells, t.Separator) && !t.startsAnother(cells) {
			continue
		}
		written := len(cells)
		row, fits := t.Fit(cells, line)
		if timed := t.Clock.Read(row, &t.at); timed && fits {
			t.take(row, lines.Line())
			continue
		} else if timed {
			t.refuseRow(row, lines.Line(), func() string {
				return fmt.Sprintf("the row has %d cells where the table has %d columns", written, len(t.Columns))
			})
			continue
		}
		if !t.startsAnother(cells) {
			t.refuseUntimed(row, lines.Line())
			continue
		}
		lines.Unread()
		if next := t.Next(lines.Head(), t.c.opt.TimeColumn); next != nil && next.HeaderLines > 0 {
			return next
		}
		lines.Next()
	}
	return nil
}

func (t *table) startsAnother(cells [][]byte) bool {
	header, same := t.Header(cells)
	return header && !same
}

func (t *table) refuseUntimed(cells [][]byte, line int64) {
	if header, _ := t.Header(cells); header {
		return
	}
	for _, cell := range cells {
		switch word := strings.ToLower(strings.TrimRight(string(cell), ":")); word {
		case "total", "totals", "sum", "mean", "average", "avg", "min", "max", "minimum", "maximum":
			t.c.assume(fmt.Sprintf("line %d is a summary row (%s), and is left out", line, word))
			return
		}
	}
	t.refuseRow(cells, line, func() string {
		if text := t.Clock.Text(cells); len(text) > 0 {
			return fmt.Sprintf("%.60q is not a date and time", rows.Text(text))
		}
		return "the row has no time"
	})
}

// settleOrder finds out, if need be, whether days or months come first. It reads ahead as far as that takes.
func (t *table) settleOrder(lines *rows.Reader) error {
	resolver := t.c.resolver
	if resolver.Order != stamp.Unknown || !t.Clock.Loose {
		return nil
	}
	var judge stamp.OrderJudge
	var example string
	err := lines.LookAhead(func(ahead *rows.Reader) {
		cells, line, ok := ahead.Cells(t.Separator, nil)
		for ; ok && !judge.Sure(); cells, line, ok = ahead.Cells(t.Separator, cells) {
			if row, _ := t.Fit(cells, line); t.Clock.Read(row, &t.at) {
				if judge.Add(&t.at); example == "" {
					example = fmt.Sprintf("line %d: %q", ahead.Line(), rows.Text(t.Clock.Text(row)))
				}
			}
		}
	})
	if err != nil {
		return err
	}
	return t.useOrder(&judge, example)
}

// useOrder takes the order that the dates show, else the one in the heading.
func (t *table) useOrder(judge *stamp.OrderJudge, example string) error {
	order := cmp.Or(judge.Verdict(), t.Clock.Order)
	if order == stamp.Unknown {
		return fmt.Errorf("%s: %w", example, ErrDateOrder)
	}
	t.c.resolver.Order = order
	t.c.assume("dates are read as " + order.Words())
	return nil
}
