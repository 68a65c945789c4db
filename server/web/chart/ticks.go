package chart

import (
	"math"
	"strconv"
	"time"
)

// Tick is a label at a percentage along an axis.
type Tick struct {
	At    float64
	Label string
}

// Numbers puts about n ticks on round numbers.
func Numbers(s Scale, n int) (ticks []Tick) {
	rough := s.Max/float64(n) - s.Min/float64(n)
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, times := range []float64{1, 2, 5, 10} {
		if step*times >= rough*0.8 {
			step *= times
			break
		}
	}
	for i, first := 0, math.Ceil(s.Min/step); i <= 2*n && (first+float64(i))*step <= s.Max; i++ {
		v := (first + float64(i)) * step
		ticks = append(ticks, Tick{s.At(v), strconv.FormatFloat(v+0, 'g', 7, 64)})
	}
	return ticks
}

// Times puts up to eight ticks on round times in UTC, on a scale of Unix milliseconds.
func Times(s Scale) (ticks []Tick) {
	const most, day = 8, 24 * time.Hour
	from, to := time.UnixMilli(int64(s.Min)).UTC(), time.UnixMilli(int64(s.Max)).UTC()
	add := func(t time.Time, layout string) {
		if !t.Before(from) {
			ticks = append(ticks, Tick{s.At(float64(t.UnixMilli())), t.Format(layout)})
		}
	}
	for _, step := range []time.Duration{
		time.Second, 5 * time.Second, 15 * time.Second, time.Minute, 5 * time.Minute, 15 * time.Minute,
		time.Hour, 3 * time.Hour, 6 * time.Hour, 12 * time.Hour, day, 2 * day, 7 * day,
	} {
		if to.Sub(from) > most*step {
			continue
		}
		for t := from.Truncate(step); !t.After(to); t = t.Add(step) {
			switch {
			case t.Equal(t.Truncate(day)):
				add(t, "2 Jan")
			case step < time.Minute:
				add(t, "15:04:05")
			default:
				add(t, "15:04")
			}
		}
		return ticks
	}
	months := 1
	for _, months = range []int{1, 2, 3, 6, 12, 24, 60, 120, 600, 1200} {
		if (s.Max-s.Min)/1000 <= float64(most*months)*31*day.Seconds() {
			break
		}
	}
	layout := "Jan 2006"
	if months >= 12 {
		layout = "2006"
	}
	years := max(months/12, 1)
	for t := time.Date(from.Year()/years*years, 1, 1, 0, 0, 0, 0, time.UTC); !t.After(to); t = t.AddDate(0, months, 0) {
		add(t, layout)
	}
	return ticks
}

// Hours puts ticks on a scale of hours from zero, at fractions or multiples of a day.
func Hours(s Scale) (ticks []Tick) {
	step := 24 * math.Ceil(s.Max/24/8)
	if s.Max <= 36 {
		step = math.Ceil(s.Max / 8)
	}
	for hour := 0.0; hour <= s.Max; hour += step {
		ticks = append(ticks, Tick{s.At(hour), strconv.Itoa(int(hour))})
	}
	return ticks
}
