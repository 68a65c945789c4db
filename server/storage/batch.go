package storage

import "fmt"

// MaxValue is the largest value that every engine takes. Larger things are stored in pieces.
const MaxValue = 4 << 20

// MaxKey is the longest key that every engine takes.
const MaxKey = 16 << 10

// OpKind says what an Op does.
type OpKind uint8

// The operations of a batch.
const (
	OpPut OpKind = iota
	OpDelete
	OpDeletePrefix
	OpExpect
)

// Op is one step of a batch.
type Op struct {
	Kind  OpKind
	Table Table
	Key   string
	Value []byte
}

// Batch is a list of changes, applied in order. Its zero value is empty. It keeps the values that it is given.
type Batch struct{ Ops []Op }

// Put sets a key.
func (b *Batch) Put(table Table, key string, value []byte) {
	b.Ops = append(b.Ops, Op{OpPut, table, key, value})
}

// Delete removes a key, if it is there.
func (b *Batch) Delete(table Table, key string) {
	b.Ops = append(b.Ops, Op{Kind: OpDelete, Table: table, Key: key})
}

// DeletePrefix removes every key that starts with prefix.
func (b *Batch) DeletePrefix(table Table, prefix string) {
	b.Ops = append(b.Ops, Op{Kind: OpDeletePrefix, Table: table, Key: prefix})
}

// Expect makes the batch fail with ErrConflict unless key held value before it. Nil expects the key to be absent.
func (b *Batch) Expect(table Table, key string, value []byte) {
	b.Ops = append(b.Ops, Op{OpExpect, table, key, value})
}

// Check refuses a batch that some engine could not store, and otherwise returns its size in bytes.
func (b *Batch) Check() (size int, err error) {
	for i := range b.Ops {
		op := &b.Ops[i]
		if len(op.Key) > MaxKey {
			return 0, fmt.Errorf("table %s: a key of %d bytes is over the limit of %d", op.Table, len(op.Key), MaxKey)
		}
		if len(op.Value) > MaxValue {
			return 0, fmt.Errorf("table %s: a value of %d bytes is over the limit of %d", op.Table, len(op.Value), MaxValue)
		}
		if op.Kind != OpExpect {
			size += len(op.Table) + len(op.Key) + len(op.Value)
		}
	}
	return size, nil
}
