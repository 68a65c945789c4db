package ontology

import (
	_ "embed" // for the CF table
	"slices"
	"strings"
	"sync"
)

// Property is something that a sensor can observe.
type Property struct {
	// Name is a CF standard name or one of our own, such as battery_voltage.
	Name string
	IRI  string
	// CanonicalUnit is spelled as CF does. It is empty for a property that is not a number.
	CanonicalUnit string
	// Kind is a quantity kind such as "Temperature", or empty. [KindIRI] gives its IRI.
	Kind string
	// Feature is air, wind, soil, water or snow where the name tells, and otherwise empty.
	Feature string
}

// Standard reports whether the property is in the CF table.
func (p Property) Standard() bool { return strings.HasPrefix(p.IRI, CF) }

// NERC is the IRI of a CF name at the NERC Vocabulary Server, or empty for one of our own.
func (p Property) NERC() string {
	if !p.Standard() {
		return ""
	}
	return "http://vocab.nerc.ac.uk/standard_name/" + p.Name + "/"
}

// cfTable has a comment line, then sorted lines of name, tab and canonical unit.
//
//go:embed cf.tsv
var cfTable string

// ownTable lists, in the same form, what people measure and CF has no name for.
const ownTable = `acceleration	m s-2
battery_state_of_charge	%
battery_voltage	V
electric_current	A
electric_energy	J
electric_power	W
electric_voltage	V
equipment_temperature	K
illuminance	lx
leaf_wetness	1
line_frequency	Hz
mole_fraction_of_volatile_organic_compounds_in_air	1
occupant_count	count
received_signal_strength	dBm
soil_electrical_conductivity	S m-1
soil_water_potential	Pa
solar_panel_voltage	V
tilt_angle	degree
water_oxidation_reduction_potential	V
water_ph	1
water_pressure	Pa
water_temperature	K
`

func cfLines() string {
	_, lines, _ := strings.Cut(cfTable, "\n")
	return lines
}

// LookupProperty finds a CF standard name, a CF alias or one of our own names. Letter case matters.
func LookupProperty(name string) (Property, bool) {
	if unit, ok := search(cfLines(), name); ok {
		return newProperty(CF, name, unit), true
	}
	if unit, ok := search(ownTable, name); ok {
		return newProperty(SG, name, unit), true
	}
	return Property{}, false
}

// search bisects a table's text, so that a look-up costs no parsing at start-up.
func search(table, name string) (unit string, ok bool) {
	for table != "" {
		start := strings.LastIndexByte(table[:len(table)/2], '\n') + 1
		line, after, _ := strings.Cut(table[start:], "\n")
		found, unit, _ := strings.Cut(line, "\t")
		switch {
		case found == name:
			return strings.TrimSpace(unit), true
		case found < name:
			table = after
		default:
			table = table[:start]
		}
	}
	return "", false
}

// Properties returns every property, sorted by name.
func Properties() []Property { return slices.Clone(allProperties()) }

var allProperties = sync.OnceValue(func() []Property {
	var all []Property
	for namespace, table := range map[string]string{CF: cfLines(), SG: ownTable} {
		for line := range strings.Lines(table) {
			name, unit, _ := strings.Cut(line, "\t")
			all = append(all, newProperty(namespace, name, strings.TrimSpace(unit)))
		}
	}
	slices.SortFunc(all, func(a, b Property) int { return strings.Compare(a.Name, b.Name) })
	return all
})

func newProperty(namespace, name, unit string) Property {
	return Property{Name: name, IRI: namespace + name, CanonicalUnit: unit, Kind: kindOf(name, unit), Feature: featureOf(name)}
}

// featureOf reads the medium from a name. CF states it last ("..._in_soil") or first ("soil_...").
func featureOf(name string) string {
	name, _, _ = strings.Cut(name, "_due_to_")
	words := "_" + name + "_"
	switch {
	case containsAny(words, "_in_soil_"):
		return "soil"
	case containsAny(words, "_in_sea_water_", "_in_river_channel_"):
		return "water"
	case containsAny(words, "_in_surface_snow_", "_in_snow_"):
		return "snow"
	case containsAny(words, "_in_air_"):
		return "air"
	case containsAny(words, "_wind_") && !containsAny(words, "_wave_", "_chill_", "_sea_water_"):
		return "wind"
	case containsAny(words, "_soil_"):
		return "soil"
	case containsAny(words, "_surface_snow_", "_snow_grain_", "_snow_density_"):
		return "snow"
	case containsAny(words, "_sea_water_", "_sea_surface_", "_water_surface_") || strings.HasPrefix(name, "water_") && !containsAny(words, "_vapor_"):
		return "water"
	case containsAny(words, "_air_", "_humidity_", "_dew_point_", "_wet_bulb_"):
		return "air"
	}
	return ""
}

// FeatureIRI is the IRI of a [Property.Feature], such as sg:Air. It is empty for no feature.
func FeatureIRI(feature string) string {
	if feature == "" {
		return ""
	}
	return SG + strings.ToUpper(feature[:1]) + feature[1:]
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}
