package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sensegraph/sensegraph/graph/rdf"
)

// memoryLog is a Log that several stores can share.
type memoryLog struct {
	mu          sync.Mutex
	entries     []Entry
	head        uint64
	checkpoints int
	fail        error
}

func (l *memoryLog) Read(_ context.Context, seq uint64, visit func(Entry) error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, e := range l.entries {
		if e.Seq > seq {
			if err := visit(e); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *memoryLog) Append(_ context.Context, last uint64, data []byte, _ []any) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if last != l.head {
		return ErrBehind
	}
	if data != nil && l.fail == nil {
		l.head++
		l.entries = append(l.entries, Entry{Seq: l.head, Data: data})
	}
	return l.fail
}

func (l *memoryLog) Checkpoint(_ context.Context, seq uint64, data []byte) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.entries[0].Seq <= seq {
		later := slices.DeleteFunc(l.entries, func(e Entry) bool { return e.Seq <= seq })
		l.entries = append([]Entry{{Seq: seq, Checkpoint: true, Data: data}}, later...)
		l.checkpoints++
	}
	return nil
}

func (*memoryLog) Reserve(context.Context, time.Duration) error { return nil }
func (*memoryLog) Release(context.Context)                      {}
func (*memoryLog) Watch(context.Context, func()) error          { return nil }

