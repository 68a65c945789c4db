package mqtt

import "testing"

func TestPatterns(t *testing.T) {
	for _, c := range []struct{ pattern, topic, want string }{
		{"farm/#", "farm/barn/temp", "farm/barn/temp|"},
		{"farm/+/temp", "farm/barn/temp", "farm/barn/temp|"},
		{"farm/{station}/{stream}", "farm/barn/temp", "barn|temp"},
		{"+/{station}/#", "east/barn/air/temp", "east/barn|air/temp"},
		{"{station}/sensor/{stream}/state", "porch/sensor/temp/state", "porch|temp"},
		{"tele/{station}/SENSOR", "tele/pump/SENSOR", "pump|"},
		{"garden/{stream}", "garden/temp", "garden|temp"},
		{"$share/nodes/farm/{station}", "farm/barn", "barn|"},
		{"farm/+", "farm/barn/temp", ""},
		{"farm/+/temp", "farm/barn", ""},
		{"farm/#", "town/hall", ""},
	} {
		p, err := parsePattern(c.pattern)
		station, stream, ok := p.match(c.topic)
		if got := station + "|" + stream; err != nil || ok != (c.want != "") || ok && got != c.want {
			t.Errorf("%s on %s: got %q, %v, %v; want %q", c.pattern, c.topic, got, ok, err, c.want)
		}
	}
	for _, bad := range []string{"", "a/#/b", "a/b+", "a/{place}"} {
		if _, err := parsePattern(bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}
