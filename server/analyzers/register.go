package analyzers

import (
	"context"
	"errors"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/sensegraph/sensegraph/plugins/builtin"
	"github.com/sensegraph/sensegraph/plugins/host"
	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/sdk/sdktest"
	"github.com/sensegraph/sensegraph/server/fault"
	"github.com/sensegraph/sensegraph/server/results"
)

// Change alters a registration. What it leaves out stays as it was.
type Change struct {
	// Settings are merged into those that it has. An empty value restores the default.
	Settings sdk.Values `json:"settings,omitempty"`
	Disabled *bool      `json:"disabled,omitempty"`
	// Timeout is how long one stream may take, such as 5m. MaxMemoryMiB caps the process. Zero restores either default.
	Timeout      string `json:"timeout,omitempty"`
	MaxMemoryMiB *int64 `json:"max_memory_mib,omitempty"`
}

// Source names an executable on the server's machine.
type Source struct {
	// Path is absolute, or relative to the plugins folder.
	Path string
	// Anywhere allows a file outside that folder. It is only for a caller who owns the data directory.
	Anywhere bool
}

// Add registers an executable under the name that it declares, and returns that name.
// Adding the same path again accepts the file as it is now.
func (r *Registry) Add(ctx context.Context, source Source, change Change) (string, error) {
	r.editing.Lock()
	defer r.editing.Unlock()
	file, err := r.inspect(ctx, source)
	if err != nil {
		return "", err
	}
	name := file.Info.Name
	reg, _, exists := r.Lookup(name)
	switch {
	case name == results.Combined || slices.Contains(builtin.Names(), name):
		return "", fault.Conflict.Errorf("the name %q belongs to sensegraph itself: give the plugin another", name)
	case exists && reg.File.Path != file.Path:
		return "", fault.Conflict.Errorf("%s is already registered from %s: replace it with `sensegraph plugin upgrade %s PATH`", name, r.Locate(reg.File), name)
	case !exists:
		// An earlier plugin's removal may have been cut short.
		if err := r.forget(ctx, name); err != nil {
			return "", err
		}
	}
	reg.File = file
	return name, r.save(ctx, name, reg, file.Info, change)
}

// Upgrade accepts a plugin's file as it is now, or another file if source names one. Its settings and blobs stay.
func (r *Registry) Upgrade(ctx context.Context, name string, source Source, change Change) error {
	r.editing.Lock()
	defer r.editing.Unlock()
	reg, err := r.thirdParty(name, "it is upgraded with sensegraph")
	if err != nil {
		return err
	}
	if source.Path == "" {
		source.Path = r.Locate(reg.File)
	}
	if reg.File, err = r.inspect(ctx, source); err != nil {
		return err
	}
	if reg.File.Info.Name != name {
		return fault.Conflict.Errorf("%s calls itself %s, not %s", source.Path, reg.File.Info.Name, name)
	}
	return r.save(ctx, name, reg, reg.File.Info, change)
}

// Configure changes any analyzer's settings or limits, or turns it off or on.
func (r *Registry) Configure(ctx context.Context, name string, change Change) error {
	r.editing.Lock()
	defer r.editing.Unlock()
	if _, err := r.set.Find(name); err != nil {
		return err
	}
	reg, info, _ := r.Lookup(name)
	return r.save(ctx, name, reg, info, change)
}

// Remove stops a plugin and deletes its blobs. Enrichment then takes its findings away. Its file stays.
func (r *Registry) Remove(ctx context.Context, name string) error {
	r.editing.Lock()
	defer r.editing.Unlock()
	if _, err := r.thirdParty(name, "`sensegraph plugin disable` turns it off"); err != nil {
		return err
	}
	if err := r.stored.Store(ctx, name, nil); err != nil {
		return err
	}
	return r.forget(context.WithoutCancel(ctx), name)
}

// Changed reports whether a registered file is no longer what was added.
func (r *Registry) Changed(f *File) bool {
	if stat, err := os.Stat(r.Locate(f)); err == nil && stat.ModTime().UnixNano() == f.Modified {
		return false
	}
	sum, _ := host.Checksum(r.Locate(f))
	return sum != f.SHA256
}

func (r *Registry) thirdParty(name, instead string) (Registration, error) {
	if _, err := r.set.Find(name); err != nil {
		return Registration{}, err
	}
	reg, _, _ := r.Lookup(name)
	if reg.File == nil {
		return reg, fault.Conflict.Errorf("%s is built in: %s", name, instead)
	}
	return reg, nil
}

