// Command swing is a sensegraph analyzer that states how far a stream moves in a usual day.
package main

import (
	"context"
	"slices"
	"time"

	"github.com/sensegraph/sensegraph/plugins/sdk"
)

func main() {
	sdk.Serve(sdk.Plugin{Name: "swing", Version: "1", Analyzer: sdk.AnalyzerFunc(analyze)})
}

func analyze(_ context.Context, req *sdk.Request) (*sdk.Findings, error) {
	days := map[int64][]float64{}
	for i, t := range req.Series.Times {
		day := t / int64(24*time.Hour)
		days[day] = append(days[day], req.Series.Values[i])
	}
	if len(days) < 3 {
		return nil, sdk.TooLittleData("three days are needed")
	}
	var swings []float64
	for _, values := range days {
		swings = append(swings, slices.Max(values)-slices.Min(values))
	}
	slices.Sort(swings)
	return &sdk.Findings{Triples: []sdk.Triple{
		{Predicate: "https://example.org/dailySwing", Object: sdk.Number(swings[len(swings)/2])},
	}}, nil
}
