package rdf

import (
	"math"
	"strconv"
	"strings"
	"time"
)

// Datatypes whose values this package understands.
const (
	XSDBoolean  = XSD + "boolean"
	XSDInteger  = XSD + "integer"
	XSDDecimal  = XSD + "decimal"
	XSDFloat    = XSD + "float"
	XSDDouble   = XSD + "double"
	XSDDateTime = XSD + "dateTime"
	XSDDate     = XSD + "date"
)

// Terms that the RDF syntaxes abbreviate.
const (
	Type  Term = "<" + RDF + "type>"
	First Term = "<" + RDF + "first>"
	Rest  Term = "<" + RDF + "rest>"
	Nil   Term = "<" + RDF + "nil>"
	True  Term = `"true"^^<` + XSDBoolean + ">"
	False Term = `"false"^^<` + XSDBoolean + ">"
)

// Boolean makes an xsd:boolean.
func Boolean(b bool) Term {
	if b {
		return True
	}
	return False
}

// Integer makes an xsd:integer.
func Integer(n int64) Term { return Term(`"` + strconv.FormatInt(n, 10) + `"^^<` + XSDInteger + ">") }

// Double makes an xsd:double, in the shortest spelling that reads back as f.
func Double(f float64) Term { return Term(`"` + FormatFloat(f, 64) + `"^^<` + XSDDouble + ">") }

// DateTime makes an xsd:dateTime that keeps t's zone and fraction of a second.
func DateTime(t time.Time) Term {
	return Term(`"` + t.Format(time.RFC3339Nano) + `"^^<` + XSDDateTime + ">")
}

// FormatFloat spells an xsd:float (32 bits) or xsd:double (64).
func FormatFloat(f float64, bits int) string {
	switch size := math.Abs(f); {
	case math.IsInf(f, 0):
		return strings.ToUpper(strings.TrimPrefix(strconv.FormatFloat(f, 'g', -1, bits), "+"))
	case size == 0 || size >= 1e-6 && size < 1e21:
		return strconv.FormatFloat(f, 'f', -1, bits)
	}
	return strconv.FormatFloat(f, 'E', -1, bits)
}

// Float is the value of a literal of any numeric type.
func (t Term) Float() (float64, bool) {
	if v := t.Parse(); v.IsNumber() {
		return v.Float, true
	}
	return 0, false
}

// Int is the value of an integer literal that fits in 64 bits.
func (t Term) Int() (int64, bool) {
	if t.Parse().Class != ClassInteger {
		return 0, false
	}
	n, err := strconv.ParseInt(t.Value(), 10, 64)
	return n, err == nil
}

// Bool is the value of an xsd:boolean.
func (t Term) Bool() (value, ok bool) {
	v := t.Parse()
	return v.Class == ClassBoolean && v.Float == 1, v.Class == ClassBoolean
}

// Time is the value of an xsd:dateTime, xsd:dateTimeStamp or xsd:date, in its own zone, or UTC if it states none.
func (t Term) Time() (time.Time, bool) {
	if v := t.Parse(); v.IsTime() {
		return v.Time(), true
	}
	return time.Time{}, false
}

// CanonicalFloat spells an xsd:float or xsd:double in XML Schema's canonical form, such as 1.5E2.
func CanonicalFloat(f float64, bits int) string {
	mantissa, exponent, finite := strings.Cut(strconv.FormatFloat(f, 'E', -1, bits), "E")
	if !finite {
		return FormatFloat(f, bits)
	}
	if !strings.Contains(mantissa, ".") {
		mantissa += ".0"
	}
	power, _ := strconv.Atoi(exponent)
	return mantissa + "E" + strconv.Itoa(power)
}
