// Package conformance checks that an analyzer copes with what a server will send it. The built-in analyzers pass it.
package conformance

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sensegraph/sensegraph/plugins/host"
	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/sdk/protocol"
	"github.com/sensegraph/sensegraph/plugins/sdk/sdktest"
)

// Result is the outcome of one check.
type Result struct {
	Check  string `json:"check"`
	Passed bool   `json:"passed"`
	// Problem, Advice and Log say what went wrong, what usually causes it, and what the plugin last printed.
	Problem string   `json:"problem,omitempty"`
	Advice  string   `json:"advice,omitempty"`
	Log     []string `json:"log,omitempty"`
}

// suite is one run of the checks.
type suite struct {
	ctx     context.Context
	spec    host.Spec
	process *host.Process
	host    *sdktest.Host
	env     sdk.Env
	report  func(Result)
	failed  bool
	// found holds the findings for each sample that gave any, in order.
	found []sdk.Other
}

// Run starts the plugin, reports each check as it ends, and says whether all passed. It touches no stored data.
// The plugin has spec.Patience, by default ten seconds, to start and to give up a cancelled call.
func Run(ctx context.Context, spec host.Spec, settings sdk.Values, report func(Result)) bool {
	if spec.Patience == 0 {
		spec.Patience = 10 * time.Second
	}
	s := &suite{ctx: ctx, spec: spec, process: host.New(spec), host: sdktest.NewHost(), report: report}
	defer func() { s.process.Close() }()
	s.env = sdk.Env{Host: s.host, Settings: settings}

	info, err := s.process.Info(ctx)
	if err == nil {
		_, err = settings.Resolve(info.Settings)
	}
	if s.record("start", "The file must be executable, and its main must call sdk.Serve or print the handshake line.", err); err != nil {
		return false
	}
	samples, long := shortSamples(), longSample()
	for _, sample := range samples {
		s.record(sample.name, sample.advice, s.analyze(sample))
	}
	began := time.Now()
	s.record(long.name, long.advice, s.analyze(long))
	s.record("cancellation", "Look at ctx (call.cancelled() in Python) in long loops, and return once it has ended.", s.cancel(long, time.Since(began)))
	s.record("vector length", "Give every stream a vector of the same length, or none.", s.vectorLengths())
	s.record("concurrent calls", "Analyze is called for several streams at once: guard what they share.", s.concurrent())
	if info.Compares {
		s.record("compare", "Return one weight from 0 to 1 for each other stream, whatever their readings.", s.compare(samples))
	}
	for _, action := range info.Actions {
		if !action.Admin { // those read files and contact other hosts
			s.record("action "+action.Name, "Refuse what the action cannot do with sdk.Invalid or sdk.TooLittleData.", s.act(action, samples))
		}
	}
	if info.Fits {
		s.record("fit", "Pass over examples that are too short, and analyze any stream with the model.", s.fit(samples))
	}
	s.record("exit with the host", "Exit when standard input closes, as sdk.Serve does.", s.orphan())
	return !s.failed
}

func (s *suite) record(check, advice string, err error) {
	if err == nil {
		s.report(Result{Check: check, Passed: true})
		return
	}
	const shownLines = 30
	log := s.process.Status().Log
	s.failed = true
	s.report(Result{Check: check, Problem: err.Error(), Advice: advice, Log: log[max(0, len(log)-shownLines):]})
	// A new process keeps one failure's log and back-off out of the next check.
	s.process.Close()
	s.process = host.New(s.spec)
}

// unless is nil if err is one of the ways to decline.
func unless(err error, declines ...error) error {
	if slices.ContainsFunc(declines, func(decline error) bool { return errors.Is(err, decline) }) {
		return nil
	}
	return err
}

func (s *suite) add(sample sample) sdk.Stream {
	return s.host.Add(sdk.Stream{ID: sample.name, Revision: "1", Name: "Temp °C", Station: "station"}, sample.series)
}

func (s *suite) analyze(sample sample) error {
	stream := s.add(sample)
	findings, err := s.process.Analyze(s.ctx, &sdk.Request{Env: s.env, Stream: stream, Series: sample.series})
	if err == nil {
		s.found = append(s.found, sdk.Other{Stream: stream, Vector: findings.Vector, Model: findings.Model})
	}
	return unless(err, sdk.ErrTooLittleData)
}

