// Package web is the browser's face on the application: pages from Go templates, with small modules for interaction.
// Pages only read. Their scripts make changes through the HTTP API.
package web

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/gin-gonic/gin"

	"github.com/sensegraph/sensegraph/server/api"
	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/tokens"
)

//go:embed examples static templates
var files embed.FS

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// UI serves the pages.
type UI struct {
	server *api.Server
	app    *app.App
	// codes maps each unused sign-in code to when it expires.
	codes sync.Map
}

// Mount adds the pages to a server.
func Mount(server *api.Server) *UI {
	u := &UI{server: server, app: server.App}
	for path, handle := range map[string]func(*gin.Context) error{
		"/":                             u.home,
		"/streams":                      u.streams,
		"/streams/:stream":              u.stream,
		"/streams/:stream/chart":        u.streamChart,
		"/streams/:stream/spark.svg":    u.sparkline,
		"/streams/:stream/panel/:panel": u.panel,
		"/review":                       u.review,
		"/graph":                        u.explorer,
		"/graph/picture":                u.picture,
		"/node":                         u.node,
		"/id/*path":                     u.dereference,
		"/query":                        u.console,
		"/analyzers":                    u.analyzers,
		"/words":                        u.words,
		"/rdf":                          u.rdf,
	} {
		server.Add(api.Route{Method: "GET", Path: path, Scope: tokens.Read, Handle: handle, Fail: u.fail})
	}
	server.Add(
		api.Route{Method: "GET", Path: "/static/*file", Handle: serveStatic},
		api.Route{Method: "GET", Path: "/signin", Handle: u.signInPage, Fail: u.fail},
		api.Route{Method: "POST", Path: "/signin", Handle: u.signIn, Fail: u.fail, MaxBody: 1 << 20},
		api.Route{Method: "POST", Path: "/signout", Handle: u.signOut, Fail: u.fail},
	)
	server.OnNotFound(func(c *gin.Context, status int, err error) {
		if strings.Contains(c.GetHeader("Accept"), "text/html") {
			u.fail(c, status, err)
		} else {
			c.JSON(status, api.Error{Error: err.Error()})
		}
	})
	return u
}

func serveStatic(c *gin.Context) error {
	c.Header("Cache-Control", "max-age=300")
	http.ServeFileFS(c.Writer, c.Request, files, "static"+c.Param("file"))
	return nil
}

// page is what every template is given.
type page struct {
	// Name is the template's, and Section the navigation entry that it falls under.
	Name, Section, Title string
	Theme                string
	URL                  *url.URL
	SignedIn             bool
	CanRead              bool
	CanWrite, IsAdmin    bool
	Data                 any
}

// Each page is parsed with the shared parts, on first use, so that pages can all define "main".
var templates = sync.OnceValue(func() map[string]*template.Template {
	shared := template.Must(template.New("").Funcs(functions()).ParseFS(files, "templates/shared/*.html"))
	names, _ := fs.Glob(files, "templates/*.html")
	pages := map[string]*template.Template{}
	for _, name := range names {
		pages[name] = template.Must(template.Must(shared.Clone()).ParseFS(files, name))
	}
	return pages
})

// render sends a whole page.
func render(c *gin.Context, name, section, title string, data any) error {
	return execute(c, "layout", page{Name: name, Section: section, Title: title, Data: data})
}

// fragment sends one part of a page, for a script to put in place.
func fragment(c *gin.Context, name, part string, data any) error {
	return execute(c, part, page{Name: name, Data: data})
}

func execute(c *gin.Context, part string, p page) error {
	scope := api.Scope(c)
	p.URL, p.CanRead, p.CanWrite, p.IsAdmin = c.Request.URL, scope.Allows(tokens.Read), scope.Allows(tokens.Write), scope.Allows(tokens.Admin)
	p.SignedIn = !api.Anonymous(c)
	p.Theme, _ = c.Cookie("theme")
	var out bytes.Buffer
	if err := templates()["templates/"+p.Name+".html"].ExecuteTemplate(&out, part, p); err != nil {
		return fmt.Errorf("render %s: %w", p.Name, err)
	}
	c.Header("Content-Security-Policy", contentPolicy)
	c.Header("Referrer-Policy", "same-origin")
	c.Header("Cache-Control", "no-store")
	c.Data(c.Writer.Status(), "text/html; charset=utf-8", out.Bytes())
	return nil
}

func (u *UI) fail(c *gin.Context, status int, err error) {
	c.Status(status)
	switch {
	case c.GetHeader("Accept") == "application/json":
		c.JSON(status, api.Error{Error: err.Error()})
	case status == http.StatusUnauthorized:
		form := signInForm{Next: c.Request.URL.RequestURI()}
		if c.Request.URL.Path == "/signin" {
			form = signInForm{Next: c.PostForm("next"), Problem: err.Error()}
		}
		_ = render(c, "signin", "", "Sign in", form)
	default:
		_ = render(c, "error", "", http.StatusText(status), err.Error())
	}
}
