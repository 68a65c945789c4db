package sdk

import (
	"strconv"
	"time"
)

const xsd = "http://www.w3.org/2001/XMLSchema#"

// Node is the object with this IRI or "_:name".
func Node(iri string) Object { return Object{Node: iri} }

// Text is a string literal.
func Text(s string) Object { return Object{Value: s} }

// Number is an xsd:double.
func Number(v float64) Object {
	return Object{Value: strconv.FormatFloat(v, 'g', -1, 64), Datatype: xsd + "double"}
}

// Integer is an xsd:integer.
func Integer(v int) Object { return Object{Value: strconv.Itoa(v), Datatype: xsd + "integer"} }

// Bool is an xsd:boolean.
func Bool(v bool) Object { return Object{Value: strconv.FormatBool(v), Datatype: xsd + "boolean"} }

// Time is the xsd:dateTime of Unix nanoseconds.
func Time(ns int64) Object {
	return Object{Value: time.Unix(0, ns).UTC().Format(time.RFC3339Nano), Datatype: xsd + "dateTime"}
}
