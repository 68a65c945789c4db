package app_test

import (
	"math/rand/v2"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/sensegraph/sensegraph/server/servertest"
	"github.com/sensegraph/sensegraph/server/storage/pebbledb"
)

func serveFrom(t *testing.T, files vfs.FS) *servertest.Server {
	engine, err := pebbledb.OpenFS(files, "data")
	must(t, err)
	s := servertest.StartOn(t, engine)
	must(t, s.App.Start())
	return s
}

func TestAPowerCutLosesOnlyWhatWasNotAcknowledged(t *testing.T) {
	files, load, r := vfs.NewCrashableMem(), &servertest.Load{}, rand.New(rand.NewPCG(2, 2))
	for _, unsyncedKept := range []int{0, 50, 0, 90} {
		t.Run("cut", func(t *testing.T) {
			s := serveFrom(t, files)
			load.Check(s.Client)
			var stop atomic.Bool
			after := make(chan *vfs.MemFS)
			time.AfterFunc(time.Duration(100+r.IntN(400))*time.Millisecond, func() {
				stop.Store(true)
				after <- files.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: unsyncedKept, RNG: r})
			})
			load.Run(s.Client, &stop)
			files = <-after
		})
	}
	s := serveFrom(t, files)
	load.Check(s.Client)
	load.CheckEnriched(s.Client)
	t.Log(load)
}

// smallDisk has as much room as it is told, less what its files take.
type smallDisk struct {
	*vfs.MemFS
	size atomic.Int64
}

func (d *smallDisk) GetDiskUsage(dir string) (vfs.DiskUsage, error) {
	names, err := d.List(dir)
	free := d.size.Load()
	for _, name := range names {
		if info, err := d.Stat(d.PathJoin(dir, name)); err == nil {
			free -= info.Size()
		}
	}
	return vfs.DiskUsage{TotalBytes: uint64(d.size.Load()), AvailBytes: uint64(max(free, 0))}, err
}

func TestAFullDiskRefusesWritesWholeAndRecoversWithRoom(t *testing.T) {
	disk, load := &smallDisk{MemFS: vfs.NewMem()}, &servertest.Load{}
	disk.size.Store(68 << 20) // 64 MiB are kept in reserve
	s := serveFrom(t, disk)
	refusals := load.Run(s.Client, nil)
	if !slices.Equal(slices.Compact(refusals), []int{http.StatusInsufficientStorage}) {
		t.Errorf("the refusals were %v", refusals)
	}
	load.Check(s.Client)

	disk.size.Store(1 << 30)
	s.Ingest("later", weather(1, 0, 5))
	s.Settle()
	load.Check(s.Client)
	load.CheckEnriched(s.Client)
	t.Log(load)
}
