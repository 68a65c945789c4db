// Package crawler gathers text: snippets for a word from a search engine, the pages of a site, and local files.
// It contacts only the hosts that it is given, and does so politely.
package crawler

import (
	"io"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
)

// Paragraph is a run of plain text: a search snippet, or part of a page or file.
type Paragraph struct {
	// Title heads the page or entry, and URL is the web page that the text is from. Either may be empty.
	Title string `json:"title,omitempty"`
	URL   string `json:"url,omitempty"`
	Text  string `json:"text"`
}

func parseHTML(r io.Reader, contentType string) (*goquery.Document, error) {
	decoded, err := charset.NewReader(r, contentType)
	if err != nil {
		return nil, err
	}
	return goquery.NewDocumentFromReader(decoded)
}

// squeeze turns every run of white space into one space.
func squeeze(s string) string { return strings.Join(strings.Fields(s), " ") }

// htmlParagraphs emits a page's prose, one block element at a time. It removes the rest from doc.
func htmlParagraphs(doc *goquery.Document, url string, emit func(Paragraph) error) error {
	title := squeeze(doc.Find("h1").First().Text())
	if title == "" {
		title = squeeze(doc.Find("title").First().Text())
	}
	doc.Find("head, script, style, noscript, template, svg, nav, footer, select, button, [role=navigation], [hidden]").Remove()
	var blocks []string
	var block strings.Builder
	var walk func(*html.Node)
	walk = func(n *html.Node) {
		if n.Type == html.TextNode {
			block.WriteString(n.Data)
		} else if n.Data == "br" {
			block.WriteByte(' ')
		}
		ends := n.Type == html.ElementNode && !strings.Contains(inlineElements, " "+n.Data+" ")
		flush := func() {
			if ends {
				blocks = append(blocks, block.String())
				block.Reset()
			}
		}
		flush()
		for child := range n.ChildNodes() {
			walk(child)
		}
		flush()
	}
	walk(doc.Nodes[0])
	for _, text := range blocks {
		// Shorter blocks are labels and menu entries.
		if text = squeeze(text); strings.Count(text, " ") >= 2 {
			if err := emit(Paragraph{title, url, text}); err != nil {
				return err
			}
		}
	}
	return nil
}

const inlineElements = " a abbr b br cite code em font i img kbd mark q s small span strong sub sup time tt u var wbr "
