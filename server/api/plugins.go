package api

import (
	"context"
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/sensegraph/sensegraph/server/analyzers"
	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/tokens"
)

// PluginRequest registers an executable that is already on the server. No route accepts one as a body.
type PluginRequest struct {
	// Path names a file in the plugins folder of the server's data directory. An upgrade may leave it out.
	Path string `json:"path,omitempty"`
	analyzers.Change
}

func (r PluginRequest) source(c *gin.Context) analyzers.Source {
	return analyzers.Source{Path: r.Path, Anywhere: trusted(c.Request)}
}

func (s *Server) pluginRoutes() []Route {
	const all, one = "/api/v1/analyzers", "/api/v1/analyzers/:analyzer"
	operator := func(c *gin.Context) bool { return Require(c, tokens.Admin) == nil }
	// edit changes the analyzer that the path names, and gives it as it then is.
	edit := func(c *gin.Context, change func(ctx context.Context, name string) error) (any, error) {
		name := PathParam(c, "analyzer")
		if _, err := s.App.Analyzers.Find(name); err != nil {
			return nil, err
		}
		if err := change(c.Request.Context(), name); err != nil {
			return nil, err
		}
		return s.App.Plugin(name, true)
	}
	return []Route{{
		Method: "GET", Path: all, Scope: tokens.Read, Reply: []app.Plugin{},
		Summary: "List the analyzers with their settings, actions and status; an admin also sees paths, values and logs",
		Handle:  func(c *gin.Context) error { return JSON(c)(s.App.Plugins(operator(c))) },
	}, {
		Method: "GET", Path: one, Scope: tokens.Read, Summary: "Describe one analyzer", Reply: app.Plugin{},
		Handle: func(c *gin.Context) error { return JSON(c)(s.App.Plugin(PathParam(c, "analyzer"), operator(c))) },
	}, {
		Method: "POST", Path: all, Scope: tokens.Admin, Summary: "Register a file that is in the plugins folder, and analyze every stream with it",
		Body: PluginRequest{}, Reply: app.Plugin{}, Long: true,
		Handle: withBody(func(c *gin.Context, r PluginRequest) (any, error) {
			name, err := s.App.Registry.Add(c.Request.Context(), r.source(c), r.Change)
			if err != nil {
				return nil, err
			}
			return s.App.Plugin(name, true)
		}),
	}, {
		Method: "POST", Path: one + "/upgrade", Scope: tokens.Admin, Summary: "Accept a plugin's changed file, or another one",
		Body: PluginRequest{}, Reply: app.Plugin{}, Long: true,
		Handle: withBody(func(c *gin.Context, r PluginRequest) (any, error) {
			return edit(c, func(ctx context.Context, name string) error {
				return s.App.Registry.Upgrade(ctx, name, r.source(c), r.Change)
			})
		}),
	}, {
		Method: "PATCH", Path: one, Scope: tokens.Admin, Summary: "Change an analyzer's settings or limits, or disable or enable it",
		Body: analyzers.Change{}, Reply: app.Plugin{}, Long: true,
		Handle: withBody(func(c *gin.Context, change analyzers.Change) (any, error) {
			return edit(c, func(ctx context.Context, name string) error { return s.App.Registry.Configure(ctx, name, change) })
		}),
	}, {
		Method: "POST", Path: one + "/rerun", Scope: tokens.Admin, Summary: "Analyze every stream again with one analyzer", Reply: app.Plugin{},
		Handle: func(c *gin.Context) error { return JSON(c)(edit(c, s.App.Rerun)) },
	}, {
		Method: "DELETE", Path: one, Scope: tokens.Admin, Summary: "Remove a plugin with its triples and blobs", Long: true,
		Handle: func(c *gin.Context) error {
			c.Status(http.StatusNoContent)
			return s.App.Registry.Remove(c.Request.Context(), PathParam(c, "analyzer"))
		},
	}}
}
