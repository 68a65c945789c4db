package api

import (
	"github.com/gin-gonic/gin"

	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/panel"
	"github.com/sensegraph/sensegraph/server/tokens"
)

func (s *Server) identifyRoutes() []Route {
	return []Route{{
		Method: "POST", Path: "/api/v1/identify", Scope: tokens.Read, Summary: "Say what each column of a file measures, and store nothing",
		Query: app.IdentifyOptions{}, Body: anyFile, Reply: panel.Identified{}, MaxBody: MaxFileInMemory, Long: true,
		Handle: withQuery(func(c *gin.Context, opt app.IdentifyOptions) (any, error) {
			body, err := Upload(c, &opt.File)
			if err != nil {
				return nil, err
			}
			return s.App.Identify(c.Request.Context(), body, opt)
		}),
	}}
}
