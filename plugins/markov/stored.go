package markov

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/series"
)

// The size of a stored model's grid.
const (
	storedColumns = 24
	storedLevels  = 8
)

// stored is the model that the host keeps for each stream: its chain, and a coarse grid for the paper's score.
// It is encoded as it lies, in about 2.6 KB.
type stored struct {
	Step, Period int64
	Low, Height  float64
	// Chain holds square roots of counts, in units of Root, which keeps the rare ones.
	Root  float64
	Chain [trends * places * moves]byte
	// Grid holds probabilities in 255ths.
	Grid [storedColumns * storedLevels * storedLevels]byte
}

func (p *profile) encode(s sdk.Series) ([]byte, error) {
	m := stored{Step: p.scaled.Step}
	for i := range m.Chain {
		m.Root = max(m.Root, math.Sqrt(*p.chain.at(i))/255)
	}
	for i := range m.Chain {
		m.Chain[i] = byte(math.Round(math.Sqrt(*p.chain.at(i)) / m.Root))
	}
	if m.Step >= hour && m.Step <= day/3 {
		m.Period = p.cycle().period
	}
	training := []series.Grid{regular(s, m.Step)}
	low, high := extent(training)
	m.Low, m.Height = low, max((high-low)/storedLevels*(1+1e-9), 1e-9)
	g := m.emptyGrid()
	g.learn(training)
	for i, c := range g.cells {
		if c != nil {
			for next, p := range c.Next {
				m.Grid[i*storedLevels+next] = byte(math.Round(255 * p))
			}
		}
	}
	return binary.Append(nil, binary.LittleEndian, &m)
}

func decodeStored(data []byte) (*stored, error) {
	m := new(stored)
	if n, err := binary.Decode(data, binary.LittleEndian, m); err != nil || n != len(data) || m.Step <= 0 || m.Period/m.Step > storedColumns {
		return nil, fmt.Errorf("a Markov model of %d bytes is damaged or of another version", len(data))
	}
	return m, nil
}

func (c *chain) at(i int) *float64 { return &c[i/moves/places][i/moves%places][i%moves] }

func (m *stored) chain() *chain {
	c := new(chain)
	for i, b := range &m.Chain {
		*c.at(i) = float64(b) * float64(b) * m.Root * m.Root
	}
	return c
}

func (m *stored) emptyGrid() *grid { return newGrid(m.Period, m.Step, m.Low, m.Height, storedLevels) }

// grid has only the transition vectors, so it can score but not generate.
func (m *stored) grid() *grid {
	g := m.emptyGrid()
	for i := range min(len(g.cells), storedColumns*storedLevels) {
		c := g.cell(i)
		for next := range c.Next {
			c.Next[next] = float64(m.Grid[i*storedLevels+next]) / 255
		}
	}
	return g
}
