package archive

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/sensegraph/sensegraph/server/input"
)

// A report describes at most this many conflicts, and decisions.
const (
	maxProblems = 20
	maxNotes    = 50
)

// tally counts what a writer does to one stream, and from that updates the stream's description.
type tally struct {
	StreamReport
	report      *Report
	masksBefore []Mask
	masks       []Mask // those that reach into the current batch
	suspects    []suspect

	masked, overwritten int64
	problems            []input.Problem
	firstConflict       int64
	visible             bool // whether the unmasked readings changed
	stale               bool // whether they must be counted again
	points              int64
	first, last         Reading // of the unmasked readings written
}

// suspect is a probable missing code, and the span in which it was added.
type suspect struct {
	value    float64
	from, to int64
	count    int64
}

func newTally(report *Report, rec *record, column string, suspects []float64) *tally {
	t := &tally{report: report, masksBefore: rec.Masks, first: Reading{Time: math.MaxInt64}, last: Reading{Time: math.MinInt64}}
	t.StreamReport = StreamReport{ID: rec.ID, Station: rec.Station, Column: column, New: rec.isEmpty()}
	for _, v := range suspects {
		t.suspects = append(t.suspects, suspect{value: v})
	}
	return t
}

func (t *tally) startBatch(batch series) {
	t.masks = masksWithin(t.masks[:0], t.masksBefore, batch.times[0], batch.times[batch.len()-1])
}

func (t *tally) changed() bool { return t.Added+t.overwritten > 0 }

func (t *tally) added(r Reading) {
	t.Added++
	if len(t.masks)+len(t.suspects) > 0 && t.hides(r) {
		t.masked++
		return
	}
	t.points++
	t.show(r)
}

// hides says whether a reading that is being written will be masked.
func (t *tally) hides(r Reading) bool {
	if hidden(t.masks, r) {
		return true
	}
	for i := range t.suspects {
		if s := &t.suspects[i]; s.value == r.Value {
			if s.count++; s.count == 1 {
				s.from = r.Time
			}
			s.to = r.Time
			return true
		}
	}
	return false
}

func (t *tally) show(r Reading) {
	if !t.visible {
		t.first, t.visible = r, true
	}
	t.last = r
}

// again counts a reading for a time that has one, which is kept.
func (t *tally) again(batch series, i int, kept float64, holder string) {
	if batch.values[i] == kept {
		t.Repeated++
	} else if t.Conflicting++; t.Conflicting <= maxProblems {
		t.describe(batch, i, fmt.Sprintf("but %s %v, which is kept", holder, kept))
	}
}

func (t *tally) replaced(batch series, i int, old Reading) {
	if t.Conflicting++; t.Conflicting <= maxProblems {
		t.describe(batch, i, fmt.Sprintf("and replaces the stored %v", old.Value))
	}
	t.overwritten++
	switch r, wasHidden := batch.at(i), hidden(t.masks, old); {
	case !t.hides(r):
		if t.show(r); wasHidden {
			t.points++
		}
	case !wasHidden:
		t.stale = true
	}
}

func (t *tally) describe(batch series, i int, outcome string) {
	p := input.Problem{Message: fmt.Sprintf("%q at %s is %v, %s", t.Column, formatTime(batch.times[i]), batch.values[i], outcome)}
	if len(batch.lines) > 0 {
		p.Line = batch.lines[i]
	}
	if t.problems = append(t.problems, p); len(t.problems) == 1 {
		t.firstConflict = batch.times[i]
	}
}

func formatTime(t int64) string { return time.Unix(0, t).UTC().Format(time.RFC3339Nano) }

// apply updates the stream, and reports whether its unmasked readings must be counted again.
func (t *tally) apply(rec *record) (stale bool) {
	if t.visible {
		if rec.Points == 0 || t.first.Time <= rec.First.Time {
			rec.First = t.first
		}
		if rec.Points == 0 || t.last.Time >= rec.Last.Time {
			rec.Last = t.last
		}
		rec.Points += t.points
	}
	if t.visible || t.stale {
		rec.Revision++
	}
	for _, s := range t.suspects {
		if s.count > 0 {
			m := rec.maskSuspect(s)
			t.stale = t.stale || !t.New && m.From <= rec.end && m.To >= rec.begin
		}
	}
	return t.stale
}

// finish adds the tally to its report.
func (t *tally) finish() {
	r := t.report
	r.Streams = append(r.Streams, t.StreamReport)
	r.Added, r.Repeated, r.Conflicting, r.Masked = r.Added+t.Added, r.Repeated+t.Repeated, r.Conflicting+t.Conflicting, r.Masked+t.masked
	if len(t.problems) > 0 {
		r.Problems = append(r.Problems, t.problems...)
		slices.SortStableFunc(r.Problems, func(a, b input.Problem) int { return cmp.Compare(a.Line, b.Line) })
		r.Problems = r.Problems[:min(len(r.Problems), maxProblems)]
	}
}

func (r *Report) note(format string, args ...any) {
	if len(r.Notes) < maxNotes {
		r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
	} else if len(r.Notes) == maxNotes {
		r.Notes = append(r.Notes, "further notes are left out")
	}
}
