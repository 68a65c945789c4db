package app

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sensegraph/sensegraph/graph/gizmo"
	"github.com/sensegraph/sensegraph/graph/store"
	"github.com/sensegraph/sensegraph/ontology"
	"github.com/sensegraph/sensegraph/server/fault"
)

// Gizmo runs a script and returns its results as a JSON array.
func (a *App) Gizmo(ctx context.Context, script string, opt gizmo.Options) ([]byte, error) {
	return a.cayleyQuery(func(e *gizmo.Engine, snap *store.Snapshot) ([]byte, error) { return e.Gizmo(ctx, snap, script, opt) })
}

// CayleyGraphQL runs a query in Cayley's dialect of GraphQL and returns its data as a JSON object.
func (a *App) CayleyGraphQL(ctx context.Context, query string) ([]byte, error) {
	return a.cayleyQuery(func(e *gizmo.Engine, snap *store.Snapshot) ([]byte, error) { return e.GraphQL(ctx, snap, query) })
}

func (a *App) cayleyQuery(run func(*gizmo.Engine, *store.Snapshot) ([]byte, error)) ([]byte, error) {
	snap, err := a.Snapshot()
	if err != nil {
		return nil, err
	}
	engine, err := a.gizmo.get(func() (*gizmo.Engine, error) { return gizmo.New(ontology.Prefixes(), gizmo.Limits{}), nil })
	if err != nil {
		return nil, err
	}
	result, err := run(engine, snap)
	return result, fault.Invalid.Wrap(err)
}

// Listed is a stream in a list, with a key that rises along the list.
type Listed struct {
	Key string
	// View describes the stream. It is put off because a caller that pages needs few of them.
	View func() Stream
}

// Listing selects streams as Streams does. A key stays good as streams come and go, unless the filter ranks them by a search.
func (a *App) Listing(ctx context.Context, f Filter) ([]Listed, error) {
	found, err := a.selected(ctx, f)
	list := slices.Grow([]Listed(nil), len(found))
	for i, e := range found {
		key := e.name + "\x00" + e.stream.ID
		if strings.TrimSpace(f.Search) != "" {
			key = fmt.Sprintf("%010d", i)
		}
		list = append(list, Listed{key, func() Stream { return a.view(e) }})
	}
	return list, err
}
