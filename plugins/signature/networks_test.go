package signature

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/sensegraph/sensegraph/internal/shareddata"
	"github.com/sensegraph/sensegraph/ontology"
	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/sdk/sdktest"
	"github.com/sensegraph/sensegraph/server/input"
)

// realStation is a labelled file of the shared data. Its maps are by column.
type realStation struct {
	file, network string
	series        map[string]sdk.Series
	labels        map[string]string
}

var realStations []*realStation

func loadStations(t *testing.T) []*realStation {
	t.Helper()
	root := shareddata.Path(t, "streams")
	if realStations != nil {
		return realStations
	}
	open := func(name string) *os.File {
		f, err := os.Open(filepath.Join(root, name))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { f.Close() })
		return f
	}
	records, err := input.Records(open("labels.csv"), "file", "column", "property")
	if err != nil {
		t.Fatal(err)
	}
	byFile := map[string]*realStation{}
	for _, r := range records {
		s := byFile[r.Get("file")]
		if s == nil {
			s = &realStation{r.Get("file"), r.Get("network"), map[string]sdk.Series{}, map[string]string{}}
			summary, series, err := input.Load(t.Context(), open(s.file), input.Options{Name: s.file})
			if err != nil {
				t.Fatal(err)
			}
			for i, c := range summary.Columns {
				s.series[c.Name] = sdk.Series(series[i])
			}
			byFile[s.file], realStations = s, append(realStations, s)
		}
		s.labels[r.Get("column")] = r.Get("property")
	}
	return realStations
}

func (s *realStation) examples(r *sdktest.Runner) (examples []sdk.Example) {
	streams := addStation(r, s.file, s.series)
	for _, column := range slices.Sorted(maps.Keys(streams)) {
		stream := streams[column]
		stream.Label = s.labels[column]
		examples = append(examples, sdk.Example{Stream: stream, Group: s.network})
	}
	return examples
}

// The reference model here has no trees, so none has seen the network.
func TestOneLabelledStationTeachesItsNetwork(t *testing.T) {
	networks := map[string][]*realStation{}
	for _, s := range loadStations(t) {
		networks[s.network] = append(networks[s.network], s)
	}
	r := sdktest.New(Plugin())
	if _, err := r.Fit(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	reference := r.Model
	var right, all float64
	for _, network := range slices.Sorted(maps.Keys(networks)) {
		stations := networks[network]
		labelled := slices.MaxFunc(stations, func(a, b *realStation) int { return len(a.series) - len(b.series) })
		r.Model = reference
		if _, err := r.Fit(t.Context(), labelled.examples(r)); err != nil {
			t.Fatal(err)
		}
		taught := slices.Collect(maps.Values(labelled.labels))
		var rightHere, here float64
		for _, s := range stations {
			for column, stream := range addStation(r, s.file, s.series) {
				if s != labelled && slices.Contains(taught, s.labels[column]) {
					rightHere, here = rightHere+one(best(t, r, stream).Property == s.labels[column]), here+1
				}
			}
		}
		if right, all = right+rightHere, all+here; here >= 20 {
			t.Logf("%s: %v of %v", network, rightHere, here)
		}
	}
	t.Logf("%v of %v right", right, all)
	if right/all < 0.95 {
		t.Errorf("accuracy %.3f", right/all)
	}
}

// Each property in turn is struck from the catalogue. Its streams should then be left unnamed, or at worst be taken
// for a relative of the same quantity kind.
func TestAnUnknownPropertyIsSeldomNamed(t *testing.T) {
	const sure = 0.85
	digests := map[*realStation]map[string]*digest{}
	stations := map[string][]*realStation{}
	for _, s := range loadStations(t) {
		digests[s] = map[string]*digest{}
		for column, series := range s.series {
			if d, err := newDigest(series); err == nil && !d.constant() {
				digests[s][column] = d
				property := s.labels[column]
				if !slices.ContainsFunc(stations[property], func(o *realStation) bool { return o.network == s.network }) {
					stations[property] = append(stations[property], s)
				}
			}
		}
	}
	kind := func(name string) string {
		p, _ := ontology.LookupProperty(name)
		return p.Kind
	}
	var named, otherKind float64
	for property, some := range stations {
		k := newKnowledge(slices.DeleteFunc(slices.Clone(catalogue().profiles), func(p profile) bool { return p.property == property }))
		for _, s := range some {
			var members []*member
			for _, column := range slices.Sorted(maps.Keys(digests[s])) {
				members = append(members, k.newMember(s.labels[column], "", digests[s][column]))
			}
			k.relate(members)
			m := members[slices.IndexFunc(members, func(m *member) bool { return m.name == property })]
			if c := argmax(m.chances); c > 0 && m.chances[c] >= sure {
				share := 1 / float64(len(some)*len(stations))
				named, otherKind = named+share, otherKind+share*one(kind(k.properties[c]) != kind(property))
			}
		}
	}
	t.Logf("named %.2f, as another kind %.2f", named, otherKind)
	if named > 0.35 || otherKind > 0.15 {
		t.Error("too many unknown properties were named")
	}
}
