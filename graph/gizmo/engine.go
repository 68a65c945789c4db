// Package gizmo runs Cayley's query languages, Gizmo and its dialect of GraphQL, within limits of time and memory.
//
// A Gizmo script that is one chain of calls on literals runs in this process. Any other runs in a worker process that can
// be killed, and that holds no graph: it sends each finished path here, spelled as such a chain.
package gizmo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/sensegraph/sensegraph/graph/cayleystore"
	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/graph/store"
	"github.com/sensegraph/sensegraph/internal/pace"
)

// MaxQueryBytes is the size of the longest query.
const MaxQueryBytes = 1 << 20

// ErrLimit marks a query that was stopped for taking too much.
var ErrLimit = errors.New("query stopped")

// Limits bound one query. A zero field takes its default.
type Limits struct {
	Time        time.Duration // 30 s
	Memory      int           // bytes for the script, and as many for its paths; 512 MiB
	ResultBytes int           // of JSON; 64 MiB
}

// Engine runs queries. It is safe for concurrent use.
type Engine struct {
	prefixes rdf.Prefixes
	limits   Limits
	spent    atomic.Int64 // by the paths of all running queries
	workers  *pool
}

// New returns an Engine whose queries know these prefixes. The program must call ServeIfAsked.
func New(prefixes map[string]string, limits Limits) *Engine {
	limits = Limits{cmp.Or(limits.Time, 30*time.Second), cmp.Or(limits.Memory, 512<<20), cmp.Or(limits.ResultBytes, 64<<20)}
	return &Engine{prefixes: prefixes, limits: limits, workers: newPool(limits.Memory)}
}

// Close ends the idle workers, and each busy one when its script ends.
func (e *Engine) Close() { e.workers.close() }

// Options shape the answer to a Gizmo script.
type Options struct {
	JSONLD bool // spell nodes as JSON-LD does
}

// Gizmo runs a script and returns its results as a JSON array. It stops when ctx ends.
func (e *Engine) Gizmo(ctx context.Context, snap *store.Snapshot, script string, opt Options) ([]byte, error) {
	return e.run(ctx, snap, script, func(s *session) ([]byte, error) {
		s.jsonLD, s.results = opt.JSONLD, append(make([]byte, 0, 8<<10), '[')
		var err error
		if c, ok := parseChain(script); ok && c.isQuery() {
			err = s.runChain(c)
		} else {
			err = e.workers.run(s, script)
		}
		return append(s.results, ']'), err
	})
}

// session is one running query.
type session struct {
	ctx      context.Context
	stop     context.CancelCauseFunc
	engine   *Engine
	snap     *store.Snapshot
	qs       *cayleystore.QuadStore
	prefixes rdf.Prefixes
	jsonLD   bool
	spent    int
	results  []byte // an unclosed JSON array
	answered bool   // whether the script has asked for results, even if there were none
}

func (e *Engine) run(ctx context.Context, snap *store.Snapshot, query string, answer func(*session) ([]byte, error)) (result []byte, err error) {
	if len(query) > MaxQueryBytes {
		return nil, fmt.Errorf("%w: it is longer than %s", ErrLimit, size(MaxQueryBytes))
	}
	s := &session{engine: e, snap: snap, prefixes: e.prefixes}
	ctx, s.stop = context.WithCancelCause(ctx)
	ctx, done := pace.Context(ctx)
	defer done()
	s.ctx = ctx
	s.qs = cayleystore.View(snap, s.spend)
	timer := time.AfterFunc(e.limits.Time, func() {
		s.stop(fmt.Errorf("%w: it ran past the time limit of %s", ErrLimit, e.limits.Time))
	})
	defer func() {
		timer.Stop()
		s.spend(-s.spent)
		if r := recover(); r != nil { // Cayley panics on paths that it cannot build, such as labels() in reverse
			err = fmt.Errorf("the query cannot be run: %v", r)
		}
		if err = cmp.Or(context.Cause(s.ctx), err); err != nil {
			result = nil
		}
		s.stop(nil)
	}()
	return answer(s)
}

// spend accounts for memory in this process. All queries together get twice what one does.
func (s *session) spend(bytes int) {
	limit := s.engine.limits.Memory
	s.spent += bytes
	switch total := s.engine.spent.Add(int64(bytes)); {
	case bytes <= 0:
	case s.spent > limit:
		s.stop(errMemory(limit))
	case total > 2*int64(limit) && s.spent > limit/64:
		s.stop(fmt.Errorf("%w: the queries now running have reached their shared memory limit; try again", ErrLimit))
	}
}

func errMemory(limit int) error {
	return fmt.Errorf("%w: it went past the memory limit of %s", ErrLimit, size(limit))
}

// fits stops the query if JSON of this length is too long.
func (s *session) fits(length int) bool {
	if limit := s.engine.limits.ResultBytes; length > limit {
		s.stop(fmt.Errorf("%w: its result is larger than the size limit of %s; ask for a page at a time", ErrLimit, size(limit)))
	}
	return s.ctx.Err() == nil
}

func size(bytes int) string { return fmt.Sprintf("%g MiB", float64(bytes)/(1<<20)) }
