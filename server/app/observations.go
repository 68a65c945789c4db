package app

import (
	"context"
	"fmt"
	"strings"

	"github.com/sensegraph/sensegraph/graph/bulk"
	"github.com/sensegraph/sensegraph/graph/store"
	"github.com/sensegraph/sensegraph/server/archive"
	"github.com/sensegraph/sensegraph/server/input"
	"github.com/sensegraph/sensegraph/server/sosa"
)

// storeObservations turns the SOSA observations of a committed import into streams. It returns nil if there are none.
func (a *App) storeObservations(ctx context.Context, graph *store.Snapshot, im *bulk.Import) (*Ingested, error) {
	// Our own export, coming back, is of streams that are here already.
	source := sosa.Find(graph, im.Subjects, func(sensor string) bool {
		id, ours := strings.CutPrefix(sensor, a.Base.Sensor(""))
		if ours {
			_, ours = a.Archive.Stream(id)
		}
		return ours
	})
	if source == nil {
		return nil, nil
	}
	stored, err := a.Store(ctx, archive.Source{Replace: im.Replace}, func(sink input.Sink) (*input.Summary, error) { return source.Read(ctx, sink) })
	if err == nil {
		_, err = a.Label(ctx, statedLabels(stored.Streams, source.Properties))
	}
	if err != nil {
		return nil, fmt.Errorf("the triples are stored, but importing them again must finish making streams of them: %w", err)
	}
	return stored, nil
}

// statedLabels labels new streams only, so that what a person has said since stays.
func statedLabels(streams []archive.StreamReport, properties map[string]string) (labels []Label) {
	for _, s := range streams {
		if property := properties[s.Column]; s.New && property != "" {
			labels = append(labels, Label{Stream: s.ID, Property: property})
		}
	}
	return labels
}
