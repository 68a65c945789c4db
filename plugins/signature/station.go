package signature

import (
	"cmp"
	"math"
	"slices"
)

// member is a stream among its siblings.
type member struct {
	name, unit string
	digest     *digest
	fits       []fit
	// alone holds each profile's log score from the stream's own readings, and chances each property's chance so far.
	alone, chances []float64
	// profiles holds each profile's chance so far.
	profiles []float64
	links    []link
	// unlabelled holds the chances as they were before any exemplar was looked at.
	unlabelled []float64
	// matches are the nearest exemplars by property. Extra holds the chances of those that the catalogue lacks,
	// and chances are shares of what they leave.
	matches map[string]match
	extra   map[string]float64
	// formula names the property that the Magnus formula gives this stream, and the two others that it took.
	formula     int
	formulaWith [2]*member
	// formulaUnit is the unit of temperature in which the formula held.
	formulaUnit string
}

// link joins a member to a sibling.
type link struct {
	to   *member
	pair pair
	// terms are the relations that bear on the two, and heard is the sibling's last message: the log odds
	// that it gives each property.
	terms []term
	heard []float64
	back  int
}

// term says that if this member has property mine and the sibling has theirs, both are likelier by a factor.
type term struct {
	mine, theirs int
	factor       float64
	says         string
}

const (
	// maxAnchors bounds the siblings that a stream is compared with, so a wide table costs no more per column.
	maxAnchors = 24
	rounds     = 4
	// evidence scales the scores of profiles, whose traits are not independent.
	evidence = 0.9
)

func (k *knowledge) newMember(name, unit string, d *digest) *member {
	m := &member{name: name, unit: unit, digest: d, fits: k.fits(d, unit), chances: make([]float64, len(k.properties))}
	// A few days show one spell of weather, which can pass for something else.
	weight := evidence * (0.75 + 0.25*min(d.days/14, 1))
	for _, f := range m.fits {
		m.alone = append(m.alone, weight*f.score)
	}
	k.believe(m, slices.Clone(m.alone))
	return m
}

// believe sets a member's chances from its profiles' log scores.
func (k *knowledge) believe(m *member, scores []float64) {
	m.profiles = normalize(scores)
	clear(m.chances)
	for i, chance := range m.profiles {
		m.chances[k.class[i]] += chance
	}
}

// relate lets the streams of a station inform each other, by belief propagation over their relations.
// Given exemplars, it then does so again in their light.
func (k *knowledge) relate(members []*member, exemplars ...exemplar) {
	anchors := chooseAnchors(members)
	k.link(members, anchors)
	k.findFormula(members)
	propagate := func() {
		for round := 0; round < rounds && len(members) > 1; round++ {
			for _, m := range members {
				k.update(m, anchors)
			}
		}
	}
	propagate()
	for _, m := range members {
		m.unlabelled = slices.Clone(m.chances)
	}
	if len(exemplars) == 0 {
		return
	}
	for _, m := range members {
		k.recall(m, exemplars)
		for _, l := range m.links {
			clear(l.heard)
		}
	}
	propagate()
}

// chooseAnchors picks the siblings that are worth comparing with: the surest stream of each property, then the next.
func chooseAnchors(members []*member) []*member {
	if len(members) <= maxAnchors {
		return members
	}
	sorted := slices.Clone(members)
	slices.SortStableFunc(sorted, func(a, b *member) int { return cmp.Compare(slices.Max(b.chances), slices.Max(a.chances)) })
	rank, seen := map[*member]int{}, map[int]int{}
	for _, m := range sorted {
		best := argmax(m.chances)
		rank[m] = seen[best]
		seen[best]++
	}
	slices.SortStableFunc(sorted, func(a, b *member) int { return cmp.Compare(rank[a], rank[b]) })
	return sorted[:maxAnchors]
}

func argmax(values []float64) int { return slices.Index(values, slices.Max(values)) }

