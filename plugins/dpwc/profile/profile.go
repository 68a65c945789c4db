// Package profile builds a word's distributional profile (DPW) from snippets, and divides it into categories
// (DPWC), after Antunes, Gomes and Aguiar, "The Impact of Clustering for Learning Semantic Categories" (2018).
package profile

import (
	"cmp"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"gonum.org/v1/gonum/floats"

	"github.com/sensegraph/sensegraph/plugins/dpwc/cluster"
	"github.com/sensegraph/sensegraph/plugins/dpwc/text"
)

const (
	// The paper's pipeline drops tokens outside these lengths.
	minLength, maxLength = 3, 14
	// maxDimensions bounds the time that clustering takes.
	maxDimensions = 100
)

// Dimension is a word of a profile. Word is the first spelling met of those that share its stem.
type Dimension struct {
	Word   string  `json:"word"`
	Weight float64 `json:"weight"`
	stem   string
}

// Profile is a word's dimensions, heaviest first.
type Profile []Dimension

// Category is a group of dimensions, and the word's affinity for it: above 0, and 1 for its closest.
type Category struct {
	Affinity float64 `json:"affinity"`
	Words    Profile `json:"words"`
}

// Contexts are a word's snippets as stems.
type Contexts struct {
	// stems numbers them, with the word's own first; spellings has a word for each.
	stems     text.Counter
	spellings []string
	snippets  [][]uint32
	window    int
}

// NewContexts passes snippets, already free of stop words, through the rest of the pipeline.
// Words at most window apart are neighbours.
func NewContexts(word string, snippets [][]string, window int) *Contexts {
	c := &Contexts{window: window}
	ids := map[string]uint32{}
	number := func(word string) uint32 {
		id, ok := ids[word]
		if !ok {
			env := snowballstem.NewEnv(word)
			english.Stem(env)
			if id = c.stems.Add(env.Current(), 0); int(id) == len(c.spellings) {
				c.spellings = append(c.spellings, word)
			}
			ids[word] = id
		}
		return id
	}
	number(word)
	for _, snippet := range snippets {
		var stems []uint32
		for _, w := range snippet {
			if n := utf8.RuneCountInString(w); n >= minLength && n <= maxLength || w == word {
				stems = append(stems, number(w))
			}
		}
		c.snippets = append(c.snippets, stems)
	}
	return c
}

// pairs visits each stem with each of its other neighbours.
func (c *Contexts) pairs(visit func(a, b uint32)) {
	for _, s := range c.snippets {
		for i, a := range s {
			for _, b := range s[max(0, i-c.window):min(len(s), i+c.window+1)] {
				if a != b {
					visit(a, b)
				}
			}
		}
	}
}

// Profile counts the word's neighbours and keeps those above the knee of the counts.
// The word joins its own profile, as heavy as its heaviest neighbour. With no neighbours the profile is nil.
func (c *Contexts) Profile() Profile {
	counts := make([]float64, len(c.spellings))
	c.pairs(func(a, b uint32) {
		if a == 0 {
			counts[b]++
		}
	})
	counts[0] = slices.Max(counts)
	var p Profile
	for id, count := range counts {
		if count > 0 {
			p = append(p, Dimension{c.spellings[id], count, c.stems.Words[id]})
		}
	}
	if p == nil {
		return nil
	}
	slices.SortStableFunc(p, heavierFirst)
	curve := make([]float64, len(p))
	for i, d := range p {
		curve[i] = d.Weight
	}
	return p[:min(cluster.Knee(curve)+1, maxDimensions)]
}

func heavierFirst(a, b Dimension) int { return cmp.Compare(b.Weight, a.Weight) }

// Categories clusters the profile's dimensions by how they co-occur with each other in the snippets.
func (c *Contexts) Categories(method cluster.Method, seed uint64) ([]Category, error) {
	p := c.Profile()
	if p == nil {
		return nil, nil
	}
	place := slices.Repeat([]int{-1}, len(c.spellings))
	points := make([][]float64, len(p))
	for i, d := range p {
		id, _ := c.stems.Find(d.stem)
		place[id], points[i] = i, make([]float64, len(p))
	}
	c.pairs(func(a, b uint32) {
		if place[a] >= 0 && place[b] >= 0 {
			points[place[a]][place[b]]++
		}
	})
	for i, point := range points {
		point[i] = slices.Max(point)
		floats.Scale(1/floats.Norm(point, 2), point)
	}
	return Categorize(p, points, points[0], method, seed)
}

// Categorize clusters dimensions by their points, which have unit length. A category's affinity is the mean cosine
// of its points with the word's, over the greatest such mean. The closest category comes first.
func Categorize(p Profile, points [][]float64, word []float64, method cluster.Method, seed uint64) ([]Category, error) {
	groups, err := cluster.Run(method, points, seed)
	var categories []Category
	for _, group := range groups {
		var category Category
		for _, i := range slices.Sorted(slices.Values(group)) {
			category.Words = append(category.Words, p[i])
			category.Affinity += floats.Dot(word, points[i]) / float64(len(group))
		}
		if category.Affinity > 0 {
			categories = append(categories, category)
		}
	}
	slices.SortStableFunc(categories, func(a, b Category) int { return cmp.Compare(b.Affinity, a.Affinity) })
	for i := range slices.Backward(categories) {
		categories[i].Affinity /= categories[0].Affinity
	}
	return categories, err
}

// Cosine is the similarity of two profiles that [Contexts] made.
func Cosine(a, b Profile) float64 {
	var product, squareA, squareB float64
	for _, x := range a {
		squareA += x.Weight * x.Weight
		if i := slices.IndexFunc(b, func(y Dimension) bool { return y.stem == x.stem }); i >= 0 {
			product += x.Weight * b[i].Weight
		}
	}
	for _, y := range b {
		squareB += y.Weight * y.Weight
	}
	if product == 0 {
		return 0
	}
	return min(1, product/math.Sqrt(squareA*squareB))
}

// Similarity is the best cosine between a category of each word, times their mean affinity.
func Similarity(a, b []Category) (best float64) {
	for _, x := range a {
		for _, y := range b {
			best = max(best, Cosine(x.Words, y.Words)*(x.Affinity+y.Affinity)/2)
		}
	}
	return best
}
