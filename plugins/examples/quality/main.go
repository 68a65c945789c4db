// Command quality is a sensegraph analyzer that finds gaps, spikes and flat lines.
package main

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/sensegraph/sensegraph/plugins/sdk"
)

const vocabulary = "https://example.org/quality#"

func main() { sdk.Serve(plugin()) }

func plugin() sdk.Plugin {
	return sdk.Plugin{
		Name: "quality", Version: "1.0.0", Description: "Finds gaps, spikes and flat lines",
		Settings: []sdk.Param{
			{Name: "gap", Default: "3", Description: "A gap is longer than this many usual steps"},
			{Name: "spike", Default: "6", Description: "A spike leaves both neighbours by this many times a large step"},
			{Name: "flat", Default: "12h", Description: "A flat line lasts at least this long"},
		},
		Analyzer: sdk.AnalyzerFunc(analyze),
		Actions:  []sdk.Action{{Name: "clean", Description: "Returns a stream without its spikes and flat lines", NeedsStream: true, Run: clean}},
	}
}

func analyze(_ context.Context, req *sdk.Request) (*sdk.Findings, error) {
	faults, err := inspect(req.Series, req.Settings)
	if err != nil {
		return nil, err
	}
	findings := &sdk.Findings{}
	counts := map[string]int{}
	for _, kind := range []string{"gap", "spike", "flat"} {
		var affected int
		for _, f := range faults {
			if f.Kind == kind {
				counts[kind]++
				affected += f.readings
			}
		}
		findings.Triples = append(findings.Triples, sdk.Triple{Predicate: vocabulary + kind + "Count", Object: sdk.Integer(counts[kind])})
		// Streams that suffer from the same faults will be listed as similar.
		findings.Vector = append(findings.Vector, float32(affected)/float32(affected+req.Series.Len()))
	}
	// The counts cover every fault, but a badly broken sensor must not fill the graph.
	const listed = 200
	for i, f := range faults[:min(len(faults), listed)] {
		node := fmt.Sprint("_:fault", i)
		findings.Periods = append(findings.Periods, f.Period)
		findings.Triples = append(findings.Triples,
			sdk.Triple{Predicate: vocabulary + f.Kind, Object: sdk.Node(node)},
			sdk.Triple{Subject: node, Predicate: vocabulary + "from", Object: sdk.Time(f.From)},
			sdk.Triple{Subject: node, Predicate: vocabulary + "to", Object: sdk.Time(f.To)})
	}
	findings.Report, err = json.Marshal(counts)
	return findings, err
}

func clean(ctx context.Context, req *sdk.ActionRequest) (*sdk.ActionResult, error) {
	s, err := req.Host.Readings(ctx, req.Streams[0].ID)
	if err != nil {
		return nil, err
	}
	faults, err := inspect(s, req.Settings)
	if err != nil {
		return nil, err
	}
	bad := make([]bool, s.Len())
	for _, f := range faults {
		for i := f.first; i < f.end; i++ {
			bad[i] = true
		}
	}
	var kept sdk.Series
	for i := range bad {
		if !bad[i] {
			kept.Times, kept.Values = append(kept.Times, s.Times[i]), append(kept.Values, s.Values[i])
		}
	}
	return &sdk.ActionResult{Series: kept}, nil
}
