package enrich

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/server/analyzers"
	"github.com/sensegraph/sensegraph/server/describe"
	"github.com/sensegraph/sensegraph/server/results"
	"github.com/sensegraph/sensegraph/server/similar"
)

// Subject is what similar streams are sought for: a stored stream's ID, or else a column with its vector.
type Subject struct {
	ID     string
	Column *analyzers.Column
	Vector []float32
}

// Similar returns up to k of the streams that keep accepts, most similar first.
func (e *Enricher) Similar(ctx context.Context, methodName string, to Subject, k int, keep func(id string) bool) ([]describe.Neighbour, error) {
	m := e.method(methodName)
	if to.Column == nil {
		to.Vector = m.index.Vector(to.ID)
	}
	if len(to.Vector) == 0 {
		return nil, nil
	}
	comparer, err := m.comparer(ctx)
	if err != nil {
		return nil, err
	}
	size := k
	if comparer != nil {
		size = max(shortlist, k*3/2)
	}
	return m.rank(ctx, to, m.index.Nearest(to.Vector, size, func(id string) bool { return id != to.ID && keep(id) }), k)
}

// Measures reports whether any stream has a vector by this method.
func (e *Enricher) Measures(methodName string) bool { return e.method(methodName).index.Len() > 0 }

// comparer is the analyzer that re-ranks this method's matches, if there is one.
func (m *method) comparer(ctx context.Context) (*analyzers.Analyzer, error) {
	analyzer := m.Analyzers.Get(m.name)
	if analyzer == nil || analyzer.Disabled {
		return nil, nil
	}
	if info, err := analyzer.Info(ctx); err != nil || !info.Compares {
		return nil, err
	}
	return analyzer, nil
}

// rank turns matches by vector into the k best neighbours.
func (m *method) rank(ctx context.Context, to Subject, matches []similar.Match, k int) ([]describe.Neighbour, error) {
	var nearest []describe.Neighbour
	var others []*sdk.Other
	for _, match := range matches {
		if _, ok := m.Archive.Stream(match.ID); ok {
			d := float64(match.Distance)
			nearest = append(nearest, describe.Neighbour{ID: match.ID, Distance: d, Weight: 1 / (1 + d)})
			others = append(others, &sdk.Other{Stream: sdk.Stream{ID: match.ID}, Vector: match.Vector})
		}
	}
	if len(nearest) == 0 {
		return nil, nil
	}
	comparer, err := m.comparer(ctx)
	if err != nil {
		return nil, err
	}
	if comparer != nil {
		weights, err := m.compare(ctx, comparer, to, others)
		if err != nil {
			return nil, err
		}
		for i, w := range weights {
			nearest[i].Weight, nearest[i].Distance = w, 1-w
		}
	}
	slices.SortStableFunc(nearest, func(a, b describe.Neighbour) int { return cmp.Compare(b.Weight, a.Weight) })
	nearest = nearest[:min(k, len(nearest))]
	for i, n := range nearest {
		nearest[i].Weight, nearest[i].Distance = math.Round(n.Weight*1e6)/1e6, describe.Round(n.Distance)
	}
	return nearest, nil
}

func (m *method) compare(ctx context.Context, comparer *analyzers.Analyzer, to Subject, others []*sdk.Other) ([]float64, error) {
	req := &sdk.CompareRequest{Env: m.Env(comparer)}
	if to.Column != nil {
		req.Stream, req.Series = to.Column.Stream, to.Column.Series
	} else {
		st, ok := m.Archive.Stream(to.ID)
		if !ok {
			return nil, nil
		}
		var err error
		req.Stream = m.Describe(st)
		if req.Series, err = m.Series(ctx, st); err != nil {
			return nil, err
		}
	}
	for _, other := range others {
		detail, err := results.Details.Get(ctx, m.Engine, results.Key(m.name, other.Stream.ID))
		if err != nil {
			return nil, err
		}
		if st, ok := m.Archive.Stream(other.Stream.ID); ok && detail != nil {
			other.Stream, other.Model = m.Describe(st), detail.Model
		}
		req.Others = append(req.Others, *other)
	}
	return comparer.Process.Compare(ctx, req)
}
