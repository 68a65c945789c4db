package dpwc

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sensegraph/sensegraph/ontology"
	"github.com/sensegraph/sensegraph/plugins/dpwc/embedding"
	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/sdk/sdktest"
)

func try(t testing.TB, r *sdktest.Runner, action string, params sdk.Values) error {
	_, err := r.Act(t.Context(), action, sdk.ActionRequest{Params: params})
	return err
}

func act[T any](t testing.TB, r *sdktest.Runner, action string, params sdk.Values) (out T) {
	t.Helper()
	result, err := r.Act(t.Context(), action, sdk.ActionRequest{Params: params})
	if err == nil {
		err = json.Unmarshal(result.Report, &out)
	}
	if err != nil {
		t.Fatal(err)
	}
	return out
}

// compare gives -1 for an unknown word.
func compare(t testing.TB, r *sdktest.Runner, method, a, b string) float64 {
	t.Helper()
	if s := act[Comparison](t, r, "compare", sdk.Values{"word1": a, "word2": b, "method": method}).Pairs[0].Score; s != nil {
		return *s
	}
	return -1
}

func analyze(t testing.TB, r *sdktest.Runner, name string, tags ...string) (*sdk.Findings, Report) {
	t.Helper()
	var report Report
	found, err := r.Analyze(t.Context(), sdk.Stream{Name: name, Tags: tags}, sdk.Series{})
	if err == nil {
		err = json.Unmarshal(found.Report, &report)
	}
	if err != nil {
		t.Fatal(err)
	}
	return found, report
}

func objects(f *sdk.Findings, predicate string) (out []string) {
	for _, triple := range f.Triples {
		if triple.Predicate == predicate {
			out = append(out, triple.Object.Node+triple.Object.Value)
		}
	}
	return out
}

func TestFindings(t *testing.T) {
	r := sdktest.New(Plugin())
	found, report := analyze(t, r, "precip_mm", "garden")
	if found.Candidates[0].Property != "lwe_thickness_of_precipitation_amount" || !slices.Equal(report.Terms, []string{"precipitation", "garden", "outdoor"}) {
		t.Error(found.Candidates, report)
	}
	if !slices.Contains(objects(found, ontology.SKOS+"related"), termIRI("rain")) || len(objects(found, ontology.SG+"affinity")) < 3 ||
		len(objects(found, ontology.Sim+"weight")) != 1 {
		t.Error(found.Triples)
	}
	if found, report := analyze(t, r, "field3"); found.Candidates != nil || found.Vector != nil || found.Triples != nil || report.Terms == nil {
		t.Error(found)
	}
}

func TestVectorsFollowMeaningNotSpelling(t *testing.T) {
	r := sdktest.New(Plugin())
	last := 1.01
	air, _ := analyze(t, r, "AirTC_Avg")
	for _, name := range []string{"Lufttemperatur", "soil_temp", "BattV_Avg"} {
		other, _ := analyze(t, r, name)
		cosine := embedding.Vector(air.Vector).Dot(other.Vector)
		if len(other.Vector) != vectorLength || cosine >= last {
			t.Errorf("%s: cosine %g after %g", name, cosine, last)
		}
		last = cosine
	}
}

func TestRelatedLetsRainFindPrecipitation(t *testing.T) {
	got := act[Related](t, sdktest.New(Plugin()), "related", sdk.Values{"text": "Rain"})
	if got.Terms[0] != (RelatedTerm{"rain", 1}) || got.Terms[1].Term != "precipitation" || got.Properties[0].Property != "lwe_thickness_of_precipitation_amount" {
		t.Error(got)
	}
}

func TestWorksWithNoCrawl(t *testing.T) {
	r := sdktest.New(Plugin())
	for _, c := range [][3]string{{"Humidity", "moisture", "battery"}, {"lluvia", "rain", "car"}, {"hydrolog", "groundwater", "piano"}, {"wind speed", "gust", "soil"}} {
		if near, far := compare(t, r, "vectors", c[0], c[1]), compare(t, r, "vectors", c[0], c[2]); far < 0 || near < far+.2 {
			t.Errorf("%v: %g, %g", c, near, far)
		}
	}
	if compare(t, r, "vectors", "zzqqxx", "rain") != -1 || compare(t, r, "dpwc", "rain", "snow") != -1 {
		t.Error("scored what it cannot know")
	}
	if got := act[Senses](t, r, "categories", sdk.Values{"word": "crane"}).Categories; len(got) < 2 || got[0].Affinity != 1 {
		t.Error(got)
	}
}

