package slope

import (
	"math"
	"slices"
	"sync"

	"github.com/sensegraph/sensegraph/plugins/series"
)

// alphabet holds the rising edges between symbols. A value on an edge takes the symbol above it.
//
// The paper's sectors are ranges of angles. An angle rises with its slope, so these ranges of slopes hold the same segments.
type alphabet []float64

// equalShares cuts the training values into size ranges that each hold as many of them.
// A value so common that it would fill a range, such as the zero slope of a dry rain gauge, gets one to itself.
func equalShares(values []float64, size int) alphabet {
	const enough = 200_000
	sample := series.Sample(values, enough)
	var edges alphabet
	for i := 1; i < size; i++ {
		edge := sample[i*len(sample)/size]
		if i > 1 && edge == sample[(i-1)*len(sample)/size] {
			edge = math.Nextafter(edge, math.Inf(1))
		}
		edges = append(edges, edge)
	}
	return slices.Compact(edges)
}

// gaussian is SAX's alphabet: size ranges that are equally likely under the standard normal distribution.
func gaussian(_ []float64, size int) alphabet {
	edges := make(alphabet, size-1)
	for i := range edges {
		edges[i] = math.Sqrt2 * math.Erfinv(2*float64(i+1)/float64(size)-1)
	}
	return edges
}

// fixedSectors serve for similarity, where histograms must stay comparable whatever has been learned since.
// They are half a decade wide, falling and rising, with one for flat. The edges avoid round numbers, on which the
// slopes of rounded readings would pile up.
var fixedSectors = sync.OnceValue(func() alphabet {
	const flat = 1e-9
	edges := alphabet{-flat, flat}
	for half := -7; half <= 5; half++ {
		edge := series.Significant(1.17*math.Pow(10, float64(half)/2), 3)
		edges = append(edges, -edge, edge)
	}
	slices.Sort(edges)
	return edges
})

// histogram gives each symbol's share of the values.
func (a alphabet) histogram(values []float64) []float64 {
	shares := make([]float64, len(a)+1)
	for _, v := range values {
		symbol, onEdge := slices.BinarySearch(a, v)
		if onEdge {
			symbol++
		}
		shares[symbol]++
	}
	for i := range shares {
		shares[i] /= float64(len(values))
	}
	return shares
}
