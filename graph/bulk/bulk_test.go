package bulk_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sensegraph/sensegraph/graph/bulk"
	"github.com/sensegraph/sensegraph/graph/formats"
	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/graph/store"
	"github.com/sensegraph/sensegraph/internal/shareddata"
)

const sites = `@prefix : <urn:x:> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:roof :height "01"^^xsd:integer, "0.10"^^xsd:double, "71.22344896196893"^^xsd:double ; :name "Roof \"A\""@en .
:a { :roof :since "2024-01-01T00:00:00.250+01:00"^^xsd:dateTime ; :near :yard . }
:b { :roof :near :yard . :yard :owner [ :name "<urn:x:ann>" ] . }`

func empty(t *testing.T) *store.Store {
	s, _ := store.Open(t.Context(), nil)
	t.Cleanup(func() { s.Close() })
	return s
}

func load(t *testing.T, s *store.Store, source bulk.Source) bulk.Counts {
	t.Helper()
	var im bulk.Import
	if err := im.Read(t.Context(), source); err != nil {
		t.Fatal(err)
	}
	counts, err := im.Commit(t.Context(), s, nil)
	if err != nil {
		t.Fatal(err)
	}
	return counts
}

func text(document string) bulk.Source {
	return bulk.Document(strings.NewReader(document), nil, formats.ReadOptions{})
}

func export(t *testing.T, s *store.Store, f *formats.Format, selection bulk.Selection) string {
	t.Helper()
	var out strings.Builder
	w, _ := formats.NewWriter(&out, f, map[string]string{"x": "urn:x:", "xsd": rdf.XSD})
	if err := bulk.Export(t.Context(), s.Snapshot(), selection, f.Graphs, w); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// lines is the graph with blank nodes' labels left out.
func lines(t *testing.T, s *store.Store, f *formats.Format) []string {
	return slices.Sorted(strings.Lines(regexp.MustCompile(`_:b\w+`).ReplaceAllString(export(t, s, f, bulk.Selection{}), "_:")))
}

func roundTrip(t *testing.T, s *store.Store) {
	for _, f := range slices.DeleteFunc(formats.All(), func(f *formats.Format) bool { return !f.Writable() }) {
		again, plain := empty(t), formats.NTriples
		if f.Graphs {
			plain = formats.NQuads
		}
		if counts := load(t, again, text(export(t, s, f, bulk.Selection{}))); counts.Held != 0 {
			t.Errorf("%s repeats %d statements", f.Title, counts.Held)
		}
		if got, want := lines(t, again, plain), lines(t, s, plain); !slices.Equal(got, want) {
			t.Errorf("%s changes the graph: %d lines, from %d", f.Title, len(got), len(want))
		}
	}
}

func TestAnExportImportsAsTheSameGraph(t *testing.T) {
	s := empty(t)
	load(t, s, text(sites))
	roundTrip(t, s)
	for _, format := range bulk.CayleyFormats() {
		var out bytes.Buffer
		if !format.Write || !format.Graphs() {
			continue
		}
		w, _ := format.NewWriter(&out, nil)
		if err := bulk.Export(t.Context(), s.Snapshot(), bulk.Selection{}, true, w); err != nil {
			t.Fatal(err)
		}
		again := empty(t)
		load(t, again, format.Source(&out))
		if got, want := lines(t, again, formats.NQuads), lines(t, s, formats.NQuads); !slices.Equal(got, want) {
			t.Errorf("Cayley's %s gives\n%s\nwant\n%s", format.ID, got, want)
		}
	}
}

func TestRealVocabulariesSurviveTheStore(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(shareddata.Path(t, "vocab"), "*"))
	samples, _ := filepath.Glob(filepath.Join(shareddata.Path(t, "rdf-samples"), "*"))
	s := empty(t)
	for _, path := range append(paths, samples...) {
		// The CF table is XML, but not RDF/XML.
		if _, isRDF := formats.ByFile(path); !isRDF || filepath.Ext(path) == ".xml" {
			continue
		}
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		t.Log(path)
		load(t, s, bulk.Document(bytes.NewReader(data), nil, formats.ReadOptions{Base: "http://example.org/"}))
	}
	if s.Snapshot().Len() < 1000 {
		t.Fatalf("read only %d quads", s.Snapshot().Len())
	}
	roundTrip(t, s)
}

func TestQuadsAreASetAndBlankNodesOfTwoImportsStayApart(t *testing.T) {
	const document = "<urn:a> <urn:p> <urn:b> .\n<urn:a> <urn:p> <urn:b> .\n_:b0 <urn:p> _:b0 .\n"
	s := empty(t)
	first, second := load(t, s, text(document)), load(t, s, text(document))
	if first != (bulk.Counts{Read: 3, New: 2, Held: 1}) || second != (bulk.Counts{Read: 3, New: 1, Held: 2}) {
		t.Errorf("got %+v and then %+v", first, second)
	}
	for q := range s.Snapshot().Quads(rdf.Quad{}) {
		if q.S.Kind() == rdf.KindBlank && q.S != q.O {
			t.Errorf("one document's blank node became two: %v", q)
		}
	}
}

func TestExportSelects(t *testing.T) {
	s := empty(t)
	load(t, s, text(sites))
	for want, c := range map[int]struct {
		*formats.Format
		bulk.Selection
	}{
		5: {formats.NQuads, bulk.Selection{store.G: {"<urn:x:a>", "<urn:x:b>"}}},
		4: {formats.NTriples, bulk.Selection{store.G: {"<urn:x:a>", "<urn:x:b>"}}},
		3: {formats.NQuads, bulk.Selection{store.P: {"<urn:x:height>", "<urn:x:near>"}, store.G: {""}}},
		0: {formats.NQuads, bulk.Selection{store.S: {"<urn:x:unknown>"}}},
	} {
		if got := export(t, s, c.Format, c.Selection); strings.Count(got, "\n") != want {
			t.Errorf("%v: want %d lines, got\n%s", c.Selection, want, got)
		}
	}
}

func TestGzipIsReadAndACutOneIsRefused(t *testing.T) {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = io.WriteString(w, sites)
	w.Close()
	if counts := load(t, empty(t), text(zipped.String())); counts.New != 9 {
		t.Errorf("got %+v", counts)
	}
	if err := new(bulk.Import).Read(t.Context(), text(zipped.String()[:zipped.Len()-4])); err == nil {
		t.Error("a cut gzip file was accepted")
	}
}

func TestSmallWritesGoOnWhileAnImportIsRead(t *testing.T) {
	s := empty(t)
	load(t, s, func(_ context.Context, emit func(rdf.Quad) error) error {
		load(t, s, text("<urn:a> <urn:p> <urn:b> ."))
		return emit(rdf.Quad{S: "<urn:c>", P: "<urn:p>", O: "<urn:d>"})
	})
	if s.Snapshot().Len() != 2 {
		t.Errorf("the store holds %d quads", s.Snapshot().Len())
	}
}
