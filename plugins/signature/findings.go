package signature

import (
	"cmp"
	"encoding/json"
	"maps"
	"math"
	"slices"

	"github.com/sensegraph/sensegraph/plugins/sdk"
)

const (
	maxCandidates = 12
	// Candidates below minChance are left out, and those below explained are given no reasons.
	minChance = 2e-4
	explained = 0.02
	// A unit is named when it holds this share of its property's chance.
	sureUnit = 0.85
)

type report struct {
	// Looks says what the stream resembles, when that is most likely no known property.
	Looks  string             `json:"looks_like,omitempty"`
	Traits map[string]float64 `json:"traits"`
}

// onOff reports whether a series holds only 0 and 1. Mostly off, such a flag would pass for light rain.
func onOff(s sdk.Series) bool {
	return !slices.ContainsFunc(s.Values, func(v float64) bool { return v != 0 && v != 1 })
}

// shapeless gives no candidates, and says what the stream looks like instead.
func shapeless(d *digest, looks string) (*sdk.Findings, error) {
	data, err := json.Marshal(report{looks, map[string]float64{"level": d.traits[level]}})
	return &sdk.Findings{Report: data}, err
}

func (k *knowledge) findings(s *member, identifyOnly bool) (*sdk.Findings, error) {
	chances, rest := map[string]float64{}, 1.0
	for _, property := range slices.Sorted(maps.Keys(s.extra)) {
		chances[property], rest = s.extra[property], rest-s.extra[property]
	}
	for c, property := range k.properties {
		chances[property] = s.chances[c] * max(rest, 0)
	}
	properties := slices.Sorted(maps.Keys(chances))
	slices.SortStableFunc(properties, func(a, b string) int { return cmp.Compare(chances[b], chances[a]) })

	f := &sdk.Findings{Vector: k.vector(s)}
	for _, property := range properties {
		chance := math.Floor(chances[property]*1e6) / 1e6
		if property == "" {
			continue
		}
		if len(f.Candidates) == maxCandidates || chance < minChance && len(f.Candidates) > 0 {
			break
		}
		f.Candidates = append(f.Candidates, k.candidate(s, property, chance))
	}
	if identifyOnly {
		return f, nil
	}
	r := report{Traits: map[string]float64{}}
	if properties[0] == "" {
		r.Looks = k.profiles[k.best(s, 0)].setting
	}
	for t, v := range s.digest.traits {
		if !math.IsNaN(v) && !math.IsInf(v, 0) {
			r.Traits[k.scales[t].name] = round(v)
		}
	}
	var err error
	f.Report, err = json.Marshal(r)
	return f, err
}

func (k *knowledge) candidate(s *member, property string, chance float64) sdk.Candidate {
	c := sdk.Candidate{Property: property, Confidence: chance}
	if like, ok := s.matches[property]; ok && like.distance < alike {
		c.Reasons = []string{"behaves like " + like.Name + ", which a person labelled"}
	}
	class := k.index(property)
	if class < 0 {
		return c
	}
	best := k.best(s, class)
	share := 0.0
	for i, f := range s.fits {
		if k.class[i] == class && f.unit.symbol == s.fits[best].unit.symbol {
			share += f.share * s.profiles[i] / s.chances[class]
		}
	}
	if share >= sureUnit {
		c.Unit = s.fits[best].unit.symbol
	}
	if chance >= explained {
		c.Reasons = append(c.Reasons, k.reasons(s, best, c.Unit)...)
	}
	return c
}

// vector holds the stream's chances before any labels of the user's, and then its traits that no unit changes.
func (k *knowledge) vector(s *member) []float32 {
	v := make([]float32, 0, len(k.properties)+int(traitCount))
	for _, chance := range s.unlabelled {
		v = append(v, float32(math.Sqrt(chance)))
	}
	const traitScale = 0.03
	for t := drift; t < levels; t++ {
		scale, x := &k.scales[t], s.digest.traits[t]
		from, to := scale.usual.from, scale.usual.to
		if scale.logarithmic {
			x, from, to = math.Log(x), math.Log(from), math.Log(to)
		}
		if math.IsNaN(x) {
			x = (from + to) / 2
		}
		v = append(v, float32(traitScale*min(max((x-(from+to)/2)/scale.slack, -15), 15)))
	}
	return v
}
