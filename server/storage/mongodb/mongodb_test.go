package mongodb_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sensegraph/sensegraph/server/storage"
	"github.com/sensegraph/sensegraph/server/storage/mongodb"
	"github.com/sensegraph/sensegraph/server/storage/mongodb/mongotest"
	"github.com/sensegraph/sensegraph/server/storage/storagetest"
)

var must = storagetest.Must

func open(t *testing.T, uri string) storage.Engine {
	t.Helper()
	e, err := mongodb.Open(t.Context(), uri)
	must(t, err)
	t.Cleanup(func() { _ = e.Close() })
	return e
}

func conforms(t *testing.T, server *mongotest.Server) {
	storagetest.Run(t, func(t *testing.T) storage.Engine { return open(t, server.URI(rand.Text())) })
	t.Run("WatchSurvivesBreaks", func(t *testing.T) { watchSurvivesBreaks(t, server) })
}

func TestOnAShardedCluster(t *testing.T) {
	router, _ := mongotest.Sharded(t)
	conforms(t, router)
}

func TestOnAReplicaSet(t *testing.T) {
	server := mongotest.Single(t)
	conforms(t, server)
	t.Run("ANewerDatabaseIsRefused", func(t *testing.T) {
		_, err := server.Client.Database("newer").Collection("store").InsertOne(t.Context(), bson.M{"_id": "!format", "s": "!format", "format": 99})
		must(t, err)
		if _, err := mongodb.Open(t.Context(), server.URI("newer")); !errors.Is(err, storage.ErrNewer) {
			t.Errorf("got %v", err)
		}
	})
}

func TestAStandaloneServerIsRefused(t *testing.T) {
	if _, err := mongodb.Open(t.Context(), mongotest.Standalone(t).URI("")); err == nil || !strings.Contains(err.Error(), "--replSet") {
		t.Errorf("got %v", err)
	}
}

func watchSurvivesBreaks(t *testing.T, server *mongotest.Server) {
	ctx := t.Context()
	here, there := open(t, server.URI("watch")), open(t, server.URI("watch"))
	keys := make(chan string, 100)
	must(t, here.Watch(ctx, "t", func(key string) { keys <- key }))
	expect := func(want string) {
		t.Helper()
		select {
		case got := <-keys:
			if got != want {
				t.Fatalf("told of %q, want %q", got, want)
			}
		case <-time.After(time.Minute):
			t.Fatalf("never told of %q", want)
		}
	}
	breakStream := func(how bson.M) {
		how["failCommands"], how["appName"] = []string{"getMore"}, "sensegraph"
		server.Admin(t, bson.D{{Key: "configureFailPoint", Value: "failCommand"}, {Key: "mode", Value: bson.M{"times": 1}}, {Key: "data", Value: how}})
	}
	must(t, storagetest.Increment(ctx, here, "t", "own"))
	must(t, storagetest.Increment(ctx, there, "other", "table"))
	breakStream(bson.M{"closeConnection": true})
	for i := range 5 {
		key := fmt.Sprint("\x00\xff", i)
		must(t, storagetest.Increment(ctx, there, "t", key))
		expect(key)
		time.Sleep(100 * time.Millisecond)
	}
	const historyLost = 286
	breakStream(bson.M{"errorCode": historyLost})
	expect("")
	var b storage.Batch
	b.Delete("t", "own")
	must(t, there.Commit(ctx, &b))
	expect("own")
}
