package records

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/sensegraph/sensegraph/server/storage"
)

// Mirror holds a whole table in memory and follows what other nodes write to it.
// Records that it hands out are shared and must not be changed.
type Mirror[T any] struct {
	Kind[T]
	engine storage.Engine

	// loading keeps a slow read of an old value from replacing a newer one.
	loading  sync.Mutex
	mu       sync.RWMutex
	all      map[string]*T
	watchers []func(key string)
	tally    func(key string, value *T, sign int)
}

// Mirror loads the table, and follows it until ctx ends.
func (k Kind[T]) Mirror(ctx context.Context, engine storage.Engine) (*Mirror[T], error) {
	m := &Mirror[T]{Kind: k, engine: engine, all: map[string]*T{}}
	if err := engine.Watch(ctx, storage.Table(k), func(key string) { m.follow(ctx, key) }); err != nil {
		return nil, err
	}
	return m, m.Reload(ctx, "")
}

// Lookup returns a record, or nil.
func (m *Mirror[T]) Lookup(key string) *T {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.all[key]
}

// Keys lists the keys in no order.
func (m *Mirror[T]) Keys() []string {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return slices.Collect(maps.Keys(m.all))
}

// OnChange calls changed after each later change. It must not write to the mirror.
func (m *Mirror[T]) OnChange(changed func(key string)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.watchers = append(m.watchers, changed)
}

// Tally keeps running totals: count is called with +1 for each record, now or later, and with -1 when it is
// replaced or removed. It must not use the mirror.
func (m *Mirror[T]) Tally(count func(key string, value *T, sign int)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.tally = count
	for key, value := range m.all {
		count(key, value, 1)
	}
}

// Store writes one record durably, or deletes it if value is nil.
func (m *Mirror[T]) Store(ctx context.Context, key string, value *T) error {
	if err := m.Save(ctx, m.engine, key, value); err != nil {
		return err
	}
	m.Committed(ctx, key, value)
	return nil
}

// Committed tells the mirror that a batch holding this Put has been committed.
func (m *Mirror[T]) Committed(ctx context.Context, key string, value *T) {
	// Another node may have written since, and its news may already have passed.
	if m.engine.Shared() && m.Reload(ctx, key) == nil {
		return
	}
	m.set(key, value)
}

// Reload reads one record from the engine again, or all of them if key is empty.
func (m *Mirror[T]) Reload(ctx context.Context, key string) error {
	m.loading.Lock()
	defer m.loading.Unlock()
	if key != "" {
		value, err := m.Get(ctx, m.engine, key)
		if err == nil {
			m.set(key, value)
		}
		return err
	}
	all, err := m.All(ctx, m.engine)
	if err != nil {
		return err
	}
	for _, key := range m.Keys() {
		if all[key] == nil {
			m.set(key, nil)
		}
	}
	for key, value := range all {
		m.set(key, value)
	}
	return nil
}

// follow outlasts a failover, since news of a change comes only once.
func (m *Mirror[T]) follow(ctx context.Context, key string) {
	for m.Reload(ctx, key) != nil {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
	}
}

func (m *Mirror[T]) set(key string, value *T) {
	m.mu.Lock()
	for i, record := range [...]*T{m.all[key], value} {
		if record != nil && m.tally != nil {
			m.tally(key, record, 2*i-1)
		}
	}
	if value == nil {
		delete(m.all, key)
	} else {
		m.all[key] = value
	}
	watchers := m.watchers
	m.mu.Unlock()
	for _, changed := range watchers {
		changed(key)
	}
}
