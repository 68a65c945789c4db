package crawler

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"
)

// Walk is the state of a walk over a site. Keep it as JSON to resume later.
type Walk struct {
	// Queue holds the pages still to fetch, and Seen every page ever queued.
	Queue []Link          `json:"queue"`
	Seen  map[string]bool `json:"seen"`
	// Under is the path that pages must start with.
	Under   string `json:"under"`
	Pages   int    `json:"pages"`
	Skipped int    `json:"skipped"`
}

// Link is a page and how many links away from the start it is.
type Link struct {
	URL   string `json:"url"`
	Depth int    `json:"depth"`
	// Refused says that the host refused the page in an earlier run. A second refusal skips it.
	Refused bool `json:"refused,omitempty"`
}

// WalkOptions bound a walk and receive its text.
type WalkOptions struct {
	// Depth is how many links to follow from the start, and Pages how many pages to fetch in all.
	Depth, Pages int
	Emit         func(Paragraph) error
	// Checkpoint is called after each page, when the Walk accounts for exactly what was emitted.
	Checkpoint func() error
}

const (
	// maxFailures in a row mean that the site, not a page, is at fault.
	maxFailures = 5
	maxURL      = 2000
)

var errNotText = errors.New("not HTML or text")

// Walk fetches pages breadth first, from the client's address and within its folder. A zero w starts afresh.
// Pages that are missing, forbidden by robots.txt, too large or not text are skipped.
// Pages that fail stay in the queue and make it return an error, after the others are done.
func (c *Client) Walk(ctx context.Context, w *Walk, opt WalkOptions) error {
	if w.Seen == nil {
		start := c.Address()
		w.Queue, w.Seen = []Link{{URL: start}}, map[string]bool{start: true}
	}
	var failure error
	// The first failed links of the queue are left for another run.
	for failed, inRow := 0, 0; failed < len(w.Queue) && w.Pages+w.Skipped < opt.Pages; {
		next := w.Queue[failed]
		paragraphs, links, err := c.visit(ctx, w, next)
		switch skip := skippable(err) || next.Refused && errors.Is(err, errRefused); {
		case err == nil:
			w.Pages++
		case ctx.Err() != nil, next.Depth == 0, errors.Is(err, ErrBusy), !skip && inRow+1 == maxFailures:
			return err
		case skip:
			w.Skipped++
		default:
			w.Queue[failed].Refused = errors.Is(err, errRefused)
			failed, inRow = failed+1, inRow+1
			failure = fmt.Errorf("%d of the pages failed, the last with %w", failed, err)
			continue
		}
		w.Queue, inRow = slices.Delete(w.Queue, failed, failed+1), 0
		for _, address := range links {
			// A few times the page limit is all that could ever be fetched.
			if next.Depth < opt.Depth && !w.Seen[address] && len(w.Queue) < 4*opt.Pages {
				w.Seen[address] = true
				w.Queue = append(w.Queue, Link{URL: address, Depth: next.Depth + 1})
			}
		}
		for _, p := range paragraphs {
			if err := opt.Emit(p); err != nil {
				return err
			}
		}
		if err := opt.Checkpoint(); err != nil {
			return err
		}
	}
	return failure
}

func skippable(err error) bool {
	return slices.ContainsFunc([]error{errMissing, ErrDisallowed, ErrOtherHost, errRedirects, errTooLarge, errNotText},
		func(kind error) bool { return errors.Is(err, kind) })
}

// visit returns a page's text and its links within the site.
func (c *Client) visit(ctx context.Context, w *Walk, l Link) (paragraphs []Paragraph, links []string, err error) {
	u, err := url.Parse(l.URL)
	if err != nil {
		return nil, nil, err
	}
	p, err := c.fetch(ctx, u, nil)
	if err != nil {
		return nil, nil, err
	}
	address := public(p.url)
	if l.Depth == 0 {
		w.Under, _ = path.Split(p.url.Path)
	} else if address != l.URL && w.Seen[address] {
		return nil, nil, nil // another name for a page that is fetched under its own
	}
	w.Seen[address] = true
	collect := func(p Paragraph) error {
		paragraphs = append(paragraphs, p)
		return nil
	}
	switch kind := strings.ToLower(p.contentType); {
	case len(p.body) == 0:
		return nil, nil, nil
	case strings.HasPrefix(kind, "text/plain"):
		decoded, err := charset.NewReader(bytes.NewReader(p.body), p.contentType)
		if err == nil {
			err = textParagraphs(decoded, address, collect)
		}
		return paragraphs, nil, err
	case !strings.Contains(kind, "html"):
		return nil, nil, fmt.Errorf("%s: %w", address, errNotText)
	}
	doc, err := parseHTML(bytes.NewReader(p.body), p.contentType)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w: %w", address, errNotText, err)
	}
	rules := strings.ToLower(doc.Find(`meta[name="robots" i]`).AttrOr("content", ""))
	forbids := func(what string) bool {
		return !c.limits.IgnoreRobots && (strings.Contains(rules, what) || strings.TrimSpace(rules) == "none")
	}
	base, err := p.url.Parse(doc.Find("base[href]").AttrOr("href", ""))
	if err != nil {
		base = p.url
	}
	for _, a := range doc.Find("a[href]:not([rel~=nofollow])").EachIter() {
		to, err := base.Parse(strings.TrimSpace(a.AttrOr("href", "")))
		if err == nil && !forbids("nofollow") && c.named(to) && strings.HasPrefix(to.Path, w.Under) && mayBeText(to) {
			links = append(links, public(to))
		}
	}
	if forbids("noindex") {
		return nil, links, nil
	}
	err = htmlParagraphs(doc, address, collect)
	return paragraphs, links, err
}

// mayBeText spares the site requests for what is plainly no page.
func mayBeText(u *url.URL) bool {
	const binary = " .png .jpg .jpeg .gif .svg .webp .ico .pdf .zip .gz .bz2 .xz .tar .mp3 .mp4 .css .js .exe .iso .nc "
	return len(u.String()) <= maxURL && !strings.Contains(binary, " "+strings.ToLower(path.Ext(u.Path))+" ")
}
