package layout

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sensegraph/sensegraph/server/input/rows"
)

const (
	// sampleRows is how many data rows the rules look at, and convincing how many end the search for a better table.
	sampleRows = 200
	convincing = 20
	// maxAttempts bounds how many runs of rows are tried as the start of the data, for each separator.
	maxAttempts = 60
	// MaxColumns bounds the width of a table.
	MaxColumns = 10_000
)

// ErrNoTable means that nothing in the head looks like a table of readings.
var ErrNoTable = errors.New("no table has a column of times; name one with --time-column if there is")

// ErrTooWide reports more than MaxColumns.
var ErrTooWide = fmt.Errorf("there are more than %d columns", MaxColumns)

// final reports whether an error rules out any other reading of the file.
func final(err error) bool { return errors.Is(err, errSplitDecimals) || errors.Is(err, ErrTooWide) }

// Find works out the layout of the table in a file's head. timeColumn may name the column of times, or be empty.
func Find(head []byte, timeColumn string) (*Table, error) {
	var best *Table
	var bestRun int
	var failure error
	for _, separator := range []byte(rows.Separators) {
		prose := separator == '|' && bytes.Contains(head, []byte("\n|")) // a Markdown table
		if separator != rows.Spaces && bytes.IndexByte(head, separator) < 0 || prose || bestRun >= convincing {
			continue
		}
		s := &sample{separator: separator, reader: rows.FromHead(head)}
		table, run, err := s.longestTable(timeColumn)
		// Blanks also split what another separator has already explained.
		if run > bestRun && (separator != rows.Spaces || run > 2*bestRun) {
			best, bestRun = table, run
		}
		if table == nil && separator != rows.Spaces {
			if failure = cmp.Or(failure, err, s.diagnose()); final(err) {
				return nil, err
			}
		}
	}
	if best == nil {
		return nil, cmp.Or(failure, ErrNoTable)
	}
	return best, nil
}

// Next works out the layout of a further table in the same file, whose header starts the head. It may return nil.
func (t *Table) Next(head []byte, timeColumn string) *Table {
	s := &sample{separator: t.Separator, reader: rows.FromHead(head)}
	for i := 1; i < headerReach && s.row(i) != nil; i++ {
		if s.row(i).data {
			next, _, _ := s.tableAt(i, timeColumn, &t.Facts)
			return next
		}
	}
	return nil
}

// longestTable tries each place where data rows begin, since a preamble can hold a small table of its own.
func (s *sample) longestTable(timeColumn string) (best *Table, bestRun int, failure error) {
	attempts, previous := 0, (*row)(nil)
	for i := 0; s.row(i) != nil && bestRun < convincing && attempts < maxAttempts; i++ {
		r := s.row(i)
		if r.blank || r.comment {
			previous = nil
			continue
		}
		// Once a table is found, rows that carry on from it are no new start.
		if r.data && (previous == nil || !previous.data || best == nil || len(previous.cells) != len(r.cells)) {
			attempts++
			table, run, err := s.tableAt(i, timeColumn, nil)
			if run > bestRun || run == bestRun && table != nil && table.HeaderLines > best.HeaderLines {
				best, bestRun = table, run
			}
			if failure = cmp.Or(failure, err); final(err) {
				return nil, 0, err
			}
		}
		previous = r
	}
	return best, bestRun, failure
}

// tableAt takes row start for the first data row. run counts the rows that bear that out.
func (s *sample) tableAt(start int, timeColumn string, inherited *Facts) (t *Table, run int, err error) {
	data, continued := s.dataFrom(start)
	h := s.headerAbove(start, data)
	if h.width > MaxColumns {
		return nil, 0, fmt.Errorf("line %d: %w", data[0].first, ErrTooWide)
	}
	t = &Table{Separator: s.separator, HeaderLines: h.lines}
	notes := readPreamble(s.rows[:start])
	if fields := notes.fields(); len(fields) == h.width {
		h = header{lines: s.rows[start].first - 1, width: h.width, names: fields}
		t.HeaderLines = h.lines
	} else {
		notes = readPreamble(s.rows[:h.top])
	}
	t.Columns = h.columns(s.separator)
	if s.separator == rows.Spaces {
		t.spans = spansOf(data, len(t.Columns), true)
	}
	var g grid
	for _, r := range data {
		if cells, ok := t.Fit(slices.Clip(r.cells), r.text); ok {
			g = append(g, cells)
		}
	}
	if 2*len(g) <= len(data) || len(t.Columns) < 2 {
		return nil, 0, nil
	}
	if found, err := t.findClock(g, timeColumn); !found {
		return nil, 0, err
	}
	first, fits := t.Fit(slices.Clip(data[0].cells), data[0].text)
	timedFromStart := fits && t.Clock.shaped(first)
	g = slices.DeleteFunc(g, func(cells [][]byte) bool { return !t.Clock.shaped(cells) })
	if len(g) == 0 || !timedFromStart && timeName(t.Columns[t.Clock.First()].heading) == 0 || !s.dense(start, data, t, len(g)) {
		return nil, 0, nil
	}
	if err := h.checkWidth(data, s.separator); err != nil {
		return nil, 0, err
	}
	t.Facts = notes.facts(t.Columns)
	if inherited != nil {
		t.Facts = *inherited
	}
	t.describe(notes)
	t.assignRoles(g)
	evident := timeName(t.Columns[t.Clock.First()].heading) > 0
	for i, c := range t.Columns {
		evident = evident || c.Role == Value && (c.Suffix != "" || g.any(i, isNumber))
	}
	if !evident {
		return nil, 0, nil
	}
	if run = len(g); continued {
		run = max(run, convincing)
	}
	return t, run, nil
}

