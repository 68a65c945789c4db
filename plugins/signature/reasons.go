package signature

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/series"
)

const maxReasons = 5

// reasons says in plain words what speaks for a profile: the range, then the siblings, then the shape.
func (k *knowledge) reasons(s *member, index int, unit string) []string {
	p, d := &k.profiles[index], s.digest
	t := &d.traits
	extent := fmt.Sprintf("%s to %s", number(t[low]), number(t[high]))
	if p.property == windDirection && t[wraps] > 0.2 {
		turn := 360 / s.fits[index].unit.scale
		extent = fmt.Sprintf("0 to %s, wraps around", number(turn))
	} else {
		if factor, _, scaled := strings.Cut(unit, " "); scaled && unicode.IsDigit(rune(factor[0])) {
			extent += " in units of " + unit
		} else if unit != "" && unit != "1" {
			extent += " " + unit
		}
		if u := s.fits[index].unit; k.limits[index][level].near(t[level]*u.scale + u.offset) {
			extent += ", a usual range"
		} else {
			extent += ", an unusual range"
		}
		if p.setting != "" {
			extent += " (" + p.setting + ")"
		}
	}
	reasons := append([]string{extent}, k.siblingReasons(s, k.class[index])...)

	for _, r := range remarks(d) {
		expected, stated := p.ranges[r.trait]
		if r.applies && stated && expected.distance(t[r.trait]) <= k.scales[r.trait].slack {
			reasons = append(reasons, r.says)
		}
	}
	return reasons[:min(len(reasons), maxReasons)]
}

func (l *limit) near(v float64) bool {
	if l.logarithmic {
		v = math.Log(v)
	}
	return l.distance(v) <= 2*l.slack
}

func (k *knowledge) siblingReasons(s *member, class int) []string {
	var reasons []string
	if s.formula == class {
		reasons = append(reasons, fmt.Sprintf("fits the dew point formula with %s and %s", s.formulaWith[0].name, s.formulaWith[1].name))
	}
	type voice struct {
		says, name string
		strength   float64
	}
	var voices []voice
	for _, l := range s.links {
		for _, t := range l.terms {
			if t.mine == class && t.says != "" && l.to.chances[t.theirs] > 0.4 {
				voices = append(voices, voice{t.says, l.to.name, t.factor * l.to.chances[t.theirs]})
			}
		}
	}
	slices.SortStableFunc(voices, func(a, b voice) int { return cmp.Compare(b.strength, a.strength) })
	for _, v := range voices[:min(len(voices), 2)] {
		reasons = append(reasons, fmt.Sprintf(v.says, v.name))
	}
	return reasons
}

// remark is something worth saying about a trait. It is a reason for the profiles that expect it.
type remark struct {
	trait   trait
	applies bool
	says    string
}

func remarks(d *digest) []remark {
	t := &d.traits
	return []remark{
		{lunar, t[lunar] > 0.25, "rises and falls with the tide"},
		{climbs, t[climbs] > 0.85, "only ever rises, but for resets"},
		{floor, t[floor] > 0.3 && t[daily] > 0.3, "at its lowest all night, every night"},
		{floor, t[floor] > 0.7 && t[daily] <= 0.3, fmt.Sprintf("at %s for %.0f%% of the time, with short bursts", number(t[low]), 100*t[floor])},
		{ceiling, t[ceiling] > 0.08, "often at its limit of " + number(t[high])},
		{weekly, t[weekly] > 0.4, "different at weekends"},
		{rise, t[rise] > 0.4, "rises quickly and falls slowly"},
		{halfDay, t[halfDay] > 0.3 && !(t[lunar] > 0.25) && t[floor] < 0.3, "peaks twice a day"},
		{daily, t[daily] > 0.5 && t[floor] <= 0.3, "a daily cycle that spans about " + number(series.Significant(t[swing], 2))},
		{drift, t[drift] > 0.5, "drifts over days more than within one"},
		{jitter, t[jitter] < 0.85, "changes smoothly"},
		{jitter, t[jitter] > 1.3 && t[floor] < 0.3, "ragged from hour to hour"},
		{middle, t[middle] < 0.36 && t[floor] < 0.3, "mostly low, with occasional peaks"},
	}
}

func round(v float64) float64 { return series.Significant(v, 4) }

func number(v float64) string {
	if math.Abs(v) >= 1e7 || math.Abs(v) < 1e-4 {
		return strconv.FormatFloat(v+0, 'g', 4, 64)
	}
	return strconv.FormatFloat(round(v), 'f', -1, 64)
}

// nameOf is how a reason refers to a stream: in one short line.
func nameOf(s sdk.Stream) string {
	const longest = 40
	name := []rune(strings.Join(strings.FieldsFunc(s.Name, func(r rune) bool { return r == ' ' || !strconv.IsPrint(r) }), " "))
	switch {
	case len(name) == 0:
		return "another column"
	case len(name) > longest:
		return "column " + string(name[:longest]) + "…"
	}
	return "column " + string(name)
}
