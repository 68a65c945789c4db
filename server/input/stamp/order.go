package stamp

import (
	"math"
	"time"
)

// OrderJudge works out the order of a file's dates from those that are valid and the steps between them.
type OrderJudge struct {
	orders   [YMD + 1]orderEvidence
	previous Stamp
	seen     bool
	// dayStep is the longest step seen within one day.
	dayStep int64
	// differ is set once day-first and month-first have given different times.
	differ bool
}

type orderEvidence struct {
	invalid, future int
	// smooth counts changes of date that are no longer than a step within a day, or a night's pause.
	smooth int
	// uneven counts changes of date that are unlike the one before.
	uneven     int
	last, step int64
	hasLast    bool
}

// Add takes the file's next stamp.
func (j *OrderJudge) Add(s *Stamp) {
	if s.Order != Unknown {
		return
	}
	sameDay := j.seen && s.Date == j.previous.Date
	if sameDay {
		j.dayStep = max(j.dayStep, abs(s.Clock-j.previous.Clock))
	}
	j.differ = j.differ || s.Date[0] != s.Date[1]
	for order := DMY; order <= YMD; order++ {
		e := &j.orders[order]
		wall, ok := s.Wall(order)
		if !ok {
			e.invalid++
			continue
		}
		if !sameDay && wall > time.Now().UnixNano()+366*day {
			e.future++
		}
		if step := wall - e.last; !sameDay && e.hasLast {
			if j.dayStep > 0 && abs(step) <= max(2*j.dayStep, day) {
				e.smooth++
			}
			if e.step != 0 && math.Abs(float64(step)/float64(e.step)-1) > 0.25 {
				e.uneven++
			}
			e.step = step
		}
		e.last, e.hasLast = wall, true
	}
	j.previous, j.seen = *s, true
}

// Sure reports whether more rows would be unlikely to change the verdict.
func (j *OrderJudge) Sure() bool {
	return j.leader(func(a, b *orderEvidence) bool {
		return a.invalid+20 <= b.invalid || a.invalid <= b.invalid && a.smooth >= b.smooth+5
	}) != Unknown
}

// Verdict is the order that the dates show, or Unknown.
func (j *OrderJudge) Verdict() Order {
	return j.leader(func(a, b *orderEvidence) bool {
		switch {
		// One damaged date must not outweigh days of regular steps.
		case abs(int64(a.invalid-b.invalid)) == 1 && abs(int64(a.smooth-b.smooth)) >= 2:
			return a.smooth > b.smooth
		case a.invalid != b.invalid:
			return a.invalid < b.invalid
		case a.smooth != b.smooth:
			return a.smooth > b.smooth
		case j.dayStep == 0 && (2*a.uneven < b.uneven || 2*b.uneven < a.uneven):
			return a.uneven < b.uneven
		case a == &j.orders[YMD]: // a short year is seldom written first, so that needs a reason
			return a.future < b.future
		case b == &j.orders[YMD]:
			return a.future <= b.future
		}
		return !j.differ && a == &j.orders[DMY]
	})
}

// leader finds the order that beats both others.
func (j *OrderJudge) leader(beats func(a, b *orderEvidence) bool) Order {
	for order := DMY; order <= YMD; order++ {
		if e := &j.orders[order]; beats(e, &j.orders[order%3+1]) && beats(e, &j.orders[(order+1)%3+1]) {
			return order
		}
	}
	return Unknown
}

func abs(n int64) int64 { return max(n, -n) }
