package signature

import (
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/sensegraph/sensegraph/ontology"
)

// The properties that the relations between siblings speak of.
const (
	airTemperature     = "air_temperature"
	dewPoint           = "dew_point_temperature"
	surfaceTemperature = "surface_temperature"
	soilTemperature    = "soil_temperature"
	waterTemperature   = "sea_water_temperature"
	humidity           = "relative_humidity"
	pressure           = "air_pressure"
	windSpeed          = "wind_speed"
	gust               = "wind_speed_of_gust"
	windDirection      = "wind_from_direction"
	rain               = "lwe_thickness_of_precipitation_amount"
	snowDepth          = "surface_snow_thickness"
	sunlight           = "surface_downwelling_shortwave_flux_in_air"
	reflectedLight     = "surface_upwelling_shortwave_flux_in_air"
	photonFlux         = "surface_downwelling_photosynthetic_photon_flux_in_air"
	skyRadiation       = "surface_downwelling_longwave_flux_in_air"
	groundRadiation    = "surface_upwelling_longwave_flux_in_air"
	illuminance        = "illuminance"
	soilMoisture       = "volume_fraction_of_condensed_water_in_soil"
	waterLevel         = "water_surface_height_above_reference_datum"
	waveHeight         = "sea_surface_wave_significant_height"
	salinity           = "sea_water_practical_salinity"
	oxygen             = "mass_concentration_of_oxygen_in_sea_water"
	turbidity          = "sea_water_turbidity"
	carbonDioxide      = "mole_fraction_of_carbon_dioxide_in_air"
	carbonMonoxide     = "mass_concentration_of_carbon_monoxide_in_air"
	nitrogenDioxide    = "mass_concentration_of_nitrogen_dioxide_in_air"
	ozone              = "mass_concentration_of_ozone_in_air"
	fineParticles      = "mass_concentration_of_pm2p5_ambient_aerosol_particles_in_air"
	coarseParticles    = "mass_concentration_of_pm10_ambient_aerosol_particles_in_air"
	battery            = "battery_voltage"
)

// A site is a kind of station. A stream's siblings tell which it is at.
type site uint8

const (
	weatherMast site = 1 << iota
	building
	waterBody
	airMonitor
	soilPit
	anySite = weatherMast | building | waterBody | airMonitor | soilPit
)

// profile describes one way in which a property behaves, such as air temperature indoors.
type profile struct {
	// property is empty for something that is no measurement of the environment, or none that is known here.
	property string
	// setting tells this profile from the property's others, in words that can stand in a reason.
	setting string
	// prior is how common such streams are, beside outdoor air temperature's 10.
	prior float64
	// sites are where it is usually measured.
	sites site
	// units are those in use. Ranges are in the first.
	units  []unit
	ranges ranges
}

// ranges hold what is usual. A trait that is left out has the range in [scales].
type ranges map[trait]span

func (r ranges) with(changes ranges) ranges {
	out := maps.Clone(r)
	maps.Copy(out, changes)
	return out
}

// unit is one that a property may be written in.
type unit struct {
	symbol string
	// A value v is v*scale + offset in the profile's first unit.
	scale, offset float64
	prior         float64
	// perInterval marks a total over the time between readings. Its scale is for one hour.
	perInterval bool
	// steps are resolutions that give the unit away.
	steps []float64
}

func in(symbol string, scale, prior float64, steps ...float64) unit {
	return unit{symbol: symbol, scale: scale, prior: prior, steps: steps}
}

func total(symbol string, scale, prior float64) unit {
	return unit{symbol: symbol, scale: scale, prior: prior, perInterval: true}
}

func only(symbol string) []unit { return []unit{in(symbol, 1, 1)} }

func nonNegative() span { return span{0, math.Inf(1)} }

// knowledge is the catalogue of profiles, laid out for scoring.
type knowledge struct {
	profiles []profile
	// properties are sorted, so the first is the empty one.
	properties []string
	// class holds each profile's index in properties.
	class  []int
	limits [][traitCount]limit
	scales *[traitCount]scale
	// pairings and single are the relations, by index in properties.
	pairings []pairing
	single   []int
	needs    []need
}

// need says that a property is usually measured beside its companion.
type need struct {
	property, companion int
	usually             float64
}

// pairing is a relation between two properties, with its odds as factors.
type pairing struct {
	relation
	a, b     int
	up, down float64
}

var catalogue = sync.OnceValue(func() *knowledge {
	return newKnowledge(slices.Concat(
		temperatureProfiles(), weatherProfiles(), radiationProfiles(), groundProfiles(), waterProfiles(),
		airQualityProfiles(), otherProfiles(),
	))
})

func newKnowledge(profiles []profile) *knowledge {
	k := &knowledge{profiles: profiles, scales: scales()}
	for _, p := range profiles {
		k.properties = append(k.properties, p.property)
	}
	slices.Sort(k.properties)
	k.properties = slices.Compact(k.properties)
	for _, p := range profiles {
		k.class = append(k.class, k.index(p.property))
		k.limits = append(k.limits, k.newLimits(p.ranges))
	}
	for c, property := range k.properties {
		if usuallySingle(property) {
			k.single = append(k.single, c)
		}
	}
	for _, c := range companions() {
		if a, b := k.index(c.property), k.index(c.companion); a >= 0 && b >= 0 {
			k.needs = append(k.needs, need{a, b, c.usually})
		}
	}
	for _, r := range relations() {
		for _, first := range r.first {
			for _, second := range r.second {
				if a, b := k.index(first), k.index(second); a >= 0 && b >= 0 {
					k.pairings = append(k.pairings, pairing{r, a, b, math.Exp(r.odds), math.Exp(-r.against)})
				}
			}
		}
	}
	return k
}

// index is a property's place in properties, or -1.
func (k *knowledge) index(property string) int {
	if i, ok := slices.BinarySearch(k.properties, property); ok {
		return i
	}
	return -1
}

var knownUnits = sync.OnceValue(func() map[string]ontology.UnitInfo {
	units := map[string]ontology.UnitInfo{}
	for _, p := range catalogue().profiles {
		for _, u := range p.units {
			if info, ok := ontology.LookupUnit(u.symbol); ok {
				units[u.symbol] = info
			}
		}
	}
	return units
})

// knownUnit is the meaning of a unit in the catalogue.
func knownUnit(symbol string) (ontology.UnitInfo, bool) {
	info, ok := knownUnits()[symbol]
	return info, ok
}
