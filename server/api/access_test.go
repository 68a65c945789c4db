package api_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"mime/multipart"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/sensegraph/sensegraph/server/api"
	"github.com/sensegraph/sensegraph/server/servertest"
	"github.com/sensegraph/sensegraph/server/tokens"
	"github.com/sensegraph/sensegraph/server/web"
)

const twoRows = "time,a\n2024-01-01T00:00:00Z,1\n2024-01-01T01:00:00Z,2\n"

var pathVariable = regexp.MustCompile(`[:*](\w+)`)

func withPages(s *api.Server) { web.Mount(s) }

func newToken(t *testing.T, s *servertest.Server, scope tokens.Scope) (id, secret string) {
	token, secret, err := s.Tokens.Create(context.Background(), "test", scope, 0)
	servertest.Must(t, err)
	return token.ID, secret
}

// wantedScope states the policy apart from the routes, so that a route declared with too low a scope fails.
func wantedScope(r api.Route) tokens.Scope {
	under := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(r.Path, p) })
	}
	reads := r.Method == "GET" || r.Method == "HEAD"
	switch {
	case under("/healthz", "/static/", "/signin", "/signout"):
		return tokens.Public
	case under("/api/v1/tokens", "/api/v1/backup", "/api/v1/restore"):
		return tokens.Admin
	case under("/api/v1/analyzers/:analyzer/actions/", "/api/v1/identify", "/api/v1/similar", "/api/v2/query", "/api/v2/read", "/graphql") || r.Path == "/sparql":
		return tokens.Read
	case under("/api/v1/analyzers") && !reads:
		return tokens.Admin
	case !reads:
		return tokens.Write
	}
	return tokens.Read
}

func TestEveryRouteWithEveryScopeAndWithNone(t *testing.T) {
	for _, public := range []bool{false, true} {
		s := servertest.Start(t, withPages, func(s *api.Server) { s.PublicRead = public })
		secrets := map[tokens.Scope]string{tokens.Public: "wrong"}
		for _, scope := range []tokens.Scope{tokens.Read, tokens.Write, tokens.Admin} {
			_, secrets[scope] = newToken(t, s, scope)
		}
		for _, r := range s.Routes() {
			if r.Method == "POST" && r.Path == "/signin" {
				continue // its own answer to an empty form is 401
			}
			for held, secret := range secrets {
				want := 0
				if needed := wantedScope(r); !held.Allows(needed) && (!public || needed != tokens.Read) {
					want = map[bool]int{true: http.StatusUnauthorized, false: http.StatusForbidden}[held == tokens.Public]
				}
				got, _ := s.Do(r.Method, pathVariable.ReplaceAllString(r.Path, "x"), "", "Authorization", "Bearer "+secret)
				if got != http.StatusUnauthorized && got != http.StatusForbidden && got != http.StatusInternalServerError {
					got = 0
				}
				if got != want {
					t.Errorf("%s %s with scope %q, public %v: got %d, want %d (0 is let in)", r.Method, r.Path, held, public, got, want)
				}
			}
		}
	}
}

func TestATokenStopsWorkingWhenRevokedOrExpired(t *testing.T) {
	s := servertest.Start(t)
	id, secret := newToken(t, s, tokens.Read)
	session, err := s.Tokens.SignIn(context.Background(), secret, time.Hour)
	servertest.Must(t, err)
	_, brief, err := s.Tokens.Create(context.Background(), "brief", tokens.Read, time.Nanosecond)
	servertest.Must(t, err)
	statuses := func() (got []int) {
		for _, token := range []string{secret, session, brief} {
			status, _ := s.Do("GET", "/api/v1/streams", "", "Authorization", "Bearer "+token)
			got = append(got, status)
		}
		return got
	}
	if got := statuses(); !slices.Equal(got, []int{200, 200, 401}) {
		t.Errorf("before revoking: %v", got)
	}
	s.Do("DELETE", "/api/v1/tokens/"+id, "")
	if got := statuses(); !slices.Equal(got, []int{401, 401, 401}) {
		t.Errorf("after revoking: %v", got)
	}
}

func TestSecretsAreNotStored(t *testing.T) {
	s := servertest.Start(t)
	_, secret := newToken(t, s, tokens.Admin)
	rows := 0
	servertest.Must(t, s.App.Engine.Scan(context.Background(), "tokens", "", "", func(key string, value []byte) bool {
		if rows++; strings.Contains(key+string(value), secret[3:]) {
			t.Error("the secret is in the store")
		}
		return true
	}))
	if rows != 1 {
		t.Errorf("%d tokens are stored, want 1", rows)
	}
}

