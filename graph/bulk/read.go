// Package bulk moves whole RDF documents into and out of a store.
package bulk

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/sensegraph/sensegraph/graph/formats"
	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/graph/store"
)

// MaxBytes bounds the memory of the documents of one import while they wait: about a hundred million quads.
const MaxBytes = 4 << 30

// ErrTooLarge is the error of an import past MaxBytes.
var ErrTooLarge = fmt.Errorf("one import may take %d GiB of memory: split it", MaxBytes>>30)

// Source passes the quads of one document to emit. Their terms need only last for the call.
type Source func(ctx context.Context, emit func(rdf.Quad) error) error

// Document reads r, which may be gzip. A nil format is told from the text.
func Document(r io.Reader, f *formats.Format, opt formats.ReadOptions) Source {
	return func(ctx context.Context, emit func(rdf.Quad) error) error {
		const headSize = 64 << 10
		in := bufio.NewReaderSize(r, headSize)
		head, err := in.Peek(headSize)
		if bytes.HasPrefix(head, []byte{0x1f, 0x8b}) && (err == nil || errors.Is(err, io.EOF)) {
			plain, gzipErr := gzip.NewReader(in)
			if gzipErr != nil {
				return gzipErr
			}
			in = bufio.NewReaderSize(plain, headSize)
			head, err = in.Peek(headSize)
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if f != nil {
			return formats.Read(ctx, in, f, opt, emit)
		}
		guessed := guess(ctx, head)
		if err := formats.Read(ctx, in, guessed, opt, emit); err != nil {
			return fmt.Errorf("%w (read as %s, since no format was named)", err, guessed.Title)
		}
		return nil
	}
}

// guess returns the format that reads the most of a document's start.
func guess(ctx context.Context, head []byte) *formats.Format {
	best, most := formats.TriG, 0
	switch text := strings.Join(strings.Fields(strings.TrimPrefix(string(head[:min(len(head), 200)]), "\ufeff")), ""); {
	case strings.HasPrefix(text, `{"`), strings.HasPrefix(text, "[{"):
		return formats.JSONLD
	case strings.HasPrefix(text, "<?xml"), strings.HasPrefix(text, "<!"), strings.HasPrefix(text, "<rdf:RDF"):
		return formats.RDFXML
	}
	for _, f := range []*formats.Format{formats.NQuads, formats.TriG} { // between them they read N-Triples and Turtle too
		n := 0
		_ = formats.Read(ctx, bytes.NewReader(head), f, formats.ReadOptions{AllowRelative: true}, func(rdf.Quad) error { n++; return nil })
		if n > most {
			best, most = f, n
		}
	}
	return best
}

// Import gathers documents outside any transaction, so that other writers go on meanwhile, and commits them together.
type Import struct {
	// Graph takes the triples that name no graph. With Replace, what it held goes first.
	Graph   rdf.Term
	Replace bool

	documents   []*store.Bulk
	read, bytes int
}

// Counts say what an import did. Held is the quads that the store already had, or that came twice.
type Counts struct {
	Read    int `json:"read"`
	New     int `json:"new"`
	Held    int `json:"held"`
	Removed int `json:"removed,omitempty"`
}

// Read adds a document, whose blank nodes are kept apart from all others. If it fails it adds nothing.
func (im *Import) Read(ctx context.Context, source Source) error {
	document := store.NewBulk()
	err := source(ctx, func(q rdf.Quad) error {
		if im.bytes+document.Bytes() > MaxBytes {
			return ErrTooLarge
		}
		if q.G == "" {
			q.G = im.Graph
		}
		return document.Add(q)
	})
	if err == nil {
		im.documents, im.read, im.bytes = append(im.documents, document), im.read+document.Len(), im.bytes+document.Bytes()
	}
	return err
}

// Commit stores every document or none. If also is not nil, it runs first in the same transaction.
func (im *Import) Commit(ctx context.Context, s *store.Store, also func(*store.Tx)) (Counts, error) {
	result, err := s.Update(ctx, func(tx *store.Tx) error {
		if also != nil {
			also(tx)
		}
		if im.Replace {
			tx.ClearGraph(im.Graph)
		}
		for _, document := range im.documents {
			tx.AddBulk(document)
		}
		return nil
	})
	if err != nil {
		return Counts{}, err
	}
	return Counts{Read: im.read, New: result.Added, Held: im.read - result.Added, Removed: result.Removed}, nil
}

// Subjects visits the subject of each quad read that has a predicate, as the store holds it after Commit.
func (im *Import) Subjects(predicate rdf.Term, visit func(rdf.Term)) {
	for _, document := range im.documents {
		document.Subjects(predicate, visit)
	}
}

// Delete removes the documents' quads instead, all or none, and returns how many the store held.
// Blank nodes then go by the labels that the store gave them.
func (im *Import) Delete(ctx context.Context, s *store.Store) (int, error) {
	result, err := s.Update(ctx, func(tx *store.Tx) error {
		for _, document := range im.documents {
			tx.RemoveBulk(document)
		}
		return nil
	})
	return result.Removed, err
}
