package svr

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
)

// flat stands in for the curvature between two equal rows.
const flat = 1e-12

// side holds the multipliers that push predictions up (sign 1) or down (sign -1). Each side's sum is fixed.
type side struct {
	sign  float64
	alpha []float64
	// The bars are 0 where this side may raise or lower a point's prediction, and infinite where it may not.
	// Adding them to the errors spares the scans a branch that cannot be predicted.
	raiseBar, lowerBar []float64
	// raise is the point with the least error that may be raised, and lower that with the greatest that may be lowered.
	raise, lower int
	low, high    float64
}

type solver struct {
	kernel       *kernel
	c, tolerance float64
	// errors are the predictions, without the bias, less the targets: the gradient.
	errors []float64
	sides  [2]side
	// steps counts the trades made, those of its parts included.
	steps int
}

// maxSteps bounds a whole fit, which on an ill-conditioned problem could otherwise take hours.
const maxSteps = 10_000_000

func newSolver(k *kernel, y []float64, c, tolerance float64) *solver {
	s := &solver{kernel: k, c: c, tolerance: tolerance, errors: make([]float64, len(y))}
	for d, sign := range []float64{1, -1} {
		s.sides[d] = side{sign: sign, alpha: make([]float64, len(y)), raiseBar: make([]float64, len(y)), lowerBar: make([]float64, len(y))}
		for i, target := range y {
			s.errors[i] = -target
			s.push(&s.sides[d], i, 0)
		}
	}
	return s
}

// room is how far a side can raise (direction 1) or lower (direction -1) a point's coefficient.
func (s *solver) room(d *side, i int, direction float64) float64 {
	if direction == d.sign {
		return s.c - d.alpha[i]
	}
	return d.alpha[i]
}

// push changes a point's coefficient through one side. The caller updates the errors.
func (s *solver) push(d *side, i int, by float64) {
	switch a := d.alpha[i] + d.sign*by; {
	case a < 1e-12*s.c:
		d.alpha[i] = 0
	case a > (1-1e-12)*s.c:
		d.alpha[i] = s.c
	default:
		d.alpha[i] = a
	}
	bar := func(direction float64) float64 {
		if s.room(d, i, direction) > 0 {
			return 0
		}
		return math.Inf(1)
	}
	d.raiseBar[i], d.lowerBar[i] = bar(1), bar(-1)
}

// step raises i and lowers j by the best amount up to limit, and returns it.
func (s *solver) step(up *side, i int, down *side, j int, limit float64) float64 {
	a, b := s.kernel.row(i), s.kernel.row(j)
	by := min((s.errors[j]-s.errors[i])/max(2-2*float64(a[j]), flat), s.room(up, i, 1), s.room(down, j, -1), limit)
	s.push(up, i, by)
	s.push(down, j, -by)
	errs := s.errors
	a, b = a[:len(errs)], b[:len(errs)]
	for k := range errs {
		errs[k] += by * (float64(a[k]) - float64(b[k]))
	}
	return by
}

// scan finds the best point for one side to raise and for another, or the same, to lower.
func (s *solver) scan(up, down *side) {
	low, high, raise, lower := math.Inf(1), math.Inf(-1), up.raiseBar[:len(s.errors)], down.lowerBar[:len(s.errors)]
	for i, e := range s.errors {
		if v := e + raise[i]; v < low {
			low, up.raise = v, i
		}
		if v := e - lower[i]; v > high {
			high, down.lower = v, i
		}
	}
	up.low, down.high = low, high
}

// partner picks the point whose lowering, with d.raise raised, gains most (Fan, Chen and Lin's second-order rule).
func (s *solver) partner(d *side) int {
	row, bars := s.kernel.row(d.raise)[:len(s.errors)], d.lowerBar[:len(s.errors)]
	best, gain, low := d.lower, 0.0, d.low
	for j, e := range s.errors {
		if gap, curve := e-bars[j]-low, 1+flat-float64(row[j]); gap*math.Abs(gap) > gain*curve && curve > 0 {
			best, gain = j, gap*gap/curve
		}
	}
	return best
}

