package app

import (
	"github.com/sensegraph/sensegraph/server/enrich"
	"github.com/sensegraph/sensegraph/server/version"
)

// Status is how the store and its analysis stand.
type Status struct {
	Version string `json:"version"`
	Overview
	Quads int `json:"quads"`
	// Added counts the readings that this process has stored, and Jobs the enrichment that is queued or running.
	Added     int64                   `json:"added"`
	Jobs      int                     `json:"jobs"`
	Analyzers map[string]enrich.Queue `json:"analyzers"`
}

// Status reports on the store.
func (a *App) Status() (*Status, error) {
	e, err := a.Enricher()
	if err != nil {
		return nil, err
	}
	return &Status{version.String(), a.Overview(), e.Graph.Snapshot().Len(), a.load.added.Load(), e.Waiting(), e.Queues()}, nil
}
