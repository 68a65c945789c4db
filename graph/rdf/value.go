package rdf

import (
	"cmp"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
)

// Class says what sort of value a term stands for.
type Class uint8

// The classes, in sorting order. The numeric ones, which sort together, are in order of promotion.
const (
	ClassNone Class = iota
	ClassBlank
	ClassIRI
	ClassInteger
	ClassDecimal
	ClassFloat
	ClassDouble
	ClassBoolean
	ClassDateTime
	ClassDate
	ClassString
	ClassLangString
	ClassOther   // a literal of a datatype that is not understood
	ClassInvalid // a literal that its datatype does not allow, such as "abc"^^xsd:integer
)

// Value is a term with its meaning worked out, for code that compares one term many times.
// It has only four fields so that the compiler keeps it in registers.
type Value struct {
	Term  Term
	Float float64 // a number, rounded; 0 or 1 for a boolean; whole Unix seconds for a time
	clock uint32  // a time's nanoseconds, with zoned
	Class Class
}

const zoned = 1 << 31

// Zoned reports whether a time states its zone.
func (v Value) Zoned() bool { return v.clock&zoned != 0 }

func (v Value) nanos() int64 { return int64(v.clock &^ zoned) }

// IsNumber reports whether v is of any numeric type.
func (v Value) IsNumber() bool { return v.Class >= ClassInteger && v.Class <= ClassDouble }

// IsExact reports whether v is an integer or a decimal.
func (v Value) IsExact() bool { return v.Class == ClassInteger || v.Class == ClassDecimal }

// IsTime reports whether v is a date or a dateTime.
func (v Value) IsTime() bool { return v.Class == ClassDateTime || v.Class == ClassDate }

// Time is the instant of a value for which IsTime holds.
func (v Value) Time() time.Time {
	t, lexical := time.Unix(int64(v.Float), v.nanos()).UTC(), v.Term.Value()
	if zone := lexical[len(lexical)-len("-07:00"):]; v.Zoned() && zone[3] == ':' && zone[5] != 'Z' {
		hours, _ := strconv.Atoi(zone[:3])
		minutes, _ := strconv.Atoi(zone[:1] + zone[4:])
		return t.In(time.FixedZone("", hours*3600+minutes*60))
	}
	return t
}

// Rat is the exact value of an integer or decimal. A Value with no Term is taken to be exactly its Float.
func (v Value) Rat() *big.Rat {
	r := new(big.Rat)
	if v.Term == "" {
		return r.SetFloat64(v.Float)
	}
	r.SetString(v.Term.Value())
	return r
}

// Parse works out what t stands for.
func (t Term) Parse() Value {
	switch {
	case t == "":
		return Value{}
	case t[0] == '<':
		return Value{Term: t, Class: ClassIRI}
	case t[0] == '_':
		return Value{Term: t, Class: ClassBlank}
	case t[len(t)-1] == '"':
		return Value{Term: t, Class: ClassString}
	case t[len(t)-1] != '>':
		return Value{Term: t, Class: ClassLangString}
	}
	// No value that is understood holds a quote, so the first one ends the lexical form.
	const infix = `"^^<` + XSD
	end := 1 + strings.IndexByte(string(t[1:]), '"')
	if len(t) <= end+len(infix) || t[end:end+len(infix)] != infix {
		return Value{Term: t, Class: ClassOther}
	}
	v, ok := parseXSD(string(t[1:end]), string(t[end+len(infix):len(t)-1]))
	if v.Term = t; !ok {
		return Value{Term: t, Class: ClassInvalid}
	}
	return v
}

func parseXSD(lexical, datatype string) (Value, bool) {
	switch datatype {
	case "double":
		return parseNumber(lexical, ClassDouble)
	case "decimal":
		return parseNumber(lexical, ClassDecimal)
	case "float":
		return parseNumber(lexical, ClassFloat)
	case "boolean":
		if lexical == "true" || lexical == "1" {
			return Value{Class: ClassBoolean, Float: 1}, true
		}
		return Value{Class: ClassBoolean}, lexical == "false" || lexical == "0"
	case "dateTime", "dateTimeStamp":
		return parseTime(lexical, ClassDateTime)
	case "date":
		return parseTime(lexical, ClassDate)
	}
	if least, most, ok := integerRange(datatype); ok {
		v, ok := parseNumber(lexical, ClassInteger)
		return v, ok && v.Float >= least && v.Float <= most
	}
	return Value{Class: ClassOther}, true
}

