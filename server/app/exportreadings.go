package app

import (
	"cmp"
	"context"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/sensegraph/sensegraph/graph/formats"
	"github.com/sensegraph/sensegraph/ontology"
	"github.com/sensegraph/sensegraph/server/export"
	"github.com/sensegraph/sensegraph/server/fault"
	"github.com/sensegraph/sensegraph/server/input/layout"
	"github.com/sensegraph/sensegraph/server/input/stamp"
	"github.com/sensegraph/sensegraph/server/sosa"
)

// ReadingsQuery says which readings to export, and how. From and To bound the readings as well as selecting streams.
type ReadingsQuery struct {
	Stream []string `form:"stream" doc:"A stream to export (default: all that the filters select)"`
	Filter
	Format    string   `form:"format" doc:"csv (a column for each stream), long (a row for each reading), or SOSA observations as sosa (Turtle), ntriples or jsonld"`
	Every     string   `form:"every" doc:"Give one value for each hour, day, month, or length such as 10m"`
	Statistic string   `form:"statistic" doc:"That value: mean, sum, min, max, count, circular or increase (default: by what the stream measures)"`
	Unit      []string `form:"unit" doc:"Convert the streams that can be to this unit"`
	Timezone  string   `form:"timezone" doc:"Zone in which times are written and days begin (default UTC)"`
	Raw       bool     `form:"raw" doc:"Include masked readings"`
}

// ReadingsExport is an export that has been checked, so that only reading or writing can still fail.
type ReadingsExport struct {
	MediaType, Extension string
	Write                func(io.Writer) error
}

// ExportReadings prepares an export of streams' readings.
func (a *App) ExportReadings(ctx context.Context, q ReadingsQuery) (*ReadingsExport, error) {
	zone, known := stamp.LookupZone(cmp.Or(q.Timezone, "UTC"))
	if !known {
		return nil, fault.Invalid.Errorf("time zone %q is not known: give a name such as Europe/Berlin or an offset such as +01:00", q.Timezone)
	}
	streams, err := a.outgoing(ctx, q, zone)
	if err != nil {
		return nil, err
	}
	name := strings.ToLower(cmp.Or(q.Format, "csv"))
	if table := map[string]func(io.Writer, []export.Series, *time.Location) error{"csv": export.Wide, "long": export.Long}[name]; table != nil {
		if name == "csv" && len(streams) > export.MaxColumns {
			return nil, fault.TooLarge.Errorf("%d streams are more than the %d that one table has columns for: use the format long", len(streams), export.MaxColumns)
		}
		series := make([]export.Series, len(streams))
		for i, s := range streams {
			series[i] = s.Series
		}
		return &ReadingsExport{"text/csv; charset=utf-8", ".csv", func(w io.Writer) error { return table(w, series, zone) }}, nil
	}
	format, known := formats.ByName(strings.Replace(name, "sosa", "turtle", 1))
	if !known || !format.Writable() {
		return nil, fault.Invalid.Errorf("format %q is not csv, long, sosa, or an RDF format such as ntriples or jsonld", q.Format)
	}
	return &ReadingsExport{format.MediaTypes[0], format.Extensions[0], func(w io.Writer) error {
		out, err := formats.NewWriter(w, format, sosa.Prefixes())
		for i := 0; i < len(streams) && err == nil; i++ {
			err = sosa.Write(out, streams[i], zone)
		}
		if err != nil {
			return err
		}
		return out.Close()
	}}, nil
}

// toExport finds the streams named, in that order, or else those that the filter selects.
func (a *App) toExport(ctx context.Context, q ReadingsQuery) ([]*entry, error) {
	if len(q.Stream) == 0 {
		entries, err := a.selected(ctx, q.Filter)
		if err == nil && len(entries) == 0 {
			err = fault.NotFound.Errorf("no stream matches")
		}
		return entries, err
	}
	var entries []*entry
	for _, ref := range q.Stream {
		st, err := a.Resolve(ref)
		if err != nil {
			return nil, err
		}
		entries = append(entries, a.entry(st))
	}
	return entries, nil
}

