package dpwc

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/sensegraph/sensegraph/plugins/dpwc/cluster"
	"github.com/sensegraph/sensegraph/plugins/dpwc/names"
	"github.com/sensegraph/sensegraph/plugins/dpwc/profile"
	"github.com/sensegraph/sensegraph/plugins/dpwc/text"
	"github.com/sensegraph/sensegraph/plugins/sdk"
)

const (
	maxPairs  = 100_000
	maxPhrase = 200
	// A search is widened to at most maxRelated neighbours of each word, each at least minRelated close.
	maxRelated = 5
	minRelated = .6
)

// Pair is two words and their similarity from 0 to 1, which is nil if either word is unknown.
type Pair struct {
	Word1 string   `json:"word1"`
	Word2 string   `json:"word2"`
	Score *float64 `json:"score"`
}

// Comparison is the compare action's report.
type Comparison struct {
	Method string `json:"method"`
	Pairs  []Pair `json:"pairs"`
}

// Senses is the categories action's report. An unknown word has no categories.
type Senses struct {
	Word       string             `json:"word"`
	Method     string             `json:"method"`
	Categories []profile.Category `json:"categories"`
}

func round(v float64) float64 { return math.Round(v*1e4) / 1e4 }

func methodParams() []sdk.Param {
	return []sdk.Param{
		{Name: "method", Default: "vectors", Description: "vectors, or the paper's dpw or dpwc, which need a crawl"},
		{Name: "clustering", Default: string(cluster.KMeansSilhouette), Description: "how categories are found: " + strings.Join(cluster.Methods(), ", ")},
		{Name: "window", Default: "7", Description: "neighbours on each side of a word, for dpw and dpwc"},
		{Name: "seed", Default: "1", Description: "seed of k-means"},
	}
}

// A query is a lookup with the method that the caller chose.
type query struct {
	lookup
	method     string
	clustering cluster.Method
	window     int
	seed       uint64
}

func (a *analyzer) query(ctx context.Context, req *sdk.ActionRequest) (query, error) {
	r := req.Params.Read()
	q := query{
		method: r.OneOf("method", "vectors", "dpw", "dpwc"), clustering: cluster.Method(r.OneOf("clustering", cluster.Methods()...)),
		window: r.Int("window", 1, 50), seed: uint64(r.Int("seed", 0, math.MaxInt32)),
	}
	err := r.Err()
	if err == nil {
		q.lookup, err = a.lookup(ctx, req.Host)
	}
	return q, err
}

func checkPhrase(what, phrase string) error {
	if strings.TrimSpace(phrase) == "" || len(phrase) > maxPhrase {
		return sdk.Invalid("%s must be a word or phrase of 1 to %d bytes", what, maxPhrase)
	}
	return nil
}

// categories gives a word's categories by the query's method. A plain profile is one category.
func (q query) categories(ctx context.Context, phrase string) ([]profile.Category, error) {
	if q.method == "vectors" {
		s, err := q.sketch(ctx, phrase)
		if err != nil {
			return nil, err
		}
		return s.categories(q.clustering, q.seed)
	}
	documents, err := q.snippets(ctx, phrase)
	words := slices.Collect(text.Words(phrase))
	if err != nil || len(words) == 0 {
		return nil, err
	}
	snippets := make([][]string, len(documents))
	for i, d := range documents {
		snippets[i] = d.Body
	}
	// An English phrase is a kind of its last word.
	contexts := profile.NewContexts(words[len(words)-1], snippets, q.window)
	if q.method == "dpwc" {
		return contexts.Categories(q.clustering, q.seed)
	}
	if p := contexts.Profile(); p != nil {
		return []profile.Category{{Affinity: 1, Words: p}}, nil
	}
	return nil, nil
}

func (a *analyzer) compareAction() sdk.Action {
	return sdk.Action{
		Name:        "compare",
		Description: `Scores how alike words are: word1 and word2, or an input such as [{"word1":"rain","word2":"snow"}]`,
		Params:      append([]sdk.Param{{Name: "word1", Description: "a word"}, {Name: "word2", Description: "another"}}, methodParams()...),
		Run: func(ctx context.Context, req *sdk.ActionRequest) (*sdk.ActionResult, error) {
			pairs := []Pair{{Word1: req.Params["word1"], Word2: req.Params["word2"]}}
			if len(req.Input) > 0 {
				if err := json.Unmarshal(req.Input, &pairs); err != nil || len(pairs) > maxPairs {
					return nil, sdk.Invalid("the input must be a JSON list of at most %d objects with word1 and word2", maxPairs)
				}
			}
			q, err := a.query(ctx, req)
			if err != nil {
				return nil, err
			}
			if q.method == "vectors" {
				err = score(ctx, pairs, q.meanings, similarity)
			} else {
				err = score(ctx, pairs, q.categories, func(a, b []profile.Category) (float64, bool) {
					return profile.Similarity(a, b), a != nil && b != nil
				})
			}
			if err != nil {
				return nil, err
			}
			return report(Comparison{q.method, pairs})
		},
	}
}

