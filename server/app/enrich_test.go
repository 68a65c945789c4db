package app_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/archive"
	"github.com/sensegraph/sensegraph/server/input"
	"github.com/sensegraph/sensegraph/server/servertest"
	"github.com/sensegraph/sensegraph/server/storage/pebbledb"
)

func TestTheGraphFollowsTheModel(t *testing.T) {
	s := servertest.Start(t)
	s.LoadDemo()
	a := s.App
	for _, want := range [][3]string{
		{"EWR/c4", "rdf:type", "sg:Stream"},
		{"EWR/c4", "sosa:madeBySensor", ""},
		{"EWR/c4", "sosa:observedProperty", "cf:air_pressure"},
		{"EWR/c4", "sg:candidate", ""},
		{"", "sosa:observes", "cf:air_pressure"},
		{"", "sosa:hosts", ""},
		{"cf:air_pressure", "qu:generalQuantityKind", "quantitykind:Pressure"},
		{"cf:air_pressure", "ssn:isPropertyOf", "sg:air"},
		{"cf:air_pressure", "skos:exactMatch", ""},
		{"", "prov:wasAttributedTo", "sg:analyzer-slope"},
		{"", "sim:method", "sg:method-slope"},
	} {
		if len(quads(t, a, want[0], want[1], want[2])) == 0 {
			t.Errorf("the graph lacks %v", want)
		}
	}
	if got := len(quads(t, a, "", "sim:method", "sg:method-combined")); got != 27*5 {
		t.Errorf("%d similarities by the combined method, want five for each of 27 streams", got)
	}
	list, err := a.Streams(ctx, app.Filter{}, app.Page{})
	must(t, err)
	for _, st := range list.Streams {
		if stated := objects(t, a, st.ID, "sosa:observedProperty"); (len(stated) == 1) != (st.Property != nil) {
			t.Errorf("%s is listed with property %v, and the graph states %v", st.Name(), st.Property, stated)
		}
	}
	similar, err := a.Similar(ctx, "EWR/c4", app.SimilarOptions{Limit: 2})
	must(t, err)
	if len(similar) != 2 || similar[0].Column != "c4" || similar[1].Column != "c4" {
		t.Errorf("the streams most like a pressure are %+v", similar)
	}
}

func TestAFileTwiceChangesNothingAndALaterOneExtends(t *testing.T) {
	s := servertest.Start(t)
	s.Ingest("roof", weather(1, 0, 10))
	s.Settle()
	graph, _ := s.App.Graph()
	before := graph.Snapshot().Seq()
	s.Ingest("roof", weather(1, 0, 10))
	if s.Settle(); graph.Snapshot().Seq() != before {
		t.Error("the same file changed the graph")
	}
	s.Ingest("roof", weather(1, 10, 10))
	s.Settle()
	if got := objects(t, s.App, "", "sg:readingsUsed"); len(slices.Compact(got)) != 1 || got[0] != "480" {
		t.Errorf("the findings used %v readings, want 480 for all", slices.Compact(got))
	}
}

// The graph is a function of the streams: no order of arrivals and deletions, and no restart, leaves a trace.
func TestAnyHistoryEndsInTheSameGraph(t *testing.T) {
	dir, r := t.TempDir(), rand.New(rand.NewPCG(7, 7))
	open := func() *app.App {
		engine, err := pebbledb.Open(dir)
		must(t, err)
		a, err := app.Open(app.Config{Engine: engine, Dir: dir})
		must(t, err)
		return a
	}
	a := open()
	defer func() { must(t, a.Close()) }()
	held := map[uint64]bool{}
	for range 24 {
		seed := r.Uint64N(9)
		station := fmt.Sprint("s", seed)
		if held[seed] = !held[seed]; held[seed] {
			_, err := a.Ingest(ctx, strings.NewReader(weather(seed, 0, 8)), app.IngestOptions{FileOptions: app.FileOptions{File: station + ".csv"}, Station: station})
			must(t, err)
		} else {
			_, err := a.Delete(ctx, []string{station + "/a", station + "/b", station + "/c"})
			must(t, err)
		}
		// Analysis is cut off at some point, and sometimes the whole application with it.
		brief, cancel := context.WithTimeout(ctx, time.Duration(r.IntN(60))*time.Millisecond)
		_, _ = a.Analyze(brief, nil, false, nil)
		cancel()
		if r.IntN(3) == 0 {
			must(t, a.Close())
			a = open()
		}
	}
	_, err := a.Analyze(ctx, nil, false, nil)
	must(t, err)

	fresh := servertest.Start(t)
	for seed, ok := range held {
		if ok {
			fresh.Ingest(fmt.Sprint("s", seed), weather(seed, 0, 8))
		}
	}
	fresh.Settle()
	sameGraph(t, timeless(t, a), timeless(t, fresh.App))

	var all []string
	for _, st := range a.Archive.Streams() {
		all = append(all, st.ID)
	}
	_, err = a.Delete(ctx, all)
	must(t, err)
	sameGraph(t, timeless(t, a), nil)
}

