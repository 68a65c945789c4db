package dpwc

import (
	"encoding/csv"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/sensegraph/sensegraph/internal/shareddata"
	"github.com/sensegraph/sensegraph/plugins/dpwc/cluster"
	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/sdk/sdktest"
)

var tables = flag.Bool("tables", false, "crawl the whole test corpus and print the paper's tables, which takes about a minute")

// pearson correlates scores with people's ratings. A pair with an unknown word scores 0.
func pearson(t *testing.T, r *sdktest.Runner, list string, params sdk.Values) float64 {
	file, err := os.Open(shareddata.Path(t, "wordsim", list+".csv"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	rows = rows[1:]
	ratings, scores := make([]float64, len(rows)), make([]float64, len(rows))
	for i, row := range rows {
		params["word1"], params["word2"] = row[0], row[1]
		if s := act[Comparison](t, r, "compare", params).Pairs[0].Score; s != nil {
			scores[i] = *s
		}
		if ratings[i], err = strconv.ParseFloat(row[2], 64); err != nil {
			t.Fatal(err)
		}
	}
	return stat.Correlation(ratings, scores, nil)
}

func checkRatings(t *testing.T, r *sdktest.Runner, millerCharles float64) {
	for list, least := range map[string]float64{"mc-30": millerCharles, "rg-65": .85, "iot-30": .52} {
		got := pearson(t, r, list, sdk.Values{})
		if t.Logf("%s: %.3f", list, got); got < least {
			t.Errorf("%s: want %g", list, least)
		}
	}
}

// The built-in model is too small to hold one of the words of Miller-Charles, which costs it there.
func TestBuiltinModelAgreesWithPeople(t *testing.T) { checkRatings(t, sdktest.New(Plugin()), .8) }

func TestPaperTables(t *testing.T) {
	if !*tables {
		t.Skip("needs -tables")
	}
	r := sdktest.New(Plugin())
	files, _ := filepath.Glob(filepath.Join(shareddata.Path(t, "corpus"), "*.bz2"))
	act[Corpus](t, r, "crawl", sdk.Values{"sources": strings.Join(files, "\n")})
	checkRatings(t, r, .85)
	for _, list := range []string{"mc-30", "iot-30"} {
		for _, clustering := range append([]string{""}, cluster.Methods()...) {
			method, row := "dpwc", ""
			if clustering == "" {
				method = "dpw"
			}
			for _, window := range []string{"3", "5", "7"} {
				row += fmt.Sprintf(" %.2f |", pearson(t, r, list, sdk.Values{"method": method, "clustering": clustering, "window": window}))
			}
			t.Logf("| %s | %s %s |%s", list, method, clustering, row)
		}
	}
}

func BenchmarkAnalyze(b *testing.B) {
	r := sdktest.New(Plugin())
	for b.Loop() {
		analyze(b, r, "AirTC_Avg")
	}
}
