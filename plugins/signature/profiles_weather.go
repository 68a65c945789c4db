package signature

import "math"

func temperatureProfiles() []profile {
	units := []unit{
		in("degC", 1, 0.8),
		{symbol: "degF", scale: 5.0 / 9, offset: -160.0 / 9, prior: 0.13},
		{symbol: "K", scale: 1, offset: -273.15, prior: 0.06},
		in("0.1 degC", 0.1, 0.004, 1),
	}
	// Heat comes in fast by day and leaves slowly, and everything that holds heat smooths the record.
	air := ranges{
		level: {-3, 28}, low: {-55, 32}, high: {4, 39}, swing: {4.5, 17}, drift: {0.09, 0.45}, rough: {0.078, 0.108},
		jitter: {0.6, 1.2}, steady: {0.66, 0.8}, rise: {-0.08, 0.22}, restless: {-0.05, 0.4}, daily: {0.35, 0.92},
		peaked: {-0.05, 0.8}, halfDay: {0.02, 0.15}, middle: {0.36, 0.66}, floor: {0, 0.04}, ceiling: {0, 0.05},
		flat: {0, 0.3}, wraps: {0, 0.02}, climbs: {0.4, 0.53},
	}
	damped := air.with(ranges{
		level: {1, 28}, low: {-12, 32}, high: {3, 33}, swing: {0.3, 7}, drift: {0.15, 0.9}, rough: {0.055, 0.09},
		jitter: {0.25, 0.9}, steady: {0.55, 0.86}, rise: {0, 0.45}, restless: {0, 0.6}, daily: {0.3, 0.92},
		peaked: {-0.15, 0.45}, halfDay: {0.01, 0.09}, middle: {0.3, 0.68}, floor: {0, 0.12}, flat: {0, 0.6}, climbs: {0.33, 0.5},
	})
	water := damped.with(ranges{
		level: {5, 29}, low: {-2, 32}, high: {8, 33}, swing: {0.4, 3}, drift: {0.2, 0.65}, rough: {0.065, 0.11},
		jitter: {0.45, 1.3}, steady: {0.52, 0.8}, rise: {0, 0.35}, restless: {-0.05, 0.35}, daily: {0.2, 0.8},
		halfDay: {0.02, 0.14}, lunar: {0, 0.1}, floor: {0, 0.05}, climbs: {0.38, 0.52},
	})
	return []profile{
		{airTemperature, "outdoors", 10, weatherMast | airMonitor | soilPit, units, air},
		{airTemperature, "over water or in a dull season", 2, weatherMast, units, air.with(ranges{
			level: {-12, 28}, high: {-2, 32}, swing: {1.8, 8}, drift: {0.25, 0.7}, rough: {0.07, 0.125}, jitter: {0.75, 1.4},
			steady: {0.6, 0.76}, rise: {-0.18, 0.15}, restless: {-0.2, 0.2}, daily: {0.04, 0.45}, peaked: {-0.1, 1.2},
			middle: {0.35, 0.75}, climbs: {0.44, 0.55},
		})},
		{airTemperature, "indoors", 4, building, units, air.with(ranges{
			level: {18, 27}, weekly: {0, 0.5}, low: {8, 30}, high: {21, 31}, swing: {0.8, 5}, drift: {0.07, 0.5}, rough: {0.065, 0.12},
			jitter: {0.45, 1.35}, steady: {0.52, 0.8}, rise: {-0.1, 0.5}, restless: {-0.1, 0.45}, daily: {0.25, 0.9},
			peaked: {-0.3, 0.7}, flat: {0, 0.5}, climbs: {0.33, 0.54},
		})},
		{dewPoint, "", 2, weatherMast | airMonitor, units, air.with(ranges{
			level: {-10, 23}, low: {-55, 25}, high: {2, 27}, swing: {3, 9}, drift: {0.28, 0.65}, rough: {0.09, 0.135},
			jitter: {1.1, 1.58}, steady: {0.6, 0.73}, rise: {-0.18, 0.08}, restless: {-0.25, 0.08}, daily: {0, 0.25},
			peaked: {-0.6, 0.4}, halfDay: {0.05, 0.17}, middle: {0.48, 0.78}, ceiling: {0, 0.09}, climbs: {0.46, 0.55},
		})},
		{surfaceTemperature, "bare ground", 0.9, weatherMast | soilPit, units, air.with(ranges{
			level: {0, 33}, high: {18, 62}, swing: {12, 36}, drift: {0.05, 0.22}, rise: {0, 0.25}, restless: {0.3, 0.6},
			steady: {0.57, 0.73}, daily: {0.65, 0.93}, peaked: {0.4, 1.1}, halfDay: {0.06, 0.2}, middle: {0.28, 0.46},
		})},
		{surfaceTemperature, "snow", 0.4, weatherMast, units, air.with(ranges{
			level: {-18, 0}, high: {-3, 14}, swing: {6, 18}, drift: {0.15, 0.4}, jitter: {0.95, 1.3}, steady: {0.58, 0.7},
			restless: {-0.3, 0.3}, daily: {0.2, 0.7}, peaked: {0.5, 1.3}, halfDay: {0.08, 0.22}, ceiling: {0, 0.2},
		})},
		{soilTemperature, "", 2.6, soilPit, units, damped},
		{soilTemperature, "deep or under snow", 0.9, soilPit, units, damped.with(ranges{
			level: {0, 22}, high: {0.5, 27}, swing: {0.04, 0.8}, drift: {0.4, 1.3}, rough: {0.04, 0.14}, jitter: {0.25, 1.9},
			steady: {0.2, 0.75}, rise: {-0.3, 0.3}, restless: {-0.1, 0.8}, daily: {0, 0.4}, middle: {0.15, 0.68},
			floor: {0, 0.35}, flat: {0, 0.92}, climbs: {0.2, 0.65},
		})},
		{waterTemperature, "", 3.2, waterBody, units, water},
		{waterTemperature, "deep or open water", 1.2, waterBody, units, water.with(ranges{
			level: {3, 28}, high: {4, 30}, swing: {0.1, 1.8}, drift: {0.15, 0.7}, rough: {0.07, 0.19}, jitter: {0.9, 1.7},
			steady: {0.45, 0.76}, rise: {-0.12, 0.2}, restless: {-0.2, 0.45}, daily: {0, 0.3}, halfDay: {0.04, 0.4},
			lunar: {0, 0.35}, flat: {0, 0.7}, climbs: {0.44, 0.54},
		})},
	}
}

