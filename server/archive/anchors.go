package archive

import (
	"context"
	"encoding/binary"
	"errors"
	"hash/fnv"
	"math"
	"math/bits"
	"slices"

	"github.com/sensegraph/sensegraph/server/storage"
)

// Anchors find the streams that hold a file's readings without looking at any others. An anchor is a reading picked
// by the hash of its column's name, time and value, so two files that share readings pick the same ones. They are
// picked densely near a file's ends, where downloads overlap, and sparsely inside.
const (
	anchorLen = 5
	// One reading in innerSpacing is an anchor wherever it stands.
	innerSpacing = 4096
	// Keys of the anchored table, after the stream's ID. A stream keeps only the end anchors of its two ends.
	headAnchors, tailAnchors, innerAnchors = "h", "t", "i"
)

type anchors struct {
	seed              uint64
	density           uint64
	seen, count       int64
	head, tail, inner []byte
}

// anchorDensity is higher for a station of few columns, which has fewer chances of a match.
func anchorDensity(columns int) uint64 { return uint64(max(1, 6/max(columns, 1))) }

func newAnchors(name string, count int64, density uint64) *anchors {
	h := fnv.New64a()
	h.Write([]byte(name))
	return &anchors{seed: h.Sum64(), density: density, count: count}
}

// mix is the finalizer of SplitMix64.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// add picks a reading that is d from the nearer end with a chance of density in d.
func (a *anchors) add(batch series) {
	for i, t := range batch.times {
		before, after := a.seen+int64(i), a.count-a.seen-int64(i)-1
		hash := mix(mix(a.seed^uint64(t)) ^ math.Float64bits(batch.values[i]))
		if draw, _ := bits.Mul64(hash, uint64(min(before, after)+1)); draw >= a.density && hash > math.MaxUint64/innerSpacing || batch.values[i] == 0 {
			continue
		}
		list := &a.tail
		if hash <= math.MaxUint64/innerSpacing {
			list = &a.inner
		} else if before < after {
			list = &a.head
		}
		*list = binary.LittleEndian.AppendUint64(*list, hash)[:len(*list)+anchorLen]
	}
	a.seen += int64(batch.len())
}

// watch passes a source on, picking its anchors.
func (a *anchors) watch(from source) source {
	return source{from.first, from.last, func() (series, error) {
		batch, err := from.next()
		a.add(batch)
		return batch, err
	}}
}

// store files the anchors under a stream, with those of each end of the file that is now an end of the stream.
func (a *anchors) store(tx *txn, id string, begins, ends bool) error {
	lists := map[string][]byte{}
	if begins {
		lists[headAnchors] = a.head
	}
	if ends {
		lists[tailAnchors] = a.tail
	}
	for slot := range lists {
		if tx.seen[id] == nil {
			break
		}
		old, err := tx.engine.Get(tx.ctx, anchoredTable, id+slot)
		if ignoreNotFound(err) != nil {
			return err
		}
		tx.dropAnchorList(id+slot, old)
	}
	for list := range slices.Chunk(a.inner, anchorLen<<16) {
		lists[innerAnchors+makeID(string(list))] = list
	}
	for slot, list := range lists {
		tx.batch.Put(anchoredTable, id+slot, list)
		for anchor := range slices.Chunk(list, anchorLen) {
			tx.batch.Put(anchorTable, string(anchor)+id, nil)
		}
	}
	return nil
}

func (tx *txn) dropAnchorList(key string, list []byte) {
	tx.batch.Delete(anchoredTable, key)
	for anchor := range slices.Chunk(list, anchorLen) {
		tx.batch.Delete(anchorTable, string(anchor)+key[:idLen])
	}
}

func (tx *txn) dropAnchors(id string) error {
	return storage.ScanPrefix(tx.ctx, tx.engine, anchoredTable, id, func(key string, list []byte) error {
		tx.dropAnchorList(key, list)
		return nil
	})
}

// find calls found for each stream that shares an anchor. It passes over one that many streams share.
func (a *anchors) find(ctx context.Context, from storage.Reader, found func(id string)) error {
	const mostInner, common = 8 * anchorLen, 8
	if n := len(a.inner); n > 2*mostInner {
		a.inner = append(a.inner[:mostInner], a.inner[n-mostInner:]...)
	}
	var ids []string
	for anchor := range slices.Chunk(slices.Concat(a.head, a.tail, a.inner), anchorLen) {
		ids = ids[:0]
		err := from.Scan(ctx, anchorTable, string(anchor), storage.PrefixEnd(string(anchor)), func(key string, _ []byte) bool {
			ids = append(ids, key[anchorLen:])
			return len(ids) <= common
		})
		if err != nil {
			return err
		}
		for i := 0; i < len(ids) && len(ids) <= common; i++ {
			found(ids[i])
		}
	}
	return nil
}

func ignoreNotFound(err error) error {
	if errors.Is(err, storage.ErrNotFound) {
		return nil
	}
	return err
}
