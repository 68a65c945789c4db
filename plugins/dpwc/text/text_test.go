package text

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestWords(t *testing.T) {
	got := slices.Collect(Words("The CO2 of a Café's 12 rooms, and its pH."))
	if !slices.Equal(got, []string{"co2", "café", "rooms", "ph"}) {
		t.Error(got)
	}
}

func TestPluralsRoundTrip(t *testing.T) {
	for _, word := range []string{"battery", "day", "flux", "gauge", "inch", "gas"} {
		if plural := Forms(word)[1]; !slices.Contains(Singulars(plural), word) {
			t.Errorf("%s, %s, %v", word, plural, Singulars(plural))
		}
	}
}

func TestVocabularyFindsExactlyItsWords(t *testing.T) {
	word := rapid.StringMatching("[abé]{1,3}")
	rapid.Check(t, func(t *rapid.T) {
		words, probe := rapid.SliceOfDistinct(word, rapid.ID).Draw(t, "words"), word.Draw(t, "probe")
		data := string(NewVocabulary(words))
		v, rest, err := CutVocabulary(data + "rest")
		if err != nil || rest != "rest" {
			t.Fatal(rest, err)
		}
		if id, ok := v.Find(probe); ok != slices.Contains(words, probe) || ok && words[id] != probe {
			t.Fatal(id, ok)
		}
		if _, _, err := CutVocabulary(data[:len(data)-1]); err == nil {
			t.Fatal("accepted a cut vocabulary")
		}
	})
}
