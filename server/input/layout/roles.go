package layout

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/sensegraph/sensegraph/server/input/number"
	"github.com/sensegraph/sensegraph/server/input/rows"
	"github.com/sensegraph/sensegraph/server/input/stamp"
)

// assignRoles settles what the columns other than the time are for, and how their cells are written.
func (t *Table) assignRoles(g grid) {
	t.findTags()
	t.findVariables(g)
	t.findStation(g)
	for i := range t.Columns {
		if c := &t.Columns[i]; c.Role == Value && !c.Main {
			c.Role = t.roleOf(g, i)
		}
	}
	if !t.Clock.Absent {
		t.splitRepeats(g)
	}
	t.findSpellings(g)
	t.findFlagged(g)
	t.findUnitColumns(g)
}

// free returns the first unassigned column with the most preferred of the names that passes the test, or none.
func (t *Table) free(names vocabulary, test func(column int) bool) int {
	best := none
	for i, c := range t.Columns {
		if c.Role == Value && !c.Main && names.has(c.key) && (best == none || names.rank(c.key) < names.rank(t.Columns[best].key)) && test(i) {
			best = i
		}
	}
	return best
}

func (t *Table) has(role Role) bool {
	return slices.ContainsFunc(t.Columns, func(c Column) bool { return c.Role == role })
}

func (t *Table) hasKey(key string) bool {
	return slices.ContainsFunc(t.Columns, func(c Column) bool { return c.key == key })
}

// findTags reads a table exported from InfluxDB, whose series key is _measurement and the plain columns after it.
func (t *Table) findTags() {
	at := slices.IndexFunc(t.Columns, func(c Column) bool { return strings.EqualFold(c.Name, "_measurement") })
	if at < 0 {
		return
	}
	t.Columns[at].Role = StationID
	long := slices.ContainsFunc(t.Columns, func(c Column) bool { return strings.EqualFold(c.Name, "_value") })
	for i := range t.Columns {
		if c := &t.Columns[i]; c.Role == Value && (c.key == "" || bookkeepingNames.has(c.key)) {
			c.Role = Ignored
		} else if c.Role == Value && long && c.Name[0] != '_' {
			c.Role = Tag
		}
	}
}

// labels reports whether a column could tell series apart: it is filled, and not with measurements.
func (g grid) labels(i int) bool {
	return g.any(i, func(cell []byte) bool { return len(cell) > 0 }) && (g.any(i, isText) || g.constant(i) && len(g) > 1 || !g.any(i, isFraction))
}

// findVariables recognises a long table: one column of values, and others that say what each value is.
func (t *Table) findVariables(g grid) {
	value := t.free(valueNames, func(i int) bool {
		return g.any(i, isNumber) || t.Columns[i].key != "measurement" && t.Columns[i].key != "result"
	})
	if value == none {
		return
	}
	t.Columns[value].Main = true
	for i := range t.Columns {
		c := &t.Columns[i]
		switch {
		case c.Role != Value || c.Main:
		case unitNames.has(c.key):
			c.Role = Unit
		case c.key == "parametercode" && t.hasKey("parametername"):
			c.Role = Qualifier
		case variableNames.has(c.key) && g.labels(i):
			c.Role = Variable
		}
	}
	if !t.has(Variable) && g.share(value, isNumber) == 0 {
		t.Columns[value].Main = false
	}
}

