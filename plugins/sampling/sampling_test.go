package sampling

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/sensegraph/sensegraph/internal/shareddata"
	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/sdk/sdktest"
)

const perDay = 96

// river is so many days of 15-minute levels. A flood comes every week or so, lag readings late,
// and takes rise readings to crest.
func river(days int, rise float64, lag int) sdk.Series {
	random := rand.New(rand.NewPCG(3, 3))
	s := sdktest.Series(days*perDay, 15*time.Minute, func(int) float64 { return 30 })
	for start := 200 + lag; start < s.Len(); start += 400 + random.IntN(500) {
		height := 1 + random.Float64()
		for i := start; i < min(start+500, s.Len()); i++ {
			x := float64(i-start) / rise
			s.Values[i] += height * x * x * math.Exp(2-2*x)
		}
	}
	for i, v := range s.Values {
		s.Values[i] = math.Round(1000*v+random.Float64()) / 1000
	}
	return s
}

func stamp(t int64) string { return time.Unix(0, t).UTC().Format(time.RFC3339) }

func TestPoliciesDecideOnlyFromTheirSamples(t *testing.T) {
	for policy, saving := range map[string]float64{"default": 0.8, "paper": 0.35} {
		r, s := sdktest.New(Plugin()), river(200, 24, 0)
		cut := s.Len() / 2
		params := sdk.Values{"policy": policy, "train-until": stamp(s.Times[cut])}
		got, taken := act[Replayed](t, r, "replay", params, r.Add(sdk.Stream{}, s))
		if got.Saved < saving || got.Peaks == 0 || got.PeakError > 0.02 || taken.Times[0] != s.Times[cut] {
			t.Errorf("%s: %+v", policy, got.Backtest)
		}
		for i := cut; i < s.Len(); i++ {
			if _, was := slices.BinarySearch(taken.Times, s.Times[i]); !was {
				s.Values[i] = 99
			}
		}
		if _, again := act[Replayed](t, r, "replay", params, r.Add(sdk.Stream{}, s)); !slices.Equal(again.Times, taken.Times) {
			t.Errorf("%s looked at readings that it skipped", policy)
		}
	}
}

func TestCopesWithGapsJitterAndSpikes(t *testing.T) {
	var rough sdk.Series
	s, random := river(200, 24, 0), rand.New(rand.NewPCG(1, 1))
	for i, at := range s.Times {
		if random.IntN(10) == 0 || i/perDay%50 == 20 {
			continue
		}
		if i%1500 == 700 && i < s.Len()*2/3 {
			s.Values[i] = -9999
		}
		rough.Times, rough.Values = append(rough.Times, at+random.Int64N(int64(time.Minute))), append(rough.Values, s.Values[i])
	}
	r := sdktest.New(Plugin())
	if got, _ := act[Advice](t, r, "advise", nil, r.Add(sdk.Stream{}, rough)); !got.Slow || got.Saved < 0.75 || got.PeakError > 0.03 {
		t.Errorf("%+v", got)
	}
}

func TestOneWildSampleDoesNotLullThePolicy(t *testing.T) {
	s := river(100, 24, 0)
	p, err := tune(t.Context(), s, 0.05)
	if err != nil {
		t.Fatal(err)
	}
	peaks := findPeaks(s, tuningQuantile, peakWindow)
	for _, wild := range []float64{-9999, 9999} {
		next, told := p.sampler(nil), int64(0)
		taken := replay(s, hour/4, func(at int64, v float64) int64 {
			if v < 30.01 && at > told+3*day {
				told, v = at, wild
			}
			return next(at, v)
		}, nil)
		if got := judge(s, peaks, taken); got.PeakError > 0.03 {
			t.Errorf("with readings of %v: %+v", wild, got)
		}
	}
}

func TestAdviceInTheGraph(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for want, s := range map[string]sdk.Series{
		"sleep from 15 min up to": river(120, 24, 0),
		"no policy saves":         sdktest.Series(5000, time.Hour, func(int) float64 { return random.ExpFloat64() }),
		"too few peaks":           sdktest.Series(3000, time.Hour, func(int) float64 { return 1 }),
	} {
		f, err := sdktest.New(Plugin()).Analyze(t.Context(), sdk.Stream{}, s)
		if err != nil {
			t.Fatal(err)
		}
		facts := map[string]string{}
		for _, triple := range f.Triples {
			facts[triple.Predicate[strings.LastIndexAny(triple.Predicate, ":#")+1:]] = triple.Object.Value
		}
		slow := strings.HasPrefix(want, "sleep")
		if !strings.Contains(facts["comment"], want) || facts["canBeSlowed"] != strconv.FormatBool(slow) || (facts["peakError"] != "") != slow {
			t.Errorf("want %q, got %v", want, facts)
		}
	}
	if _, err := sdktest.New(Plugin()).Analyze(t.Context(), sdk.Stream{}, river(10, 24, 0)); !errors.Is(err, sdk.ErrTooLittleData) || !strings.Contains(err.Error(), "21 days") {
		t.Errorf("ten days: %v", err)
	}
}

