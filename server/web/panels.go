package web

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/sensegraph/sensegraph/plugins/sampling"
	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/series"
	"github.com/sensegraph/sensegraph/plugins/slope"
	"github.com/sensegraph/sensegraph/server/api"
	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/fault"
	"github.com/sensegraph/sensegraph/server/web/chart"
)

// panel pictures one built-in analyzer's view of a stream. Each runs an action, so the page loads them afterwards.
type panel struct {
	Text    string
	Figures []app.Figure
	Charts  []*chart.Chart
}

func (u *UI) panel(c *gin.Context) error {
	name := api.PathParam(c, "panel")
	draw := map[string]func(context.Context, app.Stream) (*panel, error){
		"slope": u.slopePanel, "markov": u.markovPanel, "sampling": u.samplingPanel,
	}[name]
	st, err := u.app.Resolve(api.PathParam(c, "stream"))
	if err != nil {
		return err
	}
	if draw == nil {
		return fault.NotFound.Errorf("there is nothing to draw by %s", name)
	}
	if st.Points == 0 {
		return fragment(c, "stream", "panel", &panel{Text: "Not shown: all its readings are masked."})
	}
	p, err := draw(c.Request.Context(), u.app.View(st))
	if fault.KindOf(err) == fault.Invalid {
		p, err = &panel{Text: "Not shown: " + err.Error() + "."}, nil
	}
	if err != nil {
		return err
	}
	return fragment(c, "stream", "panel", p)
}

// act runs an action and decodes its report.
func (u *UI) act(ctx context.Context, analyzer, action string, params sdk.Values, report any, streams ...string) (sdk.Series, error) {
	result, err := u.app.Act(ctx, app.Call{Analyzer: analyzer, Action: action, Params: params, Streams: streams})
	if err != nil {
		return sdk.Series{}, err
	}
	return result.Series, json.Unmarshal(result.Report, report)
}

// backdrop is a stream's readings over a span, drawn faintly behind what an analyzer made of them.
func (u *UI) backdrop(ctx context.Context, s app.Stream, from, to time.Time) (chart.Series, error) {
	readings, err := u.app.Readings(ctx, s.ID, app.Range{From: stamp(from), To: stamp(to), Points: chartPoints / 2})
	measured := toSeries("Readings", "faint", readings)
	measured.Gap, _ = chart.Gaps(measured.X, (millis(to)-millis(from))/chartPoints*8)
	return measured, err
}

func (u *UI) slopePanel(ctx context.Context, s app.Stream) (*panel, error) {
	from, to := s.Last.Time.AddDate(0, 0, -5), s.Last.Time
	var fitted struct{ Segments []slope.Segment }
	if _, err := u.act(ctx, "slope", "segments", sdk.Values{"from": stamp(from), "to": stamp(to)}, &fitted, s.ID); err != nil {
		return nil, err
	}
	measured, err := u.backdrop(ctx, s, from, to)
	if err != nil {
		return nil, err
	}
	lines := []chart.Series{measured}
	for _, seg := range fitted.Segments {
		lines = append(lines, chart.Series{Class: "main thick", X: []float64{millis(seg.From), millis(seg.To)}, Y: []float64{seg.Start, seg.End}})
	}
	lines[len(lines)-1].Name = "Segments"
	p := &panel{
		Text:   "The stream is fitted with a few straight lines a day. The shares of their slopes are its fingerprint.",
		Charts: []*chart.Chart{chart.OverTime("The last five days", chart.Span(0, measured.X), lines...)},
	}

	var report slope.Report
	err = u.report(ctx, s, "slope", &report)
	p.Charts = append(p.Charts, slopeHistogram(report.Histogram, report.Edges))
	return p, err
}

func slopeHistogram(shares, edges []float64) *chart.Chart {
	c := chart.New("Percent of segments by slope, in units an hour", chart.Scale{Max: float64(len(shares))}, chart.Scale{Max: 105 * slices.Max(append(shares, 0.01))})
	c.XTicks = []chart.Tick{{At: 50, Label: "flat"}}
	for i, share := range shares {
		c.Fill(float64(i), 0, float64(i+1), share*100, "bar", fmt.Sprintf("%.1f%%", share*100), 1)
		if away := math.Abs(float64(i) - float64(len(edges)-1)/2); i < len(edges) && int(away)%4 == 0 && away > 1 {
			c.XTicks = append(c.XTicks, chart.Tick{At: c.X.At(float64(i + 1)), Label: strconv.FormatFloat(series.Significant(edges[i], 2), 'f', -1, 64)})
		}
	}
	return c
}

