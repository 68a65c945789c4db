package web

import (
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/sensegraph/sensegraph/plugins/dpwc"
	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/server/fault"
)

type wordsPage struct {
	A, B string
	// Score is nil unless both words are known.
	Score   *float64
	Words   []dpwc.Senses
	Problem error
}

func (u *UI) words(c *gin.Context) error {
	p := wordsPage{A: strings.TrimSpace(c.DefaultQuery("a", "rain")), B: strings.TrimSpace(c.DefaultQuery("b", "precipitation"))}
	ask := func(action string, params sdk.Values, report any) bool {
		_, err := u.act(c.Request.Context(), "dpwc", action, params, report)
		if err != nil && (p.Problem == nil || fault.KindOf(err) != fault.Invalid) {
			p.Problem = err
		}
		return err == nil
	}
	var compared dpwc.Comparison
	if p.A != "" && p.B != "" && ask("compare", sdk.Values{"word1": p.A, "word2": p.B}, &compared) && len(compared.Pairs) > 0 {
		p.Score = compared.Pairs[0].Score
	}
	for _, word := range []string{p.A, p.B} {
		if s := (dpwc.Senses{Word: word}); word != "" && ask("categories", sdk.Values{"word": word}, &s) {
			p.Words = append(p.Words, s)
		}
	}
	return render(c, "words", "words", "Words", p)
}