func open(t testing.TB, log Log) *Store {
	t.Helper()
	s, err := Open(t.Context(), log)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

func update(t testing.TB, s *Store, fn func(*Tx)) Result {
	t.Helper()
	result, err := s.Update(t.Context(), func(tx *Tx) error { fn(tx); return nil })
	if err != nil {
		t.Fatal(err)
	}
	return result
}

type model map[rdf.Quad]bool

func randomQuad(r *rand.Rand) rdf.Quad {
	node := func() rdf.Term { return rdf.IRI(fmt.Sprint("urn:n", r.IntN(1+r.IntN(60)))) }
	q := rdf.Quad{S: node(), P: rdf.IRI(fmt.Sprint("urn:p", r.IntN(4))), O: node(), G: randomGraph(r)}
	if r.IntN(3) == 0 {
		q.O = rdf.Text(fmt.Sprintf("%0200d", r.Int())) // soon dead, so that terms get reclaimed
	}
	return q
}

func randomGraph(r *rand.Rand) rdf.Term {
	if n := r.IntN(40); n > 0 {
		return rdf.IRI(fmt.Sprint("urn:n", n))
	}
	return ""
}

// check compares a snapshot with the model, for every shape of pattern around one quad.
func check(snap *Snapshot, m model, around rdf.Quad) error {
	if snap.Len() != len(m) {
		return fmt.Errorf("Len is %d, want %d", snap.Len(), len(m))
	}
	terms := func(q rdf.Quad) [4]rdf.Term { return [...]rdf.Term{q.S, q.P, q.O, q.G} }
	bound := terms(around)
	var counts [16]int
	graphs := map[rdf.Term]bool{}
	for q := range m {
		same := 0
		for at, t := range terms(q) {
			if t == bound[at] {
				same |= 1 << at
			}
		}
		for shape := range counts {
			if shape&same == shape {
				counts[shape]++
			}
		}
		graphs[q.G] = true
	}
	delete(graphs, "")
	if got := slices.Sorted(snap.Graphs()); !slices.Equal(got, slices.Sorted(maps.Keys(graphs))) {
		return fmt.Errorf("graphs are %v, want %v", got, graphs)
	}
	for shape, want := range counts {
		var pattern Quad
		for at := range pattern {
			if shape&(1<<at) != 0 {
				if pattern[at], _ = snap.Lookup(bound[at]); pattern[at] == Any {
					pattern[at] = ID(snap.IDs())
				}
			}
		}
		var c Cursor
		snap.Open(&c, pattern)
		got := slices.Collect(snap.Match(pattern))
		triples := map[[3]ID]bool{}
		for i, q := range got {
			if !m[snap.Quad(q)] || !pattern.matches(&q) || i > 0 && c.Order().compare(&got[i-1], &q) >= 0 {
				return fmt.Errorf("shape %04b: %v is wrong, repeated or out of order", shape, snap.Quad(q))
			}
			triples[[3]ID(q[:3])] = true
		}
		if len(got) != want || snap.Count(pattern) != want || snap.Estimate(pattern) < want || snap.Has(pattern) != (want > 0) {
			return fmt.Errorf("shape %04b: matched %d, counted %d, want %d", shape, len(got), snap.Count(pattern), want)
		}
		if n := len(slices.Collect(snap.Triples(pattern))); n != len(triples) {
			return fmt.Errorf("shape %04b: %d triples, want %d", shape, n, len(triples))
		}
	}
	return nil
}

// randomSteps makes the same changes to a transaction and a model.
func randomSteps(r *rand.Rand, tx *Tx, m model, recent []rdf.Quad) {
	steps := r.IntN(40)
	if r.IntN(25) == 0 {
		steps = r.IntN(quickMerge)
	}
	for range steps {
		q := randomQuad(r)
		switch n := r.IntN(1000); {
		case n < 700:
			tx.Add(q)
			m[q], recent[r.IntN(len(recent))] = true, q
		case n < 800:
			tx.Remove(q)
			delete(m, q)
		case n < 990:
			q = recent[r.IntN(len(recent))]
			tx.Remove(q)
			delete(m, q)
		case r.IntN(1+steps/200) > 0:
		case n < 996:
			tx.ClearGraph(q.G)
			maps.DeleteFunc(m, func(held rdf.Quad, _ bool) bool { return held.G == q.G })
		default:
			if got := tx.Snapshot().Len(); got != len(m) {
				panic(fmt.Sprintf("the transaction sees %d quads, want %d", got, len(m)))
			}
		}
	}
}

func TestRandomTransactionsOnTwoNodesWithReadersAndReopening(t *testing.T) {
	type moment struct {
		snap   *Snapshot
		model  model
		around rdf.Quad
	}
	r, log := rand.New(rand.NewPCG(1, 2)), new(memoryLog)
	nodes := []*Store{open(t, log), open(t, log)}
	held, recent := model{}, make([]rdf.Quad, 200)
	moments := make(chan moment, 4)
	var readers sync.WaitGroup
	for range 2 {
		readers.Go(func() {
			for m := range moments {
				if err := check(m.snap, m.model, m.around); err != nil {
					t.Errorf("at transaction %d: %v", m.snap.Seq(), err)
				}
			}
		})
	}
	defer readers.Wait()
	defer close(moments)
	abort := errors.New("abort")
	for step := 0; step < 250 && !t.Failed(); step++ {
		node, seed, aborted := r.IntN(12)/11, r.Uint64(), r.IntN(15) == 0
		var next model
		result, err := nodes[node].Update(t.Context(), func(tx *Tx) error {
			if next = maps.Clone(held); tx.Snapshot().Seq() == log.head {
				randomSteps(rand.New(rand.NewPCG(seed, 0)), tx, next, recent)
			}
			if aborted {
				return abort
			}
			return nil
		})
		if aborted && errors.Is(err, abort) {
			continue
		}
		if err != nil || result.Added-result.Removed != len(next)-len(held) {
			t.Fatalf("step %d: %+v, %v; the model went from %d to %d quads", step, result, err, len(held), len(next))
		}
		if held = next; r.IntN(40) == 0 {
			nodes[node].Close()
			nodes[node] = open(t, log)
		}
		if step%3 == 0 {
			moments <- moment{nodes[node].Snapshot(), held, recent[r.IntN(len(recent))]}
		}
	}
	nodes[0].Close()
	nodes[1].Close()
	if log.checkpoints == 0 {
		t.Error("the run made no checkpoint")
	}
}

func TestReadersSeeWholeTransactionsWhileDeadTermsAreReclaimed(t *testing.T) {
	const graphs, each, rounds = 20, 10, 1500
	s := open(t, new(memoryLog))
	replace := func(tx *Tx, round int) {
		g := rdf.IRI(fmt.Sprint("urn:g", round%graphs))
		tx.ClearGraph(g)
		for i := range each {
			tx.Add(rdf.Quad{S: g, P: rdf.IRI(fmt.Sprint("urn:p", i)), O: rdf.Text(fmt.Sprintf("%0999d", round)), G: g})
		}
	}
	var stop atomic.Bool
	var reader sync.WaitGroup
	reader.Go(func() {
		for !stop.Load() {
			values := map[rdf.Term]int{}
			for q := range s.Snapshot().Quads(rdf.Quad{}) {
				values[q.O]++
			}
			for _, n := range values {
				if n != each {
					t.Errorf("a reader saw %d of a transaction's %d quads", n, each)
					return
				}
			}
		}
	})
	for round := range rounds {
		update(t, s, func(tx *Tx) { replace(tx, round) })
	}
	stop.Store(true)
	reader.Wait()
	s.settled()
	if snap := s.Snapshot(); snap.Len() != graphs*each || snap.IDs() > rounds/3 {
		t.Errorf("%d quads keep %d terms", snap.Len(), snap.IDs())
	}
}

// settled waits until no merge is running.
func (s *Store) settled() {
	for busy := true; busy; s.unlock() {
		s.writer <- struct{}{}
		busy = s.merging
	}
}
