package gizmo

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/cayleygraph/cayley/graph"
	"github.com/cayleygraph/cayley/graph/memstore"
	"github.com/cayleygraph/cayley/query"
	stock "github.com/cayleygraph/cayley/query/gizmo"
	"github.com/cayleygraph/quad"
	"github.com/cayleygraph/quad/nquads"

	"github.com/sensegraph/sensegraph/graph/cayleystore"
	"github.com/sensegraph/sensegraph/graph/store"
)

func TestMain(m *testing.M) {
	ServeIfAsked()
	os.Exit(m.Run())
}

const rivers = `
<brook> <feeds> <mill> .
<spring> <feeds> <mill> .
<spring> <feeds> <pond> .
<pond> <feeds> <mill> .
<pond> <feeds> <sea> .
<mill> <feeds> <weir> .
<drain> <feeds> <weir> .
<weir> <feeds> <sea> .
<mill> <state> "high" .
<pond> <state> "high" .
<sea> <state> "high" .
<drain> <state> "dry" <survey> .
<sea> <state> "salty" <survey> .
<mill> <name> "Old Mill"@en .
<mill> <depth> "12"^^<xsd:integer> .
<pond> <depth> "3"^^<xsd:integer> .
<weir> <open> "true"^^<xsd:boolean> .
_:gauge <at> <weir> .
`

// parse reads quads; with exact, as they are spelled and not as Cayley's values.
func parse(t testing.TB, text string, exact bool) []quad.Quad {
	t.Helper()
	quads, err := quad.ReadAll(nquads.NewReader(strings.NewReader(text), exact))
	if err != nil {
		t.Fatal(err)
	}
	return quads
}

type fixture struct {
	testing.TB
	*Engine
	snap *store.Snapshot
}

