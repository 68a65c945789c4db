package markov

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/sensegraph/sensegraph/ontology"
	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/series"
)

const (
	// minPeriods is the least that shows both a pattern and how it varies.
	minPeriods = 3
	// maxRefinement bounds how many values may be interpolated for each reading.
	maxRefinement = 60
	// maxMagnitude keeps sums of squares finite.
	maxMagnitude = 1e50
	// maxTransitionCells bounds a grid's memory.
	maxTransitionCells = 1 << 24
)

// training is what an action learns from: streams in one unit, at one step.
type training struct {
	streams []series.Grid
	// period is 0 if the streams keep none.
	period, step int64
	domain
}

// regular puts readings on a grid, without their spikes, and fills gaps of a reading or two.
func regular(s sdk.Series, step int64) series.Grid {
	times, values := series.Despike(s.Times, s.Values)
	return series.Resample(times, values, step, bridge(s, step))
}

// bridge is the longest gap to fill. A stream far slower than the step is not filled at all.
func bridge(s sdk.Series, step int64) int64 {
	if usual := series.Step(s.Times); usual/step <= maxRefinement {
		step = max(step, usual)
	}
	return 3 * min(step, math.MaxInt64/3)
}

func extent(streams []series.Grid) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, s := range streams {
		low, high = min(low, slices.Min(s.Values)), max(high, slices.Max(s.Values))
	}
	return low, high
}

// readPool is readAll for the streams of one model. All the columns of a file are seldom meant as that.
func readPool(ctx context.Context, req *sdk.ActionRequest) ([]sdk.Series, error) {
	r, first := req.Params.Read(), req.Streams[0]
	var names []string
	for _, stream := range req.Streams {
		if stream.ID == first.ID || slices.Contains(first.Siblings, stream.ID) {
			names = append(names, cmp.Or(stream.Name, stream.ID))
		}
	}
	if pool := r.Bool("pool"); r.Err() != nil {
		return nil, r.Err()
	} else if !pool && len(names) > 1 && len(names) > len(first.Siblings) {
		return nil, sdk.Invalid("choose a column among %s, or set pool=true for one model of them all", strings.Join(names[:min(len(names), 20)], ", "))
	}
	return readAll(ctx, req.Host, req.Streams)
}

// readAll fetches the streams' readings, in the unit of the first.
func readAll(ctx context.Context, host sdk.Host, streams []sdk.Stream) ([]sdk.Series, error) {
	all := make([]sdk.Series, len(streams))
	for i, stream := range streams {
		s, err := host.Readings(ctx, stream.ID)
		if err != nil {
			return nil, err
		}
		if s.Len() <= minTransitions {
			return nil, sdk.TooLittleData("a Markov model needs %d readings; %s has %d", minTransitions+1, cmp.Or(stream.Name, stream.ID), s.Len())
		}
		if s.Times, s.Values = series.Despike(s.Times, s.Values); max(slices.Max(s.Values), -slices.Min(s.Values)) > maxMagnitude {
			return nil, sdk.Invalid("%s holds values beyond ±%g: mask them first", cmp.Or(stream.Name, stream.ID), maxMagnitude)
		}
		from, fromOK := ontology.LookupUnit(stream.Unit)
		if to, toOK := ontology.LookupUnit(streams[0].Unit); fromOK && toOK && from != to {
			convert, err := ontology.Converter(stream.Unit, streams[0].Unit)
			if err != nil {
				return nil, sdk.Invalid("one model cannot hold these streams: %v", err)
			}
			s.Values = slices.Clone(s.Values)
			for j, v := range s.Values {
				s.Values[j] = convert(v)
			}
		}
		all[i] = s
	}
	return all, nil
}