func (k *knowledge) link(members, anchors []*member) {
	for _, a := range members {
		at := slices.Index(anchors, a)
		for i, b := range anchors {
			if at >= 0 && i >= at {
				break
			}
			p, ok := compare(a.digest, b.digest)
			if !ok {
				continue
			}
			ab := link{to: b, pair: p, terms: k.terms(p), back: -1}
			// A stream that is no anchor listens, but is not heard.
			if at >= 0 {
				ab.back = len(b.links)
				b.links = append(b.links, link{to: a, pair: p.reversed(), terms: k.terms(p.reversed()), back: len(a.links)})
			}
			a.links = append(a.links, ab)
		}
	}
}

func (k *knowledge) terms(p pair) []term {
	terms := make([]term, 0, 2*len(k.pairings)+len(k.single))
	reversed := p.reversed()
	for _, r := range k.pairings {
		if r.holds(p) {
			terms = append(terms, term{r.a, r.b, r.up, r.says})
		} else {
			terms = append(terms, term{r.a, r.b, r.down, ""})
		}
		switch {
		case r.a == r.b:
		case r.holds(reversed):
			terms = append(terms, term{r.b, r.a, r.up, r.converse})
		default:
			terms = append(terms, term{r.b, r.a, r.down, ""})
		}
	}
	// Two sensors of one property agree. Two streams that do not are seldom the same property.
	var factor float64
	switch {
	case p.levels > 0.99, p.levels > 0.85 && within(p.agility, 0.75, 1.33):
		factor = 1
	case p.levels > 0.6 && within(p.agility, 0.6, 1.67):
		factor = 0.4
	case p.levels > 0.2:
		factor = 0.12
	default:
		factor = 0.05
	}
	for _, c := range k.single {
		terms = append(terms, term{c, c, factor, ""})
	}
	return terms
}

// update hears each sibling anew, and weighs the member's profiles again.
func (k *knowledge) update(m *member, anchors []*member) {
	n := len(k.properties)
	// Siblings of one property say much the same, so the strongest voice for and against counts in full and the rest little.
	most, least, sum := make([]float64, n), make([]float64, n), make([]float64, n)
	for i := range m.links {
		l := &m.links[i]
		theirs := l.beliefs()
		if l.heard == nil {
			l.heard = make([]float64, n)
		}
		clear(l.heard)
		for _, t := range l.terms {
			l.heard[t.mine] += theirs[t.theirs] * (t.factor - 1)
		}
		for c, v := range l.heard {
			if v != 0 {
				v = math.Log1p(max(v, -0.99))
				l.heard[c], most[c], least[c], sum[c] = v, max(most[c], v), min(least[c], v), sum[c]+v
			}
		}
	}
	const echo = 0.25
	others := k.companyOf(m, anchors)
	sites, systems, companions := others.siteOdds(), others.systemOdds(), k.companionOdds(others)
	scores := slices.Clone(m.alone)
	for i := range scores {
		c := k.class[i]
		scores[i] += (1-echo)*(most[c]+least[c]) + echo*min(max(sum[c], 2*least[c]), 2*most[c])
		scores[i] += sites[k.profiles[i].sites] + companions[c] + m.fits[i].prefer(systems)
		if c == m.formula && c > 0 {
			scores[i] += formulaOdds
		}
	}
	k.believe(m, scores)
}

// beliefs are the sibling's chances without what this member told it.
func (l *link) beliefs() []float64 {
	if l.back < 0 || l.to.links[l.back].heard == nil {
		return l.to.chances
	}
	out := slices.Clone(l.to.chances)
	total := 0.0
	for c, told := range l.to.links[l.back].heard {
		if told != 0 {
			out[c] *= math.Exp(-told)
		}
		total += out[c]
	}
	for c := range out {
		out[c] /= total
	}
	return out
}

// best is the profile of a property that suits a member best.
func (k *knowledge) best(m *member, class int) int {
	best := -1
	for i, c := range k.class {
		if c == class && (best < 0 || m.profiles[i] > m.profiles[best]) {
			best = i
		}
	}
	return best
}
