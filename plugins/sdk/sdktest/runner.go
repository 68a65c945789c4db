package sdktest

import (
	"context"
	"fmt"
	"time"

	"github.com/sensegraph/sensegraph/plugins/sdk"
)

// Runner calls a plugin as the host would: it fills in defaults and refuses the answers that the host refuses.
type Runner struct {
	*Host
	Plugin sdk.Plugin
	// Settings override the plugin's defaults.
	Settings sdk.Values
	// Model is the key of the model in use. [Runner.Fit] sets it.
	Model string
}

// New returns a runner with an empty host.
func New(p sdk.Plugin) *Runner { return &Runner{Host: NewHost(), Plugin: p} }

func (r *Runner) env() (sdk.Env, error) {
	if err := r.Plugin.Validate(); err != nil {
		return sdk.Env{}, err
	}
	settings, err := r.Settings.Resolve(r.Plugin.Settings)
	return sdk.Env{Host: r.Host, Settings: settings, Model: r.Model}, err
}

// Analyze adds a stream to the host and analyzes it.
func (r *Runner) Analyze(ctx context.Context, stream sdk.Stream, series sdk.Series) (*sdk.Findings, error) {
	env, err := r.env()
	if err != nil {
		return nil, err
	}
	findings, err := r.Plugin.Analyzer.Analyze(ctx, &sdk.Request{Env: env, Stream: r.Add(stream, series), Series: series})
	if err != nil {
		return nil, err
	}
	if findings == nil {
		findings = &sdk.Findings{}
	}
	return findings, findings.Validate()
}

// Fit learns from streams that were added to the host. Later calls use the model.
func (r *Runner) Fit(ctx context.Context, examples []sdk.Example) ([]byte, error) {
	env, err := r.env()
	if err != nil {
		return nil, err
	}
	fitter, ok := r.Plugin.Analyzer.(sdk.Fitter)
	if !ok {
		return nil, fmt.Errorf("%s is not a Fitter", r.Plugin.Name)
	}
	model, err := fitter.Fit(ctx, &sdk.FitRequest{Env: env, Examples: examples})
	if err == nil {
		r.Model = r.AddModel(model)
	}
	return model, err
}

// Compare weighs a stream against others.
func (r *Runner) Compare(ctx context.Context, stream sdk.Stream, series sdk.Series, others []sdk.Other) ([]float64, error) {
	env, err := r.env()
	if err != nil {
		return nil, err
	}
	comparer, ok := r.Plugin.Analyzer.(sdk.Comparer)
	if !ok {
		return nil, fmt.Errorf("%s is not a Comparer", r.Plugin.Name)
	}
	req := &sdk.CompareRequest{Env: env, Stream: r.Add(stream, series), Series: series, Others: others}
	weights, err := comparer.Compare(ctx, req)
	if err != nil {
		return nil, err
	}
	return weights, req.ValidateWeights(weights)
}

// Act runs an action on streams that were added to the host. It fills in req.Env.
func (r *Runner) Act(ctx context.Context, name string, req sdk.ActionRequest) (*sdk.ActionResult, error) {
	info, err := r.Plugin.Info().Action(name)
	if err != nil {
		return nil, err
	}
	if req.Env, err = r.env(); err != nil {
		return nil, err
	}
	if err := info.Prepare(&req); err != nil {
		return nil, err
	}
	action, _ := r.Plugin.Action(name)
	result, err := action.Run(ctx, &req)
	if err != nil {
		return nil, err
	}
	if result == nil {
		result = &sdk.ActionResult{}
	}
	return result, result.Validate()
}

// Series makes n readings, step apart from the start of 2024 in UTC. The value of reading i is value(i).
func Series(n int, step time.Duration, value func(i int) float64) sdk.Series {
	start := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC).UnixNano()
	s := sdk.Series{Times: make([]int64, n), Values: make([]float64, n)}
	for i := range n {
		s.Times[i], s.Values[i] = start+int64(i)*int64(step), value(i)
	}
	return s
}
