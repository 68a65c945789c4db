package layout

import (
	"bytes"
	"slices"

	"github.com/sensegraph/sensegraph/server/input/number"
	"github.com/sensegraph/sensegraph/server/input/rows"
	"github.com/sensegraph/sensegraph/server/input/stamp"
)

// sample is the head of a file, cut at one separator as far as it has been looked at.
type sample struct {
	separator byte
	reader    *rows.Reader
	rows      []*row
}

// row is a line with a census of its cells.
type row struct {
	text        []byte
	cells       [][]byte
	first, last int64 // line numbers

	// setting says that the row is of the form "key: value".
	blank, comment, setting bool
	// data says that the row looks like readings, and wordy that it could be part of a header.
	data, wordy    bool
	numbers, texts int
	// timeName is how surely one of its cells is the heading of a time column.
	timeName int
}

// row returns nil past the end.
func (s *sample) row(i int) *row {
	for len(s.rows) <= i {
		cells, text, ok := s.reader.Cells(s.separator, nil)
		if !ok {
			return nil
		}
		r := &row{text: text, cells: uncomment(cells, s.separator), first: s.reader.Line(), last: s.reader.LastLine()}
		r.comment = Comment(cells, s.separator)
		r.survey()
		// Blanks cut prose into cells too.
		r.data = r.data && (s.separator != rows.Spaces || r.texts <= 2 || 2*r.texts <= len(r.cells))
		s.rows = append(s.rows, r)
	}
	return s.rows[i]
}

func (r *row) survey() {
	var at stamp.Stamp
	dates, epochs, texts := 0, 0, 0
	r.blank = true
	for _, cell := range r.cells {
		r.blank = r.blank && len(bytes.Trim(cell, "-=_*` ")) == 0
		if value, ok := number.Parse(cell, number.Either); ok {
			if r.numbers++; value >= 1e7 {
				epochs++
			}
		} else if at.Parse(cell) {
			dates++
		} else if !number.Missing(cell) {
			texts++
		}
	}
	for i := 0; dates == 0 && texts > 0 && i < len(r.cells); i++ {
		r.timeName = max(r.timeName, timeName(rows.Text(r.cells[i])))
	}
	numeric := epochs > 0 || r.numbers > 0 && r.numbers >= texts && r.timeName < surely
	if len(r.cells) > 1 {
		key := r.cells[0]
		r.setting = bytes.HasSuffix(key, []byte{':'}) || bytes.Contains(key, []byte(" = ")) || string(r.cells[1]) == "="
	}
	r.data = !r.comment && !r.setting && len(r.cells) >= 2 && (dates > 0 || numeric)
	r.texts = texts
	r.wordy = !r.blank && dates == 0 && !numeric
}

// Comment reports whether a row is commented out. A first cell of just "#" is the heading of a row number.
func Comment(cells [][]byte, separator byte) bool {
	if len(cells) == 0 || len(cells[0]) == 0 {
		return false
	}
	return cells[0][0] == '#' && (len(cells[0]) > 1 || separator == rows.Spaces || filled(cells) == 1) ||
		bytes.HasPrefix(cells[0], []byte("//"))
}

func uncomment(cells [][]byte, separator byte) [][]byte {
	if !Comment(cells, separator) {
		return cells
	}
	first := bytes.TrimLeft(cells[0], "#/ ")
	if len(first) == 0 && separator == rows.Spaces {
		return cells[1:]
	}
	return slices.Concat([][]byte{first}, cells[1:])
}

// grid is some data rows, each with a cell for every column.
type grid [][][]byte

// share is the part of a column's cells, missing ones aside, that pass a test. It is 0 if all are missing.
func (g grid) share(column int, test func(cell []byte) bool) float64 {
	passed, failed := 0, 0
	for _, cells := range g {
		if cell := cells[column]; test(cell) {
			passed++
		} else if !number.Missing(cell) {
			if failed++; passed == 0 && failed > len(g)/2 {
				break
			}
		}
	}
	return float64(passed) / float64(max(passed+failed, 1))
}

// within reports whether nearly all of a column is whole numbers in a range.
func (g grid) within(column, least, most int) bool {
	return column < len(g[0]) && g.share(column, func(cell []byte) bool {
		n, ok := whole(cell)
		return ok && n >= least && n <= most
	}) >= 0.6
}

func (g grid) any(column int, test func(cell []byte) bool) bool {
	return slices.ContainsFunc(g, func(cells [][]byte) bool { return test(cells[column]) })
}

func (g grid) constant(column int) bool {
	return !g.any(column, func(cell []byte) bool { return !bytes.Equal(cell, g[0][column]) })
}

// counts reports whether a column mostly goes up, or down, by one from row to row.
func (g grid) counts(column int) bool {
	up, down := 0, 0
	for i := 1; i < len(g); i++ {
		a, aWhole := whole(g[i-1][column])
		b, bWhole := whole(g[i][column])
		if aWhole && bWhole && b == a+1 {
			up++
		} else if aWhole && bWhole && b == a-1 {
			down++
		}
	}
	return max(up, down)*10 >= (len(g)-1)*9 && g.within(column, 0, 1e9)
}

func whole(cell []byte) (int, bool) {
	value, ok := number.Plain(cell, '.')
	return int(value), ok && value > -1e9 && value < 1e9 && value == float64(int(value))
}

func isNumber(cell []byte) bool {
	_, ok := number.Parse(cell, number.Either)
	return ok
}

func isText(cell []byte) bool { return !isNumber(cell) && !number.Missing(cell) }

func isFraction(cell []byte) bool {
	return isNumber(cell) && bytes.ContainsAny(bytes.TrimRight(bytes.TrimRight(cell, "0"), ".,"), ".,")
}
