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
	// Unrest is 1 just after a sharp rise, and fades over half a day. Rain comes in spells.
	Unrest float64 `json:"unrest"`
	// Rising says that the last sample should wake the gauges downstream.
	Rising bool `json:"rising"`
	// WatchUntil ends the short sleeps that a rise upstream began.
	WatchUntil int64 `json:"watch_until,omitempty"`
}

const (
	daySeconds = 86400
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
	// The forecast carries on a third of the trend. A level above it may mean a rise, even in a fall.
	surprise := change - s.Trend*elapsed/3
	rate := (greater(change, 1.5*surprise) - p.Noise) / elapsed
	// Each memory is bounded, so that one wild reading cannot lull the policy.
	s.Base += lesser(greater(v-s.Base, -p.Scale), p.Scale) * lesser(elapsed/(120*daySeconds), 1)
	s.Crest = lesser(greater(v, s.Crest-(s.Crest-s.Base)*lesser(elapsed/(6*daySeconds), 1)), greater(v, s.Base)+p.Scale)
	s.Unrest = greater(s.Unrest*greater(1-2*elapsed/daySeconds, 0), lesser((change-p.Noise)/(0.08*p.Scale), 1))

	sleep := lesser(p.MaxSleepSeconds/(1+s.Unrest), 2*s.Sleep+p.StepSeconds/2)
	if rate > 0 {
		// Sleep until the rise has used a share of the room below what would be a new flood, plus the error allowed there.
		room := greater(greater(s.Crest, s.Base+0.6*p.Scale)-v, 0)
		sleep = lesser(sleep, p.Gain*(0.15*room+0.07*greater(v-s.Base, 0.6*p.Scale))/rate)
	}
	if t < s.WatchUntil && s.WatchUntil != 0 {
		sleep = lesser(sleep, p.MaxSleepSeconds/4)
	}
	s.Sleep = p.StepSeconds * greater(math.Floor(sleep/p.StepSeconds+0.3), 1)
	s.Rising = change-p.Noise > 0.04*p.Scale && v > s.Base+0.25*p.Scale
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