func load(t testing.TB, text string, limits Limits) fixture {
	t.Helper()
	s, _ := store.Open(t.Context(), nil)
	_, err := s.Update(t.Context(), func(tx *store.Tx) error {
		for _, q := range parse(t, text, true) {
			tx.Add(cayleystore.FromQuad(q))
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	s.Close()
	e := New(map[string]string{"ex": "http://example.org/", "xsd": "http://www.w3.org/2001/XMLSchema#"}, limits)
	t.Cleanup(e.Close)
	return fixture{t, e, s.Snapshot()}
}

// ask runs a script as it is, and again in a worker, and checks that the two agree.
func (f fixture) ask(script string) string {
	f.Helper()
	got, err := f.Gizmo(f.Context(), f.snap, script, Options{})
	again, errAgain := f.Gizmo(f.Context(), f.snap, "var inWorker; "+script, Options{})
	if err != nil || errAgain != nil || !slices.Equal(rows(f, got), rows(f, again)) {
		f.Fatalf("%s\ngave %s, %v\nand in a worker %s, %v", script, got, err, again, errAgain)
	}
	return string(got)
}

func (f fixture) expect(cases [][2]string) {
	f.Helper()
	for _, c := range cases {
		if got := f.ask(c[0]); got != c[1] {
			f.Errorf("%s\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

// rows spells each result in one way, and sorts them.
func rows(t testing.TB, results []byte) (spelled []string) {
	t.Helper()
	var values []any
	if err := json.Unmarshal(results, &values); err != nil {
		t.Fatalf("%s: %v", results, err)
	}
	for _, v := range values {
		if v != nil {
			spelled = append(spelled, fmt.Sprintf("%#v", v))
		}
	}
	return slices.Sorted(slices.Values(spelled))
}

func askStock(t *testing.T, qs graph.QuadStore, script string) []byte {
	t.Helper()
	it, err := stock.NewSession(qs).Execute(t.Context(), script, query.Options{Collation: query.JSON, Limit: -1})
	if err != nil {
		t.Fatal(err)
	}
	defer it.Close()
	var results []any
	for it.Next(t.Context()) {
		results = append(results, it.Result())
	}
	text, err := json.Marshal(results)
	if err != nil || it.Err() != nil {
		t.Fatal(script, err, it.Err())
	}
	return text
}

func TestSameAnswersAsStockGizmo(t *testing.T) {
	f, theirs := load(t, rivers, Limits{}), memstore.New(parse(t, rivers, false)...)
	scripts, err := os.ReadFile("testdata/same.js")
	if err != nil {
		t.Fatal(err)
	}
	for script := range strings.Lines(string(scripts)) {
		got, want := f.ask(script), askStock(t, theirs, script)
		if !slices.Equal(rows(t, []byte(got)), rows(t, want)) {
			t.Errorf("%s got %s\nwant %s", script, got, want)
		}
	}
}

// Stock Gizmo's count of paths depends on the plan that it happens on, so random paths are compared by the nodes reached.
func TestRandomPathsReachTheSameNodesAsStockGizmo(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	node := func() string { return fmt.Sprintf("<n%d>", r.IntN(9)) }
	var data strings.Builder
	for range 40 {
		fmt.Fprintf(&data, "%s <p%d> %s .\n", node(), r.IntN(3), node())
	}
	f, theirs := load(t, data.String(), Limits{}), memstore.New(parse(t, data.String(), false)...)
	var random func(steps int) string
	random = func(steps int) string {
		script := []string{"g.V()", fmt.Sprintf("g.V(%q)", node()), fmt.Sprintf("g.V(%q, %q)", node(), node())}[r.IntN(3)]
		for range steps {
			p := fmt.Sprintf(`"<p%d>"`, r.IntN(3))
			script += []string{
				".out(" + p + ")", ".in(" + p + ")", ".both(" + p + ")", ".out()", ".has(" + p + ")", ".unique()", `.tag("t")`,
				fmt.Sprintf(".has(%s, %q)", p, node()), fmt.Sprintf(".hasR(%s, %q, %q)", p, node(), node()), ".save(" + p + `, "s")`,
				".saveOptR(" + p + `, "o")`, fmt.Sprintf(".is(%q, %q, %q)", node(), node(), node()), fmt.Sprintf(".filter(gt(%q))", node()),
				".and(" + random(steps/3) + `.tag("u"))`, ".or(" + random(steps/3) + ")", fmt.Sprintf(".except(g.V(%q, %q))", node(), node()),
			}[r.IntN(16)]
		}
		return script
	}
	for range 300 {
		path := random(1 + r.IntN(4))
		script := path + ".unique().toArray()"
		got, want := f.ask(script), askStock(t, theirs, script+".forEach(function(n) { g.emit(n) })")
		if !slices.Equal(rows(t, []byte(got)), rows(t, want)) {
			t.Errorf("%s\n got %s\nwant %s", script, got, want)
		}
		// An order or page forces another plan on the steps after it, which must give the same rows.
		if forced := strings.Replace(path, ")", ").order()", 1); !strings.Contains(path, "unique") &&
			f.ask(path+".count()") != f.ask(forced+".count()") {
			t.Errorf("%s and %s count different rows", path, forced)
		}
	}
}

const readings = `
<a> <w> "10"^^<xsd:integer> .
<b> <w> "9.50"^^<xsd:decimal> .
<c> <w> "0.10"^^<xsd:double> .
<d> <w> "01"^^<xsd:int> .
<a> <at> "2024-01-01T00:30:00.250+01:00"^^<xsd:dateTime> .
<b> <at> "2023-12-31T23:45:00Z"^^<xsd:dateTime> .
<x> <near> <a> .
<y> <near> <a> .
<x> <near> <b> <g1> .
<x> <near> <b> <g2> .
<x> <kind> "k1" .
<x> <kind> "k2" .
<http://example.org/s> <http://example.org/p> "ex:s" .
`

func TestOrderIsByValueEitherWayAndKeepsEveryRow(t *testing.T) {
	load(t, readings, Limits{}).expect([][2]string{
		{`g.V().out("<w>").order().toArray()`, `[0.1,1,9.5,10]`},
		{`g.V().out("<w>").order("desc").limit(2).toArray()`, `[10,9.5]`},
		{`g.V().save("<w>", "w").order("w", "desc").limit(2).all()`, `[{"id":"<a>","w":10},{"id":"<b>","w":9.5}]`},
		{`g.V().save("<w>", "w").order("w").skip(1).limit(2).toArray()`, `["<d>","<b>"]`},
		{`g.V().save("<at>", "t").order("t").toArray()`, `["<a>","<b>"]`},
		{`g.V("<x>", "<c>", "<a>").saveOpt("<w>", "w").order("w", "desc").toArray()`, `["<a>","<c>","<x>"]`},
		{`g.V("<b>", "<a>").saveR("<near>", "by").order().all()`, `[{"by":"<x>","id":"<a>"},{"by":"<y>","id":"<a>"},{"by":"<x>","id":"<b>"}]`},
		{`g.V().save("<w>", "w").order("w").limit(3).has("<at>").toArray()`, `["<b>"]`},
		{`g.V().save("<w>", "w").order("w").in("<near>").is("<x>").all()`, `[{"id":"<x>","w":9.5},{"id":"<x>","w":10}]`},
	})
}

func TestLiteralsCompareByValue(t *testing.T) {
	load(t, readings, Limits{}).expect([][2]string{
		{`g.V().out("<w>").filter(gt(0.5)).order().toArray()`, `[1,9.5,10]`},
		{`g.V().has("<w>", gte(1), lt(10)).order().toArray()`, `["<b>","<d>"]`},
		{`g.V().has("<w>", 1, 0.1).order().toArray()`, `["<c>","<d>"]`},
		{`g.V(9.5).in("<w>").toArray()`, `["<b>"]`},
		{`g.V("<a>").out("<at>").toArray()`, `["2024-01-01T00:30:00.250+01:00"]`},
		{`g.V().has("<at>", gt("2023-12-31T23:40:00Z")).toArray()`, `["<b>"]`},
		{`g.V().has("<at>", lt(new Date("2023-12-31T23:40:00Z"))).toArray()`, `["<a>"]`},
		{`g.V().has("<at>", typed("2024-01-01T00:45:00+01:00", "xsd:dateTime")).toArray()`, `["<b>"]`},
	})
}

func TestWhereStockGizmoIsWrong(t *testing.T) {
	var long strings.Builder
	for i := range 150 {
		fmt.Fprintf(&long, "<n%d> <next> <n%d> .\n", i, i+1)
	}
	f := load(t, readings+long.String(), Limits{})
	f.expect([][2]string{
		{`g.V("<x>").out("<near>").count()`, `[2]`},
		{`g.V("<x>").labelContext(null, "in").out("<near>").order("in").all()`, `[{"id":"<b>","in":"<g1>"},{"id":"<b>","in":"<g2>"}]`},
		{`g.V("<x>").save("<near>", "n").save("<kind>", "k").count()`, `[4]`},
		{`g.V("<x>").order().save("<kind>", "k").out("<near>").count()`, `[4]`},
		{`g.V("<n0>").followRecursive("<next>").count()`, `[150]`},
		{`g.V([]).count()`, `[0]`},
		{`g.V().and(g.V()).is("<x>").count()`, `[1]`},
		{`g.V().labels().order().toArray()`, `["<g1>","<g2>"]`},
		{`g.V().has("<w>").except(g.V().tag("t").out("<near>")).order().all()`, `[{"id":"<c>"},{"id":"<d>"}]`},
		{`g.V("<missing>").all()`, `[]`},
	})
	if got := rows(t, []byte(f.ask(`g.V().out("<next>").all()`))); len(got) != 150 {
		t.Errorf("all() gave %d of 150 rows", len(got))
	}
}

func TestPrefixesAreDeclared(t *testing.T) {
	load(t, readings, Limits{}).expect([][2]string{
		{`g.V("<ex:s>").out("ex:p").toArray()`, `["ex:s"]`},
		{`g.V(g.IRI("ex:s")).save("ex:p").all()`, `[{"ex:p":"ex:s","id":"<http://example.org/s>"}]`},
		{`g.V(str("ex:s")).toArray()`, `["ex:s"]`},
		{`g.addNamespace("e", "http://example.org/"); g.V("e:s").count()`, `[1]`},
		{`g.V("e:s").count()`, `[0]`},
	})
}

func TestJSONLDResults(t *testing.T) {
	f := load(t, rivers, Limits{})
	got, err := f.Gizmo(t.Context(), f.snap, `g.V("<mill>").save("<name>").all()`, Options{JSONLD: true})
	if want := `[{"id":{"@id":"mill"},"name":{"@language":"en","@value":"Old Mill"}}]`; err != nil || string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestCayleysGraphQL(t *testing.T) {
	f := load(t, rivers+readings, Limits{})
	for query, want := range map[string]string{
		`{ n(id: <pond>) { id, depth, feeds { id } } }`:           `{"n":{"depth":3,"feeds":[{"id":"mill"},{"id":"sea"}],"id":"pond"}}`,
		`{ n(state: "dry") { id, into: feeds, name @optional } }`: `{"n":{"id":"drain","into":"weir"}}`,
		`{ n(id: <weir>) { from: feeds @rev { id } } }`:           `{"n":{"from":[{"id":"mill"},{"id":"drain"}]}}`,
		`{ n(id: <sea>) { state @label(v: <survey>) } }`:          `{"n":{"state":"salty"}}`,
		`{ n(w: 9.5) { id, at } }`:                                `{"n":{"at":"2023-12-31T23:45:00Z","id":"b"}}`,
		`{ n(id: ex:s) { text: ex:p } }`:                          `{"n":{"text":"ex:s"}}`,
		`{ n(id: <drain>) { * } }`:                                `{"n":{"feeds":"weir","id":"drain","state":"dry"}}`,
		`{ n(id: <missing>) { id } }`:                             `{"n":null}`,
	} {
		if got, err := f.GraphQL(t.Context(), f.snap, query); err != nil || string(got) != want {
			t.Errorf("%s\n got %s, %v\nwant %s", query, got, err, want)
		}
	}
}
