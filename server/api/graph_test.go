package api_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cayleygraph/cayley/client"
	"github.com/cayleygraph/quad"

	"github.com/sensegraph/sensegraph/graph/gizmo"
	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/servertest"
)

// exchange is a request, and the status and text that its reply must have.
type exchange struct {
	method, path, body string
	status             int
	want               string
	headers            []string
}

func converse(t *testing.T, s *servertest.Server, exchanges ...exchange) {
	t.Helper()
	for _, x := range exchanges {
		if status, got := s.Do(x.method, x.path, x.body, x.headers...); status != x.status || !strings.Contains(got, x.want) {
			t.Errorf("%s %s %.60q: %d %s\nwant %d with %s", x.method, x.path, x.body, status, got, x.status, x.want)
		}
	}
}

func TestCayleysClientWritesAndReads(t *testing.T) {
	s := servertest.Start(t)
	c := client.New(strings.Replace(s.URL, "//", "//:"+servertest.Token+"@", 1))
	quads := []quad.Quad{
		quad.MakeIRI("alice", "follows", "http://example.org/bob", "friends"),
		quad.Make(quad.IRI("alice"), quad.IRI("age"), 31, nil),
		quad.Make(quad.IRI("alice"), quad.IRI("says"), "a \"word\"\n", nil),
		quad.Make(quad.IRI("alice"), quad.IRI("code"), quad.TypedString{Value: "007", Type: "http://www.w3.org/2001/XMLSchema#integer"}, nil),
	}
	write := func(quads ...quad.Quad) error {
		w, err := c.QuadWriter()
		servertest.Must(t, err)
		_, _ = w.WriteQuads(quads)
		return w.Close()
	}
	servertest.Must(t, write(append(quads, quads[0])...))
	if err := write(quad.MakeIRI("a", "b", "c", ""), quad.Make("text", "as", "subject", nil)); err == nil {
		t.Error("a quad that is not RDF was accepted")
	}
	r, err := c.QuadReader()
	servertest.Must(t, err)
	defer r.Close()
	got, err := quad.ReadAll(r)
	servertest.Must(t, err)
	if len(got) != len(quads) || slices.ContainsFunc(quads, func(q quad.Quad) bool { return !slices.Contains(got, q) }) {
		t.Errorf("read %v, want %v", got, quads)
	}
}

func TestCayleysRoutes(t *testing.T) {
	asJSON := []string{"Content-Type", "application/json"}
	converse(t, servertest.Start(t), []exchange{
		{"POST", "/api/v2/write", "<a> <p> <b> .\n<a> <p> <c> <g> .\n<a> <q> \"1\"^^<t> .\n", 200, `"count":3`, nil},
		{"POST", "/api/v2/write", "<x> <p> <y> .\nthis is garbage .\n", 400, "line 2, column 1", nil},
		{"POST", "/api/v2/write", `[{"subject":"<b>","predicate":"<p>","object":"text"}]`, 200, `"count":1`, asJSON},
		{"GET", "/api/v2/read?label=" + url.QueryEscape("<g>,<h>"), "", 200, "<a> <p> <c> <g> .\n", nil},
		{"GET", "/api/v2/read?format=json&obj=text", "", 200, `"object":"text"`, nil},
		{"GET", "/api/v2/read?format=rdfxml", "", 400, "not written", nil},
		{"GET", "/api/v1/export", "", 200, `<urn:cayley:a> <urn:cayley:q> "1"^^<urn:cayley:t> .`, nil},
		{"GET", "/api/v2/formats", "", 200, `{"id":"nquads","read":true,"write":true,"ext":[".nq"`, nil},
		{"POST", "/api/v2/delete", "<a> <p> <b> <unknown> .\n<a> <p> <c> <g> .\n", 200, `"count":1`, nil},
		{"POST", "/api/v2/query?lang=gizmo", `g.V("<a>", "<x>").out("<p>").all()`, 200, `{"result":[{"id":"<b>"}]}`, nil},
		{"GET", "/api/v2/query?lang=gizmo&qu=" + url.QueryEscape(`g.emit("" + g.IRI("sosa:hosts"))`), "", 200, "<http://www.w3.org/ns/sosa/hosts>", nil},
		{"POST", "/api/v2/query?lang=gizmo", `g.V().nothing()`, 400, `{"error":"line 1, column 14`, nil},
		{"POST", "/api/v2/query?lang=graphql", `{ n(id: <b>) { p } }`, 200, `{"data":{"n":{"p":"text"}}}`, nil},
		{"POST", "/api/v2/query?lang=graphql", `{ n(`, 400, `{"errors":[{"message":"Syntax Error`, nil},
		{"POST", "/api/v2/query?lang=mql", `[]`, 400, "unknown query language", nil},
	}...)
}

