package export

import (
	"math"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestWritePlainAgreesWithTheSlowWay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var times []int64
		var values []float64
		at, want := rapid.Int64Range(-1e6, 4e9).Draw(t, "start")*1e9, []byte("time,value\n")
		for range 20 {
			at += rapid.Int64Range(0, 50_000).Draw(t, "step") * rapid.SampledFrom([]int64{1e9, 1e9, 5e8}).Draw(t, "unit")
			value := rapid.OneOf(rapid.Float64(), rapid.Map(rapid.Int64(), func(n int64) float64 { return float64(n) })).Draw(t, "value")
			value /= math.Pow10(rapid.IntRange(0, 5).Draw(t, "decimals"))
			times, values = append(times, at), append(values, value)
			want = append(AppendValue(append(AppendTime(want, at, time.UTC), ','), value), '\n')
		}
		var got strings.Builder
		if err := WritePlain(&got, times, values); err != nil || got.String() != string(want) {
			t.Fatalf("got %s, want %s (%v)", &got, want, err)
		}
	})
}
