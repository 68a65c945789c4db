package markov

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/sdk/sdktest"
)

// wave is so many days of 10-minute readings to two decimals: a sine of the period on a slow wander about 20.
func wave(days int, period int64, seed uint64) sdk.Series {
	random, wander := rand.New(rand.NewPCG(seed, 0)), 0.0
	return sdktest.Series(days*144, 10*time.Minute, func(i int) float64 {
		v := 20 + wander
		if wander = 0.995*wander + 0.08*random.NormFloat64(); period != 0 {
			v += 3 * math.Sin(2*math.Pi*float64(i)*float64(hour/6)/float64(period))
		}
		return math.Round(100*v) / 100
	})
}

func mapped(s sdk.Series, f func(i int, v float64) float64) sdk.Series {
	out := sdk.Series{Times: s.Times, Values: make([]float64, s.Len())}
	for i, v := range s.Values {
		out.Values[i] = f(i, v)
	}
	return out
}

func act(t testing.TB, action string, params sdk.Values, streams []sdk.Stream, all ...sdk.Series) (*sdk.ActionResult, error) {
	r := sdktest.New(Plugin())
	streams = append(slices.Clone(streams), make([]sdk.Stream, len(all)-len(streams))...)
	for i, s := range all {
		streams[i] = r.Add(streams[i], s)
	}
	return r.Act(t.Context(), action, sdk.ActionRequest{Params: params, Streams: streams})
}

func mustGenerate(t testing.TB, params sdk.Values, all ...sdk.Series) sdk.Series {
	t.Helper()
	result, err := act(t, "generate", params, nil, all...)
	if err != nil {
		t.Fatal(err)
	}
	return result.Series
}

func TestGenerateRepeatsBySeedAndFollowsTheReadings(t *testing.T) {
	s := wave(30, day, 1)
	for _, method := range []string{"default", "paper"} {
		params := sdk.Values{"periods": "20", "method": method}
		made := mustGenerate(t, params, s)
		if made.Len() != 20*144 || made.Times[0] != s.Times[0]+30*day || made.Times[1]-made.Times[0] != hour/6 {
			t.Fatalf("%s made %d readings from %d", method, made.Len(), made.Times[0])
		}
		if c := stat.Correlation(made.Values, s.Values[:made.Len()], nil); c < 0.7 {
			t.Errorf("%s is out of phase: correlation %.2f", method, c)
		}
		if !slices.Equal(made.Values, mustGenerate(t, params, s).Values) {
			t.Errorf("%s differs with the same seed", method)
		}
		if params["seed"] = "2"; slices.Equal(made.Values, mustGenerate(t, params, s).Values) {
			t.Errorf("%s is the same with another seed", method)
		}
	}
}

func TestPeriodsJoinUnlessIndependent(t *testing.T) {
	for independent, joined := range map[string]bool{"false": true, "true": false} {
		made := mustGenerate(t, sdk.Values{"periods": "200", "independent": independent}, wave(30, day, 1))
		var leap float64
		for i := 144; i < made.Len(); i += 144 {
			leap += math.Abs(made.Values[i]-made.Values[i-1]) / 199
		}
		if leap < 0.2 != joined {
			t.Errorf("independent=%s: the mean change at midnight is %.2f", independent, leap)
		}
	}
}

func TestGenerateNeverReplaysHalfADay(t *testing.T) {
	s := wave(8, day, 3)
	changes := func(v []float64) (out [72]int) {
		for i := range out {
			out[i] = int(math.Round(100 * (v[i+1] - v[i])))
		}
		return out
	}
	seen := map[[72]int]bool{}
	for i := range s.Len() - 72 {
		seen[changes(s.Values[i:])] = true
	}
	made := mustGenerate(t, sdk.Values{"periods": "100"}, s)
	for i := range made.Len() - 72 {
		if seen[changes(made.Values[i:])] {
			t.Fatalf("readings from %d on are a copy", i)
		}
	}
}

// Far into a long output, nearly every jump is to a match found before.
func TestALongOutputKeepsItsCharacterAndItsVariety(t *testing.T) {
	made := mustGenerate(t, sdk.Values{"periods": "6000", "step": "1h"}, wave(40, day, 1)).Values
	early, late := made[:300*24], made[len(made)-300*24:]
	movement := func(v []float64) float64 { return floats.Distance(v[1:], v[:len(v)-1], 1) }
	if moved, spread := movement(late)/movement(early), stat.StdDev(late, nil)/stat.StdDev(early, nil); math.Abs(moved-1) > 0.05 || math.Abs(spread-1) > 0.05 {
		t.Errorf("late against early: movement %.2f, spread %.2f", moved, spread)
	}
	days := map[[24]float64]bool{}
	for values := range slices.Chunk(made, 24) {
		days[[24]float64(values)] = true
	}
	if len(days) < 5990 {
		t.Errorf("only %d of 6000 days differ", len(days))
	}
}

