package api

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/sensegraph/sensegraph/server/fault"
	"github.com/sensegraph/sensegraph/server/tokens"
)

type (
	trustKey  struct{}
	scopeKey  struct{}
	publicKey struct{}
)

// Trust marks requests made under ctx as the data directory's owner's, who needs no token.
func Trust(ctx context.Context) context.Context { return context.WithValue(ctx, trustKey{}, true) }

func trusted(r *http.Request) bool { return r.Context().Value(trustKey{}) != nil }

// CookieName is the cookie that holds a browser's session. Browsers share cookies between ports, so it names the port.
func CookieName(r *http.Request) string {
	_, port, _ := net.SplitHostPort(r.Host)
	return "sensegraph" + port
}

// Scope is what the caller may do.
func Scope(c *gin.Context) tokens.Scope {
	held, _ := c.Get(scopeKey{})
	scope, _ := held.(tokens.Scope)
	return scope
}

// Anonymous reports whether the caller has no valid token.
func Anonymous(c *gin.Context) bool { return Scope(c) == tokens.Public || c.GetBool(publicKey{}) }

// Require fails unless the caller has a scope. Routes use it where what is needed depends on the request.
func Require(c *gin.Context, needed tokens.Scope) error {
	switch held := Scope(c); {
	case held.Allows(needed):
		return nil
	case Anonymous(c):
		return fault.Unauthorized.Errorf("this needs a valid token with the %s scope, sent as Authorization: Bearer TOKEN", needed)
	default:
		return fault.Forbidden.Errorf("this needs the %s scope, and the token has %s", needed, held)
	}
}

var sameOrigin http.CrossOriginProtection

func (s *Server) authorize(c *gin.Context, route Route) error {
	r, scope := c.Request, tokens.Admin
	if !trusted(r) {
		secret := presented(r, route)
		if secret == "" {
			// A browser sends cookies, and may read, on behalf of any page.
			if err := sameOrigin.Check(r); err != nil {
				return fault.Forbidden.Wrap(err)
			}
			secret, _ = c.Cookie(CookieName(r))
		}
		if scope = s.Tokens.Check(secret); scope == tokens.Public && s.PublicRead && (!s.Loopback || localName(r.Host)) {
			scope = tokens.Read
			c.Set(publicKey{}, true)
		}
	}
	c.Set(scopeKey{}, scope)
	return Require(c, route.Scope)
}

// presented finds a token as Bearer or Token, or as the password of Basic or of InfluxDB's "Token user:password".
func presented(r *http.Request, route Route) string {
	if _, password, ok := r.BasicAuth(); ok {
		return password
	}
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if _, password, ok := strings.Cut(secret, ":"); ok && strings.EqualFold(scheme, "Token") {
		return password
	}
	if strings.EqualFold(scheme, "Bearer") || strings.EqualFold(scheme, "Token") {
		return strings.TrimSpace(secret)
	}
	if route.PasswordInQuery {
		return r.URL.Query().Get("p")
	}
	return ""
}

// localName guards a public loopback server against a web page that points its own name at this machine.
func localName(hostport string) bool {
	host, _, err := net.SplitHostPort(hostport)
	if err != nil {
		host = strings.Trim(hostport, "[]")
	}
	return IsLoopback(host)
}

// IsLoopback reports whether a host name or address can only mean this machine.
func IsLoopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && addr.IsLoopback()
}
