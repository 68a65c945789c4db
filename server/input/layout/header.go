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

// headerReach is how many rows above the data a header may start.
const headerReach = 16

var errSplitDecimals = errors.New("the rows have more cells than the header, as when commas are both separator and decimal mark: save the file with semicolons or decimal points")

// header is the rows that describe the columns. Any of its lists may be nil.
type header struct {
	// top indexes the first header row in the sample, and lines counts the lines up to the last.
	top   int
	lines int64
	width int

	names, upper, units, descriptions []string
}

// headerAbove picks the header among the rows above the data.
func (s *sample) headerAbove(start int, data []*row) header {
	h := header{top: start, lines: s.rows[start].first - 1, width: dataWidth(data, s.separator)}
	var block []*row
	at, best := -1, -100
	for i := start - 1; i >= max(start-headerReach, 0); i-- {
		r := s.rows[i]
		if at >= 0 && (r.blank || r.data) || r.data && s.rows[i].numbers == 0 {
			break
		}
		if !r.wordy || r.setting && r.timeName == 0 || r.comment && !s.fits(r, h.width) {
			continue
		}
		block = append(block, r)
		if score := namesScore(r, len(block) > 1 || i > 0); s.fits(r, h.width) && score > best {
			at, best = len(block)-1, score
		}
	}
	if at < 0 {
		return h
	}
	// block runs upwards. Names over units over names in another language: the upper names are the stable ones.
	if at+2 < len(block) && unitShare(block[at+1]) >= 0.6 && s.fits(block[at+2], h.width) {
		at += 2
	}
	names := block[at]
	h.top, h.lines = slices.Index(s.rows, names), block[0].last
	if s.separator != rows.Spaces {
		h.width = max(h.width, usedWidth(names.cells))
	} else if n := len(names.cells); n > h.width && len(spansOf(data, n, true)) > 0 {
		h.width = n // most rows have gaps
	}
	text := func(r *row) []string { return s.headings(r, data, h.width) }
	h.names = text(names)
	for _, r := range slices.Backward(block[:at]) {
		switch {
		case isFormatRow(r):
		case h.units == nil && (unitShare(r) >= 1.0/3 || string(r.cells[0]) == "TS"):
			h.units = text(r)
		case h.descriptions == nil && !r.comment && filled(r.cells) > 1:
			h.descriptions = text(r)
		}
	}
	if at+1 < len(block) && filled(block[at+1].cells) > 1 {
		if above := block[at+1]; h.units == nil && s.fits(above, h.width) && unitShare(above) >= 0.6 {
			h.units = text(above)
		} else if !above.comment {
			h.upper = text(above)
		} else if at+2 < len(block) && !block[at+2].comment && filled(block[at+2].cells) == h.width {
			h.upper = text(block[at+2])
		}
	}
	return h
}

// dataWidth is the number of columns that the rows fill, a few overlong ones aside.
func dataWidth(data []*row, separator byte) int {
	widths := make([]int, len(data))
	for i, r := range data {
		widths[i] = usedWidth(r.cells)
	}
	slices.Sort(widths)
	if separator != rows.Spaces && len(widths) > 2 {
		return widths[(len(widths)-1)*3/4]
	}
	return widths[len(widths)/2]
}

func usedWidth(cells [][]byte) int {
	n := len(cells)
	for n > 0 && len(cells[n-1]) == 0 {
		n--
	}
	return n
}

// fits reports whether a row has about as many headings as the data has columns.
func (s *sample) fits(r *row, width int) bool {
	n := filled(r.cells)
	switch {
	case r.comment:
		return n >= 2 && (n == width || r.timeName > 0 && n >= width-1 && (n <= width+1 || s.separator != rows.Spaces))
	case s.separator == rows.Spaces:
		return 2*n > width && n <= 3*width
	}
	return 2*n > width || n >= 2 && r.timeName == surely || width == 2 && usedWidth(r.cells) == 2
}

// namesScore rates a row as the one that names the columns. A row with no rival needs no close look.
func namesScore(r *row, rivals bool) int {
	score := 2 * r.timeName
	if r.comment { // a legend above a commented header speaks of dates too
		score = 2*min(r.timeName, maybe) - 3
	}
	if r.setting {
		score -= 6
	}
	if rivals && (isFormatRow(r) || unitShare(r) >= 0.6 && slices.ContainsFunc(r.cells, func(c []byte) bool { return len(c) > 1 && isUnit(rows.Text(c)) }) ||
		string(r.cells[0]) == "TS") {
		score -= 3
	}
	return score
}

