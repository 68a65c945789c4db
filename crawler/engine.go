package crawler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/andybalholm/cascadia"
)

// ErrUnrecognized means that a results page has neither results nor the engine's notice that there are none.
var ErrUnrecognized = errors.New("neither results nor a notice that there are none: the engine may be blocking the crawler, or its pages have changed")

// maxResultPages bounds the requests for one word.
const maxResultPages = 40

// Engine is a search engine.
type Engine struct {
	// Template is a results page's address. {word} is the query, {page} counts from 1 and {offset} from 0.
	Template string
	// Snippet selects each result's text. Empty selects the notice that there are no results.
	Snippet, Empty string
	// failed selects a notice that an empty page is the engine's own fault, and next the form that turns the page.
	failed, next string
}

// preset gives a known engine's page, relative to its address, and its selectors.
func preset(kind, address string) (Engine, bool) {
	switch kind {
	case "searx", "searxng":
		return Engine{
			Template: "search?q={word}&pageno={page}&language=en",
			Snippet:  "article.result p.content:not(.empty_element), p.result-content",
			Empty:    `p:contains("find any results"), p:contains("no results were found"), p:contains("no more results"), .alert:contains("find any results")`,
			failed:   `td.response-error, [role=alert]:contains("cannot retrieve results")`,
		}, true
	case "mediawiki":
		if strings.HasSuffix(address, "api.php") {
			return Engine{Template: "?action=query&list=search&format=json&srlimit=50&srsearch={word}&sroffset={offset}"}, true
		}
		return Engine{
			Template: "index.php?title=Special:Search&fulltext=1&limit=100&search={word}&offset={offset}",
			Snippet:  "li.mw-search-result .searchresult",
			Empty:    `.mw-search-nonefound, .searchresults:has(.mw-prevlink)`,
		}, true
	case "duckduckgo":
		return Engine{Template: "?q={word}", Snippet: "a.result__snippet", Empty: ".no-results", next: `.nav-link form:has(input[value=Next])`}, true
	case "yacy":
		return Engine{Template: "yacysearch.json?query={word}&startRecord={offset}&maximumRecords=50&nav=none"}, true
	case "kiwix":
		return Engine{Template: "search?pattern={word}&start={offset}&pageLength=50", Snippet: ".results li cite", Empty: `.header:contains("no result")`}, true
	case "omega":
		return Engine{Template: "?P={word}&TOPDOC={offset}&HITSPERPAGE=50", Snippet: "td > small:first-of-type", Empty: `body:contains("no documents match")`}, true
	}
	return Engine{}, false
}

// IsEngine reports whether source is meant for [ParseEngine] rather than as a site or a file.
func IsEngine(source string) bool {
	kind, _, found := strings.Cut(source, ":")
	_, known := preset(strings.ToLower(kind), "")
	return known && (found || strings.EqualFold(kind, "duckduckgo")) || strings.Contains(source, "{word}")
}

// ParseEngine reads "kind:address", where kind is searx, searxng, mediawiki, duckduckgo, yacy, kiwix or omega,
// or else a URL template. A template needs the snippet selector; for a known kind both selectors are optional.
// Its errors do not quote source, which may hold a password.
func ParseEngine(source, snippet, empty string) (Engine, error) {
	kind, address, _ := strings.Cut(source, ":")
	kind = strings.ToLower(kind)
	e, known := preset(kind, address)
	switch {
	case known:
		if kind == "duckduckgo" {
			address = cmp.Or(address, "https://html.duckduckgo.com/html/")
		}
		e.Template = joinTemplate(address, e.Template)
	case !strings.Contains(source, "{word}"):
		return e, errors.New("an engine is searx:URL, mediawiki:URL, duckduckgo, yacy:URL, kiwix:URL, omega:URL or a URL with {word} in it")
	case snippet == "":
		return e, errors.New("a URL with {word} in it needs a CSS selector for its snippets")
	default:
		e.Template = source
	}
	e.Snippet, e.Empty = cmp.Or(snippet, e.Snippet), cmp.Or(empty, e.Empty)
	for _, selector := range []string{snippet, empty} {
		if _, err := cascadia.Compile(selector); selector != "" && err != nil {
			return e, fmt.Errorf("selector %q: %w", selector, err)
		}
	}
	// Parsing the template as it stands also refuses a placeholder in the host, where a word would choose it.
	if u, err := url.Parse(e.Template); err != nil || !isWeb(u) {
		return e, errors.New("an engine needs an http or https address, with no placeholder in its host")
	}
	return e, nil
}

// joinTemplate puts a preset's page under an address, keeping any query that the address has.
func joinTemplate(address, template string) string {
	address, extra, _ := strings.Cut(address, "?")
	page, query, _ := strings.Cut(template, "?")
	if page != "" {
		address = strings.TrimSuffix(strings.TrimSuffix(address, "/"), "/"+page) + "/" + page
	}
	return address + "?" + strings.TrimSuffix(query+"&"+extra, "&")
}

func (e Engine) address(word string, page, offset int) (*url.URL, error) {
	escaped := strings.ReplaceAll(url.QueryEscape(word), "+", "%20")
	return url.Parse(strings.NewReplacer("{word}", escaped, "{page}", strconv.Itoa(page), "{offset}", strconv.Itoa(offset)).Replace(e.Template))
}

// Search pages through an engine's results for word until it has limit distinct snippets or there are no more.
// If any page fails, it returns only the error.
func (c *Client) Search(ctx context.Context, e Engine, word string, limit int) ([]Paragraph, error) {
	var snippets []Paragraph
	var last results
	seen, offset := map[string]bool{}, 0
	for number := 1; number <= maxResultPages && len(snippets) < limit; number++ {
		u, err := e.address(word, number, offset)
		if err != nil {
			return nil, err
		}
		p, err := c.fetch(ctx, cmp.Or(last.next, u), last.form)
		if err != nil {
			return nil, err
		}
		if last, err = e.parse(p); err != nil {
			if errors.Is(err, ErrUnrecognized) && number > 1 && e.Snippet != "" && e.Empty == "" {
				if err = c.confirmEnd(ctx, e, word, p); err == nil {
					break
				}
			}
			return nil, fmt.Errorf("%s: %w", place(p.url), err)
		}
		before := len(snippets)
		for _, s := range last.snippets {
			if key := strings.ToLower(s.Text); key != "" && !seen[key] {
				seen[key] = true
				snippets = append(snippets, s)
			}
		}
		offset += len(last.snippets)
		paged := last.next != nil || strings.Contains(e.Template, "{page}") || strings.Contains(e.Template, "{offset}")
		if len(snippets) == before || last.end || !paged {
			break
		}
	}
	return snippets[:min(len(snippets), limit)], nil
}

// confirmEnd tells a page past the last result from a blocked one, where no selector picks out the engine's notice.
// Such a page is blank or repeats the query, and the engine still serves the first page after it.
func (c *Client) confirmEnd(ctx context.Context, e Engine, word string, empty *page) error {
	if !blankOrEchoes(empty, word) {
		return fmt.Errorf("%w; if that page is the end of the results, give a selector for its notice", ErrUnrecognized)
	}
	u, err := e.address(word, 1, 0)
	if err != nil {
		return err
	}
	first, err := c.fetch(ctx, u, nil)
	if err == nil {
		_, err = e.parse(first)
	}
	return err
}
