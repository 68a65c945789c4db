package verdict

// Family folds the properties that differ only in a convention, such as the reference level of a pressure or
// the unit of a gas, into one name. Analyzers that choose different members of a family agree with each other.
func Family(property string) string {
	switch property {
	case "surface_air_pressure", "air_pressure_at_mean_sea_level":
		return "air_pressure"
	case "precipitation_amount", "rainfall_amount", "thickness_of_rainfall_amount":
		return "lwe_thickness_of_precipitation_amount"
	case "sea_water_salinity":
		return "sea_water_practical_salinity"
	case "sea_surface_temperature", "water_temperature":
		return "sea_water_temperature"
	case "mass_concentration_of_carbon_dioxide_in_air":
		return "mole_fraction_of_carbon_dioxide_in_air"
	case "mole_fraction_of_ozone_in_air":
		return "mass_concentration_of_ozone_in_air"
	case "mole_fraction_of_nitrogen_dioxide_in_air":
		return "mass_concentration_of_nitrogen_dioxide_in_air"
	case "mole_fraction_of_carbon_monoxide_in_air":
		return "mass_concentration_of_carbon_monoxide_in_air"
	case "mole_fraction_of_sulfur_dioxide_in_air":
		return "mass_concentration_of_sulfur_dioxide_in_air"
	case "mole_concentration_of_dissolved_molecular_oxygen_in_sea_water":
		return "mass_concentration_of_oxygen_in_sea_water"
	}
	return property
}
