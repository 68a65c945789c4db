// Package corpus keeps crawled text in a plugin's blobs and searches it by BM25.
//
// Each source is a record that lists immutable segments. Segments are written first and the record last,
// so a crawl that is cut off leaves the corpus as it was.
package corpus

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sensegraph/sensegraph/crawler"
	"github.com/sensegraph/sensegraph/plugins/sdk"
)

// Document is a paragraph as words.
type Document struct {
	Title, Body []string
	// URL is the web page that it is from, if any.
	URL string
}

// Source is a file, folder or site in the corpus.
type Source struct {
	Name string `json:"name"`
	// Fingerprint tells whether the source has changed.
	Fingerprint string   `json:"fingerprint,omitempty"`
	Segments    []string `json:"segments"`
	Paragraphs  int      `json:"paragraphs"`
	// Walk is set while a site has pages left to fetch, and Walked lists the segments that it has filled.
	Walk   *crawler.Walk `json:"walk,omitempty"`
	Walked []string      `json:"walked,omitempty"`
}

const (
	sourcePrefix  = "sources/"
	segmentPrefix = "segments/"
	// inFlight blob calls at once hide their latency.
	inFlight = 8
)

// Digest is a short name for text that is safe in a blob key.
func Digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:10])
}

// Sources lists what the corpus holds, by name.
func Sources(ctx context.Context, host sdk.Host) ([]Source, error) {
	sources, err := readAll[Source](ctx, host, sourcePrefix)
	slices.SortFunc(sources, func(a, b Source) int { return strings.Compare(a.Name, b.Name) })
	return sources, err
}

// FindSource returns the record of a source, which is empty but for its name if there is none.
func FindSource(ctx context.Context, host sdk.Host, name string) (Source, error) {
	source, err := ReadJSON[Source](ctx, host, sourcePrefix+Digest(name))
	if errors.Is(err, sdk.ErrNotFound) {
		return Source{Name: name}, nil
	}
	return source, err
}

// PutSource replaces a source's record, or removes one that has no segments and no walk.
// It deletes the segments of a walk that the record no longer lists. Others may still be searched, and wait for [Sweep].
func PutSource(ctx context.Context, host sdk.Host, source Source) error {
	old, err := FindSource(ctx, host, source.Name)
	if err != nil {
		return err
	}
	if key := sourcePrefix + Digest(source.Name); len(source.Segments) == 0 && source.Walk == nil {
		err = host.PutBlob(ctx, key, nil)
	} else {
		err = WriteJSON(ctx, host, key, source)
	}
	for _, id := range old.Walked {
		if err == nil && !source.lists(id) && !slices.Contains(old.Segments, id) {
			err = DeleteAll(ctx, host, segmentPrefix+id+"/")
		}
	}
	return err
}

func (s Source) lists(segment string) bool {
	return slices.Contains(s.Segments, segment) || slices.Contains(s.Walked, segment)
}

// Sweep deletes the segments that no source lists: the retired ones, and those of crawls that were cut off.
// Of the latter it spares the last day's, which another node may be writing.
func Sweep(ctx context.Context, host sdk.Host, retired []string) error {
	sources, err := Sources(ctx, host)
	if err != nil {
		return err
	}
	keys, err := host.Blobs(ctx, segmentPrefix)
	if err != nil {
		return err
	}
	recent := segmentID(time.Now().Add(-24 * time.Hour))
	keys = slices.DeleteFunc(keys, func(key string) bool {
		id := strings.Split(key, "/")[1]
		return id > recent && !slices.Contains(retired, id) || slices.ContainsFunc(sources, func(s Source) bool { return s.lists(id) })
	})
	return each(len(keys), func(i int) error { return host.PutBlob(ctx, keys[i], nil) })
}

// DeleteAll deletes the blobs whose keys start with prefix.
func DeleteAll(ctx context.Context, host sdk.Host, prefix string) error {
	keys, err := host.Blobs(ctx, prefix)
	if err != nil {
		return err
	}
	return each(len(keys), func(i int) error { return host.PutBlob(ctx, keys[i], nil) })
}

// ReadJSON decodes a blob.
func ReadJSON[T any](ctx context.Context, host sdk.Host, key string) (T, error) {
	var value T
	data, err := host.Blob(ctx, key)
	if err == nil {
		err = json.Unmarshal(data, &value)
	}
	if err != nil {
		return value, fmt.Errorf("blob %s: %w", key, err)
	}
	return value, nil
}

// WriteJSON encodes a blob.
func WriteJSON(ctx context.Context, host sdk.Host, key string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return host.PutBlob(ctx, key, data)
}

func readAll[T any](ctx context.Context, host sdk.Host, prefix string) ([]T, error) {
	keys, err := host.Blobs(ctx, prefix)
	if err != nil {
		return nil, err
	}
	values := make([]T, len(keys))
	return values, each(len(keys), func(i int) (err error) {
		values[i], err = ReadJSON[T](ctx, host, keys[i])
		return err
	})
}

// ReadPieces joins the blobs whose keys are prefix and a number below n.
func ReadPieces(ctx context.Context, host sdk.Host, prefix string, n int) (string, error) {
	pieces := make([][]byte, n)
	err := each(n, func(i int) (err error) {
		pieces[i], err = host.Blob(ctx, fmt.Sprint(prefix, i))
		return err
	})
	var joined strings.Builder
	joined.Grow(n * len(pieces[0]))
	for _, piece := range pieces {
		joined.Write(piece)
	}
	return joined.String(), err
}

// WritePieces stores data for [ReadPieces] and returns the number of pieces.
func WritePieces(ctx context.Context, host sdk.Host, prefix string, data []byte) (int, error) {
	pieces := slices.Collect(slices.Chunk(data, 512<<10))
	return len(pieces), each(len(pieces), func(i int) error { return host.PutBlob(ctx, fmt.Sprint(prefix, i), pieces[i]) })
}

// each calls work for the numbers below n, a few at a time, and returns the first error.
func each(n int, work func(i int) error) error {
	group, ctx := errgroup.WithContext(context.Background())
	group.SetLimit(inFlight)
	for i := 0; i < n && ctx.Err() == nil; i++ {
		group.Go(func() error { return work(i) })
	}
	return group.Wait()
}
