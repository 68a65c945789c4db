// Package gql is the typed GraphQL schema over the application's operations.
package gql

import (
	"context"
	_ "embed" // for the schema
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/graph-gophers/graphql-go"
	"github.com/graph-gophers/graphql-go/errors"
	"github.com/graph-gophers/graphql-go/introspection"
	"github.com/graph-gophers/graphql-go/trace/tracer"

	"github.com/sensegraph/sensegraph/graph/store"
	"github.com/sensegraph/sensegraph/server/app"
)

// Text is the schema in GraphQL's own language.
//
//go:embed schema.graphql
var Text string

// The limits on a query. A field of the answer costs 1, and work that the answer does not show costs more.
const (
	MaxDepth  = 20
	MaxCost   = 500_000
	MaxLength = 64 << 10
	MaxPage   = 1000

	searchCost = 250 // a search for similar streams or words, or a read of readings
	scanned    = 20  // the items that a list can pass over, or bytes/10 of a literal, for a cost of 1
)

// Request is a query as GraphQL's clients send it.
type Request struct {
	Query         string         `json:"query"`
	OperationName string         `json:"operationName,omitempty"`
	Variables     map[string]any `json:"variables,omitempty"`
}

// Schema answers queries. It is safe for concurrent use.
type Schema struct {
	app    *app.App
	schema *graphql.Schema
}

// New binds the schema to an App.
func New(a *app.App) *Schema {
	return &Schema{a, graphql.MustParseSchema(Text, &root{}, graphql.UseStringDescriptions(), graphql.UseFieldResolvers(),
		graphql.MaxDepth(MaxDepth), graphql.MaxQueryLength(MaxLength), graphql.Tracer(meter{}), graphql.DisableFieldSelections())}
}

// Run answers a query. Errors are in the response.
func (s *Schema) Run(ctx context.Context, req Request) *graphql.Response {
	r := &run{App: s.app, snapshot: sync.OnceValues(s.app.Snapshot), stations: sync.OnceValue(func() map[string]app.Station {
		byID := map[string]app.Station{}
		for _, station := range s.app.Stations() {
			byID[station.ID] = station
		}
		return byID
	})}
	ctx, r.stop = context.WithCancelCause(context.WithValue(ctx, runKey{}, r))
	defer r.stop(nil)
	response := s.schema.Exec(ctx, req.Query, req.OperationName, req.Variables)
	if err := context.Cause(ctx); err != nil {
		return &graphql.Response{Errors: []*errors.QueryError{errors.Errorf("%s", err)}}
	}
	return response
}

// run is one query. All its triples come from one snapshot.
type run struct {
	*app.App
	snapshot func() (*store.Snapshot, error)
	stations func() map[string]app.Station
	cost     atomic.Int64
	stop     context.CancelCauseFunc
}

type runKey struct{}

func runOf(ctx context.Context) *run { return ctx.Value(runKey{}).(*run) }

// charge ends the query if it now costs too much. Lists are charged before they are made.
func (r *run) charge(cost int) error {
	if r.cost.Add(int64(cost)) <= MaxCost {
		return nil
	}
	err := fmt.Errorf("the query costs more than the limit of %d, about one for each field of the answer: ask for smaller pages or fewer points", MaxCost)
	r.stop(err)
	return err
}

// meter charges for every field, those of introspection too.
type meter struct{}

func (meter) TraceQuery(ctx context.Context, _, _ string, _ map[string]any, _ map[string]*introspection.Type) (context.Context, tracer.QueryFinishFunc) {
	return ctx, func([]*errors.QueryError) {}
}

func (meter) TraceField(ctx context.Context, _, _, _ string, _ bool, _ map[string]any) (context.Context, tracer.FieldFinishFunc) {
	_ = runOf(ctx).charge(1) // it ends ctx
	return ctx, func(*errors.QueryError) {}
}

// optional is null for the zero value.
func optional[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// given is the zero value for null.
func given[T any](value *T) (out T) {
	if value != nil {
		out = *value
	}
	return out
}
