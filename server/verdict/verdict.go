// Package verdict turns the candidates of every analyzer into one calibrated answer for a stream.
package verdict

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/sensegraph/sensegraph/ontology"
	"github.com/sensegraph/sensegraph/plugins/sdk"
)

const (
	// Sure is the confidence from which a property, or failing that a quantity kind, is stated as fact.
	Sure = 0.85

	maxCandidates = 5
	minConfidence = 0.005
	maxReasons    = 6
)

// Verdict is what a stream measures, as far as anyone can tell.
type Verdict struct {
	// Property, Kind and Unit are empty when unsure. A person's label is always the Property.
	Property, Kind, Unit string
	// UnitInferred says that Unit comes from the values, because the source stated none.
	UnitInferred bool
	// Candidates are ranked, best first. What their confidences leave of 1 is the chance of something else.
	Candidates []sdk.Candidate
	// Vector is the combined similarity default, of length [VectorLength]. It is nil if nothing is known.
	Vector []float32
}

// Judge holds how far each analyzer is trusted. The zero value uses default trust. It is safe for concurrent use.
type Judge struct {
	// Trust is by analyzer name.
	Trust map[string]Trust `json:"trust,omitempty"`
	// Accord sharpens the verdict when two trusted analyzers speak. Each hedges against errors that the other does
	// not share, so their plain product is less sure than it turns out to be right.
	Accord float64 `json:"accord,omitempty"`
	// Taught lists, in order, the properties that the reference model had examples of.
	Taught []string `json:"taught,omitempty"`
}

// Decide pools the findings, which are by analyzer. Only their candidates and vectors are used.
func (j *Judge) Decide(stream sdk.Stream, findings map[string]*sdk.Findings) Verdict {
	b := j.newBallot(findings)
	chances := j.pool(b, nil)
	v := Verdict{Unit: stream.Unit, Vector: j.vector(b, chances, findings)}

	kinds := map[string]float64{}
	for i, o := range b.options {
		kinds[o.kind] += chances[i]
		if chances[i] >= minConfidence || chances[i] == slices.Max(chances) {
			v.Candidates = append(v.Candidates, o.candidate(chances[i]))
		}
	}
	slices.SortStableFunc(v.Candidates, byConfidence)
	v.Candidates = v.Candidates[:min(len(v.Candidates), maxCandidates)]

	switch {
	case stream.Label != "":
		v.Property = stream.Label
	case len(v.Candidates) > 0 && v.Candidates[0].Confidence >= Sure:
		v.Property = v.Candidates[0].Property
	}
	if v.Property != "" {
		v.Kind = KindOf(v.Property)
	} else {
		for kind, chance := range kinds {
			if chance >= Sure {
				v.Kind = kind
			}
		}
	}
	if v.Unit == "" {
		v.Unit = v.inferUnit()
		v.UnitInferred = v.Unit != ""
	}
	return v
}

// inferUnit is the unit of the stated property or, if only the kind is sure, the one that its candidates agree on.
func (v *Verdict) inferUnit() string {
	unit := ""
	for _, c := range v.Candidates {
		switch {
		case v.Property != "":
			if Family(c.Property) == Family(v.Property) {
				return c.Unit
			}
		case v.Kind == "" || c.Unit == "" || c.Confidence < 1-Sure || KindOf(c.Property) != v.Kind:
		case unit != "" && unit != c.Unit:
			return ""
		default:
			unit = c.Unit
		}
	}
	return unit
}

// KindOf is a property's quantity kind, or empty if it has none.
func KindOf(property string) string {
	p, _ := ontology.LookupProperty(property)
	return p.Kind
}

func byConfidence(a, b sdk.Candidate) int { return cmp.Compare(b.Confidence, a.Confidence) }

// candidate merges what the analyzers said of one option.
func (o *option) candidate(chance float64) sdk.Candidate {
	c := sdk.Candidate{Property: o.family, Confidence: math.Floor(chance*1e4) / 1e4}
	// Values cannot tell the members of a family apart, so a confident narrower name is the better one.
	narrow := map[string]float64{}
	for _, s := range o.said {
		if s.Property != o.family {
			narrow[s.Property] = max(narrow[s.Property], s.Confidence)
		}
		c.Unit = cmp.Or(c.Unit, s.Unit)
		for _, reason := range s.Reasons {
			if len(c.Reasons) < maxReasons && !slices.Contains(c.Reasons, reason) {
				c.Reasons = append(c.Reasons, reason)
			}
		}
	}
	best := 0.6
	for _, name := range slices.Sorted(maps.Keys(narrow)) {
		if narrow[name] > best {
			c.Property, best = name, narrow[name]
		}
	}
	return c
}
