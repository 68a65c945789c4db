package sampling

import (
	"cmp"
	"context"
	_ "embed" // for the firmware
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/series"
)

// onlyStream returns the readings of the one stream that an action takes.
func onlyStream(ctx context.Context, req *sdk.ActionRequest) (sdk.Series, error) {
	if len(req.Streams) != 1 {
		var names []string
		for _, stream := range req.Streams[:min(len(req.Streams), 10)] {
			names = append(names, cmp.Or(stream.Name, stream.ID))
		}
		return sdk.Series{}, sdk.Invalid("this takes one stream or column, not %d: choose among %s", len(req.Streams), strings.Join(names, ", "))
	}
	s, err := req.Host.Readings(ctx, req.Streams[0].ID)
	if err != nil {
		return s, err
	}
	return atFullRate(ctx, req.Host, req.Streams[0].ID, s)
}

func report(v any) (*sdk.ActionResult, error) {
	data, err := json.Marshal(v)
	return &sdk.ActionResult{Report: data}, err
}

// trial is a stream cut into readings to learn from and readings to test on.
type trial struct {
	train, test sdk.Series
	cut         int64
}

// newTrial cuts at the parameter train-until, or else before the last quarter.
func newTrial(ctx context.Context, req *sdk.ActionRequest) (trial, error) {
	s, err := onlyStream(ctx, req)
	if err != nil {
		return trial{}, err
	}
	at := s.Len() * 3 / 4
	if r := req.Params.Read(); req.Params["train-until"] != "" {
		if at, _ = slices.BinarySearch(s.Times, r.Time("train-until")); r.Err() != nil {
			return trial{}, r.Err()
		}
	}
	if s.Len() == 0 {
		return trial{}, sdk.TooLittleData("a sampling policy needs %d readings; there are none", minReadings)
	}
	if at == s.Len() {
		return trial{}, sdk.Invalid("nothing is left to test on: the readings end at %s", time.Unix(0, s.Times[at-1]).UTC().Format(time.RFC3339))
	}
	return trial{slice(s, 0, at), slice(s, at, s.Len()), s.Times[at]}, nil
}

// Replayed is the report of the replay action.
type Replayed struct {
	Backtest
	// Policy is nil unless it is the default.
	Policy *Policy `json:"policy,omitempty"`
}

func runReplay(ctx context.Context, req *sdk.ActionRequest) (*sdk.ActionResult, error) {
	r := req.Params.Read()
	name, slow, search := r.OneOf("policy", "default", "paper", "uniform"), int64(r.Int("slow", 1, 10_000)), r.Bool("search")
	limit, err := errorLimit(req.Settings)
	if err = cmp.Or(r.Err(), err); err != nil {
		return nil, err
	}
	t, err := newTrial(ctx, req)
	if err != nil {
		return nil, err
	}
	if _, err := history(t.train, minDays, minReadings); err != nil {
		return nil, err
	}
	var out Replayed
	step := series.Step(t.train.Times)
	next := func(int64, float64) int64 { return slow * step }
	switch name {
	case "paper":
		means := windowMeans(t.train)
		f, err := newForecaster(ctx, means, search)
		if err != nil {
			return nil, err
		}
		next = paperSampler(f, means.Values, step, slow)
	case "default":
		p, err := tune(ctx, t.train, limit)
		if err != nil {
			return nil, err
		}
		alarms, err := upstreamAlarms(ctx, req, t.cut, limit)
		if err != nil {
			return nil, err
		}
		step, next, out.Policy = nanoseconds(p.StepSeconds), p.sampler(alarms), &p
	}
	taken := replay(t.test, step, next, nil)
	out.Backtest = judge(t.test, findPeaks(t.test, floodQuantile, peakWindow), taken).rounded()
	result, err := report(out)
	for _, i := range taken {
		result.Series.Times, result.Series.Values = append(result.Series.Times, t.test.Times[i]), append(result.Series.Values, t.test.Values[i])
	}
	return result, err
}

// upstreamAlarms replays the linked gauges under their own policies, and lists when they would have seen a rise.
func upstreamAlarms(ctx context.Context, req *sdk.ActionRequest, cut int64, limit float64) (alarms []int64, err error) {
	for _, id := range req.Streams[0].Upstream {
		s, err := req.Host.Readings(ctx, id)
		if err != nil && !errors.Is(err, sdk.ErrNotFound) {
			return nil, err
		}
		at, _ := slices.BinarySearch(s.Times, cut)
		p, err := tune(ctx, slice(s, 0, at), limit)
		if errors.Is(err, sdk.ErrTooLittleData) {
			continue // It would have woken nobody.
		} else if err != nil {
			return nil, err
		}
		var now state
		replay(slice(s, at, s.Len()), nanoseconds(p.StepSeconds), func(t int64, v float64) int64 {
			sleep := p.next(&now, t, v)
			if now.Rising {
				alarms = append(alarms, t)
			}
			return nanoseconds(sleep)
		}, nil)
	}
	slices.Sort(alarms)
	return alarms, nil
}

func runForecast(ctx context.Context, req *sdk.ActionRequest) (*sdk.ActionResult, error) {
	r := req.Params.Read()
	search := r.Bool("search")
	t, err := newTrial(ctx, req)
	if err = cmp.Or(r.Err(), err); err != nil {
		return nil, err
	}
	f, err := newForecaster(ctx, windowMeans(t.train), search)
	if err != nil {
		return nil, err
	}
	result, err := f.test(windowMeans(t.test))
	if err != nil {
		return nil, err
	}
	return report(result)
}

func adviceFor(ctx context.Context, req *sdk.ActionRequest) (Advice, error) {
	s, err := onlyStream(ctx, req)
	if err != nil {
		return Advice{}, err
	}
	limit, err := errorLimit(req.Settings)
	if err != nil {
		return Advice{}, err
	}
	return advise(ctx, s, limit)
}

func runAdvise(ctx context.Context, req *sdk.ActionRequest) (*sdk.ActionResult, error) {
	advice, err := adviceFor(ctx, req)
	if err != nil {
		return nil, err
	}
	return report(advice)
}

//go:embed firmware.h.tmpl
var firmware string

// Export is the report of the export action.
type Export struct {
	Advice
	// Header is C99 source with the policy's numbers and the function that uses them.
	Header string `json:"header"`
}

func runExport(ctx context.Context, req *sdk.ActionRequest) (*sdk.ActionResult, error) {
	advice, err := adviceFor(ctx, req)
	if err != nil {
		return nil, err
	}
	return report(Export{advice, advice.header()})
}

func (a Advice) header() string {
	number := func(v float64) string {
		if text := strconv.FormatFloat(v, 'g', -1, 64); strings.ContainsAny(text, ".e") {
			return text
		}
		return strconv.FormatFloat(v, 'f', 1, 64)
	}
	p := a.Policy
	return strings.NewReplacer("{advice}", a.Advice, "{step}", number(p.StepSeconds), "{max}", number(p.MaxSleepSeconds),
		"{base}", number(p.Base), "{scale}", number(p.Scale), "{noise}", number(p.Noise), "{gain}", number(p.Gain),
		"{daily}", number(p.Daily), "{risky}", number(p.RiskySecond)).Replace(firmware)
}
