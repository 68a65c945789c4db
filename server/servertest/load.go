package servertest

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/sensegraph/sensegraph/server/app"
)

// Load writes files, live readings, labels and imports to a server that is about to fail, and remembers which were
// acknowledged. Write n of each sort has its own station or graph, so each can be checked for being whole.
type Load struct {
	tried [len(writes)]int
	mu    sync.Mutex
	acked map[string]bool
}

// rows is how large write n is. Some are large enough to be stored in several steps.
func rows(n int) int { return []int{200, 3000, 50, 150_000}[n%4] }

func repeated(n int, line func(i int) string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(line(i))
	}
	return text.String()
}

var writes = [...]struct {
	sort string
	send func(name string, n int) (path, body string)
}{
	{"file", func(name string, n int) (string, string) {
		return "/api/v1/ingest?station=" + name, "time,a,b\n" + repeated(rows(n), func(i int) string {
			return fmt.Sprintf("%d,%v,%d\n", 1704067200+i*600, float64(i*i%9973)/7, i%144)
		})
	}},
	{"feed", func(name string, n int) (string, string) {
		return "/write?precision=s", repeated(rows(n%3), func(i int) string {
			return fmt.Sprintf("%s a=%d.5,b=%d %d\n", name, i%31, i%144, 1704067200+i*600)
		})
	}},
	{"import", func(name string, n int) (string, string) {
		return "/api/v1/import?format=ntriples&graph=urn:" + name, repeated(rows(n)/3, func(i int) string {
			return fmt.Sprintf("<urn:%s:%d> <urn:holds> \"%x\" .\n", name, i, uint64(i+n)*0x9e3779b97f4a7c15)
		})
	}},
}

// Run writes each sort in a loop, until a write is not acknowledged or stop is set. An answer that comes after
// stop is set does not count. It returns the statuses of the writes that were refused.
func (l *Load) Run(c Client, stop *atomic.Bool) (refusals []int) {
	send := func(key, path, body string) bool {
		status, _, err := c.Try("POST", path, body)
		l.mu.Lock()
		defer l.mu.Unlock()
		if err == nil && status >= http.StatusMultipleChoices {
			refusals = append(refusals, status)
		}
		if l.acked == nil {
			l.acked = map[string]bool{}
		}
		l.acked[key] = err == nil && status < http.StatusMultipleChoices && (stop == nil || !stop.Load())
		return l.acked[key]
	}
	var wg sync.WaitGroup
	for i, w := range writes {
		wg.Go(func() {
			for ok := true; ok; l.tried[i]++ {
				name := fmt.Sprint(w.sort, l.tried[i])
				path, body := w.send(name, l.tried[i])
				if ok = send(name, path, body); ok && w.sort != "import" && l.tried[i]%8 == 0 {
					ok = send(name+" label", "/api/v1/labels", `{"labels": [{"stream": "`+name+`/a", "property": "wind_speed"}]}`)
				}
			}
		})
	}
	wg.Wait()
	return refusals
}

func (l *Load) String() string {
	acked := 0
	for _, ok := range l.acked {
		if ok {
			acked++
		}
	}
	return fmt.Sprintf("%d of %d writes were acknowledged", acked, len(l.acked))
}

// Check fails unless every acknowledged write is there, and every other is whole or absent.
func (l *Load) Check(c Client) {
	c.t.Helper()
	var list app.Streams
	c.JSON("GET", "/api/v1/streams", "", &list)
	held := map[string][]int{}
	for _, s := range list.Streams {
		held[s.Station] = append(held[s.Station], int(s.Points))
		if s.Column == "a" && l.acked[s.Station+" label"] && !s.Labelled {
			c.t.Errorf("the label of %s is lost", s.Name())
		}
		var readings []app.Reading
		if c.JSON("GET", "/api/v1/streams/"+s.ID+"/readings?points=10", "", &readings); len(readings) == 0 {
			c.t.Errorf("%s has no readings", s.Name())
		}
	}
	for _, row := range c.Select(`SELECT ?g (COUNT(*) AS ?n) { GRAPH ?g { ?s <urn:holds> ?o } } GROUP BY ?g`) {
		n, _ := strconv.Atoi(row["n"])
		held[strings.TrimPrefix(row["g"], "urn:")] = []int{n}
	}
	for i, w := range writes {
		for n := range l.tried[i] {
			name := fmt.Sprint(w.sort, n)
			whole := map[string][]int{"file": {rows(n), rows(n)}, "feed": {rows(n % 3), rows(n % 3)}, "import": {rows(n) / 3}}[w.sort]
			if got := held[name]; !slices.Equal(got, whole) && (got != nil || l.acked[name]) {
				c.t.Errorf("%s (acknowledged: %v) holds %v, want %v", name, l.acked[name], got, whole)
			}
		}
	}
}

// CheckEnriched fails unless analysis finishes unasked, and leaves every stream described, judged and compared.
func (l *Load) CheckEnriched(c Client) {
	c.t.Helper()
	var status app.Status
	Eventually(c.t, "analysis to resume and finish", func() bool {
		c.JSON("GET", "/api/v1/status", "", &status)
		return status.Pending == 0 && status.Jobs == 0
	})
	whole := c.Select(`SELECT DISTINCT ?s { ?s a sg:Stream ; sg:verdict ?v ; sg:findings [ prov:wasAttributedTo sg:analyzer-slope ] ; ^sim:subject ?n }`)
	if len(whole) != status.Streams || status.Streams == 0 {
		c.t.Errorf("%d of %d streams are whole in the graph", len(whole), status.Streams)
	}
}

// Select runs a SPARQL query and returns its rows' values.
func (c Client) Select(query string) (rows []map[string]string) {
	c.t.Helper()
	var answer struct {
		Results struct {
			Bindings []map[string]struct{ Value string }
		}
	}
	c.JSON("GET", "/sparql?query="+url.QueryEscape(query), "", &answer)
	for _, binding := range answer.Results.Bindings {
		row := map[string]string{}
		for name, term := range binding {
			row[name] = term.Value
		}
		rows = append(rows, row)
	}
	return rows
}
