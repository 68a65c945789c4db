package api

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/fault"
	"github.com/sensegraph/sensegraph/server/feed"
	"github.com/sensegraph/sensegraph/server/input"
	"github.com/sensegraph/sensegraph/server/tokens"
)

type feedQuery struct {
	Station  string `form:"station" doc:"Name of the station, if the body does not say or says too little"`
	Timezone string `form:"timezone" doc:"Zone of the times that state none"`
	Replace  bool   `form:"replace" doc:"Let these readings replace stored ones that they contradict"`
}

// influxQuery is for the OpenAPI document. Clients send further parameters, which are ignored.
type influxQuery struct {
	Precision string `form:"precision" doc:"Unit of the timestamps: n, u, ms, s, m or h"`
	Replace   bool   `form:"replace" doc:"Let these readings replace stored ones that they contradict"`
	DB        string `form:"db" doc:"Ignored: there is one database"`
	Password  string `form:"p" doc:"The token, for a client that cannot send a header"`
}

// influxVersion is the release whose write protocol is served. Clients look for it in a header.
const influxVersion = "1.8-sensegraph"

func (s *Server) feedRoutes() []Route {
	influx := func(method, path, summary string, scope tokens.Scope, handle func(*gin.Context) error) Route {
		return Route{Method: method, Path: path, Summary: summary, Scope: scope, PasswordInQuery: true, Fail: influxError, MaxBody: feed.MaxBody,
			Handle: func(c *gin.Context) error {
				c.Header("X-Influxdb-Version", influxVersion)
				return handle(c)
			}}
	}
	write := influx("POST", "/write", "Store InfluxDB line protocol", tokens.Write, s.writeLines)
	write.Query, write.Body = influxQuery{}, Media{"text/plain"}
	return []Route{{
		Method: "POST", Path: "/api/v1/readings", Scope: tokens.Write, Summary: "Store live readings, sent as JSON or SenML",
		Query: feedQuery{}, Body: Media{"application/json", "application/senml+json"}, Reply: app.Ingested{}, MaxBody: feed.MaxBody,
		Handle: withQuery(func(c *gin.Context, q feedQuery) (any, error) {
			message := feed.Message{Body: c.Request.Body, Station: q.Station, Options: input.Options{Timezone: q.Timezone}}
			return s.App.Feed(c.Request.Context(), message, q.Replace)
		}),
	},
		write,
		influx("GET", "/ping", "Answer as InfluxDB does", tokens.Read, pong),
		influx("HEAD", "/ping", "", tokens.Read, pong),
		influx("POST", "/query", "", tokens.Write, createDatabase),
		// /api/v2/write is Cayley's, so clients of InfluxDB 2 are given a URL that ends in /influx.
		influx("POST", "/influx/api/v2/write", "", tokens.Write, s.writeLines),
		influx("GET", "/influx/ping", "", tokens.Read, pong),
	}
}

func pong(c *gin.Context) error {
	c.Status(http.StatusNoContent)
	return nil
}

// createDatabase humours the statement that Telegraf and others send before their first write.
func createDatabase(c *gin.Context) error {
	if !strings.HasPrefix(strings.ToUpper(strings.TrimSpace(c.Request.FormValue("q"))), "CREATE DATABASE ") {
		return fault.Invalid.Errorf("InfluxQL is not served: read through /api/v1/readings, /graphql or /sparql")
	}
	c.Data(http.StatusOK, "application/json", []byte(`{"results":[{"statement_id":0}]}`))
	return nil
}

func precisionOf(name string) (time.Duration, error) {
	switch name {
	case "":
		return 0, nil
	case "n", "u":
		name += "s"
	}
	unit, err := time.ParseDuration("1" + name)
	if err != nil || strings.ContainsAny(name, "0123456789.") {
		return 0, fault.Invalid.Errorf("precision %q is not n, u, ms, s, m or h", name)
	}
	return unit, nil
}

func (s *Server) writeLines(c *gin.Context) error {
	precision, err := precisionOf(c.Query("precision"))
	if err != nil {
		return err
	}
	message := feed.Message{Body: c.Request.Body, Options: input.Options{LineProtocol: true, Precision: precision}}
	stored, err := s.App.Feed(c.Request.Context(), message, c.Query("replace") == "true")
	if err != nil {
		return err
	}
	// 204 would claim that every line is on disk. Clients know "partial write" to mean that a retry will not help.
	if dropped := stored.Refused + stored.Conflicting; dropped > 0 && len(stored.Problems) > 0 && (stored.Refused > 0 || c.Query("replace") != "true") {
		return fault.Invalid.Errorf("partial write: line %d: %s dropped=%d", stored.Problems[0].Line, stored.Problems[0].Message, dropped)
	}
	return pong(c)
}

// influxError has the keys that clients of both versions read.
func influxError(c *gin.Context, status int, err error) {
	text := errorBody(err).Error
	if status == http.StatusBadRequest && !strings.HasPrefix(text, "partial write") && strings.HasSuffix(c.FullPath(), "/write") {
		text = fmt.Sprint("unable to parse: ", text)
	}
	c.Header("X-Influxdb-Version", influxVersion)
	c.JSON(status, gin.H{"error": text, "code": cmp.Or(strings.ToLower(http.StatusText(status)), "error"), "message": text})
}
