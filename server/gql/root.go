package gql

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/graph-gophers/graphql-go"

	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/ontology"
	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/fault"
)

// Resolvers have the names of the schema's fields, which are documented there.
type root struct{}

// unlessMissing drops the error of something that is not there, whose field is then null.
func unlessMissing(err error) error {
	if fault.KindOf(err) == fault.NotFound {
		return nil
	}
	return err
}

func (*root) Stream(ctx context.Context, args struct{ ID graphql.ID }) (*stream, error) {
	r := runOf(ctx)
	found, err := r.Resolve(string(args.ID))
	if err != nil {
		return nil, unlessMissing(err)
	}
	return r.stream(r.View(found)), nil
}

func (*root) Streams(ctx context.Context, args streamsArgs) (*connection[*stream], error) {
	return runOf(ctx).streams(ctx, args, app.Filter{})
}

func (*root) Station(ctx context.Context, args struct{ ID graphql.ID }) (*station, error) {
	r := runOf(ctx)
	found, err := r.ResolveStation(string(args.ID))
	if err != nil {
		return nil, unlessMissing(err)
	}
	return r.station(found), nil
}

func (*root) Stations(ctx context.Context, args pageArgs) (*connection[*station], error) {
	r := runOf(ctx)
	key := func(s app.Station) string { return strings.ToLower(s.Name) + "\x00" + s.ID }
	all := slices.SortedFunc(maps.Values(r.stations()), func(a, b app.Station) int { return strings.Compare(key(a), key(b)) })
	return page(r, args, all, key, r.station)
}

func (*root) Property(ctx context.Context, args struct{ Name string }) *property {
	if _, known := ontology.LookupProperty(args.Name); !known {
		return nil
	}
	return runOf(ctx).property(args.Name)
}

func (*root) Properties(ctx context.Context, args struct {
	Search *string
	pageArgs
}) (*connection[*property], error) {
	r := runOf(ctx)
	if err := r.charge(searchCost); err != nil {
		return nil, err
	}
	var names []string
	if args.Search != nil {
		names = app.Properties(*args.Search, math.MaxInt)
	} else {
		for _, used := range r.Overview().Properties {
			names = append(names, used.Name)
		}
	}
	slices.Sort(names)
	return page(r, args.pageArgs, names, func(name string) string { return name }, r.property)
}

func (*root) Node(ctx context.Context, args struct{ IRI string }) (*node, error) {
	r := runOf(ctx)
	snap, err := r.snapshot()
	if err != nil {
		return nil, err
	}
	t := termNamed(snap, args.IRI)
	if id, known := snap.Lookup(t); !known || !snap.Mentions(id) {
		return nil, nil
	}
	return &node{r, t}, nil
}

func (*root) Methods(ctx context.Context) []string { return runOf(ctx).Methods() }

type station struct {
	run                            *run
	ID                             graphql.ID
	IRI, Name                      string
	Latitude, Longitude, Elevation *float64
	Node                           *node
}

func (r *run) station(s app.Station) *station {
	return &station{r, graphql.ID(s.ID), s.IRI, s.Name, s.Latitude, s.Longitude, s.Elevation, &node{r, rdf.IRI(s.IRI)}}
}

func (s *station) Streams(ctx context.Context, args streamsArgs) (*connection[*stream], error) {
	return s.run.streams(ctx, args, app.Filter{Station: string(s.ID)})
}

type property struct {
	run                          *run
	Name, IRI                    string
	CanonicalUnit, Kind, Feature *string
	Node                         *node
}

func (r *run) property(name string) *property {
	p, known := ontology.LookupProperty(name)
	if !known {
		p = ontology.Property{Name: name, IRI: ontology.SG + name}
	}
	return &property{r, p.Name, p.IRI, optional(p.CanonicalUnit), optional(p.Kind), optional(p.Feature), &node{r, rdf.IRI(p.IRI)}}
}

func (p *property) Streams(ctx context.Context, args streamsArgs) (*connection[*stream], error) {
	return p.run.streams(ctx, args, app.Filter{Property: p.Name})
}
