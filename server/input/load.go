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

// Load reads a whole file into memory, and returns one Series for each of Summary.Columns. Of two readings at one
// time the first in the file is kept, as the archive does. Suspect values are left out, and so are the columns
// that are skipped or left empty.
func Load(ctx context.Context, r io.Reader, opt Options) (*Summary, []Series, error) {
	var all memorySink
	summary, err := Read(ctx, r, opt, &all)
	if err != nil {
		return nil, nil, err
	}
	var columns []Column
	var kept []Series
	for i, series := range all {
		if column := summary.Columns[i]; column.Skip == "" {
			if series = series.tidy(column.Suspect); len(series.Times) > 0 {
				columns, kept = append(columns, column), append(kept, series)
			}
		}
	}
	summary.Columns = columns
	return summary, kept, nil
}

type memorySink []Series

func (m *memorySink) Append(column int, times []int64, values []float64, _ []int64) error {
	for len(*m) <= column {
		*m = append(*m, Series{})
	}
	s := &(*m)[column]
	s.Times, s.Values = append(s.Times, times...), append(s.Values, values...)
	return nil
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