// The gauge downstream has been slow for as long as it has been recorded, and then floods far faster.
func TestAnUpstreamGaugeSavesAPeakThatWouldBeSleptThrough(t *testing.T) {
	r := sdktest.New(Plugin())
	down := river(200, 60, 12)
	cut := down.Len() * 3 / 4
	copy(down.Values[cut:], river(200, 5, 12).Values[cut:])
	up := r.Add(sdk.Stream{}, river(200, 5, 0))
	alone, _ := act[Replayed](t, r, "replay", nil, r.Add(sdk.Stream{}, down))
	linked, _ := act[Replayed](t, r, "replay", nil, r.Add(sdk.Stream{Upstream: []string{up.ID}}, down))
	if linked.PeakError > alone.PeakError/2 || linked.Saved < alone.Saved-0.05 {
		t.Errorf("alone %+v, linked %+v", alone.Backtest, linked.Backtest)
	}
}

func TestSamplesGatherAtTheTimeOfDayWhenRisesCome(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	s := sdktest.Series(400*perDay, 15*time.Minute, func(int) float64 { return 0 })
	for start := 14 * 4; start < s.Len()-perDay; start += perDay * (3 + random.IntN(8)) {
		late, height := random.IntN(12), 1+random.Float64()
		for i := range 60 {
			x := float64(i) / 6
			s.Values[start+late+i] = height * x * x * math.Exp(2-2*x)
		}
	}
	r := sdktest.New(Plugin())
	got, taken := act[Replayed](t, r, "replay", nil, r.Add(sdk.Stream{}, s))
	var byQuarter [4]int
	for i, at := range taken.Times {
		if taken.Values[i] == 0 {
			byQuarter[at%day/(6*hour)]++
		}
	}
	if byQuarter[2] < 2*byQuarter[0] || got.PeakError > 0.02 {
		t.Errorf("calm samples by quarter of the day: %v; %+v", byQuarter, got.Backtest)
	}
}

func TestForecast(t *testing.T) {
	r := sdktest.New(Plugin())
	tide := r.Add(sdk.Stream{}, sdktest.Series(2400, time.Hour, func(i int) float64 { return math.Sin(float64(i) / 9) }))
	got, _ := act[ForecastTest](t, r, "forecast", sdk.Values{"search": "true"}, tide)
	if got.Windows != 80 || got.SVR > got.Persistence/10 {
		t.Errorf("%+v", got)
	}
}

// A device that obeys takes the samples that a replay takes, though the analyzer restarts between each.
func TestADeviceFollowsTheAdvisedPolicy(t *testing.T) {
	r, s := sdktest.New(Plugin()), river(120, 24, 0)
	seen, ahead := slice(s, 0, 100*perDay), slice(s, 100*perDay, s.Len())
	gauge := r.Add(sdk.Stream{}, seen)
	advice, _ := act[Advice](t, r, "advise", nil, gauge)
	ask := func(at int64, v float64) Schedule {
		r.Plugin = Plugin()
		answer, _ := act[Schedule](t, r, "next", sdk.Values{"time": stamp(at), "value": fmt.Sprint(v)}, gauge)
		return answer
	}
	taken := replay(ahead, hour/4, func(at int64, v float64) int64 {
		answer := ask(at, v)
		if late := ask(at-day, 99); !late.Next.Equal(answer.Next) {
			t.Fatalf("a late sample moved %v to %v", answer.Next, late.Next)
		}
		return answer.Next.UnixNano() - at
	}, nil)
	if want := replay(ahead, hour/4, advice.Policy.sampler(nil), nil); !slices.Equal(taken, want) || len(taken) > ahead.Len()/4 {
		t.Errorf("took %d samples, and the replay %d", len(taken), len(want))
	}
	grown := sdk.Series{Times: slices.Clone(seen.Times), Values: slices.Clone(seen.Values)}
	for _, i := range taken[1:] {
		grown.Times, grown.Values = append(grown.Times, ahead.Times[i]), append(grown.Values, ahead.Values[i])
	}
	if after, _ := act[Advice](t, r, "advise", nil, r.Add(gauge, grown)); after != advice {
		t.Errorf("its own sparse samples changed the advice to %+v", after)
	}
}

