package dpwc

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/sensegraph/sensegraph/ontology"
	"github.com/sensegraph/sensegraph/plugins/dpwc/embedding"
	"github.com/sensegraph/sensegraph/plugins/dpwc/names"
	"github.com/sensegraph/sensegraph/plugins/sdk"
)

const (
	vectorLength = 64
	// maxTerms of a stream's terms go into the graph.
	maxTerms = 6
)

// Report is what the analyzer says of a stream besides its candidates.
type Report struct {
	// Terms are the plain English words of its name and tags.
	Terms []string `json:"terms"`
	// Note says why unknown words could not be searched for.
	Note string `json:"note,omitempty"`
}

// Analyze implements [sdk.Analyzer]. It needs no readings.
func (a *analyzer) Analyze(ctx context.Context, req *sdk.Request) (*sdk.Findings, error) {
	s := req.Stream
	out := Report{Terms: append([]string{}, names.Terms(s.Name)...)}
	found := &sdk.Findings{Candidates: candidates(s, out.Terms)}
	for _, tag := range s.Tags {
		for _, term := range tagTerms(tag) {
			if !slices.Contains(out.Terms, term) {
				out.Terms = append(out.Terms, term)
			}
		}
	}
	found.Vector = streamVector(found.Candidates, out.Terms)
	if !req.IdentifyOnly && len(out.Terms) > 0 {
		l, err := a.lookup(ctx, req.Host)
		if err != nil {
			return nil, err
		}
		terms := out.Terms[:min(len(out.Terms), maxTerms)]
		// An engine that is down must not cost the stream its other findings.
		if err := a.searchUnknown(ctx, l, req.Settings, terms); err != nil {
			out.Note = err.Error()
		}
		if found.Triples, err = l.triples(ctx, terms); err != nil {
			return nil, err
		}
	}
	var err error
	found.Report, err = json.Marshal(out)
	return found, err
}

// tagTerms keeps a tag that is an English word as it is: "garden" says more than the "outdoor" it means in a name.
func tagTerms(tag string) []string {
	terms := names.Terms(tag)
	if word := canonical(tag); len(word) > 3 && embedding.Builtin().Vector(word) != nil {
		terms = append([]string{word}, terms...)
	}
	return terms
}

func candidates(s sdk.Stream, terms []string) []sdk.Candidate {
	reason := "suggested by the unit or description"
	if len(terms) > 0 {
		reason = fmt.Sprintf("the name reads as %.100q", strings.Join(terms, " "))
	}
	var out []sdk.Candidate
	for _, p := range names.Propose(s.Name, s.Unit, s.Description) {
		out = append(out, sdk.Candidate{Property: p.Property, Confidence: p.Confidence, Reasons: []string{reason}})
	}
	return out
}

// streamVector is a unit vector that is close for streams whose names stand for the same property, kind or words.
// It uses only the built-in model, so that stored vectors stay comparable after a crawl. It is nil if nothing is known.
func streamVector(candidates []sdk.Candidate, terms []string) []float32 {
	const kindWeight, termWeight = .5, .6
	sum := embedding.NewVector()
	for _, c := range candidates {
		p, _ := ontology.LookupProperty(c.Property)
		sum.Add(c.Confidence, direction(p.Name))
		if p.Kind != "" {
			sum.Add(c.Confidence*kindWeight, direction(p.Kind))
		}
	}
	for _, term := range terms {
		v := embedding.Builtin().Vector(term)
		if v == nil {
			v = direction(term)
		}
		sum.Add(termWeight/float64(len(terms)), v)
	}
	// The dimensions are uncorrelated, so folding them keeps angles about as well as a random projection would.
	folded := sum[:vectorLength]
	for rest := range slices.Chunk(sum[vectorLength:], vectorLength) {
		folded.Add(1, rest)
	}
	if folded.Dot(folded) == 0 {
		return nil
	}
	return folded.Normalize()
}

// direction is a fixed, arbitrary unit vector for a key.
func direction(key string) embedding.Vector {
	hash := fnv.New64a()
	hash.Write([]byte(key))
	bits := rand.NewPCG(hash.Sum64(), 0).Uint64()
	v := embedding.NewVector()
	for i := range vectorLength {
		v[i] = float32(bits>>i&1) - .5
	}
	return v.Normalize()
}
