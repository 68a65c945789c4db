package panel

import (
	"context"
	"io"
	"regexp"
	"strconv"
	"time"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/server/input"
)

// Options say how a file is read and judged.
type Options struct {
	Input input.Options
	// ValuesOnly hides names, units and descriptions from the analyzers.
	ValuesOnly bool
}

// Answer says what one column measures.
type Answer struct {
	File string `json:"file"`
	// Station is set if the file names one.
	Station string `json:"station,omitempty"`
	Column  string `json:"column"`
	// Unit is as the file states it. InferredUnit is what the values suggest where it states none.
	Unit         *string `json:"unit"`
	InferredUnit string  `json:"inferred_unit,omitempty"`
	Points       int     `json:"points"`
	First        Reading `json:"first"`
	Last         Reading `json:"last"`
	// Property and Kind are null when unsure.
	Property   *string         `json:"property"`
	Kind       *string         `json:"kind"`
	Candidates []sdk.Candidate `json:"candidates"`
}

// Reading is one value and its time.
type Reading struct {
	Time  time.Time `json:"time"`
	Value float64   `json:"value"`
}

// Identified is a file's answers, and how it was read.
type Identified struct {
	File        string   `json:"file"`
	Format      string   `json:"format"`
	Assumptions []string `json:"assumptions"`
	// Refused counts the readings that could not be taken; Problems describes the first few.
	Refused  int64           `json:"refused"`
	Problems []input.Problem `json:"problems,omitempty"`
	Streams  []Answer        `json:"streams"`
}

// Identify says what each column of a file measures.
func (p *Panel) Identify(ctx context.Context, r io.Reader, opt Options) (*Identified, error) {
	summary, columns, err := readColumns(ctx, r, opt.Input)
	if err != nil {
		return nil, err
	}
	var edit func(int, *column)
	if opt.ValuesOnly {
		edit = blind
	}
	t := newTable(columns, edit)
	found, err := p.settle(ctx, t)
	if err != nil {
		return nil, err
	}
	result := &Identified{
		File: opt.Input.Name, Format: summary.Format, Assumptions: append([]string{}, summary.Assumptions...),
		Refused: summary.Refused, Problems: summary.Problems, Streams: []Answer{},
	}
	for i, c := range t.columns {
		v := p.Judge.Decide(c.stream, found[i])
		a := Answer{
			File: c.file, Station: c.station, Column: c.Name, Unit: orNull(c.Unit), Points: c.series.Len(),
			First: reading(c.series, 0), Last: reading(c.series, c.series.Len()-1),
			Property: orNull(v.Property), Kind: orNull(v.Kind), Candidates: append([]sdk.Candidate{}, v.Candidates...),
		}
		if u := c.Unheld; u.Count > 0 {
			a.Points, a.First = a.Points+u.Count, reading(sdk.Series{Times: []int64{u.FirstTime}, Values: []float64{u.FirstValue}}, 0)
		}
		if v.UnitInferred {
			a.InferredUnit = v.Unit
		}
		result.Streams = append(result.Streams, a)
	}
	if opt.ValuesOnly {
		restoreNames(result.Streams)
	}
	return result, nil
}

// restoreNames puts the columns' names back in reasons that speak of them by the numbers that [blind] gave.
func restoreNames(answers []Answer) {
	number := regexp.MustCompile(`#\d+`)
	name := func(match string) string {
		if i, err := strconv.Atoi(match[1:]); err == nil && i < len(answers) {
			return answers[i].Column
		}
		return match
	}
	for _, a := range answers {
		for _, c := range a.Candidates {
			for i, reason := range c.Reasons {
				c.Reasons[i] = number.ReplaceAllStringFunc(reason, name)
			}
		}
	}
}

func reading(s sdk.Series, i int) Reading {
	return Reading{time.Unix(0, s.Times[i]).UTC(), s.Values[i]}
}

func orNull(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}
