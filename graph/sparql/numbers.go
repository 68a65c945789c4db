package sparql

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/sensegraph/sensegraph/graph/rdf"
)

// Integers and decimals are exact up to maxDigits. A quotient is rounded to quotientPlaces after the point.
const (
	maxDigits      = 1000
	quotientPlaces = 24
)

// shortUnits bounds, in units of its last place, a number whose Float is off by far less than one of them.
const shortUnits = 1 << 48

func integer(n int) rdf.Value { return rdf.Value{Class: rdf.ClassInteger, Float: float64(n)} }

func floating(f float64, class rdf.Class) rdf.Value {
	if class == rdf.ClassFloat {
		f = float64(float32(f))
	}
	return rdf.Value{Class: class, Float: f}
}

func datatypeOf(class rdf.Class) string {
	return [...]string{rdf.XSDInteger, rdf.XSDDecimal, rdf.XSDFloat, rdf.XSDDouble}[class-rdf.ClassInteger]
}

// termOf is a value's term. It spells a computed number.
func termOf(v rdf.Value) rdf.Term {
	switch {
	case v.Term != "" || v.Class == rdf.ClassNone:
		return v.Term
	case v.Class == rdf.ClassInteger:
		return rdf.Integer(int64(v.Float))
	case v.Class == rdf.ClassFloat:
		return rdf.Literal(rdf.FormatFloat(v.Float, 32), rdf.XSDFloat)
	}
	return rdf.Double(v.Float)
}

// exact makes an integer or decimal, rounded to some places.
func (e *evaluation) exact(r *big.Rat, places int, class rdf.Class) rdf.Value {
	e.spend(32)
	return spelled(r.FloatString(places), class)
}

func spelled(digits string, class rdf.Class) rdf.Value {
	if strings.Contains(digits, ".") {
		digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
	}
	if len(digits) > maxDigits {
		return rdf.Value{}
	} else if digits == "-0" {
		digits = "0"
	}
	return rdf.Literal(digits, datatypeOf(class)).Parse()
}

// places counts the digits after a decimal's point.
func places(v rdf.Value) int {
	if v.Class != rdf.ClassDecimal {
		return 0
	}
	lexical, _, _ := strings.Cut(string(v.Term[1:]), `"`)
	_, fraction, _ := strings.Cut(lexical, ".")
	return len(fraction)
}

func (e *evaluation) arithmetic(op byte, a, b rdf.Value) rdf.Value {
	if e.spend(1); !a.IsNumber() || !b.IsNumber() {
		return rdf.Value{}
	}
	result := rdf.Value{Class: max(a.Class, b.Class)}
	switch op {
	case '+':
		result.Float = a.Float + b.Float
	case '-':
		result.Float = a.Float - b.Float
	case '*':
		result.Float = a.Float * b.Float
	case '/':
		result.Float, result.Class = a.Float/b.Float, max(result.Class, rdf.ClassDecimal)
	}
	switch {
	case !result.IsExact():
		return floating(result.Float, result.Class)
	case a.IsSmallInteger() && b.IsSmallInteger() && result.IsSmallInteger():
		return result
	case max(len(a.Term), len(b.Term)) > 2*maxDigits:
		return rdf.Value{}
	}
	// A short result has the same digits as its Float, rounded to the places that it can have.
	most := places(a) + places(b)
	if op != '/' && most < 16 && max(math.Abs(a.Float), math.Abs(b.Float), math.Abs(result.Float))*math.Pow10(most) < shortUnits {
		return spelled(strconv.FormatFloat(result.Float, 'f', most, 64), result.Class)
	}
	x, y := a.Rat(), b.Rat()
	switch op {
	case '+':
		x.Add(x, y)
	case '-':
		x.Sub(x, y)
	case '*':
		x.Mul(x, y)
	case '/':
		if y.Sign() == 0 {
			return rdf.Value{}
		}
		return e.exact(x.Quo(x, y), max(places(a), quotientPlaces), result.Class)
	}
	return e.exact(x, most, result.Class)
}

