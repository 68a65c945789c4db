// Package mongotest starts real MongoDB servers on loopback for tests. It needs mongod and mongos on PATH.
package mongotest

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sensegraph/sensegraph/internal/shareddata"
)

// Server is one mongod or mongos. It is killed when the test ends.
type Server struct {
	Address string
	// Client talks to this server alone.
	Client *mongo.Client
	cmd    *exec.Cmd
	log    string
}

// URI names a database on the server.
func (s *Server) URI(database string) string { return "mongodb://" + s.Address + "/" + database }

// Kill ends the server as a power cut would.
func (s *Server) Kill() {
	_ = s.cmd.Process.Kill()
	_ = s.cmd.Wait()
}

func start(t testing.TB, program string, args ...string) *Server {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		shareddata.Missing(t, program+" (conda-forge's mongodb)")
	}
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	s := &Server{Address: l.Addr().String(), log: filepath.Join(dir, "log")}
	_, port, _ := net.SplitHostPort(s.Address)
	args = append(args, "--bind_ip", "127.0.0.1", "--port", port, "--nounixsocket", "--logpath", s.log,
		"--setParameter", "diagnosticDataCollectionEnabled=false", "--setParameter", "enableTestCommands=1")
	if program == "mongod" {
		args = append(args, "--dbpath", dir, "--wiredTigerCacheSizeGB", "0.5", "--setParameter", "periodicNoopIntervalSecs=1")
	}
	s.cmd = exec.Command(program, args...)
	_ = l.Close()
	if err := s.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Kill)
	if s.Client, err = mongo.Connect(options.Client().ApplyURI(s.URI("")).SetDirect(true).SetServerSelectionTimeout(time.Second)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		gone, cancel := context.WithCancel(context.Background())
		cancel()
		_ = s.Client.Disconnect(gone)
	})
	return s
}

// Admin runs a command, again and again until the server takes it.
func (s *Server) Admin(t testing.TB, command any) {
	t.Helper()
	s.await(t, func() error { return s.Client.Database("admin").RunCommand(t.Context(), command).Err() })
}

func (s *Server) await(t testing.TB, try func() error) {
	t.Helper()
	for start := time.Now(); ; time.Sleep(100 * time.Millisecond) {
		err := try()
		if err == nil {
			return
		}
		if time.Since(start) > 3*time.Minute {
			log, _ := os.ReadFile(s.log)
			t.Fatalf("%s: %v\n%s", s.Address, err, log[max(0, len(log)-4000):])
		}
	}
}

// Standalone starts a mongod that belongs to no replica set.
func Standalone(t testing.TB) *Server {
	s := start(t, "mongod")
	s.Admin(t, bson.M{"ping": 1})
	return s
}

// Set is a replica set.
type Set struct {
	Name    string
	Members []*Server
}

func startSet(t testing.TB, name string, members int, args ...string) *Set {
	set := &Set{Name: name}
	for range members {
		set.Members = append(set.Members, start(t, "mongod", append([]string{"--replSet", name, "--oplogSize", "256"}, args...)...))
	}
	return set
}

func (s *Set) initiate(t testing.TB) {
	var members []bson.M
	for i, m := range s.Members {
		members = append(members, bson.M{"_id": i, "host": m.Address})
	}
	settings := bson.M{"electionTimeoutMillis": 4000, "heartbeatIntervalMillis": 500}
	s.Members[0].Admin(t, bson.M{"replSetInitiate": bson.M{"_id": s.Name, "members": members, "settings": settings}})
}

// Primary waits for the set to have one.
func (s *Set) Primary(t testing.TB) (primary *Server) {
	t.Helper()
	s.Members[0].await(t, func() error {
		for _, primary = range s.Members {
			var hello struct {
				Writable bool `bson:"isWritablePrimary"`
			}
			if primary.Client.Database("admin").RunCommand(t.Context(), bson.M{"hello": 1}).Decode(&hello) == nil && hello.Writable {
				return nil
			}
		}
		return fmt.Errorf("replica set %s has no primary", s.Name)
	})
	return primary
}

func (s *Set) seeds() string {
	var hosts []string
	for _, m := range s.Members {
		hosts = append(hosts, m.Address)
	}
	return s.Name + "/" + strings.Join(hosts, ",")
}

// Single starts a replica set of one member.
func Single(t testing.TB) *Server {
	set := startSet(t, "single", 1)
	set.initiate(t)
	return set.Primary(t)
}

// Sharded starts a mongos over two shards. The first has three members, and so survives the loss of one.
// That takes a while, so the test is skipped unless $SENSEGRAPH_TEST_CLUSTER is set.
func Sharded(t testing.TB) (router *Server, shards []*Set) {
	if os.Getenv("SENSEGRAPH_TEST_CLUSTER") == "" {
		t.Skip("set SENSEGRAPH_TEST_CLUSTER=1 to run the tests on a sharded cluster")
	}
	config := startSet(t, "config", 1, "--configsvr")
	shards = []*Set{startSet(t, "first", 3, "--shardsvr"), startSet(t, "second", 1, "--shardsvr")}
	config.initiate(t)
	for _, shard := range shards {
		shard.initiate(t)
	}
	config.Primary(t)
	router = start(t, "mongos", "--configdb", config.seeds())
	for _, shard := range shards {
		shard.Primary(t)
		router.Admin(t, bson.M{"addShard": shard.seeds()})
	}
	return router, shards
}
