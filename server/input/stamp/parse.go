package stamp

import (
	"bytes"
	"strings"
	"time"
)

// Parse reads a date with an optional time of day and zone, such as 2024-03-14T10:00:00.5+01:00, 3/14/24 10:00 PM or
// Thu, 14 Mar 2024 10:00:00 GMT. Bare numbers are left to a Form.
func (s *Stamp) Parse(text []byte) bool {
	*s = Stamp{}
	if len(text) < 6 || len(text) > 80 {
		return false
	}
	return s.parseISO(text) || s.parseAny(text) || s.parseInterval(text)
}

// parseInterval reads the start of a period that is written as two like times, with a slash or " - " between them.
func (s *Stamp) parseInterval(text []byte) bool {
	half := len(text) / 2
	if half < 10 || (text[half] != '/' || text[4] != '-') && string(text[half-1:half+2]) != " - " {
		return false
	}
	return s.Parse(bytes.TrimSpace(text[half+1:])) && s.Parse(bytes.TrimSpace(text[:half]))
}

// parseISO is the short way for the commonest form: whole seconds, in UTC or no zone.
func (s *Stamp) parseISO(t []byte) bool {
	if len(t) != 19 && (len(t) != 20 || t[19] != 'Z') ||
		t[4] != '-' || t[7] != '-' || t[10] != 'T' && t[10] != ' ' || t[13] != ':' || t[16] != ':' {
		return false
	}
	century, year, month, dayOfMonth := pair(t[0], t[1]), pair(t[2], t[3]), pair(t[5], t[6]), pair(t[8], t[9])
	hour, minute, second := pair(t[11], t[12]), pair(t[14], t[15]), pair(t[17], t[18])
	if century|year|month|dayOfMonth|hour|minute|second < 0 || hour > 23 || minute > 59 || second > 59 {
		return false
	}
	s.Date, s.Order = [3]int{century*100 + year, month, dayOfMonth}, YMD
	s.Clock, s.HasClock, s.HasOffset = int64(hour*3600+minute*60+second)*1e9, true, len(t) == 20
	return true
}

func pair(tens, ones byte) int {
	if tens-'0' > 9 || ones-'0' > 9 {
		return -1
	}
	return int(tens-'0')*10 + int(ones-'0')
}

// scanner is the unread part of a text.
type scanner []byte

func (c scanner) at(i int) byte {
	if i < len(c) {
		return c[i]
	}
	return 0
}

func (c scanner) digitAt(i int) bool { return c.at(i)-'0' <= 9 }

func (c scanner) countDigits() (n int) {
	for c.digitAt(n) {
		n++
	}
	return n
}

// take consumes n digits.
func (c *scanner) take(n int) (value int) {
	for _, digit := range (*c)[:n] {
		value = value*10 + int(digit-'0')
	}
	*c = (*c)[n:]
	return value
}

// fraction consumes the digits after a decimal mark, and returns them in billionths.
func (c *scanner) fraction() int64 {
	n := c.countDigits()
	billionths := int64(c.take(min(n, 9)))
	*c = (*c)[max(n-9, 0):]
	for ; n < 9; n++ {
		billionths *= 10
	}
	return billionths
}

func (c *scanner) skip(prefix string) bool {
	if len(*c) < len(prefix) || !strings.EqualFold(string((*c)[:len(prefix)]), prefix) {
		return false
	}
	*c = (*c)[len(prefix):]
	return true
}

func (c *scanner) skipSpaces() {
	for more := true; more; {
		more = c.at(0) == ' ' && c.skip(" ") || c.at(0) >= 0x80 && (c.skip("\u202f") || c.skip("\u00a0"))
	}
}

func isLetter(b byte) bool { return (b|0x20)-'a' < 26 || b >= 0x80 }

func (c *scanner) word() []byte {
	n := 0
	for isLetter(c.at(n)) {
		n++
	}
	word := (*c)[:n]
	*c = (*c)[n:]
	return word
}

// dateFields gathers a date's numbers, with how many digits each had.
type dateFields struct {
	values, widths [3]int
	count          int
	monthAt        int // 1 + the index of a month given by name
	punctuated     bool
}

func (d *dateFields) add(value, width int) {
	d.values[d.count], d.widths[d.count] = value, width
	d.count++
}