func (a *App) outgoing(ctx context.Context, q ReadingsQuery, zone *time.Location) ([]sosa.Stream, error) {
	from, to, err := exportSpan(q, zone)
	if err != nil {
		return nil, err
	}
	entries, err := a.toExport(ctx, q)
	if err != nil {
		return nil, err
	}
	var streams []sosa.Stream
	unused, shared := slices.Clone(q.Unit), sharedStationNames(entries)
	for _, e := range entries {
		view, id := a.view(e), e.stream.ID
		if shared[view.Station] {
			view.Station += " " + view.StationID
		}
		between := func(from, to int64) export.Readings {
			return func(visit export.Visit) error { return a.Archive.Read(ctx, id, from, to, q.Raw, visit) }
		}
		s := sosa.Stream{
			Series: export.Series{Station: view.Station, Column: view.Column, Unit: e.stream.Unit, Readings: between(from, to)},
			IRI:    view.IRI, Sensor: a.Base.Sensor(id), Platform: a.Base.Station(view.StationID),
			Latitude: e.station.Latitude, Longitude: e.station.Longitude, Elevation: e.station.Elevation,
		}
		s.Property, _ = ontology.LookupProperty(e.property)
		if used := convert(&s.Series, view.InferredUnit, q.Unit); used != "" {
			unused = slices.DeleteFunc(unused, func(unit string) bool { return unit == used })
		}
		if q.Every != "" || q.Statistic != "" {
			if err := summarize(&s.Series, view, between(math.MinInt64, math.MaxInt64), q, zone); err != nil {
				return nil, err
			}
		}
		streams = append(streams, s)
	}
	if len(unused) == 0 {
		return streams, nil
	}
	if _, known := ontology.LookupUnit(unused[0]); !known {
		return nil, fault.Invalid.Errorf("unit %q is not known", unused[0])
	}
	return nil, fault.Invalid.Errorf("no stream chosen is in a unit that converts to %s; the first is in %s", unused[0], cmp.Or(streams[0].Unit, "no stated unit"))
}

// sharedStationNames finds the names that more than one station has, whose readings would run together in a table.
func sharedStationNames(entries []*entry) map[string]bool {
	ids, shared := map[string]string{}, map[string]bool{}
	for _, e := range entries {
		if id, seen := ids[e.station.Name]; seen && id != e.station.ID {
			shared[e.station.Name] = true
		}
		ids[e.station.Name] = e.station.ID
	}
	return shared
}

// exportSpan takes an end that states no zone to be in the export's, so that whole days come out whole.
func exportSpan(q ReadingsQuery, zone *time.Location) (from, to int64, err error) {
	from, to, err = ParseSpan(q.From, q.To)
	for text, end := range map[*string]*int64{&q.From: &from, &q.To: &to} {
		if s := new(stamp.Stamp); s.Parse([]byte(*text)) && !s.HasOffset {
			t := time.Unix(0, *end).UTC()
			*end = time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), zone).UnixNano()
		}
	}
	return from, to, err
}

// convert puts a series in the first of the units that it can be converted to, and returns that unit.
func convert(s *export.Series, inferred string, units []string) string {
	from := cmp.Or(s.Unit, inferred)
	for _, unit := range units {
		if converter, err := ontology.Converter(from, unit); err == nil && from != "" {
			if s.Unit == "" {
				s.Note = "from inferred " + inferred
			}
			s.Unit, s.Readings = unit, s.Readings.Convert(converter)
			return unit
		}
	}
	return ""
}

func summarize(s *export.Series, view Stream, whole export.Readings, q ReadingsQuery, zone *time.Location) error {
	if q.Every == "" {
		return fault.Invalid.Errorf("a statistic needs a period: give every too, such as hour or day")
	}
	period, err := export.ParsePeriod(q.Every, zone)
	if err != nil {
		return fault.Invalid.Wrap(err)
	}
	statistic, err := export.ParseStatistic(cmp.Or(q.Statistic, string(usualStatistic(view))))
	if err != nil {
		return fault.Invalid.Wrap(err)
	}
	if q.Statistic == "" && statistic == export.Sum {
		if running, err := whole.RunningTotal(); err != nil {
			return err
		} else if running {
			statistic = export.Increase
		}
	}
	turn := 360.0
	if inUnit, err := ontology.Converter("degree", s.Unit); err == nil {
		turn = inUnit(turn)
	}
	s.Note = strings.TrimSuffix(period.Name+" "+string(statistic)+", "+s.Note, ", ")
	if s.Readings = s.Readings.Summarize(period, statistic, turn); statistic == export.Count {
		s.Unit = ""
	}
	return nil
}

// usualStatistic goes by the property or, where that is not sure, by a likely candidate or the column's name.
func usualStatistic(s Stream) export.Statistic {
	name, unit := strings.ToLower(s.Column), ""
	if s.Unit != nil {
		unit = *s.Unit
	}
	var property ontology.Property
	if s.Property != nil {
		property, _ = ontology.LookupProperty(*s.Property)
	} else if s.Confidence() >= 0.5 {
		property, _ = ontology.LookupProperty(s.Candidates[0].Property)
	}
	has := func(text string, parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
	}
	_, notRate := ontology.Converter(unit, "mm h-1")
	switch unsure := s.Property == nil; {
	case property.Circular() || unsure && layout.Direction(s.Column, "") && layout.Direction(s.Column, unit):
		return export.Circular
	case notRate == nil:
	case strings.HasSuffix(property.Name, "fall_amount") || strings.HasSuffix(property.Name, "precipitation_amount") || property.Name == "duration_of_sunshine",
		unsure && has(" "+strings.ReplaceAll(name, "_", " "), " rain", " precip") && !has(name, "rate", "intens"):
		return export.Sum
	}
	return export.Mean
}
