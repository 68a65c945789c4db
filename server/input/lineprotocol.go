package input

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/sensegraph/sensegraph/server/input/number"
	"github.com/sensegraph/sensegraph/server/input/rows"
	"github.com/sensegraph/sensegraph/server/input/stamp"
)

// lineProtocol reads InfluxDB's line protocol. A measurement with its tags is a station, and each field a stream.
type lineProtocol struct {
	c      *collector
	series map[string]*series
	last   *series
	// stamp and time are the last timestamp and its meaning, since many lines running share one.
	stamp   []byte
	time    int64
	pending []reading
}

// series is one spelling of a series key. Lines come in a cycle, so each series and field remembers the one that followed.
type series struct {
	key     string // with the space after it
	station int
	fields  map[string]*field
	last    *field
	next    *series
}

type field struct {
	key    string // with the = after it
	stream *stream
	next   *field
}

type reading struct {
	field *field
	value float64
}

var errOpenString = errors.New("a string field has no closing quote")

// looksLikeLineProtocol asks that most of the first lines parse. A line like "a b=1" could be anything, so they
// need timestamps too, unless there is some other reason to expect line protocol.
func looksLikeLineProtocol(head []byte, expected bool) bool {
	p := &lineProtocol{c: &collector{}}
	if expected {
		p.c.opt.Received = time.Unix(1, 0)
	}
	good, bad := 0, 0
	for lines := rows.FromHead(head); good+bad < 5; {
		line, ok := lines.Next()
		if !ok {
			break
		}
		if line = bytes.TrimSpace(line); skipsLine(line) {
			continue
		}
		if bytes.IndexByte(line, '=') > 0 && p.parse(line) == nil {
			good++
		} else {
			bad++
		}
	}
	return good > 0 && good >= bad
}

// skipsLine passes over comments, and the statement that starts a dump made by influx_inspect.
func skipsLine(line []byte) bool {
	return len(line) == 0 || line[0] == '#' || line[0] == '`' || line[0] == 'C' && bytes.HasPrefix(line, []byte("CREATE DATABASE "))
}

func (c *collector) readLineProtocol(lines *rows.Reader) error {
	c.summary.Format = LineProtocol
	p := &lineProtocol{c: c}
	var missing []float64
	for _, text := range c.opt.Missing {
		if value, ok := number.Plain([]byte(text), '.'); ok {
			missing = append(missing, value)
		}
	}
	for c.err == nil {
		line, ok := lines.Next()
		if !ok {
			break
		}
		if n := len(line); n > 0 && (line[0] <= ' ' || line[n-1] <= ' ') {
			line = bytes.TrimSpace(line)
		}
		if skipsLine(line) {
			continue
		}
		err := p.parse(line)
		for extended := true; err != nil && extended && errors.Is(err, errOpenString); {
			line, extended = lines.Extend(", ")
			err = p.parse(bytes.TrimSpace(line))
		}
		if err != nil {
			c.refuse(lines.Line(), max(len(p.pending), 1), err.Error)
			continue
		}
		for _, r := range p.pending {
			if missing != nil && slices.Contains(missing, r.value) {
				r.field.stream.declared++
			} else {
				c.add(r.field.stream, p.time, r.value, lines.Line())
			}
		}
	}
	return cmp.Or(c.err, lines.Err())
}

// parse leaves a line's readings in p.pending and its time in p.time.
func (p *lineProtocol) parse(line []byte) (err error) {
	p.pending = p.pending[:0]
	var s *series
	if p.last != nil && p.last.next != nil && hasPrefix(line, p.last.next.key) {
		s = p.last.next
	} else if s, err = p.findSeries(line); err != nil {
		return err
	}
	p.last, line = s, line[len(s.key):]
	for len(line) > 0 && line[0] == ' ' {
		line = line[1:]
	}
	for {
		var f *field
		if s.last != nil && s.last.next != nil && hasPrefix(line, s.last.next.key) {
			f = s.last.next
		} else if f, err = p.findField(s, line); err != nil {
			return err
		}
		s.last = f
		if line, err = p.parseValue(f, line[len(f.key):]); err != nil {
			return err
		}
		if len(line) == 0 || line[0] == ' ' {
			break
		}
		line = line[1:]
	}
	if len(line) > 0 && string(line) == string(p.stamp) {
		return nil
	}
	p.stamp = p.stamp[:0]
	if p.time, err = p.parseTime(bytes.TrimLeft(line, " ")); err == nil {
		p.stamp = append(p.stamp, line...)
	}
	return err
}

func hasPrefix(line []byte, prefix string) bool {
	return len(line) >= len(prefix) && string(line[:len(prefix)]) == prefix
}

func (p *lineProtocol) findSeries(line []byte) (*series, error) {
	end := indexUnescaped(line, ' ')
	if end < 0 {
		return nil, fmt.Errorf("%.60q has no fields", line)
	}
	s := p.series[string(line[:end+1])]
	if s == nil {
		id, err := parseSeriesKey(line[:end])
		if err != nil {
			return nil, err
		}
		s = &series{key: string(line[:end+1]), fields: map[string]*field{}}
		if p.series == nil || len(p.series) > maxStreams {
			p.series = map[string]*series{}
		}
		if s.station, _ = p.c.station(id); s.station > maxStreams {
			p.c.fail(fmt.Errorf("there are more than %d streams", maxStreams))
		}
		p.series[s.key] = s
	}
	if p.last != nil {
		p.last.next = s
	}
	return s, nil
}

