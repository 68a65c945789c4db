// Package w3c opens the W3C test suites and compares graphs, for the tests of the RDF formats and of SPARQL.
package w3c

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/sensegraph/sensegraph/graph/formats"
	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/internal/shareddata"
)

// Manifest is the namespace of the vocabulary that describes tests.
const Manifest = "http://www.w3.org/2001/sw/DataAccess/tests/test-manifest#"

// Suite holds a suite's files by their published IRIs.
type Suite map[string][]byte

// Open reads an archive whose files are published under base.
func Open(t testing.TB, archive, base string) Suite {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	packed, err := os.ReadFile(shareddata.Path(t, "w3c", archive+".tar.gz"))
	must(err)
	unpacked, err := gzip.NewReader(bytes.NewReader(packed))
	must(err)
	suite := Suite{}
	for files := tar.NewReader(unpacked); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return suite
		}
		must(err)
		suite[base+path.Clean(header.Name)], err = io.ReadAll(files)
		must(err)
	}
}

// Parse reads a document whole.
func Parse(t testing.TB, text []byte, f *formats.Format, opt formats.ReadOptions) (Graph, error) {
	var graph Graph
	clone := func(t rdf.Term) rdf.Term { return rdf.Term(strings.Clone(string(t))) }
	err := formats.Read(t.Context(), bytes.NewReader(text), f, opt, func(q rdf.Quad) error {
		graph = append(graph, rdf.Quad{S: clone(q.S), P: clone(q.P), O: clone(q.O), G: clone(q.G)})
		return nil
	})
	return graph, err
}

// Graph reads one of the suite's files, which must be valid.
func (s Suite) Graph(t testing.TB, iri string) Graph {
	t.Helper()
	f, known := formats.ByFile(iri)
	text, found := s[iri]
	if !known || !found {
		t.Fatalf("the suite has no RDF file %s", iri)
	}
	graph, err := Parse(t, text, f, formats.ReadOptions{Base: iri})
	if err != nil {
		t.Fatalf("%s: %v", iri, err)
	}
	return graph
}

// Walk visits each test that a manifest lists or includes.
func (s Suite) Walk(t testing.TB, manifest string, visit func(manifest Graph, test rdf.Term)) {
	g := s.Graph(t, manifest)
	for _, included := range g.List(g.Object("", Manifest+"include")) {
		s.Walk(t, included.Value(), visit)
	}
	for _, test := range g.List(g.Object("", Manifest+"entries")) {
		visit(g, test)
	}
}
