package sampling

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/series"
)

// device is what is kept for a stream whose sensor asks when to sample.
type device struct {
	Advice Advice `json:"advice"`
	// Limit is the setting that the advice was made for, and Advised the time of the sample at which it was made.
	Limit   float64 `json:"limit"`
	Advised int64   `json:"advised"`
	// SlowedAt, if set, is when the device was first told to slow down. Later readings are too sparse to tune on.
	SlowedAt *int64 `json:"slowed_at,omitempty"`
	State    state  `json:"state"`
	// Due is when the next sample is wanted.
	Due int64 `json:"due"`
}

// DeviceKey is the blob that holds the state of a stream's device.
func DeviceKey(streamID string) string { return "device/" + streamID }

// loadDevice returns nil for a stream whose device has never asked.
func loadDevice(ctx context.Context, host sdk.Host, id string) (*device, error) {
	data, err := host.Blob(ctx, DeviceKey(id))
	if errors.Is(err, sdk.ErrNotFound) {
		return nil, nil
	}
	d := new(device)
	if err == nil {
		err = json.Unmarshal(data, d)
	}
	return d, err
}

func (d *device) save(ctx context.Context, host sdk.Host, id string) error {
	data, err := json.Marshal(d)
	if err != nil {
		return err
	}
	return host.PutBlob(ctx, DeviceKey(id), data)
}

// atFullRate drops the readings that a device took under a policy. Tuning on them would slow it again and again.
func atFullRate(ctx context.Context, host sdk.Host, id string, s sdk.Series) (sdk.Series, error) {
	d, err := loadDevice(ctx, host, id)
	if d == nil || d.SlowedAt == nil {
		return s, err
	}
	to, _ := slices.BinarySearch(s.Times, *d.SlowedAt+1)
	return slice(s, 0, to), err
}

// Schedule is the answer to a device.
type Schedule struct {
	Stream string `json:"stream"`
	// Next is when to sample, which is SleepSeconds after the latest sample.
	Next         time.Time `json:"next"`
	SleepSeconds float64   `json:"sleep_seconds"`
	// Slow is false while the stream is to stay at full rate. Advice says why.
	Slow   bool   `json:"slow"`
	Advice string `json:"advice"`
	// Wake holds the new schedules of the gauges downstream that should sample now.
	Wake []Schedule `json:"wake,omitempty"`
}

func (d *device) schedule(id string) Schedule {
	sleep := time.Duration(d.Due - d.State.Time)
	return Schedule{Stream: id, Next: time.Unix(0, d.Due).UTC(), SleepSeconds: sleep.Seconds(), Slow: d.Advice.Slow, Advice: d.Advice.Advice}
}

// devices serialises the changes to each device's state.
type devices struct{ locks sync.Map }

func (ds *devices) lock(id string) (unlock func()) {
	held, _ := ds.locks.LoadOrStore(id, new(sync.Mutex))
	mu := held.(*sync.Mutex)
	mu.Lock()
	return mu.Unlock
}

// next takes a sample of the first stream. The other streams are those downstream of it.
func (ds *devices) next(ctx context.Context, req *sdk.ActionRequest) (*sdk.ActionResult, error) {
	r := req.Params.Read()
	t, v, step := r.Time("time"), r.Float("value", -MaxValue, MaxValue), r.Duration("step")
	if r.Err() != nil {
		return nil, r.Err()
	}
	d, err := ds.sample(ctx, req.Env, req.Streams[0].ID, t, v, step)
	if err != nil {
		return nil, err
	}
	answer := d.schedule(req.Streams[0].ID)
	if d.State.Rising {
		for _, stream := range req.Streams[1:] {
			woken, err := ds.wake(ctx, req.Host, stream.ID, d.State.Time)
			if err != nil {
				return nil, err
			}
			answer.Wake = append(answer.Wake, woken...)
		}
	}
	return report(answer)
}

func (ds *devices) sample(ctx context.Context, env sdk.Env, id string, t int64, v float64, step time.Duration) (*device, error) {
	limit, err := errorLimit(env.Settings)
	if err != nil {
		return nil, err
	}
	defer ds.lock(id)()
	d, err := loadDevice(ctx, env.Host, id)
	if err != nil {
		return nil, err
	}
	if d != nil && t <= d.State.Time {
		return d, nil // A repeated or late sample changes nothing.
	}
	if d == nil {
		d = new(device)
	}
	// A device at full rate is looked at again daily, and at each sample until it has shown its own step.
	if d.Limit != limit || !d.Advice.Slow && (t-d.Advised >= day || d.Advice.Readings == 0) {
		if err := d.advise(ctx, env.Host, id, limit, step); err != nil {
			return nil, err
		}
		d.Limit, d.Advised = limit, t
	}
	if d.Advice.Slow && d.SlowedAt == nil {
		d.SlowedAt = &t
	}
	d.Due = t + nanoseconds(d.Advice.Policy.next(&d.State, t, v))
	// Without a tuned scale, any change would pass for a flood.
	d.State.Rising = d.State.Rising && d.Advice.Peaks > 0
	return d, d.save(ctx, env.Host, id)
}

// advise tunes the device. Until it has a history, it keeps the step given.
func (d *device) advise(ctx context.Context, host sdk.Host, id string, limit float64, step time.Duration) error {
	s, err := host.Readings(ctx, id)
	if err == nil {
		s, err = atFullRate(ctx, host, id, s)
	}
	if err != nil {
		return err
	}
	if d.Advice, err = advise(ctx, s, limit); errors.Is(err, sdk.ErrTooLittleData) {
		d.Advice = Advice{Advice: fmt.Sprint("stay at full rate: ", err)}
		if s.Len() >= 10 {
			step, d.Advice.Readings = time.Duration(min(series.Step(s.Times), day)), s.Len()
		}
		d.Advice.Policy, err = Policy{StepSeconds: step.Seconds(), MaxSleepSeconds: step.Seconds(), Scale: 1, Gain: 1}, nil
	}
	d.State.Base = d.Advice.Policy.Base
	return err
}

// wake puts a device on watch. It returns the new schedule if the device should sample at once.
func (ds *devices) wake(ctx context.Context, host sdk.Host, id string, t int64) ([]Schedule, error) {
	defer ds.lock(id)()
	d, err := loadDevice(ctx, host, id)
	if d == nil || err != nil {
		return nil, err
	}
	var woken []Schedule
	if d.State.watch(t) && d.State.Time < t && t < d.Due {
		d.Due = t
		woken = append(woken, d.schedule(id))
	}
	return woken, d.save(ctx, host, id)
}

// runSchedule repeats the last answer, or the wake-up since.
func runSchedule(ctx context.Context, req *sdk.ActionRequest) (*sdk.ActionResult, error) {
	d, err := loadDevice(ctx, req.Host, req.Streams[0].ID)
	if err != nil {
		return nil, err
	}
	if d == nil {
		return nil, fmt.Errorf("%w: the stream's device has not asked when to sample", sdk.ErrNotFound)
	}
	return report(d.schedule(req.Streams[0].ID))
}