func TestBadRequests(t *testing.T) {
	r := sdktest.New(Plugin())
	for _, c := range []struct {
		action string
		params sdk.Values
	}{
		{"compare", sdk.Values{"word1": "rain"}}, {"compare", sdk.Values{"word1": "a", "word2": "b", "method": "magic"}},
		{"categories", sdk.Values{"word": strings.Repeat("x", 999)}}, {"related", nil}, {"forget", sdk.Values{"source": "/absent"}},
		{"crawl", nil}, {"crawl", sdk.Values{"sources": "relative.txt"}}, {"crawl", sdk.Values{"sources": filepath.Join(t.TempDir(), "absent")}},
		{"crawl", sdk.Values{"sources": "ftp://files.test/"}}, {"crawl", sdk.Values{"sources": "searx:http://engine.test"}},
	} {
		if err := try(t, r, c.action, c.params); !errors.Is(err, sdk.ErrInvalid) {
			t.Errorf("%v: %v", c, err)
		}
	}
}

// Invented words, which only a crawl can explain.
const (
	wet      = "Heavy blorvik brings rain and flooding to the valley. "
	alsoWet  = "Heavy quandrix brings rain and flooding to the coast. "
	electric = "The zimblat supplies voltage and current to a circuit. "
)

func writeFile(t testing.TB, path, content string) string {
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestCrawlReplaceAndForgetAFile(t *testing.T) {
	r := sdktest.New(Plugin())
	path := writeFile(t, filepath.Join(t.TempDir(), "notes.txt"), wet+"\n\n"+alsoWet+"\n\n"+electric)
	for _, status := range []string{"added", "unchanged"} {
		if got := act[Corpus](t, r, "crawl", sdk.Values{"sources": path}); got.Sources[0] != (Crawled{path, 3, status}) {
			t.Error(got)
		}
	}
	r.Plugin = Plugin() // as a restarted process, or another node, would be
	for _, method := range []string{"vectors", "dpw", "dpwc"} {
		if near, far := compare(t, r, method, "blorvik", "quandrix"), compare(t, r, method, "blorvik", "zimblat"); far < 0 || near < far+.3 {
			t.Errorf("%s: %g, %g", method, near, far)
		}
	}
	writeFile(t, path, electric)
	act[Corpus](t, r, "crawl", sdk.Values{"sources": path})
	if compare(t, r, "vectors", "blorvik", "rain") != -1 || compare(t, r, "vectors", "zimblat", "voltage") < .3 {
		t.Error("the changed file did not replace the old")
	}
	act[Corpus](t, r, "forget", sdk.Values{"source": path})
	if keys, _ := r.Blobs(t.Context(), ""); len(keys) != 1 || len(act[Corpus](t, r, "sources", nil).Sources) != 0 {
		t.Error("left", keys)
	}
}

func TestCrawlLearnsAModelFromEnoughText(t *testing.T) {
	var text strings.Builder
	for i := range 1500 {
		for j := range 12 {
			fmt.Fprintf(&text, "zq%dx%d ", i%30, (i/30*(j+1)+j*j+i/1230)%41)
		}
		text.WriteString("\n\n")
	}
	r := sdktest.New(Plugin())
	got := act[Corpus](t, r, "crawl", sdk.Values{"sources": writeFile(t, filepath.Join(t.TempDir(), "a.txt"), text.String())})
	if near, far := compare(t, r, "vectors", "zq1x1", "zq1x2"), compare(t, r, "vectors", "zq1x1", "zq2x2"); got.Words < 1000 || far < 0 || near < far+.2 {
		t.Errorf("%d words: %g, %g", got.Words, near, far)
	}
	if compare(t, r, "vectors", "rain", "drizzle") < .5 {
		t.Error("the built-in words are gone")
	}
}

// A server notes what it is asked for, and fails with 500 on one path while broken.
type server struct {
	*httptest.Server
	asked  chan string
	broken atomic.Bool
}

func serve(t *testing.T, fragile string, answer func(r *http.Request) string) *server {
	s := &server{asked: make(chan string, 100)}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/robots.txt":
			http.NotFound(w, r)
			return
		case r.URL.Path == fragile && s.broken.Load():
			w.WriteHeader(http.StatusInternalServerError)
		}
		s.asked <- r.URL.RequestURI()
		fmt.Fprint(w, "<html>", answer(r))
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *server) requests() string {
	var asked []string
	for len(s.asked) > 0 {
		asked = append(asked, <-s.asked)
	}
	return strings.Join(asked, " ")
}

