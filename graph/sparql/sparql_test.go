package sparql_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sensegraph/sensegraph/graph/formats"
	"github.com/sensegraph/sensegraph/graph/internal/w3c"
	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/graph/sparql"
	"github.com/sensegraph/sensegraph/graph/store"
)

var prefixes = rdf.Prefixes{"": "u:", "xsd": rdf.XSD}

func sample(t testing.TB) *store.Snapshot {
	quads, err := w3c.Parse(t, []byte(`PREFIX : <u:>
		:a :next :b ; :n 01 ; :part [ :n 0.10 ] . :g { :b :next :c ; :n 2.5e0 } :h { :b :next :c . :c :next :a ; :name "=1+1", "Zoë"@fr }`), formats.TriG, formats.ReadOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return load(t, quads)
}

func try(ctx context.Context, snapshot *store.Snapshot, query string, limits sparql.Limits) (*sparql.Result, error) {
	q, err := sparql.Parse(query, "", prefixes)
	if err != nil {
		return nil, err
	}
	return q.Run(ctx, snapshot, limits)
}

func run(t testing.TB, snapshot *store.Snapshot, query string) *sparql.Result {
	t.Helper()
	result, err := try(t.Context(), snapshot, query, sparql.Limits{})
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	return result
}

func TestAnswers(t *testing.T) {
	snapshot := sample(t)
	for query, want := range map[string]string{
		`SELECT ?o { :b :next ?o }`:                                                                  "<u:c>",
		`SELECT ?g { GRAPH ?g { :b :next ?o } } ORDER BY ?g`:                                         "<u:g> <u:h>",
		`SELECT ?s FROM :g FROM :h { ?s :next ?o } ORDER BY ?s`:                                      "<u:b> <u:c>",
		`SELECT * FROM <http://localhost/absent> { ?s ?p ?o }`:                                       "",
		`SELECT ?n { ?s :n ?n FILTER(?n > 0.05) } ORDER BY DESC(?n)`:                                 "2.5e0 01 0.10",
		`SELECT ?x { :a :next+ ?x FILTER NOT EXISTS { ?x :name [] } } ORDER BY ?x`:                   "<u:a> <u:b>",
		`PREFIX : <other:> SELECT (:x AS ?x) {}`:                                                     "<other:x>",
		`SELECT (SUM(?n) AS ?s) (AVG(?n) AS ?a) { VALUES ?n { 0.1 0.2 3 } }`:                         "3.3 1.1",
		`SELECT (SUM(?n) AS ?s) { VALUES ?n { 9007199254740993 1 0.000000000000000000001 } }`:        "9007199254740994.000000000000000000001",
		`SELECT (9007199254740992 + 1 AS ?a) (7 / 2 AS ?b) (ROUND(-2.5e0) < -2 AS ?c) {}`:            "9007199254740993 3.5 false",
		`SELECT (COALESCE(1 / 0, "none") AS ?a) (REPLACE("a1é", "(\\w)$", "$1\\$") AS ?b) {}`:        `"none" "a1é$"`,
		`SELECT ?k (COUNT(*) AS ?c) { ?s ?p ?o } GROUP BY (isIRI(?o) AS ?k) ORDER BY DESC(COUNT(*))`: "false 6 true 3",
		`SELECT DISTINCT ?p { ?s ?p ?o } ORDER BY ?p OFFSET 1 LIMIT 2`:                               "<u:name> <u:next>",
		`ASK { :a :next/:next :c }`:                                                                  "true",
	} {
		lines := string(written(t, run(t, snapshot, query), sparql.TSV))
		if got := slices.DeleteFunc(strings.Fields(lines), func(s string) bool { return s[0] == '?' }); strings.Join(got, " ") != want {
			t.Errorf("%s\n got %v\nwant %s", query, got, want)
		}
	}
	if described := run(t, snapshot, `DESCRIBE ?s { ?s :next :b }`); described.Len() != 4 {
		t.Errorf("DESCRIBE gave %s", written(t, described, "text/turtle"))
	}
	if got := string(written(t, run(t, snapshot, `SELECT ?x (-1 AS ?y) { :c :name ?x } ORDER BY ?x`), sparql.CSV)); got != "x,y\r\n'=1+1,-1\r\nZoë,-1\r\n" {
		t.Errorf("CSV is %q", got)
	}
}

func TestOrderAgreesWithCompare(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var quads w3c.Graph
	for i := range 2000 {
		n := r.IntN(200) - 100
		object := []rdf.Term{
			rdf.Integer(int64(n)), rdf.Double(float64(n) / 7), rdf.Text(fmt.Sprint("u:shared", n)), rdf.LangText(fmt.Sprint("u:shared\n", n), "en"),
			rdf.IRI(fmt.Sprint("u:shared-prefix/", n)), rdf.DateTime(time.Unix(int64(n), int64(i))), rdf.Boolean(n > 0), rdf.Blank(fmt.Sprint("b", n+100)),
		}[r.IntN(8)]
		quads = append(quads, rdf.Quad{S: rdf.IRI(fmt.Sprint("u:", i)), P: "<u:p>", O: object})
	}
	snapshot := load(t, quads)
	slices.SortFunc(quads, func(a, b rdf.Quad) int { return rdf.Compare(b.O, a.O) })
	for _, limit := range []int{5, 300, 1990} {
		result := run(t, snapshot, fmt.Sprint("SELECT ?o { ?s :p ?o } ORDER BY DESC(?o) OFFSET 10 LIMIT ", limit))
		for i := range limit {
			if rdf.Compare(result.Term(i, 0), quads[10+i].O) != 0 {
				t.Fatalf("LIMIT %d: row %d is %s, want %s", limit, i, result.Term(i, 0), quads[10+i].O)
			}
		}
	}
}

func TestJoinsLongEnoughToBuildTables(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	node := func() rdf.Term { return rdf.IRI(fmt.Sprint("u:", r.IntN(1500))) }
	var quads w3c.Graph
	next := map[rdf.Term][]rdf.Term{}
	for range 2000 {
		if s, o := node(), node(); !slices.Contains(next[s], o) {
			next[s] = append(next[s], o)
			quads = append(quads, rdf.Quad{S: s, P: "<u:p>", O: o}, rdf.Quad{S: s, P: "<u:p>", O: o, G: "<u:g>"})
		}
	}
	chains, sevens, pairs := 0, 0, 0
	for _, objects := range next {
		for _, b := range objects {
			pairs++
			for _, c := range next[b] {
				chains, sevens = chains+1, sevens+min(1, strings.Count(string(c), "7"))
			}
		}
	}
	snapshot := load(t, quads)
	for query, want := range map[string]int{
		`SELECT * { ?a :p/:p ?c }`: chains, `SELECT * { ?a :p ?b . ?a :p ?b }`: pairs, `SELECT * { ?a :p/:p ?c FILTER(CONTAINS(STR(?c), "7")) }`: sevens,
	} {
		if got := run(t, snapshot, query).Len(); got != want {
			t.Errorf("%s gave %d rows, want %d", query, got, want)
		}
	}
}

func TestDecimalArithmeticIsExact(t *testing.T) {
	r, empty := rand.New(rand.NewPCG(3, 4)), load(t, nil)
	draw := func() (*big.Rat, string) {
		places := r.IntN(9)
		x := big.NewRat((r.Int64()-r.Int64())>>r.IntN(63), int64(math.Pow10(places)))
		return x, x.FloatString(places)
	}
	for range 2000 {
		x, a := draw()
		y, b := draw()
		result := run(t, empty, fmt.Sprintf("SELECT (%s + %s AS ?a) (%[1]s * %s AS ?b) (SUM(?n) AS ?c) { VALUES ?n { %[1]s %s } }", a, b))
		for i, want := range []*big.Rat{new(big.Rat).Add(x, y), new(big.Rat).Mul(x, y), new(big.Rat).Add(x, y)} {
			got := result.Term(0, i).Parse()
			if rounded, _ := want.Float64(); got.Rat().Cmp(want) != 0 || got.Float != rounded {
				t.Fatalf("%s and %s: column %d is %s", a, b, i, got.Term)
			}
		}
	}
}

func repeat(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i, i+1)
	}
	return text.String()
}

