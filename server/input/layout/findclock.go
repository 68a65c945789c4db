package layout

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sensegraph/sensegraph/server/input/number"
	"github.com/sensegraph/sensegraph/server/input/stamp"
)

// findClock finds the time columns. An error means that the column which the user named will not do.
func (t *Table) findClock(g grid, timeColumn string) (found bool, err error) {
	t.Clock = newClock()
	c := &t.Clock
	if timeColumn != "" {
		if err := t.useNamed(g, timeColumn); err != nil {
			return false, err
		}
	} else {
		score := t.findDate(g)
		// A full set of parts beats a date column that is only a remark, such as the day of installation.
		if parts := newClock(); score <= 2 && t.findParts(g, &parts) {
			*c = parts
		}
	}
	if c.Absent = c.First() == none; c.Absent {
		return false, nil
	}
	if c.dayTime == none && (c.date == none || dateOnly(g, c.date, c.Form)) {
		t.findDayTime(g)
	}
	c.Loose = c.date != none && c.Form == stamp.Text && g.any(c.date, func(cell []byte) bool {
		var s stamp.Stamp
		return s.Parse(cell) && s.Order == stamp.Unknown
	})
	for _, i := range c.Columns() {
		c.Zone = cmp.Or(c.Zone, stamp.FindZone(t.Columns[i].heading))
		c.Order = cmp.Or(c.Order, orderInHeading(t.Columns[i].heading))
	}
	for i, column := range t.Columns {
		if c.Zone == "" && c.zone == none && zoneNames.has(column.key) {
			if _, ok := stamp.LookupZone(string(g[0][i])); ok {
				c.zone = i
			}
		}
	}
	for _, i := range c.Columns() {
		t.Columns[i].Role = Time
	}
	return true, nil
}

// useNamed takes one column, or a date and a time of day with a comma between them.
func (t *Table) useNamed(g grid, name string) error {
	c := &t.Clock
	i := t.columnNamed(name)
	if date, dayTime, two := strings.Cut(name, ","); i == none && two && t.columnNamed(dayTime) != none {
		i, c.dayTime = t.columnNamed(date), t.columnNamed(dayTime)
		c.dayTimeForm, _ = t.dayTimeFormOf(g, c.dayTime, true)
	}
	if i == none {
		return fmt.Errorf("there is no column %q to take the time from", name)
	}
	if form, ok := t.formOf(g, i, true); ok {
		c.date, c.Form = i, form
	} else if !t.partsFrom(g, i, c) {
		return fmt.Errorf("%q in column %q is not a date and time", g[0][i], t.Columns[i].Name)
	}
	return nil
}

// findDate picks the column that is most likely each row's own date, and returns its score.
func (t *Table) findDate(g grid) (best int) {
	for i, column := range t.Columns {
		form, ok := t.formOf(g, i, false)
		if !ok {
			continue
		}
		var first stamp.Stamp
		first.ParseForm(g[len(g)/2][i], form)
		named, said := timeName(column.heading), words(column.Name)
		score := named
		clocked := i+1 < len(t.Columns) && (g.share(i+1, isClock) >= 0.6 || t.unnamedClock(g, i+1))
		for _, merit := range [...]struct {
			points int
			holds  bool
		}{
			{8, !g.constant(i) || clocked && !g.constant(i+1)},
			{4, !dateOnly(g, i, form) || clocked},
			{1, first.HasOffset || stamp.FindZone(column.heading) != ""},
			{2, form == stamp.Text},
			{1, mainTimeName(column.key)},
			{-3, slices.ContainsFunc(said, vocabulary(" end ende stop to max min received updated modified ").has)},
			{-12, g.share(i, func(cell []byte) bool { return validTime(cell, form) }) == 0},
		} {
			if merit.holds {
				score += merit.points
			}
		}
		if (score >= 0 || named == surely) && (t.Clock.date == none || score > best) {
			t.Clock.date, t.Clock.Form, best = i, form, score
		}
	}
	return best
}

// formOf finds the form in which a column holds dates. Numbers pass for dates only with some reason.
func (t *Table) formOf(g grid, i int, demanded bool) (stamp.Form, bool) {
	column := t.Columns[i]
	if g.share(i, isDate) >= 0.5 {
		return stamp.Text, true
	}
	named := timeName(column.heading)
	leading := (i == 0 || column.key == "") && len(g) > 1 && (!g.constant(i) || t.unnamedClock(g, i+1)) && !stationNames.has(column.key)
	if !demanded && named == 0 && !leading {
		return 0, false
	}
	dayCount := demanded || column.key == "julian" || named == surely && (column.key != "time" || g.any(i, isFraction))
	for form := stamp.Compact; form <= stamp.Julian; form++ {
		if form >= stamp.Serial && !dayCount {
			break
		}
		if g.share(i, func(cell []byte) bool { return (named > 0 || demanded || len(cell) >= 8) && validTime(cell, form) }) >= 0.6 {
			return form, true
		}
	}
	return 0, false
}

