package gizmo

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"

	"github.com/sensegraph/sensegraph/graph/cayleystore"
	"github.com/sensegraph/sensegraph/graph/rdf"
)

// comma prepares an unclosed JSON array or object for another element.
func comma(out []byte) []byte {
	if last := out[len(out)-1]; last == '[' || last == '{' {
		return out
	}
	return append(out, ',')
}

func appendString(out []byte, text string) []byte {
	for i := range len(text) {
		if b := text[i]; b < ' ' || b == '"' || b == '\\' {
			var quoted strings.Builder
			encoder := json.NewEncoder(&quoted)
			encoder.SetEscapeHTML(false)
			_ = encoder.Encode(text) // a string always encodes
			return append(out, strings.TrimSuffix(quoted.String(), "\n")...)
		}
	}
	return append(append(append(out, '"'), text...), '"')
}

// appendTerm writes a node as Cayley does: IRIs in angle brackets, and text, numbers, booleans and times as plain values.
func (s *session) appendTerm(out []byte, t rdf.Term) []byte {
	if s.jsonLD {
		return appendJSONLD(out, t)
	}
	if t.Kind() == rdf.KindIRI {
		if name := cayleystore.Name(t); len(name) != len(t)-2 {
			t = rdf.IRI(name)
		}
		return appendString(out, string(t))
	}
	switch v := t.Parse(); {
	case v.Class == rdf.ClassBoolean:
		return strconv.AppendBool(out, v.Float != 0)
	case v.IsNumber() && !math.IsInf(v.Float, 0) && !math.IsNaN(v.Float):
		if n, ok := t.Int(); ok {
			return strconv.AppendInt(out, n, 10)
		}
		number, _ := json.Marshal(v.Float) // it is finite
		if v.Class == rdf.ClassFloat {
			number, _ = json.Marshal(float32(v.Float))
		}
		return append(out, number...)
	case v.Class == rdf.ClassString || v.Class == rdf.ClassLangString || v.Class == rdf.ClassDateTime:
		return appendString(out, t.Value())
	}
	return appendString(out, cayleystore.Value(t).String())
}

func appendJSONLD(out []byte, t rdf.Term) []byte {
	switch {
	case t.Kind() == rdf.KindIRI:
		out = appendString(append(out, `{"@id":`...), cayleystore.Name(t))
	case t.Kind() == rdf.KindBlank:
		out = appendString(append(out, `{"@id":`...), string(t))
	case t.Lang() != "":
		out = appendString(append(appendString(append(out, `{"@language":`...), t.Lang()), `,"@value":`...), t.Value())
	case t.Datatype() == rdf.XSDString:
		return appendString(out, t.Value())
	default:
		out = appendString(append(appendString(append(out, `{"@type":`...), t.Datatype()), `,"@value":`...), t.Value())
	}
	return append(out, '}')
}
