package web

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/sensegraph/sensegraph/server/api"
	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/web/chart"
)

const (
	chartPoints = 1600
	maxOverlays = 5
)

// streamView is the part of a stream's URL that says what is shown.
type streamView struct {
	From    string   `form:"from"`
	To      string   `form:"to"`
	Overlay []string `form:"overlay"`
	Method  string   `form:"method"`
}

type streamPage struct {
	*app.Detail
	View    streamView
	Plot    *plot
	Similar []app.Neighbour
	// SimilarProblem says why similar streams could not be sought.
	SimilarProblem error
	Methods        []string
}

// Overlaid reports whether another stream is drawn over this one.
func (p *streamPage) Overlaid(id string) bool { return slices.Contains(p.View.Overlay, id) }

// Has reports whether an analyzer has findings for the stream.
func (p *streamPage) Has(analyzer string) bool {
	return slices.ContainsFunc(p.Findings, func(f app.Findings) bool { return f.Analyzer == analyzer && !f.Time.IsZero() })
}

// plot is the main chart, with what its script needs.
type plot struct {
	*chart.Chart
	// Points is JSON of the main series' times and values.
	Points       string
	Unit         string
	Empty        bool
	Zoomed       bool
	Kinds        map[string]bool
	Start, Until time.Time
}

func (u *UI) loadStream(c *gin.Context) (*streamPage, error) {
	p := &streamPage{Methods: u.app.Methods()}
	if err := api.ReadQuery(c, &p.View); err != nil {
		return nil, err
	}
	var err error
	if p.Detail, err = u.app.Detail(c.Request.Context(), api.PathParam(c, "stream")); err != nil {
		return nil, err
	}
	p.Plot, err = u.plot(c.Request.Context(), p.Detail, p.View)
	return p, err
}

func (u *UI) stream(c *gin.Context) error {
	p, err := u.loadStream(c)
	if err != nil {
		return err
	}
	p.View.Method = cmp.Or(p.View.Method, p.Methods[0])
	p.Similar, p.SimilarProblem = u.app.Similar(c.Request.Context(), p.ID, app.SimilarOptions{Method: p.View.Method})
	return render(c, "stream", "streams", p.Name(), p)
}

func (u *UI) streamChart(c *gin.Context) error {
	p, err := u.loadStream(c)
	if err != nil {
		return err
	}
	return fragment(c, "stream", "plot", p)
}

func (u *UI) plot(ctx context.Context, d *app.Detail, view streamView) (*plot, error) {
	span := app.Range{From: view.From, To: view.To, Points: chartPoints}
	readings, err := u.app.Readings(ctx, d.ID, span)
	if err != nil {
		return nil, err
	}
	main := toSeries(d.Name(), "main", readings)
	x := chart.Span(0, main.X)
	if view.From == "" && view.To == "" && d.Points > 0 {
		// Thinning may drop the first and last readings, and a mask of the whole view must take them in.
		x = chart.Span(0, []float64{millis(d.First.Time), millis(d.Last.Time)})
	}
	if from, to, _ := app.ParseSpan(view.From, view.To); view.From != "" && view.To != "" && to/1e6 > from/1e6 {
		x = chart.Scale{Min: float64(from / 1e6), Max: float64(to / 1e6)}
	}
	// A thinned series keeps two readings from each of its intervals, which may lie two intervals apart.
	thinned := (x.Max - x.Min) / chartPoints * 4
	var bands []chart.Band
	main.Gap, bands = chart.Gaps(main.X, thinned)

	var series []chart.Series
	for i, id := range view.Overlay[:min(len(view.Overlay), maxOverlays)] {
		other, err := u.overlay(ctx, id, x, thinned)
		if err != nil {
			return nil, err
		}
		other.Class = fmt.Sprint("c", i+1)
		series = append(series, other)
	}
	for _, f := range d.Findings {
		for _, p := range f.Periods {
			bands = append(bands, chart.Band{From: millis(p.From), To: millis(p.To), Class: "flagged", Title: p.Kind + ": " + p.Reason})
		}
	}
	for _, m := range d.Masks {
		if m.Value == nil {
			bands = append(bands, chart.Band{From: millis(m.From), To: millis(m.To), Class: "masked", Title: "Masked: " + m.Reason})
		}
	}

	points, err := json.Marshal([][]float64{main.X, main.Y})
	p := &plot{
		Chart: chart.OverTime("Readings of "+d.Name(), x, append(series, main)...), Points: string(points),
		Unit: *cmp.Or(d.Unit, &d.InferredUnit), Empty: len(readings) == 0, Zoomed: view.From != "" || view.To != "", Kinds: map[string]bool{},
		Start: time.UnixMilli(int64(x.Min)), Until: time.UnixMilli(int64(x.Max)),
	}
	p.Shade(bands...)
	for _, box := range p.Boxes {
		p.Kinds[box.Class] = true
	}
	return p, err
}

// overlay reads another stream over the same times or, if it has none then, over its own first span of that length.
func (u *UI) overlay(ctx context.Context, ref string, x chart.Scale, thinned float64) (chart.Series, error) {
	st, err := u.app.Resolve(ref)
	if err != nil {
		return chart.Series{}, err
	}
	const day = 24 * 60 * 60 * 1000
	name, shift := u.app.View(st).Name(), 0.0
	if first, last := float64(st.First.Time/1e6), float64(st.Last.Time/1e6); st.Points > 0 && (first > x.Max || last < x.Min) {
		// Whole days keep the time of day.
		shift = math.Round((first-x.Min)/day) * day
		name += fmt.Sprintf(" (moved %.0f days)", -shift/day)
	}
	at := func(ms float64) string { return stamp(time.UnixMilli(int64(ms + shift))) }
	readings, err := u.app.Readings(ctx, st.ID, app.Range{From: at(x.Min), To: at(x.Max), Points: chartPoints})
	s := toSeries(name, "", readings)
	for i := range s.X {
		s.X[i] -= shift
	}
	s.Gap, _ = chart.Gaps(s.X, thinned)
	s.Scaled = true
	return s, err
}
