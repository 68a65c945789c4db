package input

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/sensegraph/sensegraph/server/input/layout"
)

// tally sums a column up, keeping the values that loggers use for "no reading" apart from the rest.
type tally struct {
	count int64
	codes []code
	// These describe the ordinary values.
	ordinary          int64
	least, most, size float64
}

type code struct {
	value float64
	count int64
}

// maxCodes bounds the different codes that one column can have.
const maxCodes = 16

// How much a value looks like a missing code.
const (
	noCode = iota
	// A possible code, such as 999, is also a common reading.
	possibleCode
	// A likely code, such as -9999, is hardly ever one.
	likelyCode
)

func codeLikeness(value float64) int {
	switch value {
	case 99, 99.9, 99.99, 999, 999.9, 999.99, 999.999, 9999, 9999.9, 9999.99, 99999, 99999.9, 999999, 6999, 7999,
		32767, 65535, -99, -99.9, -99.99, -127, -200, -888:
		return possibleCode
	case -999, -999.9, -999.99, -999.999, -9999, -9999.9, -9999.99, -99999, -99999.9, -999999, -9999999, -6999, -7999,
		-7777, -8888, -9900, -888.88, -32767, -32768, -2147483648, 9999999:
		return likelyCode
	}
	if math.Abs(value) >= 1e30 { // the fill values of binary formats
		return likelyCode
	}
	return noCode
}

func (t *tally) add(values []float64) {
	if t.ordinary == 0 {
		t.least, t.most = math.Inf(1), math.Inf(-1)
	}
	least, most, size, ordinary := t.least, t.most, t.size, t.ordinary
	for _, value := range values {
		magnitude := math.Abs(value)
		if magnitude >= 99 && codeLikeness(value) != noCode && t.addCode(value) {
			continue
		}
		if value < least {
			least = value
		}
		if value > most {
			most = value
		}
		size, ordinary = size+magnitude, ordinary+1
	}
	t.least, t.most, t.size, t.ordinary = least, most, size, ordinary
}

func (t *tally) addCode(value float64) bool {
	for i := range t.codes {
		if t.codes[i].value == value {
			t.codes[i].count++
			return true
		}
	}
	if len(t.codes) == maxCodes {
		return false
	}
	t.codes = append(t.codes, code{value, 1})
	return true
}

// stuck reports whether a column has held one code and nothing else.
func (t *tally) stuck() bool { return t.ordinary == 0 && len(t.codes) == 1 }

// percentage reports whether a code is a good reading in per cent, as of a full battery or saturated air.
func (s *stream) percentage(c code) bool {
	return strings.HasPrefix(s.Unit, "%") && c.value > 0 && c.value <= 100
}

// standsApart reports whether a code is out of keeping with the rest of its column.
func (s *stream) standsApart(c code) bool {
	t := &s.tally
	if codeLikeness(c.value) == likelyCode {
		return t.ordinary == 0 || t.size/float64(t.ordinary) < math.Abs(c.value)/3 || c.value < 1.5*t.least && c.value < 0
	}
	if layout.Direction(s.Name, s.Unit) && c.value > 0 {
		return c.value > 360 && t.most <= 360
	}
	if t.ordinary == 0 || s.percentage(c) {
		return false
	}
	// One high value may be a true peak, so it has to stand further off than one that recurs.
	factor := 2.0
	if c.count < 3 {
		factor = 2.5
	}
	if c.value < 0 {
		return c.value < factor*t.least && c.value < t.least
	}
	return c.value > factor*max(t.most, 0)
}

// judgeCodes marks each column's suspect values.
func (c *collector) judgeCodes() {
	possibleCodesInUse, stuck := false, map[int]int{}
	for _, s := range c.streams {
		if s.tally.stuck() && codeLikeness(s.tally.codes[0].value) == possibleCode {
			stuck[s.Station]++
		}
		for _, code := range s.tally.codes {
			if s.standsApart(code) {
				s.Suspect = append(s.Suspect, code.value)
				possibleCodesInUse = possibleCodesInUse || codeLikeness(code.value) == possibleCode
			}
		}
	}
	masked := map[float64][]string{}
	for _, s := range c.streams {
		t := &s.tally
		// A column of nothing but 99 is a dead sensor if the file uses such codes elsewhere, or if it never wavers.
		if t.stuck() && s.Suspect == nil && !s.percentage(t.codes[0]) && (possibleCodesInUse && t.count >= 12 || stuck[s.Station] >= 3 || t.count >= 500) {
			s.Suspect = []float64{t.codes[0].value}
		}
		for _, code := range t.codes {
			if code.count == t.count && codeLikeness(code.value) == likelyCode {
				s.Skip = skipEmpty
			} else if slices.Contains(s.Suspect, code.value) {
				masked[code.value] = append(masked[code.value], fmt.Sprintf("%s (%d)", s.Name, code.count))
			}
		}
	}
	for _, value := range slices.Sorted(maps.Keys(masked)) {
		c.assumeOf(fmt.Sprintf("%v is taken for a missing code, and masked in", value), masked[value])
	}
}
