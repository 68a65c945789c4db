package svr

import (
	"context"
	"errors"
	"math"
)

// Search picks parameters on a coarse grid, and then on a fine one around the best.
// It fits to the first three quarters of the rows and judges by the rest, as suits rows in time order.
func Search(ctx context.Context, x [][]float64, y []float64) (Params, error) {
	if len(y) < 8 || len(x) != len(y) {
		return Params{}, errors.New("svr: a search needs 8 rows, each with a target")
	}
	var best Params
	cut, least := len(y)*3/4, math.Inf(1)
	try := func(cs, nus, gammas []float64) error {
		for i := range len(cs) * len(nus) * len(gammas) {
			p := Params{C: cs[i%len(cs)], Nu: nus[i/len(cs)%len(nus)], Gamma: gammas[i/len(cs)/len(nus)]}
			m, err := Fit(ctx, x[:cut], y[:cut], p)
			if err != nil {
				return err
			}
			if rmse := m.RMSE(x[cut:], y[cut:]); rmse < least {
				best, least = p, rmse
			}
		}
		return nil
	}
	if err := try([]float64{0.05, 0.5, 5}, []float64{0.25, 0.5, 0.75}, []float64{0.01, 0.1, 1}); err != nil {
		return best, err
	}
	c, nu, gamma := best.C, best.Nu, best.Gamma
	err := try([]float64{c / 2, c, c * 2}, []float64{nu - 0.125, nu, nu + 0.125}, []float64{gamma / 2, gamma, gamma * 2})
	return best, err
}
