package gizmo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"sync"
	"time"
)

const (
	maxWorkers = 4
	idleLife   = time.Minute
)

// pool keeps workers between scripts, since starting one costs far more than most scripts do.
type pool struct {
	memory int
	slots  chan struct{}

	mu     sync.Mutex
	idle   []*worker
	closed bool
}

type worker struct {
	conn
	cmd    *exec.Cmd
	retire *time.Timer
}

func newPool(memory int) *pool { return &pool{memory: memory, slots: make(chan struct{}, maxWorkers)} }

func (p *pool) start() (*worker, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(self)
	cmd.Env = []string{workerEnv + "=" + strconv.Itoa(p.memory), "GOMAXPROCS=2"} // and so no secrets
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &worker{conn: newConn(out, in), cmd: cmd}, cmd.Start()
}

// end kills the worker, unless it has ended itself, and returns its exit code.
func (w *worker) end() int {
	_ = w.cmd.Process.Kill()
	_ = w.cmd.Wait()
	return w.cmd.ProcessState.ExitCode()
}

// take removes a worker from the idle ones: the one wanted, or for nil the latest. It returns nil if there is none.
func (p *pool) take(want *worker) *worker {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, w := range slices.Backward(p.idle) {
		if want == nil || w == want {
			p.idle = slices.Delete(p.idle, i, i+1)
			w.retire.Stop()
			return w
		}
	}
	return nil
}

func (p *pool) put(w *worker) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		w.end()
		return
	}
	p.idle = append(p.idle, w)
	w.retire = time.AfterFunc(idleLife, func() {
		if p.take(w) != nil {
			w.end()
		}
	})
}

func (p *pool) close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	for w := p.take(nil); w != nil; w = p.take(nil) {
		w.end()
	}
}

// submit gives a script to an idle worker that is still alive, or else to a new one.
func (p *pool) submit(script string) (*worker, error) {
	for w := p.take(nil); w != nil; w = p.take(nil) {
		if w.send(kindScript, script) == nil {
			return w, nil
		}
		w.end()
	}
	w, err := p.start()
	if err != nil {
		return nil, fmt.Errorf("start a script worker: %w", err)
	}
	_ = w.send(kindScript, script) // if it has died, the first receive says so
	return w, nil
}

// run has a worker run the script, and kills it if the session ends first.
func (p *pool) run(s *session, script string) error {
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-s.ctx.Done():
		return context.Cause(s.ctx)
	}
	w, err := p.submit(script)
	if err != nil {
		return err
	}
	finished := false
	spare := context.AfterFunc(s.ctx, func() { _ = w.cmd.Process.Kill() })
	defer func() {
		if spare() && finished {
			p.put(w)
		} else if w.cmd.ProcessState == nil {
			w.end()
		}
	}()
	limit := max(s.engine.limits.ResultBytes, maxChainBytes)
	for {
		kind, text, err := w.receive(limit)
		switch {
		case errors.Is(err, errLongMessage):
			s.fits(limit + 1)
			return err
		case err != nil && w.end() == exitMemory:
			return errMemory(p.memory)
		case err != nil:
			return fmt.Errorf("%w: it crashed its worker, as one that nests too deeply or asks for too much memory does", ErrLimit)
		case kind == kindEmit:
			s.emit(text)
		case kind == kindDone:
			finished = true
			s.finish(text)
			return nil
		case kind == kindError:
			finished = true
			return fmt.Errorf("%.2000s", text)
		default:
			reply, err := s.serve(string(text))
			if kind = kindValue; err != nil {
				kind, reply = kindError, []byte(err.Error())
			}
			_ = w.send(kind, string(reply)) // if it has died, the next receive says so
		}
	}
}
