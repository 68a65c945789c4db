package app

import (
	"context"
	"encoding/json"
	"math"
	"strings"
	"unicode"
)

// spaced puts text in lower case, with a space for each mark that is not a letter or digit.
func spaced(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return ' '
	}, text)
}

// meaning is what the word analyzer relates to a text.
type meaning struct {
	Terms []struct {
		Term   string
		Weight float64
	}
	Properties []struct {
		Property string
		Weight   float64
	}
}

// search returns a sort key for streams: lower for a better match, and NaN for none.
// A stream matches if each word starts one of its own, or by the meaning of the whole text.
func (a *App) search(ctx context.Context, text string) func(*entry) float64 {
	var words []string
	for word := range strings.FieldsSeq(spaced(text)) {
		words = append(words, " "+word)
	}
	related := a.related(ctx, text)
	terms, properties := map[string]float64{}, map[string]float64{}
	for _, t := range related.Terms {
		// Below this are words that merely keep company, such as rain and snow.
		if t.Weight >= 0.5 {
			terms[t.Term] = t.Weight
		}
	}
	for _, p := range related.Properties {
		properties[p.Property] = p.Weight
	}
	return func(e *entry) float64 {
		spelled := len(words) > 0
		for _, word := range words {
			spelled = spelled && strings.Contains(e.words, word)
		}
		if spelled {
			return -2
		}
		weight := properties[e.property]
		for _, term := range e.verdict.Terms {
			weight = max(weight, terms[term])
		}
		if weight == 0 {
			return math.NaN()
		}
		return -weight
	}
}

// related is empty if the word analyzer is disabled or failing, and a search is then by spelling alone.
func (a *App) related(ctx context.Context, text string) (m meaning) {
	result, err := a.Act(ctx, Call{Analyzer: "dpwc", Action: "related", Params: map[string]string{"text": text}})
	if err == nil {
		err = json.Unmarshal(result.Report, &m)
	}
	if err != nil {
		a.Log.Debug("searching by spelling alone", "error", err)
	}
	return m
}
