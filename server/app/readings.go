package app

import (
	"cmp"
	"context"

	"github.com/sensegraph/sensegraph/server/fault"
)

// MaxPoints is the most readings that one range read gives. Export has no such limit.
const MaxPoints = 100_000

// Range asks for part of a stream.
type Range struct {
	From   string `form:"from" doc:"First time to give"`
	To     string `form:"to" doc:"Last time to give; a date means to the end of that day"`
	Points int    `form:"points" doc:"Most readings to give (default 1000): past that, each interval gives its lowest and highest"`
}

// Readings returns a stream's unmasked readings in a range, thinned so that every peak stays.
func (a *App) Readings(ctx context.Context, ref string, r Range) ([]Reading, error) {
	st, err := a.Resolve(ref)
	if err != nil {
		return nil, err
	}
	from, to, err := ParseSpan(r.From, r.To)
	if err != nil {
		return nil, err
	}
	points := cmp.Or(r.Points, 1000)
	if points < 2 || points > MaxPoints {
		return nil, fault.Invalid.Errorf("points is %d, and must be from 2 to %d: export the stream to get every reading", points, MaxPoints)
	}
	times, values, err := a.Archive.Downsample(ctx, st.ID, from, to, points)
	return ToReadings(times, values), err
}

// ToReadings pairs times, in Unix nanoseconds, with values.
func ToReadings(times []int64, values []float64) []Reading {
	readings := make([]Reading, len(times))
	for i, t := range times {
		readings[i] = Reading{instant(t), values[i]}
	}
	return readings
}