// newTraining reads the parameters period and step. Without a step it takes the readings' own,
// coarsened until a period has at most maxColumns.
func newTraining(all []sdk.Series, first sdk.Stream, params sdk.Values, maxColumns int64) (*training, error) {
	t := new(training)
	var usual int64
	for _, s := range all {
		usual = max(usual, series.Step(s.Times))
	}
	var err error
	if t.period, err = choosePeriod(all, params); err != nil {
		return nil, err
	}
	if t.step = roundStep(usual); t.period/t.step > maxColumns {
		t.step = tidyStep(t.period / maxColumns)
	}
	if params["step"] != auto {
		r := params.Read()
		step := r.Duration("step")
		if r.Err() != nil {
			return nil, r.Err()
		}
		if t.step = int64(step); t.step <= 0 || usual/t.step > maxRefinement {
			return nil, sdk.Invalid("step %v is too fine for readings every %v: the least is %v", step, series.Span(usual), series.Span(max(usual/maxRefinement, 1)))
		}
	}
	if t.period != 0 && t.period/2 < t.step {
		return nil, sdk.Invalid("period %v must be at least two steps of %v", series.Span(t.period), series.Span(t.step))
	}
	transitions := 0
	for _, s := range all {
		g := regular(s, t.step)
		for i := range g.Slots {
			if g.Follows(i, 1) {
				transitions++
			}
		}
		t.streams = append(t.streams, g)
	}
	// A tenth may be lost to gaps.
	if need := max(minPeriods*columnsOf(t.period, t.step), minTransitions+1); transitions < need*9/10 {
		return nil, sdk.TooLittleData("the model needs %v of readings every %v, and has %v",
			series.Span(span(need, t.step)), series.Span(t.step), series.Span(span(transitions, t.step)))
	}
	t.domain = newDomain(all, t.streams, first)
	return t, nil
}

func span(steps int, step int64) int64 {
	return int64(min(float64(steps)*float64(step), 1<<62))
}

func choosePeriod(all []sdk.Series, params sdk.Values) (int64, error) {
	for _, period := range []int64{0, day, week, tide} {
		if strings.EqualFold(params["period"], rhythmName(period)) {
			return period, nil
		}
	}
	if params["period"] != auto {
		period := params.Read().Duration("period")
		if period <= 0 {
			return 0, sdk.Invalid("period %q is not a duration such as 24h, nor auto, daily, weekly, tidal or none", params["period"])
		}
		return int64(period), nil
	}
	longest := slices.MaxFunc(all, func(a, b sdk.Series) int { return a.Len() - b.Len() })
	p, err := newProfile(longest, commonStep(longest))
	if err != nil {
		return 0, err
	}
	return p.period().period, nil
}

// tidyStep is the first of the steps that people use which is at least step.
func tidyStep(step int64) int64 {
	for _, seconds := range []int64{1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1200, 1800, 3600, 7200, 10800, 21600, 43200, 86400} {
		if tidy := seconds * int64(time.Second); tidy >= step {
			return tidy
		}
	}
	return step
}

// roundStep takes a clock's jitter out of a step.
func roundStep(step int64) int64 {
	if tidy := tidyStep(step - step/20); tidy-step <= step/20 && tidy != step-step/20 {
		return tidy
	}
	return step
}

// length is the time that one period of output lasts. With no rhythm it is a day, or 30 steps if a day has too few.
func (t *training) length() int64 {
	switch {
	case t.period != 0:
		return t.period
	case t.step <= day/4:
		return day
	}
	return span(30, t.step)
}

// grid learns the paper's model. Without the parameter dy, the levels grow with the root of the
// readings in a column, and are no finer than the sensor resolves.
func (t *training) grid(params sdk.Values) (*grid, error) {
	low, high := extent(t.streams)
	readings := 0
	for _, s := range t.streams {
		readings += s.Len()
	}
	columns := float64(columnsOf(t.period, t.step))
	height := max(tidyHeight((high-low)/min(max(2*math.Sqrt(float64(readings)/columns), 8), 40)), t.quantum)
	if params["dy"] != auto {
		r := params.Read()
		if height = r.Float("dy", 0, math.MaxFloat64); r.Err() != nil {
			return nil, r.Err()
		}
	}
	low = min(math.Floor(low/height)*height, low)
	levels := math.Floor((high-low)/height) + 1
	if !(height > 0 && columns*levels*levels <= maxTransitionCells) {
		return nil, sdk.Invalid("dy %v and step %v make no grid of a size that fits: give a larger positive dy or step", height, series.Span(t.step))
	}
	g := newGrid(t.period, t.step, low, height, int(levels))
	g.learn(t.streams)
	return g, nil
}

// tidyHeight is the nearest of 1, 2 and 5 times a power of ten.
func tidyHeight(height float64) float64 {
	if !(height > 1e-300) {
		return 1
	}
	decade := math.Pow10(int(math.Floor(math.Log10(height))))
	for _, tidy := range []float64{1, 2, 5} {
		if height < 1.5*tidy*decade {
			return tidy * decade
		}
	}
	return 10 * decade
}
