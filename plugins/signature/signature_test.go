package signature

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/sensegraph/sensegraph/ontology"
	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/sdk/sdktest"
)

func TestCatalogueSpeaksTheOntology(t *testing.T) {
	for _, p := range catalogue().profiles {
		if p.property == "" {
			continue
		}
		if _, ok := ontology.LookupProperty(p.property); !ok {
			t.Errorf("unknown property %s", p.property)
		}
		for _, u := range p.units {
			if _, ok := knownUnit(u.symbol); !ok {
				t.Errorf("%s: unknown unit %q", p.property, u.symbol)
			}
			// Where the two units are of one dimension, the ontology must agree with the factor.
			if convert, err := ontology.Converter(u.symbol, p.units[0].symbol); err == nil && math.Abs(convert(7)/(7*u.scale+u.offset)-1) > 1e-4 {
				t.Errorf("%s: 7 %s is %v %s, not %v", p.property, u.symbol, convert(7), p.units[0].symbol, 7*u.scale+u.offset)
			}
		}
		for n, r := range p.ranges {
			if r.from > r.to {
				t.Errorf("%s: the range of %s is upside down", p.property, scales()[n].name)
			}
		}
	}
}

func TestNamesAWeatherStationWithReasons(t *testing.T) {
	r := sdktest.New(Plugin())
	reasons := map[string]string{
		windDirection: "0 to 360, wraps around", gust: "never below column wind_speed", dewPoint: "dew point formula",
		sunlight: "all night", rain: "short bursts",
	}
	for property, stream := range addStation(r, "a", weather(1, 60)) {
		c := best(t, r, stream)
		if c.Property != property || c.Confidence < 0.7 || !strings.Contains(strings.Join(c.Reasons, ";"), reasons[property]) {
			t.Errorf("%s: got %+v", property, c)
		}
	}
}

func TestTwoDaysAreEnoughForTheCommonProperties(t *testing.T) {
	r := sdktest.New(Plugin())
	streams := addStation(r, "a", weather(2, 2))
	for _, property := range []string{airTemperature, humidity, dewPoint, pressure, sunlight, windSpeed, gust} {
		if c := best(t, r, streams[property]); c.Property != property {
			t.Errorf("%s: got %+v", property, c)
		}
	}
}

func TestInfersTheUnitOfALoneColumn(t *testing.T) {
	station := weather(3, 60)
	for _, test := range []struct{ property, from, to string }{
		{airTemperature, "degC", "degC"}, {airTemperature, "degC", "degF"}, {airTemperature, "degC", "K"},
		{pressure, "hPa", "hPa"}, {pressure, "hPa", "kPa"}, {pressure, "hPa", "Pa"}, {pressure, "hPa", "inHg"},
		{humidity, "%", "%"}, {humidity, "%", "1"},
	} {
		convert, err := ontology.Converter(test.from, test.to)
		if err != nil {
			t.Fatal(err)
		}
		r := sdktest.New(Plugin())
		if c := best(t, r, r.Add(sdk.Stream{}, mapped(station[test.property], convert))); c.Property != test.property || c.Unit != test.to {
			t.Errorf("%s in %s: got %+v", test.property, test.to, c)
		}
	}
}

func TestAStatedUnitIsRespected(t *testing.T) {
	r := sdktest.New(Plugin())
	wind := weather(4, 60)[windSpeed]
	for unit, want := range map[string]sdk.Candidate{
		"mph": {Property: windSpeed, Unit: "mi h-1"}, "kt": {Property: windSpeed, Unit: "knot"}, "µg/m³": {Unit: "ug m-3"},
	} {
		if c := best(t, r, r.Add(sdk.Stream{Unit: unit}, wind)); c.Unit != want.Unit || (c.Property == windSpeed) != (want.Property == windSpeed) {
			t.Errorf("in %s: got %+v", unit, c)
		}
	}
}

func TestStrangersAreNotNamed(t *testing.T) {
	for seed := range uint64(14) {
		r := sdktest.New(Plugin())
		for name, series := range strangers(seed, []int{5, 60}[seed/7]) {
			if c := best(t, r, r.Add(sdk.Stream{}, series)); c.Confidence > 0.75 {
				t.Errorf("seed %d, %s: got %+v", seed, name, c)
			}
		}
	}
}

func TestErrorCodesAndGapsChangeNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, property := range []string{airTemperature, pressure, windDirection, humidity} {
		clean, dirty := weather(5, 60)[property], sdk.Series{}
		for i, v := range clean.Values {
			if random.Float64() < 0.03 {
				v = -6999
			}
			if i/100%4 != 3 {
				dirty.Times, dirty.Values = append(dirty.Times, clean.Times[i]), append(dirty.Values, v)
			}
		}
		r := sdktest.New(Plugin())
		if c := best(t, r, r.Add(sdk.Stream{}, dirty)); c.Property != property {
			t.Errorf("%s: got %+v", property, c)
		}
	}
}

