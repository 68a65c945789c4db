package dpwc

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/sensegraph/sensegraph/ontology"
	"github.com/sensegraph/sensegraph/plugins/dpwc/cluster"
	"github.com/sensegraph/sensegraph/plugins/dpwc/corpus"
	"github.com/sensegraph/sensegraph/plugins/sdk"
)

// A term is shared by every stream that has it, so its triples are kept few.
const (
	relatedPerTerm  = 2
	pagesPerTerm    = 3
	wordsInCategory = 4
	maxRemembered   = 10_000
)

func termIRI(word string) string { return "urn:sensegraph:term:" + url.QueryEscape(word) }

// description is what the graph says of one term.
type description struct {
	triples []sdk.Triple
	// similarity ties the term to its nearest. Only a stream's first term states it.
	similarity []sdk.Triple
}

// triples ties a stream to its terms and describes them.
func (l lookup) triples(ctx context.Context, terms []string) ([]sdk.Triple, error) {
	var triples []sdk.Triple
	for i, term := range terms {
		d, err := l.describe(ctx, term)
		if err != nil {
			return nil, err
		}
		triples = append(triples, sdk.Triple{Predicate: ontology.SG + "term", Object: sdk.Node(termIRI(term))})
		triples = append(triples, d.triples...)
		if i == 0 {
			triples = append(triples, d.similarity...)
		}
	}
	return triples, nil
}

// describe remembers its answers, since a network's streams share a few dozen words.
func (l lookup) describe(ctx context.Context, term string) (description, error) {
	snippets, err := corpus.Snippets(ctx, l.host, term)
	if err != nil {
		return description{}, err
	}
	key := fmt.Sprint(term, " ", corpus.Digest(fmt.Sprint(snippets)))
	l.mu.Lock()
	d, ok := l.described[key]
	l.mu.Unlock()
	if ok {
		return d, nil
	}
	if d, err = l.newDescription(ctx, term); err != nil {
		return d, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.described) >= maxRemembered {
		clear(l.described)
	}
	l.described[key] = d
	return d, nil
}

func (l lookup) newDescription(ctx context.Context, term string) (description, error) {
	var d description
	iri := termIRI(term)
	add := func(subject, predicate string, object sdk.Object) {
		d.triples = append(d.triples, sdk.Triple{Subject: subject, Predicate: predicate, Object: object})
	}
	add(iri, ontology.SKOS+"prefLabel", sdk.Text(term))
	pages, err := l.pages(ctx, term)
	if err != nil {
		return d, err
	}
	for _, page := range pages {
		add(iri, ontology.Prov+"wasDerivedFrom", sdk.Node(page))
	}
	s, err := l.sketch(ctx, term)
	if err != nil || len(s.near) == 0 {
		return d, err
	}
	for _, near := range s.near[:min(len(s.near), relatedPerTerm)] {
		add(iri, ontology.SKOS+"related", sdk.Node(termIRI(near.Word)))
	}
	categories, err := s.categories(cluster.KMeansSilhouette, 1)
	if err != nil {
		return d, err
	}
	for i, c := range categories[:min(len(categories), 2)] {
		var words []string
		for _, w := range c.Words[:min(len(c.Words), wordsInCategory)] {
			words = append(words, w.Word)
		}
		node := fmt.Sprintf("%s/category/%d", iri, i+1)
		add(iri, ontology.SG+"category", sdk.Node(node))
		add(node, ontology.RDFS+"label", sdk.Text(strings.Join(words, ", ")))
		add(node, ontology.SG+"affinity", sdk.Number(round(c.Affinity)))
	}
	d.similarity = similarityTriples(term, s.near[0].Word, s.near[0].Weight)
	return d, nil
}

func similarityTriples(term, other string, weight float64) []sdk.Triple {
	node := termIRI(term) + "/similar/" + url.QueryEscape(other)
	return []sdk.Triple{
		{Subject: node, Predicate: ontology.RDF + "type", Object: sdk.Node(ontology.Sim + "Similarity")},
		{Subject: node, Predicate: ontology.Sim + "subject", Object: sdk.Node(termIRI(term))},
		{Subject: node, Predicate: ontology.Sim + "object", Object: sdk.Node(termIRI(other))},
		{Subject: node, Predicate: ontology.Sim + "method", Object: sdk.Node(ontology.SG + "wordVectors")},
		{Subject: node, Predicate: ontology.Sim + "weight", Object: sdk.Number(weight)},
		{Subject: node, Predicate: ontology.Sim + "distance", Object: sdk.Number(round(1 - weight))},
	}
}

// pages gives the first few web pages that a term's snippets came from.
func (l lookup) pages(ctx context.Context, term string) ([]string, error) {
	snippets, err := l.snippets(ctx, term)
	var pages []string
	for _, s := range snippets {
		// A page's address may hold characters, such as | in its query, that no IRI can.
		page := escapeIRI(s.URL)
		if page != "" && len(page) <= maxPageURL && len(pages) < pagesPerTerm && !slices.Contains(pages, page) {
			pages = append(pages, page)
		}
	}
	return pages, err
}

const maxPageURL = 1000

func escapeIRI(address string) string {
	var out strings.Builder
	for _, c := range []byte(address) {
		if c <= ' ' || c >= 0x7f || strings.IndexByte("<>\"{}|\\^`", c) >= 0 {
			fmt.Fprintf(&out, "%%%02X", c)
		} else {
			out.WriteByte(c)
		}
	}
	return out.String()
}
