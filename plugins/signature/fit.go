package signature

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/sensegraph/sensegraph/plugins/sdk"
)

// lesson is what training keeps of one labelled stream.
type lesson struct {
	exemplar exemplar
	// points are the stream and parts of it, in the units that its property is written in.
	points []point
}

// Fit grows trees for a reference model, or adds a user's labelled streams to one as exemplars.
func (a *analyzer) Fit(ctx context.Context, req *sdk.FitRequest) ([]byte, error) {
	base, err := a.model(ctx, req.Env)
	if err != nil {
		return nil, err
	}
	m := *base
	m.Local = nil
	local := req.Model != ""

	type cell struct{ property, group string }
	cells := map[cell][]*lesson{}
	var order []cell
	for _, e := range req.Examples {
		l, err := a.lesson(ctx, req.Host, e.Stream)
		switch {
		case errors.Is(err, sdk.ErrTooLittleData):
			continue
		case err != nil:
			return nil, fmt.Errorf("stream %s: %w", e.Stream.ID, err)
		case local:
			m.Local = append(m.Local, l.exemplar)
		case catalogue().index(e.Stream.Label) < 0:
			m.Extra = append(m.Extra, l.exemplar)
		}
		c := cell{e.Stream.Label, e.Group}
		if cells[c] == nil {
			order = append(order, c)
		}
		cells[c] = append(cells[c], l)
	}
	if local || len(cells) == 0 {
		return m.encode()
	}

	groups := map[string]float64{}
	for c := range cells {
		groups[c.property]++
	}
	m.Classes = slices.Sorted(maps.Keys(groups))
	if len(m.Classes) > math.MaxUint16 {
		return nil, sdk.Invalid("%d different properties; the limit is %d", len(m.Classes), math.MaxUint16)
	}
	var samples []sample
	for _, c := range order {
		class, _ := slices.BinarySearch(m.Classes, c.property)
		for _, l := range cells[c] {
			// Each network counts alike. The catalogue already says which properties are common, so the trees barely do.
			weight := 1 / float64(len(l.points)*len(cells[c])) / math.Pow(groups[c.property], 0.6)
			for _, p := range l.points {
				samples = append(samples, sample{p, class, weight})
			}
		}
	}
	if m.Forest, err = growForest(ctx, samples, len(m.Classes)); err != nil {
		return nil, err
	}
	return m.encode()
}

func (a *analyzer) lesson(ctx context.Context, host sdk.Host, stream sdk.Stream) (*lesson, error) {
	key := [...]string{stream.ID, stream.Revision, stream.Label, stream.Name, stream.Unit}
	if l, ok := a.caches().lessons.Get(key); ok {
		return l, nil
	}
	readings, err := host.Readings(ctx, stream.ID)
	if err != nil {
		return nil, err
	}
	l, err := catalogue().newLesson(stream, readings)
	if err == nil && stream.Revision != "" {
		a.caches().lessons.Add(key, l)
	}
	return l, err
}

func (k *knowledge) newLesson(stream sdk.Stream, readings sdk.Series) (*lesson, error) {
	d, err := newDigest(readings)
	if err != nil {
		return nil, err
	}
	if d.constant() {
		return nil, sdk.TooLittleData("it never changes")
	}
	l := &lesson{exemplar: exemplar{stream.Label, nameOf(stream), d.traits, d.resolution, d.interval}}
	var from conversion
	var units []conversion
	if c := k.index(stream.Label); c > 0 {
		m := k.newMember("", stream.Unit, d)
		best := k.best(m, c)
		from, units = m.fits[best].unit, k.profiles[best].conversions(d, nil)
	}

	seed := fnv.New64a()
	fmt.Fprint(seed, d.start, readings.Len(), readings.Values[0])
	random := rand.New(rand.NewPCG(seed.Sum64(), 0))
	const unitsEach = 3
	for _, days := range []int64{0, 2, 3, 5, 10, 20} {
		part := d
		if days > 0 {
			if part, err = newDigest(window(readings, random.Float64(), days*24*hour)); err != nil || part.constant() {
				continue
			}
		}
		l.points = append(l.points, newPoint(&part.traits))
		for i := 1; i < unitsEach && len(units) > 0; i++ {
			t := part.traits.converted(from, draw(units, random))
			l.points = append(l.points, newPoint(&t))
		}
	}
	return l, nil
}

// window cuts a span of time from a series. Place runs from 0, its start, to 1, the last place where the span fits.
func window(s sdk.Series, place float64, length int64) sdk.Series {
	last, _ := slices.BinarySearch(s.Times, s.Times[s.Len()-1]-length)
	from := int(place * float64(min(last, s.Len()-1)))
	to, _ := slices.BinarySearch(s.Times, s.Times[from]+length)
	to = max(from, to)
	return sdk.Series{Times: s.Times[from:to], Values: s.Values[from:to]}
}

// draw picks a unit at random. Rare units come up more often than in life, so that the trees meet them at all.
func draw(units []conversion, random *rand.Rand) conversion {
	var chosen conversion
	total := 0.0
	for _, u := range units {
		weight := math.Exp(u.prior / 2)
		if total += weight; random.Float64()*total <= weight {
			chosen = u
		}
	}
	return chosen
}

// converted gives the traits that the same readings would have in another unit.
func (t traits) converted(from, to conversion) traits {
	for _, n := range []trait{level, low, high} {
		t[n] = (t[n]*from.scale + from.offset - to.offset) / to.scale
	}
	t[swing] *= from.scale / to.scale
	t[relSwing] = t[swing] / math.Abs(t[level])
	return t
}
