package archive

import (
	"fmt"
	"os"
	"sync/atomic"
	"testing"

	"github.com/sensegraph/sensegraph/server/input"
	"github.com/sensegraph/sensegraph/server/storage"
	"github.com/sensegraph/sensegraph/server/storage/mongodb"
	"github.com/sensegraph/sensegraph/server/storage/mongodb/mongotest"
	"github.com/sensegraph/sensegraph/server/storage/pebbledb"
)

// benchEngine is Pebble or, if $SENSEGRAPH_BENCH_MONGODB is set, a new MongoDB replica set of one member.
func benchEngine(b *testing.B) (storage.Engine, error) {
	if os.Getenv("SENSEGRAPH_BENCH_MONGODB") != "" {
		return mongodb.Open(b.Context(), mongotest.Single(b).URI(""))
	}
	return pebbledb.Open(b.TempDir())
}

// feeder writes to a store on disk as a live feed does.
type feeder struct {
	*testing.B
	a       *Archive
	summary input.Summary
	series
	sent int
}

func newFeeder(b *testing.B, stations, columns int) *feeder {
	engine, err := benchEngine(b)
	must(b, err)
	b.Cleanup(func() { must(b, engine.Close()) })
	f := &feeder{B: b, a: openOn(b, engine)}
	for s := range stations {
		f.summary.Stations = append(f.summary.Stations, input.Station{ID: fmt.Sprint("s", s)})
		for c := range columns {
			f.summary.Columns = append(f.summary.Columns, input.Column{Station: s, Name: fmt.Sprint("c", c)})
		}
	}
	for _, r := range walk(1, 0, 1<<16) {
		f.push(r)
	}
	f.lines = make([]int64, f.len())
	return f
}

// send commits the next n readings of every stream.
func (f *feeder) send(n int, src Source) {
	staging := f.a.Stage()
	defer staging.Close()
	for n > 0 {
		at := f.sent % f.len()
		part := f.slice(at, min(at+min(n, 4096), f.len()))
		for i := range part.times {
			part.times[i] = int64(f.sent+i) * minute
		}
		for c := range f.summary.Columns {
			if err := staging.Append(c, part.times, part.values, part.lines); err != nil {
				f.Fatal(err)
			}
		}
		n, f.sent = n-part.len(), f.sent+part.len()
	}
	if _, err := f.a.Commit(f.Context(), staging, &f.summary, src); err != nil {
		f.Fatal(err)
	}
}

func BenchmarkBatchOf5000(b *testing.B) {
	f := newFeeder(b, 1, 12)
	for b.Loop() {
		f.send(417, Source{Live: true})
	}
}

func BenchmarkOneReadingForEachOf10000(b *testing.B) {
	for _, length := range []int{1, 2000} {
		b.Run(fmt.Sprint("after ", length), func(b *testing.B) {
			f := newFeeder(b, 10000, 1)
			for range 1 + length/500 {
				f.send(min(length, 500), Source{Live: true})
			}
			for b.Loop() {
				f.send(1, Source{Live: true})
			}
		})
	}
}

func BenchmarkOneReadingEachWrite(b *testing.B) {
	f := newFeeder(b, 1000, 1)
	f.send(1, Source{Live: true})
	var sent atomic.Int64
	b.SetParallelism(16)
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			n := sent.Add(1)
			src := Source{Station: fmt.Sprint("s", n%1000), Live: true}
			if _, err := tryStore(b, f.a, src, nil, named("c0", []Reading{{n * minute, 1.5}})); err != nil {
				b.Error(err)
			}
		}
	})
}

func BenchmarkFileOf10Million(b *testing.B) {
	f := newFeeder(b, 1, 10)
	for b.Loop() {
		f.send(1e6, Source{})
	}
}

func BenchmarkDownsample10Million(b *testing.B) {
	f := newFeeder(b, 1, 1)
	f.send(10e6, Source{})
	for b.Loop() {
		_, _, err := f.a.Downsample(b.Context(), f.a.Streams()[0].ID, earliest, latest, 1000)
		must(b, err)
	}
}

func BenchmarkOpen100000(b *testing.B) {
	f := newFeeder(b, 10000, 10)
	f.send(20, Source{Live: true})
	for b.Loop() {
		_, err := Open(b.Context(), f.a.engine, Options{})
		must(b, err)
	}
}