func TestSiteCrawlResumesAndIsCited(t *testing.T) {
	s := serve(t, "/b", func(r *http.Request) string {
		return map[string]string{"/": `<a href="a"></a><a href="b"></a>`, "/a": "<p>" + wet, "/b": "<p>" + electric}[r.URL.Path]
	})
	r, params := sdktest.New(Plugin()), sdk.Values{"sources": s.URL + "/", "delay": "1ms"}
	s.broken.Store(true)
	if err := try(t, r, "crawl", params); err == nil || s.requests() != "/ /a /b" || compare(t, r, "vectors", "blorvik", "rain") < .3 {
		t.Fatal(err)
	}
	if got := act[Corpus](t, r, "sources", nil).Sources[0]; got.Status != "unfinished" {
		t.Error(got)
	}
	s.broken.Store(false)
	for _, want := range []string{"/b", ""} {
		if got := act[Corpus](t, r, "crawl", params); got.Sources[0].Paragraphs != 2 || s.requests() != want {
			t.Error(got, want)
		}
	}
	if found, _ := analyze(t, r, "zimblat"); !slices.Equal(objects(found, ontology.Prov+"wasDerivedFrom"), []string{s.URL + "/b"}) {
		t.Error(found.Triples)
	}
	if keys, _ := r.Blobs(t.Context(), "segments/"); len(keys) != 3 {
		t.Error("want one segment:", keys)
	}
}

func engine(t *testing.T) (*server, string) {
	s := serve(t, "/find", func(*http.Request) string { return `<li><a href="http://pages.test/a?b|c"></a><p>` + wet })
	return s, s.URL + "/find?q={word}"
}

func TestEngineAnswersAreCachedButFailuresAreNot(t *testing.T) {
	s, template := engine(t)
	r, params := sdktest.New(Plugin()), sdk.Values{"sources": template, "selector": "p", "words": "Blorvik", "delay": "1ms"}
	s.broken.Store(true)
	if err := try(t, r, "crawl", params); err == nil || s.requests() == "" {
		t.Fatal(err)
	}
	s.broken.Store(false)
	for _, want := range []string{"/find?q=blorvik", ""} {
		if act[Corpus](t, r, "crawl", params); s.requests() != want || compare(t, r, "vectors", "blorvik", "rain") < .3 {
			t.Errorf("want %q", want)
		}
	}
	if act[Corpus](t, r, "forget", sdk.Values{"source": Searches}); compare(t, r, "vectors", "blorvik", "rain") != -1 {
		t.Error("not forgotten")
	}
}

func TestOnlyUnknownWordsGoToTheNamedEngine(t *testing.T) {
	s, template := engine(t)
	r := sdktest.New(Plugin())
	r.Settings = sdk.Values{"engine": template, "selector": "p", "delay": "1ms"}
	for _, want := range []string{"/find?q=blorvik", ""} {
		found, _ := analyze(t, r, "blorvik_temp_7")
		if got := s.requests(); got != want || !slices.Equal(objects(found, ontology.Prov+"wasDerivedFrom"), []string{"http://pages.test/a?b%7Cc"}) {
			t.Errorf("asked %q: %v", got, found.Triples)
		}
	}
	s.broken.Store(true)
	for _, want := range []string{"/find?q=zimblat", ""} {
		if found, report := analyze(t, r, "zimblat_temp"); s.requests() != want || report.Note == "" || found.Candidates == nil {
			t.Error(want, report, found.Candidates)
		}
	}
}
