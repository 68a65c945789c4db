package formats_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/sensegraph/sensegraph/graph/formats"
	"github.com/sensegraph/sensegraph/graph/internal/w3c"
	"github.com/sensegraph/sensegraph/graph/rdf"
)

const xmlHead = `<rdf:RDF xmlns:rdf="` + rdf.RDF + `" xmlns:e="urn:">`

func read(t testing.TB, f *formats.Format, text string) (w3c.Graph, error) {
	return w3c.Parse(t, []byte(text), f, formats.ReadOptions{})
}

func discard(rdf.Quad) error { return nil }

func TestDocumentsGiveTheirQuads(t *testing.T) {
	const abc = "<urn:a> <urn:b> <urn:c> ."
	for _, c := range []struct {
		name       string
		format     *formats.Format
		text, want string
	}{
		{"empty", formats.Turtle, "", ""},
		{"empty XML", formats.RDFXML, "\n", ""},
		{"empty JSON", formats.JSONLD, "\n", ""},
		{"only prefixes", formats.Turtle, "@prefix a: <urn:a> .\nPREFIX b: <urn:b>", ""},
		{"byte-order mark", formats.NQuads, "\uFEFF" + abc + "\r\n", abc},
		{"UTF-16", formats.Turtle, "\xFF\xFE" + strings.Join(strings.Split(abc, ""), "\x00") + "\x00", abc},
		{"spelling kept", formats.Turtle, `<urn:a> <urn:b> 01, 0.10 .`, `<urn:a> <urn:b> "01"^^<` + rdf.XSDInteger + "> .\n" + `<urn:a> <urn:b> "0.10"^^<` + rdf.XSDDecimal + "> ."},
		{"one spelling", formats.NQuads, `<urn:\u0061> <urn:b> "\u0063" ^^ <` + rdf.XSDString + `> .`, `<urn:a> <urn:b> "c" .`},
		{"entities", formats.RDFXML, `<!DOCTYPE r [<!ENTITY u "urn:"><!ENTITY c "&u;c">]>` + xmlHead + `<rdf:Description rdf:about="&u;a"><e:b rdf:resource="&c;"/></rdf:Description></rdf:RDF>`, abc},
		{"Latin-1", formats.RDFXML, `<?xml version="1.0" encoding="ISO-8859-1"?>` + xmlHead + "<rdf:Description rdf:about='urn:a' e:b='\xB0C'/></rdf:RDF>", `<urn:a> <urn:b> "°C" .`},
		{"context last", formats.JSONLD, `{"@graph": [{"@id": "u:a", "b": {"@id": "u:c"}}], "@id": "u:g", "@context": {"u": "urn:", "b": "urn:b"}}`, "<urn:a> <urn:b> <urn:c> <urn:g> ."},
		{"reverse", formats.JSONLD, `[{"@id": "urn:c", "@reverse": {"urn:b": {"@id": "urn:a"}}}]`, abc},
		{"list", formats.JSONLD, `{"@id": "urn:a", "urn:b": {"@list": [true]}}`, fmt.Sprintf("<urn:a> <urn:b> _:l .\n_:l %s %s .\n_:l %s %s .", rdf.First, rdf.True, rdf.Rest, rdf.Nil)},
		{"numbers", formats.JSONLD, `{"@id": "urn:a", "urn:b": [0.30000000000000004, 9007199254740993]}`,
			`<urn:a> <urn:b> "3.0000000000000004E-1"^^<` + rdf.XSDDouble + "> .\n<urn:a> <urn:b> " + string(rdf.Integer(9007199254740993)) + " ."},
	} {
		got, err := read(t, c.format, c.text)
		if want, _ := read(t, formats.NQuads, c.want); err != nil || !w3c.Same(got, want) {
			t.Errorf("%s: got %v, %v", c.name, got, err)
		}
	}
}

func TestBadStatementsAreNamedOrSkipped(t *testing.T) {
	for _, c := range []struct {
		format      *formats.Format
		text, where string
	}{
		{formats.NQuads, "<urn:a> <urn:b> <urn:c> .\nthis is garbage .\n<urn:d> <urn:b> <urn:c> .", "line 2, column 1"},
		{formats.NTriples, "<urn:a> <urn:b> <urn:c> .\n<urn:é> <urn:b> \"open .\n<urn:d> <urn:b> <urn:c> .", "line 2, column 17"},
		{formats.Turtle, "PREFIX : <urn:> :a :b :c .\n:x :b :c ;\n  no:b :c .\n:d :b :c .", "line 3, column 3"},
		{formats.Turtle, "PREFIX : <urn:> :a :b :c .\n:x :b <urn:a b> .\n:d :b :c .", "line 2, column 7"},
		{formats.TriG, "PREFIX : <urn:> :a :b :c .\n:g { :x :b }\n:d :b :c .", "line 2, column 12"},
		{formats.TriG, "PREFIX : <urn:> :a :b :c .\nno:g { :x :b :c . :y :b :c . }\n:d :b :c .", "line 2, column 1"},
		{formats.RDFXML, xmlHead + "<e:c/>\n<e:x>\n <no:b/></e:x><e:c/></rdf:RDF>", "line 3, column 2"},
		{formats.JSONLD, "[{\"urn:b\": 1},\n {\"@id\": \"urn:a b\", \"urn:b\": 1}, {\"urn:b\": 1}]", "line 2, column 2"},
	} {
		if _, err := read(t, c.format, c.text); err == nil || !strings.HasPrefix(err.Error(), c.where+":") {
			t.Errorf("%q: error is %v, want one at %s", c.text, err, c.where)
		}
		skipped := 0
		got, err := w3c.Parse(t, []byte(c.text), c.format, formats.ReadOptions{Skip: func(*formats.SyntaxError) { skipped++ }})
		if err != nil || skipped != 1 || len(got) != 2 {
			t.Errorf("%q: skipped %d and got %v, %v", c.text, skipped, got, err)
		}
	}
}

