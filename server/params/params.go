// Package params reads structs whose fields have `form` and `doc` tags, so that each option is declared once
// and serves as an HTTP parameter, its OpenAPI description and a command-line flag.
package params

import (
	"fmt"
	"net/url"
	"reflect"
)

// Field is one option.
type Field struct {
	Name, Doc string
	Value     reflect.Value
}

// Fields lists the options of structs or pointers to them, embedded ones included. Nil has none.
func Fields(structs ...any) (fields []Field) {
	for _, s := range structs {
		if s == nil {
			continue
		}
		v := reflect.Indirect(reflect.ValueOf(s))
		for _, f := range reflect.VisibleFields(v.Type()) {
			if name := f.Tag.Get("form"); name != "" {
				fields = append(fields, Field{name, f.Tag.Get("doc"), v.FieldByIndex(f.Index)})
			}
		}
	}
	return fields
}

// Encode turns the options that are set into a query.
func Encode(structs ...any) url.Values {
	query := url.Values{}
	for _, f := range Fields(structs...) {
		if list, ok := f.Value.Interface().([]string); ok {
			query[f.Name] = list
		} else if !f.Value.IsZero() {
			query.Set(f.Name, fmt.Sprint(f.Value.Interface()))
		}
	}
	return query
}
