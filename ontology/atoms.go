package ontology

import (
	"math"
	"strings"
	"sync"
)

// The indexes of a [Dimension].
const (
	length = iota
	mass
	duration
	temperature
	amount
	current
	luminosity
	angle
	turbidity
	acidity
	decibel
	decibelMilliwatt
	decibelA
	decibelZ
	baseQuantities
)

// atomTable holds the units that are one word.
type atomTable struct {
	// bySymbol is matched exactly, since mS is not ms. byName is matched in lower case.
	bySymbol, byName map[string]UnitInfo
}

var atoms = sync.OnceValue(func() atomTable {
	t := atomTable{map[string]UnitInfo{}, map[string]UnitInfo{}}
	// add enters a unit under its symbol and its names, and again under each of the prefixes listed.
	add := func(symbol, names, prefixes string, scale float64, dim Dimension) {
		for _, p := range []struct {
			symbol, name string
			scale        float64
		}{
			{"", "", 1}, {"n", "nano", 1e-9}, {"u", "micro", 1e-6}, {"m", "milli", 1e-3}, {"c", "centi", 1e-2},
			{"d", "deci", 0.1}, {"h", "hecto", 100}, {"k", "kilo", 1e3}, {"M", "mega", 1e6},
		} {
			if !strings.Contains(prefixes, p.symbol) {
				continue
			}
			unit := UnitInfo{Symbol: p.symbol + symbol, Scale: p.scale * scale, Dimension: dim}
			switch symbol {
			case "degC":
				unit.Offset = 273.15
			case "degF":
				unit.Offset = 459.67 * scale
			}
			t.bySymbol[unit.Symbol] = unit
			for name := range strings.FieldsSeq(names) {
				t.byName[p.name+name] = unit
				if p.symbol != "M" {
					t.byName[p.symbol+name] = unit
				}
			}
		}
	}
	var (
		none     = Dimension{}
		pressure = Dimension{mass: 1, length: -1, duration: -2}
		energy   = Dimension{mass: 1, length: 2, duration: -2}
	)
	add("%", "percent pct percentage %rh rh% %vol vol%", "", 0.01, none)
	add("permille", "‰", "", 1e-3, none)
	add("ppm", "ppm ppmv", "", 1e-6, none)
	add("ppb", "ppb ppbv", "", 1e-9, none)
	add("count", "count", "", 1, none)
	add("PSU", "psu", "", 1, none)
	add("okta", "okta octa", "", 0.125, none)
	add("NTU", "ntu ftu fnu", "", 1, Dimension{turbidity: 1})
	add("pH", "ph", "", 1, Dimension{acidity: 1})
	add("dB", "db decibel", "", 1, Dimension{decibel: 1})
	add("dBm", "dbm", "", 1, Dimension{decibelMilliwatt: 1})
	add("dBA", "dba", "", 1, Dimension{decibelA: 1})
	add("dBZ", "dbz", "", 1, Dimension{decibelZ: 1})
	add("K", "kelvin degk °k degree_k degrees_k", "", 1, Dimension{temperature: 1})
	add("degC", "c cel celsius centigrade degc °c ℃ oc deg_c degree_c degrees_c degree_celsius degrees_celsius", "", 1, Dimension{temperature: 1})
	add("degF", "f fahrenheit degf °f ℉ deg_f degree_f degrees_f degree_fahrenheit degrees_fahrenheit", "", 5.0/9, Dimension{temperature: 1})
	add("degree", "degree deg ° degt degrees_true degree_true degree_north degrees_north degree_east degrees_east grado grad gr", "", math.Pi/180, Dimension{angle: 1})
	add("rad", "radian", "", 1, Dimension{angle: 1})
	add("sr", "steradian", "", 1, Dimension{angle: 2})
	add("m", "meter metre", "numcdk", 1, Dimension{length: 1})
	add("in", "in inch inches", "", 0.0254, Dimension{length: 1})
	add("ft", "ft foot feet", "", 0.3048, Dimension{length: 1})
	add("mi", "mile", "", 1609.344, Dimension{length: 1})
	add("nmi", "nmi", "", 1852, Dimension{length: 1})
	add("L", "l liter litre", "um", 1e-3, Dimension{length: 3})
	add("gal", "gallon", "", 3.785411784e-3, Dimension{length: 3})
	add("s", "sec second", "um", 1, Dimension{duration: 1})
	add("min", "min minute", "", 60, Dimension{duration: 1})
	add("h", "h hr hour hora", "", 3600, Dimension{duration: 1})
	add("day", "d day", "", 86400, Dimension{duration: 1})
	add("year", "yr year", "", 365.25*86400, Dimension{duration: 1})
	add("Hz", "hz hertz", "k", 1, Dimension{duration: -1})
	add("Bq", "becquerel", "", 1, Dimension{duration: -1})
	add("knot", "knot kn kt", "", 1852.0/3600, Dimension{length: 1, duration: -1})
	add("g", "gram", "numk", 1e-3, Dimension{mass: 1})
	add("lb", "lb pound", "", 0.45359237, Dimension{mass: 1})
	add("mol", "mol mole", "num", 1, Dimension{amount: 1})
	add("N", "newton", "", 1, Dimension{mass: 1, length: 1, duration: -2})
	add("Pa", "pa pascal", "hkM", 1, pressure)
	add("bar", "bar", "mcd", 1e5, pressure)
	add("atm", "atm", "u", 101325, pressure)
	add("psi", "psi", "", 6894.757293168, pressure)
	add("inHg", "inhg", "", 3386.389, pressure)
	add("mmHg", "mmhg", "", 133.322387415, pressure)
	add("J", "joule", "kM", 1, energy)
	add("Wh", "wh", "kM", 3600, energy)
	add("langley", "langley ly", "", 41840, Dimension{mass: 1, duration: -2})
	add("W", "watt", "umkM", 1, Dimension{mass: 1, length: 2, duration: -3})
	add("A", "amp ampere", "um", 1, Dimension{current: 1})
	add("V", "v volt vdc", "umk", 1, Dimension{mass: 1, length: 2, duration: -3, current: -1})
	add("ohm", "ohm ω", "k", 1, Dimension{mass: 1, length: 2, duration: -3, current: -2})
	add("S", "siemens mho", "umd", 1, Dimension{mass: -1, length: -2, duration: 3, current: 2})
	add("lm", "lumen", "", 1, Dimension{luminosity: 1})
	add("lx", "lx lux", "k", 1, Dimension{luminosity: 1, length: -2})
	for _, symbol := range []string{"W", "kW", "kg", "km", "cm"} {
		t.byName[strings.ToLower(symbol)] = t.bySymbol[symbol]
	}
	return t
})

