package panel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/server/reference"
	"github.com/sensegraph/sensegraph/server/verdict"
)

// Progress is told how long work is going, one call at a time. It may be nil.
type Progress func(stage string, done, total int)

// steps returns a function to call after each of a stage's steps.
func (p Progress) steps(stage string, total int) func() {
	var mu sync.Mutex
	done := 0
	return func() {
		mu.Lock()
		defer mu.Unlock()
		if done++; p != nil {
			p(stage, done, total)
		}
	}
}

// calibrationFolds is how many models are trained to learn how far each analyzer can be trusted on new networks.
const calibrationFolds = 3

// Train fits every analyzer to the labelled streams, and calibrates the verdict on streams that were held out.
func (p *Panel) Train(ctx context.Context, set *Labelled, progress Progress) (*reference.Model, error) {
	full, hidden := newTable(set.columns, nil), newTable(set.columns, blind)
	named := newTable(set.columns, func(_ int, c *column) { c.stream.Unit = "" })
	folds := set.foldsBySeries(calibrationFolds)
	if len(set.groups()) >= calibrationFolds {
		folds = set.foldsByNetwork(calibrationFolds)
	}
	weights := set.weights()
	var trials []verdict.Trial
	step := progress.steps("calibrating", set.Len())
	for _, held := range folds {
		fold, err := p.fitWithout(ctx, set, full, held)
		if err != nil {
			return nil, err
		}
		byValues, err := fold.analyze(ctx, hidden, set.pick(hidden, held), step)
		if err != nil {
			return nil, err
		}
		// The analyzers that had nothing to say of the values are those that read names.
		fold.Members = slices.DeleteFunc(fold.Members, func(m Member) bool {
			return slices.ContainsFunc(byValues, func(f findings) bool { return f[m.Name] != nil && len(f[m.Name].Candidates) > 0 })
		})
		byNames, err := fold.analyze(ctx, named, set.pick(named, held), nil)
		if err != nil {
			return nil, err
		}
		for n, i := range held {
			both := maps.Clone(byValues[n])
			maps.Copy(both, byNames[n])
			for _, f := range []findings{byValues[n], both} {
				trials = append(trials, verdict.Trial{Property: set.labels[i].property, Weight: weights[i] / 2, Findings: f})
			}
		}
	}

	progress.steps("fitting", 1)()
	parts, versions, err := p.fit(ctx, set, full, nil)
	if err != nil {
		return nil, err
	}
	training := reference.Training{Streams: set.Len(), Analyzers: versions}
	for _, l := range set.labels {
		if l.network != "" && !slices.Contains(training.Networks, l.network) {
			training.Networks = append(training.Networks, l.network)
		}
	}
	return reference.New(parts, verdict.Calibrate(trials), training), nil
}

// fitWithout returns the panel with a model that has not seen the labels at these indexes.
func (p *Panel) fitWithout(ctx context.Context, set *Labelled, t *table, held []int) (*Panel, error) {
	parts, _, err := p.fit(ctx, set, t, held)
	return p.with(reference.New(parts, &verdict.Judge{}, reference.Training{})), err
}

// fit returns each analyzer's part and version. The held indexes are in rising order.
func (p *Panel) fit(ctx context.Context, set *Labelled, t *table, held []int) (map[string][]byte, map[string]string, error) {
	var examples []sdk.Example
	for i, l := range set.labels {
		if _, out := slices.BinarySearch(held, i); !out {
			stream := t.columns[l.column].stream
			stream.Label, stream.Property = l.property, l.property
			examples = append(examples, sdk.Example{Stream: stream, Group: l.group()})
		}
	}
	parts, versions := map[string][]byte{}, map[string]string{}
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	for _, m := range p.Members {
		group.Go(func() error {
			info, err := m.Process.Info(ctx)
			var part []byte
			if err == nil && info.Fits && len(examples) > 0 {
				m.Env.Model = ""
				part, err = m.Process.Fit(ctx, &sdk.FitRequest{Env: t.env(m), Examples: examples})
			}
			if err != nil && !errors.Is(err, sdk.ErrTooLittleData) {
				return fmt.Errorf("fit %s: %w", m.Name, err)
			}
			mu.Lock()
			defer mu.Unlock()
			parts[m.Name], versions[m.Name] = part, info.Version
			return nil
		})
	}
	return parts, versions, group.Wait()
}

// pick returns a table's columns for the labels at these indexes.
func (s *Labelled) pick(t *table, indexes []int) []*column {
	columns := make([]*column, len(indexes))
	for n, i := range indexes {
		columns[n] = t.columns[s.labels[i].column]
	}
	return columns
}

// foldsBySeries deals the labels of each property round the folds, in an order that is random but always the same.
func (s *Labelled) foldsBySeries(n int) [][]int {
	order := rand.New(rand.NewPCG(1, 1)).Perm(s.Len())
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(s.labels[a].property, s.labels[b].property) })
	folds := make([][]int, min(n, s.Len()))
	for turn, i := range order {
		folds[turn%len(folds)] = append(folds[turn%len(folds)], i)
	}
	for _, fold := range folds {
		slices.Sort(fold)
	}
	return folds
}

// foldsByNetwork deals whole networks round the folds.
func (s *Labelled) foldsByNetwork(n int) [][]int {
	groups := s.groups()
	folds := make([][]int, min(n, len(groups)))
	for i, l := range s.labels {
		turn, _ := slices.BinarySearch(groups, l.group())
		folds[turn%len(folds)] = append(folds[turn%len(folds)], i)
	}
	return folds
}
