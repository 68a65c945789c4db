package app_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/ontology"
	"github.com/sensegraph/sensegraph/plugins/builtin"
	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/servertest"
)

var (
	ctx  = context.Background()
	must = servertest.Must
)

func TestMain(m *testing.M) {
	builtin.ServeIfAsked()
	os.Exit(m.Run())
}

// weather is hourly readings of a temperature (a), a humidity (b) and a wind direction (c), from a day in 2024 on.
func weather(seed uint64, firstDay, days int) string {
	r := rand.New(rand.NewPCG(seed, uint64(firstDay)))
	text := "time,a,b,c\n"
	drift, wind := 0.0, 180.0
	for hour := firstDay * 24; hour < (firstDay+days)*24; hour++ {
		sun := math.Sin(float64(hour%24-9) / 24 * 2 * math.Pi)
		drift, wind = drift*0.97+r.NormFloat64()*0.4, math.Mod(wind+r.NormFloat64()*25+360, 360)
		at := time.Date(2024, 1, 1, hour, 0, 0, 0, time.UTC).Format(time.RFC3339)
		text += fmt.Sprintf("%s,%.1f,%.0f,%.0f\n", at, 12+float64(3+seed%4)*sun+drift, 70-18*sun-drift*2, wind)
	}
	return text
}

// term reads a prefixed name, the name of a stream, or nothing.
func term(t *testing.T, a *app.App, name string) rdf.Term {
	t.Helper()
	if iri, ok := rdf.Prefixes(ontology.Prefixes()).Expand(name); ok {
		return rdf.IRI(iri)
	}
	if name == "" {
		return ""
	}
	st, err := a.Resolve(name)
	must(t, err)
	return rdf.IRI(a.Base.Stream(st.ID))
}

func quads(t *testing.T, a *app.App, subject, predicate, object string) []rdf.Quad {
	t.Helper()
	graph, err := a.Graph()
	must(t, err)
	return slices.Collect(graph.Snapshot().Quads(rdf.Quad{S: term(t, a, subject), P: term(t, a, predicate), O: term(t, a, object)}))
}

func objects(t *testing.T, a *app.App, subject, predicate string) (values []string) {
	t.Helper()
	for _, q := range quads(t, a, subject, predicate, "") {
		values = append(values, q.O.Value())
	}
	slices.Sort(values)
	return values
}

// timeless lists the quads, but for when they were made.
func timeless(t *testing.T, a *app.App) (lines []string) {
	for _, q := range quads(t, a, "", "", "") {
		if !strings.HasSuffix(q.P.Value(), "generatedAtTime") {
			lines = append(lines, fmt.Sprint(q))
		}
	}
	slices.Sort(lines)
	return lines
}

func sameGraph(t *testing.T, got, want []string) {
	t.Helper()
	for i := range max(len(got), len(want)) {
		if i >= len(got) || i >= len(want) || got[i] != want[i] {
			t.Fatalf("%d quads, want %d; they part at\n%v\n%v", len(got), len(want), got[i:min(i+1, len(got))], want[i:min(i+1, len(want))])
		}
	}
}

func names(streams []app.Stream) (list []string) {
	for _, s := range streams {
		list = append(list, s.Name())
	}
	return list
}
