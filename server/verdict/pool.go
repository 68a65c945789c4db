package verdict

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/sensegraph/sensegraph/plugins/sdk"
)

// Trust says how much one analyzer's word counts. A property's score is the product, over the analyzers that
// gave candidates, of (Floor + support) to the power of Weight.
type Trust struct {
	Weight float64 `json:"weight"`
	// Floor is the support that any property has anyway. It bounds how hard the analyzer can veto one.
	Floor float64 `json:"floor"`
	// Kin is the share of a candidate's confidence that also supports other properties of its quantity kind.
	Kin float64 `json:"kin"`
	// Yield is added to Kin for a property that another trusted analyzer is sure of. Values tell kinds apart far better
	// than the properties of one kind, so within a kind they give way to a clear name.
	Yield float64 `json:"yield,omitempty"`
	// Spread is the usual distance between two of its vectors.
	Spread float64 `json:"spread,omitempty"`
}

// What an analyzer's confidences leave of 1 supports the properties that it did not name, by these shares.
// One that the model was taught would have been named, so it gets less.
const (
	restTaught = 0.02
	restOther  = 0.1
)

// defaultTrust applies before calibration, and to the analyzers that were not there for it.
func defaultTrust(analyzer string) Trust {
	switch analyzer {
	case "signature":
		return Trust{Weight: 0.9, Floor: 0.002, Kin: 0.01, Yield: 0.15}
	case "slope", "markov":
		return Trust{Weight: 0.1, Floor: 0.1, Kin: 0.05}
	}
	return Trust{Weight: 1, Floor: 0.008, Kin: 0.01}
}

func (j *Judge) trust(analyzer string) Trust {
	if t, ok := j.Trust[analyzer]; ok {
		return t
	}
	return defaultTrust(analyzer)
}

func (j *Judge) trusts(analyzers []string) []Trust {
	out := make([]Trust, len(analyzers))
	for i, name := range analyzers {
		out[i] = j.trust(name)
	}
	return out
}

// ballot lays one stream's candidates out by option and voter.
type ballot struct {
	voters  []string
	rest    []float64
	options []option
}

// option is a family of properties that some analyzer proposed.
type option struct {
	family, kind string
	taught       bool
	// said holds the candidates for it, those of the most trusted voters first.
	said []sdk.Candidate
	// own and kin are each voter's confidence in this option, and in the others of its kind.
	own, kin []float64
}

func (j *Judge) newBallot(findings map[string]*sdk.Findings) *ballot {
	b := &ballot{}
	for _, name := range slices.Sorted(maps.Keys(findings)) {
		if f := findings[name]; f != nil && len(f.Candidates) > 0 {
			b.voters = append(b.voters, name)
		}
	}
	slices.SortStableFunc(b.voters, func(x, y string) int { return cmp.Compare(j.trust(y).Weight, j.trust(x).Weight) })
	n := len(b.voters)
	b.rest = make([]float64, n)
	for v, name := range b.voters {
		rest := 1.0
		for _, c := range findings[name].Candidates {
			family := Family(c.Property)
			i := b.find(family)
			if i < 0 {
				i = len(b.options)
				_, taught := slices.BinarySearch(j.Taught, family)
				b.options = append(b.options, option{
					family: family, kind: KindOf(family), taught: taught, own: make([]float64, n), kin: make([]float64, n),
				})
			}
			b.options[i].said = append(b.options[i].said, c)
			b.options[i].own[v] += c.Confidence
			rest -= c.Confidence
		}
		b.rest[v] = max(rest, 0)
	}
	for i, o := range b.options {
		for k, other := range b.options {
			if k != i && o.kind != "" && o.kind == other.kind {
				for v := range n {
					o.kin[v] += other.own[v]
				}
			}
		}
	}
	return b
}

func (b *ballot) find(family string) int {
	return slices.IndexFunc(b.options, func(o option) bool { return o.family == family })
}

// untaughtKin is Trust.Kin for a property that the model has no examples of. To values, such a property looks like
// its taught relatives, so their confidence counts for it far more.
const untaughtKin = 0.1

// strong is the weight from which a voter is a witness in its own right.
const strong = 0.5

// pool appends each option's chance to out. They sum to less than 1: the rest is "none of these".
func (j *Judge) pool(b *ballot, out []float64) []float64 {
	trust := j.trusts(b.voters)
	sharpness := 1.0
	// Voters are in order of weight.
	if len(trust) > 1 && trust[1].Weight >= strong {
		sharpness += j.Accord
	}
	// "None of these" stands for many unnamed properties, so that a lone, fully trusted voter keeps its own confidences.
	none := -math.Log(restOther)
	for v, t := range trust {
		none += t.Weight * math.Log(t.Floor*restOther+b.rest[v]*restOther)
	}
	total := 1.0
	for _, o := range b.options {
		score := 0.0
		for v, t := range trust {
			support := t.Floor + o.own[v]
			for other, own := range o.own {
				if other != v && trust[other].Weight >= strong {
					support += t.Yield * math.Pow(own, 4) * o.kin[v]
				}
			}
			switch {
			case o.taught:
				support += restTaught*b.rest[v] + t.Kin*o.kin[v]
			case o.own[v] > 0:
				support += restOther*b.rest[v] + t.Kin*o.kin[v]
			default:
				support += restOther*b.rest[v] + untaughtKin*o.kin[v]
			}
			score += t.Weight * math.Log(support)
		}
		odds := math.Exp(min(sharpness*(score-none), 300))
		out = append(out, odds)
		total += odds
	}
	for i := range out {
		out[i] /= total
	}
	return out
}

// Alone is a judge that takes one analyzer at its word.
func (j *Judge) Alone(analyzer string) *Judge {
	t := Trust{Weight: 1, Floor: 1e-6, Spread: j.trust(analyzer).Spread}
	return &Judge{Trust: map[string]Trust{analyzer: t}, Taught: j.Taught}
}

// Minor reports whether an analyzer's word counts for little.
func (j *Judge) Minor(analyzer string) bool { return j.trust(analyzer).Weight < strong }

// Settled reports whether the findings state a property that no candidates of these minor analyzers could unseat,
// or make unsure.
func (j *Judge) Settled(findings map[string]*sdk.Findings, minor []string) bool {
	chances := j.pool(j.newBallot(findings), nil)
	if len(chances) == 0 {
		return false
	}
	best := slices.Max(chances)
	against := 1 - best
	for _, t := range j.trusts(minor) {
		against *= math.Pow(1+1/t.Floor, t.Weight*(1+j.Accord))
	}
	// The minor analyzers may also bring in a few properties that nobody has named, each as likely as "none" at most.
	return best/(best+against*1.5) >= Sure
}
