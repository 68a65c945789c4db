package host_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sensegraph/sensegraph/plugins/host"
	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/sdk/sdktest"
)

func wave(n int) sdk.Series {
	return sdktest.Series(n, time.Second, func(i int) float64 { return math.Sin(float64(i)) })
}

func wantError(t *testing.T, err, kind error, text string) {
	t.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		t.Fatalf("got error %v, want %v with %q", err, kind, text)
	}
}

func TestInfoAndFindingsCrossIntact(t *testing.T) {
	p := start(t, spec("chatty"))
	if info, err := p.Info(t.Context()); err != nil || !reflect.DeepEqual(info, testPlugin().Info()) {
		t.Fatalf("Info = %+v, %v", info, err)
	}
	stream := sdk.Stream{
		ID: "a", Revision: "b", Name: "mirror", Unit: "\xb0C", Description: "c", Station: "d", Tags: []string{"e"}, Label: "f",
		Property: "g", Siblings: []string{"h"}, SiblingRevisions: []string{"i"}, Upstream: []string{"j"},
	}
	got, err := p.Analyze(t.Context(), &sdk.Request{Env: sdk.Env{Model: "m"}, Stream: stream, IdentifyOnly: true})
	stream.Unit = "\uFFFDC"
	want := fullFindings()
	want.Report, _ = json.Marshal(map[string]any{"stream": stream, "settings": sdk.Values{"colour": "red"}, "model": "m", "identify": true})
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v\nwant %+v", got, err, want)
	}
	if log := p.Status().Log; !slices.Equal(log, []string{"loading my library..."}) {
		t.Errorf("log = %q", log)
	}
}

func TestErrorsKeepTheirIdentity(t *testing.T) {
	p := start(t, spec("plugin"))
	_, err := p.Analyze(t.Context(), named("short"))
	wantError(t, err, sdk.ErrTooLittleData, "needs a day")
	req := named("ask")
	req.Host = sdktest.NewHost()
	_, err = p.Analyze(t.Context(), req)
	wantError(t, err, sdk.ErrNotFound, `blob "key"`)
	req.Settings = sdk.Values{"color": "blue"}
	_, err = p.Analyze(t.Context(), req)
	wantError(t, err, sdk.ErrInvalid, "known: colour")
	_, err = p.Analyze(t.Context(), named("panic"))
	wantError(t, err, nil, "panic: index out of range")
	if s := p.Status(); s.Restarts != 0 || s.State != host.Running {
		t.Errorf("an error restarted the process: %+v", s)
	}
}

func TestFitMovesLargeBlobsAndServesConcurrentAsks(t *testing.T) {
	h := sdktest.NewHost()
	model := bytes.Repeat([]byte("0123456789a"), 1<<20)
	req := &sdk.FitRequest{Env: sdk.Env{Host: h, Model: h.AddModel(model)}}
	for i := range 200 {
		name := fmt.Sprint("n", i)
		req.Examples = append(req.Examples, sdk.Example{Stream: h.Add(sdk.Stream{Name: name}, sdk.Series{}), Group: name})
	}
	if got, err := start(t, spec("plugin")).Fit(t.Context(), req); err != nil || !bytes.Equal(got, model) {
		t.Fatalf("got %d bytes, %v", len(got), err)
	}
	small := spec("plugin")
	small.MaxPayload = 1 << 20
	_, err := start(t, small).Fit(t.Context(), req)
	wantError(t, err, host.ErrBadOutput, "larger than 1 MiB")
}

func TestCompareChecksWeights(t *testing.T) {
	p := start(t, spec("plugin"))
	compare := func(vector ...float32) ([]float64, error) {
		return p.Compare(t.Context(), &sdk.CompareRequest{Series: wave(4), Others: []sdk.Other{{Vector: vector, Model: []byte("ab")}}})
	}
	if got, err := compare(1); err != nil || !slices.Equal(got, []float64{0.5}) {
		t.Fatalf("got %v, %v", got, err)
	}
	_, err := compare(3)
	wantError(t, err, host.ErrBadOutput, "not from 0 to 1")
	_, err = compare(1, 1)
	wantError(t, err, host.ErrBadOutput, "2 weights for 1")
}

func TestActions(t *testing.T) {
	p, h, series := start(t, spec("plugin")), sdktest.NewHost(), wave(400_001)
	var progress []string
	req := &sdk.ActionRequest{Env: sdk.Env{Host: h}, Input: []byte("body"), Progress: func(s string) { progress = append(progress, s) }}
	_, err := p.Act(t.Context(), "echo", req)
	wantError(t, err, sdk.ErrInvalid, "needs a stream")
	_, err = p.Act(t.Context(), "ecko", req)
	wantError(t, err, sdk.ErrNotFound, "echo, store")
	_, err = p.Act(t.Context(), "sneak", req)
	wantError(t, err, nil, "declares Writes")

	req.Streams = []sdk.Stream{h.Add(sdk.Stream{}, series)}
	got, err := p.Act(t.Context(), "echo", req)
	if err != nil || !slices.Equal(got.Series.Times, series.Times) || !slices.Equal(got.Series.Values, series.Values) || string(got.Report) != `"hello"` {
		t.Fatalf("echo changed its input: %v", err)
	}
	if !slices.Equal(progress, []string{"half  [2Jway"}) {
		t.Errorf("progress = %q", progress)
	}

	_ = h.PutBlob(t.Context(), "a/old", []byte("x"))
	got, err = p.Act(t.Context(), "store", req)
	stored, _ := h.Blob(t.Context(), "a/input")
	if err != nil || string(got.Report) != `["a/empty","a/input"]` || !got.Reanalyze || string(stored) != "body" {
		t.Fatalf("store gave %+v, %v and kept %q", got, err, stored)
	}
}

func BenchmarkCall(b *testing.B) {
	p := start(b, spec("plugin"))
	for _, n := range []int{0, 10_000, 2_000_000} {
		b.Run(fmt.Sprint(n, "-readings"), func(b *testing.B) {
			req := &sdk.Request{Series: wave(n)}
			for b.Loop() {
				if _, err := p.Analyze(b.Context(), req); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(n*b.N)/b.Elapsed().Seconds()/1e6, "Mreadings/s")
		})
	}
}

func BenchmarkStart(b *testing.B) {
	for b.Loop() {
		p := host.New(spec("plugin"))
		if _, err := p.Info(b.Context()); err != nil {
			b.Fatal(err)
		}
		p.Close()
	}
}
