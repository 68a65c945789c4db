package signature

import "math"

// company is what a stream's siblings are believed to be, as chances that at least one of them is so.
type company struct {
	size       int
	properties []float64
	sites      [siteCount]float64
	systems    [systemCount]float64
}

const siteCount = 5

// A system is a family of units. A station seldom mixes them.
type system uint8

const (
	anySystem system = iota
	metric
	imperial
	systemCount
)

func systemOf(symbol string) system {
	switch symbol {
	case "degC", "K", "m s-1", "km h-1", "mm", "cm":
		return metric
	case "degF", "mi h-1", "in", "inHg", "mi", "ft":
		return imperial
	}
	return anySystem
}

func either(a, b float64) float64 { return 1 - (1-a)*(1-b) }

func (k *knowledge) companyOf(m *member, anchors []*member) *company {
	c := &company{properties: make([]float64, len(k.properties))}
	for _, sibling := range anchors {
		if sibling == m {
			continue
		}
		c.size++
		for i, chance := range sibling.chances {
			c.properties[i] = either(c.properties[i], chance)
		}
		var own company
		for i, chance := range sibling.profiles {
			if chance < 1e-3 {
				continue
			}
			for s := range own.sites {
				own.sites[s] += chance * k.profiles[i].sites.tells(1<<s)
			}
			// Only a unit that is beyond doubt speaks for the station.
			f := &sibling.fits[i]
			own.systems[f.unit.system] += chance * chance * f.share * f.share
		}
		for s := range c.sites {
			c.sites[s] = either(c.sites[s], own.sites[s])
		}
		for s := range c.systems {
			c.systems[s] = either(c.systems[s], own.systems[s])
		}
	}
	return c
}

// tells is how strongly a stream that belongs at these sites shows that its station is of one kind.
func (sites site) tells(kind site) float64 {
	switch {
	case sites&kind == 0:
		return 0
	case sites == kind:
		return 0.9
	case sites == anySite:
		return 0.05
	case kind == weatherMast:
		return 0.7
	case sites == airMonitor|building:
		return 0.4
	}
	return 0.08
}

// siteOdds gives, for each set of sites, the log odds for a profile that belongs there.
func (c *company) siteOdds() (odds [anySite + 1]float64) {
	// Few siblings say little about what a station lacks.
	stranger := 0.04 + 0.25/float64(c.size)
	for set := range odds {
		best := 0.0
		for s, chance := range c.sites {
			if set&(1<<s) != 0 {
				best = max(best, chance)
			}
		}
		odds[set] = math.Log(stranger + best)
	}
	return odds
}

// systemOdds are the factors by which the siblings' units make each system likelier.
func (c *company) systemOdds() [systemCount]float64 {
	return [...]float64{
		anySystem: 1,
		metric:    1 / (1 + 3*c.systems[imperial]),
		imperial:  (1 + 5*c.systems[imperial]) / (1 + 5*c.systems[metric]),
	}
}

// companionOdds gives each property's log odds: lower if its usual companion is absent, and higher if it is
// the companion that a sibling lacks.
func (k *knowledge) companionOdds(c *company) []float64 {
	odds := make([]float64, len(k.properties))
	// A file of two columns may be an extract.
	complete := 1 - 1/float64(c.size+1)
	for _, n := range k.needs {
		alone := 1 - n.usually*complete
		lacking := 1 - c.properties[n.companion]
		odds[n.property] += math.Log(1 - lacking*(1-alone))
		odds[n.companion] += math.Log(1 + lacking*c.properties[n.property]*(1/alone-1))
	}
	return odds
}
