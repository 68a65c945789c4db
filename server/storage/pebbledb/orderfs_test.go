package pebbledb_test

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/sensegraph/sensegraph/server/storage"
	"github.com/sensegraph/sensegraph/server/storage/pebbledb"
)

// Power is cut at each step of making, using, closing and reopening a store, and a random half of what was not
// synced survives, folder entries included.
func TestPowerCutsWhileOpening(t *testing.T) {
	var mu sync.Mutex
	var crashes []crash
	var committed int64
	disk, random := vfs.NewCrashableMem(), rand.New(rand.NewPCG(3, 4))
	cutting := errorfs.Wrap(disk, errorfs.InjectorFunc(func(op errorfs.Op) error {
		mu.Lock()
		defer mu.Unlock()
		for i := 0; i < 4 && (op.Kind == errorfs.OpFileSync || op.Kind == errorfs.OpRemove); i++ {
			crashes = append(crashes, crash{disk.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: 50, RNG: random}), committed})
		}
		return nil
	}))
	for i := range 3 {
		e, err := pebbledb.OpenFS(cutting, "data")
		must(t, err)
		var b storage.Batch
		b.Put("t", fmt.Sprint(i), []byte("x"))
		must(t, e.Commit(t.Context(), &b))
		mu.Lock()
		committed++
		mu.Unlock()
		must(t, e.Close())
	}
	for n, c := range crashes {
		e, err := pebbledb.OpenFS(c.disk, "data")
		if err != nil {
			t.Errorf("cut %d of %d: %v", n, len(crashes), err)
			continue
		}
		for i := range c.committed {
			if _, err := e.Get(t.Context(), "t", fmt.Sprint(i)); err != nil {
				t.Errorf("cut %d of %d: commit %d: %v", n, len(crashes), i, err)
			}
		}
		must(t, e.Close())
	}
}
