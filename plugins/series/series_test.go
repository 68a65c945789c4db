package series

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestStepIgnoresGaps(t *testing.T) {
	if got := Step([]int64{0, 10, 20, 21, 500, 510}); got != 10 {
		t.Errorf("got %d, want 10", got)
	}
	if got := Step([]int64{7}); got != 0 {
		t.Errorf("one reading has step %d", got)
	}
}

func TestSampleDoesNotLockOntoACycle(t *testing.T) {
	values := make([]float64, 2400)
	for i := range values {
		values[i] = float64(i % 24)
	}
	if s := Sample(values, 100); s.Quantile(0) != 0 || s.Quantile(1) != 23 || s.Quantile(0.5) < 10 || s.Quantile(0.5) > 13 {
		t.Errorf("sample %v", s)
	}
	if got := Median([]float64{4, 1, 3, 2}); got != 2.5 {
		t.Errorf("median %v", got)
	}
}

func TestResampleBridgesOnlyShortGaps(t *testing.T) {
	g := Resample([]int64{-21, -18, -10, 20, 1 << 60}, []float64{1, 2, 3, 6, 9}, 10, 30)
	if !slices.Equal(g.Slots[:5], []int64{-2, -1, 0, 1, 2}) || !slices.Equal(g.Values, []float64{1, 3, 4, 5, 6, 9}) {
		t.Errorf("got %+v", g)
	}
	if !g.Follows(4, 4) || g.Follows(5, 1) || g.Follows(0, 1) {
		t.Error("Follows misplaces the gap")
	}
}

func TestResampleTakesTheNearestReading(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		times := rapid.SliceOfDistinct(rapid.Int64Range(-200, 200), rapid.ID).Draw(t, "times")
		slices.Sort(times)
		step := rapid.Int64Range(1, 30).Draw(t, "step")
		values, want := make([]float64, len(times)), map[int64]int64{}
		for i, at := range times {
			values[i] = float64(at)
			slot := FloorDiv(at+step/2, step)
			if old, ok := want[slot]; !ok || max(at-slot*step, slot*step-at) < max(old-slot*step, slot*step-old) {
				want[slot] = at
			}
		}
		g := Resample(times, values, step, 0)
		for i, slot := range g.Slots {
			if g.Values[i] != float64(want[slot]) {
				t.Fatalf("slot %d holds %v, want %d", slot, g.Values[i], want[slot])
			}
		}
		if g.Len() != len(want) {
			t.Fatalf("%d slots, want %d", g.Len(), len(want))
		}
	})
}

func TestMeans(t *testing.T) {
	g := Means([]int64{-1, 0, 9, 30}, []float64{5, 1, 3, 7}, 10)
	if !slices.Equal(g.Slots, []int64{-1, 0, 3}) || !slices.Equal(g.Values, []float64{5, 2, 7}) {
		t.Errorf("got %+v", g)
	}
}

func TestDespikeKeepsFloodsAndShowers(t *testing.T) {
	for _, c := range []struct{ in, want []float64 }{
		{[]float64{1, 1, 2, -999, 3, 4, 4, 850, 850, 4, 3}, []float64{1, 1, 2, 3, 4, 4, 4, 3}},
		{[]float64{1, 1, 1, 40, 90, 50, 2, 1}, []float64{1, 1, 1, 40, 90, 50, 2, 1}},
		{[]float64{0, 0, 0, 1, 1, 1, 0, 15, 0, 0, 9999, 0}, []float64{0, 0, 0, 1, 1, 1, 0, 15, 0, 0, 0}},
	} {
		if times, got := Despike(make([]int64, len(c.in)), c.in); !slices.Equal(got, c.want) || len(times) != len(got) {
			t.Errorf("Despike(%v) = %v", c.in, got)
		}
	}
}

func TestSignificant(t *testing.T) {
	for in, want := range map[float64]float64{0: 0, 0.012345: 0.0123, -987654: -988000, 1: 1} {
		if got := Significant(in, 3); got != want {
			t.Errorf("Significant(%v) = %v", in, got)
		}
	}
}

func TestSpan(t *testing.T) {
	for seconds, want := range map[float64]string{0.5: "0.5 s", 90: "1 min 30 s", 1800: "30 min", 19800: "5 h 30 min", 86400: "24 h", 21 * 86400: "21 days"} {
		if got := Span(int64(seconds * 1e9)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
