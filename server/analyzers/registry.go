package analyzers

import (
	"context"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/sensegraph/sensegraph/plugins/builtin"
	"github.com/sensegraph/sensegraph/plugins/host"
	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/server/records"
	"github.com/sensegraph/sensegraph/server/storage"
)

const registrations records.Kind[Registration] = "plugins"

// Registration is what an operator has decided about an analyzer. Field names are the stored format.
type Registration struct {
	// File is nil for a built-in analyzer.
	File     *File
	Settings sdk.Values
	Disabled bool
	// Timeout and MaxMemory are as in host.Spec.
	Timeout   time.Duration
	MaxMemory int64
}

// File is a third party's executable as it was when it was added.
type File struct {
	// Path is relative for a file in the plugins folder, so that each node of a cluster looks in its own.
	Path   string
	SHA256 string
	// Modified, in Unix nanoseconds, spares a listing the checksum. No start relies on it.
	Modified int64
	Info     host.Info
}

// Registry keeps a Set in step with the stored registrations, whichever node makes them.
type Registry struct {
	// Folder holds the files that may be registered over HTTP. It is empty for a store with no data directory.
	Folder string

	set      *Set
	services *Services
	stored   *records.Mirror[Registration]
	// editing makes each change a whole.
	editing sync.Mutex

	mu      sync.Mutex
	applied map[string]Registration
}

// OpenRegistry puts the built-in and the registered analyzers in set, without starting any, and follows changes until ctx ends.
func OpenRegistry(ctx context.Context, engine storage.Engine, dataDir string, set *Set, services *Services) (r *Registry, err error) {
	r = &Registry{set: set, services: services, applied: map[string]Registration{}}
	if dataDir != "" {
		if r.Folder, err = filepath.Abs(filepath.Join(dataDir, "plugins")); err != nil {
			return nil, err
		}
	}
	if r.stored, err = registrations.Mirror(ctx, engine); err != nil {
		return nil, err
	}
	r.stored.OnChange(r.apply)
	for _, name := range append(builtin.Names(), r.stored.Keys()...) {
		r.apply(name)
	}
	return r, nil
}

// Lookup returns an analyzer's registration and description, if there is such an analyzer.
func (r *Registry) Lookup(name string) (reg Registration, info host.Info, ok bool) {
	if stored := r.stored.Lookup(name); stored != nil {
		reg = *stored
		reg.Settings = maps.Clone(reg.Settings)
	}
	if reg.File != nil {
		return reg, reg.File.Info, true
	}
	plugins := builtin.Plugins()
	if i := slices.IndexFunc(plugins, func(p sdk.Plugin) bool { return p.Name == name }); i >= 0 {
		return reg, plugins[i].Info(), true
	}
	return reg, info, false
}

// Locate gives the full path of a registered file on this machine.
func (r *Registry) Locate(f *File) string {
	if filepath.IsAbs(f.Path) {
		return f.Path
	}
	// With no folder this leads nowhere, rather than to the working directory.
	return r.Folder + string(filepath.Separator) + filepath.FromSlash(f.Path)
}

func (r *Registry) spec(name string, reg Registration) host.Spec {
	var spec host.Spec
	if reg.File == nil {
		spec = builtin.Spec(name)
	} else {
		spec = host.Spec{Path: r.Locate(reg.File), SHA256: reg.File.SHA256}
	}
	spec.Timeout, spec.MaxMemory = reg.Timeout, reg.MaxMemory
	return spec
}

func (r *Registry) apply(name string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	reg, info, ok := r.Lookup(name)
	before, known := r.applied[name]
	if !ok {
		delete(r.applied, name)
		if known {
			r.set.Remove(name)
		}
		return
	}
	if !known || !reflect.DeepEqual(before, reg) {
		r.put(name, reg, info)
	}
}

// put gives an analyzer a new process. The caller holds mu.
func (r *Registry) put(name string, reg Registration, info host.Info) {
	r.applied[name] = reg
	a := &Analyzer{Name: name, Process: host.New(r.spec(name, reg)), Settings: declared(reg.Settings, info), Disabled: reg.Disabled}
	if reg.File != nil {
		a.Checksum = reg.File.SHA256
	}
	r.set.Put(a)
}

// declared leaves out the settings that a newer version of the analyzer has dropped.
func declared(settings sdk.Values, info host.Info) sdk.Values {
	kept := sdk.Values{}
	for _, p := range info.Settings {
		if value := settings[p.Name]; value != "" {
			kept[p.Name] = value
		}
	}
	return kept
}
