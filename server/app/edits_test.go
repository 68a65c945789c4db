package app_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/sensegraph/sensegraph/ontology"
	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/servertest"
)

func TestATagLeavesAStreamsNeighboursAsTheyWere(t *testing.T) {
	s := servertest.Start(t)
	s.LoadDemo()
	nearest := func() app.Neighbour {
		s.Settle()
		similar, err := s.App.Similar(ctx, "EWR/c3", app.SimilarOptions{Limit: 1})
		must(t, err)
		return similar[0]
	}
	before := nearest()
	_, err := s.App.Tag(ctx, []string{"EWR/c3"}, []string{"outdoor"}, nil)
	must(t, err)
	if after := nearest(); after.ID != before.ID || after.Weight < before.Weight-0.05 {
		t.Errorf("the nearest was %s at %v, and is %s at %v", before.Name(), before.Weight, after.Name(), after.Weight)
	}
}

func TestOnlyALikelyCandidateIsOffered(t *testing.T) {
	guess := func(confidence float64, kind *string) string {
		return app.Stream{Kind: kind, Candidates: []sdk.Candidate{{Property: "wind_speed", Confidence: confidence}}}.Best()
	}
	if guess(0.02, nil) != "" || guess(0.5, nil) != "wind_speed" || guess(0.1, new("Speed")) != "wind_speed" {
		t.Error("the wrong candidates are offered")
	}
}

func TestALabelWinsSurvivesRerunsTeachesAndCanBeUndone(t *testing.T) {
	s := servertest.Start(t)
	s.LoadDemo()
	a, before := s.App, timeless(t, s.App)
	// Visibility is no property of the reference model's, and EWR/c4 is plainly a pressure.
	undo, err := a.Label(ctx, []app.Label{{Stream: "EWR/c9", Property: "Visibility in air"}, {Stream: "EWR/c4", Property: "cf:air_pressure_at_mean_sea_level"}})
	must(t, err)
	for _, again := range []bool{false, true} {
		if got := objects(t, a, "EWR/c4", "sosa:observedProperty"); !slices.Equal(got, []string{ontology.CF + "air_pressure_at_mean_sea_level"}) {
			t.Errorf("a labelled stream observes %v", got)
		}
		_, err = a.Analyze(ctx, nil, again, nil)
		must(t, err)
	}
	other, err := a.Detail(ctx, "JFK/c9")
	must(t, err)
	if len(other.Candidates) == 0 || other.Candidates[0].Property != "visibility_in_air" {
		t.Errorf("the same column of another station has the candidates %+v", other.Candidates)
	}
	_, err = a.Label(ctx, undo)
	must(t, err)
	s.Settle()
	sameGraph(t, timeless(t, a), before)
}

func TestOneBadLabelStopsThemAll(t *testing.T) {
	s := servertest.Start(t)
	s.Ingest("roof", weather(1, 0, 3))
	_, err := s.App.Label(ctx, []app.Label{{Stream: "roof/a", Property: "air_temperature"}, {Stream: "roof/b", Property: "relative humidty", Place: "line 3"}})
	if st, _ := s.App.Resolve("roof/a"); err == nil || !strings.Contains(err.Error(), "line 3") || !strings.Contains(err.Error(), "mean relative_humidity") || st.Label != "" {
		t.Errorf("got %v, and the label %q", err, st.Label)
	}
}

func TestAMaskHidesReadingsFromAnalysisUntilUndone(t *testing.T) {
	s := servertest.Start(t)
	s.Ingest("roof", weather(1, 0, 10))
	s.Settle()
	a, before := s.App, timeless(t, s.App)
	masked, err := a.Mask(ctx, "roof/a", app.MaskRequest{From: "2024-01-09", Reason: "in the workshop"})
	must(t, err)
	if len(quads(t, a, "roof/a", "sg:mask", "")) != 1 || masked.Points != 192 {
		t.Errorf("%d readings are left, and the graph has %v", masked.Points, quads(t, a, "roof/a", "sg:mask", ""))
	}
	s.Settle()
	found, err := a.Findings(ctx, masked.ID)
	must(t, err)
	if found[0].Readings != 192 {
		t.Errorf("analysis saw %d readings", found[0].Readings)
	}
	_, err = a.Unmask(ctx, "roof/a", masked.Masks[0].ID)
	must(t, err)
	s.Settle()
	sameGraph(t, timeless(t, a), before)

	masked, err = a.Mask(ctx, "roof/a", app.MaskRequest{From: "2024-01-09", Reason: "to the end"})
	must(t, err)
	s.Ingest("roof", weather(1, 10, 1))
	if st, _ := a.Resolve("roof/a"); st.Points != masked.Points+24 {
		t.Error("a mask with no end hid readings that came later")
	}
}

