package w3c

import (
	"hash/maphash"
	"maps"
	"slices"

	"github.com/sensegraph/sensegraph/graph/rdf"
)

// Graph is a list of quads.
type Graph []rdf.Quad

// Objects lists the values of a subject's property. An empty subject is any.
func (g Graph) Objects(subject rdf.Term, property string) (objects []rdf.Term) {
	verb := rdf.IRI(property)
	for _, q := range g {
		if (q.S == subject || subject == "") && q.P == verb {
			objects = append(objects, q.O)
		}
	}
	return objects
}

// Object is the first of Objects, or empty.
func (g Graph) Object(subject rdf.Term, property string) rdf.Term {
	return append(g.Objects(subject, property), "")[0]
}

// List reads a collection.
func (g Graph) List(head rdf.Term) (items []rdf.Term) {
	for ; head != "" && head != rdf.Nil; head = g.Object(head, rdf.Rest.Value()) {
		items = append(items, g.Object(head, rdf.First.Value()))
	}
	return items
}

// Same reports whether two graphs hold the same set of quads but for the labels of blank nodes.
// It tells blank nodes apart by colour refinement, which is exact for all but highly regular graphs.
func Same(a, b Graph) bool {
	seed := maphash.MakeSeed()
	return slices.Equal(a.fingerprint(seed), b.fingerprint(seed))
}

func (g Graph) fingerprint(seed maphash.Seed) []uint64 {
	set := map[[4]rdf.Term]bool{}
	for _, q := range g {
		set[[4]rdf.Term{q.S, q.P, q.O, q.G}] = true
	}
	colours := map[rdf.Term]uint64{}
	for distinct := -1; ; {
		var hashes []uint64
		refined := map[rdf.Term]uint64{}
		for terms := range set {
			var parts [4]uint64
			for i, t := range terms {
				if parts[i] = colours[t]; t.Kind() != rdf.KindBlank {
					parts[i] = maphash.String(seed, string(t))
				}
			}
			hash := maphash.Comparable(seed, parts)
			hashes = append(hashes, hash)
			for i, t := range terms {
				if t.Kind() == rdf.KindBlank {
					refined[t] += maphash.Comparable(seed, [2]uint64{hash, uint64(slices.Index(terms[:], t)<<2 | i)})
				}
			}
		}
		count := len(slices.Compact(slices.Sorted(maps.Values(refined))))
		if count <= distinct {
			return slices.Sorted(slices.Values(append(hashes, uint64(len(refined)))))
		}
		colours, distinct = refined, count
	}
}
