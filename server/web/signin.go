package web

import (
	"crypto/rand"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/sensegraph/sensegraph/server/api"
	"github.com/sensegraph/sensegraph/server/fault"
)

const (
	// The link is printed where logs may keep it, so it works once and not for long.
	linkLifetime    = time.Hour
	sessionLifetime = 30 * 24 * time.Hour
)

type signInForm struct{ Next, Problem string }

// SignInPath returns the path of a link that signs one browser in with the server's own token.
func (u *UI) SignInPath() string {
	code := rand.Text()
	u.codes.Store(code, time.Now().Add(linkLifetime))
	return "/signin?code=" + code
}

func (u *UI) signInPage(c *gin.Context) error {
	code := c.Query("code")
	if code == "" {
		return render(c, "signin", "", "Sign in", signInForm{Next: c.Query("next")})
	}
	if expires, ok := u.codes.LoadAndDelete(code); ok && time.Now().Before(expires.(time.Time)) {
		return u.startSession(c, u.server.Token, "/")
	}
	if !api.Anonymous(c) {
		c.Redirect(http.StatusSeeOther, "/")
		return nil
	}
	return fault.Unauthorized.Errorf("that link has been used, or is over an hour old")
}

func (u *UI) signIn(c *gin.Context) error {
	return u.startSession(c, strings.TrimSpace(c.PostForm("token")), c.PostForm("next"))
}

func (u *UI) startSession(c *gin.Context, token, next string) error {
	session, err := u.server.Tokens.SignIn(c.Request.Context(), token, sessionLifetime)
	if err != nil {
		return err
	}
	setSession(c, session, int(sessionLifetime.Seconds()))
	// Only a path of this site is followed.
	to, err := url.Parse(next)
	if err != nil || !strings.HasPrefix(next, "/") || strings.HasPrefix(to.Path, "//") || to.Host != "" {
		to = &url.URL{Path: "/"}
	}
	c.Redirect(http.StatusSeeOther, to.RequestURI())
	return nil
}

func (u *UI) signOut(c *gin.Context) error {
	session, _ := c.Cookie(api.CookieName(c.Request))
	if err := u.server.Tokens.SignOut(c.Request.Context(), session); err != nil {
		return err
	}
	setSession(c, "", -1)
	c.Redirect(http.StatusSeeOther, "/signin")
	return nil
}

func setSession(c *gin.Context, session string, maxAge int) {
	http.SetCookie(c.Writer, &http.Cookie{
		Name: api.CookieName(c.Request), Value: session, Path: "/", MaxAge: maxAge, HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: c.Request.TLS != nil || c.GetHeader("X-Forwarded-Proto") == "https",
	})
}
