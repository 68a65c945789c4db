package app

import (
	"bytes"
	"context"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sensegraph/sensegraph/plugins/sampling"
	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/server/analyzers"
	"github.com/sensegraph/sensegraph/server/archive"
	"github.com/sensegraph/sensegraph/server/fault"
	"github.com/sensegraph/sensegraph/server/input"
)

// Sample is a reading from a device that asks when to take the next.
type Sample struct {
	Value *float64 `json:"value"`
	// Time is when it was taken. Empty means now.
	Time string `json:"time,omitempty"`
	// Step is a new device's full rate, such as 5m.
	Step string `json:"step,omitempty"`
}

// maxClockLead bounds how far ahead a sample may be timed. Until the clock caught up, later samples would count as late.
const maxClockLead = time.Hour

// check returns the sample's time.
func (s Sample) check() (int64, error) {
	if s.Value == nil || !(math.Abs(*s.Value) <= sampling.MaxValue) {
		return 0, fault.Invalid.Errorf(`a sample needs a number within ±%g, as in {"value": 1.42}`, sampling.MaxValue)
	}
	step := sdk.Values{"step": s.Step}.Read()
	if step.Duration("step"); step.Err() != nil {
		return 0, fault.Invalid.Wrap(step.Err())
	}
	if s.Time == "" {
		return time.Now().Truncate(time.Millisecond).UnixNano(), nil
	}
	t, _, err := parseTime(s.Time)
	if err == nil && t > time.Now().Add(maxClockLead).UnixNano() {
		err = fault.Invalid.Errorf("the sample's time, %s, is in the future: set the device's clock or leave the time out", s.Time)
	}
	return t, err
}

// NextSample stores a device's reading and says when to take the next. A new STATION/COLUMN makes a stream.
// If the reading shows a rise, the gauges downstream are woken.
func (a *App) NextSample(ctx context.Context, ref string, s Sample) (*sampling.Schedule, error) {
	t, err := s.check()
	if err != nil {
		return nil, err
	}
	id, err := a.storeSample(ctx, ref, t, *s.Value)
	if err != nil {
		return nil, err
	}
	call := Call{Action: "next", Streams: []string{id}, Params: sdk.Values{
		"time": instant(t).Format(time.RFC3339Nano), "value": strconv.FormatFloat(*s.Value, 'g', -1, 64), "step": s.Step,
	}}
	for _, st := range a.Archive.Streams() {
		if slices.Contains(st.Upstream, id) {
			call.Streams = append(call.Streams, st.ID)
		}
	}
	schedule, err := a.schedule(ctx, call)
	if err != nil {
		return nil, err
	}
	for _, woken := range schedule.Wake {
		a.tellDevice(woken)
	}
	return schedule, nil
}

// Schedule says when a stream's device is to sample next.
func (a *App) Schedule(ctx context.Context, ref string) (*sampling.Schedule, error) {
	return a.schedule(ctx, Call{Action: "schedule", Streams: []string{ref}})
}

func (a *App) schedule(ctx context.Context, call Call) (*sampling.Schedule, error) {
	call.Analyzer = sampling.Name
	result, err := a.Act(ctx, call)
	if err != nil {
		return nil, err
	}
	schedule := new(sampling.Schedule)
	return schedule, json.Unmarshal(result.Report, schedule)
}

// storeSample returns the ID of the stream that took the reading.
func (a *App) storeSample(ctx context.Context, ref string, t int64, value float64) (string, error) {
	source, column := archive.Source{Live: true}, input.Column{}
	st, err := a.Resolve(ref)
	switch cut := strings.LastIndex(ref, "/"); {
	case err == nil:
		source.StationID, column.Name, column.Unit = st.Station, st.Name, st.Unit
	case fault.KindOf(err) != fault.NotFound || cut < 1 || cut == len(ref)-1:
		return "", err
	default:
		source.Station, column.Name = ref[:cut], ref[cut+1:]
		if station, err := a.ResolveStation(source.Station); err == nil {
			source.StationID = station.ID
		}
	}
	stored, err := a.Store(ctx, source, func(sink input.Sink) (*input.Summary, error) {
		summary := &input.Summary{Format: input.JSON, Stations: []input.Station{{}}, Columns: []input.Column{column}}
		return summary, sink.Append(0, []int64{t}, []float64{value}, []int64{1})
	})
	if err != nil {
		return "", err
	}
	return stored.Streams[0].ID, nil
}

// forgetDevices drops the state of deleted streams' devices, which a new stream of the same name must not inherit.
func (a *App) forgetDevices(ctx context.Context, ids []string) error {
	keys, err := a.Services.Blobs.List(ctx, analyzers.BlobKey(sampling.Name, sampling.DeviceKey("")))
	for _, id := range ids {
		if key := analyzers.BlobKey(sampling.Name, sampling.DeviceKey(id)); err == nil && slices.Contains(keys, key) {
			err = a.Services.Blobs.Delete(ctx, key)
		}
	}
	return err
}

// tellDevice publishes a schedule that its device did not ask for, if there is a broker.
func (a *App) tellDevice(schedule sampling.Schedule) {
	subscriber := a.subscriber.Load()
	st, ok := a.Archive.Stream(schedule.Stream)
	if subscriber == nil || !ok {
		return
	}
	name := st.ID
	if station, ok := a.Archive.Station(st.Station); ok && !strings.ContainsAny(station.Name+st.Name, "+#") {
		name = station.Name + "/" + st.Name
	}
	payload, _ := json.Marshal(schedule) // plain fields cannot fail
	subscriber.Tell(sampling.Name, name, payload)
}

// answerDevice is NextSample over MQTT. The payload is a Sample, a bare number, or empty to repeat the schedule.
func (a *App) answerDevice(ctx context.Context, ref string, payload []byte) []byte {
	var (
		s      Sample
		answer any
		err    error
	)
	payload = bytes.TrimSpace(payload)
	var into any = &s.Value
	if bytes.HasPrefix(payload, []byte("{")) {
		into = &s
	}
	decoder := json.NewDecoder(bytes.NewReader(payload))
	decoder.DisallowUnknownFields()
	if len(payload) == 0 {
		answer, err = a.Schedule(ctx, ref)
	} else if err = decoder.Decode(into); err == nil && decoder.InputOffset() < int64(len(payload)) {
		err = fault.Invalid.Errorf("%.40q is neither one number nor one JSON object", payload)
	} else if err == nil {
		answer, err = a.NextSample(ctx, ref, s)
	}
	if err != nil {
		answer = map[string]string{"error": err.Error()}
	}
	reply, _ := json.Marshal(answer) // plain fields cannot fail
	return reply
}
