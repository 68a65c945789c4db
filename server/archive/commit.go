package archive

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/sensegraph/sensegraph/ontology"
	"github.com/sensegraph/sensegraph/server/fault"
	"github.com/sensegraph/sensegraph/server/input"
)

// maxText is the most bytes of a name, unit or description: all are held in memory and rewritten with each write.
const maxText = 16 << 10

// ingest is one Commit.
type ingest struct {
	*Archive
	staging *Staging
	summary *input.Summary
	Source
	sites []*site

	// Each attempt starts these again.
	report  *Report
	targets []*record // by column
}

// Commit stores staged readings, all of them or none, and returns once they would survive a crash.
//
// A reading equal to a stored one changes nothing. One that differs is counted as conflicting, and is dropped unless
// Source.Replace is set. Of two at one time in the same Staging, the first is the one that counts.
func (a *Archive) Commit(ctx context.Context, staging *Staging, summary *input.Summary, src Source) (*Report, error) {
	in := &ingest{Archive: a, staging: staging, summary: summary, Source: src}
	unlock, err := in.findSites(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := a.update(ctx, src.DryRun, in.plan, in.write); err != nil {
		return nil, err
	}
	return in.report, nil
}

// plan finds or makes the stream of each column.
func (in *ingest) plan(tx *txn) error {
	in.report, in.targets = &Report{}, make([]*record, len(in.summary.Columns))
	for _, s := range in.sites {
		station := s.station(tx, in.report)
		for _, i := range s.columns {
			c := &in.summary.Columns[i]
			if size := max(len(c.Name), len(c.Unit), len(c.Description), len(s.Name), len(in.File)); size > maxText {
				return fault.TooLarge.Errorf("column %d: a name, unit or description of %d bytes is over the limit of %d", i+1, size, maxText)
			}
			in.targets[i] = in.stream(tx, station, c)
		}
	}
	return nil
}

func (in *ingest) stream(tx *txn, station string, c *input.Column) *record {
	id, found, other := route(tx.get, station, c.Name, c.Unit)
	if found == nil {
		if other != nil {
			in.report.note("column %q is in %s but stream %s is in %s, so it is kept as a stream of its own", c.Name, c.Unit, other.ID, other.Unit)
		}
		// Starting from the clock keeps a stream that is deleted and made again from repeating a revision.
		r := &record{Stream: Stream{
			ID: id, Name: strings.Clone(c.Name), Unit: strings.Clone(c.Unit), Description: strings.Clone(c.Description),
			Revision: uint64(time.Now().UnixMicro()),
		}}
		if !in.Live {
			r.File = in.File
		}
		tx.put(id, r)
		tx.adopt(station, r)
		return r
	}
	r := tx.edit(found.ID)
	switch {
	case r.Unit == "" && c.Unit != "":
		in.report.note("column %q is in %s, so stream %s, which had no unit, is taken to be too", c.Name, c.Unit, r.ID)
		r.Unit = strings.Clone(c.Unit)
		r.Revision++ // analyzers read the unit
	case r.Unit != "" && c.Unit == "" && !in.Live:
		in.report.note("column %q states no unit, so it is taken to be in %s like stream %s", c.Name, r.Unit, r.ID)
	}
	if r.Description == "" {
		r.Description = strings.Clone(c.Description)
	}
	return r
}

// route finds the stream that a station's column feeds, or else the ID that a new one gets. other is the stream of
// the same name that was passed over because it is in another unit.
func route(get func(string) *record, station, name, unit string) (id string, found, other *record) {
	id = makeID("stream", station, name)
	plain := follow(get, id)
	if unit == "" || plain != nil && plain.Unit == unit {
		return id, plain, nil
	}
	variant := makeID("stream", station, name, unitSymbol(unit))
	if r := follow(get, variant); r != nil {
		return variant, r, nil
	}
	if plain == nil || sameUnit(plain.Unit, unit) {
		return id, plain, nil
	}
	return variant, nil, plain
}

// sameUnit is true for two spellings of one unit, and if either is not stated.
func sameUnit(a, b string) bool {
	return a == b || a == "" || b == "" || unitSymbol(a) == unitSymbol(b)
}

func unitSymbol(spelling string) string {
	unit, _ := ontology.LookupUnit(spelling)
	return cmp.Or(unit.Symbol, spelling)
}

func (in *ingest) write(tx *txn) error {
	arrived := now()
	in.report.Streams = make([]StreamReport, 0, len(in.targets))
	// Several columns feed one stream once their streams have been merged.
	firsts, others := make(map[*record]int, len(in.targets)), map[int][]int{}
	for i, rec := range in.targets {
		if first, ok := firsts[rec]; ok && rec != nil {
			others[first] = append(others[first], i)
		} else {
			firsts[rec] = i
		}
	}
	for i, rec := range in.targets {
		if rec == nil || firsts[rec] != i {
			continue
		}
		c := &in.summary.Columns[i]
		from, count, suspects := in.staging.source(i), in.staging.count(i), c.Suspect
		for _, j := range others[i] {
			from, count = interleave(from, in.staging.source(j)), count+in.staging.count(j)
			suspects = append(slices.Clip(suspects), in.summary.Columns[j].Suspect...)
		}
		var marks *anchors
		if in.isAnchored(i) {
			marks = newAnchors(c.Name, count, anchorDensity(len(in.sites[0].columns)))
			from = marks.watch(from)
		}
		t := newTally(in.report, rec, c.Name, suspects)
		if err := tx.write(rec, from, in.Replace, t); err != nil {
			return err
		}
		if t.finish(); !t.changed() {
			continue
		}
		rec.Updated, rec.Live = arrived, in.Live
		if marks != nil {
			if err := marks.store(tx, rec.ID, from.first == rec.begin, from.last == rec.end); err != nil {
				return err
			}
		}
	}
	return nil
}

// isAnchored picks the columns by which a later file may find this station. A feed, or a file of several
// stations, names them instead.
func (in *ingest) isAnchored(column int) bool {
	columns := in.sites[0].columns
	return !in.Live && !in.DryRun && len(in.sites) == 1 && column <= columns[min(len(columns), 2*probedColumns)-1]
}

// interleave merges two sources. Of readings at one time, a's come first.
func interleave(a, b source) source {
	var x, y, out series
	return source{min(a.first, b.first), max(a.last, b.last), func() (_ series, err error) {
		if x.len() == 0 {
			x, err = a.next()
		}
		if y.len() == 0 && err == nil {
			y, err = b.next()
		}
		if err != nil {
			return series{}, err
		}
		out.reset()
		for x.len()+y.len() > 0 {
			next := &y
			if y.len() == 0 || x.len() > 0 && x.times[0] <= y.times[0] {
				next = &x
			}
			out.extend(next.slice(0, 1))
			if *next = next.slice(1, next.len()); next.len() == 0 {
				break
			}
		}
		return out, nil
	}}
}
