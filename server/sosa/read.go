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

// Source is the observations in a graph, as a source of readings.
type Source struct {
	// Graph holds them. Those that were already whole in Before, which may be nil, are left out.
	Graph, Before *store.Snapshot
	// Skip, if set, picks sensors whose observations are to be left out.
	Skip func(sensor string) bool
	// Properties is filled by Read: for each column, the known property that its observations state, or "".
	Properties []string
}

// Any reports whether the graph may have observations that Before does not.
func (src *Source) Any() bool {
	count := func(s *store.Snapshot) (n int) {
		if s != nil {
			g := newGraph(s)
			for _, p := range slices.Concat(g.simpleResult, g.result, g.numericValue, g.madeBy, g.made, g.resultTime, g.phenomenonTime) {
				n += s.Count(store.Quad{store.P: p})
			}
		}
		return n
	}
	g := newGraph(src.Graph)
	return len(g.simpleResult)+len(g.result) > 0 && count(src.Graph) != count(src.Before)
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
	g, summary := newGraph(src.Graph), &input.Summary{Format: "SOSA"}
	resolver, _ := stamp.NewResolver("", func(sentence string) { summary.Assumptions = append(summary.Assumptions, sentence) })
	held := func(store.ID) bool { return false }
	if src.Before != nil {
		before := newGraph(src.Before)
		held = func(observation store.ID) bool {
			id, ok := before.Lookup(g.Term(observation))
			return ok && before.read(id, new(reading)) == ""
		}
	}
	var all []series
	columns := map[series]int{}
	times, values, lines := []int64{0}, []float64{0}, []int64{0}
	for observation := range g.observations {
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
		if r.sensor != 0 && src.Skip != nil && src.Skip(g.text(r.sensor)) || lacks == "" && held(observation) {
			continue
		}
		if lacks != "" {
			src.refuse(summary, g.Term(observation), lacks)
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

// refuse names an incomplete observation, but only when it first comes.
func (src *Source) refuse(summary *input.Summary, observation rdf.Term, lacks string) {
	if src.Before != nil {
		for range src.Before.Quads(rdf.Quad{S: observation}) {
			return
		}
	}
	if summary.Refused++; len(summary.Problems) < maxProblems {
		summary.Problems = append(summary.Problems, input.Problem{Message: fmt.Sprintf("observation %s %s", observation.Value(), lacks)})
	}
}

// observations yields everything that has a result, once.
func (g *graph) observations(yield func(store.ID) bool) {
	seen := make([]bool, g.IDs()+1)
	for _, predicate := range slices.Concat(g.simpleResult, g.result) {
		for q := range g.Match(store.Quad{store.P: predicate}) {
			if !seen[q[store.S]] && !yield(q[store.S]) {
				return
			}
			seen[q[store.S]] = true
		}
	}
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
		name := g.text(g.object(s.sensor, g.column))
		if name == "" {
			name = g.streamName(s, property, platform)
		}
		unit := unitSpelling(cmp.Or(s.unit, g.text(g.object(s.sensor, g.unitText))))
		summary.Columns = append(summary.Columns, input.Column{Station: station, Name: name, Unit: unit, Description: g.name(property)})
		stated := strings.TrimPrefix(g.text(property), "http://vocab.nerc.ac.uk/standard_name/")
		p, _ := ontology.LookupProperty(strings.Trim(strings.TrimPrefix(strings.TrimPrefix(stated, ontology.CF), ontology.SG), "/"))
		src.Properties = append(src.Properties, p.Name)
	}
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
