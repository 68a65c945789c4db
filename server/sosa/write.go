// Package sosa turns readings into SOSA observations, and the observations in a graph into readings.
package sosa

import (
	"net/url"
	"strconv"
	"time"

	"github.com/sensegraph/sensegraph/graph/formats"
	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/ontology"
	"github.com/sensegraph/sensegraph/server/export"
)

// QUDT is the namespace of quantity values.
const QUDT = "http://qudt.org/schema/qudt/"

// Stream is a series with what the graph knows of it.
type Stream struct {
	export.Series
	// IRI, Sensor and Platform are IRIs. Property is empty unless it is known for sure.
	IRI, Sensor, Platform          string
	Property                       ontology.Property
	Latitude, Longitude, Elevation *float64
}

// Prefixes are those worth declaring for observations.
func Prefixes() map[string]string {
	prefixes := ontology.Prefixes()
	prefixes["qudt"] = QUDT
	return prefixes
}

func term(name string) rdf.Term { return rdf.IRI(ontology.SOSA + name) }

// optional is an IRI, or no term at all.
func optional(iri string) rdf.Term {
	if iri == "" {
		return ""
	}
	return rdf.IRI(iri)
}

// sayer writes triples until the first error.
type sayer struct {
	formats.Writer
	err error
}

// say takes predicates and objects in turn, and leaves out those with no object.
func (s *sayer) say(subject rdf.Term, pairs ...rdf.Term) {
	for i := 0; i < len(pairs) && s.err == nil; i += 2 {
		if pairs[i+1] != "" {
			s.err = s.Write(rdf.Quad{S: subject, P: pairs[i], O: pairs[i+1]})
		}
	}
}

// Write describes a stream's sensor and platform, and then each reading as an observation.
func Write(w formats.Writer, s Stream, zone *time.Location) error {
	out := &sayer{Writer: w}
	prefix, column := s.IRI+"/observation/", s.Column
	if s.Note != "" { // derived values are not what the sensor itself gave
		derived := "/" + url.PathEscape(s.Note)
		prefix, s.Sensor, column = s.IRI+derived+"/observation/", s.Sensor+derived, column+" ("+s.Note+")"
	}
	sensor, platform, label := rdf.IRI(s.Sensor), rdf.IRI(s.Platform), rdf.IRI(ontology.RDFS+"label")
	out.say(platform, rdf.Type, term("Platform"), label, rdf.Text(s.Station), term("hosts"), sensor)
	for i, coordinate := range []*float64{s.Latitude, s.Longitude, s.Elevation} {
		if coordinate != nil {
			out.say(platform, rdf.IRI(ontology.Geo+coordinates[i]), rdf.Double(*coordinate))
		}
	}
	property, feature := optional(s.Property.IRI), optional(ontology.FeatureIRI(s.Property.Feature))
	out.say(sensor, rdf.Type, term("Sensor"), rdf.IRI(ontology.SG+"column"), rdf.Text(column), term("observes"), property)
	var unit rdf.Term
	if s.Unit != "" {
		info, _ := ontology.LookupUnit(s.Unit)
		unit = optional(info.IRI)
		out.say(sensor, rdf.IRI(ontology.SG+"unitText"), rdf.Text(s.Unit))
	}
	observation, madeBy, observed, of := term("Observation"), term("madeBySensor"), term("observedProperty"), term("hasFeatureOfInterest")
	resultTime, simpleResult, hasResult := term("resultTime"), term("hasSimpleResult"), term("hasResult")
	quantity, numericValue, hasUnit := rdf.IRI(QUDT+"QuantityValue"), rdf.IRI(QUDT+"numericValue"), rdf.IRI(QUDT+"unit")
	err := s.Readings(func(times []int64, values []float64) error {
		for i, t := range times {
			iri, value := prefix+strconv.FormatInt(t, 10), rdf.Double(values[i])
			at := rdf.Literal(string(export.AppendTime(nil, t, zone)), ontology.XSD+"dateTime")
			out.say(rdf.IRI(iri), rdf.Type, observation, madeBy, sensor, observed, property, of, feature, resultTime, at, simpleResult, value)
			if unit != "" {
				result := rdf.IRI(iri + "/result")
				out.say(rdf.IRI(iri), hasResult, result)
				out.say(result, rdf.Type, quantity, numericValue, value, hasUnit, unit)
			}
		}
		return out.err
	})
	if err != nil {
		return err
	}
	return out.err
}

// coordinates are the local names of latitude, longitude and elevation.
var coordinates = [...]string{"lat", "long", "alt"}
