package formats

import (
	"bufio"
	"fmt"
	"io"

	"github.com/sensegraph/sensegraph/graph/rdf"
)

// Writer writes quads in the order given. Output is most compact when they come grouped by graph, subject and predicate.
type Writer interface {
	// Write adds a quad. A format without Graphs writes only its triple. The terms need not outlive the call.
	Write(rdf.Quad) error
	// Close ends the document and flushes it, but leaves the underlying writer open.
	Close() error
}

// NewWriter starts a document. Formats that have prefixes use those given.
func NewWriter(w io.Writer, f *Format, prefixes map[string]string) (Writer, error) {
	if !f.Writable() {
		return nil, fmt.Errorf("%s can be read but not written: use Turtle, TriG, N-Triples, N-Quads or JSON-LD", f.Title)
	}
	return f.writer(bufio.NewWriterSize(w, 64<<10), prefixes), nil
}

type lineWriter struct {
	out    *bufio.Writer
	graphs bool
}

func newNQuadsWriter(out *bufio.Writer, _ rdf.Prefixes) Writer   { return lineWriter{out, true} }
func newNTriplesWriter(out *bufio.Writer, _ rdf.Prefixes) Writer { return lineWriter{out, false} }

func (w lineWriter) Write(q rdf.Quad) error {
	line := append(append(w.out.AvailableBuffer(), q.S...), ' ')
	line = append(append(line, q.P...), ' ')
	line = append(append(line, q.O...), ' ')
	if w.graphs && q.G != "" {
		line = append(append(line, q.G...), ' ')
	}
	_, err := w.out.Write(append(line, ".\n"...))
	return err
}

func (w lineWriter) Close() error { return w.out.Flush() }

// grouper follows the runs of quads that share a graph, subject and predicate.
type grouper struct {
	started                   bool
	graph, subject, predicate []byte
}

// What differs between a quad and the one before, from least to most.
const (
	newObject = iota
	newPredicate
	newSubject
	newGraph
)

func (g *grouper) next(q rdf.Quad) (change int) {
	switch {
	case !g.started || string(g.graph) != string(q.G):
		change = newGraph
	case string(g.subject) != string(q.S):
		change = newSubject
	case string(g.predicate) != string(q.P):
		change = newPredicate
	}
	g.started = true
	g.graph, g.subject, g.predicate = append(g.graph[:0], q.G...), append(g.subject[:0], q.S...), append(g.predicate[:0], q.P...)
	return change
}
