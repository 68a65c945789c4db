package enrich

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/server/describe"
	"github.com/sensegraph/sensegraph/server/results"
	"github.com/sensegraph/sensegraph/server/similar"
)

// The graph holds each stream's nearest few by each method. An analyzer that compares picks them from a shortlist.
const (
	nearestFew = 5
	shortlist  = 15
)

// method keeps the index and the stored lists of one way of measuring similarity.
type method struct {
	*Enricher
	name  string
	lane  *lane
	index similar.Index

	// vectors is held from a change of the index until the lists that it affects are queued.
	vectors sync.Mutex
	// sum digests every vector, and settled is the sum that is stored.
	sum, settled uint64
}

func (e *Enricher) method(name string) *method {
	e.mu.Lock()
	defer e.mu.Unlock()
	m := e.methods[name]
	if m == nil {
		m = &method{Enricher: e, name: name}
		m.lane = e.newLane("similar by "+name, m.plan)
		m.lane.patient = true
		e.methods[name] = m
	}
	return m
}

func (m *method) vector(id string) []float32 {
	if m.name == results.Combined {
		if v := m.Verdicts.Lookup(id); v != nil {
			return v.Vector
		}
	} else if run := m.runs.Lookup(results.Key(m.name, id)); run != nil {
		return run.Vector
	}
	return nil
}

func vectorDigest(id string, vector []float32) uint64 {
	if len(vector) == 0 {
		return 0
	}
	sum := digest(id)
	for _, v := range vector {
		sum = (sum ^ uint64(math.Float32bits(v))) * 0x9e3779b97f4a7c15
		sum ^= sum >> 29
	}
	return sum
}

// update brings one stream's vector into the index.
func (m *method) update(id string) {
	m.vectors.Lock()
	defer m.vectors.Unlock()
	old, vector := m.index.Vector(id), m.vector(id)
	m.sum ^= vectorDigest(id, old) ^ vectorDigest(id, vector)
	affected := m.index.Set(id, vector)
	if old != nil && len(vector) == 0 {
		// A large index may overlook a list, and none may point at a stream that is gone.
		for q := range m.Graph.Snapshot().Quads(rdf.Quad{P: describe.SimilarTo, O: rdf.IRI(m.Base.Stream(id))}) {
			if other, ok := strings.CutPrefix(q.G.Value(), describe.SimilarGraph(m.name, "").Value()); ok {
				affected = append(affected, other)
			}
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.lane.mark(affected...)
}

// restoreMethods fills the indexes. Which lists a change affects is known only in memory, so if the vectors are not
// those that the lists were last settled on, every list is checked.
func (e *Enricher) restoreMethods() error {
	ids := map[string][]string{results.Combined: e.Verdicts.Keys()}
	for _, key := range slices.Concat(e.runs.Keys(), e.lists.Keys()) {
		name, id, _ := strings.Cut(key, "/")
		ids[name] = append(ids[name], id)
	}
	for name, ids := range ids {
		settled, err := results.Settled.Get(e.ctx, e.Engine, name)
		if err != nil {
			return err
		}
		e.method(name).restore(ids, settled)
	}
	return nil
}

func (m *method) restore(ids []string, settled *uint64) {
	m.vectors.Lock()
	defer m.vectors.Unlock()
	for _, id := range ids {
		if vector := m.vector(id); len(vector) > 0 && m.index.Vector(id) == nil {
			var reach *similar.Reach
			if list := m.lists.Lookup(results.Key(m.name, id)); list != nil {
				reach = &similar.Reach{Distance: list.Reach, ID: list.Last}
			}
			m.index.Restore(id, vector, reach)
			m.sum ^= vectorDigest(id, vector)
		}
	}
	if settled != nil {
		m.settled = *settled
	}
	if m.settled != digest(m.sum, m.Base) {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.lane.mark(ids...)
	}
}

func (e *Enricher) saveSettled() {
	e.mu.Lock()
	methods := slices.Collect(maps.Values(e.methods))
	e.mu.Unlock()
	for _, m := range methods {
		m.vectors.Lock()
		e.mu.Lock()
		sum := digest(m.sum, m.Base)
		save := len(m.lane.jobs) == 0 && sum != m.settled
		e.mu.Unlock()
		if save && results.Settled.Save(e.ctx, e.Engine, m.name, &sum) == nil {
			m.settled = sum
		}
		m.vectors.Unlock()
	}
}

func (m *method) plan(id string, _ *request) (step, time.Time) {
	key := results.Key(m.name, id)
	last := m.lists.Lookup(key)
	size := nearestFew
	if comparer, _ := m.comparer(m.ctx); comparer != nil {
		size = shortlist
	}
	vector, matches, reach := m.index.List(id, size)
	var list *results.List
	if vector != nil {
		list = &results.List{Digest: digest(m.Base, vectorDigest(id, vector)), Reach: reach.Distance, Last: reach.ID}
		for _, match := range matches {
			list.Digest = list.Digest*31 + vectorDigest(match.ID, match.Vector)
		}
	}
	if list == last || list != nil && last != nil && *list == *last {
		return nil, time.Time{}
	}
	return func(ctx context.Context) (*change, error) {
		nearest, err := m.rank(ctx, Subject{ID: id}, matches, nearestFew)
		c := &change{graphs: []describe.Graph{m.Base.Similar(m.name, id, nearest)}}
		put(c, m.lists, key, list)
		return c, err
	}, time.Time{}
}
