package stamp

import (
	"cmp"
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
		regexp.MustCompile(`(?:[A-Z][A-Za-z.-]+ )+(?:Standard|Daylight|Summer) Time`),
		regexp.MustCompile(`(?i)utc|gmt`),
		regexp.MustCompile(`[A-Za-z]{3,}`),
	}
})

// FindZone returns the zone that a heading such as "Date Time, GMT+01:00" names. LookupZone reads the result,
// unless it is the full name of a zone that is not known.
func FindZone(heading string) string {
	for _, pattern := range zonePatterns() {
		for _, name := range pattern.FindAllString(heading, 8) {
			if strings.HasSuffix(name, " Time") && !strings.Contains(name, "Local") {
				return cmp.Or(abbreviate(name), name)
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

// regions gives the standard and the summer time of each region that full names use.
const regions = `Australian Eastern=AEST AEDT,Australian Central=ACST ACDT,Australian Western=AWST AWST,New Zealand=NZST NZDT,` +
	`Central European=CET CEST,Central Europe=CET CEST,W. Europe=CET CEST,Romance=CET CEST,Eastern European=EET EEST,` +
	`Western European=WET WEST,British=GMT +01:00,Eastern=EST EDT,Central=-06:00 CDT,Mountain=MST MDT,Pacific=-08:00 PDT,` +
	`Alaska=AKST AKDT,Alaskan=AKST AKDT,Hawaii-Aleutian=HST HDT,Hawaiian=HST HDT,Atlantic=-04:00 ADT,Newfoundland=NST NDT,` +
	`India=+05:30 +05:30,China=+08:00 +08:00,Japan=JST JST,Korean=KST KST,Singapore=SGT SGT,South Africa=SAST SAST,Brasilia=BRT BRST`

// abbreviate turns Pacific Daylight Time into PDT. It returns "" for a region that it does not know.
func abbreviate(name string) string {
	name = strings.TrimPrefix(strings.TrimPrefix(name, "Date "), "Time ")
	for entry := range strings.SplitSeq(regions, ",") {
		region, zones, _ := strings.Cut(entry, "=")
		standard, summer, _ := strings.Cut(zones, " ")
		switch strings.TrimPrefix(name, region) {
		case " Standard Time":
			return standard
		case " Daylight Time", " Summer Time":
			return summer
		}
	}
	return ""
}
