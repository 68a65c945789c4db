package export

import (
	"errors"
	"io"
	"iter"
	"math"
	"strings"
	"time"
)

// MaxColumns bounds a wide table, which holds a chunk of each stream in memory.
const MaxColumns = 2000

// flushSize is how much text is gathered for each write.
const flushSize = 64 << 10

// Wide writes CSV with a row for each time and a column for each series.
func Wide(w io.Writer, all []Series, zone *time.Location) error {
	out := []byte("time")
	cursors := make([]*cursor, len(all))
	for i, s := range all {
		out = AppendText(append(out, ','), s.heading(s.Station+"/"+s.Column, s.Unit))
		cursors[i] = newCursor(s.Readings)
		defer cursors[i].stop()
	}
	out = append(out, '\n')
	for {
		earliest, more := int64(math.MaxInt64), false
		for _, c := range cursors {
			if len(c.times) > 0 || c.advance() {
				earliest, more = min(earliest, c.times[0]), true
			} else if c.err != nil {
				return c.err
			}
		}
		if !more || len(out) > flushSize {
			if _, err := w.Write(out); err != nil || !more {
				return err
			}
			out = out[:0]
		}
		out = AppendTime(out, earliest, zone)
		for _, c := range cursors {
			if out = append(out, ','); len(c.times) > 0 && c.times[0] == earliest {
				out = AppendValue(out, c.values[0])
				c.times, c.values = c.times[1:], c.values[1:]
			}
		}
		out = append(out, '\n')
	}
}

// Long writes CSV with a row for each reading, one series after another.
func Long(w io.Writer, all []Series, zone *time.Location) error {
	out := []byte("station,variable,unit,time,value\n")
	for _, s := range all {
		var start []byte
		for _, text := range []string{s.Station, s.heading(s.Column, ""), s.Unit} {
			start = append(AppendText(start, text), ',')
		}
		err := s.Readings(func(times []int64, values []float64) (err error) {
			for i := 0; i < len(times) && err == nil; i++ {
				out = append(AppendTime(append(out, start...), times[i], zone), ',')
				if out = append(AppendValue(out, values[i]), '\n'); len(out) > flushSize {
					_, err = w.Write(out)
					out = out[:0]
				}
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	_, err := w.Write(out)
	return err
}

func (s Series) heading(name, unit string) string {
	if s.Note != "" {
		name += " (" + s.Note + ")"
	}
	if unit != "" {
		name += " [" + unit + "]"
	}
	return name
}

// AppendText writes a cell that a spreadsheet shows as text, whichever separator it expects.
func AppendText(out []byte, text string) []byte {
	if start := strings.TrimLeft(text, " \t\r\n"); start != "" && strings.ContainsRune("=+-@＝＋－＠", []rune(start)[0]) {
		text = "'" + text
	}
	// A spreadsheet that splits at semicolons or tabs does not see these quotes, so a formula may not start after one.
	for _, separator := range []string{";", "\t", "\n", "\r"} {
		for _, sign := range []string{"=", "+", "-", "@", `"`} {
			text = strings.ReplaceAll(text, separator+sign, separator+"'"+sign)
		}
	}
	if strings.ContainsAny(text, ",;\"\t\r\n") {
		text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return append(out, text...)
}

// cursor pulls a series' readings a batch at a time.
type cursor struct {
	times  []int64
	values []float64
	err    error
	next   func() ([]int64, []float64, bool)
	stop   func()
}

var errStopped = errors.New("stopped")

func newCursor(readings Readings) *cursor {
	c := new(cursor)
	c.next, c.stop = iter.Pull2(func(yield func([]int64, []float64) bool) {
		c.err = readings(func(times []int64, values []float64) error {
			if !yield(times, values) {
				return errStopped
			}
			return nil
		})
	})
	return c
}

func (c *cursor) advance() (ok bool) {
	if c.next != nil {
		if c.times, c.values, ok = c.next(); !ok {
			c.next = nil
		}
	}
	return ok
}
