package mqtt_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sensegraph/sensegraph/server/archive"
	"github.com/sensegraph/sensegraph/server/input"
	"github.com/sensegraph/sensegraph/server/mqtt"
	"github.com/sensegraph/sensegraph/server/mqtt/mqtttest"
	"github.com/sensegraph/sensegraph/server/storage/pebbledb"
)

// site is a broker, an archive, and the log of the subscribers between them.
type site struct {
	*mqtttest.Broker
	t       *testing.T
	archive *archive.Archive
	config  mqtt.Config

	mu  sync.Mutex
	log strings.Builder
}

func newSite(t *testing.T, topics ...string) *site {
	t.Parallel()
	engine := pebbledb.Memory()
	store, err := archive.Open(t.Context(), engine, archive.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { store.Close(); engine.Close() })
	s := &site{Broker: mqtttest.Start(t), t: t, archive: store}
	s.config = mqtt.Config{Settings: mqtt.Settings{Broker: s.URL, Topics: topics}, Dir: t.TempDir(), Log: slog.New(slog.NewTextHandler(s, nil)), Store: s.store}
	return s
}

func (s *site) store(ctx context.Context, read func(input.Sink) (*input.Summary, error)) (int64, error) {
	staging := s.archive.Stage()
	defer staging.Close()
	summary, err := read(staging)
	if err == nil {
		_, err = s.archive.Commit(ctx, staging, summary, archive.Source{Live: true})
	}
	return 0, err
}

func (s *site) Write(text []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.Write(text)
}

func (s *site) logged() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.log.String()
}

func (s *site) await(happened func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("gave up with\n%s\nand the log\n%s", s.stored(), s.logged())
		}
	}
}

func (s *site) awaitLog(text string, times int) {
	s.t.Helper()
	s.await(func() bool { return strings.Count(s.logged(), text) >= times })
}

func (s *site) awaitStored(want ...string) {
	s.t.Helper()
	s.await(func() bool { return s.stored() == strings.Join(want, "\n") })
}

// run starts a subscriber, and returns what stops it.
func (s *site) run(config mqtt.Config) (stop func()) {
	subscriber, err := mqtt.New(config)
	if err != nil {
		s.t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(s.t.Context())
	var running sync.WaitGroup
	running.Go(func() { subscriber.Run(ctx) })
	stop = func() { cancel(); running.Wait() }
	s.t.Cleanup(stop)
	return stop
}

func (s *site) stored() string {
	var lines []string
	for _, stream := range s.archive.Streams() {
		var all []float64
		_ = s.archive.Read(s.t.Context(), stream.ID, math.MinInt64, math.MaxInt64, false, func(_ []int64, values []float64) error {
			all = append(all, values...)
			return nil
		})
		station, _ := s.archive.Station(stream.Station)
		lines = append(lines, fmt.Sprint(station.Name, " | ", stream.Name, " ", all))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func TestPayloads(t *testing.T) {
	s := newSite(t, "farm/{station}/{stream}", "home/#")
	device := s.Connect()
	device.Retain("home/attic/old", "1")
	device.Retain("home/cellar", `{"time":"2024-03-14T10:00:00Z","rh":80}`)
	s.run(s.config)
	s.awaitLog("subscribed", 1)
	for _, m := range [][2]string{
		{"home/status", "online"}, {"home/big", strings.Repeat("1", mqtt.MaxPayload+1)}, {"home/half", `[{"a":1},{"a"`},
		{"farm/barn/temp", "21.5"}, {"farm/barn/temp", "21.75\n"}, {"farm/barn/door", "ON"}, {"farm/barn/wind", `{"value":3,"gust":5}`},
		{"home/hall/lux", "120"}, {"home/a", `{"sensor":"dht","t":1.5}`}, {"home/b", `{"sensor":"dht","t":2.5}`},
		{"home/c", `[{"bn":"urn:dev:7:","n":"volts","v":3.3}]`}, {"home/d", "air,room=x co2=600"},
	} {
		device.Send(m[0], m[1])
	}
	s.awaitStored("air,room=x | co2 [600]", "barn | door [1]", "barn | temp [21.5 21.75]", "barn | wind [3]", "barn | wind.gust [5]",
		"home/a/dht | t [1.5]", "home/b/dht | t [2.5]", "home/cellar | rh [80]", "home/hall | lux [120]", "urn:dev:7 | volts [3.3]")
	for _, topic := range []string{"home/status", "home/big", "home/half"} {
		s.awaitLog("topic="+topic, 1)
	}
}

func TestWhatIsNotStoredIsSentAgain(t *testing.T) {
	s := newSite(t, "#")
	broken := s.config
	broken.Store = func(context.Context, func(input.Sink) (*input.Summary, error)) (int64, error) {
		return 0, errors.New("the disk is full")
	}
	stop := s.run(broken)
	s.awaitLog("subscribed", 1)
	device := s.Connect()
	device.Send("a/v", "1")
	s.awaitLog("the disk is full", 1)
	stop()
	want := []float64{1}
	for i := 2; i <= 100; i++ { // while nothing listens
		device.Send("a/v", fmt.Sprint(i))
		want = append(want, float64(i))
	}
	s.run(s.config)
	s.awaitStored(fmt.Sprint("a | v ", want))
}

func TestReconnectsOverTLS(t *testing.T) {
	s := newSite(t, "#")
	s.config.Broker, s.config.Cert, s.config.Key = s.TLSURL, s.Cert, s.Key
	stop := s.run(s.config)
	s.awaitLog("certificate", 1) // its authority is not known yet
	stop()
	s.config.CA = s.Cert
	s.run(s.config)
	s.awaitLog("subscribed", 1)
	s.Restart()
	s.awaitLog("subscribed", 2)
	s.Connect().Send("a/v", "7")
	s.awaitStored("a | v [7]")
}

func TestRequestsAreAnsweredAfterEarlierReadings(t *testing.T) {
	s := newSite(t, "#")
	s.config.Responders = map[string]mqtt.Responder{"echo": func(_ context.Context, rest string, payload []byte) []byte {
		return fmt.Appendf(nil, "%s %s %s", rest, payload, s.stored())
	}}
	s.run(s.config)
	s.awaitLog("subscribed", 1)
	device := s.Connect()
	replies := device.Receive("sensegraph/echo/reply/a/v")
	device.Send("a/v", "7")
	device.Send("sensegraph/echo/request/a/v", "8")
	if got := <-replies; got != "a/v 8 a | v [7]" {
		t.Errorf("got %q", got)
	}
}

func TestBadSettings(t *testing.T) {
	all := []string{"#"}
	for want, settings := range map[string]mqtt.Settings{
		"must be a URL":    {Broker: "localhost:1883", Topics: all},
		"cannot start":     {Broker: "http://localhost", Topics: all},
		"--mqtt-topic":     {Broker: "mqtt://localhost"},
		"does not use TLS": {Broker: "mqtt://localhost", Topics: all, CA: "ca.pem"},
		"--mqtt-ca":        {Broker: "mqtts://localhost", Topics: all, CA: "absent.pem"},
	} {
		if _, err := mqtt.New(mqtt.Config{Settings: settings, Dir: t.TempDir()}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