// validTime reports whether a cell names a day that exists and, if it is a bare number, one that is plausible.
func validTime(cell []byte, form stamp.Form) bool {
	var s stamp.Stamp
	if !s.ParseForm(cell, form) || form == stamp.Epoch && stamp.Rounded(cell) {
		return false
	}
	for order := stamp.DMY; order <= stamp.YMD; order++ {
		if wall, ok := s.Wall(order); ok {
			year := time.Unix(0, wall).UTC().Year()
			return form == stamp.Text || year < 2100 && year >= [...]int{stamp.Compact: 1750, stamp.Epoch: 1974, stamp.Serial: 1940, stamp.Julian: 1902}[form]
		}
	}
	return false
}

// unnamedClock recognises times of day such as 0005 with no heading, after a date such as 20240314.
func (t *Table) unnamedClock(g grid, i int) bool {
	return i > 0 && i < len(t.Columns) && t.Columns[i].key == "" && !g.constant(i) && repeats(g, i-1) &&
		g.share(i-1, func(cell []byte) bool { return len(cell) == 8 && validTime(cell, stamp.Compact) }) == 1 &&
		g.share(i, func(cell []byte) bool {
			n, ok := whole(cell)
			return ok && len(cell) == 4 && len(bytes.Trim(cell, "0123456789")) == 0 && n <= 2400 && n%100 < 60
		}) == 1
}

func isDate(cell []byte) bool { return new(stamp.Stamp).Parse(cell) && !isNumber(cell) }

func isClock(cell []byte) bool {
	return new(stamp.Stamp).ParseClock(cell) && !isNumber(cell) && (bytes.ContainsAny(cell, ":hUZMm") || bytes.Count(cell, []byte{'.'}) == 2)
}

func dateOnly(g grid, i int, form stamp.Form) bool {
	return form != stamp.Epoch && !g.any(i, func(cell []byte) bool {
		var s stamp.Stamp
		return s.ParseForm(cell, form) && s.Clock%int64(24*time.Hour) != 0
	})
}

// findParts finds a date that is spread over columns.
func (t *Table) findParts(g grid, c *Clock) bool {
	for i, column := range t.Columns {
		unnamed := column.key == "" && i < 3 && g.within(i, 1900, 2100)
		if (yearNames.has(column.key) || unnamed) && t.partsFrom(g, i, c) {
			return true
		}
	}
	return false
}

func (t *Table) partsFrom(g grid, year int, c *Clock) bool {
	if !g.within(year, 1750, 2100) && !g.within(year, 0, 99) {
		return false
	}
	// A part is known by its name, or in a table without names by its place after the year.
	find := func(names vocabulary, place, most int) int {
		for _, i := range [...]int{year + place, year + 1, year + 2, year + 3, year - 1, year - 2} {
			if i >= 0 && i < len(t.Columns) && (names.has(t.Columns[i].key) || t.Columns[i].key == "" && i == year+place) &&
				g.share(i, func(cell []byte) bool {
					value, ok := number.Parse(cell, number.Either)
					return ok && value >= 1 && value < float64(most+1)
				}) >= 0.6 {
				return i
			}
		}
		return none
	}
	month, day, yearDay := find(monthNames, 1, 12), find(dayNames, 2, 31), find(yearDayNames, 1, 366)
	switch {
	case t.Columns[year].key == "" && bothDays(g, year):
		c.month, c.day, t.Columns[year+1].Role = year+2, year+3, Ignored
	case month != none && day != none:
		c.month, c.day = month, day
	case yearDay != none:
		c.yearDay = yearDay
	case month != none && t.Columns[month].key != "":
		c.month = month
	default:
		return false
	}
	c.year = year
	return true
}

// bothDays reports whether a year is followed by the day of the year, and then by the same day's month and day.
func bothDays(g grid, year int) bool {
	return year+4 < len(g[0]) && !slices.ContainsFunc(g, func(cells [][]byte) bool {
		var parts [4]int
		for i := range parts {
			parts[i], _ = whole(cells[year+i])
		}
		return parts[2] == 0 || parts[3] == 0 || time.Date(parts[0], time.Month(parts[2]), parts[3], 0, 0, 0, 0, time.UTC).YearDay() != parts[1]
	})
}

