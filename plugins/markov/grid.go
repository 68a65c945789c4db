package markov

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/sensegraph/sensegraph/plugins/series"
)

// histogramBins divide the height of each cell.
const histogramBins = 8

// grid is the model of Jesus, Antunes, Gomes and Aguiar (2017): cells of Δx by Δy laid over one period.
type grid struct {
	// period is 0 for a stream with none, which has one column. step is Δx.
	period, step int64
	// low is the foot of level 0. height is Δy.
	low, height     float64
	columns, levels int
	phases          phaser
	// cells go column by column, and are nil where no reading fell.
	cells []*cell
}

// cell holds what was seen at one level in one column.
type cell struct {
	Column int `json:"column"`
	Level  int `json:"level"`
	Count  int `json:"count"`
	// Next is the probability of each level in the next column. It is all zero if no transition was seen.
	Next      []float64              `json:"next"`
	Histogram [histogramBins]float64 `json:"histogram"`
	Mean      float64                `json:"mean"`
	Deviation float64                `json:"deviation"`
}

func columnsOf(period, step int64) int { return max(int(math.Round(float64(period)/float64(step))), 1) }

func newGrid(period, step int64, low, height float64, levels int) *grid {
	g := &grid{period: period, step: step, low: low, height: height, columns: columnsOf(period, step), levels: levels}
	g.phases, g.cells = newPhaser(step, max(period, step), 0), make([]*cell, g.columns*levels)
	return g
}

// cell returns the cell at an index, which it makes if need be.
func (g *grid) cell(i int) *cell {
	if g.cells[i] == nil {
		g.cells[i] = &cell{Column: i / g.levels, Level: i % g.levels, Next: make([]float64, g.levels)}
	}
	return g.cells[i]
}

func (g *grid) column(slot int64) int { return int(g.phases.phase(slot) * float64(g.columns)) }

// level reports false for a value off the grid.
func (g *grid) level(v float64) (int, bool) {
	at := (v - g.low) / g.height
	return int(at), at >= 0 && at < float64(g.levels)
}

// learn overlays all periods of the streams, which are at the grid's step.
func (g *grid) learn(streams []series.Grid) {
	for _, s := range streams {
		var last *cell
		for i, v := range s.Values {
			level, ok := g.level(v)
			if !ok {
				last = nil
				continue
			}
			if last != nil && s.Follows(i, 1) {
				last.Next[level]++
			}
			c := g.cell(g.column(s.Slots[i])*g.levels + level)
			c.Count++
			c.Histogram[min(int(((v-g.low)/g.height-float64(level))*histogramBins), histogramBins-1)]++
			change := v - c.Mean
			c.Mean += change / float64(c.Count)
			c.Deviation += change * (v - c.Mean)
			last = c
		}
	}
	for _, c := range g.cells {
		if c == nil {
			continue
		}
		c.Deviation = math.Sqrt(max(c.Deviation, 0) / float64(c.Count))
		total := max(sumOf(c.Next), 1)
		for i := range c.Next {
			c.Next[i] /= total
		}
	}
}

// similarity is the paper's S: the mean probability of the stream's transitions, which are at the grid's step.
func (g *grid) similarity(s series.Grid) float64 {
	var sum, n float64
	for i := 1; i < s.Len(); i++ {
		if !s.Follows(i, 1) {
			continue
		}
		n++
		from, fromOK := g.level(s.Values[i-1])
		to, toOK := g.level(s.Values[i])
		if fromOK && toOK {
			if c := g.cells[g.column(s.Slots[i-1])*g.levels+from]; c != nil {
				sum += c.Next[to]
			}
		}
	}
	return sum / max(n, 1)
}

// walk fills out with the values from a slot on, and returns the level to go on from. A negative level starts afresh.
func (g *grid) walk(random *rand.Rand, slot int64, level int, out []float64) int {
	counts := make([]float64, g.levels)
	for i := range out {
		cells := g.cellsNear(g.column(slot + int64(i)))
		if level < 0 {
			for l, c := range cells {
				if counts[l] = 0; c != nil {
					counts[l] = float64(c.Count)
				}
			}
			level = draw(random, counts)
		}
		c := nearestCell(cells, level)
		out[i] = g.low + g.height*(float64(c.Level)+(float64(draw(random, c.Histogram[:]))+random.Float64())/histogramBins)
		if level = draw(random, c.Next); level < 0 {
			level = c.Level // The readings ended here.
		}
	}
	return level
}

// cellsNear returns a column's cells or, if it was never seen, those of the last that was. The grid must not be empty.
func (g *grid) cellsNear(column int) []*cell {
	for ; ; column = (column + g.columns - 1) % g.columns {
		cells := g.cells[column*g.levels:][:g.levels]
		if slices.ContainsFunc(cells, func(c *cell) bool { return c != nil }) {
			return cells
		}
	}
}

func nearestCell(cells []*cell, level int) *cell {
	for away := 0; ; away++ {
		if c := cells[max(level-away, 0)]; c != nil {
			return c
		}
		if c := cells[min(level+away, len(cells)-1)]; c != nil {
			return c
		}
	}
}

// draw picks an index in proportion to its weight, or -1 if all are zero.
func draw(random *rand.Rand, weights []float64) int {
	left, last := random.Float64()*sumOf(weights), -1
	for i, w := range weights {
		if w > 0 {
			if last, left = i, left-w; left < 0 {
				break
			}
		}
	}
	return last
}
