package corpus

import (
	"context"
	"fmt"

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

// readBlock visits the documents of a block that wanted accepts.
func (s *segment) readBlock(ctx context.Context, host sdk.Host, block int, wanted func(number int) bool, visit func(number int, d Document) error) error {
	data, err := host.Blob(ctx, partKey(s.id, "documents", block))
	if err != nil {
		return fmt.Errorf("segment %s: %w", s.id, err)
	}
	c := cursor{data: string(data)}
	readWords := func(keep bool) (words []string) {
		n := c.count()
		if keep {
			words = make([]string, 0, n)
		}
		for range n {
			if id := c.number(); keep && id < s.words.Len() {
				words = append(words, s.words.Word(id))
			}
		}
		return words
	}
	for number := s.firsts[block]; c.data != ""; number++ {
		keep := wanted(number)
		d := Document{URL: c.text(), Title: readWords(keep), Body: readWords(keep)}
		if c.short {
			return s.damaged()
		}
		if keep {
			if err := visit(number, d); err != nil {
				return err
			}
		}
	}
	return nil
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
