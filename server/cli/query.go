package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sensegraph/sensegraph/server/gql"
)

// queryRequest is what the query command was given.
type queryRequest struct{ text, variables string }

// queryLanguages run a query and print its answer, by the name that --lang takes.
func (e *env) queryLanguages() map[string]func(context.Context, *client, queryRequest) error {
	return map[string]func(context.Context, *client, queryRequest) error{
		"gizmo":          e.queryGizmo,
		"graphql":        e.queryGraphQL,
		"sparql":         e.querySPARQL,
		"cayley-graphql": e.queryCayleyGraphQL,
	}
}

func (e *env) queryCommand() *cobra.Command {
	var lang, file string
	var req queryRequest
	names := slices.Sorted(maps.Keys(e.queryLanguages()))
	cmd := &cobra.Command{
		Use:   "query [QUERY]",
		Short: "Query the graph",
		Long:  "Run a query that is given as the argument, in a file, or on standard input.",
		Example: `  sensegraph query 'g.V().has("rdf:type", "sg:Stream").save("rdfs:label", "name").all()'
  sensegraph query --lang graphql '{ streams(first: 3) { nodes { name property { name } } } }'
  sensegraph query --lang sparql 'SELECT ?name { ?s a sg:Stream ; rdfs:label ?name }'`,
		Args: cobra.MaximumNArgs(1),
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			if lang != "" && !slices.Contains(names, lang) {
				return fmt.Errorf("unknown language %q: use %s", lang, strings.Join(names, ", "))
			}
			if req.text, err = e.queryText(args, file); lang == "" {
				lang = languageOf(req.text)
			}
			return err
		},
		RunE: e.withStore(func(ctx context.Context, c *client, _ []string) error { return e.queryLanguages()[lang](ctx, c, req) }),
	}
	cmd.Flags().StringVar(&lang, "lang", "", "language: "+strings.Join(names, ", ")+" (default by how the query starts)")
	cmd.Flags().StringVarP(&file, "file", "f", "", "read the query from this `file`")
	cmd.Flags().StringVar(&req.variables, "variables", "", "a GraphQL query's variables, as a `JSON` object")
	_ = cmd.RegisterFlagCompletionFunc("lang", cobra.FixedCompletions(names, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

// languageOf tells a query's language from its first word, past any # comments.
func languageOf(query string) string {
	start := regexp.MustCompile(`^(?:\s|#.*)*(?:(?i:(PREFIX|BASE|SELECT|ASK|CONSTRUCT|DESCRIBE)\b\s*[^\s=.])|(\{|(?:query|fragment)\b\s*[^\s=.]))?`).FindStringSubmatch(query)
	switch {
	case start[1] != "":
		return "sparql"
	case start[2] != "":
		return "graphql"
	}
	return "gizmo"
}

func (e *env) queryText(args []string, path string) (string, error) {
	switch {
	case len(args) == 1 && path != "":
		return "", errors.New("give a query or --file, not both")
	case len(args) == 1 && args[0] != "-":
		return args[0], nil
	case path == "":
		path = "-"
	}
	file, err := e.open(path, "reading")
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(file)
	return strings.TrimPrefix(string(text), "\ufeff"), err
}

func (e *env) queryGizmo(ctx context.Context, c *client, q queryRequest) error {
	var reply struct{ Result []json.RawMessage }
	if err := c.post(ctx, "/api/v2/query", url.Values{"lang": {"gizmo"}}, strings.NewReader(q.text), &reply); err != nil {
		return err
	}
	rows, columns := make([]map[string]json.RawMessage, len(reply.Result)), map[string]bool{}
	for i, result := range reply.Result {
		if e.json || json.Unmarshal(result, &rows[i]) != nil { // only objects make a table
			return printJSON(e, reply.Result...)
		}
		for name := range rows[i] {
			columns[name] = true
		}
	}
	names := slices.Sorted(maps.Keys(columns))
	return printRows(e, rows, printable(strings.Join(names, "\t"), "\t"), func(row map[string]json.RawMessage) (cells []any) {
		for _, name := range names {
			text := string(row[name])
			_ = json.Unmarshal(row[name], &text) // a string loses its quotes, and anything else stays JSON
			cells = append(cells, text)
		}
		return cells
	})
}

func (e *env) queryGraphQL(ctx context.Context, c *client, q queryRequest) error {
	req := gql.Request{Query: q.text}
	if q.variables != "" {
		if err := json.Unmarshal([]byte(q.variables), &req.Variables); err != nil {
			return fmt.Errorf("--variables: %w", err)
		}
	}
	return e.printGraphQL(ctx, c, request{method: "POST", path: "/graphql", body: req})
}

func (e *env) queryCayleyGraphQL(ctx context.Context, c *client, q queryRequest) error {
	return e.printGraphQL(ctx, c, request{method: "POST", path: "/api/v2/query", query: url.Values{"lang": {"graphql"}}, body: strings.NewReader(q.text)})
}

// printGraphQL prints whatever data came, and fails if there were errors.
func (e *env) printGraphQL(ctx context.Context, c *client, r request) error {
	var reply struct {
		Data   json.RawMessage
		Errors []struct {
			Message   string
			Locations []struct{ Line, Column int }
		}
	}
	err := c.call(ctx, r, &reply)
	if err != nil && json.Unmarshal([]byte(err.Error()), &reply) == nil { // a refusal has GraphQL's form too
		err = nil
	}
	if len(reply.Data) > 0 && string(reply.Data) != "null" {
		encoder := json.NewEncoder(e.stdout)
		if encoder.SetEscapeHTML(false); !e.json {
			encoder.SetIndent("", "  ")
		}
		err = encoder.Encode(reply.Data)
	}
	for _, failure := range reply.Errors {
		for _, at := range failure.Locations[:min(1, len(failure.Locations))] {
			failure.Message = fmt.Sprintf("line %d, column %d: %s", at.Line, at.Column, failure.Message)
		}
		err = errors.Join(err, errors.New(failure.Message))
	}
	return err
}
