package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/klauspost/compress/zstd"

	"github.com/sensegraph/sensegraph/graph/rdf"
)

// An entry spells out its own terms, so IDs never reach the disk and each node numbers terms as it likes.
//
//	entry = version byte, uvarint counts of terms, adds and dels, block...
//	block = uvarint length, zstd frame of: kind byte, item...
//	term  = uvarint length, N-Triples text; terms are numbered from firstID in the order written
//	quad  = varint S less the last S, P, O less the last O of a like P, G less the last G
const (
	entryVersion = 1
	blockSize    = 1 << 20

	termBlock, addBlock, delBlock = 't', '+', '-'
)

var errDamaged = errors.New("the entry is damaged")

var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(blockSize), zstd.WithEncoderConcurrency(2))
		return e // fails only on a bad option
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(1<<32))
		return d
	})
)

// predictor holds what the quads of a block are written relative to.
type predictor struct {
	s, g    int64
	objects [64]int64
}

// usedIDs lists the terms of a change in rising order, and returns their numbering from firstID, which keeps rows sorted.
func usedIDs(c change, limit int) (used []ID, number func(ID) ID) {
	if !dense(c.size(), ID(limit)) {
		for _, q := range slices.Concat(c.adds, c.dels) {
			used = append(used, q[:]...)
		}
		used = append(used, Any, DefaultGraph)
		slices.Sort(used)
		used = slices.Compact(used)
		all := used
		return used[firstID:], func(id ID) ID {
			i, _ := slices.BinarySearch(all, id)
			return ID(i)
		}
	}
	numbers := make([]ID, limit)
	for _, rows := range [][]Quad{c.adds, c.dels} {
		for _, q := range rows {
			numbers[q[S]], numbers[q[P]], numbers[q[O]], numbers[q[G]] = 1, 1, 1, 1
		}
	}
	used = make([]ID, 0, min(limit, 4*c.size()))
	for id := firstID; id < limit; id++ {
		if numbers[id] != 0 {
			numbers[id] = ID(firstID + len(used))
			used = append(used, ID(id))
		}
	}
	return used, func(id ID) ID { return numbers[id] }
}

func encode(terms *dictionary, c change) []byte {
	used, number := usedIDs(c, len(terms.spans))
	out := []byte{entryVersion}
	for _, n := range []int{len(used), len(c.adds), len(c.dels)} {
		out = binary.AppendUvarint(out, uint64(n))
	}
	var block, frame []byte
	flush := func() {
		frame = compressor().EncodeAll(block, frame[:0])
		out = append(binary.AppendUvarint(out, uint64(len(frame))), frame...)
	}
	for len(used) > 0 {
		for block = append(block[:0], termBlock); len(used) > 0 && len(block) < blockSize; used = used[1:] {
			t := terms.term(used[0])
			block = append(binary.AppendUvarint(block, uint64(len(t))), t...)
		}
		flush()
	}
	writeRows := func(kind byte, rows []Quad) {
		for len(rows) > 0 {
			var last predictor
			for block = append(block[:0], kind); len(rows) > 0 && len(block) < blockSize; rows = rows[1:] {
				q := &rows[0]
				s, p, o, g := int64(number(q[S])), int64(number(q[P])), int64(number(q[O])), int64(number(q[G]))
				for _, n := range [...]int64{s - last.s, p, o - last.objects[p&63], g - last.g} {
					block = binary.AppendVarint(block, n)
				}
				last.s, last.objects[p&63], last.g = s, o, g
			}
			flush()
		}
	}
	writeRows(addBlock, c.adds)
	writeRows(delBlock, c.dels)
	return out
}

// decoder gathers entries into one change.
type decoder struct {
	terms *dictionary
	change
	ids   []ID // by the current entry's numbers
	block []byte
}

// decode appends an entry's quads, and returns how many it adds and deletes.
func (d *decoder) decode(entry []byte) (adds, dels int, err error) {
	if len(entry) == 0 {
		return 0, 0, errDamaged
	}
	if entry[0] != entryVersion {
		return 0, 0, fmt.Errorf("the entry has format %d, and this version reads only format %d", entry[0], entryVersion)
	}
	entry = entry[1:]
	var counts [3]int
	for i := range counts {
		n, size := binary.Uvarint(entry)
		if size <= 0 || n >= 1<<31 {
			return 0, 0, errDamaged
		}
		counts[i], entry = int(n), entry[size:]
	}
	// The counts are unchecked as yet, so they reserve no more than an entry of this size is likely to need.
	likely := func(count int) int { return min(count, 4*len(entry)) }
	d.terms.reserve(likely(counts[0]) - len(d.terms.spans))
	d.ids = append(slices.Grow(d.ids[:0], firstID+likely(counts[0])), Any, DefaultGraph)
	if n := likely(counts[1]); n > cap(d.adds)-len(d.adds) {
		d.adds = slices.Grow(d.adds, n+n/16) // the small entries that follow a large one then fit without a copy
	}
	before := d.change
	for len(entry) > 0 {
		var frame []byte
		if frame, entry, err = cutField(entry); err == nil {
			err = d.decodeBlock(frame)
		}
		if err != nil {
			return 0, 0, err
		}
	}
	if counts != [3]int{len(d.ids) - firstID, len(d.adds) - len(before.adds), len(d.dels) - len(before.dels)} {
		return 0, 0, errDamaged
	}
	return counts[1], counts[2], nil
}

func (d *decoder) decodeBlock(frame []byte) (err error) {
	if d.block, err = decompressor().DecodeAll(frame, d.block[:0]); err != nil || len(d.block) == 0 {
		return errDamaged
	}
	switch items := d.block[1:]; d.block[0] {
	case termBlock:
		for len(items) > 0 && err == nil {
			var text []byte
			text, items, err = cutField(items)
			d.ids = append(d.ids, d.terms.intern(rdf.Term(unsafe.String(unsafe.SliceData(text), len(text)))))
		}
	case addBlock:
		d.adds, err = d.decodeRows(d.adds, items)
	case delBlock:
		d.dels, err = d.decodeRows(d.dels, items)
	default:
		err = errDamaged
	}
	return err
}

func (d *decoder) decodeRows(rows []Quad, items []byte) ([]Quad, error) {
	var last predictor
	for len(items) > 0 {
		var n [4]int64
		for at := range n {
			var size int
			if n[at], size = binary.Varint(items); size <= 0 {
				return nil, errDamaged
			}
			items = items[size:]
		}
		object := &last.objects[n[P]&63]
		n[S], n[O], n[G] = n[S]+last.s, n[O]+*object, n[G]+last.g
		last.s, *object, last.g = n[S], n[O], n[G]
		if min(n[S], n[P], n[O], n[G]) < 1 || max(n[S], n[P], n[O], n[G]) >= int64(len(d.ids)) {
			return nil, errDamaged
		}
		rows = append(rows, Quad{d.ids[n[S]], d.ids[n[P]], d.ids[n[O]], d.ids[n[G]]})
	}
	return rows, nil
}

// cutField splits off bytes that follow their length.
func cutField(data []byte) (field, rest []byte, err error) {
	n, size := binary.Uvarint(data)
	if size <= 0 || n > uint64(len(data)-size) {
		return nil, nil, errDamaged
	}
	return data[size : size+int(n)], data[size+int(n):], nil
}