func TestRefusalsSayWhy(t *testing.T) {
	snapshot, product := sample(t), repeat(30, "?s%d ?p%[1]d ?o%d . ")
	for _, c := range []struct {
		query, want string
		limits      sparql.Limits
	}{
		{query: "SELECT *\n{ ?s ?p }", want: "line 2, column 9: expected an object"},
		{query: "SELECT * { ?s no:p ?o }", want: "the prefix `no:` is not declared"},
		{query: "INSERT DATA { :a :b :c }", want: "Update is not supported"},
		{query: "SELECT * { SERVICE :s { ?s ?p ?o } }", want: "SERVICE is not supported"},
		{query: "ASK { FILTER(:f(1)) }", want: "no such function: <u:f>"},
		{query: "ASK " + strings.Repeat("{", 1000), want: "limit of 256 levels"},
		{query: "ASK { FILTER" + strings.Repeat("(", 1000), want: "limit of 256 levels"},
		{query: "ASK { ?s " + strings.Repeat("(", 1000), want: "limit of 256 levels"},
		{query: "ASK { FILTER(" + strings.Repeat("1*", 200_000), want: "limit of 100000"},
		{query: "ASK {" + repeat(2000, "?v%d :p ?v%d ."), want: "limit of 1023"},
		{query: strings.Repeat(" ", 9<<20), want: "8 MiB of text"},
		{query: "SELECT ?s0 {" + product + "}", want: "1000 rows", limits: sparql.Limits{Rows: 1000}},
		{query: "CONSTRUCT { [] :p 1 } {" + product + "} LIMIT 2000", want: "1000 rows", limits: sparql.Limits{Rows: 1000}},
		{query: "SELECT * {" + product + "} ORDER BY ?s0", want: "8 MiB of memory", limits: sparql.Limits{Memory: 8 << 20}},
		{query: "SELECT (GROUP_CONCAT(?s0) AS ?x) {" + product + "}", want: "1 MiB of memory", limits: sparql.Limits{Memory: 1 << 20}},
		{query: "SELECT (COUNT(*) AS ?n) {" + product + "}", want: "20ms of time", limits: sparql.Limits{Time: 20 * time.Millisecond}},
		{query: "ASK {" + strings.Repeat("{} UNION {} ", 60) + "FILTER(RAND() > 2) }", want: "20ms of time", limits: sparql.Limits{Time: 20 * time.Millisecond}},
		{query: `ASK { BIND("x" AS ?v0) ` + repeat(40, "BIND(CONCAT(?v%d, ?v%[1]d) AS ?v%d)") + "}", want: "in a computed string"},
		{query: fmt.Sprintf(`ASK { FILTER(REPLACE(%q, "a", %[1]q)) }`, strings.Repeat("a", 1e5)), want: "in a computed string"},
		{query: fmt.Sprintf(`ASK { FILTER(REGEX(%q, "(a?){1000}b")) }`, strings.Repeat("a", 1e6)), want: "one regular expression"},
	} {
		if _, err := try(t.Context(), snapshot, c.query, c.limits); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60s: error is %v, want %q", c.query, err, c.want)
		}
	}
	var others atomic.Int64
	others.Store(1 << 30)
	_, err := try(t.Context(), snapshot, "SELECT * {"+product+"}", sparql.Limits{Shared: &others})
	if err == nil || !strings.Contains(err.Error(), "all running queries") || others.Load() != 1<<30 {
		t.Errorf("beside other queries the error is %v, and %d bytes stay counted", err, others.Load())
	}
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := try(ctx, snapshot, "SELECT (COUNT(*) AS ?n) {"+product+"}", sparql.Limits{Time: time.Hour}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a canceled query ended with %v", err)
	}
}

