package ontology

import (
	"encoding/csv"
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/sensegraph/sensegraph/internal/shareddata"
)

func near(a, b float64) bool { return a == b || math.Abs(a-b) <= 1e-5*math.Max(math.Abs(a), 1e-9) }

func TestEveryPropertyIsFoundOnceAndHasAUnit(t *testing.T) {
	standard, seen := 0, map[string]bool{}
	for _, p := range Properties() {
		if got, ok := LookupProperty(p.Name); !ok || got != p || seen[p.Name] {
			t.Errorf("LookupProperty(%q) = %+v, want %+v once", p.Name, got, p)
		}
		if _, ok := LookupUnit(p.CanonicalUnit); !ok && p.CanonicalUnit != "" {
			t.Errorf("%s: unknown unit %q", p.Name, p.CanonicalUnit)
		}
		seen[p.Name] = true
		if p.Standard() {
			standard++
		}
	}
	if standard != 5582 {
		t.Errorf("%d CF names, want 5582", standard)
	}
	for _, name := range []string{"", "air", "zzz", "#", "air_temperature\tK"} {
		if p, ok := LookupProperty(name); ok {
			t.Errorf("LookupProperty(%q) = %+v", name, p)
		}
	}
}

func TestKindsAndFeatures(t *testing.T) {
	for _, want := range []Property{
		{"air_temperature", CF + "air_temperature", "K", "Temperature", "air"},
		{"wind_from_direction", CF + "wind_from_direction", "degree", "Angle", "wind"},
		{"volume_fraction_of_condensed_water_in_soil", CF + "volume_fraction_of_condensed_water_in_soil", "1", "VolumeFraction", "soil"},
		{"sea_surface_wind_wave_period", CF + "sea_surface_wind_wave_period", "s", "Time", "water"},
		{"surface_snow_thickness", CF + "surface_snow_thickness", "m", "Length", "snow"},
		{"battery_voltage", SG + "battery_voltage", "V", "Voltage", ""},
	} {
		if got, _ := LookupProperty(want.Name); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestBounds(t *testing.T) {
	for _, c := range []struct {
		name, unit string
		low, high  float64
		ok         bool
	}{
		{"relative_humidity", "%", 0, 100, true},
		{"air_temperature", "°F", -139, 158, true},
		{"sea_water_practical_salinity", "1e-3", 0, 70, true},
		{"wind_from_direction", "10 degree", 0, 36, true},
		{"lwe_thickness_of_precipitation_amount", "mm", 0, math.Inf(1), true},
		{"air_temperature", "m", math.Inf(-1), math.Inf(1), false},
		{"water_surface_height_above_reference_datum", "m", math.Inf(-1), math.Inf(1), false},
	} {
		p, _ := LookupProperty(c.name)
		if low, high, ok := p.Bounds(c.unit); ok != c.ok || !near(low, c.low) || !near(high, c.high) {
			t.Errorf("%s in %s: %v to %v, %v", c.name, c.unit, low, high, ok)
		}
	}
}

func TestSpellings(t *testing.T) {
	for symbol, spellings := range map[string]string{
		"degC":         "°C|ºC|deg C|Deg C|degrees_Celsius|*C|C|Cel|℃",
		"m s-1":        "m/s|meter second-1|meters per second|m s**-1|m.s-1|m/sec|ms-1|m·s⁻¹|M/S",
		"W m-2":        "W/m^2|W/m²|watt meter-2|w/m2",
		"umol m-2 s-1": "µmol/m2/s|umol/(m^2 s)|umole m-2 s-1|umol/m2 s",
		"mbar":         "mB|mBar|millibars",
		"mS cm-1":      "mS/cm|mS.cm-1",
		"mm":           "mm (running total)|millimetres",
		"%":            "percent|per cent|%RH",
	} {
		for spelling := range strings.SplitSeq(spellings, "|") {
			if unit, _ := LookupUnit(spelling); unit.Symbol != symbol || unit.IRI == "" {
				t.Errorf("LookupUnit(%q) = %+v, want %s", spelling, unit, symbol)
			}
		}
	}
	for _, spelling := range []string{"", " ", "furlong", "m/", "(m", "m)", "m99", "0 m", "-", "MB", "m9 m9", "TS"} {
		if unit, ok := LookupUnit(spelling); ok {
			t.Errorf("LookupUnit(%q) = %+v", spelling, unit)
		}
	}
}

func TestConverter(t *testing.T) {
	for _, c := range []struct {
		value    float64
		from, to string
		want     float64
	}{
		{212, "degF", "degC", 100}, {20, "degC", "K", 293.15}, {215, "0.1 degC", "degC", 21.5}, {9, "degF/h", "K/h", 5},
		{10, "knots", "km/h", 18.52}, {29.92, "inHg", "hPa", 1013.208}, {3.6, "MJ m-2 h-1", "W m-2", 1000},
		{900, "mmol m-2 (15 min)-1", "umol m-2 s-1", 1000}, {0.3, "m3 m-3", "%", 30}, {1, "cfs", "L/s", 28.31685},
	} {
		convert, err := Converter(c.from, c.to)
		if err != nil || !near(convert(c.value), c.want) {
			t.Errorf("%v %s is not %v %s (%v)", c.value, c.from, c.want, c.to, err)
		}
	}
	for _, pair := range [][2]string{{"ppb", "ug m-3"}, {"degree", "%"}, {"m", "smoot"}} {
		if _, err := Converter(pair[0], pair[1]); err == nil {
			t.Errorf("%s converts to %s", pair[0], pair[1])
		}
	}
}

func FuzzLookupUnit(f *testing.F) {
	for _, seed := range []string{"mmol m-2 (15 min)-1", "W/m²", "1e-3", "°F", "kg/(m.s)"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, spelling string) {
		unit, ok := LookupUnit(spelling)
		if !ok {
			return
		}
		convert, err := Converter(spelling, spelling)
		if err != nil || convert(2) != 2 || unit.Symbol == "" {
			t.Errorf("%q gives %+v, which does not convert to itself: %v", spelling, unit, err)
		}
	})
}

func readShared(t *testing.T, elem ...string) string {
	t.Helper()
	data, err := os.ReadFile(shareddata.Path(t, elem...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func sharedRows(t *testing.T, elem ...string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(readShared(t, elem...))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows[1:]
}

func TestLabelledStreamsAgree(t *testing.T) {
	for _, row := range sharedRows(t, "streams", "labels.csv") {
		if p, _ := LookupProperty(row[2]); p.Kind != row[3] {
			t.Errorf("%s has kind %q, want %q", row[2], p.Kind, row[3])
		}
		if _, ok := LookupUnit(row[4]); !ok {
			t.Errorf("unknown unit %q", row[4])
		}
	}
}

func TestPublishersUnitsAreUnderstood(t *testing.T) {
	var stated int
	var unknown []string
	for _, row := range sharedRows(t, "names.csv") {
		if row[2] == "" {
			continue
		}
		stated++
		if _, ok := LookupUnit(row[2]); !ok {
			unknown = append(unknown, row[2])
		}
	}
	if len(unknown) > stated*3/100 {
		t.Errorf("%d of %d units are unknown: %q", len(unknown), stated, unknown)
	}
}

// definitions cuts a QUDT file, which sets each subject on a line of its own, into statements by subject.
func definitions(t *testing.T, file, prefix string) map[string]string {
	t.Helper()
	found := map[string]string{}
	for block := range strings.SplitSeq(readShared(t, "vocab", file), "\n"+prefix) {
		name, body, _ := strings.Cut(block, "\n")
		if !strings.Contains(body, "qudt:deprecated true") {
			found[strings.TrimSpace(name)] = body
		}
	}
	return found
}

func TestKindsAreInQUDT(t *testing.T) {
	kinds := definitions(t, "qudt-quantitykinds.ttl", "quantitykind:")
	for _, p := range Properties() {
		if name, ok := strings.CutPrefix(KindIRI(p.Kind), QuantityKind); ok && kinds[name] == "" {
			t.Errorf("QUDT has no current quantity kind %s", name)
			kinds[name] = "reported"
		}
	}
}

func TestUnitsAgreeWithQUDT(t *testing.T) {
	units := definitions(t, "qudt-units.ttl", "unit:")
	multiplier := regexp.MustCompile(`qudt:conversionMultiplier ([\d.]+) `)
	for symbol, name := range qudtNames() {
		unit, _ := LookupUnit(symbol)
		if unit.IRI != Unit+name || units[name] == "" {
			t.Errorf("%s: got %q, want the current QUDT unit %s", symbol, unit.IRI, name)
		} else if m := multiplier.FindStringSubmatch(units[name]); m != nil {
			if scale, _ := strconv.ParseFloat(m[1], 64); scale != 0 && !near(scale, unit.Scale) {
				t.Errorf("%s has scale %v, and %v in QUDT", symbol, unit.Scale, scale)
			}
		}
	}
}
