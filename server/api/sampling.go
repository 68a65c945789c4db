package api

import (
	"github.com/gin-gonic/gin"

	"github.com/sensegraph/sensegraph/plugins/sampling"
	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/tokens"
)

func (s *Server) samplingRoutes() []Route {
	const path = "/api/v1/streams/:stream/next"
	return []Route{{
		Method: "POST", Path: path, Scope: tokens.Write, Summary: "Store a device's reading and say when to take the next",
		Body: app.Sample{}, Reply: sampling.Schedule{},
		Handle: withBody(func(c *gin.Context, sample app.Sample) (any, error) {
			return s.App.NextSample(c.Request.Context(), PathParam(c, "stream"), sample)
		}),
	}, {
		Method: "GET", Path: path, Scope: tokens.Read, Summary: "Say when a device is to sample next", Reply: sampling.Schedule{},
		Handle: func(c *gin.Context) error {
			return JSON(c)(s.App.Schedule(c.Request.Context(), PathParam(c, "stream")))
		},
	}}
}
