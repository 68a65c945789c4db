package conformance_test

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sensegraph/sensegraph/plugins/builtin"
	"github.com/sensegraph/sensegraph/plugins/conformance"
	"github.com/sensegraph/sensegraph/plugins/host"
	"github.com/sensegraph/sensegraph/plugins/sdk"
)

func TestMain(m *testing.M) {
	builtin.ServeIfAsked()
	if os.Getenv("CARELESS") != "" {
		sdk.Serve(sdk.Plugin{Name: "careless", Version: "1", Analyzer: sdk.AnalyzerFunc(careless)})
	}
	os.Exit(m.Run())
}

var longCalls int

// careless makes a first attempt's mistakes.
func careless(_ context.Context, req *sdk.Request) (*sdk.Findings, error) {
	values := req.Series.Values
	if len(values) > 1_000_000 {
		longCalls++
		time.Sleep([]time.Duration{2 * time.Second, time.Hour}[min(longCalls-1, 1)])
	}
	vector := []float32{float32(values[0] / (slices.Max(values) - slices.Min(values)))}
	if len(values) == 2 {
		vector = append(vector, 0)
	}
	return &sdk.Findings{Vector: vector}, nil
}

func wantConforming(t *testing.T, spec host.Spec) {
	t.Helper()
	spec.Patience = time.Minute
	conformance.Run(t.Context(), spec, nil, func(r conformance.Result) {
		if !r.Passed {
			t.Errorf("%s: %s\n%s", r.Check, r.Problem, strings.Join(r.Log, "\n"))
		}
	})
}

func TestBuiltInAnalyzersConform(t *testing.T) {
	for _, name := range builtin.Names() {
		t.Run(name, func(t *testing.T) { wantConforming(t, builtin.Spec(name)) })
	}
}

func TestEachFailureIsExplained(t *testing.T) {
	want := map[string]string{
		"empty series":    "panic: slices.Max: empty list",
		"one point":       "vector element 0 is +Inf",
		"constant series": "vector element 0 is +Inf",
		"cancellation":    "after a call was cancelled",
		"vector length":   "1 elements for the ordinary series, but 2 for the two points",
	}
	path, _ := os.Executable()
	spec := host.Spec{Path: path, Env: []string{"CARELESS=1"}, Patience: 4 * time.Second}
	passed := conformance.Run(t.Context(), spec, nil, func(r conformance.Result) {
		problem, fails := want[r.Check]
		if r.Passed == fails || !strings.Contains(r.Problem, problem) || fails && r.Advice == "" {
			t.Errorf("got %+v, want %q", r, problem)
		}
		delete(want, r.Check)
	})
	if passed || len(want) > 0 {
		t.Errorf("passed = %v; not run: %v", passed, want)
	}
}
