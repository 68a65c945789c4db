// Package enrich keeps findings, verdicts and similarities in step with the stored streams.
//
// There is no job table. Each result records what it was made from, so a job exists exactly while a stream and its
// result differ: it is as durable as the readings, and cannot be lost or done by halves. Each analyzer, each
// similarity method and the verdict has a lane of its own, so a slow or broken one holds up no other.
package enrich

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/sensegraph/sensegraph/graph/store"
	"github.com/sensegraph/sensegraph/server/analyzers"
	"github.com/sensegraph/sensegraph/server/describe"
	"github.com/sensegraph/sensegraph/server/records"
	"github.com/sensegraph/sensegraph/server/results"
	"github.com/sensegraph/sensegraph/server/storage"
)

// Config is what an Enricher works on. Every field is required.
type Config struct {
	*analyzers.Services
	Engine    storage.Engine
	Graph     *store.Store
	Analyzers *analyzers.Set
	Base      describe.Base
	Log       *slog.Logger
	// Ingesting reports whether ingestion is heavy now. Work that nobody waits for then yields to it.
	Ingesting func() bool
}

// Enricher runs the lanes. It is safe for concurrent use.
type Enricher struct {
	Config
	ctx     context.Context
	cancel  context.CancelFunc
	working sync.WaitGroup
	runs    *records.Mirror[results.Run]
	lists   *records.Mirror[results.List]
	changes chan *change
	start   func() error
	totals  totals

	// mu guards the fields below and the state of every lane.
	mu       sync.Mutex
	started  bool
	analysis map[string]*lane
	methods  map[string]*method
	verdicts *lane
	known    map[string]known
	nodes    *nodes
}

// known is what the Enricher last saw of a stream, to tell which changes concern other streams.
type known struct {
	station string
	lesson  uint64
	since   time.Time
}

// Open loads the results so far, which is enough for [Enricher.Similar]. No analysis runs until Start or Settle.
func Open(ctx context.Context, c Config) (*Enricher, error) {
	e := &Enricher{
		Config: c, changes: make(chan *change, maxCommit),
		analysis: map[string]*lane{}, methods: map[string]*method{}, known: map[string]known{},
	}
	e.ctx, e.cancel = context.WithCancel(ctx)
	e.start = sync.OnceValue(e.begin)
	e.verdicts = e.newLane("verdict", e.planVerdict)
	var errRuns, errLists error
	e.runs, errRuns = results.Runs.Mirror(e.ctx, c.Engine)
	e.lists, errLists = results.Lists.Mirror(e.ctx, c.Engine)
	if err := errors.Join(errRuns, errLists); err != nil {
		e.cancel()
		return nil, err
	}
	e.watch()
	if err := e.restoreMethods(); err != nil {
		e.cancel()
		return nil, err
	}
	return e, nil
}

// Start begins working in the background on whatever is, or becomes, out of date.
func (e *Enricher) Start() error { return e.start() }

func (e *Enricher) begin() error {
	if e.Engine.Shared() {
		if err := e.join(); err != nil {
			return fmt.Errorf("join the cluster: %w", err)
		}
	}
	e.Archive.OnChange(e.streamChanged)
	e.Analyzers.OnChange(e.analyzerChanged)
	e.States.OnChange(e.analyzerChanged)
	names := map[string]bool{}
	for _, a := range e.Analyzers.All() {
		names[a.Name] = true
	}
	for _, key := range e.runs.Keys() {
		name, _, _ := strings.Cut(key, "/")
		names[name] = true
	}
	for name := range names {
		e.analyzerChanged(name)
	}
	streams, judged := e.Archive.Streams(), e.Verdicts.Keys()

	e.mu.Lock()
	defer e.mu.Unlock()
	for _, st := range streams {
		e.known[st.ID] = known{station: st.Station, lesson: lesson(st)}
		e.verdicts.mark(st.ID)
	}
	e.verdicts.mark(judged...)
	e.started = true
	for _, l := range e.lanes() {
		e.staff(l)
	}
	e.working.Go(e.commitChanges)
	e.working.Go(e.tick)
	return nil
}

// Close stops all work. What was in progress is done again after the next start.
func (e *Enricher) Close() {
	e.mu.Lock()
	started := e.started
	e.started = false
	e.mu.Unlock()
	if started {
		e.saveSettled()
	}
	e.cancel()
	e.working.Wait()
}

// watch follows results, whichever node makes them.
func (e *Enricher) watch() {
	e.totals.done, e.totals.failed = map[string]int{}, map[string]string{}
	e.runs.Tally(e.totals.count)
	e.runs.OnChange(func(key string) {
		name, id, _ := strings.Cut(key, "/")
		e.method(name).update(id)
		e.mark(id, func() *lane { return e.analysis[name] })
	})
	e.Verdicts.OnChange(func(id string) {
		e.method(results.Combined).update(id)
		e.mark(id, func() *lane { return e.verdicts })
	})
	if e.Engine.Shared() {
		e.lists.OnChange(func(key string) {
			name, id, _ := strings.Cut(key, "/")
			m := e.method(name)
			e.mark(id, func() *lane { return m.lane })
		})
	}
}

func (e *Enricher) mark(id string, find func() *lane) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if l := find(); l != nil {
		l.mark(id)
	}
}

func (e *Enricher) streamChanged(id string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	st, exists := e.Archive.Stream(id)
	was, wasKnown := e.known[id]
	now := known{since: was.since}
	if exists {
		now.station, now.lesson = st.Station, lesson(st)
		if !wasKnown {
			now.since = time.Now()
		}
		e.known[id] = now
	} else {
		delete(e.known, id)
	}
	ids := []string{id}
	if now.station != was.station {
		for _, station := range []string{was.station, now.station} {
			if siblings := e.Archive.Siblings(station, analyzers.MaxSiblings+2); len(siblings) <= analyzers.MaxSiblings+1 {
				for _, sibling := range siblings {
					ids = append(ids, sibling.ID)
				}
			}
		}
	}
	if now.lesson != was.lesson {
		ids = append(ids, setup)
	}
	for _, l := range e.analysis {
		l.mark(ids...)
	}
	e.verdicts.mark(id)
}

// analyzerChanged has every stream looked at again for one analyzer, which may be new or gone.
func (e *Enricher) analyzerChanged(name string) {
	ids := append([]string{setup}, e.streamIDs()...)
	for _, key := range e.runs.Keys() {
		if id, ok := strings.CutPrefix(key, results.Key(name, "")); ok {
			ids = append(ids, id)
		}
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.analysis[name] == nil {
		l := e.newLane(name, (&analysis{e, name}).plan)
		l.then = e.verdicts
		e.analysis[name] = l
	}
	e.analysis[name].mark(ids...)
}

func (e *Enricher) streamIDs() []string {
	streams := e.Archive.Streams()
	ids := make([]string, len(streams))
	for i, st := range streams {
		ids[i] = st.ID
	}
	return ids
}

// digest condenses what a result depends on. It is stored, so it is the same in every process, and never zero.
func digest(parts ...any) uint64 {
	h := fnv.New64a()
	fmt.Fprintln(h, parts...)
	return max(h.Sum64(), 1)
}
