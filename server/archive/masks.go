package archive

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

const (
	suspectReason = "probably a missing code"
	// Past manyMasks a suspect value widens its last mask, so that a feed cannot add masks without end.
	manyMasks = 64
)

func (m *Mask) hides(r Reading) bool {
	return m.From <= r.Time && r.Time <= m.To && (m.Value == nil || *m.Value == r.Value)
}

func hidden(masks []Mask, r Reading) bool {
	for i := range masks {
		if masks[i].hides(r) {
			return true
		}
	}
	return false
}

func masksWithin(dst, masks []Mask, from, to int64) []Mask {
	for _, m := range masks {
		if m.From <= to && m.To >= from {
			dst = append(dst, m)
		}
	}
	return dst
}

// masksOn returns the masks that may hide some reading of a chunk.
func masksOn(masks []Mask, e *entry) []Mask {
	return slices.DeleteFunc(masksWithin(nil, masks, e.first, e.last), func(m Mask) bool {
		return m.Value != nil && (*m.Value < e.low.Value || *m.Value > e.high.Value)
	})
}

// filter keeps the readings from from to to that no mask hides.
func (s *series) filter(from, to int64, masks []Mask) {
	if len(masks) == 0 && from <= s.times[0] && s.times[s.len()-1] <= to {
		return
	}
	all := *s
	s.reset()
	for i := range all.times {
		if r := all.at(i); from <= r.Time && r.Time <= to && !hidden(masks, r) {
			s.push(r)
		}
	}
}

// nameMask gives a mask a short ID that its stream does not use, and its date.
func nameMask(m *Mask, others []Mask) {
	highest := 0
	for _, other := range others {
		n, _ := strconv.Atoi(strings.TrimPrefix(other.ID, "m"))
		highest = max(highest, n)
	}
	m.ID = "m" + strconv.Itoa(highest+1)
	if m.Created.IsZero() {
		m.Created = now()
	}
}

func (r *record) maskSuspect(s suspect) Mask {
	r.Masks = slices.Clone(r.Masks)
	if len(r.Masks) >= manyMasks {
		for i, m := range slices.Backward(r.Masks) {
			if m.Reason == suspectReason && m.Value != nil && *m.Value == s.value {
				r.Masks[i].From, r.Masks[i].To = min(m.From, s.from), max(m.To, s.to)
				return r.Masks[i]
			}
		}
	}
	m := Mask{From: s.from, To: s.to, Value: &s.value, Reason: suspectReason}
	nameMask(&m, r.Masks)
	r.Masks = append(r.Masks, m)
	return m
}

// recount works out a stream's Points, First and Last from all its chunks, and reports whether its masks
// hide other readings than before did. It decodes only the first and last chunks and those that a mask touches.
func (c chunks) recount(rec *record, entries []*entry, before []Mask) (changed bool, err error) {
	rec.Points, rec.First, rec.Last = 0, Reading{}, Reading{}
	var s series
	var skipped *entry
	for _, e := range entries {
		masks, old := masksOn(rec.Masks, e), masksOn(before, e)
		if len(masks)+len(old) == 0 && rec.Points > 0 {
			rec.Points, skipped = rec.Points+int64(e.count), e
			continue
		}
		if err := c.load(e, &s); err != nil {
			return false, err
		}
		for i := 0; i < s.len() && !changed; i++ {
			changed = hidden(masks, s.at(i)) != hidden(old, s.at(i))
		}
		if s.filter(e.first, e.last, masks); s.len() > 0 {
			if rec.Points == 0 {
				rec.First = s.at(0)
			}
			rec.Points, rec.Last, skipped = rec.Points+int64(s.len()), s.at(s.len()-1), nil
		}
	}
	if skipped != nil {
		if err := c.load(skipped, &s); err != nil {
			return false, err
		}
		rec.Last = s.at(s.len() - 1)
	}
	return changed, nil
}

// remask brings a claimed stream's description in line with its masks, which were before.
func (tx *txn) remask(rec *record, before []Mask) error {
	if slices.EqualFunc(before, rec.Masks, sameCover) {
		return nil
	}
	entries, err := tx.chunks(rec.ID).all(rec)
	if err != nil {
		return err
	}
	changed, err := tx.chunks(rec.ID).recount(rec, entries, before)
	if changed {
		rec.Revision++
	}
	return err
}

// entries lists all the stream's chunks as they will be once the writer's changes are committed.
func (w *writer) entries() ([]*entry, error) {
	all, err := w.chunks.indexed(w.rec, math.MinInt64, math.MaxInt64)
	if err != nil {
		return nil, err
	}
	all = append(slices.DeleteFunc(all, func(e *entry) bool { return w.dropped[e.last] }), w.written...)
	slices.SortFunc(all, func(a, b *entry) int { return cmp.Compare(a.last, b.last) })
	return w.chunks.withTail(all, w.rec, &w.old)
}
