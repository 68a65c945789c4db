package verdict

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/sensegraph/sensegraph/plugins/sdk"
)

const (
	air   = "air_temperature"
	soil  = "soil_temperature"
	damp  = "relative_humidity"
	rain  = "lwe_thickness_of_precipitation_amount"
	wind  = "wind_speed"
	press = "air_pressure"
)

func says(candidates ...sdk.Candidate) *sdk.Findings { return &sdk.Findings{Candidates: candidates} }

func is(property string, confidence float64) sdk.Candidate {
	return sdk.Candidate{Property: property, Confidence: confidence}
}

func inUnit(c sdk.Candidate, unit string) sdk.Candidate {
	c.Unit = unit
	return c
}

func TestDecide(t *testing.T) {
	judge := &Judge{Taught: []string{press, air, rain, damp, soil, wind}}
	type found = map[string]*sdk.Findings
	for name, test := range map[string]struct {
		stream                     sdk.Stream
		found                      found
		best, property, kind, unit string
	}{
		"nothing is known": {},
		"sure values": {
			found: found{"signature": says(inUnit(is(air, 0.97), "degF"))}, best: air, property: air, kind: "Temperature", unit: "degF",
		},
		"a stated unit stands": {
			stream: sdk.Stream{Unit: "°C"}, found: found{"signature": says(inUnit(is(air, 0.97), "degF"))},
			best: air, property: air, kind: "Temperature", unit: "°C",
		},
		"unsure, but of one kind": {
			found: found{"signature": says(inUnit(is(air, 0.55), "K"), inUnit(is(soil, 0.42), "K"))}, best: air, kind: "Temperature", unit: "K",
		},
		"most likely none of these": {found: found{"signature": says(is(air, 0.2)), "slope": says(is(air, 1))}, best: air},
		"a name settles a tie": {
			found: found{"signature": says(is(air, 0.55), is(soil, 0.42)), "dpwc": says(is(soil, 0.9))}, best: soil, property: soil, kind: "Temperature",
		},
		"values overrule a name": {
			found: found{"signature": says(is(rain, 0.995)), "dpwc": says(is(damp, 0.9))}, best: rain,
		},
		"within a kind, values give way to a clear name": {
			found: found{"signature": says(is(air, 0.98)), "dpwc": says(is(soil, 0.99))}, best: soil, property: soil, kind: "Temperature",
		},
		"a name gives a narrower member of the family": {
			found: found{"signature": says(is(press, 0.97)), "dpwc": says(is("air_pressure_at_mean_sea_level", 0.9))},
			best:  "air_pressure_at_mean_sea_level", property: "air_pressure_at_mean_sea_level", kind: "Pressure",
		},
		"a name gives what the values were never taught": {
			found: found{"signature": says(is(air, 0.9)), "dpwc": says(is("wet_bulb_temperature", 0.95))},
			best:  "wet_bulb_temperature", property: "wet_bulb_temperature", kind: "Temperature",
		},
		"a third party knows what nobody else does": {
			found: found{"signature": says(is(wind, 0.05)), "meter": says(is("electric_power", 0.98))},
			best:  "electric_power", property: "electric_power", kind: "Power",
		},
		"a label wins": {
			stream: sdk.Stream{Label: soil}, found: found{"signature": says(is(wind, 0.99))}, best: wind, property: soil, kind: "Temperature",
		},
	} {
		t.Run(name, func(t *testing.T) {
			v := judge.Decide(test.stream, test.found)
			best := append(v.Candidates, sdk.Candidate{})[0].Property
			if best != test.best || v.Property != test.property || v.Kind != test.kind || v.Unit != test.unit {
				t.Errorf("got %+v", v)
			}
			if v.UnitInferred != (test.unit != "" && test.stream.Unit == "") {
				t.Errorf("UnitInferred is %v", v.UnitInferred)
			}
		})
	}
}

func TestCalibrationTrustsTheAnalyzerThatIsRight(t *testing.T) {
	random, properties := rand.New(rand.NewPCG(1, 1)), []string{air, damp, wind, rain}
	var trials []Trial
	for range 300 {
		truth := properties[random.IntN(4)]
		trials = append(trials, Trial{truth, 1, map[string]*sdk.Findings{
			"sage": says(is(truth, 0.9)), "fool": says(is(properties[random.IntN(4)], 0.99)),
		}})
	}
	v := Calibrate(trials).Decide(sdk.Stream{}, map[string]*sdk.Findings{"sage": says(is(air, 0.9)), "fool": says(is(wind, 0.99))})
	if v.Candidates[0].Property != air || v.Candidates[0].Confidence < 0.7 {
		t.Errorf("got %+v", v)
	}
}

func TestVectorsPutPropertyBeforeKindBeforeBehaviour(t *testing.T) {
	judge := &Judge{Trust: map[string]Trust{"signature": {Weight: 1, Floor: 0.002, Spread: 1}}}
	vector := func(property string, behaviour float32) []float32 {
		f := says(is(property, 0.99))
		f.Vector = []float32{behaviour, 0}
		return judge.Decide(sdk.Stream{}, map[string]*sdk.Findings{"signature": f}).Vector
	}
	var distances []float64
	for _, other := range [][]float32{vector(air, 0.1), vector(air, 1), vector(soil, 0), vector(wind, 1)} {
		sum := 0.0
		for i, v := range vector(air, 0) {
			sum += math.Pow(float64(v-other[i]), 2)
		}
		distances = append(distances, sum)
	}
	if !slices.IsSorted(distances) || distances[0] == 0 {
		t.Errorf("got %v", distances)
	}
}

func TestConfidencesAreRankedAndSumToAtMostOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		found := map[string]*sdk.Findings{}
		for _, name := range []string{"signature", "slope", "other"} {
			f, rest := &sdk.Findings{}, 1.0
			for _, p := range rapid.SliceOfDistinct(rapid.SampledFrom([]string{air, soil, press, "surface_air_pressure", "x"}), rapid.ID).Draw(t, name) {
				c := rest * rapid.Float64Range(0, 1).Draw(t, "share")
				f.Candidates, rest = append(f.Candidates, is(p, c)), rest-c
			}
			found[name] = f
		}
		v, sum := (&Judge{}).Decide(sdk.Stream{}, found), 0.0
		for _, c := range v.Candidates {
			sum += c.Confidence
		}
		if !(sum <= 1+1e-9) || !slices.IsSortedFunc(v.Candidates, byConfidence) {
			t.Fatalf("got %+v", v.Candidates)
		}
	})
}

func TestMinorAnalyzersCannotChangeASettledVerdict(t *testing.T) {
	judge, minor := &Judge{Accord: 0.3, Taught: []string{air, damp, soil}}, []string{"slope", "markov"}
	settled := 0
	rapid.Check(t, func(t *rapid.T) {
		own := 1 - math.Pow(10, -rapid.Float64Range(0.5, 2.5).Draw(t, "nines"))
		found := map[string]*sdk.Findings{"signature": says(is(air, own), is(soil, (1-own)*rapid.Float64Range(0, 1).Draw(t, "rival")))}
		if !judge.Settled(found, minor) {
			return
		}
		settled++
		for _, name := range minor {
			found[name] = says(is(rapid.SampledFrom([]string{soil, damp, wind}).Draw(t, name), rapid.Float64Range(0, 1).Draw(t, "confidence")))
		}
		if v := judge.Decide(sdk.Stream{}, found); v.Property != air {
			t.Fatalf("got %+v", v)
		}
	})
	if settled == 0 {
		t.Error("nothing was ever settled")
	}
}
