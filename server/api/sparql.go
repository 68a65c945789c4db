package api

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"github.com/gin-gonic/gin"
	"github.com/munnerz/goautoneg"

	"github.com/sensegraph/sensegraph/graph/formats"
	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/graph/sparql"
	"github.com/sensegraph/sensegraph/server/fault"
	"github.com/sensegraph/sensegraph/server/tokens"
)

// SPARQLQuery is the media type of a query in a request's body.
const SPARQLQuery = "application/sparql-query"

const formMedia = "application/x-www-form-urlencoded"

// sparqlParameters is for the OpenAPI document. Others are ignored, since clients send their own.
type sparqlParameters struct {
	Query   string   `form:"query" doc:"The query"`
	Default []string `form:"default-graph-uri" doc:"A graph to query, in place of the query's FROM"`
	Named   []string `form:"named-graph-uri" doc:"A graph that GRAPH may see, in place of the query's FROM NAMED"`
}

func (s *Server) sparqlRoutes() []Route {
	reply := Media(append(sparql.Select.MediaTypes(), sparql.Construct.MediaTypes()...))
	return append(s.graphStoreRoutes(), Route{
		Method: "GET", Path: "/sparql", Scope: tokens.Read, Summary: "Run a SPARQL query or, with none, describe the service",
		Query: sparqlParameters{}, Reply: reply, Handle: s.sparql,
	}, Route{
		Method: "POST", Path: "/sparql", Scope: tokens.Read, Summary: "Run a SPARQL query",
		Query: sparqlParameters{}, Body: Media{SPARQLQuery, formMedia}, Reply: reply, Handle: s.sparql,
	})
}

func (s *Server) sparql(c *gin.Context) error {
	if c.Request.Method == "GET" && c.Request.URL.RawQuery == "" {
		return describeService(c)
	}
	text, dataset, err := readSPARQL(c)
	if err != nil {
		return fault.Invalid.Wrap(err)
	}
	result, err := s.App.SPARQL(c.Request.Context(), text, dataset)
	if err != nil {
		return err
	}
	out := replyBuffers.Get().(*bufio.Writer)
	defer replyBuffers.Put(out)
	defer out.Reset(nil)
	out.Reset(c.Writer)
	if err := result.Write(out, negotiate(c, result.Form.MediaTypes())); err != nil {
		return fault.Invalid.Wrap(err)
	}
	if !c.Writer.Written() { // clients read a reply of known length sooner than a chunked one
		c.Header("Content-Length", strconv.Itoa(out.Buffered()))
	}
	return out.Flush()
}

var replyBuffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 64<<10) }}

func readSPARQL(c *gin.Context) (text string, dataset *sparql.Dataset, err error) {
	encoded, body := c.Request.URL.RawQuery, []byte(nil)
	if c.Request.Method == "POST" {
		if body, err = io.ReadAll(c.Request.Body); err != nil {
			return "", nil, err
		}
	}
	mediaType := strings.ToLower(c.ContentType())
	if mediaType == formMedia {
		encoded += "&" + string(body)
	}
	parameters, err := url.ParseQuery(encoded)
	if mediaType == SPARQLQuery && len(body) > 0 {
		parameters.Add("query", string(body))
	}
	switch {
	case parameters.Has("update") || mediaType == "application/sparql-update":
		return "", nil, errors.New("SPARQL Update is not supported: write with the Graph Store Protocol, at " + graphStorePath)
	case err != nil || len(parameters["query"]) != 1:
		return "", nil, errors.Join(errors.New("send one query: URL-encoded in the parameter query, or as a body of type "+SPARQLQuery), err)
	}
	if parameters.Get("default-graph-uri") != "" || parameters.Get("named-graph-uri") != "" {
		dataset = &sparql.Dataset{}
		for name, graphs := range map[string]*[]rdf.Term{"default-graph-uri": &dataset.Default, "named-graph-uri": &dataset.Named} {
			for _, iri := range parameters[name] {
				if iri != "" && !rdf.ValidIRI(iri) {
					return "", nil, fmt.Errorf("%s %q is not an absolute IRI", name, iri)
				}
				*graphs = append(*graphs, rdf.IRI(iri))
			}
		}
	}
	return strings.TrimPrefix(parameters.Get("query"), "\ufeff"), dataset, nil
}

// negotiate picks the offer that the client likes best, or else the first, and makes it the reply's Content-Type.
func negotiate(c *gin.Context, offers []string) string {
	mediaType := offers[0]
	if accept := c.GetHeader("Accept"); accept != mediaType {
		mediaType = cmp.Or(goautoneg.Negotiate(accept, offers), mediaType)
	}
	c.Writer.Header().Add("Vary", "Accept")
	if c.Header("Content-Type", mediaType); strings.HasPrefix(mediaType, "text/") {
		c.Header("Content-Type", mediaType+"; charset=utf-8")
	}
	return mediaType
}

// ownURL is the address of the request, without its query, as the client knows it.
func ownURL(c *gin.Context) string {
	own := url.URL{Scheme: "http", Host: c.Request.Host, Path: c.Request.URL.Path}
	if c.Request.TLS != nil || c.GetHeader("X-Forwarded-Proto") == "https" {
		own.Scheme = "https"
	}
	return own.String()
}

func describeService(c *gin.Context) error {
	const sd, names = "http://www.w3.org/ns/sparql-service-description#", "http://www.w3.org/ns/formats/"
	endpoint := ownURL(c)
	if !rdf.ValidIRI(endpoint) {
		return fault.Invalid.Errorf("the Host header %q is not a host", c.Request.Host)
	}
	facts := [][2]string{
		{rdf.Type.Value(), sd + "Service"}, {sd + "endpoint", endpoint},
		{sd + "supportedLanguage", sd + "SPARQL11Query"}, {sd + "feature", sd + "UnionDefaultGraph"},
	}
	for _, name := range strings.Fields("SPARQL_Results_JSON SPARQL_Results_XML SPARQL_Results_CSV SPARQL_Results_TSV Turtle N-Triples N-Quads TriG JSON-LD RDF_XML") {
		facts = append(facts, [2]string{sd + "resultFormat", names + name})
	}
	w, err := formats.NewWriter(c.Writer, negotiateGraph(c), rdf.Prefixes{"sd": sd, "formats": names})
	for i := 0; err == nil && i < len(facts); i++ {
		err = w.Write(rdf.Quad{S: rdf.IRI(endpoint), P: rdf.IRI(facts[i][0]), O: rdf.IRI(facts[i][1])})
	}
	if err != nil {
		return err
	}
	return w.Close()
}

// negotiateGraph is negotiate for one graph, which is Turtle unless the client prefers otherwise.
func negotiateGraph(c *gin.Context) *formats.Format {
	f, _ := formats.ByMediaType(negotiate(c, append(Media{formats.Turtle.MediaTypes[0]}, rdfMedia(true)...)))
	return f
}
