package host

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

const (
	firstBackoff = 25 * time.Millisecond
	maxBackoff   = 30 * time.Second
	// maxWait is the longest back-off that a call sits out. Past it calls fail at once, so that no queue is held up.
	maxWait = 500 * time.Millisecond
)

// Process is a supervised plugin. It starts on first use, and again after a failure. It is safe for concurrent use.
type Process struct {
	spec Spec
	log  tail
	ctx  context.Context
	end  context.CancelCauseFunc
	live sync.WaitGroup
	// alone admits one process at a time for calls that are tried again on their own.
	alone chan struct{}

	mu        sync.Mutex
	current   *start
	starts    int
	failures  int // in a row
	retryAt   time.Time
	lastError error
}

// start is one attempt to run the plugin. Its other fields are set when ready closes.
type start struct {
	ready chan struct{}
	in    *instance
	err   error
}

// State is what a plugin's process is doing.
type State string

// The states of a [Process].
const (
	Idle    State = "idle"    // it will start on next use
	Running State = "running" // it is starting, working or waiting for work
	Failed  State = "failed"  // it ended badly or could not start, and will be tried again on use
	Closed  State = "closed"
)

// Status is a view of a [Process] for operators.
type Status struct {
	State State `json:"state"`
	PID   int   `json:"pid,omitempty"`
	// Calls is how many calls the plugin is working on.
	Calls    int `json:"calls"`
	Restarts int `json:"restarts"`
	// Memory is resident bytes, where that can be measured.
	Memory int64 `json:"memory,omitempty"`
	// LastError is the latest failure, even if the plugin has recovered since.
	LastError string `json:"last_error,omitempty"`
	// Log holds the last lines that the plugin printed.
	Log []string `json:"log,omitempty"`
}

// New prepares a plugin without starting it.
func New(spec Spec) *Process {
	p := &Process{spec: spec.withDefaults(), alone: make(chan struct{}, 1)}
	p.ctx, p.end = context.WithCancelCause(context.Background())
	return p
}

// Close ends the process and waits until it is gone. Calls in flight fail with [ErrClosed].
func (p *Process) Close() error {
	p.mu.Lock()
	p.end(ErrClosed)
	p.mu.Unlock()
	p.live.Wait()
	return nil
}

// Status reports on the process. It neither starts it nor waits for it.
func (p *Process) Status() Status {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.noteExit()
	s := Status{State: Idle, Restarts: max(0, p.starts-1), Log: p.log.lines()}
	if p.lastError != nil {
		s.LastError = p.lastError.Error()
	}
	switch {
	case p.ctx.Err() != nil:
		s.State = Closed
	case p.current != nil:
		s.State = Running
		if in := p.current.in; in != nil {
			s.PID, s.Calls = in.child.livePID(), int(in.running.Load())
			s.Memory = residentMemory(s.PID, true)
		}
	case p.failures > 0:
		s.State = Failed
	}
	return s
}

// noteExit counts the end of the current process as a failure. The caller holds mu.
func (p *Process) noteExit() {
	if s := p.current; s != nil && s.in != nil && s.in.ctx.Err() != nil && p.ctx.Err() == nil {
		p.fail(context.Cause(s.in.ctx))
	}
}

// fail drops the current process and backs off. The caller holds mu.
func (p *Process) fail(err error) {
	p.current, p.lastError = nil, err
	p.retryAt = time.Now().Add(min(firstBackoff<<min(p.failures, 16), maxBackoff))
	p.failures++
}

// instance returns the running process, starting it if need be.
func (p *Process) instance(ctx context.Context) (*instance, error) {
	s, err := p.begin()
	if err != nil {
		return nil, err
	}
	select {
	case <-s.ready:
		return s.in, s.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (p *Process) begin() (*start, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ctx.Err() != nil {
		return nil, ErrClosed
	}
	if p.noteExit(); p.current != nil {
		return p.current, nil
	}
	wait := time.Until(p.retryAt)
	if wait > maxWait {
		return nil, fmt.Errorf("%w for %v: %w", ErrUnavailable, wait.Round(time.Second), p.lastError)
	}
	s := &start{ready: make(chan struct{})}
	p.current = s
	p.starts++
	p.live.Go(func() {
		time.Sleep(wait)
		in, err := launch(p.ctx, p.spec, &p.log)
		p.mu.Lock()
		if s.in = in; err != nil {
			s.err = p.unavailable(err)
			p.fail(err)
		}
		p.mu.Unlock()
		close(s.ready)
		if in != nil {
			<-in.gone
		}
	})
	return s, nil
}

// unavailable explains a failed start, with the plugin's last words: they usually name the cause.
func (p *Process) unavailable(err error) error {
	if p.ctx.Err() != nil {
		return ErrClosed
	}
	if lines := p.log.lines(); len(lines) > 0 && !errors.Is(err, ErrChanged) {
		return fmt.Errorf("%w: %w; it last printed: %s", ErrUnavailable, err, lines[len(lines)-1])
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}

// run carries out op on in. A call that goes down with others may be innocent, so it gets a second try alone.
func (p *Process) run(ctx context.Context, in *instance, op *operation) (message, error) {
	ticket, crowded := in.begun.Add(1), in.running.Load() > 0 || in.ctx.Err() != nil
	result, err := in.run(ctx, op)
	if errors.Is(err, ErrCrashed) && op.repeatable && (crowded || in.begun.Load() != ticket) {
		result, err = p.runAlone(ctx, op)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.noteExit()
	if ctx.Err() == nil && !errors.Is(err, ErrCrashed) && !errors.Is(err, ErrTimeout) && !errors.Is(err, ErrUnavailable) {
		p.failures, p.retryAt = 0, time.Time{}
	}
	return result, err
}

func (p *Process) runAlone(ctx context.Context, op *operation) (message, error) {
	select {
	case p.alone <- struct{}{}:
		defer func() { <-p.alone }()
	case <-ctx.Done():
		return message{}, ctx.Err()
	}
	p.mu.Lock()
	if p.ctx.Err() != nil {
		p.mu.Unlock()
		return message{}, ErrClosed
	}
	p.live.Add(1)
	p.mu.Unlock()
	defer p.live.Done()

	in, err := launch(p.ctx, p.spec, &p.log)
	if err != nil {
		return message{}, p.unavailable(err)
	}
	defer func() {
		in.stop(ErrClosed)
		<-in.gone
	}()
	return in.run(ctx, op)
}

// refuse records a bad answer.
func (p *Process) refuse(reason error) error {
	err := fmt.Errorf("%w: %w", ErrBadOutput, reason)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lastError = err
	return err
}
