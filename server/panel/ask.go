package panel

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/sensegraph/sensegraph/plugins/sdk"
)

// AnalyzerError is the failure of an analyzer, as against a fault in the file.
type AnalyzerError struct{ error }

func (e AnalyzerError) Unwrap() error { return e.error }

// findings are what each analyzer found for one column.
type findings = map[string]*sdk.Findings

// workers is how many calls are kept in flight: enough to hide the trips between processes.
func workers() int { return 2 * runtime.GOMAXPROCS(0) }

// analyze runs the members on the columns, which are some of the table's. It calls done, if set, after each column.
func (p *Panel) analyze(ctx context.Context, t *table, columns []*column, done func()) ([]findings, error) {
	return eachColumn(ctx, columns, func(ctx context.Context, c *column, found findings) error {
		if done != nil {
			defer done()
		}
		return ask(ctx, p.Members, t, c, found)
	})
}

// settle is analyze for a caller that wants only verdicts. Minor analyzers are asked only if they could change one.
func (p *Panel) settle(ctx context.Context, t *table) ([]findings, error) {
	var major, minor Panel
	for _, m := range p.Members {
		if p.Judge.Minor(m.Name) {
			minor.Members = append(minor.Members, m)
		} else {
			major.Members = append(major.Members, m)
		}
	}
	return eachColumn(ctx, t.columns, func(ctx context.Context, c *column, found findings) error {
		if err := ask(ctx, major.Members, t, c, found); err != nil || p.Judge.Settled(found, minor.names()) {
			return err
		}
		return ask(ctx, minor.Members, t, c, found)
	})
}

func eachColumn(ctx context.Context, columns []*column, work func(context.Context, *column, findings) error) ([]findings, error) {
	all := make([]findings, len(columns))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers())
	for i, c := range columns {
		all[i] = findings{}
		group.Go(func() error { return work(ctx, c, all[i]) })
	}
	return all, group.Wait()
}

// ask adds the members' findings for one column to found.
func ask(ctx context.Context, members []Member, t *table, c *column, found findings) error {
	for _, m := range members {
		req := &sdk.Request{Env: t.env(m), Stream: c.stream, IdentifyOnly: true}
		if !m.NoReadings {
			req.Series = c.series
		}
		f, err := m.Process.Analyze(ctx, req)
		switch {
		case err == nil:
			found[m.Name] = f
		case !errors.Is(err, sdk.ErrTooLittleData) && !m.Optional:
			return AnalyzerError{fmt.Errorf("%s, column %q: %w", c.file, c.Name, err)}
		}
	}
	return nil
}
