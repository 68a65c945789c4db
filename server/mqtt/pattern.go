package mqtt

import (
	"fmt"
	"strings"
)

// The wildcards that also say what their level means.
const (
	stationLevel = "{station}"
	streamLevel  = "{stream}"
)

// pattern is a topic filter whose wildcards may be named.
type pattern struct {
	// filter is what the broker is asked for.
	filter string
	levels []string
}

func parsePattern(text string) (pattern, error) {
	p := pattern{filter: strings.NewReplacer(stationLevel, "+", streamLevel, "+").Replace(text), levels: strings.Split(text, "/")}
	if p.levels[0] == "$share" && len(p.levels) > 2 { // messages come without the group's prefix
		p.levels = p.levels[2:]
	}
	for i, level := range p.levels {
		wildcard := level == "+" || level == stationLevel || level == streamLevel || level == "#" && i == len(p.levels)-1
		if text == "" || !wildcard && strings.ContainsAny(level, "+#{}\x00") {
			return p, fmt.Errorf("topic pattern %q: each level must be plain text, +, {station} or {stream}, and only the last may be #", text)
		}
	}
	return p, nil
}

// match reports whether a topic fits, and which station and stream it names. Levels under a plain wildcard name
// the station too or, after {station}, the stream, so that two topics never feed one stream by accident.
func (p pattern) match(topic string) (station, stream string, ok bool) {
	levels := strings.Split(topic, "/")
	var stations, streams []string
	named := false
	for i, level := range p.levels {
		switch {
		case level == "#" && named:
			streams, levels = append(streams, levels[i:]...), levels[:i]
		case level == "#":
			stations, levels = append(stations, levels[i:]...), levels[:i]
		case i == len(levels):
			return "", "", false
		case level == streamLevel || level == "+" && named:
			streams, named = append(streams, levels[i]), true
		case level == stationLevel || level == "+":
			stations, named = append(stations, levels[i]), named || level == stationLevel
		case level != levels[i]:
			return "", "", false
		}
	}
	if len(levels) > len(p.levels) {
		return "", "", false
	}
	if !named || len(stations) == 0 {
		stations = strings.Split(strings.TrimSuffix(topic, "/"+strings.Join(streams, "/")), "/")
	}
	return strings.Join(stations, "/"), strings.Join(streams, "/"), true
}
