package bulk

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/cayleygraph/quad"
	quadjson "github.com/cayleygraph/quad/json"
	"github.com/cayleygraph/quad/pquads"

	"github.com/sensegraph/sensegraph/graph/cayleystore"
	"github.com/sensegraph/sensegraph/graph/formats"
	"github.com/sensegraph/sensegraph/graph/rdf"
)

// CayleyFormat is a format of Cayley's HTTP API, which also takes relative IRIs such as <alice>. It marshals as that API lists it.
type CayleyFormat struct {
	ID     string   `json:"id"`
	Read   bool     `json:"read,omitempty"`
	Write  bool     `json:"write,omitempty"`
	Ext    []string `json:"ext,omitempty"`
	Mime   []string `json:"mime,omitempty"`
	Binary bool     `json:"binary,omitempty"`

	// Either rdf is set, or the format is Cayley's own.
	rdf    *formats.Format
	reader func(io.Reader) quad.Reader
	writer func(io.Writer) quad.WriteCloser
}

// CayleyFormats lists them, the default first.
func CayleyFormats() []CayleyFormat {
	var all []CayleyFormat
	for _, f := range formats.All() {
		extensions := slices.DeleteFunc(slices.Clone(f.Extensions), func(e string) bool { return e == ".json" })
		all = append(all, CayleyFormat{ID: f.Name, Read: true, Write: f.Writable(), Ext: extensions, Mime: f.MediaTypes, rdf: f})
	}
	return append(all, CayleyFormat{
		ID: "pquads", Read: true, Write: true, Ext: []string{".pq"}, Mime: []string{pquads.ContentType, "application/octet-stream"}, Binary: true,
		reader: func(r io.Reader) quad.Reader { return pquads.NewReader(r, 64<<20) },
		writer: func(w io.Writer) quad.WriteCloser { return pquads.NewWriter(w, nil) },
	}, CayleyFormat{
		ID: "json", Read: true, Write: true, Ext: []string{".json"}, Mime: []string{"application/json"},
		reader: func(r io.Reader) quad.Reader { return quadjson.NewReader(io.LimitReader(r, 256<<20)) }, // it holds the whole text
		writer: func(w io.Writer) quad.WriteCloser { return quadjson.NewWriter(w) },
	}, CayleyFormat{
		ID: "json-stream", Read: true, Write: true, Mime: []string{"application/x-json-stream"},
		reader: func(r io.Reader) quad.Reader { return quadjson.NewStreamReader(r) },
		writer: func(w io.Writer) quad.WriteCloser { return quadjson.NewStreamWriter(w) },
	})
}

// Graphs says whether the format can hold named graphs.
func (f CayleyFormat) Graphs() bool { return f.rdf == nil || f.rdf.Graphs }

// CayleyTerms reads terms as Cayley lists them in a URL: between commas, and as plain text unless spelled as in N-Triples.
func CayleyTerms(list string) (terms []rdf.Term) {
	for text := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		terms = append(terms, cayleystore.Term(cayleystore.Spelled(text)))
	}
	return terms
}

// respell applies a change to each IRI of q.
func respell(q rdf.Quad, change func(rdf.Term) rdf.Term) rdf.Quad {
	for _, t := range []*rdf.Term{&q.S, &q.P, &q.O, &q.G} {
		if t.Kind() == rdf.KindIRI {
			*t = change(*t)
		}
	}
	return q
}

func absolute(t rdf.Term) rdf.Term {
	if rdf.HasScheme(t.Value()) {
		return t
	}
	return cayleystore.Term(quad.IRI(t.Value()))
}

func relative(t rdf.Term) rdf.Term {
	if name := cayleystore.Name(t); len(name) != len(t.Value()) {
		return rdf.IRI(name)
	}
	return t
}

// Source reads a document. Quads that RDF cannot state, such as those with text for a subject, are errors.
func (f CayleyFormat) Source(r io.Reader) Source {
	return func(ctx context.Context, emit func(rdf.Quad) error) error {
		if f.rdf != nil {
			return Document(r, f.rdf, formats.ReadOptions{AllowRelative: true})(ctx, func(q rdf.Quad) error {
				if q = respell(q, absolute); q.O.Kind() == rdf.KindLiteral && !rdf.HasScheme(q.O.Datatype()) {
					q.O = rdf.Literal(q.O.Value(), cayleystore.RelativeBase+q.O.Datatype())
				}
				return emit(q)
			})
		}
		quads := f.reader(r)
		for n := 1; ctx.Err() == nil; n++ {
			next, err := quads.ReadQuad()
			if errors.Is(err, io.EOF) {
				return nil
			}
			if !f.Binary {
				next.Object = unescape(next.Object)
			}
			q := cayleystore.FromQuad(next)
			if err == nil {
				err = q.Check()
			}
			if err == nil {
				err = emit(q)
			}
			if err != nil {
				return fmt.Errorf("quad %d: %w", n, err)
			}
		}
		return ctx.Err()
	}
}

// unescape mends what Cayley's JSON reader leaves: its writer escapes the text of typed and tagged literals.
func unescape(v quad.Value) quad.Value {
	plain := func(text quad.String) quad.String {
		if unquoted, err := strconv.Unquote(`"` + string(text) + `"`); err == nil {
			return quad.String(unquoted)
		}
		return text
	}
	switch v := v.(type) {
	case quad.LangString:
		return quad.LangString{Value: plain(v.Value), Lang: v.Lang}
	case quad.TypedString:
		return quad.TypedString{Value: plain(v.Value), Type: v.Type}
	}
	return v
}

// NewWriter starts a document.
func (f CayleyFormat) NewWriter(w io.Writer, prefixes map[string]string) (formats.Writer, error) {
	if f.rdf == nil {
		out := bufio.NewWriterSize(w, 64<<10)
		return cayleyWriter{f.writer(out), out, f.Binary}, nil
	}
	plain, err := formats.NewWriter(w, f.rdf, prefixes)
	if f.rdf != formats.NQuads { // in the others a relative IRI would mean something else
		return plain, err
	}
	return relativeWriter{plain}, err
}

type relativeWriter struct{ formats.Writer }

func (w relativeWriter) Write(q rdf.Quad) error { return w.Writer.Write(respell(q, relative)) }

type cayleyWriter struct {
	quad.WriteCloser
	out   *bufio.Writer
	typed bool // whether Go's numbers and times survive the encoding
}

func (w cayleyWriter) Write(q rdf.Quad) error {
	out := cayleystore.ToQuad(q)
	// In JSON a number would be respelled, and text such as "<a>" would read back as something else.
	if !w.typed && q.O.Kind() == rdf.KindLiteral && q.O.Lang() == "" && quad.StringToValue(q.O.Value()) != out.Object {
		out.Object = quad.TypedString{Value: quad.String(q.O.Value()), Type: quad.IRI(q.O.Datatype())}
	}
	_, err := w.WriteQuads([]quad.Quad{out})
	return err
}

func (w cayleyWriter) Close() error { return errors.Join(w.WriteCloser.Close(), w.out.Flush()) }
