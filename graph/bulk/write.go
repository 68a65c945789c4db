package bulk

import (
	"context"
	"slices"

	"github.com/sensegraph/sensegraph/graph/formats"
	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/graph/store"
	"github.com/sensegraph/sensegraph/internal/pace"
)

// Selection lists the terms allowed at each position (store.S, P, O, G). No terms allows all, and an empty term is the default graph.
type Selection [4][]rdf.Term

// Export writes the selected quads and closes w. With graphs they come graph by graph; without, each triple comes once.
// Either way a subject's statements come together.
func Export(ctx context.Context, snap *store.Snapshot, selection Selection, graphs bool, w formats.Writer) error {
	f, ok := resolve(snap, selection)
	if !ok {
		return w.Close()
	}
	ctx, done := pace.Context(ctx)
	defer done()
	var last store.Quad
	write := func(pattern store.Quad) error {
		for q := range snap.Match(pattern) {
			if err := ctx.Err(); err != nil {
				return err
			}
			if !f.allows(q) || !graphs && q.SameTriple(last) {
				continue
			}
			if err := w.Write(snap.Quad(q)); err != nil {
				return err
			}
			last = q
		}
		return nil
	}
	pattern := f.pattern()
	if !graphs || pattern != (store.Quad{}) {
		if err := write(pattern); err != nil {
			return err
		}
		return w.Close()
	}
	for g := range snap.Distinct(store.G) {
		if !f.allowsAt(store.G, g) {
			continue
		}
		if err := write(store.Quad{store.G: g}); err != nil {
			return err
		}
	}
	return w.Close()
}

// filter is a Selection as sorted IDs.
type filter [4][]store.ID

// resolve is false if nothing can match.
func resolve(snap *store.Snapshot, selection Selection) (f filter, ok bool) {
	for at, terms := range selection {
		for _, t := range terms {
			if id, known := snap.Lookup(t); known {
				f[at] = append(f[at], id)
			}
		}
		if slices.Sort(f[at]); len(terms) > 0 && f[at] == nil {
			return f, false
		}
	}
	return f, true
}

// pattern binds the positions that allow one term.
func (f *filter) pattern() (pattern store.Quad) {
	for at, ids := range f {
		if len(ids) == 1 {
			pattern[at] = ids[0]
		}
	}
	return pattern
}

func (f *filter) allowsAt(at int, id store.ID) bool {
	if f[at] == nil {
		return true
	}
	_, found := slices.BinarySearch(f[at], id)
	return found
}

func (f *filter) allows(q store.Quad) bool {
	for at, id := range q {
		if !f.allowsAt(at, id) {
			return false
		}
	}
	return true
}