// FuzzQuery checks that no query crashes the engine or gives a malformed term.
func FuzzQuery(f *testing.F) {
	for _, query := range []string{
		`SELECT DISTINCT ?s (AVG(?n * 2 - 1) AS ?m) { ?s (:next|^:part)*/!:name ?n OPTIONAL { GRAPH ?g { ?s ?p [] } } } GROUP BY ?s HAVING(COUNT(DISTINCT *) > 0) ORDER BY DESC(?m) LIMIT 2`,
		`CONSTRUCT { ?s :p (?o [ :q ?x ]) } FROM :g { { ?s ?p ?o } UNION { SELECT * { ?s :n ?x } } MINUS { ?s :name ?o } VALUES ?x { 1 UNDEF } }`,
		`DESCRIBE * { ?s ?p ?o FILTER(REGEX(STR(?o), "^z", "i") || ?o IN (1, 2.5) && EXISTS { ?o :next? ?s }) }`,
		`SELECT * { ?s ?p ?o BIND(IF(isLiteral(?o), xsd:decimal(?o) / 3, STRLANG(SUBSTR(STR(?o), 2, 1), "en")) AS ?x) BIND(TIMEZONE(xsd:date(NOW())) AS ?y) }`,
	} {
		f.Add(query)
	}
	snapshot := sample(f)
	f.Fuzz(func(t *testing.T, query string) {
		q, err := sparql.Parse(query, "u:/", prefixes)
		if err != nil {
			return
		}
		result, err := q.Run(t.Context(), snapshot, sparql.Limits{Time: time.Second, Memory: 8 << 20, Rows: 1000})
		if err != nil {
			return
		}
		for i := range result.Len() * len(result.Variables) {
			if term := result.Term(i%result.Len(), i/result.Len()); term != "" && !term.Valid() {
				t.Fatalf("%q is malformed", term)
			}
		}
		for _, mediaType := range q.Form.MediaTypes() {
			if err := result.Write(io.Discard, mediaType); err != nil && !strings.Contains(err.Error(), "RDF/XML cannot") {
				t.Fatal(err)
			}
		}
	})
}