// dense reports whether the rows are a table, and not prose or a list of settings with a date here and there.
// A heading that can only mean time is evidence enough.
func (s *sample) dense(start int, data []*row, t *Table, timed int) bool {
	if mainTimeName(t.Columns[t.Clock.First()].key) && s.separator != rows.Spaces {
		return true
	}
	lines, numbers := 0, 0
	for _, r := range s.rows[start:] {
		if !r.blank && !r.comment && r.first <= data[len(data)-1].first {
			lines, numbers = lines+1, numbers+r.numbers
		}
	}
	return 3*timed >= 2*lines && (s.separator != rows.Spaces || 8*numbers >= lines*len(t.Columns) && (lines > 1 || len(s.rows) < 8 || timeName(t.Columns[t.Clock.First()].heading) > 0))
}

// dataFrom gathers data rows up to the next header. continued says that this header starts more of the same table.
func (s *sample) dataFrom(start int) (data []*row, continued bool) {
	var above *row
	for i := start - 1; i >= max(start-headerReach, 0) && above == nil; i-- {
		if s.rows[i].timeName == surely && filled(s.rows[i].cells) >= 2 {
			above = s.rows[i]
		}
	}
	for i := start; len(data) < sampleRows && s.row(i) != nil; i++ {
		switch r := s.row(i); {
		case r.data:
			data = append(data, r)
		case !r.wordy || filled(r.cells) < 2:
		case r.timeName > 0 && above != nil && (sameTimeHeading(above, r) || len(data) > 1 && hasMainTime(above.cells) && hasMainTime(r.cells)):
			return data, true
		case r.comment && (r.timeName == 0 || len(data) > 3 || above != nil && hasMainTime(above.cells)):
		case r.timeName > 0:
			return data, false
		case above == nil && len(data) < 3 && !bytes.Equal(r.cells[0], r.cells[1]):
			return data, false
		}
	}
	return data, false
}

func hasMainTime(cells [][]byte) bool {
	return slices.ContainsFunc(cells, func(cell []byte) bool { return len(cell) < 60 && mainTimeName(bare(rows.Text(cell))) })
}

func sameTimeHeading(a, b *row) bool {
	return slices.ContainsFunc(a.cells, func(cell []byte) bool {
		return timeName(rows.Text(cell)) == surely && slices.ContainsFunc(b.cells, func(other []byte) bool { return bytes.Equal(cell, other) })
	})
}

// diagnose explains a file that has the header of a sensor file but no table, or returns nil for any other.
func (s *sample) diagnose() error {
	for i, r := range s.rows {
		column := slices.IndexFunc(r.cells, func(cell []byte) bool {
			return r.wordy && len(cell) < 30 && timeName(rows.Text(cell)) == surely
		})
		if column < 0 || filled(r.cells) < 2 {
			continue
		}
		below := slices.DeleteFunc(slices.Clone(s.rows[i+1:min(i+headerReach, len(s.rows))]), func(r *row) bool { return r.blank })
		for _, next := range below {
			if next.numbers > 0 && len(next.cells) == len(r.cells) {
				if column+1 < len(r.cells) && isDate(next.cells[column]) && timeName(rows.Text(r.cells[column+1])) == surely {
					column++ // the time of day is at fault
				}
				return fmt.Errorf("line %d: %q in column %q is not a date and time", next.first, rows.Text(next.cells[column]), rows.Text(r.cells[column]))
			}
		}
		short := !slices.ContainsFunc(r.cells, func(cell []byte) bool { return len(strings.Fields(string(cell))) > 8 })
		if i < 3 && short && len(below) <= 2 && !slices.ContainsFunc(below, func(b *row) bool { return len(b.cells) != len(r.cells) }) {
			return fmt.Errorf("line %d: the header has no rows of readings below it", r.first)
		}
	}
	return nil
}

// OfRecord works out the layout of records, such as JSON objects, that have the same names as this one.
// If no name is that of a time, the table's Clock is Absent.
func OfRecord(names []string, cells [][]byte, timeColumn string) (*Table, error) {
	if len(names) > MaxColumns {
		return nil, ErrTooWide
	}
	t := &Table{Columns: header{width: len(names), names: names}.columns(0)}
	g := grid{cells}
	if found, err := t.findClock(g, timeColumn); err != nil {
		return nil, err
	} else if !found {
		for i, column := range t.Columns {
			if mainTimeName(column.key) {
				return nil, fmt.Errorf("%q under %q is not a date and time", cells[i], column.Name)
			}
		}
	}
	t.assignRoles(g)
	return t, nil
}
