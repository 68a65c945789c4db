package describe

import (
	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/ontology"
	"github.com/sensegraph/sensegraph/server/archive"
)

// Describe states what a stream's source and people have said of it, with its sensor and station.
func (b Base) Describe(st *archive.Stream, at *archive.Station) Graph {
	g := Graph{Name: StreamGraph(st.ID)}
	stream, sensor, station := rdf.IRI(b.Stream(st.ID)), rdf.IRI(b.Sensor(st.ID)), rdf.IRI(b.Station(at.ID))
	g.say(station, rdf.Type, sosa("Platform"), label, text(at.Name), sosa("hosts"), sensor,
		rdf.IRI(ontology.Geo+"lat"), number(at.Latitude),
		rdf.IRI(ontology.Geo+"long"), number(at.Longitude),
		rdf.IRI(ontology.Geo+"alt"), number(at.Elevation))
	g.say(sensor, rdf.Type, sosa("Sensor"), label, text(at.Name+"/"+st.Name+" sensor"), sosa("isHostedBy"), station)
	g.say(stream, rdf.Type, sg("Stream"), label, text(at.Name+"/"+st.Name), sosa("madeBySensor"), sensor,
		sg("column"), text(st.Name), sg("file"), text(st.File), rdf.IRI(ontology.RDFS+"comment"), text(st.Description),
		sg("unitText"), text(st.Unit), sg("unit"), unit(st.Unit), sg("readings"), rdf.Integer(st.Points))
	if st.Points > 0 {
		g.say(stream, sg("start"), instant(st.First.Time), sg("end"), instant(st.Last.Time))
	}
	if p, ok := ontology.LookupProperty(st.Label); ok {
		g.observes(b, st.ID, p.Name, p.Kind)
		g.say(stream, sg("labelledAs"), rdf.IRI(p.IRI))
	}
	for _, tag := range st.Tags {
		g.say(stream, sg("tag"), text(tag))
	}
	for _, id := range st.Upstream {
		g.say(stream, sg("upstream"), rdf.IRI(b.Stream(id)))
	}
	for _, id := range st.Merged {
		g.say(stream, prov("wasDerivedFrom"), rdf.IRI(b.Stream(id)))
	}
	for _, m := range st.Masks {
		mask := rdf.IRI(stream.Value() + "/mask/" + m.ID)
		g.say(stream, sg("mask"), mask)
		g.say(mask, rdf.Type, sg("Mask"), sg("start"), instant(m.From), sg("end"), instant(m.To),
			sg("value"), number(m.Value), sg("reason"), text(m.Reason), prov("generatedAtTime"), rdf.DateTime(m.Created.UTC()))
	}
	return g
}

// observes states as fact whichever of a property and its kind is known.
func (g *Graph) observes(b Base, id, name, kindName string) {
	g.say(rdf.IRI(b.Stream(id)), sosa("observedProperty"), property(name), sg("quantityKind"), kind(kindName))
	g.say(rdf.IRI(b.Sensor(id)), sosa("observes"), property(name))
}