func (t *Table) findStation(g grid) {
	// A room or a device can also head a column of whole-number readings, which would then wander from row to row.
	identifies := func(i int) bool {
		key := t.Columns[i].key
		return g.labels(i) && (g.any(i, isText) || !vocabulary(" room device node logger platform location ").has(key) || t.steadyOrCycling(g, i))
	}
	if !t.has(StationID) {
		id := t.free(stationNames, identifies)
		if id == none {
			id = slices.IndexFunc(t.Columns, func(c Column) bool { return c.Role == Value && codeOf(c.Name) == "station" })
		}
		if id == none && t.hasKey("model") { // as radio receivers log the devices that they hear
			id = t.free(" id ", g.labels)
		}
		if id == none {
			id = t.free(" sensor sensorname name id topic ", func(i int) bool {
				return g.any(i, isText) && (len(g) == 1 || distinct(g, i) < len(g)) || len(g) > 2 && t.Columns[i].key == "id" && g.labels(i) && 2*distinct(g, i) <= len(g)
			})
		}
		if id == none {
			return
		}
		t.Columns[id].Role = StationID
		// These IDs are unique only together with other columns.
		for i, c := range t.Columns {
			if key := t.Columns[id].key; c.Role == Value &&
				(key == "sitenum" && (c.key == "statecode" || c.key == "countycode") || key == "id" && (c.key == "model" || c.key == "channel" && t.hasKey("model"))) {
				t.Columns[i].Role = Tag
			}
		}
	}
	titles := stationTitleNames
	if t.hasKey("locationid") {
		titles += "location "
	}
	if title := t.free(titles, func(i int) bool { return g.any(i, isText) }); title != none {
		t.Columns[title].Role = StationName
	}
	for i := t.free(stationNames, identifies); i != none; i = t.free(stationNames, identifies) {
		t.Columns[i].Role = Qualifier
	}
}

// steadyOrCycling reports whether a column is constant, or changes where the time stands still or goes back.
func (t *Table) steadyOrCycling(g grid, i int) bool {
	return g.constant(i) || !t.Clock.Absent && t.clashes(g, nil) > t.clashes(g, []int{i})
}

func distinct(g grid, i int) int {
	seen := map[string]bool{}
	for _, cells := range g {
		seen[string(cells[i])] = true
	}
	return len(seen)
}

func (t *Table) roleOf(g grid, i int) Role {
	c := t.Columns[i]
	said := words(c.Name)
	form, isTime := t.formOf(g, i, false)
	isTime = isTime && (form != stamp.Serial || t.Clock.Form == form)
	switch {
	case latitudeNames.has(c.key):
		return Latitude
	case longitudeNames.has(c.key):
		return Longitude
	case elevationNames.has(c.key):
		return Elevation
	case c.key == "depth" && len(g) > 1 && g.constant(i) && t.has(StationID) && slices.ContainsFunc(t.Columns, func(c Column) bool { return latitudeNames.has(c.key) }):
		return Qualifier // a mooring's instruments, one after another
	case (probeWords.has(codeOf(c.Name)) || c.key == "poc" && t.has(Variable)) && g.labels(i):
		if t.Separator == 0 && !t.has(Variable) {
			return Variable // a message may hold only one of them
		}
		return Qualifier
	case rowNumberNames.has(c.key) || c.key == "id" || codeOf(c.Name) != "" && !g.any(i, isFraction),
		len(said) > 1 && said[len(said)-1] == "source" && !g.any(i, isFraction),
		i > 0 && c.Name == "Q"+t.Columns[i-1].Name && !g.any(i, isFraction), // the quality of the column before
		len(g) > 1 && (len(g) > 2 && maybeNumberNames.has(c.key) || i == 0 && (c.key == "" || maybeNumberNames.has(c.key) || len(g) >= 5)) && g.counts(i),
		bookkeepingNames.has(c.key) && c.key != "result" || calendarNames.has(c.key) || zoneNames.has(c.key),
		isTime && timeName(c.heading) > 0 || g.share(i, isDate) >= 0.5 || mainTimeName(c.key),
		c.key == "status" && t.hasKey("entryid"), // ThingSpeak's free text
		flagNames.has(c.key) || slices.ContainsFunc(said, flagWords.has) || t.qualifiesAnother(c.Name):
		return Ignored
	}
	return Value
}

// qualifiesAnother recognises a heading such as 00060_cd, beside a column 00060.
func (t *Table) qualifiesAnother(name string) bool {
	cut := strings.LastIndexAny(name, "_ ")
	return cut > 0 && vocabulary(" cd q quality status code attributes ").has(strings.ToLower(name[cut+1:])) &&
		t.hasKey(bare(name[:cut]))
}

