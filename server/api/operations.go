package api

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/fault"
	"github.com/sensegraph/sensegraph/server/storage"
	"github.com/sensegraph/sensegraph/server/tokens"
)

// TokenRequest asks for a new token.
type TokenRequest struct {
	Name  string       `json:"name"`
	Scope tokens.Scope `json:"scope"`
	// Lifetime is a length of time such as 12h or 30d. Without one the token lasts until it is revoked.
	Lifetime string `json:"lifetime,omitempty"`
}

// NewToken is a token with its secret, which is shown this once.
type NewToken struct {
	tokens.Token
	Secret string `json:"secret"`
}

func (s *Server) operationRoutes() []Route {
	return []Route{{
		Method: "GET", Path: "/healthz", Summary: "Say whether the server can reach its store", Reply: Media{"text/plain"}, Handle: s.health,
	}, {
		Method: "GET", Path: "/metrics", Scope: tokens.Read, Summary: "Give metrics for Prometheus", Reply: Media{"text/plain"},
		Handle: func(c *gin.Context) error {
			promhttp.HandlerFor(s.metrics.registry, promhttp.HandlerOpts{}).ServeHTTP(c.Writer, c.Request)
			return nil
		},
	}, {
		Method: "GET", Path: "/api/v1/openapi.json", Scope: tokens.Read, Summary: "Describe this API", Reply: Media{"application/json"},
		Handle: func(c *gin.Context) error { return JSON(c)(s.OpenAPI()) },
	}, {
		Method: "GET", Path: "/api/v1/status", Scope: tokens.Read, Summary: "Sum up the store and its analysis", Reply: app.Status{},
		Handle: func(c *gin.Context) error { return JSON(c)(s.App.Status()) },
	}, {
		Method: "GET", Path: "/api/v1/tokens", Scope: tokens.Admin, Summary: "List the tokens", Reply: []tokens.Token{},
		Handle: func(c *gin.Context) error { return JSON(c)(s.Tokens.List(), nil) },
	}, {
		Method: "POST", Path: "/api/v1/tokens", Scope: tokens.Admin, Summary: "Make a token", Body: TokenRequest{}, Reply: NewToken{},
		Handle: s.createToken,
	}, {
		Method: "DELETE", Path: "/api/v1/tokens/:id", Scope: tokens.Admin, Summary: "Revoke a token",
		Handle: func(c *gin.Context) error {
			c.Status(http.StatusNoContent)
			return s.Tokens.Revoke(c.Request.Context(), PathParam(c, "id"))
		},
	}}
}

func (s *Server) health(c *gin.Context) error {
	ctx, cancel := context.WithTimeout(c.Request.Context(), 5*time.Second)
	defer cancel()
	if _, err := s.App.Engine.Get(ctx, "settings", "base"); err != nil && !errors.Is(err, storage.ErrNotFound) {
		// Anyone may ask, so the cause goes only to the log.
		s.App.Log.Error("health check", "error", err)
		return fault.Unavailable.Errorf("the store does not answer")
	}
	c.String(http.StatusOK, "ok\n")
	return nil
}

func (s *Server) createToken(c *gin.Context) error {
	var req TokenRequest
	if err := ReadJSON(c, &req); err != nil {
		return err
	}
	given := sdk.Values{"lifetime": req.Lifetime}.Read()
	lifetime := given.Duration("lifetime")
	if err := given.Err(); err != nil {
		return fault.Invalid.Wrap(err)
	}
	token, secret, err := s.Tokens.Create(c.Request.Context(), req.Name, req.Scope, lifetime)
	return JSON(c)(NewToken{token, secret}, err)
}
