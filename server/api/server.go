// Package api serves the application over HTTP.
package api

import (
	"context"
	"fmt"
	"net/http"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/gin-gonic/gin"
	"golang.org/x/sync/semaphore"

	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/fault"
	"github.com/sensegraph/sensegraph/server/tokens"
)

// Config says how to serve an App.
type Config struct {
	App *app.App
	// Token is a secret with the admin scope, besides those that are stored.
	Token string
	// PublicRead lets anyone read without a token.
	PublicRead bool
	// Loopback says that the server listens only on this machine.
	Loopback bool
}

// Server is the HTTP handler.
type Server struct {
	Config
	Tokens  *tokens.Store
	router  *gin.Engine
	routes  []Route
	metrics *metrics
	// examining bounds the files that are in memory at once.
	examining *semaphore.Weighted
}

// Route is one endpoint, and all that the OpenAPI document says of it.
type Route struct {
	// Path is in gin's form, such as /api/v1/streams/:stream. A route with no Summary is left out of the document.
	Method, Path, Summary string
	Scope                 tokens.Scope
	// Query is a struct with `form` and `doc` tags.
	Query any
	// Body and Reply are values of the JSON types, or a Media for anything else.
	Body, Reply any
	// MaxBody bounds the body in bytes, after any gzip encoding is undone. Zero is [MaxBody].
	MaxBody int64
	// Long lifts [RequestTimeout], for work whose length follows the data. It still ends if the client leaves.
	Long bool
	// PasswordInQuery also takes the token from the p parameter, as InfluxDB's clients send it.
	PasswordInQuery bool
	// Fail, if set, writes errors in place of the usual JSON.
	Fail func(c *gin.Context, status int, err error)
	// Handle's error becomes the reply, with the status that its fault.Kind calls for.
	Handle func(c *gin.Context) error
}

// Media lists the media types of a body that is not one JSON type.
type Media []string

var quietGin = sync.OnceFunc(func() { gin.SetMode(gin.ReleaseMode) })

// New makes the handler.
func New(c Config) (*Server, error) {
	store, err := tokens.Open(c.App.Context(), c.App.Engine, c.Token)
	if err != nil {
		return nil, err
	}
	quietGin()
	s := &Server{Config: c, Tokens: store, router: gin.New(), metrics: newMetrics(c.App), examining: semaphore.NewWeighted(MaxExamined)}
	// A stream may be named as station%2Fcolumn.
	s.router.UseEscapedPath, s.router.UnescapePathValues, s.router.HandleMethodNotAllowed = true, false, true
	s.OnNotFound(nil)
	s.Add(slices.Concat(
		// One line for each file of routes.
		s.actionRoutes(),
		s.cayleyRoutes(),
		s.backupRoutes(),
		s.editRoutes(),
		s.identifyRoutes(),
		s.graphRoutes(),
		s.graphQLRoutes(),
		s.ingestRoutes(),
		s.operationRoutes(),
		s.pluginRoutes(),
		s.samplingRoutes(),
		s.feedRoutes(),
		s.readingsRoutes(),
		s.sparqlRoutes(),
		s.streamRoutes(),
	)...)
	return s, nil
}

// Add serves more routes. Call it before the first request.
func (s *Server) Add(routes ...Route) {
	for _, r := range routes {
		s.router.Handle(r.Method, r.Path, s.serve(r))
	}
	s.routes = append(s.routes, routes...)
}

// OnNotFound sets the [Route.Fail] of the paths that no route serves. Call it before the first request.
func (s *Server) OnNotFound(fail func(c *gin.Context, status int, err error)) {
	s.router.NoRoute(s.serve(Route{Path: "other", Scope: tokens.Read, Fail: fail, Handle: func(c *gin.Context) error {
		return fault.NotFound.Errorf("nothing is served at %s", c.Request.URL.Path)
	}}))
}

// Routes lists all that is served.
func (s *Server) Routes() []Route { return s.routes }

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.router.ServeHTTP(w, r) }

func (s *Server) serve(route Route) gin.HandlerFunc {
	return func(c *gin.Context) {
		start := time.Now()
		c.Header("X-Content-Type-Options", "nosniff")
		if !route.Long {
			ctx, cancel := context.WithTimeout(c.Request.Context(), RequestTimeout)
			defer cancel()
			c.Request = c.Request.WithContext(ctx)
		}
		err := s.handle(c, route)
		cut := err != nil && c.Writer.Written()
		status := c.Writer.Status()
		if err != nil {
			status = s.fail(c, route, err)
		}
		s.observe(c, route, status, time.Since(start), err)
		if cut {
			// Breaking the connection is the only way left to say that the reply is not whole.
			panic(http.ErrAbortHandler)
		}
	}
}

func (s *Server) handle(c *gin.Context, route Route) (err error) {
	defer func() {
		if p := recover(); p != nil {
			s.App.Log.Error("panic", "route", route.Path, "panic", p, "stack", string(debug.Stack()))
			err = fmt.Errorf("internal error: %v", p)
		}
	}()
	if err := s.authorize(c, route); err != nil {
		return err
	}
	if err := limit(c, route); err != nil {
		return err
	}
	if route.MaxBody == MaxFileInMemory && c.Request.ContentLength != 0 {
		if err := s.examining.Acquire(c.Request.Context(), 1); err != nil {
			return err
		}
		defer s.examining.Release(1)
	}
	return route.Handle(c)
}
