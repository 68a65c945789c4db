package app

import (
	"cmp"
	"context"
	"io"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sensegraph/sensegraph/server/archive"
	"github.com/sensegraph/sensegraph/server/enrich"
	"github.com/sensegraph/sensegraph/server/fault"
	"github.com/sensegraph/sensegraph/server/input"
)

// FileOptions say what a file cannot say of itself.
type FileOptions struct {
	File       string   `form:"file" doc:"The file's name"`
	Timezone   string   `form:"timezone" doc:"Zone of the times that state none: an IANA name or an offset"`
	DateOrder  string   `form:"date_order" doc:"Order of ambiguous dates: dmy, mdy or ymd"`
	TimeColumn string   `form:"time_column" doc:"Name of the column that holds the time"`
	Missing    []string `form:"missing" doc:"A further cell text that means no reading"`
}

// Input is the options as the readers take them.
func (o FileOptions) Input() input.Options {
	return input.Options{Name: o.File, Timezone: o.Timezone, DateOrder: o.DateOrder, TimeColumn: o.TimeColumn, Missing: o.Missing}
}

// IngestOptions say where a file's readings go.
type IngestOptions struct {
	FileOptions
	Path    string `form:"path" doc:"The file's full path, which tells its station if nothing else does"`
	Station string `form:"station" doc:"Name of the station that the readings belong to"`
	Replace bool   `form:"replace" doc:"Let new readings replace stored ones that they contradict"`
	DryRun  bool   `form:"dry_run" doc:"Report what would happen, and store nothing"`
}

// Ingested reports how a file was read and what it changed.
type Ingested struct {
	File        string   `json:"file"`
	Format      string   `json:"format"`
	DryRun      bool     `json:"dry_run,omitempty"`
	Assumptions []string `json:"assumptions"`
	Refused     int64    `json:"refused"`
	archive.Report
}

// Ingest stores a file whole or not at all. Its streams are then pending until analyzed.
func (a *App) Ingest(ctx context.Context, r io.Reader, opt IngestOptions) (*Ingested, error) {
	source := archive.Source{File: opt.File, Path: opt.Path, Station: opt.Station, Replace: opt.Replace, DryRun: opt.DryRun}
	return a.Store(ctx, source, func(sink input.Sink) (*input.Summary, error) { return input.Read(ctx, r, opt.Input(), sink) })
}

// Store is Ingest for any source of readings, such as a live feed. Errors of read are the sender's fault.
func (a *App) Store(ctx context.Context, source archive.Source, read func(input.Sink) (*input.Summary, error)) (*Ingested, error) {
	a.load.step(1)
	defer a.load.step(-1)
	staging := a.Archive.Stage()
	defer staging.Close()
	sink := &watchedSink{Sink: staging}
	summary, err := read(sink)
	if err != nil {
		return nil, cmp.Or(sink.err, fault.Invalid.Wrap(err))
	}
	report, err := a.Archive.Commit(ctx, staging, summary, source)
	if err != nil {
		return nil, err
	}
	a.load.added.Add(report.Added)
	report.Problems = append(summary.Problems, report.Problems...)
	return &Ingested{source.File, summary.Format, source.DryRun, summary.Assumptions, summary.Refused, *report}, nil
}

// watchedSink tells a failure to stage, which is ours, from a failure to read.
type watchedSink struct {
	input.Sink
	err error
}

func (w *watchedSink) Append(column int, times []int64, values []float64, lines []int64) error {
	w.err = w.Sink.Append(column, times, values, lines)
	return w.err
}

// Analyzed reports on analysis that someone waited for.
type Analyzed struct {
	Streams  int              `json:"streams"`
	Failures []enrich.Failure `json:"failures,omitempty"`
	// Results are the streams that were named, as they now stand.
	Results []Stream `json:"results,omitempty"`
}

// Analyze finishes the pending analysis of the streams named, or of all if refs is empty. With again it redoes it.
func (a *App) Analyze(ctx context.Context, refs []string, again bool, progress func(stage string, percent int)) (*Analyzed, error) {
	ids, err := a.resolveAll(refs)
	if err != nil {
		return nil, err
	}
	e, err := a.Enricher()
	if err != nil {
		return nil, err
	}
	failures, err := e.Settle(ctx, enrich.Goal{Streams: ids, Again: again, Progress: progress})
	return &Analyzed{cmp.Or(len(ids), len(a.Archive.Streams())), failures, a.views(ids)}, err
}

// load measures what share of the last second or so went to ingestion.
type load struct {
	mu     sync.Mutex
	active int
	share  float64
	at     time.Time
	// added counts the readings stored since the start.
	added atomic.Int64
}

// step changes the number of ingestions in progress, and returns the share.
func (l *load) step(by int) float64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	kept := math.Exp(-now.Sub(l.at).Seconds() * 4)
	l.share = l.share*kept + float64(min(l.active, 1))*(1-kept)
	l.at, l.active = now, l.active+by
	return l.share
}

func (l *load) heavy() bool { return l.step(0) > 0.2 }
