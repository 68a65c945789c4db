package servertest

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
)

// Client calls a test server with the admin token.
type Client struct {
	URL string
	t   testing.TB
}

// NewClient is for a server that was started some other way, with Token.
func NewClient(t testing.TB, url string) Client { return Client{url, t} }

// Try makes a request and returns the status and body. Headers come as names and values in turn.
func (c Client) Try(method, path, body string, headers ...string) (int, string, error) {
	req, err := http.NewRequest(method, c.URL+path, strings.NewReader(body))
	if err != nil {
		return 0, "", err
	}
	req.Header.Set("Authorization", "Bearer "+Token)
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	req.Host = req.Header.Get("Host")
	reply, err := http.DefaultTransport.RoundTrip(req)
	if err != nil {
		return 0, "", err
	}
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	return reply.StatusCode, string(text), err
}

// Do is Try for a request that must be answered.
func (c Client) Do(method, path, body string, headers ...string) (int, string) {
	c.t.Helper()
	status, text, err := c.Try(method, path, body, headers...)
	Must(c.t, err)
	return status, text
}

// JSON makes a request that must succeed, and decodes its reply into result.
func (c Client) JSON(method, path, body string, result any) {
	c.t.Helper()
	status, text := c.Do(method, path, body)
	if status != http.StatusOK {
		c.t.Fatalf("%s %s: %d %s", method, path, status, text)
	}
	Must(c.t, json.Unmarshal([]byte(text), &result))
}
