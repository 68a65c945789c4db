package api_test

import (
	"cmp"
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/sensegraph/sensegraph/internal/shareddata"
	"github.com/sensegraph/sensegraph/server/api"
	"github.com/sensegraph/sensegraph/server/servertest"
)

func media(contentType, accept string) []string {
	return []string{"Content-Type", contentType, "Accept", accept}
}

// sites serves two sensors, each in a graph of its own.
func sites(t *testing.T, setup ...func(*api.Server)) *servertest.Server {
	s := servertest.Start(t, setup...)
	const sensor = `<#sensor> a <http://www.w3.org/ns/sosa/Sensor> ; <urn:x:height> `
	converse(t, s, []exchange{
		{"PUT", "/graph-store?graph=urn:x:roof", sensor + `12.50 ; <urn:x:name> "Tœt"@fr .`, 201, "", media("text/turtle", "")},
		{"PUT", "/graph-store?graph=urn:x:yard", sensor + `2 .`, 201, "", media("text/turtle", "")},
	}...)
	return s
}

func TestSPARQLProtocol(t *testing.T) {
	const heights, form = `SELECT ?h { ?s a sosa:Sensor ; <urn:x:height> ?h } ORDER BY ?h`, "application/x-www-form-urlencoded"
	get := func(query string) string { return "/sparql?query=" + url.QueryEscape(query) }
	converse(t, sites(t), []exchange{
		{"GET", get(heights), "", 200, `"value":"12.50"`, nil},
		{"GET", get(heights) + "&format=json", "", 200, `"vars":["h"]`, media("", "application/json")},
		{"GET", get(heights), "", 200, `<variable name="h"/>`, media("", "text/csv;q=0.5, application/sparql-results+xml")},
		{"POST", "/sparql", heights, 200, "h\r\n2\r\n12.50\r\n", media(api.SPARQLQuery+"; charset=UTF-8", "text/csv")},
		{"POST", "/sparql", "default-graph-uri=urn:x:roof&query=" + url.QueryEscape(heights), 200, "?h\n12.50\n", media(form, "text/tab-separated-values")},
		{"POST", "/sparql?named-graph-uri=urn:x:yard", `SELECT DISTINCT ?g FROM NAMED <urn:x:roof> { GRAPH ?g {?s ?p ?o} }`, 200, "g\r\nurn:x:yard\r\n", media(api.SPARQLQuery, "text/csv")},
		{"GET", get(`ASK FROM <urn:x:yard> { ?s <urn:x:name> ?n }`), "", 200, `"boolean":false`, media("", "*/*")},
		{"GET", get(`PREFIX x: <urn:x:> DESCRIBE <urn:x:yard#sensor>`), "", 200, "x:height 2", nil},
		{"GET", get(`CONSTRUCT WHERE { ?s a ?c }`), "", 200, `{"@id": "sosa:Sensor"}`, media("", "application/ld+json")},
		{"GET", "/sparql", "", 200, "sd:supportedLanguage sd:SPARQL11Query", nil},
		{"GET", get("SELECT * {\n?s ?p }"), "", 400, "line 2, column 7", nil},
		{"GET", get("ASK " + strings.Repeat("{", 1000)), "", 400, "limit of 256 levels", nil},
		{"GET", get("ASK { SERVICE <urn:x:other> {} }"), "", 400, "SERVICE is not supported", nil},
		{"GET", get(heights) + "&query=ASK{}", "", 400, "send one query", nil},
		{"POST", "/sparql", heights, 400, "send one query", media("text/plain", "")},
		{"POST", "/sparql", "update=CLEAR+ALL", 400, "Update is not supported", media(form, "")},
		{"POST", "/sparql", "CLEAR ALL", 400, "Update is not supported", media("application/sparql-update", "")},
	}...)
}

