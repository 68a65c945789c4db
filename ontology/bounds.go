package ontology

import (
	"math"
	"strings"
)

// Bounds gives the least and greatest values that the property plausibly takes on Earth, in the unit
// spelled, or in its canonical unit if that is empty. An open end is infinite.
// It reports false if no bound is known or the unit does not convert.
func (p Property) Bounds(unit string) (low, high float64, ok bool) {
	low, high = p.canonicalBounds()
	if math.IsInf(low, -1) && math.IsInf(high, 1) {
		return low, high, false
	}
	// Salinity is the same number whether its unit is called 1, PSU or parts per thousand.
	if unit == "" || p.Kind == "Salinity" {
		return low, high, true
	}
	convert, err := Converter(p.CanonicalUnit, unit)
	if err != nil {
		return math.Inf(-1), math.Inf(1), false
	}
	return convert(low), convert(high), true
}

// Circular reports whether the property is a bearing, so that its greatest value is next to its least.
func (p Property) Circular() bool {
	return p.Kind == "Angle" && (strings.HasSuffix(p.Name, "_direction") || strings.HasSuffix(p.Name, "_azimuth_angle"))
}

func (p Property) canonicalBounds() (low, high float64) {
	const freezing = 273.15
	inf := math.Inf(1)
	switch p.Name {
	case "air_temperature", "dew_point_temperature", "wet_bulb_temperature":
		return freezing - 95, freezing + 70
	case "surface_temperature", "soil_temperature":
		return freezing - 100, freezing + 95
	case "sea_water_temperature", "sea_surface_temperature":
		return freezing - 3, freezing + 50
	case "air_pressure", "surface_air_pressure":
		return 30_000, 110_000
	case "air_pressure_at_mean_sea_level":
		return 85_000, 110_000
	case "relative_humidity", "volume_fraction_of_condensed_water_in_soil", "cloud_area_fraction", "surface_albedo":
		return 0, 1
	case "battery_state_of_charge":
		return 0, 100
	case "wind_speed", "wind_speed_of_gust":
		return 0, 120
	case "surface_downwelling_shortwave_flux_in_air", "surface_upwelling_shortwave_flux_in_air":
		return 0, 2000
	case "surface_downwelling_longwave_flux_in_air", "surface_upwelling_longwave_flux_in_air":
		return 30, 1000
	case "surface_downwelling_photosynthetic_photon_flux_in_air":
		return 0, 4000e-6
	case "illuminance":
		return 0, 200_000
	case "sea_water_practical_salinity", "sea_water_salinity":
		return 0, 70
	case "sea_surface_wave_significant_height":
		return 0, 25
	case "surface_snow_thickness":
		return 0, 15
	case "water_ph", "sea_water_ph_reported_on_total_scale":
		return 0, 14
	case "battery_voltage", "sea_water_turbidity", "sea_water_electrical_conductivity", "occupant_count", "visibility_in_air":
		return 0, inf
	}
	switch {
	case p.Circular() && strings.HasPrefix(p.CanonicalUnit, "degree"):
		return 0, 360
	case containsAny(p.Name, "tendency", "anomaly", "difference", "change", "minus"):
	case p.Kind == "Concentration", containsAny(p.Name, "precipitation_amount", "precipitation_rate", "rainfall_amount", "rainfall_rate"):
		return 0, inf
	}
	return -inf, inf
}
