package names

import (
	"strings"
	"sync"

	"github.com/sensegraph/sensegraph/ontology"
)

// unitFit is the factor by which values in this unit speak against the property.
func unitFit(unit ontology.UnitInfo, p *target) float64 {
	canonical, ok := canonicalUnit(p.CanonicalUnit)
	plain := unit.Dimension == ontology.Dimension{}
	switch {
	case unit.Symbol == "NTU" && p.Kind == "Turbidity", unit.Symbol == "pH" && p.Kind == "Acidity":
		return 1
	case !ok:
		return .3
	case plain && unit.Dimension == canonical.Dimension:
		return ratioFit(unit.Symbol, p.Name)
	case unit.Dimension == canonical.Dimension:
		return 1
	case p.Kind == "Temperature" && unit.Symbol == "degree",
		p.Kind == "Irradiance" && like(unit, "J m-2"), // summed over each interval
		strings.HasPrefix(p.Name, "surface_downwelling_photosynthetic_photon") && like(unit, "mol m-2"):
		return .7
	case p.Kind == "PowerPerArea" && like(unit, "J m-2"), strings.HasSuffix(p.Name, "as_carbon") && like(unit, "mol m-2 s-1"):
		return .5
	case p.Kind == "MassPerArea" && like(unit, "m"), p.Kind == "MassPerAreaTime" && like(unit, "m s-1"):
		return .4 // a millimetre of water is a kilogram per square metre
	case plain && (unit.Symbol == "1" || unit.Symbol == "count"), like(unit, "V"):
		return .15 // perhaps a sensor's raw output
	}
	return .02
}

// ratioFit tells ratios apart by what their unit divides: kg kg-1 is no mole fraction.
func ratioFit(symbol, property string) float64 {
	of := ""
	switch {
	case strings.Contains(symbol, "g"):
		of = "mass_fraction"
	case strings.Contains(symbol, "mol"), strings.HasPrefix(symbol, "pp"):
		of = "mole_fraction"
	case strings.Contains(symbol, "L"), strings.Contains(symbol, "m3"):
		of = "volume_fraction"
	}
	switch {
	case of == "" || strings.Contains(property, of):
		return 1
	case strings.Contains(property, "fraction") || property == "relative_humidity":
		return .03
	}
	return .5
}

var canonicalUnits sync.Map

func canonicalUnit(spelling string) (ontology.UnitInfo, bool) {
	cached, ok := canonicalUnits.Load(spelling)
	if !ok {
		unit, known := ontology.LookupUnit(spelling)
		if !known {
			unit = ontology.UnitInfo{}
		}
		cached = unit
		canonicalUnits.Store(spelling, unit)
	}
	unit := cached.(ontology.UnitInfo)
	return unit, unit.Scale != 0
}

func like(unit ontology.UnitInfo, spelling string) bool {
	other, _ := canonicalUnit(spelling)
	return unit.Dimension == other.Dimension
}

// unitWords gives the words that a unit suggests by itself, and how strongly.
func unitWords(unit ontology.UnitInfo) (string, float64) {
	switch unit.Symbol {
	case "PSU":
		return "salinity", .9
	case "%":
		return "humidity", .3
	case "ppm":
		return "carbon dioxide", .3
	case "mm", "in":
		return "precipitation", .3
	case "hPa", "mbar", "inHg":
		return "air pressure", .7
	case "dbar":
		return "water pressure", .7
	}
	for _, hint := range [][2]string{
		{"K", "temperature"}, {"Pa", "pressure"}, {"lx", "illuminance"}, {"V", "voltage"}, {"W m-2", "radiation"}, {"NTU", "turbidity"},
		{"m s-1", "speed"}, {"degree", "direction"}, {"mol m-2 s-1", "photosynthetic"}, {"S m-1", "conductivity"}, {"m3 s-1", "discharge"},
		{"W", "power"}, {"J", "energy"}, {"A", "current"}, {"pH", "ph"}, {"dBA", "sound"}, {"dBm", "rssi"},
	} {
		if like(unit, hint[0]) {
			return hint[1], .5
		}
	}
	return "", 0
}
