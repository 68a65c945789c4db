package crawler

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/PuerkitoBio/goquery"
)

// results are what one page of an engine's answer holds.
type results struct {
	snippets []Paragraph
	// end says that no page follows. If next is set, posting form to it gives the following page.
	end  bool
	next *url.URL
	form url.Values
}

var errUpstream = errors.New("the engine could not reach its own sources")

func (e Engine) parse(p *page) (results, error) {
	if bytes.HasPrefix(bytes.TrimSpace(p.body), []byte("{")) {
		return parseJSON(p)
	}
	var r results
	doc, err := parseHTML(bytes.NewReader(p.body), p.contentType)
	if err != nil {
		return r, ErrUnrecognized
	}
	for _, s := range doc.Find(e.Snippet).EachIter() {
		r.snippets = append(r.snippets, Paragraph{URL: link(p.url, nearestLink(s)), Text: squeeze(s.Text())})
	}
	if len(r.snippets) == 0 {
		if doc.Find(e.failed).Length() > 0 {
			return r, errUpstream
		}
		if doc.Find(e.Empty).Length() == 0 {
			return r, ErrUnrecognized
		}
	}
	if form := doc.Find(e.next).Last(); form.Length() > 0 {
		r.form = url.Values{}
		for _, input := range form.Find("input[name]").EachIter() {
			r.form.Add(input.AttrOr("name", ""), input.AttrOr("value", ""))
		}
		r.next, err = p.url.Parse(form.AttrOr("action", ""))
	}
	return r, err
}

// blankOrEchoes reports whether a page holds nothing, or shows word in its text or its search box.
func blankOrEchoes(p *page, word string) bool {
	if len(bytes.TrimSpace(p.body)) == 0 {
		return true
	}
	doc, err := parseHTML(bytes.NewReader(p.body), p.contentType)
	if err != nil {
		return false
	}
	// A challenge is often a script and nothing else, and carries the address that it stands in for.
	active := doc.Find("script, style, iframe, img, meta[http-equiv=refresh i]").Remove().Length() > 0
	shown := doc.Text()
	for _, box := range doc.Find("input:not([type=hidden i])").EachIter() {
		shown += " " + box.AttrOr("value", "")
	}
	shown = strings.ToLower(squeeze(shown))
	return shown == "" && !active || strings.Contains(shown, strings.ToLower(squeeze(word)))
}

// nearestLink finds the result that a snippet belongs to: the snippet itself, or the first link of what holds it.
func nearestLink(s *goquery.Selection) string {
	if href, ok := s.Attr("href"); ok {
		return href
	}
	for range 3 {
		s = s.Parent()
		if href, ok := s.Find("a[href]").Attr("href"); ok {
			return href
		}
	}
	return ""
}

// link makes a result's address absolute, or empty if it is no web page.
func link(base *url.URL, href string) string {
	u, err := base.Parse(href)
	if err == nil && u.Query().Has("uddg") { // DuckDuckGo's redirector
		u, err = url.Parse(u.Query().Get("uddg"))
	}
	if href == "" || err != nil || !isWeb(u) {
		return ""
	}
	return public(u)
}

// parseJSON reads the answers of searx, MediaWiki and YaCy, whose fields do not clash.
func parseJSON(p *page) (results, error) {
	type item struct {
		URL, Link, Content, Snippet, Description string
		PageID                                   int
	}
	var answer struct {
		Results      []item
		Unresponsive []any `json:"unresponsive_engines"`
		Query        json.RawMessage
		Continue     any
		Error        struct{ Info string }
		Channels     []struct{ Items []item }
	}
	var wiki struct{ Search []item }
	var r results
	if json.Unmarshal(p.body, &answer) != nil {
		return r, ErrUnrecognized
	}
	items := answer.Results
	switch {
	case answer.Error.Info != "":
		return r, fmt.Errorf("the engine says: %.200s", answer.Error.Info)
	case len(items) == 0 && len(answer.Unresponsive) > 0:
		return r, errUpstream
	case len(answer.Channels) > 0:
		items = answer.Channels[0].Items
	case json.Unmarshal(answer.Query, &wiki) == nil:
		items, r.end = wiki.Search, answer.Continue == nil
	}
	usable := len(items) == 0
	for _, it := range items {
		if it.PageID != 0 {
			it.Link = "index.php?curid=" + strconv.Itoa(it.PageID)
		}
		doc, err := goquery.NewDocumentFromReader(strings.NewReader(cmp.Or(it.Content, it.Snippet, it.Description)))
		if err != nil {
			return r, err
		}
		s := Paragraph{URL: link(p.url, cmp.Or(it.URL, it.Link)), Text: squeeze(doc.Text())}
		r.snippets, usable = append(r.snippets, s), usable || s.Text != ""
	}
	if items == nil || !usable {
		return r, ErrUnrecognized
	}
	return r, nil
}
