package gql_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sensegraph/sensegraph/plugins/builtin"
	"github.com/sensegraph/sensegraph/server/gql"
	"github.com/sensegraph/sensegraph/server/servertest"
)

func TestMain(m *testing.M) {
	builtin.ServeIfAsked()
	os.Exit(m.Run())
}

type reply struct {
	Data   json.RawMessage
	Errors []struct{ Message string }
}

func post(s *servertest.Server, query string, variables map[string]any) (r reply) {
	body, _ := json.Marshal(gql.Request{Query: query, Variables: variables})
	s.JSON("POST", "/graphql", string(body), &r)
	return r
}

func ask[T any](t *testing.T, s *servertest.Server, query string, variables map[string]any) (data T) {
	t.Helper()
	r := post(s, query, variables)
	if len(r.Errors) > 0 {
		t.Fatalf("%s: %v", query, r.Errors)
	}
	servertest.Must(t, json.Unmarshal(r.Data, &data))
	return data
}

func expect(t *testing.T, s *servertest.Server, cases map[string]string) {
	t.Helper()
	for query, want := range cases {
		r := post(s, query, nil)
		if got := fmt.Sprint(string(r.Data), r.Errors); !strings.Contains(got, want) {
			t.Errorf("%.200s\n got %.500s\nwant %s", query, got, want)
		}
	}
}

func TestStreamsOfTheDemo(t *testing.T) {
	s := servertest.Start(t)
	s.LoadDemo()
	manual, err := os.ReadFile("../../docs/queries.md")
	servertest.Must(t, err)
	example := func(language string) string {
		return regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindStringSubmatch(string(manual))[1]
	}
	type named struct{ Name string }
	stream := ask[struct {
		Stream struct {
			Station    named
			Candidates []struct{ Confidence float64 }
			Similar    []struct {
				Weight float64
				Stream named
			}
			Readings []struct{ Time string }
		}
	}](t, s, example("graphql"), map[string]any{"id": "EWR/c3"}).Stream
	if stream.Station.Name != "EWR" || len(stream.Candidates) == 0 || len(stream.Similar) != 5 ||
		stream.Similar[0].Weight < stream.Similar[4].Weight || len(stream.Readings) < 100 || len(stream.Readings) > 200 {
		t.Fatalf("got %+v", stream)
	}
	var gizmo struct{ Result []named }
	s.JSON("POST", "/api/v2/query?lang=gizmo", example("js"), &gizmo)
	if len(gizmo.Result) != 5 || gizmo.Result[0] != stream.Similar[0].Stream {
		t.Errorf("the manual's Gizmo gives %v, and its GraphQL %v", gizmo.Result, stream.Similar)
	}

	expect(t, s, map[string]string{
		`{ stations(first: 2) { totalCount nodes { ...name } } } fragment name on Station { name }`:                                             `{"totalCount":3,"nodes":[{"name":"EWR"},{"name":"JFK"}]}`,
		`{ station(id: "LGA") { streams(first: 1) { totalCount edges { node { name } } } } }`:                                                   `{"totalCount":9,"edges":[{"node":{"name":"LGA/c1"}}]}`,
		`{ property(name: "air_temperature") { kind feature } }`:                                                                                `{"kind":"Temperature","feature":"air"}`,
		`{ properties(search: "sea water salinity") { nodes { name } } }`:                                                                       `"sea_water_salinity"`,
		`{ stream(id: "EWR/c3") { node { label stream { column } } } }`:                                                                         `{"label":"EWR/c3","stream":{"column":"c3"}}`,
		`{ streams(filter: {station: "JFK", to: "1990-01-01"}) { totalCount } }`:                                                                `{"totalCount":0}`,
		`{ stream(id: "none/x") { id } station(id: "none") { id } property(name: "x") { name } }`:                                               `{"stream":null,"station":null,"property":null}[]`,
		`{ stream(id: "EWR/c3") { similar(method: "none") { weight } } }`:                                                                       "unknown method",
		`{ streams(first: 1001) { totalCount } }`:                                                                                               "from 0 to 1000",
		`{ streams { nodes { station { streams { nodes { station { streams { nodes { readings(points: 100000) { time value } } } } } } } } } }`: "costs more than",
	})
}

