package input

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sensegraph/sensegraph/server/input/layout"
	"github.com/sensegraph/sensegraph/server/input/number"
	"github.com/sensegraph/sensegraph/server/input/stamp"
)

// objectReader takes JSON objects. SenML records aside, each is a table's row with its keys for headings.
type objectReader struct {
	c    *collector
	pack senmlPack
	// envelope is what an enclosing object says of all those in its array.
	envelope []member
	// nested says that the array in hand is within another.
	nested bool
	// tables holds a layout for each set of keys.
	tables map[string]*table
	active *table

	// timed says that some object had a time, and untimed counts those without.
	timed   bool
	untimed int

	members   []member
	cells     [][]byte
	text      []byte
	signature []byte
}

// member is a scalar in an object, with the dotted path to it.
type member struct{ name, value string }

func flatten(members []member, prefix string, object gjson.Result) []member {
	object.ForEach(func(key, value gjson.Result) bool {
		switch name := prefix + key.Str; {
		case value.IsObject() && len(name) <= maxName: // past that the name is refused anyway
			members = flatten(members, name+".", value)
		case value.Type == gjson.String:
			members = append(members, member{name, strings.TrimSpace(value.Str)})
		case value.Type == gjson.Null:
			members = append(members, member{name, ""})
		case !value.IsArray():
			members = append(members, member{name, value.Raw})
		}
		return true
	})
	return members
}

// describe keeps the members of an enclosing object that name a station, a place or a time.
func describe(enclosing string) []member {
	all := flatten(nil, "", gjson.Parse(enclosing))
	for i, m := range all {
		switch owner, key, _ := strings.Cut(m.name, "."); {
		case owner != "metadata" && owner != "station":
		case key == "id" || key == "name":
			all[i].name = "station_" + key
		case layout.Places(key):
			all[i].name = key
		}
	}
	kept := slices.DeleteFunc(all, func(m member) bool { return !layout.Describes(m.name) })
	return kept[:min(len(kept), 32)]
}

func (o *objectReader) take(object []byte, line int64) {
	o.members = flatten(o.members[:0], "", gjson.Parse(string(object)))
	if o.pack.started || isSenML(o.members) {
		o.timed = true
		o.takeSenML(line)
		return
	}
	for _, outer := range o.envelope {
		if !slices.ContainsFunc(o.members, func(m member) bool { return m.name == outer.name }) {
			o.members = append(o.members, outer)
		}
	}
	o.signature, o.text, o.cells = o.signature[:0], o.text[:0], o.cells[:0]
	for _, m := range o.members {
		o.signature = append(append(o.signature, m.name...), 0)
		o.text = append(o.text, m.value...)
		o.cells = append(o.cells, o.text[len(o.text)-len(m.value):])
	}
	if len(o.cells) == 0 {
		return
	}
	t, err := o.table()
	switch {
	case err != nil:
		o.timed = true
		o.c.refuse(line, 1, err.Error)
	case t == nil:
	case t.Clock.Absent && o.c.opt.Received.IsZero():
		o.untimed++
		t.refuseRow(o.cells, line, func() string { return "the object has no time" })
	case t.Clock.Absent:
		o.c.summary.Untimed = true
		t.takeAt(o.c.opt.Received.UnixNano(), t.groupOf(o.cells), o.cells, line)
	case t.Clock.Read(o.cells, &t.at):
		o.timed = true
		o.takeTimed(t, line)
	default:
		t.refuseUntimed(o.cells, line)
	}
}

func (o *objectReader) takeTimed(t *table, line int64) {
	if t.at.Order == stamp.Unknown && o.c.resolver.Order == stamp.Unknown {
		var judge stamp.OrderJudge
		judge.Add(&t.at)
		if err := t.useOrder(&judge, fmt.Sprintf("line %d: %q", line, t.Clock.Text(o.cells))); err != nil {
			o.c.fail(err)
			return
		}
	}
	if o.active != t {
		o.active = t
		t.activate()
	}
	t.take(o.cells, line)
}

// table finds the layout for the object in hand. It returns nil if reading cannot go on.
func (o *objectReader) table() (*table, error) {
	if t := o.tables[string(o.signature)]; t != nil {
		return t, nil
	}
	names := make([]string, len(o.members))
	for i, m := range o.members {
		names[i] = m.name
	}
	found, err := layout.OfRecord(names, o.cells, o.c.opt.TimeColumn)
	if err != nil {
		return nil, err
	}
	t, err := o.c.newTable(found, "")
	if err != nil {
		o.c.fail(err)
		return nil, nil
	}
	if len(o.tables) > 1000 {
		clear(o.tables)
	}
	// A null says nothing of what its key is for, so such a layout is kept only if it has found all that matters.
	if !slices.ContainsFunc(o.members, func(m member) bool { return m.value == "" && layout.Describes(m.name) && !layout.Places(m.name) }) {
		o.tables[string(o.signature)] = t
	}
	return t, nil
}

// nameChannel applies ThingSpeak's description of a channel. Fields keep the names that its CSV files give them.
func (o *objectReader) nameChannel(channel gjson.Result) {
	index, found := o.c.stations[""]
	if !found {
		return
	}
	o.c.summary.Format = ThingSpeak
	station := &o.c.summary.Stations[index]
	station.ID, station.Name = channel.Get("id").String(), channel.Get("name").String()
	delete(o.c.stations, "")
	for key, role := range map[string]layout.Role{"latitude": layout.Latitude, "longitude": layout.Longitude, "elevation": layout.Elevation} {
		if value, ok := number.Plain(bytes.TrimSpace([]byte(channel.Get(key).String())), '.'); ok {
			station.place(role, value)
		}
	}
	station.checkPosition()
	for _, s := range o.c.streams {
		if s.Station == index && strings.HasPrefix(s.Name, "field") {
			s.Description = channel.Get(gjson.Escape(s.Name)).String()
			s.Unit = layout.UnitInName(s.Description)
		}
	}
}
