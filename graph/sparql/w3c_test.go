package sparql_test

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sensegraph/sensegraph/graph/formats"
	"github.com/sensegraph/sensegraph/graph/internal/w3c"
	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/graph/sparql"
	"github.com/sensegraph/sensegraph/graph/store"
)

const (
	testQuery = "http://www.w3.org/2001/sw/DataAccess/tests/test-query#"
	resultSet = "http://www.w3.org/2001/sw/DataAccess/tests/result-set#"
)

func TestW3C(t *testing.T) {
	const base = "https://w3c.github.io/rdf-tests/sparql/"
	for manifest, want := range map[string]int{
		"sparql10/manifest.ttl": 482, "sparql11/manifest-sparql11-query.ttl": 328, "sparql11/manifest-sparql11-results.ttl": 10,
	} {
		suite, total := w3c.Open(t, path.Dir(manifest), base), 0
		suite.Walk(t, base+manifest, func(g w3c.Graph, test rdf.Term) {
			total++
			if err := runW3C(t, suite, g, test); err != nil {
				t.Errorf("%s: %.1500v", test, err)
			}
		})
		if total != want {
			t.Errorf("%s: ran %d tests, want %d", manifest, total, want)
		}
	}
}

func runW3C(t *testing.T, suite w3c.Suite, manifest w3c.Graph, test rdf.Term) error {
	kind, action := manifest.Object(test, rdf.Type.Value()).Value(), manifest.Object(test, w3c.Manifest+"action")
	if strings.Contains(kind, "Syntax") {
		_, err := sparql.Parse(string(suite[action.Value()]), action.Value(), nil)
		if len(suite[action.Value()]) == 0 || (err != nil) != strings.Contains(kind, "Negative") {
			return fmt.Errorf("parsing %s gave %w", action, err)
		}
		return nil
	}
	file := manifest.Object(action, testQuery+"query").Value()
	q, err := sparql.Parse(string(suite[file]), file, nil)
	if err != nil {
		return err
	}
	if q.Dataset == nil {
		q.Dataset = &sparql.Dataset{Default: manifest.Objects(action, testQuery+"data"), Named: manifest.Objects(action, testQuery+"graphData")}
	}
	var quads w3c.Graph
	for i, name := range slices.Concat(q.Dataset.Default, q.Dataset.Named) {
		if slices.ContainsFunc(quads, func(q rdf.Quad) bool { return q.G == name }) {
			continue
		}
		own := func(t rdf.Term) rdf.Term {
			if t.Kind() == rdf.KindBlank {
				return t + rdf.Term("_"+strconv.Itoa(i))
			}
			return t
		}
		for _, quad := range suite.Graph(t, name.Value()) {
			quads = append(quads, rdf.Quad{S: own(quad.S), P: quad.P, O: own(quad.O), G: name})
		}
	}
	result, err := q.Run(t.Context(), load(t, quads), sparql.Limits{})
	if err != nil {
		return err
	}

	expected := manifest.Object(test, w3c.Manifest+"result").Value()
	var got, want w3c.Graph
	switch extension := path.Ext(expected); {
	case q.Form == sparql.Construct || q.Form == sparql.Describe:
		got, err = w3c.Parse(t, written(t, result, "text/turtle"), formats.Turtle, formats.ReadOptions{})
		want = suite.Graph(t, expected)
		if asXML, err := w3c.Parse(t, written(t, result, "application/rdf+xml"), formats.RDFXML, formats.ReadOptions{}); err != nil || !w3c.Same(asXML, want) {
			return fmt.Errorf("as RDF/XML got %v, %w", asXML, err)
		}
	case extension == ".csv" || extension == ".tsv":
		normal := func(text []byte) string {
			return regexp.MustCompile(`_:\w+|\r`).ReplaceAllStringFunc(strings.ToLower(string(text)), func(s string) string { return strings.TrimSpace(s[:1]) })
		}
		if text := written(t, result, map[string]string{".csv": sparql.CSV, ".tsv": sparql.TSV}[extension]); normal(text) != normal(suite[expected]) {
			return fmt.Errorf("got\n%s\nwant\n%s", text, suite[expected])
		}
	default:
		ours, theirs := fromXML(t, written(t, result, sparql.XML)), solutions(nil)
		switch extension {
		case ".srx":
			theirs = fromXML(t, suite[expected])
		case ".srj":
			ours, theirs = fromJSON(t, written(t, result, sparql.JSON)), fromJSON(t, suite[expected])
		default:
			theirs = fromGraph(suite.Graph(t, expected))
		}
		if manifest.Object(test, w3c.Manifest+"resultCardinality") != "" { // REDUCED may drop any repeats
			theirs = theirs.distinct()
		}
		ordered := regexp.MustCompile(`(?i)order by[^}]*$`).Match(suite[file])
		computes := regexp.MustCompile(`(?i)\bas\s+[?$]`).Match(suite[file])
		got, want = ours.graph(ordered, computes), theirs.graph(ordered, computes)
	}
	if err == nil && !w3c.Same(got, want) {
		return fmt.Errorf("%s\n got %v\nwant %v", file, got, want)
	}
	return err
}

