// Package similar finds the nearest vectors to a given one, and whose nearest a change affects.
//
// The index is a ball tree, searched nearest ball first. It is rebuilt from the vectors in well under a second,
// so it is never stored. Searches measure a bounded number of points, which keeps enrichment linear.
package similar

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sync"
)

const unbounded = float32(math.MaxFloat32)

// Match is a vector that a search found.
type Match struct {
	ID       string
	Distance float32
	Vector   []float32
}

// Reach is the end of a point's list of neighbours: anything that sorts before it belongs in the list.
type Reach struct {
	Distance float32
	ID       string
}

// Index holds vectors by ID. Vectors of different lengths are never neighbours.
// Its zero value is empty, and it is safe for concurrent use.
type Index struct {
	mu     sync.Mutex
	points map[string]*point
	// trees has a root for each length of vector. It is nil until a search needs it, and after many changes.
	trees   map[int]*node
	changes int
}

// Restore adds a vector with the reach that List once gave it, or nil if it has no list. No list is affected.
func (x *Index) Restore(id string, vector []float32, reach *Reach) {
	x.mu.Lock()
	defer x.mu.Unlock()
	p := &point{id: id, vector: vector, reach: -1}
	if reach != nil {
		p.reach, p.last = reach.Distance, reach.ID
	}
	x.add(p)
}

// Set changes a vector, or removes it if vector is empty. It returns the IDs whose lists may now differ.
func (x *Index) Set(id string, vector []float32) (affected []string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	old := x.points[id]
	if old == nil && len(vector) == 0 || old != nil && slices.Equal(old.vector, vector) {
		return nil
	}
	affected = []string{id}
	if old != nil {
		affected = append(affected, x.tree(old.vector).reaching(id, old.vector)...)
		old.leaf.release(old)
		delete(x.points, id)
	}
	if len(vector) > 0 {
		if root := x.tree(vector); root != nil {
			affected = append(affected, root.reaching(id, vector)...)
		}
		x.add(&point{id: id, vector: vector, reach: -1})
	}
	if x.changes++; x.changes > len(x.points)/2+leafSize {
		x.trees = nil
	}
	return affected
}

// Len is the number of vectors.
func (x *Index) Len() int {
	x.mu.Lock()
	defer x.mu.Unlock()
	return len(x.points)
}

// Vector returns the vector of id, or nil.
func (x *Index) Vector(id string) []float32 {
	x.mu.Lock()
	defer x.mu.Unlock()
	if p := x.points[id]; p != nil {
		return p.vector
	}
	return nil
}

// Nearest returns up to k of the vectors that keep accepts, nearest first.
func (x *Index) Nearest(vector []float32, k int, keep func(id string) bool) []Match {
	x.mu.Lock()
	defer x.mu.Unlock()
	root := x.tree(vector)
	if root == nil || k <= 0 {
		return nil
	}
	return root.nearest(vector, k, keep)
}

// List returns the k nearest to id, and from then on Set reports id when they may have changed.
// The vector is nil if the index does not hold id.
func (x *Index) List(id string, k int) (vector []float32, list []Match, reach Reach) {
	x.mu.Lock()
	defer x.mu.Unlock()
	p := x.points[id]
	if p == nil {
		return nil, nil, reach
	}
	list = x.tree(p.vector).nearest(p.vector, k, func(other string) bool { return other != id })
	reach.Distance = unbounded
	if len(list) == k {
		reach = Reach{list[k-1].Distance, list[k-1].ID}
	}
	p.reach, p.last = reach.Distance, reach.ID
	for n := p.leaf; n != nil; n = n.parent {
		n.reach = max(n.reach, p.reach)
	}
	return p.vector, list, reach
}

func (x *Index) add(p *point) {
	if x.points == nil {
		x.points = map[string]*point{}
	}
	x.points[p.id] = p
	if root := x.trees[len(p.vector)]; root != nil {
		root.insert(p)
	} else {
		x.trees = nil
	}
}

// tree returns the root over vectors as long as this one, or nil if there are none.
func (x *Index) tree(vector []float32) *node {
	if x.trees == nil {
		x.trees, x.changes = map[int]*node{}, 0
		byLength := map[int][]*point{}
		// A fixed order gives every node of a cluster, and every restart, the same tree.
		for _, p := range slices.SortedFunc(maps.Values(x.points), func(a, b *point) int { return cmp.Compare(a.id, b.id) }) {
			byLength[len(p.vector)] = append(byLength[len(p.vector)], p)
		}
		for length, points := range byLength {
			x.trees[length] = &node{}
			x.trees[length].fill(points)
		}
	}
	return x.trees[len(vector)]
}
