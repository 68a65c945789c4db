package archive

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sensegraph/sensegraph/server/fault"
	"github.com/sensegraph/sensegraph/server/input"
	"github.com/sensegraph/sensegraph/server/storage"
	"github.com/sensegraph/sensegraph/server/storage/storagetest"
)

func file(path string) Source { return Source{File: path, Path: "/data/" + path} }

func zeros(from, to int) []Reading {
	all := walk(0, from, to)
	for i := range all {
		all[i].Value = 0
	}
	return all
}

func TestWhichStationIsThis(t *testing.T) {
	first := []col{named("temp", walk(1, 0, 500)), named("wind", walk(2, 0, 500)), named("rain", zeros(0, 500))}
	corrected := walk(1, 300, 700)
	corrected[5].Value++
	for _, c := range []struct {
		name    string
		src     Source
		columns []col
		joins   bool
	}{
		{"the same path", file("a.csv"), []col{named("temp", walk(9, 900, 910))}, true},
		{"an overlapping download", file("b.csv"), []col{named("temp", walk(1, 490, 600)), named("wind", walk(2, 490, 600))}, true},
		{"an overlapping upload", Source{File: "a.csv"}, []col{named("temp", walk(1, 100, 120))}, true},
		{"one corrected reading", file("b.csv"), []col{named("temp", corrected)}, true},
		{"no overlap", file("b.csv"), []col{named("temp", walk(1, 500, 600))}, false},
		{"two readings in common", file("b.csv"), []col{named("temp", walk(1, 498, 600))}, false},
		{"only zeros in common", file("b.csv"), []col{named("rain", zeros(0, 600))}, false},
		{"one column that disagrees", file("b.csv"), []col{named("temp", walk(1, 0, 500)), named("wind", walk(3, 0, 500))}, false},
		{"one borrowed column", file("b.csv"), []col{first[0], named("x", walk(4, 0, 9)), named("y", walk(5, 0, 9))}, false},
		{"an unrelated upload of the same name", Source{File: "a.csv"}, []col{named("temp", walk(7, 0, 500))}, false},
		{"the name that it is listed under", Source{Path: "/data/b.csv", Station: "a"}, []col{named("temp", walk(1, 600, 700))}, true},
		{"a name of its own", Source{Path: "/data/a.csv", Station: "roof"}, first, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			a := openEmpty(t)
			old := store(t, a, file("a.csv"), first...).Streams[0]
			got := store(t, a, c.src, c.columns...).Streams[0]
			if (got.Station == old.Station) != c.joins {
				t.Errorf("joined: %v", !c.joins)
			}
			if kept := read(t, a, old.ID, earliest, latest, true); !slices.Equal(kept[:500], first[0].readings) {
				t.Error("the stored readings changed")
			}
			before := dump(t, a)
			if again := store(t, a, c.src, c.columns...); again.Added > 0 || !maps.Equal(before, dump(t, a)) {
				t.Errorf("the same file again: %+v", again)
			}
		})
	}
}

// counting counts the reads of an engine.
type counting struct {
	storage.Engine
	snapshots int
}

func (c *counting) Snapshot(ctx context.Context) (storage.Snapshot, error) {
	c.snapshots++
	return c.Engine.Snapshot(ctx)
}

func TestAStationIsFoundAmongManyWithoutReadingThem(t *testing.T) {
	engine := &counting{Engine: openEmpty(t).engine}
	a := openOn(t, engine)
	feed := func(i, from, to int) []col {
		return []col{named("field1", walk(uint64(2*i), from, to)), named("field2", walk(uint64(2*i+1), from, to))}
	}
	var stations []string
	for i := range 200 {
		stations = append(stations, store(t, a, Source{File: "feeds.csv"}, feed(i, 0, 400)...).Streams[0].Station)
	}
	if len(a.Stations()) != 200 {
		t.Fatalf("%d stations", len(a.Stations()))
	}
	engine.snapshots = 0
	for i, want := range stations {
		if got := store(t, a, Source{File: "feeds.csv"}, feed(i, 380-i, 600)...).Streams[0]; got.Station != want || got.Added != 200 {
			t.Errorf("feed %d: %+v", i, got)
		}
	}
	if engine.snapshots > 10*len(stations) {
		t.Errorf("%d streams were read", engine.snapshots)
	}
}

func TestStatedStationsKeepTheirIDAndGainAPosition(t *testing.T) {
	a := openEmpty(t)
	var told []string
	a.OnChange(func(id string) { told = append(told, id) })
	c := named("flow", walk(1, 0, 9))
	one, err := tryStore(t, a, file("a.rdb"), []input.Station{{ID: "03401385"}}, c)
	must(t, err)
	_, err = tryStore(t, a, file("b.rdb"), []input.Station{{ID: "03401385", Latitude: new(36.5)}}, c)
	must(t, err)
	id := one.Streams[0].ID
	if got := store(t, a, Source{Station: "03401385"}, c).Streams[0]; got.ID != id {
		t.Errorf("naming the stated ID gave %+v", got)
	}
	if all := openOn(t, a.engine).Stations(); len(all) != 1 || all[0].Name != "03401385" || *all[0].Latitude != 36.5 || !slices.Equal(told, []string{id, id}) {
		t.Errorf("stations %+v, changes %v", all, told)
	}
}

