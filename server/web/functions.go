package web

import (
	"fmt"
	"html/template"
	"math"
	"net/url"
	"reflect"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/sensegraph/sensegraph/server/app"
)

// functions are what templates may call.
func functions() template.FuncMap {
	return template.FuncMap{
		"count":   func(n any) string { return humanize.Comma(reflect.ValueOf(n).Int()) },
		"percent": percent,
		"decimal": func(v float64) string { return fmt.Sprintf("%.2f", v) },
		"words":   func(name string) string { return strings.ReplaceAll(name, "_", " ") },
		"day":     func(t time.Time) string { return t.UTC().Format("2 Jan 2006") },
		"minute":  func(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04") },
		"stamp":   stamp,
		"bytes":   func(n int64) string { return humanize.Bytes(uint64(n)) },
		"fromTop": func(at float64) float64 { return math.Round((100-at)*100) / 100 },
		"inc":     func(n int) int { return n + 1 },
		"first":   func(n int, list any) any { v := reflect.ValueOf(list); return v.Slice(0, min(n, v.Len())).Interface() },
		"figures": app.Figures,
		"link":    withParams,
	}
}

// withParams is the same page with some parameters, given as names and values in turn, changed. Empty ones are dropped.
func withParams(u *url.URL, pairs ...any) string {
	query := u.Query()
	for i := 0; i+1 < len(pairs); i += 2 {
		query.Set(fmt.Sprint(pairs[i]), fmt.Sprint(pairs[i+1]))
	}
	for name := range query {
		if query.Get(name) == "" {
			query.Del(name)
		}
	}
	return (&url.URL{Path: u.Path, RawQuery: query.Encode()}).String()
}

// pager links to the parts of a long list.
type pager struct{ Offset, Size, Total int }

func (p pager) First() int    { return min(p.Offset+1, p.Total) }
func (p pager) Last() int     { return min(p.Offset+p.Size, p.Total) }
func (p pager) Previous() int { return max(p.Offset-p.Size, 0) }

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }

// percent never rounds an estimate to certainty, either way.
func percent(share float64) string {
	switch {
	case share >= 0.995:
		return ">99%"
	case share < 0.005:
		return "<1%"
	}
	return fmt.Sprintf("%.0f%%", share*100)
}
