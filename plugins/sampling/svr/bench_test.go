package svr

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sensegraph/sensegraph/internal/shareddata"
	"github.com/sensegraph/sensegraph/plugins/series"
	"github.com/sensegraph/sensegraph/server/input"
)

// BenchmarkPaper fits the paper's five years of 6-hour means, here and in libsvm.
func BenchmarkPaper(b *testing.B) {
	const rows, lags = 7300, 20
	f, err := os.Open(shareddata.Path(b, "rivers", "opw-clonsingle.csv.gz"))
	if err != nil {
		b.Fatal(err)
	}
	defer f.Close()
	_, all, err := input.Load(b.Context(), f, input.Options{})
	if err != nil {
		b.Fatal(err)
	}
	means := series.Means(all[0].Times, all[0].Values, int64(6*time.Hour)).Values[:rows+lags]
	low, high := slices.Min(means), slices.Max(means)
	for i, v := range means {
		means[i] = (v - low) / (high - low)
	}
	var x [][]float64
	var text strings.Builder
	for i := range rows {
		x = append(x, means[i:i+lags])
		fmt.Fprintf(&text, "%.6f", means[i+lags])
		for k, v := range x[i] {
			fmt.Fprintf(&text, " %d:%.6f", k+1, v)
		}
		text.WriteByte('\n')
	}
	b.Run("sensegraph", func(b *testing.B) {
		for b.Loop() {
			if _, err := Fit(b.Context(), x, means[lags:], Params{C: 0.5, Nu: 0.5, Gamma: 0.1}); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("libsvm", func(b *testing.B) {
		if _, err := exec.LookPath("svm-train"); err != nil {
			shareddata.Missing(b, "svm-train (libsvm-tools)")
		}
		path := filepath.Join(b.TempDir(), "rows")
		if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
			b.Fatal(err)
		}
		for b.Loop() {
			if out, err := exec.Command("svm-train", "-s", "4", "-c", "0.5", "-n", "0.5", "-g", "0.1", path, path+".model").CombinedOutput(); err != nil {
				b.Fatalf("%v: %s", err, out)
			}
		}
	})
}
