// Package panel runs analyzers over the columns of files, with no store: to identify them, to train a reference
// model, and to cross-validate one.
package panel

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/sensegraph/sensegraph/plugins/builtin"
	"github.com/sensegraph/sensegraph/plugins/host"
	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/server/reference"
	"github.com/sensegraph/sensegraph/server/verdict"
)

// Combined is the method that pools every analyzer.
const Combined = "combined"

// Member is an analyzer on a panel.
type Member struct {
	Name    string
	Process *host.Process
	// Env holds its settings, its model, and a Host for its blobs. The panel serves the streams.
	Env sdk.Env
	// Optional lets the panel go on without it when it fails.
	Optional bool
	// NoReadings spares it the readings, which it would not look at.
	NoReadings bool
}

// Panel is a set of analyzers and the judge that pools them. It is safe for concurrent use.
type Panel struct {
	Members []Member
	Judge   *verdict.Judge
}

// Builtin is a panel of the built-in analyzers with a reference model. Their processes start on first use.
func Builtin(model *reference.Model) *Panel {
	p := &Panel{}
	for _, name := range builtin.Names() {
		// The sampling analyzer proposes no properties, and dpwc reads only names.
		if name != "sampling" {
			p.Members = append(p.Members, Member{Name: name, Process: host.New(builtin.Spec(name)), NoReadings: name == "dpwc"})
		}
	}
	return p.with(model)
}

// with is the same analyzers with another model.
func (p *Panel) with(model *reference.Model) *Panel {
	out := &Panel{Members: slices.Clone(p.Members), Judge: model.Judge()}
	for i := range out.Members {
		m := &out.Members[i]
		key, data := model.Part(m.Name)
		m.Env.Model, m.Env.Host = key, onePart{key, data}
	}
	return out
}

// Close stops the members' processes.
func (p *Panel) Close() {
	var wg sync.WaitGroup
	for _, m := range p.Members {
		wg.Go(func() { m.Process.Close() })
	}
	wg.Wait()
}

// Start starts the members' processes in the background, so that they are up by the time that a file is read.
func (p *Panel) Start(ctx context.Context) {
	for _, m := range p.Members {
		// A failure shows again at first use.
		go func() { _, _ = m.Process.Info(ctx) }()
	}
}

// Choose narrows the panel to a method: [Combined], or analyzers' names with commas between them.
// Named alone, slope and sax are the slope paper's two methods as published. Settings are ANALYZER.NAME=VALUE.
func (p *Panel) Choose(method string, settings []string) (*Panel, error) {
	switch method {
	case "slope":
		settings = slices.Concat([]string{"slope.voting=paper"}, settings)
	case "sax":
		method, settings = "slope", slices.Concat([]string{"slope.voting=paper", "slope.method=sax"}, settings)
	}
	out := &Panel{Members: slices.Clone(p.Members), Judge: p.Judge}
	if method != "" && method != Combined {
		chosen := strings.Split(method, ",")
		for _, name := range chosen {
			if p.index(name) < 0 {
				return nil, fmt.Errorf("unknown method %q: use %s, %s or sax", name, Combined, strings.Join(p.names(), ", "))
			}
		}
		out.Members = slices.DeleteFunc(out.Members, func(m Member) bool { return !slices.Contains(chosen, m.Name) })
		if len(out.Members) == 1 {
			out.Judge = p.Judge.Alone(out.Members[0].Name)
		}
	}
	for _, setting := range settings {
		key, value, hasValue := strings.Cut(setting, "=")
		analyzer, name, hasName := strings.Cut(key, ".")
		i := out.index(analyzer)
		if !hasValue || !hasName || i < 0 {
			return nil, fmt.Errorf("setting %q is not ANALYZER.NAME=VALUE for one of %s", setting, strings.Join(out.names(), ", "))
		}
		values := sdk.Values{}
		maps.Copy(values, out.Members[i].Env.Settings)
		values[name] = value
		out.Members[i].Env.Settings = values
	}
	return out, nil
}

func (p *Panel) index(name string) int {
	return slices.IndexFunc(p.Members, func(m Member) bool { return m.Name == name })
}

func (p *Panel) names() (names []string) {
	for _, m := range p.Members {
		names = append(names, m.Name)
	}
	return names
}
