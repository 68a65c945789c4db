// Package svr fits ν-support vector regression with a radial basis kernel, by sequential minimal optimisation.
package svr

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
)

// Params are those of libsvm: each coefficient is at most C, and their sizes sum to at most C·Nu·n.
type Params struct {
	C  float64 `json:"c"`
	Nu float64 `json:"nu"`
	// Gamma is the kernel's γ in exp(-γ|a-b|²).
	Gamma float64 `json:"gamma"`
	// Tolerance ends the search. Zero means libsvm's 0.001.
	Tolerance float64 `json:"-"`
}

// Model predicts Bias + Σ Coefficients[i]·exp(-Gamma·|Vectors[i]-x|²).
type Model struct {
	Gamma        float64     `json:"gamma"`
	Bias         float64     `json:"bias"`
	Coefficients []float64   `json:"coefficients"`
	Vectors      [][]float64 `json:"vectors"`
	// Epsilon is the half-width of the tube that ν implied.
	Epsilon float64 `json:"epsilon"`
	// TrainingRMSE is the root mean square error on the rows that were fitted.
	TrainingRMSE float64 `json:"training_rmse"`
}

// Fit learns to predict y from the rows of x, which the model goes on sharing.
func Fit(ctx context.Context, x [][]float64, y []float64, p Params) (*Model, error) {
	if err := check(x, y, p); err != nil {
		return nil, err
	}
	s := newSolver(newKernel(x, p.Gamma), y, p.C, cmp.Or(p.Tolerance, 1e-3))
	if err := s.solve(ctx, p.C*p.Nu*float64(len(y))/2); err != nil {
		return nil, err
	}
	under, over := s.sides[0].edge(s.errors), s.sides[1].edge(s.errors)
	m := &Model{Gamma: p.Gamma, Bias: -(under + over) / 2, Epsilon: (over - under) / 2}
	floats.AddConst(m.Bias, s.errors)
	m.TrainingRMSE = floats.Norm(s.errors, 2) / math.Sqrt(float64(len(y)))
	for i, row := range x {
		if coefficient := s.sides[0].alpha[i] - s.sides[1].alpha[i]; coefficient != 0 {
			m.Coefficients, m.Vectors = append(m.Coefficients, coefficient), append(m.Vectors, row)
		}
	}
	return m, nil
}

func check(x [][]float64, y []float64, p Params) error {
	if !(p.C > 0 && p.Gamma > 0 && p.Nu > 0 && p.Nu <= 1 && p.Tolerance >= 0) || math.IsInf(p.C*p.Gamma, 0) {
		return fmt.Errorf("svr: C and gamma must be positive and nu above 0 and at most 1, not %+v", p)
	}
	if len(x) == 0 || len(x) != len(y) || len(x[0]) == 0 {
		return errors.New("svr: there must be one target for each row, and at least one row and column")
	}
	for i, row := range x {
		if size := floats.Dot(row, row) + y[i]*y[i]; len(row) != len(x[0]) || !(size < math.MaxFloat32) {
			return fmt.Errorf("svr: row %d is not %d finite numbers", i+1, len(x[0]))
		}
	}
	return nil
}

// Predict takes a row as long as those that the model was fitted to.
func (m *Model) Predict(x []float64) float64 {
	sum := m.Bias
	for i, vector := range m.Vectors {
		var squares float64
		for k, v := range vector[:len(x)] {
			squares += (v - x[k]) * (v - x[k])
		}
		sum += m.Coefficients[i] * math.Exp(-m.Gamma*squares)
	}
	return sum
}

// RMSE is the root mean square error of the model's predictions of y.
func (m *Model) RMSE(x [][]float64, y []float64) float64 {
	var sum float64
	for i, row := range x {
		miss := m.Predict(row) - y[i]
		sum += miss * miss
	}
	return math.Sqrt(sum / float64(len(y)))
}