// cancel withdraws a call part of the way through.
func (s *suite) cancel(sample sample, takes time.Duration) error {
	if _, err := s.process.Info(s.ctx); err != nil {
		return err
	}
	// Late enough that, even on a busy machine, the readings have arrived and the work has begun.
	ctx, cancel := context.WithTimeout(s.ctx, min(takes*3/4, 10*time.Second))
	defer cancel()
	_, _ = s.process.Analyze(ctx, &sdk.Request{Env: s.env, Stream: s.add(sample), Series: sample.series})
	for s.process.Status().Calls > 0 && s.ctx.Err() == nil {
		time.Sleep(10 * time.Millisecond)
	}
	if status := s.process.Status(); status.State != host.Running {
		return errors.New(status.LastError)
	}
	return s.ctx.Err()
}

func (s *suite) vectorLengths() error {
	with := slices.DeleteFunc(slices.Clone(s.found), func(o sdk.Other) bool { return len(o.Vector) == 0 })
	for _, o := range with {
		if len(o.Vector) != len(with[0].Vector) {
			return fmt.Errorf("%d elements for the %s, but %d for the %s", len(with[0].Vector), with[0].Stream.ID, len(o.Vector), o.Stream.ID)
		}
	}
	return nil
}

func (s *suite) concurrent() error {
	var group errgroup.Group
	for seed := range uint64(8) {
		series := ordinary(10 + seed)
		stream := s.host.Add(sdk.Stream{}, series)
		group.Go(func() error {
			_, err := s.process.Analyze(s.ctx, &sdk.Request{Env: s.env, Stream: stream, Series: series})
			return unless(err, sdk.ErrTooLittleData)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	// The host tries calls again, one at a time, after a crash.
	if status := s.process.Status(); status.State != host.Running || status.Restarts > 0 {
		return errors.New(status.LastError)
	}
	return nil
}

// each runs try on every sample, and names the first that fails.
func each(samples []sample, try func(sample) error) error {
	for _, sample := range samples {
		if err := try(sample); err != nil {
			return fmt.Errorf("%s: %w", sample.name, err)
		}
	}
	return nil
}

func (s *suite) compare(samples []sample) error {
	return each(samples, func(sample sample) error {
		_, err := s.process.Compare(s.ctx, &sdk.CompareRequest{Env: s.env, Stream: s.add(sample), Series: sample.series, Others: s.found})
		return unless(err, sdk.ErrTooLittleData)
	})
}

func (s *suite) act(action sdk.ActionInfo, samples []sample) error {
	return each(samples, func(sample sample) error {
		_, err := s.process.Act(s.ctx, action.Name, &sdk.ActionRequest{Env: s.env, Streams: []sdk.Stream{s.add(sample)}})
		return unless(err, sdk.ErrTooLittleData, sdk.ErrInvalid, sdk.ErrNotFound)
	})
}

func (s *suite) fit(samples []sample) error {
	req := &sdk.FitRequest{Env: s.env}
	for i, sample := range samples {
		stream := s.add(sample)
		stream.Label = []string{"air_temperature", "soil_temperature"}[i%2]
		req.Examples = append(req.Examples, sdk.Example{Stream: stream, Group: fmt.Sprint("network-", i%3)})
	}
	model, err := s.process.Fit(s.ctx, req)
	if err != nil {
		return unless(err, sdk.ErrTooLittleData)
	}
	s.env.Model = s.host.AddModel(model)
	return each(samples, s.analyze)
}

// orphan starts the plugin with its standard input already closed, as it is once the host has died.
func (s *suite) orphan() error {
	dir, err := os.MkdirTemp("", "plugin")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	ctx, cancel := context.WithTimeout(s.ctx, s.spec.Patience)
	defer cancel()
	cmd, handshake := exec.CommandContext(ctx, s.spec.Path, s.spec.Args...), protocol.Handshake()
	cmd.Env = append(s.spec.Environ(), handshake.MagicCookieKey+"="+handshake.MagicCookieValue, "PLUGIN_UNIX_SOCKET_DIR="+dir)
	if _ = cmd.Run(); ctx.Err() != nil {
		return fmt.Errorf("it was still running %v after its standard input closed", s.spec.Patience)
	}
	return nil
}
