package mongodb

import (
	"context"
	"fmt"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sensegraph/sensegraph/server/storage"
)

// reader reads what a majority has committed, now or at one cluster time.
type reader struct {
	engine  *engine
	concern bson.M
}

type document struct {
	ID    string `bson:"_id"`
	Value []byte `bson:"v"`
}

type page struct {
	Documents []document     `bson:"firstBatch"`
	Time      bson.Timestamp `bson:"atClusterTime"`
}

// find reads one page, in order if the index is hinted, and leaves no cursor.
// So a scan carries on from its last key after a failover.
func (r reader) find(ctx context.Context, filter bson.D, hint any, limit int) (page, error) {
	command := bson.D{
		{Key: "find", Value: collection},
		{Key: "filter", Value: filter},
		{Key: "limit", Value: limit},
		{Key: "singleBatch", Value: true},
		{Key: "readConcern", Value: r.concern},
	}
	if hint != nil {
		command = append(command, bson.D{{Key: "hint", Value: hint}, {Key: "sort", Value: bson.M{"_id": 1}}, {Key: "batchSize", Value: limit}}...)
	}
	var reply struct{ Cursor page }
	err := r.engine.retry(ctx, func() error { return r.engine.docs.Database().RunCommand(ctx, command).Decode(&reply) })
	if hasCode(err, snapshotTooOld) {
		err = fmt.Errorf("a read took longer than MongoDB keeps history: raise its minSnapshotHistoryWindowInSeconds: %w", err)
	}
	return reply.Cursor, err
}

const (
	idIndex        = "_id_"
	snapshotTooOld = 239
)

func (r reader) Get(ctx context.Context, table storage.Table, key string) ([]byte, error) {
	filter, hint := r.engine.oneKey(table, key)
	p, err := r.find(ctx, filter, hint, 1)
	if err != nil {
		return nil, err
	}
	if len(p.Documents) == 0 {
		return nil, storage.ErrNotFound
	}
	return append([]byte{}, p.Documents[0].Value...), nil
}

func (r reader) Scan(ctx context.Context, table storage.Table, from, to string, visit func(string, []byte) bool) error {
	for limit := 32; ; limit = min(8*limit, 8192) {
		p, err := r.find(ctx, keyRange(table, from, to), idIndex, limit)
		if err != nil {
			return err
		}
		size := 0
		for _, d := range p.Documents {
			if _, from = parseID(d.ID); !visit(from, d.Value) {
				return nil
			}
			size += len(d.ID) + len(d.Value)
		}
		// A reply holds 16 MiB, so only a large one can have been cut short.
		if len(p.Documents) < limit && size < 2*storage.MaxValue {
			return nil
		}
		from += "\x00"
	}
}

type snapshot struct{ reader }

func (e *engine) Snapshot(ctx context.Context) (storage.Snapshot, error) {
	p, err := reader{e, bson.M{"level": "snapshot"}}.find(ctx, bson.D{{Key: "_id", Value: formatID}, {Key: "s", Value: formatID}}, idIndex, 1)
	if err != nil {
		return nil, err
	}
	return snapshot{reader{e, bson.M{"level": "snapshot", "atClusterTime": p.Time}}}, nil
}

func (s snapshot) Tables(ctx context.Context) ([]storage.Table, error) {
	var tables []storage.Table
	for after := formatID; ; {
		p, err := s.find(ctx, bson.D{{Key: "_id", Value: bson.M{"$gt": after}}}, idIndex, 1)
		if err != nil || len(p.Documents) == 0 {
			slices.Sort(tables)
			return tables, err
		}
		table, _ := parseID(p.Documents[0].ID)
		tables, after = append(tables, table), tableEnd(table)
	}
}

func (snapshot) Close() error { return nil }
