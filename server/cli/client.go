package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/sensegraph/sensegraph/server/api"
)

// client calls the HTTP API.
type client struct {
	http     *http.Client
	base     string
	token    string
	progress func(message string)
	close    func() error
}

// request is one call. Its body is an io.Reader, or else a value to send as JSON.
type request struct {
	method, path string
	query        url.Values
	body         any
	contentType  string
	accept       string
}

// apiError is an error that the API reported.
type apiError struct {
	status int
	body   api.Error
}

func (e *apiError) Error() string { return e.body.Error }

// hasCode reports whether err is an API error with this code.
func hasCode(err error, code string) bool {
	var failed *apiError
	return errors.As(err, &failed) && failed.body.Code == code
}

// open makes a call and returns the reply, whose body the caller closes.
func (c *client) open(ctx context.Context, r request) (*http.Response, error) {
	body, isReader := r.body.(io.Reader)
	if !isReader && r.body != nil {
		data, err := json.Marshal(r.body)
		if err != nil {
			return nil, err
		}
		body, r.contentType = bytes.NewReader(data), "application/json"
	}
	req, err := http.NewRequestWithContext(ctx, r.method, c.base+r.path+"?"+r.query.Encode(), body)
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", cmp.Or(r.contentType, "application/octet-stream"))
	req.Header.Set("Accept", cmp.Or(r.accept, "*/*"))
	if c.token != "" {
		req.Header.Set("Authorization", "Bearer "+c.token)
	}
	reply, err := c.http.Do(req)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", c.base, cmp.Or(errors.Unwrap(err), err))
	}
	if reply.StatusCode < http.StatusMultipleChoices {
		return reply, nil
	}
	defer reply.Body.Close()
	text, _ := io.ReadAll(io.LimitReader(reply.Body, 64<<10))
	failed := &apiError{status: reply.StatusCode}
	if json.Unmarshal(text, &failed.body) != nil || failed.body.Error == "" {
		failed.body.Error = cmp.Or(strings.TrimSpace(string(text)), reply.Status)
	}
	if reply.StatusCode == http.StatusUnauthorized {
		failed.body.Error = c.base + " wants a valid token: set $SENSEGRAPH_TOKEN"
	}
	return nil, failed
}

// copy makes a call and writes the reply to w.
func (c *client) copy(ctx context.Context, r request, w io.Writer) error {
	reply, err := c.open(ctx, r)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	_, err = io.Copy(w, reply.Body)
	return err
}

// call makes a call, shows its progress, and decodes its JSON result.
func (c *client) call(ctx context.Context, r request, result any) error {
	r.accept = api.Events + ", application/json"
	reply, err := c.open(ctx, r)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	decoder := json.NewDecoder(reply.Body)
	switch {
	case reply.StatusCode == http.StatusNoContent:
		return nil
	case reply.Header.Get("Content-Type") != api.Events:
		return decoder.Decode(&result)
	}
	for {
		var event api.Event
		switch err := decoder.Decode(&event); {
		case err != nil:
			return fmt.Errorf("the reply broke off: %w", err)
		case event.Error != nil:
			return &apiError{body: *event.Error}
		case event.Result != nil:
			return json.Unmarshal(event.Result, &result)
		}
		c.progress(event.Progress)
	}
}

func (c *client) get(ctx context.Context, path string, query url.Values, result any) error {
	return c.call(ctx, request{method: "GET", path: path, query: query}, result)
}

func (c *client) post(ctx context.Context, path string, query url.Values, body, result any) error {
	return c.call(ctx, request{method: "POST", path: path, query: query, body: body}, result)
}

func streamPath(ref string) string { return "/api/v1/streams/" + url.PathEscape(ref) }