// total adds up numbers. Short integers and decimals, the usual case, are added as whole units of their last place.
type total struct {
	count  int
	class  rdf.Class
	units  int64
	places int
	rest   rdf.Value // the sum of all other numbers
	failed bool
}

func (t *total) add(e *evaluation, v rdf.Value) {
	if t.count++; t.count == 1 {
		t.rest = integer(0)
	}
	if t.failed = t.failed || !v.IsNumber(); t.failed {
		return
	}
	if t.class = max(t.class, v.Class); v.IsExact() {
		most := max(t.places, places(v))
		units, held := v.Float*math.Pow10(most), float64(t.units)*math.Pow10(most-t.places)
		if math.Abs(units) < shortUnits && math.Abs(held) < 1<<62 && most < 16 { // so rounding undoes the error of Float
			t.units, t.places = t.units*int64(math.Pow10(most-t.places))+int64(math.Round(units)), most
			return
		}
	}
	t.rest = e.arithmetic('+', t.rest, v)
}

func (t *total) value(e *evaluation) rdf.Value {
	switch {
	case t.failed:
		return rdf.Value{}
	case t.count == 0:
		return integer(0)
	case t.class == rdf.ClassInteger:
		return e.arithmetic('+', rdf.Integer(t.units).Parse(), t.rest)
	case t.class > rdf.ClassDecimal:
		return e.arithmetic('+', floating(float64(t.units)/math.Pow10(t.places), t.class), t.rest)
	}
	return e.arithmetic('+', e.exact(big.NewRat(t.units, int64(math.Pow10(t.places))), t.places, t.class), t.rest)
}

// rounding makes FLOOR, CEIL or ROUND, given how to round a float and a fraction.
func rounding(float func(float64) float64, fraction func(*big.Rat) *big.Rat) func(*evaluation, []rdf.Value) rdf.Value {
	return func(e *evaluation, args []rdf.Value) rdf.Value {
		switch v := args[0]; {
		case !v.IsNumber() || len(v.Term) > 2*maxDigits:
			return rdf.Value{}
		case v.IsExact():
			return e.exact(fraction(v.Rat()), 0, v.Class)
		default:
			return floating(float(v.Float), v.Class)
		}
	}
}

func floor(r *big.Rat) *big.Rat { return r.SetInt(new(big.Int).Div(r.Num(), r.Denom())) }
func ceil(r *big.Rat) *big.Rat  { return r.Neg(floor(r.Neg(r))) }
func round(r *big.Rat) *big.Rat { return floor(r.Add(r, big.NewRat(1, 2))) }

// roundFloat rounds halves up, where math.Round rounds them away from zero.
func roundFloat(f float64) float64 {
	if f-math.Floor(f) == 0.5 {
		return math.Ceil(f)
	}
	return math.Round(f)
}

// castNumber converts a boolean or number to a numeric class.
func (e *evaluation) castNumber(v rdf.Value, class rdf.Class) rdf.Value {
	switch {
	case class >= rdf.ClassFloat:
		return floating(v.Float, class)
	case math.IsNaN(v.Float) || math.IsInf(v.Float, 0):
		return rdf.Value{}
	case v.Class == rdf.ClassFloat:
		v = rdf.Literal(strconv.FormatFloat(v.Float, 'f', -1, 32), rdf.XSDDecimal).Parse()
	case !v.IsExact():
		v = rdf.Literal(strconv.FormatFloat(v.Float, 'f', -1, 64), rdf.XSDDecimal).Parse()
	case len(v.Term) > 2*maxDigits:
		return rdf.Value{}
	}
	r := v.Rat()
	if class == rdf.ClassInteger {
		r.SetInt(new(big.Int).Quo(r.Num(), r.Denom()))
	}
	return e.exact(r, places(v), class)
}