func TestConflictsAreNamedByLine(t *testing.T) {
	a := openEmpty(t)
	store(t, a, file("a.csv"), named("t", []Reading{{0, 1}, {minute, 2}}))
	report := store(t, a, file("a.csv"), named("t", []Reading{{2 * minute, 3}, {2 * minute, 4}, {0, 1}, {minute, 9}}))
	want := []input.Problem{
		{Line: 3, Message: `"t" at 1970-01-01T00:02:00Z is 4, but an earlier line has 3, which is kept`},
		{Line: 5, Message: `"t" at 1970-01-01T00:01:00Z is 9, but the stream has 2, which is kept`},
	}
	if report.Added != 1 || report.Repeated != 1 || report.Conflicting != 2 || !slices.Equal(report.Problems, want) {
		t.Errorf("%+v", report)
	}
}

func TestUnitsAreNotMixed(t *testing.T) {
	a, from := openEmpty(t), 0
	in := func(unit string) (string, []string) {
		from += 10
		report := store(t, a, file("a.csv"), col{input.Column{Name: "t", Unit: unit}, walk(1, from, from+10)})
		return report.Streams[0].ID, report.Notes
	}
	celsius, _ := in("°C")
	fahrenheit, notes := in("°F")
	if fahrenheit == celsius || len(notes) != 1 {
		t.Fatalf("notes %q", notes)
	}
	for unit, want := range map[string]string{"degC": celsius, "degF": fahrenheit, "": celsius} {
		if got, _ := in(unit); got != want {
			t.Errorf("%q went to the wrong stream", unit)
		}
	}
	if _, err := a.Merge(t.Context(), celsius, fahrenheit, DropConflicts); fault.KindOf(err) != fault.Conflict {
		t.Errorf("merging them: %v", err)
	}
}

func TestASuspectValueStaysRestoredOnceUnmasked(t *testing.T) {
	a := openEmpty(t)
	c := col{input.Column{Name: "t", Suspect: []float64{99}}, []Reading{{1, 99}, {2, 5}, {3, 99}}}
	report := store(t, a, file("a.csv"), c)
	s, _ := a.Stream(report.Streams[0].ID)
	if report.Masked != 2 || s.Points != 1 || s.Last != c.readings[1] || len(s.Masks) != 1 {
		t.Fatalf("%+v, %+v", report, s)
	}
	_, err := a.Edit(t.Context(), s.ID, func(n *Notes) error { n.Masks = nil; return nil })
	must(t, err)
	if store(t, a, file("a.csv"), c); !slices.Equal(read(t, a, s.ID, earliest, latest, false), c.readings) {
		t.Error("the readings are masked again")
	}
}

func TestMergedStationsTakeEachOthersFiles(t *testing.T) {
	a, ctx := openEmpty(t), t.Context()
	into := store(t, a, file("a.csv"), named("t", walk(1, 0, 10))).Streams[0]
	from := store(t, a, file("b.csv"), named("t", walk(2, 9, 20)), named("rh", walk(3, 0, 20))).Streams
	below := store(t, a, file("c.csv"), named("level", walk(4, 0, 10))).Streams[0].ID
	_, err := a.Edit(ctx, below, func(n *Notes) error { n.Upstream = []string{from[0].ID, from[1].ID}; return nil })
	must(t, err)
	before := dump(t, a)
	if _, err := a.MergeStations(ctx, into.Station, from[0].Station, RefuseConflicts); err == nil || !strings.Contains(err.Error(), "1 of the 11") || !maps.Equal(before, dump(t, a)) {
		t.Fatalf("a conflict: %v", err)
	}
	_, err = a.MergeStations(ctx, into.Station, from[0].Station, DropConflicts)
	must(t, err)
	a = openOn(t, a.engine)
	for i, path := range []string{"a.csv", "b.csv"} {
		got := store(t, a, file(path), named("t", walk(1, 30+i, 31+i)), named("rh", walk(3, 30+i, 31+i))).Streams
		if got[0].ID != into.ID || got[1].ID != from[1].ID || got[1].Station != into.Station {
			t.Errorf("%s went to %+v", path, got)
		}
	}
	if s, _ := a.Resolve(from[0].ID); s.ID != into.ID || s.Points != 22 || len(a.Stations()) != 2 {
		t.Errorf("%+v", s)
	}
	must(t, a.Delete(ctx, from[1].ID))
	if s, _ := a.Stream(below); !slices.Equal(s.Upstream, []string{into.ID}) {
		t.Errorf("upstream: %v", s.Upstream)
	}
	must(t, a.Delete(ctx, into.ID, below))
	if got := store(t, a, file("b.csv"), named("t", walk(1, 0, 1))).Streams[0]; !got.New || len(a.Stations()) != 1 {
		t.Errorf("after deleting everything: %+v", got)
	}
}

