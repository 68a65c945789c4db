package archive

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/sensegraph/sensegraph/server/fault"
	"github.com/sensegraph/sensegraph/server/storage"
)

// The archive's tables. docs/storage.md gives their layout.
const (
	catalogTable  = storage.CatalogTable
	indexTable    = storage.IndexTable
	chunkTable    = storage.ChunkTable
	pendingTable  = storage.Table("pending")
	anchorTable   = storage.Table("anchors")
	anchoredTable = storage.AnchoredTable
)

// Options configure an Archive.
type Options struct {
	// TempDir is where a large Staging spills. Empty means the system's temporary directory.
	TempDir string
}

// Archive keeps readings in a storage engine, and mirrors their descriptions in memory. It is safe for concurrent
// use, also beside other nodes' archives on a shared engine. Errors that are the caller's carry a fault.Kind.
type Archive struct {
	engine storage.Engine
	opt    Options
	// stageLimit is the most readings that a Staging holds in memory, and batchLimit the most bytes of chunks
	// that wait for one commit.
	stageLimit, batchLimit int

	recordLocks keyLocks // by record ID: held from planning a change until the mirror shows it
	matchLocks  keyLocks // by column name: held while a file of no known station looks for one

	mu        sync.RWMutex
	records   map[string]*record
	byStation members
	byName    idSets          // streams only
	sites     idSets          // stations by name
	linked    map[string]bool // the streams that have an upstream gauge
	listeners []func(string)

	stopFollowing func()
}

// Open loads the catalog of engine. On a shared engine it follows other nodes' changes until Close.
func Open(ctx context.Context, engine storage.Engine, opt Options) (*Archive, error) {
	a := &Archive{
		engine: engine, opt: opt, stageLimit: 1 << 20, batchLimit: 4 << 20,
		records: map[string]*record{}, byStation: members{}, byName: idSets{}, sites: idSets{}, linked: map[string]bool{}, stopFollowing: func() {},
	}
	if err := a.load(ctx); err != nil {
		a.Close()
		return nil, fmt.Errorf("open the archive: %w", err)
	}
	a.sweep(ctx, !engine.Shared())
	return a, nil
}

// Close stops following other nodes. It leaves the engine open.
func (a *Archive) Close() { a.stopFollowing() }

// OnChange calls changed after a stream or its station changes or the stream goes, on this node or another.
// It must not block or write to the archive.
func (a *Archive) OnChange(changed func(streamID string)) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.listeners = append(a.listeners, changed)
}

func (a *Archive) record(id string) *record {
	a.mu.RLock()
	defer a.mu.RUnlock()
	return a.records[id]
}

// Stream finds a stream. One that was merged into another is gone: see Resolve.
func (a *Archive) Stream(id string) (*Stream, bool) {
	if r := a.record(id); r.isStream() {
		return &r.Stream, true
	}
	return nil, false
}

// Resolve finds a stream, or the one that it was merged into.
func (a *Archive) Resolve(id string) (*Stream, bool) {
	if r := follow(a.record, id); r.isStream() {
		return &r.Stream, true
	}
	return nil, false
}

// Streams lists every stream, each station's together and in the order that they came.
func (a *Archive) Streams() []*Stream {
	a.mu.RLock()
	defer a.mu.RUnlock()
	all := make([]*Stream, 0, len(a.records))
	for _, station := range slices.Sorted(maps.Keys(a.byStation)) {
		all = a.appendStreams(all, station, math.MaxInt)
	}
	return all
}

// StreamsOf lists a station's streams in the order that they came.
func (a *Archive) StreamsOf(stationID string) []*Stream { return a.Siblings(stationID, math.MaxInt) }

// Siblings is the first most of StreamsOf, at a cost that does not depend on how many more there are.
func (a *Archive) Siblings(stationID string, most int) []*Stream {
	a.mu.RLock()
	defer a.mu.RUnlock()
	return a.appendStreams(nil, stationID, most)
}

// appendStreams adds a station's streams until all holds most.
func (a *Archive) appendStreams(all []*Stream, station string, most int) []*Stream {
	for _, m := range a.byStation[station] {
		if len(all) >= most {
			break
		}
		if r := a.records[m.id]; r.isStream() {
			all = append(all, &r.Stream)
		}
	}
	return all
}

func (a *Archive) recordsOf(station string) []*record {
	a.mu.RLock()
	defer a.mu.RUnlock()
	var all []*record
	for _, m := range a.byStation[station] {
		all = append(all, a.records[m.id])
	}
	return all
}

// Station finds a station that has streams.
func (a *Archive) Station(id string) (*Station, bool) {
	a.mu.RLock()
	defer a.mu.RUnlock()
	site := a.activeStation(id)
	return site, site != nil
}

// Stations lists the stations that have streams, by name.
func (a *Archive) Stations() []*Station {
	var all []*Station
	a.mu.RLock()
	for id := range a.byStation {
		if site := a.activeStation(id); site != nil {
			all = append(all, site)
		}
	}
	a.mu.RUnlock()
	slices.SortFunc(all, func(a, b *Station) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID)) })
	return all
}

// activeStation hides a station whose streams were all merged away: it is kept only to route its later files.
func (a *Archive) activeStation(id string) *Station {
	if r := a.records[id]; r.isStation() && len(a.appendStreams(nil, id, 1)) > 0 {
		return r.site
	}
	return nil
}

func noStream(id string) error {
	return fault.NotFound.Errorf("stream %q was %w", id, storage.ErrNotFound)
}
