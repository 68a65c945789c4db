package api_test

import (
	"strings"
	"testing"

	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/servertest"
)

const roofWeather = `time,a (°C),b (mm),c,wind_dir
2024-03-14T22:30:00Z,10,0.1,350,350
2024-03-14T23:30:00Z,20,0.2,10,20
2024-03-15T00:30:00Z,-9999,0.4,20,
`

func TestExportReadings(t *testing.T) {
	s := servertest.Start(t)
	s.Ingest("roof", roofWeather)
	_, err := s.App.Label(t.Context(), []app.Label{{Stream: "roof/b (mm)", Property: "thickness_of_rainfall_amount"}, {Stream: "roof/c", Property: "wind_from_direction"}})
	servertest.Must(t, err)
	const a, b = "stream=roof/a+(°C)", "stream=roof/b+(mm)"
	for query, want := range map[string]string{
		b + "&" + a + "&from=2024-03-14T23:00Z": "time,roof/b (mm) [mm],roof/a (°C) [°C]\n2024-03-14T23:30:00Z,0.2,20\n2024-03-15T00:30:00Z,0.4,\n",
		a + "&raw=true&from=2024-03-15":         "time,roof/a (°C) [°C]\n2024-03-15T00:30:00Z,-9999\n",
		"station=roof&every=day&unit=degF": "time,roof/a (°C) (daily mean) [degF],roof/b (mm) (daily sum) [mm],roof/c (daily circular),roof/wind_dir (daily circular)\n" +
			"2024-03-14T00:00:00Z,59,0.3,0,5\n2024-03-15T00:00:00Z,,0.4,20,\n",
		b + "&every=day&timezone=Europe/Berlin&from=2024-03-15": "time,roof/b (mm) (daily sum) [mm]\n2024-03-15T00:00:00+01:00,0.6\n",
		b + "&every=month&statistic=max&unit=cm":                "time,roof/b (mm) (monthly max) [cm]\n2024-03-01T00:00:00Z,0.04\n",
	} {
		if status, got := s.Do("GET", "/api/v1/readings?"+strings.ReplaceAll(query, "°", "%C2%B0"), ""); status != 200 || got != want {
			t.Errorf("%s: got %d\n%s", query, status, got)
		}
	}
	for query, want := range map[string]string{
		"unit=hPa": "converts to hPa", "unit=blips": "not known", "every=7h": "divides a day", "statistic=sum": "needs a period",
		"format=xls": "not csv", "timezone=Nowhere": "time zone", "station=cellar": "no stream matches",
	} {
		if status, got := s.Do("GET", "/api/v1/readings?"+query, ""); status/100 != 4 || !strings.Contains(got, want) {
			t.Errorf("%s: got %d %s", query, status, got)
		}
	}
}

func TestLongExportReadsBackTheSame(t *testing.T) {
	from, to := servertest.Start(t), servertest.Start(t)
	from.Ingest("roof", roofWeather)
	_, text := from.Do("GET", "/api/v1/readings?format=long", "")
	to.JSON("POST", "/api/v1/ingest?file=all.csv", text, new(app.Ingested))
	if got, want := exported(t, to, ""), exported(t, from, ""); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
