package api

import (
	"github.com/gin-gonic/gin"

	"github.com/sensegraph/sensegraph/server/storage/backup"
	"github.com/sensegraph/sensegraph/server/tokens"
)

func (s *Server) backupRoutes() []Route {
	return []Route{{
		Method: "GET", Path: "/api/v1/backup", Scope: tokens.Admin, Summary: "Give the whole store as of one moment",
		Reply: Media{"application/zstd"}, Long: true,
		Handle: func(c *gin.Context) error {
			c.Header("Content-Type", "application/zstd")
			return backup.Write(c.Request.Context(), c.Writer, s.App.Engine)
		},
	}}
}