func integerRange(datatype string) (least, most float64, ok bool) {
	inf := math.Inf(1)
	switch datatype {
	case "integer":
		return -inf, inf, true
	case "long":
		return math.MinInt64, math.MaxInt64, true
	case "int":
		return math.MinInt32, math.MaxInt32, true
	case "short":
		return math.MinInt16, math.MaxInt16, true
	case "byte":
		return math.MinInt8, math.MaxInt8, true
	case "unsignedLong":
		return 0, math.MaxUint64, true
	case "unsignedInt":
		return 0, math.MaxUint32, true
	case "unsignedShort":
		return 0, math.MaxUint16, true
	case "unsignedByte":
		return 0, math.MaxUint8, true
	case "nonNegativeInteger":
		return 0, inf, true
	case "positiveInteger":
		return 1, inf, true
	case "nonPositiveInteger":
		return -inf, 0, true
	case "negativeInteger":
		return -inf, -1, true
	}
	return 0, 0, false
}

func parseNumber(lexical string, class Class) (Value, bool) {
	// strconv also takes hexadecimal, underscores and other spellings of infinity, so the characters are checked first.
	units, point, plain := 0, 0, true
	for i := range len(lexical) {
		switch c := lexical[i]; {
		case isDigit(c):
			units = units*10 + int(c-'0')
		case c == '.' && class != ClassInteger && point == 0:
			point = i + 1
		case c == '+', c == '-', class >= ClassFloat && (c|0x20 == 'e' || lexical == "NaN" || strings.TrimLeft(lexical, "+-") == "INF"):
			plain = false
		default:
			return Value{}, false
		}
	}
	if plain && units > 0 && len(lexical) < 16 && class != ClassFloat { // both sides of the division are exact
		return Value{Class: class, Float: float64(units) / math.Pow10(len(lexical)-cmp.Or(point, len(lexical)))}, true
	}
	bits := 64
	if class == ClassFloat {
		bits = 32
	}
	f, err := strconv.ParseFloat(lexical, bits)
	return Value{Class: class, Float: f}, err == nil || math.IsInf(f, 0)
}

// parseTime exists because time.Parse knows neither hour 24 nor years outside 0000 to 9999.
func parseTime(s string, class Class) (v Value, ok bool) {
	v.Class, ok = class, true
	field := func(before byte, most int) int { // a separator and two digits
		if len(s) < 3 || s[0] != before || !isDigit(s[1]) || !isDigit(s[2]) {
			ok = false
			return 0
		}
		n := int(s[1]-'0')*10 + int(s[2]-'0')
		s, ok = s[3:], ok && n <= most
		return n
	}
	s, negative := strings.CutPrefix(s, "-")
	width := countDigits(s)
	if width < 4 || width > 8 {
		return v, false
	}
	year, _ := strconv.Atoi(s[:width])
	if s = s[width:]; negative {
		year = -year
	}
	month, day := field('-', 12), field('-', 31)
	seconds := 0
	if class == ClassDateTime {
		seconds = field('T', 24)*3600 + field(':', 59)*60 + field(':', 59)
		if fraction, found := strings.CutPrefix(s, "."); found {
			width = countDigits(fraction)
			nanos, _ := strconv.Atoi((fraction[:width] + "000000000")[:9])
			v.clock, s, ok = uint32(nanos), fraction[width:], ok && width > 0
		}
	}
	if s != "" {
		v.clock |= zoned
	}
	east := 0 // minutes
	switch {
	case s == "Z", s == "":
		s = ""
	case s[0] == '-':
		east = -(field('-', 14)*60 + field(':', 59))
	default:
		east = field('+', 14)*60 + field(':', 59)
	}
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	v.Float = float64(date.Unix() + int64(seconds-east*60))
	return v, ok && s == "" && month > 0 && date.Day() == day && seconds <= 24*3600
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func countDigits(s string) (n int) {
	for n < len(s) && isDigit(s[n]) {
		n++
	}
	return n
}
