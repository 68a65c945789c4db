package pebbledb_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/sensegraph/sensegraph/server/storage"
	"github.com/sensegraph/sensegraph/server/storage/pebbledb"
)

// crash is the disk after a loss of power, and how many commits had been acknowledged by then.
type crash struct {
	disk      *vfs.MemFS
	committed int64
}

// The zeros after a log's end must never pass for damage: not after a crash, nor after a second one during recovery.
func TestPaddedLogsSurviveCrashes(t *testing.T) {
	var committed atomic.Int64
	var mu sync.Mutex
	random := rand.New(rand.NewPCG(1, 2))
	// work crashes a disk at each operation that when picks, while it is opened and used.
	work := func(disk *vfs.MemFS, when func(errorfs.Op) bool, use func(storage.Engine)) (crashes []crash) {
		e, err := pebbledb.OpenFS(errorfs.Wrap(disk, errorfs.InjectorFunc(func(op errorfs.Op) error {
			mu.Lock()
			defer mu.Unlock()
			if n := committed.Load(); when(op) {
				crashes = append(crashes, crash{disk.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: 50, RNG: random}), n})
			}
			return nil
		})), "data")
		must(t, err)
		use(e)
		must(t, e.Close())
		return crashes
	}
	first := work(vfs.NewCrashableMem(), func(op errorfs.Op) bool {
		return strings.HasSuffix(op.Path, ".log") && committed.Load() > 20 && (op.Kind == errorfs.OpCreate || random.IntN(40) == 0)
	}, func(e storage.Engine) {
		for i := range 200 {
			var b storage.Batch
			b.Put("t", fmt.Sprint(i), []byte(strings.Repeat("x", 1+i*37%5000)))
			must(t, e.Commit(t.Context(), &b))
			committed.Add(1)
		}
	})
	if len(first) < 5 {
		t.Fatalf("only %d crashes were tried", len(first))
	}
	for _, c := range first {
		holdsAll := func(e storage.Engine) {
			_, err := e.Get(t.Context(), "t", fmt.Sprint(c.committed-1))
			must(t, err)
		}
		during := func(op errorfs.Op) bool {
			return op.Kind == errorfs.OpCreate || op.Kind == errorfs.OpRemove || op.Kind == errorfs.OpFileSync
		}
		for _, again := range work(c.disk, during, holdsAll) {
			work(again.disk, func(errorfs.Op) bool { return false }, holdsAll)
		}
	}
}
