package web

import (
	"encoding/json"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/ontology"
	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/fault"
)

// Example is a query to start from.
type Example struct{ Title, Query string }

// Examples reads a language's examples, each under a "--- title" line, with a stream's name put in as a string.
func Examples(lang, stream string) ([]Example, error) {
	text, err := files.ReadFile("examples/" + lang + ".txt")
	if err != nil {
		return nil, fault.NotFound.Errorf("there is no query language %q", lang)
	}
	var examples []Example
	for _, example := range strings.Split("\n"+string(text), "\n--- ")[1:] {
		title, query, _ := strings.Cut(example, "\n")
		// A literal of N-Triples is one of all three languages.
		examples = append(examples, Example{title, strings.TrimSpace(strings.ReplaceAll(query, "$STREAM", string(rdf.Text(stream))))})
	}
	return examples, nil
}

type consolePage struct {
	Lang, Query, Prefixes string
	Examples              []Example
}

func (u *UI) console(c *gin.Context) error {
	stream := "STATION/COLUMN"
	if first := u.someStream(c); first != nil {
		stream = first.Name()
	}
	p := consolePage{Lang: c.DefaultQuery("lang", "sparql"), Query: c.Query("q")}
	var err error
	if p.Examples, err = Examples(p.Lang, stream); err != nil {
		return err
	}
	if p.Query == "" {
		p.Query = p.Examples[0].Query
	}
	prefixes, err := json.Marshal(ontology.Prefixes())
	if err != nil {
		return err
	}
	p.Prefixes = string(prefixes)
	return render(c, "query", "query", "Query", p)
}

// someStream is a stream to show a newcomer: a well-identified one if there is one.
func (u *UI) someStream(c *gin.Context) *app.Stream {
	for _, f := range []app.Filter{{MinConfidence: 0.9}, {}} {
		if found, err := u.app.Streams(c.Request.Context(), f, app.Page{Limit: 1}); err == nil && found.Total > 0 {
			return &found.Streams[0]
		}
	}
	return nil
}
