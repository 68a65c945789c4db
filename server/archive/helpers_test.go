package archive

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/sensegraph/sensegraph/server/input"
	"github.com/sensegraph/sensegraph/server/storage"
	"github.com/sensegraph/sensegraph/server/storage/pebbledb"
	"github.com/sensegraph/sensegraph/server/storage/storagetest"
)

var must = storagetest.Must

const (
	minute   = int64(60e9)
	earliest = math.MinInt64
	latest   = math.MaxInt64
)

func openOn(t testing.TB, engine storage.Engine) *Archive {
	t.Helper()
	a, err := Open(t.Context(), engine, Options{TempDir: t.TempDir()})
	must(t, err)
	t.Cleanup(a.Close)
	return a
}

func openEmpty(t testing.TB) *Archive {
	engine := pebbledb.Memory()
	t.Cleanup(func() { must(t, engine.Close()) })
	return openOn(t, engine)
}

// col is a column of a made-up file.
type col struct {
	input.Column
	readings []Reading
}

func named(name string, readings []Reading) col { return col{input.Column{Name: name}, readings} }

// walk is minutes from to to of the one temperature record that a seed stands for.
func walk(seed uint64, from, to int) []Reading {
	rng, level := rand.New(rand.NewPCG(seed, 0)), 1000+int(seed%100)
	var all []Reading
	for i := range to {
		if level += rng.IntN(9) - 4; i >= from {
			all = append(all, Reading{1.7e18 + int64(i)*minute, float64(level) / 10})
		}
	}
	return all
}

// tryStore stages each column in pieces, with the first reading on line 2, and commits them.
func tryStore(t testing.TB, a *Archive, src Source, stations []input.Station, columns ...col) (*Report, error) {
	staging, summary := a.Stage(), &input.Summary{Stations: stations}
	defer staging.Close()
	for i, c := range columns {
		summary.Columns = append(summary.Columns, c.Column)
		var s series
		for j, r := range c.readings {
			s.push(r)
			if s.lines = append(s.lines, int64(j+2)); s.len() == 700 || j == len(c.readings)-1 {
				if err := staging.Append(i, s.times, s.values, s.lines); err != nil {
					return nil, err
				}
				s.reset()
			}
		}
	}
	return a.Commit(t.Context(), staging, summary, src)
}

func store(t testing.TB, a *Archive, src Source, columns ...col) *Report {
	t.Helper()
	report, err := tryStore(t, a, src, nil, columns...)
	must(t, err)
	return report
}

func read(t testing.TB, a *Archive, id string, from, to int64, raw bool) []Reading {
	t.Helper()
	var all []Reading
	must(t, a.Read(t.Context(), id, from, to, raw, func(times []int64, values []float64) error {
		for i := range times {
			all = append(all, Reading{times[i], values[i]})
		}
		return nil
	}))
	return all
}

func dump(t testing.TB, a *Archive) map[string]string {
	all := map[string]string{}
	for _, table := range []storage.Table{catalogTable, indexTable, chunkTable, pendingTable, anchorTable, anchoredTable} {
		for key, value := range storagetest.Dump(t, a.engine, table) {
			all[string(table)+"/"+key] = value
		}
	}
	return all
}
