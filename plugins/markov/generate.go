package markov

import (
	"context"
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/series"
)

// maxGenerated bounds one answer, which is held in memory at 16 bytes a reading.
const maxGenerated = 50_000_000

// generator makes values at consecutive slots.
type generator interface {
	// restart makes what follows independent of what went before.
	restart(slot int64)
	fill(slot int64, out []float64)
}

// walker is the paper's generator.
type walker struct {
	*grid
	domain *domain
	random *rand.Rand
	level  int
}

func (w *walker) restart(int64) { w.level = -1 }

func (w *walker) fill(slot int64, out []float64) {
	w.level = w.walk(w.random, slot, w.level, out)
	for i, v := range out {
		out[i] = w.domain.fit(v)
	}
}

// order is what a caller asks to have generated.
type order struct {
	periods     int
	independent bool
	seed        int
	paper       bool
}

// Generated is the report of the generate action.
type Generated struct {
	Rhythm        string  `json:"rhythm"`
	PeriodSeconds float64 `json:"period_seconds"`
	StepSeconds   float64 `json:"step_seconds"`
	Readings      int     `json:"readings"`
}

func generate(ctx context.Context, req *sdk.ActionRequest) (*sdk.ActionResult, error) {
	r := req.Params.Read()
	o := order{r.Int("periods", 1, maxGenerated), r.Bool("independent"), r.Int("seed", math.MinInt, math.MaxInt), isPaper(r)}
	if r.Err() != nil {
		return nil, r.Err()
	}
	all, err := readPool(ctx, req)
	if err != nil {
		return nil, err
	}
	t, err := newTraining(all, req.Streams[0], req.Params, math.MaxInt64)
	if err != nil {
		return nil, err
	}
	total, isTotal := t.takeIncrements()
	made, err := t.generate(ctx, o, req.Params)
	if err != nil {
		return nil, err
	}
	if isTotal {
		for i, added := range made.Values {
			total = t.round(total + added)
			made.Values[i] = total
		}
	}
	report, err := json.Marshal(Generated{rhythmName(t.period), seconds(t.length()), seconds(t.step), made.Len()})
	return &sdk.ActionResult{Series: made, Report: report}, err
}

// takeIncrements has the model learn what each step adds if the streams are running totals, so that
// generated totals go on rising. It returns the last total.
func (t *training) takeIncrements() (last float64, ok bool) {
	if slices.ContainsFunc(t.streams, func(g series.Grid) bool { return !runningTotal(g.Values) }) {
		return 0, false
	}
	var added []series.Grid
	for _, g := range t.streams {
		out := series.Grid{Step: g.Step}
		for i, v := range g.Values {
			if g.Follows(i, 1) && v >= g.Values[i-1] {
				out.Slots, out.Values = append(out.Slots, g.Slots[i]), append(out.Values, t.round(v-g.Values[i-1]))
			}
		}
		if out.Len() <= g.Len()*3/4 {
			return 0, false
		}
		added, last = append(added, out), g.Values[g.Len()-1]
	}
	t.streams, t.turn, t.ceiling = added, 0, false
	t.low, t.high = extent(added)
	t.floor = t.low == 0
	return last, true
}

// generate makes whole periods, from the first period's start after the last reading.
func (t *training) generate(ctx context.Context, o order, params sdk.Values) (sdk.Series, error) {
	end := int64(math.MinInt64)
	for _, g := range t.streams {
		end = max(end, g.Slots[g.Len()-1]*t.step)
	}
	length := t.length()
	start := origin + (series.FloorDiv(end-origin, length)+1)*length
	perPeriod := float64(length) / float64(t.step)
	if count := perPeriod * float64(o.periods); count > maxGenerated {
		return sdk.Series{}, sdk.Invalid("%d periods make %.0f readings; the most at once is %d", o.periods, count, maxGenerated)
	}
	if float64(end)+(float64(o.periods)+1)*float64(length) >= math.MaxInt64 {
		return sdk.Series{}, sdk.Invalid("%d periods of %v run past the year 2262, the last that a time can hold", o.periods, series.Span(length))
	}
	// Whole seconds read better than the nanosecond at which a tide begins.
	if t.step%int64(time.Second) == 0 {
		start -= start % int64(time.Second)
	}
	random := rand.New(rand.NewPCG(uint64(o.seed), 0))
	var source generator
	if o.paper {
		g, err := t.grid(params)
		if err != nil {
			return sdk.Series{}, err
		}
		source = &walker{grid: g, domain: &t.domain, random: random}
	} else {
		source = newSplicer(t, random)
	}
	boundary := func(period int) int { return int(math.Ceil(float64(period)*perPeriod - 1e-9)) }
	made := sdk.Series{Times: make([]int64, boundary(o.periods)), Values: make([]float64, boundary(o.periods))}
	for i := range made.Times {
		made.Times[i] = start + int64(i)*t.step
	}
	for period := range o.periods {
		if period%64 == 0 && ctx.Err() != nil {
			return sdk.Series{}, ctx.Err()
		}
		from := boundary(period)
		slot := series.FloorDiv(start+t.step/2, t.step) + int64(from)
		if period == 0 || o.independent {
			source.restart(slot)
		}
		source.fill(slot, made.Values[from:boundary(period+1)])
	}
	return made, nil
}

func seconds(ns int64) float64 { return time.Duration(ns).Seconds() }
