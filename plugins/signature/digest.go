package signature

import (
	"math"
	"slices"
	"time"

	"github.com/sensegraph/sensegraph/plugins/sdk"
)

const (
	hour = int64(time.Hour)
	// Only a stream's latest year is looked at: it holds every season, and bounds the cost.
	maxHours = 366 * 24
	// sampleSize readings stand for all in the percentiles.
	sampleSize  = 768
	minReadings = 12
	// Readings up to maxBridge hours apart are joined by a line, so that they still show a daily cycle.
	maxBridge = 6
)

// digest is all that is kept of a stream's readings.
type digest struct {
	traits traits
	// hours holds hourly means, NaN where there is no reading, from the hour numbered start since the epoch.
	start int64
	hours []float32
	// days is the number of days' worth of readings.
	days float64
	// interval is the usual time between readings, in hours.
	interval float64
	// resolution is the smallest step between values.
	resolution float64
	// top is the greatest value that is no outlier.
	top float64
	// phase is the hour of the day, in UTC, at which the daily cycle peaks.
	phase float64
}

// constant reports whether the stream has no shape to go by: it never changes, or by no physical amount.
func (d *digest) constant() bool {
	width := d.traits[high] - d.traits[low]
	return !(width > 1e-15 && width < 1e15)
}

func newDigest(s sdk.Series) (*digest, error) {
	s = latest(s)
	if s.Len() < minReadings {
		return nil, sdk.TooLittleData("%d readings in its latest year; a signature needs %d", s.Len(), minReadings)
	}
	d := &digest{}
	for t := range d.traits {
		d.traits[t] = math.NaN()
	}
	least, most := d.distribution(s)
	if d.constant() {
		d.traits[level] = d.traits[low]
		return d, nil
	}
	d.scan(s, least, most)
	d.changes()
	d.cycles()
	d.week()
	return d, nil
}

// latest cuts a series to its latest year. A few stray times far in the future do not count as its end.
func latest(s sdk.Series) sdk.Series {
	if s.Len() == 0 {
		return s
	}
	hourOf := func(t, h int64) int { return int(min(max(t/hour-h, -1), 1)) }
	end := min(s.Times[s.Len()-1]/hour, s.Times[(s.Len()-1)*98/100]/hour+maxHours/4)
	from, _ := slices.BinarySearchFunc(s.Times, end-maxHours, hourOf)
	to, _ := slices.BinarySearchFunc(s.Times, end+1, hourOf)
	return sdk.Series{Times: s.Times[from:to], Values: s.Values[from:to]}
}

// distribution takes the percentiles, and returns the bounds beyond which a reading is an outlier.
func (d *digest) distribution(s sdk.Series) (least, most float64) {
	n := min(s.Len(), sampleSize)
	sample, gaps := make([]float64, n), make([]float64, 0, 33)
	for i := range sample {
		// The golden ratio's steps fall in with no cycle.
		at := i
		if n < s.Len() {
			_, share := math.Modf(float64(i) * math.Phi)
			at = int(share * float64(s.Len()))
		}
		sample[i] = s.Values[at]
		if at > 0 && len(gaps) < cap(gaps) {
			gaps = append(gaps, float64(s.Times[at]-s.Times[at-1])/float64(hour))
		}
	}
	slices.Sort(sample)
	slices.Sort(gaps)
	d.interval = gaps[len(gaps)/2]
	sample = withoutFaults(withoutCodes(sample))
	n = len(sample)

	lo, hi := sample[n/100], sample[n-1-n/100]
	least, most = lo-(hi-lo)/2, hi+(hi-lo)
	if sample[n/10] == sample[n*3/4] && sample[n/10] == lo || lo == hi {
		// Nearly always at its floor: the rare events are the signal.
		hi = slices.Max(s.Values)
		least, most = sample[0], hi
	}
	d.traits[low], d.traits[high] = lo, hi

	distinct := slices.Compact(sample)
	d.resolution = hi - lo
	for i := 1; i < len(distinct); i++ {
		d.resolution = min(d.resolution, distinct[i]-distinct[i-1])
	}
	d.traits[levels] = float64(max(len(distinct), 2))
	return least, most
}

