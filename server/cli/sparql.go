package cli

import (
	"context"
	"encoding/json"
	"io"
	"strings"

	"github.com/sensegraph/sensegraph/graph/formats"
	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/graph/sparql"
	"github.com/sensegraph/sensegraph/ontology"
	"github.com/sensegraph/sensegraph/server/api"
)

// querySPARQL prints solutions as a table and triples as Turtle, or with --json as JSON Lines and JSON-LD.
func (e *env) querySPARQL(ctx context.Context, c *client, q queryRequest) error {
	graphs := formats.Turtle
	if e.json {
		graphs = formats.JSONLD
	}
	reply, err := c.open(ctx, request{
		method: "POST", path: "/sparql", body: strings.NewReader(q.text), contentType: api.SPARQLQuery, accept: sparql.JSON + ", " + graphs.MediaTypes[0],
	})
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.Header.Get("Content-Type") != sparql.JSON {
		_, err := io.Copy(e.stdout, reply.Body)
		return err
	}
	type term struct {
		Type     string `json:"type"`
		Value    string `json:"value"`
		Lang     string `json:"xml:lang,omitempty"`
		Datatype string `json:"datatype,omitempty"`
	}
	var answer struct {
		Boolean *bool
		Head    struct{ Vars []string }
		Results struct{ Bindings []map[string]term }
	}
	if err := json.NewDecoder(reply.Body).Decode(&answer); err != nil {
		return err
	} else if answer.Boolean != nil {
		return printJSON(e, *answer.Boolean)
	}
	prefixes := rdf.Prefixes(ontology.Prefixes())
	return printRows(e, answer.Results.Bindings, strings.Join(answer.Head.Vars, "\t"), func(row map[string]term) (cells []any) {
		for _, name := range answer.Head.Vars {
			t := row[name]
			switch t.Type {
			case "uri":
				t.Value, _ = prefixes.Shorten(t.Value)
			case "bnode":
				t.Value = "_:" + t.Value
			}
			cells = append(cells, t.Value)
		}
		return cells
	})
}
