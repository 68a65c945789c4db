package layout

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/sensegraph/sensegraph/ontology"
)

// vocabulary is lower-case words, each between spaces.
type vocabulary string

func (v vocabulary) has(word string) bool { return v.rank(word) >= 0 }

// rank is lower for a word that comes earlier, and -1 for one that is absent.
func (v vocabulary) rank(word string) int {
	if word == "" || len(word) > 40 {
		return -1
	}
	return strings.Index(string(v), " "+word+" ")
}

// What headings commonly call things, in their bare form.
const (
	timeWords vocabulary = " time timestamp timestamps datetime date datum zeit zeitstempel zeitpunkt uhrzeit fecha hora tiempo " +
		"horodatage heure tijd tid aika dato epoch unixtime 时间 日期 日時 "
	otherTimeNames vocabulary = " ts t dt tm utc gmt unix valid when at data created createdat lastchanged lastupdated lastseen " +
		"updatedat recordedat measuredat observedat receivedat capturedat publishedat dateutc yyyymmdd yyyymmddhh " +
		"yyyymmddhhmm aaaammjj aaaammjjhh aaaammjjhhmn julian day "
	yearNames    vocabulary = " year yyyy yy yr jahr ano año annee année jaar anno år vuosi "
	monthNames   vocabulary = " month mm mo mon mn monat mes mois maand mese månad kuukausi "
	dayNames     vocabulary = " day dd dy da tag dia día jour dag giorno päivä dayofmonth "
	yearDayNames vocabulary = " doy jday julianday dayofyear yday julian jd day "
	hourNames    vocabulary = " hour hh hr h hora stunde heure ora uur hhmm hhmmss hrmn hrmin hourminute time horautc "
	minuteNames  vocabulary = " minute minutes min mm mn mi minuto "
	secondNames  vocabulary = " second seconds sec ss "
	milliNames   vocabulary = " ms msec millisecond milliseconds "
	zoneNames    vocabulary = " tz tzcd timezone zone utcoffset tzoffset gmtoffset "
	// calendarNames are never sensors, whereas DD, H and min can be.
	calendarNames vocabulary = " year month day hour minute second doy jday dayofyear weekday week yyyy "

	// stationNames is in order of preference.
	stationNames vocabulary = " stationid stationsid siteno siteid sitenum sitecode stationcode stationnumber stationno stationabbr climateid " +
		"numposte stn stid station site buoy platform monitoringlocationid sensorid sensorindex deviceid loggerid nodeid moteid deveui locationid device logger node " +
		"macaddress mac serialnumber serial stationname sitename devicename locationname havaintoasema location room "
	stationTitleNames vocabulary = " stationname sitename devicename locationname nomusuel name "
	variableNames     vocabulary = " entityid statisticid field variable variablename variablecode parameter parametername parametercode param metric " +
		"measurement measure quantity property observedproperty pollutant element datatype sensortype type sensor sensorname " +
		"name channel topic key feed feedid series stream datastream tag "
	valueNames vocabulary = " value state reading result val measurement samplemeasurement datavalue resultvalue mean wert valor valeur "
	unitNames  vocabulary = " unit units uom unitofmeasurement unitofmeasure unitsofmeasure einheit enhet "
	levelNames vocabulary = " depth height level z altitude channel port "

	rowNumberNames   vocabulary = " # record recordid recordnumber recnum recno entryid rowid rownumber lineno line# unnamed0 "
	maybeNumberNames vocabulary = " id index idx no nr row line seq sequence sample scan number num "
	bookkeepingNames vocabulary = " eor agencycd table start stop result firmware firmwarever firmwareversion version hardware " +
		"easting northing lastentryid source callsign seconds elapsedtime decimaldate mdl "
	// A heading of one of the ownerWords and one of the codeWords, such as "Method Code", is that of a label.
	ownerWords vocabulary = " station site device instrument logger serial product method parameter state county "
	codeWords  vocabulary = " id code number num no nr "
	// probeWords own the labels that tell a station's sensors apart.
	probeWords vocabulary = " sensor sensors probe channel meter port well tag "
	flagWords  vocabulary = " flag flags qc qa qf qflag qualifier qualifiers qn qartod "
	flagNames  vocabulary = " quality qualitycode kvalitet qualitaetsniveau grade approval approvallevel "

	latitudeNames  vocabulary = " latitude lat latitud breite "
	longitudeNames vocabulary = " longitude lon lng long longitud "
	elevationNames vocabulary = " elevation altitude elev alt alti "
	directionWords vocabulary = " dir direction wd wdir winddir winddirection wind windrichtung richtung "
)

