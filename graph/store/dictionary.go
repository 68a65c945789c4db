package store

import (
	"hash/maphash"
	"sync/atomic"
	"unsafe"

	"github.com/sensegraph/sensegraph/graph/rdf"
)

// ID stands for a term. It is valid only with the snapshot that gave it, because reclaiming dead terms renumbers the rest.
type ID uint32

const (
	// Any matches every term in a pattern.
	Any ID = 0
	// DefaultGraph is the graph of quads that name none. Its term is empty.
	DefaultGraph ID = 1

	firstID = 2
	maxPage = 1 << 20
)

type span struct{ page, start, size uint32 }

// dictionary numbers terms. It only grows, so a copy of the struct is a fixed view that readers use without locks
// while one writer goes on adding. It holds no pointer per term, which keeps garbage collection short.
type dictionary struct {
	seed  maphash.Seed
	pages [][]byte
	used  int      // bytes taken of the last page
	spans []span   // by ID
	slots []uint64 // open addressing: a term's hash above its ID
	bytes int      // memory that the terms take, roughly
}

func newDictionary() *dictionary {
	return &dictionary{seed: maphash.MakeSeed(), pages: [][]byte{nil}, spans: make([]span, firstID), slots: make([]uint64, 64)}
}

func (d *dictionary) term(id ID) rdf.Term {
	s := d.spans[id]
	text := d.pages[s.page][s.start : s.start+s.size]
	return rdf.Term(unsafe.String(unsafe.SliceData(text), len(text))) // written bytes never change
}

// probe returns t's ID, or Any and the free slot where t belongs.
func (d *dictionary) probe(t rdf.Term, hash uint32) (ID, uint32) {
	mask := uint32(len(d.slots) - 1)
	for i := hash & mask; ; i = (i + 1) & mask {
		slot := atomic.LoadUint64(&d.slots[i])
		if slot == 0 {
			return Any, i
		}
		if id := ID(slot); uint32(slot>>32) == hash && int(id) < len(d.spans) && d.term(id) == t {
			return id, i
		}
	}
}

func (d *dictionary) hash(t rdf.Term) uint32 { return uint32(maphash.String(d.seed, string(t))) }

func (d *dictionary) lookup(t rdf.Term) (ID, bool) {
	if t == "" {
		return DefaultGraph, true
	}
	id, _ := d.probe(t, d.hash(t))
	return id, id != Any
}

func (d *dictionary) lookupQuad(q rdf.Quad) (ids Quad, known bool) {
	for at, t := range [...]rdf.Term{q.S, q.P, q.O, q.G} {
		if ids[at], known = d.lookup(t); !known {
			break
		}
	}
	return ids, known
}

// intern returns t's ID, and copies t in if it is new.
func (d *dictionary) intern(t rdf.Term) ID {
	if t == "" {
		return DefaultGraph
	}
	hash := d.hash(t)
	id, free := d.probe(t, hash)
	if id != Any {
		return id
	}
	last := len(d.pages) - 1
	if d.used+len(t) > len(d.pages[last]) {
		d.pages = append(d.pages, make([]byte, max(len(t), min(maxPage, d.bytes+1024))))
		d.used = 0
		last++
	}
	id = ID(len(d.spans))
	d.spans = append(d.spans, span{uint32(last), uint32(d.used), uint32(len(t))})
	d.used += copy(d.pages[last][d.used:], t)
	d.bytes += termBytes(t)
	atomic.StoreUint64(&d.slots[free], uint64(hash)<<32|uint64(id))
	d.reserve(0)
	return id
}

// reserve makes room in the hash table for n more terms.
func (d *dictionary) reserve(n int) {
	size := len(d.slots)
	for (len(d.spans)+n)*3 > size*2 {
		size *= 2
	}
	if size == len(d.slots) {
		return
	}
	slots, mask := make([]uint64, size), uint32(size-1)
	for _, slot := range d.slots {
		if slot != 0 {
			i := uint32(slot>>32) & mask
			for slots[i] != 0 {
				i = (i + 1) & mask
			}
			slots[i] = slot
		}
	}
	d.slots = slots
}

// termBytes is what a term costs with its span and slots.
func termBytes(t rdf.Term) int { return len(t) + 28 }