func lookupAtom(word string) (UnitInfo, bool) {
	t := atoms()
	if unit, ok := t.bySymbol[word]; ok {
		return unit, true
	}
	word = strings.ToLower(word)
	if unit, ok := t.byName[word]; ok {
		return unit, true
	}
	unit, ok := t.byName[strings.TrimSuffix(word, "s")]
	return unit, ok && len(word) > 2
}

// idiom rewrites the spellings that no rule covers.
func idiom(spelling string) string {
	if spelling == "uM" {
		return "umol L-1"
	}
	switch strings.ToLower(strings.Join(strings.Fields(spelling), "")) {
	case "degc", "°c", "*c", "degreec", "degreesc", "degreecelsius", "degreescelsius", "celsiusdegree":
		return "degC"
	case "degf", "°f", "*f", "degreef", "degreesf", "degreefahrenheit", "degreesfahrenheit":
		return "degF"
	case "percent", "%rh":
		return "%"
	case "fraction", "unitless", "dimensionless", "(0-1)", "0-1":
		return "1"
	case "pss-78", "pss78":
		return "PSU"
	case "mb":
		if spelling != "MB" {
			return "mbar"
		}
	case "inhg":
		return "inHg"
	case "mph":
		return "mi h-1"
	case "kph", "kmh", "kmph":
		return "km h-1"
	case "mps", "ms-1", "m/s":
		return "m s-1"
	case "wm-2":
		return "W m-2"
	case "cfs":
		return "ft3 s-1"
	case "cumec", "cumecs":
		return "m3 s-1"
	case "db(a)":
		return "dBA"
	}
	return spelling
}
