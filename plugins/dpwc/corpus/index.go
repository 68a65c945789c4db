package corpus

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"sort"
	"sync/atomic"

	"github.com/sensegraph/sensegraph/plugins/dpwc/text"
	"github.com/sensegraph/sensegraph/plugins/sdk"
)

// BM25's usual constants: how fast repeats stop counting, and how much a long document is marked down.
const (
	k1 = 1.2
	b  = .75
)

// cacheBytes bounds the documents that an index keeps in memory.
const cacheBytes = 64 << 20

// Index searches some segments. It is safe for concurrent use.
type Index struct {
	segments   []*segment
	documents  int
	meanLength float64
}

// Open reads the heads of segments.
func Open(ctx context.Context, host sdk.Host, segments []string) (*Index, error) {
	x := &Index{segments: make([]*segment, len(segments))}
	err := each(len(segments), func(i int) (err error) {
		x.segments[i], err = openSegment(ctx, host, segments[i])
		return err
	})
	if err != nil {
		return nil, err
	}
	total, room := 0, new(atomic.Int64)
	room.Store(cacheBytes)
	for _, s := range x.segments {
		s.room = room
		x.documents += len(s.lengths)
		for i := range len(s.lengths) {
			total += int(s.lengths[i])
		}
	}
	x.meanLength = float64(total) / float64(max(x.documents, 1))
	return x, nil
}

// A place is a document, or a block, within a segment.
type place struct{ segment, number int }

// Search gives the limit best documents for words, best first. A word also matches its plural.
func (x *Index) Search(ctx context.Context, host sdk.Host, words []string, limit int) ([]Document, error) {
	scores := map[place]float64{}
	for _, word := range words {
		if err := x.score(ctx, host, word, scores); err != nil {
			return nil, err
		}
	}
	type hit struct {
		place
		score float64
	}
	hits := make([]hit, 0, len(scores))
	for at, score := range scores {
		hits = append(hits, hit{at, score})
	}
	slices.SortFunc(hits, func(p, q hit) int {
		return cmp.Or(cmp.Compare(q.score, p.score), cmp.Compare(p.segment, q.segment), cmp.Compare(p.number, q.number))
	})
	hits = hits[:min(len(hits), limit)]
	// ranks holds, for each block to read, the rank of each of its wanted documents.
	ranks := map[place]map[int]int{}
	for rank, h := range hits {
		block := place{h.segment, sort.SearchInts(x.segments[h.segment].firsts, h.number+1) - 1}
		if ranks[block] == nil {
			ranks[block] = map[int]int{}
		}
		ranks[block][h.number] = rank
	}
	blocks, documents := slices.Collect(maps.Keys(ranks)), make([]Document, len(hits))
	return documents, each(len(blocks), func(i int) error {
		wanted := ranks[blocks[i]]
		return x.segments[blocks[i].segment].readBlock(ctx, host, blocks[i].number,
			func(number int) bool { _, ok := wanted[number]; return ok },
			func(number int, d Document) error { documents[wanted[number]] = d; return nil })
	})
}

// score adds one word's part of BM25 to the documents that have it.
func (x *Index) score(ctx context.Context, host sdk.Host, word string, scores map[place]float64) error {
	counts := make([]map[int]int, len(x.segments))
	err := each(len(x.segments), func(i int) error {
		counts[i] = map[int]int{}
		for _, form := range text.Forms(word) {
			if err := x.segments[i].postings(ctx, host, form, counts[i]); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	having := 0.0
	for _, c := range counts {
		having += float64(len(c))
	}
	idf := math.Log(1 + (float64(x.documents)-having+.5)/(having+.5))
	for i, s := range x.segments {
		for number, count := range counts[i] {
			tf := float64(count)
			scores[place{i, number}] += idf * tf * (k1 + 1) / (tf + k1*(1-b+b*float64(s.lengths[number])/x.meanLength))
		}
	}
	return nil
}