type endless byte

func (e endless) Read(p []byte) (int, error) {
	return copy(p, bytes.Repeat([]byte{byte(e)}, len(p))), nil
}

func TestLimits(t *testing.T) {
	laughs := `<!DOCTYPE r [<!ENTITY e0 "ha">`
	for i := range 30 {
		laughs += fmt.Sprintf(`<!ENTITY e%d "&e%d;&e%d;">`, i+1, i, i)
	}
	for _, c := range []struct {
		format *formats.Format
		text   string
	}{
		{formats.Turtle, "<urn:a> <urn:b> " + strings.Repeat("([<urn:b>", 1000)},
		{formats.Turtle, "@prefix a: <urn:" + strings.Repeat("a", 10000) + "> ."},
		{formats.NQuads, "<urn:"},
		{formats.RDFXML, xmlHead + strings.Repeat("<e:a>", 1000)},
		{formats.RDFXML, laughs + "]>"},
		{formats.RDFXML, `<!DOCTYPE r [<!ENTITY e "` + strings.Repeat("a", 8000) + `">]>` + xmlHead + "<e:a><e:b>" + strings.Repeat("&e;", 10000)},
	} {
		err := formats.Read(t.Context(), io.MultiReader(strings.NewReader(c.text), endless('a')), c.format, formats.ReadOptions{}, discard)
		if err == nil || !strings.Contains(err.Error(), "limit") {
			t.Errorf("%.40q: error is %v", c.text, err)
		}
	}
	if _, err := read(t, formats.JSONLD, strings.Repeat(`{"urn:a":`, 1000)+"1"+strings.Repeat("}", 1000)); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("deep JSON-LD: error is %v", err)
	}
}

