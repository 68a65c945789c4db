package sampling

import (
	"context"
	"math"
	"slices"

	"github.com/sensegraph/sensegraph/plugins/sampling/svr"
	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/series"
)

// The paper forecasts the next 6-hour mean from the last 20, and trains on five years of them.
const (
	window  = 6 * hour
	lags    = 20
	maxRows = 7300
	minRows = 40
	// searchRows bounds the grid search, which fits 54 models.
	searchRows = 1500
)

// forecaster predicts a window's mean from those before it.
type forecaster struct {
	// Means are scaled to run from 0 at Low to 1 at Low+Range.
	Low   float64
	Range float64
	// RMSE is on the training rows, in the stream's unit.
	RMSE   float64
	Params svr.Params
	Model  *svr.Model
}

// windowMeans averages over each window, and fills a day's gap or less.
func windowMeans(s sdk.Series) series.Grid {
	times, values := series.Despike(s.Times, s.Values)
	means := series.Means(times, values, window)
	for i := range means.Slots {
		means.Slots[i] *= window
	}
	return series.Resample(means.Slots, means.Values, window, day)
}

// rows pairs each scaled mean with the 20 before it, where there is no gap.
func (f *forecaster) rows(means series.Grid) (x [][]float64, y []float64) {
	scaled := f.scale(means.Values)
	for i := range scaled {
		if means.Follows(i, lags) {
			x, y = append(x, scaled[i-lags:i]), append(y, scaled[i])
		}
	}
	return x, y
}

func (f *forecaster) scale(means []float64) []float64 {
	scaled := make([]float64, len(means))
	for i, v := range means {
		scaled[i] = (v - f.Low) / f.Range
	}
	return scaled
}

// newForecaster takes the paper's parameters, or searches for better ones.
func newForecaster(ctx context.Context, means series.Grid, search bool) (*forecaster, error) {
	f := &forecaster{Range: 1, Params: svr.Params{C: 0.5, Nu: 0.5, Gamma: 0.1}}
	if means.Len() > 0 && slices.Min(means.Values) < slices.Max(means.Values) {
		f.Low, f.Range = slices.Min(means.Values), slices.Max(means.Values)-slices.Min(means.Values)
	}
	x, y := f.rows(means)
	if len(y) < minRows || math.IsInf(f.Range*f.Range, 0) || math.IsNaN(f.Range) {
		return nil, sdk.TooLittleData("the SVR forecast needs %d days of readings with no gap over a day; %.1f days can be used",
			(lags+minRows)/4, float64(min(means.Len(), lags+len(y)))/4)
	}
	var err error
	if from := max(len(y)-searchRows, 0); search {
		if f.Params, err = svr.Search(ctx, x[from:], y[from:]); err != nil {
			return nil, err
		}
	}
	x, y = x[max(len(y)-maxRows, 0):], y[max(len(y)-maxRows, 0):]
	if f.Model, err = svr.Fit(ctx, x, y, f.Params); err != nil {
		return nil, err
	}
	f.RMSE = f.Range * f.Model.TrainingRMSE
	return f, nil
}

func (f *forecaster) predict(last []float64) float64 {
	return f.Low + f.Range*f.Model.Predict(f.scale(last))
}

// paperSampler is the policy of Pellegrini et al. It takes one reading in slow until the window's running sum
// passes k(forecast + RMSE), and stays fast after any window whose mean missed the forecast by more than the RMSE.
// Its means come from the samples that it took, after the training means that it starts with.
func paperSampler(f *forecaster, past []float64, step, slow int64) sampler {
	means := slices.Clone(past[len(past)-lags:])
	var (
		slot                   int64
		sum, weights, forecast float64
		fast                   bool
	)
	k := max(float64(window)/float64(step), 1)
	return func(t int64, v float64) int64 {
		if now := series.FloorDiv(t, window); weights == 0 || now != slot {
			if weights > 0 {
				fast = math.Abs(sum/weights-forecast) > f.RMSE
				means = append(means[1:], sum/weights)
			}
			slot, sum, weights, forecast = now, 0, 0, f.predict(means)
		}
		// A slow sample stands in for the readings skipped after it, as far as the window goes.
		stride := slow
		if fast {
			stride = 1
		}
		weight := min(float64(stride), max(k-weights, 1))
		if !fast && sum+weight*v > k*(forecast+f.RMSE) {
			fast, stride, weight = true, 1, 1
		}
		sum, weights = sum+weight*v, weights+weight
		return stride * step
	}
}

// ForecastTest compares forecasts of 6-hour means, by their RMSE in the stream's unit on readings after the training.
type ForecastTest struct {
	Params  svr.Params `json:"params"`
	Windows int        `json:"windows"`
	// SVR is the paper's. Persistence takes the last mean for the next.
	SVR         float64 `json:"svr_rmse"`
	Persistence float64 `json:"persistence_rmse"`
	// Exceeded is the share of windows that missed the forecast by more than the training RMSE.
	Exceeded float64 `json:"exceeded"`
	// HalfRateSaving is the paper's own figure: half of the other windows' samples.
	HalfRateSaving float64 `json:"half_rate_saving"`
}

func (f *forecaster) test(means series.Grid) (ForecastTest, error) {
	x, y := f.rows(means)
	if len(y) == 0 {
		return ForecastTest{}, sdk.TooLittleData("testing a forecast needs 6 days of readings after the training")
	}
	var model, persistence, exceeded float64
	for i, row := range x {
		miss, change := f.Range*(f.Model.Predict(row)-y[i]), f.Range*(row[lags-1]-y[i])
		if model, persistence = model+miss*miss, persistence+change*change; math.Abs(miss) > f.RMSE {
			exceeded++
		}
	}
	if !(model+persistence <= math.MaxFloat64) {
		return ForecastTest{}, sdk.TooLittleData("testing a forecast needs readings within ±%g: mask the others", MaxValue)
	}
	n := float64(len(y))
	round := func(v float64) float64 { return series.Significant(v, 3) }
	return ForecastTest{f.Params, len(y), round(math.Sqrt(model / n)), round(math.Sqrt(persistence / n)), round(exceeded / n), round((1 - exceeded/n) / 2)}, nil
}
