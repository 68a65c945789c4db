package api

import (
	"fmt"

	"github.com/gin-gonic/gin"

	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/tokens"
)

// AnalyzeRequest names the streams to analyze. With none it means all.
type AnalyzeRequest struct {
	Streams []string `json:"streams,omitempty"`
	// Again redoes analysis that is up to date.
	Again bool `json:"again,omitempty"`
}

// anyFile is a body in any format that the readers know.
var anyFile = Media{"application/octet-stream"}

func (s *Server) ingestRoutes() []Route {
	return []Route{{
		Method: "POST", Path: "/api/v1/ingest", Scope: tokens.Write, Summary: "Store a file of readings, whole or not at all",
		Query: app.IngestOptions{}, Body: anyFile, Reply: app.Ingested{}, MaxBody: MaxUpload, Long: true,
		Handle: func(c *gin.Context) error {
			var opt app.IngestOptions
			if err := ReadQuery(c, &opt); err != nil {
				return err
			}
			body, err := Upload(c, &opt.File)
			if err != nil {
				return err
			}
			return JSON(c)(s.App.Ingest(c.Request.Context(), body, opt))
		},
	}, {
		Method: "POST", Path: "/api/v1/analyze", Scope: tokens.Write, Summary: "Wait for pending analysis, or run it again",
		Body: AnalyzeRequest{}, Reply: app.Analyzed{}, Long: true,
		Handle: func(c *gin.Context) error {
			var req AnalyzeRequest
			if err := ReadJSON(c, &req); err != nil {
				return err
			}
			return WithProgress(c, func(progress func(string)) (any, error) {
				return s.App.Analyze(c.Request.Context(), req.Streams, req.Again, func(stage string, percent int) {
					progress(fmt.Sprintf("%s: %d%%", stage, percent))
				})
			})
		},
	}}
}
