package cayleystore_test

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/cayleygraph/cayley/graph"
	"github.com/cayleygraph/cayley/graph/graphtest"
	"github.com/cayleygraph/cayley/query/path"
	"github.com/cayleygraph/quad"

	"github.com/sensegraph/sensegraph/graph/cayleystore"
	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/graph/store"
)

func open(t testing.TB) *cayleystore.QuadStore {
	s, err := store.Open(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return cayleystore.New(s)
}

func TestCayleysOwnSuite(t *testing.T) {
	// The suite reads data from Cayley's module, by paths relative to its own folder.
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", "github.com/cayleygraph/cayley/graph/graphtest").Output()
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(strings.TrimSpace(string(dir)))
	graphtest.TestAll(t, func(t testing.TB) (graph.QuadStore, graph.Options) { return open(t), nil },
		&graphtest.Config{AlwaysRunIntegration: true})
}

func apply(t *testing.T, qs graph.QuadStore, remove []quad.Quad, add ...quad.Quad) {
	t.Helper()
	var deltas []graph.Delta
	for _, q := range remove {
		deltas = append(deltas, graph.Delta{Quad: q, Action: graph.Delete})
	}
	for _, q := range add {
		deltas = append(deltas, graph.Delta{Quad: q, Action: graph.Add})
	}
	if err := qs.ApplyDeltas(deltas, graph.IgnoreOpts{IgnoreMissing: true}); err != nil {
		t.Error(err)
	}
}

func edge(to, label string) quad.Quad { return quad.MakeIRI("s1", "p", to, label) }

func TestOneTransactionReplacesAllOfANodesQuads(t *testing.T) {
	qs := open(t)
	apply(t, qs, nil, edge("s2", ""), edge("s3", ""))
	apply(t, qs, []quad.Quad{edge("s2", ""), edge("s3", "")}, edge("s4", ""))
	graphtest.ExpectIteratedQuads(t, qs, qs.QuadsAllIterator(), []quad.Quad{edge("s4", "")}, false)
}

func TestDeletingFromAnUnknownGraphDeletesNothing(t *testing.T) {
	qs := open(t)
	apply(t, qs, nil, edge("s2", ""))
	apply(t, qs, []quad.Quad{edge("s2", "unknown")})
	graphtest.ExpectIteratedQuads(t, qs, qs.QuadsAllIterator(), []quad.Quad{edge("s2", "")}, false)
}

func TestAReaderAndAWriterShareTheStore(t *testing.T) {
	qs := open(t)
	long := func(i int) quad.Quad { return edge(fmt.Sprintf("%0999d", i), "") } // enough dead text to renumber the terms
	apply(t, qs, nil, long(0))
	var writer sync.WaitGroup
	writer.Go(func() {
		for i := range 1000 {
			apply(t, qs, []quad.Quad{long(i)}, long(i+1))
		}
	})
	defer writer.Wait()
	for range 2000 {
		got, err := path.StartPath(qs, quad.IRI("s1")).Out(quad.IRI("p")).Iterate(t.Context()).AllValues(qs)
		if err != nil || len(got) != 1 {
			t.Fatalf("read %d objects, %v; want 1", len(got), err)
		}
	}
}

func TestLiteralsKeepTheirSpelling(t *testing.T) {
	terms := []rdf.Term{
		rdf.Literal("01", rdf.XSDInteger), rdf.Literal("1", rdf.XSDInteger), rdf.Literal("0.10", rdf.XSDDouble),
		rdf.Literal("0.10", rdf.XSDDecimal), rdf.Literal("1", rdf.XSDBoolean), rdf.Literal("99999999999999999999", rdf.XSDInteger),
		rdf.Literal("2024-01-01T00:00:00.250+01:00", rdf.XSDDateTime), rdf.Literal("2024-01-01T00:00:00Z", rdf.XSDDateTime),
		rdf.Literal("abc", rdf.XSDInteger), rdf.Text("a\t\"b\"\n"), rdf.LangText("x", "en-GB"), rdf.Text(""),
	}
	qs := open(t)
	for _, term := range terms {
		apply(t, qs, nil, quad.Quad{Subject: quad.IRI("s"), Predicate: quad.IRI("p"), Object: cayleystore.Value(term)})
	}
	var got []rdf.Term
	for _, q := range graphtest.IteratedQuads(t, qs, qs.QuadsAllIterator()) {
		got = append(got, cayleystore.Term(q.Object))
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(terms))) {
		t.Errorf("read back %q, want %q", got, terms)
	}
}
