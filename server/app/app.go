// Package app holds sensegraph's operations. The HTTP API, the command line and the web UI are thin faces on them.
package app

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/sensegraph/sensegraph/graph/gizmo"
	"github.com/sensegraph/sensegraph/graph/store"
	"github.com/sensegraph/sensegraph/server/analyzers"
	"github.com/sensegraph/sensegraph/server/archive"
	"github.com/sensegraph/sensegraph/server/describe"
	"github.com/sensegraph/sensegraph/server/enrich"
	"github.com/sensegraph/sensegraph/server/feed"
	"github.com/sensegraph/sensegraph/server/mqtt"
	"github.com/sensegraph/sensegraph/server/results"
	"github.com/sensegraph/sensegraph/server/storage"
	"github.com/sensegraph/sensegraph/server/storage/backup"
	"github.com/sensegraph/sensegraph/server/storage/blobs"
	"github.com/sensegraph/sensegraph/server/storage/graphlog"
)

// Config says how to open an App. Only Engine is required.
type Config struct {
	// Engine is closed with the App.
	Engine storage.Engine
	// Dir is this machine's data directory. It is empty for a store that is kept in memory.
	Dir string
	// Base and Model, if set, replace the stored IRI base and reference model. Model is a path, or "builtin".
	Base, Model string
	Log         *slog.Logger
}

// App is an open store and all that can be done with it. It is safe for concurrent use.
type App struct {
	Engine    storage.Engine
	Dir       string
	Log       *slog.Logger
	Base      describe.Base
	Archive   *archive.Archive
	Analyzers *analyzers.Set
	Registry  *analyzers.Registry
	Services  *analyzers.Services

	// ctx ends when the App is closed.
	ctx     context.Context
	cancel  context.CancelFunc
	catalog catalog
	load    load
	// sparqlMemory is what all running SPARQL queries hold.
	sparqlMemory atomic.Int64
	// subscriber is set if there is an MQTT broker.
	subscriber atomic.Pointer[mqtt.Subscriber]
	feeds      *feed.Gate
	// Many commands need neither the graph nor the results of analysis, so these load on first use.
	graph    lazy[*store.Store]
	enricher lazy[*enrich.Enricher]
	gizmo    lazy[*gizmo.Engine]
}

// Open loads the descriptions of the streams. It starts no analyzer.
func Open(c Config) (*App, error) {
	a := &App{Engine: c.Engine, Dir: c.Dir, Log: cmp.Or(c.Log, slog.New(slog.DiscardHandler)), Analyzers: &analyzers.Set{}, feeds: feed.NewGate()}
	a.ctx, a.cancel = context.WithCancel(context.Background())
	if err := a.open(c); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

func (a *App) open(c Config) (err error) {
	if err := backup.CheckWhole(a.ctx, a.Engine); err != nil {
		return err
	}
	if a.Archive, err = archive.Open(a.ctx, a.Engine, archive.Options{TempDir: a.Dir}); err != nil {
		return err
	}
	a.Services = &analyzers.Services{Archive: a.Archive, Blobs: blobs.New(a.Engine, "blobs")}
	if a.Services.Verdicts, err = results.Verdicts.Mirror(a.ctx, a.Engine); err != nil {
		return err
	}
	if a.Services.States, err = results.States.Mirror(a.ctx, a.Engine); err != nil {
		return err
	}
	if err := a.applySettings(c); err != nil {
		return err
	}
	a.Archive.OnChange(a.catalog.changed)
	a.Services.Verdicts.OnChange(a.catalog.changed)
	a.Registry, err = analyzers.OpenRegistry(a.ctx, a.Engine, a.Dir, a.Analyzers, a.Services)
	return err
}

// Context ends when the App is closed. It is for work that outlives a request, such as following a table.
func (a *App) Context() context.Context { return a.ctx }

// Graph returns the quad store.
func (a *App) Graph() (*store.Store, error) {
	return a.graph.get(func() (*store.Store, error) { return graphlog.Open(a.ctx, a.Engine) })
}

// Enricher returns what keeps the graph in step with the streams. It does no work until started or waited for.
func (a *App) Enricher() (*enrich.Enricher, error) {
	return a.enricher.get(func() (*enrich.Enricher, error) {
		graph, err := a.Graph()
		if err != nil {
			return nil, err
		}
		return enrich.Open(a.ctx, enrich.Config{
			Services: a.Services, Engine: a.Engine, Graph: graph, Analyzers: a.Analyzers,
			Base: a.Base, Log: a.Log, Ingesting: a.load.heavy,
		})
	})
}

// Start makes analysis run in the background, as it does in a server.
func (a *App) Start() error {
	e, err := a.Enricher()
	if err != nil {
		return err
	}
	return e.Start()
}

// Close stops the analyzers and closes the store. Pending analysis resumes after the next Open.
func (a *App) Close() error {
	var err error
	if e := a.enricher.end(); e != nil {
		e.Close()
	}
	a.Analyzers.Close()
	if engine := a.gizmo.end(); engine != nil {
		engine.Close()
	}
	if graph := a.graph.end(); graph != nil {
		err = graph.Close()
	}
	if a.Archive != nil {
		a.Archive.Close()
	}
	a.cancel()
	return errors.Join(err, a.Engine.Close())
}

// lazy holds something that is made on first use. A failure is not remembered.
type lazy[T comparable] struct {
	mu     sync.Mutex
	value  T
	closed bool
}

func (l *lazy[T]) get(open func() (T, error)) (none T, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.value == none {
		if l.closed {
			return none, errors.New("the store is closed")
		}
		l.value, err = open()
	}
	return l.value, err
}

func (l *lazy[T]) end() T {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	return l.value
}
