package app

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/server/analyzers"
	"github.com/sensegraph/sensegraph/server/enrich"
	"github.com/sensegraph/sensegraph/server/fault"
	"github.com/sensegraph/sensegraph/server/results"
)

// MaxSimilar is the most similar streams that one request may ask for.
const MaxSimilar = 1000

// SimilarOptions say how similar streams are sought.
type SimilarOptions struct {
	Method        string `form:"method" doc:"An analyzer's name, or combined (the default)"`
	Limit         int    `form:"limit" doc:"How many streams to give (default 5)"`
	Property      string `form:"property" doc:"Only streams known to measure this property"`
	SameProperty  bool   `form:"same_property" doc:"Only streams known to measure the same property"`
	OtherStations bool   `form:"other_stations" doc:"Only streams of other stations"`
}

// Neighbour is a stream that resembles another. Weight runs from 0 to 1, and higher is closer.
type Neighbour struct {
	Method   string  `json:"method"`
	Weight   float64 `json:"weight"`
	Distance float64 `json:"distance"`
	Stream
}

// Similar finds the streams most like a stored one, closest first.
func (a *App) Similar(ctx context.Context, ref string, opt SimilarOptions) ([]Neighbour, error) {
	st, err := a.Resolve(ref)
	if err != nil {
		return nil, err
	}
	e := a.entry(st)
	return a.nearest(ctx, enrich.Subject{ID: st.ID}, e.property, opt, func(other *entry) bool {
		return !opt.OtherStations || other.stream.Station != st.Station
	})
}

// ColumnMatches are the stored streams most like one column of a file.
type ColumnMatches struct {
	Column  string      `json:"column"`
	Similar []Neighbour `json:"similar"`
}

// SimilarToColumns finds the stored streams most like each column of a file, which is not stored.
func (a *App) SimilarToColumns(ctx context.Context, columns []analyzers.Column, opt SimilarOptions) ([]ColumnMatches, error) {
	matches := []ColumnMatches{}
	for _, column := range columns {
		found := map[string]*sdk.Findings{}
		for _, analyzer := range a.Analyzers.All() {
			if analyzer.Disabled {
				continue
			}
			req := &sdk.Request{Env: a.Services.Env(analyzer, columns...), Stream: column.Stream, Series: column.Series, IdentifyOnly: true}
			findings, err := analyzer.Process.Analyze(ctx, req)
			if err == nil {
				found[analyzer.Name] = findings
			} else if !errors.Is(err, sdk.ErrTooLittleData) && (analyzer.Builtin() || analyzer.Name == opt.Method) {
				return nil, analyzerFault(err)
			}
		}
		verdict := a.Services.Reference().Judge().Decide(column.Stream, found)
		found[results.Combined] = &sdk.Findings{Vector: verdict.Vector}
		subject := enrich.Subject{Column: &column, Vector: cmp.Or(found[cmp.Or(opt.Method, results.Combined)], &sdk.Findings{}).Vector}
		similar, err := a.nearest(ctx, subject, verdict.Property, opt, func(*entry) bool { return true })
		if err != nil {
			return nil, err
		}
		matches = append(matches, ColumnMatches{column.Stream.Name, similar})
	}
	return matches, nil
}

// Methods lists the ways in which similarity has been measured, the default first.
func (a *App) Methods() []string {
	methods := []string{results.Combined}
	e, err := a.Enricher()
	for _, analyzer := range a.Analyzers.All() {
		if err == nil && e.Measures(analyzer.Name) {
			methods = append(methods, analyzer.Name)
		}
	}
	return methods
}

func (a *App) nearest(ctx context.Context, to enrich.Subject, own string, opt SimilarOptions, keep func(*entry) bool) (found []Neighbour, err error) {
	method, property := cmp.Or(opt.Method, results.Combined), ""
	switch {
	case method != results.Combined && a.Analyzers.Get(method) == nil:
		err = fault.Invalid.Errorf("unknown method %q: use %s", method, strings.Join(a.Methods(), ", "))
	case opt.Limit < 0 || opt.Limit > MaxSimilar:
		err = fault.Invalid.Errorf("limit %d is not from 1 to %d", opt.Limit, MaxSimilar)
	case opt.SameProperty && own == "":
		err = fault.Invalid.Errorf("the stream's own property is not known: label it, or name a property")
	case opt.SameProperty:
		property = own
	case opt.Property != "":
		property, err = PropertyName(opt.Property)
	}
	if err != nil {
		return nil, err
	}
	enricher, err := a.Enricher()
	if err != nil {
		return nil, err
	}
	lookup := a.lookup()
	nearest, err := enricher.Similar(ctx, method, to, cmp.Or(opt.Limit, 5), func(id string) bool {
		e := lookup(id)
		return e != nil && (property == "" || e.property == property) && keep(e)
	})
	found = []Neighbour{}
	for _, n := range nearest {
		found = append(found, Neighbour{method, n.Weight, n.Distance, a.view(lookup(n.ID))})
	}
	return found, analyzerFault(err)
}
