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

// TestMeasuredRivers gives the figures in docs/sampling.md. Run it with -v to see them.
func TestMeasuredRivers(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(shareddata.Path(t, "rivers"), "*.csv.gz"))
	r, means := sdktest.New(Plugin()), map[string]Backtest{}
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
		try := func(name string, params sdk.Values, gauge sdk.Stream, share float64) Replayed {
			got, _ := act[Replayed](t, r, "replay", params, gauge)
			sum, n := means[name], float64(len(files))/share
			means[name] = Backtest{Saved: sum.Saved + got.Saved/n, PeakError: sum.PeakError + got.PeakError/n, PeaksWithin5: sum.PeaksWithin5 + got.PeaksWithin5/n}
			return got
		}
		got := try("default", nil, gauge, 1)
		try("paper, half rate", sdk.Values{"policy": "paper"}, gauge, 1)
		try("paper, a twelfth", sdk.Values{"policy": "paper", "slow": "12"}, gauge, 1)
		try("uniform, same budget", sdk.Values{"policy": "uniform", "slow": strconv.Itoa(int(math.Round(1 / (1 - got.Saved))))}, gauge, 1)
		for tenths := 6; tenths < 10; tenths++ {
			try("default, on shortened records", nil, r.Add(sdk.Stream{}, slice(sdk.Series(all[0]), 0, len(all[0].Times)*tenths/10)), 0.25)
		}
		forecast, _ := act[ForecastTest](t, r, "forecast", nil, gauge)
		advice, _ := act[Advice](t, r, "advise", nil, gauge)
		t.Logf("%s\n%+v %+v\n%+v\n%s", filepath.Base(file), got.Backtest, *got.Policy, forecast, advice.Advice)
	}
	for name, mean := range means {
		t.Logf("%s: saved %.1f%%, peak error %.2f%%, %.1f%% of peaks within 5%%", name, 100*mean.Saved, 100*mean.PeakError, 100*mean.PeaksWithin5)
	}
	if got := means["default"]; got.Saved < 0.85 || got.PeakError > 0.02 || got.PeakError > means["uniform, same budget"].PeakError {
		t.Error("the default policy has become worse")
	}
	if got := means["paper, half rate"]; got.Saved < 0.4 || got.Saved > 0.5 {
		t.Error("the paper saves 47% at half rate")
	}
}