// withoutCodes drops from a sorted sample one value that stands far above a varied rest, such as 990 for a variable
// wind, or the one negative value of a stream that is mostly zero, such as -1 for a trace of rain.
func withoutCodes(sample []float64) []float64 {
	n := len(sample)
	if zero, found := slices.BinarySearch(sample, 0); found && zero > 0 && sample[0] == sample[zero-1] && sample[min(zero+n/2, n-1)] == 0 {
		return sample[zero:]
	}
	top, _ := slices.BinarySearch(sample, sample[n-1])
	if top > n*2/3 && sample[top/4] < sample[top/2] && sample[top]-sample[top-1] > sample[top-1]-sample[0] {
		return sample[:top]
	}
	return sample
}

// withoutFaults drops from a sorted sample the values that an empty stretch, many times wider than the bulk,
// sets apart at either end. They are error codes and dropouts.
func withoutFaults(sample []float64) []float64 {
	n := len(sample)
	from, to := n*15/100, n-1-n*15/100
	bulk := sample[to] - sample[from]
	if bulk == 0 || sample[from] == sample[n/2] {
		return sample
	}
	for from > 0 && sample[from]-sample[from-1] < 4*(sample[to]-sample[from]) {
		from--
	}
	for to < n-1 && sample[to+1]-sample[to] < 4*(sample[to]-sample[from]) {
		to++
	}
	return sample[from : to+1]
}

// scan makes the hourly means, and takes the traits that need every reading.
func (d *digest) scan(s sdk.Series, least, most float64) {
	lo, hi := d.traits[low], d.traits[high]
	width := hi - lo
	bottom, top := lo+0.015*width, hi-0.03*width
	// Times are rounded to the nearest hour, so that a logger whose clock wavers around the hour fills each once.
	hourOf := func(t int64) int64 { return (t/(hour/2) + 1) >> 1 }
	d.start = hourOf(s.Times[0])
	d.hours = make([]float32, hourOf(s.Times[s.Len()-1])-d.start+1)
	for i := range d.hours {
		d.hours[i] = float32(math.NaN())
	}

	var total, sum, count, n, atBottom, atTop, rises, falls, jumps, crossings float64
	current, previous := int64(0), math.NaN()
	d.top = hi
	for i, v := range s.Values {
		if v < least || v > most {
			continue
		}
		if h := hourOf(s.Times[i]) - d.start; h != current {
			current, sum, count = h, 0, 0
		}
		// Hourly means are kept relative to low, so that float32 loses nothing of a small swing on a large level.
		sum, count = sum+v-lo, count+1
		d.hours[current] = float32(sum / count)
		total, n = total+v, n+1
		atBottom += one(v <= bottom)
		atTop += one(v >= top)
		rises += one(v > previous)
		falls += one(v < previous)
		if jump := math.Abs(v - previous); jump > 0.4*width {
			jumps++
			crossings += one(jump > 0.8*width)
		}
		if previous = v; v > d.top {
			d.top = v
		}
	}
	t := &d.traits
	t[level] = total / n
	t[middle] = (t[level] - lo) / width
	t[floor], t[ceiling] = atBottom/n, atTop/n
	t[wraps] = crossings / (jumps + 3 + n/300)
	t[climbs] = (rises + 1) / (rises + falls + 2)
	d.days = min(n*d.interval, float64(len(d.hours))) / 24
	if d.interval > 1.25 && d.interval <= maxBridge {
		bridge(d.hours, int(math.Ceil(d.interval)))
	}
}

// bridge fills gaps of up to the given length with straight lines.
func bridge(hours []float32, longest int) {
	last := -1
	for i, v := range hours {
		if missing(v) {
			continue
		}
		if gap := i - last; last >= 0 && gap <= longest {
			for k := 1; k < gap; k++ {
				hours[last+k] = hours[last] + (v-hours[last])*float32(k)/float32(gap)
			}
		}
		last = i
	}
}

func missing(v float32) bool { return math.IsNaN(float64(v)) }

func one(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
