package host_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sensegraph/sensegraph/plugins/host"
	"github.com/sensegraph/sensegraph/plugins/sdk"
)

// patience is short enough to wait out, and long enough for a busy machine to start a process.
const patience = 4 * time.Second

func wantWorking(t *testing.T, p *host.Process) {
	t.Helper()
	if f, err := p.Analyze(t.Context(), &sdk.Request{Series: wave(3)}); err != nil || f.Vector[0] != 3 {
		t.Fatalf("the plugin does not work: %v, %v", f, err)
	}
}

func TestCrashIsReportedAndProcessRestarts(t *testing.T) {
	t.Parallel()
	p := start(t, spec("plugin"))
	_, err := p.Analyze(t.Context(), named("crash"))
	wantError(t, err, host.ErrCrashed, "exit status 7")
	if s := p.Status(); s.State != host.Failed || !slices.Contains(s.Log, "last words") || !strings.Contains(s.LastError, "exit status 7") {
		t.Errorf("status = %+v", s)
	}
	wantWorking(t, p)
	if s := p.Status(); s.State != host.Running || s.Restarts != 1 {
		t.Errorf("status = %+v", s)
	}
}

// gate is a host whose first Blob call waits until it is let through.
type gate struct {
	sdk.Host
	entered, open chan struct{}
}

func (g gate) Blob(context.Context, string) ([]byte, error) {
	select {
	case g.entered <- struct{}{}:
		<-g.open
	case <-g.open:
	}
	return nil, nil
}

func TestPoisonousStreamDoesNotFailItsNeighbour(t *testing.T) {
	t.Parallel()
	p := start(t, spec("plugin"))
	g := gate{entered: make(chan struct{}), open: make(chan struct{})}
	neighbour := make(chan error)
	go func() {
		req := named("ask")
		req.Host = g
		_, err := p.Analyze(t.Context(), req)
		neighbour <- err
	}()
	<-g.entered
	_, err := p.Analyze(t.Context(), named("crash"))
	close(g.open)
	if err := <-neighbour; err != nil {
		t.Errorf("the neighbour failed: %v", err)
	}
	wantError(t, err, host.ErrCrashed, "exit status 7")
}

func TestCrashLoopBacksOff(t *testing.T) {
	t.Parallel()
	p := start(t, spec("plugin"))
	var err error
	for i := 0; i < 20 && !errors.Is(err, host.ErrUnavailable); i++ {
		_, err = p.Analyze(t.Context(), named("crash"))
	}
	wantError(t, err, host.ErrUnavailable, "exit status 7")
	eventually(t, "it is tried again", func() bool {
		_, err := p.Analyze(t.Context(), named(""))
		return err == nil
	})
}

func TestHungCallTimesOut(t *testing.T) {
	t.Parallel()
	s := spec("plugin")
	s.Timeout = 2 * time.Second
	p := start(t, s)
	_, err := p.Analyze(t.Context(), named("hang"))
	wantError(t, err, host.ErrTimeout, "2s")
	wantWorking(t, p)
}

func TestCancellation(t *testing.T) {
	t.Parallel()
	s := spec("plugin")
	s.Patience = patience
	p := start(t, s)
	wantWorking(t, p)
	for _, c := range []struct {
		name string
		want host.State
	}{{"wait", host.Running}, {"hang", host.Failed}} {
		ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
		_, err := p.Analyze(ctx, named(c.name))
		cancel()
		wantError(t, err, context.DeadlineExceeded, "")
		eventually(t, "the plugin stops working", func() bool { return p.Status().Calls == 0 })
		if s := p.Status(); s.State != c.want {
			t.Errorf("%s: status = %+v", c.name, s)
		}
	}
	wantWorking(t, p)
}

func TestFloodedOutputKeepsOnlyTheLastLines(t *testing.T) {
	t.Parallel()
	p := start(t, spec("plugin"))
	if _, err := p.Analyze(t.Context(), named("flood")); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the last line shows", func() bool { return slices.Contains(p.Status().Log, "the end") })
	if log := strings.Join(p.Status().Log, "\n"); len(log) > 50_000 || strings.Contains(log, "\x1b") {
		t.Errorf("the log has %d bytes, or control characters", len(log))
	}
}

func TestBadFindingsAreRefused(t *testing.T) {
	t.Parallel()
	p := start(t, spec("plugin"))
	for reason := range badFindings() {
		_, err := p.Analyze(t.Context(), named(reason))
		wantError(t, err, host.ErrBadOutput, reason)
	}
	wantWorking(t, p)
}

func TestFailedStartsAreExplained(t *testing.T) {
	t.Parallel()
	silent := spec("silent")
	silent.Patience = time.Second
	for reason, s := range map[string]host.Spec{
		"Plugin version: 99": spec("wrong-version"),
		"(exit status 3); it last printed: no module named numpy": spec("broken"),
		"ended without serving":                                   spec("no-plugin"),
		"did not start within 1s":                                 silent,
		"absent":                                                  {Path: filepath.Join(t.TempDir(), "absent")},
	} {
		p := start(t, s)
		_, err := p.Info(t.Context())
		wantError(t, err, host.ErrUnavailable, reason)
		if s := p.Status(); s.State != host.Failed {
			t.Errorf("status = %+v", s)
		}
	}
}

func TestChecksumIsCheckedAtEveryStart(t *testing.T) {
	t.Parallel()
	s := spec("plugin")
	program, err := os.ReadFile(s.Path)
	if err != nil {
		t.Fatal(err)
	}
	s.SHA256, _ = host.Checksum(s.Path)
	p := start(t, s)
	_, _ = p.Analyze(t.Context(), named("crash"))
	wantWorking(t, p)

	s.Path = filepath.Join(t.TempDir(), "changed")
	if err := os.WriteFile(s.Path, append(program, 0), 0o700); err != nil {
		t.Fatal(err)
	}
	_, err = start(t, s).Info(t.Context())
	wantError(t, err, host.ErrChanged, "add it again")
}

func TestPluginSeesNoToken(t *testing.T) {
	t.Setenv("SENSEGRAPH_TOKEN", "made-up-secret")
	f, err := start(t, spec("plugin")).Analyze(t.Context(), named("environment"))
	if err != nil || strings.Contains(string(f.Model), "made-up-secret") || !strings.Contains(string(f.Model), "PATH=") {
		t.Fatalf("the environment is wrong: %v", err)
	}
}

func TestCloseEndsCallsInFlight(t *testing.T) {
	t.Parallel()
	p := start(t, spec("plugin"))
	done := make(chan error)
	go func() {
		_, err := p.Analyze(t.Context(), named("hang"))
		done <- err
	}()
	eventually(t, "the call starts", func() bool { return p.Status().Calls == 1 })
	p.Close()
	wantError(t, <-done, host.ErrClosed, "")
	_, err := p.Info(t.Context())
	wantError(t, err, host.ErrClosed, "")
}
