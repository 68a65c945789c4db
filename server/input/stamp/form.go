package stamp

import (
	"bytes"
	"math"
	"strconv"
	"time"

	"github.com/sensegraph/sensegraph/server/input/number"
)

// Form is a way to write a time in one cell.
type Form uint8

// The forms, in the order in which to try them.
const (
	// Text is what Parse reads.
	Text Form = iota
	// Compact is 20240314, with hours, minutes and seconds appended or not.
	Compact
	// Epoch counts seconds, milliseconds, microseconds or nanoseconds since 1970, told apart by size.
	Epoch
	// Serial counts days as spreadsheets do.
	Serial
	// Julian counts days as astronomers do.
	Julian
)

// The day numbers of 1 January 1970.
const (
	serial1970 = 25569
	julian1970 = 2440587.5
)

// ParseForm reads text in one form.
func (s *Stamp) ParseForm(text []byte, form Form) bool {
	switch form {
	case Text:
		return s.Parse(text)
	case Compact:
		if s.parseCompact(text) {
			return true
		}
		// A spreadsheet takes it for a number, and may group its digits or add decimals.
		value, ok := number.Parse(text, number.Either)
		return ok && !Rounded(text) && s.parseCompact(strconv.AppendFloat(nil, value, 'f', -1, 64))
	case Epoch:
		nanos, ok := ParseEpoch(text)
		*s = Stamp{Date: [3]int{1970, 1, 1}, Order: YMD, Clock: nanos, HasClock: true, HasOffset: true}
		return ok
	}
	days, ok := number.Parse(text, number.Either)
	if form == Serial {
		days -= serial1970
	} else {
		days -= julian1970
	}
	*s = Stamp{Date: [3]int{1970, 1, 1}, Order: YMD, Clock: Days(days, text), HasClock: days != math.Floor(days)}
	return ok && days > -serial1970+366 && days < 60000
}

// Rounded recognises a number such as 2.01101E+11, which a spreadsheet has cut too short to be a time.
func Rounded(text []byte) bool {
	exponent := bytes.IndexAny(text, "eE")
	return exponent >= 0 && exponent < 8
}

func (s *Stamp) parseCompact(text []byte) bool {
	*s = Stamp{Order: YMD}
	c := scanner(text)
	n := c.countDigits()
	if n != 6 && (n < 8 || n > 14 || n%2 == 1) {
		return false
	}
	if s.Date = [3]int{c.take(4), c.take(2), 1}; n > 6 {
		s.Date[2] = c.take(2)
	}
	return len(c) == 0 || n > 8 && s.ParseClock(c)
}

// Days turns a count of days, written as text, into nanoseconds. Decimals cannot hold most times of day exactly,
// so it takes the nearest second if the digits allow that, and else the nearest millisecond.
func Days(days float64, text []byte) int64 {
	seconds, slack := days*86400, 0.005
	if mark := bytes.LastIndexAny(text, ".,"); mark >= 0 {
		slack = max(slack, 43200/math.Pow10(len(text)-mark-1))
	}
	for _, step := range [...]float64{60, 1} {
		if near := math.Round(seconds/step) * step; math.Abs(seconds-near) <= min(slack, 5) {
			return int64(near) * 1e9
		}
	}
	return int64(math.Round(seconds*1e3)) * 1e6
}

// ParseEpoch reads a count since 1970 in whichever of s, ms, µs and ns puts it within three centuries.
func ParseEpoch(text []byte) (nanos int64, ok bool) {
	value, ok := number.Parse(text, number.Either)
	unit := time.Second
	for size := math.Abs(value); size >= 1e10 && unit > 1; size /= 1000 {
		unit /= 1000
	}
	if !ok {
		return 0, false
	}
	return Count(text, unit)
}

// Count reads a decimal number of units as nanoseconds, exactly unless it has an exponent.
func Count(text []byte, unit time.Duration) (nanos int64, ok bool) {
	c := scanner(text)
	negative := c.at(0) == '-' && c.skip("-")
	var whole uint64
	n := c.countDigits()
	for _, digit := range c[:n] {
		whole = whole*10 + uint64(digit-'0')
	}
	if c = c[n:]; c.at(0) == '.' {
		c = c[1:]
		nanos = int64(math.Round(float64(c.fraction()) / 1e9 * float64(unit)))
	}
	if n == 0 || n > 19 || len(c) > 0 {
		value, ok := number.Parse(text, number.Either)
		micros := math.Round(value * float64(unit) / 1e3)
		return int64(micros) * 1e3, ok && math.Abs(micros) < 9.2e15
	}
	if whole > uint64(math.MaxInt64/unit)-1 {
		return 0, false
	}
	if nanos += int64(whole) * int64(unit); negative {
		nanos = -nanos
	}
	return nanos, true
}
