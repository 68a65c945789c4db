package rdf

import (
	"cmp"
	"math"
	"strings"
)

// Compare orders any two terms as SPARQL's ORDER BY does: no term, blank nodes, IRIs, then literals by value.
// Different spellings of one value, such as 1 and 1.0, are equal. To sort many terms, Parse each once and use Value.Order.
func Compare(a, b Term) int { return a.Parse().Order(b.Parse()) }

// CompareValues compares two literals by value. See Value.Compare.
func CompareValues(a, b Term) (order int, ok bool) { return a.Parse().Compare(b.Parse()) }

// Compare is what < and > mean: it compares numbers of any type, or two strings, booleans, dates or dateTimes.
// ok is false for other pairs, for NaN, and for times whose order depends on a zone that one of them does not state.
func (v Value) Compare(w Value) (order int, ok bool) {
	switch {
	case v.IsNumber() && w.IsNumber():
		if max(v.Class, w.Class) == ClassFloat {
			v.Float, w.Float = float64(float32(v.Float)), float64(float32(w.Float))
		}
		return v.orderNumbers(w), !math.IsNaN(v.Float) && !math.IsNaN(w.Float)
	case v.Class != w.Class:
		return 0, false
	case v.IsTime():
		const widestZone = 14 * 3600
		return v.Order(w), v.Zoned() == w.Zoned() || math.Abs(v.Float-w.Float) > widestZone
	case v.Class == ClassString, v.Class == ClassBoolean:
		return v.Order(w), true
	}
	return 0, false
}

// Order is Compare, the function, for parsed terms.
func (v Value) Order(w Value) int {
	switch {
	case v.IsNumber() && w.IsNumber():
		return v.orderNumbers(w)
	case v.Class != w.Class && (!v.isText() || !w.isText()):
		return cmp.Compare(v.Class, w.Class)
	case v.IsTime(), v.Class == ClassBoolean:
		return cmp.Or(cmp.Compare(v.Float, w.Float), cmp.Compare(v.nanos(), w.nanos()))
	}
	if order := strings.Compare(v.Term.Value(), w.Term.Value()); order != 0 {
		return order
	}
	return strings.Compare(string(v.Term), string(w.Term))
}

func (v Value) isText() bool { return v.Class == ClassString || v.Class == ClassLangString }

// orderNumbers needs exact arithmetic only where rounding may have hidden a difference.
func (v Value) orderNumbers(w Value) int {
	switch {
	case v.Float != w.Float || !v.IsExact() || !w.IsExact():
		return cmp.Compare(v.Float, w.Float)
	case v.Term == w.Term || v.IsSmallInteger() && w.IsSmallInteger():
		return 0
	}
	return v.Rat().Cmp(w.Rat())
}

// IsSmallInteger reports whether v is an integer that Float holds exactly.
func (v Value) IsSmallInteger() bool { return v.Class == ClassInteger && math.Abs(v.Float) < 1<<53 }
