package app

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unique"

	"github.com/sensegraph/sensegraph/server/archive"
	"github.com/sensegraph/sensegraph/server/fault"
	"github.com/sensegraph/sensegraph/server/results"
)

// entry is a stream with all that lists filter and sort by. It is never changed.
type entry struct {
	stream  *archive.Stream
	station *archive.Station
	verdict *results.Verdict
	// property and kind are the label's, or else the verdict's.
	property, kind string
	// These repeat what the pointers lead to, since following them for every stream takes most of a listing's time.
	points     int64
	confidence float64
	judged     bool
	// name is station/column, and words is what a search looks in. Both are in lower case.
	name, words string
}

var unjudged results.Verdict

func (a *App) entry(st *archive.Stream) *entry {
	station, _ := a.Archive.Station(st.Station)
	e := &entry{stream: st, station: cmp.Or(station, &archive.Station{}), verdict: cmp.Or(a.Services.Verdicts.Lookup(st.ID), &unjudged)}
	e.property, e.kind = e.verdict.Property, e.verdict.Kind
	if st.Label != "" {
		e.property, e.kind = st.Label, kindOf(st.Label)
	}
	e.property, e.kind = unique.Make(e.property).Value(), unique.Make(e.kind).Value()
	e.points, e.judged = st.Points, e.verdict.Evidence != 0
	e.confidence = Stream{Labelled: st.Label != "", Candidates: e.verdict.Candidates}.Confidence()
	e.name = strings.ToLower(e.station.Name + "/" + st.Name)
	words := slices.Concat([]string{"", e.station.Name, st.Name, st.Description, e.property, e.kind, st.ID}, st.Tags, e.verdict.Terms)
	e.words = spaced(strings.Join(words, " ")) + " "
	return e
}

func byName(a, b *entry) int {
	if order := strings.Compare(a.name, b.name); order != 0 {
		return order
	}
	return strings.Compare(a.stream.ID, b.stream.ID)
}

// catalog keeps entries in order of name, and redoes only those that have changed.
type catalog struct {
	mu      sync.Mutex
	entries []*entry
	at      map[string]int

	// dirty has a lock of its own, so that a long listing never holds up a write. It is nil until the first.
	dirtyMu sync.Mutex
	dirty   map[string]bool
}

func (c *catalog) changed(id string) {
	c.dirtyMu.Lock()
	defer c.dirtyMu.Unlock()
	if c.dirty != nil {
		c.dirty[id] = true
	}
}

// entries lists every stream by name. The caller must not change the slice.
func (a *App) entries() []*entry {
	entries, _ := a.refreshed()
	return entries
}

// lookup returns a function that finds the entry of an ID, or nil, as things stand now.
func (a *App) lookup() func(id string) *entry {
	entries, at := a.refreshed()
	return func(id string) *entry {
		if i, ok := at[id]; ok {
			return entries[i]
		}
		return nil
	}
}

func (a *App) refreshed() ([]*entry, map[string]int) {
	c := &a.catalog
	c.mu.Lock()
	defer c.mu.Unlock()
	c.dirtyMu.Lock()
	dirty := c.dirty
	c.dirty = map[string]bool{}
	c.dirtyMu.Unlock()
	if dirty == nil {
		dirty = map[string]bool{}
		for _, st := range a.Archive.Streams() {
			dirty[st.ID] = true
		}
	}
	if len(dirty) == 0 {
		return c.entries, c.at
	}

	entries, moved := slices.Clone(c.entries), false
	var added []*entry
	for id := range dirty {
		var e *entry
		if st, ok := a.Archive.Stream(id); ok {
			e = a.entry(st)
		}
		i, listed := c.at[id]
		if listed && e != nil && entries[i].name == e.name {
			entries[i] = e
			continue
		}
		if moved = true; listed {
			entries[i] = nil
		}
		if e != nil {
			added = append(added, e)
		}
	}
	if moved {
		entries = append(slices.DeleteFunc(entries, func(e *entry) bool { return e == nil }), added...)
		slices.SortFunc(entries, byName)
		c.at = make(map[string]int, len(entries))
		for i, e := range entries {
			c.at[e.stream.ID] = i
		}
	}
	c.entries = entries
	return entries, c.at
}

// shortestPrefix is long enough that a mistyped name is not the start of some ID, even among a million.
const shortestPrefix = 7

// Resolve finds the stream that a person means by its ID, the start of its ID, its IRI or station/column.
func (a *App) Resolve(ref string) (*archive.Stream, error) {
	if id, ok := a.Base.StreamID(strings.Trim(ref, "<>")); ok {
		ref = id
	}
	if st, ok := a.Archive.Resolve(ref); ok {
		return st, nil
	}
	entries, name := a.entries(), strings.ToLower(ref)
	first, _ := slices.BinarySearchFunc(entries, name, func(e *entry, name string) int { return cmp.Compare(e.name, name) })
	var found, exact []*entry
	for _, e := range entries[first:] {
		if e.name != name {
			break
		}
		if found = append(found, e); e.station.Name+"/"+e.stream.Name == ref {
			exact = append(exact, e)
		}
	}
	if len(exact) > 0 {
		found = exact
	}
	if len(found) == 0 && len(ref) >= shortestPrefix {
		found = slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return !strings.HasPrefix(e.stream.ID, ref) })
	}
	switch len(found) {
	case 0:
		return nil, fault.NotFound.Errorf("no stream is called %q: give an id or STATION/COLUMN, as `sensegraph streams list` shows them", ref)
	case 1:
		return found[0].stream, nil
	}
	return nil, fault.Invalid.Errorf("%q fits %d streams, among them %s and %s: give the id", ref, len(found), found[0].stream.ID, found[1].stream.ID)
}

func (a *App) resolveAll(refs []string) (ids []string, err error) {
	for _, ref := range refs {
		st, err := a.Resolve(ref)
		if err != nil {
			return nil, err
		}
		ids = append(ids, st.ID)
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}
