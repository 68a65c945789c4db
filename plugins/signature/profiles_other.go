package signature

func airQualityProfiles() []profile {
	// gas lists a gas's units, given the micrograms in a cubic metre at one part per billion.
	gas := func(mass float64) []unit {
		return []unit{in("ug m-3", 1, 0.55), in("ppb", mass, 0.38), in("ppm", 1000*mass, 0.07)}
	}
	// Pollution builds up while the air is still, and is skewed towards rare high values.
	particles := ranges{
		level: {4, 70}, weekly: {0, 0.4}, low: {-4, 20}, high: {14, 300}, swing: {5, 90}, relSwing: {0.7, 1.9}, drift: {0.22, 0.5}, rough: {0.09, 0.16},
		jitter: {1.1, 1.6}, steady: {0.48, 0.7}, rise: {-0.25, 0.08}, restless: {0.2, 0.55}, daily: {0, 0.28}, middle: {0.18, 0.4},
		floor: {0, 0.09}, ceiling: {0, 0.025}, flat: {0, 0.3}, wraps: {0, 0.15}, climbs: {0.48, 0.56},
	}
	traffic := particles.with(ranges{
		level: {6, 75}, weekly: {0, 0.9}, high: {30, 200}, swing: {14, 100}, relSwing: {1.05, 2.3}, drift: {0.12, 0.3}, rough: {0.11, 0.155},
		jitter: {1.1, 1.45}, steady: {0.58, 0.74}, rise: {-0.06, 0.12}, restless: {0.25, 0.55}, daily: {0.14, 0.55},
		peaked: {-0.7, 0.6}, halfDay: {0.12, 0.35}, middle: {0.22, 0.42}, flat: {0, 0.5}, climbs: {0.45, 0.53},
	})
	occupied := ranges{
		level: {430, 900}, weekly: {0, 2}, low: {330, 560}, high: {600, 2400}, swing: {120, 1000}, relSwing: {0.25, 1.3}, drift: {0.1, 0.35},
		rough: {0.075, 0.125}, jitter: {0.75, 1.35}, steady: {0.45, 0.68}, rise: {-0.05, 0.35}, restless: {0.4, 0.8}, daily: {0.1, 0.7},
		peaked: {0, 1.5}, middle: {0.12, 0.4}, floor: {0, 0.5}, ceiling: {0, 0.03}, flat: {0, 0.25}, wraps: {0, 0.1}, climbs: {0.38, 0.52},
	}
	ppm := []unit{in("ppm", 1, 0.97), in("mg m-3", 1/1.8, 0.03)}
	return []profile{
		{fineParticles, "", 1.6, airMonitor | building, only("ug m-3"), particles},
		{fineParticles, "indoors or in clean air", 0.4, airMonitor | building, only("ug m-3"), particles.with(ranges{
			level: {1.5, 15}, high: {6, 100}, swing: {2.5, 40}, relSwing: {0.8, 3}, drift: {0.12, 0.45}, steady: {0.25, 0.6},
			rise: {-0.25, 0.45}, restless: {0.3, 0.8}, middle: {0.08, 0.32}, floor: {0, 0.35},
		})},
		{coarseParticles, "", 1, airMonitor, only("ug m-3"), particles.with(ranges{
			level: {12, 120}, high: {40, 450}, swing: {16, 160}, drift: {0.18, 0.4}, rough: {0.105, 0.17}, jitter: {1.25, 1.65}, rise: {-0.1, 0.1},
		})},
		{nitrogenDioxide, "", 1.3, airMonitor, gas(1.88), traffic},
		{carbonMonoxide, "", 0.7, airMonitor, []unit{in("mg m-3", 1, 0.35), in("ppm", 1.145, 0.3), in("ug m-3", 0.001, 0.2), in("ppb", 0.001145, 0.15)}, traffic.with(ranges{
			level: {0.2, 2}, low: {-0.05, 0.6}, high: {0.5, 7}, swing: {0.15, 3.5}, relSwing: {0.6, 1.9}, drift: {0.13, 0.4}, rough: {0.095, 0.14},
			steady: {0.48, 0.68}, restless: {0.35, 0.65}, daily: {0.06, 0.5}, halfDay: {0.1, 0.3}, middle: {0.18, 0.36},
		})},
		// Sunlight makes ozone by day, and exhaust and the ground destroy it by night.
		{ozone, "", 1.3, airMonitor, gas(1.96), ranges{
			level: {28, 95}, weekly: {0, 0.25}, low: {-6, 35}, high: {75, 260}, swing: {38, 140}, relSwing: {0.75, 2.1}, drift: {0.1, 0.3}, rough: {0.09, 0.125},
			jitter: {0.85, 1.3}, steady: {0.63, 0.76}, rise: {-0.08, 0.12}, restless: {-0.15, 0.33}, daily: {0.25, 0.8}, peaked: {-0.05, 0.65},
			halfDay: {0.03, 0.16}, middle: {0.27, 0.54}, floor: {0, 0.18}, ceiling: {0, 0.03}, flat: {0, 0.25}, wraps: {0, 0.04}, climbs: {0.45, 0.53},
		}},
		{ozone, "by a road or in winter", 0.4, airMonitor, gas(1.96), traffic.with(ranges{
			level: {8, 45}, low: {-6, 5}, high: {40, 100}, swing: {18, 65}, drift: {0.18, 0.35}, rough: {0.1, 0.14}, weekly: {0, 0.5},
			daily: {0.08, 0.4}, halfDay: {0.08, 0.25}, restless: {0.05, 0.55}, middle: {0.2, 0.48}, floor: {0.03, 0.3},
		})},
		{carbonDioxide, "indoors", 1.5, building, ppm, occupied},
		{carbonDioxide, "from a sensor that has drifted", 0.1, building, ppm, occupied.with(ranges{
			level: {200, 1200}, low: {150, 900}, high: {250, 3000}, swing: {25, 900}, relSwing: {0.1, 1.3}, steady: {0.25, 0.68},
		})},
		{carbonDioxide, "outdoors", 0.9, weatherMast | airMonitor | building, ppm, occupied.with(ranges{
			level: {370, 470}, weekly: {0, 0.2}, low: {320, 460}, high: {400, 650}, swing: {10, 160}, relSwing: {0.025, 0.35}, drift: {0.1, 0.45},
			rough: {0.09, 0.14}, jitter: {0.95, 1.55}, steady: {0.52, 0.73}, rise: {-0.25, 0.1}, restless: {0.15, 0.6}, daily: {0.1, 0.78},
			peaked: {-0.3, 0.7}, middle: {0.22, 0.5}, floor: {0, 0.06}, climbs: {0.46, 0.56},
		})},
	}
}

