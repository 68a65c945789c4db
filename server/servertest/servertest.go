// Package servertest starts real servers, with real analyzer processes, for tests.
// A package that uses it must call builtin.ServeIfAsked in its TestMain.
package servertest

import (
	"context"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/sensegraph/sensegraph/server/api"
	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/demo"
	"github.com/sensegraph/sensegraph/server/storage"
	"github.com/sensegraph/sensegraph/server/storage/pebbledb"
)

// Token has the admin scope on every test server.
const Token = "test-token-0123456789"

// Server is an empty store, served on loopback until the test ends.
type Server struct {
	*api.Server
	Client
}

// Start serves a new store. Each setup may change the server before its first request.
// Analysis starts with the first call of Settle or App.Start.
func Start(t testing.TB, setup ...func(*api.Server)) *Server {
	t.Helper()
	return StartOn(t, pebbledb.Memory(), setup...)
}

// StartOn is Start on a given engine, which it closes.
func StartOn(t testing.TB, engine storage.Engine, setup ...func(*api.Server)) *Server {
	t.Helper()
	a, err := app.Open(app.Config{Engine: engine, Dir: t.TempDir()})
	Must(t, err)
	t.Cleanup(func() { Must(t, a.Close()) })
	handler, err := api.New(api.Config{App: a, Token: Token, Loopback: true})
	Must(t, err)
	for _, change := range setup {
		change(handler)
	}
	listening := httptest.NewServer(handler)
	t.Cleanup(listening.Close)
	return &Server{handler, NewClient(t, listening.URL)}
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually waits for something that happens in the background.
func Eventually(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !happened(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting: %s", what)
		}
	}
}

// Ingest stores a file's text as readings of a station.
func (s *Server) Ingest(station, text string) {
	s.t.Helper()
	_, err := s.App.Ingest(context.Background(), strings.NewReader(text), app.IngestOptions{FileOptions: app.FileOptions{File: station + ".csv"}, Station: station})
	Must(s.t, err)
}

// Settle finishes all analysis, none of which may fail.
func (s *Server) Settle() {
	s.t.Helper()
	analyzed, err := s.App.Analyze(context.Background(), nil, false, nil)
	Must(s.t, err)
	if len(analyzed.Failures) > 0 {
		s.t.Fatalf("analysis failed: %+v", analyzed.Failures)
	}
}

// LoadDemo stores and analyzes the demo's sample: streams c1 to c9 at EWR, JFK and LGA, where c3 is air temperature.
func (s *Server) LoadDemo() {
	s.t.Helper()
	for _, station := range demo.Stations {
		text, err := demo.Sample.ReadFile("sample/" + station + ".csv.gz")
		Must(s.t, err)
		s.Ingest(station, string(text))
	}
	s.Settle()
}
