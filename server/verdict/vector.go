package verdict

import (
	"hash/fnv"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/sensegraph/sensegraph/plugins/sdk"
)

// The combined vector says first what a stream measures and then how it behaves. So a stream's neighbours share
// its property, and among those the nearest behave most like it.
const (
	propertyLength  = 20
	behaviourLength = 12
	// VectorLength is the length of [Verdict.Vector].
	VectorLength = propertyLength + behaviourLength

	kindShare      = 0.5
	behaviourScale = 0.5
)

// wordsAnalyzer's vector tells what a stream is called, not how it behaves. With it, one tag would part a stream
// from its untagged twins. Names count through the candidates.
const wordsAnalyzer = "dpwc"

func (j *Judge) vector(b *ballot, chances []float64, findings map[string]*sdk.Findings) []float32 {
	out := make([]float32, VectorLength)
	known := len(b.options) > 0
	for i, o := range b.options {
		if chances[i] < minConfidence {
			continue
		}
		project(out[:propertyLength], o.family, chances[i], 1)
		if o.kind != "" {
			project(out[:propertyLength], o.kind, chances[i]*kindShare, 1)
		}
	}
	// Only calibrated analyzers take part, so that adding a plugin leaves stored vectors comparable.
	for _, name := range slices.Sorted(maps.Keys(j.Trust)) {
		t, f := j.Trust[name], findings[name]
		if f != nil && len(f.Vector) > 0 && t.Spread > 0 && name != wordsAnalyzer {
			known = true
			project(out[propertyLength:], name, behaviourScale*min(t.Weight, 1)/t.Spread, f.Vector...)
		}
	}
	if !known {
		return nil
	}
	return out
}

// project adds a random projection of the values to out. It keeps distances roughly, and depends only on the name.
func project(out []float32, name string, scale float64, values ...float32) {
	h := fnv.New64a()
	h.Write([]byte(name))
	signs := rand.NewPCG(h.Sum64(), 0)
	step := float32(scale / math.Sqrt(float64(len(out))))
	for _, v := range values {
		bits := signs.Uint64()
		for i := range out {
			out[i] += v * step * float32(int(bits>>i&1)*2-1)
		}
	}
}
