package input

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestLoadKeepsTheLatestOfALargeFileInAnyOrder(t *testing.T) {
	const readings, most = 5000, 400
	shuffled := rand.New(rand.NewPCG(1, 2)).Perm(readings)
	for name, order := range map[string]func(int) int{
		"oldest first": func(i int) int { return i },
		"newest first": func(i int) int { return readings - 1 - i },
		"shuffled":     func(i int) int { return shuffled[i] },
	} {
		sink := memorySink{most: most}
		_ = sink.Append(1, []int64{7}, []float64{7}, nil)
		for i := range readings {
			// The repeat must lose to the first.
			at := int64(order(i))
			_ = sink.Append(0, []int64{at, at}, []float64{float64(at), -1}, nil)
			if held := len(sink.columns[0].Times); held > most {
				t.Fatalf("%s: %d readings are held", name, held)
			}
		}
		kept := sink.columns[0].tidy(nil)
		n := len(kept.Times)
		if n < most/4 || kept.Times[0] != int64(readings-n) || kept.Times[n-1] != readings-1 || slices.Contains(kept.Values, -1) {
			t.Errorf("%s: kept %v", name, kept)
		}
		if u := sink.columns[0].Unheld; u.Count < readings-n || u.FirstTime != 0 || u.FirstValue != 0 {
			t.Errorf("%s: what was not kept is given as %+v", name, u)
		}
		if short := sink.columns[1]; short.cut || len(short.Times) != 1 {
			t.Errorf("%s: the short column is %+v", name, short)
		}
	}
}
