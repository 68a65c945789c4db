package app

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sensegraph/sensegraph/server/archive"
	"github.com/sensegraph/sensegraph/server/fault"
)

// Station is a site and how many streams it has.
type Station struct {
	archive.Station
	IRI     string `json:"iri"`
	Streams int    `json:"streams"`
}

// Stations lists the stations that have streams, by name.
func (a *App) Stations() []Station {
	stations, at := []Station{}, map[string]int{}
	var last *archive.Station
	i := 0
	for _, e := range a.entries() {
		// A station's streams mostly come together.
		if e.station != last {
			var seen bool
			if i, seen = at[e.station.ID]; !seen {
				i, at[e.station.ID] = len(stations), len(stations)
				stations = append(stations, Station{Station: *e.station, IRI: a.Base.Station(e.station.ID)})
			}
			last = e.station
		}
		stations[i].Streams++
	}
	return stations
}

// ResolveStation finds a station by its ID or name.
func (a *App) ResolveStation(ref string) (Station, error) {
	found := slices.DeleteFunc(a.Stations(), func(s Station) bool { return s.ID != ref && !strings.EqualFold(s.Name, ref) })
	switch len(found) {
	case 0:
		return Station{}, fault.NotFound.Errorf("no station is called %q", ref)
	case 1:
		return found[0], nil
	}
	return Station{}, fault.Invalid.Errorf("%d stations are called %q, among them %s and %s: give the id", len(found), ref, found[0].ID, found[1].ID)
}

// Count is how many streams have one property or kind.
type Count struct {
	Name    string `json:"name"`
	Streams int    `json:"streams"`
}

// Overview sums up the store.
type Overview struct {
	Streams  int   `json:"streams"`
	Readings int64 `json:"readings"`
	// Unsure counts the judged streams whose property is not known, and Pending those not judged yet.
	Unsure     int     `json:"unsure"`
	Pending    int     `json:"pending"`
	Properties []Count `json:"properties"`
	Kinds      []Count `json:"kinds"`
}

// Overview counts the streams, most common properties first.
func (a *App) Overview() Overview {
	var o Overview
	properties, kinds := map[string]int{}, map[string]int{}
	for _, e := range a.entries() {
		o.Streams++
		o.Readings += e.points
		properties[e.property]++
		kinds[e.kind]++
		if !e.judged {
			o.Pending++
		} else if e.property == "" {
			o.Unsure++
		}
	}
	o.Properties, o.Kinds = counts(properties), counts(kinds)
	return o
}

func counts(byName map[string]int) []Count {
	delete(byName, "")
	list := []Count{}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		list = append(list, Count{name, byName[name]})
	}
	slices.SortStableFunc(list, func(a, b Count) int { return cmp.Compare(b.Streams, a.Streams) })
	return list
}
