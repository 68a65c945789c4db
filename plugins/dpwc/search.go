package dpwc

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/sensegraph/sensegraph/crawler"
	"github.com/sensegraph/sensegraph/plugins/dpwc/corpus"
	"github.com/sensegraph/sensegraph/plugins/dpwc/embedding"
	"github.com/sensegraph/sensegraph/plugins/sdk"
)

const (
	// A stream's analysis waits at most backgroundTime for an engine, and asks for only a page or two a word.
	backgroundTime     = 30 * time.Second
	backgroundSnippets = 50
	// restTime is how long an engine that failed is left alone.
	restTime = 10 * time.Minute
)

// engineParams are both settings, for the background engine, and parameters of a crawl.
func engineParams() []sdk.Param {
	return []sdk.Param{
		{Name: "selector", Description: "CSS selector of each snippet on a results page"},
		{Name: "empty", Description: "CSS selector of the notice that there are no results"},
		{Name: "delay", Default: "1s", Description: "least time between requests to a host"},
		{Name: "ignore-robots", Default: "false", Description: "do not read robots.txt: only for a host that you run"},
	}
}

func readLimits(values sdk.Values) (crawler.Limits, error) {
	r := values.Read()
	limits := crawler.Limits{Delay: r.Duration("delay"), IgnoreRobots: r.Bool("ignore-robots")}
	return limits, r.Err()
}

// A searcher asks one engine, and caches its answers in the corpus.
type searcher struct {
	engine crawler.Engine
	client *crawler.Client
	limits crawler.Limits

	// mu lets one stream search at a time, so that its siblings find the word cached.
	mu       sync.Mutex
	failure  error
	failedAt time.Time
}

func newSearcher(source string, values sdk.Values) (*searcher, error) {
	limits, err := readLimits(values)
	if err != nil {
		return nil, err
	}
	engine, err := crawler.ParseEngine(source, values["selector"], values["empty"])
	if err != nil {
		return nil, sdk.Invalid("%v", err)
	}
	client, err := crawler.NewClient(engine.Template, limits)
	return &searcher{engine: engine, client: client, limits: limits}, err
}

// search fetches a word's snippets unless they are cached, and returns how many it fetched.
func (s *searcher) search(ctx context.Context, host sdk.Host, word string, limit int, refresh bool) (fetched int, cached bool, err error) {
	// The limit is in the key, so that the few snippets of a background search do not stand in for a full one.
	key := fmt.Sprint(s.engine.Template, " ", s.engine.Snippet, " ", limit)
	if cached, err = corpus.Searched(ctx, host, word, key); err != nil || cached && !refresh {
		return 0, cached, err
	}
	snippets, err := s.client.Search(ctx, s.engine, word, limit)
	if err != nil {
		return 0, false, fmt.Errorf("searching for %q: %w", word, err)
	}
	return len(snippets), false, corpus.PutSnippets(ctx, host, word, key, snippets)
}

// searchUnknown sends the terms that no model has to the engine that the operator set, if there is one.
func (a *analyzer) searchUnknown(ctx context.Context, l lookup, settings sdk.Values, terms []string) error {
	if settings["engine"] == "" {
		return nil
	}
	s, err := a.backgroundSearcher(settings)
	if err != nil {
		return err
	}
	models, err := l.models(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, backgroundTime)
	defer cancel()
	for _, term := range terms {
		if !slices.ContainsFunc(models, func(m *embedding.Model) bool { return m.Vector(term) != nil }) {
			if err := s.searchUnlessResting(ctx, l.host, term); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *searcher) searchUnlessResting(ctx context.Context, host sdk.Host, word string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if ctx.Err() != nil {
		return fmt.Errorf("no time was left to search for %q", word)
	}
	if s.failure == nil || time.Since(s.failedAt) > restTime {
		_, _, s.failure = s.search(ctx, host, word, backgroundSnippets, false)
		s.failedAt = time.Now()
	}
	return s.failure
}

// backgroundSearcher keeps one searcher while the settings stay the same, so that its rate limit spans all streams.
func (a *analyzer) backgroundSearcher(settings sdk.Values) (*searcher, error) {
	s, err := newSearcher(settings["engine"], settings)
	if err != nil {
		return nil, err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.searcher == nil || a.searcher.engine != s.engine || a.searcher.limits != s.limits {
		a.searcher = s
	}
	return a.searcher, nil
}