func TestPagesKeepTheirPlaceWhileItemsGo(t *testing.T) {
	s := servertest.Start(t)
	s.Ingest("roof", "time,a,b,c,d,e\n2024-01-01T00:00:00Z,1,2,3,4,5\n2024-01-01T01:00:00Z,2,3,4,5,6\n")
	var seen []string
	variables := map[string]any{}
	for more := true; more; {
		page := ask[struct {
			Streams struct {
				Nodes    []struct{ ID, Column string }
				PageInfo struct {
					HasNextPage bool
					EndCursor   string
				}
			}
		}](t, s, `query ($after: String) { streams(first: 2, after: $after) { nodes { id column } pageInfo { hasNextPage endCursor } } }`, variables).Streams
		for _, n := range page.Nodes {
			seen = append(seen, n.Column)
			servertest.Must(t, s.App.Archive.Delete(t.Context(), n.ID))
		}
		more, variables["after"] = page.PageInfo.HasNextPage, page.PageInfo.EndCursor
	}
	if !slices.Equal(seen, []string{"a", "b", "c", "d", "e"}) {
		t.Errorf("saw %v", seen)
	}
}

func TestTriplesAndLimits(t *testing.T) {
	s := servertest.Start(t)
	s.JSON("POST", "/api/v1/import", `<urn:a> <urn:p> "0.50"^^<http://www.w3.org/2001/XMLSchema#decimal> .
<urn:a> <http://www.w3.org/ns/sosa/hosts> <urn:b> .
<urn:a> <http://www.w3.org/ns/sosa/hosts> <urn:b> <urn:g> .
`, new(any))
	deep := strings.Repeat("triples { nodes { subject { ", 7) + "value" + strings.Repeat("}}}", 7)
	wide := `{ __schema { ...s0 } } fragment s0 on __Schema { types { ...t0 } } fragment t5 on __Type { name }`
	for i := range 5 {
		step := fmt.Sprintf("fields { type { ofType { ...t%d } } }", i+1)
		wide += fmt.Sprintf(" fragment t%d on __Type { a: %s b: %[2]s c: %[2]s d: %[2]s e: %[2]s f: %[2]s }", i, step)
	}
	expect(t, s, map[string]string{
		`{ node(iri: "urn:a") { triples(predicate: "urn:p") { nodes { object { kind value number } } } } }`:       `[{"object":{"kind":"LITERAL","value":"0.50","number":0.5}}]`,
		`{ node(iri: "urn:b") { triples(direction: IN, predicate: "sosa:hosts") { nodes { graphs } } } }`:         `[{"graphs":["default","urn:g"]}]`,
		`{ node(iri: "urn:a") { g: triples(graph: "urn:g") { totalCount } all: triples { totalCount } } }`:        `{"g":{"totalCount":1},"all":{"totalCount":2}}`,
		`{ node(iri: "urn:a") { triples(first: 1) { pageInfo { hasNextPage } nodes { predicate { value } } } } }`: `true},"nodes":[{"predicate":{"value":"http://www.w3.org/ns/sosa/hosts"}}]`,
		`{ node(iri: "urn:none") { value } }`:     `{"node":null}`,
		`{ nodes { value } }`:                     `Cannot query field "nodes"`,
		`{ node(iri: "urn:a") { ` + deep + ` } }`: "exceeds max depth",
		wide: "limit",
	})
	if status, got := s.Do("GET", "/graphql?query="+url.QueryEscape("{ methods }"), ""); status != 200 || !strings.Contains(got, `["combined"`) {
		t.Errorf("GET gave %d %s", status, got)
	}
	if status, got := s.Do("POST", "/graphql", "{ methods }"); status != 400 || !strings.Contains(got, `{"errors":[{"message":`) {
		t.Errorf("a body that is not JSON gave %d %s", status, got)
	}
}

func TestIntrospectionDocumentsEveryTypeAndField(t *testing.T) {
	type documented struct{ Name, Description string }
	types := ask[struct {
		Schema struct {
			Types []struct {
				documented
				Fields, InputFields, EnumValues []documented
			}
		} `json:"__schema"`
	}](t, servertest.Start(t), `{ __schema { types { name description fields { name description } inputFields { name description } enumValues { name description } } } }`, nil).Schema.Types
	if len(types) < 20 {
		t.Fatalf("only %d types", len(types))
	}
	for _, typ := range types {
		for _, d := range slices.Concat(typ.Fields, typ.InputFields, typ.EnumValues, []documented{typ.documented}) {
			if d.Description == "" && !strings.HasPrefix(typ.Name, "__") {
				t.Errorf("%s.%s has no description", typ.Name, d.Name)
			}
		}
	}
}
