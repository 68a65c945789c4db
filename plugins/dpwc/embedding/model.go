// Package embedding learns and serves word vectors: distributional profiles weighted by positive pointwise
// mutual information, reduced by singular value decomposition and drawn towards each word's definitions.
package embedding

import (
	"cmp"
	_ "embed" // for the built-in model
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/sensegraph/sensegraph/plugins/dpwc/text"
)

// A model's encoding is magic, the size of its corpus, its vocabulary and a packed vector for each word.
const magic = "sgwords1"

// Model holds a vector for each of its words. It is safe for concurrent use.
type Model struct {
	// Tokens is the number of words that it was learned from.
	Tokens  int
	words   text.Vocabulary
	vectors string
}

//go:generate go run ./build -output builtin.model $SENSEGRAPH_TESTDATA/corpus/*.bz2
//go:embed builtin.model
var builtin string

// Builtin is the model that ships in the binary.
func Builtin() *Model { return loadBuiltin() }

var loadBuiltin = sync.OnceValue(func() *Model {
	m, err := Decode(builtin)
	if err != nil {
		panic("built-in word model: " + err.Error())
	}
	return m
})

// Decode reads what [Trainer.Train] returned. It copies and parses nothing.
func Decode(data string) (*Model, error) {
	data, ok := strings.CutPrefix(data, magic)
	if !ok || len(data) < 8 {
		return nil, errors.New("not a word model of this version")
	}
	words, vectors, err := text.CutVocabulary(data[8:])
	if err != nil || len(vectors) != words.Len()*packedSize {
		return nil, errors.New("the word model is cut short")
	}
	return &Model{int(binary.LittleEndian.Uint64([]byte(data[:8]))), words, vectors}, nil
}

// Len is the number of words.
func (m *Model) Len() int { return m.words.Len() }

func (m *Model) find(word string) (int, bool) {
	for _, form := range append([]string{word}, text.Singulars(word)...) {
		if id, ok := m.words.Find(form); ok {
			return id, true
		}
	}
	return 0, false
}

func (m *Model) packed(id int) string { return m.vectors[id*packedSize:][:packedSize] }

// Vector gives the unit vector of a lower-case word or its singular, or nil.
func (m *Model) Vector(word string) Vector {
	if id, ok := m.find(word); ok {
		return unpack(m.packed(id))
	}
	return nil
}

// Mean gives the unit vector among the known words, with rare ones weighing more, or nil if none is known.
func (m *Model) Mean(words []string) Vector {
	var sum Vector
	for _, word := range words {
		if id, ok := m.find(word); ok {
			if sum == nil {
				sum = NewVector()
			}
			sum.Add(rarity(id), unpack(m.packed(id)))
		}
	}
	return sum.Normalize()
}

// Completions gives the few most frequent words that a clipped word such as "hydro" begins.
func (m *Model) Completions(prefix string) []string {
	if len(prefix) < 4 {
		return nil
	}
	var words []string
	ids := slices.Sorted(m.words.WithPrefix(prefix))
	for _, id := range ids[:min(len(ids), 3)] {
		words = append(words, m.words.Word(id))
	}
	return words
}

// Neighbour is a word and its cosine with another.
type Neighbour struct {
	Word   string
	Weight float64
}

// commonWords bounds the search for neighbours. Past it come names and oddities that help nobody.
const commonWords = 20_000

// Nearest gives the n common words closest to a unit vector, closest first.
func (m *Model) Nearest(v Vector, n int) []Neighbour {
	// Stored vectors are nearly equally long, so inner products, looked up a byte at a time, make a good shortlist.
	products := new([packedSize][256]float32)
	for i := range products {
		for b := range 256 {
			products[i][b] = v[2*i]*(float32(b&15)-middle) + v[2*i+1]*(float32(b>>4)-middle)
		}
	}
	type scored struct {
		id    int
		score float32
	}
	var best []scored
	for id := range min(m.Len(), commonWords) {
		var even, odd float32
		for i, packed := 0, m.packed(id); i < packedSize; i += 2 {
			even, odd = even+products[i][packed[i]], odd+products[i+1][packed[i+1]]
		}
		if score := even + odd; len(best) < 2*n || score > best[len(best)-1].score {
			at, _ := slices.BinarySearchFunc(best, score, func(s scored, score float32) int { return cmp.Compare(score, s.score) })
			best = slices.Insert(best, at, scored{id, score})
			best = best[:min(len(best), 2*n)]
		}
	}
	out := make([]Neighbour, len(best))
	for i, s := range best {
		out[i] = Neighbour{m.words.Word(s.id), min(1, v.Dot(unpack(m.packed(s.id))))}
	}
	slices.SortStableFunc(out, func(a, b Neighbour) int { return cmp.Compare(b.Weight, a.Weight) })
	return out[:min(len(out), n)]
}
