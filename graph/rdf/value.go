package rdf

import (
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
type Value struct {
	Term  Term
	Float float64 // a number, rounded; 0 or 1 for a boolean; whole Unix seconds for a time
	nanos int32
	zone  int16 // minutes east of UTC
	Zoned bool  // whether a time states its zone
	Class Class
}

// IsNumber reports whether v is of any numeric type.
func (v Value) IsNumber() bool { return v.Class >= ClassInteger && v.Class <= ClassDouble }

// IsExact reports whether v is an integer or a decimal.
func (v Value) IsExact() bool { return v.Class == ClassInteger || v.Class == ClassDecimal }

// IsTime reports whether v is a date or a dateTime.
func (v Value) IsTime() bool { return v.Class == ClassDateTime || v.Class == ClassDate }

// Time is the instant of a value for which IsTime holds.
func (v Value) Time() time.Time {
	t := time.Unix(int64(v.Float), int64(v.nanos))
	if v.zone == 0 {
		return t.UTC()
	}
	return t.In(time.FixedZone("", int(v.zone)*60))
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
	v := Value{Term: t}
	switch {
	case t == "":
	case t[0] == '<':
		v.Class = ClassIRI
	case t[0] == '_':
		v.Class = ClassBlank
	case t[len(t)-1] == '"':
		v.Class = ClassString
	case t[len(t)-1] != '>':
		v.Class = ClassLangString
	default:
		// No value that is understood holds a quote, so the first one ends the lexical form.
		end := 1 + strings.IndexByte(string(t[1:]), '"')
		v.Class = ClassOther
		if name, ok := strings.CutPrefix(string(t[end:len(t)-1]), `"^^<`+XSD); ok && !v.parseXSD(string(t[1:end]), name) {
			v = Value{Term: t, Class: ClassInvalid}
		}
	}
	return v
}

func (v *Value) parseXSD(lexical, datatype string) bool {
	switch datatype {
	case "double":
		return v.parseNumber(lexical, ClassDouble)
	case "decimal":
		return v.parseNumber(lexical, ClassDecimal)
	case "float":
		return v.parseNumber(lexical, ClassFloat)
	case "boolean":
		v.Class = ClassBoolean
		if lexical == "true" || lexical == "1" {
			v.Float = 1
		}
		return v.Float == 1 || lexical == "false" || lexical == "0"
	case "dateTime", "dateTimeStamp":
		return v.parseTime(lexical, ClassDateTime)
	case "date":
		return v.parseTime(lexical, ClassDate)
	}
	if least, most, ok := integerRange(datatype); ok {
		return v.parseNumber(lexical, ClassInteger) && v.Float >= least && v.Float <= most
	}
	return true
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

func (v *Value) parseNumber(lexical string, class Class) bool {
	v.Class = class
	for i := range len(lexical) { // strconv also takes hexadecimal, underscores and other spellings of infinity
		c := lexical[i]
		if isDigit(c) || c == '+' || c == '-' || c == '.' && class != ClassInteger {
			continue
		}
		special := lexical == "NaN" || lexical == "INF" || lexical == "-INF" || lexical == "+INF"
		if class < ClassFloat || c != 'e' && c != 'E' && !special {
			return false
		}
	}
	bits := 64
	if class == ClassFloat {
		bits = 32
	}
	var err error
	v.Float, err = strconv.ParseFloat(lexical, bits)
	return err == nil || math.IsInf(v.Float, 0)
}

// parseTime exists because time.Parse knows neither hour 24 nor years outside 0000 to 9999.
func (v *Value) parseTime(s string, class Class) bool {
	v.Class = class
	ok := true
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
		return false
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
			v.nanos, s, ok = int32(nanos), fraction[width:], ok && width > 0
		}
	}
	switch v.Zoned = s != ""; {
	case s == "Z":
		s = ""
	case strings.HasPrefix(s, "-"):
		v.zone = -int16(field('-', 14)*60 + field(':', 59))
	case v.Zoned:
		v.zone = int16(field('+', 14)*60 + field(':', 59))
	}
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	v.Float = float64(date.Unix() + int64(seconds) - int64(v.zone)*60)
	return ok && s == "" && month > 0 && date.Day() == day && seconds <= 24*3600
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func countDigits(s string) (n int) {
	for n < len(s) && isDigit(s[n]) {
		n++
	}
	return n
}
