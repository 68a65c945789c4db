// Package sampling is the analyzer that saves a sensor's battery: it lets a gauge sleep while the level is calm,
// and still catch the peaks.
//
// The policy of Pellegrini, De Leone, Maponi and Ferretti, "Reducing Power Consumption in Hydrometric Level
// Sensor Networks using Support Vector Machines" (PECCS 2013), is selected by policy=paper.
package sampling

import (
	"context"
	"encoding/json"

	"github.com/sensegraph/sensegraph/ontology"
	"github.com/sensegraph/sensegraph/plugins/sdk"
)

// Name is the analyzer's name.
const Name = "sampling"

// MaxValue bounds the size of a reading, which keeps the arithmetic finite.
const MaxValue = 1e30

// Plugin describes the analyzer.
func Plugin() sdk.Plugin {
	until := sdk.Param{Name: "train-until", Description: "learn from the readings before this time (default: the first three quarters)"}
	search := sdk.Param{Name: "search", Default: "false", Description: "search a grid for the SVR's C, ν and γ instead of taking the paper's"}
	return sdk.Plugin{
		Name:        Name,
		Version:     "2",
		Description: "Finds how long a sensor may sleep and still catch its peaks",
		Settings: []sdk.Param{
			{Name: "max-peak-error", Default: "0.05", Description: "the greatest mean share of a peak's rise that a policy may miss"},
		},
		Analyzer: sdk.AnalyzerFunc(analyze),
		Actions: []sdk.Action{
			{
				Name: "replay", Description: "List the readings that a policy would have taken", NeedsStream: true, Run: runReplay,
				Params: []sdk.Param{
					until,
					{Name: "policy", Default: "default", Description: "default, paper or uniform"},
					{Name: "slow", Default: "2", Description: "the paper's and the uniform policy take one reading in this many"},
					search,
				},
			},
			{Name: "advise", Description: "Say whether a stream can be sampled less often", NeedsStream: true, Run: runAdvise},
			{Name: "export", Description: "Give the advised policy as numbers and as C", NeedsStream: true, Run: runExport},
			{Name: "forecast", Description: "Test the paper's SVR forecast of 6-hour means", NeedsStream: true, Run: runForecast, Params: []sdk.Param{until, search}},
			{
				Name: "next", Description: "Take the first stream's sample, say when to sample next, and wake the other streams if it rises",
				NeedsStream: true, Writes: true, Run: new(devices).next,
				Params: []sdk.Param{
					{Name: "time", Description: "when the sample was taken"},
					{Name: "value", Description: "what it read"},
					{Name: "step", Default: "15m", Description: "the device's full rate, used until the stream's readings show it"},
				},
			},
			{Name: "schedule", Description: "Say when a device is to sample next", NeedsStream: true, Run: runSchedule},
		},
	}
}

func errorLimit(settings sdk.Values) (float64, error) {
	r := settings.Read()
	limit := r.Float("max-peak-error", 0.0001, 1)
	return limit, r.Err()
}

func analyze(ctx context.Context, req *sdk.Request) (*sdk.Findings, error) {
	if req.IdentifyOnly {
		return &sdk.Findings{}, nil
	}
	limit, err := errorLimit(req.Settings)
	if err != nil {
		return nil, err
	}
	s, err := atFullRate(ctx, req.Host, req.Stream.ID, req.Series)
	if err != nil {
		return nil, err
	}
	advice, err := advise(ctx, s, limit)
	if err != nil {
		return nil, err
	}
	const node = "_:advice"
	f := &sdk.Findings{Triples: []sdk.Triple{{Predicate: ontology.SG + "samplingAdvice", Object: sdk.Node(node)}}}
	state := func(predicate string, object sdk.Object) {
		f.Triples = append(f.Triples, sdk.Triple{Subject: node, Predicate: predicate, Object: object})
	}
	state(ontology.RDF+"type", sdk.Node(ontology.SG+"SamplingAdvice"))
	state(ontology.RDFS+"comment", sdk.Text(advice.Advice))
	state(ontology.SG+"canBeSlowed", sdk.Bool(advice.Slow))
	if advice.Slow {
		state(ontology.SG+"maxSleepSeconds", sdk.Number(advice.Policy.MaxSleepSeconds))
		state(ontology.SG+"samplesSaved", sdk.Number(advice.Saved))
		state(ontology.SG+"peakError", sdk.Number(advice.PeakError))
		state(ontology.SG+"peaksTested", sdk.Integer(advice.Peaks))
	}
	f.Report, err = json.Marshal(advice)
	return f, err
}
