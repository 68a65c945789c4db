package api_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sensegraph/sensegraph/plugins/sampling"
	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/servertest"
)

// gauge is a device that samples when it is told to.
type gauge struct {
	*servertest.Server
	path string
	last sampling.Schedule
}

func newGauge(s *servertest.Server, name string) *gauge {
	return &gauge{s, "/api/v1/streams/" + url.PathEscape(name) + "/next", sampling.Schedule{Next: servertest.GaugeEnd()}}
}

func (g *gauge) sampleAt(at time.Time, value float64) sampling.Schedule {
	g.last = sampling.Schedule{}
	g.JSON("POST", g.path, fmt.Sprintf(`{"time":%q,"value":%v}`, at.Format(time.RFC3339), value), &g.last)
	return g.last
}

// settle samples a calm level until the sleep has stopped growing.
func (g *gauge) settle() {
	for range 8 {
		g.sampleAt(g.last.Next, 1)
	}
}

func TestARiseUpstreamWakesADevice(t *testing.T) {
	s := servertest.Start(t)
	s.Ingest("weir", servertest.Gauge(servertest.Floods))
	// This station is known only by its file's path.
	s.JSON("POST", "/api/v1/ingest?file=town.csv&path=/loggers/town.csv", servertest.Gauge(func(day float64) float64 { return servertest.Floods(day - 0.2) }), new(any))
	s.JSON("POST", "/api/v1/upstream", `{"streams":["town/level"],"add":["weir/level"]}`, new(any))
	weir, town := newGauge(s, "weir/level"), newGauge(s, "town/level")
	town.settle()
	calm := town.last
	if !calm.Slow || calm.SleepSeconds < 3600 {
		t.Fatalf("a calm gauge is told %+v", calm)
	}
	if st, err := s.App.Resolve("town/level"); err != nil || st.Points != servertest.GaugeReadings+8 {
		t.Fatalf("the samples were not stored with the file's readings: %+v, %v", st, err)
	}
	alarm := calm.Next.Add(-30 * time.Minute)
	if got := weir.sampleAt(alarm.Add(-15*time.Minute), 1); len(got.Wake) > 0 {
		t.Errorf("a calm level woke %+v", got.Wake)
	}
	if got := weir.sampleAt(alarm, 1.5); got.SleepSeconds != 900 || len(got.Wake) != 1 || got.Wake[0].Stream != calm.Stream {
		t.Errorf("a rise is answered %+v", got)
	}
	var woken sampling.Schedule
	if s.JSON("GET", town.path, "", &woken); !woken.Next.Equal(alarm) {
		t.Errorf("the gauge downstream is due at %v, want %v", woken.Next, alarm)
	}
	if got := town.sampleAt(alarm, 1); got.SleepSeconds > calm.SleepSeconds/3 {
		t.Errorf("on watch it sleeps %v s, and %v s when calm", got.SleepSeconds, calm.SleepSeconds)
	}

	s.JSON("POST", "/api/v1/delete", `{"streams":["weir/level"]}`, new(any))
	if got := weir.sampleAt(alarm.Add(time.Hour), 1); got.Slow {
		t.Errorf("a new stream inherited %+v", got)
	}
}

func TestBadSamplesAreRefusedAndStoreNothing(t *testing.T) {
	s := servertest.Start(t)
	const path = "/api/v1/streams/new%2Flevel/next"
	for body, want := range map[string]string{
		`{}`: "needs a number", `{"value":1e99}`: "needs a number", `{"value":1,"time":"2200-01-01"}`: "in the future",
		`{"value":1,"time":"noon"}`: "not a time", `{"value":1,"step":"fast"}`: "positive duration",
	} {
		if status, reply := s.Do("POST", path, body); status != http.StatusBadRequest || !strings.Contains(reply, want) {
			t.Errorf("%s: %d %s", body, status, reply)
		}
	}
	if status, _ := s.Do("GET", path, ""); status != http.StatusNotFound {
		t.Errorf("a refused sample left a stream: %d", status)
	}
	var got sampling.Schedule
	if s.JSON("POST", path, `{"value":1,"step":"5m"}`, &got); got.Slow || got.SleepSeconds != 300 || !strings.Contains(got.Advice, "21 days") {
		t.Errorf("a new device is told %+v", got)
	}
}

func TestLabelsAndTagsAreOfferedToStreamsThatBehaveAlike(t *testing.T) {
	s, random := servertest.Start(t), rand.New(rand.NewPCG(1, 1))
	room := func(day float64) float64 { return 20 + 2*math.Sin(2*math.Pi*day) + random.Float64()/5 }
	s.Ingest("office", servertest.Gauge(room))
	s.Ingest("abroad", servertest.Gauge(func(day float64) float64 { return room(day+0.4) + 1 }))
	s.Ingest("weir", servertest.Gauge(servertest.Floods))
	s.Settle()
	s.JSON("POST", "/api/v1/tags", `{"streams":["office/level"],"add":["indoor"]}`, new(any))
	s.JSON("POST", "/api/v1/labels", `{"labels":[{"stream":"office/level","property":"air_temperature"}]}`, new(any))
	s.Settle()
	for name, want := range map[string][]string{"abroad/level": {"air_temperature", "indoor"}, "weir/level": nil} {
		var detail app.Detail
		s.JSON("GET", "/api/v1/streams/"+url.PathEscape(name), "", &detail)
		var got []string
		for _, offer := range detail.Offers {
			got = append(got, offer.Label+offer.Tag)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s is offered %v, want %v", name, got, want)
		}
	}
}
