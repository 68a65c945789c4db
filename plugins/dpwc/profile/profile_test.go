package profile

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/sensegraph/sensegraph/plugins/dpwc/cluster"
)

func contexts(word string, window int, snippets ...string) *Contexts {
	var all [][]string
	for i := range 20 {
		for _, s := range snippets {
			all = append(all, strings.Fields(s))
		}
		all = append(all, []string{word, fmt.Sprint("noise", i)})
	}
	return NewContexts(word, all, window)
}

func words(p Profile) string {
	var out []string
	for _, d := range p {
		if !strings.HasPrefix(d.Word, "noise") {
			out = append(out, d.Word)
		}
	}
	slices.Sort(out)
	return strings.Join(out, " ")
}

func TestPipelineStemsFiltersAndPrunes(t *testing.T) {
	p := contexts("rain", 1, "distant falling ox rains uncharacteristically heavy", "rain falls").Profile()
	if words(p) != "falling heavy rain" || len(p) > 4 || p[0].Weight != 40 || p[1].Weight != 40 {
		t.Error(p)
	}
	if p := NewContexts("rain", [][]string{{"snow", "falls"}}, 3).Profile(); p != nil {
		t.Error(p)
	}
}

func TestCategoriesSeparateSenses(t *testing.T) {
	crane := contexts("crane", 5, "crane bird wings marsh feathers", "crane lifts steel cargo cable")
	categories, err := crane.Categories(cluster.KMeansSilhouette, 1)
	if err != nil || len(categories) < 2 || categories[0].Affinity != 1 {
		t.Fatal(categories, err)
	}
	for _, c := range categories {
		if w := words(c.Words); strings.Contains(w, "bird") != strings.Contains(w, "marsh") || strings.Contains(w, "bird") && strings.Contains(w, "steel") {
			t.Error("mixed:", w)
		}
	}
	heron := contexts("heron", 5, "heron bird wings marsh feathers")
	senses, _ := heron.Categories(cluster.DBSCAN, 1)
	if whole, best := Cosine(crane.Profile(), heron.Profile()), Similarity(categories, senses); best <= whole {
		t.Errorf("categories score %g, whole profiles %g", best, whole)
	}
}

func TestSimilarityIsBestCosineTimesMeanAffinity(t *testing.T) {
	a := []Category{{1, Profile{{Weight: 1, stem: "x"}}}, {.5, Profile{{Weight: 3, stem: "y"}, {Weight: 4, stem: "z"}}}}
	b := []Category{{1, Profile{{Weight: 2, stem: "z"}}}}
	if got := Similarity(a, b); math.Abs(got-.8*.75) > 1e-12 {
		t.Error(got)
	}
}
