package corpus

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/sensegraph/sensegraph/plugins/dpwc/text"
	"github.com/sensegraph/sensegraph/plugins/sdk"
)

// A segment holds its head in memory and reads the rest when asked. writer.go describes the layout.
type segment struct {
	id      string
	words   text.Vocabulary
	shards  int
	firsts  []int
	lengths string
	// blocks caches documents by block. room is the bytes left for that, shared within an index, or nil for none.
	blocks sync.Map
	room   *atomic.Int64
}

// A cursor reads a blob. Past its end it yields zeros and empty strings, and sets short.
type cursor struct {
	data  string
	short bool
}

func (c *cursor) number() (n int) {
	for i := 0; i < min(len(c.data), 5); i++ {
		n |= int(c.data[i]&0x7f) << (7 * i)
		if c.data[i] < 0x80 {
			c.data = c.data[i+1:]
			return n
		}
	}
	c.data, c.short = "", true
	return 0
}

// count reads the length of a list, which cannot exceed the bytes that are left.
func (c *cursor) count() int {
	n := c.number()
	if n > len(c.data) {
		c.data, c.short = "", true
		return 0
	}
	return n
}

func (c *cursor) text() string {
	n := c.count()
	s := c.data[:n]
	c.data = c.data[n:]
	return s
}

func (s *segment) damaged() error {
	return fmt.Errorf("segment %s of the corpus is damaged: forget its source and crawl it again", s.id)
}

func openSegment(ctx context.Context, host sdk.Host, id string) (*segment, error) {
	s := &segment{id: id}
	data, err := host.Blob(ctx, segmentPrefix+id+"/head")
	if err != nil {
		return nil, fmt.Errorf("segment %s: %w", id, err)
	}
	var c cursor
	if s.words, c.data, err = text.CutVocabulary(string(data)); err != nil {
		return nil, s.damaged()
	}
	s.shards, s.firsts = c.number(), make([]int, c.count())
	documents := c.number()
	for i := range s.firsts {
		s.firsts[i] = c.number()
	}
	if s.lengths = c.data; c.short || s.shards == 0 || len(s.lengths) != documents {
		return nil, s.damaged()
	}
	return s, nil
}

// postings adds the word's count in each document to counts.
func (s *segment) postings(ctx context.Context, host sdk.Host, word string, counts map[int]int) error {
	id, ok := s.words.Find(word)
	if !ok {
		return nil
	}
	data, err := host.Blob(ctx, partKey(s.id, "postings", id%s.shards))
	if err != nil {
		return fmt.Errorf("segment %s: %w", s.id, err)
	}
	shard := cursor{data: string(data)}
	for range id / s.shards {
		shard.text()
	}
	list := cursor{data: shard.text()}
	for number := 0; list.data != "" && !list.short; {
		number += list.number()
		counts[number] += list.number()
		list.short = list.short || number >= len(s.lengths)
	}
	if shard.short || list.short {
		return s.damaged()
	}
	return nil
}

// block reads a block, and keeps it while the segment's cache has room.
func (s *segment) block(ctx context.Context, host sdk.Host, n int) (string, error) {
	if data, ok := s.blocks.Load(n); ok {
		return data.(string), nil
	}
	data, err := host.Blob(ctx, partKey(s.id, "documents", n))
	if err != nil {
		return "", fmt.Errorf("segment %s: %w", s.id, err)
	}
	block := string(data)
	if s.room != nil && s.room.Add(-int64(len(block))) >= 0 {
		s.blocks.Store(n, block)
	}
	return block, nil
}

// readBlock visits the documents of a block that wanted accepts.
func (s *segment) readBlock(ctx context.Context, host sdk.Host, block int, wanted func(number int) bool, visit func(number int, d Document) error) error {
	data, err := s.block(ctx, host, block)
	for c, number := (cursor{data: data}), s.firsts[block]; c.data != "" && err == nil; number++ {
		record := cursor{data: c.text()}
		if !wanted(number) && !c.short {
			continue
		}
		url, title := record.text(), record.number()
		words := make([]string, 0, len(record.data)/2)
		for record.data != "" {
			if id := record.number(); id < s.words.Len() {
				words = append(words, s.words.Word(id))
			}
		}
		if record.short || title > len(words) {
			return s.damaged()
		}
		err = visit(number, Document{words[:title:title], words[title:], url})
	}
	return err
}

// Each visits the documents of segments in the order that they were added.
func Each(ctx context.Context, host sdk.Host, segments []string, visit func(Document) error) error {
	for _, id := range segments {
		s, err := openSegment(ctx, host, id)
		for block := 0; err == nil && block < len(s.firsts); block++ {
			err = s.readBlock(ctx, host, block, func(int) bool { return true }, func(_ int, d Document) error { return visit(d) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}