func (p *lineProtocol) findField(s *series, line []byte) (*field, error) {
	end := 0
	for ; end < len(line) && line[end] != '=' && line[end] != ' ' && line[end] != ','; end++ {
		if line[end] == '\\' {
			end++
		}
	}
	if end == 0 || end >= len(line) || line[end] != '=' {
		return nil, fmt.Errorf("%.60q is not a field of the form name=value", line)
	}
	f := s.fields[string(line[:end+1])]
	if f == nil {
		f = &field{key: string(line[:end+1]), stream: p.c.stream(Column{Station: s.station, Name: unescape(line[:end])}, "")}
		s.fields[f.key] = f
	}
	if s.last != nil {
		s.last.next = f
	}
	return f, nil
}

// parseValue returns the rest of the line, which is empty or starts with a comma or a space.
func (p *lineProtocol) parseValue(f *field, line []byte) ([]byte, error) {
	if value, n := number.Leading(line, '.'); n > 0 && (line[n] == ' ' || line[n] == ',') {
		p.pending = append(p.pending, reading{f, value})
		return line[n:], nil
	}
	if len(line) > 0 && line[0] == '"' {
		end := indexUnescaped(line[1:], '"') + 2
		if end < 2 {
			return nil, errOpenString
		} else if end < len(line) && line[end] != ',' && line[end] != ' ' {
			return nil, fmt.Errorf("field %q goes on after its closing quote", f.stream.Name)
		}
		f.stream.texts++
		return line[end:], nil
	}
	end := 0
	for end < len(line) && line[end] != ' ' && line[end] != ',' {
		end++
	}
	text := line[:end]
	value, ok := number.Plain(text, '.')
	if !ok {
		switch string(text) {
		case "t", "T", "true", "True", "TRUE":
			value, ok = 1, true
		case "f", "F", "false", "False", "FALSE":
			value, ok = 0, true
		default:
			if end > 1 && (text[end-1] == 'i' || text[end-1] == 'u') {
				value, ok = number.Plain(text[:end-1], 0)
			}
		}
	}
	if !ok {
		return nil, fmt.Errorf("%.60q in field %q is not a number", text, f.stream.Name)
	}
	p.pending = append(p.pending, reading{f, value})
	return line[end:], nil
}

func (p *lineProtocol) parseTime(text []byte) (int64, error) {
	opt := &p.c.opt
	if len(text) == 0 {
		if opt.Received.IsZero() {
			return 0, errors.New("the line has no timestamp")
		}
		p.c.summary.Untimed = true
		return opt.Received.UnixNano(), nil
	}
	nanos, ok := stamp.Count(text, cmp.Or(opt.Precision, time.Nanosecond))
	if !ok || !isInteger(text) {
		return 0, fmt.Errorf("%.60q is not a timestamp between the years 1678 and 2261", text)
	}
	// Taken as nanoseconds, the seconds, milliseconds or microseconds of this century would all fall in early 1970.
	for unit := int64(1e9); opt.Precision == 0 && unit > 1; unit /= 1000 {
		if nanos >= 1e18/unit && nanos < math.MaxInt64/2/unit {
			p.c.assume(fmt.Sprintf("timestamps of %d digits count in units of %v", len(text), time.Duration(unit)))
			return nanos * unit, nil
		}
	}
	return nanos, nil
}

func isInteger(text []byte) bool {
	for i, b := range text {
		if b-'0' > 9 && (b != '-' || i > 0) {
			return false
		}
	}
	return true
}

func parseSeriesKey(key []byte) (string, error) {
	var parts []string
	for rest := key; rest != nil; {
		part := rest
		if end := indexUnescaped(rest, ','); end >= 0 {
			part, rest = rest[:end], rest[end+1:]
		} else {
			rest = nil
		}
		if equals := indexUnescaped(part, '='); len(part) == 0 || len(parts) > 0 && (equals <= 0 || equals == len(part)-1) {
			return "", fmt.Errorf("%.60q is not a measurement with tags of the form name=value", key)
		}
		parts = append(parts, unescape(part))
	}
	return seriesKey(parts[0], parts[1:]), nil
}

// seriesKey is the station ID for a measurement and its name=value tags, whatever their order.
func seriesKey(measurement string, tags []string) string {
	if len(tags) == 0 {
		return measurement
	}
	slices.Sort(tags)
	parts := append([]string{measurement}, tags...)
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(part, ",", `\,`)
	}
	return strings.Join(parts, ",")
}

func indexUnescaped(text []byte, wanted byte) int {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case wanted:
			return i
		case '\\':
			i++
		}
	}
	return -1
}

func unescape(text []byte) string {
	if bytes.IndexByte(text, '\\') < 0 {
		return rows.Text(text)
	}
	return strings.NewReplacer(`\ `, " ", `\,`, ",", `\=`, "=").Replace(rows.Text(text))
}
