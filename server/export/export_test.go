package export

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
)

// every yields values a step apart, in batches of two.
func every(step time.Duration, start string, values ...float64) Readings {
	first, _ := time.Parse(time.RFC3339, start)
	return func(visit Visit) error {
		for i := 0; i < len(values); i += 2 {
			batch := values[i:min(i+2, len(values))]
			times := []int64{first.Add(step * time.Duration(i)).UnixNano(), first.Add(step * time.Duration(i+1)).UnixNano()}
			if err := visit(times[:len(batch)], batch); err != nil {
				return err
			}
		}
		return nil
	}
}

const noon = "2024-03-14T12:00:00Z"

func valuesOf(t *testing.T, r Readings) string {
	var all []float64
	if err := r(func(_ []int64, values []float64) error { all = append(all, values...); return nil }); err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint(all)
}

func TestStatistics(t *testing.T) {
	hourly, _ := ParsePeriod("hour", time.UTC)
	for _, c := range []struct {
		statistic Statistic
		values    []float64
		want      string
	}{
		{Mean, []float64{1, 2, 5}, "[1.5 5]"}, {Sum, []float64{0.1, 0.2, 0}, "[0.3 0]"}, {Min, []float64{2, 1, -5}, "[1 -5]"},
		{Max, []float64{-2, -1, 5}, "[-1 5]"}, {Count, []float64{0, 0, 0}, "[2 1]"},
		{Circular, []float64{350, 10, 340, 0, 90, 270, 360}, "[0 350 0]"},
		{Increase, []float64{10, 10.5, 10.4, 11, 0.2, 0.4}, "[0.5 0.5 0.4]"},
	} {
		if got := valuesOf(t, every(30*time.Minute, noon, c.values...).Summarize(hourly, c.statistic, 360)); got != c.want {
			t.Errorf("%s of %v: got %s, want %s", c.statistic, c.values, got, c.want)
		}
	}
}

func TestDaysFollowTheZonesClocks(t *testing.T) {
	berlin, _ := time.LoadLocation("Europe/Berlin")
	hours := every(time.Hour, "2023-10-27T22:00:00Z", make([]float64, 50)...)
	for period, want := range map[string]string{"day": "[24 25 1]", "month": "[50]", "12h": "[12 12 13 12 1]"} {
		p, _ := ParsePeriod(period, berlin)
		if got := valuesOf(t, hours.Summarize(p, Count, 0)); got != want {
			t.Errorf("%s: got %s, want %s", period, got, want)
		}
	}
}

func TestRunningTotal(t *testing.T) {
	var tips, total []float64
	for i, sum := 0, 0.0; i < 200; i++ {
		tips = append(tips, []float64{0, 0, 0.2, 0.2, 0.4, 0.2, 0}[i%7])
		sum += tips[i]
		total = append(total, sum)
	}
	for want, values := range map[bool][]float64{false: tips, true: total} {
		if got, err := every(time.Hour, noon, values...).RunningTotal(); got != want || err != nil {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	}
}

func TestTables(t *testing.T) {
	series := []Series{
		{Station: "=cmd", Column: `a;@b, "c"`, Unit: "m", Readings: every(time.Hour, noon, 1, -2.5, 1e-12)},
		{Station: "roof", Column: "-t", Note: "daily mean", Readings: every(90*time.Minute, noon, 4, 5)},
	}
	var wide, long strings.Builder
	if err := errors.Join(Wide(&wide, series, time.UTC), Long(&long, series[1:], time.FixedZone("", 3600))); err != nil {
		t.Fatal(err)
	}
	if want := `time,"'=cmd/a;'@b, ""c"" [m]",roof/-t (daily mean)
2024-03-14T12:00:00Z,1,4
2024-03-14T13:00:00Z,-2.5,
2024-03-14T13:30:00Z,,5
2024-03-14T14:00:00Z,1e-12,
`; wide.String() != want {
		t.Errorf("got\n%s", &wide)
	}
	if want := `station,variable,unit,time,value
roof,'-t (daily mean),,2024-03-14T13:00:00+01:00,4
roof,'-t (daily mean),,2024-03-14T14:30:00+01:00,5
`; long.String() != want {
		t.Errorf("got\n%s", &long)
	}
	failure := errors.New("damaged")
	series[1].Readings = func(Visit) error { return failure }
	if err := Wide(&wide, series, time.UTC); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
}
