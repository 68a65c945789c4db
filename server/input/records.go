package input

import (
	"encoding/csv"
	"fmt"
	"io"
	"strings"
)

// Record is a row of a small table that a person typed.
type Record struct {
	// Line is where the row stands in the file, counted from 1.
	Line    int64
	columns map[string]int
	cells   []string
}

// Get returns the row's trimmed cell under a heading, in any letter case, or "" if there is none.
func (r Record) Get(column string) string {
	if i, ok := r.columns[strings.ToLower(column)]; ok && i < len(r.cells) {
		return strings.TrimSpace(r.cells[i])
	}
	return ""
}

// Records reads the rows under the first row that has every required heading.
func Records(r io.Reader, required ...string) ([]Record, error) {
	table := csv.NewReader(r)
	table.FieldsPerRecord = -1
	rows, err := table.ReadAll()
	if err != nil || len(rows) == 0 {
		return nil, fmt.Errorf("no table: %w", err)
	}
	columns := map[string]int{}
	for i, name := range rows[0] {
		columns[strings.ToLower(name)] = i
	}
	for _, name := range required {
		if _, ok := columns[name]; !ok {
			return nil, fmt.Errorf("no column %q", name)
		}
	}
	var records []Record
	for i, cells := range rows[1:] {
		records = append(records, Record{int64(i + 2), columns, cells})
	}
	return records, nil
}
