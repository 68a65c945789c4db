package api

import (
	"github.com/gin-gonic/gin"

	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/tokens"
)

func (s *Server) readingsRoutes() []Route {
	return []Route{{
		Method: "GET", Path: "/api/v1/readings", Scope: tokens.Read, Summary: "Export streams' readings as CSV or as SOSA observations",
		Query: app.ReadingsQuery{}, Reply: Media{"text/csv", "text/turtle", "application/n-triples", "application/ld+json"}, Long: true,
		Handle: func(c *gin.Context) error {
			var q app.ReadingsQuery
			if err := ReadQuery(c, &q); err != nil {
				return err
			}
			export, err := s.App.ExportReadings(c.Request.Context(), q)
			if err != nil {
				return err
			}
			c.Header("Content-Type", export.MediaType)
			c.Header("Content-Disposition", `attachment; filename="readings`+export.Extension+`"`)
			return export.Write(c.Writer)
		},
	}}
}
