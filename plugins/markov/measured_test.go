package markov

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/sdk/sdktest"
	"github.com/sensegraph/sensegraph/plugins/series"
)

// These tests measure the figures in docs/markov.md. Run them with -v to see them.

func TestMeasuredCandidatesOnUnseenNetworks(t *testing.T) {
	streams, r := labelledStreams(t), sdktest.New(Plugin())
	var examples []sdk.Example
	var networks []string
	for i, s := range streams {
		examples = append(examples, sdk.Example{Stream: r.Add(sdk.Stream{ID: strconv.Itoa(i), Label: s.property}, s.Series), Group: s.network})
		intern(&networks, s.network)
	}
	data, err := r.Fit(t.Context(), examples)
	all, _ := decodeLibrary(data)
	if err != nil || len(all.Labels) != len(streams) {
		t.Fatalf("the library has %d of %d streams: %v", len(all.Labels), len(streams), err)
	}
	var right, confidence float64
	for group, network := range networks {
		rest := library{Properties: all.Properties}
		for i, g := range all.Groups {
			if g != group {
				rest.Labels, rest.Groups = append(rest.Labels, all.Labels[i]), append(rest.Groups, g)
				rest.Vectors = append(rest.Vectors, all.Vectors[i*vectorLength:][:vectorLength]...)
			}
		}
		for _, s := range streams {
			if s.network == network {
				best := rest.candidates(mustSubject(t, s.Series).vector)[0]
				right, confidence = right+one(best.Property == s.property), confidence+best.Confidence
			}
		}
	}
	n := float64(len(streams))
	t.Logf("first candidate right: %.2f, at a mean confidence of %.2f", right/n, confidence/n)
	if right/n < 0.55 {
		t.Error("too few are right")
	}
}

