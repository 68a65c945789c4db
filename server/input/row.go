package input

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sensegraph/sensegraph/server/input/layout"
	"github.com/sensegraph/sensegraph/server/input/number"
	"github.com/sensegraph/sensegraph/server/input/rows"
	"github.com/sensegraph/sensegraph/server/input/stamp"
)

// table turns rows of one layout into readings, whether they come from text, a sheet or JSON objects.
type table struct {
	*layout.Table
	c      *collector
	prefix string
	// at is the time of the row in hand.
	at stamp.Stamp

	measures []measure
	keys     []int
	// missingTexts and missingValues are the declared missing codes.
	missingTexts  []string
	missingValues []float64

	groups map[string]*group
	last   *group
	key    []byte
}

// measure is a column that may hold readings.
type measure struct {
	*layout.Column
	index int
	mark  byte
}

// group is the rows that agree in every column that tells series apart.
type group struct {
	key      string
	station  []byte
	streams  []*stream // one for each measure
	sequence stamp.Sequence
}

func (c *collector) newTable(found *layout.Table, prefix string) (*table, error) {
	if _, err := c.clock(); err != nil {
		return nil, err
	}
	t := &table{Table: found, c: c, prefix: prefix, groups: map[string]*group{}}
	for i := range found.Columns {
		switch column := &found.Columns[i]; {
		case column.Role.Measures():
			t.measures = append(t.measures, measure{column, i, column.Mark.OrPoint()})
		case column.Role.Splits():
			t.keys = append(t.keys, i)
		case column.Role == layout.Ignored && len(c.ignored) < 1000 && !slices.Contains(c.ignored, column.Name):
			c.ignored = append(c.ignored, column.Name)
		}
	}
	t.missingTexts = slices.Concat(c.opt.Missing, found.Facts.Missing)
	for _, text := range t.missingTexts {
		if value, ok := number.Parse([]byte(text), number.Either); ok {
			t.missingValues = append(t.missingValues, value)
		}
	}
	return t, nil
}

// activate tells the file's resolver what this table says of its times.
func (t *table) activate() {
	zone := t.Clock.Zone
	if zone == "" {
		zone = t.Facts.Zone
	}
	t.c.resolver.StateZone(zone)
	t.c.resolver.NewestFirst = t.NewestFirst
}

// take adds the readings of a row whose time is in t.at.
func (t *table) take(cells [][]byte, line int64) {
	g := t.groupOf(cells)
	instant, err := t.c.resolver.Instant(&t.at, &g.sequence)
	if err != nil {
		t.refuseRow(cells, line, func() string { return fmt.Sprintf("%q %v", rows.Text(t.Clock.Text(cells)), err) })
		return
	}
	t.takeAt(instant, g, cells, line)
}

func (t *table) takeAt(instant int64, g *group, cells [][]byte, line int64) {
	for i := range t.measures {
		m, s := &t.measures[i], g.streams[i]
		cell := cells[m.index]
		if len(cell) == 0 {
			continue
		}
		value, ok := number.Plain(cell, m.mark)
		if !ok {
			if value, ok = t.unusual(m, s, cell, line); !ok {
				continue
			}
		}
		if t.missingValues != nil && slices.Contains(t.missingValues, value) {
			s.declared++
			continue
		}
		if m.Scale != 0 {
			// Binary arithmetic leaves noise in the last digits: 35 × 0.01 is 0.35000000000000003.
			if value, ok = number.Plain(strconv.AppendFloat(t.key[:0], value*m.Scale+m.Offset, 'g', 14, 64), '.'); !ok {
				continue
			}
		}
		t.c.add(s, instant, value, line)
	}
}

// unusual reads a cell that is no plain number, and notes it if it is neither a reading nor a gap.
func (t *table) unusual(m *measure, s *stream, cell []byte, line int64) (value float64, ok bool) {
	written := cell
	if m.Flagged {
		cell, _, _ = bytes.Cut(cell, []byte{','})
	}
	if m.Suffix != "" {
		cell = bytes.TrimSpace(bytes.TrimSuffix(cell, []byte(m.Suffix)))
	}
	if number.Missing(cell) {
		return 0, false
	}
	if value, ok = number.Parse(cell, m.Mark); ok {
		return value, true
	}
	for _, text := range t.missingTexts {
		if strings.EqualFold(text, string(cell)) {
			s.declared++
			return 0, false
		}
	}
	if m.Suffix != "" {
		if value, ok = layout.Convert(written, m.Suffix, m.Mark); ok {
			return value, true
		}
	}
	if m.Compass {
		if value, ok = number.Compass(cell); ok || number.NoDirection(cell) {
			return value, ok
		}
	}
	if value, ok = number.Switch(cell); !ok {
		if s.unreadable++; len(s.problems) < 3 {
			s.problems = append(s.problems, Problem{line, fmt.Sprintf("%.60q under %q is not a number", rows.Text(written), s.Name)})
		}
	}
	return value, ok
}