func TestAPublicLoopbackServerAnswersOnlyToItsOwnName(t *testing.T) {
	s := servertest.Start(t, func(s *api.Server) { s.PublicRead = true })
	for host, want := range map[string]int{"localhost:1": 200, "127.0.0.1": 200, "rebound.example": 401} {
		if got, _ := s.Do("GET", "/api/v1/streams", "", "Authorization", "", "Host", host); got != want {
			t.Errorf("Host %s: %d, want %d", host, got, want)
		}
	}
}

func TestRequestsAreBoundedAndMistakesNamed(t *testing.T) {
	s := servertest.Start(t)
	var bomb bytes.Buffer
	w := gzip.NewWriter(&bomb)
	_, _ = w.Write(bytes.Repeat([]byte(" "), api.MaxBody+1))
	w.Close()
	for _, c := range []struct {
		method, path, body, encoding string
		status                       int
		says                         string
	}{
		{"POST", "/api/v1/labels", bomb.String(), "gzip", 413, "16 MiB"},
		{"POST", "/api/v1/labels", "{}", "br", 400, "gzip"},
		{"POST", "/api/v1/labels", `{"lables": []}`, "", 400, "lables"},
		{"GET", "/api/v1/streams?propery=x", "", "", 400, "propery"},
		{"GET", "/api/v1/streams?limit=few", "", "", 400, "limit"},
		{"GET", "/api/v1/streams?property=air_temp", "", "", 400, "air_temperature"},
		{"GET", "/api/v1/streams?bbox=1,2,3", "", "", 400, "WEST"},
		{"GET", "/api/v1/streams?from=yesterday", "", "", 400, "yesterday"},
		{"GET", "/api/v1/streams/nothing%2Fhere", "", "", 404, "nothing/here"},
		{"POST", "/api/v1/ingest?file=notes.txt", "just some words", "", 400, "not_readings"},
	} {
		if status, text := s.Do(c.method, c.path, c.body, "Content-Encoding", c.encoding); status != c.status || !strings.Contains(text, c.says) {
			t.Errorf("%s %s: %d %s, want %d and %q", c.method, c.path, status, text, c.status, c.says)
		}
	}
}

func TestAFormUploadTakesOneFileAndDropsNoneUnseen(t *testing.T) {
	for files, want := range map[int]int{1: 200, 2: 400} {
		s := servertest.Start(t)
		var body bytes.Buffer
		form := multipart.NewWriter(&body)
		for range files {
			part, _ := form.CreateFormFile("file", "roof.csv")
			_, _ = part.Write([]byte(twoRows))
		}
		form.Close()
		status, text := s.Do("POST", "/api/v1/ingest", body.String(), "Content-Type", form.FormDataContentType())
		if _, err := s.App.Resolve("roof/a"); status != want || (err == nil) != (want == 200) {
			t.Errorf("%d files: %d %s, and %v", files, status, text, err)
		}
	}
}

func TestOpenAPIHoldsEveryRouteAndRepliesFitIt(t *testing.T) {
	s := servertest.Start(t)
	s.LoadDemo()
	type content map[string]struct{ Schema *jsonschema.Schema }
	var doc struct {
		Paths map[string]map[string]struct {
			Summary   string
			Responses map[string]struct{ Content content }
		}
	}
	s.JSON("GET", "/api/v1/openapi.json", "", &doc)
	checked := 0
	for _, r := range s.Routes() {
		operation := doc.Paths[pathVariable.ReplaceAllString(r.Path, "{$1}")][strings.ToLower(r.Method)]
		if operation.Summary == "" && strings.HasPrefix(r.Path, "/api/v1/") {
			t.Errorf("%s %s is not described", r.Method, r.Path)
		}
		schema := operation.Responses["2XX"].Content["application/json"].Schema
		path := strings.NewReplacer(":stream", "EWR%2Fc3", ":analyzer", "slope").Replace(r.Path)
		if r.Method != "GET" || schema == nil {
			continue
		}
		status, text := s.Do("GET", path, "")
		if status != http.StatusOK {
			continue // it needs parameters
		}
		var reply any
		servertest.Must(t, json.Unmarshal([]byte(text), &reply))
		resolved, err := schema.Resolve(nil)
		servertest.Must(t, err)
		if checked++; resolved.Validate(reply) != nil {
			t.Errorf("GET %s does not fit its schema: %v", path, resolved.Validate(reply))
		}
	}
	if checked < 8 {
		t.Errorf("only %d replies were checked", checked)
	}
	if _, metrics := s.Do("GET", "/metrics", ""); !strings.Contains(metrics, "sensegraph_streams 27") || !strings.Contains(metrics, `route="GET /api/v1/status"`) {
		t.Errorf("metrics:\n%s", metrics)
	}
}
