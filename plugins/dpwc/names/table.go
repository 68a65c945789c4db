package names

import (
	"slices"
	"strings"
	"sync"

	"github.com/sensegraph/sensegraph/ontology"
)

// A target is a property with the plain words of its name.
type target struct {
	ontology.Property
	words []string
	// specific counts the words that are not generic.
	specific int
	// unusual marks a name that differs from a usual one only by a word that is filler in a column's name.
	unusual bool
	// phrased says that people's phrases for it are listed, so its own wording counts for less.
	phrased bool
}

// A phrase is a few words that stand for some targets.
type phrase struct {
	words   []string
	targets []share
}

type share struct {
	target *target
	chance float64
}

// table is all that is known of names. It is built once and then only read.
type table struct {
	lexicon
	targets []target
	// phrases are listed under their first word, and named under each word that is not generic.
	phrases map[string][]*phrase
	named   map[string][]*target
}

var loadTable = sync.OnceValue(newTable)

func newTable() *table {
	t := &table{lexicon: readLexicon(), phrases: map[string][]*phrase{}, named: make(map[string][]*target, 1500)}
	properties := ontology.Properties()
	t.targets = make([]target, len(properties))
	for i, p := range properties {
		t.addTarget(&t.targets[i], p)
	}
	byWords := map[string]*phrase{}
	for name, list := range entries("properties.txt") {
		target := t.target(name)
		if target == nil {
			continue // TestLexiconNamesRealProperties reports it
		}
		target.phrased = true
		for entry := range strings.SplitSeq(list, ", ") {
			text, chance := weighted(entry)
			words := strings.Fields(text)
			slices.Sort(words)
			key := strings.Join(words, " ")
			if byWords[key] == nil {
				byWords[key] = &phrase{words: words}
				t.phrases[words[0]] = append(t.phrases[words[0]], byWords[key])
			}
			byWords[key].targets = append(byWords[key].targets, share{target, chance})
			for _, word := range words {
				t.add(word)
			}
		}
	}
	return t
}

func (t *table) addTarget(to *target, p ontology.Property) {
	to.Property = p
	to.unusual = strings.Contains(p.Name, "_to_direction") || strings.Contains(p.Name, "reference_")
	to.words = make([]string, 0, strings.Count(p.Name, "_")+1)
	for part := range strings.SplitSeq(strings.ToLower(p.Name), "_") {
		if part == "in" || part == "at" || part == "per" || len(part) == 2 && isNumber(part[1:]) {
			continue
		}
		t.add(part)
		words := []string{part}
		if senses := t.lexicon[part]; senses[0].chance == 1 {
			words = senses[0].words
		}
		for _, word := range words {
			if slices.Contains(to.words, word) {
				continue
			}
			to.words = append(to.words, word)
			if len(word) > 1 && !generic(word) && !strings.HasSuffix(p.Name, "_flag") {
				to.specific++
				t.named[word] = append(t.named[word], to)
			}
		}
	}
}

func (t *table) target(name string) *target {
	i, ok := slices.BinarySearchFunc(t.targets, name, func(t target, name string) int { return strings.Compare(t.Name, name) })
	if !ok {
		return nil
	}
	return &t.targets[i]
}

// generic reports whether people usually leave this word of a CF name unsaid.
func generic(word string) bool {
	switch word {
	case "air", "sea", "water", "surface", "atmosphere", "mass", "mole", "moles", "concentration", "fraction", "content", "flux",
		"amount", "lwe", "aerosol", "particles", "platform", "angle", "dissolved", "downward", "volume", "coefficient", "ocean":
		return true
	}
	return false
}

// unexplained is the factor by which a word of a column's name speaks against a property that lacks it.
func unexplained(word string) float64 {
	switch word {
	case "mean", "maximum", "minimum", "total", "indoor", "outdoor", "concentration", "amount", "primary", "secondary":
		return .95
	case "level", "surface", "height", "depth", "absolute", "relative", "intensity", "sonic", "content", "volumetric", "electric", "mass", "flux", "dry", "wet", "true", "density":
		return .5
	case "deviation", "count", "time", "index", "equipment", "platform", "current", "particulate":
		return .2
	}
	return .04
}
