package crawler

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sensegraph/sensegraph/internal/shareddata"
)

func search(t *testing.T, source, selector, empty, word string, limit int) ([]Paragraph, error) {
	t.Helper()
	e, err := ParseEngine(source, selector, empty)
	if err != nil {
		t.Fatal(err)
	}
	return client(t, e.Template, Limits{}).Search(t.Context(), e, word, limit)
}

func TestRealResultPages(t *testing.T) {
	for _, c := range []struct {
		file, kind string
		count      int
		link       string
	}{
		{"duckduckgo-html-foo.html", "duckduckgo", 10, "https://en.wikipedia.org/wiki/Foo_Fighters"},
		{"kiwix-3.3.0-humidity.html", "kiwix", 25, "/sample/Humidity.html"},
		{"mediawiki-1.39-humidity.html", "mediawiki", 21, "/index.php/Humidity"},
		{"mediawiki-1.39-humidity.json", "mediawiki", 10, "/index.php?curid=120"},
		{"mediawiki-1.39-empty.html", "mediawiki", 0, ""},
		{"omega-1.4.22-humidity.html", "omega", 10, "/Humidity.html"},
		{"searx-1.1.0-humidity.json", "searx", 10, "/wiki/Atmospheric_pressure"},
		{"searx-1.1.0-oscar-humidity.html", "searx", 10, "/wiki/Atmospheric_pressure"},
		{"searx-1.1.0-simple-humidity.html", "searx", 10, "/wiki/Atmospheric_pressure"},
		{"searx-1.1.0-simple-empty.html", "searx", 0, ""},
	} {
		body, err := os.ReadFile(shareddata.Path(t, "search-pages", c.file))
		if err != nil {
			t.Fatal(err)
		}
		e, _ := preset(c.kind, "")
		r, err := e.parse(&page{&url.URL{Scheme: "http", Host: "engine", Path: "/"}, "", body})
		if err != nil || len(r.snippets) != c.count {
			t.Errorf("%s: %d snippets, %v", c.file, len(r.snippets), err)
		} else if c.count > 0 && (!strings.HasSuffix(r.snippets[0].URL, c.link) || strings.Contains(r.snippets[0].Text, "<")) {
			t.Errorf("%s: first is %+v", c.file, r.snippets[0])
		}
		if (r.form.Get("s") == "10") != (c.kind == "duckduckgo") {
			t.Errorf("%s: next form %v", c.file, r.form)
		}
	}
}

func TestPagesAndDropsRepeats(t *testing.T) {
	s := serve(t, map[string]any{"/find": func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.FormValue("p"))
		for i := range 3 {
			if page <= 3 {
				fmt.Fprintf(w, `<li><a href="/%d">x</a><p>%s %[1]d</p></li>`, 2*page+i, strings.ReplaceAll(r.FormValue("q"), "&", "and"))
			}
		}
	}})
	template := s.URL + "/find?q={word}&p={page}"
	got, err := search(t, template, "li p", "", "rain & p=9", 100)
	if err != nil || len(got) != 7 || got[0] != (Paragraph{URL: s.URL + "/2", Text: "rain and p=9 2"}) {
		t.Errorf("%v, %v", got, err)
	}
	if got, _ := search(t, template, "li p", "", "rain", 4); len(got) != 4 {
		t.Errorf("limit 4 gave %v", got)
	}
	if got, err := search(t, template, "li p", ".none", "rain", 100); !errors.Is(err, ErrUnrecognized) || got != nil {
		t.Errorf("a strange fourth page gave %v, %v", got, err)
	}
}

func TestALaterPageEndsTheResultsOnlyIfItIsNoBlock(t *testing.T) {
	const framed = `<form><input name="q" value="Rain"></form><script>track()</script>`
	for name, c := range map[string]struct {
		second         string
		blocksAll, end bool
	}{
		"a notice under the search box": {second: framed + "<p>Nothing more</p>", end: true},
		"an empty list":                 {second: "<ul></ul>", end: true},
		"a challenge":                   {second: `<p>Prove that you are human</p><input type="HIDDEN" value="/find?q=rain">`},
		"a script":                      {second: `<script>challenge("/find?q=rain")</script>`},
		"a refusal in JSON":             {second: `{"message":"slow down"}`},
		"a block under the search box":  {second: framed + "<p>Too many searches</p>", blocksAll: true},
		"a blank block":                 {blocksAll: true},
	} {
		var blocked atomic.Bool
		s := serve(t, map[string]any{"/find": func(w http.ResponseWriter, r *http.Request) {
			if r.FormValue("p") == "1" && !blocked.Load() {
				fmt.Fprint(w, framed+"<li><p>heavy rain</p></li>")
				return
			}
			blocked.Store(c.blocksAll)
			fmt.Fprint(w, c.second)
		}})
		got, err := search(t, s.URL+"/find?q={word}&p={page}", "li p", "", "rain", 100)
		if c.end && (err != nil || len(got) != 1) || !c.end && (!errors.Is(err, ErrUnrecognized) || got != nil) {
			t.Errorf("%s: %v, %v", name, got, err)
		}
	}
}

