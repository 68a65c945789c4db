package app

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/server/describe"
	"github.com/sensegraph/sensegraph/server/enrich"
	"github.com/sensegraph/sensegraph/server/fault"
	"github.com/sensegraph/sensegraph/server/results"
)

// Detail is a stream with what each analyzer found.
type Detail struct {
	Stream
	Findings []Findings `json:"findings"`
	// Offers are the labels and tags that people put on streams that behave like this one, strongest first.
	Offers []Offer `json:"offers"`
}

// Findings are one analyzer's, with their provenance.
type Findings struct {
	Analyzer string    `json:"analyzer"`
	Version  string    `json:"version,omitempty"`
	Graph    string    `json:"graph"`
	Time     time.Time `json:"time,omitzero"`
	Readings int64     `json:"readings"`
	Days     float64   `json:"days"`
	// Note says why there are no findings, and Error why the latest attempt failed.
	Note       string          `json:"note,omitempty"`
	Error      string          `json:"error,omitempty"`
	Candidates []sdk.Candidate `json:"candidates,omitempty"`
	Periods    []Period        `json:"periods,omitempty"`
	Report     json.RawMessage `json:"report,omitempty"`
}

// Period is a span that an analyzer flagged.
type Period struct {
	From   time.Time `json:"from"`
	To     time.Time `json:"to"`
	Kind   string    `json:"kind"`
	Reason string    `json:"reason,omitempty"`
}

// Offer is a label or a tag, with the closest stream that has it.
type Offer struct {
	Label  string  `json:"label,omitempty"`
	Tag    string  `json:"tag,omitempty"`
	Weight float64 `json:"weight"`
	From   string  `json:"from"`
}

// Detail gathers all that is known of one stream.
func (a *App) Detail(ctx context.Context, ref string) (*Detail, error) {
	st, err := a.Resolve(ref)
	if err != nil {
		return nil, err
	}
	d := &Detail{Stream: a.View(st)}
	if d.Findings, err = a.Findings(ctx, st.ID); err != nil {
		return nil, err
	}
	// Offers are a courtesy: the rest is still worth showing when their analyzer is down.
	if d.Offers, err = a.offers(ctx, d.Stream); err != nil && fault.KindOf(err) != fault.Unavailable {
		return nil, err
	}
	return d, nil
}

// Findings lists what each analyzer found in the stream with this ID.
func (a *App) Findings(ctx context.Context, id string) ([]Findings, error) {
	all := []Findings{}
	for _, analyzer := range a.Analyzers.All() {
		key := results.Key(analyzer.Name, id)
		run, err := results.Runs.Get(ctx, a.Engine, key)
		if err != nil {
			return nil, err
		}
		if run == nil {
			continue
		}
		f := Findings{
			Analyzer: analyzer.Name, Version: run.Version, Graph: describe.FindingsGraph(analyzer.Name, id).Value(),
			Readings: run.Extent.Readings, Days: describe.Round(run.Extent.Days()), Note: run.Note, Error: run.Error,
		}
		detail, err := results.Details.Get(ctx, a.Engine, key)
		if err != nil {
			return nil, err
		}
		if detail != nil {
			f.Time, f.Candidates, f.Report = instant(run.Found).Truncate(time.Second), rounded(detail.Candidates), detail.Report
			for _, p := range detail.Periods {
				f.Periods = append(f.Periods, Period{instant(p.From), instant(p.To), p.Kind, p.Reason})
			}
		}
		all = append(all, f)
	}
	return all, nil
}

// An offer comes from one of the nearest few annotated streams by the Markov method, if it is this close.
const (
	offerMethod = "markov"
	offerWeight = 0.5
	maxOffers   = 5
)

func (a *App) offers(ctx context.Context, to Stream) ([]Offer, error) {
	offers := []Offer{}
	annotated := func(e *entry) bool { return e.stream.Label != "" || len(e.stream.Tags) > 0 }
	if a.Analyzers.Get(offerMethod) == nil || !slices.ContainsFunc(a.entries(), annotated) {
		return offers, nil
	}
	nearest, err := a.nearest(ctx, enrich.Subject{ID: to.ID}, "", SimilarOptions{Method: offerMethod, Limit: 10}, annotated)
	add := func(n Neighbour, label, tag string) {
		offered := slices.ContainsFunc(offers, func(o Offer) bool { return o.Label == label && o.Tag == tag })
		if !offered && n.Weight >= offerWeight && len(offers) < maxOffers {
			offers = append(offers, Offer{label, tag, n.Weight, n.ID})
		}
	}
	for _, n := range nearest {
		if n.Labelled && !to.Labelled {
			add(n, *n.Property, "")
		}
		for _, tag := range n.Tags {
			if !hasTag(to.Tags, tag) {
				add(n, "", tag)
			}
		}
	}
	return offers, err
}

// Figure is one plain value of an analyzer's report.
type Figure struct{ Name, Value string }

// Figures picks from a report what reads well as text: its plain values and short lists, by name.
func Figures(report json.RawMessage) (figures []Figure) {
	var fields map[string]any
	_ = json.Unmarshal(report, &fields) // a report that is no object has no figures
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		values, isList := fields[name].([]any)
		if !isList {
			values = []any{fields[name]}
		}
		var texts []string
		for _, value := range values {
			switch v := value.(type) {
			case float64:
				if v != math.Trunc(v) {
					v = describe.Round(v)
				}
				texts = append(texts, strconv.FormatFloat(v, 'f', -1, 64))
			case string, bool:
				texts = append(texts, fmt.Sprint(v))
			}
		}
		if len(texts) > 0 && len(texts) <= 8 {
			figures = append(figures, Figure{strings.ReplaceAll(name, "_", " "), strings.Join(texts, ", ")})
		}
	}
	return figures
}
