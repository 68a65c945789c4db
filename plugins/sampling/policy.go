package sampling

import "math"

// Policy is the default policy: the few numbers that a device needs. Levels are in the stream's unit.
type Policy struct {
	// StepSeconds is the shortest sleep, and MaxSleepSeconds the longest.
	StepSeconds     float64 `json:"step_seconds"`
	MaxSleepSeconds float64 `json:"max_sleep_seconds"`
	// Base is the median level, and Scale a flood's rise above it.
	Base  float64 `json:"base"`
	Scale float64 `json:"scale"`
	// Noise is the greatest change that is taken for none.
	Noise float64 `json:"noise"`
	// Gain multiplies the sleeps allowed during a rise.
	Gain float64 `json:"gain"`
	// Sharp rises are likeliest after RiskySecond of the UTC day. Daily says how much: 0 if the time does not matter.
	Daily       float64 `json:"daily"`
	RiskySecond float64 `json:"risky_second"`
}

// state is what a device remembers between samples. The zero state has seen none.
type state struct {
	Time  int64   `json:"time"`
	Value float64 `json:"value"`
	// Sleep is in seconds, and Trend in units a second.
	Sleep float64 `json:"sleep"`
	Trend float64 `json:"trend"`
	// Base follows the level over months, and Crest is the highest level of the last days.
	Base  float64 `json:"base"`
	Crest float64 `json:"crest"`
	// Rain comes in spells. Unrest is 1 after a sharp rise and fades in hours, and Wet after a flood and fades in days.
	Unrest float64 `json:"unrest"`
	Wet    float64 `json:"wet"`
	// Activity is near 1 if the last day's changes were sharp, and Usual is the size of the last few.
	Activity float64 `json:"activity"`
	Usual    float64 `json:"usual"`
	// Rising says that the last sample should wake the gauges downstream.
	Rising bool `json:"rising"`
	// WatchUntil ends the short sleeps that a rise upstream began.
	WatchUntil int64 `json:"watch_until,omitempty"`
}

const (
	daySeconds = 86400
	// noiseShare is the part of a reading's usual jitter that is ignored. A false alarm costs only a sample or two.
	noiseShare = 0.23
	// watchTime is how long a rise upstream keeps a gauge watchful.
	watchTime = 12 * hour
)

// next takes a sample later than the last, and returns the sleep in seconds. firmware.h.tmpl is the same in C.
func (p *Policy) next(s *state, t int64, v float64) float64 {
	if s.Sleep == 0 {
		*s = state{Time: t, Value: v, Sleep: p.StepSeconds, Base: p.Base, Crest: v, WatchUntil: s.WatchUntil}
		return s.Sleep
	}
	elapsed, change := (float64(t/1000)-float64(s.Time/1000))/1e6, v-s.Value
	elapsed = greater(elapsed, 1e-6)
	days := elapsed / daySeconds
	// Each memory is bounded, so that one wild reading cannot lull the policy.
	s.Base += lesser(greater(v-s.Base, -p.Scale), p.Scale) * lesser(days/100, 1)
	height, rise := v-s.Base, greater(change, 0)
	s.Crest = lesser(greater(v, s.Crest-(s.Crest-s.Base)*lesser(days/5.8, 1)), greater(v, s.Base)+p.Scale)
	s.Unrest = greater(s.Unrest*greater(1-days/0.077, 0), lesser((change-p.Noise)/(0.14*p.Scale), 1))
	s.Wet = greater(s.Wet*greater(1-days/4.5, 0), lesser(height/p.Scale, 1))
	s.Activity += (lesser(greater(math.Abs(change)-p.Noise, 0)/(0.071*p.Scale), 1) - s.Activity) * lesser(days/0.63, 1)
	// After stillness even a small rise is news.
	news := rise / (rise + 3*s.Usual + p.Noise + 1e-4*p.Scale)
	s.Usual += 0.15 * (lesser(math.Abs(change), 0.1*p.Scale) - s.Usual)

	alert := 1 + 3.8*s.Unrest + 0.78*math.Sqrt(s.Unrest) + 0.27*s.Wet + 0.31*s.Activity
	if height > 0.6*p.Scale && v > s.Crest-0.15*height {
		alert += 1.4 // From here any bump is a new crest.
	}
	clock := float64(t%day) / 1e9
	calm := p.MaxSleepSeconds * math.Exp(-p.Daily*(1+math.Cos(2*math.Pi*(clock-p.RiskySecond)/daySeconds)))
	sleep := lesser(calm/(alert*(1+0.66*news)), 2.8*s.Sleep+p.StepSeconds/2)
	// The forecast carries on a quarter of the trend. A level above it may mean a rise, even in a fall.
	if rate := (greater(change, change-s.Trend*elapsed/4) - p.Noise) / elapsed; rate > 0 {
		// Sleep until the rise has used a share of the room below what would be a new flood, plus the error allowed there.
		room := greater(greater(s.Crest, s.Base+1.2*p.Scale)-v, 0)
		sleep = lesser(sleep, p.Gain*(0.042*room+0.035*greater(height, 1.2*p.Scale))/rate)
	}
	if t < s.WatchUntil && s.WatchUntil != 0 {
		sleep = lesser(sleep, calm/4)
	}
	s.Sleep = p.StepSeconds * greater(math.Floor(sleep/p.StepSeconds+0.3), 1)
	s.Rising = change-p.Noise/noiseShare > 0.04*p.Scale && v > s.Base+0.25*p.Scale
	s.Time, s.Value, s.Trend = t, v, change/elapsed
	return s.Sleep
}

// watch notes a rise upstream, and reports whether it is news that should wake the device.
func (s *state) watch(t int64) bool {
	news := s.WatchUntil == 0 || t >= s.WatchUntil
	if news || t+watchTime > s.WatchUntil {
		s.WatchUntil = t + watchTime
	}
	return news
}

// greater and lesser return b if a is not a number. They are several times faster than max and min.
func greater(a, b float64) float64 {
	if a > b {
		return a
	}
	return b
}

func lesser(a, b float64) float64 {
	if a < b {
		return a
	}
	return b
}

func nanoseconds(seconds float64) int64 { return int64(seconds*1e9 + 0.5) }

// sampler runs the policy from a fresh state. Alarms are the times, in order, at which a gauge upstream was rising.
func (p Policy) sampler(alarms []int64) sampler {
	var s state
	step := nanoseconds(p.StepSeconds)
	return func(t int64, v float64) int64 {
		for ; len(alarms) > 0 && alarms[0] <= t; alarms = alarms[1:] {
			s.watch(alarms[0])
		}
		sleep := nanoseconds(p.next(&s, t, v))
		ahead := s
		for _, alarm := range alarms {
			if alarm-t >= sleep {
				break
			}
			if ahead.watch(alarm) {
				return min(sleep, alarm-t+step/2) // The first reading that is not before the alarm.
			}
		}
		return sleep
	}
}
