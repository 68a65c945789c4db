// Package records stores typed values, as CBOR, in the tables of a storage engine.
package records

import (
	"context"
	"errors"
	"fmt"

	"github.com/fxamacker/cbor/v2"

	"github.com/sensegraph/sensegraph/server/storage"
)

// Kind names a table and the type of its values.
type Kind[T any] storage.Table

// Get reads one record. It returns nil if there is none.
func (k Kind[T]) Get(ctx context.Context, from storage.Reader, key string) (*T, error) {
	data, err := from.Get(ctx, storage.Table(k), key)
	if errors.Is(err, storage.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return k.decode(key, data)
}

// All reads every record.
func (k Kind[T]) All(ctx context.Context, from storage.Reader) (map[string]*T, error) {
	all := map[string]*T{}
	var bad error
	err := from.Scan(ctx, storage.Table(k), "", "", func(key string, data []byte) bool {
		all[key], bad = k.decode(key, data)
		return bad == nil
	})
	return all, errors.Join(err, bad)
}

// Put adds to batch the writing of a record, or its deletion if value is nil.
func (k Kind[T]) Put(batch *storage.Batch, key string, value *T) {
	if value == nil {
		batch.Delete(storage.Table(k), key)
		return
	}
	data, err := cbor.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("records: %T cannot be stored: %v", value, err))
	}
	batch.Put(storage.Table(k), key, data)
}

// Save writes one record durably, or deletes it if value is nil.
func (k Kind[T]) Save(ctx context.Context, engine storage.Engine, key string, value *T) error {
	var batch storage.Batch
	k.Put(&batch, key, value)
	return engine.Commit(ctx, &batch)
}

// Users' text is kept as it came, so text that is not UTF-8 must read back too.
var decoder, _ = cbor.DecOptions{UTF8: cbor.UTF8DecodeInvalid, MaxArrayElements: storage.MaxValue}.DecMode()

func (k Kind[T]) decode(key string, data []byte) (*T, error) {
	value := new(T)
	if err := decoder.Unmarshal(data, value); err != nil {
		return nil, fmt.Errorf("read %s record %q: %w", string(k), key, err)
	}
	return value, nil
}
