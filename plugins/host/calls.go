package host

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/sdk/protocol"
)

// Info is what a plugin says about itself.
type Info = sdk.Info

// Info starts the plugin if need be and returns its description.
func (p *Process) Info(ctx context.Context) (Info, error) {
	in, err := p.instance(ctx)
	if err != nil {
		return Info{}, err
	}
	return in.info, nil
}

// prepare starts the plugin and begins an operation with what every call carries.
func (p *Process) prepare(ctx context.Context, env sdk.Env) (*instance, *operation, error) {
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	in, err := p.instance(ctx)
	if err != nil {
		return nil, nil, err
	}
	settings, err := env.Settings.Resolve(in.info.Settings)
	if err != nil {
		return nil, nil, fmt.Errorf("settings of %s: %w", in.info.Name, err)
	}
	request := &protocol.Request{Settings: settings, Model: env.Model}
	return in, &operation{request: request, host: env.Host, timeout: p.spec.LongTimeout, repeatable: true}, nil
}

// Analyze returns the plugin's findings for one stream, with the candidates best first.
func (p *Process) Analyze(ctx context.Context, req *sdk.Request) (*sdk.Findings, error) {
	in, op, err := p.prepare(ctx, req.Env)
	if err != nil {
		return nil, err
	}
	op.request.Operation = &protocol.Request_Analyze{Analyze: &protocol.Analyze{Stream: encodeStream(req.Stream), IdentifyOnly: req.IdentifyOnly}}
	op.payload, op.timeout = encodeSeries(req.Series), p.spec.timeoutFor(req.Series.Len())
	m, err := p.run(ctx, in, op)
	if err != nil {
		return nil, err
	}
	findings := decodeFindings(m.frame.GetResult().GetFindings())
	if err := findings.Validate(); err != nil {
		return nil, p.refuse(err)
	}
	slices.SortStableFunc(findings.Candidates, func(a, b sdk.Candidate) int { return cmp.Compare(b.Confidence, a.Confidence) })
	return findings, nil
}

// Fit returns the model that the plugin learns from labelled streams.
func (p *Process) Fit(ctx context.Context, req *sdk.FitRequest) ([]byte, error) {
	in, op, err := p.prepare(ctx, req.Env)
	if err != nil {
		return nil, err
	}
	if !in.info.Fits {
		return nil, sdk.Invalid("%s does not learn from labels", in.info.Name)
	}
	op.request.Operation = &protocol.Request_Fit{Fit: &protocol.Fit{Examples: protocol.Map(req.Examples, encodeExample)}}
	m, err := p.run(ctx, in, op)
	return m.payload.Data, err
}

// Compare returns a weight from 0 to 1 for each of req.Others.
func (p *Process) Compare(ctx context.Context, req *sdk.CompareRequest) ([]float64, error) {
	in, op, err := p.prepare(ctx, req.Env)
	if err != nil {
		return nil, err
	}
	if !in.info.Compares {
		return nil, sdk.Invalid("%s does not compare streams", in.info.Name)
	}
	op.request.Operation = &protocol.Request_Compare{Compare: &protocol.Compare{Stream: encodeStream(req.Stream), Others: protocol.Map(req.Others, encodeOther)}}
	op.payload, op.timeout = encodeSeries(req.Series), p.spec.timeoutFor(req.Series.Len())
	m, err := p.run(ctx, in, op)
	if err != nil {
		return nil, err
	}
	weights := m.frame.GetResult().GetWeights()
	if err := req.ValidateWeights(weights); err != nil {
		return nil, p.refuse(err)
	}
	return weights, nil
}

// Act runs an action. The caller checks that the person may: see [sdk.ActionInfo].
// Only an action that declares that it writes can change blobs or ask for streams to be analyzed again.
func (p *Process) Act(ctx context.Context, name string, req *sdk.ActionRequest) (*sdk.ActionResult, error) {
	in, op, err := p.prepare(ctx, req.Env)
	if err != nil {
		return nil, err
	}
	action, err := in.info.Action(name)
	if err != nil {
		return nil, err
	}
	prepared := *req
	if err := action.Prepare(&prepared); err != nil {
		return nil, err
	}
	op.request.Operation = &protocol.Request_Act{Act: &protocol.Act{Name: name, Params: prepared.Params, Streams: protocol.Map(req.Streams, encodeStream)}}
	op.payload.Data, op.host, op.progress = req.Input, prepared.Host, prepared.Progress
	op.repeatable = !action.Writes && !action.Admin
	m, err := p.run(ctx, in, op)
	if err != nil {
		return nil, err
	}
	result := &sdk.ActionResult{
		Series:    sdk.Series{Times: m.payload.Times, Values: m.payload.Values},
		Report:    m.payload.Data,
		Reanalyze: m.frame.GetResult().GetReanalyze() && action.Writes,
	}
	if err := result.Validate(); err != nil {
		return nil, p.refuse(err)
	}
	return result, nil
}
