package archive

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/sensegraph/sensegraph/server/fault"
	"github.com/sensegraph/sensegraph/server/input"
)

// site is one station as a file or feed describes it.
type site struct {
	Station
	columns []int // those that have readings to store
	// joins is the station that a new site turns out to be: by its readings or, with byName, by what a person called it.
	joins  string
	byName bool
}

// findSites works out the ID of each station of the source: from the name given, else the ID stated, else the path,
// else the readings themselves. A site of the last two kinds that is new looks for a station to join.
func (in *ingest) findSites(ctx context.Context) (unlock func(), err error) {
	stated := in.summary.Stations
	if len(stated) == 0 {
		stated = []input.Station{{}}
	}
	all := make([]site, len(stated))
	for i, c := range in.summary.Columns {
		if c.Station < 0 || c.Station >= len(all) {
			return nil, fault.Invalid.Errorf("column %q belongs to no station", c.Name)
		}
		if c.Skip == "" && in.staging.count(i) > 0 {
			all[c.Station].columns = append(all[c.Station].columns, i)
		}
	}
	var unknown []*site
	var names []string
	for i := range all {
		s := &all[i]
		if len(s.columns) == 0 {
			continue
		}
		in.sites = append(in.sites, s)
		named, err := in.identify(s, stated, i)
		if err != nil {
			return nil, err
		}
		if !named && follow(in.record, s.ID) == nil {
			unknown = append(unknown, s)
			for _, c := range s.columns {
				names = append(names, in.summary.Columns[c].Name)
			}
		}
	}
	if len(unknown) == 0 {
		return func() {}, nil
	}
	// Overlapping files that arrive together must find each other.
	if unlock, err = in.matchLocks.lock(ctx, names); err != nil {
		return nil, err
	}
	for _, s := range unknown {
		if s.joins, err = in.match(ctx, s); err != nil {
			unlock()
			return nil, err
		}
	}
	return unlock, nil
}

// identify sets a site's ID and description, and reports whether a person or the file named it.
func (in *ingest) identify(s *site, all []input.Station, i int) (named bool, err error) {
	stated := all[i]
	s.Latitude, s.Longitude, s.Elevation = stated.Latitude, stated.Longitude, stated.Elevation
	// part tells the stations of one file apart.
	part := ""
	if len(all) > 1 {
		part = "/" + cmp.Or(stated.ID, stated.Name, strconv.Itoa(i+1))
	}
	switch {
	case in.StationID != "":
		if s.ID = in.StationID; follow(in.record, s.ID) == nil {
			return true, fault.NotFound.Errorf("there is no station %s", s.ID)
		}
		return true, nil
	case in.Source.Station != "":
		s.ID, s.Name = makeID("named", in.Source.Station+part), in.Source.Station+part
		if follow(in.record, s.ID) == nil && !in.Live {
			s.joins, s.byName = in.shownAs(s.Name), true
		}
		return true, nil
	case stated.ID != "":
		s.ID, s.Name = makeID("named", stated.ID), cmp.Or(stated.Name, stated.ID)
		if r := follow(in.record, s.ID); r != nil && !in.Live && s.farFrom(r.site) && !in.moves(s) {
			place := fmt.Sprintf("%.1f, %.1f", *s.Latitude, *s.Longitude)
			s.ID = makeID("placed", stated.ID, place)
			if s.Name == r.site.Name {
				s.Name += " (" + place + ")"
			}
		}
		return true, nil
	}
	s.Name = cmp.Or(stated.Name, baseName(cmp.Or(in.File, in.Path, "unnamed"))+part)
	switch {
	case in.Path != "":
		s.ID = makeID("path", in.Path, part)
	case in.Live:
		// A feed sends few readings at a time, so they cannot say which station it is.
		s.ID = makeID("named", s.Name)
		return true, nil
	default:
		digest, err := in.digest(s)
		s.ID = makeID("upload", s.Name, digest)
		return false, err
	}
	return false, nil
}

// shownAs returns the one station that listings show with this ID or name, such as that of its first file, or "".
func (a *Archive) shownAs(name string) string {
	a.mu.RLock()
	defer a.mu.RUnlock()
	if a.records[name].isStation() {
		return name
	}
	if namesakes := a.sites[name]; len(namesakes) == 1 {
		for id := range namesakes {
			return id
		}
	}
	return ""
}

// farFrom reports whether two positions are both known, and more than about 50 km apart.
// Networks number their stations without regard to each other, so one ID that far apart is two stations.
func (s *Station) farFrom(other *Station) bool {
	if s.Latitude == nil || s.Longitude == nil || other.Latitude == nil || other.Longitude == nil {
		return false
	}
	east := math.Remainder(*s.Longitude-*other.Longitude, 360) * math.Cos(*s.Latitude*math.Pi/180)
	return math.Hypot(*s.Latitude-*other.Latitude, east) > 0.45
}

// moves reports whether a site's position is among its readings, as a ship's is.
func (in *ingest) moves(s *site) bool {
	return slices.ContainsFunc(s.columns, func(i int) bool { return in.summary.Columns[i].Position })
}

// baseName is a file's name without its folder and extensions, whichever system it came from.
func baseName(file string) string {
	name := strings.TrimSuffix(path.Base(strings.ReplaceAll(file, `\`, "/")), ".gz")
	return cmp.Or(strings.TrimSuffix(name, path.Ext(name)), name)
}

// digest identifies an upload by its readings, so that sending it twice changes nothing however few they are.
func (in *ingest) digest(s *site) (string, error) {
	sum := sha256.New()
	var e encoder
	for _, i := range s.columns {
		sum.Write(e[:0].text(in.summary.Columns[i].Name).int(in.staging.count(i)))
		err := in.staging.source(i).each(func(batch series) {
			e = e[:0]
			for j, t := range batch.times {
				e = e.int(t).float(batch.values[j])
			}
			sum.Write(e)
		})
		if err != nil {
			return "", err
		}
	}
	return string(sum.Sum(nil)), nil
}

// station finds or makes the site's station, and returns its ID.
func (s *site) station(tx *txn, report *Report) string {
	r := follow(tx.get, s.ID)
	if r == nil && s.joins != "" {
		if r = follow(tx.get, s.joins); r != nil {
			tx.put(s.ID, &record{Stream: Stream{ID: s.ID}, site: &Station{}, movedTo: r.ID})
			if !s.byName {
				report.note("the readings agree with those of station %q where they overlap, so they join it", r.site.Name)
			}
		}
	}
	if r == nil {
		site := s.Station
		site.Name = strings.Clone(site.Name)
		tx.put(s.ID, &record{Stream: Stream{ID: s.ID}, site: &site})
		return s.ID
	}
	tx.completeSite(r, &s.Station)
	return r.ID
}

// completeSite gives a station the position that it lacks.
func (tx *txn) completeSite(r *record, from *Station) {
	site := *r.site
	site.Latitude, site.Longitude = cmp.Or(site.Latitude, from.Latitude), cmp.Or(site.Longitude, from.Longitude)
	site.Elevation = cmp.Or(site.Elevation, from.Elevation)
	if site != *r.site {
		tx.edit(r.ID).site = new(site)
	}
}

func (in *ingest) joined(station string) bool {
	return slices.ContainsFunc(in.sites, func(s *site) bool { return s.joins == station })
}
