package svr

import (
	"context"
	"encoding/csv"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/sensegraph/sensegraph/internal/shareddata"
)

// readCase returns the first width columns of a file, and its last.
func readCase(t *testing.T, name, file string, width int) (x [][]float64, last []float64) {
	t.Helper()
	f, err := os.Open(shareddata.Path(t, "svr", name, file))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	records, err := csv.NewReader(f).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range records[1:] {
		row := make([]float64, len(record))
		for i, text := range record {
			if row[i], err = strconv.ParseFloat(text, 64); err != nil {
				t.Fatal(err)
			}
		}
		x, last = append(x, row[:width]), append(last, row[len(row)-1])
	}
	return x, last
}

func TestMatchesScikitLearn(t *testing.T) {
	for name, c := range map[string]struct {
		width int
		p     Params
	}{"case1-paper": {20, Params{C: 0.5, Nu: 0.5, Gamma: 0.1}}, "case2-stiff": {5, Params{C: 10, Nu: 0.2, Gamma: 2}}} {
		x, y := readCase(t, name, "train.csv", c.width)
		tests, expected := readCase(t, name, "test.csv", c.width)
		for tolerance, allowed := range map[float64]float64{1e-6: 1e-4, 0: 5e-3} {
			c.p.Tolerance = tolerance
			m, err := Fit(t.Context(), x, y, c.p)
			if err != nil {
				t.Fatal(err)
			}
			var worst float64
			for i, row := range tests {
				worst = max(worst, math.Abs(m.Predict(row)-expected[i]))
			}
			if t.Logf("%s, tolerance %v: off by %.1e", name, tolerance, worst); worst > allowed {
				t.Errorf("more than %v", allowed)
			}
		}
	}
}

func noisySine(random *rand.Rand, n, width int, noise float64) (x [][]float64, y []float64) {
	for range n {
		row := make([]float64, width)
		for k := range row {
			row[k] = float64(random.IntN(20)) / 20 // coarse, so that rows repeat
		}
		x, y = append(x, row), append(y, math.Sin(6*row[0])+noise*random.NormFloat64())
	}
	return x, y
}

// The Karush-Kuhn-Tucker conditions prove a solution optimal without another solver.
func TestSolutionsAreOptimal(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(rt, "seed"), 0))
		x, y := noisySine(random, rapid.SampledFrom([]int{1, 2, 3, 5, 10, 20, 40, 60, 100, partSize + 90}).Draw(rt, "rows"), rapid.IntRange(1, 4).Draw(rt, "width"), rapid.Float64Range(0, 1).Draw(rt, "noise"))
		p := Params{rapid.Float64Range(0.01, 10).Draw(rt, "c"), rapid.Float64Range(0.05, 1).Draw(rt, "nu"), rapid.Float64Range(0.01, 500).Draw(rt, "gamma"), 1e-4}
		m, err := Fit(t.Context(), x, y, p)
		if err != nil {
			rt.Fatal(err)
		}
		const slack = 1e-3
		used, budget := floats.Norm(m.Coefficients, 1), p.C*p.Nu*float64(len(y))
		if math.Abs(floats.Sum(m.Coefficients)) > 1e-8 || used > budget+1e-8 || m.Epsilon > slack && used < budget-1e-8 {
			rt.Fatalf("coefficients sum to %v, and use %v of %v at epsilon %v", floats.Sum(m.Coefficients), used, budget, m.Epsilon)
		}
		if math.Abs(m.TrainingRMSE-m.RMSE(x, y)) > slack {
			rt.Fatalf("training RMSE %v, want %v", m.TrainingRMSE, m.RMSE(x, y))
		}
		coefficients := map[*float64]float64{}
		for i, vector := range m.Vectors {
			coefficients[&vector[0]] = m.Coefficients[i]
		}
		for i, row := range x {
			c, miss := coefficients[&row[0]], y[i]-m.Predict(row)
			if c < p.C && miss > m.Epsilon+slack || c > -p.C && miss < -m.Epsilon-slack || c > 0 && miss < m.Epsilon-slack || c < 0 && miss > slack-m.Epsilon {
				rt.Fatalf("row %d has coefficient %v and misses by %v, with epsilon %v", i, c, miss, m.Epsilon)
			}
		}
	})
}

func TestKernelRowsSurviveEviction(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	x, _ := noisySine(random, 20_000, 2, 0)
	k := newKernel(x, 30)
	for range 400 {
		i, j, other := random.IntN(300), random.IntN(len(x)), random.IntN(300)
		row := k.row(i)
		k.row(other)
		if want := math.Exp(-30 * math.Pow(floats.Distance(x[i], x[j], 2), 2)); math.Abs(float64(row[j])-want) > 1e-7 {
			t.Fatalf("K(%d,%d) = %v, want %v", i, j, row[j], want)
		}
	}
}

func TestSearchBeatsItsStartingPoint(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	x, y := noisySine(random, 120, 1, 0.05)
	p, err := Search(t.Context(), x, y)
	if err != nil {
		t.Fatal(err)
	}
	found, _ := Fit(t.Context(), x, y, p)
	middle, _ := Fit(t.Context(), x, y, Params{C: 0.5, Nu: 0.5, Gamma: 0.1})
	if x, y = noisySine(random, 100, 1, 0); found.RMSE(x, y) > middle.RMSE(x, y)/3 {
		t.Errorf("%+v has RMSE %v, against %v", p, found.RMSE(x, y), middle.RMSE(x, y))
	}
}

func TestRefusals(t *testing.T) {
	good := Params{C: 1, Nu: 0.5, Gamma: 1}
	for name, c := range map[string]struct {
		x [][]float64
		p Params
	}{"ragged": {[][]float64{{1}, {1, 2}}, good}, "NaN": {[][]float64{{1}, {math.NaN()}}, good}, "nu": {[][]float64{{1}, {2}}, Params{C: 1, Nu: 2, Gamma: 1}}, "empty": {nil, good}} {
		if _, err := Fit(t.Context(), c.x, []float64{1, 2}, c.p); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Fit(ctx, [][]float64{{1}, {2}}, []float64{1, 2}, good); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
