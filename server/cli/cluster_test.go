package cli

import (
	"bytes"
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/servertest"
	"github.com/sensegraph/sensegraph/server/storage/mongodb/mongotest"
)

func sortedGraph(t *testing.T, node *process) string {
	status, graph := servertest.NewClient(t, node.URL).Do("GET", "/api/v1/export?format=nquads", "")
	if status != http.StatusOK {
		t.Fatal(graph)
	}
	return strings.Join(slices.Sorted(strings.Lines(graph)), "")
}

// clusterLoad sends numbered batches to whichever nodes it is given, and never sends one again.
// Batch n is a day of readings for two streams of one station or, if n is a multiple of 5, two triples.
type clusterLoad struct {
	nodes atomic.Pointer[[]*process]
	next  atomic.Int64
	stop  atomic.Bool
	done  sync.WaitGroup

	mu           sync.Mutex
	acknowledged []int64
}

const clusterStations, readingsPerDay = 6, 24

func (l *clusterLoad) send(t *testing.T) {
	n, nodes := l.next.Add(1), *l.nodes.Load()
	path, body := "/write?precision=h", ""
	for hour := n / clusterStations * readingsPerDay; hour < (n/clusterStations+1)*readingsPerDay; hour++ {
		body += fmt.Sprintf("m,station=s%d a=%.1f,b=%d %d\n", n%clusterStations, 10+5*math.Sin(float64(hour)*math.Pi/12), n, 400000+hour)
	}
	if n%5 == 0 {
		path, body = "/api/v1/import?file=batch.nt", fmt.Sprintf("<urn:batch:%d> <urn:p> \"first\" .\n<urn:batch:%[1]d> <urn:p> \"second\" .\n", n)
	}
	// Each station's batches go to each node in turn.
	node := servertest.NewClient(t, nodes[int(n/clusterStations)%len(nodes)].URL)
	if status, _, err := node.Try("POST", path, body); err == nil && status < http.StatusMultipleChoices {
		l.mu.Lock()
		l.acknowledged = append(l.acknowledged, n)
		l.mu.Unlock()
	}
	time.Sleep(50 * time.Millisecond)
}

func (l *clusterLoad) count() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.acknowledged)
}

// keepGoing waits until more batches have been acknowledged.
func (l *clusterLoad) keepGoing(t *testing.T, when string) {
	start, goal := time.Now(), l.count()+30
	servertest.Eventually(t, "writes "+when, func() bool { return l.count() >= goal })
	t.Logf("30 writes %s took %v", when, time.Since(start).Round(time.Millisecond))
}

// check finds every acknowledged batch on a node, and no batch in part.
func (l *clusterLoad) check(t *testing.T, node *process) {
	graph := sortedGraph(t, node)
	found, points := map[int64]int{}, map[string]int64{}
	for _, s := range runJSON[app.Stream](t, "streams", "list", "--server", node.URL) {
		if points[s.Station] = s.Points - points[s.Station]; !strings.HasSuffix(s.Column, "b") {
			continue
		}
		rows := strings.Split(strings.TrimSpace(run(t, "streams", "export", s.ID, "--server", node.URL)), "\n")[1:]
		for _, row := range rows {
			var n int64
			_, err := fmt.Sscan(row[strings.LastIndex(row, ",")+1:], &n)
			servertest.Must(t, err)
			found[n]++
		}
		if int64(len(rows)) != s.Points {
			t.Errorf("%s has %d readings but counts %d", s.Name(), len(rows), s.Points)
		}
	}
	for station, difference := range points {
		if difference != 0 {
			t.Errorf("the streams of %s differ by %d readings", station, difference)
		}
	}
	for n := int64(1); n <= l.next.Load(); n++ {
		got, whole := found[n], readingsPerDay
		if n%5 == 0 {
			got, whole = strings.Count(graph, fmt.Sprintf("<urn:batch:%d> ", n)), 2
		}
		if acknowledged := slices.Contains(l.acknowledged, n); got != whole && (got > 0 || acknowledged) {
			t.Errorf("batch %d (acknowledged: %v) has %d of its %d parts", n, acknowledged, got, whole)
		}
	}
}

