// Package markov is the analyzer that models how a stream moves over its period. It finds the period, rates
// how alike streams behave, marks improbable spans, and generates new readings.
//
// It starts from the grid model of Jesus, Antunes, Gomes and Aguiar, "Extracting Knowledge from Stream
// Behavioural Patterns" (IoTBDS 2017), which method=paper selects.
package markov

import (
	"context"
	"encoding/json"

	"github.com/sensegraph/sensegraph/ontology"
	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/series"
)

// auto is the value of a parameter that the analyzer is to choose.
const auto = "auto"

// Plugin describes the analyzer.
func Plugin() sdk.Plugin {
	withGrid := func(params ...sdk.Param) []sdk.Param {
		return append([]sdk.Param{
			{Name: "period", Default: auto, Description: "a duration, or auto, daily, weekly, tidal or none"},
			{Name: "step", Default: auto, Description: "time between values (Δx)"},
			{Name: "dy", Default: auto, Description: "height of the grid's cells (Δy), in the stream's unit"},
		}, params...)
	}
	pool := sdk.Param{Name: "pool", Default: "false", Description: "allow one model of all of a station's columns"}
	return sdk.Plugin{
		Name:        "markov",
		Version:     "1",
		Description: "Models how a stream moves over its period: similarity, faults and synthetic readings",
		Settings: []sdk.Param{
			{Name: "method", Default: "default", Description: "how streams are compared: default, or paper for the mean transition probability"},
		},
		Analyzer: new(analyzer),
		Actions: []sdk.Action{
			{
				Name: "generate", Description: "Make synthetic readings that behave like the streams", NeedsStream: true, Run: generate,
				Params: withGrid(pool,
					sdk.Param{Name: "periods", Default: "1", Description: "how many periods to make"},
					sdk.Param{Name: "independent", Default: "false", Description: "draw each period on its own"},
					sdk.Param{Name: "seed", Default: "1", Description: "the same seed gives the same readings"},
					sdk.Param{Name: "method", Default: "default", Description: "default, or paper to walk the grid"},
				),
			},
			{
				Name: "model", Description: "Show the streams' grid and typical period", NeedsStream: true, Run: model,
				Params: withGrid(pool, sdk.Param{Name: "cells", Default: "false", Description: "add each cell's transitions, histogram and statistics"}),
			},
			{Name: "score", Description: "Rate the first stream against a model of each of the others", NeedsStream: true, Run: score, Params: withGrid()},
		},
	}
}

func isPaper(r *sdk.ValueReader) bool { return r.OneOf("method", "default", "paper") == "paper" }

type analyzer struct{ libraries sdk.ModelCache[library] }

// report is what the findings say in JSON.
type report struct {
	Rhythm        string  `json:"rhythm"`
	PeriodSeconds float64 `json:"period_seconds,omitempty"`
	Strength      float64 `json:"strength,omitempty"`
	Transitions   int     `json:"transitions"`
	Improbable    int     `json:"improbable_periods"`
}

// Analyze profiles one stream.
func (a *analyzer) Analyze(ctx context.Context, req *sdk.Request) (*sdk.Findings, error) {
	l, err := a.libraries.Get(ctx, req.Env, decodeLibrary)
	if err != nil {
		return nil, err
	}
	p, err := newProfile(req.Series, commonStep(req.Series))
	if err != nil {
		return nil, err
	}
	f := &sdk.Findings{Vector: p.vector()}
	f.Candidates = l.candidates(f.Vector)
	if req.IdentifyOnly {
		return f, nil
	}
	if f.Model, err = p.encode(req.Series); err != nil {
		return nil, err
	}
	f.Periods = findFaults(req.Series)
	found := p.period()
	r := report{rhythmName(found.period), seconds(found.period), series.Significant(found.strength, 2), p.transitions, len(f.Periods)}
	f.Triples = []sdk.Triple{{Predicate: ontology.SG + "rhythm", Object: sdk.Text(r.Rhythm)}}
	if found.period != 0 {
		f.Triples = append(f.Triples,
			sdk.Triple{Predicate: ontology.SG + "periodSeconds", Object: sdk.Number(r.PeriodSeconds)},
			sdk.Triple{Predicate: ontology.SG + "rhythmStrength", Object: sdk.Number(r.Strength)})
	}
	f.Report, err = json.Marshal(r)
	return f, err
}
