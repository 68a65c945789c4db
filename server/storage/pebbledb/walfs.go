package pebbledb

import (
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"
)

const (
	// A log gets zeros ahead of its end once it has had paddedAfter syncs of under smallSync bytes each,
	// so that neither a short command nor a bulk load writes anything twice.
	paddedAfter = 16
	smallSync   = 128 << 10
	maxPadding  = 2 << 20
)

// paddedLogs keeps zeros written ahead of the end of each write-ahead log. Syncing a write that lengthens a file, or
// fills a merely reserved block, waits for the file system's journal. Syncing an overwrite does not, and is several
// times faster. Pebble reads zeros as the end of a log.
type paddedLogs struct{ vfs.FS }

func (p paddedLogs) Unwrap() vfs.FS { return p.FS }

func (p paddedLogs) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := p.FS.Create(name, category)
	if err != nil || !strings.HasSuffix(name, ".log") {
		return file, err
	}
	return &paddedLog{File: file}, nil
}

func (p paddedLogs) ReuseForWrite(oldName, name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := p.FS.ReuseForWrite(oldName, name, category)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		file.Close()
		return nil, err
	}
	return &paddedLog{File: file, size: info.Size()}, nil
}

// paddedLog is written and synced by one goroutine at a time.
type paddedLog struct {
	vfs.File
	// end is where the next write goes, synced where it stood at the last sync, and size the length of the file.
	end, synced, size int64
	smallSyncs        int
}

func (l *paddedLog) Write(p []byte) (int, error) {
	n, err := l.File.Write(p)
	l.end += int64(n)
	l.size = max(l.size, l.end)
	return n, err
}

func (l *paddedLog) SyncData() error {
	fresh := l.end - l.synced
	if l.synced = l.end; fresh >= smallSync {
		l.smallSyncs = 0
	} else if l.smallSyncs++; l.smallSyncs >= paddedAfter && l.size-l.end <= fresh {
		// On a full disk the log goes on without, and its own writes report the trouble.
		n, _ := l.WriteAt(make([]byte, min(max(l.end, 64<<10), maxPadding)), l.size)
		l.size += int64(n)
	}
	return l.File.SyncData()
}
