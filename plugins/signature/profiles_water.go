package signature

func groundProfiles() []profile {
	fraction := []unit{in("m3 m-3", 1, 0.55), in("%", 0.01, 0.45)}
	// Rain wets soil in an hour, and it dries over weeks.
	soil := ranges{
		level: {0.08, 0.42}, low: {0, 0.5}, high: {0.15, 0.52}, swing: {0.003, 0.025}, relSwing: {0.012, 0.12}, drift: {0.45, 1.1},
		rough: {0.045, 0.11}, jitter: {0.6, 1.65}, steady: {0.08, 0.45}, rise: {0.45, 1}, restless: {0.03, 0.5}, daily: {0, 0.2},
		middle: {0.25, 0.65}, floor: {0, 0.15}, ceiling: {0, 0.06}, flat: {0, 0.85}, wraps: {0, 0.25}, climbs: {0.1, 0.48},
	}
	lengths := []unit{in("m", 1, 0.42), in("cm", 0.01, 0.42), in("mm", 0.001, 0.08), in("in", 0.0254, 0.08)}
	volts := []unit{in("V", 1, 0.85), in("mV", 0.001, 0.15)}
	// A solar panel lifts a lead-acid battery to its charging voltage each morning.
	charged := ranges{
		level: {12.4, 13.6}, low: {10.5, 13.5}, high: {13.2, 14.8}, swing: {0.4, 1.7}, drift: {0.03, 0.25}, rough: {0.075, 0.115},
		jitter: {0.9, 1.5}, steady: {0.42, 0.68}, rise: {0.1, 0.55}, restless: {0.1, 0.55}, daily: {0.55, 0.92},
		peaked: {0.1, 1.2}, middle: {0.28, 0.55}, climbs: {0.18, 0.45},
	}
	resting := ranges{
		level: {11.8, 13.9}, low: {10, 14}, high: {12, 14.4}, swing: {0.02, 0.4}, drift: {0.1, 0.6}, rough: {0.06, 0.2}, middle: {0.3, 0.75},
	}
	return []profile{
		{soilMoisture, "wetted by rain", 2.5, soilPit, fraction, soil},
		{soilMoisture, "in a dry spell or deep down", 1.2, soilPit, fraction, soil.with(ranges{
			level: {0.05, 0.42}, high: {0.07, 0.48}, swing: {0.001, 0.018}, relSwing: {0.004, 0.09}, drift: {0.2, 1}, rough: {0.055, 0.23},
			jitter: {0.6, 1.8}, steady: {0.4, 0.72}, rise: {-0.3, 0.4}, restless: {-0.1, 0.55}, daily: {0, 0.7}, climbs: {0.15, 0.51},
		})},
		{snowDepth, "", 0.8, weatherMast, lengths, ranges{
			level: {0.08, 2.4}, low: {-0.1, 2}, high: {0.3, 3.5}, swing: {0.025, 0.14}, relSwing: {0.025, 0.4}, drift: {0.4, 0.9},
			rough: {0.06, 0.17}, jitter: {1.25, 1.75}, steady: {0.3, 0.65}, rise: {0, 0.55}, restless: {-0.1, 0.45}, daily: {0, 0.12},
			middle: {0.15, 0.68}, floor: {0, 0.6}, flat: {0.05, 0.85}, wraps: {0, 0.3}, climbs: {0.33, 0.51},
		}},
		{snowDepth, "mostly bare ground", 0.2, weatherMast, lengths, ranges{
			level: {0.004, 0.12}, low: {-0.1, 0.01}, high: {0.1, 1.3}, swing: {0.005, 0.08}, relSwing: {0.2, 4}, drift: {0.2, 0.9},
			rough: {0.045, 0.17}, jitter: {1.1, 1.8}, steady: {0.05, 0.5}, rise: {-0.1, 0.6}, restless: {0.1, 0.7}, daily: {0, 0.12},
			middle: {0.02, 0.25}, floor: {0.2, 0.97}, flat: {0.3, 1}, wraps: {0, 0.4}, climbs: {0.3, 0.51},
		}},
		{battery, "charged by the sun", 1.3, anySite, volts, charged},
		{battery, "a 12-volt supply", 0.6, anySite, volts, resting},
		{battery, "a small pack charged by the sun", 0.12, anySite, volts, charged.with(ranges{
			level: {3.7, 8.6}, low: {3, 8.5}, high: {4, 9.4}, swing: {0.05, 0.6}, drift: {0.05, 0.5}, middle: {0.3, 0.8}, ceiling: {0, 0.4},
		})},
		{battery, "a lithium or alkaline cell", 0.5, anySite, volts, resting.with(ranges{
			level: {2.6, 4.1}, low: {2, 4.2}, high: {2.7, 4.25}, swing: {0.005, 0.12}, ceiling: {0, 0.4}, flat: {0, 0.9},
		})},
	}
}

