// Package cluster groups points with the algorithms and parameter heuristics that Antunes, Gomes and Aguiar
// compare in "The Impact of Clustering for Learning Semantic Categories" (2018). Results depend only on the
// points and the seed.
package cluster

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Method is an algorithm with its way of choosing parameters.
type Method string

// The methods.
const (
	KMeansSilhouette Method = "kmeans-silhouette"
	KMeansElbow      Method = "kmeans-elbow"
	KMeansPham       Method = "kmeans-pham"
	DBSCAN           Method = "dbscan"
	GreedyElbow      Method = "fgc-elbow"
	GreedyIsoData    Method = "fgc-isodata"
)

// Methods lists the names of the methods, the paper's best first.
func Methods() []string {
	return []string{string(KMeansSilhouette), string(KMeansElbow), string(KMeansPham), string(DBSCAN), string(GreedyElbow), string(GreedyIsoData)}
}

// Groups are clusters, each the indexes of its points. A point in none of them is noise.
type Groups [][]int

// Run clusters points by Euclidean distance. Given any points, it returns at least one group.
func Run(method Method, points [][]float64, seed uint64) (Groups, error) {
	if !slices.Contains(Methods(), string(method)) {
		return nil, fmt.Errorf("no clustering method %q", method)
	}
	if len(points) == 0 {
		return nil, nil
	}
	s := newSpace(points)
	var groups Groups
	switch {
	case len(points) < 4:
	case method == DBSCAN:
		groups = s.leastDistorted(func(k int) Groups { return s.dbscan(s.elbowRadius(k), k) })
	case method == GreedyElbow:
		groups = s.leastDistorted(func(k int) Groups { return s.greedy(s.elbowRadius(k)) })
	case method == GreedyIsoData:
		groups = s.greedy(isoData(s.pairDistances()))
	default:
		groups = s.chooseK(method, rand.New(rand.NewPCG(seed, 0)))
	}
	if len(groups) == 0 {
		groups = Groups{make([]int, len(points))}
		for i := range points {
			groups[0][i] = i
		}
	}
	return groups, nil
}

// A space is some points and the distances between them.
type space struct {
	points   [][]float64
	distance [][]float64
}

func newSpace(points [][]float64) space {
	s := space{points, make([][]float64, len(points))}
	for i, p := range points {
		for _, q := range points {
			s.distance[i] = append(s.distance[i], math.Sqrt(squared(p, q)))
		}
	}
	return s
}

func squared(p, q []float64) (sum float64) {
	for i, x := range p {
		sum += (x - q[i]) * (x - q[i])
	}
	return sum
}

// closest gives the centre nearest to p and the square of its distance.
func closest(p []float64, centres [][]float64) (index int, square float64) {
	square = math.Inf(1)
	for i, c := range centres {
		if d := squared(p, c); d < square {
			index, square = i, d
		}
	}
	return index, square
}

func (s space) centroid(group []int) []float64 {
	centre := make([]float64, len(s.points[0]))
	for _, i := range group {
		floats.AddScaled(centre, 1/float64(len(group)), s.points[i])
	}
	return centre
}

func (s space) centroids(groups Groups) [][]float64 {
	centres := make([][]float64, len(groups))
	for i, group := range groups {
		centres[i] = s.centroid(group)
	}
	return centres
}

// distortion sums each point's squared distance to the nearest centroid, so that noise counts too.
func (s space) distortion(groups Groups) (sum float64) {
	centres := s.centroids(groups)
	for _, p := range s.points {
		_, square := closest(p, centres)
		sum += square
	}
	return sum
}

// Knee finds where a falling curve bends, as Kneedle does: the point farthest below the line between its ends.
// A curve that never dips below that line has its knee at the end.
func Knee(curve []float64) int {
	last := len(curve) - 1
	knee, deepest := last, 1e-12
	for i := 1; i < last; i++ {
		line := curve[0] + (curve[last]-curve[0])*float64(i)/float64(last)
		if line-curve[i] > deepest {
			knee, deepest = i, line-curve[i]
		}
	}
	return knee
}
