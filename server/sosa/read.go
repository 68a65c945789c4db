package sosa

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/graph/store"
	"github.com/sensegraph/sensegraph/ontology"
	"github.com/sensegraph/sensegraph/server/input"
	"github.com/sensegraph/sensegraph/server/input/number"
	"github.com/sensegraph/sensegraph/server/input/stamp"
)

const maxProblems = 20

// Source is some observations in a graph, as a source of readings.
type Source struct {
	graph        *graph
	observations []store.ID
	// Properties is filled by Read: by column name, the known property that the observations state.
	Properties map[string]string
}

// Find picks the observations that an import has spoken of, or returns nil if there are none. subjects visits the
// import's subjects for a predicate. What else is known of them may have come earlier.
// Those of a sensor that skip picks are left out.
func Find(s *store.Snapshot, subjects func(predicate rdf.Term, visit func(rdf.Term)), skip func(sensor string) bool) *Source {
	g := newGraph(s)
	var found []store.ID
	for _, predicate := range slices.Concat(g.simpleResult, g.result, g.resultTime, g.madeBy) {
		subjects(g.Term(predicate), func(subject rdf.Term) {
			if id, ok := g.Lookup(subject); ok {
				found = append(found, id)
			}
		})
	}
	slices.Sort(found)
	others := g.ids(ontology.SOSA+"Actuation", ontology.SOSA+"Sampling")
	found = slices.DeleteFunc(slices.Compact(found), func(id store.ID) bool {
		// Actuations and samplings have results too. Streams and collections have a sensor, but no result.
		if slices.ContainsFunc(others, func(class store.ID) bool { return g.Has(store.Quad{store.S: id, store.O: class}) }) {
			return true
		}
		return g.object(id, g.simpleResult) == 0 && g.object(id, g.result) == 0 || skip(g.text(g.object(id, g.madeBy)))
	})
	if len(found) == 0 {
		return nil
	}
	return &Source{graph: g, observations: found, Properties: map[string]string{}}
}

// series is what one stream's observations have in common.
type series struct {
	sensor, property, feature store.ID
	unit                      string
}

type reading struct {
	series
	at    stamp.Stamp
	value float64
}

// read returns what an observation lacks, or "".
func (g *graph) read(observation store.ID, r *reading) (lacks string) {
	if r.sensor = g.shared(observation, g.madeBy); r.sensor == 0 {
		r.sensor = g.subject(g.made, observation)
	}
	r.property, r.feature = g.shared(observation, g.property), g.shared(observation, g.feature)
	var numeric bool
	r.value, r.unit, numeric = g.valueOf(observation)
	switch text, timed := g.timeOf(observation, &r.at); {
	case !numeric:
		return "has no number as its result"
	case r.sensor == 0:
		return "has no sosa:madeBySensor"
	case text == "":
		return "has no sosa:resultTime"
	case !timed:
		return fmt.Sprintf("has the time %.60q, which cannot be read", text)
	}
	return ""
}

// Read hands the readings to sink. A sensor's platform is its station; with none, the sensor itself is.
func (src *Source) Read(ctx context.Context, sink input.Sink) (*input.Summary, error) {
	g, summary := src.graph, &input.Summary{Format: "SOSA"}
	resolver, _ := stamp.NewResolver("", func(sentence string) { summary.Assumptions = append(summary.Assumptions, sentence) })
	var all []series
	columns := map[series]int{}
	times, values, lines := []int64{0}, []float64{0}, []int64{0}
	for _, observation := range src.observations {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		var r reading
		lacks := g.read(observation, &r)
		if lacks == "" {
			var err error
			if times[0], err = resolver.Instant(&r.at, new(stamp.Sequence)); err != nil {
				lacks = "has a time that " + err.Error()
			}
		}
		if lacks != "" {
			if summary.Refused++; len(summary.Problems) < maxProblems {
				summary.Problems = append(summary.Problems, input.Problem{Message: fmt.Sprintf("observation %s %s", g.text(observation), lacks)})
			}
			continue
		}
		column, known := columns[r.series]
		if !known {
			column, columns[r.series], all = len(all), len(all), append(all, r.series)
		}
		values[0] = r.value
		if err := sink.Append(column, times, values, lines); err != nil {
			return nil, err
		}
	}
	src.describe(g, all, summary)
	return summary, nil
}

// describe names the stations and streams.
func (src *Source) describe(g *graph, all []series, summary *input.Summary) {
	stations := map[store.ID]int{}
	for _, s := range all {
		platform := cmp.Or(g.object(s.sensor, g.hostedBy), g.subject(g.hosts, s.sensor), s.sensor)
		station, known := stations[platform]
		if !known {
			station, stations[platform] = len(stations), len(stations)
			summary.Stations = append(summary.Stations, g.station(platform))
		}
		property := cmp.Or(s.property, g.onlyProperty(s.sensor))
		// What another sensegraph exported may be its verdict, which is no person's word. It stays as the description.
		name := g.text(g.object(s.sensor, g.column))
		if name == "" {
			name = g.streamName(s, property, platform)
			src.noteProperty(name, g.text(property))
		}
		unit := unitSpelling(cmp.Or(s.unit, g.text(g.object(s.sensor, g.unitText))))
		summary.Columns = append(summary.Columns, input.Column{Station: station, Name: name, Unit: unit, Description: g.name(property)})
	}
}

// noteProperty keeps a CF name, in either of its namespaces, or one of ours. Namesakes that disagree get none.
func (src *Source) noteProperty(column, iri string) {
	var property ontology.Property
	for _, namespace := range []string{ontology.CF, ontology.SG, "http://vocab.nerc.ac.uk/standard_name/"} {
		if name, ok := strings.CutPrefix(iri, namespace); ok {
			property, _ = ontology.LookupProperty(strings.TrimSuffix(name, "/"))
		}
	}
	if earlier, seen := src.Properties[column]; seen && earlier != property.Name {
		property.Name = ""
	}
	src.Properties[column] = property.Name
}

// streamName must not depend on what else an import holds, or a later one would not find the stream again.
func (g *graph) streamName(s series, property, platform store.ID) string {
	name := cmp.Or(g.name(property), "result")
	if s.feature != 0 && g.name(s.feature) != "" {
		name += " of " + g.name(s.feature)
	}
	if platform != s.sensor { // sensors of one make share a label
		name += " by " + localName(g.text(s.sensor))
	}
	return name
}

// onlyProperty is what a sensor observes, if that is one thing.
func (g *graph) onlyProperty(sensor store.ID) store.ID {
	property := g.object(sensor, g.observes)
	if property != 0 {
		for q := range g.Match(store.Quad{store.S: sensor, store.P: g.observes[0]}) {
			if q[store.O] != property {
				return 0
			}
		}
	}
	return property
}

func (g *graph) station(platform store.ID) input.Station {
	station := input.Station{ID: g.text(platform), Name: g.name(platform)}
	for i, into := range []**float64{&station.Latitude, &station.Longitude, &station.Elevation} {
		if value, ok := number.Plain([]byte(g.text(g.object(platform, g.ids(ontology.Geo+coordinates[i])))), '.'); ok {
			*into = &value
		}
	}
	return station
}
