package api

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/export"
	"github.com/sensegraph/sensegraph/server/fault"
	"github.com/sensegraph/sensegraph/server/tokens"
)

// ActionQuery says what an action runs on. With File set, the body is a file of readings; otherwise it is the action's input.
type ActionQuery struct {
	Stream []string `form:"stream" doc:"A stored stream to run on"`
	Param  []string `form:"param" doc:"A parameter of the action, as NAME=VALUE"`
	Column []string `form:"column" doc:"A column of the file to run on (default all)"`
	app.FileOptions
}

// ReportHeader carries an action's report when its series is the body, if it is at most maxReportHeader bytes.
const (
	ReportHeader    = "Sensegraph-Report"
	maxReportHeader = 2048
)

// ActionReply is an action's answer.
type ActionReply struct {
	Report json.RawMessage `json:"report,omitempty"`
	Series []app.Reading   `json:"series,omitempty"`
}

func (s *Server) actionRoutes() []Route {
	return []Route{{
		Method: "POST", Path: "/api/v1/analyzers/:analyzer/actions/:action", Scope: tokens.Read,
		Summary: "Run an analyzer's action, which may need a higher scope. Accept text/csv to get its series as CSV",
		Query:   ActionQuery{}, Body: anyFile, Reply: ActionReply{}, MaxBody: MaxFileInMemory, Long: true, Handle: s.act,
	}}
}

func (s *Server) act(c *gin.Context) error {
	call, err := s.readCall(c)
	if err != nil {
		return err
	}
	if strings.Contains(c.GetHeader("Accept"), "text/csv") {
		result, err := s.App.Act(c.Request.Context(), call)
		if err != nil {
			return err
		}
		c.Header("Content-Type", "text/csv; charset=utf-8")
		if report, err := json.Marshal(result.Report); err == nil && len(report) <= maxReportHeader {
			c.Header(ReportHeader, string(report))
		}
		return export.WritePlain(c.Writer, result.Series.Times, result.Series.Values)
	}
	return WithProgress(c, func(progress func(string)) (any, error) {
		call.Progress = progress
		result, err := s.App.Act(c.Request.Context(), call)
		if err != nil {
			return nil, err
		}
		return ActionReply{result.Report, app.ToReadings(result.Series.Times, result.Series.Values)}, nil
	})
}

func (s *Server) readCall(c *gin.Context) (app.Call, error) {
	ctx := c.Request.Context()
	call := app.Call{Analyzer: PathParam(c, "analyzer"), Action: PathParam(c, "action"), Params: sdk.Values{}}
	action, err := s.App.Action(ctx, call.Analyzer, call.Action)
	switch {
	case err != nil:
	case action.Admin:
		err = Require(c, tokens.Admin)
	case action.Writes:
		err = Require(c, tokens.Write)
	}
	var q ActionQuery
	if err == nil {
		err = ReadQuery(c, &q)
	}
	if err != nil {
		return call, err
	}
	call.Streams = q.Stream
	for _, param := range q.Param {
		name, value, ok := strings.Cut(param, "=")
		if !ok {
			return call, fault.Invalid.Errorf("parameter %q must be NAME=VALUE", param)
		}
		call.Params[name] = value
	}
	if q.File == "" {
		call.Input, err = io.ReadAll(http.MaxBytesReader(c.Writer, c.Request.Body, MaxBody))
		return call, fault.Invalid.Wrap(err)
	}
	body, err := Upload(c, &q.File)
	if err == nil {
		call.Columns, err = app.Columns(ctx, body, q.FileOptions, q.Column...)
	}
	return call, err
}
