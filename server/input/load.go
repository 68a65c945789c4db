package input

import (
	"cmp"
	"context"
	"io"
	"slices"
)

// Series is one column's readings in time order. Times are Unix nanoseconds.
type Series struct {
	Times  []int64
	Values []float64
}

// Unheld stands for the earlier readings of a column that Load did not keep. Count may include repeats and suspect values.
type Unheld struct {
	Count      int
	FirstTime  int64
	FirstValue float64
}

func (u *Unheld) add(count int, firstTime int64, firstValue float64) {
	if u.Count == 0 || firstTime < u.FirstTime {
		u.FirstTime, u.FirstValue = firstTime, firstValue
	}
	u.Count += count
}

// MaxLoaded is the most readings that Load holds at once, however large the file.
const MaxLoaded = 4_000_000

// Load reads a file into memory, and returns one Series for each of Summary.Columns. Of two readings at one
// time the first in the file is kept, as the archive does. Suspect values are left out, and so are the columns
// that are skipped or left empty. Past [MaxLoaded], long columns keep only their latest readings.
func Load(ctx context.Context, r io.Reader, opt Options) (*Summary, []Series, error) {
	all := memorySink{most: MaxLoaded}
	summary, err := Read(ctx, r, opt, &all)
	if err != nil {
		return nil, nil, err
	}
	var columns []Column
	var kept []Series
	for i, held := range all.columns {
		if column := summary.Columns[i]; column.Skip == "" {
			if series := held.tidy(column.Suspect); len(series.Times) > 0 {
				column.Unheld = held.Unheld
				columns, kept = append(columns, column), append(kept, series)
			}
		}
	}
	if slices.ContainsFunc(all.columns, func(c heldColumn) bool { return c.cut }) {
		summary.Assumptions = append(summary.Assumptions, "the file is too large to examine whole, so each column's latest readings are used, and its count may include repeats and missing codes")
	}
	summary.Columns = columns
	return summary, kept, nil
}

// memorySink holds about most readings at worst.
type memorySink struct {
	columns    []heldColumn
	held, most int
}

type heldColumn struct {
	Series
	Unheld
	// Once a column is cut it takes nothing from before since, so what is kept has no hole.
	cut   bool
	since int64
}

func (m *memorySink) Append(column int, times []int64, values []float64, _ []int64) error {
	for len(m.columns) <= column {
		m.columns = append(m.columns, heldColumn{})
	}
	c := &m.columns[column]
	m.held -= len(c.Times)
	if !c.cut {
		c.Times, c.Values = append(c.Times, times...), append(c.Values, values...)
	} else {
		for i, t := range times {
			if t >= c.since {
				c.Times, c.Values = append(c.Times, t), append(c.Values, values[i])
			} else {
				c.add(1, t, values[i])
			}
		}
	}
	if m.held += len(c.Times); m.held > m.most {
		m.trim()
	}
	return nil
}

// trim makes room for as much again as it keeps.
func (m *memorySink) trim() {
	share := max(m.most/2/len(m.columns), 1)
	m.held = 0
	for i := range m.columns {
		c := &m.columns[i]
		c.Series = c.tidy(nil)
		if extra := len(c.Times) - share; extra > 0 {
			c.add(extra, c.Times[0], c.Values[0])
			c.Series, c.cut, c.since = Series{c.Times[extra:], c.Values[extra:]}, true, c.Times[extra]
		}
		// A copy lets go of the room that the rest took.
		c.Series = Series{slices.Clone(c.Times), slices.Clone(c.Values)}
		m.held += len(c.Times)
	}
}

// tidy sorts the readings and drops repeated times and suspect values. It reuses s.
func (s Series) tidy(suspect []float64) Series {
	if !slices.IsSorted(s.Times) {
		order := make([]int, len(s.Times))
		for i := range order {
			order[i] = i
		}
		slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(s.Times[a], s.Times[b]), a-b) })
		sorted := Series{make([]int64, len(order)), make([]float64, len(order))}
		for i, from := range order {
			sorted.Times[i], sorted.Values[i] = s.Times[from], s.Values[from]
		}
		s = sorted
	}
	kept, previous := 0, int64(0)
	for i, t := range s.Times {
		if (i == 0 || t != previous) && !slices.Contains(suspect, s.Values[i]) {
			s.Times[kept], s.Values[kept] = t, s.Values[i]
			kept++
		}
		previous = t
	}
	return Series{s.Times[:kept], s.Values[:kept]}
}
