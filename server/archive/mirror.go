package archive

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sensegraph/sensegraph/server/storage"
)

// idSets maps a key to a set of record IDs.
type idSets map[string]map[string]struct{}

func (s idSets) add(key, id string) {
	if s[key] == nil {
		s[key] = map[string]struct{}{}
	}
	s[key][id] = struct{}{}
}

func (s idSets) remove(key, id string) {
	if delete(s[key], id); len(s[key]) == 0 {
		delete(s, key)
	}
}

// members lists each station's streams and forwarders in the order that they came.
type members map[string][]member

type member struct {
	position int64
	id       string
}

func (m members) find(r *record) int {
	i, _ := slices.BinarySearchFunc(m[r.Station], r, func(m member, r *record) int {
		return cmp.Or(cmp.Compare(m.position, r.position), cmp.Compare(m.id, r.ID))
	})
	return i
}

func (m members) add(r *record) {
	m[r.Station] = slices.Insert(m[r.Station], m.find(r), member{r.position, r.ID})
}

func (m members) remove(r *record) {
	i := m.find(r)
	if m[r.Station] = slices.Delete(m[r.Station], i, i+1); len(m[r.Station]) == 0 {
		delete(m, r.Station)
	}
}

func (a *Archive) load(ctx context.Context) error {
	// Watching starts first, so that nothing falls between the scan and the first change.
	changes := &changeQueue{ids: map[string]bool{}, wake: make(chan struct{}, 1)}
	background, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var following sync.WaitGroup
	a.stopFollowing = func() { cancel(); following.Wait() }
	if err := a.engine.Watch(background, catalogTable, func(id string) { changes.add(id) }); err != nil {
		return err
	}
	var all []*record
	err := storage.ScanPrefix(ctx, a.engine, catalogTable, "", func(id string, raw []byte) error {
		r, err := decodeRecord(id, bytes.Clone(raw))
		all = append(all, r)
		return err
	})
	if err != nil {
		return err
	}
	// In this order each joins the end of its station's list.
	slices.SortFunc(all, func(a, b *record) int { return cmp.Compare(a.position, b.position) })
	a.records = make(map[string]*record, len(all))
	for _, r := range all {
		a.set(r.ID, r)
	}
	if a.engine.Shared() {
		following.Go(func() { a.followChanges(background, changes) })
	}
	return nil
}

// set changes one record of the mirror, or removes it if r is nil.
func (a *Archive) set(id string, r *record) {
	old := a.records[id]
	if a.records[id] = r; r != nil && len(r.Upstream) > 0 {
		a.linked[id] = true
	} else {
		delete(a.linked, id)
	}
	if old.isStream() && r.isStream() && old.Station == r.Station && old.Name == r.Name && old.position == r.position {
		return
	}
	if old.isStation() {
		a.sites.remove(old.site.Name, id)
	}
	if r.isStation() {
		a.sites.add(r.site.Name, id)
	}
	if old != nil && old.site == nil {
		a.byStation.remove(old)
		a.byName.remove(old.Name, id)
	}
	if r == nil {
		delete(a.records, id)
	} else if r.site == nil {
		a.byStation.add(r)
	}
	if r.isStream() {
		a.byName.add(r.Name, id)
	}
}

// install shows changed records in the mirror, all at once, and tells the listeners. The caller holds their locks.
func (a *Archive) install(changed map[string]*record) {
	streams := make([]string, 0, len(changed))
	a.mu.Lock()
	for id, r := range changed {
		old := a.records[id]
		a.set(id, r)
		switch {
		case old.isStream() || r.isStream():
			streams = append(streams, id)
		case old.isStation() && r.isStation() && !sameSite(old.site, r.site):
			for _, m := range a.byStation[id] {
				if _, told := changed[m.id]; !told && a.records[m.id].isStream() {
					streams = append(streams, m.id)
				}
			}
		}
	}
	listeners := a.listeners
	a.mu.Unlock()
	for _, id := range streams {
		for _, listener := range listeners {
			listener(id)
		}
	}
}

