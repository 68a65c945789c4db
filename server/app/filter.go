package app

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sensegraph/sensegraph/ontology"
	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/server/fault"
)

// Filter selects streams. A stream must meet every field that is set.
type Filter struct {
	Search        string   `form:"search" doc:"Words to look for, by meaning as well as by spelling"`
	Property      string   `form:"property" doc:"Only streams known to measure this property"`
	Kind          string   `form:"kind" doc:"Only streams of this quantity kind, such as Temperature"`
	Station       string   `form:"station" doc:"Only streams of the station with this name or id"`
	Tag           []string `form:"tag" doc:"Only streams with this tag"`
	From          string   `form:"from" doc:"Only streams with readings at or after this time"`
	To            string   `form:"to" doc:"Only streams with readings at or before this time"`
	BBox          string   `form:"bbox" doc:"Only stations within WEST,SOUTH,EAST,NORTH degrees"`
	Silent        bool     `form:"silent" doc:"Only streams with no reading for five of their usual steps, and an hour at least"`
	SilentFor     string   `form:"silent_for" doc:"Only streams with no reading for this long, such as 24h"`
	Unsure        bool     `form:"unsure" doc:"Only streams whose property is not known"`
	MinConfidence float64  `form:"min_confidence" doc:"Only streams whose best candidate has this confidence or more"`
}

// Page says which part of a list is wanted.
type Page struct {
	Sort   string `form:"sort" doc:"Order: name, confidence (least sure first), points or last (newest first)"`
	Offset int    `form:"offset" doc:"Streams to pass over"`
	Limit  int    `form:"limit" doc:"Most streams to give; 0 gives all"`
}

// Streams is a page of streams, and how many the filter selects in all.
type Streams struct {
	Total   int      `json:"total"`
	Streams []Stream `json:"streams"`
}

// Streams lists the streams that a filter selects.
func (a *App) Streams(ctx context.Context, f Filter, page Page) (*Streams, error) {
	found, err := a.selected(ctx, f)
	if err != nil {
		return nil, err
	}
	if page.Offset < 0 || page.Limit < 0 {
		return nil, fault.Invalid.Errorf("offset and limit may not be negative")
	}
	if page.Sort != "" && page.Sort != "name" {
		key := sortKeys[page.Sort]
		if key == nil {
			return nil, fault.Invalid.Errorf("cannot sort by %q: use name, confidence, points or last", page.Sort)
		}
		found = sortedBy(found, key)
	}
	list := &Streams{Total: len(found), Streams: []Stream{}}
	found = found[min(page.Offset, len(found)):]
	for _, e := range found[:min(cmp.Or(page.Limit, len(found)), len(found))] {
		list.Streams = append(list.Streams, a.view(e))
	}
	return list, nil
}

var sortKeys = map[string]func(*entry) float64{
	"confidence": func(e *entry) float64 { return e.confidence },
	"points":     func(e *entry) float64 { return -float64(e.points) },
	"last":       func(e *entry) float64 { return -float64(e.stream.Last.Time) },
}

// sortedBy orders entries by a key, and otherwise as they were. It leaves out those whose key is NaN.
func sortedBy(entries []*entry, key func(*entry) float64) []*entry {
	type keyed struct {
		key float64
		at  int
	}
	order := make([]keyed, 0, len(entries))
	for i, e := range entries {
		if k := key(e); !math.IsNaN(k) {
			order = append(order, keyed{k, i})
		}
	}
	slices.SortFunc(order, func(a, b keyed) int {
		if a.key == b.key {
			return a.at - b.at
		}
		return cmp.Compare(a.key, b.key)
	})
	sorted := make([]*entry, len(order))
	for i, k := range order {
		sorted[i] = entries[k.at]
	}
	return sorted
}

func (a *App) selected(ctx context.Context, f Filter) ([]*entry, error) {
	keep, err := f.compile()
	if err != nil {
		return nil, err
	}
	found := slices.DeleteFunc(slices.Clone(a.entries()), func(e *entry) bool { return !keep(e) })
	if strings.TrimSpace(f.Search) != "" {
		found = sortedBy(found, a.search(ctx, f.Search))
	}
	return found, nil
}

