package signature

import (
	"math"
	"math/cmplx"
	"slices"
)

// The periods, in hours, of the moon's two main tides.
const (
	semidiurnalTide = 12.4206012
	diurnalTide     = 25.8193417
)

// moments accumulates two variables' means, deviations and correlation.
type moments struct{ n, x, y, xx, yy, xy float64 }

func (m *moments) add(x, y float64) {
	m.n++
	m.x += x
	m.y += y
	m.xx += x * x
	m.yy += y * y
	m.xy += x * y
}

// correlation is 0 if either variable is constant.
func (m *moments) correlation() float64 {
	product := (m.n*m.xx - m.x*m.x) * (m.n*m.yy - m.y*m.y)
	if !(product > 0) {
		return 0
	}
	return (m.n*m.xy - m.x*m.y) / math.Sqrt(product)
}

// changes takes the traits of how the stream moves within a day, and from hour to hour.
func (d *digest) changes() {
	t := &d.traits
	var ranges, days, shifts, pairs float64
	yesterday := math.NaN()
	for from := 0; from < len(d.hours); from += 24 {
		lo, hi, sum, n := math.Inf(1), math.Inf(-1), 0.0, 0.0
		for _, h := range d.hours[from:min(from+24, len(d.hours))] {
			if v := float64(h); !missing(h) {
				lo, hi, sum, n = min(lo, v), max(hi, v), sum+v, n+1
			}
		}
		if n < 10 {
			yesterday = math.NaN()
			continue
		}
		ranges, days = ranges+hi-lo, days+1
		if shift := math.Abs(sum/n - yesterday); !math.IsNaN(shift) {
			shifts, pairs = shifts+shift, pairs+1
		}
		yesterday = sum / n
	}
	if ranges == 0 {
		return
	}
	t[swing] = ranges / days
	t[relSwing] = t[swing] / math.Abs(t[level])
	if pairs > 0 {
		t[drift] = shifts / pairs / t[swing]
	}
	if d.interval > 1.25 {
		return
	}

	var sizes moments
	var signed, bends, bent, still float64
	before := math.NaN()
	for i := 1; i < len(d.hours); i++ {
		step := float64(d.hours[i] - d.hours[i-1])
		if !math.IsNaN(step) {
			size := math.Abs(step)
			sizes.add(size, float64(d.hours[i]+d.hours[i-1]))
			signed += step * size
			still += one(size <= 1e-5*t[swing])
			if !math.IsNaN(before) {
				bends, bent = bends+math.Abs(step-before), bent+1
			}
		}
		before = step
	}
	if bent < 8 || sizes.xx == 0 {
		return
	}
	step := sizes.x / sizes.n
	t[rough] = step / t[swing]
	t[jitter] = bends / bent / step
	t[steady] = step / math.Sqrt(sizes.xx/sizes.n)
	t[rise] = signed / sizes.xx
	t[restless] = sizes.correlation()
	t[flat] = still / sizes.n
}

// cycles takes the daily and tidal traits from what is left when a running 25-hour mean is taken away.
func (d *digest) cycles() {
	if d.days < 1.5 || math.IsNaN(d.traits[swing]) {
		return
	}
	fast := withinDay(d.hours)
	var sums, counts [24]float64
	var n, energy float64
	first := int(d.start%24 + 24)
	for i, v := range fast {
		if !missing(v) {
			h := (first + i) % 24
			sums[h] += float64(v)
			counts[h]++
			n, energy = n+1, energy+float64(v)*float64(v)
		}
	}
	if energy == 0 || n < 30 {
		return
	}
	var day [24]float64
	var repeated, squares, cubes, filled float64
	var wave complex128
	for h := range day {
		if counts[h] > 0 {
			day[h] = sums[h] / counts[h]
			repeated += day[h] * sums[h]
			squares, cubes, filled = squares+day[h]*day[h], cubes+day[h]*day[h]*day[h], filled+1
			wave += cmplx.Rect(day[h], 2*math.Pi*float64(h)/24)
		}
	}
	t := &d.traits
	if d.interval <= 1.25 {
		t[covered] = 0
		for _, count := range counts {
			t[covered] += one(count > slices.Max(counts[:])/3) / 24
		}
	}
	// The mean of a few days repeats something by chance alone.
	chance := filled / n
	t[daily] = max(0, (repeated/energy-chance)/(1-chance))
	d.phase = math.Mod(cmplx.Phase(wave)*24/(2*math.Pi)+24, 24)
	if t[daily] > 0.1 {
		t[peaked] = cubes / filled / math.Pow(squares/filled, 1.5)
	}
	if d.interval > 3 {
		return
	}
	t[halfDay] = power(fast, semidiurnalTide, 50) / energy
	if d.days >= 10 {
		// It takes a fortnight for the moon's tides to draw a full cycle away from the sun's.
		for i := range fast {
			fast[i] -= float32(day[(first+i)%24])
		}
		t[lunar] = (power(fast, semidiurnalTide, 709) + power(fast, diurnalTide, 709)) / energy
	}
}

// week takes the trait that tells people's doings from nature's. Days are in UTC, which is near enough.
func (d *digest) week() {
	const hoursInWeek, friday = 7 * 24, 24 // the epoch fell on a Thursday
	mean := func(from int) float64 {
		var sum, n float64
		for _, v := range d.hours[from : from+24] {
			if !missing(v) {
				sum, n = sum+float64(v), n+1
			}
		}
		if n < 16 {
			return math.NaN()
		}
		return sum / n
	}
	var dips moments
	first := int(((friday-d.start)%hoursInWeek + hoursInWeek) % hoursInWeek)
	for at := first; at+4*24 <= len(d.hours); at += hoursInWeek {
		if dip := (mean(at) - mean(at+24) - mean(at+48) + mean(at+72)) / 2; !math.IsNaN(dip) {
			dips.add(dip, 0)
		}
	}
	if usual := d.traits[drift] * d.traits[swing]; dips.n >= 3 && usual > 0 {
		dip := dips.x / dips.n
		doubt := math.Sqrt(max(dips.xx/dips.n-dip*dip, 0) / (dips.n - 1))
		d.traits[weekly] = max(math.Abs(dip)-2*doubt, 0) / usual
	}
}

func withinDay(hours []float32) []float32 {
	const window = 25
	out := make([]float32, len(hours))
	var sum, n float64
	from, to := 0, 0
	for i, v := range hours {
		for end := min(max(i+window/2+1, window), len(hours)); to < end; to++ {
			if !missing(hours[to]) {
				sum, n = sum+float64(hours[to]), n+1
			}
		}
		for ; to-from > window; from++ {
			if !missing(hours[from]) {
				sum, n = sum-float64(hours[from]), n-1
			}
		}
		out[i] = v - float32(sum/n)
	}
	return out
}

// power is the energy of the sine waves of one period that best fit each block of hours.
func power(hours []float32, period float64, block int) float64 {
	turn := cmplx.Rect(1, 2*math.Pi/period)
	total := 0.0
	for from := 0; from < len(hours); from += block {
		at, sum, n := complex(1, 0), complex(0, 0), 0.0
		for _, v := range hours[from:min(from+block, len(hours))] {
			if !missing(v) {
				sum += complex(real(at)*float64(v), imag(at)*float64(v))
				n++
			}
			at *= turn
		}
		if n > float64(block)/4 {
			total += 2 * (real(sum)*real(sum) + imag(sum)*imag(sum)) / n
		}
	}
	return total
}