func unitShare(r *row) float64 {
	units, all := 0, 0
	for _, cell := range r.cells {
		if text := rows.Text(cell); isUnit(text) {
			units, all = units+1, all+1
		} else if text != "" && timeName(text) == 0 {
			all++
		}
	}
	return float64(units) / float64(max(all, 1))
}

// isFormatRow recognises a row of widths and types, such as 5s 20d 14n.
func isFormatRow(r *row) bool {
	return !slices.ContainsFunc(r.cells, func(cell []byte) bool {
		kind := bytes.TrimLeft(cell, "0123456789")
		return len(cell) > 0 && (len(kind) != 1 || len(cell) == 1 || !bytes.ContainsAny(kind, "sdnSDN"))
	})
}

// headings gives a header row one text for each column.
func (s *sample) headings(r *row, data []*row, width int) []string {
	cells := r.cells
	if s.separator == rows.Spaces && len(cells) != width {
		cells = alignHeadings(r, data, width)
	} else if len(cells) == width-1 && r.timeName == surely && lacksFirstHeading(r, data[0]) {
		cells = slices.Concat([][]byte{nil}, cells)
	}
	texts := make([]string, width)
	for i, cell := range cells[:min(len(cells), width)] {
		texts[i] = strings.Join(strings.FieldsFunc(rows.Text(cell), func(r rune) bool { return r < ' ' }), " ")
	}
	return texts
}

// lacksFirstHeading recognises R's tables, whose row names have no heading.
func lacksFirstHeading(names, first *row) bool {
	i := slices.IndexFunc(names.cells, func(cell []byte) bool { return timeName(rows.Text(cell)) == surely })
	return i+1 < len(first.cells) && !isDate(first.cells[i]) && isDate(first.cells[i+1])
}

// checkWidth refuses rows whose decimal commas have been taken for separators, which would misread every value.
func (h header) checkWidth(data []*row, separator byte) error {
	if separator != ',' || h.names == nil {
		return nil
	}
	named := h.width
	for named > 0 && h.names[named-1] == "" {
		named--
	}
	var wide *row
	count := 0
	for _, r := range data {
		if slices.ContainsFunc(r.cells, isFraction) {
			return nil
		}
		if n := usedWidth(r.cells); n > named && isNumber(r.cells[n-1]) {
			wide, count = cmp.Or(wide, r), count+1
		}
	}
	if named < 2 || 2*count <= len(data) {
		return nil
	}
	return fmt.Errorf("line %d: %w", wide.first, errSplitDecimals)
}

func (h header) columns(separator byte) []Column {
	at := func(texts []string, i int) string {
		if texts == nil {
			return ""
		}
		return texts[i]
	}
	names := h.joinedNames(separator)
	columns := make([]Column, h.width)
	taken := map[string]int{}
	for i := range columns {
		c, name := &columns[i], at(names, i)
		c.key = keyOf(name)
		c.heading = strings.TrimSpace(name + " " + at(h.units, i) + " " + at(h.descriptions, i))
		c.Name = cmp.Or(name, fmt.Sprintf("column %d", i+1))
		if taken[c.Name]++; taken[c.Name] > 1 {
			c.Name = fmt.Sprintf("%s (%d)", c.Name, taken[c.Name])
		}
		c.Unit = cmp.Or(cleanUnit(at(h.units, i)), UnitInName(name), UnitInName(at(h.names, i)))
		c.Description = at(h.descriptions, i)
	}
	return columns
}

// joinedNames puts the upper row's words in front where the names alone repeat, as with Temp over Out and Hi over Temp.
func (h header) joinedNames(separator byte) []string {
	used := slices.DeleteFunc(slices.Sorted(slices.Values(h.names)), func(name string) bool { return name == "" })
	if h.upper == nil || len(slices.Compact(used)) == len(used) {
		return h.names
	}
	// A sparse upper row is merged cells, each of which covers the columns up to the next.
	merged := separator != rows.Spaces && 2*len(slices.DeleteFunc(slices.Clone(h.upper), func(s string) bool { return s == "" })) <= h.width+1
	joined, group := make([]string, h.width), ""
	for i, name := range h.names {
		if h.upper[i] != "" || !merged {
			group = h.upper[i]
		}
		if joined[i] = name; !mainTimeName(bare(name)) {
			joined[i] = strings.TrimSpace(group + " " + name)
		}
	}
	return joined
}
