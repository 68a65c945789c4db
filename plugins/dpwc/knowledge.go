package dpwc

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/sensegraph/sensegraph/plugins/dpwc/corpus"
	"github.com/sensegraph/sensegraph/plugins/dpwc/embedding"
	"github.com/sensegraph/sensegraph/plugins/sdk"
)

const (
	stateKey    = "state"
	modelPrefix = "models/"
	// modelWords bounds a model learned from the user's corpus, at about 14 MB.
	modelWords = 100_000
)

// state says which segments are searched and which model goes with them. One write switches every node to it.
type state struct {
	Segments []string `json:"segments"`
	// Pieces is how many blobs the model has: none if the corpus is too small for one.
	Pieces int `json:"pieces"`
	Words  int `json:"words"`
}

func (s state) modelPrefix() string {
	return modelPrefix + corpus.Digest(strings.Join(s.Segments, " ")) + "/"
}

func readState(ctx context.Context, host sdk.Host) (state, error) {
	s, err := corpus.ReadJSON[state](ctx, host, stateKey)
	if errors.Is(err, sdk.ErrNotFound) {
		err = nil
	}
	return s, err
}

// knowledge is one state's models and index, each loaded when first needed.
type knowledge struct {
	state
	mu        sync.Mutex
	loaded    []*embedding.Model
	opened    *corpus.Index
	described map[string]description
}

// lookup answers questions about words during one call.
type lookup struct {
	*knowledge
	host sdk.Host
}

func (a *analyzer) lookup(ctx context.Context, host sdk.Host) (lookup, error) {
	s, err := readState(ctx, host)
	if err != nil {
		return lookup{}, err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.knowledge == nil || !slices.Equal(a.knowledge.Segments, s.Segments) {
		a.knowledge = &knowledge{state: s, described: map[string]description{}}
	}
	return lookup{a.knowledge, host}, nil
}

// models gives the built-in model and any learned here, the one from more text first.
func (l lookup) models(ctx context.Context) ([]*embedding.Model, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.loaded != nil {
		return l.loaded, nil
	}
	models := []*embedding.Model{embedding.Builtin()}
	if l.Pieces > 0 {
		data, err := corpus.ReadPieces(ctx, l.host, l.modelPrefix(), l.Pieces)
		if err != nil {
			return nil, fmt.Errorf("word model: %w", err)
		}
		local, err := embedding.Decode(data)
		if err != nil {
			return nil, err
		}
		models = append(models, local)
		slices.SortStableFunc(models, func(a, b *embedding.Model) int { return b.Tokens - a.Tokens })
	}
	l.loaded = models
	return models, nil
}

func (l lookup) index(ctx context.Context) (_ *corpus.Index, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.opened == nil {
		l.opened, err = corpus.Open(ctx, l.host, l.Segments)
	}
	return l.opened, err
}

// publish learns a model from the sources as they now are and switches to it.
func publish(ctx context.Context, host sdk.Host, progress func(string)) (state, error) {
	old, err := readState(ctx, host)
	if err != nil {
		return old, err
	}
	sources, err := corpus.Sources(ctx, host)
	var next state
	for _, source := range sources {
		next.Segments = append(next.Segments, source.Segments...)
	}
	if err != nil || slices.Equal(next.Segments, old.Segments) {
		return old, err
	}
	progress("learning word vectors")
	if err := next.learn(ctx, host); err != nil {
		return old, err
	}
	if err := corpus.WriteJSON(ctx, host, stateKey, next); err != nil {
		return old, err
	}
	err = corpus.DeleteAll(ctx, host, old.modelPrefix())
	return next, errors.Join(err, corpus.Sweep(ctx, host, old.Segments))
}

// learn trains on the state's segments and stores the model.
func (s *state) learn(ctx context.Context, host sdk.Host) error {
	var trainer embedding.Trainer
	err := corpus.Each(ctx, host, s.Segments, func(d corpus.Document) error {
		trainer.Add(d.Title, d.Body)
		return nil
	})
	if err != nil {
		return err
	}
	data, err := trainer.Train(ctx, modelWords)
	if errors.Is(err, embedding.ErrTooLittleText) {
		return nil // its words are still placed in the built-in model by their contexts
	} else if err != nil {
		return err
	}
	if s.Pieces, err = corpus.WritePieces(ctx, host, s.modelPrefix(), data); err != nil {
		return err
	}
	model, err := embedding.Decode(string(data))
	if err == nil {
		s.Words = model.Len()
	}
	return err
}
