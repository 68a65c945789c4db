// Package mongodb is the storage engine of a cluster: any number of equal nodes on one MongoDB replica set or
// sharded cluster, which does the replication, sharding and failover.
package mongodb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"
	"go.mongodb.org/mongo-driver/v2/mongo/readpref"
	"go.mongodb.org/mongo-driver/v2/mongo/writeconcern"
	"go.mongodb.org/mongo-driver/v2/x/mongo/driver/connstring"

	"github.com/sensegraph/sensegraph/server/storage"
)

const (
	defaultDatabase = "sensegraph"
	collection      = "store"
	// formatID sorts before every table.
	formatID = "!format"
	// patience is how long a call waits for the cluster to elect a primary or come back.
	patience = 2 * time.Minute
)

type engine struct {
	reader
	client  *mongo.Client
	docs    *mongo.Collection
	sharded bool
	// node marks the documents that this engine writes, so that it can leave them out of Watch.
	node atomic.Int64

	life context.Context
	stop context.CancelFunc

	mu        sync.Mutex
	watchers  []*watcher
	following bool
}

// Open connects to the database that uri names, or to "sensegraph", and prepares it if it is new.
// Reads and writes always use the primary and majority concerns, whatever uri asks for.
func Open(ctx context.Context, uri string) (storage.Engine, error) {
	parsed, err := connstring.ParseAndValidate(uri)
	if err != nil {
		return nil, fmt.Errorf("the MongoDB address is not valid: %w", err)
	}
	client, err := mongo.Connect(options.Client().SetAppName("sensegraph").ApplyURI(uri).
		SetReadPreference(readpref.Primary()).SetReadConcern(readconcern.Majority()).SetWriteConcern(writeconcern.Majority()))
	if err != nil {
		return nil, fmt.Errorf("connect to MongoDB: %w", err)
	}
	e := &engine{client: client, docs: client.Database(cmp.Or(parsed.Database, defaultDatabase)).Collection(collection)}
	e.reader = reader{e, bson.M{"level": "majority"}}
	e.life, e.stop = context.WithCancel(context.Background())
	e.node.Store(rand.Int64())
	if err := e.prepare(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("open MongoDB at %v: %w", parsed.Hosts, err), e.Close())
	}
	return e, nil
}

func (e *engine) prepare(ctx context.Context) error {
	admin, db := e.client.Database("admin"), e.docs.Database()
	var hello struct {
		SetName string `bson:"setName"`
		Msg     string `bson:"msg"`
	}
	if err := admin.RunCommand(ctx, bson.M{"hello": 1}).Decode(&hello); err != nil {
		return err
	}
	e.sharded = hello.Msg == "isdbgrid"
	if !e.sharded && hello.SetName == "" {
		return errors.New("it is a standalone server, which has no transactions: start mongod with --replSet and run rs.initiate()")
	}
	var stored struct{ Format int }
	key := bson.M{"_id": formatID, "s": formatID}
	err := e.docs.FindOne(ctx, key).Decode(&stored)
	if !errors.Is(err, mongo.ErrNoDocuments) {
		return cmp.Or(err, storage.CheckFormat("database "+db.Name(), stored.Format))
	}
	// Nodes that start together may all do this.
	if e.sharded {
		shard := bson.D{{Key: "shardCollection", Value: db.Name() + "." + collection}, {Key: "key", Value: bson.M{"s": "hashed"}}}
		if err := e.retry(ctx, func() error { return admin.RunCommand(ctx, shard).Err() }); err != nil {
			return fmt.Errorf("shard the collection: %w", err)
		}
	}
	key["format"] = storage.Format
	if _, err := e.docs.InsertOne(ctx, key); !mongo.IsDuplicateKeyError(err) {
		return err
	}
	return nil
}

func (*engine) Shared() bool { return true }

func (e *engine) Close() error {
	if e.life.Err() != nil {
		return nil
	}
	e.stop()
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	return e.client.Disconnect(ctx)
}

// retry repeats a call that is safe to repeat while the cluster is changing its primary or out of reach.
func (e *engine) retry(ctx context.Context, call func() error) error {
	start := time.Now()
	for wait := 10 * time.Millisecond; ; wait = min(2*wait, time.Second) {
		if e.life.Err() != nil {
			return storage.ErrClosed
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		err := call()
		if err == nil || !passing(err) || time.Since(start) > patience {
			return err
		}
		select {
		case <-ctx.Done():
		case <-time.After(wait):
		}
	}
}

// passing is true of the errors that the drivers' specification retries a read after, and of a busy or absent primary.
func passing(err error) bool {
	return mongo.IsNetworkError(err) || mongo.IsTimeout(err) || errors.Is(err, mongo.ErrClientDisconnected) ||
		hasCode(err, 6, 7, 46, 89, 91, 117, 133, 134, 189, 246, 262, 9001, 10107, 11600, 11602, 13435, 13436)
}

func hasCode(err error, codes ...int) bool {
	var server mongo.ServerError
	return errors.As(err, &server) && slices.ContainsFunc(codes, server.HasErrorCode)
}
