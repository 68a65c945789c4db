package graphlog

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/graph/store"
	"github.com/sensegraph/sensegraph/server/storage/pebbledb"
)

var quads = flag.Int("quads", 1_000_000, "size of BenchmarkScale's graph")

// similarities passes emit the 40 quads of one stream's graph.
func similarities(stream, streams int, emit func(rdf.Quad)) {
	g := rdf.IRI(fmt.Sprint("urn:sensegraph:graph/similar/", stream))
	for k := range 8 {
		node := rdf.IRI(fmt.Sprint("urn:sensegraph:similarity/", stream, "-", k))
		for _, po := range [][2]rdf.Term{
			{rdf.Type, "<http://purl.org/ontology/similarity/Similarity>"},
			{"<http://purl.org/ontology/similarity/subject>", rdf.IRI(fmt.Sprint("urn:sensegraph:stream/", stream))},
			{"<http://purl.org/ontology/similarity/object>", rdf.IRI(fmt.Sprint("urn:sensegraph:stream/", rand.IntN(streams)))},
			{"<http://purl.org/ontology/similarity/weight>", rdf.Double(float64(rand.IntN(1e6)) / 1e6)},
			{"<http://purl.org/ontology/similarity/method>", "<urn:sensegraph:vocab:method-combined>"},
		} {
			emit(rdf.Quad{S: node, P: po[0], O: po[1], G: g})
		}
	}
}

// BenchmarkScale loads many small graphs, restarts, and replaces graphs with and without readers. Run it with -benchtime 1x.
func BenchmarkScale(b *testing.B) {
	dir, streams := b.TempDir(), *quads/40
	engine, err := pebbledb.Open(dir)
	must(b, err)
	s, err := Open(b.Context(), engine)
	must(b, err)
	bulk := store.NewBulk()
	for stream := range streams {
		similarities(stream, streams, func(q rdf.Quad) { _ = bulk.Add(q) })
	}
	start := time.Now()
	_, err = s.Update(b.Context(), func(tx *store.Tx) error { tx.AddBulk(bulk); return nil })
	must(b, err)
	b.ReportMetric(time.Since(start).Seconds(), "commit-s")
	must(b, s.Close())
	must(b, engine.Close())

	start = time.Now()
	engine, err = pebbledb.Open(dir)
	must(b, err)
	b.Cleanup(func() { engine.Close() })
	s = open(b, engine)
	b.ReportMetric(time.Since(start).Seconds(), "restart-s")
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.HeapAlloc)/float64(*quads), "heap-B/quad")

	write := func(name string) {
		took := make([]time.Duration, 1000)
		for i := range took {
			start, stream := time.Now(), rand.IntN(streams)
			_, err := s.Update(b.Context(), func(tx *store.Tx) error {
				tx.ClearGraph(rdf.IRI(fmt.Sprint("urn:sensegraph:graph/similar/", stream)))
				similarities(stream, streams, tx.Add)
				return nil
			})
			must(b, err)
			took[i] = time.Since(start)
		}
		slices.Sort(took)
		b.ReportMetric(took[500].Seconds()*1000, name+"-median-ms")
		b.ReportMetric(took[990].Seconds()*1000, name+"-p99-ms")
	}
	write("idle-write")
	ctx, stop := context.WithCancel(b.Context())
	var readers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		readers.Go(func() {
			for ctx.Err() == nil {
				snap := s.Snapshot()
				for q := range snap.Match(store.Quad{}) {
					if snap.Count(store.Quad{store.O: q[store.O]}) == 0 || ctx.Err() != nil {
						break
					}
				}
			}
		})
	}
	write("busy-write")
	stop()
	readers.Wait()
}
