package layout

import (
	"bytes"
	"math"
	"slices"
)

// span is the bytes of a line that a cell or column covers, from included and to not.
type span struct{ from, to int }

// spanOf relies on the cell being a part of the line.
func spanOf(cell, line []byte) span {
	from := cap(line) - cap(cell)
	return span{from, from + len(cell)}
}

// overlap is negative for spans that lie apart.
func (a span) overlap(b span) int { return min(a.to, b.to) - max(a.from, b.from) }

// spansOf finds where the columns stand in the rows that have them all. If strict, it returns nil unless they line up.
func spansOf(data []*row, width int, strict bool) (spans []span) {
	for _, r := range data {
		if len(r.cells) != width {
			continue
		}
		if spans == nil {
			spans = slices.Repeat([]span{{from: math.MaxInt}}, width)
		}
		for i, cell := range r.cells {
			s := spanOf(cell, r.text)
			spans[i] = span{min(spans[i].from, s.from), max(spans[i].to, s.to)}
		}
	}
	for i := 1; strict && i < len(spans); i++ {
		if spans[i].from < spans[i-1].to {
			return nil
		}
	}
	return spans
}

func nearest(s span, spans []span) (best int) {
	for i := range spans {
		if s.overlap(spans[i]) > s.overlap(spans[best]) {
			best = i
		}
	}
	return best
}

// place assigns the cells of a row with gaps to the columns that they stand in.
func place(cells [][]byte, line []byte, spans []span) ([][]byte, bool) {
	if spans == nil {
		return nil, false
	}
	placed := make([][]byte, len(spans))
	for _, cell := range cells {
		s := spanOf(cell, line)
		i := nearest(s, spans)
		if placed[i] != nil || s.to != spans[i].to && s.from != spans[i].from {
			return nil, false
		}
		placed[i] = cell
	}
	return placed, true
}

// alignHeadings assigns the words of a header row to the columns, when there is not one word for each.
func alignHeadings(r *row, data []*row, width int) [][]byte {
	var words [][]byte
	for _, word := range r.cells {
		if n := len(words); n > 0 && len(word) > 0 && (word[0] == '(' || word[0] == '[') && r.timeName > 0 {
			words[n-1] = slices.Concat(words[n-1], []byte{' '}, word)
		} else if len(word) > 0 {
			words = append(words, word)
		}
	}
	// One heading may stand over both a date and a time of day.
	if first := data[0].cells; len(words) == width-1 {
		if i := slices.IndexFunc(first, isDate); i >= 0 && i < len(words) && i+1 < len(first) && isClock(first[i+1]) && r.timeName > 0 {
			words = slices.Insert(words, i+1, nil)
		}
	}
	spans := spansOf(data, width, false)
	if len(words) == width || spans == nil {
		return words
	}
	headings := make([][]byte, width)
	for _, word := range r.cells {
		i := nearest(spanOf(word, r.text), spans)
		headings[i] = bytes.TrimSpace(slices.Concat(headings[i], []byte{' '}, word))
	}
	return headings
}