func (s *Stamp) parseAny(text []byte) bool {
	var date dateFields
	for c := scanner(text); len(c) > 0; {
		n := c.countDigits()
		switch {
		case n > 0 && !s.HasClock && (date.count == 3 || n <= 2 && c.at(n) == ':'):
			if !s.scanClock(&c) {
				return false
			}
		case n > 0 && date.count == 0 && (n == 8 && len(c) > 9 && c[8] != '.' && c[8] != ',' || n == 10 && c.at(n) == ':'):
			date.add(c.take(4), 4)
			date.add(c.take(2), 2)
			date.add(c.take(2), 2)
			date.punctuated = true
		case n > 0:
			if n > 4 || n == 3 || date.count == 3 {
				return false
			}
			date.add(c.take(n), n)
		case c[0] >= 0xe0 && date.count == 3 && !s.HasClock && !bytes.HasPrefix(c, []byte("日")):
			afternoon, ok := c.meridiem() // it comes first in these scripts
			if !ok || !s.scanClock(&c) || s.Clock >= int64(13*time.Hour) {
				return false
			}
			s.Clock = s.Clock%int64(12*time.Hour) + int64(afternoon)*int64(time.Hour)
		case isLetter(c[0]):
			if !s.scanWord(c.word(), &date) {
				return false
			}
		case c[0] == '-' || c[0] == '/' || c[0] == '.':
			if date.count == 0 && len(c) == len(text) {
				return false
			}
			date.punctuated, c = true, c[1:]
		case c[0] == ' ' || c[0] == ',' || c[0] == '_' || c[0] == '@' || c[0] == ':' && date.count == 3:
			c = c[1:]
		default:
			return false
		}
	}
	if date.count == 2 && len(text) == 7 && text[4] == '-' { // a month, as 2024-03
		date.add(1, 2)
	}
	return s.setDate(&date)
}

func (s *Stamp) scanWord(word []byte, date *dateFields) bool {
	if len(word) == 1 {
		return word[0]|0x20 == 't' && date.count == 3 || word[0] == 'Z' && date.count == 3
	}
	lower := string(bytes.ToLower(word))
	switch lower {
	case "st", "nd", "rd", "th", "at", "de", "of", "年", "月", "日", "uhr", "\u00a0":
		return date.count > 0
	}
	if len(lower) < 3 {
		return false
	}
	for month, names := range monthNames {
		if date.count < 3 && date.monthAt == 0 && strings.Contains(names, " "+lower) {
			date.add(month+1, 2)
			date.monthAt = date.count
			return true
		}
	}
	return strings.Contains(" monday tuesday wednesday thursday friday saturday sunday", " "+lower)
}

// monthNames are in English, German, French, Spanish, Portuguese, Italian and Dutch. Any three or more leading letters match.
var monthNames = [12]string{
	" january januar jänner janvier enero janeiro gennaio januari",
	" february februar février fevrier febrero fevereiro febbraio februari",
	" march märz mrz mars marzo março maart mrt",
	" april avril abril aprile",
	" may mai mayo maio maggio mei",
	" june juni juin junio junho giugno",
	" july juli juillet julio julho luglio",
	" august août aout agosto augustus",
	" september septembre septiembre setembro settembre",
	" october oktober octobre octubre outubro ottobre",
	" november novembre noviembre novembro",
	" december dezember décembre diciembre dezembro dicembre",
}

func (s *Stamp) setDate(d *dateFields) bool {
	v, w := d.values, d.widths
	yearFirst := w[0] == 4
	switch {
	case d.count < 3 || w[1] > 2 || d.monthAt == 3 || yearFirst && w[2] > 2 || !yearFirst && w[2] == 1:
		return false
	case yearFirst:
		s.Date, s.Order = v, YMD
	case d.monthAt == 1:
		s.Date, s.Order = [3]int{FullYear(v[2]), v[0], v[1]}, YMD
	case d.monthAt == 2:
		s.Date, s.Order = [3]int{FullYear(v[2]), v[1], v[0]}, YMD
	case w[2] == 4 && v[2] < 100: // year 0000 is no short year
		s.Order = YMD
	default:
		s.Date = v
		return d.punctuated || w[2] == 4
	}
	return true
}

// ParseClock reads a time of day with an optional zone, such as 9:05, 12:30a, 18.00.00 or 0100 UTC, into s.
func (s *Stamp) ParseClock(text []byte) bool {
	c := scanner(text)
	return s.scanClock(&c) && len(c) == 0
}

