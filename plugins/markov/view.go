package markov

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/series"
)

// viewColumns is as many as a week has hours, and about as many as a heat map can show.
const viewColumns = 168

// view is the answer of the model action.
type view struct {
	Rhythm        string  `json:"rhythm"`
	PeriodSeconds float64 `json:"period_seconds"`
	DXSeconds     float64 `json:"dx_seconds"`
	DY            float64 `json:"dy"`
	// Low is the foot of level 0.
	Low float64 `json:"low"`
	// Density is the share of each column's readings at each level, by column and then level.
	Density [][]float64 `json:"density"`
	// P10, Median and P90 draw the typical period, by column. They are null where no reading fell.
	P10    []*float64 `json:"p10"`
	Median []*float64 `json:"median"`
	P90    []*float64 `json:"p90"`
	// Examples are generated periods, by column.
	Examples [][]float64 `json:"examples"`
	Cells    []*cell     `json:"cells,omitempty"`
}

func model(ctx context.Context, req *sdk.ActionRequest) (*sdk.ActionResult, error) {
	r := req.Params.Read()
	withCells := r.Bool("cells")
	if r.Err() != nil {
		return nil, r.Err()
	}
	all, err := readPool(ctx, req)
	if err != nil {
		return nil, err
	}
	t, err := newTraining(all, req.Streams[0], req.Params, viewColumns)
	if err != nil {
		return nil, err
	}
	v := view{Rhythm: rhythmName(t.period)}
	if t.period == 0 && req.Params["period"] == auto {
		// With no rhythm, a day still makes a better picture than a single column, if there are enough of them.
		params := maps.Clone(req.Params)
		params["period"] = rhythmName(day)
		if daily, err := newTraining(all, req.Streams[0], params, viewColumns); err == nil {
			t = daily
		}
	}
	g, err := t.grid(req.Params)
	if err != nil {
		return nil, err
	}
	v.PeriodSeconds, v.DXSeconds, v.DY, v.Low = seconds(t.period), seconds(t.step), g.height, series.Significant(g.low, 12)
	v.describe(g, t.streams)
	if withCells {
		v.Cells = slices.DeleteFunc(g.cells, func(c *cell) bool { return c == nil })
	}
	for seed := 0; seed < 3 && t.period != 0; seed++ {
		made, err := t.generate(ctx, order{periods: 1, seed: seed}, nil)
		if err != nil {
			return nil, err
		}
		v.Examples = append(v.Examples, made.Values[:min(made.Len(), g.columns)])
	}
	report, err := json.Marshal(v)
	return &sdk.ActionResult{Report: report}, err
}

func (v *view) describe(g *grid, streams []series.Grid) {
	byColumn := make([][]float64, g.columns)
	for _, s := range streams {
		for i, value := range s.Values {
			column := g.column(s.Slots[i])
			byColumn[column] = append(byColumn[column], value)
		}
	}
	for column, values := range byColumn {
		density := make([]float64, g.levels)
		for level, c := range g.cells[column*g.levels:][:g.levels] {
			if c != nil {
				density[level] = series.Significant(float64(c.Count)/float64(len(values)), 3)
			}
		}
		sample := series.Sample(values, 1000)
		quantile := func(p float64) *float64 {
			if len(sample) == 0 {
				return nil
			}
			return new(series.Significant(sample.Quantile(p), 6))
		}
		v.Density = append(v.Density, density)
		v.P10, v.Median, v.P90 = append(v.P10, quantile(0.1)), append(v.Median, quantile(0.5)), append(v.P90, quantile(0.9))
	}
}

// scored is one row of the score action's answer.
type scored struct {
	Stream string  `json:"stream"`
	Name   string  `json:"name,omitempty"`
	Weight float64 `json:"weight"`
	// Paper is the paper's S, on the full grid.
	Paper float64 `json:"paper"`
}

// score rates the first stream against a model of each of the others, best first.
func score(ctx context.Context, req *sdk.ActionRequest) (*sdk.ActionResult, error) {
	if len(req.Streams) < 2 {
		return nil, sdk.Invalid("name the stream to score, and then at least one to model")
	}
	stream, err := req.Host.Readings(ctx, req.Streams[0].ID)
	if err != nil {
		return nil, err
	}
	subject, err := newSubject(stream)
	if err != nil {
		return nil, err
	}
	var rows []scored
	for _, other := range req.Streams[1:] {
		all, err := readAll(ctx, req.Host, []sdk.Stream{other})
		if err != nil {
			return nil, err
		}
		t, err := newTraining(all, other, req.Params, viewColumns)
		if err != nil {
			return nil, err
		}
		g, err := t.grid(req.Params)
		if err != nil {
			return nil, err
		}
		p, err := newProfile(all[0], commonStep(all[0]))
		if err != nil {
			return nil, err
		}
		rows = append(rows, scored{other.ID, other.Name, subject.weight(p.vector(), &p.chain, p.scaled.Step), g.similarity(regular(stream, g.step))})
	}
	slices.SortStableFunc(rows, func(a, b scored) int { return cmp.Compare(b.Weight, a.Weight) })
	report, err := json.Marshal(map[string]any{"scores": rows})
	return &sdk.ActionResult{Report: report}, err
}
