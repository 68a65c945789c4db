package servertest

import (
	"fmt"
	"math"
	"strings"
	"time"
)

// GaugeReadings is the length of a [Gauge]: 120 days of quarter hours.
const GaugeReadings = 120 * 96

// GaugeEnd is when a [Gauge]'s next reading would come.
func GaugeEnd() time.Time { return time.Date(2024, 5, 1, 0, 0, 0, 0, time.UTC) }

// Gauge is a CSV file with one column, level, whose value is a function of the days since its start.
func Gauge(value func(day float64) float64) string {
	var text strings.Builder
	text.WriteString("time,level\n")
	for i := range GaugeReadings {
		at := GaugeEnd().Add(time.Duration(i-GaugeReadings) * 15 * time.Minute)
		fmt.Fprintf(&text, "%s,%.3f\n", at.Format(time.RFC3339), value(float64(i)/96))
	}
	return text.String()
}

// Floods is a level that rises from 1 to about 2 every week or so, over six hours.
func Floods(day float64) float64 {
	x := 4 * math.Mod(day+4, 7.37)
	return 1 + x*x*math.Exp(2-2*x)*(1+0.02*math.Sin(day))
}
