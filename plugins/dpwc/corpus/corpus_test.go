package corpus

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/sensegraph/sensegraph/plugins/sdk/sdktest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t testing.TB, host *sdktest.Host, documents ...Document) []string {
	w := NewWriter(host)
	for _, d := range documents {
		must(0, w.Add(t.Context(), d))
	}
	must(0, w.Flush(t.Context()))
	return w.Segments
}

func body(text string) Document { return Document{Title: []string{}, Body: strings.Fields(text)} }

func TestSearchRanksByBM25(t *testing.T) {
	host := sdktest.NewHost()
	segments := append(write(t, host, body("rain wind sun cloud fog"), body("rain wind"), body("rain wind"), body("sun cloud")),
		write(t, host, body("rain rains"), body("hail wind sun"))...)
	index := must(Open(t.Context(), host, segments))
	for query, want := range map[string]string{
		"rain":      "[[rain rains] [rain wind] [rain wind sun cloud fog]]", // more often, then shorter; the repeat is gone
		"hail wind": "[[hail wind sun] [rain wind] [rain wind sun cloud fog]]",
		"snow":      "[]",
	} {
		var got [][]string
		for _, d := range must(index.Search(t.Context(), host, strings.Fields(query), 3)) {
			got = append(got, d.Body)
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%s: %v", query, got)
		}
	}
}

func TestManyBlocksAndShards(t *testing.T) {
	host := sdktest.NewHost()
	var documents, read []Document
	for i := range 30_000 {
		documents = append(documents, Document{[]string{"title"}, strings.Fields(fmt.Sprintf("w%d common v%d x", i, i%7)), fmt.Sprint("http://pages.test/", i)})
	}
	segments := write(t, host, documents...)
	must(0, Each(t.Context(), host, segments, func(d Document) error { read = append(read, d); return nil }))
	if !reflect.DeepEqual(read, documents) {
		t.Error("the documents changed")
	}
	index := must(Open(t.Context(), host, segments))
	if s := index.segments[0]; s.shards < 2 || len(s.firsts) < 2 {
		t.Fatalf("%d shards, %d blocks", s.shards, len(s.firsts))
	}
	for _, i := range []int{0, index.segments[0].firsts[1] - 1, index.segments[0].firsts[1], 29_999} {
		if got := must(index.Search(t.Context(), host, documents[i].Body[:1], 5)); !reflect.DeepEqual(got, documents[i:i+1]) {
			t.Errorf("%d: %v", i, got)
		}
	}
}

func TestSweepSparesListedAndRecentSegments(t *testing.T) {
	host, ctx := sdktest.NewHost(), t.Context()
	listed, retired, recent := write(t, host, body("rain")), write(t, host, body("snow")), write(t, host, body("hail"))
	must(0, host.PutBlob(ctx, segmentPrefix+"000000000001-abandoned/head", []byte("x")))
	must(0, PutSource(ctx, host, Source{Name: "a", Segments: listed}))
	must(0, Sweep(ctx, host, append(retired, listed...)))
	must(Open(ctx, host, append(listed, recent...)))
	if keys := must(host.Blobs(ctx, segmentPrefix)); len(keys) != 6 {
		t.Error(keys)
	}
}

func FuzzDamagedBlobs(f *testing.F) {
	f.Add(uint8(1), []byte{3, 200, 1, 1})
	f.Add(uint8(0), []byte{0, 0, 9})
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		host, ctx := sdktest.NewHost(), t.Context()
		segments := write(t, host, body("rain wind"), body("rain"))
		key := []string{partKey(segments[0], "documents", 0), partKey(segments[0], "postings", 0)}[which%2]
		must(0, host.PutBlob(ctx, key, append([]byte{}, data...)))
		if got, err := must(Open(ctx, host, segments)).Search(ctx, host, []string{"rain"}, 5); err == nil && len(got) > 2 {
			t.Error(got)
		}
	})
}
