package markov

import "math"

// The axes of a [chain].
const (
	trends   = 5  // the last move: fell fast, fell, none, rose, rose fast
	quarters = 4  // parts of the period
	bands    = 4  // on the floor, low, middle, high
	moves    = 13 // none, and six sizes each way

	places = quarters * bands
)

// chain counts a stream's next move, given its last move, phase and level.
// Unlike the paper's [grid] it sees what happens within a level, and it has no unit.
type chain [trends][places][moves]float64

// pooled counts the moves that follow a trend at any phase and level.
func (c *chain) pooled(trend int) (counts [moves]float64) {
	for place := range places {
		for move, n := range &c[trend][place] {
			counts[move] += n
		}
	}
	return counts
}

// surprise is the mean, in nats, of how improbable the chain finds another's states and moves.
func (c *chain) surprise(stream *chain) float64 {
	const (
		borrowed = 8    // A thin state borrows the pooled moves, with the weight of so many transitions.
		unseen   = 0.02 // The chance kept for what the chain never saw.
	)
	var pooled [trends][moves]float64
	var total, sum, n float64
	for trend := range trends {
		pooled[trend] = c.pooled(trend)
		total += sumOf(pooled[trend][:])
	}
	for trend := range trends {
		all := max(sumOf(pooled[trend][:]), 1)
		for place := range places {
			row := &c[trend][place]
			seen := sumOf(row[:])
			state := (1-unseen)*seen/max(total, 1) + unseen/(trends*places)
			for move, count := range &stream[trend][place] {
				if count > 0 {
					prior := (1-unseen)*pooled[trend][move]/all + unseen/moves
					sum -= count * math.Log(state*(row[move]+borrowed*prior)/(seen+borrowed))
					n += count
				}
			}
		}
	}
	return sum / max(n, 1)
}

func sumOf(values []float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum
}
