package input

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/sensegraph/sensegraph/server/input/rows"
)

// Record is a row of a small table that a person typed.
type Record struct {
	// Line is where the row stands in the file, counted from 1.
	Line    int64
	columns map[string]int
	cells   []string
}

// Get returns the row's trimmed cell under a heading, or "" if there is none. Case, spaces and punctuation
// in the heading do not matter.
func (r Record) Get(column string) string {
	if i, ok := r.columns[headingKey(column)]; ok && i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

func headingKey(heading string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}

// Records reads the rows under the first row that has every required heading, whatever the separator.
// Title rows, empty rows and repeats of the header are left out.
func Records(r io.Reader, required ...string) ([]Record, error) {
	lines := rows.NewReader(rows.WithoutBOM(r))
	defer lines.Close()
	separator, header, err := findHeader(lines, required)
	if err != nil {
		return nil, err
	}
	columns := map[string]int{}
	for i, heading := range slices.Backward(header.cells) {
		columns[headingKey(heading)] = i
	}
	var records []Record
	for row := range typedRows(lines, separator) {
		if row.Line > header.Line && !slices.Equal(row.cells, header.cells) {
			row.columns = columns
			records = append(records, row)
		}
	}
	return records, lines.Err()
}

// findHeader looks for the required headings, and names those that the closest row lacks.
func findHeader(lines *rows.Reader, required []string) (separator byte, header Record, err error) {
	head, closest, lacking := lines.Head(), Record{}, required
	if err := lines.Err(); err != nil {
		return 0, header, err
	}
	for _, candidate := range []byte(",\t;| ") {
		if separator != 0 && candidate == rows.Spaces {
			break
		}
		for row := range typedRows(rows.FromHead(head), candidate) {
			absent := slices.DeleteFunc(slices.Clone(required), func(name string) bool {
				return slices.ContainsFunc(row.cells, func(cell string) bool { return headingKey(cell) == headingKey(name) })
			})
			if len(absent) == 0 && len(row.cells) > len(header.cells) {
				separator, header = candidate, row
			} else if len(absent) < len(lacking) || closest.Line == 0 {
				closest, lacking = row, absent
			}
			if len(absent) == 0 || row.Line > 100 {
				break
			}
		}
	}
	switch {
	case separator != 0:
		return separator, header, nil
	case closest.Line == 0:
		return 0, header, fmt.Errorf("the file is empty: it needs the columns %s", strings.Join(required, ", "))
	}
	return 0, header, fmt.Errorf("line %d: the header has no column %s", closest.Line, strings.Join(lacking, " or "))
}

// typedRows yields the rows that hold something.
func typedRows(lines *rows.Reader, separator byte) func(yield func(Record) bool) {
	return func(yield func(Record) bool) {
		for cells, line, ok := lines.Cells(separator, nil); ok; cells, line, ok = lines.Cells(separator, cells) {
			row := Record{Line: lines.Line()}
			for _, cell := range cells {
				row.cells = append(row.cells, rows.Text(cell))
			}
			empty := strings.Trim(strings.Join(row.cells, ""), "-") == "" || bytes.HasPrefix(line, []byte("```"))
			if !empty && !yield(row) {
				return
			}
		}
	}
}