func load(t testing.TB, quads w3c.Graph) *store.Snapshot {
	t.Helper()
	s, err := store.Open(t.Context(), nil)
	if err == nil {
		_, err = s.Update(t.Context(), func(tx *store.Tx) error {
			for _, q := range quads {
				tx.Add(q)
			}
			return nil
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	return s.Snapshot()
}

func written(t testing.TB, result *sparql.Result, mediaType string) []byte {
	t.Helper()
	var text bytes.Buffer
	if err := result.Write(&text, mediaType); err != nil {
		t.Fatal(err)
	}
	return text.Bytes()
}

// solutions is a result. That of a true ASK is one empty solution.
type solutions []map[string]rdf.Term

func (s solutions) distinct() (kept solutions) {
	seen := map[string]bool{}
	for _, solution := range s {
		if key := fmt.Sprint(solution); !seen[key] {
			seen[key], kept = true, append(kept, solution)
		}
	}
	return kept
}

// graph describes the solutions, so that they can be compared up to the labels of blank nodes. The standard leaves
// the spelling of computed numbers open, so byValue reduces each number to its datatype and value.
func (s solutions) graph(ordered, byValue bool) (g w3c.Graph) {
	for i, solution := range s {
		subject := rdf.Blank("solution" + strconv.Itoa(i))
		if ordered {
			subject = rdf.IRI(strconv.Itoa(i))
		}
		g = append(g, rdf.Quad{S: subject})
		for name, value := range solution {
			if f, ok := value.Float(); ok && byValue {
				value = rdf.Literal(strconv.FormatFloat(f, 'g', 15, 64), value.Datatype())
			}
			g = append(g, rdf.Quad{S: subject, P: rdf.IRI(name), O: value})
		}
	}
	return g
}

func makeTerm(kind, value, lang, datatype string) rdf.Term {
	switch {
	case kind == "uri":
		return rdf.IRI(value)
	case kind == "bnode":
		return rdf.Blank(value)
	case lang != "":
		return rdf.LangText(value, strings.ToLower(lang))
	}
	return rdf.Literal(value, datatype)
}

func fromXML(t testing.TB, text []byte) (s solutions) {
	var document struct {
		Boolean bool `xml:"boolean"`
		Results []struct {
			Bindings []struct {
				Name string `xml:"name,attr"`
				Term struct {
					XMLName  xml.Name
					Value    string `xml:",chardata"`
					Lang     string `xml:"lang,attr"`
					Datatype string `xml:"datatype,attr"`
				} `xml:",any"`
			} `xml:"binding"`
		} `xml:"results>result"`
	}
	if err := xml.Unmarshal(text, &document); err != nil {
		t.Fatal(err)
	} else if document.Boolean {
		return solutions{{}}
	}
	for i, result := range document.Results {
		s = append(s, map[string]rdf.Term{})
		for _, b := range result.Bindings {
			s[i][b.Name] = makeTerm(b.Term.XMLName.Local, b.Term.Value, b.Term.Lang, b.Term.Datatype)
		}
	}
	return s
}

func fromJSON(t testing.TB, text []byte) (s solutions) {
	var document struct {
		Boolean bool
		Results struct {
			Bindings []map[string]map[string]string
		}
	}
	if err := json.Unmarshal(text, &document); err != nil {
		t.Fatal(err)
	} else if document.Boolean {
		return solutions{{}}
	}
	for i, bindings := range document.Results.Bindings {
		s = append(s, map[string]rdf.Term{})
		for name, b := range bindings {
			s[i][name] = makeTerm(b["type"], b["value"], b["xml:lang"], b["datatype"])
		}
	}
	return s
}

func fromGraph(g w3c.Graph) (s solutions) {
	if g.Object("", resultSet+"boolean") == rdf.True {
		return solutions{{}}
	}
	nodes := g.Objects("", resultSet+"solution")
	slices.SortStableFunc(nodes, func(a, b rdf.Term) int {
		return rdf.Compare(g.Object(a, resultSet+"index"), g.Object(b, resultSet+"index"))
	})
	for i, node := range nodes {
		s = append(s, map[string]rdf.Term{})
		for _, b := range g.Objects(node, resultSet+"binding") {
			value := g.Object(b, resultSet+"value")
			if value.Lang() != "" {
				value = makeTerm("", value.Value(), value.Lang(), "")
			}
			s[i][g.Object(b, resultSet+"variable").Value()] = value
		}
	}
	return s
}
