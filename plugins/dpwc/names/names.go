// Package names reads a column's name, unit and description as plain English words and proposes the properties
// that they stand for. It knows abbreviations, the codes of loggers and agencies, and several languages.
package names

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/sensegraph/sensegraph/ontology"
)

// Proposal is a property that a column may measure.
type Proposal struct {
	Property string
	// Confidence is a probability. Those of one column sum to less than 1.
	Confidence float64
}

const (
	maxProposals = 8
	// minConfidence drops proposals that would only be noise.
	minConfidence = .002
	// doubt is the weight of "none of them" against a perfect match's 1.
	doubt = .025
	// verbatim is the extra weight of a CF name that is written out.
	verbatim = 3
	// agreement rewards a property that both name and description point to.
	agreement = 4
)

// Propose ranks the properties that a column may measure. Any argument may be empty.
// It returns none if they say nothing.
func Propose(name, unit, description string) []Proposal {
	t := loadTable()
	name, inName := cutUnit(name)
	unit = cmp.Or(unit, inName)
	chances, none := t.weigh(name, unit)
	if description != "" {
		described, noneDescribed := t.weigh(description, unit)
		for p := range described {
			chances[p] += 0
		}
		for p, c := range chances {
			chances[p] = agreement*c*described[p] + c*(noneDescribed+.05) + described[p]*(none+.05)
		}
		none = normalize(chances, none*noneDescribed+doubt)
	}
	var out []Proposal
	for p, c := range chances {
		if c >= minConfidence && none < .98 {
			out = append(out, Proposal{p.Name, math.Floor(c*1e4) / 1e4})
		}
	}
	slices.SortFunc(out, func(a, b Proposal) int {
		return cmp.Or(cmp.Compare(b.Confidence, a.Confidence), cmp.Compare(len(a.Property), len(b.Property)), strings.Compare(a.Property, b.Property))
	})
	return out[:min(len(out), maxProposals)]
}

// weigh gives the chance of each property, and of none, for one text.
func (t *table) weigh(text, unit string) (map[*target]float64, float64) {
	chances, none := map[*target]float64{}, doubt
	if p := t.target(strings.Join(strings.Fields(strings.ToLower(text)), "_")); p != nil && p.Standard() && strings.Contains(p.Name, "_") {
		chances[p] = verbatim
	}
	for _, r := range readings(t.pieces(text)) {
		u, known := ontology.LookupUnit(cmp.Or(unit, r.unit))
		if !known || cmp.Or(unit, r.unit) == "" {
			none += t.match(r, nil, chances)
			continue
		}
		// Only a stated unit, or one beside words, is evidence: "field_c" names no temperature.
		hint, chance := unitWords(u)
		if len(r.words) == 0 && unit == "" && r.chance < .9 {
			chance = 0
		}
		if chance > 0 {
			none += t.match(r.with(sense{words: strings.Fields(hint), chance: chance}), &u, chances)
		}
		none += t.match(r.with(sense{chance: 1 - chance}), &u, chances)
	}
	return chances, normalize(chances, none)
}

func normalize(chances map[*target]float64, none float64) float64 {
	total := none
	for _, c := range slices.Sorted(maps.Values(chances)) { // in a fixed order, so that results repeat exactly
		total += c
	}
	for p := range chances {
		chances[p] /= total
	}
	return none / total
}

