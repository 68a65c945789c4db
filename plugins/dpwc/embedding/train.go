package embedding

import (
	"context"
	"encoding/binary"
	"errors"
	"iter"
	"math"

	"gonum.org/v1/gonum/blas/blas32"

	"github.com/sensegraph/sensegraph/plugins/dpwc/text"
)

const (
	// The most frequent maxColumns words are the dimensions of a profile,
	// and the profiles of the most frequent basisWords choose the directions that are kept.
	maxColumns = 30_000
	basisWords = 15_000
	// The first definitionLength words under a title pull its vector their way by definitionWeight.
	definitionLength = 12
	definitionWeight = .6
	// minWords is the smallest vocabulary in which profiles say anything.
	minWords = 4 * Dimensions
)

// ErrTooLittleText means that the corpus has too few recurring words for a model.
var ErrTooLittleText = errors.New("too little text to learn word vectors from")

// Train learns a model of the most frequent maxWords words and returns its encoding. It uses the trainer up.
// The same paragraphs in the same order give the same model.
func (t *Trainer) Train(ctx context.Context, maxWords int) ([]byte, error) {
	// Words past maxWords still help to define the others.
	words := t.renumber(max(maxWords, 2*maxColumns))
	if len(words) < minWords {
		return nil, ErrTooLittleText
	}
	columns, lists := min(len(words), maxColumns), t.occurrences(len(words))
	profiles := t.profiles(lists, columns)
	directions, strengths, err := basis(ctx, profiles[:min(len(words), basisWords)], columns)
	if err != nil {
		return nil, err
	}
	// The first direction is only what all words share, and the next few would drown the rest.
	scale := make([]float32, Dimensions)
	for j := 1; j < Dimensions && strengths[j] > 0; j++ {
		scale[j] = float32(1 / math.Sqrt(strengths[j]))
	}
	vectors := multiply(profiles, directions)
	for id := range words {
		v := Vector(rowOf(vectors, id))
		for j := range v {
			v[j] *= scale[j]
		}
		v.Normalize()
	}
	words = words[:min(len(words), maxWords)]
	packed := make([]byte, len(words)*packedSize)
	inParallel(len(words), func(ids iter.Seq[int]) {
		for id := range ids {
			v := t.definition(id, lists[id], vectors).Normalize().scale(definitionWeight)
			v.Add(1, rowOf(vectors, id)).Normalize().pack(packed[id*packedSize:])
		}
	})
	data := binary.LittleEndian.AppendUint64([]byte(magic), uint64(len(t.tokens)))
	return append(append(data, text.NewVocabulary(words)...), packed...), nil
}

// definition sums the words that open each paragraph titled with the word. Early and rare words weigh most.
func (t *Trainer) definition(id int, occurrences []occurrence, vectors blas32.General) Vector {
	sum := NewVector()
	for _, o := range occurrences {
		p := t.paragraphs[o.paragraph]
		if int(o.token) >= p.body {
			continue
		}
		for i, other := range t.tokens[p.body:min(p.end, p.body+definitionLength)] {
			if int(other) < vectors.Rows && int(other) != id {
				sum.Add(rarity(int(other))/float64(i+2), rowOf(vectors, int(other)))
			}
		}
	}
	return sum
}

// rarity stands in for inverse document frequency: by Zipf's law that is the logarithm of a word's rank.
func rarity(id int) float64 { return math.Log(float64(id) + 10) }