func weatherProfiles() []profile {
	percent := []unit{in("%", 1, 0.93), in("1", 100, 0.07)}
	damp := ranges{
		level: {58, 88}, low: {3, 80}, high: {92, 101}, swing: {16, 55}, drift: {0.1, 0.5}, rough: {0.085, 0.118},
		jitter: {0.8, 1.38}, steady: {0.58, 0.75}, rise: {-0.18, 0.14}, restless: {-0.4, 0}, daily: {0.08, 0.86},
		peaked: {-0.95, 0}, halfDay: {0.03, 0.14}, middle: {0.52, 0.78}, floor: {0, 0.03}, ceiling: {0.03, 0.3},
		flat: {0, 0.3}, wraps: {0, 0.05}, climbs: {0.48, 0.59},
	}
	pressures := []unit{
		in("hPa", 1, 0.66), in("kPa", 10, 0.16), in("Pa", 0.01, 0.06), in("inHg", 33.8639, 0.06), in("mmHg", 1.33322, 0.03),
		in("psi", 68.9476, 0.02), in("0.1 hPa", 0.1, 0.01), in("bar", 1000, 0.005),
	}
	fronts := ranges{
		level: {975, 1024}, low: {930, 1030}, high: {990, 1045}, swing: {3, 10}, drift: {0.42, 0.95}, rough: {0.055, 0.1},
		jitter: {0.5, 1.02}, flat: {0, 0.25}, steady: {0.68, 0.84}, rise: {-0.15, 0.15}, restless: {-0.35, 0.05}, daily: {0, 0.7},
		halfDay: {0.02, 0.45}, middle: {0.42, 0.66}, floor: {0, 0.04}, ceiling: {0, 0.05}, wraps: {0, 0.02}, climbs: {0.45, 0.55},
	}
	aloft := ranges{level: {680, 975}, low: {550, 980}, high: {690, 990}}
	tropics := fronts.with(ranges{
		swing: {2.5, 5.5}, drift: {0.1, 0.45}, rough: {0.09, 0.14}, steady: {0.75, 0.88}, daily: {0.6, 0.95}, halfDay: {0.3, 0.8},
		jitter: {0.55, 1.25}, flat: {0, 0.45},
	})
	speeds := []unit{
		in("m s-1", 1, 0.66), in("km h-1", 1/3.6, 0.11, 1), in("knot", 0.514444, 0.09, 1), in("mi h-1", 0.44704, 0.11, 1),
		in("0.1 m s-1", 0.1, 0.015, 10),
	}
	wind := ranges{
		level: {1.1, 7}, low: {0, 2.5}, high: {4, 18}, swing: {2, 7.5}, relSwing: {0.85, 2.3}, drift: {0.1, 0.38},
		rough: {0.115, 0.2}, jitter: {1.25, 1.66}, steady: {0.66, 0.78}, rise: {-0.05, 0.1}, restless: {0.08, 0.45},
		daily: {0, 0.6}, peaked: {0.1, 1}, halfDay: {0.05, 0.16}, middle: {0.24, 0.43}, floor: {0, 0.2}, ceiling: {0, 0.03},
		flat: {0, 0.5}, wraps: {0, 0.1}, climbs: {0.47, 0.52},
	}
	compass := []unit{in("degree", 1, 0.95, 10, 22.5, 45), in("10 degree", 10, 0.02, 1), in("rad", 180/math.Pi, 0.005)}
	bearing := ranges{
		level: {130, 250}, low: {0, 25}, high: {345, 360}, swing: {120, 320}, relSwing: {0.6, 1.8}, drift: {0.1, 0.4},
		rough: {0.11, 0.23}, jitter: {1.45, 1.8}, steady: {0.34, 0.66}, rise: {-0.2, 0.1}, restless: {-0.25, 0.25},
		daily: {0, 0.4}, middle: {0.36, 0.68}, floor: {0, 0.15}, wraps: {0.2, 0.95}, climbs: {0.47, 0.56},
	}
	depths := []unit{in("mm", 1, 0.85, 0.1, 0.2, 0.254), in("in", 25.4, 0.12, 0.01), in("0.1 mm", 0.1, 0.01, 1)}
	return []profile{
		{humidity, "outdoors", 7, weatherMast | airMonitor | soilPit, percent, damp},
		{humidity, "in a dry climate", 1.8, weatherMast | airMonitor | soilPit, percent, damp.with(ranges{
			level: {22, 65}, low: {1, 45}, high: {60, 100}, restless: {-0.1, 0.4}, daily: {0.4, 0.88}, peaked: {-0.4, 0.3},
			middle: {0.28, 0.56}, ceiling: {0, 0.05},
		})},
		{humidity, "indoors", 3, building, percent, damp.with(ranges{
			level: {25, 68}, low: {5, 65}, high: {36, 85}, swing: {4, 18}, drift: {0.2, 0.7}, rough: {0.07, 0.12},
			jitter: {0.75, 1.45}, steady: {0.5, 0.74}, rise: {-0.15, 0.35}, restless: {-0.1, 0.3}, daily: {0.05, 0.62},
			peaked: {-0.5, 0.6}, middle: {0.38, 0.62}, ceiling: {0, 0.04}, climbs: {0.42, 0.56},
		})},
		{pressure, "near sea level", 4.5, anySite, pressures, fronts},
		{pressure, "at altitude", 1.2, anySite, pressures, fronts.with(aloft)},
		{pressure, "coarsely rounded", 0.6, anySite, pressures, fronts.with(ranges{
			level: {900, 1024}, low: {850, 1030}, high: {910, 1045}, rough: {0.06, 0.12}, jitter: {1, 1.6}, steady: {0.5, 0.75}, flat: {0.3, 0.8},
		})},
		{pressure, "in the tropics", 0.6, anySite, pressures, tropics},
		{pressure, "at altitude in the tropics", 0.15, anySite, pressures, tropics.with(aloft)},
		{windSpeed, "", 7, weatherMast | airMonitor, speeds, wind},
		{windSpeed, "in a sheltered place", 0.8, weatherMast | airMonitor, speeds, wind.with(ranges{
			level: {0.3, 1.5}, high: {1.5, 6}, swing: {0.8, 3}, relSwing: {1.2, 3.5}, rough: {0.1, 0.18}, steady: {0.55, 0.75},
			restless: {0.25, 0.6}, daily: {0.15, 0.75}, middle: {0.15, 0.36}, floor: {0, 0.5},
		})},
		{gust, "", 1.6, weatherMast, speeds, wind.with(ranges{
			level: {2.5, 10}, low: {0, 3.5}, high: {8, 27}, swing: {4.5, 12}, relSwing: {0.85, 1.8}, rough: {0.11, 0.165}, floor: {0, 0.06},
		})},
		{windDirection, "", 5, weatherMast | airMonitor, compass, bearing},
		{windDirection, "with a prevailing wind", 0.8, weatherMast | airMonitor, compass, bearing.with(ranges{
			level: {80, 290}, low: {0, 200}, high: {260, 355}, swing: {60, 260}, relSwing: {0.25, 1.8}, rough: {0.1, 0.2},
			jitter: {1.25, 1.75}, steady: {0.45, 0.72}, wraps: {0, 0.5},
		})},
		{rain, "", 6, weatherMast | airMonitor | soilPit, depths, ranges{
			level: {0.002, 0.25}, low: {0, 0}, high: {0.5, 40}, swing: {0.05, 2.5}, relSwing: {5, 22}, drift: {0.07, 0.25},
			rough: {0.08, 0.15}, jitter: {1.5, 1.95}, steady: {0.05, 0.35}, rise: {-0.15, 0.2}, restless: {0.68, 1},
			daily: {0, 0.06}, middle: {0, 0.05}, floor: {0.78, 1}, ceiling: {0, 0.01}, flat: {0.68, 1}, wraps: {0, 0.6},
			climbs: {0.42, 0.52}, levels: {2, 120},
		}},
		{rain, "as a running total", 0.5, weatherMast | soilPit, depths, ranges{
			level: {3, 900}, low: nonNegative(), high: {5, 1500}, swing: {0.5, 8}, drift: {0.75, 1.3}, rough: {0.035, 0.06},
			jitter: {0.8, 1.7}, steady: {0.05, 0.35}, rise: {-1, 1}, daily: {0, 0.06}, middle: {0.2, 0.8}, floor: {0, 0.5},
			ceiling: {0, 0.5}, flat: {0.7, 1}, wraps: {0, 0.5}, climbs: {0.85, 1},
		}},
		// Optical sensors and observers report anything beyond their range as its limit.
		{"visibility_in_air", "", 0.3, weatherMast, []unit{in("km", 1, 0.35), in("m", 0.001, 0.45), in("mi", 1.609344, 0.2)}, ranges{
			level: {8, 45}, low: {0, 8}, high: {10, 75}, swing: {2, 40}, relSwing: {0.15, 1.3}, drift: {0.15, 0.45}, rough: {0.09, 0.19},
			jitter: {1.35, 1.8}, steady: {0.25, 0.68}, rise: {-0.15, 0.15}, restless: {-0.7, 0.1}, daily: {0, 0.2},
			middle: {0.5, 0.96}, floor: {0, 0.04}, ceiling: {0.1, 0.92}, flat: {0.1, 0.9}, wraps: {0, 0.3}, climbs: {0.46, 0.56},
		}},
	}
}

