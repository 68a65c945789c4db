package input

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/sensegraph/sensegraph/server/input/rows"
)

// readWorkbook reads every sheet that has readings. After the first, the sheet's name goes in front of each column's.
func (c *collector) readWorkbook(r io.Reader, extension string) error {
	c.summary.Format = Workbook
	failure := fmt.Errorf("%w: no sheet has a table of times and numbers", ErrNotReadings)
	opened := false
	err := rows.Sheets(r, func(name string, text io.Reader) error {
		lines := rows.NewReader(text)
		defer lines.Close()
		opened = true
		before, prefix := *c, ""
		if len(c.streams) > 0 {
			prefix = name + ": "
		}
		err := c.readTable(lines, prefix)
		if err != nil {
			err = fmt.Errorf("sheet %q: %w", name, err)
		}
		found := slices.ContainsFunc(c.streams[len(before.streams):], func(s *stream) bool { return s.n > 0 || s.tally.count > 0 })
		if found || c.summary.Refused > before.summary.Refused || errors.Is(err, ErrDateOrder) || lines.Err() != nil || c.err != nil {
			return err
		}
		c.forget(&before)
		if err != nil && !errors.Is(err, ErrNotReadings) {
			failure = err
			c.assume(fmt.Sprintf("passed over %v", err))
		}
		return nil
	})
	switch {
	case !opened && extension != "" && !strings.HasPrefix(extension, ".xls"):
		return fmt.Errorf("%w: it is an archive but no workbook", ErrNotReadings)
	case err == nil && len(c.streams) == 0:
		return failure
	}
	return err
}

// forget drops what a sheet without readings, such as a list of events, has added since before.
func (c *collector) forget(before *collector) {
	c.streams, c.ignored = before.streams, before.ignored
	c.summary = before.summary
	maps.DeleteFunc(c.byKey, func(_ streamKey, s *stream) bool { return s.index >= len(c.streams) })
	maps.DeleteFunc(c.stations, func(_ string, index int) bool { return index >= len(c.summary.Stations) })
}
