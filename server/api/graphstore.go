package api

import (
	"io"
	"net/http"
	"net/url"

	"github.com/gin-gonic/gin"
	"github.com/google/uuid"

	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/fault"
	"github.com/sensegraph/sensegraph/server/tokens"
)

const graphStorePath = "/graph-store"

type graphStoreQuery struct {
	Graph   string `form:"graph" doc:"The graph's IRI"`
	Default string `form:"default" doc:"If present, in place of graph: the graph that has no name"`
}

// storedGraph is the graph that a request of the SPARQL Graph Store Protocol is about.
type storedGraph struct {
	name   string // as app.GraphName reads it
	iri    string // empty for the default graph
	exists bool
}

func (s *Server) graphStoreRoutes() []Route {
	route := func(method string, scope tokens.Scope, summary string, handle func(*gin.Context, storedGraph) error) Route {
		r := Route{Method: method, Path: graphStorePath, Scope: scope, Summary: summary, Query: graphStoreQuery{}, Long: true}
		switch method {
		case "GET":
			r.Reply = rdfMedia(true)
		case "PUT", "POST":
			r.Body, r.MaxBody = append(rdfMedia(false), "multipart/form-data"), MaxUpload
		}
		r.Handle = func(c *gin.Context) error {
			g, err := s.storedGraph(c)
			if err != nil {
				return err
			} else if !g.exists && r.Body == nil {
				return fault.NotFound.Errorf("there is no graph <%s>", g.iri)
			}
			return handle(c, g)
		}
		return r
	}
	return []Route{
		route("GET", tokens.Read, "Give one graph", s.getGraph),
		route("HEAD", tokens.Read, "", s.getGraph),
		route("PUT", tokens.Write, "Replace a graph", s.writeGraph),
		route("POST", tokens.Write, "Add to a graph or, if none is named, make one", s.writeGraph),
		route("DELETE", tokens.Write, "Delete a graph", s.deleteGraph),
	}
}

func (s *Server) storedGraph(c *gin.Context) (g storedGraph, err error) {
	var q graphStoreQuery
	if err := ReadQuery(c, &q); err != nil {
		return g, err
	}
	switch _, unnamed := c.GetQuery("default"); {
	case c.Request.URL.RawQuery == "" && c.Request.Method == "POST":
		q.Graph = uuid.New().URN()
	case unnamed && q.Graph == "":
		q.Graph = app.DefaultGraph
	case unnamed || len(c.QueryArray("graph")) != 1:
		return g, fault.Invalid.Errorf("name one graph, with ?graph=IRI or ?default")
	}
	var term rdf.Term
	if term, err = app.GraphName(q.Graph); err == nil {
		g.name, g.iri = q.Graph, term.Value()
		g.exists, err = s.App.HasGraph(term)
	}
	return g, err
}

func (s *Server) getGraph(c *gin.Context, g storedGraph) error {
	opt := app.ExportOptions{Format: negotiateGraph(c).Name, Graph: []string{g.name}}
	if c.Request.Method == "HEAD" {
		return nil
	}
	return compressed(c, func(w io.Writer) error { return s.App.Export(c.Request.Context(), w, opt) })
}

func (s *Server) writeGraph(c *gin.Context, g storedGraph) error {
	opt := app.ImportOptions{Graph: g.name, Base: g.iri, Replace: c.Request.Method == "PUT"}
	if _, err := s.App.Import(c.Request.Context(), opt, rdfFiles(c, "")); err != nil {
		return err
	}
	if c.Status(http.StatusNoContent); !g.exists {
		c.Header("Location", ownURL(c)+"?graph="+url.QueryEscape(g.iri))
		c.Status(http.StatusCreated)
	}
	return nil
}

func (s *Server) deleteGraph(c *gin.Context, g storedGraph) error {
	nothing := func(func(app.RDFFile, error) bool) {}
	if _, err := s.App.Import(c.Request.Context(), app.ImportOptions{Graph: g.name, Replace: true}, nothing); err != nil {
		return err
	}
	c.Status(http.StatusNoContent)
	return nil
}
