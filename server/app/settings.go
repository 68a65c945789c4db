package app

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/server/describe"
	"github.com/sensegraph/sensegraph/server/fault"
	"github.com/sensegraph/sensegraph/server/records"
	"github.com/sensegraph/sensegraph/server/reference"
	"github.com/sensegraph/sensegraph/server/storage"
	"github.com/sensegraph/sensegraph/server/storage/blobs"
)

// Settings that shape the graph are stored with it, so that a command run without them does not undo them.
const settings records.Kind[string] = "settings"

func (a *App) applySettings(c Config) error {
	if c.Base != "" {
		if !rdf.ValidIRI(c.Base) || !rdf.HasScheme(c.Base) || !strings.ContainsAny(c.Base[len(c.Base)-1:], "/:#") {
			return fault.Invalid.Errorf("base %q must be an absolute IRI that ends in /, : or #, such as https://example.org/id/", c.Base)
		}
		if err := settings.Save(a.ctx, a.Engine, "base", &c.Base); err != nil {
			return err
		}
	}
	base, err := settings.Get(a.ctx, a.Engine, "base")
	if err != nil {
		return err
	}
	a.Base = describe.Base(*cmp.Or(base, new(describe.DefaultBase)))
	return a.applyModel(c.Model)
}

func (a *App) applyModel(path string) error {
	const key = "reference"
	models := blobs.New(a.Engine, "models")
	a.Services.Reference = reference.Builtin
	var data []byte
	var err error
	switch path {
	case "builtin":
		return models.Delete(a.ctx, key)
	case "":
		if data, err = models.Get(a.ctx, key); errors.Is(err, storage.ErrNotFound) {
			return nil
		}
	default:
		data, err = os.ReadFile(path)
	}
	if err != nil {
		return err
	}
	model, err := reference.Decode(data)
	if err != nil {
		return fmt.Errorf("%s: %w", cmp.Or(path, "the stored reference model"), err)
	}
	a.Services.Reference = func() *reference.Model { return model }
	if path == "" {
		return nil
	}
	return models.Put(a.ctx, key, data)
}
