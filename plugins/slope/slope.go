// Package slope is the analyzer that tells what a stream measures from the distribution of its slopes.
//
// It fits a series with a fixed number of line segments a day, counts the segments' angles in sectors that hold
// equal shares of the training angles, and lets the labelled streams with the nearest histograms vote.
package slope

import (
	"context"
	"slices"

	"github.com/sensegraph/sensegraph/plugins/sdk"
)

const minPerDay, maxPerDay = 0.1, 86400

// Plugin describes the analyzer.
func Plugin() sdk.Plugin {
	a := new(analyzer)
	return sdk.Plugin{
		Name:        "slope",
		Version:     "1",
		Description: "Identifies and compares streams by the distribution of their slopes",
		Analyzer:    a,
		Settings: []sdk.Param{
			{Name: "method", Default: "slope", Description: "What is counted: slope, sax (levels of the standardized series) or sax-raw (levels as read)"},
			{Name: "voting", Default: "weighted", Description: "weighted (Hellinger distance; nearer streams count for more) or paper (Euclidean distance; equal votes)"},
			{Name: "neighbours", Default: "5", Description: "How many labelled streams vote"},
			{Name: "days", Default: "0", Description: "Look only at a stream's first days; 0 looks at all of it"},
			{Name: "segments", Default: "8", Description: "Segments a day; a model keeps the rate that it was trained with"},
			{Name: "sectors", Default: "32", Description: "Symbols in the alphabet, when training"},
		},
		Actions: []sdk.Action{{
			Name: "segments", Description: "Lists the line segments fitted to a stream", NeedsStream: true, Run: a.listSegments,
			Params: []sdk.Param{
				{Name: "from", Description: "First time; the start of the stream if not given"},
				{Name: "to", Description: "Last time; the end of the stream if not given"},
			},
		}},
	}
}

type analyzer struct{ models sdk.ModelCache[*model] }

type settings struct {
	method              int // index in methods
	paper               bool
	neighbours, sectors int
	days, perDay        float64
}

// prepare reads the settings and the model, which is nil if there is none.
func (a *analyzer) prepare(ctx context.Context, env sdk.Env) (settings, *model, error) {
	var names []string
	for _, m := range methods {
		names = append(names, m.name)
	}
	r := env.Settings.Read()
	set := settings{
		method:     slices.Index(names, r.OneOf("method", names...)),
		paper:      r.OneOf("voting", "weighted", "paper") == "paper",
		neighbours: r.Int("neighbours", 1, 100),
		sectors:    r.Int("sectors", 2, 256),
		days:       r.Float("days", 0, 100_000),
		perDay:     r.Float("segments", minPerDay, maxPerDay),
	}
	if r.Err() != nil {
		return set, nil, r.Err()
	}
	m, err := a.models.Get(ctx, env, decodeModel)
	if m != nil {
		set.perDay = m.PerDay
	}
	return set, m, err
}

// Analyze gives a vector and a report, and candidates if there is a model.
func (a *analyzer) Analyze(ctx context.Context, req *sdk.Request) (*sdk.Findings, error) {
	set, m, err := a.prepare(ctx, req.Env)
	if err != nil {
		return nil, err
	}
	o, err := trace(firstDays(req.Series, set.days), set.perDay, analyzedPoints)
	if err != nil {
		return nil, err
	}
	shares := fixedSectors().histogram(o.slopes())
	findings := &sdk.Findings{Vector: roots[float32](shares)}
	if m != nil {
		findings.Candidates = m.classify(o, set)
	}
	if !req.IdentifyOnly {
		findings.Report, err = report(o, shares, findings.Candidates)
	}
	return findings, err
}