func TestKilledAnalyzersLoseNothing(t *testing.T) {
	s, calm := servertest.Start(t), servertest.Start(t)
	for seed := range uint64(12) {
		s.Ingest(fmt.Sprint("s", seed), weather(seed, 0, 30))
		calm.Ingest(fmt.Sprint("s", seed), weather(seed, 0, 30))
	}
	must(t, s.App.Start())
	slope := s.App.Analyzers.Get("slope")
	servertest.Eventually(t, "the analyzer's start", func() bool { return slope.Known() != nil })
	process, err := os.FindProcess(slope.Process.Status().PID)
	must(t, err)
	must(t, process.Kill())
	s.Settle()
	calm.Settle()
	sameGraph(t, timeless(t, s.App), timeless(t, calm.App))
}

func feedRoof(t *testing.T, a *app.App, firstDay, days int) {
	_, err := a.Store(ctx, archive.Source{Station: "roof", Live: true}, func(sink input.Sink) (*input.Summary, error) {
		return input.Read(ctx, strings.NewReader(weather(1, firstDay, days)), input.Options{}, sink)
	})
	must(t, err)
}

func TestALiveStreamIsAnalyzedAsItGrowsNotOnEveryWrite(t *testing.T) {
	s := servertest.Start(t)
	used := func() []string { return slices.Compact(objects(t, s.App, "", "sg:readingsUsed")) }
	feedRoof(t, s.App, 0, 10)
	s.Settle()
	feedRoof(t, s.App, 10, 1)
	enricher, _ := s.App.Enricher()
	servertest.Eventually(t, "the lanes to rest", func() bool { return enricher.Waiting() == 0 })
	if got := used(); !slices.Equal(got, []string{"240"}) {
		t.Errorf("after a little growth the findings used %v readings", got)
	}
	if s.Settle(); !slices.Equal(used(), []string{"264"}) {
		t.Errorf("when asked, the findings used %v readings", used())
	}
}

func TestALabelledLiveStreamIsLearnedFromAgainAsItGrows(t *testing.T) {
	s := servertest.Start(t)
	feedRoof(t, s.App, 0, 2)
	_, err := s.App.Label(ctx, []app.Label{{Stream: "roof/a", Property: "soil_temperature"}})
	must(t, err)
	s.Settle()
	before := s.App.Services.State("slope").Labels
	feedRoof(t, s.App, 2, 20)
	servertest.Eventually(t, "a new fit", func() bool { return s.App.Services.State("slope").Labels != before })
}

func TestANewBaseRewritesEveryIRIAndIsKept(t *testing.T) {
	dir := t.TempDir()
	for i, base := range []string{"", "https://example.org/id/", ""} {
		engine, err := pebbledb.Open(dir)
		must(t, err)
		a, err := app.Open(app.Config{Engine: engine, Dir: dir, Base: base})
		must(t, err)
		_, err = a.Ingest(ctx, strings.NewReader(weather(1, 0, 8)), app.IngestOptions{Station: `<odd> "name"`})
		must(t, err)
		_, err = a.Analyze(ctx, nil, false, nil)
		must(t, err)
		text := strings.Join(timeless(t, a), "\n")
		if strings.Contains(text, "<urn:sensegraph:stream/") != (i == 0) || strings.Contains(text, "<https://example.org/id/stream/") != (i > 0) {
			t.Errorf("opening %d has the wrong IRIs", i)
		}
		must(t, a.Close())
	}
}
