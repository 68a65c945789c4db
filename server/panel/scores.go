package panel

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sensegraph/sensegraph/server/verdict"
)

// Scores are weighted shares of streams, from 0 to 1.
type Scores struct {
	// Accuracy, MacroF1 and Kind judge the best candidate, sure or not.
	Accuracy float64 `json:"accuracy"`
	MacroF1  float64 `json:"macro_f1"`
	Kind     float64 `json:"kind"`
	// Stated is how often a property is stated as fact, and Right is how often it is then true.
	Stated float64 `json:"stated"`
	Right  float64 `json:"right_when_stated"`
}

// ClassScores are one property's.
type ClassScores struct {
	Property  string  `json:"property"`
	Streams   int     `json:"streams"`
	Networks  int     `json:"networks"`
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	F1        float64 `json:"f1"`
}

// outcome is the verdict on one labelled stream.
type outcome struct {
	*label
	weight  float64
	verdict verdict.Verdict
}

// truth and best are compared by family, since labels seldom tell its members apart.
func (o *outcome) truth() string { return verdict.Family(o.property) }

func (o *outcome) best() string {
	if len(o.verdict.Candidates) == 0 {
		return ""
	}
	return verdict.Family(o.verdict.Candidates[0].Property)
}

func share(part, whole float64) float64 {
	if whole == 0 {
		return 0
	}
	return part / whole
}

func score(outcomes []outcome) (Scores, []ClassScores) {
	var s Scores
	var total float64
	right, chosen, present := map[string]float64{}, map[string]float64{}, map[string]float64{}
	groups := map[string][]string{}
	for _, o := range outcomes {
		truth, best := o.truth(), o.best()
		total += o.weight
		present[truth] += o.weight
		chosen[best] += o.weight
		groups[truth] = append(groups[truth], o.group())
		if best == truth {
			right[truth] += o.weight
			s.Accuracy += o.weight
		}
		if kind := verdict.KindOf(truth); best == truth || kind != "" && kind == verdict.KindOf(best) {
			s.Kind += o.weight
		}
		if o.verdict.Property != "" {
			if s.Stated += o.weight; best == truth {
				s.Right += o.weight
			}
		}
	}
	var classes []ClassScores
	for _, property := range slices.Sorted(maps.Keys(present)) {
		slices.Sort(groups[property])
		c := ClassScores{
			Property: property, Streams: len(groups[property]), Networks: len(slices.Compact(groups[property])),
			Precision: share(right[property], chosen[property]), Recall: share(right[property], present[property]),
			F1: share(2*right[property], chosen[property]+present[property]),
		}
		s.MacroF1 += c.F1 / float64(len(present))
		classes = append(classes, c)
	}
	s.Right = share(s.Right, s.Stated)
	s.Accuracy, s.Kind, s.Stated = share(s.Accuracy, total), share(s.Kind, total), share(s.Stated, total)
	return s, classes
}

func confusion(outcomes []outcome) map[string]map[string]int {
	counts := map[string]map[string]int{}
	for _, o := range outcomes {
		if counts[o.truth()] == nil {
			counts[o.truth()] = map[string]int{}
		}
		counts[o.truth()][o.best()]++
	}
	return counts
}

// neighbours is the weighted share of each stream's five nearest, by the combined vector, that have its property.
func neighbours(outcomes []outcome, otherNetworks bool) float64 {
	// The search is exhaustive, so a large set is sampled.
	const nearest, maxQueries = 5, 2000
	type near struct {
		distance float32
		same     bool
	}
	var same, total float64
	for i := 0; i < len(outcomes); i += 1 + len(outcomes)/maxQueries {
		o := &outcomes[i]
		var best []near
		for k := range outcomes {
			other := &outcomes[k]
			if k == i || o.verdict.Vector == nil || other.verdict.Vector == nil || otherNetworks && other.group() == o.group() {
				continue
			}
			var distance float32
			for n, v := range o.verdict.Vector {
				distance += (v - other.verdict.Vector[n]) * (v - other.verdict.Vector[n])
			}
			if at, _ := slices.BinarySearchFunc(best, distance, func(n near, d float32) int { return cmp.Compare(n.distance, d) }); at < nearest {
				best = slices.Insert(best, at, near{distance, other.truth() == o.truth()})[:min(len(best)+1, nearest)]
			}
		}
		total += o.weight
		for _, n := range best {
			if n.same {
				same += o.weight / float64(len(best))
			}
		}
	}
	return share(same, total)
}