func TestLinksMergesAndTagsShowInTheGraph(t *testing.T) {
	s := servertest.Start(t)
	a := s.App
	s.Ingest("weir", weather(1, 0, 4))
	s.Ingest("weir-later", weather(1, 4, 4))
	s.Ingest("town", weather(2, 0, 4))
	_, err := a.Link(ctx, []string{"town/a"}, []string{"weir-later/a"}, nil)
	must(t, err)
	if _, err := a.Link(ctx, []string{"weir-later/a"}, []string{"town/a"}, nil); err == nil {
		t.Error("a river may flow in a circle")
	}
	_, err = a.Tag(ctx, []string{"town/a"}, []string{"North", "north", "old"}, nil)
	must(t, err)
	_, err = a.Tag(ctx, []string{"town/a"}, nil, []string{"OLD"})
	must(t, err)
	if got := objects(t, a, "town/a", "sg:tag"); !slices.Equal(got, []string{"North"}) {
		t.Errorf("tags: %v", got)
	}
	if status, text := s.Do("POST", "/api/v1/merge", `{"into": "weir/a", "from": "weir-later/a"}`); status != 200 {
		t.Fatal(text)
	}
	s.Settle()
	if got := objects(t, a, "weir/a", "sg:readings"); !slices.Equal(got, []string{"192"}) || len(quads(t, a, "town/a", "sg:upstream", "weir/a")) != 1 {
		t.Errorf("after the merge weir/a has %v readings, and upstream of town/a is %v", got, objects(t, a, "town/a", "sg:upstream"))
	}
}

func TestFiltersSelectStreams(t *testing.T) {
	s := servertest.Start(t)
	s.Ingest("roof", weather(1, 0, 5))
	s.Ingest("gauge", "time,latitude,longitude,precip_mm\n2024-03-01T00:00:00Z,47.1,8.2,0\n2024-03-01T01:00:00Z,47.1,8.2,0.4\n2024-03-01T02:00:00Z,47.1,8.2,0\n")
	_, err := s.App.Label(ctx, []app.Label{{Stream: "roof/a", Property: "soil_temperature"}})
	must(t, err)
	_, err = s.App.Tag(ctx, []string{"roof/b"}, []string{"Outdoor"}, nil)
	must(t, err)
	s.Settle()
	for _, c := range []struct {
		filter app.Filter
		want   string
	}{
		{app.Filter{Property: "Soil Temperature"}, "roof/a"},
		{app.Filter{Kind: "temperature"}, "roof/a"},
		{app.Filter{Tag: []string{"outdoor"}}, "roof/b"},
		{app.Filter{Station: "GAUGE"}, "gauge/precip_mm"},
		{app.Filter{From: "2024-01-06"}, "gauge/precip_mm"},
		{app.Filter{To: "2024-01-01"}, "roof/a roof/b roof/c"},
		{app.Filter{BBox: "8,47,9,48"}, "gauge/precip_mm"},
		{app.Filter{BBox: "9,47,8,48"}, ""},
		{app.Filter{Silent: true, Station: "gauge"}, "gauge/precip_mm"},
		{app.Filter{SilentFor: "2000000h"}, ""},
		{app.Filter{Search: "rain", Station: "gauge"}, "gauge/precip_mm"},
		{app.Filter{Search: "outdoor"}, "roof/b"},
	} {
		list, err := s.App.Streams(ctx, c.filter, app.Page{})
		must(t, err)
		if got := strings.Join(names(list.Streams), " "); got != c.want {
			t.Errorf("%+v selects %q, want %q", c.filter, got, c.want)
		}
	}
}
