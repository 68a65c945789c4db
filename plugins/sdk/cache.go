package sdk

import (
	"context"
	"fmt"
	"slices"
	"sync"
)

// cachedModels covers the reference model, a user's own, and those that they replace.
const cachedModels = 4

// ModelCache decodes each model once, however many calls want it at the same time. The zero value is ready to use.
type ModelCache[T any] struct {
	mu      sync.Mutex
	entries []*cachedModel[T] // the most recently used is last
}

type cachedModel[T any] struct {
	key    string
	mu     sync.Mutex
	loaded bool
	model  T
}

// Get returns the decoded blob that env.Model names, or the zero T if it names none.
// Callers share the result and must not change it. A failure is not remembered.
func (c *ModelCache[T]) Get(ctx context.Context, env Env, decode func(data []byte) (T, error)) (T, error) {
	var zero T
	if env.Model == "" {
		return zero, nil
	}
	entry := c.entry(env.Model)
	entry.mu.Lock()
	defer entry.mu.Unlock()
	if !entry.loaded {
		data, err := env.Host.Blob(ctx, env.Model)
		if err != nil {
			return zero, fmt.Errorf("read model %s: %w", env.Model, err)
		}
		if entry.model, err = decode(data); err != nil {
			return zero, fmt.Errorf("decode model %s: %w", env.Model, err)
		}
		entry.loaded = true
	}
	return entry.model, nil
}

func (c *ModelCache[T]) entry(key string) *cachedModel[T] {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry := &cachedModel[T]{key: key}
	if i := slices.IndexFunc(c.entries, func(e *cachedModel[T]) bool { return e.key == key }); i >= 0 {
		entry = c.entries[i]
		c.entries = slices.Delete(c.entries, i, i+1)
	} else if len(c.entries) == cachedModels {
		c.entries = slices.Delete(c.entries, 0, 1)
	}
	c.entries = append(c.entries, entry)
	return entry
}
