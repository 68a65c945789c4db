package names

import (
	"embed"
	"iter"
	"strconv"
	"strings"
)

// The lexicon's lines read "meaning = spelling spelling:.4 ...". A meaning is plain English words and perhaps
// a [unit], or "-" for nothing. A spelling is lower-case letters and digits with no separators. Its number is how
// often it has that meaning, if not always; what its meanings leave is the chance that it is an unknown code.
//
//go:embed lexicon
var files embed.FS

// A sense is one thing that a piece of a name may mean.
type sense struct {
	words  []string
	unit   string
	chance float64
	// unknown marks a piece that means something, but nothing that the lexicon has.
	unknown bool
}

// lexicon maps a spelling to its senses.
type lexicon map[string][]sense

func readLexicon() lexicon {
	lex := make(lexicon, 5000)
	var plain []string
	for _, file := range []string{"english.txt", "codes.txt", "languages.txt"} {
		for meaning, spellings := range entries(file) {
			var s sense
			for word := range strings.FieldsSeq(meaning) {
				if word[0] == '[' {
					s.unit = strings.Trim(word, "[]")
				} else if word != "-" {
					s.words = append(s.words, word)
				}
			}
			plain = append(plain, s.words...)
			for spelling := range strings.FieldsSeq(spellings) {
				spelling, s.chance = weighted(spelling)
				lex[spelling] = append(lex[spelling], s)
			}
		}
	}
	for _, word := range plain {
		lex.add(word)
	}
	return lex
}

// add enters a word that stands for itself, unless it has senses already.
func (lex lexicon) add(word string) {
	if lex[word] == nil {
		lex[word] = []sense{{words: []string{word}, chance: 1}}
	}
}

// entries yields the two sides of each line of a lexicon file.
func entries(file string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		text, _ := files.ReadFile("lexicon/" + file) // embedded, so it is there
		for line := range strings.Lines(string(text)) {
			left, right, ok := strings.Cut(line, " = ")
			if ok && line[0] != '#' && !yield(left, strings.TrimSpace(right)) {
				return
			}
		}
	}
}

// weighted splits "text:.4" into its text and number, which is 1 if absent.
func weighted(entry string) (string, float64) {
	text, number, _ := strings.Cut(entry, ":")
	if chance, err := strconv.ParseFloat(number, 64); err == nil {
		return text, chance
	}
	return text, 1
}
