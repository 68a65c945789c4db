package archive

import (
	"context"
	"math"
	"sort"

	"github.com/sensegraph/sensegraph/server/fault"
	"github.com/sensegraph/sensegraph/server/storage"
)

// view is a stream's chunks within a span, as they were at one moment.
type view struct {
	chunks
	rec      *record
	entries  []*entry
	snapshot storage.Snapshot
}

func (a *Archive) view(ctx context.Context, id string, from, to int64) (*view, error) {
	snapshot, err := a.engine.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	v := &view{chunks: chunks{ctx, snapshot, id}, snapshot: snapshot}
	if v.rec, err = getRecord(ctx, snapshot, id); err == nil && !v.rec.isStream() {
		err = noStream(id)
	}
	if err == nil && from <= to {
		v.entries, err = v.within(v.rec, from, to)
	}
	if err != nil {
		v.close()
		return nil, err
	}
	return v, nil
}

func (v *view) close() { _ = v.snapshot.Close() }

// Read visits, in time order, a stream's readings from from to to, both included, as they were at one moment.
// With raw it includes masked ones. The slices are never empty, and are valid only during the visit.
func (a *Archive) Read(ctx context.Context, id string, from, to int64, raw bool, visit func(times []int64, values []float64) error) error {
	v, err := a.view(ctx, id, from, to)
	if err != nil {
		return err
	}
	defer v.close()
	masks := v.rec.Masks
	if raw {
		masks = nil
	}
	b := bufferPool.Get().(*buffers)
	defer bufferPool.Put(b)
	s := &b.old
	for _, e := range v.entries {
		if err := v.load(e, s); err != nil {
			return err
		}
		if s.filter(from, to, masksOn(masks, e)); s.len() > 0 {
			if err := visit(s.times, s.values); err != nil {
				return err
			}
		}
	}
	return nil
}

// MaxPoints is the most points that Downsample returns.
const MaxPoints = 1 << 20

// Downsample returns at most points unmasked readings from from to to, in time order: all of them if they are that
// few, else the lowest and highest of each of points/2 equal periods. It decodes only the chunks that a period's
// end or a mask cuts.
func (a *Archive) Downsample(ctx context.Context, id string, from, to int64, points int) (times []int64, values []float64, err error) {
	if points < 2 || points > MaxPoints {
		return nil, nil, fault.Invalid.Errorf("points is %d, but must be from 2 to %d", points, MaxPoints)
	}
	v, err := a.view(ctx, id, from, to)
	if err != nil {
		return nil, nil, err
	}
	defer v.close()
	from, to = max(from, v.rec.First.Time), min(to, v.rec.Last.Time)
	if v.rec.Points == 0 || from > to {
		return nil, nil, nil
	}
	x := extremes{from: from, width: min(uint64(to-from)/uint64(points/2), math.MaxUint64-1) + 1}
	var s, all series
	count := 0
	for _, e := range v.entries {
		masks := masksOn(v.rec.Masks, e)
		if count > points && len(masks) == 0 && from <= e.first && e.last <= to && x.period(e.first) == x.period(e.last) {
			x.add(e)
			continue
		}
		if err := v.load(e, &s); err != nil {
			return nil, nil, err
		}
		s.filter(from, to, masks)
		if count += s.len(); count <= points {
			all.extend(s)
		}
		x.addReadings(s)
	}
	if count > points {
		x.flush()
		all = x.out
	}
	return all.times, all.values, nil
}

// extremes gathers the lowest and highest reading of each period, from runs given in time order.
type extremes struct {
	from    int64
	width   uint64
	current *entry
	out     series
}

func (x *extremes) period(t int64) uint64 { return uint64(t-x.from) / x.width }

// add takes the summary of a run that lies within one period.
func (x *extremes) add(e *entry) {
	if x.current == nil || x.period(e.first) != x.period(x.current.first) {
		x.flush()
		x.current = new(*e)
	}
	if e.low.Value < x.current.low.Value {
		x.current.low = e.low
	}
	if e.high.Value > x.current.high.Value {
		x.current.high = e.high
	}
}

func (x *extremes) addReadings(s series) {
	for s.len() > 0 {
		period := x.period(s.times[0])
		n := sort.Search(s.len(), func(i int) bool { return x.period(s.times[i]) > period })
		x.add(summarize(s.slice(0, n)))
		s = s.slice(n, s.len())
	}
}

func (x *extremes) flush() {
	if x.current == nil {
		return
	}
	a, b := x.current.low, x.current.high
	if b.Time < a.Time {
		a, b = b, a
	}
	if x.out.push(a); b.Time != a.Time {
		x.out.push(b)
	}
}
