package signature

// relation is something that holds between two properties measured at one place, and seldom by chance.
type relation struct {
	// If a is one of first and b is one of second, then holds(a, b) is expected.
	first, second []string
	holds         func(p pair) bool
	// odds is the log of how much likelier the pairing is when it holds, and against, how much less when it does not.
	odds, against float64
	// says and converse are the reasons given to a and to b. Each takes the other's name.
	says, converse string
}

func within(v, from, to float64) bool { return v >= from && v <= to }

func relations() []relation {
	is := func(properties ...string) []string { return properties }
	ratio := func(p pair) float64 { return p.meanA / p.meanB }
	return []relation{
		{is(gust), is(windSpeed), func(p pair) bool { return p.levels > 0.75 && p.below < 0.03 && within(ratio(p), 1.1, 12) },
			5, 2, "never below %s, and follows it", "never above %s, and follows it"},
		{is(dewPoint), is(airTemperature), func(p pair) bool { return p.above < 0.02 && p.levels > 0 && p.agility < 1.25 },
			2, 3, "never above %s", "never below %s"},
		{is(humidity), is(airTemperature), func(p pair) bool { return p.changes < -0.45 },
			3, 0.5, "falls as %s rises", "rises as %s falls"},
		{is(surfaceTemperature), is(airTemperature), func(p pair) bool {
			return p.levels > 0.6 && p.changes > 0.4 && within(p.agility, 1.2, 5) && p.lag < 0.5
		},
			3, 2.5, "follows %s with a wider swing", "follows %s with a narrower swing"},
		{is(soilTemperature, waterTemperature), is(airTemperature), func(p pair) bool { return p.levels > 0.3 && p.agility < 0.75 },
			2, 1, "a damped copy of %s", "leads the slower %s"},
		{is(soilTemperature), is(soilTemperature), func(p pair) bool { return p.levels > 0.8 && p.gap < 5 }, 1, 0.5, "stays close to %s", "stays close to %s"},
		{is(airTemperature), is(sunlight, photonFlux), func(p pair) bool { return p.changes > 0.3 && within(p.lag, 0.5, 5) },
			1.5, 0.5, "peaks a few hours after %s", "peaks a few hours before %s"},
		{is(humidity), is(sunlight, photonFlux), func(p pair) bool { return p.changes < -0.3 }, 1, 0, "falls as %s rises", "rises as %s falls"},
		{is(reflectedLight), is(sunlight), func(p pair) bool { return p.levels > 0.7 && within(ratio(p), 0.05, 0.95) && p.above < 0.12 },
			3.5, 3, "a fraction of %s", "always brighter than %s"},
		{is(photonFlux), is(sunlight), func(p pair) bool { return p.levels > 0.93 && within(ratio(p), 1.6, 2.4) },
			4.5, 1.5, "about twice %s, as photons are to watts", "about half of %s, as watts are to photons"},
		{is(illuminance), is(sunlight), func(p pair) bool { return p.levels > 0.6 && within(ratio(p), 40, 200) },
			3, 0, "about 100 times %s, as lux are to watts", "about a hundredth of %s, as watts are to lux"},
		{is(groundRadiation), is(skyRadiation), func(p pair) bool { return p.below < 0.1 && within(ratio(p), 1.03, 1.5) }, 2, 2, "stays above %s", "stays below %s"},
		{is(skyRadiation), is(airTemperature, dewPoint, humidity), func(p pair) bool { return p.levels > 0.4 }, 1, 0, "rises with %s", "rises with %s"},
		{is(battery), is(sunlight, photonFlux), func(p pair) bool { return p.changes > 0.4 }, 1, 0, "charges when %s is high", ""},
		{is(fineParticles), is(coarseParticles), func(p pair) bool { return p.levels > 0.6 && p.above < 0.15 && within(ratio(p), 0.25, 0.97) },
			4, 2.5, "a part of %s", "never below %s, and follows it"},
		{is(ozone), is(nitrogenDioxide), func(p pair) bool { return p.changes < -0.35 || p.levels < -0.4 }, 3.5, 1.5, "falls as %s rises", "falls as %s rises"},
		{is(ozone), is(airTemperature), func(p pair) bool { return p.changes > 0.45 }, 1, 1, "rises with %s", ""},
		{is(carbonMonoxide), is(nitrogenDioxide, fineParticles), func(p pair) bool { return p.levels > 0.5 && p.changes > 0.35 }, 2, 0.5, "rises with %s", "rises with %s"},
		{is(waveHeight), is(windSpeed, gust), func(p pair) bool { return p.levels > 0.35 && p.changes < 0.6 }, 1.5, 0.5, "builds with %s", ""},
		{is(carbonDioxide), is(illuminance), func(p pair) bool { return p.levels > 0.3 }, 1, 0, "rises with %s", "rises with %s"},
	}
}

// usuallySingle reports whether a station seldom has two of a property that disagree with each other.
func usuallySingle(property string) bool {
	switch property {
	case windSpeed, gust, pressure, dewPoint, sunlight, photonFlux, skyRadiation, ozone, nitrogenDioxide, carbonMonoxide,
		fineParticles, coarseParticles, airTemperature, humidity, waveHeight, snowDepth:
		return true
	}
	return false
}

// companion says that a station with the property usually has the other too.
type companion struct {
	property, companion string
	usually             float64
}

func companions() []companion {
	return []companion{
		{gust, windSpeed, 0.95}, {windDirection, windSpeed, 0.9}, {windSpeed, windDirection, 0.65},
		{dewPoint, airTemperature, 0.95}, {humidity, airTemperature, 0.9}, {surfaceTemperature, airTemperature, 0.8},
		{reflectedLight, sunlight, 0.75}, {skyRadiation, sunlight, 0.9}, {groundRadiation, skyRadiation, 0.9},
		{oxygen, waterTemperature, 0.9}, {salinity, waterTemperature, 0.9}, {turbidity, waterTemperature, 0.6},
		{soilMoisture, soilTemperature, 0.4}, {soilTemperature, soilMoisture, 0.4}, {coarseParticles, fineParticles, 0.6},
		{carbonMonoxide, nitrogenDioxide, 0.7}, {ozone, nitrogenDioxide, 0.6},
	}
}
