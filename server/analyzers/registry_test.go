package analyzers_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/sensegraph/sensegraph/internal/exampleplugins"
	"github.com/sensegraph/sensegraph/server/analyzers"
	"github.com/sensegraph/sensegraph/server/results"
	"github.com/sensegraph/sensegraph/server/storage"
	"github.com/sensegraph/sensegraph/server/storage/blobs"
	"github.com/sensegraph/sensegraph/server/storage/pebbledb"
	"github.com/sensegraph/sensegraph/server/storage/storagetest"
)

// cluster is one engine that tells every node of each commit.
type cluster struct {
	storage.Engine
	watchers map[storage.Table][]func(key string)
}

func (*cluster) Shared() bool { return true }

func (c *cluster) Watch(_ context.Context, table storage.Table, changed func(key string)) error {
	c.watchers[table] = append(c.watchers[table], changed)
	return nil
}

func (c *cluster) Commit(ctx context.Context, batch *storage.Batch) error {
	err := c.Engine.Commit(ctx, batch)
	for _, op := range batch.Ops {
		for _, changed := range c.watchers[op.Table] {
			changed(op.Key)
		}
	}
	return err
}

func TestOtherNodesFollowRegistrations(t *testing.T) {
	ctx, built := t.Context(), exampleplugins.Go(t, "swing")
	engine := &cluster{pebbledb.Memory(), map[storage.Table][]func(string){}}
	defer engine.Close()
	node := func() (*analyzers.Registry, *analyzers.Set) {
		states, err := results.States.Mirror(ctx, engine)
		storagetest.Must(t, err)
		set := &analyzers.Set{}
		t.Cleanup(set.Close)
		r, err := analyzers.OpenRegistry(ctx, engine, t.TempDir(), set, &analyzers.Services{States: states, Blobs: blobs.New(engine, "blobs")})
		storagetest.Must(t, err)
		storagetest.Must(t, os.Mkdir(r.Folder, 0o700))
		storagetest.Must(t, os.Link(built, filepath.Join(r.Folder, filepath.Base(built))))
		return r, set
	}
	first, _ := node()
	second, theirs := node()

	_, err := first.Add(ctx, analyzers.Source{Path: filepath.Join(first.Folder, filepath.Base(built))}, analyzers.Change{})
	storagetest.Must(t, err)
	storagetest.Must(t, os.RemoveAll(first.Folder))
	if _, err := theirs.Get("swing").Info(ctx); err != nil {
		t.Errorf("the second node does not run its own copy: %v", err)
	}
	storagetest.Must(t, first.Configure(ctx, "swing", analyzers.Change{Disabled: new(true)}))
	if !theirs.Get("swing").Disabled {
		t.Error("the second node still has it enabled")
	}
	storagetest.Must(t, second.Remove(ctx, "swing"))
	if _, _, ok := first.Lookup("swing"); ok || theirs.Get("swing") != nil {
		t.Error("the removal did not reach both nodes")
	}
}
