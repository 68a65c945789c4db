package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// download writes a reply to a file, or to standard output if path is empty or "-".
func (e *env) download(ctx context.Context, c *client, r request, path string, mode os.FileMode) error {
	if path == "" || path == "-" {
		return c.copy(ctx, r, e.stdout)
	}
	reply, err := c.open(ctx, r)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if err := e.save(path, mode, reply.Body); err != nil {
		return err
	}
	e.notice("wrote %s", path)
	return nil
}

// save writes a file, through gzip if its name says so. An old file stays until the new one is whole.
func (e *env) save(path string, mode os.FileMode, from io.Reader) (err error) {
	target := path + ".partial"
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		target = path // a pipe, device or link is written through, not replaced
	} else if err == nil {
		mode = info.Mode().Perm()
	}
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	defer func() {
		if target != path && err == nil {
			err = file.Sync()
		}
		if err = errors.Join(err, file.Close()); target != path && err == nil {
			err = os.Rename(target, path)
		} else if target != path {
			_ = os.Remove(target)
		}
	}()
	var to io.Writer = file
	if strings.EqualFold(filepath.Ext(path), ".gz") {
		zipped := gzip.NewWriter(file)
		defer func() { err = errors.Join(err, zipped.Close()) }()
		to = zipped
	}
	written := 0
	_, err = io.CopyBuffer(writerFunc(func(p []byte) (int, error) {
		written += len(p)
		e.progress.show(fmt.Sprintf("writing %s: %d MB", path, written/1e6))
		return to.Write(p)
	}), from, make([]byte, 256<<10))
	return err
}
