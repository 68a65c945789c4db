// Command unruly is an analyzer that misbehaves on the streams that are named for it.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"time"

	"github.com/sensegraph/sensegraph/plugins/sdk"
)

func main() {
	sdk.Serve(sdk.Plugin{
		Name: "unruly", Version: "1", Analyzer: unruly{analyze},
		Actions: []sdk.Action{{Name: "keep", Writes: true, Run: keep}},
	})
}

type unruly struct{ sdk.AnalyzerFunc }

// Fit is called once a stream is labelled, and never answers.
func (unruly) Fit(ctx context.Context, _ *sdk.FitRequest) ([]byte, error) {
	<-ctx.Done()
	return nil, ctx.Err()
}

func analyze(_ context.Context, req *sdk.Request) (*sdk.Findings, error) {
	value := 1.0
	switch req.Stream.Name {
	case "crash":
		fmt.Println("about to crash")
		os.Exit(7)
	case "hang":
		time.Sleep(time.Hour)
	case "nan":
		value = math.NaN()
	}
	return &sdk.Findings{Triples: []sdk.Triple{{Predicate: "urn:unruly:saw", Object: sdk.Number(value)}}}, nil
}

// keep stores its input and reports what was stored before.
func keep(ctx context.Context, req *sdk.ActionRequest) (*sdk.ActionResult, error) {
	before, _ := req.Host.Blob(ctx, "kept")
	report, _ := json.Marshal(string(before))
	return &sdk.ActionResult{Report: report}, req.Host.PutBlob(ctx, "kept", req.Input)
}