func TestOddJSONLDIsRefused(t *testing.T) {
	for _, text := range []string{`{"@id": "@x", "@set": [], "@graph": []}`, `{"@id": "urn:a", "@value": null, "@graph": []}`, `{"@context": 1}`, `{"a": 1,}`, `"text"`} {
		if got, err := read(t, formats.JSONLD, text); err == nil || !strings.HasPrefix(err.Error(), "line 1, column") {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
}

func TestNothingIsFetched(t *testing.T) {
	const content = `{"@context": {"b": "urn:b"}}`
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a URL was fetched") }))
	defer server.Close()
	path := filepath.Join(t.TempDir(), "context.jsonld")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, place := range []string{server.URL, path, "file://" + path} {
		for _, local := range []string{`%q`, `{"@version": 1.1, "@import": %q}`} {
			if _, err := read(t, formats.JSONLD, fmt.Sprintf(`{"@context": `+local+`, "b": 1}`, place)); err == nil || !strings.Contains(err.Error(), "never fetched") {
				t.Errorf("context %s: error is %v", place, err)
			}
		}
		if got, err := read(t, formats.RDFXML, `<!DOCTYPE r [<!ENTITY x SYSTEM "`+place+`">]>`+xmlHead+`<e:a><e:b>&x;</e:b></e:a></rdf:RDF>`); err == nil {
			t.Errorf("entity %s gave %v", place, got)
		}
	}
}

func TestFailuresOfTheSourceEndTheRead(t *testing.T) {
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, f := range formats.All() {
		cut := io.MultiReader(strings.NewReader("\n"), iotest.ErrReader(io.ErrUnexpectedEOF))
		if err := formats.Read(t.Context(), cut, f, formats.ReadOptions{Skip: func(*formats.SyntaxError) {}}, discard); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("%s, cut short: %v", f.Title, err)
		}
		if err := formats.Read(canceled, endless('\n'), f, formats.ReadOptions{}, discard); !errors.Is(err, context.Canceled) {
			t.Errorf("%s, canceled: %v", f.Title, err)
		}
	}
}

func TestTokensSurviveTheEndOfTheBuffer(t *testing.T) {
	const block, text = 256 << 10, "PREFIX p: <urn:> # note\np:a....................b p:\\~ '''é\n'\\u00e9''', -1.5e+3, \"x\"@en-GB, \"y\"^^p:t, _:b.c.\n"
	want, err := read(t, formats.Turtle, text)
	if len(want) != 5 {
		t.Fatal(want, err)
	}
	for cut := range len(text) {
		padded := strings.Repeat("\n", block-cut) + text
		if got, err := read(t, formats.Turtle, padded); err != nil || !w3c.Same(got, want) {
			t.Fatalf("cut at %d: %v, %v", cut, got, err)
		}
		if _, err := read(t, formats.Turtle, padded+" !"); !strings.HasPrefix(err.Error(), fmt.Sprintf("line %d, column 2:", block-cut+4)) {
			t.Fatalf("cut at %d: %v", cut, err)
		}
	}
}

func TestAnyGraphRoundTrips(t *testing.T) {
	iri := rapid.Map(rapid.StringMatching(`(urn:x:|geo:|http://e/)[a1é./#%:~-]{0,3}`), rdf.IRI)
	node := rapid.OneOf(iri, rapid.Map(rapid.StringMatching(`[ab1]`), rdf.Blank))
	literal := rapid.Custom(func(t *rapid.T) rdf.Term {
		text := rapid.OneOf(rapid.String(), rapid.StringMatching(`[+-]?[01]?\.?[01]?(e1)?|true|71\.22344896196893`)).Draw(t, "text")
		datatype := rapid.SampledFrom([]string{"", "geo:t", rdf.XSDInteger, rdf.XSDDecimal, rdf.XSDDouble, rdf.XSDBoolean}).Draw(t, "datatype")
		return rapid.SampledFrom([]rdf.Term{rdf.Literal(text, datatype), rdf.LangText(text, "en-GB")}).Draw(t, "literal")
	})
	quad := rapid.Custom(func(t *rapid.T) rdf.Quad {
		return rdf.Quad{
			S: node.Draw(t, "s"), P: rapid.OneOf(iri, rapid.Just(rdf.Type)).Draw(t, "p"),
			O: rapid.OneOf(node, literal).Draw(t, "o"), G: rapid.OneOf(node, rapid.Just(rdf.Term(""))).Draw(t, "g"),
		}
	})
	for seed := range 200 {
		roundTrip(t, rapid.SliceOf(quad).Example(seed), rdf.Prefixes{"x": "urn:x:", "geo": "http://e/", "xsd": rdf.XSD})
	}
}

// FuzzRead checks that whatever is accepted is valid RDF that can be written and read again.
func FuzzRead(f *testing.F) {
	for i, text := range []string{
		`_:a <urn:b> "c\u0041"@en <urn:g> .`, `<urn:a> <urn:b> "1"^^<urn:t> . # c`, `@prefix : <a/> . :a :b ( 1 2.0 [ a :c ] ), """x""" .`, `GRAPH <g> { [] <b> true } { <a> <b> 1e0 }`,
		`{"@context": {"@vocab": "urn:", "l": {"@container": "@list"}}, "@graph": [{"@id": "_:a", "@type": "t", "l": [1, {"@value": "x", "@language": "en"}]}]}`,
		xmlHead + `<e:a rdf:ID="a" e:p="1"><e:b rdf:parseType="Literal"><e:c e:d="1"/></e:b><rdf:li rdf:nodeID="n"/></e:a></rdf:RDF>`,
	} {
		f.Add(uint8(i), false, []byte(text))
	}
	f.Fuzz(func(t *testing.T, format uint8, skip bool, text []byte) {
		opt := formats.ReadOptions{Base: "http://example.org/a/b"}
		if skip {
			opt.Skip = func(*formats.SyntaxError) {}
		}
		if graph, err := w3c.Parse(t, text, formats.All()[int(format)%len(formats.All())], opt); err == nil {
			roundTrip(t, graph, rdf.Prefixes{"ex": "http://example.org/a/"})
		}
	})
}

func BenchmarkFormats(b *testing.B) {
	var graph w3c.Graph
	for i := range 10000 {
		s, g := rdf.IRI(fmt.Sprint("http://example.org/stream/", i)), rdf.IRI("http://example.org/g")
		graph = append(graph,
			rdf.Quad{S: s, P: rdf.IRI("http://www.w3.org/ns/sosa/madeBySensor"), O: rdf.IRI(fmt.Sprint("http://example.org/sensor/", i)), G: g},
			rdf.Quad{S: s, P: rdf.IRI("http://example.org/mean"), O: rdf.Double(float64(i) / 8), G: g})
	}
	prefixes := rdf.Prefixes{"sosa": "http://www.w3.org/ns/sosa/", "xsd": rdf.XSD}
	for _, f := range []*formats.Format{formats.NQuads, formats.TriG, formats.JSONLD} {
		text := write(b, f, graph, prefixes)
		for name, run := range map[string]func(){
			"write": func() { write(b, f, graph, prefixes) },
			"read":  func() { _ = formats.Read(b.Context(), bytes.NewReader(text), f, formats.ReadOptions{}, discard) },
		} {
			b.Run(f.Name+"/"+name, func(b *testing.B) {
				for b.Loop() {
					run()
				}
				b.ReportMetric(float64(b.N*len(graph))/b.Elapsed().Seconds(), "quads/s")
			})
		}
	}
}