// solve gives each side multipliers that sum to budget, and trades them until no trade gains.
func (s *solver) solve(ctx context.Context, budget float64) error {
	under, over := &s.sides[0], &s.sides[1]
	s.scan(under, over)
	// Handing the budget to the worst-fitted points first spares the kernel rows of an arbitrary start.
	for n := 0; n < len(s.errors) && budget > 0 && over.high-under.low > s.tolerance; n++ {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		budget -= s.step(under, under.raise, over, over.lower, budget)
		s.scan(under, over)
	}
	for i := range s.errors {
		// What is left goes to both sides of a point at once, which changes no prediction.
		by := min(budget, s.room(under, i, 1), s.room(over, i, -1))
		s.push(under, i, by)
		s.push(over, i, -by)
		budget -= by
	}
	return s.refine(ctx)
}

// worst returns the side that is further from its optimum, or nil if both are within the tolerance.
func (s *solver) worst() *side {
	under, over := &s.sides[0], &s.sides[1]
	s.scan(under, under)
	s.scan(over, over)
	switch a, b := under.high-under.low, over.high-over.low; {
	case max(a, b) < s.tolerance:
		return nil
	case a > b:
		return under
	}
	return over
}

// refine trades within each side. A large problem is solved a part at a time.
func (s *solver) refine(ctx context.Context) error {
	limit := 1_000_000
	if len(s.errors) > partSize {
		limit = len(s.errors)
	}
	for round := 0; round < limit && s.steps < maxSteps; round++ {
		d := s.worst()
		if d == nil || ctx.Err() != nil {
			return ctx.Err()
		}
		if len(s.errors) <= partSize {
			s.step(d, d.raise, d, s.partner(d), math.Inf(1))
			s.steps++
		} else if err := s.refinePart(ctx, d.high-d.low); err != nil {
			return err
		}
	}
	return errors.New("svr: no solution within the tolerance: scale the data or lower C")
}

// partSize is how many points are optimised together. Their kernel matrix fits in a processor's cache.
const partSize = 512

// refinePart optimises the points that are most out of place, with the rest held still.
// Its many small steps then touch only those points, and all errors are updated once at the end.
func (s *solver) refinePart(ctx context.Context, violation float64) error {
	var chosen []int
	order, keys, taken := make([]int, len(s.errors)), make([]float64, len(s.errors)), make([]bool, len(s.errors))
	for k := range 4 {
		for i, e := range s.errors {
			if keys[i] = e + s.sides[k/2].raiseBar[i]; k%2 == 1 {
				keys[i] = s.sides[k/2].lowerBar[i] - e
			}
		}
		floats.Argsort(keys, order)
		for _, i := range order {
			if !taken[i] && len(chosen) < (k+1)*partSize/4 {
				chosen, taken[i] = append(chosen, i), true
			}
		}
	}
	part := newSolver(s.kernel.part(chosen), make([]float64, partSize), s.c, max(s.tolerance, violation/10))
	for k, i := range chosen {
		part.errors[k] = s.errors[i]
		for d := range s.sides {
			part.push(&part.sides[d], k, s.sides[d].sign*s.sides[d].alpha[i])
		}
	}
	if err := part.refine(ctx); err != nil {
		return err
	}
	s.steps += part.steps
	for k, i := range chosen {
		var change float64
		for d := range s.sides {
			by := s.sides[d].sign * (part.sides[d].alpha[k] - s.sides[d].alpha[i])
			s.push(&s.sides[d], i, by)
			change += by
		}
		if change != 0 {
			for j, v := range s.kernel.row(i)[:len(s.errors)] {
				s.errors[j] += change * float64(v)
			}
		}
	}
	return nil
}

// edge is the error at this side's edge of the tube: that of its free multipliers, or midway between the bound ones.
func (d *side) edge(errs []float64) float64 {
	var sum, n float64
	for i, bar := range d.raiseBar {
		if bar+d.lowerBar[i] == 0 {
			sum, n = sum+errs[i], n+1
		}
	}
	if n > 0 {
		return sum / n
	}
	return (d.low + d.high) / 2
}