func TestDuckDuckGoPostsItsForm(t *testing.T) {
	s := serve(t, map[string]any{"/html/": func(w http.ResponseWriter, r *http.Request) {
		if r.PostFormValue("token") == "7" {
			fmt.Fprint(w, `<a class="result__snippet" href="/b">second</a>`)
			return
		}
		fmt.Fprint(w, `<a class="result__snippet" href="/a">first</a><div class="nav-link"><form action="/html/">
			<input type="submit" value="Next"><input type="hidden" name="token" value="7"></form></div>`)
	}})
	if got, err := search(t, "duckduckgo:"+s.URL+"/html/", "", "", "rain", 100); err != nil || len(got) != 2 {
		t.Errorf("%v, %v", got, err)
	}
}

func TestYaCy(t *testing.T) {
	s := serve(t, map[string]any{"/yacysearch.json": func(w http.ResponseWriter, r *http.Request) {
		item := ""
		if r.FormValue("startRecord") == "0" {
			item = `{"link":"http://pages.test/a","description":"heavy <b>rain</b>"}`
		}
		fmt.Fprintf(w, `{"channels":[{"items":[%s]}]}`, item)
	}})
	got, err := search(t, "yacy:"+s.URL, "", "", "rain", 100)
	if err != nil || len(got) != 1 || got[0] != (Paragraph{URL: "http://pages.test/a", Text: "heavy rain"}) {
		t.Errorf("%v, %v", got, err)
	}
}

func TestBlockedOrChangedPagesAreErrors(t *testing.T) {
	for name, answer := range map[string]any{
		"captcha":     "<html><p>Prove that you are human</p>",
		"blank":       "",
		"forbidden":   status(403),
		"challenge":   status(202),
		"other JSON":  `{"hits":[]}`,
		"moved field": `{"results":[{"body":"rain"}]}`,
		"upstream":    `{"results":[],"unresponsive_engines":[["one","timeout"]]}`,
		"upstream 2":  `<table><td class="response-error">CAPTCHA</table><p>No results were found.</p>`,
	} {
		if got, err := search(t, "searx:"+serve(t, map[string]any{"/search": answer}).URL, "", "", "rain", 10); err == nil {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestParseEngineRefuses(t *testing.T) {
	for _, c := range [][2]string{
		{"bing", ""}, {"searx:", ""}, {"searx:ftp://engine.test", ""}, {"http://engine.test/?q={word}", ""},
		{"http://engine.test/?q={word}", "p["}, {"http://{word}.test/", "p"},
	} {
		if _, err := ParseEngine(c[0], c[1], ""); err == nil {
			t.Errorf("accepted %q", c)
		}
	}
}

// TestOmega searches a real engine: Xapian's, run as CGI over pages that it indexed.
func TestOmega(t *testing.T) {
	const omega = "/usr/lib/cgi-bin/omega/omega"
	if _, err := os.Stat(omega); err != nil {
		shareddata.Missing(t, "xapian-omega")
	}
	dir := t.TempDir()
	for i := range 70 {
		write(t, filepath.Join(dir, "pages", fmt.Sprintf("%d.html", i)), fmt.Sprintf("<title>Day</title><p>Station%d humidity was high.</p>", i))
	}
	config := write(t, filepath.Join(dir, "omega.conf"), "database_dir "+dir+"\ntemplate_dir /usr/share/xapian-omega/templates\nlog_dir "+dir+"\n")
	if out, err := exec.Command("omindex", "--db", filepath.Join(dir, "default"), "--url", "/", filepath.Join(dir, "pages")).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	handler := &cgi.Handler{Path: omega, Root: "/omega", Env: []string{"OMEGA_CONFIG_FILE=" + config}}
	s := serve(t, map[string]any{"/omega": handler.ServeHTTP})
	got, err := search(t, "omega:"+s.URL+"/omega", "", "", "humidity", 300)
	if err != nil || len(got) != 70 || !strings.HasSuffix(got[69].URL, ".html") {
		t.Errorf("%d snippets, %v: %v", len(got), err, got)
	}
	if got, err := search(t, "omega:"+s.URL+"/omega", "", "", "zzqqxx", 300); err != nil || len(got) != 0 {
		t.Errorf("%v, %v", got, err)
	}
	if got, err := search(t, "omega:"+s.URL+"/omega?DB=absent", "", "", "humidity", 300); err == nil {
		t.Errorf("a broken engine gave %v", got)
	}
}

func FuzzResults(f *testing.F) {
	f.Add(`{"query":{"search":[{"snippet":"<b>a","pageid":1}]}}`)
	f.Add(`<a class="result__snippet" href="//x/?uddg=%">a</a>`)
	e, _ := preset("duckduckgo", "")
	f.Fuzz(func(t *testing.T, body string) {
		r, _ := e.parse(&page{&url.URL{Scheme: "http", Host: "engine"}, "", []byte(body)})
		for _, s := range r.snippets {
			if s.URL != "" && !strings.HasPrefix(s.URL, "http") {
				t.Errorf("link %q", s.URL)
			}
		}
	})
}
