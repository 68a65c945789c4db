package api

import (
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/sensegraph/sensegraph/server/app"
)

type metrics struct {
	registry *prometheus.Registry
	requests *prometheus.HistogramVec
}

func newMetrics(a *app.App) *metrics {
	m := &metrics{registry: prometheus.NewRegistry()}
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), storeCollector{a})
	m.requests = promauto.With(m.registry).NewHistogramVec(prometheus.HistogramOpts{
		Name: "sensegraph_http_request_seconds", Help: "Time taken to answer requests.", Buckets: prometheus.ExponentialBuckets(0.001, 4, 9),
	}, []string{"route", "status"})
	return m
}

func (s *Server) observe(c *gin.Context, route Route, status int, took time.Duration, err error) {
	s.metrics.requests.WithLabelValues(route.Method+" "+route.Path, strconv.Itoa(status)).Observe(took.Seconds())
	level := slog.LevelDebug
	if status >= http.StatusInternalServerError {
		level = slog.LevelError
	}
	// The query is left out, since it may hold a token.
	if ctx := c.Request.Context(); s.App.Log.Enabled(ctx, level) {
		s.App.Log.Log(ctx, level, "request", "method", c.Request.Method, "path", c.Request.URL.Path, "status", status, "took", took, "error", err)
	}
}

// storeCollector reads the store's figures when they are scraped.
type storeCollector struct{ app *app.App }

func (storeCollector) Describe(chan<- *prometheus.Desc) {}

func (s storeCollector) Collect(out chan<- prometheus.Metric) {
	send := func(kind prometheus.ValueType, name, help string, value float64, labels prometheus.Labels) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("sensegraph_"+name, help, nil, labels), kind, value)
	}
	status, err := s.app.Status()
	if err != nil {
		return
	}
	send(prometheus.GaugeValue, "streams", "Stored streams.", float64(status.Streams), nil)
	send(prometheus.GaugeValue, "streams_unsure", "Streams whose property is not known.", float64(status.Unsure), nil)
	send(prometheus.GaugeValue, "readings", "Stored readings that are not masked.", float64(status.Readings), nil)
	send(prometheus.CounterValue, "readings_added_total", "Readings that this process has stored.", float64(status.Added), nil)
	send(prometheus.GaugeValue, "quads", "Quads in the graph.", float64(status.Quads), nil)
	send(prometheus.GaugeValue, "jobs", "Enrichment jobs that are queued or running.", float64(status.Jobs), nil)
	for name, queue := range status.Analyzers {
		labels := prometheus.Labels{"analyzer": name}
		send(prometheus.GaugeValue, "analyzer_waiting", "Streams that wait for an analyzer.", float64(queue.Waiting), labels)
		send(prometheus.GaugeValue, "analyzer_failed", "Streams whose last analysis failed.", float64(queue.Failed), labels)
	}
}
