package analyzers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/server/archive"
	"github.com/sensegraph/sensegraph/server/records"
	"github.com/sensegraph/sensegraph/server/reference"
	"github.com/sensegraph/sensegraph/server/results"
	"github.com/sensegraph/sensegraph/server/storage"
	"github.com/sensegraph/sensegraph/server/storage/blobs"
)

const (
	// MaxReadings is about the most readings of a stored stream that an analyzer is given: the latest ones.
	MaxReadings = 2_000_000
	// MaxSiblings bounds the siblings that it is told of, so that a station of thousands is not quadratic.
	MaxSiblings = 64
)

// Services is what analyzers may ask of the host.
type Services struct {
	Archive  *archive.Archive
	Blobs    *blobs.Store
	Verdicts *records.Mirror[results.Verdict]
	States   *records.Mirror[results.State]
	// Reference returns the reference model, which is loaded on first use.
	Reference func() *reference.Model
}

// Column is a stream that is not stored, such as a column of an uploaded file.
type Column struct {
	Stream sdk.Stream
	Series sdk.Series
}

// BlobKey is where an analyzer's blob is stored.
func BlobKey(analyzer, key string) string { return analyzer + "/" + key }

// State returns a copy of an analyzer's state, which is zero if none is stored.
func (s *Services) State(analyzer string) results.State {
	return *cmp.Or(s.States.Lookup(analyzer), &results.State{})
}

// Env is the setting for one call to an analyzer. It can read the given columns as well as stored streams.
func (s *Services) Env(a *Analyzer, columns ...Column) sdk.Env {
	env := sdk.Env{Host: &call{s, a.Name, columns}, Settings: a.Settings}
	env.Model, _ = s.Reference().Part(a.Name)
	if state := s.States.Lookup(a.Name); state != nil && state.Model != "" {
		env.Model = state.Model
	}
	return env
}

// Describe tells an analyzer of a stored stream.
func (s *Services) Describe(st *archive.Stream) sdk.Stream {
	d := sdk.Stream{
		ID: st.ID, Revision: revision(st),
		Name: st.Name, Unit: st.Unit, Description: st.Description,
		Tags: st.Tags, Label: st.Label, Property: st.Label, Upstream: st.Upstream,
	}
	if station, ok := s.Archive.Station(st.Station); ok {
		d.Station = station.Name
	}
	if v := s.Verdicts.Lookup(st.ID); v != nil && d.Property == "" {
		d.Property = v.Property
	}
	for _, sibling := range s.Archive.Siblings(st.Station, MaxSiblings+1) {
		if len(d.Siblings) == MaxSiblings {
			break
		}
		if sibling.ID != st.ID {
			d.Siblings, d.SiblingRevisions = append(d.Siblings, sibling.ID), append(d.SiblingRevisions, revision(sibling))
		}
	}
	return d
}

// revision differs too for a stream that was deleted and made again.
func revision(st *archive.Stream) string {
	return strconv.FormatUint(st.Revision, 10) + "-" + strconv.FormatInt(st.Updated.UnixNano(), 36)
}

// Series reads the unmasked readings of a stored stream.
func (s *Services) Series(ctx context.Context, st *archive.Stream) (sdk.Series, error) {
	from := int64(math.MinInt64)
	if st.Points > MaxReadings {
		from = st.Last.Time - int64(float64(st.Last.Time-st.First.Time)*MaxReadings/float64(st.Points))
	}
	size := min(st.Points, MaxReadings)
	series := sdk.Series{Times: make([]int64, 0, size), Values: make([]float64, 0, size)}
	err := s.Archive.Read(ctx, st.ID, from, math.MaxInt64, false, func(times []int64, values []float64) error {
		series.Times, series.Values = append(series.Times, times...), append(series.Values, values...)
		// The readings may crowd into the end of the span.
		if extra := series.Len() - MaxReadings; extra > MaxReadings/2 {
			series = sdk.Series{Times: slices.Delete(series.Times, 0, extra), Values: slices.Delete(series.Values, 0, extra)}
		}
		return nil
	})
	return series, err
}

// call is the sdk.Host of one call.
type call struct {
	*Services
	analyzer string
	columns  []Column
}

func (c *call) find(id string) (*Column, *archive.Stream, error) {
	if i := slices.IndexFunc(c.columns, func(col Column) bool { return col.Stream.ID == id }); i >= 0 {
		return &c.columns[i], nil, nil
	}
	if st, ok := c.Archive.Stream(id); ok {
		return nil, st, nil
	}
	return nil, nil, fmt.Errorf("stream %q: %w", id, sdk.ErrNotFound)
}

func (c *call) Stream(_ context.Context, id string) (sdk.Stream, error) {
	column, st, err := c.find(id)
	switch {
	case err != nil:
		return sdk.Stream{}, err
	case column != nil:
		return column.Stream, nil
	}
	return c.Describe(st), nil
}

func (c *call) Readings(ctx context.Context, id string) (sdk.Series, error) {
	column, st, err := c.find(id)
	switch {
	case err != nil:
		return sdk.Series{}, err
	case column != nil:
		return column.Series, nil
	}
	return c.Series(ctx, st)
}

func (c *call) Blob(ctx context.Context, key string) ([]byte, error) {
	if partKey, data := c.Reference().Part(c.analyzer); key == partKey && data != nil {
		return data, nil
	}
	data, err := c.Services.Blobs.Get(ctx, BlobKey(c.analyzer, key))
	if errors.Is(err, storage.ErrNotFound) {
		return nil, fmt.Errorf("blob %q: %w", key, sdk.ErrNotFound)
	}
	return data, err
}

func (c *call) PutBlob(ctx context.Context, key string, data []byte) error {
	if data == nil {
		return c.Services.Blobs.Delete(ctx, BlobKey(c.analyzer, key))
	}
	return c.Services.Blobs.Put(ctx, BlobKey(c.analyzer, key), data)
}

func (c *call) Blobs(ctx context.Context, prefix string) ([]string, error) {
	keys, err := c.Services.Blobs.List(ctx, BlobKey(c.analyzer, prefix))
	for i := range keys {
		keys[i] = strings.TrimPrefix(keys[i], BlobKey(c.analyzer, ""))
	}
	return keys, err
}