func (s *Stamp) scanClock(c *scanner) bool {
	var fields [3]int
	switch n := c.countDigits(); n {
	case 3, 4, 5, 6:
		fields[0] = c.take(2 - n%2)
		for i := range (n - 1) / 2 {
			fields[i+1] = c.take(2)
		}
	case 1, 2:
		fields[0] = c.take(n)
		for i := 1; i < 3; i++ {
			rest := *c
			if b := rest.at(0); b == ':' || b == '.' || b == 'h' && i == 1 || b == '-' && rest.at(3) != ':' && i == 1 {
				rest = rest[1:]
			} else if !rest.skip("min") && !rest.skip("m") {
				break
			}
			if n = rest.countDigits(); n == 0 || n > 2 {
				break
			}
			fields[i], *c = rest.take(n), rest
		}
	default:
		return false
	}
	var nanos int64
	if b := c.at(0); (b == '.' || b == ',' || b == ':') && c.digitAt(1) {
		*c = (*c)[1:]
		nanos = c.fraction()
	}
	if b := c.at(0); (b == 's' || b == 'h') && !isLetter(c.at(1)) {
		*c = (*c)[1:]
	}
	hour, minute, second := fields[0], fields[1], fields[2]
	if end := *c; end.skip(" - ") && len(end) <= len("00:00:00") && bytes.ContainsRune(end, ':') && new(Stamp).ParseClock(end) {
		*c = nil // the end of a period, and no offset
	}
	if c.skipSpaces(); len(*c) > 0 {
		if afternoon, ok := c.meridiem(); ok && hour <= 12 {
			hour = hour%12 + afternoon
		}
		s.scanZone(c)
	}
	s.Clock, s.HasClock = int64(hour*3600+minute*60+second)*1e9+nanos, true
	return minute < 60 && second <= 60 && s.Clock < day+int64(time.Hour)
}

// halvesOfDay are AM and PM in turn, in Czech, German, Chinese, Japanese and Korean.
var halvesOfDay = [...]string{"dop.", "odp.", "vorm.", "nachm.", "上午", "下午", "午前", "午後", "오전", "오후"}

// meridiem consumes AM, p.m., "p. m." or a bare a or p, and returns the hours that it adds.
func (c *scanner) meridiem() (hours int, ok bool) {
	letter := c.at(0) | 0x20
	if letter != 'a' && letter != 'p' {
		for i, word := range halvesOfDay {
			if letter == word[0]|0x20 && c.skip(word) {
				c.skipSpaces()
				return i % 2 * 12, true
			}
		}
		return 0, false
	}
	rest := (*c)[1:]
	if rest.skip(".") {
		rest.skipSpaces()
	}
	if rest.skip("m") {
		rest.skip(".")
	}
	if isLetter(rest.at(0)) {
		return 0, false
	}
	rest.skipSpaces()
	if *c = rest; letter == 'p' {
		return 12, true
	}
	return 0, true
}

// scanZone consumes Z, +01:00, GMT-7, CEST or Europe/Paris, and any name that only repeats an offset.
func (s *Stamp) scanZone(c *scanner) {
	rest := *c
	if rest.skip("utc") || rest.skip("gmt") || rest.skip("ut") || rest.skip("z") {
		if !isLetter(rest.at(0)) {
			rest.skipSpaces()
			s.Offset, s.HasOffset, *c = 0, true, rest
		}
	}
	if offset, ok := c.offset(); ok {
		s.Offset, s.HasOffset = offset, true
		if c.skipSpaces(); c.at(0) == '(' || c.at(0) == '[' {
			*c = nil
		}
	}
	n := 0
	for b := c.at(0); isLetter(b) || n > 0 && (b == '/' || b == '_'); b = c.at(n) {
		n++
	}
	if name := (*c)[:n]; n >= 2 && (name[n-1] <= 'Z' || bytes.IndexByte(name, '/') > 0) {
		if *c = (*c)[n:]; !s.HasOffset {
			s.Zone = name
		}
	}
}

// offset consumes +1, -0700 or +05:30, and returns it in seconds.
func (c *scanner) offset() (seconds int, ok bool) {
	sign := c.at(0)
	if sign != '+' && sign != '-' {
		return 0, false
	}
	rest := (*c)[1:]
	rest.skipSpaces()
	var hours, minutes int
	switch n := rest.countDigits(); n {
	case 1, 2:
		if hours = rest.take(n); rest.at(0) == ':' && rest[1:].countDigits() == 2 {
			rest = rest[1:]
			minutes = rest.take(2)
		} else if rest.at(0) == '.' && rest.digitAt(1) {
			rest = rest[1:]
			minutes = int(rest.fraction() * 60 / 1e9)
		}
	case 3, 4:
		hours = rest.take(n - 2)
		minutes = rest.take(2)
	default:
		return 0, false
	}
	if hours > 14 || minutes > 59 {
		return 0, false
	}
	if *c, seconds = rest, hours*3600+minutes*60; sign == '-' {
		seconds = -seconds
	}
	return seconds, true
}
