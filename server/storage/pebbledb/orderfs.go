package pebbledb

import (
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// orderedMarkers syncs the folder on both sides of a marker's creation. A marker is an empty file whose name points
// to the current MANIFEST. Pebble makes the MANIFEST and the new marker, removes the old marker, and only then syncs
// the folder. A file system may keep any of those changes without the others, and so leave a marker that points to
// nothing, or no marker.
type orderedMarkers struct{ vfs.FS }

func (o orderedMarkers) Unwrap() vfs.FS { return o.FS }

func (o orderedMarkers) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	if !strings.HasPrefix(o.PathBase(name), "marker.") {
		return o.FS.Create(name, category)
	}
	if err := syncDir(o.FS, o.PathDir(name)); err != nil {
		return nil, err
	}
	file, err := o.FS.Create(name, category)
	if err != nil {
		return nil, err
	}
	if err := syncDir(o.FS, o.PathDir(name)); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}
