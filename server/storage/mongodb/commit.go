package mongodb

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"

	"github.com/sensegraph/sensegraph/server/storage"
)

// transaction is a batch reduced to its outcome, in steps whose writes may each run in any order.
type transaction struct {
	expects                  []storage.Op
	guards, prefixes, writes []mongo.WriteModel
}

type address struct {
	table storage.Table
	key   string
}

func plan(batch *storage.Batch, node int64) *transaction {
	t := &transaction{}
	last := make(map[address]storage.Op, len(batch.Ops))
	for _, op := range batch.Ops {
		switch op.Kind {
		case storage.OpExpect:
			t.expects = append(t.expects, op)
		case storage.OpDeletePrefix:
			maps.DeleteFunc(last, func(a address, _ storage.Op) bool { return a.table == op.Table && strings.HasPrefix(a.key, op.Key) })
			filter := keyRange(op.Table, op.Key, storage.PrefixEnd(op.Key))
			t.prefixes = append(t.prefixes, mongo.NewDeleteManyModel().SetFilter(filter).SetHint(idIndex))
		default:
			last[address{op.Table, op.Key}] = op
		}
	}
	// MongoDB finds two transactions in conflict only if they write one document, and ignores a write that changes
	// nothing. So each write carries a new mark, and a key that is only expected is touched, or made and removed.
	mark := bson.E{Key: "w", Value: rand.Int64()}
	put := func(op storage.Op) mongo.WriteModel {
		filter := oneKey(op.Table, op.Key)
		doc := append(filter, bson.E{Key: "v", Value: bson.Binary{Data: op.Value}}, bson.E{Key: "n", Value: node}, mark)
		return mongo.NewReplaceOneModel().SetFilter(filter).SetReplacement(doc).SetUpsert(true).SetHint(idIndex)
	}
	for _, op := range t.expects {
		at := address{op.Table, op.Key}
		switch write, written := last[at]; {
		case written && (write.Kind == storage.OpPut || op.Value != nil):
		case op.Value != nil:
			touch := mongo.NewUpdateOneModel().SetFilter(oneKey(op.Table, op.Key)).SetUpdate(bson.M{"$set": bson.D{mark}})
			t.guards = append(t.guards, touch.SetHint(idIndex))
		default:
			t.guards = append(t.guards, put(op))
			op.Kind = storage.OpDelete
			last[at] = op
		}
	}
	for _, op := range last {
		if op.Kind == storage.OpPut {
			t.writes = append(t.writes, put(op))
		} else {
			t.writes = append(t.writes, mongo.NewDeleteOneModel().SetFilter(oneKey(op.Table, op.Key)).SetHint(idIndex))
		}
	}
	return t
}

func (e *engine) Commit(ctx context.Context, batch *storage.Batch) error {
	if _, err := batch.Check(); err != nil || len(batch.Ops) == 0 {
		return err
	}
	if e.life.Err() != nil {
		return storage.ErrClosed
	}
	t := plan(batch, e.node.Load())
	session, err := e.client.StartSession()
	if err != nil {
		return err
	}
	// A commit that has begun is seen through, so that its outcome is known.
	steady := context.WithoutCancel(ctx)
	defer session.EndSession(steady)
	ready := false
	_, err = session.WithTransaction(steady, func(context.Context) (any, error) {
		err := t.run(mongo.NewSessionContext(ctx, session), e.docs)
		ready = err == nil
		return nil, err
	}, options.Transaction().SetReadConcern(readconcern.Snapshot()))
	switch {
	case err == nil || errors.Is(err, storage.ErrConflict):
		return err
	case ready:
		// It may yet have been committed: from here on its documents count as another node's.
		e.node.Store(rand.Int64())
		e.tellAll()
	}
	return fmt.Errorf("write to MongoDB: %w", err)
}

func (t *transaction) run(ctx context.Context, docs *mongo.Collection) error {
	// This many of the longest keys fit in one command.
	for expects := range slices.Chunk(t.expects, 400) {
		if err := check(ctx, docs, expects); err != nil {
			return err
		}
	}
	for _, step := range [][]mongo.WriteModel{t.guards, t.prefixes, t.writes} {
		if len(step) == 0 {
			continue
		}
		if _, err := docs.BulkWrite(ctx, step, options.BulkWrite().SetOrdered(false)); err != nil {
			return err
		}
	}
	return nil
}

func check(ctx context.Context, docs *mongo.Collection, expects []storage.Op) error {
	var ids, shards []string
	for _, op := range expects {
		ids, shards = append(ids, documentID(op.Table, op.Key)), append(shards, shardKey(op.Table, op.Key))
	}
	filter := bson.M{"_id": bson.M{"$in": ids}, "s": bson.M{"$in": shards}}
	cursor, err := docs.Find(ctx, filter, options.Find().SetHint(idIndex).SetBatchSize(int32(len(ids)+1)))
	if err != nil {
		return err
	}
	var found []document
	if err := cursor.All(ctx, &found); err != nil {
		return err
	}
	values := make(map[string][]byte, len(found))
	for _, d := range found {
		values[d.ID] = d.Value
	}
	for i, op := range expects {
		if value, present := values[ids[i]]; present != (op.Value != nil) || !bytes.Equal(value, op.Value) {
			return storage.ErrConflict
		}
	}
	return nil
}
