package corpus

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"slices"
	"time"

	"github.com/sensegraph/sensegraph/plugins/dpwc/text"
	"github.com/sensegraph/sensegraph/plugins/sdk"
)

// A segment is three kinds of blob, with every number a uvarint:
//
//	head         its vocabulary; the numbers of shards, of blocks and of documents; each block's first document;
//	             and each document's length in one byte
//	postings/N   for each word whose number is N modulo the shards: the size of its list, then pairs of
//	             the step to its next document and its count there
//	documents/N  for each document, led by its size: its URL, led by its length; its title's length; its words
//
// The sizes make a search read little besides what it needs, and keep the blobs few.
const (
	segmentTokens = 4 << 20
	shardBytes    = 128 << 10
	blockBytes    = 48 << 10
	maxLength     = 255
)

// Writer adds documents to new segments, passing over repeats.
type Writer struct {
	// Segments lists those written so far, and Paragraphs counts the documents taken.
	Segments   []string
	Paragraphs int

	host      sdk.Host
	seed      maphash.Seed
	seen      map[uint64]bool
	words     text.Counter
	documents []numbered
	tokens    int
}

// numbered is a document with its words as numbers, the title's first.
type numbered struct {
	url   string
	title int
	words []uint32
}

// NewWriter returns a writer. What it writes is no part of the corpus until a [Source] lists it.
func NewWriter(host sdk.Host) *Writer {
	return &Writer{host: host, seed: maphash.MakeSeed(), seen: map[uint64]bool{}}
}

// Add takes a document, and writes a segment if one is full.
func (w *Writer) Add(ctx context.Context, d Document) error {
	var hash uint64
	for _, word := range d.Body {
		hash = hash*1099511628211 + maphash.String(w.seed, word)
	}
	if len(d.Body) == 0 || w.seen[hash] {
		return nil
	}
	w.seen[hash] = true
	words := make([]uint32, 0, len(d.Title)+len(d.Body))
	for _, word := range slices.Concat(d.Title, d.Body) {
		words = append(words, w.words.Add(word, 1))
	}
	w.documents = append(w.documents, numbered{d.URL, len(d.Title), words})
	w.Paragraphs++
	if w.tokens += len(words); w.tokens >= segmentTokens {
		return w.Flush(ctx)
	}
	return nil
}

// Flush writes the documents that are waiting as a segment.
func (w *Writer) Flush(ctx context.Context) error {
	if len(w.documents) == 0 {
		return nil
	}
	// Frequent words get small numbers, which take fewer bytes.
	words, rank := w.words.Ranked()
	for _, d := range w.documents {
		for i, id := range d.words {
			d.words[i] = rank[id]
		}
	}
	shards := w.shards(len(words))
	blocks, firsts := w.blocks()
	head := appendNumbers([]byte(text.NewVocabulary(words)), len(shards), len(blocks), len(w.documents))
	head = appendNumbers(head, firsts...)
	for _, d := range w.documents {
		head = append(head, byte(min(len(d.words)-d.title, maxLength)))
	}
	id := segmentID(time.Now())
	err := each(len(shards), func(i int) error { return w.host.PutBlob(ctx, partKey(id, "postings", i), shards[i]) })
	if err == nil {
		err = each(len(blocks), func(i int) error { return w.host.PutBlob(ctx, partKey(id, "documents", i), blocks[i]) })
	}
	if err == nil {
		err = w.host.PutBlob(ctx, segmentPrefix+id+"/head", head)
	}
	if err != nil {
		return err
	}
	w.Segments, w.words, w.documents, w.tokens = append(w.Segments, id), text.Counter{}, nil, 0
	return nil
}

// segmentID sorts by age.
func segmentID(now time.Time) string { return fmt.Sprintf("%012d-%s", now.Unix(), rand.Text()[:8]) }

func partKey(id, kind string, n int) string {
	return fmt.Sprintf("%s%s/%s/%d", segmentPrefix, id, kind, n)
}

func appendNumbers[T int | uint32](data []byte, numbers ...T) []byte {
	for _, n := range numbers {
		data = binary.AppendUvarint(data, uint64(n))
	}
	return data
}

func (w *Writer) shards(words int) [][]byte {
	lists, last, counts := make([][]byte, words), make([]int, words), make([]int, words)
	for number, d := range w.documents {
		body := d.words[d.title:]
		for _, id := range body {
			counts[id]++
		}
		for _, id := range body {
			if counts[id] > 0 {
				lists[id] = appendNumbers(lists[id], number-last[id], counts[id])
				last[id], counts[id] = number, 0
			}
		}
	}
	shards := make([][]byte, min(words, 1+2*w.tokens/shardBytes))
	for id, list := range lists {
		shard := &shards[id%len(shards)]
		*shard = append(appendNumbers(*shard, len(list)), list...)
	}
	return shards
}

func (w *Writer) blocks() (blocks [][]byte, firsts []int) {
	var record []byte
	for number, d := range w.documents {
		if number == 0 || len(blocks[len(blocks)-1]) >= blockBytes {
			blocks, firsts = append(blocks, nil), append(firsts, number)
		}
		record = append(appendNumbers(record[:0], len(d.url)), d.url...)
		record = appendNumbers(appendNumbers(record, d.title), d.words...)
		block := &blocks[len(blocks)-1]
		*block = append(appendNumbers(*block, len(record)), record...)
	}
	return blocks, firsts
}
