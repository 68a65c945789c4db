package archive

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/sensegraph/sensegraph/server/input"
)

const (
	// minEvidence is how many different values, zero and missing codes aside, must agree for a file to join a station.
	minEvidence = 5
	// A column agrees if it has agreementsPerConflict agreeing changes of value for each reading that differs.
	agreementsPerConflict = 20
	// While no more than fewStreams share a column's name, each is compared. Beyond that, anchors find them.
	fewStreams    = 16
	maxCandidates = 16
	// Anchors are looked up for a file's first probedColumns.
	probedColumns = 8
)

// match returns a station whose stored readings agree with the site's where they overlap, or "".
func (in *ingest) match(ctx context.Context, s *site) (string, error) {
	votes, err := in.candidates(ctx, s)
	if err != nil {
		return "", err
	}
	stations := slices.SortedFunc(maps.Keys(votes), func(a, b string) int { return cmp.Or(votes[b]-votes[a], cmp.Compare(a, b)) })
	for _, station := range stations[:min(len(stations), maxCandidates)] {
		if in.joined(station) {
			continue
		}
		if agrees, err := in.agrees(ctx, s, station); agrees || err != nil {
			return station, err
		}
	}
	return "", nil
}

// candidates gives a vote to a station for each sign that it may be the site's.
func (in *ingest) candidates(ctx context.Context, s *site) (map[string]int, error) {
	votes := map[string]int{}
	var crowded []int
	in.mu.RLock()
	for _, i := range s.columns {
		staged, namesakes := &in.staging.columns[i], in.byName[in.summary.Columns[i].Name]
		if len(namesakes) > fewStreams {
			crowded = append(crowded, i)
			continue
		}
		for id := range namesakes {
			if r := in.records[id]; r.begin <= staged.last && r.end >= staged.first {
				votes[r.Station]++
			}
		}
	}
	in.mu.RUnlock()
	for _, i := range crowded[:min(len(crowded), probedColumns)] {
		marks := newAnchors(in.summary.Columns[i].Name, in.staging.count(i), 2*anchorDensity(len(crowded)))
		if err := in.staging.source(i).each(marks.add); err != nil {
			return nil, err
		}
		err := marks.find(ctx, in.engine, func(id string) {
			if r := in.record(id); r.isStream() {
				votes[r.Station]++
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return votes, nil
}

// agrees is false if any column disagrees, if the two have few columns in common, or if what agrees could well
// do so by chance.
func (in *ingest) agrees(ctx context.Context, s *site, station string) (bool, error) {
	shared, evidence := 0, 0
	for _, i := range s.columns {
		c := &in.summary.Columns[i]
		_, found, _ := route(in.record, station, c.Name, c.Unit)
		if found == nil {
			continue
		}
		shared++
		o, err := in.compare(ctx, found.ID, c, in.staging.source(i))
		if err != nil || o.conflicts*agreementsPerConflict > o.changes {
			return false, err
		}
		evidence += len(o.distinct)
	}
	return evidence >= minEvidence && 2*shared >= len(in.Siblings(station, len(s.columns))), nil
}

// overlap is what a column and a stream say at the times that both have.
type overlap struct {
	changes, conflicts int64
	previous           float64
	distinct           []float64 // the first few values that agree
}

func (o *overlap) add(stored, staged float64, suspect []float64) {
	switch {
	case stored != staged:
		o.conflicts++
	case stored != o.previous && stored != 0 && !slices.Contains(suspect, stored):
		o.changes++
		if len(o.distinct) < minEvidence && !slices.Contains(o.distinct, stored) {
			o.distinct = append(o.distinct, stored)
		}
	}
	o.previous = stored
}

// hopeless lets the comparison of unrelated streams end after their first chunk.
func (o *overlap) hopeless() bool { return o.conflicts > 200 && o.conflicts > o.changes }

func (a *Archive) compare(ctx context.Context, id string, c *input.Column, staged source) (overlap, error) {
	var o overlap
	v, err := a.view(ctx, id, staged.first, staged.last)
	if v == nil {
		return o, ignoreNotFound(err)
	}
	defer v.close()
	var stored, batch series
	at := 0
	for _, e := range v.entries {
		if err := v.load(e, &stored); err != nil {
			return o, err
		}
		for i, t := range stored.times {
			for at == batch.len() || batch.times[at] < t {
				if at++; at >= batch.len() {
					if batch, err = staged.next(); batch.len() == 0 {
						return o, err
					}
					at = 0
				}
			}
			if batch.times[at] == t {
				o.add(stored.values[i], batch.values[at], c.Suspect)
			}
		}
		if o.hopeless() {
			break
		}
	}
	return o, nil
}
