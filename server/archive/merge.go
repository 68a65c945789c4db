package archive

import (
	"cmp"
	"context"
	"slices"

	"github.com/sensegraph/sensegraph/server/fault"
	"github.com/sensegraph/sensegraph/server/storage"
)

// merger joins pairs of streams in one change.
type merger struct {
	pairs      [][2]*record // the claimed stream, and the one that it takes in, as it was
	report     *Report
	onConflict OnConflict
}

// OnConflict says what a merge does when two streams have different readings at one time.
type OnConflict bool

// The choices for a merge.
const (
	// RefuseConflicts makes it fail, so that no reading is lost.
	RefuseConflicts OnConflict = false
	// DropConflicts keeps the reading of the stream that stays.
	DropConflicts OnConflict = true
)

// Merge moves the readings, masks and other notes of stream from into stream into, and removes from. Later readings
// for from go to into, and links to it as an upstream gauge lead to into. Streams in different units are refused.
func (a *Archive) Merge(ctx context.Context, into, from string, onConflict OnConflict) (*Report, error) {
	if into == from {
		return nil, fault.Invalid.Errorf("stream %s cannot be merged into itself", into)
	}
	return a.merge(ctx, onConflict, func(m *merger, tx *txn) error {
		return m.plan(tx, into, from)
	})
}

// MergeStations merges each stream of station from into the stream of into that has its name and unit, and moves
// the others there under their own IDs. Later files of from go to into.
func (a *Archive) MergeStations(ctx context.Context, into, from string, onConflict OnConflict) (*Report, error) {
	if into == from {
		return nil, fault.Invalid.Errorf("station %s cannot be merged into itself", into)
	}
	return a.merge(ctx, onConflict, func(m *merger, tx *txn) error {
		return m.planStations(tx, into, from)
	})
}

func (a *Archive) merge(ctx context.Context, onConflict OnConflict, plan func(*merger, *txn) error) (*Report, error) {
	var m merger
	err := a.update(ctx, false, func(tx *txn) error {
		m = merger{report: &Report{}, onConflict: onConflict}
		if err := plan(&m, tx); err != nil {
			return err
		}
		moved := map[string]string{}
		for _, pair := range m.pairs {
			into, from := pair[0], pair[1]
			moved[from.ID], into.Upstream = into.ID, union(into.Upstream, from.Upstream)
		}
		tx.relink(moved)
		return nil
	}, m.write)
	if err != nil {
		return nil, err
	}
	return m.report, nil
}

func (m *merger) planStations(tx *txn, into, from string) error {
	for _, id := range []string{into, from} {
		if !tx.get(id).isStation() {
			return fault.NotFound.Errorf("station %q was %w", id, storage.ErrNotFound)
		}
	}
	old, members := tx.get(from), tx.recordsOf(from)
	if int64(len(members)) != old.children {
		return storage.ErrConflict // the mirror shows only part of another node's change
	}
	busy := map[string]bool{} // a stream takes part in at most one merge of a change
	for _, member := range members {
		target := follow(tx.get, member.ID)
		if target == nil {
			return storage.ErrConflict
		}
		r := tx.edit(member.ID)
		tx.adopt(into, r)
		switch id, found, _ := route(tx.get, into, r.Name, r.Unit); {
		case found == nil:
			alias := &record{Stream: Stream{ID: id, Name: r.Name, Unit: r.Unit}, movedTo: target.ID}
			tx.put(id, alias)
			tx.adopt(into, alias)
			target = tx.edit(target.ID)
			target.aliases = append(slices.Clip(target.aliases), id)
		case r.isStream() && found.ID != r.ID && !busy[found.ID] && !busy[r.ID]:
			busy[found.ID], busy[r.ID] = true, true
			if err := m.plan(tx, found.ID, r.ID); err != nil {
				return err
			}
		}
	}
	tx.completeSite(tx.get(into), old.site)
	tx.put(from, &record{Stream: Stream{ID: from}, site: &Station{}, movedTo: into})
	return nil
}

func (m *merger) plan(tx *txn, intoID, fromID string) error {
	into, err := tx.editStream(intoID)
	if err != nil {
		return err
	}
	from, err := tx.editStream(fromID)
	if err != nil {
		return err
	}
	if !sameUnit(into.Unit, from.Unit) {
		return fault.Conflict.Errorf("stream %s is in %s and stream %s is in %s: merging would mix them", intoID, into.Unit, fromID, from.Unit)
	}
	m.pairs = append(m.pairs, [2]*record{into, from})
	into.aliases = slices.Concat(into.aliases, from.aliases, []string{fromID})
	tx.put(fromID, &record{
		Stream: Stream{ID: fromID, Station: from.Station, Name: from.Name, Unit: from.Unit}, position: from.position, movedTo: intoID,
	})
	return nil
}

func (m *merger) write(tx *txn) error {
	for _, pair := range m.pairs {
		if err := m.move(tx, pair[0], pair[1]); err != nil {
			return err
		}
	}
	return nil
}

func (m *merger) move(tx *txn, into, from *record) error {
	entries, err := tx.dropReadings(from)
	if err != nil {
		return err
	}
	before := into.Masks
	if err := into.absorbNotes(from); err != nil {
		return err
	}
	if err := tx.remask(into, before); err != nil {
		return err
	}
	var batch series
	count := int64(0)
	for _, e := range entries {
		count += int64(e.count)
	}
	marks := newAnchors(into.Name, count, anchorDensity(1))
	readings := marks.watch(source{from.begin, from.end, func() (series, error) {
		if len(entries) == 0 {
			return series{}, nil
		}
		if err := tx.chunks(from.ID).load(entries[0], &batch); err != nil {
			return series{}, err
		}
		entries = entries[1:]
		return batch, nil
	}})
	t := newTally(m.report, into, from.Name, nil)
	if err := tx.write(into, readings, false, t); err != nil {
		return err
	}
	if t.finish(); t.Conflicting > 0 && m.onConflict == RefuseConflicts {
		return fault.Conflict.Errorf("%d of the %d readings of stream %s contradict stream %s, the first at %s: merging would lose them, so it needs --drop-conflicts",
			t.Conflicting, count, from.ID, into.ID, formatTime(t.firstConflict))
	}
	if from.Updated.After(into.Updated) {
		into.Updated, into.Live = from.Updated, from.Live
	}
	return marks.store(tx, into.ID, from.begin == into.begin, from.end == into.end)
}

func (r *record) absorbNotes(from *record) error {
	if r.Unit == "" && from.Unit != "" {
		r.Unit = from.Unit
		r.Revision++
	}
	r.Label, r.Description = cmp.Or(r.Label, from.Label), cmp.Or(r.Description, from.Description)
	r.Tags, r.Merged = union(r.Tags, from.Tags), slices.Concat(r.Merged, []string{from.ID}, from.Merged)
	r.Masks = slices.Clone(r.Masks)
	for _, mask := range from.Masks {
		// An open-ended mask was about the other stream's readings only.
		mask.ID, mask.From, mask.To = "", max(mask.From, from.begin), min(mask.To, from.end)
		if mask.From <= mask.To && !slices.ContainsFunc(r.Masks, func(own Mask) bool { return sameCover(own, mask) }) {
			r.Masks = append(r.Masks, mask)
		}
	}
	return r.complete()
}

// union returns a new list.
func union(a, b []string) []string {
	all := slices.Clone(a)
	for _, s := range b {
		if !slices.Contains(all, s) {
			all = append(all, s)
		}
	}
	return all
}
