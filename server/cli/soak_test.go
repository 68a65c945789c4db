//go:build linux

package cli

import (
	"context"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sensegraph/sensegraph/server/demo"
	"github.com/sensegraph/sensegraph/server/servertest"
)

// TestSoak runs feeds, files, labels, imports, queries and pages against one server at once, and none may fail.
// With $SENSEGRAPH_SOAK set to a length such as 10m, its memory, goroutines and open files must also level off.
func TestSoak(t *testing.T) {
	length, err := time.ParseDuration(os.Getenv("SENSEGRAPH_SOAK"))
	long := err == nil
	if !long {
		length = 2 * time.Second
	}
	server := startServer(t, "serve", "--data", t.TempDir())
	send := func(method, path, media, body string) string {
		req, _ := http.NewRequest(method, server.URL+path, strings.NewReader(body))
		req.Header.Set("Authorization", "Bearer "+servertest.Token)
		req.Header.Set("Content-Type", media)
		reply, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Errorf("%s: %v", path, err)
			return ""
		}
		defer reply.Body.Close()
		text, err := io.ReadAll(reply.Body)
		if err != nil || reply.StatusCode >= 300 {
			t.Errorf("%s: %d %v %.300s", path, reply.StatusCode, err, text)
		}
		return string(text)
	}
	ingest := func(station, sample string) {
		file, _ := demo.Sample.ReadFile("sample/" + sample + ".csv.gz")
		send("POST", "/api/v1/ingest?station="+station, "", string(file))
	}
	ingest("EWR", "EWR")

	ctx, cancel := context.WithTimeout(context.Background(), length)
	defer cancel()
	var wg sync.WaitGroup
	repeat := func(pause time.Duration, work func(turn int)) {
		wg.Go(func() {
			for turn := 0; ctx.Err() == nil && !t.Failed(); turn++ {
				work(turn)
				time.Sleep(pause)
			}
		})
	}
	repeat(20*time.Millisecond, func(turn int) {
		var lines strings.Builder
		for station := range 50 {
			sun := math.Sin(float64(turn+station) / 144 * 2 * math.Pi)
			fmt.Fprintf(&lines, "air,station=s%d t=%.1f,rh=%.0f %d\n", station, 12+6*sun+float64(turn%7)/10, 70-20*sun, 1704067200+turn*600)
		}
		send("POST", "/write?precision=s", "", lines.String())
	})
	repeat(time.Second, func(turn int) {
		ingest("visitor", demo.Stations[turn%3])
		send("POST", "/api/v1/labels", "", `{"labels": [{"stream": "visitor/c3", "property": "air_temperature"}]}`)
		send("POST", "/api/v1/analyze", "", `{"streams": ["visitor/c1", "visitor/c3"]}`)
		send("POST", "/api/v1/delete", "", `{"streams": ["visitor/c1", "visitor/c2", "visitor/c3", "visitor/c4"]}`)
	})
	repeat(500*time.Millisecond, func(turn int) {
		var triples strings.Builder
		for i := range 5000 {
			fmt.Fprintf(&triples, "<urn:thing:%d:%d> <urn:weighs> \"%d\" .\n", turn, i, turn*i)
		}
		send("POST", "/api/v1/import?graph=urn:soak&replace=true", "application/n-triples", triples.String())
	})
	repeat(20*time.Millisecond, func(turn int) {
		send("GET", "/sparql?query="+url.QueryEscape("SELECT ?p (COUNT(*) AS ?n) { ?s sosa:observedProperty ?p } GROUP BY ?p"), "", "")
		send("POST", "/api/v2/query?lang=gizmo", "", `g.V("EWR/c3").in("<rdfs:label>").in("<sim:subject>").forEach((d) => g.emit(d))`)
		send("POST", "/graphql", "application/json", `{"query": "{ stream(id: \"EWR/c3\") { similar { weight } readings(points: 100) { value } } }"}`)
		send("GET", []string{"/streams?search=rain", "/streams/EWR%2Fc4", "/graph", "/review", "/api/v1/export"}[turn%5], "", "")
	})
	samples := map[string][]float64{}
	gauge := regexp.MustCompile(`(?m)^(go_goroutines|process_open_fds|process_resident_memory_bytes) (.*)`)
	repeat(time.Second, func(int) {
		for _, m := range gauge.FindAllStringSubmatch(send("GET", "/metrics", "", ""), -1) {
			value, _ := strconv.ParseFloat(m[2], 64)
			samples[m[1]] = append(samples[m[1]], value)
		}
	})
	wg.Wait()

	if log := server.Output(); strings.Contains(log, "level=ERROR") || len(samples) != 3 {
		t.Errorf("%d gauges were read, and the server logged:\n%s", len(samples), log)
	}
	for name, values := range samples {
		var fifths []float64
		for part := range slices.Chunk(values, len(values)/5+1) {
			fifths = append(fifths, slices.Sorted(slices.Values(part))[len(part)/2])
		}
		t.Logf("%s, median of each fifth: %.0f", name, fifths)
		if long && fifths[len(fifths)-1] > 1.25*fifths[len(fifths)/2] {
			t.Errorf("%s is still growing", name)
		}
	}
}
