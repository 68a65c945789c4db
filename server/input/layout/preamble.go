package layout

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sensegraph/sensegraph/server/input/number"
	"github.com/sensegraph/sensegraph/server/input/rows"
	"github.com/sensegraph/sensegraph/server/input/stamp"
)

// preamble is the lines above the header, and the "key: value" pairs among them by bare key.
type preamble struct {
	first *row
	lines []string
	pairs map[string]string
}

const padding = " \t,;\"'"

// placeholders are what a logger says of its place until someone tells it, and so what unrelated loggers share.
const placeholders vocabulary = " default defaultsite defaultlocation unknown none na unnamed untitled "

func readPreamble(above []*row) preamble {
	p := preamble{pairs: map[string]string{}}
	add := func(key, value string) {
		if key = bare(key); key == "sn" || strings.HasSuffix(key, "registrationnumber") {
			key = "serialnumber"
		}
		if value = strings.Trim(strings.TrimRight(value, "-"), padding); p.pairs[key] == "" && !placeholders.has(bare(value)) {
			p.pairs[key] = value
		}
	}
	previous := ""
	for i, r := range above {
		if r.blank {
			continue
		}
		p.first = cmp.Or(p.first, r)
		line := strings.Trim(strings.TrimLeft(rows.Text(r.text), "#\""), padding)
		p.lines = append(p.lines, line)
		lower := strings.ToLower(line)
		switch at := strings.Index(lower, "latitude "); {
		case at >= 0 && strings.Contains(lower[at:], " longitude "): // both on one line
			said := strings.Fields(lower[at:])
			if len(said) == 4 && isNumber([]byte(said[1])) {
				add(said[0], said[1])
				add(said[2], said[3])
				continue
			}
		case strings.HasPrefix(lower, "unit:"): // under the name of its column
			add(previous+" units", line[len("unit:"):])
		case strings.HasSuffix(previous, ":") && !above[i-1].blank && !strings.Contains(line, ":") && filled(r.cells) == 1: // under its key
			add(previous, line)
		}
		previous = line
		if n := filled(r.cells); n > 2 && !r.setting && r.numbers == 0 && i+1 < len(above) && len(above[i+1].cells) >= n &&
			(above[i+1].numbers > 0 || unitNames.has(bare(rows.Text(r.cells[n-1])))) {
			for j, key := range r.cells[:n] { // a row of keys over a row of values
				p.pairs[bare(rows.Text(key))] = rows.Text(above[i+1].cells[j])
				if unitNames.has(bare(rows.Text(key))) { // of the column that the row names first
					add(rows.Text(above[i+1].cells[0])+" units", rows.Text(above[i+1].cells[j]))
				}
			}
		} else if cut := keyEnd(line); cut > 0 {
			add(line[:cut], line[cut+1:])
		}
	}
	return p
}

// keyEnd finds the mark between a key and its value, past any remark in brackets. It is -1 if there is none.
func keyEnd(line string) int {
	const marks = ":=\t;,"
	cut := strings.IndexAny(line, marks)
	if open, end := strings.IndexByte(line, '('), strings.Index(line, "):"); open >= 0 && open < cut && cut < end {
		return end + 1
	}
	return cut
}

// get returns the value of the first of the keys that has one.
func (p preamble) get(keys vocabulary) string {
	for key := range strings.FieldsSeq(string(keys)) {
		if value := p.pairs[key]; value != "" {
			return value
		}
	}
	return ""
}

func (p preamble) number(keys vocabulary, limit float64) *float64 {
	digits, unit := number.CutUnit([]byte(p.get(keys)))
	value, ok := number.Parse(digits, number.Either)
	if unit = bytes.TrimLeft(unit, "° "); string(unit) == "S" || string(unit) == "W" {
		value = -value
	} else if len(unit) > 0 && !vocabulary(" n e m masl ").has(bare(string(unit))) {
		return nil
	}
	if !ok || value < -limit || value > limit {
		return nil
	}
	return &value
}

// list splits a value that has an entry for each column.
func (p preamble) list(keys vocabulary) []string {
	if value := p.get(keys); strings.Contains(value, ",") {
		return strings.Split(strings.ReplaceAll(value, ", ", ","), ",")
	}
	return strings.Fields(p.get(keys))
}

// fields is the column names, where the preamble lists them in place of a header.
func (p preamble) fields() []string { return p.list(" fields columns ") }

func (p preamble) facts(columns []Column) Facts {
	f := Facts{
		StationID:   p.stationID(),
		StationName: p.get(" stationname sitename stationsnamn estacao estação plottitle location name "),
		Latitude:    p.number(latitudeNames, 90),
		Longitude:   p.number(longitudeNames, 360),
		Elevation:   p.number(elevationNames, 12000),
		Zone:        p.zone(),
		Missing:     strings.Fields(p.get(" nodata nodatavalue missing missingvalue missingvalues missingdata fillvalue nullvalue ")),
		preamble:    p.lines,
	}
	f.Missing = slices.DeleteFunc(f.Missing[:min(len(f.Missing), 1)], func(code string) bool {
		// "Missing values: 3" is a count.
		value, ok := number.Parse([]byte(code), number.Either)
		return !ok || value >= 0 && strings.Trim(code, "9.0") != "" || value == 0
	})
	// Campbell's first line is format, station, model, serial number, system, program, signature and table.
	if p.first != nil && len(p.first.cells) >= 8 && string(p.first.cells[0]) == "TOA5" {
		station, model, serial, table := p.first.cells[1], p.first.cells[2], p.first.cells[3], p.first.cells[7]
		if f.StationName = rows.Text(station); bytes.HasPrefix(station, model) {
			f.StationName += "_" + rows.Text(serial) // the factory's name, which other loggers have too
		}
		f.StationID = f.StationName + "." + rows.Text(table)
	}
	for _, c := range columns {
		if _, serial, found := strings.Cut(c.Name, "S/N: "); found && f.StationID == "" {
			f.StationID = serial[:len(serial)-len(strings.TrimLeft(serial, "0123456789"))]
		}
	}
	return f
}

