// Package sdktest runs an analyzer inside a test, with no server and no second process.
package sdktest

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/sensegraph/sensegraph/plugins/sdk"
)

// Host is an [sdk.Host] in memory. It is safe for concurrent use.
type Host struct {
	mu       sync.Mutex
	streams  map[string]sdk.Stream
	readings map[string]sdk.Series
	blobs    map[string][]byte
}

// NewHost returns a host with no streams and no blobs.
func NewHost() *Host {
	return &Host{streams: map[string]sdk.Stream{}, readings: map[string]sdk.Series{}, blobs: map[string][]byte{}}
}

// Add stores a stream and returns it, with an ID made up if it had none.
func (h *Host) Add(stream sdk.Stream, series sdk.Series) sdk.Stream {
	h.mu.Lock()
	defer h.mu.Unlock()
	if stream.ID == "" {
		stream.ID = fmt.Sprintf("stream-%d", len(h.streams)+1)
	}
	h.streams[stream.ID], h.readings[stream.ID] = stream, series
	return stream
}

// AddModel stores a fitted model and returns the key to use as [sdk.Env.Model].
func (h *Host) AddModel(model []byte) string {
	h.mu.Lock()
	defer h.mu.Unlock()
	key := fmt.Sprintf("model/%x", sha256.Sum256(model))
	h.blobs[key] = model
	return key
}

func lookup[T any](h *Host, items map[string]T, what, key string) (T, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	item, ok := items[key]
	if !ok {
		return item, fmt.Errorf("%s %q: %w", what, key, sdk.ErrNotFound)
	}
	return item, nil
}

// Stream implements [sdk.Host].
func (h *Host) Stream(_ context.Context, id string) (sdk.Stream, error) {
	return lookup(h, h.streams, "stream", id)
}

// Readings implements [sdk.Host]. Like the real host, it returns a copy.
func (h *Host) Readings(_ context.Context, id string) (sdk.Series, error) {
	s, err := lookup(h, h.readings, "stream", id)
	return sdk.Series{Times: slices.Clone(s.Times), Values: slices.Clone(s.Values)}, err
}

// Blob implements [sdk.Host].
func (h *Host) Blob(_ context.Context, key string) ([]byte, error) {
	data, err := lookup(h, h.blobs, "blob", key)
	return slices.Clone(data), err
}

// PutBlob implements [sdk.Host].
func (h *Host) PutBlob(_ context.Context, key string, data []byte) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if data == nil {
		delete(h.blobs, key)
	} else {
		h.blobs[key] = slices.Clone(data)
	}
	return nil
}

// Blobs implements [sdk.Host].
func (h *Host) Blobs(_ context.Context, prefix string) ([]string, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	var keys []string
	for key := range h.blobs {
		if strings.HasPrefix(key, prefix) {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys, nil
}