// settledView is all that a node says of its streams and graph, or "" while it has analysis to do.
func settledView(t *testing.T, node *process) string {
	var status app.Status
	servertest.NewClient(t, node.URL).JSON("GET", "/api/v1/status", "", &status)
	streams := run(t, "streams", "list", "--json", "--server", node.URL)
	if status.Jobs > 0 || strings.Contains(streams, `"pending":true`) {
		time.Sleep(500 * time.Millisecond)
		return ""
	}
	return streams + sortedGraph(t, node)
}

func TestNodesOnAShardedClusterSurviveKills(t *testing.T) {
	router, shards := mongotest.Sharded(t)
	uri := router.URI("sensegraph")
	start := func() *process { return startServer(t, "serve", "--store", uri, "--data", t.TempDir()) }
	first, second := start(), start()
	var load clusterLoad
	load.nodes.Store(&[]*process{first, second})
	finish := func() { load.stop.Store(true); load.done.Wait() }
	defer finish()
	for range 3 {
		load.done.Go(func() {
			for !load.stop.Load() {
				load.send(t)
			}
		})
	}
	load.keepGoing(t, "on two nodes")
	servertest.Must(t, first.Process.Kill())
	load.keepGoing(t, "after a node died")
	third := start()
	load.nodes.Store(&[]*process{second, third})
	load.keepGoing(t, "after a node joined")
	shards[0].Primary(t).Kill()
	load.keepGoing(t, "after a primary died")
	finish()
	t.Logf("%d of %d batches were acknowledged", load.count(), load.next.Load())

	// No stream is left pending, so the dead node's share of the analysis was taken over.
	servertest.Eventually(t, "the nodes to finish analysis and agree", func() bool {
		view := settledView(t, second)
		return view != "" && view == settledView(t, third)
	})
	load.check(t, second)
	load.check(t, third)
	for _, shard := range shards {
		chunks := bson.M{"_id": bson.M{"$regex": "^chunks/"}}
		if n, err := shard.Primary(t).Client.Database("sensegraph").Collection("store").CountDocuments(t.Context(), chunks); err != nil || n == 0 {
			t.Errorf("shard %s holds %d chunks of readings (%v)", shard.Name, n, err)
		}
	}
}

func TestNodesOnAReplicaSetSeeEachOthersWrites(t *testing.T) {
	uri := mongotest.Single(t).URI("sensegraph")
	node := startServer(t, "serve", "--store", uri, "--data", t.TempDir())
	other := []string{"--store", uri, "--data", t.TempDir()}
	listed := func() []app.Stream { return runJSON[app.Stream](t, "streams", "list", "--server", node.URL) }

	run(t, append(other, "ingest", tempFile(t, "roof.csv", "time,t\n2024-01-01T00:00:00Z,1.5\n2024-01-01T01:00:00Z,2.5\n"))...)
	servertest.Eventually(t, "the stream on the other node", func() bool { return len(listed()) == 1 && listed()[0].Points == 2 })
	run(t, "streams", "tag", "roof/t", "shared", "--server", node.URL)
	if got := runJSON[app.Stream](t, append(other, "streams", "list")...); len(got) != 1 || !slices.Equal(got[0].Tags, []string{"shared"}) {
		t.Errorf("%+v", got)
	}
	run(t, append(other, "streams", "delete", "roof/t")...)
	servertest.Eventually(t, "the stream to go", func() bool { return len(listed()) == 0 })
}

func TestABackupMovesAStoreBetweenEngines(t *testing.T) {
	stores := [][]string{{"--data", t.TempDir()}, {"--store", mongotest.Single(t).URI("moved"), "--data", t.TempDir()}, {"--data", t.TempDir()}}
	run(t, append(stores[0], "ingest", tempFile(t, "roof.csv", "time,t\n2024-01-01T00:00:00Z,1.5\n2024-01-01T01:00:00Z,2.5\n"))...)
	run(t, append(stores[0], "streams", "label", "roof/t", "air_temperature")...)
	file := filepath.Join(t.TempDir(), "backup")
	var first []byte
	for i, store := range stores {
		if i > 0 {
			run(t, append(store, "restore", file)...)
		}
		run(t, append(store, "backup", file)...)
		data, err := os.ReadFile(file)
		servertest.Must(t, err)
		if i == 0 {
			first = data
		}
		streams := runJSON[app.Stream](t, append(store, "streams", "list")...)
		if !bytes.Equal(data, first) || len(streams) != 1 || streams[0].Points != 2 || !streams[0].Labelled {
			t.Errorf("%v: a backup of %d bytes, not %d, with %+v", store, len(data), len(first), streams)
		}
	}
}
