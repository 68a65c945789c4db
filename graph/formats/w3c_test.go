package formats_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sensegraph/sensegraph/graph/formats"
	"github.com/sensegraph/sensegraph/graph/internal/w3c"
	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/internal/shareddata"
)

func TestW3C(t *testing.T) {
	const base = "https://w3c.github.io/rdf-tests/rdf/rdf11/"
	total := 0
	for name, f := range map[string]*formats.Format{
		"n-triples": formats.NTriples, "n-quads": formats.NQuads, "turtle": formats.Turtle, "trig": formats.TriG, "xml": formats.RDFXML,
	} {
		suite := w3c.Open(t, "rdf11-"+name, base)
		suite.Walk(t, base+"rdf-"+name+"/manifest.ttl", func(manifest w3c.Graph, test rdf.Term) {
			total++
			action, result := manifest.Object(test, w3c.Manifest+"action").Value(), manifest.Object(test, w3c.Manifest+"result")
			if _, found := suite[action]; !found {
				t.Errorf("%s is missing", action)
			}
			got, err := w3c.Parse(t, suite[action], f, formats.ReadOptions{Base: action})
			switch negative := strings.Contains(manifest.Object(test, rdf.Type.Value()).Value(), "Negative"); {
			case negative != (err != nil):
				t.Errorf("%s: error is %v", action, err)
			case result != "" && !negative && !w3c.Same(got, suite.Graph(t, result.Value())):
				t.Errorf("%s: got %v", action, got)
			case !negative:
				roundTrip(t, got, rdf.Prefixes{"ex": "http://example.org/", "": "http://a.example/", "xsd": rdf.XSD})
			}
		})
	}
	if total != 992 {
		t.Errorf("ran %d tests, want 992", total)
	}
}

func TestVocabulariesAndSamplesRoundTrip(t *testing.T) {
	for _, pattern := range []string{"vocab/*.ttl", "vocab/*.owl", "rdf-samples/*.ttl", "rdf-samples/invalid/*.ttl"} {
		paths, _ := filepath.Glob(filepath.Join(shareddata.Path(t, filepath.Dir(pattern)), filepath.Base(pattern)))
		if len(paths) == 0 {
			t.Errorf("no files match %s", pattern)
		}
		for _, path := range paths {
			t.Run(filepath.Base(path), func(t *testing.T) {
				text, err := os.ReadFile(path)
				if err != nil {
					t.Fatal(err)
				}
				f, _ := formats.ByFile(path)
				prefixes := rdf.Prefixes{}
				graph, err := w3c.Parse(t, text, f, formats.ReadOptions{Base: "http://example.org/", OnPrefix: func(p, namespace string) { prefixes[p] = namespace }})
				if invalid := strings.Contains(pattern, "invalid"); invalid != (err != nil) || !invalid && len(graph) == 0 {
					t.Fatalf("read %d quads; error is %v", len(graph), err)
				}
				roundTrip(t, graph, prefixes)
			})
		}
	}
}

// roundTrip checks that graph is valid and survives each format that can be written.
func roundTrip(t *testing.T, graph w3c.Graph, prefixes rdf.Prefixes) {
	t.Helper()
	for _, q := range graph {
		if err := q.Check(); err != nil {
			t.Fatal(err)
		}
	}
	for _, f := range slices.DeleteFunc(formats.All(), func(f *formats.Format) bool { return !f.Writable() }) {
		text := write(t, f, graph, prefixes)
		got, err := w3c.Parse(t, text, f, formats.ReadOptions{})
		want := slices.Clone(graph)
		for i := range want {
			if !f.Graphs {
				want[i].G = ""
			}
		}
		if err != nil || !w3c.Same(got, want) {
			t.Errorf("%s changed the graph (error: %v):\n%.1000s", f.Title, err, text)
		}
	}
}

func write(t testing.TB, f *formats.Format, graph w3c.Graph, prefixes rdf.Prefixes) []byte {
	t.Helper()
	var text bytes.Buffer
	w, err := formats.NewWriter(&text, f, prefixes)
	for i := 0; err == nil && i < len(graph); i++ {
		err = w.Write(graph[i])
	}
	if err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return text.Bytes()
}
