package blobs_test

import (
	"bytes"
	"errors"
	"slices"
	"testing"

	"github.com/sensegraph/sensegraph/server/storage"
	"github.com/sensegraph/sensegraph/server/storage/blobs"
	"github.com/sensegraph/sensegraph/server/storage/pebbledb"
	"github.com/sensegraph/sensegraph/server/storage/storagetest"
)

func TestBlobsOfAnySizeReplaceEachOther(t *testing.T) {
	ctx, engine := t.Context(), pebbledb.Memory()
	defer engine.Close()
	s := blobs.New(engine, "blobs")
	neighbour := storagetest.Noise(1, 2<<20)
	storagetest.Must(t, s.Put(ctx, "a\x00\x00b", neighbour))
	for _, size := range []int{5<<20 + 1, 1 << 20, 1<<20 + 1, 0, 7} {
		want := storagetest.Noise(2, size)
		storagetest.Must(t, s.Put(ctx, "a", want))
		if got, err := s.Get(ctx, "a"); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("size %d: got %d bytes, %v", size, len(got), err)
		}
	}
	if names, _ := s.List(ctx, "a"); !slices.Equal(names, []string{"a", "a\x00\x00b"}) {
		t.Errorf("names: %q", names)
	}
	storagetest.Must(t, s.Delete(ctx, "a"))
	if _, err := s.Get(ctx, "a"); !errors.Is(err, storage.ErrNotFound) {
		t.Errorf("after Delete: %v", err)
	}
	if got, err := s.Get(ctx, "a\x00\x00b"); err != nil || !bytes.Equal(got, neighbour) {
		t.Errorf("the neighbour changed: %v", err)
	}
	storagetest.Must(t, s.DeletePrefix(ctx, "a\x00"))
	if left := storagetest.Dump(t, engine, "blobs"); len(left) > 0 {
		t.Errorf("%d keys are left", len(left))
	}
}