func TestGizmoOverHTTPGivesEveryRow(t *testing.T) {
	s := servertest.Start(t)
	var document strings.Builder
	for i := range 250 {
		fmt.Fprintf(&document, "<urn:a> <urn:p> <urn:n%d> .\n", i)
	}
	var imported app.Imported
	var reply struct{ Result []json.RawMessage }
	s.JSON("POST", "/api/v1/import", document.String(), &imported)
	s.JSON("POST", "/api/v2/query?lang=gizmo", `g.V("<urn:a>").out().all()`, &reply)
	if imported.New != 250 || len(reply.Result) != 250 {
		t.Errorf("imported %d quads and got %d rows", imported.New, len(reply.Result))
	}
}

func TestAClientThatHangsUpEndsItsScript(t *testing.T) {
	s := servertest.Start(t)
	for range 5 { // more than there are workers, so scripts that lived on would leave none
		ctx, hangUp := context.WithTimeout(t.Context(), 150*time.Millisecond)
		req, _ := http.NewRequestWithContext(ctx, "POST", s.URL+"/api/v2/query", strings.NewReader("for (;;) {}"))
		req.SetBasicAuth("", servertest.Token)
		if _, err := http.DefaultClient.Do(req); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("an endless script gave %v", err)
		}
		hangUp()
	}
	ctx, cancel := context.WithTimeout(t.Context(), 25*time.Second) // less than their time limit
	defer cancel()
	if got, err := s.App.Gizmo(ctx, "1 + 1", gizmo.Options{}); string(got) != "[2]" {
		t.Errorf("the next script gave %s, %v", got, err)
	}
}

func TestImportAndExportOverHTTP(t *testing.T) {
	const sites = "@prefix site: <http://example.org/sites/> .\nsite:roof a <http://www.w3.org/ns/sosa/Platform> .\n"
	const halfBad = "<urn:a> <urn:p> <urn:b> .\n<urn:a> <urn:p> oops .\n<urn:a> <urn:p> <urn:c> .\n"
	turtle := []string{"Content-Type", "text/turtle"}
	converse(t, servertest.Start(t), []exchange{
		{"POST", "/api/v1/import", "", 200, `{"read":0,"new":0,"held":0}`, nil},
		{"POST", "/api/v1/import?format=turtle", "\ufeff@prefix a: <urn:a:> .", 200, `"read":0`, nil},
		{"POST", "/api/v1/import?graph=urn:g", sites, 200, `{"read":1,"new":1,"held":0}`, turtle},
		{"POST", "/api/v1/import?graph=urn:g", sites, 200, `{"read":1,"new":0,"held":1}`, turtle},
		{"GET", "/api/v1/export?graph=urn:g", "", 200, "site:roof a sosa:Platform", []string{"Accept", "text/turtle"}},
		{"POST", "/api/v1/import?file=x.nt", halfBad, 400, "x.nt: line 2, column 17", nil},
		{"POST", "/api/v2/query", `g.V("<urn:a>").count()`, 200, "[0]", nil},
		{"POST", "/api/v1/import?file=x.nt&skip_bad=true&graph=urn:g&replace=true", halfBad, 200, `"new":2,"held":0,"removed":1,"skipped":1`, nil},
		{"POST", "/api/v1/import?base=http://example.org/", "<a> <p> <b> .", 200, `"new":1`, turtle},
		{"GET", "/api/v1/export?graph=default", "", 200, "<http://example.org/a> <http://example.org/p> <http://example.org/b> .\n", nil},
		{"POST", "/api/v1/import?graph=sites", sites, 400, "not an absolute IRI", nil},
		{"POST", "/api/v1/import?format=csv", sites, 400, "unknown format", nil},
		{"GET", "/api/v1/export?graph=urn:none", "", 404, "no graph", nil},
		{"GET", "/api/v1/export?format=rdfxml", "", 400, "not written", nil},
	}...)
}