func one(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func mustSubject(t testing.TB, s sdk.Series) *subject {
	t.Helper()
	subject, err := newSubject(s)
	if err != nil {
		t.Fatal(err)
	}
	return subject
}

// Each fourth stream is compared with the 20 streams of other stations that are nearest by vector, as the host does.
func TestMeasuredNeighbours(t *testing.T) {
	streams, r := labelledStreams(t), sdktest.New(Plugin())
	var others []sdk.Other
	for i, s := range streams {
		stream := sdk.Stream{ID: strconv.Itoa(i), Label: s.property, Station: s.file}
		f, err := r.Analyze(t.Context(), stream, s.Series)
		if err != nil {
			t.Fatal(err)
		}
		others = append(others, sdk.Other{Stream: stream, Vector: f.Vector, Model: f.Model})
	}
	for method, least := range map[string]float64{"default": 0.8, "paper": 0.6} {
		r.Settings = sdk.Values{"method": method}
		var best, n float64
		var same, pairs [4]float64
		for i := 0; i < len(streams); i += 4 {
			me := others[i]
			near := slices.DeleteFunc(slices.Clone(others), func(o sdk.Other) bool { return o.Stream.Station == me.Stream.Station })
			slices.SortFunc(near, func(a, b sdk.Other) int {
				return cmp.Compare(distance(a.Vector, me.Vector), distance(b.Vector, me.Vector))
			})
			weights, err := r.Compare(t.Context(), me.Stream, streams[i].Series, near[:20])
			if err != nil {
				t.Fatal(err)
			}
			best, n = best+one(near[slices.Index(weights, slices.Max(weights))].Stream.Label == me.Stream.Label), n+1
			for j, w := range weights {
				quarter := min(int(4*w), 3)
				same[quarter] += one(near[j].Stream.Label == me.Stream.Label)
				pairs[quarter]++
			}
		}
		t.Logf("%s: the strongest neighbour has the same property: %.2f; by quarter of weight: %.2f %.2f %.2f %.2f",
			method, best/n, same[0]/pairs[0], same[1]/pairs[1], same[2]/pairs[2], same[3]/pairs[3])
		if best/n < least {
			t.Errorf("%s is below %v", method, least)
		}
	}
}

// otherUnit gives the scale and offset of a unit that a logger might be switched to.
func otherUnit(property string) (scale, offset float64) {
	switch property {
	case "air_temperature", "soil_temperature", "surface_temperature", "dew_point_temperature", "sea_water_temperature":
		return 1.8, 32
	case "wind_speed", "wind_speed_of_gust":
		return 3.6, 0
	case "relative_humidity", "volume_fraction_of_condensed_water_in_soil":
		return 0.01, 0
	case "lwe_thickness_of_precipitation_amount":
		return 1 / 25.4, 0
	}
	return 0.1, 0
}

// inject puts a fault of a kind into a copy of s: for two days if stuck, else for a tenth of the readings.
func inject(s labelled, kind string, random *rand.Rand) (faulty sdk.Series, from, to int) {
	faulty = sdk.Series{Times: s.Times, Values: slices.Clone(s.Values)}
	from = s.Len()/10 + random.IntN(s.Len()*7/10)
	to = from + s.Len()/10
	scale, offset := 1.0, 3*stat.StdDev(s.Values, nil)*float64(1-2*random.IntN(2))
	switch kind {
	case "stuck":
		to, _ = slices.BinarySearch(s.Times, s.Times[from]+2*day)
		scale, offset = 0, s.Values[from]
	case "small shift":
		offset /= 3
	case "unit":
		scale, offset = otherUnit(s.property)
	}
	for i := from; i < to; i++ {
		faulty.Values[i] = s.Values[i]*scale + offset
	}
	return faulty, from, to
}

// marked is the share of the readings from one index to another that lie in a period other than a spike.
func marked(s sdk.Series, periods []sdk.Period, from, to int) float64 {
	part := sdk.Series{Times: s.Times[from:to], Values: s.Values[from:to]}
	periods = slices.DeleteFunc(periods, func(p sdk.Period) bool { return p.Kind == "spike" })
	return 1 - float64(without(part, periods).Len())/float64(part.Len())
}

func TestMeasuredFaults(t *testing.T) {
	streams, random := labelledStreams(t), rand.New(rand.NewPCG(1, 2))
	var alarmed, share, dry float64
	found := map[string]*[2]float64{"stuck": {}, "shift": {}, "small shift": {}, "unit": {}}
	for _, s := range streams {
		periods := findFaults(s.Series)
		m := marked(s.Series, periods, 0, s.Len())
		alarmed, share = alarmed+one(m > 0), share+m
		rain := one(s.property == "lwe_thickness_of_precipitation_amount")
		dry += 1 - rain
		for _, kind := range []string{"stuck", "shift", "small shift", "unit"} {
			faulty, from, to := inject(s, kind, random)
			found[kind][int(rain)] += one(marked(faulty, findFaults(faulty), from, to) >= 0.5)
		}
	}
	n := float64(len(streams))
	t.Logf("untouched: %.1f%% of series have a mark, on %.2f%% of readings", 100*alarmed/n, 100*share/n)
	if alarmed/n > 0.2 || share/n > 0.03 {
		t.Error("too many false alarms")
	}
	for kind, count := range found {
		t.Logf("%s: found in %.0f%% of series other than rain, and %.0f%% of rain", kind, 100*count[0]/dry, 100*count[1]/(n-dry))
		if count[0]/dry < 0.7 && kind != "small shift" {
			t.Errorf("too few %s faults are found", kind)
		}
	}
}

// wholeDays cuts a series into the days that have all their readings.
func wholeDays(s sdk.Series, step int64) (days []sdk.Series) {
	n := int(day / step)
	for i := 0; i+n <= s.Len(); i++ {
		if s.Times[i]%day == 0 && s.Times[i+n-1]-s.Times[i] == day-step {
			days = append(days, sdk.Series{Times: s.Times[i : i+n], Values: s.Values[i : i+n]})
		}
	}
	return days
}

// traits are what a judge sees of a day.
func traits(v []float64) []float64 {
	changes, sizes := make([]float64, len(v)-1), make([]float64, len(v)-1)
	for i := range changes {
		changes[i] = v[i+1] - v[i]
		sizes[i] = math.Abs(changes[i])
	}
	correlation := func(x []float64, lag int) float64 {
		mean, sum, squares := stat.Mean(x, nil), 0.0, 1e-12
		for i := range x {
			if squares += (x[i] - mean) * (x[i] - mean); i >= lag {
				sum += (x[i] - mean) * (x[i-lag] - mean)
			}
		}
		return sum / squares
	}
	return []float64{stat.Mean(v, nil), stat.StdDev(v, nil), slices.Max(v) - slices.Min(v), stat.Mean(sizes, nil), stat.StdDev(changes, nil),
		slices.Max(sizes), correlation(changes, 1), correlation(changes, 3), correlation(v, len(v)/24), correlation(v, len(v)/4)}
}

// auc is how well logistic regression, in four folds, tells the even days from the odd ones.
func auc(days [][]float64) float64 {
	var rows [][]float64
	for _, d := range days {
		rows = append(rows, append(traits(d), 1))
	}
	width := len(rows[0])
	for k := range width - 1 {
		var column []float64
		for _, row := range rows {
			column = append(column, row[k])
		}
		mean, deviation := stat.MeanStdDev(column, nil)
		for _, row := range rows {
			row[k] = (row[k] - mean) / (deviation + 1e-12)
		}
	}
	var wins, pairs float64
	for fold := range 4 {
		weights := make([]float64, width)
		odds := func(i int) float64 { return floats.Dot(weights, rows[i]) }
		for range 200 {
			gradient := slices.Clone(weights)
			for i, row := range rows {
				if i/2%4 != fold {
					floats.AddScaled(gradient, 1/(1+math.Exp(-odds(i)))-float64(i%2), row)
				}
			}
			floats.AddScaled(weights, -1/float64(len(rows)), gradient)
		}
		for i := 2 * fold; i < len(rows); i += 8 {
			for j := 2*fold + 1; j < len(rows); j += 8 {
				wins, pairs = wins+(one(odds(j) > odds(i))+one(odds(j) >= odds(i)))/2, pairs+1
			}
		}
	}
	return wins / pairs
}

// nearestShape is the distance from a day to the closest in shape of some others.
func nearestShape(v []float64, others []sdk.Series) float64 {
	least, apart := math.Inf(1), make([]float64, len(v))
	for _, other := range others {
		least = min(least, stat.StdDev(floats.SubTo(apart, v, other.Values), nil))
	}
	return least
}

// realism generates 36 days from all but 36 real ones, and compares them with those.
// Novelty is their distance from the training days against the real days'. MSE is between the mean days.
func realism(t *testing.T, s sdk.Series, method string, seed int) (area, novelty, mse, movement float64) {
	const held = 36
	days := wholeDays(s, series.Step(s.Times))
	rand.New(rand.NewPCG(uint64(seed), 7)).Shuffle(len(days), func(i, j int) { days[i], days[j] = days[j], days[i] })
	seen := days[held:]
	slices.SortFunc(seen, func(a, b sdk.Series) int { return cmp.Compare(a.Times[0], b.Times[0]) })
	var train sdk.Series
	var usual float64
	for _, d := range seen {
		usual += activity(d.Values) / float64(len(seen))
		train.Times, train.Values = append(train.Times, d.Times...), append(train.Values, d.Values...)
	}
	made := mustGenerate(t, sdk.Values{"period": "24h", "periods": "36", "independent": "true", "method": method, "seed": strconv.Itoa(seed)}, train)
	var mixed [][]float64
	var fromMade, fromReal float64
	apart := make([]float64, days[0].Len())
	for i, d := range slices.Collect(slices.Chunk(made.Values, len(apart))) {
		movement += activity(d) / held / usual
		mixed = append(mixed, days[i].Values, d)
		fromMade, fromReal = fromMade+nearestShape(d, seen), fromReal+nearestShape(days[i].Values, seen)
		floats.AddScaled(apart, 1.0/held, d)
		floats.AddScaled(apart, -1.0/held, days[i].Values)
	}
	return auc(mixed), fromMade / fromReal, floats.Dot(apart, apart) / float64(len(apart)), movement
}

func TestMeasuredRealism(t *testing.T) {
	sets := map[string][]sdk.Series{}
	for _, room := range []string{"kitchen", "living", "office"} {
		sets["indoor"] = append(sets["indoor"], readColumns(t, "indoor", "uci-"+room+".csv.gz")["value"])
	}
	networks := map[[2]string]bool{}
	for _, s := range labelledStreams(t) {
		switch key := [2]string{s.property, s.network}; s.property {
		case "lwe_thickness_of_precipitation_amount", "surface_downwelling_shortwave_flux_in_air", "wind_from_direction", "air_temperature", "relative_humidity":
			if !networks[key] && !runningTotal(s.Values) && len(wholeDays(s.Series, series.Step(s.Times))) >= 100 {
				sets[s.property], networks[key] = append(sets[s.property], s.Series), true
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(sets)) {
		for _, method := range []string{"default", "paper"} {
			seeds := 30 / len(sets[name])
			var area, novelty, mse, movement float64
			for i := range seeds * len(sets[name]) {
				a, b, c, d := realism(t, sets[name][i/seeds], method, i)
				n := float64(seeds * len(sets[name]))
				area, novelty, mse, movement = area+a/n, novelty+b/n, mse+c/n, movement+d/n
			}
			t.Logf("%-42s %2d series, %-7s AUC %.3f, novelty %.2f, MSE %.3g, movement %.2f", name, len(sets[name]), method, area, novelty, mse, movement)
			if method == "default" && (area > 0.62 || novelty < 0.7) {
				t.Errorf("generated %s is unlike the real, or a copy of it", name)
			}
		}
	}
}
