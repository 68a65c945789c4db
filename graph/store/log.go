package store

import (
	"context"
	"errors"
	"time"
)

// ErrBehind is a Log's answer to an append that another node got in before.
var ErrBehind = errors.New("the graph was changed by another node")

// Entry is one transaction, or a checkpoint: the whole graph after transaction Seq.
type Entry struct {
	Seq        uint64
	Checkpoint bool
	Data       []byte
}

// Log keeps a store's transactions durably, numbered from 1. Only Checkpoint is called while another call runs.
type Log interface {
	// Read visits the entries after seq in order, as of one moment. If a checkpoint has replaced some of them,
	// it starts with that checkpoint. Data is valid only during the visit.
	Read(ctx context.Context, seq uint64, visit func(Entry) error) error
	// Append commits data as entry last+1 together with the attachments, or returns ErrBehind if last is not the
	// latest entry. With nil data it adds no entry, on the same condition.
	Append(ctx context.Context, last uint64, data []byte, attachments []any) error
	// Reserve makes other nodes' appends wait until this node has appended or called Release, for d at most.
	Reserve(ctx context.Context, d time.Duration) error
	Release(ctx context.Context)
	// Checkpoint replaces the entries up to seq, unless a later checkpoint has done so.
	Checkpoint(ctx context.Context, seq uint64, data []byte) error
	// Watch calls changed whenever another node may have appended, until ctx ends.
	Watch(ctx context.Context, changed func()) error
}
