package cli

import (
	"strings"
	"testing"

	"github.com/sensegraph/sensegraph/server/app"
)

const observations = `@prefix sosa: <http://www.w3.org/ns/sosa/> . @prefix qudt: <http://qudt.org/schema/qudt/> .
@prefix time: <http://www.w3.org/2006/time#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix : <http://example.org/> .
:mast rdfs:label "Mast" ; sosa:hosts :probe .
[] sosa:madeBySensor :probe ; sosa:observedProperty <http://mmisw.org/ont/cf/parameter/air_temperature> ; sosa:hasMember
	[ sosa:resultTime "2024-03-14T11:00:00+01:00" ; sosa:hasResult [ qudt:numericValue 4.5 ; qudt:unit <http://qudt.org/vocab/unit/DEG_C> ] ] ,
	[ sosa:resultTime [ time:inXSDDateTimeStamp "2024-03-14T11:00:00Z" ] ; sosa:hasSimpleResult "5 degC" ] .
:meter sosa:madeObservation :o1 ; sosa:observes :energy .
:o1 sosa:phenomenonTime [ time:hasEnd [ time:inXSDDateTimeStamp "2024-03-15T00:00:00Z" ] ] ; sosa:hasSimpleResult 22 ;
	sosa:resultTime "2024-03-17T00:00:00Z" .
:o2 sosa:madeBySensor :meter ; sosa:resultTime "2024-03-16T00:00:00Z" ; sosa:hasSimpleResult "blue" .
:o3 sosa:madeBySensor :meter ; sosa:hasSimpleResult 23 .
`

func TestObservationsBecomeStreams(t *testing.T) {
	data := t.TempDir()
	report := run(t, "import", "--data", data, tempFile(t, "a.ttl", observations))
	for _, want := range []string{"3 added", "o2 has no number", "o3 has no sosa:resultTime"} {
		if !strings.Contains(report, want) {
			t.Errorf("%q is not in\n%s", want, report)
		}
	}
	streams := runJSON[app.Stream](t, "streams", "list", "--data", data, "--station", "Mast")
	if len(streams) != 1 || !streams[0].Labelled || *streams[0].Property != "air_temperature" || streams[0].Pending {
		t.Errorf("got %+v", streams)
	}
	// What an observation lacked may come later.
	run(t, "import", "--data", data, tempFile(t, "b.nt", `<http://example.org/o3> <http://www.w3.org/ns/sosa/resultTime> "2024-03-17T00:00:00Z" .`))
	const want = `station,variable,unit,time,value
Mast,air_temperature by probe,degC,2024-03-14T10:00:00Z,4.5
Mast,air_temperature by probe,degC,2024-03-14T11:00:00Z,5
meter,energy,,2024-03-15T00:00:00Z,22
meter,energy,,2024-03-17T00:00:00Z,23
`
	for _, format := range [][2]string{{"sosa", "out.ttl"}, {"jsonld", "out.jsonld"}} {
		exported := tempFile(t, format[1], run(t, "streams", "export", "--data", data, "--format", format[0]))
		for _, into := range []string{t.TempDir(), data} {
			run(t, "import", "--data", into, exported)
			if got := run(t, "streams", "export", "--data", into, "--format", "long"); got != want {
				t.Errorf("through %s: got\n%s", format[0], got)
			}
		}
	}
}
