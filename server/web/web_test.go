package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"github.com/sensegraph/sensegraph/server/api"
	"github.com/sensegraph/sensegraph/server/cli"
	"github.com/sensegraph/sensegraph/server/servertest"
	"github.com/sensegraph/sensegraph/server/web"
)

func TestMain(m *testing.M) {
	cli.ServeIfAsked()
	os.Exit(m.Run())
}

type site struct {
	*servertest.Server
	ui *web.UI
}

func start(t *testing.T) site {
	var ui *web.UI
	s := servertest.Start(t, func(s *api.Server) { ui = web.Mount(s) })
	return site{s, ui}
}

func (s site) page(t *testing.T, path string) *goquery.Document {
	t.Helper()
	status, text := s.Do("GET", path, "")
	if status != http.StatusOK {
		t.Fatalf("%s: %d %s", path, status, text)
	}
	doc, err := goquery.NewDocumentFromReader(strings.NewReader(text))
	servertest.Must(t, err)
	return doc
}

func (s site) load(t *testing.T, triples string) {
	t.Helper()
	if status, text := s.Do("POST", "/api/v2/write", triples, "Content-Type", "application/n-quads"); status != http.StatusOK {
		t.Fatal(text)
	}
}

var sections = []string{"/", "/streams", "/review", "/graph", "/query", "/analyzers", "/words", "/rdf"}

func TestAWrongAddressIsAPageForABrowserAndJSONForTheRest(t *testing.T) {
	s := start(t)
	for accept, want := range map[string]string{"text/html,*/*": "<h1>Not Found</h1>", "*/*": `{"error":`} {
		if status, text := s.Do("GET", "/strems", "", "Accept", accept); status != http.StatusNotFound || !strings.Contains(text, want) {
			t.Errorf("%s: %d %s", accept, status, text)
		}
	}
}

func TestAStreamThatIsAllMaskedStillHasItsPage(t *testing.T) {
	s := start(t)
	s.Ingest("weir", servertest.Gauge(servertest.Floods))
	s.JSON("POST", "/api/v1/streams/weir%2Flevel/masks", `{"from":"2000-01-01","reason":"never installed"}`, &struct{}{})
	s.Settle()
	for _, panel := range s.page(t, "/streams/weir%2Flevel").Find("[data-fragment]").EachIter() {
		if text := s.page(t, panel.AttrOr("data-fragment", "")).Text(); !strings.Contains(text, "masked") {
			t.Errorf("a panel says %q", text)
		}
	}
}

func TestTheWholeChartSpansEveryReading(t *testing.T) {
	s := start(t)
	// Each interval's extremes lie inside it, so thinning keeps neither end.
	s.Ingest("weir", servertest.Gauge(func(day float64) float64 { return []float64{1, 0, 2, 1}[int(day*96+0.5)%4] }))
	st, err := s.App.Resolve("weir/level")
	servertest.Must(t, err)
	plot := s.page(t, "/streams/"+st.ID).Find(".plot")
	for attribute, want := range map[string]int64{"data-from": st.First.Time, "data-to": st.Last.Time} {
		if got, _ := strconv.ParseFloat(plot.AttrOr(attribute, ""), 64); int64(got) != want/1e6 {
			t.Errorf("%s is %v, want %d", attribute, got, want/1e6)
		}
	}
}

func TestEveryPageOfAnEmptyStoreRenders(t *testing.T) {
	s := start(t)
	for _, path := range sections {
		if s.page(t, path).Find("h1").Length() != 1 {
			t.Errorf("%s has no heading", path)
		}
	}
	if s.page(t, "/streams").Find(`.empty a[href="/"]`).Length() != 1 {
		t.Error("the empty list does not say what to do next")
	}
}

func TestEveryLinkWorksAndUsersTextStaysText(t *testing.T) {
	const hostile = `<script>alert(1)</script>"'`
	s := start(t)
	rows := `time,"` + strings.ReplaceAll(hostile, `"`, `""`) + "\"\n"
	for hour := range 24 * 6 {
		rows += fmt.Sprintf("%d,%d\n", 1704067200+hour*3600, hour%24+hour%5)
	}
	s.Ingest(hostile, rows)
	s.Ingest("lone", "time,a\n2024-01-01T00:00:00Z,1\n")
	s.JSON("POST", "/api/v1/tags", fmt.Sprintf(`{"streams": ["lone/a"], "add": [%q]}`, hostile), nil)
	s.Settle()
	s.load(t, fmt.Sprintf("<javascript:alert(1)> <http://www.w3.org/2000/01/rdf-schema#label> %q .\n<urn:x> <javascript:p> <javascript:alert(1)> .\n", hostile))

	// One page of each shape is followed a few times over.
	queue, shapes := append([]string{"/node?iri=urn:x", "/graph?open=urn:x"}, sections...), map[string]int{}
	seen := map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		link, err := url.Parse(queue[0])
		servertest.Must(t, err)
		if shapes[link.Path]++; seen[queue[0]] || shapes[link.Path] > 40 {
			continue
		}
		seen[queue[0]] = true
		doc := s.page(t, queue[0])
		if doc.Find("h1").Length() > 0 && doc.Find("script").Length() != 1 {
			t.Errorf("%s has a script that is not ours", queue[0])
		}
		doc.Find("a[href], [data-fragment], img").Each(func(_ int, e *goquery.Selection) {
			to := e.AttrOr("href", e.AttrOr("data-fragment", e.AttrOr("src", "")))
			if strings.HasPrefix(to, "/") && !strings.HasPrefix(to, "//") {
				queue = append(queue, to)
			} else if !strings.HasPrefix(to, "#") || to == "#ZgotmplZ" {
				t.Errorf("%s links to %q", queue[0], to)
			}
		})
	}
	if text := s.page(t, "/streams").Find("tbody").Text(); !strings.Contains(text, hostile+"/"+hostile) || len(seen) < 60 {
		t.Errorf("%d pages were reached, and the list reads %q", len(seen), text)
	}
}

