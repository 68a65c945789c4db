package enrich

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/server/analyzers"
	"github.com/sensegraph/sensegraph/server/archive"
)

// maxExamples bounds the labelled streams that one fit reads. IDs are hashes, so the first by ID are a fair sample.
const maxExamples = 5000

// prepare starts the analyzer, and has it learn from this user's labels if they have changed.
func (a *analysis) prepare(ctx context.Context) (*change, error) {
	analyzer := a.Analyzers.Get(a.name)
	if analyzer == nil || analyzer.Disabled {
		return nil, nil
	}
	info, err := analyzer.Info(ctx)
	a.mu.Lock()
	l := a.analysis[a.name]
	blocked := l.blocked
	l.blocked = err != nil
	a.mu.Unlock()
	if err != nil {
		return nil, err
	}
	if blocked {
		a.analyzerChanged(a.name)
	}
	if !info.Fits {
		return nil, nil
	}
	return nil, a.learn(ctx, analyzer, info.Version)
}

// lesson digests what a stream has to teach, which is zero without a label. It changes each time that the stream doubles.
func lesson(st *archive.Stream) uint64 {
	if st.Label == "" {
		return 0
	}
	return digest(notes(st), bits.Len64(uint64(st.Points)))
}

func (a *analysis) learn(ctx context.Context, analyzer *analyzers.Analyzer, version string) error {
	var labelled []*archive.Stream
	for _, st := range a.Archive.Streams() {
		if st.Label != "" {
			labelled = append(labelled, st)
		}
	}
	slices.SortFunc(labelled, func(a, b *archive.Stream) int { return cmp.Compare(a.ID, b.ID) })
	labelled = labelled[:min(len(labelled), maxExamples)]

	req := &sdk.FitRequest{Env: a.Env(analyzer)}
	req.Model, _ = a.Reference().Part(a.name)
	var labels uint64
	for _, st := range labelled {
		labels = digest(labels, st.ID, lesson(st), version, analyzer.Checksum, req.Settings, req.Model)
	}
	if a.State(a.name).Labels == labels {
		return nil
	}
	for _, st := range labelled {
		req.Examples = append(req.Examples, sdk.Example{Stream: a.Describe(st), Group: st.Station})
	}
	key, err := a.fit(ctx, analyzer, req)
	if err != nil {
		return fmt.Errorf("learn from labels: %w", err)
	}
	state := a.State(a.name) // read again, since a rerun may have been asked for meanwhile
	old := state.Model
	state.Model, state.Labels = key, labels
	if err := a.States.Store(ctx, a.name, &state); err != nil || old == "" || old == key {
		return err
	}
	return a.Blobs.Delete(ctx, analyzers.BlobKey(a.name, old))
}

// fit stores a model and returns its key, which is empty if there was nothing to learn.
func (a *analysis) fit(ctx context.Context, analyzer *analyzers.Analyzer, req *sdk.FitRequest) (string, error) {
	if len(req.Examples) == 0 {
		return "", nil
	}
	model, err := analyzer.Process.Fit(ctx, req)
	if errors.Is(err, sdk.ErrTooLittleData) || err == nil && len(model) == 0 {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	key := fmt.Sprintf("fitted/%x", sha256.Sum256(model))
	return key, a.Blobs.Put(ctx, analyzers.BlobKey(a.name, key), model)
}
