package ontology

import "strings"

// KindIRI is the IRI of a [Property.Kind]: QUDT's, or our own where QUDT has none. It is empty for no kind.
func KindIRI(kind string) string {
	switch kind {
	case "":
		return ""
	case "Salinity":
		return SG + kind
	case "PhotonFluxDensity":
		return QuantityKind + "PhotosyntheticPhotonFluxDensity"
	}
	return QuantityKind + kind
}

// kindOf tells a quantity kind from the canonical unit, and from the name where kinds share a unit.
func kindOf(name, unit string) string {
	switch unit {
	case "1", "%", "1e-3", "1e-6", "g kg-1", "mol mol-1":
		return ratioKind(name)
	case "W m-2":
		if containsAny(name, "shortwave", "longwave", "radiative", "irradiance") {
			return "Irradiance"
		}
		return "PowerPerArea"
	case "mol m-2 s-1":
		if strings.Contains(name, "photon") {
			return "PhotonFluxDensity"
		}
		return "MolarFluxDensity"
	case "kg m-3", "g m-3":
		if strings.Contains(name, "concentration") {
			return "Concentration"
		}
		return "Density"
	case "s-1":
		if strings.Contains(name, "frequency") {
			return "Frequency"
		}
	case "dB":
		if strings.Contains(name, "sound_pressure") {
			return "SoundPressureLevel"
		}
	case "K", "degree_C":
		return "Temperature"
	case "Pa", "dbar", "N m-2":
		return "Pressure"
	case "m":
		return "Length"
	case "m2":
		return "Area"
	case "m3":
		return "Volume"
	case "m s-1", "m year-1":
		return "Speed"
	case "m s-2":
		return "Acceleration"
	case "degree", "degrees", "degree_north", "degree_east", "rad":
		return "Angle"
	case "degree s-1":
		return "AngularVelocity"
	case "s", "day", "year":
		return "Time"
	case "Hz":
		return "Frequency"
	case "kg":
		return "Mass"
	case "kg s-1":
		return "MassFlowRate"
	case "kg m-2", "g m-2":
		return "MassPerArea"
	case "kg m-2 s-1":
		return "MassPerAreaTime"
	case "m3 s-1":
		return "VolumeFlowRate"
	case "mol":
		return "AmountOfSubstance"
	case "mol s-1":
		return "MolarFlowRate"
	case "mol m-3":
		return "Concentration"
	case "mol kg-1":
		return "AmountOfSubstancePerMass"
	case "m-3":
		return "NumberDensity"
	case "m-1":
		return "InverseLength"
	case "Bq m-3":
		return "ActivityConcentration"
	case "Bq m-2":
		return "SurfaceActivityDensity"
	case "K s-1":
		return "TemperaturePerTime"
	case "K m-1":
		return "TemperatureGradient"
	case "Pa s-1":
		return "ForcePerAreaTime"
	case "J":
		return "Energy"
	case "J m-2", "W s m-2":
		return "EnergyPerArea"
	case "J kg-1":
		return "SpecificEnergy"
	case "W":
		return "Power"
	case "W m-2 sr-1":
		return "Radiance"
	case "W m-2 m-1":
		return "SpectralIrradiance"
	case "W m-2 m-1 sr-1", "W m-2 sr-1 m-1":
		return "SpectralRadiance"
	case "W m-1 K-1":
		return "ThermalConductivity"
	case "S m-1":
		return "ElectricConductivity"
	case "V":
		return "Voltage"
	case "A":
		return "ElectricCurrent"
	case "lx":
		return "Illuminance"
	case "count":
		return "Count"
	}
	return ""
}

// ratioKind tells apart the properties that have no dimension.
func ratioKind(name string) string {
	switch {
	case strings.Contains(name, "relative_humidity"):
		return "RelativeHumidity"
	case strings.Contains(name, "specific_humidity"):
		return "SpecificHumidity"
	case strings.Contains(name, "salinity"):
		return "Salinity"
	case strings.Contains(name, "turbidity"):
		return "Turbidity"
	case strings.Contains(name+"_", "_ph_"):
		return "Acidity"
	case strings.Contains(name, "mole_fraction"):
		return "Concentration"
	case strings.Contains(name, "volume_fraction"):
		return "VolumeFraction"
	case strings.Contains(name, "mass_fraction"):
		return "MassFraction"
	case strings.Contains(name, "area_fraction"):
		return "AreaRatio"
	case strings.Contains(name, "state_of_charge"):
		return "StateOfCharge"
	case containsAny(name, "fraction", "_ratio", "albedo", "emissivity"):
		return "DimensionlessRatio"
	}
	return ""
}
