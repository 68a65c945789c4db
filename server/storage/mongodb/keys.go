package mongodb

import (
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/sensegraph/sensegraph/server/storage"
)

// All tables share one collection. A document's _id is its table, a slash and its key; s is its shard key and v its
// value; n names the node that wrote it, and w differs for each write.

// text spells bytes as the characters of the same numbers. Strings sort by their bytes, as binary values do not.
func text(key string) string {
	var b strings.Builder
	b.Grow(len(key) + 16)
	for i := range len(key) {
		b.WriteRune(rune(key[i]))
	}
	return b.String()
}

func documentID(table storage.Table, key string) string { return string(table) + "/" + text(key) }

func parseID(id string) (storage.Table, string) {
	table, spelled, _ := strings.Cut(id, "/")
	key := make([]byte, 0, len(spelled))
	for _, r := range spelled {
		key = append(key, byte(r))
	}
	return storage.Table(table), string(key)
}

// tableEnd sorts after the ID of every key of the table.
func tableEnd(table storage.Table) string { return string(table) + "0" }

// shardKey keeps all of one stream on one shard, so that most writes need no commit across shards.
// Each other table stays together.
func shardKey(table storage.Table, key string) string {
	if !table.ByStream() {
		return string(table)
	}
	return text(key[:min(len(key), storage.StreamIDLen)])
}

// oneKey selects a key. MongoDB skips its query planner for a bare _id, but a router needs the shard key too.
func (e *engine) oneKey(table storage.Table, key string) (filter bson.D, hint any) {
	filter = bson.D{{Key: "_id", Value: documentID(table, key)}}
	if !e.sharded {
		return filter, nil
	}
	return append(filter, bson.E{Key: "s", Value: shardKey(table, key)}), idIndex
}

// keyRange selects from <= key < to, on one shard if it can.
func keyRange(table storage.Table, from, to string) bson.D {
	end := tableEnd(table)
	if to != "" {
		end = documentID(table, to)
	}
	filter := bson.D{{Key: "_id", Value: bson.M{"$gte": documentID(table, from), "$lt": end}}}
	if !table.ByStream() || len(from) >= storage.StreamIDLen && to != "" && to <= storage.PrefixEnd(from[:storage.StreamIDLen]) {
		filter = append(filter, bson.E{Key: "s", Value: shardKey(table, from)})
	}
	return filter
}