// stationID is a station's own code, else its logger's serial number. Loggers are moved from place to place, and
// a place can have several, so where both are stated it takes both.
func (p preamble) stationID() string {
	if id := p.get(" stationid siteid sitecode stationcode stationnumber stationsnummer codigo "); id != "" {
		return id
	}
	serial := p.get(" serialnumber serialno loggerserialnumber deviceid ")
	if cut := strings.IndexAny(serial, ",;\t"); cut > 0 { // repeated over each column
		serial = serial[:cut]
	}
	if place := p.get(" site station location "); place != "" && serial != "" {
		return place + "." + serial
	}
	return cmp.Or(serial, p.get(" site station "))
}

func (p preamble) zone() string {
	name := p.get(" tz timezone timereference zeitzone utcoffset gmtoffset ")
	if seconds := p.number(" utcoffsetseconds ", 14*3600); seconds != nil {
		name = fmt.Sprintf("%+g", *seconds/3600)
	}
	if _, ok := stamp.LookupZone(name); ok {
		return name
	}
	for _, line := range p.lines {
		if name == "" && slices.ContainsFunc(words(line), vocabulary(" times timestamps ").has) ||
			name == "" && strings.HasPrefix(line, "Dates") && strings.HasSuffix(line, " in UTC") {
			name = line
		}
	}
	if name == "" {
		return ""
	}
	return stamp.FindZone(strings.Replace(name, "(UT)", "UTC", 1))
}

// NameOf finds a station's name in a line such as "USGS 01234567 MILL CREEK AT ELM".
func (f *Facts) NameOf(id string) string {
	for _, line := range f.preamble {
		if fields := strings.Fields(line); len(fields) > 2 && fields[1] == id && !isNumber([]byte(fields[2])) {
			return strings.Join(fields[2:], " ")
		}
	}
	return ""
}

// describe gives the columns what the preamble says of them.
func (t *Table) describe(p preamble) {
	index := make(map[string]*Column, len(t.Columns))
	for i := range t.Columns {
		index[t.Columns[i].Name] = &t.Columns[i]
	}
	// A legend's line starts with the column's name, whose parts may stand apart: "03  00010  Temperature, ...".
	for _, line := range t.Facts.preamble {
		fields := strings.Fields(line)
		if len(fields) > 1 && strings.HasSuffix(fields[0], ".") && isNumber([]byte(fields[0])) { // a numbered list
			fields = fields[1:]
		}
		for n := 1; n <= 3 && n < len(fields); n++ {
			c := cmp.Or(index[strings.TrimRight(strings.Join(fields[:n], "_"), ":=.")], index[strings.TrimRight(strings.Join(fields[:n], " "), ":=.")])
			if c != nil && c.Description == "" && c.Role != Time {
				c.Description = strings.TrimLeft(strings.Join(fields[n:], " "), ":=- ")
				c.Unit = cmp.Or(c.Unit, unitInDescription(c.Description))
			}
		}
	}
	for i := range t.Columns {
		if c := &t.Columns[i]; c.key != "" && c.Unit == "" {
			c.Unit = cleanUnit(p.pairs[c.key+"units"])
		}
	}
	each := func(keys vocabulary, set func(c *Column, entry string)) {
		if entries := p.list(keys); len(entries) == len(t.Columns) {
			for i, entry := range entries {
				set(&t.Columns[i], entry)
			}
		}
	}
	each(" unitsmultiplier scalefactor ", func(c *Column, entry string) {
		if scale, ok := number.Plain([]byte(entry), '.'); ok && scale != 1 {
			c.Scale = scale
		}
	})
	each(" unitsoffset addoffset ", func(c *Column, entry string) {
		if offset, ok := number.Plain([]byte(entry), '.'); ok && offset != 0 {
			c.Scale, c.Offset = cmp.Or(c.Scale, 1), offset
		}
	})
	each(" units ", func(c *Column, entry string) { c.Unit = cmp.Or(c.Unit, cleanUnit(entry)) })
	each(" longname plotdescription ", func(c *Column, entry string) { c.Description = cmp.Or(c.Description, cleanUnit(entry)) })
	if len(p.lines) > 0 && strings.HasPrefix(p.lines[0], "SMET ") {
		for i := range t.Columns {
			t.Columns[i].Unit = smetUnit(t.Columns[i].Name)
		}
	}
}

// unitInDescription finds the unit in "Wind speed (in 0.1 m/s)" or "Temperature, water, degrees Celsius (Mean)".
func unitInDescription(text string) string {
	if unit := unitInBrackets(text); unit != "" {
		return unit
	}
	last, _, _ := strings.Cut(text[strings.LastIndex(text, ",")+1:], " (")
	if last, _, _ = strings.Cut(strings.TrimSpace(last), " at "); (isUnit(last) || strings.Contains(last, " per ")) && strings.Contains(text, ",") {
		return last
	}
	return ""
}

// smetUnit is the SI unit that the SMET format fixes for a field, once its multiplier and offset are applied.
func smetUnit(field string) string {
	switch field {
	case "TA", "TSS", "TSG":
		return "K"
	case "RH":
		return "1"
	case "VW", "VW_MAX":
		return "m s-1"
	case "DW":
		return "degree"
	case "ISWR", "RSWR", "OSWR", "ILWR", "OLWR":
		return "W m-2"
	case "HS":
		return "m"
	case "P":
		return "Pa"
	case "PSUM":
		return "mm"
	}
	return ""
}
