package embedding

import (
	"context"
	"errors"
	"iter"
	"math"
	"math/rand/v2"
	"runtime"
	"sync"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas32"
	"gonum.org/v1/gonum/mat"
)

const (
	oversampling = 44
	powerSteps   = 2
)

func newMatrix(rows, cols int) blas32.General {
	return blas32.General{Rows: rows, Cols: cols, Stride: cols, Data: make([]float32, rows*cols)}
}

func rowOf(m blas32.General, i int) []float32 { return m.Data[i*m.Stride:][:m.Cols] }

// addScaled adds by times x to sum.
func addScaled(sum []float32, by float32, x []float32) {
	blas32.Implementation().Saxpy(len(x), by, x, 1, sum, 1)
}

// inParallel shares the numbers below n among one worker for each processor.
func inParallel(n int, work func(ids iter.Seq[int])) {
	var group sync.WaitGroup
	workers := runtime.GOMAXPROCS(0)
	for first := range workers {
		group.Go(func() {
			work(func(yield func(int) bool) {
				for id := first; id < n; id += workers {
					if !yield(id) {
						return
					}
				}
			})
		})
	}
	group.Wait()
}

func multiply(sparse [][]cell, dense blas32.General) blas32.General {
	out := newMatrix(len(sparse), dense.Cols)
	inParallel(len(sparse), func(ids iter.Seq[int]) {
		for id := range ids {
			sum := rowOf(out, id)
			for _, c := range sparse[id] {
				addScaled(sum, c.value, rowOf(dense, int(c.column)))
			}
		}
	})
	return out
}

func transpose(sparse [][]cell, columns int) [][]cell {
	out := make([][]cell, columns)
	for id, row := range sparse {
		for _, c := range row {
			out[c.column] = append(out[c.column], cell{uint32(id), c.value})
		}
	}
	return out
}

// basis finds the leading right singular vectors of a sparse matrix and their singular values,
// by subspace iteration from a seeded random start (Halko, Martinsson and Tropp).
func basis(ctx context.Context, sparse [][]cell, columns int) (blas32.General, []float64, error) {
	transposed := transpose(sparse, columns)
	random := rand.New(rand.NewPCG(1, 1))
	v := newMatrix(columns, Dimensions+oversampling)
	for i := range v.Data {
		v.Data[i] = float32(random.NormFloat64())
	}
	var values []float64
	for range powerSteps + 1 {
		err := ctx.Err()
		if err == nil {
			v, values, err = orthonormal(multiply(transposed, multiply(sparse, v)))
		}
		if err != nil {
			return v, nil, err
		}
	}
	for i := range values {
		values[i] = math.Sqrt(values[i]) // each step multiplied by the matrix twice
	}
	v.Cols = Dimensions
	return v, values[:Dimensions], nil
}

// orthonormal gives the left singular vectors and singular values of a tall matrix, largest first.
func orthonormal(m blas32.General) (blas32.General, []float64, error) {
	n := m.Cols
	gram := mat.NewSymDense(n, nil)
	// Sums over a few rows at a time lose little in single precision.
	const batch = 2048
	part := newMatrix(n, n)
	for from := 0; from < m.Rows; from += batch {
		rows := blas32.General{Rows: min(batch, m.Rows-from), Cols: n, Stride: n, Data: m.Data[from*n:]}
		blas32.Gemm(blas.Trans, blas.NoTrans, 1, rows, rows, 0, part)
		for i, v := range part.Data {
			gram.RawSymmetric().Data[i] += float64(v)
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(gram, true) {
		return m, nil, errors.New("the word profiles could not be factorized")
	}
	var vectors mat.Dense
	eigen.VectorsTo(&vectors)
	squares := eigen.Values(nil)
	values, rotation := make([]float64, n), newMatrix(n, n)
	for j := range n {
		// Directions that a small corpus does not span stay zero.
		if square := squares[n-1-j]; square > squares[n-1]*1e-9 {
			values[j] = math.Sqrt(square)
			for i := range n {
				rotation.Data[i*n+j] = float32(vectors.At(i, n-1-j) / values[j])
			}
		}
	}
	out := newMatrix(m.Rows, n)
	blas32.Gemm(blas.NoTrans, blas.NoTrans, 1, m, rotation, 0, out)
	return out, values, nil
}
