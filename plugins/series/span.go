package series

import (
	"fmt"
	"time"
)

// Span writes a length of time as people do, in at most two units: "30 min", "5 h 30 min", "21 days".
func Span(nanoseconds int64) string {
	const day = 24 * time.Hour
	two := func(d, large, small time.Duration, largeName, smallName string) string {
		if d = d.Round(small); d%large == 0 {
			return fmt.Sprintf("%d %s", d/large, largeName)
		}
		return fmt.Sprintf("%d %s %d %s", d/large, largeName, d%large/small, smallName)
	}
	switch d := time.Duration(nanoseconds); {
	case d >= 2*day:
		return two(d, day, time.Hour, "days", "h")
	case d >= time.Hour:
		return two(d, time.Hour, time.Minute, "h", "min")
	case d >= time.Minute:
		return two(d, time.Minute, time.Second, "min", "s")
	default:
		return fmt.Sprintf("%.3g s", d.Seconds())
	}
}
