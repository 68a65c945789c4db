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
//
// MongoDB finds two transactions in conflict only if they write one document, and ignores a write that changes
// nothing. So each write carries a new mark, and guards touch a key that is only expected, or make it for the
// writes to remove.
type transaction struct {
	*engine
	expects, guards, prefixes, writes []*storage.Op
	node, mark                        int64
}

type address struct {
	table storage.Table
	key   string
}

func (e *engine) plan(batch *storage.Batch) *transaction {
	t := &transaction{engine: e, node: e.node.Load(), mark: rand.Int64()}
	last := make(map[address]*storage.Op, len(batch.Ops))
	for i := range batch.Ops {
		switch op := &batch.Ops[i]; op.Kind {
		case storage.OpExpect:
			t.expects = append(t.expects, op)
		case storage.OpDeletePrefix:
			maps.DeleteFunc(last, func(a address, _ *storage.Op) bool { return a.table == op.Table && strings.HasPrefix(a.key, op.Key) })
			t.prefixes = append(t.prefixes, op)
		default:
			last[address{op.Table, op.Key}] = op
		}
	}
	for _, op := range t.expects {
		at := address{op.Table, op.Key}
		switch write := last[at]; {
		case write != nil && (write.Kind == storage.OpPut || op.Value != nil):
		case op.Value != nil:
			t.guards = append(t.guards, op)
		default:
			t.guards = append(t.guards, &storage.Op{Kind: storage.OpPut, Table: op.Table, Key: op.Key})
			last[at] = &storage.Op{Kind: storage.OpDelete, Table: op.Table, Key: op.Key}
		}
	}
	t.writes = slices.Collect(maps.Values(last))
	return t
}

func (t *transaction) model(op *storage.Op) mongo.WriteModel {
	filter, hint := t.oneKey(op.Table, op.Key)
	switch op.Kind {
	case storage.OpPut:
		doc := bson.D{
			filter[0], {Key: "s", Value: shardKey(op.Table, op.Key)},
			{Key: "v", Value: bson.Binary{Data: op.Value}}, {Key: "n", Value: t.node}, {Key: "w", Value: t.mark},
		}
		return &mongo.ReplaceOneModel{Filter: filter, Hint: hint, Replacement: doc, Upsert: new(true)}
	case storage.OpExpect:
		return &mongo.UpdateOneModel{Filter: filter, Hint: hint, Update: bson.M{"$set": bson.M{"w": t.mark}}}
	case storage.OpDelete:
		return &mongo.DeleteOneModel{Filter: filter, Hint: hint}
	}
	return &mongo.DeleteManyModel{Filter: keyRange(op.Table, op.Key, storage.PrefixEnd(op.Key)), Hint: idIndex}
}

func (e *engine) Commit(ctx context.Context, batch *storage.Batch) error {
	if _, err := batch.Check(); err != nil || len(batch.Ops) == 0 {
		return err
	}
	if e.life.Err() != nil {
		return storage.ErrClosed
	}
	t := e.plan(batch)
	session, err := e.client.StartSession()
	if err != nil {
		return err
	}
	// A commit that has begun is seen through, so that its outcome is known.
	steady := context.WithoutCancel(ctx)
	defer session.EndSession(steady)
	ready := false
	_, err = session.WithTransaction(steady, func(context.Context) (any, error) {
		err := t.run(mongo.NewSessionContext(ctx, session))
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

func (t *transaction) run(ctx context.Context) error {
	// This many of the longest keys fit in one command.
	for expects := range slices.Chunk(t.expects, 400) {
		if err := t.check(ctx, expects); err != nil {
			return err
		}
	}
	var models []mongo.WriteModel
	for _, step := range [][]*storage.Op{t.guards, t.prefixes, t.writes} {
		// A document takes far more memory than its Op, so only a few are made at a time.
		for ops := range slices.Chunk(step, 2000) {
			models = models[:0]
			for _, op := range ops {
				models = append(models, t.model(op))
			}
			if _, err := t.docs.BulkWrite(ctx, models, options.BulkWrite().SetOrdered(false)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *transaction) check(ctx context.Context, expects []*storage.Op) error {
	var ids, shards []string
	for _, op := range expects {
		ids, shards = append(ids, documentID(op.Table, op.Key)), append(shards, shardKey(op.Table, op.Key))
	}
	filter := bson.M{"_id": bson.M{"$in": ids}, "s": bson.M{"$in": shards}}
	cursor, err := t.docs.Find(ctx, filter, options.Find().SetHint(idIndex).SetBatchSize(int32(len(ids)+1)))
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
