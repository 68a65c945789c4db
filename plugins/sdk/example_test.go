package sdk_test

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/sdk/sdktest"
)

// An analyzer states a fact about each stream. A real one's main would end with sdk.Serve(plugin).
func Example() {
	plugin := sdk.Plugin{
		Name: "peak", Version: "1",
		Analyzer: sdk.AnalyzerFunc(func(_ context.Context, req *sdk.Request) (*sdk.Findings, error) {
			if req.Series.Len() == 0 {
				return nil, sdk.TooLittleData("one reading is needed")
			}
			peak := sdk.Triple{Predicate: "https://example.org/peak", Object: sdk.Number(slices.Max(req.Series.Values))}
			return &sdk.Findings{Triples: []sdk.Triple{peak}}, nil
		}),
	}

	ramp := sdktest.Series(24, time.Hour, func(i int) float64 { return float64(i) })
	findings, _ := sdktest.New(plugin).Analyze(context.Background(), sdk.Stream{}, ramp)
	fmt.Println(findings.Triples[0].Predicate, findings.Triples[0].Object.Value)
	// Output: https://example.org/peak 23
}

func ExampleAction() {
	scale := sdk.Action{
		Name: "scale", NeedsStream: true,
		Params: []sdk.Param{{Name: "by", Default: "10"}},
		Run: func(ctx context.Context, req *sdk.ActionRequest) (*sdk.ActionResult, error) {
			params := req.Params.Read()
			by := params.Float("by", -1000, 1000)
			if err := params.Err(); err != nil {
				return nil, err
			}
			series, err := req.Host.Readings(ctx, req.Streams[0].ID)
			for i := range series.Values {
				series.Values[i] *= by
			}
			return &sdk.ActionResult{Series: series}, err
		},
	}
	nothing := sdk.AnalyzerFunc(func(context.Context, *sdk.Request) (*sdk.Findings, error) { return nil, nil })

	runner := sdktest.New(sdk.Plugin{Name: "units", Version: "1", Analyzer: nothing, Actions: []sdk.Action{scale}})
	stream := runner.Add(sdk.Stream{}, sdktest.Series(3, time.Hour, func(i int) float64 { return float64(i) }))
	result, _ := runner.Act(context.Background(), "scale", sdk.ActionRequest{Streams: []sdk.Stream{stream}})
	fmt.Println(result.Series.Values)
	// Output: [0 10 20]
}

func ExampleValues_Read() {
	r := sdk.Values{"window": "1.5d", "order": "many"}.Read()
	fmt.Println(r.Duration("window"), r.Int("order", 1, 5))
	fmt.Println(r.Err())
	// Output:
	// 36h0m0s 0
	// invalid request: order is "many", but must be a whole number from 1 to 5
}

// lastLabel learns the label of the last example, and offers it for every stream.
type lastLabel struct{ models sdk.ModelCache[string] }

func (*lastLabel) Fit(_ context.Context, req *sdk.FitRequest) ([]byte, error) {
	if len(req.Examples) == 0 {
		return nil, sdk.TooLittleData("one labelled stream is needed")
	}
	return []byte(req.Examples[len(req.Examples)-1].Stream.Label), nil
}

func (l *lastLabel) Analyze(ctx context.Context, req *sdk.Request) (*sdk.Findings, error) {
	label, err := l.models.Get(ctx, req.Env, func(data []byte) (string, error) { return string(data), nil })
	if label == "" {
		return nil, err
	}
	return &sdk.Findings{Candidates: []sdk.Candidate{{Property: label, Confidence: 0.1}}}, nil
}

func ExampleFitter() {
	ctx, runner := context.Background(), sdktest.New(sdk.Plugin{Name: "last-label", Version: "1", Analyzer: new(lastLabel)})
	_, _ = runner.Fit(ctx, []sdk.Example{{Stream: sdk.Stream{Label: "wind_speed"}}})
	findings, _ := runner.Analyze(ctx, sdk.Stream{}, sdk.Series{})
	fmt.Println(findings.Candidates[0].Property)
	// Output: wind_speed
}
