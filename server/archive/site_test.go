package archive

import (
	"testing"

	"github.com/sensegraph/sensegraph/server/input"
)

func TestOneIDFarApartIsTwoStations(t *testing.T) {
	a := openEmpty(t)
	stationOf := func(latitude, longitude float64, columns ...col) string {
		t.Helper()
		report, err := tryStore(t, a, Source{File: "f.csv"}, []input.Station{{ID: "1", Latitude: &latitude, Longitude: &longitude}}, columns...)
		must(t, err)
		if report.Conflicting > 0 {
			t.Fatalf("%d readings were lost to another station's", report.Conflicting)
		}
		return report.Streams[0].Station
	}
	first := stationOf(52.5, 179.99, named("t", walk(1, 0, 50)))
	far := stationOf(40.7, -74, named("t", walk(2, 0, 50)))
	if far == first {
		t.Error("stations an ocean apart were joined")
	}
	if stationOf(40.7, -74, named("t", walk(2, 50, 99))) != far {
		t.Error("the second station's next file did not join it")
	}
	if stationOf(52.51, -179.99, named("t", walk(1, 50, 99))) != first {
		t.Error("a resurveyed position made a new station")
	}
	if stationOf(10, 10, col{input.Column{Name: "lat", Position: true}, walk(3, 0, 50)}) != first {
		t.Error("a moving station was split")
	}
}
