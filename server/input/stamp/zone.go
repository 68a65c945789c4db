package stamp

import (
	"regexp"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // Windows and bare containers have no zone database
)

// abbreviations gives the offset in minutes for which each is most often used.
var abbreviations = sync.OnceValue(func() map[string]int {
	offsets := map[string]int{}
	for minutes, names := range map[int]string{
		-600: "HST", -540: "AKST HDT", -480: "PST AKDT", -420: "MST PDT", -360: "CST MDT", -300: "EST CDT COT PET",
		-240: "AST EDT CLT", -210: "NST", -180: "ADT BRT ART CLST", -150: "NDT", -120: "BRST",
		0: "UTC GMT UT Z WET", 60: "CET MEZ BST WEST WAT", 120: "CEST MESZ EET SAST CAT",
		180: "EEST MSK EAT IDT", 240: "GST", 300: "PKT", 330: "IST", 345: "NPT", 420: "WIB ICT",
		480: "AWST HKT SGT MYT PHT WITA", 540: "JST KST WIT", 570: "ACST", 600: "AEST", 630: "ACDT", 660: "AEDT",
		720: "NZST", 780: "NZDT",
	} {
		for name := range strings.FieldsSeq(names) {
			offsets[name] = minutes
		}
	}
	return offsets
})

// shared reports whether an abbreviation is in wide use for more than one offset.
func shared(abbreviation string) bool {
	switch abbreviation {
	case "IST", "CST", "AST", "BST", "GST", "PST":
		return true
	}
	return false
}

// seasonal names the place whose clock changes a pair of abbreviations, or a bare region, stands for.
func seasonal(name string) string {
	switch strings.ToUpper(name) {
	case "EST/EDT", "EDT/EST", "EASTERN", "ET":
		return "America/New_York"
	case "CST/CDT", "CDT/CST", "CENTRAL", "CT":
		return "America/Chicago"
	case "MST/MDT", "MDT/MST", "MOUNTAIN", "MT":
		return "America/Denver"
	case "PST/PDT", "PDT/PST", "PACIFIC", "PT":
		return "America/Los_Angeles"
	case "AKST/AKDT", "AKDT/AKST":
		return "America/Anchorage"
	case "AST/ADT", "ADT/AST":
		return "America/Halifax"
	case "NST/NDT", "NDT/NST":
		return "America/St_Johns"
	case "GMT/BST", "BST/GMT":
		return "Europe/London"
	case "WET/WEST", "WEST/WET":
		return "Europe/Lisbon"
	case "CET/CEST", "CEST/CET", "MEZ/MESZ":
		return "Europe/Berlin"
	case "EET/EEST", "EEST/EET":
		return "Europe/Helsinki"
	case "AEST/AEDT", "AEDT/AEST":
		return "Australia/Sydney"
	case "NZST/NZDT", "NZDT/NZST":
		return "Pacific/Auckland"
	}
	return name
}

// LookupZone reads an IANA name, an abbreviation, or an offset such as +01:00, GMT-7 or 5.5.
func LookupZone(name string) (*time.Location, bool) {
	name = strings.TrimSpace(name)
	if minutes, ok := abbreviations()[strings.ToUpper(name)]; ok {
		return time.FixedZone(strings.ToUpper(name), minutes*60), true
	}
	c := scanner(name)
	if c.digitAt(0) {
		c = scanner("+" + name)
	}
	var s Stamp
	if s.scanZone(&c); s.HasOffset && len(c) == 0 {
		return time.FixedZone(time.Unix(0, 0).In(time.FixedZone("", s.Offset)).Format("UTC-07:00"), s.Offset), true
	}
	if name = seasonal(name); name == "" || name == "Local" || len(name) > 64 {
		return nil, false
	}
	location, err := time.LoadLocation(name)
	return location, err == nil
}

var zonePatterns = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`(?i)(?:GMT|UTC) ?[+-] ?\d{1,4}(?:[:.]\d{1,2})?`),
		regexp.MustCompile(`[+-]\d\d:\d\d`),
		regexp.MustCompile(`[A-Z][A-Za-z]+(?:/[A-Z][A-Za-z_]+)+`),
		regexp.MustCompile(`(?:[A-Z][a-z]+ )+(?:Standard|Daylight|Summer) Time`),
		regexp.MustCompile(`(?i)utc|gmt`),
		regexp.MustCompile(`[A-Za-z]{3,}`),
	}
})

// FindZone returns the zone that a heading such as "Date Time, GMT+01:00" names, in a form that LookupZone reads.
func FindZone(heading string) string {
	for _, pattern := range zonePatterns() {
		for _, name := range pattern.FindAllString(heading, 8) {
			if strings.HasSuffix(name, " Time") {
				name = initials(name)
			}
			_, abbreviated := abbreviations()[strings.ToUpper(name)]
			if abbreviated || strings.ContainsAny(name, "+-/") {
				if _, ok := LookupZone(name); ok {
					return name
				}
			}
		}
	}
	return ""
}

// initials abbreviates a zone's full name, as Pacific Daylight Time to PDT.
func initials(name string) string {
	name = strings.NewReplacer("European Standard", "European", "Europe Standard", "Europe", "Europe Daylight", "Europe Summer",
		"Alaskan", "A K", "Alaska", "A K", "Time ", "", "Date ", "").Replace(name)
	var letters []byte
	for word := range strings.FieldsSeq(name) {
		letters = append(letters, word[0])
	}
	return string(letters)
}
