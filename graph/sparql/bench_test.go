package sparql_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/sensegraph/sensegraph/graph/internal/w3c"
	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/graph/sparql"
)

// network is a million quads about 1,000 stations, their 20,000 streams, and the 8 streams most like each.
func network() (quads w3c.Graph) {
	r := rand.New(rand.NewPCG(1, 2))
	node := func(kind string, n int) rdf.Term { return rdf.IRI(fmt.Sprintf("http://example.org/%s/%d", kind, n)) }
	describe := func(subject rdf.Term, pairs ...rdf.Term) {
		for i := 0; i < len(pairs); i += 2 {
			quads = append(quads, rdf.Quad{S: subject, P: "<u:" + pairs[i] + ">", O: pairs[i+1], G: "<u:g>"})
		}
	}
	for i := range 10_000 {
		describe(node("station", i/10), "type", "<u:Station>", "hosts", node("sensor", i), "within", node("station", i/30))
		describe(node("sensor", i), "type", "<u:Sensor>", "label", rdf.LangText(fmt.Sprint("Sensor ", i), "en"))
	}
	for i := range 20_000 {
		describe(node("stream", i), "type", "<u:Stream>", "label", rdf.LangText(fmt.Sprint("Stream ", i), "en"), "sensor", node("sensor", i/2),
			"property", node("property", r.IntN(200)), "count", rdf.Integer(r.Int64N(1e6)), "mean", rdf.Literal(fmt.Sprintf("%.4f", r.NormFloat64()), rdf.XSDDecimal),
			"start", rdf.DateTime(time.Unix(17e8+r.Int64N(3e7), 0).UTC()), "unit", node("unit", r.IntN(30)))
		for k := range 8 {
			describe(node("similarity", 8*i+k), "type", "<u:Similarity>", "subject", node("stream", i), "object", node("stream", r.IntN(20_000)),
				"weight", rdf.Double(float64(r.IntN(1e6))/1e6), "method", node("method", k%4))
		}
	}
	return quads
}

// BenchmarkQueries parses, runs and writes each query of testdata/shapes.tsv.
func BenchmarkQueries(b *testing.B) {
	shapes, err := os.ReadFile("testdata/shapes.tsv")
	if err != nil {
		b.Fatal(err)
	}
	snapshot := load(b, network())
	for line := range strings.Lines(string(shapes)) {
		name, query, _ := strings.Cut(line, "\t")
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := run(b, snapshot, query).Write(io.Discard, sparql.JSON); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
