package api

import (
	"cmp"
	"encoding/json"
	"io"
	"sync"

	"github.com/gin-gonic/gin"

	"github.com/sensegraph/sensegraph/server/fault"
	"github.com/sensegraph/sensegraph/server/gql"
	"github.com/sensegraph/sensegraph/server/tokens"
)

type graphQLQuery struct {
	Query         string `form:"query" doc:"The query"`
	OperationName string `form:"operationName" doc:"Which of its operations to run"`
	Variables     string `form:"variables" doc:"Its variables, as a JSON object"`
}

func (s *Server) graphQLRoutes() []Route {
	schema := sync.OnceValue(func() *gql.Schema { return gql.New(s.App) })
	handle := func(c *gin.Context) error {
		req, err := readGraphQL(c)
		if err != nil {
			return fault.Invalid.Errorf("the request is not GraphQL's: %w", err)
		}
		if req.Query == "" {
			return fault.Invalid.Errorf(`there is no query: send {"query": "..."}, or get /graphql/schema to see what can be asked`)
		}
		return JSON(c)(schema().Run(c.Request.Context(), req), nil)
	}
	reply := Media{"application/json"}
	return []Route{{
		Method: "POST", Path: "/graphql", Scope: tokens.Read, Summary: "Run a GraphQL query",
		Body: Media{"application/json", "application/graphql"}, Reply: reply, MaxBody: 1 << 20, Fail: failGraphQL, Handle: handle,
	}, {
		Method: "GET", Path: "/graphql", Scope: tokens.Read, Summary: "Run a GraphQL query",
		Query: graphQLQuery{}, Reply: reply, Fail: failGraphQL, Handle: handle,
	}, {
		Method: "GET", Path: "/graphql/schema", Scope: tokens.Read, Summary: "Give the GraphQL schema as text", Reply: Media{"text/plain"},
		Handle: func(c *gin.Context) error {
			c.Header("Content-Type", "text/plain; charset=utf-8")
			_, err := io.WriteString(c.Writer, gql.Text)
			return err
		},
	}}
}

func readGraphQL(c *gin.Context) (req gql.Request, err error) {
	req.Query, req.OperationName = c.Query("query"), c.Query("operationName")
	if err := json.Unmarshal([]byte(cmp.Or(c.Query("variables"), "null")), &req.Variables); err != nil {
		return req, err
	}
	body, err := io.ReadAll(c.Request.Body)
	switch {
	case err != nil || len(body) == 0:
	case c.ContentType() == "application/graphql":
		req.Query = string(body)
	default:
		err = json.Unmarshal(body, &req)
	}
	return req, err
}

func failGraphQL(c *gin.Context, status int, err error) {
	c.JSON(status, gin.H{"errors": []gin.H{{"message": errorBody(err).Error}}})
}
