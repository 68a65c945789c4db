package signature

import "math"

// pair compares two streams over the hours that both cover. Ratios and differences are of a to b.
type pair struct {
	// levels and changes are the correlations of the values, and of their changes over three hours.
	levels, changes float64
	// above and below are the shares of hours in which a is clearly so.
	above, below float64
	// meanA and meanB are the means, and gap is the mean size of the difference.
	meanA, meanB, gap float64
	// agility is the ratio of the sizes of their changes over three hours.
	agility float64
	// lag is how many hours later in the day a peaks, from -12 to 12. It is 0 unless both have a daily cycle.
	lag float64
}

const (
	minOverlap = 20
	// pairHours is about the most hours that are compared. Longer overlaps are sampled evenly.
	pairHours = 400
)

// overlap returns the hours of each digest that all of them cover, and a stride that samples every hour of the day.
func overlap(digests ...*digest) (hours [3][]float32, stride int) {
	from, to := int64(math.MinInt64), int64(math.MaxInt64)
	for _, d := range digests {
		from, to = max(from, d.start), min(to, d.start+int64(len(d.hours)))
	}
	if to <= from {
		return hours, 1
	}
	for i, d := range digests {
		hours[i] = d.hours[from-d.start : to-d.start]
	}
	stride = 1 + int(to-from)/pairHours
	for stride%2 == 0 || stride%3 == 0 {
		stride++
	}
	return hours, stride
}

func compare(a, b *digest) (p pair, ok bool) {
	hours, stride := overlap(a, b)
	xs, ys := hours[0], hours[1]
	shift := a.traits[low] - b.traits[low]
	margin := 0.015 * min(a.traits[high]-a.traits[low], b.traits[high]-b.traits[low])
	var levels, changes moments
	for i := 3; i < len(xs); i += stride {
		x, y := float64(xs[i]), float64(ys[i])
		difference := x - y + shift
		if math.IsNaN(difference) {
			continue
		}
		levels.add(x, y)
		p.above += one(difference > margin)
		p.below += one(difference < -margin)
		p.gap += math.Abs(difference)
		if dx, dy := x-float64(xs[i-3]), y-float64(ys[i-3]); !math.IsNaN(dx + dy) {
			changes.add(dx, dy)
		}
	}
	n := levels.n
	if n < minOverlap {
		return p, false
	}
	p.levels, p.changes = levels.correlation(), changes.correlation()
	p.above, p.below, p.gap = p.above/n, p.below/n, p.gap/n
	p.meanA, p.meanB = levels.x/n+a.traits[low], levels.y/n+b.traits[low]
	p.agility = math.Sqrt(changes.xx / changes.yy)
	if a.traits[daily] > 0.1 && b.traits[daily] > 0.1 {
		p.lag = math.Mod(a.phase-b.phase+36, 24) - 12
	}
	return p, true
}

// reversed is the same pair seen from b.
func (p pair) reversed() pair {
	p.above, p.below, p.meanA, p.meanB = p.below, p.above, p.meanB, p.meanA
	p.agility, p.lag = 1/p.agility, -p.lag
	return p
}
