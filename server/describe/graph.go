package describe

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/ontology"
)

// Graph is the whole content of one named graph. With no quads it stands for the graph's removal.
type Graph struct {
	Name  rdf.Term
	Quads []rdf.Quad
}

// say adds a subject's predicates and objects, given in turn, and leaves out those with no object.
func (g *Graph) say(subject rdf.Term, pairs ...rdf.Term) {
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			g.Quads = append(g.Quads, rdf.Quad{S: subject, P: pairs[i], O: pairs[i+1], G: g.Name})
		}
	}
}

// part names the nth thing of a sort that belongs to a node.
func part(of rdf.Term, sort string, n int) rdf.Term {
	return rdf.IRI(of.Value() + "/" + sort + "/" + strconv.Itoa(n))
}

// The helpers below give no term for a missing value.

func text(s string) rdf.Term {
	if s == "" {
		return ""
	}
	return rdf.Text(strings.ToValidUTF8(s, "\uFFFD"))
}

func iri(s string) rdf.Term {
	if s == "" {
		return ""
	}
	return rdf.IRI(s)
}

func number(v *float64) rdf.Term {
	if v == nil {
		return ""
	}
	return rdf.Double(*v)
}

func instant(ns int64) rdf.Term {
	if ns == math.MinInt64 || ns == math.MaxInt64 {
		return ""
	}
	return rdf.DateTime(time.Unix(0, ns).UTC())
}

func property(name string) rdf.Term {
	p, _ := ontology.LookupProperty(name)
	return iri(p.IRI)
}

func kind(name string) rdf.Term {
	if name == "" {
		return ""
	}
	return iri(ontology.KindIRI(name))
}

func unit(spelling string) rdf.Term {
	if spelling == "" {
		return ""
	}
	u, _ := ontology.LookupUnit(spelling)
	return iri(u.IRI)
}

// Round keeps the four digits of an estimate that mean something.
func Round(v float64) float64 {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 4, 64), 64)
	return v
}

func estimate(v float64) rdf.Term { return rdf.Double(Round(v)) }