func TestTwoColumnsOfOneFileCanFeedOneStream(t *testing.T) {
	a := openEmpty(t)
	old := store(t, a, file("a.csv"), named("t", walk(1, 0, 10)), named("temp", walk(1, 10, 20))).Streams
	_, err := a.Merge(t.Context(), old[0].ID, old[1].ID, RefuseConflicts)
	must(t, err)
	report := store(t, a, file("a.csv"), named("t", walk(1, 5000, 12000)), named("temp", walk(1, 20, 6000)))
	if report.Repeated != 1000 || !slices.Equal(read(t, a, old[0].ID, earliest, latest, false), walk(1, 0, 12000)) {
		t.Errorf("%+v", report)
	}
}

// dying is an engine whose process ends after some commits.
type dying struct {
	storage.Engine
	commits int
}

var errDied = errors.New("died")

func (d *dying) Commit(ctx context.Context, b *storage.Batch) error {
	if d.commits--; d.commits < 0 {
		return errDied
	}
	return d.Engine.Commit(ctx, b)
}

func TestALargeFileIsStoredWholeOrNotAtAll(t *testing.T) {
	a := openEmpty(t)
	store(t, a, file("a.csv"), named("t", walk(1, 7000, 9000)))
	before := dump(t, a)
	for commits := 0; ; commits++ {
		b := openOn(t, &dying{a.engine, commits})
		b.batchLimit, b.stageLimit = 3000, 5000
		_, err := tryStore(t, b, file("a.csv"), nil, named("t", walk(1, 0, 30000)), named("u", walk(2, 0, 9000)))
		if err == nil && commits > 3 {
			return
		}
		if !errors.Is(err, errDied) || !maps.Equal(before, dump(t, openOn(t, a.engine))) {
			t.Fatalf("after %d commits: %v, or the store changed", commits, err)
		}
	}
}

func TestSingleReadingsEndUpWellCompressed(t *testing.T) {
	a := openEmpty(t)
	all := walk(1, 0, 6000)
	for _, r := range all {
		store(t, a, Source{Station: "s", Live: true}, named("t", []Reading{r}))
	}
	size := 0
	for key, value := range dump(t, a) {
		size += len(key) + len(value)
	}
	if size > len(all) || !slices.Equal(read(t, a, a.Streams()[0].ID, earliest, latest, false), all) {
		t.Errorf("%d bytes, or the readings differ", size)
	}
}

func TestTheWholeRangeOfTimesIsKept(t *testing.T) {
	a := openEmpty(t)
	want := []Reading{{earliest + 1, -math.MaxFloat64}, {-1, 5e-324}, {latest, math.MaxFloat64}}
	id := store(t, a, file("a.csv"), named("t", want)).Streams[0].ID
	if times, _, err := a.Downsample(t.Context(), id, earliest, latest, 2); err != nil || !slices.Equal(times, []int64{earliest + 1, latest}) {
		t.Errorf("%v, %v", times, err)
	}
	if _, err := tryStore(t, a, file("a.csv"), nil, named("t", []Reading{{5, math.NaN()}})); fault.KindOf(err) != fault.Invalid {
		t.Errorf("NaN: %v", err)
	}
	if got := read(t, openOn(t, a.engine), id, earliest, latest, false); !slices.Equal(got, want) {
		t.Errorf("%v", got)
	}
}

// Two archives on one engine hear nothing of each other, so only their conditional commits keep them right.
func TestWritersThatRaceLoseNothing(t *testing.T) {
	a := openEmpty(t)
	nodes, all := []*Archive{a, openOn(t, a.engine)}, walk(1, 0, 1200)
	var wg sync.WaitGroup
	for w := range 6 {
		wg.Go(func() {
			for i := w * 10; i < len(all); i += 60 {
				if _, err := tryStore(t, nodes[w%2], Source{Station: "s"}, nil, named("t", all[i:i+10]), named(fmt.Sprint(w), all[i:i+10])); err != nil {
					t.Error(err)
				}
			}
		})
	}
	wg.Wait()
	a = openOn(t, a.engine)
	var ids []string
	for _, s := range a.Streams() {
		if ids = append(ids, s.ID); s.Name == "t" && !slices.Equal(read(t, a, s.ID, earliest, latest, false), all) || s.Name != "t" && s.Points != 200 {
			t.Errorf("%+v", s)
		}
	}
	must(t, a.Delete(t.Context(), ids...))
	if left := storagetest.Dump(t, a.engine, catalogTable); len(ids) != 7 || len(left) > 0 {
		t.Errorf("%d streams, and %d records left", len(ids), len(left))
	}
}
