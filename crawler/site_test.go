package crawler

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
)

func linking(text string, links ...string) string {
	page := "<html><nav>home about contact us</nav><p>This is " + text + "</p>"
	for _, l := range links {
		page += fmt.Sprintf("<a href=%q></a>", l)
	}
	return page
}

func walk(t *testing.T, address string, w *Walk, depth, pages int) (string, error) {
	var texts []string
	err := client(t, address, Limits{}).Walk(t.Context(), w, WalkOptions{
		Depth: depth, Pages: pages, Checkpoint: func() error { return nil },
		Emit: func(p Paragraph) error { texts = append(texts, strings.TrimPrefix(p.Text, "This is ")); return nil },
	})
	return strings.Join(texts, " "), err
}

func TestWalkStaysWithinItsBounds(t *testing.T) {
	other := serve(t, nil)
	s := serve(t, map[string]any{
		"/robots.txt":   "User-agent: *\nDisallow: /docs/private\n",
		"/docs":         status(301, "Location", "/docs/"),
		"/docs/":        linking("start", "a", "a#part", "private", "gone", "/blog", other.URL+"/docs/", "alias", "hidden", "x.png", "mailto:a@b"),
		"/docs/a":       linking("a", "b", "./"),
		"/docs/alias":   status(302, "Location", "/docs/a"),
		"/docs/hidden":  `<html><meta name="ROBOTS" content="noindex, nofollow">` + linking("hidden", "c"),
		"/docs/b":       linking("b", "c"),
		"/docs/c":       linking("c"),
		"/docs/private": linking("private"),
		"/blog":         linking("blog"),
	})
	if got, err := walk(t, s.URL+"/docs", &Walk{}, 2, 100); got != "start a b" || err != nil || len(other.asked) > 0 || slices.Contains(s.asked, "/docs/x.png") {
		t.Errorf("%q, %v after %v", got, err, s.asked)
	}
	if got, err := walk(t, s.URL+"/docs/", &Walk{}, 9, 2); got != "start a" || err != nil {
		t.Errorf("two pages: %q, %v", got, err)
	}
	if _, err := walk(t, s.URL+"/docs/private", &Walk{}, 9, 9); err == nil {
		t.Error("a forbidden start is no error")
	}
}

func TestWalkResumes(t *testing.T) {
	calls := 0
	s := serve(t, map[string]any{
		"/": linking("start", "a", "b", "login"), "/login": status(403), "/b": linking("b"), "/c": linking("c"),
		"/a": func(w http.ResponseWriter, _ *http.Request) {
			if calls++; calls == 1 {
				w.WriteHeader(http.StatusInternalServerError)
			}
			fmt.Fprint(w, linking("a", "b", "c"))
		},
	})
	var first, second Walk
	if got, err := walk(t, s.URL+"/", &first, 3, 100); got != "start b" || err == nil {
		t.Fatalf("%q, %v", got, err)
	}
	saved, _ := json.Marshal(first)
	if err := json.Unmarshal(saved, &second); err != nil {
		t.Fatal(err)
	}
	if got, err := walk(t, s.URL+"/", &second, 3, 100); got != "a c" || err != nil {
		t.Errorf("%q, %v", got, err)
	}
}