// match adds a reading's weight for each property to chances, and returns its weight for none.
func (t *table) match(r reading, unit *ontology.UnitInfo, chances map[*target]float64) (none float64) {
	weight := r.chance * math.Pow(.6, float64(min(r.unknowns, 2)))
	if !slices.ContainsFunc(r.words, func(word string) bool { return unexplained(word) < .9 }) {
		return weight * .4
	}
	if slices.Contains(r.words, "quality") || slices.Contains(r.words, "status") {
		return weight // a flag on a quantity is not the quantity
	}
	scores := map[*target]float64{}
	for _, p := range t.longestPhrases(r.words) {
		rest, fit := 1.0, 0.0
		for _, s := range p.targets {
			f := s.target.explains(r.words, p.words)
			scores[s.target] = max(scores[s.target], s.chance*f)
			rest, fit = rest-s.chance, max(fit, f)
		}
		none = max(none, rest*fit)
	}
	for _, word := range r.words {
		for _, p := range t.named[word] {
			if p.specific <= len(r.words)+2 {
				// A word that few names have, such as "secchi", nearly names its property alone.
				rarity := max(1, 12/float64(len(t.named[word])))
				if score := min(.5, p.saidBy(r.words)*rarity); score > 1e-4 {
					scores[p] = max(scores[p], score*p.explains(r.words, nil))
				}
			}
		}
	}
	for p, score := range scores {
		if unit != nil {
			score *= unitFit(*unit, p)
		}
		chances[p] += weight * score
	}
	if unit != nil {
		none *= .3
	}
	return weight * none
}

// longestPhrases finds the phrases among words that no other such phrase contains.
func (t *table) longestPhrases(words []string) []*phrase {
	var found []*phrase
	for _, word := range words {
		for _, p := range t.phrases[word] {
			if containsAll(words, p.words) {
				found = append(found, p)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(found), func(p *phrase) bool {
		return slices.ContainsFunc(found, func(q *phrase) bool { return q != p && containsAll(q.words, p.words) })
	})
}

func containsAll(words, part []string) bool {
	return !slices.ContainsFunc(part, func(word string) bool { return !slices.Contains(words, word) })
}

// explains is 1 if the property or the phrase accounts for every word, and falls with each that is left.
func (p *target) explains(words, phrase []string) float64 {
	fit := 1.0
	for _, word := range words {
		if word != p.Feature && !slices.Contains(phrase, word) && !slices.Contains(p.words, word) {
			fit *= unexplained(word)
		}
	}
	return fit
}

// saidBy is the chance that words mean the property, judged by how much of its name they leave unsaid.
func (p *target) saidBy(words []string) float64 {
	score := .4
	if p.phrased || p.unusual {
		score = .1
	}
	for _, word := range p.words {
		switch {
		case slices.Contains(words, word):
		case generic(word):
			score *= .4
		default:
			score *= .02
		}
	}
	return score
}

// Terms gives the plain English words of a name or tag, in order: "AirTC_Avg" is air, temperature.
// Words that the lexicon lacks are kept as written, in lower case, unless they are short codes.
func Terms(text string) []string {
	t := loadTable()
	text, _ = cutUnit(text)
	pieces := t.pieces(text)
	var best reading
	var bestWeight float64
	for _, r := range readings(pieces) {
		chances := map[*target]float64{}
		weight := r.chance * doubt
		t.match(r, nil, chances)
		for _, c := range chances {
			weight = max(weight, c)
		}
		if weight > bestWeight {
			best, bestWeight = r, weight
		}
	}
	terms := slices.DeleteFunc(best.words, func(word string) bool {
		return len(word) < 2 || slices.Contains([]string{"mean", "maximum", "minimum", "total", "primary", "secondary"}, word)
	})
	for _, p := range pieces {
		if p.senses == nil && len(p.text) > 3 && !slices.Contains(terms, p.text) {
			terms = append(terms, p.text)
		}
	}
	return terms
}

// Synonyms gives the other single words that people use for the same properties, with how much they overlap.
func Synonyms(word string) map[string]float64 {
	t := loadTable()
	alone := func(word string) []share {
		for _, p := range t.phrases[word] {
			if len(p.words) == 1 {
				return p.targets
			}
		}
		return nil
	}
	synonyms, own := map[string]float64{}, alone(word)
	for other := range t.phrases {
		overlap := 0.0
		for _, a := range alone(other) {
			for _, b := range own {
				if a.target == b.target {
					overlap += min(a.chance, b.chance)
				}
			}
		}
		if other != word && overlap >= .6 {
			synonyms[other] = min(overlap, .9)
		}
	}
	return synonyms
}
