package enrich

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/sensegraph/sensegraph/plugins/host"
	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/server/analyzers"
	"github.com/sensegraph/sensegraph/server/archive"
	"github.com/sensegraph/sensegraph/server/describe"
	"github.com/sensegraph/sensegraph/server/results"
)

// A live stream is first analyzed after liveFirst, again once it has grown by half but no sooner than liveSoonest,
// and in any case within liveLatest of a new reading.
const (
	liveFirst   = 5 * time.Second
	liveSoonest = time.Minute
	liveLatest  = 6 * time.Hour
)

// quickAttempts is how often a failing stream is tried while someone waits.
const quickAttempts = 3

// analysis is the work of one analyzer's lane.
type analysis struct {
	*Enricher
	name string
}

// due says whether a result is out of date, and from when that is worth mending.
func due(seen results.Seen, st *archive.Stream, context uint64, asked *request) (at time.Time, stale bool) {
	switch {
	case seen.Context != context:
		return at, true
	case seen.Revision == st.Revision && seen.Points == st.Points:
		return at, false
	case !st.Live || asked != nil && seen.Time().Before(asked.since):
		return at, true
	case st.Points >= seen.Points*3/2:
		return seen.Time().Add(liveSoonest), true
	}
	return seen.Time().Add(liveLatest), true
}

func seenNow(st *archive.Stream, context uint64) results.Seen {
	return results.Seen{Revision: st.Revision, Points: st.Points, At: time.Now().UnixNano(), Context: context}
}

// notes digests all that describes a stream, short of its latest readings.
func notes(st *archive.Stream) uint64 {
	masks := make([]string, len(st.Masks))
	for i, m := range st.Masks {
		masks[i] = m.ID
	}
	return digest(st.Station, st.Name, st.Unit, st.Description, st.Label, len(st.Tags), st.Tags, st.Upstream, st.Merged, masks, st.First)
}

func (a *analysis) plan(id string, asked *request) (step, time.Time) {
	if id == setup {
		return a.prepare, time.Time{}
	}
	analyzer, run := a.Analyzers.Get(a.name), a.runs.Lookup(results.Key(a.name, id))
	st, exists := a.Archive.Stream(id)
	if analyzer == nil || !exists {
		if run == nil {
			return nil, time.Time{}
		}
		return func(context.Context) (*change, error) { return a.record(id, nil, nil), nil }, time.Time{}
	}
	info := analyzer.Known()
	if analyzer.Disabled || info == nil {
		return nil, time.Time{} // prepare queues every stream once the analyzer answers
	}
	env := a.Env(analyzer)
	siblings := len(a.Archive.Siblings(st.Station, analyzers.MaxSiblings+1))
	wanted := digest(a.Base, info.Version, analyzer.Checksum, env.Settings, env.Model, a.State(a.name).Epoch, siblings, notes(st))
	do := func(ctx context.Context) (*change, error) { return a.analyze(ctx, analyzer, env, st, wanted, run) }

	if run == nil {
		a.mu.Lock()
		defer a.mu.Unlock()
		if st.Live && asked == nil {
			return do, a.known[id].since.Add(liveFirst)
		}
		return do, time.Time{}
	}
	at, stale := due(run.Seen, st, wanted, asked)
	failed := run.Error != "" && run.Seen.Context == wanted
	switch {
	case asked != nil && (asked.again || failed) && run.Seen.Time().Before(asked.since):
		return do, time.Time{}
	case failed && asked != nil && run.Attempts < quickAttempts:
		return do, time.Time{}
	case failed:
		// The jitter parts a stream that crashes the analyzer from those that were only beside it.
		rest := min(time.Second<<min(2*(run.Attempts-1), 12), time.Hour)
		return do, run.Seen.Time().Add(rest + rand.N(rest))
	case stale:
		return do, at
	}
	return nil, at
}

func (a *analysis) analyze(ctx context.Context, analyzer *analyzers.Analyzer, env sdk.Env, st *archive.Stream, wanted uint64, last *results.Run) (*change, error) {
	seen := seenNow(st, wanted)
	series, err := a.Series(ctx, st)
	if err != nil {
		return nil, err
	}
	run := &results.Run{Seen: seen, Found: seen.At, Version: analyzer.Known().Version}
	if n := series.Len(); n > 0 {
		run.Extent = results.Extent{Readings: int64(n), From: series.Times[0], To: series.Times[n-1]}
	}
	found, err := analyzer.Process.Analyze(ctx, &sdk.Request{Env: env, Stream: a.Describe(st), Series: series})
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, host.ErrUnavailable), errors.Is(err, host.ErrClosed):
		return nil, err // no fault of this stream's
	case errors.Is(err, sdk.ErrTooLittleData):
		found, run.Note = &sdk.Findings{}, err.Error()
	case err != nil:
		a.Log.Warn("analysis failed and will be retried", "analyzer", a.name, "stream", st.ID, "error", err)
		failed := results.Run{}
		if last != nil {
			failed = *last
		}
		if failed.Seen.Context != wanted {
			failed.Attempts = 0
		}
		failed.Seen, failed.Error, failed.Attempts = seenNow(st, wanted), err.Error(), failed.Attempts+1
		c := &change{}
		put(c, a.runs, results.Key(a.name, st.ID), &failed)
		return c, nil
	}
	run.Vector = found.Vector
	return a.record(st.ID, run, found), nil
}

// record replaces a stream's findings, or removes them if run is nil.
func (a *analysis) record(id string, run *results.Run, found *sdk.Findings) *change {
	graph := describe.Graph{Name: describe.FindingsGraph(a.name, id)}
	var detail *results.Detail
	if run != nil {
		graph = a.Base.Findings(a.name, id, run, found)
		detail = &results.Detail{Candidates: found.Candidates, Model: found.Model, Periods: found.Periods, Report: found.Report}
	}
	c := &change{graphs: []describe.Graph{graph}}
	results.Details.Put(&c.batch, results.Key(a.name, id), detail)
	put(c, a.runs, results.Key(a.name, id), run)
	return c
}
