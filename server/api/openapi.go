package api

import (
	"encoding/json"
	"reflect"
	"regexp"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/sensegraph/sensegraph/server/params"
	"github.com/sensegraph/sensegraph/server/tokens"
	"github.com/sensegraph/sensegraph/server/version"
)

type object = map[string]any

// OpenAPI describes the routes as an OpenAPI 3.1 document.
func (s *Server) OpenAPI() (any, error) {
	variable := regexp.MustCompile(`[:*](\w+)`)
	var failed error
	schema := func(t reflect.Type) *jsonschema.Schema {
		described, err := jsonschema.ForType(t, &jsonschema.ForOptions{
			TypeSchemas: map[reflect.Type]*jsonschema.Schema{
				reflect.TypeFor[json.RawMessage](): {Description: "Any JSON value"},
				reflect.SliceOf(t):                 {Type: "array", Description: "More objects like the one that holds this"},
			},
		})
		if err != nil {
			failed = err
		}
		return described
	}
	content := func(body any) object {
		types := object{}
		if media, ok := body.(Media); ok {
			for _, name := range media {
				types[name] = object{}
			}
		} else if body != nil {
			types["application/json"] = object{"schema": schema(reflect.TypeOf(body))}
		}
		return types
	}

	paths := map[string]object{}
	for _, r := range s.routes {
		if r.Summary == "" {
			continue
		}
		parameters := []object{}
		for _, match := range variable.FindAllStringSubmatch(r.Path, -1) {
			parameters = append(parameters, object{"name": match[1], "in": "path", "required": true, "schema": object{"type": "string"}})
		}
		for _, f := range params.Fields(r.Query) {
			parameters = append(parameters, object{"name": f.Name, "in": "query", "description": f.Doc, "schema": schema(f.Value.Type())})
		}
		operation := object{"summary": r.Summary, "parameters": parameters, "security": []object{}, "responses": object{
			"2XX":     object{"description": "Success", "content": content(r.Reply)},
			"default": object{"description": "Failure", "content": content(Error{})},
		}}
		if r.Scope != tokens.Public {
			operation["security"] = []object{{"token": []tokens.Scope{r.Scope}}}
		}
		if r.Body != nil {
			operation["requestBody"] = object{"content": content(r.Body)}
		}
		path := variable.ReplaceAllString(r.Path, "{$1}")
		if paths[path] == nil {
			paths[path] = object{}
		}
		paths[path][strings.ToLower(r.Method)] = operation
	}
	return object{
		"openapi":    "3.1.0",
		"info":       object{"title": "sensegraph", "version": version.String()},
		"paths":      paths,
		"components": object{"securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}}},
	}, failed
}
