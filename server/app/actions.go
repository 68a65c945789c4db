package app

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/sensegraph/sensegraph/plugins/host"
	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/server/analyzers"
	"github.com/sensegraph/sensegraph/server/fault"
	"github.com/sensegraph/sensegraph/server/input"
)

// Call asks an analyzer to run one of its actions.
type Call struct {
	Analyzer, Action string
	Params           sdk.Values
	// Streams name stored streams, and Columns are those of a file. The action sees both as streams.
	Streams []string
	Columns []analyzers.Column
	Input   []byte
	// Progress, if set, is told how long work is going.
	Progress func(message string)
}

// Action describes an action. Its Writes and Admin say what a caller must be allowed.
func (a *App) Action(ctx context.Context, analyzerName, name string) (sdk.ActionInfo, error) {
	analyzer, err := a.Analyzers.Find(analyzerName)
	if err != nil {
		return sdk.ActionInfo{}, err
	}
	info, err := analyzer.Info(ctx)
	if err != nil {
		return sdk.ActionInfo{}, err
	}
	action, err := info.Action(name)
	return action, analyzerFault(err)
}

// Act runs an action. It does not check that the caller may.
func (a *App) Act(ctx context.Context, call Call) (*sdk.ActionResult, error) {
	analyzer, err := a.Analyzers.Find(call.Analyzer)
	if err == nil {
		_, err = analyzer.Info(ctx)
	}
	if err != nil {
		return nil, err
	}
	req := &sdk.ActionRequest{Env: a.Services.Env(analyzer, call.Columns...), Params: call.Params, Input: call.Input, Progress: call.Progress}
	for _, ref := range call.Streams {
		st, err := a.Resolve(ref)
		if err != nil {
			return nil, err
		}
		req.Streams = append(req.Streams, a.Services.Describe(st))
	}
	for _, column := range call.Columns {
		req.Streams = append(req.Streams, column.Stream)
	}
	result, err := analyzer.Process.Act(ctx, call.Action, req)
	if err == nil && result.Reanalyze {
		err = a.Rerun(ctx, call.Analyzer)
	}
	return result, analyzerFault(err)
}

// Rerun makes every stream pending for one analyzer.
func (a *App) Rerun(ctx context.Context, analyzer string) error {
	state := a.Services.State(analyzer)
	state.Epoch = time.Now().UnixNano()
	return a.Services.States.Store(ctx, analyzer, &state)
}

// analyzerFault says whose fault an analyzer's error is.
func analyzerFault(err error) error {
	switch {
	case errors.Is(err, sdk.ErrInvalid), errors.Is(err, sdk.ErrTooLittleData):
		return fault.Invalid.Wrap(err)
	case errors.Is(err, sdk.ErrNotFound):
		return fault.NotFound.Wrap(err)
	case errors.Is(err, host.ErrUnavailable):
		return fault.Unavailable.Wrap(err)
	}
	return err
}

// Columns reads a file into memory as streams that analyzers can be given. With names, it keeps only those columns.
func Columns(ctx context.Context, r io.Reader, opt FileOptions, names ...string) ([]analyzers.Column, error) {
	summary, series, err := input.Load(ctx, r, opt.Input())
	if err != nil {
		return nil, fault.Invalid.Wrap(err)
	}
	if slices.ContainsFunc(summary.Columns, func(c input.Column) bool { return c.Unheld.Count > 0 }) {
		return nil, fault.TooLarge.Errorf("%s has over %d million readings: ingest it, and name the stream", opt.File, input.MaxLoaded/1_000_000)
	}
	// Analyzers cache by ID, so no two files may share one.
	file := rand.Text()
	id := func(column int) string { return fmt.Sprint(file, "-", column) }
	columns := make([]analyzers.Column, len(series))
	all := make([]string, len(series))
	firstOf := map[int][]string{}
	for i, c := range summary.Columns {
		if len(firstOf[c.Station]) <= analyzers.MaxSiblings {
			firstOf[c.Station] = append(firstOf[c.Station], id(i))
		}
	}
	for i, c := range summary.Columns {
		stream := sdk.Stream{ID: id(i), Name: c.Name, Unit: c.Unit, Description: c.Description, Station: summary.Stations[c.Station].Name}
		for _, other := range firstOf[c.Station] {
			if other != stream.ID && len(stream.Siblings) < analyzers.MaxSiblings {
				stream.Siblings = append(stream.Siblings, other)
			}
		}
		columns[i], all[i] = analyzers.Column{Stream: stream, Series: sdk.Series(series[i])}, c.Name
	}
	if len(names) == 0 {
		return columns, nil
	}
	for _, name := range names {
		if !slices.Contains(all, name) {
			return nil, fault.Invalid.Errorf("%s has no column %q: it has %s", opt.File, name, strings.Join(all, ", "))
		}
	}
	return slices.DeleteFunc(columns, func(c analyzers.Column) bool { return !slices.Contains(names, c.Stream.Name) }), nil
}
