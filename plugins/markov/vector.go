package markov

import "math"

// vector summarises a profile. Shares enter as square roots, so that distance is Hellinger's.
// Shape weighs most. Magnitude counts a little: it helps within a unit and misleads across units.
func (p *profile) vector() []float32 {
	var (
		move  [moves]float64
		turn  [trends * 3]float64
		level [levels]float64
		cycle [columns]float64
		seen  [columns]float64
	)
	share := 1 / float64(p.transitions)
	for trend := range trends {
		for m, n := range p.chain.pooled(trend) {
			move[m] += n * share
			turn[trend*3+1+min(max(m-moves/2, -1), 1)] += n * share
		}
	}
	var mean float64
	for column := range columns {
		for l, n := range &p.visits[column] {
			level[l] += n * share
			cycle[column] += n * float64(l) / levels
			seen[column] += n
			mean += n * share * float64(l) / levels
		}
	}
	v := make([]float32, 0, vectorLength)
	add := func(weight float64, values ...float64) {
		for _, value := range values {
			v = append(v, float32(weight*value))
		}
	}
	add(0.5, roots(move[:])...)
	add(0.25, roots(turn[:])...)
	add(0.5, roots(level[:])...)
	for column, n := range seen {
		add(1, (cycle[column]-n*mean)/max(n, 1))
	}
	add(0.5, math.Sqrt(p.daily.strength), math.Sqrt(p.tidal.strength))
	add(0.5, p.variogram(1), p.variogram(3), p.variogram(12), p.variogram(24))
	add(0.3, magnitude(p.low), magnitude(p.middle), magnitude(p.high))
	add(0.3, magnitude(10*p.spread()))
	add(0.3, math.Tanh(p.low/p.spread()), magnitude(p.middle/p.spread()))
	return v
}

const vectorLength = moves + trends*3 + levels + columns + 12

func roots(shares []float64) []float64 {
	for i, share := range shares {
		shares[i] = math.Sqrt(share)
	}
	return shares
}

// magnitude is a signed count of decades.
func magnitude(v float64) float64 { return math.Copysign(math.Log10(1+min(math.Abs(v), 1e12)), v) }

// variogram is the root of the mean change over so many slots.
func (p *profile) variogram(lag int) float64 {
	values := p.scaled.Values
	var sum float64
	for i := lag; i < len(values); i++ {
		sum += math.Abs(values[i] - values[i-lag])
	}
	return math.Sqrt(sum / float64(max(len(values)-lag, 1)))
}

func distance(a, b []float32) float64 {
	var sum float32
	for i, x := range a {
		sum += (x - b[i]) * (x - b[i])
	}
	return math.Sqrt(float64(sum))
}
