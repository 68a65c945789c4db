package text

import (
	"cmp"
	"encoding/binary"
	"errors"
	"iter"
	"slices"
	"sort"
	"strings"
)

// Vocabulary numbers words. It is its own encoding, so a stored one is ready at once: the count, where each
// word ends, the numbers in alphabetical order (all 32-bit), then the words.
type Vocabulary string

// NewVocabulary numbers words in the order given.
func NewVocabulary(words []string) Vocabulary {
	data := binary.LittleEndian.AppendUint32(nil, uint32(len(words)))
	order, end := make([]int, len(words)), 0
	for i, word := range words {
		order[i], end = i, end+len(word)
		data = binary.LittleEndian.AppendUint32(data, uint32(end))
	}
	slices.SortFunc(order, func(a, b int) int { return strings.Compare(words[a], words[b]) })
	for _, id := range order {
		data = binary.LittleEndian.AppendUint32(data, uint32(id))
	}
	return Vocabulary(string(data) + strings.Join(words, ""))
}

// CutVocabulary splits data into the vocabulary that it starts with and the rest.
func CutVocabulary(data string) (Vocabulary, string, error) {
	v := Vocabulary(data)
	if len(data) >= 4 && len(data) >= 4+8*v.Len() {
		if size := 4 + 8*v.Len() + v.end(v.Len()-1); size <= len(data) {
			return v[:size], data[size:], nil
		}
	}
	return "", "", errors.New("the vocabulary is cut short")
}

func (v Vocabulary) number(i int) int {
	return int(v[4*i]) | int(v[4*i+1])<<8 | int(v[4*i+2])<<16 | int(v[4*i+3])<<24
}

func (v Vocabulary) end(id int) int {
	if id < 0 {
		return 0
	}
	return v.number(1 + id)
}

// Len is the number of words.
func (v Vocabulary) Len() int { return v.number(0) }

// Word is the word with this number.
func (v Vocabulary) Word(id int) string {
	start := 4 + 8*v.Len()
	return string(v[start+v.end(id-1) : start+v.end(id)])
}

// Find gives a word's number.
func (v Vocabulary) Find(word string) (int, bool) {
	for id := range v.WithPrefix(word) {
		return id, v.Word(id) == word
	}
	return 0, false
}

// WithPrefix yields the numbers of the words that start with prefix, in alphabetical order.
func (v Vocabulary) WithPrefix(prefix string) iter.Seq[int] {
	return func(yield func(int) bool) {
		n := v.Len()
		for i := sort.Search(n, func(i int) bool { return v.Word(v.number(1+n+i)) >= prefix }); i < n; i++ {
			if id := v.number(1 + n + i); !strings.HasPrefix(v.Word(id), prefix) || !yield(id) {
				return
			}
		}
	}
}

// Counter numbers words as they come, and counts them. The zero value is ready.
type Counter struct {
	Words  []string
	Counts []int
	ids    map[string]uint32
}

// Add counts word n more times and returns its number.
func (c *Counter) Add(word string, n int) uint32 {
	id, ok := c.ids[word]
	if !ok {
		if c.ids == nil {
			c.ids = map[string]uint32{}
		}
		word, id = strings.Clone(word), uint32(len(c.Words))
		c.ids[word] = id
		c.Words, c.Counts = append(c.Words, word), append(c.Counts, 0)
	}
	c.Counts[id] += n
	return id
}

// Find gives a word's number.
func (c *Counter) Find(word string) (uint32, bool) {
	id, ok := c.ids[word]
	return id, ok
}

// Ranked lists the words from the most frequent down, and gives each number's place in that list.
func (c *Counter) Ranked() (words []string, rank []uint32) {
	order := make([]int, len(c.Words))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(c.Counts[b], c.Counts[a]), strings.Compare(c.Words[a], c.Words[b]))
	})
	words, rank = make([]string, len(order)), make([]uint32, len(order))
	for place, id := range order {
		words[place], rank[id] = c.Words[id], uint32(place)
	}
	return words, rank
}
