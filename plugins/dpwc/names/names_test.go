package names

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/sensegraph/sensegraph/ontology"
)

func TestPropose(t *testing.T) {
	for _, c := range []struct{ name, unit, description, want string }{
		{"AirTC_Avg", "", "", "air_temperature"},
		{"precip_mm", "", "", "lwe_thickness_of_precipitation_amount"},
		{"WS_ms_Max", "", "", "wind_speed_of_gust"},
		{"windspeedmph", "", "", "wind_speed"},
		{"PM2.5 (µg/m³)", "", "", "mass_concentration_of_pm2p5_ambient_aerosol_particles_in_air"},
		{"O3", "ppb", "", "mole_fraction_of_ozone_in_air"},
		{"Temperatura del suelo 10cm", "", "", "soil_temperature"},
		{"Umidade relativa", "", "", "relative_humidity"},
		{"Température de l'eau", "", "", "sea_water_temperature"},
		{"Windgeschwindigkeit", "", "", "wind_speed"},
		{"Schneehöhe", "", "", "surface_snow_thickness"},
		{"luchtvochtigheid", "", "", "relative_humidity"},
		{"direzione_vento", "", "", "wind_from_direction"},
		{"TEMPERATURA DO AR", "", "", "air_temperature"},
		{"temprature", "", "", "air_temperature"},
		{"RH", "", "", "relative_humidity"},
		{"RH", "0.1 mm", "", "lwe_thickness_of_precipitation_amount"},
		{"c3", "hPa", "", "air_pressure"},
		{"X7", "", "Depth of the snow on the ground", "surface_snow_thickness"},
		{"T", "", "Soil temperature at 5 cm", "soil_temperature"},
		{"SeaIceThickness", "", "", "sea_ice_thickness"},
		{"secchi", "m", "", "secchi_depth_of_sea_water"},
		{"canopy_temp", "", "", "canopy_temperature"},
	} {
		if got := Propose(c.name, c.unit, c.description); len(got) == 0 || got[0].Property != c.want {
			t.Errorf("%q %q %q: got %v, want %s", c.name, c.unit, c.description, got, c.want)
		}
	}
}

func TestMeaninglessNamesGiveNothing(t *testing.T) {
	for _, name := range []string{"", "c0", "c3", "V2", "c10", "field1", "value", "Unnamed: 4", "col_7", "x", "sensor 2", "ch1_avg", "17", "temp_qc"} {
		if got := Propose(name, "", ""); len(got) > 0 {
			t.Errorf("%q: got %v", name, got)
		}
	}
}

func TestAmbiguousNamesAreLessSure(t *testing.T) {
	vague, plain := Propose("temp", "", ""), Propose("air_temp", "", "")
	if len(vague) < 4 || vague[0].Confidence > .7 || plain[0].Confidence < .85 {
		t.Errorf("temp: %v\nair_temp: %v", vague, plain)
	}
}

func TestTerms(t *testing.T) {
	for name, want := range map[string]string{
		"AirTC_Avg": "air temperature", "precip_mm": "precipitation", "Luftfeuchte": "air humidity", "field3": "", "beehive_temp": "temperature beehive",
	} {
		if got := strings.Join(Terms(name), " "); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestLexiconNamesRealProperties(t *testing.T) {
	for name := range entries("properties.txt") {
		if _, ok := ontology.LookupProperty(name); !ok {
			t.Errorf("no property %s", name)
		}
	}
	for spelling, senses := range loadTable().lexicon {
		total := 0.0
		for _, s := range senses {
			total += s.chance
			if _, ok := ontology.LookupUnit(s.unit); s.unit != "" && !ok {
				t.Errorf("%s: no unit %s", spelling, s.unit)
			}
		}
		if total > 1.35 {
			t.Errorf("%s: chances sum to %g: %v", spelling, total, senses)
		}
	}
}

func TestReachesTheWholeTable(t *testing.T) {
	all := ontology.Properties()
	missed := 0
	for i := 0; i < len(all); i += 20 {
		// Respelled, so that the exact name is not what matches.
		got := Propose(strings.ReplaceAll(all[i].Name, "_", "-")+"-2", "", "")
		if !slices.ContainsFunc(got, func(p Proposal) bool { return p.Property == all[i].Name }) {
			missed++
			t.Log(all[i].Name, got)
		}
	}
	if missed > len(all)/20/20 {
		t.Errorf("missed %d of %d", missed, len(all)/20)
	}
}

func checkProposals(t interface{ Fatalf(string, ...any) }, name, unit, description string) {
	got, total := Propose(name, unit, description), 0.0
	for i, p := range got {
		total += p.Confidence
		if !(p.Confidence > 0) || i > 0 && p.Confidence > got[i-1].Confidence {
			t.Fatalf("not ranked: %v", got)
		}
	}
	if total > 1 || !slices.Equal(got, Propose(name, unit, description)) {
		t.Fatalf("sums to %g or does not repeat: %v", total, got)
	}
	Terms(name)
}

func TestProposalsAreProbabilities(t *testing.T) {
	part := rapid.SampledFrom([]string{"air", "T", "_", "RH", "2", "m", "max", "Wind", "u", "(°C)", "SW", "in", " ", "é"})
	text := rapid.Map(rapid.SliceOfN(part, 0, 6), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		checkProposals(t, text.Draw(t, "name"), rapid.SampledFrom([]string{"", "K", "%", "?"}).Draw(t, "unit"), text.Draw(t, "description"))
	})
}

func FuzzPropose(f *testing.F) {
	f.Add("AirTC_Avg (°C)", "degC", "Luftfeuchte")
	f.Fuzz(func(t *testing.T, name, unit, description string) { checkProposals(t, name, unit, description) })
}

func BenchmarkPropose(b *testing.B) {
	for b.Loop() {
		Propose("WS_ms_Max", "m/s", "")
	}
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		newTable()
	}
}
