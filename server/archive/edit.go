package archive

import (
	"context"
	"encoding/json"
	"maps"
	"math"
	"slices"

	"github.com/sensegraph/sensegraph/server/fault"
)

// maxNotesSize is the most bytes of a stream's notes, as JSON.
const maxNotesSize = 3 << 20

// Edit changes a stream's notes, and returns the stream. change gets a copy, and runs again if another writer
// comes between. A mask that has no ID or date is given them. Removing a mask restores its readings.
func (a *Archive) Edit(ctx context.Context, id string, change func(*Notes) error) (*Stream, error) {
	var rec *record
	err := a.update(ctx, false, func(tx *txn) (err error) {
		rec, err = tx.editStream(id)
		return err
	}, func(tx *txn) error {
		before := rec.Notes
		rec.Notes = before.clone()
		if err := change(&rec.Notes); err != nil {
			return err
		}
		rec.Merged = before.Merged
		if err := rec.complete(); err != nil {
			return err
		}
		return tx.remask(rec, before.Masks)
	})
	if err != nil {
		return nil, err
	}
	return &rec.Stream, nil
}

func sameCover(a, b Mask) bool {
	return a.From == b.From && a.To == b.To && sameOptional(a.Value, b.Value)
}

func (n Notes) clone() Notes {
	n.Tags, n.Upstream, n.Masks, n.Merged = slices.Clone(n.Tags), slices.Clone(n.Upstream), slices.Clone(n.Masks), slices.Clone(n.Merged)
	for i, m := range n.Masks {
		if m.Value != nil {
			n.Masks[i].Value = new(*m.Value)
		}
	}
	return n
}

// complete checks notes and names their new masks.
func (n *Notes) complete() error {
	for i := range n.Masks {
		m := &n.Masks[i]
		if m.From > m.To {
			return fault.Invalid.Errorf("a mask from %s cannot end earlier, at %s", formatTime(m.From), formatTime(m.To))
		}
		if m.Value != nil && (math.IsNaN(*m.Value) || math.IsInf(*m.Value, 0)) {
			return fault.Invalid.Errorf("a mask's value cannot be %v", *m.Value)
		}
		if m.ID == "" {
			nameMask(m, n.Masks)
		}
	}
	text, err := json.Marshal(n)
	if len(text) > maxNotesSize {
		return fault.TooLarge.Errorf("a stream's tags, masks and other notes take %d bytes, over the limit of %d", len(text), maxNotesSize)
	}
	return fault.Invalid.Wrap(err)
}

// Delete removes streams and their readings: all of them, or none if one is unknown. A station goes with its last.
func (a *Archive) Delete(ctx context.Context, ids ...string) error {
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	nowhere := make(map[string]string, len(ids))
	for _, id := range ids {
		nowhere[id] = ""
	}
	return a.update(ctx, false, func(tx *txn) error {
		for _, id := range ids {
			r := tx.get(id)
			if !r.isStream() {
				return noStream(id)
			}
			for _, gone := range append([]string{id}, r.aliases...) {
				if err := tx.disown(tx.get(gone)); err != nil {
					return err
				}
				tx.put(gone, nil)
			}
		}
		tx.relink(nowhere)
		return nil
	}, func(tx *txn) error {
		for _, id := range ids {
			if _, err := tx.dropReadings(tx.seen[id]); err != nil {
				return err
			}
		}
		return nil
	})
}

// relink leads the links to upstream gauges that have moved to their new IDs, or removes them if that is "".
func (tx *txn) relink(moved map[string]string) {
	tx.mu.RLock()
	linked := slices.AppendSeq(slices.Collect(maps.Keys(tx.linked)), maps.Values(moved))
	tx.mu.RUnlock()
	for _, id := range linked {
		r := tx.record(id)
		if claimed, ok := tx.next[id]; ok {
			r = claimed
		}
		if !r.isStream() || !slices.ContainsFunc(r.Upstream, func(up string) bool { _, ok := moved[up]; return ok || up == id }) || !tx.get(id).isStream() {
			continue
		}
		r = tx.edit(id)
		var links []string
		for _, up := range r.Upstream {
			if to, ok := moved[up]; ok {
				up = to
			}
			if up != "" && up != id && !slices.Contains(links, up) {
				links = append(links, up)
			}
		}
		r.Upstream = links
	}
}

// dropReadings removes a stream's chunks and anchors, and returns the chunks.
func (tx *txn) dropReadings(r *record) ([]*entry, error) {
	entries, err := tx.chunks(r.ID).all(r)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		tx.dropChunk(r.ID, e)
	}
	return entries, tx.dropAnchors(r.ID)
}
