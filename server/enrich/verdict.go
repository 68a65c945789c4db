package enrich

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/server/archive"
	"github.com/sensegraph/sensegraph/server/describe"
	"github.com/sensegraph/sensegraph/server/results"
)

// planVerdict covers a stream's description and its verdict together, so that a label and the guess that it
// replaces are never in the graph at once.
func (e *Enricher) planVerdict(id string, asked *request) (step, time.Time) {
	last := e.Verdicts.Lookup(id)
	st, exists := e.Archive.Stream(id)
	var station *archive.Station
	if exists {
		station, exists = e.Archive.Station(st.Station)
	}
	if !exists {
		if last == nil {
			return nil, time.Time{}
		}
		return func(context.Context) (*change, error) {
			c := &change{graphs: []describe.Graph{{Name: describe.StreamGraph(id)}, {Name: describe.VerdictGraph(id)}}}
			put(c, e.Verdicts, id, nil)
			return c, nil
		}, time.Time{}
	}

	var v results.Verdict
	if last != nil {
		v = *last
	}
	place, _ := json.Marshal(station)
	wanted := digest(e.Base, string(place), notes(st))
	at, stale := due(v.Described, st, wanted, asked)
	runs, evidence := e.evidence(id)
	rejudge := runs != nil && evidence != v.Evidence
	if rejudge {
		at = time.Time{}
	} else if !stale {
		return nil, at
	}
	return func(ctx context.Context) (*change, error) {
		if rejudge {
			v = results.Verdict{Described: v.Described, Evidence: evidence, At: time.Now().UnixNano()}
			if err := e.judge(ctx, st, runs, &v); err != nil {
				return nil, err
			}
		}
		c := &change{graphs: []describe.Graph{e.Base.Verdict(st, &v)}}
		if stale || asked != nil && asked.again {
			v.Described = seenNow(st, wanted)
			c.graphs = append(c.graphs, e.Base.Describe(st, station))
		}
		put(c, e.Verdicts, id, &v)
		return c, nil
	}, at
}

// evidence gathers a stream's runs and their digest. It gives nil while a built-in analyzer is still to report, since
// a verdict from some of them could state as fact what the rest would overrule. Other analyzers are not waited for.
func (e *Enricher) evidence(id string) (map[string]*results.Run, uint64) {
	e.mu.Lock()
	defer e.mu.Unlock()
	runs := map[string]*results.Run{}
	var sum uint64
	for name, l := range e.analysis {
		analyzer, run := e.Analyzers.Get(name), e.runs.Lookup(results.Key(name, id))
		if analyzer == nil {
			continue
		}
		if analyzer.Builtin() && !analyzer.Disabled && !l.blocked && (run == nil || l.busy(id)) {
			return nil, 0
		}
		if run != nil && run.Found != 0 {
			runs[name] = run
			sum ^= digest(name, run.Found)
		}
	}
	return runs, sum
}

func (e *Enricher) judge(ctx context.Context, st *archive.Stream, runs map[string]*results.Run, v *results.Verdict) error {
	found := map[string]*sdk.Findings{}
	for _, name := range slices.Sorted(maps.Keys(runs)) {
		detail, err := results.Details.Get(ctx, e.Engine, results.Key(name, st.ID))
		if err != nil {
			return err
		}
		if detail == nil {
			continue
		}
		found[name] = &sdk.Findings{Candidates: detail.Candidates, Vector: runs[name].Vector}
		if runs[name].Extent.Readings > v.Extent.Readings {
			v.Extent = runs[name].Extent
		}
		var report struct{ Terms []string }
		if json.Unmarshal(detail.Report, &report) == nil {
			v.Terms = append(v.Terms, report.Terms...)
		}
	}
	decided := e.Reference().Judge().Decide(e.Describe(st), found)
	v.Property, v.Kind, v.Unit, v.Candidates, v.Vector = decided.Property, decided.Kind, decided.Unit, decided.Candidates, decided.Vector
	return nil
}