// clashes counts the rows whose time and cells in the given columns have been seen before.
func (t *Table) clashes(g grid, columns []int) int {
	columns = slices.Concat(columns, t.Clock.Columns())
	seen := make(map[string]bool, len(g))
	var key []byte
	for _, cells := range g {
		key = key[:0]
		for _, i := range columns {
			key = append(append(key, cells[i]...), 0)
		}
		seen[string(key)] = true
	}
	return len(g) - len(seen)
}

// splitRepeats looks for a column that explains why times repeat, whatever it is called, and notes the rows' direction.
func (t *Table) splitRepeats(g grid) {
	var keys []int
	for i, c := range t.Columns {
		if c.Role.Splits() {
			keys = append(keys, i)
		}
	}
	left := t.clashes(g, keys)
	for i := 0; i < len(t.Columns) && left*4 >= len(g); i++ {
		c := &t.Columns[i]
		label := c.Role == Ignored && (codeOf(c.Name) != "" || c.key == "source")
		if !c.Role.Measures() && !label || c.Main || 2*distinct(g, i) > len(g)+1 || g.share(i, isText) < 0.9 && !levelNames.has(c.key) && c.Role == Value {
			continue
		}
		if fewer := t.clashes(g, append(keys, i)); 2*fewer <= left {
			c.Role, keys, left = Variable, append(keys, i), fewer
		}
	}
	var first, last stamp.Stamp
	if t.Clock.Read(g[0], &first) && t.Clock.Read(g[len(g)-1], &last) {
		from, _ := first.Wall(stamp.DMY)
		to, _ := last.Wall(stamp.DMY)
		t.NewestFirst = to < from-3600e9
	}
}

// findSpellings settles each column's decimal mark, and whether it holds compass points or numbers with units.
func (t *Table) findSpellings(g grid) {
	votes, all := make([]int, len(t.Columns)), 0
	for i := range t.Columns {
		c := &t.Columns[i]
		if !c.Role.Measures() {
			continue
		}
		if g.any(i, isText) || !g.any(i, isNumber) {
			c.findWords(g, i)
		}
		for _, cells := range g {
			if digits, _ := number.CutUnit(cells[i]); isNumber(digits) {
				switch number.Told(digits) {
				case number.Point:
					votes[i]++
				case number.Comma:
					votes[i]--
				}
			}
		}
		all += votes[i]
	}
	for i := range t.Columns {
		// Between commas and with nothing else to go by, 850 beside 1,200 shows that the comma groups thousands.
		grouped := t.Separator != ';' && votes[i] == 0 && all == 0 && g.within(i, 1, 999) || t.Separator == 0
		switch vote := cmp.Or(votes[i], all); {
		case vote < 0:
			t.Columns[i].Mark = number.Comma
		case vote > 0 || grouped || t.Separator == ',' && g.any(i, func(cell []byte) bool { return isNumber(cell) && !bytes.ContainsAny(cell, ",") }):
			t.Columns[i].Mark = number.Point
		}
	}
}

func (c *Column) findWords(g grid, i int) {
	isPoint := func(cell []byte) bool {
		_, ok := number.Compass(cell)
		return ok
	}
	// A lone E or S is also a flag, so single letters need the heading's support.
	named := slices.ContainsFunc(words(c.Name), directionWords.has)
	share := g.share(i, func(cell []byte) bool { return isPoint(cell) || number.NoDirection(cell) })
	if share >= 0.8 && (named || g.any(i, func(cell []byte) bool { return len(cell) > 1 && isPoint(cell) })) {
		c.Compass, c.Unit = true, cmp.Or(c.Unit, "degree")
		return
	}
	c.Compass = named
	for _, cells := range g {
		if digits, unit := number.CutUnit(cells[i]); len(unit) > 0 && isNumber(digits) && !isNumber(cells[i]) {
			if text := rows.Text(unit); isUnit(text) && g.share(i, func(cell []byte) bool {
				_, convertible := Convert(cell, text, number.Either)
				return convertible || bytes.HasSuffix(cell, unit)
			}) >= 0.6 {
				c.Suffix, c.Unit = string(unit), cmp.Or(c.Unit, text)
			}
			return
		}
	}
}
