package api

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/sensegraph/sensegraph/graph/bulk"
	"github.com/sensegraph/sensegraph/graph/formats"
	"github.com/sensegraph/sensegraph/graph/gizmo"
	"github.com/sensegraph/sensegraph/server/fault"
	"github.com/sensegraph/sensegraph/server/tokens"
)

// Cayley's clients send parameters of their own, so these routes pass over unknown ones, and the structs only document.
type (
	cayleyQuery struct {
		Lang  string `form:"lang" doc:"Language: gizmo (the default), or graphql for Cayley's dialect"`
		Query string `form:"qu" doc:"The query, if it is not the body"`
	}
	cayleyReadQuery struct {
		Format     string `form:"format" doc:"An id from /api/v2/formats (default by the Accept header, or else nquads)"`
		Subjects   string `form:"sub" doc:"Only these subjects, separated by commas"`
		Predicates string `form:"pred" doc:"Only these predicates"`
		Objects    string `form:"obj" doc:"Only these objects"`
		Graphs     string `form:"label" doc:"Only these graphs"`
	}
)

// CayleyCount is the reply to a write or delete.
type CayleyCount struct {
	Result string `json:"result"`
	Count  int    `json:"count"`
}

func (s *Server) cayleyRoutes() []Route {
	var media Media
	for _, f := range bulk.CayleyFormats() {
		media = append(media, f.Mime[0])
	}
	routes := []Route{{
		Method: "POST", Path: "/api/v2/write", Scope: tokens.Write, Summary: "Add quads, all or none",
		Body: media, Reply: CayleyCount{}, MaxBody: MaxUpload, Long: true,
		Handle: func(c *gin.Context) error {
			report, err := s.App.Write(c.Request.Context(), cayleyFormat(c.ContentType()).Source(c.Request.Body))
			if err != nil {
				return err
			}
			return JSON(c)(CayleyCount{fmt.Sprintf("Successfully wrote %d quads.", report.Read), report.Read}, nil)
		},
	}, {
		Method: "POST", Path: "/api/v2/delete", Scope: tokens.Write, Summary: "Remove quads, all or none",
		Body: media, Reply: CayleyCount{}, MaxBody: MaxUpload, Long: true,
		Handle: func(c *gin.Context) error {
			n, err := s.App.DeleteQuads(c.Request.Context(), cayleyFormat(c.ContentType()).Source(c.Request.Body))
			return JSON(c)(CayleyCount{fmt.Sprintf("Successfully deleted %d quads.", n), n}, err)
		},
	}, {
		Method: "GET", Path: "/api/v2/formats", Scope: tokens.Read, Summary: "List the formats of read, write and delete", Reply: []bulk.CayleyFormat{},
		Handle: func(c *gin.Context) error { return JSON(c)(bulk.CayleyFormats(), nil) },
	}}
	for method, body := range map[string]any{"GET": nil, "POST": Media{"text/plain"}} {
		routes = append(routes, Route{
			Method: method, Path: "/api/v2/query", Scope: tokens.Read, Summary: "Run a query in Gizmo or Cayley's dialect of GraphQL",
			Query: cayleyQuery{}, Body: body, Reply: Media{"application/json"}, MaxBody: gizmo.MaxQueryBytes, Fail: failCayleyQuery, Handle: s.cayleyQuery,
			Long: true, // the engine keeps its own time
		}, Route{
			Method: method, Path: "/api/v2/read", Scope: tokens.Read, Summary: "Give quads",
			Query: cayleyReadQuery{}, Reply: media, Long: true, Handle: s.cayleyRead,
		})
	}
	return routes
}

// cayleyFormat finds the format of a media type. Like Cayley, it takes any other for N-Quads.
func cayleyFormat(mediaType string) bulk.CayleyFormat {
	all := bulk.CayleyFormats()
	return all[max(0, slices.IndexFunc(all, func(f bulk.CayleyFormat) bool { return slices.Contains(f.Mime, mediaType) }))]
}

func firstAccepted(c *gin.Context) string {
	first, _, _ := strings.Cut(strings.ReplaceAll(c.GetHeader("Accept"), ";", ","), ",")
	return strings.TrimSpace(first)
}

func (s *Server) cayleyQuery(c *gin.Context) error {
	body, err := io.ReadAll(c.Request.Body)
	if err != nil {
		return fault.Invalid.Wrap(err)
	}
	query := cmp.Or(string(body), c.Query("qu"))
	if strings.TrimSpace(query) == "" {
		return fault.Invalid.Errorf("the query is empty")
	}
	var result []byte
	opening, mediaType := `{"result":`, "application/json"
	switch lang := c.Query("lang"); lang {
	case "", "gizmo":
		opt := gizmo.Options{JSONLD: firstAccepted(c) == formats.JSONLD.MediaTypes[0]}
		if result, err = s.App.Gizmo(c.Request.Context(), query, opt); opt.JSONLD {
			mediaType = formats.JSONLD.MediaTypes[0]
		}
	case "graphql":
		opening = `{"data":`
		result, err = s.App.CayleyGraphQL(c.Request.Context(), query)
	default:
		err = fault.Invalid.Errorf("unknown query language %q: use gizmo or graphql here, and SPARQL at /sparql", lang)
	}
	if err != nil {
		return err
	}
	reply := slices.Concat([]byte(opening), result, []byte("}\n"))
	c.Header("Content-Length", strconv.Itoa(len(reply)))
	c.Data(http.StatusOK, mediaType, reply)
	return nil
}

func failCayleyQuery(c *gin.Context, status int, err error) {
	if c.Query("lang") == "graphql" {
		failGraphQL(c, status, err)
	} else {
		c.JSON(status, errorBody(err))
	}
}

func (s *Server) cayleyRead(c *gin.Context) error {
	f := cayleyFormat(firstAccepted(c))
	if id := c.Request.FormValue("format"); id != "" {
		all := bulk.CayleyFormats()
		i := slices.IndexFunc(all, func(f bulk.CayleyFormat) bool { return f.ID == id })
		if i < 0 {
			return fault.Invalid.Errorf("unknown format %q: /api/v2/formats lists them", id)
		}
		f = all[i]
	}
	var selection bulk.Selection
	for at, name := range []string{"sub", "pred", "obj", "label"} {
		selection[at] = bulk.CayleyTerms(c.Request.FormValue(name))
	}
	snap, err := s.App.Snapshot()
	if err != nil {
		return err
	}
	prefixes, err := s.App.ExportPrefixes(c.Request.Context())
	if err != nil {
		return err
	}
	c.Header("Content-Type", f.Mime[0])
	return compressed(c, func(w io.Writer) error {
		out, err := f.NewWriter(w, prefixes)
		if err != nil {
			return fault.Invalid.Wrap(err)
		}
		return bulk.Export(c.Request.Context(), snap, selection, f.Graphs(), out)
	})
}
