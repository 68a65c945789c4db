package app

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sensegraph/sensegraph/server/archive"
	"github.com/sensegraph/sensegraph/server/enrich"
	"github.com/sensegraph/sensegraph/server/fault"
)

// Limits on what people say of one stream.
const (
	MaxTags       = 100
	MaxTagLength  = 200
	MaxMasks      = 10_000
	MaxReasonSize = 1000
)

// edit changes streams' notes, and returns the streams once the graph shows the change.
func (a *App) edit(ctx context.Context, ids []string, change func(id string, notes *archive.Notes) error) ([]Stream, error) {
	e, err := a.Enricher()
	if err != nil {
		return nil, err
	}
	// Edits at the same time share their syncs.
	var group errgroup.Group
	group.SetLimit(32)
	for _, id := range ids {
		group.Go(func() error {
			_, err := a.Archive.Edit(ctx, id, func(notes *archive.Notes) error { return change(id, notes) })
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return a.views(ids), e.Publish(ctx, ids...)
}

func (a *App) editOne(ctx context.Context, ref string, change func(*archive.Notes) error) (Stream, error) {
	st, err := a.Resolve(ref)
	if err != nil {
		return Stream{}, err
	}
	views, err := a.edit(ctx, []string{st.ID}, func(_ string, notes *archive.Notes) error { return change(notes) })
	if len(views) == 0 {
		return a.View(st), err
	}
	return views[0], err
}

// amended is list without remove and with add, where letter case makes no difference.
func amended(list, add, remove []string) []string {
	list = slices.DeleteFunc(slices.Clone(list), func(item string) bool { return hasTag(remove, item) })
	for _, item := range add {
		if !hasTag(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// Tag adds tags to streams and removes others.
func (a *App) Tag(ctx context.Context, refs, add, remove []string) ([]Stream, error) {
	ids, err := a.resolveAll(refs)
	if err != nil {
		return nil, err
	}
	add = slices.Clone(add)
	for i := range add {
		if add[i] = strings.TrimSpace(add[i]); add[i] == "" || len(add[i]) > MaxTagLength {
			return nil, fault.Invalid.Errorf("a tag must be 1 to %d bytes long", MaxTagLength)
		}
	}
	return a.edit(ctx, ids, func(id string, notes *archive.Notes) error {
		if notes.Tags = amended(notes.Tags, add[:min(len(add), MaxTags+1)], remove); len(notes.Tags) > MaxTags {
			return fault.Invalid.Errorf("stream %s would have over %d tags", id, MaxTags)
		}
		return nil
	})
}

// Link adds and removes the gauges that lie upstream of streams.
func (a *App) Link(ctx context.Context, refs, add, remove []string) (_ []Stream, err error) {
	for _, list := range []*[]string{&refs, &add, &remove} {
		if *list, err = a.resolveAll(*list); err != nil {
			return nil, err
		}
	}
	for _, id := range refs {
		if a.flowsFrom(add, id, map[string]bool{}) {
			return nil, fault.Invalid.Errorf("stream %s would be upstream of itself", id)
		}
	}
	return a.edit(ctx, refs, func(_ string, notes *archive.Notes) error {
		notes.Upstream = amended(notes.Upstream, add, remove)
		return nil
	})
}

// flowsFrom reports whether source is one of ids, or upstream of one.
func (a *App) flowsFrom(ids []string, source string, seen map[string]bool) bool {
	return slices.ContainsFunc(ids, func(id string) bool {
		st, ok := a.Archive.Stream(id)
		visit := ok && !seen[id]
		seen[id] = true
		return id == source || visit && a.flowsFrom(st.Upstream, source, seen)
	})
}

// MaskRequest asks for a period to be hidden.
type MaskRequest struct {
	From   string `json:"from,omitempty" form:"from" doc:"First time to hide (default the first reading)"`
	To     string `json:"to,omitempty" form:"to" doc:"Last time to hide; a date means to the end of that day (default the last reading)"`
	Reason string `json:"reason" form:"reason" doc:"Why the readings are bad"`
}

// Mask leaves a period of a stream out of counts and analysis. The new mask is the last of the stream's.
func (a *App) Mask(ctx context.Context, ref string, req MaskRequest) (Stream, error) {
	from, to, err := ParseSpan(req.From, req.To)
	if err != nil {
		return Stream{}, err
	}
	switch {
	case req.From == "" && req.To == "":
		return Stream{}, fault.Invalid.Errorf("a mask needs a from time, a to time or both")
	case strings.TrimSpace(req.Reason) == "" || len(req.Reason) > MaxReasonSize:
		return Stream{}, fault.Invalid.Errorf("a mask needs a reason, of at most %d bytes", MaxReasonSize)
	}
	st, err := a.Resolve(ref)
	if err != nil {
		return Stream{}, err
	}
	// An open end would go on hiding readings that have not arrived yet.
	if req.From == "" {
		from = st.First.Time
	}
	if req.To == "" {
		to = st.Last.Time
	}
	if from > to || st.Points == 0 && (req.From == "" || req.To == "") {
		return Stream{}, fault.Invalid.Errorf("%s has no readings there to hide: give both ends to mask readings that are still to come", ref)
	}
	mask := archive.Mask{ID: strings.ToLower(rand.Text()[:8]), From: from, To: to, Reason: req.Reason, Created: time.Now().UTC().Truncate(time.Second)}
	return a.editOne(ctx, st.ID, func(notes *archive.Notes) error {
		if len(notes.Masks) >= MaxMasks {
			return fault.Invalid.Errorf("the stream has %d masks, which is the limit", MaxMasks)
		}
		notes.Masks = append(slices.Clip(notes.Masks), mask)
		return nil
	})
}

// Unmask brings back the readings that a mask hid.
func (a *App) Unmask(ctx context.Context, ref, maskID string) (Stream, error) {
	return a.editOne(ctx, ref, func(notes *archive.Notes) error {
		kept := slices.DeleteFunc(slices.Clone(notes.Masks), func(m archive.Mask) bool { return m.ID == maskID })
		if len(kept) == len(notes.Masks) {
			return fault.NotFound.Errorf("%s has no mask %q: `sensegraph streams show` lists them", ref, maskID)
		}
		notes.Masks = kept
		return nil
	})
}

// Merge moves one stream's readings into another, and removes the first.
func (a *App) Merge(ctx context.Context, intoRef, fromRef string, onConflict archive.OnConflict) (*archive.Report, error) {
	into, err := a.Resolve(intoRef)
	if err != nil {
		return nil, err
	}
	from, err := a.Resolve(fromRef)
	if err != nil {
		return nil, err
	}
	report, err := a.Archive.Merge(ctx, into.ID, from.ID, onConflict)
	if err != nil {
		return nil, err
	}
	return report, a.forget(ctx, []string{from.ID})
}

// MergeStations moves all the streams of one station into another, joining those with the same name.
func (a *App) MergeStations(ctx context.Context, intoRef, fromRef string, onConflict archive.OnConflict) (*archive.Report, error) {
	into, err := a.ResolveStation(intoRef)
	if err != nil {
		return nil, err
	}
	from, err := a.ResolveStation(fromRef)
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, st := range a.Archive.StreamsOf(from.ID) {
		ids = append(ids, st.ID)
	}
	report, err := a.Archive.MergeStations(ctx, into.ID, from.ID, onConflict)
	if err != nil {
		return nil, err
	}
	return report, a.forget(ctx, ids)
}

// Delete removes streams with their readings and triples, and returns their IDs.
func (a *App) Delete(ctx context.Context, refs []string) ([]string, error) {
	ids, err := a.resolveAll(refs)
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	if err := a.Archive.Delete(ctx, ids...); err != nil {
		return nil, err
	}
	if err := a.forgetDevices(ctx, ids); err != nil {
		return nil, err
	}
	return ids, a.forget(ctx, ids)
}

// forget waits until the graph holds nothing of streams that are gone.
func (a *App) forget(ctx context.Context, ids []string) error {
	e, err := a.Enricher()
	if err != nil {
		return err
	}
	_, err = e.Settle(ctx, enrich.Goal{Streams: ids})
	return err
}
