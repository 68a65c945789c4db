package panel

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/server/verdict"
)

// EvaluateOptions say how a labelled set is cross-validated.
type EvaluateOptions struct {
	// By is "network", "series", or empty for network if the labels name several.
	By    string
	Folds int
	// Names shows the analyzers each stream's name. Units stay hidden.
	Names bool
	// Days lists the lengths to which streams are also cut.
	Days []int
}

// Evaluation is the result of a cross-validation.
type Evaluation struct {
	By      string `json:"by"`
	Folds   int    `json:"folds"`
	Streams int    `json:"streams"`
	Scores
	// Neighbours is the share of a stream's five nearest, in other networks if held out by network, that have its property.
	Neighbours float64        `json:"neighbours"`
	Classes    []ClassScores  `json:"classes"`
	Analyzers  []Contribution `json:"analyzers,omitempty"`
	Days       []DayScores    `json:"days,omitempty"`
	// Confusion counts streams by true property, then by best candidate. No candidate is the empty name.
	Confusion map[string]map[string]int `json:"confusion"`
}

// Contribution is the accuracy of one analyzer alone, and of the others without it.
type Contribution struct {
	Analyzer string  `json:"analyzer"`
	Alone    float64 `json:"alone"`
	Without  float64 `json:"without"`
}

// DayScores are the scores from each stream's first days.
type DayScores struct {
	Days int `json:"days"`
	Scores
}

// Evaluate judges each labelled stream with a model that was trained without it, or without its whole network.
// By network, each pair of network and property weighs the same. By series, each stream does.
func (p *Panel) Evaluate(ctx context.Context, set *Labelled, opt EvaluateOptions, progress Progress) (*Evaluation, error) {
	e := &Evaluation{Streams: set.Len()}
	folds, weights, err := set.split(opt, e)
	if err != nil {
		return nil, err
	}
	full := newTable(set.columns, nil)
	var tables []*table
	for _, days := range slices.Concat([]int{0}, opt.Days) {
		tables = append(tables, newTable(set.columns, func(i int, c *column) {
			if c.stream.Unit = ""; !opt.Names {
				blind(i, c)
			}
			c.series = firstDays(c.series, days)
		}))
	}
	found := make([][]findings, len(tables))
	for n := range found {
		found[n] = make([]findings, set.Len())
	}
	step := progress.steps("cross-validating", len(tables)*set.Len())
	for _, held := range folds {
		fold, err := p.fitWithout(ctx, set, full, held)
		if err != nil {
			return nil, err
		}
		for n, t := range tables {
			some, err := fold.analyze(ctx, t, set.pick(t, held), step)
			if err != nil {
				return nil, err
			}
			for k, i := range held {
				found[n][i] = some[k]
			}
		}
	}

	judges := p.crossJudges(set, folds, weights, found[0])
	decide := func(all []findings, judge func(j *verdict.Judge, f findings) verdict.Verdict) []outcome {
		outcomes := make([]outcome, len(all))
		for i, f := range all {
			outcomes[i] = outcome{&set.labels[i], weights[i], judge(judges[i], f)}
		}
		return outcomes
	}
	pooled := func(j *verdict.Judge, f findings) verdict.Verdict { return j.Decide(sdk.Stream{}, f) }
	outcomes := decide(found[0], pooled)
	e.Scores, e.Classes = score(outcomes)
	e.Confusion, e.Neighbours = confusion(outcomes), neighbours(outcomes, e.By == "network")
	for n, days := range opt.Days {
		scores, _ := score(decide(found[n+1], pooled))
		e.Days = append(e.Days, DayScores{days, scores})
	}
	for _, name := range p.names() {
		alone, _ := score(decide(found[0], func(j *verdict.Judge, f findings) verdict.Verdict {
			return pooled(j.Alone(name), findings{name: f[name]})
		}))
		without, _ := score(decide(found[0], func(j *verdict.Judge, f findings) verdict.Verdict {
			f = maps.Clone(f)
			delete(f, name)
			return pooled(j, f)
		}))
		if len(p.Members) > 1 && alone.Accuracy > 0 {
			e.Analyzers = append(e.Analyzers, Contribution{name, alone.Accuracy, without.Accuracy})
		}
	}
	return e, nil
}

// split makes the folds and weights, and notes how in e.
func (s *Labelled) split(opt EvaluateOptions, e *Evaluation) (folds [][]int, weights []float64, err error) {
	several := len(s.groups()) > 1
	if e.By = opt.By; e.By == "" {
		if e.By = "series"; several && s.labels[0].network != "" {
			e.By = "network"
		}
	}
	switch {
	case opt.Folds < 2:
		return nil, nil, fmt.Errorf("%d folds cannot hold anything out: use 2 or more", opt.Folds)
	case slices.ContainsFunc(opt.Days, func(days int) bool { return days < 1 || days > 36500 }):
		return nil, nil, errors.New("days must be from 1 to 36500")
	case s.Len() < 2:
		return nil, nil, errors.New("cross-validation needs at least 2 labelled streams")
	case e.By == "series":
		folds, weights = s.foldsBySeries(opt.Folds), slices.Repeat([]float64{1}, s.Len())
	case e.By != "network":
		return nil, nil, fmt.Errorf("cannot hold out by %q: use network or series", e.By)
	case !several:
		return nil, nil, errors.New("the labels are of one network, so none can be held out: evaluate by series")
	default:
		folds, weights = s.foldsByNetwork(opt.Folds), s.weights()
	}
	e.Folds = len(folds)
	return folds, weights, nil
}

// crossJudges returns, for each label, a judge that was calibrated on the other folds' findings.
func (p *Panel) crossJudges(set *Labelled, folds [][]int, weights []float64, found []findings) []*verdict.Judge {
	judges := make([]*verdict.Judge, set.Len())
	for _, held := range folds {
		var trials []verdict.Trial
		for i, l := range set.labels {
			if _, out := slices.BinarySearch(held, i); !out {
				trials = append(trials, verdict.Trial{Property: l.property, Weight: weights[i], Findings: found[i]})
			}
		}
		judge := verdict.Calibrate(trials)
		if len(p.Members) == 1 {
			judge = judge.Alone(p.Members[0].Name)
		}
		for _, i := range held {
			judges[i] = judge
		}
	}
	return judges
}

// firstDays cuts a series short. No days means all of it.
func firstDays(s sdk.Series, days int) sdk.Series {
	if days == 0 {
		return s
	}
	n, _ := slices.BinarySearch(s.Times, s.Times[0]+int64(days)*int64(24*time.Hour))
	return sdk.Series{Times: s.Times[:n], Values: s.Values[:n]}
}
