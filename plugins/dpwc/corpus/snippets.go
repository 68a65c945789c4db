package corpus

import (
	"context"
	"slices"

	"github.com/sensegraph/sensegraph/crawler"
	"github.com/sensegraph/sensegraph/plugins/dpwc/text"
	"github.com/sensegraph/sensegraph/plugins/sdk"
)

// SnippetPrefix starts the key of every cached search.
const SnippetPrefix = "snippets/"

func snippetKey(word, engine string) string {
	return SnippetPrefix + Digest(word) + "/" + Digest(engine)
}

// Searched reports whether an engine's answer for word is cached, even one with no results.
func Searched(ctx context.Context, host sdk.Host, word, engine string) (bool, error) {
	keys, err := host.Blobs(ctx, snippetKey(word, engine))
	return len(keys) > 0, err
}

// PutSnippets caches an engine's complete answer for word.
func PutSnippets(ctx context.Context, host sdk.Host, word, engine string, snippets []crawler.Paragraph) error {
	return WriteJSON(ctx, host, snippetKey(word, engine), snippets)
}

// Snippets gives what all engines returned for word, without repeats.
func Snippets(ctx context.Context, host sdk.Host, word string) ([]Document, error) {
	answers, err := readAll[[]crawler.Paragraph](ctx, host, SnippetPrefix+Digest(word)+"/")
	var documents []Document
	seen := map[string]bool{}
	for _, p := range slices.Concat(answers...) {
		if !seen[p.Text] {
			seen[p.Text] = true
			documents = append(documents, Tokenize(p))
		}
	}
	return documents, err
}

// Tokenize reduces a paragraph to its words.
func Tokenize(p crawler.Paragraph) Document {
	return Document{slices.Collect(text.Words(p.Title)), slices.Collect(text.Words(p.Text)), p.URL}
}
