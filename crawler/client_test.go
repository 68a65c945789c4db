package crawler

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// A site is a loopback server that notes what it is asked for.
type site struct {
	*httptest.Server
	mu    sync.Mutex
	asked []string
	times []time.Time
}

// serve answers each path with a handler or a string, and any other with 404.
func serve(t *testing.T, pages map[string]any) *site {
	s := &site{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.UserAgent(), Agent+"/") {
			t.Errorf("user agent %q", r.UserAgent())
		}
		s.mu.Lock()
		s.asked, s.times = append(s.asked, r.URL.RequestURI()), append(s.times, time.Now())
		s.mu.Unlock()
		switch page := pages[r.URL.Path].(type) {
		case string:
			fmt.Fprint(w, page)
		case func(http.ResponseWriter, *http.Request):
			page(w, r)
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(s.Close)
	return s
}

func status(code int, header ...string) func(http.ResponseWriter, *http.Request) {
	return func(w http.ResponseWriter, _ *http.Request) {
		if header != nil {
			w.Header().Set(header[0], header[1])
		}
		w.WriteHeader(code)
	}
}

func client(t *testing.T, address string, limits Limits) *Client {
	if limits.Delay == 0 {
		limits.Delay = time.Microsecond
	}
	c, err := NewClient(address, limits)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func get(t *testing.T, c *Client, path string) error {
	_, err := c.fetch(t.Context(), c.home.ResolveReference(&url.URL{Path: path}), nil)
	return err
}

func TestLimits(t *testing.T) {
	other := serve(t, map[string]any{"/": "hello"})
	s := serve(t, map[string]any{
		"/robots.txt": "User-agent: *\nDisallow: /\n\nUser-agent: sensegraph\nDisallow: /private\n",
		"/open":       "hello",
		"/private":    "hello",
		"/detour":     status(302, "Location", "/private"),
		"/away":       status(302, "Location", other.URL),
		"/loop":       status(302, "Location", "/loop"),
		"/packed": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			z := gzip.NewWriter(w)
			fmt.Fprint(z, strings.Repeat("a", 100_000))
			z.Close()
		},
	})
	c := client(t, s.URL, Limits{MaxBytes: 1000})
	for path, want := range map[string]error{
		"/open": nil, "/private": ErrDisallowed, "/detour": ErrDisallowed, "/away": ErrOtherHost, "/loop": errRedirects, "/packed": errTooLarge,
	} {
		if err := get(t, c, path); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", path, err, want)
		}
	}
	if len(other.asked) > 0 || slices.Contains(s.asked, "/private") || slices.Contains(s.asked[1:], "/robots.txt") {
		t.Errorf("asked for %v, and the other host for %v", s.asked, other.asked)
	}
	if err := get(t, client(t, s.URL, Limits{IgnoreRobots: true}), "/private"); err != nil {
		t.Error(err)
	}
}

func TestUnreadableRobots(t *testing.T) {
	for code, allowed := range map[int]bool{403: true, 404: true, 429: false, 500: false} {
		s := serve(t, map[string]any{"/robots.txt": status(code), "/": "hello"})
		if err := get(t, client(t, s.URL, Limits{}), "/"); (err == nil) != allowed {
			t.Errorf("robots.txt with status %d: %v", code, err)
		}
	}
}

func TestWaitsAsAsked(t *testing.T) {
	calls := 0
	s := serve(t, map[string]any{
		"/robots.txt": "User-agent: *\nCrawl-delay: 0.05\n",
		"/": func(w http.ResponseWriter, r *http.Request) {
			if calls++; calls == 1 {
				status(429, "Retry-After", "1")(w, r)
			}
		},
		"/later": status(503, "Retry-After", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)),
	})
	c := client(t, s.URL, Limits{})
	if err := get(t, c, "/"); err != nil {
		t.Fatal(err)
	}
	if s.times[1].Sub(s.times[0]) < 50*time.Millisecond || s.times[2].Sub(s.times[1]) < time.Second {
		t.Errorf("asked too soon: %v", s.times)
	}
	for _, path := range []string{"/later", "/"} {
		if err := get(t, c, path); !errors.Is(err, ErrBusy) || len(s.asked) != 4 {
			t.Errorf("%s: %v after %v", path, err, s.asked)
		}
	}
}

func TestTimesOutAndKeepsPasswordsOutOfErrors(t *testing.T) {
	s := serve(t, map[string]any{"/": func(_ http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password == "secret" {
			<-r.Context().Done()
		}
	}})
	c := client(t, strings.Replace(s.URL, "//", "//me:secret@", 1), Limits{Timeout: 100 * time.Millisecond, IgnoreRobots: true})
	if err := get(t, c, "/"); !errors.Is(err, context.DeadlineExceeded) || strings.Contains(err.Error(), "secret") {
		t.Error(err)
	}
}