func TestANewDeviceStaysAtFullRateUntilItCanBeSlowed(t *testing.T) {
	r, s := sdktest.New(Plugin()), river(100, 24, 0)
	for _, c := range []struct {
		readings int
		sleep    float64
		slow     bool
	}{{1, 60, false}, {50, 900, false}, {s.Len() - 1, 900, true}, {s.Len(), 1800, true}} {
		gauge := r.Add(sdk.Stream{ID: "new"}, slice(s, 0, c.readings))
		got, _ := act[Schedule](t, r, "next", sdk.Values{"time": stamp(s.Times[c.readings-1]), "value": "30", "step": "1m"}, gauge)
		if got.Slow != c.slow || got.SleepSeconds < c.sleep || !c.slow && got.SleepSeconds != c.sleep {
			t.Errorf("after %d readings: %+v", c.readings, got)
		}
	}
}

func TestTheExportedCMakesTheSameChoices(t *testing.T) {
	if _, err := exec.LookPath("cc"); err != nil {
		shareddata.Missing(t, "a C compiler, cc")
	}
	r, s, dir := sdktest.New(Plugin()), river(120, 24, 0), t.TempDir()
	export, _ := act[Export](t, r, "export", nil, r.Add(sdk.Stream{}, s))
	const driver = `
#include <stdio.h>
int main(void) {
    sg_state s = {0};
    double elapsed, clock, v;
    int watch;
    while (scanf("%lf %lf %lf %d", &elapsed, &clock, &v, &watch) == 4) printf("%.0f\n", sg_next(&s, elapsed, clock, v, watch));
    return 0;
}
`
	source, program := filepath.Join(dir, "main.c"), filepath.Join(dir, "main.exe")
	if err := os.WriteFile(source, []byte(export.Header+driver), 0o600); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command("cc", "-std=c99", "-Wall", "-Werror", "-o", program, source, "-lm").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	var samples, want strings.Builder
	now := state{Time: s.Times[0], WatchUntil: s.Times[2000]}
	replay(s, hour/4, func(at int64, v float64) int64 {
		fmt.Fprintln(&samples, (at-now.Time)/1e9, at%day/1e9, v, map[bool]int{true: 1}[at < now.WatchUntil])
		sleep := export.Policy.next(&now, at, v)
		fmt.Fprintln(&want, sleep)
		return nanoseconds(sleep)
	}, nil)
	cmd := exec.Command(program)
	cmd.Stdin = strings.NewReader(samples.String())
	if got, err := cmd.Output(); err != nil || !slices.Equal(strings.Fields(string(got)), strings.Fields(want.String())) || !export.Slow {
		t.Errorf("C and Go disagree: %v", err)
	}
}

// The runner refuses what the host would, such as a value that is not finite.
func TestAnySeriesGivesAnAnswerOrAClearRefusal(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(rt, "seed"), 0))
		step := rapid.SampledFrom([]int64{1, 1e9, hour, 5 * hour, day, 30 * day}).Draw(rt, "step")
		palette := rapid.SliceOfN(rapid.OneOf(rapid.Float64Range(-400, 400), rapid.Float64Range(-math.MaxFloat64, math.MaxFloat64)), 1, 6).Draw(rt, "values")
		var s sdk.Series
		at := rapid.Int64Range(-4e18, 2e18).Draw(rt, "start")
		for range rapid.SampledFrom([]int{0, 1, 310, 600}).Draw(rt, "length") {
			if at += step; random.IntN(100) == 0 {
				at += random.Int64N(30 * day)
			}
			s.Times, s.Values = append(s.Times, at), append(s.Values, palette[random.IntN(len(palette))]/float64(1+random.IntN(50)))
		}
		r := sdktest.New(Plugin())
		streams := []sdk.Stream{r.Add(sdk.Stream{}, s)}
		_, err := r.Analyze(t.Context(), streams[0], s)
		errs := []error{err}
		for _, call := range []struct {
			name   string
			params sdk.Values
		}{{"replay", nil}, {"replay", sdk.Values{"policy": "paper"}}, {"forecast", nil}, {"export", nil}, {"next", sdk.Values{"time": stamp(at), "value": "1"}}} {
			_, err := r.Act(t.Context(), call.name, sdk.ActionRequest{Params: call.params, Streams: streams})
			errs = append(errs, err)
		}
		for i, err := range errs {
			if err != nil && !errors.Is(err, sdk.ErrTooLittleData) && !errors.Is(err, sdk.ErrInvalid) {
				rt.Fatalf("call %d: %v", i, err)
			}
		}
	})
}

func BenchmarkAnalyze(b *testing.B) {
	r, s := sdktest.New(Plugin()), river(52, 24, 0)
	for b.Loop() {
		if _, err := r.Analyze(b.Context(), sdk.Stream{ID: "s"}, s); err != nil {
			b.Fatal(err)
		}
	}
}
