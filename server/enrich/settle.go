package enrich

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/sensegraph/sensegraph/server/results"
)

// learnPatience is how long someone who asked for a few streams waits for a third party's analyzer to learn.
const learnPatience = 10 * time.Second

// Goal says what Settle is to bring up to date.
type Goal struct {
	// Streams are IDs, of deleted streams too. Nil means all.
	Streams []string
	// Again runs the analyzers even where their findings are up to date.
	Again bool
	// Progress, if set, is told how each stage is going.
	Progress func(stage string, percent int)
}

// Failure is work that did not succeed. It is retried in the background, or after the next start.
type Failure struct {
	Analyzer string `json:"analyzer"`
	// Stream is empty if the analyzer could not start or learn.
	Stream string `json:"stream,omitempty"`
	Error  string `json:"error"`
}

// Settle does the pending work for some streams ahead of all other, and returns when the graph shows the results.
func (e *Enricher) Settle(ctx context.Context, g Goal) ([]Failure, error) {
	if err := e.Start(); err != nil {
		return nil, err
	}
	ids := g.Streams
	if ids == nil {
		ids = slices.Compact(slices.Sorted(slices.Values(append(e.streamIDs(), e.Verdicts.Keys()...))))
	}
	// Analyzers keep what they work out of a stream's siblings, so a station's streams go together.
	ids = e.byStation(ids)
	r := &request{since: time.Now(), again: g.Again}
	analysis := func() []*lane { return slices.Collect(maps.Values(e.analysis)) }
	// Setting up comes first, since a new model gives every stream more to do.
	err := e.await(ctx, Goal{Streams: g.Streams}, "", r, analysis, []string{setup})
	if err == nil {
		err = e.await(ctx, g, "analyzing", r, analysis, ids)
	}
	if err == nil {
		err = e.await(ctx, g, "judging", r, func() []*lane { return []*lane{e.verdicts} }, ids)
	}
	if err == nil {
		err = e.await(ctx, g, "finding similar streams", r, e.methodLanes, nil)
	}
	return e.failures(ids), err
}

func (e *Enricher) byStation(ids []string) []string {
	groups := map[string][]string{}
	for _, id := range ids {
		station := ""
		if st, ok := e.Archive.Stream(id); ok {
			station = st.Station
		}
		groups[station] = append(groups[station], id)
	}
	ordered := make([]string, 0, len(ids))
	for _, station := range slices.Sorted(maps.Keys(groups)) {
		ordered = append(ordered, groups[station]...)
	}
	return ordered
}

// Publish returns once the graph shows what people have said of these streams. It waits for no analyzer.
func (e *Enricher) Publish(ctx context.Context, ids ...string) error {
	if err := e.Start(); err != nil || len(ids) == 0 {
		return err
	}
	if err := e.await(ctx, Goal{}, "", &request{}, func() []*lane { return []*lane{e.verdicts} }, ids); err != nil {
		return err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, id := range ids {
		if j := e.verdicts.jobs[id]; j != nil && j.err != nil {
			return j.err
		}
	}
	return nil
}

func (e *Enricher) methodLanes() (lanes []*lane) {
	for _, m := range e.methods {
		lanes = append(lanes, m.lane)
	}
	return lanes
}

// await has lanes do these jobs first, or all that they hold if ids is nil, and waits for them.
func (e *Enricher) await(ctx context.Context, g Goal, stage string, r *request, lanes func() []*lane, ids []string) error {
	waiting, total := map[*lane][]string{}, 0
	e.mu.Lock()
	for _, l := range lanes() {
		if waiting[l] = ids; ids == nil {
			waiting[l] = slices.Collect(maps.Keys(l.jobs))
		}
		l.ask(r, waiting[l]...)
		total += len(waiting[l])
	}
	e.mu.Unlock()

	for pause := 200 * time.Microsecond; len(waiting) > 0; pause = min(pause*5/4, 20*time.Millisecond) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-e.ctx.Done():
			return errors.New("the server is stopping")
		case <-time.After(pause):
		}
		left := 0
		e.mu.Lock()
		for l, ids := range waiting {
			// Jobs are done about in order, so only the front need be looked at.
			for len(ids) > 0 && (l.jobs[ids[0]] == nil || l.jobs[ids[0]].asked == nil) {
				ids = ids[1:]
			}
			if waiting[l], left = ids, left+len(ids); len(ids) == 0 || g.Streams != nil && e.slowToLearn(l) {
				delete(waiting, l)
			}
		}
		e.mu.Unlock()
		if g.Progress != nil && total > 0 {
			g.Progress(stage, 100*(total-left)/total)
		}
	}
	return nil
}

// slowToLearn reports whether a third party's analyzer has been learning for so long that work on a few streams
// should not wait for it.
func (e *Enricher) slowToLearn(l *lane) bool {
	j, analyzer := l.jobs[setup], e.Analyzers.Get(l.name)
	return j != nil && j.running && analyzer != nil && !analyzer.Builtin() && time.Since(l.lastStart) > learnPatience
}

func (e *Enricher) failures(ids []string) (failed []Failure) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, l := range e.lanes() {
		if e.slowToLearn(l) {
			failed = append(failed, Failure{Analyzer: l.name, Error: "it is still learning from the labels, so its findings will come later"})
		}
		for _, id := range append([]string{setup}, ids...) {
			if j := l.jobs[id]; j != nil && j.err != nil {
				failed = append(failed, Failure{l.name, id, j.err.Error()})
			} else if run := e.runs.Lookup(results.Key(l.name, id)); j != nil && run != nil && run.Error != "" {
				failed = append(failed, Failure{l.name, id, run.Error})
			}
		}
	}
	slices.SortStableFunc(failed, func(a, b Failure) int { return cmp.Compare(a.Analyzer, b.Analyzer) })
	return failed
}
