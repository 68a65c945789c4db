package sampling

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/sensegraph/sensegraph/internal/shareddata"
	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/sdk/sdktest"
	"github.com/sensegraph/sensegraph/server/input"
)

// act runs an action and decodes its report.
func act[T any](t testing.TB, r *sdktest.Runner, action string, params sdk.Values, streams ...sdk.Stream) (answer T, taken sdk.Series) {
	t.Helper()
	result, err := r.Act(t.Context(), action, sdk.ActionRequest{Params: params, Streams: streams})
	if err == nil {
		err = json.Unmarshal(result.Report, &answer)
	}
	if err != nil {
		t.Fatal(err)
	}
	return answer, result.Series
}

// subPeriods spreads 30 overlapping parts over a record. Each is 40 to 70% of it, or of 100,000 readings.
func subPeriods(s sdk.Series) (parts []sdk.Series) {
	for i := range 30 {
		length := min(s.Len(), 100_000) * (4 + i%4) / 10
		from := (s.Len() - length) * i / 29
		parts = append(parts, slice(s, from, from+length))
	}
	return parts
}

func everyOther(s sdk.Series) (thinned sdk.Series) {
	for i := 0; i < s.Len(); i += 2 {
		thinned.Times, thinned.Values = append(thinned.Times, s.Times[i]), append(thinned.Values, s.Values[i])
	}
	return thinned
}

// TestMeasuredRivers gives the figures in docs/sampling.md. Run it with -v to see them.
func TestMeasuredRivers(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(shareddata.Path(t, "rivers"), "*.csv.gz"))
	r, runs, means := sdktest.New(Plugin()), map[string][]Backtest{}, map[string]Backtest{}
	for _, file := range files {
		f, err := os.Open(file)
		if err != nil {
			t.Fatal(err)
		}
		_, all, err := input.Load(t.Context(), f, input.Options{})
		if f.Close(); err != nil {
			t.Fatal(err)
		}
		gauge := r.Add(sdk.Stream{}, sdk.Series(all[0]))
		try := func(name string, params sdk.Values, gauge sdk.Stream) Replayed {
			got, _ := act[Replayed](t, r, "replay", params, gauge)
			if got.Peaks > 0 {
				runs[name] = append(runs[name], got.Backtest)
			}
			return got
		}
		got := try("default", nil, gauge)
		try("paper, half rate", sdk.Values{"policy": "paper"}, gauge)
		try("paper, a twelfth", sdk.Values{"policy": "paper", "slow": "12"}, gauge)
		try("uniform, same budget", sdk.Values{"policy": "uniform", "slow": strconv.Itoa(int(math.Round(1 / (1 - got.Saved))))}, gauge)
		for tenths := 6; tenths < 10; tenths++ {
			try("default, on shortened records", nil, r.Add(sdk.Stream{}, slice(sdk.Series(all[0]), 0, len(all[0].Times)*tenths/10)))
		}
		for _, part := range subPeriods(sdk.Series(all[0])) {
			try("default, on sub-periods", nil, r.Add(sdk.Stream{}, part))
			try("default, on sub-periods at twice the step", nil, r.Add(sdk.Stream{}, everyOther(part)))
		}
		forecast, _ := act[ForecastTest](t, r, "forecast", nil, gauge)
		advice, _ := act[Advice](t, r, "advise", nil, gauge)
		t.Logf("%s\n%+v %+v\n%+v\n%s", filepath.Base(file), got.Backtest, *got.Policy, forecast, advice.Advice)
	}
	for name, all := range runs {
		var mean Backtest
		for _, b := range all {
			n := float64(len(all))
			mean = Backtest{Saved: mean.Saved + b.Saved/n, PeakError: mean.PeakError + b.PeakError/n, PeaksWithin5: mean.PeaksWithin5 + b.PeaksWithin5/n}
		}
		means[name] = mean
		t.Logf("%s: saved %.1f%%, peak error %.2f%%, %.1f%% of peaks within 5%%", name, 100*mean.Saved, 100*mean.PeakError, 100*mean.PeaksWithin5)
	}
	if got := means["default"]; got.Saved < 0.85 || got.PeakError > 0.02 || got.PeakError > means["uniform, same budget"].PeakError {
		t.Error("the default policy has become worse")
	}
	if got := means["default, on sub-periods"]; got.Saved < 0.85 || got.PeakError > 0.03 || got.PeaksWithin5 < 0.9 {
		t.Error("the default policy has become worse on other periods")
	}
	if got := means["paper, half rate"]; got.Saved < 0.4 || got.Saved > 0.5 {
		t.Error("the paper saves 47% at half rate")
	}
}