func TestGeneratedValuesAreOnesThatTheSensorCouldReport(t *testing.T) {
	daily, wander := wave(40, day, 1), wave(40, 0, 2)
	for name, c := range map[string]struct {
		stream sdk.Stream
		s      sdk.Series
		ok     func(i int, v, last float64) bool
	}{
		"sunlight is 0 at night and never less": {
			sdk.Stream{}, mapped(wander, func(i int, v float64) float64 {
				return math.Round(max(-math.Cos(2*math.Pi*float64(i)/144), 0) * 100 * (v - 16))
			}),
			func(i int, v, _ float64) bool { return v >= 0 && (v == 0 || i%144 > 30 && i%144 < 114) },
		},
		"rain comes in whole tips": {
			sdk.Stream{}, mapped(wander, func(_ int, v float64) float64 { return math.Floor(max(v-20.8, 0)*10) / 5 }),
			func(_ int, v, _ float64) bool { return v >= 0 && math.Abs(v*5-math.Round(v*5)) < 1e-9 },
		},
		"a north wind does not swing through south": {
			sdk.Stream{}, mapped(wander, func(_ int, v float64) float64 { return math.Mod(math.Round(360+15*(v-20)), 360) }),
			func(_ int, v, _ float64) bool { return v >= 0 && v < 90 || v > 270 && v <= 360 },
		},
		"a meter keeps rising": {
			sdk.Stream{}, mapped(daily, func(i int, v float64) float64 { return math.Round(float64(i) + v) }),
			func(_ int, v, last float64) bool { return v >= last && v >= 40*144 },
		},
		"humidity stops at 100": {
			sdk.Stream{Property: "relative_humidity", Unit: "%"}, mapped(daily, func(_ int, v float64) float64 { return v + 77 }),
			func(_ int, v, _ float64) bool { return v <= 100 && v > 80 },
		},
		"spikes are not learned": {
			sdk.Stream{}, mapped(daily, func(i int, v float64) float64 { return v - 9999*one(i%500 == 7) }),
			func(_ int, v, _ float64) bool { return v > 10 },
		},
	} {
		result, err := act(t, "generate", sdk.Values{"periods": "100"}, []sdk.Stream{c.stream}, c.s)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		made := result.Series.Values
		for i, v := range made {
			if !c.ok(i, v, made[max(i-1, 0)]) {
				t.Errorf("%s: reading %d is %v", name, i, v)
				break
			}
		}
		if slices.Min(made) == slices.Max(made) {
			t.Errorf("%s: all readings are %v", name, made[0])
		}
	}
}

func TestSeveralStreamsShareTheFirstOnesUnit(t *testing.T) {
	fahrenheit := mapped(wave(10, day, 2), func(_ int, v float64) float64 { return (v+10)*1.8 + 32 })
	params := sdk.Values{"periods": "50", "independent": "true"}
	result, err := act(t, "generate", params, []sdk.Stream{{Unit: "°C"}, {Unit: "°F"}}, wave(10, day, 1), fahrenheit)
	if err != nil {
		t.Fatal(err)
	}
	if low, high := slices.Min(result.Series.Values), slices.Max(result.Series.Values); low > 18 || high < 32 || high > 37 {
		t.Errorf("values run from %v to %v, want both streams' ranges in Celsius", low, high)
	}
	if _, err := act(t, "generate", params, []sdk.Stream{{Unit: "°C"}, {Unit: "hPa"}}, fahrenheit, fahrenheit); !errors.Is(err, sdk.ErrInvalid) {
		t.Errorf("temperature with pressure: %v", err)
	}
}

func TestGenerateSaysWhatIsWrong(t *testing.T) {
	for want, params := range map[string]sdk.Values{
		"needs 21 days of readings": {"period": "weekly"},
		"at least two steps":        {"period": "10m"},
		"too fine":                  {"step": "1ms"},
		"nor auto":                  {"period": "fortnight"},
		"the most at once":          {"periods": "40000000"},
		"year 2262":                 {"periods": "100000", "step": "1h"},
		"larger positive dy":        {"method": "paper", "dy": "0"},
		"one of default, paper":     {"method": "best"},
	} {
		if _, err := act(t, "generate", params, nil, wave(5, day, 1)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", params, err, want)
		}
	}
}

func BenchmarkGenerate(b *testing.B) {
	s := wave(100, day, 1)
	for _, step := range []string{"10m", "1h"} {
		b.Run(step, func(b *testing.B) {
			made := 0
			for b.Loop() {
				made += mustGenerate(b, sdk.Values{"periods": "20000", "step": step}, s).Len()
			}
			b.ReportMetric(float64(made)/b.Elapsed().Seconds(), "readings/s")
		})
	}
}
