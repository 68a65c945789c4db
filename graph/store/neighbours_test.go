package store

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sensegraph/sensegraph/graph/rdf"
)

func TestNeighboursAgreesWithMatch(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	node := func() rdf.Term { return rdf.IRI(fmt.Sprint("u:", r.IntN(100))) }
	s, err := Open(t.Context(), nil)
	for size, direct := 4000, 0; size > 0; size /= 3 {
		if err == nil {
			_, err = s.Update(t.Context(), func(tx *Tx) error {
				for range size {
					tx.Add(rdf.Quad{S: node(), P: "<u:p>", O: node()})
					tx.Remove(rdf.Quad{S: node(), P: "<u:p>", O: node()})
				}
				return nil
			})
		}
		if err != nil {
			t.Fatal(err)
		}
		snap := s.Snapshot()
		for id := ID(firstID); int(id) < snap.IDs()+2; id++ {
			for at, pattern := range map[uint8]Quad{S: {S: id}, O: {O: id}} {
				if quads, ok := snap.Neighbours(at, id); ok && !slices.Equal(quads, slices.Collect(snap.Match(pattern))) {
					t.Fatalf("Neighbours(%d, %d) = %v", at, id, quads)
				} else if ok {
					direct += len(quads)
				}
			}
		}
		if direct == 0 {
			t.Fatal("no quads were read directly")
		}
	}
}
