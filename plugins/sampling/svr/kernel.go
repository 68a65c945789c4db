package svr

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
)

// cacheBytes is small because most rows are used once, and fresh memory costs as much as computing a row.
const cacheBytes = 16 << 20

// kernel computes rows of the kernel matrix, and keeps those used last.
type kernel struct {
	// points are centred, and scaled so that the kernel is 2^(-|a-b|²/tableSize).
	points blas64.General
	norms  []float64
	work   []float64
	powers [tableSize]uint64

	rows [][]float32
	// kept lists the rows in memory for a clock sweep, which spares those used since it last passed.
	kept       []int
	used       []bool
	hand, last int
}

// tableSize is how many parts of an octave are looked up. A line covers each part to within float32's precision.
const tableSize = 2048

func newKernel(x [][]float64, gamma float64) *kernel {
	n, width := len(x), len(x[0])
	k := emptyKernel(n, width)
	mean := make([]float64, width)
	for _, row := range x {
		floats.AddScaled(mean, 1/float64(n), row)
	}
	for i, row := range x {
		point := floats.SubTo(k.point(i), row, mean)
		floats.Scale(math.Sqrt(gamma*math.Log2E*tableSize), point)
		k.norms[i] = floats.Dot(point, point)
	}
	for i := range k.powers {
		k.powers[i] = math.Float64bits(math.Exp2(-float64(i) / tableSize))
	}
	return k
}

func emptyKernel(n, width int) *kernel {
	return &kernel{
		points: blas64.General{Rows: n, Cols: width, Stride: width, Data: make([]float64, n*width)},
		norms:  make([]float64, n), work: make([]float64, n), rows: make([][]float32, n), used: make([]bool, n),
	}
}

// part is the kernel of some of the points.
func (k *kernel) part(chosen []int) *kernel {
	part := emptyKernel(len(chosen), k.points.Cols)
	part.powers = k.powers
	for to, from := range chosen {
		copy(part.point(to), k.point(from))
		part.norms[to] = k.norms[from]
	}
	return part
}

func (k *kernel) point(i int) []float64 { return k.points.Data[i*k.points.Cols:][:k.points.Cols] }

// row stays valid until two other rows have been asked for.
func (k *kernel) row(i int) []float32 {
	if k.rows[i] == nil {
		k.rows[i] = k.room(i)
		k.compute(i, k.rows[i])
	}
	k.used[i], k.last = true, i
	return k.rows[i]
}

func (k *kernel) room(i int) []float32 {
	if n := len(k.rows); len(k.kept) < max(cacheBytes/4/n, 4) {
		k.kept = append(k.kept, i)
		return make([]float32, n)
	}
	for {
		k.hand = (k.hand + 1) % len(k.kept)
		old := k.kept[k.hand]
		if !k.used[old] && old != k.last {
			row := k.rows[old]
			k.rows[old], k.kept[k.hand] = nil, i
			return row
		}
		k.used[old] = false
	}
}

func (k *kernel) compute(i int, row []float32) {
	vector := func(data []float64) blas64.Vector { return blas64.Vector{N: len(data), Inc: 1, Data: data} }
	blas64.Gemv(blas.NoTrans, -2, k.points, vector(k.point(i)), 0, vector(k.work))
	norms, row, own, powers := k.norms[:len(k.work)], row[:len(k.work)], k.norms[i]+0.5, &k.powers
	for j, product := range k.work {
		// The exponent parts into octaves, a table entry, and a remainder within half an entry of zero.
		exponent := product + norms[j] + own
		if exponent > 120*tableSize {
			row[j] = 0
			continue
		}
		whole := int64(exponent)
		power := math.Float64frombits(powers[whole&(tableSize-1)] - uint64(whole)/tableSize<<52)
		row[j] = float32(power * (1 + 0.5*math.Ln2/tableSize - (exponent-float64(whole))*(math.Ln2/tableSize)))
	}
}
