package stamp

import (
	"errors"
	"fmt"
	"math"
	"time"
)

// Why a stamp names no instant. Each completes a sentence that starts with the stamp's text.
var (
	ErrNoDate  = errors.New("is not a date on the calendar")
	ErrOrder   = errors.New("is written unlike the dates before it: give --date-order")
	ErrSkipped = errors.New("falls in the hour that the clocks skipped")
	ErrZone    = errors.New("has a time zone that is not known: give --timezone")
)

// Resolver turns stamps into instants.
type Resolver struct {
	// Order is for dates that do not tell their own.
	Order Order
	// NewestFirst says which way the rows run, until a Sequence shows it.
	NewestFirst bool

	assume   func(string)
	given    *time.Location
	fallback *zone  // nil if the file states a zone that is not known
	note     string // said the first time that fallback is used
	named    map[string]*zone
}

// Sequence is the recent past of one series, which places a time in the hour that the clocks repeat.
type Sequence struct {
	last, step int64
	started    bool
}

// zone remembers the span of wall time around the last lookup in which the offset is certain.
type zone struct {
	location         *time.Location
	from, to, offset int64
}

// NewResolver takes the zone that the user gave, if any, and a function that hears what was assumed.
func NewResolver(timezone string, assume func(string)) (*Resolver, error) {
	r := &Resolver{assume: assume}
	if timezone != "" {
		var ok bool
		if r.given, ok = LookupZone(timezone); !ok {
			return nil, fmt.Errorf("time zone %q is not known: give a name such as Europe/Berlin or an offset such as +01:00", timezone)
		}
	}
	r.StateZone("")
	return r, nil
}

// StateZone sets the zone that a file states for its times, which outranks the one given. It may be empty.
func (r *Resolver) StateZone(name string) {
	switch stated := r.lookup([]byte(name)); {
	case stated != nil:
		r.fallback, r.note = stated, fmt.Sprintf("times are in %s, as the file states", stated.location)
	case r.given != nil:
		r.fallback, r.note = &zone{location: r.given}, fmt.Sprintf("times are in %s, as given", r.given)
	case name != "":
		r.fallback, r.note = nil, ""
	default:
		r.fallback, r.note = &zone{location: time.UTC}, "no time zone is stated, so UTC is used"
	}
}

func (r *Resolver) lookup(name []byte) *zone {
	z, seen := r.named[string(name)]
	if seen || len(name) == 0 {
		return z
	}
	if location, ok := r.locate(string(name)); ok {
		z = &zone{location: location}
	}
	if r.named == nil || len(r.named) > 1000 {
		r.named = map[string]*zone{}
	}
	r.named[string(name)] = z
	return z
}

// locate lets the given zone say what an abbreviation means, since IST is both Irish and Indian.
func (r *Resolver) locate(name string) (*time.Location, bool) {
	for month := time.January; r.given != nil && month <= time.July; month += 6 {
		if abbreviation, offset := time.Date(time.Now().Year(), month, 1, 0, 0, 0, 0, r.given).Zone(); abbreviation == name {
			return time.FixedZone(name, offset), true
		}
	}
	location, ok := LookupZone(name)
	if shared(name) {
		r.assume(fmt.Sprintf("%s is taken as UTC%s; --timezone can name another place that uses it", name, time.Now().In(location).Format("-07:00")))
	}
	return location, ok
}

// Instant is the stamp's time in Unix nanoseconds.
func (r *Resolver) Instant(s *Stamp, series *Sequence) (int64, error) {
	wall, ok := s.Wall(r.Order)
	if !ok && s.Order == Unknown && r.Order == Unknown {
		return 0, ErrOrder
	} else if !ok {
		return 0, ErrNoDate
	}
	if s.HasOffset {
		return wall - int64(s.Offset)*1e9, nil
	}
	var z *zone
	if len(s.Zone) > 0 {
		if z = r.lookup(s.Zone); z == nil && r.given == nil {
			return 0, ErrZone
		}
	}
	if z == nil {
		if z = r.fallback; z == nil {
			return 0, ErrZone
		} else if r.note != "" {
			r.assume(r.note)
			r.note = ""
		}
	}
	instant := wall - z.offset
	if wall < z.from || wall >= z.to {
		early, late, ok := z.instants(wall)
		if !ok && s.HasClock {
			return 0, ErrSkipped
		}
		instant = series.choose(early, late, r.NewestFirst)
	}
	if series.started && instant != series.last {
		series.step = instant - series.last
	}
	series.last, series.started = instant, true
	return instant, nil
}

// instants finds when the zone's clocks showed wall: twice in a repeated hour, and never in a skipped one.
func (z *zone) instants(wall int64) (early, late int64, ok bool) {
	offsetAt := func(instant int64) int64 {
		_, seconds := time.Unix(0, instant).In(z.location).Zone()
		return int64(seconds) * 1e9
	}
	before, after := offsetAt(wall-day), offsetAt(wall+day)
	early, late = wall-before, wall-after
	if before == after {
		start, end := time.Unix(0, early).In(z.location).ZoneBounds()
		z.from, z.to, z.offset = math.MinInt64, math.MaxInt64, before
		if start.Year() > firstYear {
			z.from = start.UnixNano() + 2*day
		}
		if !end.IsZero() && end.Year() < lastYear {
			z.to = end.UnixNano() - 2*day
		}
		return early, late, true
	}
	switch earlyHolds, lateHolds := offsetAt(early) == before, offsetAt(late) == after; {
	case earlyHolds && lateHolds:
		return early, late, true
	case lateHolds:
		return late, late, true
	default:
		return early, early, earlyHolds
	}
}

// choose takes the first of two instants, in the rows' direction, that the series has not yet passed.
func (q *Sequence) choose(early, late int64, newestFirst bool) int64 {
	first, second, direction := early, late, int64(1)
	if q.step < 0 || q.step == 0 && newestFirst {
		first, second, direction = late, early, -1
	}
	// The same wall time twice running is the next hour in an hourly series, but a repeated row in a finer one.
	repeated := first == q.last && q.step != 0 && abs(q.step) < late-early
	// A step back to before both is another series, or an overlapping download.
	restarted := (q.last-second)*direction > 0 && abs(q.last-second) >= late-early
	if !q.started || (first-q.last)*direction > 0 || repeated || restarted {
		return first
	}
	return second
}