// Refresh reads streams or stations from the engine now, for a caller that cannot wait the moment that it takes
// another node's change to arrive.
func (a *Archive) Refresh(ctx context.Context, ids ...string) error {
	if !a.engine.Shared() {
		return nil
	}
	return a.refresh(ctx, ids)
}

func (a *Archive) refresh(ctx context.Context, ids []string) error {
	for {
		stations, err := a.refreshRecords(ctx, ids)
		if err != nil || len(stations) == 0 {
			return err
		}
		ids = append(slices.Clip(ids), stations...)
	}
}

// refreshRecords changes nothing if it returns stations: a stream must not appear before its station does.
func (a *Archive) refreshRecords(ctx context.Context, ids []string) (stations []string, err error) {
	unlock, err := a.recordLocks.lock(ctx, ids)
	if err != nil {
		return nil, err
	}
	defer unlock()
	fetched := make([]*record, len(ids))
	var g errgroup.Group
	g.SetLimit(16)
	for i, id := range ids {
		g.Go(func() (err error) {
			fetched[i], err = getRecord(ctx, a.engine, id)
			return err
		})
	}
	if err := g.Wait(); err != nil {
		return nil, err
	}
	changed := map[string]*record{}
	for i, id := range ids {
		changed[id] = fetched[i]
	}
	for _, r := range fetched {
		if r.isStream() {
			if _, asked := changed[r.Station]; !asked && a.record(r.Station) == nil {
				changed[r.Station], stations = nil, append(stations, r.Station)
			}
		}
	}
	if len(stations) == 0 {
		maps.DeleteFunc(changed, func(id string, r *record) bool { return bytes.Equal(r.stored(), a.record(id).stored()) })
		a.install(changed)
	}
	return stations, nil
}

// getRecord returns nil for a record that is not there.
func getRecord(ctx context.Context, from storage.Reader, id string) (*record, error) {
	raw, err := from.Get(ctx, catalogTable, id)
	if errors.Is(err, storage.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return decodeRecord(id, raw)
}

// refreshAll refreshes every record in which the mirror and the engine differ.
func (a *Archive) refreshAll(ctx context.Context) error {
	a.mu.RLock()
	stale := maps.Clone(a.records)
	a.mu.RUnlock()
	err := storage.ScanPrefix(ctx, a.engine, catalogTable, "", func(id string, raw []byte) error {
		if bytes.Equal(stale[id].stored(), raw) {
			delete(stale, id)
		} else {
			stale[id] = nil
		}
		return nil
	})
	if err != nil {
		return err
	}
	return a.refresh(ctx, slices.Collect(maps.Keys(stale)))
}

// changeQueue holds the IDs that other nodes changed, each once however often it changed. "" stands for all.
type changeQueue struct {
	mu   sync.Mutex
	ids  map[string]bool
	wake chan struct{}
}

func (q *changeQueue) add(ids ...string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, id := range ids {
		q.ids[id] = true
	}
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

func (q *changeQueue) take() []string {
	q.mu.Lock()
	defer q.mu.Unlock()
	ids := slices.Collect(maps.Keys(q.ids))
	clear(q.ids)
	return ids
}

func (a *Archive) followChanges(ctx context.Context, changes *changeQueue) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-changes.wake:
		}
		ids := changes.take()
		var err error
		if slices.Contains(ids, "") {
			err = a.refreshAll(ctx)
		} else {
			err = a.refresh(ctx, ids)
		}
		if errors.Is(err, storage.ErrClosed) {
			return
		}
		if err != nil && ctx.Err() == nil {
			slog.Warn("cannot read other nodes' streams; trying again", "error", err)
			time.AfterFunc(time.Second, func() { changes.add(ids...) })
		}
	}
}
