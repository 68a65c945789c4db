package app

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/sensegraph/sensegraph/ontology"
	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/server/archive"
	"github.com/sensegraph/sensegraph/server/describe"
)

// Stream is a stored stream as people see it.
type Stream struct {
	ID        string `json:"id"`
	IRI       string `json:"iri"`
	Station   string `json:"station"`
	StationID string `json:"station_id"`
	File      string `json:"file"`
	Column    string `json:"column"`
	// Unit is as the source states it. InferredUnit is what the values suggest where it states none.
	Unit         *string  `json:"unit"`
	InferredUnit string   `json:"inferred_unit,omitempty"`
	Description  string   `json:"description,omitempty"`
	Points       int64    `json:"points"`
	First        *Reading `json:"first"`
	Last         *Reading `json:"last"`
	// Property and Kind are null when unsure.
	Property   *string         `json:"property"`
	Kind       *string         `json:"kind"`
	Candidates []sdk.Candidate `json:"candidates"`
	// Labelled says that Property is a person's word.
	Labelled bool     `json:"labelled,omitempty"`
	Tags     []string `json:"tags,omitempty"`
	Upstream []string `json:"upstream,omitempty"`
	Masks    []Mask   `json:"masks,omitempty"`
	Live     bool     `json:"live,omitempty"`
	Silent   bool     `json:"silent,omitempty"`
	// Pending says that it has not been judged yet.
	Pending bool `json:"pending,omitempty"`
}

// Name is how people refer to a stream.
func (s Stream) Name() string { return s.Station + "/" + s.Column }

// Confidence is that of the best candidate, or 1 if a person gave the label.
func (s Stream) Confidence() float64 {
	switch {
	case s.Labelled:
		return 1
	case len(s.Candidates) == 0:
		return 0
	}
	return s.Candidates[0].Confidence
}

// worthGuessing is the least confidence at which the best candidate is offered, unless the quantity kind backs it.
const worthGuessing = 0.2

// Best is the property if it is known, else the best candidate if that is worth offering, else empty.
func (s Stream) Best() string {
	switch {
	case s.Property != nil:
		return *s.Property
	case len(s.Candidates) == 0 || s.Kind == nil && s.Candidates[0].Confidence < worthGuessing:
		return ""
	}
	return s.Candidates[0].Property
}

// Reading is one value and its time.
type Reading struct {
	Time  time.Time `json:"time"`
	Value float64   `json:"value"`
}

// Mask hides the readings of a period, or those with one value. An absent end is open.
type Mask struct {
	ID      string    `json:"id"`
	From    time.Time `json:"from,omitzero"`
	To      time.Time `json:"to,omitzero"`
	Value   *float64  `json:"value,omitempty"`
	Reason  string    `json:"reason"`
	Created time.Time `json:"created"`
}

// instant gives the zero time for an open end.
func instant(ns int64) time.Time {
	if ns == math.MinInt64 || ns == math.MaxInt64 {
		return time.Time{}
	}
	return time.Unix(0, ns).UTC()
}

func orNull(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}

// View describes a stored stream.
func (a *App) View(st *archive.Stream) Stream { return a.view(a.entry(st)) }

func (a *App) view(e *entry) Stream {
	st, v := e.stream, e.verdict
	s := Stream{
		ID: st.ID, IRI: a.Base.Stream(st.ID), Station: e.station.Name, StationID: st.Station, File: st.File, Column: st.Name,
		Unit: orNull(st.Unit), Description: st.Description, Points: st.Points,
		Property: orNull(e.property), Kind: orNull(e.kind), Candidates: rounded(v.Candidates),
		Labelled: st.Label != "", Tags: st.Tags, Upstream: st.Upstream,
		Live: st.Live, Silent: st.Live && silent(st, 0, time.Now()), Pending: v.Evidence == 0,
	}
	if st.Unit == "" && (st.Label == "" || st.Label == v.Property) {
		s.InferredUnit = v.Unit
	}
	if st.Points > 0 {
		s.First, s.Last = &Reading{instant(st.First.Time), st.First.Value}, &Reading{instant(st.Last.Time), st.Last.Value}
	}
	for _, m := range st.Masks {
		s.Masks = append(s.Masks, Mask{m.ID, instant(m.From), instant(m.To), m.Value, m.Reason, m.Created.UTC()})
	}
	return s
}

func rounded(candidates []sdk.Candidate) []sdk.Candidate {
	out := append([]sdk.Candidate{}, candidates...)
	for i := range out {
		out[i].Confidence = describe.Round(out[i].Confidence)
	}
	return out
}

// silent says whether a stream's last reading is older than limit. With no limit given, that is five of its
// average steps, and an hour at least.
func silent(st *archive.Stream, limit time.Duration, now time.Time) bool {
	usual := time.Duration(st.Last.Time-st.First.Time) / time.Duration(max(st.Points-1, 1))
	return now.Sub(instant(st.Last.Time)) > cmp.Or(limit, max(5*usual, time.Hour))
}

func kindOf(property string) string {
	p, _ := ontology.LookupProperty(property)
	return p.Kind
}

// views describes the streams with these IDs, in order of name.
func (a *App) views(ids []string) []Stream {
	var entries []*entry
	for _, id := range ids {
		if st, ok := a.Archive.Stream(id); ok {
			entries = append(entries, a.entry(st))
		}
	}
	slices.SortFunc(entries, byName)
	views := []Stream{}
	for _, e := range entries {
		views = append(views, a.view(e))
	}
	return views
}
