package dpwc

import (
	"context"

	"github.com/sensegraph/sensegraph/plugins/dpwc/corpus"
	"github.com/sensegraph/sensegraph/plugins/sdk"
)

// Searches is the name under which the forget action takes all cached search results.
const Searches = "searches"

func (a *analyzer) sourcesAction() sdk.Action {
	return sdk.Action{
		Name:        "sources",
		Description: "Lists the files, folders and sites in the corpus",
		Admin:       true, // their names are paths on the server
		Run: func(ctx context.Context, req *sdk.ActionRequest) (*sdk.ActionResult, error) {
			sources, err := corpus.Sources(ctx, req.Host)
			if err != nil {
				return nil, err
			}
			s, err := readState(ctx, req.Host)
			if err != nil {
				return nil, err
			}
			out := Corpus{[]Crawled{}, s.Words}
			for _, source := range sources {
				status := "added"
				if source.Walk != nil {
					status = "unfinished"
				}
				out.Sources = append(out.Sources, Crawled{source.Name, source.Paragraphs, status})
			}
			return report(out)
		},
	}
}

func (a *analyzer) forgetAction() sdk.Action {
	return sdk.Action{
		Name:        "forget",
		Description: "Takes a source out of the corpus, and learns from the rest",
		Params:      []sdk.Param{{Name: "source", Description: `a name that the sources action lists, or "searches" for all cached search results`}},
		Writes:      true,
		Admin:       true,
		Run: func(ctx context.Context, req *sdk.ActionRequest) (*sdk.ActionResult, error) {
			name := req.Params["source"]
			return a.change(ctx, req, func(*Corpus) error {
				if name == Searches {
					return corpus.DeleteAll(ctx, req.Host, corpus.SnippetPrefix)
				}
				source, err := corpus.FindSource(ctx, req.Host, name)
				if err != nil {
					return err
				}
				if source.Segments == nil && source.Walk == nil {
					return sdk.Invalid("the corpus has no source %q", name)
				}
				return corpus.PutSource(ctx, req.Host, corpus.Source{Name: name})
			})
		},
	}
}
