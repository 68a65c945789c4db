package slope

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// bruteHeight tries the slope of every pair of points.
func bruteHeight(points []point) float64 {
	best := math.Inf(1)
	for i, a := range points {
		for _, b := range points[i+1:] {
			slope, low, high := (b.y-a.y)/(b.x-a.x), math.Inf(1), math.Inf(-1)
			for _, p := range points {
				low, high = min(low, p.y-slope*p.x), max(high, p.y-slope*p.x)
			}
			best = min(best, high-low)
		}
	}
	return best
}

// bruteBuckets is the bucket algorithm with no hulls and no tree. It returns where each bucket starts.
func bruteBuckets(points []point, opens []bool, budget int) []int {
	var starts []int
	for seen := 1; seen <= len(points); seen++ {
		starts = append(starts, seen-1)
		for len(starts) > budget {
			best, least := -1, math.Inf(1)
			for i, end := range append(slices.Clone(starts), seen)[2:] {
				if cost := bruteHeight(points[starts[i]:end]); !opens[starts[i+1]] && cost < least-1e-12 {
					best, least = i, cost
				}
			}
			if best < 0 {
				break
			}
			starts = slices.Delete(starts, best+1, best+2)
		}
	}
	return starts
}

func randomWalk(r *rand.Rand, n int, round bool) ([]point, []bool) {
	points, opens := make([]point, n), make([]bool, n)
	var p point
	for i := range points {
		p = point{p.x + 0.5 + r.Float64(), p.y + r.NormFloat64()}
		if round {
			p = point{float64(i), math.Round(p.y)}
		}
		points[i], opens[i] = p, r.IntN(25) == 0
	}
	return points, opens
}

func TestSegmentsAreTheBestLinesOfTheirBuckets(t *testing.T) {
	r, s := rand.New(rand.NewPCG(1, 1)), new(segmenter)
	for round := range 400 {
		points, opens := randomWalk(r, 1+r.IntN(60), round%2 == 0)
		budget, runs, previous := 1+r.IntN(12), 1, -1
		for _, open := range opens[1:] {
			if open {
				runs++
			}
		}
		segments := s.fit(points, opens, budget)
		if len(segments) > max(budget, runs) {
			t.Fatalf("round %d: %d segments for a budget of %d", round, len(segments), budget)
		}
		for _, g := range segments {
			if g.first <= previous || slices.Contains(opens[g.first+1:g.last+1], true) {
				t.Fatalf("round %d: segment %+v overlaps another or spans a gap", round, g)
			}
			previous = g.last
			var worst float64
			for _, p := range points[g.first : g.last+1] {
				worst = max(worst, math.Abs(p.y-g.at(p.x)))
			}
			if want := bruteHeight(points[g.first:g.last+1]) / 2; math.Abs(worst-want) > 1e-9 || math.Abs(g.height/2-want) > 1e-9 {
				t.Fatalf("round %d: error %v, claimed %v, best %v", round, worst, g.height/2, want)
			}
		}
	}
}

func TestTournamentFindsTheLeast(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for n := 1; n < 40; n++ {
		var tree tournament
		tree.reset(n)
		costs := slices.Repeat([]float64{math.Inf(1)}, n)
		for range 200 {
			i := r.IntN(n)
			costs[i] = []float64{1, 2, 3, math.Inf(1)}[r.IntN(4)]
			tree.set(i, costs[i])
			if got, ok := tree.least(); ok == math.IsInf(slices.Min(costs), 1) || ok && got != slices.Index(costs, slices.Min(costs)) {
				t.Fatalf("least of %v = %d, %v", costs, got, ok)
			}
		}
	}
}

func TestCheapestPairMerges(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for round := range 200 {
		points, opens := randomWalk(r, 20+r.IntN(20), false)
		budget := 2 + r.IntN(8)
		starts := append(bruteBuckets(points, opens, budget), len(points))
		for _, g := range new(segmenter).fit(points, opens, budget) {
			if i := slices.Index(starts, g.first); i < 0 || starts[i+1] != g.last+1 {
				t.Fatalf("round %d: segment %d to %d is not one of %v", round, g.first, g.last, starts)
			}
		}
	}
}

func TestCornersOfAZigzagAreFound(t *testing.T) {
	slopes := []float64{2, -1, 0, 5, -3}
	var points []point
	var y float64
	for i, slope := range slopes {
		for range 10 + 7*i {
			y += slope
			points = append(points, point{float64(len(points)), y})
		}
	}
	var got []float64
	for _, s := range new(segmenter).fit(points, make([]bool, len(points)), len(slopes)) {
		got = append(got, s.slope)
	}
	if !slices.Equal(got, slopes) {
		t.Fatalf("slopes = %v, want %v", got, slopes)
	}
}

func TestSectorsHoldEqualShares(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	values := make([]float64, 8000)
	for i := range values {
		values[i] = r.ExpFloat64() - 1
	}
	for _, share := range equalShares(values, 8).histogram(values) {
		if share != 0.125 {
			t.Fatalf("share = %v", share)
		}
	}
	clear(values[:4000])
	sectors := equalShares(values, 8)
	if h := sectors.histogram([]float64{-1e-9, 0, 1e-9}); slices.Max(h) > 0.34 {
		t.Errorf("flat shares a sector: %v", sectors)
	}
}

func TestSAXBreakpoints(t *testing.T) {
	if got := gaussian(nil, 4); math.Abs(got[0]+0.6745) > 1e-4 || got[1] != 0 || math.Abs(got[2]-0.6745) > 1e-4 {
		t.Fatalf("breakpoints = %v", got)
	}
}
