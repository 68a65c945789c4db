// Package number reads the values in a table's cells.
package number

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Mark is a column's decimal mark. It settles only what a cell leaves open, such as 1,234.
type Mark byte

// The marks. With Either, a lone point or comma is decimal.
const (
	Either Mark = 0
	Point  Mark = '.'
	Comma  Mark = ','
)

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// Leading reads the short decimal that most readings are, from the start of a longer text, and returns its length.
// The length is 0 if it cannot. It works on eight bytes at once, since a loop would mispredict at every number.
func Leading(text []byte, mark byte) (value float64, n int) {
	const ones = 0x0101010101010101
	if len(text) < 10 {
		return 0, 0
	}
	sign := 0
	if text[0] == '-' {
		sign = 1
	}
	digits := binary.LittleEndian.Uint64(text[sign:]) ^ '0'*ones
	others := (digits | (digits&(0x7f*ones) + 0x76*ones)) & (0x80 * ones)
	whole := bits.TrailingZeros64(others) / 8
	count := whole
	if n = whole; text[sign+whole] == mark {
		n = bits.TrailingZeros64(others&(others-1)) / 8
		before := uint64(1)<<(8*whole&63) - 1
		digits, count = digits&before|digits>>8&^before, n-1
	}
	if count == 0 || whole == 8 || text[sign+n]-'0' <= 9 {
		return 0, 0
	}
	digits <<= (64 - 8*count) & 63
	digits = (digits*10 + digits>>8) & 0x00ff00ff00ff00ff
	digits = (digits*100 + digits>>16) & 0x0000ffff0000ffff
	digits = (digits*10000 + digits>>32) & 0xffffffff
	value = float64(int64(digits)) / powersOfTen[(count-whole)&15]
	return math.Float64frombits(math.Float64bits(value) | uint64(sign)<<63), sign + n
}

// Plain reads a finite number as programs write it, with the given decimal mark. The result is the nearest float64.
func Plain(cell []byte, mark byte) (float64, bool) {
	if value, n := Leading(cell[:cap(cell)], mark); n == len(cell) && n > 0 {
		return value, true
	}
	digits := cell
	if len(digits) > 0 && digits[0] == '-' {
		digits = digits[1:]
	}
	// Up to 15 digits and a power of ten are both exact, so one division rounds correctly.
	if len(digits) > 15 {
		return long(cell, mark)
	}
	var mantissa int64
	at := -1
	for i, c := range digits {
		switch {
		case c-'0' <= 9:
			mantissa = mantissa*10 + int64(c-'0')
		case c == mark && at < 0 && len(digits) > 1:
			at = i
		default:
			return long(cell, mark)
		}
	}
	value := float64(mantissa)
	if at >= 0 {
		value /= powersOfTen[len(digits)-1-at]
	}
	if len(digits) < len(cell) {
		value = -value
	}
	return value, len(digits) > 0
}

func long(cell []byte, mark byte) (float64, bool) {
	var room [32]byte
	text, digits := room[:0], false
	for i, c := range cell {
		switch {
		case c-'0' <= 9:
			digits = true
		case c == mark:
			c = '.'
		case c|0x20 == 'e' && digits, (c == '-' || c == '+') && (i == 0 || cell[i-1]|0x20 == 'e'):
		default:
			return 0, false
		}
		text = append(text, c)
	}
	if !digits {
		return 0, false
	}
	value, err := strconv.ParseFloat(string(text), 64)
	return value, err == nil && !math.IsInf(value, 0)
}

// Parse reads a number as programs, spreadsheets or people write it: with either decimal mark, grouped thousands,
// a typographic or trailing minus, or an accountant's brackets.
func Parse(cell []byte, mark Mark) (float64, bool) {
	if value, ok := Plain(cell, mark.OrPoint()); ok {
		return value, true
	}
	var room [48]byte
	text, ok := normalize(cell, room[:0])
	if !ok {
		return 0, false
	}
	decimal := decimalMark(text, mark)
	bare, run, grouped, fraction := text[:0], 0, false, false
	for _, c := range text {
		switch {
		case c == decimal:
			if grouped && run != 3 {
				return 0, false
			}
			grouped, fraction = false, true
		case c == '.' || c == ',' || c == ' ':
			if fraction || run == 0 || run > 3 || grouped && run != 3 {
				return 0, false
			}
			grouped, run = true, 0
			continue
		case c-'0' <= 9:
			run++
		}
		bare = append(bare, c)
	}
	if grouped && run != 3 {
		return 0, false
	}
	return Plain(bare, decimal)
}

// normalize appends cell to text in ASCII, with any minus in front and a space for each kind of thousands gap.
func normalize(cell, text []byte) ([]byte, bool) {
	switch n := len(cell); {
	case n == 0 || n > 64:
		return nil, false
	case n > 2 && cell[0] == '(' && cell[n-1] == ')':
		text, cell = append(text, '-'), cell[1:n-1]
	case n > 1 && cell[n-1] == '-':
		text, cell = append(text, '-'), cell[:n-1]
	}
	for len(cell) > 0 {
		r, size := utf8.DecodeRune(cell)
		switch {
		case r < utf8.RuneSelf && strings.IndexByte("0123456789.,+-eE", byte(r)) >= 0:
		case r == '−' || r == '–':
			r = '-'
		case r == '\'' || r == '’' || cell[0] == 0xA0 || unicode.IsSpace(r):
			r = ' '
		case r >= '＋' && r <= '９':
			r -= '０' - '0'
		default:
			return nil, false
		}
		text, cell = append(text, byte(r)), cell[size:]
	}
	return bytes.TrimSpace(text), true
}

// decimalMark says which mark is decimal in text, falling back on the column's where text could be read both ways.
func decimalMark(text []byte, column Mark) byte {
	if told := Told(text); told != Either {
		return byte(told)
	}
	if column == Either && bytes.IndexByte(text, ',') >= 0 {
		return ','
	}
	return column.OrPoint()
}

// OrPoint is the mark to try first.
func (m Mark) OrPoint() byte {
	if m == Either {
		return '.'
	}
	return byte(m)
}

// Told is the decimal mark that a number shows beyond doubt: Comma for 12,5 and 1.234.567, but Either for 1,234.
func Told(text []byte) Mark {
	last := bytes.LastIndexAny(text, ".,")
	if last < 0 {
		return Either
	}
	mark := Mark(text[last])
	if first := bytes.IndexAny(text, ".,"); first < last {
		if text[first] == text[last] {
			return Point + Comma - mark
		}
		return mark
	}
	whole := bytes.TrimLeft(text[:last], "+-")
	if len(text)-last != 4 || len(whole) == 0 || len(whole) > 3 || whole[0] == '0' || bytes.ContainsAny(text[last:], "eE") {
		return mark
	}
	return Either
}

// CutUnit separates "75.9 °F" into its number and its unit. The unit is empty if the cell is not of that form.
func CutUnit(cell []byte) (digits, unit []byte) {
	end := 0
	for end < len(cell) && strings.IndexByte("0123456789.,+- ", cell[end]) >= 0 {
		end++
	}
	if end == 0 || len(cell)-end > 12 {
		return cell, nil
	}
	return bytes.TrimSpace(cell[:end]), bytes.TrimSpace(cell[end:])
}