// compile turns every field but Search into one test.
func (f Filter) compile() (func(*entry) bool, error) {
	var tests []func(*entry) bool
	when := func(set bool, test func(*entry) bool) {
		if set {
			tests = append(tests, test)
		}
	}
	var property string
	f.Kind = strings.NewReplacer(" ", "", "_", "", "quantitykind:", "").Replace(f.Kind)
	var box [4]float64
	var quiet time.Duration
	from, to, err := ParseSpan(f.From, f.To)
	if err == nil && f.Property != "" {
		property, err = PropertyName(f.Property)
	}
	if err == nil && f.Kind != "" && !slices.ContainsFunc(ontology.Properties(), func(p ontology.Property) bool { return strings.EqualFold(p.Kind, f.Kind) }) {
		err = fault.Invalid.Errorf("%q is not a quantity kind such as Temperature, Speed or RelativeHumidity", f.Kind)
	}
	if err == nil && f.BBox != "" {
		box, err = parseBox(f.BBox)
	}
	if err == nil && f.SilentFor != "" {
		if quiet = (sdk.Values{"": f.SilentFor}).Read().Duration(""); quiet <= 0 {
			err = fault.Invalid.Errorf("%q is not a length of time such as 90m, 48h or 7d", f.SilentFor)
		}
	}
	if err != nil {
		return nil, err
	}
	now := time.Now()
	when(property != "", func(e *entry) bool { return e.property == property })
	when(f.Kind != "", func(e *entry) bool { return strings.EqualFold(e.kind, f.Kind) })
	when(f.Station != "", func(e *entry) bool { return e.station.ID == f.Station || strings.EqualFold(e.station.Name, f.Station) })
	for _, tag := range f.Tag {
		when(tag != "", func(e *entry) bool { return hasTag(e.stream.Tags, tag) })
	}
	when(f.From != "" || f.To != "", func(e *entry) bool {
		return e.stream.Points > 0 && e.stream.Last.Time >= from && e.stream.First.Time <= to
	})
	when(f.BBox != "", func(e *entry) bool { return inBox(box, e.station.Longitude, e.station.Latitude) })
	when(f.Silent || quiet > 0, func(e *entry) bool { return silent(e.stream, quiet, now) })
	when(f.Unsure, func(e *entry) bool { return e.property == "" })
	when(f.MinConfidence > 0, func(e *entry) bool { return e.confidence >= f.MinConfidence })
	return func(e *entry) bool {
		for _, test := range tests {
			if !test(e) {
				return false
			}
		}
		return true
	}, nil
}

func hasTag(tags []string, tag string) bool {
	return slices.ContainsFunc(tags, func(t string) bool { return strings.EqualFold(t, tag) })
}

func parseBox(text string) (box [4]float64, err error) {
	parts := strings.Split(text, ",")
	for i := 0; i < len(parts) && i < len(box) && err == nil; i++ {
		box[i], err = strconv.ParseFloat(strings.TrimSpace(parts[i]), 64)
	}
	if err != nil || len(parts) != len(box) || !(box[1] <= box[3]) {
		return box, fault.Invalid.Errorf("bounding box %q must be WEST,SOUTH,EAST,NORTH in degrees, such as 5.9,45.8,10.5,47.8", text)
	}
	return box, nil
}

// inBox takes a west edge that lies east of the east edge to cross the antimeridian.
func inBox(box [4]float64, lon, lat *float64) bool {
	if lon == nil || lat == nil || *lat < box[1] || *lat > box[3] {
		return false
	}
	if box[0] > box[2] {
		return *lon >= box[0] || *lon <= box[2]
	}
	return *lon >= box[0] && *lon <= box[2]
}

// PropertyName finds the property that a person means, in any letter case, with spaces, or as a prefixed name or IRI.
func PropertyName(text string) (string, error) {
	name := strings.Trim(strings.TrimSpace(text), "<>/")
	name = strings.Join(strings.Fields(name[strings.LastIndexAny(name, "/:")+1:]), "_")
	for _, spelling := range []string{name, strings.ToLower(name)} {
		if p, ok := ontology.LookupProperty(spelling); ok {
			return p.Name, nil
		}
	}
	hint := ""
	// A misspelling is seldom in the first letters of a word.
	stems := strings.Fields(spaced(name))
	for i, word := range stems {
		stems[i] = word[:min(len(word), 4)]
	}
	if near := Properties(strings.Join(stems, " "), 3); len(near) > 0 {
		hint = "; did you mean " + strings.Join(near, ", ") + "?"
	}
	return "", fault.Invalid.Errorf("%q is not a CF standard name or one of sensegraph's own%s", text, hint)
}

// Properties completes a property's name: those that hold every word of text, shortest first.
func Properties(text string, most int) []string {
	words := strings.Fields(spaced(text))
	names := []string{}
	for _, p := range ontology.Properties() {
		if len(words) > 0 && !slices.ContainsFunc(words, func(w string) bool { return !strings.Contains(p.Name, w) }) {
			names = append(names, p.Name)
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return len(a) - len(b) })
	return names[:min(most, len(names))]
}
