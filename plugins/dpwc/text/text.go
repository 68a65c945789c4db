// Package text turns prose into words, and stores vocabularies in a form that needs no parsing.
package text

import (
	"iter"
	"strings"
	"sync"
	"unicode"
)

// Longer runs of letters are addresses and hashes rather than words.
const maxWord = 24

// Words yields the words of s in lower case, without stop words, numbers and single letters.
func Words(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		stop := stopWords()
		for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			if len(word) < 2 || len(word) > maxWord || word[0] <= '9' {
				continue
			}
			if word = strings.ToLower(word); !stop[word] && !yield(word) {
				return
			}
		}
	}
}

// Singulars gives what word would be the plural of. The caller decides which of them is a word.
func Singulars(word string) []string {
	if len(word) < 4 || !strings.HasSuffix(word, "s") || strings.HasSuffix(word, "ss") {
		return nil
	}
	forms := []string{word[:len(word)-1]}
	if stem, ok := strings.CutSuffix(word, "ies"); ok {
		forms = append(forms, stem+"y")
	} else if stem, ok := strings.CutSuffix(word, "es"); ok && strings.ContainsAny(stem[len(stem)-1:], "sxzho") {
		forms = append(forms, stem)
	}
	return forms
}

// Forms gives word and its regular plural.
func Forms(word string) []string {
	switch {
	case strings.HasSuffix(word, "y") && len(word) > 2 && !strings.ContainsAny(word[len(word)-2:], "aeiou"):
		return []string{word, word[:len(word)-1] + "ies"}
	case strings.HasSuffix(word, "s"), strings.HasSuffix(word, "x"), strings.HasSuffix(word, "ch"), strings.HasSuffix(word, "sh"):
		return []string{word, word + "es"}
	}
	return []string{word, word + "s"}
}

var stopWords = sync.OnceValue(func() map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(stopList) {
		set[word] = true
	}
	return set
})

// stopList holds English function words, and the abbreviations that dictionaries put in every entry.
const stopList = `the an this that these those each every either neither some any no all both such another other others own same
me my mine myself we us our ours ourselves you your yours yourself he him his himself she her hers herself it its itself they them
their theirs themselves one ones who whom whose which what whatever whoever whichever something anything someone anyone thou thee thy ye
am is are was were be been being have has had having do does did doing done will would shall should may might must can could cannot hath
don doesn didn isn aren wasn weren hasn haven hadn won wouldn shouldn couldn ll ve re
about above across after against along among amongst around as at before behind below beside besides between beyond by despite down during
except for from in into of off on onto out over per since than through throughout till to toward towards under unto until up upon via with
within without and but or nor so yet if because although though unless whereas whether while when whenever where wherever whereby wherein why how
not also only just even very too quite rather more most less least much many several few again already always ever never often sometimes usually
then there here thus hence therefore however moreover otherwise still now especially generally mostly mainly etc eg ie viz cf esp
used called known including see obs syn pl imp vb pr adv adj prop shak`
