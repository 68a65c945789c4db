// Package layout works out from the head of a table where its data starts and what each column is for.
//
// Nothing here belongs to one make of logger. A table is a preamble, a few header rows and data rows, and the rules
// look at what cells hold and at words that headings commonly use.
package layout

import (
	"slices"

	"github.com/sensegraph/sensegraph/server/input/number"
	"github.com/sensegraph/sensegraph/server/input/rows"
)

// Table says how to read the rows of a table.
type Table struct {
	Separator byte
	// HeaderLines is how many lines stand before the data.
	HeaderLines int64
	Columns     []Column
	Clock       Clock
	Facts       Facts
	// NewestFirst says that the first rows run back in time.
	NewestFirst bool

	// spans holds each column's place in a space-aligned table, if the columns line up.
	spans []span
}

// Role is what a column is for.
type Role uint8

// The roles.
const (
	// Value holds readings.
	Value Role = iota
	// Time holds the time or a part of it.
	Time
	// Ignored holds row numbers, flags, other times and the like.
	Ignored
	// StationID and StationName say which station a row is from. Tag is a part of the ID, written name=value.
	StationID
	StationName
	Tag
	// Variable names what a row of a long table measures, and Unit gives its unit.
	Variable
	Unit
	// Qualifier tells apart series that would otherwise share a name.
	Qualifier
	// Latitude, Longitude and Elevation place the station. They are readings too if they change.
	Latitude
	Longitude
	Elevation
)

// Splits reports whether rows that differ in such a column belong to different series.
func (r Role) Splits() bool { return r >= StationID && r <= Qualifier && r != StationName }

// Measures reports whether such a column may hold readings.
func (r Role) Measures() bool { return r == Value || r >= Latitude }

// Column is one column of a table.
type Column struct {
	// Name is the heading as written, made unique.
	Name, Unit, Description string
	Role                    Role
	// Main marks the value column of a long table, whose series are named by the Variable columns alone.
	Main bool
	Mark number.Mark
	// Compass says that the cells may be points of the compass.
	Compass bool
	// Flagged says that a comma and a quality flag follow the number in each cell.
	Flagged bool
	// Suffix is a unit that follows the number in each cell.
	Suffix string
	// Scale, if not 0, and Offset are to be applied, as the format's own rule demands.
	Scale, Offset float64

	// heading is all that the header rows say of the column, and key the bare form of its name.
	heading, key string
}

// Facts are what a preamble says of the whole table.
type Facts struct {
	StationID, StationName         string
	Latitude, Longitude, Elevation *float64
	// Zone is in a form that stamp.LookupZone reads.
	Zone string
	// Missing lists the codes that are declared to mean "no reading".
	Missing []string

	preamble []string
}

// Fit gives a row one cell for each column. It fails if the cells cannot be assigned with certainty.
func (t *Table) Fit(cells [][]byte, line []byte) (_ [][]byte, ok bool) {
	width := len(t.Columns)
	switch {
	case len(cells) == width:
		return cells, true
	case len(cells) > width:
		// Words, or anything past a gap, are notes in the margin. Numbers mean that the row has slipped.
		slipped := slices.ContainsFunc(cells[width:], isNumber) || t.Separator == rows.Spaces && !isText(cells[width])
		return cells, len(cells[width]) == 0 || !slipped
	case t.Separator == rows.Spaces:
		if placed, ok := place(cells, line, t.spans); ok {
			return placed, true
		}
	}
	ok = t.Separator != rows.Spaces
	for len(cells) < width {
		cells = append(cells, nil)
	}
	return cells, ok
}

// Header reports whether a row that holds no time is a header, and whether it is the one that t was made from.
func (t *Table) Header(cells [][]byte) (header, same bool) {
	cells = uncomment(cells, t.Separator)
	name := t.Columns[t.Clock.First()].key
	named := name != "" && slices.ContainsFunc(cells, func(cell []byte) bool { return bare(rows.Text(cell)) == name })
	if filled(cells) < 2 || !named && (!hasMainTime(cells) || slices.ContainsFunc(cells, isNumber)) {
		return false, false
	}
	for i, cell := range cells {
		if len(cell) > 0 && (i >= len(t.Columns) || rows.Text(cell) != t.Columns[i].Name) {
			return true, false
		}
	}
	return true, len(cells) == len(t.Columns)
}

func filled(cells [][]byte) (n int) {
	for _, cell := range cells {
		if len(cell) > 0 {
			n++
		}
	}
	return n
}
