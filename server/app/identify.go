package app

import (
	"context"
	"errors"
	"io"

	"github.com/sensegraph/sensegraph/server/fault"
	"github.com/sensegraph/sensegraph/server/panel"
)

// IdentifyOptions say how a file is read and judged.
type IdentifyOptions struct {
	FileOptions
	Method     string `form:"method" doc:"Analyzers to ask, with commas between them; slope or sax alone is that method as published (default combined)"`
	ValuesOnly bool   `form:"values_only" doc:"Ignore the names, units and descriptions in the file"`
}

// Panel is the options as a panel takes them.
func (o IdentifyOptions) Panel() panel.Options {
	return panel.Options{Input: o.Input(), ValuesOnly: o.ValuesOnly}
}

// Identify says what each column of a file measures, with this store's analyzers and labels. It stores nothing.
func (a *App) Identify(ctx context.Context, r io.Reader, opt IdentifyOptions) (*panel.Identified, error) {
	all := &panel.Panel{Judge: a.Services.Reference().Judge()}
	for _, analyzer := range a.Analyzers.All() {
		if !analyzer.Disabled {
			all.Members = append(all.Members, panel.Member{
				Name: analyzer.Name, Process: analyzer.Process, Env: a.Services.Env(analyzer),
				Optional: !analyzer.Builtin() && analyzer.Name != opt.Method,
			})
		}
	}
	chosen, err := all.Choose(opt.Method, nil)
	if err != nil {
		return nil, fault.Invalid.Wrap(err)
	}
	result, err := chosen.Identify(ctx, r, opt.Panel())
	if errors.As(err, new(panel.AnalyzerError)) {
		return nil, analyzerFault(err)
	}
	return result, fault.Invalid.Wrap(err)
}
