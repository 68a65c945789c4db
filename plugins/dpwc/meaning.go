package dpwc

import (
	"context"
	"slices"
	"strings"

	"github.com/sensegraph/sensegraph/plugins/dpwc/cluster"
	"github.com/sensegraph/sensegraph/plugins/dpwc/corpus"
	"github.com/sensegraph/sensegraph/plugins/dpwc/embedding"
	"github.com/sensegraph/sensegraph/plugins/dpwc/names"
	"github.com/sensegraph/sensegraph/plugins/dpwc/profile"
	"github.com/sensegraph/sensegraph/plugins/dpwc/text"
)

const (
	// snippetsPerWord is the paper's number.
	snippetsPerWord = 300
	// contextReach words on each side of a word that no model has tell what it means.
	contextReach = 5
	// inferredTrust is how much a vector inferred for a word counts against one learned for it.
	inferredTrust = .1
	// neighbourhood is how many of a word's nearest are divided into its categories.
	neighbourhood = 24
)

// A meaning is a word's vector in one model.
type meaning struct {
	model  *embedding.Model
	vector embedding.Vector
	// trust grows with the text behind the vector. It is 0 if there is no vector.
	trust float64
}

// canonical is the form under which a word or phrase is looked up and cached.
func canonical(phrase string) string {
	return strings.Join(strings.Fields(strings.ToLower(phrase)), " ")
}

// snippets gives what engines returned for a phrase, then the best of the local corpus.
func (l lookup) snippets(ctx context.Context, phrase string) ([]corpus.Document, error) {
	found, err := corpus.Snippets(ctx, l.host, canonical(phrase))
	if err != nil || len(found) >= snippetsPerWord {
		return found, err
	}
	index, err := l.index(ctx)
	if err != nil {
		return nil, err
	}
	local, err := index.Search(ctx, l.host, slices.Collect(text.Words(phrase)), snippetsPerWord-len(found))
	return append(found, local...), err
}

// meanings gives a word or phrase's meaning in each model.
func (l lookup) meanings(ctx context.Context, phrase string) ([]meaning, error) {
	models, err := l.models(ctx)
	if err != nil {
		return nil, err
	}
	words := slices.Collect(text.Words(phrase))
	var clues [][]string
	meanings := make([]meaning, len(models))
	for i, m := range models {
		meanings[i].model = m
		if len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return m.Vector(word) == nil }) {
			meanings[i] = meaning{m, m.Mean(words), float64(m.Tokens)}
			continue
		}
		if clues == nil {
			if clues, err = l.clues(ctx, phrase, words); err != nil {
				return nil, err
			}
		}
		for _, clue := range append(clues, m.Completions(canonical(phrase))) {
			if vector := m.Mean(clue); vector != nil {
				meanings[i] = meaning{m, vector, float64(m.Tokens) * inferredTrust}
				break
			}
		}
	}
	return meanings, nil
}

// clues are lists of words that stand in for an unknown phrase, best first: what it reads as if it is a
// sensor's name, and the words around it in its snippets.
func (l lookup) clues(ctx context.Context, phrase string, words []string) ([][]string, error) {
	snippets, err := l.snippets(ctx, phrase)
	var around []string
	for _, s := range snippets {
		for i, word := range s.Body {
			if slices.Contains(words, word) || slices.ContainsFunc(text.Singulars(word), func(s string) bool { return slices.Contains(words, s) }) {
				around = append(around, s.Body[max(0, i-contextReach):min(len(s.Body), i+contextReach+1)]...)
			}
		}
	}
	// Splitting a word that is not a sensor's name can find pieces by chance, so its own snippets then come first.
	if len(names.Propose(phrase, "", "")) == 0 {
		return [][]string{around, names.Terms(phrase)}, err
	}
	return [][]string{names.Terms(phrase), around}, err
}

// similarity is the cosine of two words, averaged over the models by trust. It is false if no model has both.
func similarity(a, b []meaning) (float64, bool) {
	var sum, total float64
	for i := range a {
		if trust := min(a[i].trust, b[i].trust); trust > 0 {
			sum, total = sum+trust*a[i].vector.Dot(b[i].vector), total+trust
		}
	}
	return min(max(sum/total, 0), 1), total > 0
}

// A sketch is a word's nearest words, closest first, and the meaning that they were found by.
type sketch struct {
	meaning
	near profile.Profile
}

// sketch finds a phrase's neighbours in the model that knows it best. It has none if no model knows it.
func (l lookup) sketch(ctx context.Context, phrase string) (sketch, error) {
	meanings, err := l.meanings(ctx, phrase)
	var s sketch
	for _, m := range meanings {
		if m.trust > s.trust {
			s.meaning = m
		}
	}
	if s.trust > 0 {
		own := append(text.Singulars(canonical(phrase)), slices.Collect(text.Words(phrase))...)
		for _, n := range s.model.Nearest(s.vector, neighbourhood+1) {
			if n.Weight > 0 && !slices.Contains(own, n.Word) {
				s.near = append(s.near, profile.Dimension{Word: n.Word, Weight: round(n.Weight)})
			}
		}
	}
	return s, err
}

// categories clusters the neighbours by their vectors.
func (s sketch) categories(method cluster.Method, seed uint64) ([]profile.Category, error) {
	widen := func(v embedding.Vector) []float64 {
		point := make([]float64, len(v))
		for i, x := range v {
			point[i] = float64(x)
		}
		return point
	}
	points := make([][]float64, len(s.near))
	for i, d := range s.near {
		points[i] = widen(s.model.Vector(d.Word))
	}
	return profile.Categorize(s.near, points, widen(s.vector), method, seed)
}