func TestOurIRIsAnswerAsRDF(t *testing.T) {
	s := start(t)
	s.Ingest("roof", "time,a\n2024-01-01T00:00:00Z,1\n")
	s.Settle()
	st, _ := s.App.Resolve("roof/a")
	if status, _ := s.Do("GET", "/id/stream/"+st.ID, ""); status != http.StatusSeeOther {
		t.Errorf("the IRI answers %d", status)
	}
	for accept, want := range map[string]string{"text/turtle": "sosa:madeBySensor", "application/ld+json": `"@id"`, "text/html,application/n-quads": "<h1>"} {
		if _, text := s.Do("GET", "/node?iri="+s.App.Base.Stream(st.ID), "", "Accept", accept); !strings.Contains(text, want) {
			t.Errorf("Accept: %s gives %s", accept, text)
		}
	}
}

func TestANodeWithFiftyThousandEdgesIsPagedAndSummed(t *testing.T) {
	s := start(t)
	var triples strings.Builder
	for i := range 50_000 {
		fmt.Fprintf(&triples, "<urn:n%d> <urn:in> <urn:hub> .\n", i)
	}
	s.load(t, triples.String())
	if doc := s.page(t, "/node?iri=urn:hub"); doc.Find(".triples li").Length() > 30 || !strings.Contains(doc.Text(), "All 50,000") {
		t.Error("the node's page does not sum its edges")
	}
	if doc := s.page(t, "/node?iri=urn:hub&in=urn:in&offset=49900"); doc.Find(".triples li").Length() != 100 {
		t.Errorf("the last page has %d edges", doc.Find(".triples li").Length())
	}
	if doc := s.page(t, "/graph?open=urn:hub"); doc.Find(".node").Length() > 20 || !strings.Contains(doc.Find(".more").Text(), "49,988 more") {
		t.Errorf("the picture has %d nodes", doc.Find(".node").Length())
	}
}

func TestSigningInOnceByLinkAndNoWritesFromOtherSites(t *testing.T) {
	s := start(t)
	link := s.URL + s.ui.SignInPath()
	get := func() *http.Response {
		req, _ := http.NewRequest("GET", link, nil)
		reply, err := http.DefaultTransport.RoundTrip(req)
		servertest.Must(t, err)
		reply.Body.Close()
		return reply
	}
	cookie := get().Cookies()[0]
	if !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode || cookie.Value == servertest.Token {
		t.Errorf("the cookie is %v", cookie)
	}
	if again := get(); again.StatusCode != http.StatusUnauthorized || !strings.Contains(again.Header.Get("Content-Security-Policy"), "default-src 'none'") {
		t.Errorf("the link, used again: %d with %v", again.StatusCode, again.Header)
	}
	post := func(path, from string) int {
		status, _ := s.Do("POST", path, "", "Authorization", "", "Cookie", cookie.Name+"="+cookie.Value, "Sec-Fetch-Site", from)
		return status
	}
	got := fmt.Sprint(post("/api/v1/labels", "same-origin"), post("/api/v1/labels", "same-site"), post("/signout", "same-origin"), post("/api/v1/labels", "same-origin"))
	if got != "200 403 303 401" {
		t.Errorf("a write, one from another site, signing out and a write gave %s", got)
	}
	for next, want := range map[string]string{"/review?unsure=true": "/review?unsure=true", "//evil.example": "/", `/\evil.example`: "/%5Cevil.example", "https://evil.example": "/"} {
		req, _ := http.NewRequest("POST", s.URL+"/signin", strings.NewReader(url.Values{"token": {servertest.Token}, "next": {next}}.Encode()))
		req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		reply, err := http.DefaultTransport.RoundTrip(req)
		servertest.Must(t, err)
		if reply.Body.Close(); reply.Header.Get("Location") != want {
			t.Errorf("next=%s leads to %s", next, reply.Header.Get("Location"))
		}
	}
}

func TestTheConsolesExamplesAllFindSomething(t *testing.T) {
	s := start(t)
	s.LoadDemo()
	for lang, path := range map[string]string{"sparql": "/sparql", "gizmo": "/api/v2/query?lang=gizmo", "graphql": "/graphql"} {
		examples, err := web.Examples(lang, "EWR/c4")
		servertest.Must(t, err)
		for _, e := range examples {
			body, media := e.Query, "application/sparql-query"
			if lang == "graphql" {
				body, media = fmt.Sprintf(`{"query": %q}`, e.Query), "application/json"
			}
			status, text := s.Do("POST", path, body, "Content-Type", media, "Accept", "application/json, application/n-triples")
			if status != http.StatusOK || strings.Contains(text, `"errors"`) || !strings.Contains(text, "EWR") && !strings.Contains(text, "JFK") && !strings.Contains(text, "pressure") {
				t.Errorf("%s, %s: %d %s", lang, e.Title, status, text)
			}
		}
	}
}
