package store

import (
	"crypto/rand"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/sensegraph/sensegraph/graph/rdf"
)

// Bulk holds one document's quads compactly and apart from any store, so that reading a long one holds up no writer.
// Its blank nodes are its own: they get fresh labels in the store.
type Bulk struct {
	terms  *dictionary
	blocks [][]Quad
	last   Quad
	n      int
	scope  string
}

// NewBulk returns an empty Bulk.
func NewBulk() *Bulk {
	return &Bulk{terms: newDictionary(), last: Quad{G: DefaultGraph}, scope: "b" + strings.ToLower(rand.Text()[:16]) + "_"}
}

// Add copies a quad in.
func (b *Bulk) Add(q rdf.Quad) error {
	if q.S == "" || q.P == "" || q.O == "" {
		return errors.New("a quad needs a subject, a predicate and an object")
	}
	// Documents mostly repeat the subject and graph of the statement before.
	if b.terms.term(b.last[S]) != q.S {
		b.last[S] = b.terms.intern(q.S)
	}
	if b.terms.term(b.last[G]) != q.G {
		b.last[G] = b.terms.intern(q.G)
	}
	b.last[P], b.last[O] = b.terms.intern(q.P), b.terms.intern(q.O)
	n := len(b.blocks) - 1
	if n < 0 || len(b.blocks[n]) == cap(b.blocks[n]) {
		b.blocks = append(b.blocks, make([]Quad, 0, min(b.n+64, 1<<16)))
		n++
	}
	b.blocks[n] = append(b.blocks[n], b.last)
	b.n++
	return nil
}

// Len is the number of quads added, repeats included.
func (b *Bulk) Len() int { return b.n }

// Bytes is roughly the memory that b takes.
func (b *Bulk) Bytes() int { return b.terms.bytes + 16*b.n }

// stored is a term as the store will hold it.
func (b *Bulk) stored(id ID) rdf.Term {
	if t := b.terms.term(id); t.Kind() != rdf.KindBlank {
		return t
	}
	return rdf.Blank(b.scope + strconv.Itoa(int(id)))
}

// Subjects visits the subject of each quad with a predicate, as the store will hold it.
func (b *Bulk) Subjects(predicate rdf.Term, visit func(rdf.Term)) {
	id, used := b.terms.lookup(predicate)
	for i := 0; used && i < len(b.blocks); i++ {
		for _, q := range b.blocks[i] {
			if q[P] == id {
				visit(b.stored(q[S]))
			}
		}
	}
}

// AddBulk adds all quads of b.
func (tx *Tx) AddBulk(b *Bulk) {
	ids := make([]ID, len(b.terms.spans))
	tx.terms.reserve(len(ids) - len(tx.terms.spans))
	for id := range ids {
		ids[id] = tx.terms.intern(b.stored(ID(id)))
	}
	tx.adds = slices.Grow(tx.adds, b.n)
	for _, block := range b.blocks {
		tx.adds = appendRenumbered(tx.adds, block, ids)
	}
}

// RemoveBulk removes all quads of b. Its blank nodes are taken by their own labels.
func (tx *Tx) RemoveBulk(b *Bulk) {
	from := Snapshot{terms: *b.terms}
	for _, block := range b.blocks {
		for _, q := range block {
			tx.Remove(from.Quad(q))
		}
	}
}

func appendRenumbered(to, rows []Quad, ids []ID) []Quad {
	for _, q := range rows {
		to = append(to, Quad{ids[q[S]], ids[q[P]], ids[q[O]], ids[q[G]]})
	}
	return to
}
