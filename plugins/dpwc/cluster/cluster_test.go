package cluster

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// blobs makes three tight, distant clusters of twelve points. Point i is in cluster i%3.
func blobs() [][]float64 {
	random := rand.New(rand.NewPCG(1, 2))
	points := make([][]float64, 36)
	for i := range points {
		points[i] = []float64{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}
		points[i][i%3] += 40
	}
	return points
}

func TestMethodsKeepDistantClustersApart(t *testing.T) {
	for _, method := range Methods() {
		groups, err := Run(Method(method), blobs(), 1)
		// The elbow radius is a neighbour's distance, which is less than a cluster's, so those methods may cut one up.
		if err != nil || len(groups) < 3 || len(groups) > 3 && Method(method) != GreedyElbow && Method(method) != DBSCAN {
			t.Errorf("%s: %v, %v", method, groups, err)
		}
		for _, group := range groups {
			if slices.ContainsFunc(group, func(i int) bool { return i%3 != group[0]%3 }) {
				t.Errorf("%s mixes %v", method, group)
			}
		}
	}
}

func TestDBSCANFollowsAChainAndLeavesNoise(t *testing.T) {
	s := newSpace([][]float64{{0}, {1}, {2}, {3}, {4}, {50}})
	if got := s.dbscan(1, 3); len(got) != 1 || len(got[0]) != 5 || slices.Contains(got[0], 5) {
		t.Error(got)
	}
	if got := s.greedy(1); !reflect.DeepEqual(got, Groups{{0, 1, 2}, {3, 4}}) {
		t.Error("greedy:", got)
	}
}

func TestHeuristics(t *testing.T) {
	if got := Knee([]float64{100, 40, 10, 8, 7, 6, 5}); got != 2 {
		t.Error("knee", got)
	}
	if got := isoData([]float64{1, 2, 3, 20, 22}); got != 11.5 {
		t.Error("IsoData", got)
	}
	// Points 0 and 11 have a = 1 and b = 10.5; points 1 and 10 have a = 1 and b = 9.5.
	if got := newSpace([][]float64{{0}, {1}, {10}, {11}}).silhouette(Groups{{0, 1}, {2, 3}}); math.Abs(got-(9.5/10.5+8.5/9.5)/2) > 1e-12 {
		t.Error("silhouette", got)
	}
	if clustered, even := pham([]float64{100, 60, 5, 4}, 2), pham([]float64{100, 62, 43, 32}, 2); clustered != 2 || even != 0 {
		t.Error("Pham", clustered, even)
	}
}

func TestGroupsAreDisjointAndRepeat(t *testing.T) {
	coordinate := rapid.Map(rapid.IntRange(0, 3), func(i int) float64 { return float64(i) })
	rapid.Check(t, func(t *rapid.T) {
		points := rapid.SliceOfN(rapid.SliceOfN(coordinate, 2, 2), 1, 20).Draw(t, "points")
		method, seed := Method(rapid.SampledFrom(Methods()).Draw(t, "method")), rapid.Uint64().Draw(t, "seed")
		groups, _ := Run(method, points, seed)
		again, _ := Run(method, points, seed)
		all := slices.Sorted(slices.Values(slices.Concat(groups...)))
		if len(all) == 0 || len(all) != len(slices.Compact(slices.Clone(all))) || !reflect.DeepEqual(groups, again) {
			t.Fatal(groups, again)
		}
	})
}
