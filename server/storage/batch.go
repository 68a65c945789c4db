package storage

// MaxValue is the largest value that every engine takes. Larger things are stored in pieces.
const MaxValue = 4 << 20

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
