package api_test

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	influx2 "github.com/influxdata/influxdb-client-go/v2"
	influx1 "github.com/influxdata/influxdb1-client/v2"

	"github.com/sensegraph/sensegraph/server/api"
	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/feed"
	"github.com/sensegraph/sensegraph/server/servertest"
	"github.com/sensegraph/sensegraph/server/storage/pebbledb"
)

// exported is the store's readings in the long format, without the header.
func exported(t *testing.T, s *servertest.Server, query string) string {
	t.Helper()
	status, text := s.Do("GET", "/api/v1/readings?format=long&"+query, "")
	if status != http.StatusOK {
		t.Fatal(status, text)
	}
	_, rows, _ := strings.Cut(text, "\n")
	return rows
}

func TestInfluxClients(t *testing.T) {
	s := servertest.Start(t)
	at := time.Date(2024, 3, 14, 10, 0, 0, 123456789, time.UTC)
	write := func(config influx1.HTTPConfig, precision string, value any) error {
		config.Addr = s.URL
		client, err := influx1.NewHTTPClient(config)
		servertest.Must(t, err)
		defer client.Close()
		if _, version, err := client.Ping(0); err != nil || version == "" {
			return fmt.Errorf("ping: %q, %w", version, err)
		}
		if reply, err := client.Query(influx1.NewQuery("CREATE DATABASE home", "", "")); err != nil || reply.Error() != nil {
			t.Error(reply, err)
		}
		batch, _ := influx1.NewBatchPoints(influx1.BatchPointsConfig{Database: "home", Precision: precision, WriteConsistency: "all"})
		point, _ := influx1.NewPoint("air", map[string]string{"room": "big hall"}, map[string]any{"t": value, "note": "a, b"}, at)
		batch.AddPoint(point)
		return client.Write(batch)
	}
	known := influx1.HTTPConfig{Username: "anyone", Password: servertest.Token}
	servertest.Must(t, write(known, "h", 1.5))
	servertest.Must(t, write(known, "ms", int64(2)))
	known.WriteEncoding = influx1.GzipEncoding
	servertest.Must(t, write(known, "ns", true))
	if err := write(influx1.HTTPConfig{Username: "anyone", Password: "wrong"}, "s", 9.0); err == nil || !strings.Contains(err.Error(), "token") {
		t.Errorf("a wrong password gave %v", err)
	}

	client := influx2.NewClientWithOptions(s.URL+"/influx", servertest.Token, influx2.DefaultOptions().SetUseGZip(true).SetPrecision(time.Microsecond))
	defer client.Close()
	if up, err := client.Ping(t.Context()); !up {
		t.Error(err)
	}
	point := influx2.NewPoint("air", map[string]string{"room": "big hall"}, map[string]any{"t": uint(4)}, at)
	servertest.Must(t, client.WriteAPIBlocking("org", "bucket").WritePoint(t.Context(), point))

	want := ""
	for _, reading := range []string{"Z,1.5", ".123Z,2", ".123456Z,4", ".123456789Z,1"} {
		want += `"air,room=big hall",t,,2024-03-14T10:00:00` + reading + "\n"
	}
	if got := exported(t, s, ""); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestWriteReplies(t *testing.T) {
	s := servertest.Start(t)
	for _, c := range []struct {
		query, body, authorization string
		status                     int
		says                       string
	}{
		{"u=me&p=" + servertest.Token, "m v=1 1", "", 204, ""},
		{"", "m v=1 1", "Token me:" + servertest.Token, 204, ""},
		{"p=wrong", "m v=9 9", "", 401, "token"},
		{"", "", "Token " + servertest.Token, 204, ""},
		{"", `m note="text only" 1`, "Token " + servertest.Token, 204, ""},
		{"", "m v=2 2\nm v= 3", "Token " + servertest.Token, 400, "partial write: line 2"},
		{"", "m v=7 1", "Token " + servertest.Token, 400, "partial write: line 1"},
		{"replace=true", "m v=5 2", "Token " + servertest.Token, 204, ""},
		{"", "nonsense", "Token " + servertest.Token, 400, "unable to parse"},
	} {
		status, text := s.Do("POST", "/write?precision=s&"+c.query, c.body, "Authorization", c.authorization)
		if status != c.status || !strings.Contains(text, c.says) {
			t.Errorf("%q: got %d %s", c.body, status, text)
		}
	}
	if status, text := s.Do("POST", "/write?precision=days", "m v=1 1"); status != 400 || !strings.Contains(text, "precision") {
		t.Errorf("got %d %s", status, text)
	}
	if got := exported(t, s, ""); got != "m,v,,1970-01-01T00:00:01Z,1\nm,v,,1970-01-01T00:00:02Z,5\n" {
		t.Errorf("got\n%s", got)
	}
}

func TestJSONFeeds(t *testing.T) {
	s := servertest.Start(t)
	var stored app.Ingested
	s.JSON("POST", "/api/v1/readings?station=roof&timezone=Europe/Berlin", `{"time":"2024-03-14 11:00","temp":4.5}`, &stored)
	s.JSON("POST", "/api/v1/readings", `[{"station":"roof","time":1710414000,"temp":5},{"station":"roof","time":"never","temp":6}]`, &stored)
	if stored.Added != 1 || stored.Refused != 1 {
		t.Errorf("got %+v", stored)
	}
	if got := exported(t, s, "stream=roof/temp"); got != "roof,temp,,2024-03-14T10:00:00Z,4.5\nroof,temp,,2024-03-14T11:00:00Z,5\n" {
		t.Errorf("got\n%s", got)
	}
	before := time.Now()
	s.JSON("POST", "/api/v1/readings", `[{"bn":"urn:dev:7:","n":"battery","u":"V","t":-5,"v":3.3}]`, &stored)
	stream, _ := s.App.Archive.Stream(stored.Streams[0].ID)
	if at := time.Unix(0, stream.Last.Time).Add(5 * time.Second); at.Before(before) || at.After(time.Now()) || stream.Unit != "V" || !stream.Live {
		t.Errorf("got %+v", stream)
	}
	if status, text := s.Do("POST", "/api/v1/readings", `{"temp":1}`); status != 400 || !strings.Contains(text, "which station") {
		t.Errorf("readings from nowhere gave %d %s", status, text)
	}
}

// stalled is a body that says when it has been read to its end, and then waits.
type stalled struct{ reached, release chan struct{} }

func (s stalled) Read([]byte) (int, error) {
	close(s.reached)
	<-s.release
	return 0, io.EOF
}

func TestOverloadIsToldToRetry(t *testing.T) {
	s := servertest.Start(t)
	post := func(body io.Reader) *httptest.ResponseRecorder {
		reply := httptest.NewRecorder()
		s.ServeHTTP(reply, httptest.NewRequest("POST", "/write?p="+servertest.Token, body))
		return reply
	}
	// Two writes of the largest size, which have not ended yet, take all the room.
	padding := strings.Repeat("#"+strings.Repeat("-", 1022)+"\n", feed.MaxBody/1024)
	release, statuses := make(chan struct{}), make(chan int)
	for range 2 {
		end := stalled{make(chan struct{}), release}
		go func() { statuses <- post(io.MultiReader(strings.NewReader(padding), end)).Code }()
		<-end.reached
	}
	if reply := post(strings.NewReader("m v=1 1")); reply.Code != 429 || reply.Header().Get("Retry-After") == "" {
		t.Errorf("got %d %v", reply.Code, reply.Header())
	}
	close(release)
	if first, second, retry := <-statuses, <-statuses, post(strings.NewReader("m v=1 1")).Code; first != 204 || second != 204 || retry != 204 {
		t.Errorf("the admitted writes got %d and %d, and the retry %d", first, second, retry)
	}
}

// BenchmarkTenThousandStreams sends one reading at a time to streams that already hold some.
func BenchmarkTenThousandStreams(b *testing.B) {
	const streams = 10_000
	for _, held := range []int{1, 100, 2000} {
		b.Run(fmt.Sprint(held, " readings each"), func(b *testing.B) {
			engine, err := pebbledb.Open(b.TempDir())
			servertest.Must(b, err)
			a, err := app.Open(app.Config{Engine: engine})
			servertest.Must(b, err)
			defer a.Close()
			handler, err := api.New(api.Config{App: a, Token: servertest.Token})
			servertest.Must(b, err)
			write := func(from, count, perStream int) {
				var body []byte
				for i := from; i < from+count; i++ {
					for j := range perStream {
						step := i/streams*held + j
						body = fmt.Appendf(body, "m,device=%d v=%.1f %d\n", i%streams, 20+5*math.Sin(float64(i+step)/50), 1_700_000_000+60*step)
					}
				}
				reply := httptest.NewRecorder()
				if handler.ServeHTTP(reply, httptest.NewRequest("POST", "/write?precision=s&p="+servertest.Token, bytes.NewReader(body))); reply.Code != 204 {
					b.Error(reply.Code, reply.Body)
				}
			}
			for from := 0; from < streams; from += 100 {
				write(from, 100, held)
			}
			var sent atomic.Int64
			b.SetParallelism(16)
			b.ResetTimer()
			b.RunParallel(func(pb *testing.PB) {
				for pb.Next() {
					write(streams+int(sent.Add(1)), 1, 1)
				}
			})
			b.StopTimer()
		})
	}
}
