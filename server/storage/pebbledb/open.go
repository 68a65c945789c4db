// Package pebbledb is the embedded storage engine: one Pebble database in a directory that one process holds.
package pebbledb

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/sensegraph/sensegraph/server/storage"
)

// ErrInUse means that another process holds the directory.
var ErrInUse = errors.New("in use by another sensegraph process")

const (
	formatFile = "FORMAT"
	dbFolder   = "db"
)

// Open opens the store in dir, making it if need be. It leaves other files in dir alone.
func Open(dir string) (storage.Engine, error) {
	// Within one process Pebble tells locks apart by their path.
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	return OpenFS(vfs.Default, dir)
}

// Memory returns an empty engine that keeps nothing once it is closed.
func Memory() storage.Engine {
	e, err := OpenFS(vfs.NewMem(), "memory")
	if err != nil {
		panic(err) // nothing can go wrong on a new in-memory file system
	}
	e.(*engine).transient = true
	return e
}

// OpenFS is Open on any file system, such as Pebble's test ones.
func OpenFS(files vfs.FS, dir string) (storage.Engine, error) {
	path := files.PathJoin(dir, dbFolder)
	if err := files.MkdirAll(path, 0o700); err != nil {
		return nil, fmt.Errorf("make the data directory: %w", err)
	}
	lock, err := pebble.LockDirectory(path, files)
	if err != nil {
		if _, cannotCreate := errors.AsType[*fs.PathError](err); cannotCreate {
			return nil, fmt.Errorf("lock the data directory: %w", err)
		}
		return nil, fmt.Errorf("data directory %s is %w", dir, ErrInUse)
	}
	if err := checkFormat(files, dir); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	db, err := pebble.Open(path, options(files, lock))
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open data directory %s: %w", dir, err), lock.Close())
	}
	e := &engine{db: db, files: files, path: path, lock: lock, snapshots: map[*snapshot]bool{}}
	e.reader = reader{e, db}
	return e, nil
}

func options(files vfs.FS, lock *pebble.Lock) *pebble.Options {
	o := &pebble.Options{
		FS:                    paddedLogs{orderedMarkers{files}},
		Lock:                  lock,
		Logger:                logger{},
		FormatMajorVersion:    pebble.FormatTableFormatV6,
		CacheSize:             64 << 20, // memtables are charged to it
		MemTableSize:          16 << 20,
		L0StopWritesThreshold: 64,
	}
	for i := range o.Levels {
		o.Levels[i].BlockSize = 16 << 10
		o.Levels[i].FilterPolicy = bloom.FilterPolicy(10)
		o.Levels[i].Compression = func() *sstable.CompressionProfile { return sstable.MinLZCompression }
	}
	return o
}

// checkFormat refuses a directory of a newer version before Pebble touches it, and marks a new one.
func checkFormat(files vfs.FS, dir string) error {
	path := files.PathJoin(dir, formatFile)
	f, err := files.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return writeFormat(files, dir, path)
	}
	if err != nil {
		return err
	}
	defer f.Close()
	text, err := io.ReadAll(f)
	if err != nil {
		return err
	}
	format, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		return fmt.Errorf("%s does not hold a format number: is %s a sensegraph data directory?", path, dir)
	}
	return storage.CheckFormat("data directory "+dir, format)
}

func writeFormat(files vfs.FS, dir, path string) error {
	f, err := files.Create(path+".tmp", vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(f, storage.Format)
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := files.Rename(path+".tmp", path); err != nil {
		return err
	}
	// Syncing the parent too keeps a directory that was just made. It may be closed to us, if it was not.
	_ = syncDir(files, files.PathDir(dir))
	return syncDir(files, dir)
}

func syncDir(files vfs.FS, dir string) error {
	d, err := files.OpenDir(dir)
	if err != nil {
		return err
	}
	return errors.Join(d.Sync(), d.Close())
}

// Close waits for calls in flight, and leaves the directory as small as it can quickly be made.
func (e *engine) Close() error {
	e.life.Lock()
	again := e.closed
	e.closed = true
	e.life.Unlock()
	if again {
		return nil
	}
	e.calls.Wait()
	for s := range e.snapshots {
		_ = s.snap.Close()
	}
	// Pebble retries a flush for ever on a full disk, so the log is left for the next start.
	tidy := !e.transient && e.failure.Load() == nil && e.hasRoom(0) == nil
	var err error
	if tidy && e.written > 0 {
		err = errors.Join(e.db.Flush(), e.compact())
	}
	err = errors.Join(err, e.db.Close())
	if tidy && err == nil {
		err = e.removeLogs()
	}
	return errors.Join(err, e.lock.Close())
}

// compact drops dead data when that costs about as much as this run's own writes did, or next to nothing.
func (e *engine) compact() error {
	const small = 8 << 20
	var size int64
	for _, level := range e.db.Metrics().Levels {
		size += level.TablesSize
	}
	if size > small+4*e.written || e.hasRoom(int(size)) != nil {
		return nil
	}
	return e.db.Compact(context.Background(), []byte{0}, []byte{0xff}, true)
}

// removeLogs deletes write-ahead logs, which after a flush hold nothing but are kept at full size for reuse.
func (e *engine) removeLogs() error {
	names, err := e.files.List(e.path)
	for _, name := range names {
		if strings.HasSuffix(name, ".log") {
			err = errors.Join(err, e.files.Remove(e.files.PathJoin(e.path, name)))
		}
	}
	return err
}

type logger struct{}

func (logger) Infof(string, ...any) {}

func (logger) Errorf(format string, args ...any) {
	slog.Error("storage", "error", fmt.Sprintf(format, args...))
}

// Fatalf is called when Pebble cannot go on safely, and must not return. The next start recovers from the log.
func (l logger) Fatalf(format string, args ...any) {
	l.Errorf(format, args...)
	os.Exit(1)
}
