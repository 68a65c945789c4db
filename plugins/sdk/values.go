package sdk

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// Resolve returns v with the default of each declared name that has no value.
// A name that is not declared is an [ErrInvalid].
func (v Values) Resolve(declared []Param) (Values, error) {
	resolved := make(Values, len(declared))
	for _, p := range declared {
		resolved[p.Name] = p.Default
	}
	for name, value := range v {
		if _, ok := resolved[name]; !ok {
			return nil, Invalid("unknown name %q (known: %s)", name, listOrNone(paramNames(declared)))
		}
		if value != "" {
			resolved[name] = value
		}
	}
	return resolved, nil
}

// Read starts reading typed values.
func (v Values) Read() *ValueReader { return &ValueReader{values: v} }

// ValueReader reads several [Values] in a row. A bad one reads as zero, and [ValueReader.Err] reports the first.
type ValueReader struct {
	values Values
	err    error
}

// Err is an [ErrInvalid] that names the first bad value and what is allowed, or nil.
func (r *ValueReader) Err() error { return r.err }

func (r *ValueReader) text(name string) string { return strings.TrimSpace(r.values[name]) }

// checked returns v if ok, and otherwise records what was wanted.
func checked[T any](r *ValueReader, name string, v T, ok bool, want func() string) T {
	if ok {
		return v
	}
	if r.err == nil {
		r.err = Invalid("%s is %q, but must be %s", name, r.values[name], want())
	}
	var zero T
	return zero
}

// Int reads a whole number from low to high.
func (r *ValueReader) Int(name string, low, high int) int {
	v, err := strconv.Atoi(r.text(name))
	return checked(r, name, v, err == nil && v >= low && v <= high, func() string {
		return "a whole number from " + strconv.Itoa(low) + " to " + strconv.Itoa(high)
	})
}

// Float reads a number from low to high.
func (r *ValueReader) Float(name string, low, high float64) float64 {
	v, err := strconv.ParseFloat(r.text(name), 64)
	return checked(r, name, v, err == nil && v >= low && v <= high, func() string {
		return "a number from " + Number(low).Value + " to " + Number(high).Value
	})
}

// Bool reads true or false. No value is false.
func (r *ValueReader) Bool(name string) bool {
	v, err := strconv.ParseBool(r.text(name))
	return checked(r, name, v, err == nil || r.text(name) == "", func() string { return "true or false" })
}

// Duration reads a positive span such as 90s, 10m, 24h or 7d. No value is zero.
func (r *ValueReader) Duration(name string) time.Duration {
	text := r.text(name)
	days, inDays := strings.CutSuffix(text, "d")
	v, err := time.ParseDuration(text)
	if inDays && !strings.ContainsAny(days, letters) {
		if v, err = time.ParseDuration(days + "h"); v > 24*v/24 {
			v = 0 // too long to hold
		}
		v *= 24
	}
	return checked(r, name, v, err == nil && v > 0 || text == "", func() string { return "a positive duration such as 10m, 24h or 7d" })
}

// Time reads an RFC 3339 time, or a date or date and time in UTC, as Unix nanoseconds.
func (r *ValueReader) Time(name string) int64 {
	text := strings.Replace(r.text(name), " ", "T", 1)
	for _, layout := range []string{time.RFC3339Nano, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil && time.Unix(0, t.UnixNano()).Equal(t) {
			return t.UnixNano()
		}
	}
	return checked(r, name, int64(0), false, func() string { return "a time such as 2024-03-01 or 2024-03-01T12:00:00Z" })
}

// OneOf reads one of the allowed words, in any letter case, and returns it as allowed spells it.
func (r *ValueReader) OneOf(name string, allowed ...string) string {
	if i := slices.IndexFunc(allowed, func(word string) bool { return strings.EqualFold(word, r.text(name)) }); i >= 0 {
		return allowed[i]
	}
	return checked(r, name, "", false, func() string { return "one of " + listOrNone(allowed) })
}
