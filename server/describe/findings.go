package describe

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/ontology"
	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/server/archive"
	"github.com/sensegraph/sensegraph/server/results"
)

// The graph holds the first few of these; the API has them all.
const (
	verdictCandidates  = 5
	analyzerCandidates = 3
	maxPeriods         = 100
)

// Findings states what one analyzer found. The graph's own IRI is the node that carries its provenance.
func (b Base) Findings(analyzer, id string, run *results.Run, found *sdk.Findings) Graph {
	g := Graph{Name: FindingsGraph(analyzer, id)}
	stream := rdf.IRI(b.Stream(id))
	g.say(stream, sg("findings"), g.Name)
	g.say(g.Name, rdf.Type, sg("Findings"), prov("wasAttributedTo"), rdf.IRI(Analyzer(analyzer)),
		sg("version"), text(run.Version), sg("note"), text(run.Note))
	g.provenance(stream, run.Found, run.Extent)
	g.candidates(g.Name, found.Candidates, analyzerCandidates)
	for i, p := range found.Periods[:min(len(found.Periods), maxPeriods)] {
		period := part(g.Name, "period", i+1)
		g.say(stream, sg("flaggedPeriod"), period)
		g.say(period, sg("start"), instant(p.From), sg("end"), instant(p.To), sg("flag"), text(p.Kind), sg("reason"), text(p.Reason))
	}
	node := func(name string) rdf.Term {
		if name == "" {
			return stream
		}
		if strings.HasPrefix(name, "_:") {
			sum := sha256.Sum256([]byte(string(g.Name) + name))
			return rdf.Blank("f" + hex.EncodeToString(sum[:10]))
		}
		return rdf.IRI(name)
	}
	for _, t := range found.Triples {
		object := rdf.Literal(t.Object.Value, t.Object.Datatype)
		if t.Object.Node != "" {
			object = node(t.Object.Node)
		}
		g.say(node(t.Subject), rdf.IRI(t.Predicate), object)
	}
	return g
}

// Verdict states the host's judgement. Where a person has labelled the stream, it states no property or kind.
func (b Base) Verdict(st *archive.Stream, v *results.Verdict) Graph {
	g := Graph{Name: VerdictGraph(st.ID)}
	if v.Evidence == 0 {
		return g
	}
	stream := rdf.IRI(b.Stream(st.ID))
	g.say(stream, sg("verdict"), g.Name)
	g.say(g.Name, rdf.Type, sg("Verdict"))
	g.provenance(stream, v.At, v.Extent)
	g.candidates(stream, v.Candidates, verdictCandidates)
	if st.Label == "" {
		g.observes(b, st.ID, v.Property, v.Kind)
	}
	if st.Unit == "" && (st.Label == "" || st.Label == v.Property) {
		g.say(stream, sg("inferredUnit"), unit(v.Unit))
	}
	return g
}

func (g *Graph) provenance(stream rdf.Term, at int64, e results.Extent) {
	g.say(g.Name, prov("wasDerivedFrom"), stream, prov("generatedAtTime"), instant(at-at%1e9),
		sg("readingsUsed"), rdf.Integer(e.Readings), sg("daysUsed"), estimate(e.Days()))
}

func (g *Graph) candidates(of rdf.Term, all []sdk.Candidate, most int) {
	for i, c := range all[:min(len(all), most)] {
		candidate := part(of, "candidate", i+1)
		g.say(of, sg("candidate"), candidate)
		g.say(candidate, sg("property"), property(c.Property), sg("confidence"), estimate(c.Confidence), sg("rank"), rdf.Integer(int64(i+1)))
		for _, reason := range c.Reasons {
			g.say(candidate, sg("reason"), text(reason))
		}
	}
}

// SimilarTo links a similarity to the stream that was found.
const SimilarTo rdf.Term = "<" + ontology.Sim + "object>"

// Neighbour is a stream that resembles another. Weight runs from 0 to 1, and higher is closer.
type Neighbour struct {
	ID               string
	Distance, Weight float64
}

// Similar states a stream's nearest neighbours by one method.
func (b Base) Similar(method, id string, nearest []Neighbour) Graph {
	g := Graph{Name: SimilarGraph(method, id)}
	stream := rdf.IRI(b.Stream(id))
	for i, n := range nearest {
		g.say(part(stream, "similar/"+method, i+1), rdf.Type, sim("Similarity"), sim("method"), rdf.IRI(Method(method)),
			sim("subject"), stream, SimilarTo, rdf.IRI(b.Stream(n.ID)),
			sim("distance"), estimate(n.Distance), sim("weight"), rdf.Double(n.Weight))
	}
	return g
}
