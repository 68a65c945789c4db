package pebbledb_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sensegraph/sensegraph/server/storage"
	"github.com/sensegraph/sensegraph/server/storage/pebbledb"
	"github.com/sensegraph/sensegraph/server/storage/storagetest"
)

var must = storagetest.Must

func open(t testing.TB, dir string) storage.Engine {
	t.Helper()
	e, err := pebbledb.Open(dir)
	must(t, err)
	return e
}

func TestConformance(t *testing.T) {
	storagetest.Run(t, func(t *testing.T) storage.Engine { return open(t, t.TempDir()) })
}

func TestADirectoryInUseIsRefused(t *testing.T) {
	dir := t.TempDir()
	defer open(t, dir).Close()
	if _, err := pebbledb.Open(dir); !errors.Is(err, pebbledb.ErrInUse) || !strings.Contains(err.Error(), dir) {
		t.Errorf("got %v", err)
	}
}

func TestANewerDirectoryIsRefused(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "FORMAT"), []byte("99\n"), 0o600))
	if _, err := pebbledb.Open(dir); !errors.Is(err, storage.ErrNewer) {
		t.Errorf("got %v", err)
	}
}

func TestAClosedDirectoryHoldsOnlyLiveData(t *testing.T) {
	dir := t.TempDir()
	const live = 1 << 20
	for run := range byte(2) {
		e := open(t, dir)
		for i := range byte(20) {
			var b storage.Batch
			b.Put("t", "k", storagetest.Noise(run+i, live))
			must(t, e.Commit(t.Context(), &b))
		}
		must(t, e.Close())
		var size int64
		must(t, filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
			if err == nil && !info.IsDir() {
				size += info.Size()
			}
			return err
		}))
		if size > live+20<<10 {
			t.Errorf("run %d: %d bytes hold %d", run, size, live)
		}
	}
	e := open(t, dir)
	defer e.Close()
	if got := storagetest.Dump(t, e, "t")["k"]; got != string(storagetest.Noise(20, live)) {
		t.Error("the last value was lost")
	}
}

func BenchmarkOpenWriteClose(b *testing.B) {
	dir := b.TempDir()
	for b.Loop() {
		e := open(b, dir)
		must(b, storagetest.Increment(b.Context(), e, "t", "n"))
		must(b, e.Close())
	}
}
