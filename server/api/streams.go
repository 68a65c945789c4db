package api

import (
	"cmp"

	"github.com/gin-gonic/gin"

	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/tokens"
)

// ListQuery selects a page of streams.
type ListQuery struct {
	app.Filter
	app.Page
}

// SimilarFileQuery asks for the streams that are like a file's columns.
type SimilarFileQuery struct {
	app.SimilarOptions
	app.FileOptions
}

type propertyQuery struct {
	Search string `form:"search" doc:"Words that the name must hold"`
	Limit  int    `form:"limit" doc:"Most names to give (default 20)"`
}

func (s *Server) streamRoutes() []Route {
	return []Route{{
		Method: "GET", Path: "/api/v1/streams", Scope: tokens.Read, Summary: "List streams", Query: ListQuery{}, Reply: app.Streams{},
		Handle: withQuery(func(c *gin.Context, q ListQuery) (any, error) {
			return s.App.Streams(c.Request.Context(), q.Filter, q.Page)
		}),
	}, {
		Method: "GET", Path: "/api/v1/streams/:stream", Scope: tokens.Read, Summary: "Give all that is known of a stream", Reply: app.Detail{},
		Handle: func(c *gin.Context) error { return JSON(c)(s.App.Detail(c.Request.Context(), PathParam(c, "stream"))) },
	}, {
		Method: "GET", Path: "/api/v1/streams/:stream/readings", Scope: tokens.Read, Summary: "Give a stream's readings, thinned to the lowest and highest of each interval",
		Query: app.Range{}, Reply: []app.Reading{},
		Handle: withQuery(func(c *gin.Context, q app.Range) (any, error) {
			return s.App.Readings(c.Request.Context(), PathParam(c, "stream"), q)
		}),
	}, {
		Method: "GET", Path: "/api/v1/streams/:stream/similar", Scope: tokens.Read, Summary: "Find the streams most like a stored one",
		Query: app.SimilarOptions{}, Reply: []app.Neighbour{},
		Handle: withQuery(func(c *gin.Context, q app.SimilarOptions) (any, error) {
			return s.App.Similar(c.Request.Context(), PathParam(c, "stream"), q)
		}),
	}, {
		Method: "POST", Path: "/api/v1/similar", Scope: tokens.Read, Summary: "Find the streams most like each column of a file",
		Query: SimilarFileQuery{}, Body: anyFile, Reply: []app.ColumnMatches{}, MaxBody: MaxFileInMemory, Long: true,
		Handle: withQuery(func(c *gin.Context, q SimilarFileQuery) (any, error) {
			body, err := Upload(c, &q.File)
			if err != nil {
				return nil, err
			}
			columns, err := app.Columns(c.Request.Context(), body, q.FileOptions)
			if err != nil {
				return nil, err
			}
			return s.App.SimilarToColumns(c.Request.Context(), columns, q.SimilarOptions)
		}),
	}, {
		Method: "GET", Path: "/api/v1/stations", Scope: tokens.Read, Summary: "List stations", Reply: []app.Station{},
		Handle: func(c *gin.Context) error { return JSON(c)(s.App.Stations(), nil) },
	}, {
		Method: "GET", Path: "/api/v1/properties", Scope: tokens.Read, Summary: "Complete a property's name", Query: propertyQuery{}, Reply: []string{},
		Handle: withQuery(func(_ *gin.Context, q propertyQuery) (any, error) {
			return app.Properties(q.Search, cmp.Or(max(q.Limit, 0), 20)), nil
		}),
	}}
}
