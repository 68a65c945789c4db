// Package feed reads the messages of live feeds, and bounds how many are in hand at once.
package feed

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/sensegraph/sensegraph/server/input"
	"github.com/sensegraph/sensegraph/server/input/number"
)

var (
	errNoStation = errors.New(`nothing says which station the readings are from: give the station parameter, or a "station" key`)
	// ErrStale marks an old message whose readings have no time of their own.
	ErrStale = errors.New("the message is old and does not say how old")
)

// Message is one delivery of readings.
type Message struct {
	Body io.Reader
	// Options.Received must be set.
	Options input.Options
	// Station and Stream are what the message's address says of it, and may be empty. They go in front of the names
	// in the body, since "dht22" or "value" means something only at that address.
	Station, Stream string
	// Stale says that the message may have waited a long time, so that its arrival does not time it.
	Stale bool
}

// Read hands a message's readings to sink.
func (m Message) Read(ctx context.Context, sink input.Sink) (*input.Summary, error) {
	summary, err := input.Read(ctx, m.Body, m.Options, sink)
	if err != nil {
		return nil, err
	}
	if m.Stale && summary.Untimed {
		return nil, ErrStale
	}
	// These formats make the sender name itself uniquely.
	global := summary.Format == input.SenML || summary.Format == input.LineProtocol
	for i := range summary.Stations {
		switch s := &summary.Stations[i]; {
		case s.ID == "" && m.Station == "" && !global:
			return nil, errNoStation
		case s.ID == "":
			s.ID = cmp.Or(m.Station, summary.Format)
		case m.Station != "" && !global && !strings.Contains("/"+m.Station+"/", "/"+s.ID+"/"):
			s.ID = m.Station + "/" + s.ID
		case m.Station != "" && !global:
			s.ID = m.Station
		}
	}
	for i := 0; i < len(summary.Columns) && m.Stream != "" && !global; i++ {
		if c := &summary.Columns[i]; c.Name == bareName {
			c.Name = m.Stream
		} else {
			c.Name = m.Stream + "." + c.Name
		}
	}
	return summary, nil
}

// bareName is the key under which Bare puts a value.
const bareName = "value"

// Bare turns a payload that is only a number, or on or off, into a message body.
func Bare(payload []byte) (body []byte, ok bool) {
	payload = bytes.Trim(payload, " \t\r\n\x00\"")
	value, ok := number.Plain(payload, '.') // 21,75 could as well be two values
	if !ok {
		value, ok = number.Switch(payload)
	}
	return fmt.Appendf(nil, `{%q:%v}`, bareName, value), ok
}

// ReadAll reads several messages as one source of readings, so that one commit can store them all.
// A message that cannot be read is left out. failed hears of it, and of any readings refused in the others.
func ReadAll(ctx context.Context, messages []Message, sink input.Sink, failed func(i int, err error)) (*input.Summary, error) {
	all, shifted := &input.Summary{Stations: []input.Station{{}}}, &shiftedSink{Sink: sink}
	stations := map[string]int{}
	for i, m := range messages {
		shifted.by = len(all.Columns)
		summary, err := m.Read(ctx, shifted)
		if fatal := cmp.Or(shifted.err, ctx.Err()); fatal != nil {
			return nil, fatal
		}
		if err != nil {
			failed(i, err)
			for len(all.Columns) < shifted.used {
				all.Columns = append(all.Columns, input.Column{Skip: err.Error()})
			}
			continue
		}
		if summary.Refused > 0 {
			failed(i, errors.New(summary.Problems[0].Message))
		}
		for _, column := range summary.Columns {
			station := summary.Stations[column.Station]
			if stations[station.ID] == 0 {
				stations[station.ID], all.Stations = len(all.Stations), append(all.Stations, station)
			}
			column.Station = stations[station.ID]
			all.Columns = append(all.Columns, column)
		}
	}
	return all, nil
}

// shiftedSink numbers one message's columns after those of the messages before it.
type shiftedSink struct {
	input.Sink
	by, used int
	err      error
}

func (s *shiftedSink) Append(column int, times []int64, values []float64, lines []int64) error {
	s.used = max(s.used, s.by+column+1)
	s.err = s.Sink.Append(s.by+column, times, values, lines)
	return s.err
}