func TestGraphStoreProtocol(t *testing.T) {
	const roof, triples = "/graph-store?graph=urn:x:roof", "application/n-triples"
	count := "/sparql?query=" + url.QueryEscape(`SELECT (COUNT(*) AS ?n) { ?s ?p ?o }`)
	converse(t, sites(t), []exchange{
		{"GET", roof, "", 200, `<urn:x:roof#sensor> <urn:x:name> "Tœt"@fr .`, media("", triples)},
		{"HEAD", roof, "", 200, "", nil},
		{"POST", roof, "<urn:a> <urn:b> <urn:c> .", 204, "", media(triples, "")},
		{"GET", count, "", 200, "n\r\n6\r\n", media("", "text/csv")},
		{"PUT", roof, "<urn:a> <urn:b> 1 .\nbroken", 400, "line 2, column 1", media("text/turtle", "")},
		{"GET", count, "", 200, "n\r\n6\r\n", media("", "text/csv")},
		{"PUT", roof, `{"@id": "urn:a", "urn:b": "new"}`, 204, "", media("application/ld+json", "")},
		{"GET", count, "", 200, "n\r\n3\r\n", media("", "text/csv")},
		{"DELETE", roof, "", 204, "", nil},
		{"DELETE", roof, "", 404, "no graph", nil},
		{"GET", roof, "", 404, "no graph", nil},
		{"PUT", "/graph-store?default", "<urn:a> <urn:b> <urn:d> .", 204, "", media(triples, "")},
		{"GET", "/graph-store?default", "", 200, "<urn:d>", media("", triples)},
		{"DELETE", "/graph-store?default", "", 204, "", nil},
		{"POST", "/graph-store", "<urn:a> <urn:b> <urn:e> .", 201, "", media(triples, "")},
		{"GET", count, "", 200, "n\r\n3\r\n", media("", "text/csv")},
		{"DELETE", "/graph-store", "", 400, "name one graph", nil},
		{"DELETE", "/graph-store?default&graph=urn:x:yard", "", 400, "name one graph", nil},
		{"PUT", "/graph-store?graph=no+iri", "", 400, "not an absolute IRI", media(triples, "")},
	}...)
}

func TestSPARQLEndsWhenItsClientLeaves(t *testing.T) {
	s := sites(t)
	ctx, cancel := context.WithCancel(api.Trust(t.Context()))
	defer time.AfterFunc(20*time.Millisecond, cancel).Stop()
	endless := "SELECT (COUNT(*) AS ?n) {" + strings.Repeat("{} UNION {} ", 60) + "}"
	reply := httptest.NewRecorder()
	s.ServeHTTP(reply, httptest.NewRequestWithContext(ctx, http.MethodGet, "/sparql?query="+url.QueryEscape(endless), nil))
	if !strings.Contains(reply.Body.String(), "canceled") {
		t.Errorf("the query ended with %d %s", reply.Code, reply.Body)
	}
}

func TestSPARQLWithRDFLib(t *testing.T) {
	python := cmp.Or(os.Getenv("SENSEGRAPH_PYTHON"), "python3")
	if exec.Command(python, "-c", "import rdflib").Run() != nil {
		shareddata.Missing(t, "Python with rdflib (set SENSEGRAPH_PYTHON)")
	}
	if output, err := exec.Command(python, "testdata/rdflib_client.py", sites(t).URL, servertest.Token).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func TestSPARQLWithComunica(t *testing.T) {
	comunica, err := exec.LookPath(cmp.Or(os.Getenv("SENSEGRAPH_COMUNICA"), "comunica-sparql"))
	if err != nil {
		shareddata.Missing(t, "comunica-sparql, of npm's @comunica/query-sparql (set SENSEGRAPH_COMUNICA)")
	}
	s := sites(t, func(s *api.Server) { s.PublicRead = true })
	for _, c := range []struct {
		sources             []string
		query, format, want string
	}{
		// Given only an address, Comunica finds out from the service description that it is an endpoint.
		{[]string{s.URL + "/sparql"}, `CONSTRUCT { ?s <urn:x:tall> ?n } { ?s <urn:x:name> ?n ; <urn:x:height> ?h FILTER(?h > 10) }`, "application/n-triples", `<urn:x:roof#sensor> <urn:x:tall> "Tœt"@fr .`},
		// With two sources it joins them itself, and sends queries of its own.
		{[]string{s.URL + "/sparql", s.URL + "/graph-store?graph=urn:x:yard"}, `SELECT DISTINCT ?h { ?s a ?c ; <urn:x:height> ?h } ORDER BY ?h`, "text/csv", "h 2 12.50"},
	} {
		output, err := exec.Command(comunica, append(c.sources, "-q", c.query, "-t", c.format)...).CombinedOutput()
		if got := strings.Join(strings.Fields(string(output)), " "); err != nil || got != c.want {
			t.Errorf("%s: got %s, %v", c.query, got, err)
		}
	}
}
