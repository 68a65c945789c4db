package similar

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// clustered draws vectors as streams give them: around a few dozen kinds, varying in a few directions each.
func clustered(r *rand.Rand, n, dims int) [][]float32 {
	const kinds, directions = 30, 8
	random := func(scale float64) []float32 {
		v := make([]float32, dims)
		for i := range v {
			v[i] = float32(r.NormFloat64() * scale)
		}
		return v
	}
	var basis [kinds][directions + 1][]float32
	for k := range basis {
		for d := range basis[k] {
			basis[k][d] = random(1)
		}
	}
	vectors := make([][]float32, n)
	for i := range vectors {
		b := basis[int(kinds*r.Float64()*r.Float64())]
		vectors[i] = random(0.1)
		for d, direction := range b {
			w := float32(1)
			if d > 0 {
				w = float32(r.NormFloat64() * 0.4)
			}
			for j := range direction {
				vectors[i][j] += w * direction[j]
			}
		}
	}
	return vectors
}

func exact(all map[string][]float32, id string, k int) []string {
	var best []Match
	for other, v := range all {
		if other != id && len(v) == len(all[id]) {
			m := Match{ID: other, Distance: distance(all[id], v)}
			at, _ := slices.BinarySearchFunc(best, m, byDistance)
			best = slices.Insert(best, at, m)
			best = best[:min(k, len(best))]
		}
	}
	return ids(best)
}

func ids(matches []Match) (out []string) {
	for _, m := range matches {
		out = append(out, m.ID)
	}
	return out
}

func TestListsStayExactWhenOnlyAffectedOnesAreRedone(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	pool := append(clustered(r, 300, 6), clustered(r, 20, 3)...) // drawn with repeats, so ties occur
	var index Index
	all, lists := map[string][]float32{}, map[string][]string{}
	for step := range 3000 {
		id := fmt.Sprint("s", r.IntN(500))
		all[id] = pool[r.IntN(len(pool))]
		if r.IntN(5) == 0 {
			delete(all, id)
		}
		for _, affected := range index.Set(id, all[id]) {
			_, list, _ := index.List(affected, 5)
			lists[affected] = ids(list)
		}
		if step%250 == 249 {
			for id := range all {
				if want := exact(all, id, 5); !slices.Equal(lists[id], want) {
					t.Fatalf("step %d: %s lists %v, want %v", step, id, lists[id], want)
				}
			}
		}
	}
}

func large(n int) (*Index, map[string][]float32) {
	index, all := &Index{}, map[string][]float32{}
	for i, v := range clustered(rand.New(rand.NewPCG(3, 4)), n, 32) {
		all[fmt.Sprint("s", i)] = v
		index.Restore(fmt.Sprint("s", i), v, nil)
	}
	return index, all
}

func TestRecallAtAHundredThousandStreams(t *testing.T) {
	index, all := large(100_000)
	found := 0
	for i := range 50 {
		id := fmt.Sprint("s", i)
		_, list, _ := index.List(id, 10)
		for _, want := range exact(all, id, 10) {
			if slices.Contains(ids(list), want) {
				found++
			}
		}
	}
	t.Logf("recall %.3f", float64(found)/500)
	if found < 475 {
		t.Errorf("recall is %d of 500, want 0.95", found)
	}
}

func TestARareFilterStillFindsItsStreams(t *testing.T) {
	index, all := large(20_000)
	got := index.Nearest(all["s0"], 3, func(id string) bool { return id == "s19999" || id == "s777" })
	if len(got) != 2 {
		t.Errorf("found %v, want both", ids(got))
	}
}

func BenchmarkTop10(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			index, _ := large(n)
			index.List("s0", 10)
			for i := 0; b.Loop(); i++ {
				index.List(fmt.Sprint("s", i%n), 10)
			}
		})
	}
}
