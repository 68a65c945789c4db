package formats

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sensegraph/sensegraph/graph/internal/syntax"
	"github.com/sensegraph/sensegraph/graph/rdf"
)

// SyntaxError is a fault in the input, with its Line, Column and Message.
type SyntaxError = syntax.Error

// ReadOptions adjusts Read. The zero value is strict.
type ReadOptions struct {
	// Base resolves relative IRIs. N-Triples and N-Quads have no base.
	Base string
	// AllowRelative keeps relative IRIs that have no base, such as Cayley's <alice>, instead of failing.
	AllowRelative bool
	// Skip, if set, is told of each bad statement, which is left out whole; reading then goes on.
	// In RDF/XML and JSON-LD a statement is a top-level node, and malformed XML or JSON still ends the read.
	Skip func(*SyntaxError)
	// OnPrefix, if set, is told of each prefix that a Turtle or TriG document declares.
	OnPrefix func(prefix, namespace string)
}

// Read parses r and passes each quad to emit, whose error ends the read. Terms may be slices of a buffer,
// valid only during the call. Blank nodes keep their labels, so a caller that merges documents must rename them.
func Read(ctx context.Context, r io.Reader, f *Format, opt ReadOptions, emit func(rdf.Quad) error) (err error) {
	if opt.Base != "" && !rdf.ValidIRI(opt.Base) {
		return fmt.Errorf("the base %q is not an absolute IRI", opt.Base)
	}
	buffered := bufio.NewReader(contextReader{ctx, r})
	first, err := buffered.Peek(1)
	if errors.Is(err, io.EOF) {
		return nil
	} else if err != nil {
		return err
	}
	if r = buffered; first[0] >= 0xEF { // only a byte-order mark starts so
		r = transform.NewReader(r, unicode.BOMOverride(transform.Nop))
	}
	defer syntax.Catch(&err)
	return f.read(&reading{ReadOptions: opt, ctx: ctx, source: r, graphs: f.Graphs, sink: emit})
}

type contextReader struct {
	ctx context.Context
	io.Reader
}

func (r contextReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.Reader.Read(p)
}

// reading is what the parsers of all formats share.
type reading struct {
	ReadOptions
	ctx    context.Context
	source io.Reader
	graphs bool
	sink   func(rdf.Quad) error
	held   []rdf.Quad // the current statement's quads, while it may yet be skipped
}

func (r *reading) emit(q rdf.Quad) {
	if r.Skip != nil {
		r.held = append(r.held, q)
	} else if err := r.sink(q); err != nil {
		syntax.Abort(err)
	}
}

// statement runs parse. It returns false if the statement was bad and is to be skipped.
func (r *reading) statement(parse func()) bool {
	if r.Skip == nil {
		parse()
		return true
	}
	r.held = r.held[:0]
	err := attempt(parse)
	if bad := (*SyntaxError)(nil); err != nil && errors.As(err, &bad) {
		r.Skip(bad)
		return false
	}
	for i := 0; i < len(r.held) && err == nil; i++ {
		err = r.sink(r.held[i])
	}
	if err != nil {
		syntax.Abort(err)
	}
	return true
}

func attempt(parse func()) (err error) {
	defer syntax.Catch(&err)
	parse()
	return nil
}

func (r *reading) acceptsIRI(iri string) bool {
	return rdf.ValidIRI(iri) || r.AllowRelative && rdf.ValidIRI("x:"+iri)
}

// emitList states a collection and returns its head.
func (r *reading) emitList(items []rdf.Term, graph rdf.Term, blanks *syntax.Blanks) rdf.Term {
	head := rdf.Nil
	for _, item := range slices.Backward(items) {
		cell := blanks.NewBlank()
		r.emit(rdf.Quad{S: cell, P: rdf.First, O: item, G: graph})
		r.emit(rdf.Quad{S: cell, P: rdf.Rest, O: head, G: graph})
		head = cell
	}
	return head
}
