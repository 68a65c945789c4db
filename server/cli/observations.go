package cli

import (
	"context"

	"github.com/sensegraph/sensegraph/server/api"
	"github.com/sensegraph/sensegraph/server/app"
)

// analyzeObservations waits for the analysis of the streams that an import fed. stored may be nil.
func (e *env) analyzeObservations(ctx context.Context, c *client, stored *app.Ingested) ([]app.Stream, error) {
	if stored == nil || len(stored.Streams) == 0 {
		return nil, nil
	}
	var req api.AnalyzeRequest
	for _, s := range stored.Streams {
		req.Streams = append(req.Streams, s.ID)
	}
	analyzed, err := e.analyze(ctx, c, req)
	if err != nil {
		return nil, err
	}
	return analyzed.Results, nil
}

func (e *env) printObservations(stored *app.Ingested, streams []app.Stream) error {
	if stored == nil {
		return nil
	}
	e.say("observations as readings: %d added, %d repeated, %d conflicting, %d left out", stored.Added, stored.Repeated, stored.Conflicting, stored.Refused)
	for _, note := range append(stored.Assumptions, stored.Notes...) {
		e.say("  %s", note)
	}
	for _, p := range stored.Problems {
		e.say("  %s", p.Message)
	}
	if len(streams) == 0 {
		return nil
	}
	e.say("")
	return e.printStreams(streams)
}
