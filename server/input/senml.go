package input

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/sensegraph/sensegraph/server/input/layout"
	"github.com/sensegraph/sensegraph/server/input/number"
	"github.com/sensegraph/sensegraph/server/input/stamp"
)

const (
	senmlVersion = 10
	// Below senmlAbsolute, 2^28 seconds, a time counts from now (RFC 8428, section 4.5.3).
	senmlAbsolute = int64(1 << 28 * time.Second)
)

// senmlPack holds the base fields, each of which applies to the records that follow until it is set again.
type senmlPack struct {
	started    bool
	now        time.Time
	name, unit string
	time       int64
	value, sum float64
}

func isSenML(members []member) bool {
	named, valued, timed := false, false, false
	for _, m := range members {
		switch m.name {
		case "bn", "bt", "bu", "bv", "bs", "bver":
			return true
		case "n":
			named = true
		case "v", "vb", "vs", "vd", "s":
			valued = true
		case "time", "timestamp", "ts": // SenML would take such an object for one of the present moment
			timed = true
		}
	}
	return named && valued && !timed
}

// takeSenML reads a record. The base name is the station, and the name the stream.
func (o *objectReader) takeSenML(line int64) {
	p, c := &o.pack, o.c
	if !p.started {
		p.started, p.now, c.summary.Format = true, cmp.Or(c.opt.Received, time.Now()), SenML
	}
	record := map[string]string{}
	for _, m := range o.members {
		if record[m.name] = m.value; strings.HasSuffix(m.name, "_") {
			c.fail(fmt.Errorf("line %d: the SenML field %q must be understood, and is not", line, m.name))
		}
	}
	if err := p.setBase(record); err != nil { // every later record would be wrong
		c.fail(fmt.Errorf("line %d: %w", line, err))
		return
	}
	value, valued, valueErr := p.valueOf(record)
	integral, sumErr := senmlNumber(record, "s", 0)
	instant, timeErr := senmlSeconds(record, "t", 0)
	found, err := valued || record["s"] != "", cmp.Or(valueErr, sumErr, timeErr)
	if integral += p.sum; math.IsInf(value, 0) || math.IsInf(integral, 0) {
		err = fmt.Errorf("the value is too large")
	} else if err == nil && found && p.name+record["n"] == "" {
		err = fmt.Errorf("the record has no name")
	} else if sum := float64(instant) + float64(p.time); err == nil && math.Abs(sum) > 7e18 {
		err = fmt.Errorf("%g seconds is not a time between the years 1748 and 2191", sum/1e9)
	}
	if err != nil {
		c.refuse(line, 1, err.Error)
	}
	if err != nil || !found {
		return
	}
	if instant += p.time; instant < senmlAbsolute {
		instant, c.summary.Untimed = instant+p.now.UnixNano(), true
		c.assume("SenML times below 2^28 count from now")
	}
	station, _ := c.station(strings.TrimRight(p.name, ":/"))
	column := Column{Station: station, Name: record["n"], Unit: cmp.Or(record["u"], p.unit)}
	qualifier := column.Unit
	if column.Name == "" { // one name can carry several quantities, told apart by unit alone
		column.Name, qualifier = strings.TrimSuffix(p.name+" ("+column.Unit+")", " ()"), ""
	}
	if record["s"] != "" { // the integral of the value over time, and so another quantity
		sums := Column{Station: station, Name: column.Name + " sum"}
		if column.Unit != "" {
			sums.Unit = column.Unit + " s"
		}
		c.add(c.stream(sums, qualifier), instant, integral, line)
	}
	if !valued {
		return
	}
	s := c.stream(column, qualifier)
	switch column.Unit {
	case "lat":
		c.summary.Stations[station].place(layout.Latitude, value)
	case "lon":
		c.summary.Stations[station].place(layout.Longitude, value)
	}
	s.Position = column.Unit == "lat" || column.Unit == "lon"
	if slices.Contains(c.opt.Missing, record["v"]) {
		s.declared++
		return
	}
	c.add(s, instant, value, line)
}

func (p *senmlPack) setBase(record map[string]string) error {
	if name, ok := record["bn"]; ok {
		p.name = name
	}
	if unit, ok := record["bu"]; ok {
		p.unit = unit
	}
	version, versionErr := senmlNumber(record, "bver", senmlVersion)
	if version > senmlVersion {
		return fmt.Errorf("SenML version %v is newer than %d", version, senmlVersion)
	}
	var timeErr, valueErr, sumErr error
	p.time, timeErr = senmlSeconds(record, "bt", p.time)
	p.value, valueErr = senmlNumber(record, "bv", p.value)
	p.sum, sumErr = senmlNumber(record, "bs", p.sum)
	return cmp.Or(versionErr, timeErr, valueErr, sumErr)
}

// valueOf is the record's value, else its boolean. Strings and data are no readings.
func (p *senmlPack) valueOf(record map[string]string) (value float64, found bool, err error) {
	switch {
	case record["v"] != "":
		value, err = senmlNumber(record, "v", 0)
		value += p.value
	case record["vb"] != "":
		if value, found = number.Switch([]byte(record["vb"])); !found {
			err = fmt.Errorf("vb is %.60q, which is not true or false", record["vb"])
		}
	default:
		return 0, false, nil
	}
	return value, true, err
}

func senmlNumber(record map[string]string, key string, absent float64) (float64, error) {
	if record[key] == "" {
		return absent, nil
	}
	value, ok := number.Plain([]byte(record[key]), '.')
	if !ok {
		return 0, fmt.Errorf("%s is %.60q, which is not a number", key, record[key])
	}
	return value, nil
}

// senmlSeconds returns nanoseconds. Devices that send milliseconds against the standard are understood too.
func senmlSeconds(record map[string]string, key string, absent int64) (int64, error) {
	if _, ok := record[key]; !ok {
		return absent, nil
	}
	nanos, ok := stamp.ParseEpoch([]byte(record[key]))
	if !ok {
		return 0, fmt.Errorf("%s is %.60q, which is not a number of seconds", key, record[key])
	}
	return nanos, nil
}