// How surely a heading is that of a time column.
const (
	maybe  = 1
	surely = 2
)

func timeName(heading string) int {
	if len(heading) > 60 {
		return 0
	}
	key := bare(heading)
	switch {
	case slices.ContainsFunc(words(heading), timeWords.has) || timeWords.has(key):
		return surely
	case otherTimeNames.has(key) || yearNames.has(key):
		return maybe
	}
	return 0
}

// mainTimeName reports whether a bare name can only be that of a row's own time.
func mainTimeName(key string) bool { return timeWords.has(key) || key == "ts" || key == "createdat" }

// bare is a heading in lower case, without punctuation or what it has in brackets.
func bare(heading string) string {
	if i := strings.IndexAny(heading, "(["); i > 0 {
		heading = heading[:i]
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '#' {
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}

// codeOf returns "station" for a heading that ends like "station number", and "" for one that is no such label.
func codeOf(name string) string {
	said := words(name)
	if n := len(said); n >= 2 && codeWords.has(said[n-1]) && (ownerWords.has(said[n-2]) || probeWords.has(said[n-2]) || said[n-1] == "id") {
		return said[n-2]
	}
	return ""
}

// keyOf is the bare form of a heading. Of a JSON path that ends in a name which is clear by itself, it is that name's.
func keyOf(name string) string {
	if last := bare(name[strings.LastIndexByte(name, '.')+1:]); vocabulary(" deviceid deveui stationid unitofmeasurement ").has(last) {
		return last
	}
	return bare(name)
}

// words splits a heading at punctuation, digits and capitals, into lower case.
func words(heading string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range heading {
		if !unicode.IsLetter(r) || unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		if previous = r; unicode.IsLetter(r) {
			spaced.WriteRune(unicode.ToLower(r))
		}
	}
	return strings.Fields(spaced.String())
}

// Direction reports whether a column's name or unit is that of a compass direction.
func Direction(name, unit string) bool {
	if info, ok := ontology.LookupUnit(unit); ok && unit != "" {
		degree, _ := ontology.LookupUnit("degree")
		return info.Dimension == degree.Dimension
	}
	return slices.ContainsFunc(words(name), func(word string) bool { return word != "wind" && directionWords.has(word) })
}

func isUnit(text string) bool {
	if n := len(text); n == 0 || n > 40 || isNumber([]byte(text)) {
		return false
	} else if n > 2 && (text[0] == '[' && text[n-1] == ']' || text[0] == '(' && text[n-1] == ')') {
		return true
	}
	return knownUnit(text) || strings.HasPrefix(text, "deg") || vocabulary(" - rn yr mo dy mn unitless none unit units ").has(strings.ToLower(text))
}

// cleanUnit takes the brackets off a cell of a units row.
func cleanUnit(text string) string {
	if n := len(text); n >= 2 && (text[0] == '[' && text[n-1] == ']' || text[0] == '(' && text[n-1] == ')') {
		text = strings.TrimSpace(text[1 : n-1])
	}
	if strings.Trim(text, "-") == "" {
		return ""
	}
	return text
}

// UnitInName finds the unit in headings such as "Depth (m)", "Temp, °C (serial 1)", "Speed_mph" and "W/m² Solar".
func UnitInName(name string) string {
	if unit := unitInBrackets(name); unit != "" {
		return unit
	}
	plain, _, _ := strings.Cut(name, " (")
	_, afterComma, _ := strings.Cut(plain, ",")
	_, afterDash, _ := strings.Cut(plain, " - ")
	guesses := []string{afterComma}
	if len(afterDash) > 1 {
		guesses = append(guesses, afterDash)
	}
	// Outside brackets a letter or two is more often a label (Temp_L, WS_S) than a unit.
	if parts := strings.FieldsFunc(name, func(r rune) bool { return r == '_' || r == ' ' }); len(parts) > 1 {
		for _, part := range [...]string{parts[len(parts)-1], parts[0]} {
			if strings.ContainsAny(part, "%°/") || plainUnits.has(strings.ToLower(part)) {
				guesses = append(guesses, part)
			}
		}
		guesses = append(guesses, shortUnit(name, parts[len(parts)-1]))
	}
	for _, guess := range guesses {
		if guess = strings.TrimSpace(guess); knownUnit(guess) {
			return guess
		}
	}
	return ""
}

// shortUnit takes a heading's last letter or two for a unit if the rest names a quantity that is measured in it.
func shortUnit(name, last string) string {
	names := func(quantities ...string) bool {
		return slices.ContainsFunc(quantities, func(q string) bool { return strings.Contains(strings.ToLower(name), q) })
	}
	switch upper := strings.ToUpper(last); {
	case (upper == "C" || upper == "F") && names("temp"):
		return "°" + upper
	case vocabulary(" m cm mm ft ").has(last) && names("depth", "level", "height", "rain", "precip"),
		last == "V" && names("batt", "volt", "pwr", "supply"), last == "mV":
		return last
	}
	return ""
}

// unitInBrackets takes the last outermost brackets that hold a unit, or something very like one.
func unitInBrackets(text string) (unit string) {
	depth, start := 0, 0
	for i, r := range text {
		switch {
		case r == '(' || r == '[':
			if depth++; depth == 1 {
				start = i + 1
			}
		case (r == ')' || r == ']') && depth > 0:
			inside := strings.TrimSpace(strings.TrimPrefix(text[start:i], "in "))
			if before, _, remark := strings.Cut(inside, " ("); remark && depth == 1 && knownUnit(before) {
				inside = before
			}
			if tens := strings.Replace(inside, "10's ", "10s ", 1); strings.HasPrefix(tens, "10s ") && knownUnit(tens[4:]) && depth == 1 {
				unit = "10 " + tens[4:]
			}
			if depth--; depth == 0 && (knownUnit(inside) || len(inside) <= 12 && strings.ContainsAny(inside, "/°%") && !strings.ContainsAny(inside, ": ")) {
				unit = inside
			}
		}
	}
	if depth > 0 && len(text) < 2000 { // a bracket was left open
		return cmp.Or(unitInBrackets(text[start:]), unit)
	}
	return unit
}

func knownUnit(text string) bool {
	if text == "" || len(text) > 60 || isNumber([]byte(text)) || text[0]-'0' <= 9 && !strings.HasPrefix(text, "0.") && !strings.HasPrefix(text, "1/") {
		return false // "2 m" is a height, but "0.1 mm" is a unit
	}
	_, known := ontology.LookupUnit(text)
	return known
}

const plainUnits vocabulary = " mph kph kmh knots hpa kpa mbar inhg ppm ppb lux degc degf celsius fahrenheit percent kwh cfs ntu fnu psu volt volts "

// Describes reports whether a heading is that of a time, station, place, variable or unit, and so not of a reading.
func Describes(name string) bool {
	key := keyOf(name)
	return mainTimeName(key) || stationNames.has(key) || variableNames.has(key) || unitNames.has(key) || zoneNames.has(key) || Places(name)
}

// Places reports whether a heading is that of a coordinate.
func Places(name string) bool {
	key := bare(name)
	return latitudeNames.has(key) || longitudeNames.has(key) || elevationNames.has(key)
}
