package archive

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/sensegraph/sensegraph/server/input"
	"github.com/sensegraph/sensegraph/server/storage/storagetest"
)

// model is what an archive should hold, kept in the plainest way.
type model struct {
	*testing.T
	a       *Archive
	rng     *rand.Rand
	streams map[string]map[int64]float64
	routes  map[string]string // from a station's name to its one column's stream
}

func TestRandomChangesMatchAModel(t *testing.T) {
	for seed := range uint64(10) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			m := &model{t, openEmpty(t), rand.New(rand.NewPCG(seed, 1)), map[string]map[int64]float64{}, map[string]string{}}
			for range 70 {
				m.step()
			}
			must(t, m.a.Delete(t.Context(), slices.Collect(maps.Keys(m.streams))...))
			if left := dump(t, m.a); len(left) > 0 {
				t.Errorf("deleting every stream left %q", slices.Collect(maps.Keys(left)))
			}
		})
	}
}

func (m *model) step() {
	m.a.stageLimit, m.a.batchLimit = 500<<m.rng.IntN(8), 500<<m.rng.IntN(8)
	station := fmt.Sprint("s", m.rng.IntN(3))
	id := m.routes[station]
	before, _ := m.a.Stream(id)
	shown := m.visible(id, before)
	switch n := m.rng.IntN(30); {
	case id == "" || n < 22:
		id = m.ingest(station)
	case n < 26:
		m.mask(id)
	case n < 27:
		m.merge(id, m.routes[fmt.Sprint("s", m.rng.IntN(3))])
	case n < 28:
		must(m, m.a.Delete(m.Context(), id))
		delete(m.streams, id)
		maps.DeleteFunc(m.routes, func(_, to string) bool { return to == id })
		return
	default:
		streams := m.a.Streams()
		if m.a = openOn(m, m.a.engine); fmt.Sprint(revisions(streams)) != fmt.Sprint(revisions(m.a.Streams())) {
			m.Fatal("reopening changed the streams")
		}
	}
	after, _ := m.a.Stream(id)
	want := m.visible(id, after)
	if before != nil && slices.Equal(shown, want) != (before.Revision == after.Revision) {
		m.Fatalf("revision went from %d to %d, and the readings from %d to %d", before.Revision, after.Revision, len(shown), len(want))
	}
	m.check(after, want)
}

func revisions(streams []*Stream) (all []any) {
	for _, s := range streams {
		all = append(all, s.ID, s.Revision, s.Points, s.First, s.Last, s.Updated, len(s.Masks))
	}
	return all
}

func (m *model) visible(id string, s *Stream) (all []Reading) {
	for _, t := range slices.Sorted(maps.Keys(m.streams[id])) {
		if r := (Reading{t, m.streams[id][t]}); s == nil || !hidden(s.Masks, r) {
			all = append(all, r)
		}
	}
	return all
}

func (m *model) time() int64 { return m.rng.Int64N(30000) - 5000 }

func (m *model) readings(id string) []Reading {
	all := make([]Reading, 1+m.rng.IntN(1<<m.rng.IntN(15)))
	start, step := m.time(), 1+m.rng.Int64N(3)
	if r := m.a.record(id); r != nil && m.rng.IntN(2) == 0 {
		start, all = r.end-m.rng.Int64N(3)+1, all[:1+len(all)/50]
	}
	for i := range all {
		t := start + int64(i)*step
		all[i] = Reading{t, float64(t * t % 13)}
		if m.rng.IntN(50) == 0 {
			all[i] = Reading{t - m.rng.Int64N(2)*step, float64(m.rng.IntN(40))}
		}
	}
	switch m.rng.IntN(4) {
	case 0:
		slices.Reverse(all)
	case 1:
		m.rng.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	}
	return all
}

// apply is the rule for conflicts.
func apply(stored map[int64]float64, readings []Reading, replace bool) (counts [3]int64) {
	seen := map[int64]bool{}
	for _, r := range readings {
		old, present := stored[r.Time]
		switch {
		case !present:
			counts[0]++
		case old == r.Value:
			counts[1]++
		default:
			counts[2]++
		}
		if !present || replace && !seen[r.Time] {
			stored[r.Time] = r.Value
		}
		seen[r.Time] = true
	}
	return counts
}