// findDayTime finds the time of day that goes with a date: the nearest column after it, else before it.
func (t *Table) findDayTime(g grid) {
	c := &t.Clock
	dates := c.Columns()
	last := slices.Max(dates)
	for step := 1; step < len(t.Columns) && c.dayTime == none; step++ {
		i := (last + step) % len(t.Columns)
		key := t.Columns[i].key
		// Further off, a time of day is more likely that of a daily maximum.
		near := step == 1 || i == slices.Min(dates)-1
		if slices.Contains(dates, i) || !near && !mainTimeName(key) && key != "hour" && (key != "hh" || step > 2) {
			continue
		}
		unnamedPart := key == "" && c.year != none && step == 1
		if form, ok := t.dayTimeFormOf(g, i, unnamedPart); ok && !slices.ContainsFunc(words(t.Columns[i].Name), vocabulary(" max min ").has) {
			c.dayTime, c.dayTimeForm = i, form
		}
	}
	if c.dayTime == none {
		return
	}
	next := c.dayTime + 1
	take := func(names vocabulary, most int, unnamed bool) int {
		if next == len(t.Columns) || !names.has(t.Columns[next].key) && (!unnamed || t.Columns[next].key != "") ||
			g.share(next, func(cell []byte) bool {
				value, ok := number.Plain(cell, '.')
				return ok && value >= 0 && value < float64(most) && (!unnamed || !bytes.ContainsRune(cell, '.'))
			}) < 0.9 {
			return none
		}
		next++
		return next - 1
	}
	if c.dayTimeForm == hours {
		c.minute = take(minuteNames, 60, c.year != none && t.Columns[c.year].key == "" && !g.constant(min(next, len(t.Columns)-1)) && repeats(g, c.dayTime))
	}
	if c.minute != none || c.dayTimeForm == hoursMinute {
		c.second = take(secondNames, 61, false)
	}
	c.milli = take(milliNames, 1000, false)
	if next < len(t.Columns) && c.milli == none && strings.Contains(strings.ToLower(t.Columns[next].Name), "fract") {
		if key := t.Columns[next].key; timeWords.has(key) || strings.Contains(key, "sec") {
			c.milli, c.milliUnit = take(vocabulary(" "+key+" "), 1, false), time.Second
		}
	}
}

// repeats reports whether a column has the same cell twice running.
func repeats(g grid, column int) bool {
	for i := 1; i < len(g); i++ {
		if bytes.Equal(g[i][column], g[i-1][column]) {
			return true
		}
	}
	return false
}

// ranges tells periods such as 04:00-05:00 from times with an offset: each ends where the next starts.
func ranges(g grid, column int) bool {
	joined := 0
	for i := 1; i < len(g); i++ {
		_, end, _ := bytes.Cut(g[i-1][column], []byte{'-'})
		if start, _, _ := bytes.Cut(g[i][column], []byte{'-'}); bytes.Equal(start, end) && isClock(end) {
			joined++
		}
	}
	return joined >= 2 && 2*joined >= len(g)
}

func (t *Table) dayTimeFormOf(g grid, i int, demanded bool) (dayTimeForm, bool) {
	column := t.Columns[i]
	if ranges(g, i) {
		return clockRange, true
	}
	// Times of day that cannot be read must get their rows refused, or all of a day's would fall on midnight.
	unreadable := func(cell []byte) bool { return bytes.ContainsRune(cell, ':') && !isDate(cell) }
	needed := repeats(g, t.Clock.First()) || len(g) == 1 && t.Separator != 0
	if g.share(i, isClock) >= 0.6 || mainTimeName(column.key) && needed && g.share(i, unreadable) >= 0.6 {
		return clockText, true
	}
	if t.unnamedClock(g, i) {
		return hoursMinute, true
	}
	// With no heading, an hour shows itself by filling in a date that repeats.
	unnamed := !demanded && column.key == "" && len(g) > 2 && g.within(i, 0, 24) && !g.constant(i) && repeats(g, t.Clock.First()) && !repeats(g, i)
	if !demanded && !unnamed && !hourNames.has(column.key) && !timeWords.has(firstWord(column.Name)) || g.share(i, isNumber) < 0.6 {
		return clockText, false
	}
	largest, longest := 0.0, 0
	for _, cells := range g {
		if value, ok := number.Parse(cells[i], number.Either); ok {
			largest, longest = max(largest, value), max(longest, len(cells[i]))
		}
	}
	fractions := g.any(i, isFraction)
	switch {
	case fractions && largest <= 1 && t.Clock.Form == stamp.Serial:
		return dayFraction, true
	case largest <= 24 && (longest <= 2 || g.any(i, func(cell []byte) bool { return bytes.ContainsAny(cell, ".,") })) && column.key != "hhmm":
		// H is also humidity and heat, and an unnamed column may be the first reading.
		return hours, !fractions || column.key != "h" && column.key != ""
	case column.key == "h" || fractions && longest < 6:
		return clockText, false
	case largest <= 2400 && longest <= 4:
		return hoursMinute, true
	}
	return hoursSecond, largest <= 240000 && column.key != ""
}

func firstWord(name string) string {
	if said := words(name); len(said) > 0 {
		return said[0]
	}
	return ""
}