// otherProfiles describe what must not be given a name. Most state no level, so they fit any.
func otherProfiles() []profile {
	free := only("")
	noise := ranges{
		drift: {0.02, 0.1}, rough: {0.2, 0.42}, jitter: {1.64, 1.82}, steady: {0.68, 0.85}, rise: {-0.06, 0.06}, restless: {-0.45, 0.55},
		daily: {0, 0.03}, halfDay: {0.01, 0.09}, middle: {0.2, 0.55}, floor: {0, 0.08}, ceiling: {0, 0.06}, wraps: {0, 0.25}, climbs: {0.48, 0.52},
	}
	walk := ranges{
		relSwing: {0.05, 10}, drift: {0.42, 0.65}, rough: {0.095, 0.135}, jitter: {1.2, 1.52}, steady: {0.55, 0.83}, rise: {-0.12, 0.12},
		restless: {-0.12, 0.25}, daily: {0, 0.03}, halfDay: {0.05, 0.13}, middle: {0.33, 0.65}, floor: {0, 0.04}, ceiling: {0, 0.05},
		flat: {0, 0.08}, wraps: {0, 0.02}, climbs: {0.48, 0.52},
	}
	return []profile{
		{"", "something unknown", 12, anySite, free, ranges{weekly: {0, 0.8}}},
		{"", "noise", 2, anySite, free, noise},
		{"", "a counter", 2, anySite, free, ranges{
			drift: {0.9, 1.2}, rough: {0.038, 0.048}, jitter: {0, 1.3}, steady: {0.5, 1}, rise: {0.95, 1}, restless: {-0.3, 0.3},
			daily: {0, 1}, middle: {0.42, 0.58}, flat: {0, 0.5}, climbs: {0.95, 1},
		}},
		{"", "a counter that starts again", 1, anySite, free, ranges{
			drift: {0.001, 1}, rough: {0.04, 0.3}, jitter: {0.9, 2}, steady: {0.05, 0.7}, rise: {-1, -0.6}, restless: {-0.3, 0.3},
			daily: {0, 1}, middle: {0.35, 0.6}, flat: {0, 0.6}, wraps: {0, 1}, climbs: {0.85, 1},
		}},
		{"", "a random walk", 4, anySite, free, walk.with(ranges{level: {0.5, 200}, high: {0.5, 200}})},
		{"", "a price", 5, anySite, free, walk.with(ranges{level: {0.5, 5000}, high: {0.5, 5000}, relSwing: {0.004, 0.08}})},
		{"", "a pure wave", 1, anySite, free, ranges{
			relSwing: {0.1, 1e4}, drift: {0.005, 1}, rough: {0.04, 0.6}, jitter: {0.05, 1.5}, steady: {0.88, 0.92}, rise: {-0.02, 0.02},
			restless: {-0.05, 0.05}, halfDay: {0, 1}, middle: {0.47, 0.53}, floor: {0.05, 0.11}, ceiling: {0.08, 0.14}, flat: {0, 0.01},
			climbs: {0.48, 0.52},
		}},
		{"", "a state or a setting", 2, anySite, free, ranges{
			jitter: {1.2, 2}, steady: {0.05, 0.8}, rise: {-0.2, 0.2}, middle: {0.05, 0.95}, floor: {0.05, 0.95}, ceiling: {0.03, 0.95},
			flat: {0.2, 1}, wraps: {0, 1}, climbs: {0.45, 0.55}, levels: {2, 6},
		}},
		{"", "a machine's load, in bursts", 3, anySite, free, ranges{
			relSwing: {0.1, 5}, weekly: {0, 1.5}, drift: {0.03, 0.22}, rough: {0.11, 0.3}, jitter: {1.45, 1.85}, steady: {0.3, 0.75}, rise: {-0.08, 0.1},
			restless: {0.1, 0.85}, daily: {0, 0.45}, middle: {0.08, 0.45}, floor: {0, 0.6}, ceiling: {0, 0.05}, flat: {0, 0.2},
			wraps: {0, 0.5}, climbs: {0.46, 0.52},
		}},
		{"", "demand that follows the working day", 3, anySite, free, ranges{
			level: {2, 5000}, high: {4, 1e4}, relSwing: {0.25, 2.2}, weekly: {0.4, 4}, drift: {0.02, 0.22}, rough: {0.085, 0.19}, jitter: {0.4, 1.7}, steady: {0.55, 0.82}, rise: {-0.1, 0.3},
			restless: {-0.15, 0.45}, daily: {0.4, 0.98}, peaked: {-0.8, 0.7}, middle: {0.28, 0.6}, floor: {0, 0.1}, ceiling: {0, 0.06},
			flat: {0, 0.1}, climbs: {0.42, 0.53},
		}},
	}
}