func (r *Registry) forget(ctx context.Context, name string) error {
	if r.services.States.Lookup(name) != nil {
		if err := r.services.States.Store(ctx, name, nil); err != nil {
			return err
		}
	}
	return r.services.Blobs.DeletePrefix(ctx, BlobKey(name, ""))
}

// inspect takes a file's checksum and has it describe itself.
func (r *Registry) inspect(ctx context.Context, source Source) (*File, error) {
	file := &File{Path: filepath.Clean(source.Path)}
	if inside, err := filepath.Rel(r.Folder, file.Path); err == nil && filepath.IsAbs(file.Path) && filepath.IsLocal(inside) {
		file.Path = inside
	}
	switch {
	case source.Path == "":
		return nil, fault.Invalid.Errorf("give the path of the plugin's executable")
	case filepath.IsLocal(file.Path) && r.Folder != "":
		file.Path = filepath.ToSlash(file.Path)
	case !source.Anywhere || !filepath.IsAbs(file.Path):
		return nil, fault.Invalid.Errorf("over HTTP only a file in the server's plugins folder can be registered: copy it to %s and give its name", r.Folder)
	}
	path := r.Locate(file)
	stat, err := os.Stat(path)
	if errors.Is(err, os.ErrNotExist) && path != file.Path {
		return nil, fault.Invalid.Errorf("%s was not found, nor is it in the plugins folder %s", source.Path, r.Folder)
	}
	if err != nil {
		return nil, fault.Invalid.Wrap(err)
	}
	if !stat.Mode().IsRegular() {
		return nil, fault.Invalid.Errorf("%s is not a file: give the plugin's executable", path)
	}
	file.Modified = stat.ModTime().UnixNano()
	if file.SHA256, err = host.Checksum(path); err != nil {
		return nil, fault.Invalid.Wrap(err)
	}
	process := host.New(host.Spec{Path: path, SHA256: file.SHA256})
	defer process.Close()
	if file.Info, err = process.Info(ctx); err != nil {
		return nil, fault.Invalid.Errorf("%s did not answer as a plugin (see docs/plugins.md): %w", path, err)
	}
	return file, nil
}

func (r *Registry) save(ctx context.Context, name string, reg Registration, info host.Info, change Change) (err error) {
	if _, err := change.Settings.Resolve(info.Settings); err != nil {
		return fault.Invalid.Errorf("settings of %s: %w", name, err)
	}
	reg.Settings = declared(reg.Settings, info)
	maps.Copy(reg.Settings, change.Settings)
	reg.Settings = declared(reg.Settings, info)
	if change.Disabled != nil {
		reg.Disabled = *change.Disabled
	}
	if change.Timeout != "" {
		if reg.Timeout, err = time.ParseDuration(change.Timeout); err != nil || reg.Timeout < 0 || reg.Timeout > 24*time.Hour {
			return fault.Invalid.Errorf("timeout %q must be a length of time such as 5m, of at most 24h", change.Timeout)
		}
	}
	if limit := change.MaxMemoryMiB; limit != nil {
		if *limit < 0 || *limit > math.MaxInt32 {
			return fault.Invalid.Errorf("%d MiB is not a memory limit", *limit)
		}
		reg.MaxMemory = *limit << 20
	}
	if len(change.Settings) > 0 {
		if err := r.trySettings(ctx, name, reg); err != nil {
			return fault.Invalid.Errorf("settings of %s: %w", name, err)
		}
	}
	before := r.set.Get(name)
	if err := r.stored.Store(ctx, name, &reg); err != nil {
		return err
	}
	// Even if nothing changed, the operator expects a fresh start: a file that the plugin loads may be new.
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.set.Get(name) == before {
		r.put(name, reg, info)
	}
	return nil
}

// trySettings catches a value that the analyzer refuses now, rather than on every stream.
func (r *Registry) trySettings(ctx context.Context, name string, reg Registration) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	process, scratch := host.New(r.spec(name, reg)), sdktest.NewHost()
	defer process.Close()
	series := sdktest.Series(30*24, time.Hour, func(i int) float64 { return math.Sin(float64(i) / 4) })
	_, err := process.Analyze(ctx, &sdk.Request{Env: sdk.Env{Host: scratch, Settings: reg.Settings}, Stream: scratch.Add(sdk.Stream{}, series), Series: series})
	if errors.Is(err, sdk.ErrInvalid) {
		return err
	}
	return nil
}
