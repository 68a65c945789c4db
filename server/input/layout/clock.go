package layout

import (
	"bytes"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/sensegraph/sensegraph/server/input/number"
	"github.com/sensegraph/sensegraph/server/input/stamp"
)

// none stands for a column that the table does not have.
const none = -1

// dayTimeForm is a way to write the time of day in a column of its own.
type dayTimeForm uint8

const (
	clockText   dayTimeForm = iota // 9:05
	clockRange                     // 09:00-10:00
	hours                          // 9 or 9.5
	hoursMinute                    // 905
	hoursSecond                    // 90500
	dayFraction                    // 0.378
)

// Clock says which columns hold a row's time, and in what form.
type Clock struct {
	// Absent says that there are none.
	Absent bool
	// Loose says that the dates, like 01/02/03, do not each tell their order.
	Loose bool
	// Order is the order of the date's fields, if a heading spells it out.
	Order stamp.Order
	// Zone is the zone that the headings name, if any.
	Zone string
	// Form is that of the date column.
	Form stamp.Form

	date, year, month, day, yearDay      int
	dayTime, minute, second, milli, zone int
	// milliUnit is what the milli column counts.
	milliUnit   time.Duration
	dayTimeForm dayTimeForm
}

func newClock() Clock {
	return Clock{
		date: none, year: none, month: none, day: none, yearDay: none,
		dayTime: none, minute: none, second: none, milli: none, zone: none, milliUnit: time.Millisecond,
	}
}

// Columns lists the columns that make up the time.
func (c *Clock) Columns() (columns []int) {
	for _, i := range [...]int{c.date, c.year, c.month, c.day, c.yearDay, c.dayTime, c.minute, c.second, c.milli, c.zone} {
		if i != none {
			columns = append(columns, i)
		}
	}
	return columns
}

// First is the column of the date, or of the year.
func (c *Clock) First() int { return max(c.date, c.year) }

// Text is a row's time as written, for messages.
func (c *Clock) Text(cells [][]byte) []byte {
	var parts [][]byte
	for _, i := range c.Columns() {
		parts = append(parts, cells[i])
	}
	return bytes.TrimSpace(bytes.Join(parts, []byte{' '}))
}

func (c *Clock) shaped(cells [][]byte) bool { return c.Read(cells, new(stamp.Stamp)) }

// Read sets s to the time of a row that has a cell for every column.
func (c *Clock) Read(cells [][]byte, s *stamp.Stamp) bool {
	if c.date == none {
		if !c.readParts(cells, s) {
			return false
		}
	} else if !s.ParseForm(cells[c.date], c.Form) {
		return false
	}
	if c.dayTime != none && !c.readDayTime(cells, s) {
		return false
	}
	if c.zone != none && !s.HasOffset && len(s.Zone) == 0 {
		s.Zone = cells[c.zone]
	}
	return true
}

func (c *Clock) readParts(cells [][]byte, s *stamp.Stamp) bool {
	*s = stamp.Stamp{Order: stamp.YMD, Date: [3]int{0, 1, 1}}
	for field, i := range [...]int{c.year, c.month, c.day} {
		if i != none {
			var ok bool
			if s.Date[field], ok = whole(cells[i]); !ok {
				return false
			}
		}
	}
	if s.Date[0] = stamp.FullYear(s.Date[0]); c.yearDay == none {
		return true
	}
	days, ok := number.Parse(cells[c.yearDay], number.Either)
	if c.dayTime == none {
		s.Clock = stamp.Days(days-math.Floor(days), cells[c.yearDay])
	}
	year, month, day := time.Date(s.Date[0], 1, int(days), 0, 0, 0, 0, time.UTC).Date()
	s.Date[1], s.Date[2] = int(month), day
	return ok && year == s.Date[0]
}

func (c *Clock) readDayTime(cells [][]byte, s *stamp.Stamp) bool {
	cell, midnight := cells[c.dayTime], int64(0)
	if c.date != none && c.Form != stamp.Text {
		midnight = s.Clock // a day number is held as a time since 1970
	}
	if c.dayTimeForm == clockRange {
		cell, _, _ = bytes.Cut(cell, []byte{'-'})
		cell = bytes.TrimSpace(cell)
	}
	if c.dayTimeForm <= clockRange {
		if !s.ParseClock(cell) {
			return false
		}
	} else {
		value, ok := number.Parse(cell, number.Either)
		n := int64(value)
		switch c.dayTimeForm {
		case hours:
			s.Clock = int64(math.Round(value*3600)) * 1e9
		case hoursMinute:
			s.Clock, ok = (n/100*60+n%100)*60e9, ok && n%100 < 60
		case hoursSecond:
			s.Clock, ok = (n/10000*3600+n/100%100*60)*1e9+int64(math.Round(math.Mod(value, 100)*1e3))*1e6, ok && n%100 < 60 && n/100%100 < 60
		default:
			s.Clock = stamp.Days(value, cell)
		}
		if !ok || value < 0 || value > 240000 || s.Clock > int64(24*time.Hour) {
			return false
		}
	}
	for _, part := range [...]struct {
		column int
		unit   time.Duration
		limit  time.Duration
	}{{c.minute, time.Minute, time.Hour}, {c.second, time.Second, 61 * time.Second}, {c.milli, c.milliUnit, time.Second}} {
		if part.column != none {
			nanos, ok := stamp.Count(cells[part.column], part.unit)
			if s.Clock += nanos; !ok || nanos < 0 || nanos >= int64(part.limit) {
				return false
			}
		}
	}
	s.Clock, s.HasClock = s.Clock+midnight, true
	return true
}

// orderInHeading reads a pattern such as DD/MM/YYYY.
func orderInHeading(heading string) stamp.Order {
	letters := strings.NewReplacer("/", "", ".", "", "-", "").Replace(strings.ToLower(heading))
	for _, pattern := range [...]struct {
		text  string
		order stamp.Order
	}{{"ddmmyy", stamp.DMY}, {"ttmmjj", stamp.DMY}, {"mmddyy", stamp.MDY}, {"mdyy", stamp.MDY}, {"yymmdd", stamp.YMD}} {
		if strings.Contains(letters, pattern.text) {
			return pattern.order
		}
	}
	return stamp.Unknown
}

// columnNamed finds a column by its name in any case, or by its number from 1.
func (t *Table) columnNamed(name string) int {
	for i, c := range t.Columns {
		if strings.EqualFold(c.Name, strings.TrimSpace(name)) {
			return i
		}
	}
	for i, c := range t.Columns {
		if c.key != "" && c.key == bare(name) || strconv.Itoa(i+1) == name {
			return i
		}
	}
	return none
}