// score fills in the pairs' scores, describing each word once.
func score[T any](ctx context.Context, pairs []Pair, describe func(context.Context, string) (T, error), compare func(a, b T) (float64, bool)) error {
	described := map[string]T{}
	for i, pair := range pairs {
		for _, word := range []string{pair.Word1, pair.Word2} {
			if _, ok := described[word]; ok {
				continue
			}
			err := cmp.Or(ctx.Err(), checkPhrase("each of word1 and word2", word))
			if err == nil {
				described[word], err = describe(ctx, word)
			}
			if err != nil {
				return err
			}
		}
		pairs[i].Score = nil
		if s, ok := compare(described[pair.Word1], described[pair.Word2]); ok {
			pairs[i].Score = new(round(s))
		}
	}
	return nil
}

func (a *analyzer) categoriesAction() sdk.Action {
	return sdk.Action{
		Name:        "categories",
		Description: "Divides a word's profile into categories, each with an affinity",
		Params:      append([]sdk.Param{{Name: "word", Description: "a word"}}, methodParams()...),
		Run: func(ctx context.Context, req *sdk.ActionRequest) (*sdk.ActionResult, error) {
			word := req.Params["word"]
			q, err := a.query(ctx, req)
			if err = cmp.Or(checkPhrase("word", word), err); err != nil {
				return nil, err
			}
			categories, err := q.categories(ctx, word)
			if err != nil {
				return nil, err
			}
			for i := range categories {
				categories[i].Affinity = round(categories[i].Affinity)
			}
			return report(Senses{word, q.method, append([]profile.Category{}, categories...)})
		},
	}
}

// Related is the related action's report. Both lists come heaviest first.
type Related struct {
	Terms      []RelatedTerm     `json:"terms"`
	Properties []RelatedProperty `json:"properties"`
}

// RelatedTerm is a word that a search should also match. The text's own words weigh 1.
type RelatedTerm struct {
	Term   string  `json:"term"`
	Weight float64 `json:"weight"`
}

// RelatedProperty is a property that the text may stand for.
type RelatedProperty struct {
	Property string  `json:"property"`
	Weight   float64 `json:"weight"`
}

func (a *analyzer) relatedAction() sdk.Action {
	return sdk.Action{
		Name:        "related",
		Description: "Gives the terms and properties that a search for some text should match",
		Params:      []sdk.Param{{Name: "text", Description: "what was searched for"}},
		Run:         a.related,
	}
}

func (a *analyzer) related(ctx context.Context, req *sdk.ActionRequest) (*sdk.ActionResult, error) {
	phrase := req.Params["text"]
	l, err := a.lookup(ctx, req.Host)
	if err = cmp.Or(checkPhrase("text", phrase), err); err != nil {
		return nil, err
	}
	weights, terms := map[string]float64{}, names.Terms(phrase)
	for _, term := range terms[:min(len(terms), maxTerms)] {
		s, err := l.sketch(ctx, term)
		if err != nil {
			return nil, err
		}
		for _, d := range s.near[:min(len(s.near), maxRelated)] {
			if d.Weight >= minRelated {
				// Words that are used alike, such as rain and snow, count for less than words that mean alike.
				weights[d.Word] = max(weights[d.Word], d.Weight/2)
			}
		}
		if len(terms) == 1 {
			for synonym, weight := range names.Synonyms(term) {
				weights[synonym] = weight
			}
		}
	}
	for _, term := range terms {
		weights[term] = 1
	}
	out := Related{[]RelatedTerm{}, []RelatedProperty{}}
	for term, weight := range weights {
		out.Terms = append(out.Terms, RelatedTerm{term, round(weight)})
	}
	slices.SortFunc(out.Terms, func(a, b RelatedTerm) int {
		return cmp.Or(cmp.Compare(b.Weight, a.Weight), strings.Compare(a.Term, b.Term))
	})
	for _, p := range names.Propose(phrase, "", "") {
		out.Properties = append(out.Properties, RelatedProperty{p.Property, p.Confidence})
	}
	return report(out)
}
