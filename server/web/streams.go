package web

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"slices"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/sensegraph/sensegraph/server/api"
	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/web/chart"
)

const pageSize = 50

// listing is a page of streams.
type listing struct {
	app.Overview
	Query api.ListQuery
	Rows  []app.Stream
	Pager pager
	Map   *stationMap
}

func (u *UI) list(c *gin.Context, size int, adjust func(*api.ListQuery)) (*listing, error) {
	l := &listing{Overview: u.app.Overview()}
	if err := api.ReadQuery(c, &l.Query); err != nil {
		return nil, err
	}
	l.Query.Limit = size
	adjust(&l.Query)
	found, err := u.app.Streams(c.Request.Context(), l.Query.Filter, l.Query.Page)
	if err != nil {
		return nil, err
	}
	l.Rows, l.Pager = found.Streams, pager{l.Query.Offset, size, found.Total}
	return l, nil
}

func (u *UI) home(c *gin.Context) error {
	l, err := u.list(c, 10, func(*api.ListQuery) {})
	if err != nil {
		return err
	}
	return render(c, "home", "home", "Add data", l)
}

func (u *UI) streams(c *gin.Context) error {
	l, err := u.list(c, pageSize, func(*api.ListQuery) {})
	if err != nil {
		return err
	}
	l.Map = plotStations(u.app.Stations())
	return render(c, "streams", "streams", "Streams", l)
}

func (u *UI) review(c *gin.Context) error {
	l, err := u.list(c, pageSize/2, func(q *api.ListQuery) { q.Sort = cmp.Or(q.Sort, "confidence") })
	if err != nil {
		return err
	}
	return render(c, "review", "review", "Review", l)
}

// stationMap is a plot of longitude and latitude.
type stationMap struct {
	*chart.Chart
	Points []stationPoint
	// Named says that there are few enough to print their names.
	Named bool
}

type stationPoint struct {
	X, Y float64
	app.Station
}

func plotStations(stations []app.Station) *stationMap {
	stations = slices.DeleteFunc(stations, func(s app.Station) bool { return s.Latitude == nil || s.Longitude == nil })
	if len(stations) == 0 {
		return nil
	}
	var east, north []float64
	for _, s := range stations {
		east, north = append(east, *s.Longitude), append(north, *s.Latitude)
	}
	m := &stationMap{Chart: chart.New("Stations by longitude and latitude", chart.Span(0.15, east), chart.Span(0.15, north)), Named: len(stations) <= 30}
	// Of many stations in one spot, one is drawn.
	taken := map[[2]float64]bool{}
	for i, s := range stations {
		p := stationPoint{m.X.At(east[i]), m.Y.At(north[i]), s}
		if spot := [2]float64{math.Round(p.X / 1.5), math.Round(p.Y / 4)}; m.Named || !taken[spot] {
			taken[spot], m.Points = true, append(m.Points, p)
		}
	}
	return m
}

func (u *UI) sparkline(c *gin.Context) error {
	readings, err := u.app.Readings(c.Request.Context(), api.PathParam(c, "stream"), app.Range{Points: 70})
	if err != nil {
		return err
	}
	s := toSeries("", "", readings)
	s.Gap, _ = chart.Gaps(s.X, 0)
	line := chart.OverTime("", chart.Span(0, s.X), s).Paths[0].Data
	// The page's link changes with the readings.
	c.Header("Cache-Control", "private, max-age=3600")
	c.Data(http.StatusOK, "image/svg+xml", fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1000 1000" preserveAspectRatio="none">`+
		`<path d="%s" fill="none" stroke="#1f9188" stroke-linecap="round" stroke-linejoin="round" vector-effect="non-scaling-stroke"/></svg>`, line))
	return nil
}

func toSeries(name, class string, readings []app.Reading) chart.Series {
	s := chart.Series{Name: name, Class: class}
	for _, r := range readings {
		s.X, s.Y = append(s.X, millis(r.Time)), append(s.Y, r.Value)
	}
	return s
}

func millis(t time.Time) float64 { return float64(t.UnixMilli()) }
