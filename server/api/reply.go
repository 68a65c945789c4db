package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/gin-gonic/gin/binding"

	"github.com/sensegraph/sensegraph/server/fault"
	"github.com/sensegraph/sensegraph/server/input"
	"github.com/sensegraph/sensegraph/server/params"
	"github.com/sensegraph/sensegraph/server/storage"
)

// Error is the body of every failed reply.
type Error struct {
	Error string `json:"error"`
	// Code is set for the errors that a client may want to handle: not_readings and date_order.
	Code string `json:"code,omitempty"`
}

func errorBody(err error) Error {
	body := Error{Error: err.Error()}
	var tooLarge *http.MaxBytesError
	switch {
	case errors.As(err, &tooLarge):
		body.Error = fmt.Sprintf("the body is over this request's limit of %d MiB", tooLarge.Limit>>20)
	case errors.Is(err, input.ErrNotReadings):
		body.Code = "not_readings"
	case errors.Is(err, input.ErrDateOrder):
		body.Code = "date_order"
	}
	return body
}

var statuses = map[fault.Kind]int{
	0: http.StatusInternalServerError, fault.Invalid: http.StatusBadRequest, fault.NotFound: http.StatusNotFound,
	fault.Conflict: http.StatusConflict, fault.TooLarge: http.StatusRequestEntityTooLarge, fault.Busy: http.StatusTooManyRequests,
	fault.Unauthorized: http.StatusUnauthorized, fault.Forbidden: http.StatusForbidden, fault.Unavailable: http.StatusServiceUnavailable,
}

// statusClientLeft is only ever logged.
const statusClientLeft = 499

func (s *Server) fail(c *gin.Context, route Route, err error) int {
	status := statuses[fault.KindOf(err)]
	var tooLarge *http.MaxBytesError
	switch {
	case errors.As(err, &tooLarge):
		status = http.StatusRequestEntityTooLarge
	case errors.Is(err, storage.ErrFull):
		status = http.StatusInsufficientStorage
	case errors.Is(c.Request.Context().Err(), context.Canceled):
		status = statusClientLeft
	case status == http.StatusInternalServerError && errors.Is(err, context.DeadlineExceeded):
		status, err = http.StatusServiceUnavailable, fmt.Errorf("the request took over %v: %w", RequestTimeout, err)
	case status == http.StatusUnauthorized:
		c.Header("WWW-Authenticate", `Bearer realm="sensegraph"`)
	case status == http.StatusTooManyRequests && c.Writer.Header().Get("Retry-After") == "":
		c.Header("Retry-After", "1")
	}
	if c.Writer.Written() {
		return status
	}
	for _, name := range []string{"Content-Type", "Content-Encoding", "Content-Disposition"} {
		c.Writer.Header().Del(name)
	}
	if route.Fail != nil {
		route.Fail(c, status, err)
	} else {
		c.JSON(status, errorBody(err))
	}
	return status
}

// ReadQuery fills a struct from the query, and refuses a parameter that it has no field for.
func ReadQuery(c *gin.Context, into any) error {
	query, err := url.ParseQuery(c.Request.URL.RawQuery)
	if err != nil {
		return fault.Invalid.Errorf("the URL's query: %w", err)
	}
	fields := params.Fields(into)
	for name, values := range query {
		if !slices.ContainsFunc(fields, func(f params.Field) bool { return f.Name == name }) {
			return fault.Invalid.Errorf("unknown parameter %q", name)
		}
		if err := binding.MapFormWithTag(into, map[string][]string{name: values}, "form"); err != nil {
			return fault.Invalid.Errorf("parameter %s cannot be %q", name, values[0])
		}
	}
	return nil
}

// ReadJSON fills a struct from the body, which may be empty, and refuses a key that it has no field for.
func ReadJSON(c *gin.Context, into any) error {
	decoder := json.NewDecoder(c.Request.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil && !errors.Is(err, io.EOF) {
		return fault.Invalid.Errorf("the JSON body, at byte %d: %w", decoder.InputOffset(), err)
	}
	return nil
}

// PathParam is a part of the path, unescaped.
func PathParam(c *gin.Context, name string) string {
	value, _ := url.PathUnescape(c.Param(name))
	return value
}

// JSON returns a function that replies with an operation's results, as in: return JSON(c)(s.App.Detail(ctx, id)).
func JSON(c *gin.Context) func(value any, err error) error {
	return func(value any, err error) error {
		if err == nil {
			c.JSON(http.StatusOK, value)
		}
		return err
	}
}

// Events is the media type of JSON Lines of [Event], which a client accepts in order to see progress.
const Events = "application/x-ndjson"

// Event is one line of such a reply. The last has a Result or an Error.
type Event struct {
	Progress string          `json:"progress,omitempty"`
	Result   json.RawMessage `json:"result,omitempty"`
	*Error
}

// WithProgress replies with work's result as JSON or, if the client accepts [Events], with its progress first.
func WithProgress(c *gin.Context, work func(progress func(message string)) (any, error)) error {
	if !strings.Contains(c.GetHeader("Accept"), Events) {
		return JSON(c)(work(func(string) {}))
	}
	_ = http.NewResponseController(c.Writer).EnableFullDuplex()
	var mu sync.Mutex
	var over bool
	next := time.Now().Add(200 * time.Millisecond)
	send := func(e Event) {
		c.Header("Content-Type", Events)
		_ = json.NewEncoder(c.Writer).Encode(e) // a client that has left cancels the work
		c.Writer.Flush()
	}
	value, err := work(func(message string) {
		mu.Lock()
		defer mu.Unlock()
		if now := time.Now(); !over && now.After(next) {
			next = now.Add(100 * time.Millisecond)
			send(Event{Progress: message})
		}
	})
	mu.Lock()
	defer mu.Unlock()
	over = true
	var last Event
	if err == nil {
		last.Result, err = json.Marshal(value)
	}
	if err != nil {
		if !c.Writer.Written() {
			return err
		}
		last.Error = new(errorBody(err))
	}
	send(last)
	return nil
}

// withQuery makes a handler of an operation on the query's parameters, whose result is sent as JSON.
func withQuery[Q any](operation func(*gin.Context, Q) (any, error)) func(*gin.Context) error {
	return handler(ReadQuery, operation)
}

// withBody is withQuery for a JSON body.
func withBody[B any](operation func(*gin.Context, B) (any, error)) func(*gin.Context) error {
	return handler(ReadJSON, operation)
}

func handler[T any](read func(*gin.Context, any) error, operation func(*gin.Context, T) (any, error)) func(*gin.Context) error {
	return func(c *gin.Context) error {
		var in T
		if err := read(c, &in); err != nil {
			return err
		}
		return JSON(c)(operation(c, in))
	}
}
