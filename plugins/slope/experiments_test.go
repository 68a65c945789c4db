package slope_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/sensegraph/sensegraph/internal/shareddata"
	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/sdk/sdktest"
	"github.com/sensegraph/sensegraph/plugins/slope"
	"github.com/sensegraph/sensegraph/server/input"
)

// labelled is a real stream whose property is known.
type labelled struct {
	stream        sdk.Stream
	series        sdk.Series
	kind, network string
}

// load reads the labelled streams of a network, or of all for "", in a fixed shuffled order.
func load(t *testing.T, network string) []labelled {
	dir := shareddata.Path(t, "streams")
	open := func(name string) *os.File {
		f, err := os.Open(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { f.Close() })
		return f
	}
	records, err := input.Records(open("labels.csv"), "file", "column", "property")
	if err != nil {
		t.Fatal(err)
	}
	var all []labelled
	columns := map[string]sdk.Series{}
	for _, r := range records {
		if network != "" && r.Get("network") != network {
			continue
		}
		id := r.Get("file") + ":" + r.Get("column")
		if _, ok := columns[id]; !ok {
			summary, loaded, err := input.Load(t.Context(), open(r.Get("file")), input.Options{})
			if err != nil {
				t.Fatal(err)
			}
			for i, c := range summary.Columns {
				columns[r.Get("file")+":"+c.Name] = sdk.Series(loaded[i])
			}
		}
		all = append(all, labelled{sdk.Stream{ID: id, Label: r.Get("property")}, columns[id], r.Get("kind"), r.Get("network")})
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all
}

func teach(t *testing.T, r *sdktest.Runner, streams []labelled) {
	var examples []sdk.Example
	for _, s := range streams {
		examples = append(examples, sdk.Example{Stream: r.Add(s.stream, s.series), Group: s.network})
	}
	if _, err := r.Fit(t.Context(), examples); err != nil {
		t.Fatal(err)
	}
}

// guess is the best candidate, or "" for a stream that is too short.
func guess(t *testing.T, r *sdktest.Runner, s labelled) string {
	if f, err := r.Analyze(t.Context(), sdk.Stream{ID: "query"}, s.series); err == nil {
		return f.Candidates[0].Property
	}
	return ""
}

// crossValidate returns, for each variant of the settings, a guess for each stream from a model of the other folds.
func crossValidate(t *testing.T, streams []labelled, fold func(i int) string, variants ...sdk.Values) [][]string {
	guesses, folds := make([][]string, len(variants)), map[string][]int{}
	for v := range variants {
		guesses[v] = make([]string, len(streams))
	}
	for i := range streams {
		folds[fold(i)] = append(folds[fold(i)], i)
	}
	for name, held := range folds {
		var training []labelled
		for i, s := range streams {
			if fold(i) != name {
				training = append(training, s)
			}
		}
		r := sdktest.New(slope.Plugin())
		teach(t, r, training)
		for v, settings := range variants {
			r.Settings = settings
			for _, i := range held {
				guesses[v][i] = guess(t, r, streams[i])
			}
		}
	}
	return guesses
}

func tenFolds(i int) string { return fmt.Sprint(i % 10) }

// accuracy is the share of right properties, and of right quantity kinds. If balanced, each property of each network weighs the same.
func accuracy(streams []labelled, guesses []string, balanced bool) (property, kind float64) {
	kinds, counts := map[string]string{}, map[string]float64{}
	for _, s := range streams {
		kinds[s.stream.Label] = s.kind
		counts[s.network+s.stream.Label]++
	}
	var total float64
	for i, s := range streams {
		weight := 1.0
		if balanced {
			weight /= counts[s.network+s.stream.Label]
		}
		total += weight
		if guesses[i] == s.stream.Label {
			property += weight
		}
		if kinds[guesses[i]] == s.kind {
			kind += weight
		}
	}
	return property / total, kind / total
}

func TestAccuracyWithinACleanNetwork(t *testing.T) {
	streams := load(t, "met_eireann")
	variants := []sdk.Values{{"voting": "weighted"}, {"voting": "paper"}}
	for v, guesses := range crossValidate(t, streams, tenFolds, variants...) {
		if got, _ := accuracy(streams, guesses, false); got < 0.95 {
			t.Errorf("%v: accuracy %.3f", variants[v], got)
		}
	}
}

// TestExperiments prints the tables of docs/slope.md.
func TestExperiments(t *testing.T) {
	if os.Getenv("SENSEGRAPH_EXPERIMENTS") == "" {
		t.Skip("set SENSEGRAPH_EXPERIMENTS=1 to print the tables")
	}
	all := load(t, "")
	for i := range all {
		if all[i].network == "meteoswiss" { // its stations stand among those of slf_imis
			all[i].network = "slf_imis"
		}
	}
	variants := []sdk.Values{{}, {"voting": "paper"}, {"method": "sax", "voting": "paper"}, {"method": "sax-raw", "voting": "paper"}}
	table := func(title string, streams []labelled, guesses [][]string, balanced bool) {
		for v := range guesses {
			property, kind := accuracy(streams, guesses[v], balanced)
			fmt.Printf("%s (%d) %v: property %.2f, kind %.2f\n", title, len(streams), variants[v], property, kind)
		}
	}
	table("unseen network", all, crossValidate(t, all, func(i int) string { return all[i].network }, variants...), true)
	for _, days := range []string{"1", "2", "7", "14", "30", "60"} {
		variants = append(variants, sdk.Values{"voting": "paper", "days": days})
	}
	for _, network := range []string{"met_eireann", "sensorscope", "slf_imis", "beijing_prsa"} {
		inside := slices.DeleteFunc(slices.Clone(all), func(s labelled) bool { return s.network != network })
		outside := slices.DeleteFunc(slices.Clone(all), func(s labelled) bool { return s.network == network })
		guesses := crossValidate(t, inside, tenFolds, variants...)
		table(network, inside, guesses, false)
		printConfusion(inside, guesses[1])
		for _, labels := range []int{0, 1, 3} {
			fmt.Printf("%s, %d labels a property: %.2f\n", network, labels, afterLabelling(t, outside, inside, labels))
		}
	}
}

func printConfusion(streams []labelled, guesses []string) {
	rows, said := map[string]map[string]int{}, map[string]int{}
	for i, s := range streams {
		if rows[s.stream.Label] == nil {
			rows[s.stream.Label] = map[string]int{}
		}
		rows[s.stream.Label][cmp.Or(guesses[i], "none")]++
		said[guesses[i]]++
	}
	for _, label := range slices.Sorted(maps.Keys(rows)) {
		var count int
		for _, n := range rows[label] {
			count += n
		}
		right := float64(rows[label][label])
		fmt.Printf("  %s (%d): precision %.2f, recall %.2f, %v\n", label, count, right/float64(said[label]), right/float64(count), rows[label])
	}
}

// afterLabelling is the accuracy on the rest of a new network once its user has labelled some streams of each property.
func afterLabelling(t *testing.T, reference, own []labelled, labels int) float64 {
	var given, rest []labelled
	seen := map[string]int{}
	for _, s := range own {
		if seen[s.stream.Label]++; seen[s.stream.Label] <= labels {
			given = append(given, s)
		} else {
			rest = append(rest, s)
		}
	}
	r := sdktest.New(slope.Plugin())
	teach(t, r, reference)
	teach(t, r, given)
	var guesses []string
	for _, s := range rest {
		guesses = append(guesses, guess(t, r, s))
	}
	property, _ := accuracy(rest, guesses, false)
	return property
}
