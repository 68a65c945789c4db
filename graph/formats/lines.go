package formats

import (
	"github.com/sensegraph/sensegraph/graph/internal/syntax"
	"github.com/sensegraph/sensegraph/graph/rdf"
)

// readLines reads N-Triples and N-Quads.
func readLines(r *reading) error {
	p := syntax.NewParser(r.source, syntax.Lines)
	p.AllowRelative = r.AllowRelative
	atEnd := func() bool { return p.Kind == syntax.EOL || p.Kind == syntax.EOF }
	line := func() {
		var q rdf.Quad
		if p.Kind != syntax.IRI && p.Kind != syntax.Blank {
			p.Unexpected("a subject: an <IRI> or a blank node")
		}
		q.S = p.ReadTerm()
		q.P = p.ReadIRI()
		if q.O = p.ReadTerm(); q.O == "" {
			p.Unexpected(`an object: an <IRI>, a blank node or a "literal"`)
		}
		if p.Kind == syntax.IRI || p.Kind == syntax.Blank {
			if !r.graphs {
				p.Failf("expected `.`, found a fourth term: is this N-Quads?")
			}
			q.G = p.ReadTerm()
		}
		if p.Expect("."); !atEnd() {
			p.Unexpected("the end of the line")
		}
		r.emit(q)
	}
	for p.Next(); p.Kind != syntax.EOF; p.Next() {
		if !atEnd() && !r.statement(line) {
			for !atEnd() {
				p.Next()
			}
		}
		p.Recycle()
	}
	return nil
}