func (m *model) ingest(station string) string {
	c := col{input.Column{Name: "v"}, m.readings(m.routes[station])}
	if m.rng.IntN(4) == 0 {
		c.Suspect = []float64{float64(m.rng.IntN(13))}
	}
	src := Source{Station: station, Replace: m.rng.IntN(3) == 0, Live: m.rng.IntN(2) == 0, DryRun: true}
	dry := store(m, m.a, src, c)
	src.DryRun = false
	report := store(m, m.a, src, c)
	id := report.Streams[0].ID
	if known := m.routes[station]; known == "" {
		m.routes[station], m.streams[id] = id, map[int64]float64{}
	} else if known != id {
		m.Fatalf("station %s went to %s, not %s", station, id, known)
	}
	want := apply(m.streams[id], c.readings, src.Replace)
	if got := [3]int64{report.Added, report.Repeated, report.Conflicting}; got != want || !reflect.DeepEqual(dry, report) {
		m.Fatalf("want %v, got %+v after a dry run of %+v", want, report, dry)
	}
	if m.rng.IntN(4) == 0 {
		before := dump(m, m.a)
		if store(m, m.a, src, c); !maps.Equal(before, dump(m, m.a)) {
			m.Fatal("the same readings again changed the store")
		}
	}
	return id
}

func (m *model) mask(id string) {
	_, err := m.a.Edit(m.Context(), id, func(n *Notes) error {
		mask := Mask{From: m.time()}
		mask.To = mask.From + m.rng.Int64N(1<<m.rng.IntN(17))
		switch m.rng.IntN(3) {
		case 0:
			n.Masks = n.Masks[len(n.Masks)/2+len(n.Masks)%2:]
			return nil
		case 1:
			mask.Value = new(float64(m.rng.IntN(13)))
		}
		n.Masks = append(n.Masks, mask)
		return nil
	})
	must(m, err)
}

func (m *model) merge(into, from string) {
	if from == "" || from == into {
		return
	}
	report, err := m.a.Merge(m.Context(), into, from, DropConflicts)
	must(m, err)
	if want := apply(m.streams[into], m.visible(from, nil), false); want != [3]int64{report.Added, report.Repeated, report.Conflicting} {
		m.Fatalf("want %v, got %+v", want, report)
	}
	delete(m.streams, from)
	for station, id := range m.routes {
		if id == from {
			m.routes[station] = into
		}
	}
}

func (m *model) check(s *Stream, want []Reading) {
	if got := read(m, m.a, s.ID, earliest, latest, true); !slices.Equal(got, m.visible(s.ID, nil)) {
		m.Fatalf("%d raw readings differ from the model's %d", len(got), len(m.streams[s.ID]))
	}
	if s.Points != int64(len(want)) || len(want) > 0 && (s.First != want[0] || s.Last != want[len(want)-1]) {
		m.Fatalf("%+v does not describe %d readings", s, len(want))
	}
	if len(m.a.Streams()) != len(m.streams) {
		m.Fatalf("%d streams, want %d", len(m.a.Streams()), len(m.streams))
	}
	if c, i := len(storagetest.Dump(m, m.a.engine, chunkTable)), len(storagetest.Dump(m, m.a.engine, indexTable)); c != i {
		m.Fatalf("%d chunks for %d entries", c, i)
	}
	from := m.time()
	to := from + m.rng.Int64N(1<<m.rng.IntN(18))
	want = slices.DeleteFunc(want, func(r Reading) bool { return r.Time < from || r.Time > to })
	if got := read(m, m.a, s.ID, from, to, false); !slices.Equal(got, want) {
		m.Fatalf("from %d to %d: %d readings differ from the model's %d", from, to, len(got), len(want))
	}
	points := 2 + m.rng.IntN(1<<m.rng.IntN(8))
	times, values, err := m.a.Downsample(m.Context(), s.ID, from, to, points)
	must(m, err)
	if len(want) > points {
		want = plainDownsample(want, max(from, s.First.Time), min(to, s.Last.Time), points)
	}
	if got := (series{times: times, values: values}); got.len() != len(want) || got.len() > points {
		m.Fatalf("%d points, want %d", got.len(), len(want))
	}
	for i, r := range want {
		if r != (Reading{times[i], values[i]}) {
			m.Fatalf("point %d is %v at %d, want %v", i, values[i], times[i], r)
		}
	}
}

func plainDownsample(all []Reading, from, to int64, points int) (kept []Reading) {
	width := (to-from)/int64(points/2) + 1
	low, high := map[int64]Reading{}, map[int64]Reading{}
	for _, r := range all {
		period := (r.Time - from) / width
		if old, ok := low[period]; !ok || r.Value < old.Value {
			low[period] = r
		}
		if old, ok := high[period]; !ok || r.Value > old.Value {
			high[period] = r
		}
	}
	for _, r := range all {
		if period := (r.Time - from) / width; r == low[period] || r == high[period] {
			kept = append(kept, r)
		}
	}
	return kept
}
