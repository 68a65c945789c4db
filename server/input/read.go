package input

import (
	"bufio"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"
)

var (
	// ErrNotReadings marks a file that is no sensor file at all, as against a damaged one.
	ErrNotReadings = errors.New("no sensor readings found")
	// ErrDateOrder marks a file whose days and months cannot be told apart.
	ErrDateOrder = errors.New("day and month cannot be told apart: give --date-order dmy|mdy|ymd")
)

// Read hands the readings of r, plain or gzipped, to sink. After an error, what the sink took is to be discarded.
func Read(ctx context.Context, r io.Reader, _ Options, sink Sink) (*Summary, error) {
	buffered := bufio.NewReader(r)
	r = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		var err error
		if r, err = gzip.NewReader(r); err != nil {
			return nil, err
		}
	}
	table := csv.NewReader(r)
	header, err := table.Read()
	if err != nil || !strings.EqualFold(header[0], "time") {
		return nil, ErrNotReadings
	}
	summary := &Summary{Format: "table", Stations: []Station{{}}}
	for _, name := range header[1:] {
		summary.Columns = append(summary.Columns, Column{Name: name})
	}
	table.ReuseRecord = true
	times, values, lines := []int64{0}, []float64{0}, []int64{1}
	for ctx.Err() == nil {
		row, err := table.Read()
		if err == io.EOF {
			return summary, nil
		} else if err != nil {
			return nil, err
		}
		lines[0]++
		at, err := time.Parse(time.RFC3339, row[0])
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", lines[0], err)
		}
		times[0] = at.UnixNano()
		for i, cell := range row[1:] {
			if cell == "" {
				continue
			}
			if values[0], err = strconv.ParseFloat(cell, 64); err == nil && !math.IsNaN(values[0]-values[0]) {
				if err := sink.Append(i, times, values, lines); err != nil {
					return nil, err
				}
			}
		}
	}
	return nil, ctx.Err()
}
