package mongodb

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/sensegraph/sensegraph/server/storage"
)

// watcher queues one Watch's keys, so that a slow one holds up no other. One change stream feeds them all.
type watcher struct {
	table  storage.Table
	keys   chan string
	missed atomic.Bool
}

func (w *watcher) tell(key string) {
	select {
	case w.keys <- key:
	default:
		// The queue is full, so the watcher has yet to look at this.
		w.missed.Store(true)
	}
}

// Watch may also report a deletion of this node's own, as a deleted document names no writer.
func (e *engine) Watch(ctx context.Context, table storage.Table, changed func(key string)) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.following {
		stream, err := e.openStream(ctx, nil)
		if err != nil {
			return fmt.Errorf("follow MongoDB's changes: %w", err)
		}
		e.following = true
		go e.follow(stream)
	}
	w := &watcher{table: table, keys: make(chan string, 1<<15)}
	e.watchers = append(e.watchers, w)
	go func() {
		defer e.forget(w)
		for {
			select {
			case <-ctx.Done():
				return
			case <-e.life.Done():
				return
			case key := <-w.keys:
				if w.missed.Swap(false) {
					for key = ""; len(w.keys) > 0; {
						<-w.keys
					}
				}
				changed(key)
			}
		}
	}()
	return nil
}

func (e *engine) forget(w *watcher) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.watchers = slices.DeleteFunc(e.watchers, func(other *watcher) bool { return other == w })
}

// tell passes a key to the watchers of a table, or of every table if it is empty.
func (e *engine) tell(table storage.Table, key string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, w := range e.watchers {
		if table == "" || w.table == table {
			w.tell(key)
		}
	}
}

// tellAll says that any key may have changed.
func (e *engine) tellAll() { e.tell("", "") }

func (e *engine) openStream(ctx context.Context, after bson.Raw) (stream *mongo.ChangeStream, err error) {
	// An update only touches a key that a transaction expected.
	pipeline := []bson.M{
		{"$match": bson.M{"operationType": bson.M{"$in": []string{"insert", "replace", "delete"}}}},
		{"$project": bson.M{"id": "$documentKey._id", "node": "$fullDocument.n"}},
	}
	opt := options.ChangeStream().SetMaxAwaitTime(250 * time.Millisecond)
	if after != nil {
		opt.SetStartAfter(after)
	}
	err = e.retry(ctx, func() error {
		stream, err = e.docs.Watch(ctx, pipeline, opt)
		return err
	})
	return stream, err
}

func (e *engine) follow(stream *mongo.ChangeStream) {
	for stream != nil {
		for stream.Next(e.life) {
			if node, _ := stream.Current.Lookup("node").Int64OK(); node != e.node.Load() {
				id, _ := stream.Current.Lookup("id").StringValueOK()
				e.tell(parseID(id))
			}
		}
		err, token := stream.Err(), stream.ResumeToken()
		_ = stream.Close(e.life)
		stream = e.resume(token, err)
	}
}

// resume opens the change stream where it broke off or, if that cannot be done, at the present.
// It returns nil once the engine is closed.
func (e *engine) resume(token bson.Raw, cause error) *mongo.ChangeStream {
	for e.life.Err() == nil {
		slog.Warn("MongoDB's change stream broke; resuming", "error", cause)
		if !passing(cause) {
			token = nil
		}
		time.Sleep(250 * time.Millisecond)
		stream, err := e.openStream(e.life, token)
		if cause = err; err == nil {
			if token == nil {
				e.tellAll()
			}
			return stream
		}
	}
	return nil
}
