package cluster

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	maxK          = 10
	restarts      = 3
	maxIterations = 50
	// phamThreshold is the value of Pham's statistic below which points count as clustered.
	phamThreshold = .85
)

// chooseK runs k-means++ for each k and keeps the clustering that the method prefers.
func (s space) chooseK(method Method, random *rand.Rand) Groups {
	n := min(maxK, len(s.points)/2)
	runs, distortions, scores := make([]Groups, n), make([]float64, n), make([]float64, n)
	for i := range runs {
		for range restarts {
			groups := s.kMeans(i+1, random)
			if d := s.distortion(groups); runs[i] == nil || d < distortions[i] {
				runs[i], distortions[i] = groups, d
			}
		}
		scores[i] = s.silhouette(runs[i])
	}
	switch method {
	case KMeansElbow:
		return runs[Knee(distortions)]
	case KMeansPham:
		return runs[pham(distortions, len(s.points[0]))]
	}
	return runs[floats.MaxIdx(scores)]
}

// kMeans seeds by k-means++ and iterates by Lloyd's method. Fewer than k distinct points give fewer groups.
func (s space) kMeans(k int, random *rand.Rand) Groups {
	centres := [][]float64{s.points[random.IntN(len(s.points))]}
	for weights := make([]float64, len(s.points)); len(centres) < k; {
		for i, p := range s.points {
			_, weights[i] = closest(p, centres)
		}
		floats.CumSum(weights, weights)
		pick, _ := slices.BinarySearch(weights, random.Float64()*weights[len(weights)-1])
		centres = append(centres, s.points[pick])
	}
	var groups Groups
	for range maxIterations {
		next := make(Groups, len(centres))
		for i, p := range s.points {
			c, _ := closest(p, centres)
			next[c] = append(next[c], i)
		}
		next = slices.DeleteFunc(next, func(group []int) bool { return group == nil })
		if slices.EqualFunc(next, groups, slices.Equal) {
			break
		}
		groups, centres = next, s.centroids(next)
	}
	return groups
}

// silhouette is Rousseeuw's mean width. A point alone in its group, and a single group, score 0.
func (s space) silhouette(groups Groups) (mean float64) {
	for g, group := range groups {
		if len(group) == 1 || len(groups) == 1 {
			continue
		}
		for _, i := range group {
			own, other := 0.0, math.Inf(1)
			for h, members := range groups {
				sum := 0.0
				for _, j := range members {
					sum += s.distance[i][j]
				}
				if h == g {
					own = sum / float64(len(members)-1)
				} else {
					other = min(other, sum/float64(len(members)))
				}
			}
			mean += (other - own) / max(own, other) / float64(len(s.points))
		}
	}
	return mean
}

// pham gives the index with the least f(k) of Pham, Dimov and Nguyen, where distortions[i] is that of k = i+1.
func pham(distortions []float64, dimensions int) int {
	best, least := 0, phamThreshold
	alpha := 1 - 3/(4*float64(dimensions))
	for i := 1; i < len(distortions) && distortions[i-1] > 0; i++ {
		if f := distortions[i] / (alpha * distortions[i-1]); f < least {
			best, least = i, f
		}
		alpha += (1 - alpha) / 6
	}
	return best
}
