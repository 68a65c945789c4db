package rows

import (
	"bytes"
	"encoding/binary"
	"io"
	"math/bits"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Spaces is the separator of tables whose cells stand between runs of blanks.
const Spaces = ' '

// Separators lists those in use, the least likely to occur inside a cell first.
const Separators = "\t;,| "

// Cells reads the next row into cells[:0]. Cells come trimmed and unquoted.
func (r *Reader) Cells(separator byte, cells [][]byte) (_ [][]byte, line []byte, ok bool) {
	if line, ok = r.Next(); !ok {
		return cells[:0], nil, false
	}
	cells, open := Split(line, separator, cells)
	for extended := true; open && extended; {
		line, extended = r.Extend(string(separator))
		cells, open = Split(line, separator, cells)
	}
	return cells, line, true
}

// Split cuts a line into cells[:0], and reports whether it ends inside quotes.
func Split(line []byte, separator byte, cells [][]byte) (_ [][]byte, open bool) {
	cells = cells[:0]
	if separator == Spaces {
		return splitSpaces(line, cells), false
	}
	for i := 0; ; i++ {
		for i < len(line) && line[i] <= ' ' && line[i] != separator {
			i++
		}
		start := i
		if i < len(line) && line[i] == '"' {
			if i = closingQuote(line, i); i == len(line) {
				return append(cells, trim(line[start+1:])), true
			}
		}
		i = next(line, i, separator)
		cell := line[start:i]
		if n := len(cell); n > 0 && cell[n-1] <= '"' {
			cell = unquote(trim(cell))
		}
		if cells = append(cells, cell); i == len(line) {
			return cells, false
		}
	}
}

// next finds the separator at or after i, or returns len(line). Cells are too short for bytes.IndexByte to pay.
func next(line []byte, i int, separator byte) int {
	const ones = 0x0101010101010101
	for ; i < len(line) && i+8 <= cap(line); i += 8 {
		differences := binary.LittleEndian.Uint64(line[i:i+8]) ^ uint64(separator)*ones
		if matches := (differences - ones) &^ differences & (0x80 * ones); matches != 0 {
			return min(i+bits.TrailingZeros64(matches)/8, len(line))
		}
	}
	for i < len(line) && line[i] != separator {
		i++
	}
	return min(i, len(line))
}

func splitSpaces(line []byte, cells [][]byte) [][]byte {
	previous := 0
	for i := 0; i < len(line); i++ {
		if line[i] <= ' ' {
			continue
		}
		start := i
		if line[i] == '"' {
			i = closingQuote(line, i)
		}
		for i < len(line) && line[i] > ' ' {
			i++
		}
		cell := line[start:i]
		if n := len(cells); n > 0 && isMeridiem(cell) && bytes.IndexByte(cells[n-1], ':') > 0 {
			cells[n-1] = line[previous:i]
			continue
		}
		cells, previous = append(cells, unquote(cell)), start
	}
	return cells
}

func isMeridiem(cell []byte) bool {
	if len(cell) == 1 {
		return cell[0] == 'a' || cell[0] == 'p'
	}
	return len(cell) == 2 && cell[1]|0x20 == 'm' && (cell[0]|0x20 == 'a' || cell[0]|0x20 == 'p')
}

// closingQuote finds the partner of the quote at i, or returns len(line).
func closingQuote(line []byte, i int) int {
	for i++; i < len(line); i++ {
		if line[i] == '"' {
			if i+1 == len(line) || line[i+1] != '"' {
				break
			}
			i++
		}
	}
	return i
}

func unquote(cell []byte) []byte {
	if n := len(cell); n >= 2 && cell[0] == '"' && cell[n-1] == '"' {
		if cell = trim(cell[1 : n-1]); bytes.IndexByte(cell, '"') >= 0 {
			return bytes.ReplaceAll(cell, []byte(`""`), []byte(`"`))
		}
	}
	return cell
}

func trim(cell []byte) []byte {
	for len(cell) > 0 && cell[0] <= ' ' {
		cell = cell[1:]
	}
	for len(cell) > 0 && cell[len(cell)-1] <= ' ' {
		cell = cell[:len(cell)-1]
	}
	return cell
}

// WithoutBOM drops a byte-order mark, and decodes the UTF-16 that one may announce.
func WithoutBOM(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Text decodes a cell in UTF-8 or Latin-1. Only names and notes come this way: numbers and times are read as bytes.
func Text(cell []byte) string {
	if !slices.ContainsFunc(cell, func(b byte) bool { return b >= 0x80 }) {
		return string(cell)
	}
	encoding, _, _ := charset.DetermineEncoding(slices.Concat(cell, []byte{'\n'}), "text/plain")
	text, _ := encoding.NewDecoder().Bytes(cell)
	return strings.TrimSpace(string(text))
}
