package export

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"
)

// Statistic is a way to make one value of a period's readings.
type Statistic string

// The statistics. Circular is the mean of directions, and Increase what a running total gained.
const (
	Mean     Statistic = "mean"
	Sum      Statistic = "sum"
	Min      Statistic = "min"
	Max      Statistic = "max"
	Count    Statistic = "count"
	Circular Statistic = "circular"
	Increase Statistic = "increase"
)

// ParseStatistic reads a statistic's name.
func ParseStatistic(name string) (Statistic, error) {
	switch s := Statistic(strings.ToLower(name)); s {
	case Mean, Sum, Min, Max, Count, Circular, Increase:
		return s, nil
	}
	return "", fmt.Errorf("statistic %q is not mean, sum, min, max, count, circular or increase", name)
}

const day = 24 * time.Hour

// Period is a length of time that divides a day, or a calendar month, on the clocks of a zone.
type Period struct {
	Name string
	step time.Duration // 0 for a month
	zone *time.Location
}

// ParsePeriod reads hour, day, month, or a duration such as 10m.
func ParsePeriod(text string, zone *time.Location) (Period, error) {
	switch text = strings.ToLower(text); text {
	case "hour", "hourly", "1h":
		return Period{"hourly", time.Hour, zone}, nil
	case "day", "daily", "1d", "24h":
		return Period{"daily", day, zone}, nil
	case "month", "monthly":
		return Period{"monthly", 0, zone}, nil
	}
	step, err := time.ParseDuration(text)
	if err != nil || step < time.Second || day%step != 0 {
		return Period{}, fmt.Errorf("period %q is not hour, day, month, or a length that divides a day, such as 10m", text)
	}
	return Period{text, step, zone}, nil
}

// start finds the start of the period that holds an instant.
func (p Period) start(nanos int64) int64 {
	at := time.Unix(0, nanos).In(p.zone)
	year, month, date := at.Date()
	hour, minute, second := at.Clock()
	clock := time.Duration(hour*3600+minute*60+second)*time.Second + time.Duration(at.Nanosecond())
	switch {
	case p.step == 0:
		date, clock = 1, 0
	case p.step <= time.Hour: // each of a repeated hour's two runs is a period of its own
		return nanos - int64(clock%p.step)
	default:
		clock -= clock % p.step
	}
	return time.Date(year, month, date, 0, 0, int(clock/time.Second), 0, p.zone).UnixNano()
}

// Summarize gives one value for each period that has readings, timed at the period's start.
// turn is a full circle in the readings' unit.
func (r Readings) Summarize(period Period, statistic Statistic, turn float64) Readings {
	return func(visit Visit) error {
		s := summary{statistic: statistic, turn: turn, previous: math.NaN()}
		var starts []int64
		var results []float64
		var current int64
		closePeriod := func() {
			if value, ok := s.take(); ok {
				starts, results = append(starts, current), append(results, value)
			}
		}
		flush := func() (err error) {
			if len(starts) > 0 {
				err = visit(starts, results)
			}
			starts, results = starts[:0], results[:0]
			return err
		}
		err := r(func(times []int64, values []float64) error {
			for i, t := range times {
				if start := period.start(t); start > current || s.count == 0 {
					closePeriod()
					current = start
				}
				s.add(values[i])
			}
			return flush()
		})
		if err != nil {
			return err
		}
		closePeriod()
		return flush()
	}
}

// summary gathers one period's readings.
type summary struct {
	statistic      Statistic
	turn, previous float64
	count          int
	x, y           float64
}

func (s *summary) add(value float64) {
	switch s.count++; s.statistic {
	case Min:
		if s.count == 1 || value < s.x {
			s.x = value
		}
	case Max:
		if s.count == 1 || value > s.x {
			s.x = value
		}
	case Circular:
		sin, cos := math.Sincos(value / s.turn * 2 * math.Pi)
		s.x, s.y = s.x+cos, s.y+sin
	case Increase:
		// A fall to less than half is a reset, from which the total has started again. A smaller one is jitter.
		if value < s.previous/2 {
			s.previous = 0
		}
		if value > s.previous {
			s.x += value - s.previous
		}
		if !(value < s.previous) {
			s.previous = value
		}
	default:
		s.x += value
	}
}

// take ends the period. Directions that cancel out have no mean.
func (s *summary) take() (value float64, ok bool) {
	value, ok = s.x, s.count > 0
	switch s.statistic {
	case Mean:
		value = tidy(s.x / float64(s.count))
	case Sum, Increase:
		value = tidy(s.x)
	case Count:
		value = float64(s.count)
	case Circular:
		share := math.Round(math.Atan2(s.y, s.x)/(2*math.Pi)*s.turn*1e9) / 1e9
		value, ok = tidy(math.Mod(share+s.turn, s.turn)), ok && math.Hypot(s.x, s.y) > 1e-9*float64(s.count)
	}
	s.count, s.x, s.y = 0, 0, 0
	return value, ok && !math.IsInf(value, 0)
}

// RunningTotal reports whether an amount such as rain is logged as a total that keeps growing. Amounts for each
// interval fall back about as often as they rise; a total falls only when it is reset.
func (r Readings) RunningTotal() (bool, error) {
	const enough = 10_000
	errEnough := errors.New("enough")
	wet, falls, previous := 0, 0, 0.0
	err := r(func(_ []int64, values []float64) error {
		for _, value := range values {
			if previous > 0 {
				if wet++; value < previous {
					falls++
				}
			}
			previous = value
		}
		if wet > enough {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return wet >= 24 && falls*10 < wet, err
}
