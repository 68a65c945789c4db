package app

import (
	"math"
	"strings"
	"time"

	"github.com/sensegraph/sensegraph/server/fault"
)

// ParseSpan reads the two ends of a period as Unix nanoseconds, both included. An empty end is open,
// a time with no zone is UTC, and a date alone means the whole of that day.
func ParseSpan(fromText, toText string) (from, to int64, err error) {
	from, to = math.MinInt64, math.MaxInt64
	if fromText != "" {
		if from, _, err = parseTime(fromText); err != nil {
			return 0, 0, err
		}
	}
	if toText != "" {
		if _, to, err = parseTime(toText); err != nil {
			return 0, 0, err
		}
	}
	if from > to {
		return 0, 0, fault.Invalid.Errorf("the period ends (%s) before it starts (%s)", toText, fromText)
	}
	return from, to, nil
}

// parseTime returns the first and last nanosecond that text can mean.
func parseTime(text string) (first, last int64, err error) {
	spelled := strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		t, err := time.Parse(layout, spelled)
		if err != nil {
			continue
		}
		if t.Year() < 1678 || t.Year() > 2261 {
			return 0, 0, fault.Invalid.Errorf("%q is outside the years 1678 to 2261", text)
		}
		if layout == time.DateOnly {
			return t.UnixNano(), t.AddDate(0, 0, 1).UnixNano() - 1, nil
		}
		return t.UnixNano(), t.UnixNano(), nil
	}
	return 0, 0, fault.Invalid.Errorf("%q is not a time such as 2024-03-01 or 2024-03-01T12:00:00Z", text)
}