func TestAUsersLabelsCarryToTheirOtherStations(t *testing.T) {
	// The catalogue takes this sensor for the air's temperature.
	const cabinet = "equipment_temperature"
	station := func(seed uint64) map[string]sdk.Series {
		columns := weather(seed, 40)
		return map[string]sdk.Series{cabinet: mapped(columns[airTemperature], func(v float64) float64 { return v + 9 }), pressure: columns[pressure]}
	}
	r := sdktest.New(Plugin())
	fit := func(streams map[string]sdk.Stream) {
		var examples []sdk.Example
		for property, s := range streams {
			s.Label = property
			examples = append(examples, sdk.Example{Stream: s})
		}
		if _, err := r.Fit(t.Context(), examples); err != nil {
			t.Fatal(err)
		}
	}
	fit(addStation(r, "reference", weather(6, 40)))
	other, series := addStation(r, "other", station(8)), station(8)[cabinet]
	before, err := r.Analyze(t.Context(), other[cabinet], series)
	if err != nil || before.Candidates[0].Property != airTemperature {
		t.Fatalf("before: %+v, %v", before, err)
	}
	fit(addStation(r, "labelled", station(7)))
	for property, stream := range other {
		if c := best(t, r, stream); c.Property != property || c.Confidence < 0.7 {
			t.Errorf("%s: got %+v", property, c)
		}
	}
	if after, err := r.Analyze(t.Context(), other[cabinet], series); err != nil || !slices.Equal(before.Vector, after.Vector) {
		t.Errorf("labels changed the vector (%v)", err)
	}
}

func TestANewRevisionOfASiblingIsSeen(t *testing.T) {
	r, columns := sdktest.New(Plugin()), weather(9, 40)
	streams := addStation(r, "a", map[string]sdk.Series{"x": columns[gust], "y": columns[pressure]})
	before := best(t, r, streams["x"])
	changed := streams["y"]
	changed.Revision = "2"
	r.Add(changed, columns[windSpeed])
	if after := best(t, r, streams["x"]); before.Property != windSpeed || after.Property != gust {
		t.Errorf("got %s, then %s", before.Property, after.Property)
	}
}

func TestAWideStationIsComparedWithFewAnchors(t *testing.T) {
	k := catalogue()
	var members []*member
	for seed := range uint64(12) {
		for property, series := range weather(seed, 10) {
			if d, err := newDigest(series); err == nil && !d.constant() {
				members = append(members, k.newMember(fmt.Sprint(property, seed), "", d))
			}
		}
	}
	k.relate(members)
	for _, m := range members {
		if len(m.links) > maxAnchors {
			t.Fatalf("%s has %d links", m.name, len(m.links))
		}
	}
}

// The runner refuses NaN, confidences that sum to more than 1, and malformed reasons.
func TestAnyReadingsGiveValidFindings(t *testing.T) {
	r := sdktest.New(Plugin())
	rapid.Check(t, func(rt *rapid.T) {
		columns := map[string]sdk.Series{}
		step := rapid.SampledFrom([]time.Duration{1, time.Second, 20 * time.Minute, time.Hour, 5 * time.Hour, 40 * 24 * time.Hour}).Draw(rt, "step")
		for _, name := range []string{"a", "b\n%s", ""} {
			size := rapid.SampledFrom([]float64{1e-300, 1e-9, 1, 100, 1e40, 1e308}).Draw(rt, "size")
			values := rapid.SliceOfN(rapid.Float64Range(-1, 1), 1, 40).Draw(rt, "values")
			columns[name] = sdktest.Series(rapid.IntRange(0, 400).Draw(rt, "n"), step, func(i int) float64 { return size * values[i%len(values)] })
		}
		r.Plugin = Plugin()
		for name, stream := range addStation(r, "a", columns) {
			if _, err := r.Analyze(t.Context(), stream, columns[name]); err != nil && !errors.Is(err, sdk.ErrTooLittleData) {
				rt.Fatal(err)
			}
		}
	})
}

func TestADamagedModelIsRefused(t *testing.T) {
	loop := &model{Format: modelFormat, Forest: &forest{Roots: []int32{0}, Trait: []uint8{0}, Cut: []float32{0}, Next: []int32{0}}}
	for _, m := range []*model{loop, {Format: modelFormat + 1}} {
		data, err := m.encode()
		if _, refused := decodeModel(data); err != nil || refused == nil {
			t.Errorf("got %v and %v", err, refused)
		}
	}
}

func BenchmarkStation(b *testing.B) {
	columns, k := weather(1, 120), catalogue()
	for b.Loop() {
		var members []*member
		for name, series := range columns {
			d, _ := newDigest(series)
			members = append(members, k.newMember(name, "", d))
		}
		k.relate(members)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(columns)*120*24), "ns/reading")
}
