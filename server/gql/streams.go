package gql

import (
	"cmp"
	"context"
	"errors"

	"github.com/graph-gophers/graphql-go"

	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/server/app"
)

type streamFilter struct {
	Search, Property, Kind, From, To, BBox *string
	Station                                *graphql.ID
	Tags                                   *[]string
	Unsure                                 *bool
	MinConfidence                          *float64
}

type streamsArgs struct {
	Filter *streamFilter
	pageArgs
}

// streams lists those of a station or property, if within has one, that pass the filter.
func (r *run) streams(ctx context.Context, args streamsArgs, within app.Filter) (*connection[*stream], error) {
	f := given(args.Filter)
	if within.Station != "" && f.Station != nil || within.Property != "" && f.Property != nil {
		return nil, errors.New("the filter cannot name a station under a station, or a property under a property")
	}
	cost := 10
	if f.Search != nil {
		cost = searchCost
	}
	if err := r.charge(cost); err != nil {
		return nil, err
	}
	listed, err := r.Listing(ctx, app.Filter{
		Station: cmp.Or(within.Station, string(given(f.Station))), Property: cmp.Or(within.Property, given(f.Property)),
		Search: given(f.Search), Kind: given(f.Kind), Tag: given(f.Tags), From: given(f.From), To: given(f.To), BBox: given(f.BBox),
		Unsure: given(f.Unsure), MinConfidence: given(f.MinConfidence),
	})
	if err != nil {
		return nil, err
	}
	return page(r, args.pageArgs, listed, func(l app.Listed) string { return l.Key }, func(l app.Listed) *stream { return r.stream(l.View()) })
}

type stream struct {
	run  *run
	view app.Stream
}

func (r *run) stream(view app.Stream) *stream { return &stream{r, view} }

func (s *stream) ID() graphql.ID        { return graphql.ID(s.view.ID) }
func (s *stream) IRI() string           { return s.view.IRI }
func (s *stream) Name() string          { return s.view.Name() }
func (s *stream) Column() string        { return s.view.Column }
func (s *stream) File() string          { return s.view.File }
func (s *stream) Description() *string  { return optional(s.view.Description) }
func (s *stream) Unit() *string         { return s.view.Unit }
func (s *stream) InferredUnit() *string { return optional(s.view.InferredUnit) }
func (s *stream) Labelled() bool        { return s.view.Labelled }
func (s *stream) Kind() *string         { return s.view.Kind }
func (s *stream) Pending() bool         { return s.view.Pending }
func (s *stream) Tags() []string        { return s.view.Tags }
func (s *stream) Points() int32         { return int32(s.view.Points) }
func (s *stream) First() *reading       { return toReading(s.view.First) }
func (s *stream) Last() *reading        { return toReading(s.view.Last) }
func (s *stream) Node() *node           { return &node{s.run, rdf.IRI(s.view.IRI)} }

func (s *stream) Station() *station {
	found, listed := s.run.stations()[s.view.StationID]
	if !listed { // it came during the query
		found.ID, found.Name, found.IRI = s.view.StationID, s.view.Station, s.run.Base.Station(s.view.StationID)
	}
	return s.run.station(found)
}

func (s *stream) Property() *property {
	if s.view.Property == nil {
		return nil
	}
	return s.run.property(*s.view.Property)
}

type candidate struct {
	Property   *property
	Confidence float64
	Unit       *string
	Reasons    []string
}

func (s *stream) Candidates(args struct{ First int32 }) (list []candidate, err error) {
	if err := checkFirst(args.First); err != nil {
		return nil, err
	}
	for _, c := range s.view.Candidates[:min(int(args.First), len(s.view.Candidates))] {
		list = append(list, candidate{s.run.property(c.Property), c.Confidence, optional(c.Unit), c.Reasons})
	}
	return list, nil
}

type reading struct {
	Time  graphql.Time
	Value float64
}

func toReading(r *app.Reading) *reading {
	if r == nil {
		return nil
	}
	return &reading{graphql.Time{Time: r.Time}, r.Value}
}

func (s *stream) Readings(ctx context.Context, args struct {
	From, To *string
	Points   int32
}) (list []*reading, err error) {
	if err := s.run.charge(searchCost); err != nil {
		return nil, err
	}
	readings, err := s.run.Readings(ctx, s.view.ID, app.Range{From: given(args.From), To: given(args.To), Points: int(args.Points)})
	if err = cmp.Or(err, s.run.charge(len(readings))); err != nil {
		return nil, err
	}
	for _, r := range readings {
		list = append(list, toReading(&r))
	}
	return list, nil
}

type similarity struct {
	Stream           *stream
	Method           string
	Weight, Distance float64
}

func (s *stream) Similar(ctx context.Context, args struct {
	Method        *string
	First         int32
	OtherStations bool
}) (list []similarity, err error) {
	if err := cmp.Or(checkFirst(args.First), s.run.charge(searchCost+int(args.First))); err != nil || args.First == 0 {
		return nil, err
	}
	found, err := s.run.Similar(ctx, s.view.ID, app.SimilarOptions{Method: given(args.Method), Limit: int(args.First), OtherStations: args.OtherStations})
	for _, n := range found {
		list = append(list, similarity{s.run.stream(n.Stream), n.Method, n.Weight, n.Distance})
	}
	return list, err
}
