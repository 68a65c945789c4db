package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sensegraph/sensegraph/graph/rdf"
)

func triple(s, o string) rdf.Quad { return rdf.Quad{S: rdf.Term(s), P: "<urn:p>", O: rdf.Term(o)} }

func TestAFailedCommitLeavesNoTrace(t *testing.T) {
	log := new(memoryLog)
	s := open(t, log)
	update(t, s, func(tx *Tx) { tx.Add(triple("<urn:a>", "<urn:b>")) })
	log.fail = errors.New("the disk is full")
	_, err := s.Update(t.Context(), func(tx *Tx) error {
		tx.ClearGraph("")
		tx.Add(triple("<urn:c>", "<urn:d>"))
		return nil
	})
	if got := slices.Collect(s.Snapshot().Quads(rdf.Quad{})); !errors.Is(err, log.fail) || !slices.Equal(got, []rdf.Quad{triple("<urn:a>", "<urn:b>")}) {
		t.Errorf("got %v, and the store holds %v", err, got)
	}
}

func TestReplacingAGraphWithItselfLogsNothing(t *testing.T) {
	log := new(memoryLog)
	s := open(t, log)
	replace := func(tx *Tx) {
		tx.ClearGraph("")
		tx.Add(triple("<urn:a>", "<urn:b>"))
	}
	update(t, s, replace)
	if result := update(t, s, replace); result != (Result{}) || log.head != 1 {
		t.Errorf("got %+v and %d entries", result, log.head)
	}
}

func TestWritersGiveUpWithTheirContextAndReadersNeverWait(t *testing.T) {
	s := open(t, nil)
	update(t, s, func(tx *Tx) {
		tx.Add(triple("<urn:a>", "<urn:b>"))
		if tx.Snapshot().Len() != 1 || s.Snapshot().Len() != 0 {
			t.Error("only the transaction should see its change")
		}
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := s.Update(ctx, nil); !errors.Is(err, context.Canceled) {
			t.Errorf("a second writer got %v", err)
		}
	})
	s.Close()
	if _, err := s.Update(t.Context(), nil); !errors.Is(err, ErrClosed) {
		t.Errorf("after Close got %v", err)
	}
}

func TestALogWithAGapOrDamageIsRefused(t *testing.T) {
	for want, damage := range map[string]func(*memoryLog){
		"entry 2 is missing":              func(l *memoryLog) { l.entries = slices.Delete(l.entries, 1, 2) },
		"entry 2: the entry is damaged":   func(l *memoryLog) { l.entries[1].Data[len(l.entries[1].Data)-6] ^= 1 },
		"entry 3: the entry has format 9": func(l *memoryLog) { l.entries[2].Data[0] = 9 },
	} {
		log := new(memoryLog)
		s := open(t, log)
		for i := range 3 {
			update(t, s, func(tx *Tx) { tx.Add(triple("<urn:a>", fmt.Sprintf("<urn:%d>", i))) })
		}
		damage(log)
		if _, err := Open(t.Context(), log); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestStatsAreNearTheTruth(t *testing.T) {
	s := open(t, nil)
	update(t, s, func(tx *Tx) {
		for i := range 10_000 {
			tx.Add(triple(fmt.Sprintf("<urn:s%d>", i/10), fmt.Sprintf("<urn:o%d>", i%50)))
		}
	})
	p, _ := s.Snapshot().Lookup("<urn:p>")
	if got := s.Snapshot().Stats(p); got != (Stats{10_000, 1000, 50}) {
		t.Errorf("got %+v", got)
	}
}

func TestMatchingAllocatesNothing(t *testing.T) {
	s := open(t, nil)
	update(t, s, func(tx *Tx) { tx.Add(triple("<urn:a>", "<urn:b>")) })
	snap, n := s.Snapshot(), 0
	allocations := testing.AllocsPerRun(10, func() {
		id, _ := snap.Lookup("<urn:a>")
		for q := range snap.Triples(Quad{S: id}) {
			n += len(snap.Term(q[O])) + snap.Count(q)
		}
	})
	if allocations > 0 || n == 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func FuzzDecode(f *testing.F) {
	s := open(f, nil)
	update(f, s, func(tx *Tx) { tx.Add(triple("<urn:a>", `"text"`)) })
	f.Add(s.Snapshot().encode(), []byte("+\x04\x04\x04\x02"))
	f.Fuzz(func(t *testing.T, entry, block []byte) {
		d := decoder{terms: newDictionary()}
		if _, _, err := d.decode(entry); err != nil {
			return
		}
		_ = d.decodeBlock(compressor().EncodeAll(block, nil)) // gets past the checksum
		for _, q := range slices.Concat(d.adds, d.dels) {
			if slices.Contains(q[:], Any) || int(slices.Max(q[:])) >= len(d.terms.spans) {
				t.Fatalf("decoded %v with %d terms", q, len(d.terms.spans))
			}
		}
	})
}