func radiationProfiles() []profile {
	// Half of every day is dark, and clouds make the other half ragged.
	sun := ranges{
		level: {55, 310}, low: {-15, 8}, high: {450, 1100}, swing: {280, 950}, relSwing: {2.8, 5}, drift: {0.03, 0.12},
		rough: {0.08, 0.105}, jitter: {0.6, 1.15}, steady: {0.48, 0.7}, rise: {-0.12, 0.06}, restless: {0.42, 0.68},
		daily: {0.68, 0.97}, peaked: {0.35, 1.3}, halfDay: {0.07, 0.3}, middle: {0.12, 0.32}, floor: {0.33, 0.68},
		ceiling: {0, 0.04}, flat: {0, 0.62}, wraps: {0, 0.1}, climbs: {0.47, 0.56},
	}
	winter := sun.with(ranges{
		level: {12, 70}, high: {150, 520}, swing: {80, 350}, relSwing: {4, 7}, steady: {0.4, 0.56}, restless: {0.55, 0.78},
		daily: {0.55, 0.9}, peaked: {1, 1.7}, halfDay: {0.2, 0.4}, middle: {0.07, 0.18}, floor: {0.58, 0.78}, flat: {0, 0.72},
	})
	power := []unit{in("W m-2", 1, 0.9), in("kW m-2", 1000, 0.02), total("MJ m-2", 1e6/3600, 0.04), total("J cm-2", 1e4/3600, 0.015), total("kJ m-2", 1e3/3600, 0.015)}
	// A joule of sunlight holds about 2 micromoles of the photons that plants use, and gives about 110 lumen seconds.
	photons := []unit{in("umol m-2 s-1", 1, 0.92), total("mmol m-2", 1e3/3600, 0.05)}
	lux := []unit{in("lx", 1, 0.95), in("klx", 1000, 0.05)}
	heat := ranges{
		level: {230, 410}, low: {110, 400}, high: {310, 470}, swing: {40, 100}, relSwing: {0.1, 0.35}, drift: {0.2, 0.55},
		rough: {0.09, 0.13}, jitter: {1.1, 1.45}, steady: {0.58, 0.72}, rise: {-0.15, 0.1}, restless: {-0.2, 0.15},
		daily: {0, 0.4}, middle: {0.38, 0.65}, floor: {0, 0.04}, wraps: {0, 0.04}, climbs: {0.45, 0.54},
	}
	return []profile{
		{sunlight, "", 4.5, weatherMast | soilPit | airMonitor, power, sun},
		{sunlight, "in winter", 0.7, weatherMast | soilPit | airMonitor, power, winter},
		{sunlight, "left blank at night", 0.2, weatherMast | soilPit | airMonitor, power, ranges{
			level: {150, 550}, low: {-15, 40}, high: {550, 1100}, swing: {350, 950}, relSwing: {1.4, 2.6}, drift: {0.03, 0.2},
			rough: {0.13, 0.23}, jitter: {0.5, 1.15}, steady: {0.76, 0.9}, daily: {0.55, 0.97}, peaked: {-1.2, 0.2},
			halfDay: {0.4, 1}, middle: {0.3, 0.55}, covered: {0.35, 0.72},
		}},
		{reflectedLight, "off the ground", 0.45, weatherMast, only("W m-2"), sun.with(ranges{level: {8, 60}, high: {70, 240}, swing: {40, 190}})},
		{reflectedLight, "off snow", 0.25, weatherMast, only("W m-2"), winter.with(ranges{
			level: {15, 170}, high: {150, 850}, swing: {70, 600}, relSwing: {3.6, 6}, peaked: {0.8, 1.6}, halfDay: {0.14, 0.38}, floor: {0.52, 0.75},
		})},
		{photonFlux, "", 1.5, weatherMast | waterBody, photons, sun.with(ranges{level: {140, 640}, low: {-15, 15}, high: {1200, 2250}, swing: {700, 1950}})},
		{photonFlux, "in winter", 0.2, weatherMast | waterBody, photons, winter.with(ranges{level: {25, 150}, high: {320, 1150}, swing: {170, 750}})},
		{illuminance, "outdoors", 0.4, anySite, lux, sun.with(ranges{level: {3e3, 4e4}, low: {-15, 500}, high: {2e4, 1.4e5}, swing: {1.5e4, 1.2e5}})},
		{illuminance, "indoors", 1.5, building, only("lx"), ranges{
			level: {12, 350}, weekly: {0, 1.8}, low: {0, 20}, high: {70, 1500}, swing: {50, 1000}, relSwing: {2, 6}, drift: {0.04, 0.25},
			rough: {0.08, 0.14}, jitter: {0.95, 1.65}, steady: {0.35, 0.6}, rise: {-0.15, 0.2}, restless: {0.3, 0.7},
			daily: {0.3, 0.88}, peaked: {0.1, 1.2}, middle: {0.1, 0.4}, floor: {0.35, 0.78}, flat: {0, 0.75}, wraps: {0, 0.4}, climbs: {0.44, 0.55},
		}},
		{skyRadiation, "", 0.8, weatherMast, only("W m-2"), heat},
		{groundRadiation, "", 0.25, weatherMast, only("W m-2"), heat.with(ranges{
			level: {280, 470}, low: {170, 440}, high: {320, 650}, swing: {30, 180}, drift: {0.08, 0.35}, rough: {0.08, 0.105},
			jitter: {0.65, 1.15}, rise: {-0.05, 0.2}, restless: {0.15, 0.55}, daily: {0.5, 0.92}, peaked: {0.3, 1.1}, middle: {0.3, 0.52},
		})},
		{"surface_net_downward_radiative_flux", "", 0.35, weatherMast, only("W m-2"), sun.with(ranges{
			level: {15, 190}, low: {-150, -30}, high: {280, 800}, swing: {200, 780}, relSwing: {3.5, 14}, floor: {0.01, 0.25}, flat: {0, 0.05},
		})},
	}
}