func waterProfiles() []profile {
	lengths := []unit{in("m", 1, 0.62), in("ft", 0.3048, 0.18), in("cm", 0.01, 0.14), in("mm", 0.001, 0.06)}
	tide := ranges{
		level: {-0.5, 6}, high: {0.4, 10}, swing: {0.3, 7}, drift: {0.01, 0.16}, rough: {0.085, 0.17}, jitter: {0.42, 0.75},
		steady: {0.77, 0.91}, rise: {-0.12, 0.15}, restless: {-0.2, 0.12}, daily: {0, 0.5}, halfDay: {0.15, 1}, lunar: {0.3, 1},
		middle: {0.42, 0.58}, floor: {0, 0.04}, ceiling: {0, 0.05}, flat: {0, 0.05}, wraps: {0, 0.02}, climbs: {0.44, 0.55},
	}
	// A river rises in hours and falls over days.
	river := ranges{
		level: {0.15, 4}, high: {0.3, 7}, swing: {0.015, 0.3}, relSwing: {0.02, 0.45}, drift: {0.35, 1}, rough: {0.045, 0.12},
		jitter: {0.3, 1.35}, steady: {0.18, 0.58}, rise: {0.1, 0.8}, restless: {0.25, 0.8}, daily: {0, 0.2}, middle: {0.08, 0.42},
		floor: {0, 0.35}, ceiling: {0, 0.03}, flat: {0, 0.65}, wraps: {0, 0.2}, climbs: {0.18, 0.49},
	}
	sea := ranges{
		level: {29, 37}, low: {15, 38}, high: {31, 39}, swing: {0.05, 1.5}, drift: {0.2, 0.7}, rough: {0.08, 0.18}, jitter: {1, 1.7},
		steady: {0.35, 0.7}, rise: {-0.25, 0.1}, restless: {-0.55, 0}, daily: {0, 0.15}, halfDay: {0.05, 0.5}, lunar: {0, 0.45},
		middle: {0.5, 0.82}, floor: {0, 0.04}, flat: {0, 0.75}, wraps: {0, 0.1}, climbs: {0.46, 0.56},
	}
	estuary := sea.with(ranges{
		level: {5, 31}, low: {0, 28}, high: {12, 37}, swing: {1.5, 16}, drift: {0.07, 0.45}, jitter: {0.7, 1.4}, steady: {0.52, 0.78},
		restless: {-0.45, 0.25}, daily: {0, 0.3}, halfDay: {0.15, 0.8}, lunar: {0.12, 0.8}, middle: {0.35, 0.75}, flat: {0, 0.2},
	})
	// Plants make oxygen by day, and take up carbon dioxide, which raises the pH.
	breathing := ranges{
		level: {5.5, 12.5}, low: {0, 13}, high: {8, 16}, swing: {0.3, 5}, drift: {0.1, 0.5}, rough: {0.08, 0.145}, jitter: {0.55, 1.5},
		steady: {0.55, 0.8}, rise: {-0.15, 0.25}, restless: {-0.25, 0.25}, daily: {0.1, 0.88}, peaked: {-0.2, 0.8}, lunar: {0, 0.2},
		middle: {0.4, 0.66}, floor: {0, 0.04}, ceiling: {0, 0.05}, flat: {0, 0.35}, wraps: {0, 0.1}, climbs: {0.4, 0.54},
	}
	return []profile{
		{waterLevel, "tidal", 2.5, waterBody, lengths, tide},
		{waterLevel, "a river", 2.5, waterBody, lengths, river},
		{waterLevel, "a flashy stream", 0.7, waterBody, lengths, river.with(ranges{
			level: {0.06, 1}, high: {0.2, 2.5}, swing: {0.025, 0.3}, relSwing: {0.15, 0.8}, drift: {0.2, 0.5}, rough: {0.06, 0.125},
			jitter: {1, 1.6}, steady: {0.18, 0.45}, rise: {0.1, 0.6}, restless: {0.55, 0.88}, middle: {0.08, 0.3}, climbs: {0.25, 0.49},
		})},
		{waterLevel, "a river, above sea level", 0.5, waterBody, lengths[:2], river.with(ranges{
			level: {5, 600}, high: {5, 600}, relSwing: {1e-4, 0.03},
		})},
		{waterLevel, "a lake, a well or a calm river", 0.7, waterBody, lengths, river.with(ranges{
			level: {0.2, 200}, high: {0.25, 200}, swing: {0.006, 0.15}, relSwing: {1e-4, 0.12}, drift: {0.35, 1.1}, steady: {0.4, 0.78},
			rough: {0.045, 0.16}, jitter: {0.4, 1.65}, daily: {0, 0.4},
			rise: {-0.1, 0.5}, restless: {-0.1, 0.3}, middle: {0.2, 0.62},
		})},
		{"water_volume_transport_in_river_channel", "", 0.5, waterBody, []unit{in("m3 s-1", 1, 0.6), in("ft3 s-1", 0.0283168, 0.4)}, river.with(ranges{
			level: {0.1, 500}, low: nonNegative(), high: {0.5, 3000}, swing: {0.02, 100}, relSwing: {0.08, 0.7}, steady: {0.15, 0.45},
			restless: {0.5, 0.85}, middle: {0.06, 0.28}, floor: {0.03, 0.5},
		})},
		{waveHeight, "", 0.7, waterBody, []unit{in("m", 1, 0.9), in("ft", 0.3048, 0.1)}, ranges{
			level: {0.6, 3}, low: {0.05, 1.4}, high: {1.8, 8}, swing: {0.35, 1.5}, relSwing: {0.35, 0.8}, drift: {0.35, 0.7},
			rough: {0.085, 0.15}, jitter: {1.25, 1.7}, steady: {0.62, 0.75}, rise: {-0.02, 0.18}, restless: {0.35, 0.62},
			daily: {0, 0.08}, middle: {0.22, 0.4}, floor: {0, 0.05}, ceiling: {0, 0.03}, wraps: {0, 0.02}, climbs: {0.45, 0.51},
		}},
		{"sea_surface_wave_mean_period", "", 0.25, waterBody, only("s"), ranges{
			level: {4, 11}, low: {2, 6.5}, high: {6.5, 18}, swing: {1, 6}, relSwing: {0.2, 0.65}, drift: {0.2, 0.6}, rough: {0.1, 0.2},
			jitter: {1.25, 1.8}, steady: {0.45, 0.77}, rise: {-0.1, 0.15}, restless: {0, 0.35}, daily: {0, 0.1}, middle: {0.33, 0.52},
		}},
		{salinity, "the sea", 0.8, waterBody, only("PSU"), sea},
		{salinity, "an estuary", 0.6, waterBody, only("PSU"), estuary},
		{oxygen, "", 1.4, waterBody, only("mg L-1"), breathing},
		{"water_ph", "", 0.5, waterBody, only("pH"), breathing.with(ranges{
			level: {6.8, 8.4}, low: {5.5, 8.3}, high: {7.2, 9.1}, swing: {0.06, 0.7}, steady: {0.35, 0.78}, flat: {0.05, 0.85},
		})},
		{"sea_water_electrical_conductivity", "fresh water", 0.3, waterBody, only("uS cm-1"), ranges{
			level: {60, 1400}, low: nonNegative(), high: {80, 2000}, swing: {3, 120}, relSwing: {0.015, 0.2}, drift: {0.35, 0.9},
			rough: {0.05, 0.12}, steady: {0.15, 0.6}, rise: {-0.85, 0}, restless: {-0.55, 0}, daily: {0, 0.3}, middle: {0.5, 0.8}, climbs: {0.5, 0.75},
		}},
		{turbidity, "", 0.6, waterBody, only("NTU"), ranges{
			level: {1.5, 60}, low: {-1, 15}, high: {6, 400}, swing: {1.5, 90}, relSwing: {0.8, 3}, drift: {0.14, 0.6}, rough: {0.08, 0.17},
			jitter: {1.1, 1.7}, steady: {0.25, 0.58}, rise: {-0.03, 0.4}, restless: {0.45, 0.8}, daily: {0, 0.12}, lunar: {0, 0.2},
			middle: {0.06, 0.24}, floor: {0.02, 0.45}, ceiling: {0, 0.02}, wraps: {0, 0.35}, climbs: {0.4, 0.51},
		}},
	}
}
