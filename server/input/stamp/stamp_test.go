package stamp

import (
	"testing"
	"time"

	"pgregory.net/rapid"
)

func instant(text, zone string, series *Sequence) (string, error) {
	resolver, err := NewResolver(zone, func(string) {})
	var s Stamp
	if err != nil || !s.Parse([]byte(text)) {
		return "unreadable", err
	}
	resolver.Order = DMY
	nanos, err := resolver.Instant(&s, series)
	return time.Unix(0, nanos).UTC().Format(time.RFC3339Nano), err
}

func TestSpellings(t *testing.T) {
	for want, texts := range map[string][]string{
		"2024-03-14T15:04:00Z": {
			"2024-03-14T15:04:00Z", "2024/03/14T15:04:00z", "2024-03-14 16:04+01", "2024-03-14 08:04:00 -0700 MST", "2024-03-14 20:34:00+05:30",
			"14.3.24 15:04", "14. 3. 2024 15.04.00", "14-Mar-2024 3:04 PM", "14MAR2024:15:04:00", "March 14th, 2024 at 3:04\u202fpm", "14 März 2024 15:04",
			"Thu, 14 Mar 2024 15:04:00 GMT", "Thu Mar 14 16:04:00 CET 2024", "Thu Mar 14 2024 16:04:00 GMT+0100 (Central European Standard Time)",
			"20240314T150400Z", "20240314 1504", "2024-03-14_15-04-00", "15:04 14/03/2024", "2024年3月14日 15:04", "2024-03-14 16:04 Europe/Paris",
		},
		"2024-03-14T15:04:05.25Z": {"2024-03-14 15:04:05,25", "2024-03-14T15:04:05.2500000000001Z", "2024-03-14 15:04:05:250"},
		"2024-03-01T00:00:00Z":    {"2024-03", "2024-02-29 24:00"},
		"unreadable":              {"1.2.3", "12 34 56", "192.168.1.10", "2024-03-14 10:61", "2024-03-14 ok", "10:00:00", "1013.25", "Marker 1 22", "-1-02-03"},
	} {
		for _, text := range texts {
			if got, err := instant(text, "", new(Sequence)); got != want || err != nil {
				t.Errorf("%q: got %s, %v; want %s", text, got, err, want)
			}
		}
	}
}

// Any regular series, written in local time, comes back the same across any clock change.
func TestLocalTimesComeBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		zone := rapid.SampledFrom([]string{"Europe/Berlin", "America/Sao_Paulo", "Australia/Lord_Howe", "America/St_Johns"}).Draw(t, "zone")
		location, _ := time.LoadLocation(zone)
		_, change := time.Unix(rapid.Int64Range(6e8, 1.5e9).Draw(t, "after"), 0).In(location).ZoneBounds()
		step := time.Duration(rapid.SampledFrom([]int{5, 15, 30, -10, -30}).Draw(t, "minutes")) * time.Minute
		var series Sequence
		for i := -30; i < 30; i++ {
			at := change.Add(time.Duration(i) * step)
			if got, err := instant(at.Format(time.DateTime), zone, &series); got != at.UTC().Format(time.RFC3339) || err != nil {
				t.Fatalf("%v: got %s, %v", at, got, err)
			}
		}
	})
}

func TestWallAgreesWithTheCalendar(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		y, m, d := rapid.IntRange(firstYear, lastYear).Draw(t, "y"), rapid.IntRange(1, 12).Draw(t, "m"), rapid.IntRange(26, 31).Draw(t, "d")
		want := time.Date(y, time.Month(m), d, 0, 0, 0, 0, time.UTC)
		if got, ok := (&Stamp{Date: [3]int{y, m, d}, Order: YMD}).Wall(Unknown); ok != (want.Day() == d) || ok && got != want.UnixNano() {
			t.Fatalf("got %d, %v", got, ok)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add("Thu, 14 Mar 2024 3:04:05.5 PM +01:00")
	f.Add("20240314150405")
	f.Fuzz(func(t *testing.T, text string) {
		var s Stamp
		for form := Julian; form <= Julian; form-- {
			s.ParseForm([]byte(text), form)
		}
		if want, err := time.Parse(time.RFC3339, text); err == nil && s.Parse([]byte(text)) {
			if wall, ok := s.Wall(Unknown); ok && wall-int64(s.Offset)*1e9 != want.UnixNano() {
				t.Errorf("got %+v, want %v", s, want)
			}
		}
	})
}
