// Package describe turns streams, findings, verdicts and similarities into triples.
package describe

import (
	"strings"

	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/ontology"
)

// DefaultBase starts the IRIs of stations and streams unless another base is set.
const DefaultBase = "urn:sensegraph:"

// Graph names do not follow the base, so that a new base replaces the old triples.
const graphs = "urn:sensegraph:graph/"

// Base starts the IRIs of stations, sensors and streams.
type Base string

// Stream is the IRI of a stream.
func (b Base) Stream(id string) string { return string(b) + "stream/" + id }

// Station is the IRI of a station.
func (b Base) Station(id string) string { return string(b) + "station/" + id }

// Sensor is the IRI of the sensor that makes a stream.
func (b Base) Sensor(stream string) string { return string(b) + "sensor/" + stream }

// StreamID is the inverse of Stream.
func (b Base) StreamID(iri string) (string, bool) {
	id, ok := strings.CutPrefix(iri, b.Stream(""))
	return id, ok && !strings.Contains(id, "/")
}

// StreamGraph holds what a stream's source and people have said of it.
func StreamGraph(id string) rdf.Term { return rdf.IRI(graphs + "stream/" + id) }

// VerdictGraph holds the host's judgement of a stream.
func VerdictGraph(id string) rdf.Term { return rdf.IRI(graphs + "verdict/" + id) }

// FindingsGraph holds one analyzer's findings for a stream.
func FindingsGraph(analyzer, id string) rdf.Term {
	return rdf.IRI(graphs + "findings/" + analyzer + "/" + id)
}

// SimilarGraph holds a stream's nearest neighbours by one method.
func SimilarGraph(method, id string) rdf.Term {
	return rdf.IRI(graphs + "similar/" + method + "/" + id)
}

// Method is the IRI of a similarity method.
func Method(name string) string { return ontology.SG + "method-" + name }

// Analyzer is the IRI of an analyzer.
func Analyzer(name string) string { return ontology.SG + "analyzer-" + name }

func sg(name string) rdf.Term   { return rdf.IRI(ontology.SG + name) }
func sosa(name string) rdf.Term { return rdf.IRI(ontology.SOSA + name) }
func sim(name string) rdf.Term  { return rdf.IRI(ontology.Sim + name) }
func prov(name string) rdf.Term { return rdf.IRI(ontology.Prov + name) }

const label rdf.Term = "<" + ontology.RDFS + "label>"
