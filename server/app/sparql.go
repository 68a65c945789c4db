package app

import (
	"context"
	"sync"

	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/graph/sparql"
	"github.com/sensegraph/sensegraph/graph/store"
	"github.com/sensegraph/sensegraph/internal/pace"
	"github.com/sensegraph/sensegraph/ontology"
	"github.com/sensegraph/sensegraph/server/fault"
)

var predeclared = sync.OnceValue(ontology.Prefixes)

// SPARQL runs a query. A dataset, if given, takes the place of its FROM clauses.
func (a *App) SPARQL(ctx context.Context, text string, dataset *sparql.Dataset) (*sparql.Result, error) {
	q, err := sparql.Parse(text, "", predeclared())
	if err != nil {
		return nil, fault.Invalid.Wrap(err)
	}
	if dataset != nil {
		q.Dataset = dataset
	}
	snap, err := a.Snapshot()
	if err != nil {
		return nil, err
	}
	ctx, done := pace.Context(ctx)
	defer done()
	result, err := q.Run(ctx, snap, sparql.Limits{Shared: &a.sparqlMemory})
	return result, fault.Invalid.Wrap(err)
}

// HasGraph reports whether a graph holds any triple. The default graph, whose name is empty, always exists.
func (a *App) HasGraph(name rdf.Term) (bool, error) {
	snap, err := a.Snapshot()
	return err == nil && hasGraph(snap, name), err
}

func hasGraph(snap *store.Snapshot, name rdf.Term) bool {
	id, known := snap.Lookup(name)
	return name == "" || known && snap.Has(store.Quad{store.G: id})
}
