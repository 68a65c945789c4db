package panel

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/server/input"
)

// maxSiblings bounds the columns that are judged together. A wider station is cut into runs of neighbouring columns.
const maxSiblings = 64

// column is a stream that is held in memory.
type column struct {
	input.Column
	file, station string
	// stream is what analyzers are told of it.
	stream sdk.Stream
	series sdk.Series
}

// table is a set of columns that analyzers may read.
type table struct {
	columns []*column
	byID    map[string]*column
}

// readColumns loads a file. Analyzers may be told everything that it says of its columns.
func readColumns(ctx context.Context, r io.Reader, opt input.Options) (*input.Summary, []*column, error) {
	summary, series, err := input.Load(ctx, r, opt)
	if err != nil {
		return nil, nil, err
	}
	columns := make([]*column, len(series))
	for i, c := range summary.Columns {
		columns[i] = &column{
			Column: c, file: opt.Name, series: sdk.Series(series[i]),
			stream: sdk.Stream{Name: c.Name, Unit: c.Unit, Description: c.Description},
		}
		if c.Station < len(summary.Stations) {
			if s := summary.Stations[c.Station]; s.Name != "" {
				columns[i].station = s.Name
			} else {
				columns[i].station = s.ID
			}
		}
	}
	return summary, columns, nil
}

// newTable copies the columns, lets edit change each copy, and introduces those of one station to each other.
// Its IDs are its own, so that nothing an analyzer has cached for another table applies to it.
func newTable(columns []*column, edit func(i int, c *column)) *table {
	type place struct {
		file    string
		station int
	}
	t := &table{byID: make(map[string]*column, len(columns))}
	prefix := rand.Text()[:12]
	stations := map[place][]*column{}
	for i, original := range columns {
		c := *original
		c.stream.ID, c.stream.Revision, c.stream.Station = fmt.Sprintf("%s-%07d", prefix, i), "1", c.station
		c.stream.Siblings, c.stream.SiblingRevisions = nil, nil
		if edit != nil {
			edit(i, &c)
		}
		t.columns, t.byID[c.stream.ID] = append(t.columns, &c), &c
		at := place{c.file, c.Station}
		stations[at] = append(stations[at], &c)
	}
	for _, station := range stations {
		for run := range slices.Chunk(station, maxSiblings) {
			for _, c := range run {
				for _, sibling := range run {
					if sibling != c {
						c.stream.Siblings = append(c.stream.Siblings, sibling.stream.ID)
						c.stream.SiblingRevisions = append(c.stream.SiblingRevisions, sibling.stream.Revision)
					}
				}
			}
		}
	}
	return t
}

// blind hides all but a column's values. Its number stands in for its name.
func blind(i int, c *column) {
	c.stream.Name, c.stream.Unit, c.stream.Description, c.stream.Station = "#"+strconv.Itoa(i), "", "", ""
}

// env is a member's setting for a call about this table.
func (t *table) env(m Member) sdk.Env {
	m.Env.Host = tableHost{m.Env.Host, t}
	return m.Env
}

// tableHost serves a table's columns, and leaves blobs to the member's own host.
type tableHost struct {
	sdk.Host
	table *table
}

func (h tableHost) Stream(ctx context.Context, id string) (sdk.Stream, error) {
	if c, ok := h.table.byID[id]; ok {
		return c.stream, nil
	}
	return h.Host.Stream(ctx, id)
}

func (h tableHost) Readings(ctx context.Context, id string) (sdk.Series, error) {
	if c, ok := h.table.byID[id]; ok {
		return c.series, nil
	}
	return h.Host.Readings(ctx, id)
}

// onePart is a host that has no streams, and no blob but an analyzer's part of a model.
type onePart struct {
	key  string
	data []byte
}

func (onePart) Stream(_ context.Context, id string) (sdk.Stream, error) {
	return sdk.Stream{}, fmt.Errorf("stream %q: %w", id, sdk.ErrNotFound)
}

func (h onePart) Readings(ctx context.Context, id string) (sdk.Series, error) {
	_, err := h.Stream(ctx, id)
	return sdk.Series{}, err
}

func (h onePart) Blob(_ context.Context, key string) ([]byte, error) {
	if key != h.key || h.data == nil {
		return nil, fmt.Errorf("blob %q: %w", key, sdk.ErrNotFound)
	}
	return h.data, nil
}

func (onePart) PutBlob(context.Context, string, []byte) error {
	return sdk.Invalid("there is no store to write to")
}

func (onePart) Blobs(context.Context, string) ([]string, error) { return nil, nil }
