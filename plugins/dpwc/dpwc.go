// Package dpwc is the analyzer that understands what people call their sensors.
package dpwc

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/sensegraph/sensegraph/ontology"
	"github.com/sensegraph/sensegraph/plugins/dpwc/names"
	"github.com/sensegraph/sensegraph/plugins/sdk"
)

// Plugin describes the analyzer.
func Plugin() sdk.Plugin {
	return sdk.Plugin{
		Name:        "dpwc",
		Version:     "1",
		Description: "Reads names, units and tags as words",
		Analyzer:    sdk.AnalyzerFunc(analyze),
	}
}

func analyze(_ context.Context, req *sdk.Request) (*sdk.Findings, error) {
	s := req.Stream
	terms := names.Terms(s.Name)
	found := &sdk.Findings{}
	for _, p := range names.Propose(s.Name, s.Unit, s.Description) {
		found.Candidates = append(found.Candidates, sdk.Candidate{Property: p.Property, Confidence: p.Confidence,
			Reasons: []string{fmt.Sprintf("the name reads as %q", strings.Join(terms, " "))}})
	}
	for _, tag := range s.Tags {
		terms = append(terms, names.Terms(tag)...)
	}
	vector := make([]float32, 64)
	add := func(key string, weight float64) {
		h := fnv.New64a()
		h.Write([]byte(key))
		bits := rand.NewPCG(h.Sum64(), 1).Uint64()
		for i := range vector {
			vector[i] += float32(weight) * (float32(bits>>i&1)*2 - 1)
		}
	}
	for _, c := range found.Candidates {
		p, _ := ontology.LookupProperty(c.Property)
		add(p.Name, c.Confidence)
		add(p.Kind, c.Confidence/2)
	}
	for _, term := range terms {
		add(term, .2)
	}
	var sum float64
	for _, v := range vector {
		sum += float64(v * v)
	}
	if sum > 0 {
		for i := range vector {
			vector[i] /= float32(math.Sqrt(sum))
		}
		found.Vector = vector
	}
	var err error
	found.Report, err = json.Marshal(map[string]any{"terms": slices.Concat([]string{}, terms)})
	return found, err
}
