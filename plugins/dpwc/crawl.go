package dpwc

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sensegraph/sensegraph/crawler"
	"github.com/sensegraph/sensegraph/plugins/dpwc/corpus"
	"github.com/sensegraph/sensegraph/plugins/sdk"
)

// Crawled is what became of one source.
type Crawled struct {
	Source string `json:"source"`
	// Paragraphs counts those that the corpus now has from it, or for an engine the snippets just fetched.
	Paragraphs int `json:"paragraphs"`
	// Status is added, unchanged or unfinished.
	Status string `json:"status"`
}

// Corpus is the report of the crawl, sources and forget actions.
type Corpus struct {
	Sources []Crawled `json:"sources"`
	// Words is the size of the model learned from the corpus: 0 if there is too little text for one.
	Words int `json:"words"`
}

// IsLocal reports whether a source is a file or folder, rather than an engine or a site.
func IsLocal(source string) bool {
	return !crawler.IsEngine(source) && !strings.Contains(source, "://")
}

func (a *analyzer) crawlAction() sdk.Action {
	return sdk.Action{
		Name:        "crawl",
		Description: "Adds files, folders, sites and search results to the corpus, and learns from it",
		Params: append([]sdk.Param{
			{Name: "sources", Description: "absolute paths on the server, site addresses or engines, one a line"},
			{Name: "words", Description: "what to ask engines for, separated by commas or lines"},
			{Name: "snippets", Default: fmt.Sprint(snippetsPerWord), Description: "most snippets for a word from each engine"},
			{Name: "depth", Default: "3", Description: "most links to follow from a site's address"},
			{Name: "pages", Default: "1000", Description: "most pages of a site"},
			{Name: "refresh", Default: "false", Description: "fetch again what is already stored"},
		}, engineParams()...),
		Writes: true,
		Admin:  true,
		Run:    a.crawl,
	}
}

// A crawl is one run of the crawl action.
type crawl struct {
	*sdk.ActionRequest
	limits                 crawler.Limits
	words                  []string
	snippets, depth, pages int
	refresh                bool
}

// A job adds one source.
type job func(context.Context) (Crawled, error)

func split(list, separators string) []string {
	var items []string
	for item := range strings.FieldsFuncSeq(list, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		if item = strings.TrimSpace(item); item != "" && !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	return items
}

func (a *analyzer) crawl(ctx context.Context, req *sdk.ActionRequest) (*sdk.ActionResult, error) {
	jobs, err := plan(req)
	if err != nil {
		return nil, err
	}
	return a.change(ctx, req, func(out *Corpus) error {
		var failures []error
		for _, job := range jobs {
			crawled, err := job(ctx)
			out.Sources, failures = append(out.Sources, crawled), append(failures, err)
		}
		return errors.Join(failures...)
	})
}

// change runs work on the corpus and then publishes it, even if work failed part of the way.
func (a *analyzer) change(ctx context.Context, req *sdk.ActionRequest, work func(*Corpus) error) (*sdk.ActionResult, error) {
	if !a.writing.TryLock() {
		return nil, sdk.Invalid("another crawl is running; try again when it has ended")
	}
	defer a.writing.Unlock()
	out := Corpus{Sources: []Crawled{}}
	failure := work(&out)
	s, err := publish(ctx, req.Host, req.Progress)
	if err = errors.Join(failure, err); err != nil {
		return nil, err
	}
	out.Words = s.Words
	result, err := report(out)
	// An earlier run may have published and then failed, so even an unchanged corpus may be news to the streams.
	result.Reanalyze = true
	return result, err
}

// plan checks every source before any is read.
func plan(req *sdk.ActionRequest) ([]job, error) {
	r := req.Params.Read()
	c := crawl{
		ActionRequest: req, words: split(strings.ToLower(req.Params["words"]), ",\n"), refresh: r.Bool("refresh"),
		snippets: r.Int("snippets", 1, 2000), depth: r.Int("depth", 0, 100), pages: r.Int("pages", 1, 100_000),
	}
	var err error
	if c.limits, err = readLimits(req.Params); err != nil || r.Err() != nil {
		return nil, errors.Join(err, r.Err())
	}
	var jobs []job
	for _, source := range split(req.Params["sources"], "\n") {
		prepare := c.site
		if crawler.IsEngine(source) {
			prepare = c.engine
		} else if IsLocal(source) {
			prepare = c.local
		}
		j, err := prepare(source)
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, j)
	}
	if jobs == nil {
		return nil, sdk.Invalid("name a file, folder, site or search engine in sources")
	}
	return jobs, nil
}

func (c crawl) engine(source string) (job, error) {
	s, err := newSearcher(source, c.Params)
	if err != nil {
		return nil, err
	}
	if len(c.words) == 0 {
		return nil, sdk.Invalid("a search engine needs words to search for")
	}
	return func(ctx context.Context) (Crawled, error) {
		out := Crawled{Source: s.client.Address(), Status: "unchanged"}
		for _, word := range c.words {
			n, cached, err := s.search(ctx, c.Host, canonical(word), c.snippets, c.refresh)
			if err != nil {
				return out, err
			}
			if !cached {
				out.Paragraphs, out.Status = out.Paragraphs+n, "added"
				c.Progress(fmt.Sprintf("%s: %d snippets", word, n))
			}
		}
		return out, nil
	}, nil
}

func (c crawl) local(path string) (job, error) {
	if !filepath.IsAbs(path) {
		return nil, sdk.Invalid("source %q is not an absolute path, an http address or an engine", path)
	}
	path = filepath.Clean(path)
	files, err := crawler.Files(path)
	if err != nil {
		return nil, sdk.Invalid("%v", err)
	}
	var stamps strings.Builder
	for _, file := range files {
		info, err := os.Stat(file)
		if err != nil {
			return nil, sdk.Invalid("%v", err)
		}
		fmt.Fprintln(&stamps, file, info.Size(), info.ModTime().UnixNano())
	}
	fingerprint := corpus.Digest(stamps.String())
	return func(ctx context.Context) (Crawled, error) {
		old, err := corpus.FindSource(ctx, c.Host, path)
		if err != nil || old.Fingerprint == fingerprint && !c.refresh {
			return Crawled{path, old.Paragraphs, "unchanged"}, err
		}
		c.Progress("reading " + path)
		w := corpus.NewWriter(c.Host)
		for _, file := range files {
			if err := crawler.ReadFile(ctx, file, func(p crawler.Paragraph) error { return w.Add(ctx, corpus.Tokenize(p)) }); err != nil {
				return Crawled{}, sdk.Invalid("%v", err)
			}
		}
		return c.finish(ctx, w, path, fingerprint)
	}, nil
}

// finish makes what was written the whole of a source.
func (c crawl) finish(ctx context.Context, w *corpus.Writer, name, fingerprint string) (Crawled, error) {
	if w.Paragraphs == 0 {
		return Crawled{}, sdk.Invalid("%s has no text", name)
	}
	if err := w.Flush(ctx); err != nil {
		return Crawled{}, err
	}
	source := corpus.Source{Name: name, Fingerprint: fingerprint, Segments: w.Segments, Paragraphs: w.Paragraphs}
	return Crawled{name, w.Paragraphs, "added"}, corpus.PutSource(ctx, c.Host, source)
}
