// Package store is a transactional RDF quad store. It keeps the graph in memory, as immutable sorted layers of
// dictionary IDs, and every transaction in a durable log that several nodes may share. Readers never wait.
package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"
)

// ErrClosed is the answer to a write after Close.
var ErrClosed = errors.New("the graph store is closed")

// Store is a set of quads. It is safe for concurrent use.
type Store struct {
	log     Log
	current atomic.Pointer[Snapshot]

	writer chan struct{} // a lock that a context can give up on; it guards the fields below
	terms  *dictionary
	closed bool
	upkeep

	changed    chan struct{} // the log may hold entries that this node lacks
	stop       context.CancelFunc
	background sync.WaitGroup
}

// Result counts the quads that a transaction really added and removed.
type Result struct{ Added, Removed int }

// Open loads the graph from a log and follows what other nodes append, until Close. A nil log keeps it in memory only.
func Open(ctx context.Context, log Log) (*Store, error) {
	s := &Store{log: log, writer: make(chan struct{}, 1), changed: make(chan struct{}, 1), terms: newDictionary()}
	s.current.Store(newSnapshot(s.terms, nil, 0))
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	s.stop = stop
	if log == nil {
		return s, nil
	}
	err := log.Watch(life, s.nudge)
	if err == nil {
		s.waste, err = s.catchUp(ctx)
	}
	if err != nil {
		stop()
		return nil, fmt.Errorf("load the graph: %w", err)
	}
	s.liveBytes = s.terms.bytes
	s.background.Go(func() { s.follow(life) })
	return s, nil
}

// Close waits for the write and the checkpoint in progress. Call it before closing what the log writes to. Snapshots stay usable.
func (s *Store) Close() error {
	s.stop()
	s.writer <- struct{}{}
	s.closed = true
	s.unlock()
	s.background.Wait()
	return nil
}

// Snapshot returns the graph as of the last commit. It costs nothing.
func (s *Store) Snapshot() *Snapshot { return s.current.Load() }

func (s *Store) lock(ctx context.Context) error {
	select {
	case s.writer <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	if s.closed {
		s.unlock()
		return ErrClosed
	}
	return nil
}

func (s *Store) unlock() { <-s.writer }

// Update runs fn and commits its changes atomically and durably, unless it returns an error. Transactions run one at a time,
// so fn should be quick and must not call Update. It is run again if another node commits first.
func (s *Store) Update(ctx context.Context, fn func(*Tx) error) (Result, error) {
	if err := s.lock(ctx); err != nil {
		return Result{}, err
	}
	defer s.unlock()
	defer s.tidy()
	for losses := 1; ; losses++ {
		start := time.Now()
		result, err := s.attempt(ctx, fn)
		if !errors.Is(err, ErrBehind) {
			return result, err
		}
		// A long transaction would lose to other nodes' short ones for ever, so it takes a turn of its own.
		if took := time.Since(start); losses >= 3 || took > time.Second/4 {
			defer s.log.Release(context.WithoutCancel(ctx))
			if err := s.log.Reserve(ctx, 2*time.Second+4*took); err != nil {
				return Result{}, err
			}
		}
		if _, err := s.catchUp(ctx); err != nil {
			return Result{}, err
		}
	}
}

func (s *Store) attempt(ctx context.Context, fn func(*Tx) error) (Result, error) {
	start := s.Snapshot()
	tx := &Tx{terms: s.terms, frozen: s.frozen, view: start, removed: map[Quad]int{}, cleared: map[ID]int{}}
	if err := fn(tx); err != nil {
		return Result{}, err
	}
	if tx.err != nil {
		return Result{}, tx.err
	}
	last := tx.settle()
	total := tx.total()
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}

	var indexing sync.WaitGroup
	if last.size() > quickMerge {
		indexing.Go(func() { tx.show(last) })
	} else {
		tx.show(last)
	}
	err := s.append(ctx, start.seq, total, tx.attached)
	indexing.Wait()
	if err != nil || total.size() == 0 {
		return Result{}, err
	}
	s.current.Store(newSnapshot(s.terms, tx.view.layers, start.seq+1))
	s.waste += wasteOf(len(total.adds), len(total.dels))
	return Result{len(total.adds), len(total.dels)}, nil
}

func (s *Store) append(ctx context.Context, last uint64, c change, attached []any) error {
	if s.log == nil {
		if len(attached) > 0 {
			return errors.New("a store without a log cannot commit attachments")
		}
		return nil
	}
	var data []byte
	if c.size() > 0 {
		data = encode(s.terms, c)
	}
	err := s.log.Append(ctx, last, data, attached)
	if err != nil && !errors.Is(err, ErrBehind) {
		s.nudge() // a commit whose answer was lost may still have been made
	}
	return err
}

func (s *Store) nudge() {
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

// Sync returns once snapshots hold all that other nodes had committed when it was called.
func (s *Store) Sync(ctx context.Context) error {
	if s.log == nil {
		return nil
	}
	if err := s.lock(ctx); err != nil {
		return err
	}
	defer s.unlock()
	defer s.tidy()
	_, err := s.catchUp(ctx)
	return err
}

// catchUp applies the entries that this node lacks, as one layer, and returns what a checkpoint would save of them.
func (s *Store) catchUp(ctx context.Context) (waste int, err error) {
	start := s.Snapshot()
	d, layers, seq, frozen := decoder{terms: s.terms}, start.layers, start.seq, s.frozen
	err = s.log.Read(ctx, seq, func(e Entry) error {
		if e.Checkpoint {
			d, layers, frozen = decoder{terms: newDictionary()}, nil, 0
		} else if e.Seq != seq+1 {
			return fmt.Errorf("graph log entry %d is missing", seq+1)
		}
		adds, dels, err := d.decode(e.Data)
		if err != nil {
			return fmt.Errorf("graph log entry %d: %w", e.Seq, err)
		}
		if seq = e.Seq; !e.Checkpoint {
			waste += wasteOf(adds, dels)
		}
		return ctx.Err()
	})
	if err != nil || seq == start.seq {
		return 0, err
	}
	if c := d.net(); c.size() > 0 {
		layers = push(layers, newLayer(c), frozen)
	}
	s.terms, s.frozen = d.terms, frozen
	s.current.Store(newSnapshot(s.terms, layers, seq))
	return waste, nil
}

// follow catches up whenever the log has changed, and tries again if that fails.
func (s *Store) follow(ctx context.Context) {
	var retry <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.changed:
		case <-retry:
		}
		retry = nil
		if err := s.Sync(ctx); err != nil && ctx.Err() == nil {
			slog.Warn("cannot read other nodes' changes to the graph", "error", err)
			retry = time.After(time.Second)
		}
	}
}
