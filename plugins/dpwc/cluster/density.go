package cluster

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// leastDistorted tries the paper's neighbour counts, 3 to 5.
func (s space) leastDistorted(run func(neighbours int) Groups) Groups {
	var best Groups
	for k := 3; k <= min(5, len(s.points)-1); k++ {
		if groups := run(k); s.distortion(groups) < s.distortion(best) {
			best = groups
		}
	}
	return best
}

// elbowRadius is the knee of the points' mean distances to their k nearest neighbours.
func (s space) elbowRadius(k int) float64 {
	curve := make([]float64, len(s.points))
	for i, row := range s.distance {
		curve[i] = stat.Mean(slices.Sorted(slices.Values(row))[1:k+1], nil)
	}
	slices.Sort(curve)
	slices.Reverse(curve)
	return curve[Knee(curve)]
}

func (s space) pairDistances() []float64 {
	var all []float64
	for i, row := range s.distance {
		all = append(all, row[:i]...)
	}
	return all
}

// isoData is Ridler and Calvard's threshold, midway between the means of the values on either side of it.
func isoData(values []float64) float64 {
	slices.Sort(values)
	threshold := stat.Mean(values, nil)
	for last := -1; ; {
		split, _ := slices.BinarySearch(values, threshold)
		if split == last || split == 0 || split == len(values) {
			return threshold
		}
		threshold, last = (stat.Mean(values[:split], nil)+stat.Mean(values[split:], nil))/2, split
	}
}

// within lists the points no farther than radius from point i, itself included.
func (s space) within(i int, radius float64) []int {
	var near []int
	for j, d := range s.distance[i] {
		if d <= radius {
			near = append(near, j)
		}
	}
	return near
}

func (s space) dbscan(radius float64, minPoints int) Groups {
	var groups Groups
	taken := make([]bool, len(s.points))
	for start := range s.points {
		if taken[start] || len(s.within(start, radius)) < minPoints {
			continue
		}
		group := []int{start}
		taken[start] = true
		for at := 0; at < len(group); at++ {
			if near := s.within(group[at], radius); len(near) >= minPoints {
				for _, j := range near {
					if !taken[j] {
						group, taken[j] = append(group, j), true
					}
				}
			}
		}
		groups = append(groups, group)
	}
	return groups
}

// greedy is Fast Greedy Clustering. It takes the points that have a neighbour within radius, closest pairs first.
// Each joins the nearest cluster if that then stays within radius of its centroid, and otherwise starts one.
func (s space) greedy(radius float64) Groups {
	nearest := make([]float64, len(s.points))
	var paired []int
	for i, row := range s.distance {
		if nearest[i] = slices.Sorted(slices.Values(row))[1]; nearest[i] <= radius {
			paired = append(paired, i)
		}
	}
	slices.SortStableFunc(paired, func(a, b int) int { return cmp.Compare(nearest[a], nearest[b]) })
	var groups Groups
	var centres [][]float64
	for _, i := range paired {
		if c, _ := closest(s.points[i], centres); len(centres) > 0 {
			grown := append(slices.Clip(groups[c]), i)
			centre := s.centroid(grown)
			if !slices.ContainsFunc(grown, func(j int) bool { return math.Sqrt(squared(s.points[j], centre)) > radius }) {
				groups[c], centres[c] = grown, centre
				continue
			}
		}
		groups, centres = append(groups, []int{i}), append(centres, s.points[i])
	}
	return groups
}