func (u *UI) markovPanel(ctx context.Context, s app.Stream) (*panel, error) {
	var model struct {
		Rhythm   string
		Period   float64 `json:"period_seconds"`
		DX       float64 `json:"dx_seconds"`
		DY, Low  float64
		Density  [][]float64
		Median   []*float64
		Examples [][]float64
	}
	if _, err := u.act(ctx, "markov", "model", nil, &model, s.ID); err != nil {
		return nil, err
	}
	p := &panel{Text: "Its rhythm is " + model.Rhythm + ". The model learns where the stream tends to be at each hour, and where it goes next."}
	if model.Rhythm == "none" {
		p.Text = "It has no clear rhythm. The model learns where the stream tends to be, and where it goes next."
	}
	if model.Period == 0 || len(model.Density) == 0 {
		return p, nil
	}
	dx, hours := model.DX/3600, chart.Scale{Max: model.Period / 3600}
	heat := chart.New("Hours into the period (UTC); stronger is more usual", hours, chart.Scale{Min: model.Low, Max: model.Low + model.DY*float64(len(model.Density[0]))})
	median := chart.Series{Name: "Median", Class: "bold"}
	most := slices.Max(slices.Concat(model.Density...))
	for column, shares := range model.Density {
		x := float64(column) * dx
		for level, share := range shares {
			if y := model.Low + float64(level)*model.DY; share > 0 {
				heat.Fill(x, y, min(x+dx, hours.Max), y+model.DY, "heat", "", 0.06+0.9*math.Pow(share/most, 0.75))
			}
		}
		if m := model.Median[column]; m != nil {
			median.X, median.Y = append(median.X, x+dx/2), append(median.Y, *m)
		}
	}
	heat.Draw(median)

	var days []chart.Series
	period := time.Duration(model.Period * float64(time.Second))
	for i, values := range model.Examples {
		// The real ones are spread over the record, as the generated ones are drawn from all of it.
		within := s.First.Time.Add(s.Last.Time.Sub(s.First.Time) / time.Duration(len(model.Examples)+1) * time.Duration(i+1))
		from := time.Unix(0, within.UnixNano()/int64(period)*int64(period))
		readings, err := u.app.Readings(ctx, s.ID, app.Range{From: stamp(from), To: stamp(from.Add(period)), Points: 2 * len(values)})
		if err != nil {
			return nil, err
		}
		measured, made := toSeries("", "main", readings), chart.Series{Class: "c1", Y: values}
		for j := range measured.X {
			measured.X[j] = (measured.X[j] - millis(from)) / 3600e3
		}
		for column := range values {
			made.X = append(made.X, float64(column)*dx)
		}
		if i == 0 {
			measured.Name, made.Name = "Real", "Generated"
		}
		days = append(days, measured, made)
	}
	both := chart.Fitted("Whole periods", hours, days...)
	heat.XTicks = chart.Hours(hours)
	both.XTicks = heat.XTicks
	p.Charts = []*chart.Chart{heat, both}
	return p, nil
}

func (u *UI) samplingPanel(ctx context.Context, s app.Stream) (*panel, error) {
	var advice sampling.Advice
	if err := u.report(ctx, s, sampling.Name, &advice); err != nil {
		return nil, err
	}
	p := &panel{Text: advice.Advice}
	if !advice.Slow {
		return p, nil
	}
	p.Figures = []app.Figure{
		{Name: "of samples saved, in a back-test", Value: percent(advice.Saved)},
		{Name: fmt.Sprintf("mean error on %d peaks", advice.Peaks), Value: fmt.Sprintf("%.1f%%", 100*advice.PeakError)},
		{Name: "longest sleep", Value: fmt.Sprintf("%.3g h", advice.Policy.MaxSleepSeconds/3600)},
	}
	taken, err := u.act(ctx, sampling.Name, "replay", nil, &sampling.Replayed{}, s.ID)
	if err != nil || taken.Len() == 0 {
		return p, err
	}
	// The samples around the highest show the policy at work.
	const shown = 150
	first := max(min(slices.Index(taken.Values, slices.Max(taken.Values))-shown/2, taken.Len()-shown), 0)
	last := min(first+shown, taken.Len())
	samples := app.ToReadings(taken.Times[first:last], taken.Values[first:last])
	readings, err := u.backdrop(ctx, s, samples[0].Time, samples[len(samples)-1].Time)
	readings.Class = "main"
	p.Charts = append(p.Charts, chart.OverTime("Around the back-test's highest peak", chart.Span(0, readings.X), readings, toSeries("Samples that it would take", "dots", samples)))
	return p, err
}

// report decodes an analyzer's stored report on a stream.
func (u *UI) report(ctx context.Context, s app.Stream, analyzer string, into any) error {
	findings, err := u.app.Findings(ctx, s.ID)
	if err != nil {
		return err
	}
	for _, f := range findings {
		if f.Analyzer == analyzer && f.Report != nil {
			return json.Unmarshal(f.Report, into)
		} else if f.Analyzer == analyzer && f.Note != "" {
			return fault.Invalid.Errorf("%s", f.Note)
		}
	}
	return fault.Invalid.Errorf("%s has not reported on this stream", analyzer)
}
