package conformance_test

import (
	"bytes"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sensegraph/sensegraph/internal/exampleplugins"
	"github.com/sensegraph/sensegraph/internal/shareddata"
	"github.com/sensegraph/sensegraph/plugins/host"
	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/sdk/sdktest"
)

func TestGoExamplesConform(t *testing.T) {
	for _, name := range []string{"swing", "quality"} {
		t.Run(name, func(t *testing.T) { wantConforming(t, host.Spec{Path: exampleplugins.Go(t, name)}) })
	}
}

func TestPythonExample(t *testing.T) {
	spec := host.Spec{Path: exampleplugins.Python(t, "rhythm")}
	wantConforming(t, spec)

	p, h := host.New(spec), sdktest.NewHost()
	defer p.Close()
	sun := sdktest.Series(24*4000, time.Hour, func(i int) float64 { return max(0, -700*math.Cos(float64(i%24)*math.Pi/12)) })
	f, err := p.Analyze(t.Context(), &sdk.Request{Series: sun})
	if err != nil || string(f.Report) != `{"strength": 1.0, "peak_hour": 12}` || len(f.Candidates) != 1 || len(f.Vector) != 24 {
		t.Fatalf("got %+v, %v", f, err)
	}
	req := &sdk.ActionRequest{Env: sdk.Env{Host: h}, Streams: []sdk.Stream{h.Add(sdk.Stream{}, sun)}}
	result, err := p.Act(t.Context(), "anomalies", req)
	if err != nil || !slices.Equal(result.Series.Times, sun.Times) || slices.Max(result.Series.Values) > 1e-9 {
		t.Fatalf("anomalies: %v", err)
	}
	req.Settings = sdk.Values{"days": "soon"}
	if _, err := p.Act(t.Context(), "anomalies", req); !errors.Is(err, sdk.ErrInvalid) {
		t.Errorf("a bad setting gave %v", err)
	}
	req.Streams[0].ID = "absent"
	if _, err := p.Act(t.Context(), "anomalies", req); !errors.Is(err, sdk.ErrNotFound) {
		t.Errorf("a missing stream gave %v", err)
	}
}

func TestPythonHelperLearnsComparesAndKeepsBlobs(t *testing.T) {
	script := exampleplugins.Python(t, "rhythm")
	example, _ := os.ReadFile(script)
	interpreter, _, _ := strings.Cut(string(example), "\n")
	learner, _ := os.ReadFile("testdata/learner.py")
	if err := os.WriteFile(script, []byte(interpreter+"\n"+string(learner)), 0o700); err != nil {
		t.Fatal(err)
	}
	ctx, p, h := t.Context(), host.New(host.Spec{Path: script}), sdktest.NewHost()
	defer p.Close()
	env := sdk.Env{Host: h}

	_ = h.PutBlob(ctx, "old", []byte("x"))
	input, progress := bytes.Repeat([]byte("1234567"), 1<<20), ""
	result, err := p.Act(ctx, "keep", &sdk.ActionRequest{Env: env, Input: input, Progress: func(s string) { progress = s }})
	if kept, _ := h.Blob(ctx, "new"); err != nil || string(result.Report) != `["new"]` || !bytes.Equal(kept, input) || progress != "keeping" {
		t.Fatalf("keep gave %+v, %v", result, err)
	}
	model, err := p.Fit(ctx, &sdk.FitRequest{Env: env, Examples: []sdk.Example{{Stream: h.Add(sdk.Stream{Name: "abc"}, sdk.Series{})}}})
	if err != nil {
		t.Fatal(err)
	}
	env.Model = h.AddModel(model)
	if f, err := p.Analyze(ctx, &sdk.Request{Env: env}); err != nil || string(f.Model) != "abc" {
		t.Fatalf("got %+v, %v", f, err)
	}
	if weights, err := p.Compare(ctx, &sdk.CompareRequest{Env: env, Others: []sdk.Other{{Model: model}}}); err != nil || weights[0] != 0.25 {
		t.Fatalf("got %v, %v", weights, err)
	}
}

func TestGuideShowsTheExampleAsItIs(t *testing.T) {
	root := shareddata.Root(t)
	guide, _ := os.ReadFile(filepath.Join(root, "docs", "plugins.md"))
	if source, err := os.ReadFile(filepath.Join(root, "plugins", "examples", "swing", "main.go")); err != nil || !strings.Contains(string(guide), string(source)) {
		t.Errorf("docs/plugins.md does not hold plugins/examples/swing/main.go: %v", err)
	}
}
