package cayleystore

import (
	"context"

	"github.com/cayleygraph/cayley/graph/iterator"
	"github.com/cayleygraph/cayley/graph/refs"

	"github.com/sensegraph/sensegraph/graph/store"
)

// hop is one step along quads: the nodes at one position of the quads that match a pattern and the legs.
// It does on one index range what Cayley's HasA, And and LinksTo do on all the quads of a node.
type hop struct {
	*planner
	pattern store.Quad
	result  uint8
	tags    [4][]string
	legs    []leg
	byGraph bool // the graph matters, so only named graphs count and a triple comes once for each
}

// leg limits one position to the nodes of a plan.
type leg struct {
	at uint8
	*plan
}

// fan estimates how many of the pattern's quads a node has at a position.
func (h *hop) fan(at uint8, total float64) float64 {
	if at == store.P || at == store.G {
		return total / 8
	}
	stats := h.statsOf(h.pattern[store.P])
	distinct := stats.Subjects
	if at == store.O {
		distinct = stats.Objects
	}
	return total / float64(max(1, distinct))
}

// plan chooses between reading the pattern's quads and following them from the nodes of one leg.
func (h *hop) plan() *plan {
	total := float64(h.snap.Estimate(h.pattern))
	p := &plan{size: total}
	perQuad := 1.0
	for _, l := range h.legs {
		perQuad += l.lookupCost
		p.paths = p.paths || l.paths || l.repeats
	}
	p.scanCost, p.lookupCost, p.repeats = total*perQuad, 1+h.fan(h.result, total)*perQuad, true
	if len(h.legs) > 0 {
		p.scanCost *= 2 // when in doubt follow a leg, whose results stream where looked-up paths pile up
	}
	lead := -1
	for i, l := range h.legs {
		quads := l.size * h.fan(l.at, total)
		if l.ids != nil {
			quads = 0
			for _, id := range l.ids {
				if pattern, ok := bind(h.pattern, l.at, id); ok {
					quads += float64(h.snap.Estimate(pattern))
				}
			}
		}
		p.size = min(p.size*quads/max(1, total), 1e30)
		if cost := l.scanCost + l.size + quads*(perQuad-l.lookupCost); !p.ordered && (l.ordered || cost < p.scanCost) {
			lead, p.scanCost, p.ordered = i, cost, l.ordered
		}
	}
	if lead >= 0 && len(h.legs) == 1 {
		p.paths = h.legs[lead].paths
	}
	p.scan = func() iterator.Scanner { return h.start(lead, true) }
	p.lookup = func() iterator.Index { return h.start(-1, false) }
	return p
}

// bind puts id in a pattern, unless another is there.
func bind(pattern store.Quad, at uint8, id store.ID) (store.Quad, bool) {
	old := pattern[at]
	pattern[at] = id
	return pattern, old == store.Any || old == id
}

func (h *hop) start(lead int, scanning bool) *hopIterator {
	it := &hopIterator{hop: h, scanning: scanning, checks: checks{product: h.product}}
	for i, l := range h.legs {
		if i != lead {
			it.checks.list, it.checked = append(it.checks.list, check{index: l.lookup()}), append(it.checked, l.at)
			continue
		}
		if it.lead, it.leadAt = l.scan(), l.at; l.paths {
			it.replay = &replay{from: it.lead, spend: h.qs.spend}
			it.lead = it.replay
		}
	}
	if scanning && lead < 0 {
		it.quads.open(h.snap, h.pattern)
	}
	return it
}

type hopIterator struct {
	base
	hop      *hop
	scanning bool
	lead     iterator.Scanner
	leadAt   uint8
	replay   *replay // the lead, if it has paths: each of its quads needs them all
	checks   checks
	checked  []uint8 // the position of each check
	quads    quadCursor
	quad     store.Quad
}

// follow starts on the quads that hold a node.
func (it *hopIterator) follow(at uint8, ref refs.Ref) bool {
	id, known := idOf(it.hop.snap, ref)
	pattern, ok := bind(it.hop.pattern, at, id)
	if it.quad = (store.Quad{}); known && ok {
		it.quads.open(it.hop.snap, pattern)
	}
	return known && ok
}

func (it *hopIterator) nextQuad(ctx context.Context) bool {
	for it.alive(ctx) {
		q, ok := it.quads.next()
		if !ok {
			break
		}
		if it.hop.byGraph && q[store.G] == store.DefaultGraph || !it.hop.byGraph && q.SameTriple(it.quad) {
			continue
		}
		it.quad = q
		for i, at := range it.checked {
			it.checks.list[i].ref = nodeOf(it.hop.snap, q[at])
		}
		if it.checks.pass(ctx, 0) {
			return true
		}
	}
	return false
}

func (it *hopIterator) Next(ctx context.Context) bool {
	for !it.nextQuad(ctx) {
		if it.lead == nil || it.err != nil || !it.lead.Next(ctx) {
			it.alive(ctx)
			return false
		}
		it.follow(it.leadAt, it.lead.Result())
	}
	if it.replay != nil {
		it.replay.path = 0
	}
	it.result = nodeOf(it.hop.snap, it.quad[it.hop.result])
	return true
}

func (it *hopIterator) Contains(ctx context.Context, ref refs.Ref) bool {
	it.result = ref
	return it.follow(it.hop.result, ref) && it.nextQuad(ctx)
}

func (it *hopIterator) NextPath(ctx context.Context) bool {
	return it.checks.nextPath(ctx, it.lead) || !it.scanning && it.nextQuad(ctx)
}

func (it *hopIterator) TagResults(tags map[string]refs.Ref) {
	it.checks.tagResults(tags, it.lead)
	for at, names := range &it.hop.tags {
		for _, name := range names {
			tags[name] = nodeOf(it.hop.snap, it.quad[at])
		}
	}
}
