// Package analyzers holds the analyzers that a server runs, and serves them streams and blobs.
package analyzers

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/sensegraph/sensegraph/plugins/host"
	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/server/fault"
)

// Analyzer is a supervised process and how it is configured. To change one, put a new one in the Set.
type Analyzer struct {
	Name     string
	Process  *host.Process
	Settings sdk.Values
	// Checksum identifies a third party's file. It is empty for a built-in analyzer.
	Checksum string
	// Disabled keeps its findings but gives it no more work.
	Disabled bool

	info atomic.Pointer[host.Info]
}

// Builtin reports whether it is part of this program.
func (a *Analyzer) Builtin() bool { return a.Checksum == "" }

// Known is what the analyzer has declared, or nil if it has not been asked.
func (a *Analyzer) Known() *host.Info { return a.info.Load() }

// Info is what the analyzer declares. The first call starts its process.
func (a *Analyzer) Info(ctx context.Context) (*host.Info, error) {
	if info := a.info.Load(); info != nil {
		return info, nil
	}
	if a.Disabled {
		return nil, fault.Conflict.Errorf("analyzer %s is disabled", a.Name)
	}
	info, err := a.Process.Info(ctx)
	if err != nil {
		return nil, fault.Unavailable.Wrap(err)
	}
	a.info.Store(&info)
	return &info, nil
}

// Set is the analyzers in use. Its zero value is empty, and it is safe for concurrent use.
type Set struct {
	mu       sync.RWMutex
	byName   map[string]*Analyzer
	watchers []func(name string)
}

// Put adds an analyzer, or replaces the one of that name and stops its process.
func (s *Set) Put(a *Analyzer) { s.swap(a.Name, a) }

// Remove stops an analyzer. Enrichment then takes its findings away.
func (s *Set) Remove(name string) { s.swap(name, nil) }

func (s *Set) swap(name string, a *Analyzer) {
	s.mu.Lock()
	old, watchers := s.byName[name], s.watchers
	if s.byName == nil {
		s.byName = map[string]*Analyzer{}
	}
	if s.byName[name] = a; a == nil {
		delete(s.byName, name)
	}
	s.mu.Unlock()
	for _, changed := range watchers {
		changed(name)
	}
	if old != nil && (a == nil || a.Process != old.Process) {
		old.Process.Close()
	}
}

// Get returns an analyzer, or nil.
func (s *Set) Get(name string) *Analyzer {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.byName[name]
}

// Find is Get for a name that a user gave.
func (s *Set) Find(name string) (*Analyzer, error) {
	if a := s.Get(name); a != nil {
		return a, nil
	}
	return nil, fault.NotFound.Errorf("no analyzer is called %q: `sensegraph plugin list` shows them", name)
}

// All lists the analyzers by name.
func (s *Set) All() []*Analyzer {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.SortedFunc(maps.Values(s.byName), func(a, b *Analyzer) int { return cmp.Compare(a.Name, b.Name) })
}

// OnChange calls changed after each later Put or Remove.
func (s *Set) OnChange(changed func(name string)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.watchers = append(s.watchers, changed)
}

// Close stops every process.
func (s *Set) Close() {
	var wg sync.WaitGroup
	for _, a := range s.All() {
		wg.Go(func() { a.Process.Close() })
	}
	wg.Wait()
}
