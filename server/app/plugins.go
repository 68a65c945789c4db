package app

import (
	"time"

	"github.com/sensegraph/sensegraph/plugins/host"
	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/server/analyzers"
	"github.com/sensegraph/sensegraph/server/enrich"
)

// Plugin is an analyzer: what it declares, how it is registered, and how its process and work stand on this node.
type Plugin struct {
	host.Info
	Builtin  bool `json:"builtin"`
	Disabled bool `json:"disabled"`
	// Changed says that the file is missing or is not what was added, so it will not be started.
	Changed bool         `json:"changed"`
	Process host.Status  `json:"process"`
	Queue   enrich.Queue `json:"queue"`

	// Only operators are shown the rest, and the process's log. Values are the settings that differ from the defaults.
	Path         string     `json:"path,omitempty"`
	SHA256       string     `json:"sha256,omitempty"`
	Values       sdk.Values `json:"values,omitempty"`
	Timeout      string     `json:"timeout,omitempty"`
	MaxMemoryMiB int64      `json:"max_memory_mib,omitempty"`
}

// Plugins lists the analyzers by name. It starts none.
func (a *App) Plugins(operator bool) ([]Plugin, error) {
	return a.describePlugins(operator, a.Analyzers.All()...)
}

// Plugin describes one analyzer.
func (a *App) Plugin(name string, operator bool) (*Plugin, error) {
	analyzer, err := a.Analyzers.Find(name)
	if err != nil {
		return nil, err
	}
	plugins, err := a.describePlugins(operator, analyzer)
	if err != nil {
		return nil, err
	}
	return &plugins[0], nil
}

func (a *App) describePlugins(operator bool, all ...*analyzers.Analyzer) ([]Plugin, error) {
	e, err := a.Enricher()
	if err != nil {
		return nil, err
	}
	queues, plugins := e.Queues(), make([]Plugin, len(all))
	for i, analyzer := range all {
		reg, info, _ := a.Registry.Lookup(analyzer.Name)
		p := Plugin{
			Info: info, Builtin: analyzer.Builtin(), Disabled: analyzer.Disabled, Changed: reg.File != nil && a.Registry.Changed(reg.File),
			Process: analyzer.Process.Status(), Queue: queues[analyzer.Name],
		}
		p.Name = analyzer.Name
		if operator {
			p.showRegistration(reg, a.Registry)
		} else {
			p.Process.Log = nil
		}
		plugins[i] = p
	}
	return plugins, nil
}

func (p *Plugin) showRegistration(reg analyzers.Registration, registry *analyzers.Registry) {
	p.Values, p.MaxMemoryMiB = reg.Settings, reg.MaxMemory>>20
	if reg.File != nil {
		p.Path, p.SHA256 = registry.Locate(reg.File), reg.File.SHA256
	}
	if reg.Timeout > 0 {
		p.Timeout = reg.Timeout.Round(time.Millisecond).String()
	}
}