// refuseRow counts the numbers in a row that cannot be taken. A row with none, such as a remark, loses nothing.
func (t *table) refuseRow(cells [][]byte, line int64, describe func() string) {
	readings := 0
	for _, m := range t.measures {
		if _, ok := number.Parse(cells[m.index], m.Mark); ok && m.Role == layout.Value {
			readings++
		}
	}
	if readings > 0 {
		t.c.refuse(line, readings, describe)
	}
}

func (t *table) groupOf(cells [][]byte) *group {
	t.key = t.key[:0]
	for _, i := range t.keys {
		if len(cells[i]) == 0 && t.last != nil && t.Columns[i].Role == layout.StationID && t.Separator != 0 {
			cells[i] = t.last.station // named on its first row only
		}
		t.key = append(append(t.key, cells[i]...), 0)
	}
	if t.last == nil || t.last.key != string(t.key) {
		if t.last = t.groups[string(t.key)]; t.last == nil {
			t.last = t.newGroup(string(t.key), cells)
			if t.groups[t.last.key] = t.last; len(t.groups) > maxStreams {
				t.c.fail(fmt.Errorf("there are more than %d streams", maxStreams))
			}
		}
	}
	return t.last
}

func (t *table) newGroup(key string, cells [][]byte) *group {
	station := t.stationOf(cells)
	variable := strings.Join(t.texts(cells, layout.Variable), " ")
	unit := strings.Join(t.texts(cells, layout.Unit), " ")
	qualifiers := t.texts(cells, layout.Qualifier)
	g := &group{key: key, streams: make([]*stream, len(t.measures))}
	for _, i := range t.keys {
		if t.Columns[i].Role == layout.StationID {
			g.station = bytes.Clone(cells[i])
		}
	}
	for i, m := range t.measures {
		column, qualifier := Column{Station: station, Name: m.Name, Unit: m.Unit, Description: m.Description}, qualifiers
		if m.Main && variable != "" {
			column.Name = variable
		} else if variable != "" {
			column.Name = variable + " " + m.Name
		}
		if m.Main && unit != "" {
			column.Unit, qualifier = unit, append(slices.Clip(qualifiers), unit)
		}
		column.Name = t.prefix + column.Name
		g.streams[i] = t.c.stream(column, strings.Join(qualifier, ", "))
		g.streams[i].Position = m.Role != layout.Value
	}
	return g
}

// texts returns a row's filled cells in the columns with a role. Tags, and numbers that name a series, get their heading.
func (t *table) texts(cells [][]byte, role layout.Role) (texts []string) {
	for i, column := range t.Columns {
		if column.Role != role || len(cells[i]) == 0 {
			continue
		}
		text := rows.Text(cells[i])
		if _, numeric := number.Plain(cells[i], '.'); role == layout.Tag || numeric && (role == layout.Variable || role == layout.Qualifier) {
			text = column.Name + "=" + text
		}
		texts = append(texts, text)
	}
	return texts
}

// stationOf finds a row's station, and describes it from its first row and the preamble.
func (t *table) stationOf(cells [][]byte) int {
	facts := &t.Facts
	id := facts.StationID
	if stated := t.texts(cells, layout.StationID); len(stated) > 0 {
		id = seriesKey(stated[0], t.texts(cells, layout.Tag))
	}
	index, fresh := t.c.station(id)
	if !fresh {
		return index
	}
	station := &t.c.summary.Stations[index]
	if index == 0 {
		*station = Station{id, facts.StationName, facts.Latitude, facts.Longitude, facts.Elevation}
	}
	if names := t.texts(cells, layout.StationName); len(names) > 0 {
		station.Name = names[0]
	} else if name := facts.NameOf(id); name != "" {
		station.Name = name
	}
	for _, m := range t.measures {
		if value, ok := number.Parse(cells[m.index], number.Either); ok {
			station.place(m.Role, value)
		}
	}
	station.checkPosition()
	return index
}

// place sets a coordinate, if it is one.
func (s *Station) place(role layout.Role, value float64) {
	switch {
	case role == layout.Latitude && value >= -90 && value <= 90:
		s.Latitude = &value
	case role == layout.Longitude && value >= -180 && value <= 360:
		s.Longitude = &value
	case role == layout.Elevation && value > -999 && value < 9999:
		s.Elevation = &value
	}
}

// checkPosition drops 0° N 0° E, which is what services write for "not set", and brings a longitude within ±180°.
func (s *Station) checkPosition() {
	if s.Latitude != nil && s.Longitude != nil && *s.Latitude == 0 && *s.Longitude == 0 {
		s.Latitude, s.Longitude = nil, nil
	}
	if s.Longitude != nil && *s.Longitude > 180 {
		s.Longitude = new(*s.Longitude - 360)
	}
}
