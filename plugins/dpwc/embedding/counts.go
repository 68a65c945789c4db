package embedding

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/sensegraph/sensegraph/plugins/dpwc/text"
)

const (
	// window words on each side of a word are its context.
	window = 2
	// A title meets the first titleReach words of its paragraph, the very first with weight titleWeight.
	titleReach  = 20
	titleWeight = 2
	// selfWeight is a word's weight in its own profile, against its strongest neighbour.
	selfWeight = 2
	// maxCells bounds a profile, and minCount is how often a word must occur to have one.
	maxCells = 700
	minCount = 5
	// maxTokens bounds the memory of training.
	maxTokens = 100e6
)

// Trainer gathers paragraphs and learns a [Model] from them. The zero value is ready.
type Trainer struct {
	counter text.Counter
	// tokens holds every paragraph's title and then its body.
	tokens     []uint32
	paragraphs []paragraph
}

// A paragraph's title is tokens[title:body], and its body tokens[body:end].
type paragraph struct{ title, body, end int }

// Add takes the words of one paragraph, and of the title that it stands under.
// It passes over what comes after a hundred million words.
func (t *Trainer) Add(title, body []string) {
	if len(t.tokens) > maxTokens {
		return
	}
	p := paragraph{title: len(t.tokens)}
	// Only a title of one word says that the paragraph is about that word.
	if len(title) == 1 {
		t.tokens = append(t.tokens, t.counter.Add(title[0], 0))
	}
	p.body = len(t.tokens)
	for _, word := range body {
		t.tokens = append(t.tokens, t.counter.Add(word, 1))
	}
	p.end = len(t.tokens)
	t.paragraphs = append(t.paragraphs, p)
}

// renumber folds plurals into singulars, numbers the tokens by frequency and returns the words to model.
// Tokens with a number past those words are too rare.
func (t *Trainer) renumber(maxWords int) []string {
	var lemmas text.Counter
	lemma := make([]uint32, len(t.counter.Words))
	for id, word := range t.counter.Words {
		count := t.counter.Counts[id]
		for _, singular := range text.Singulars(word) {
			if s, ok := t.counter.Find(singular); ok && t.counter.Counts[s]*4 >= count {
				word, count = singular, max(count, t.counter.Counts[s])
			}
		}
		lemma[id] = lemmas.Add(word, t.counter.Counts[id])
	}
	words, rank := lemmas.Ranked()
	for i, id := range t.tokens {
		t.tokens[i] = rank[lemma[id]]
	}
	frequent := 0
	for _, count := range lemmas.Counts {
		if count >= minCount {
			frequent++
		}
	}
	return words[:min(frequent, maxWords)]
}

// An occurrence is a token and its paragraph.
type occurrence struct{ token, paragraph uint32 }

// occurrences lists where each of the first n words stands.
func (t *Trainer) occurrences(n int) [][]occurrence {
	counts := make([]int, n)
	for _, id := range t.tokens {
		if int(id) < n {
			counts[id]++
		}
	}
	lists := make([][]occurrence, n)
	for id, count := range counts {
		lists[id] = make([]occurrence, 0, count)
	}
	for i, p := range t.paragraphs {
		for at := p.title; at < p.end; at++ {
			if id := t.tokens[at]; int(id) < n {
				lists[id] = append(lists[id], occurrence{uint32(at), uint32(i)})
			}
		}
	}
	return lists
}

// neighbours visits the words that count as context of one occurrence. Besides those in its window, a title
// meets the start of its paragraph, which in a dictionary or an encyclopedia is its definition.
func (t *Trainer) neighbours(o occurrence, visit func(id uint32, weight float32)) {
	p, at := t.paragraphs[o.paragraph], int(o.token)
	byPlace := func(at int) float32 { return titleWeight * (1 - float32(at-p.body)/titleReach) }
	if at < p.body {
		for i := p.body; i < min(p.end, p.body+titleReach); i++ {
			visit(t.tokens[i], byPlace(i))
		}
		return
	}
	if p.title < p.body && at < p.body+titleReach {
		visit(t.tokens[p.title], 2*byPlace(at))
	}
	for i := max(p.body, at-window); i < min(p.end, at+window+1); i++ {
		if i != at {
			visit(t.tokens[i], 1-float32(max(i-at, at-i)-1)/window)
		}
	}
}

// A cell is one dimension of a word's profile.
type cell struct {
	column uint32
	value  float32
}

// profiles gives each word's distributional profile, weighted by PPMI times log count and of unit length.
// Counting one word at a time keeps memory in step with the corpus rather than with the pairs in it.
func (t *Trainer) profiles(lists [][]occurrence, columns int) [][]cell {
	words := len(lists)
	// Smoothing the contexts' shares keeps rare ones from dominating.
	share, total := make([]float64, columns), 0.0
	for id := range share {
		share[id] = math.Pow(float64(len(lists[id])), .75)
		total += share[id]
	}
	rows := make([][]cell, words)
	inParallel(words, func(ids iter.Seq[int]) {
		counts := make([]float32, columns)
		var row []cell
		for id := range ids {
			row = row[:0]
			sum := 0.0
			for _, o := range lists[id] {
				t.neighbours(o, func(other uint32, weight float32) {
					if int(other) < columns && int(other) != id {
						if counts[other] == 0 {
							row = append(row, cell{column: other})
						}
						counts[other] += weight
						sum += float64(weight)
					}
				})
			}
			for i, c := range row {
				count := float64(counts[c.column])
				row[i].value = float32(math.Log(count/sum*total/share[c.column]) * math.Log1p(count))
				counts[c.column] = 0
			}
			rows[id] = strongest(row, id, columns)
		}
	})
	return rows
}

// strongest copies the largest positive cells, adds the word to its own profile and scales to unit length.
func strongest(row []cell, id, columns int) []cell {
	row = slices.DeleteFunc(row, func(c cell) bool { return c.value <= 0 })
	slices.SortFunc(row, func(a, b cell) int { return cmp.Or(cmp.Compare(b.value, a.value), cmp.Compare(a.column, b.column)) })
	row = append(make([]cell, 0, min(len(row), maxCells)+1), row[:min(len(row), maxCells)]...)
	if len(row) > 0 && id < columns {
		row = append(row, cell{uint32(id), row[0].value * selfWeight})
	}
	var sum float64
	for _, c := range row {
		sum += float64(c.value * c.value)
	}
	for i := range row {
		row[i].value /= float32(math.Sqrt(sum))
	}
	return row
}
