package sdk_test

import (
	"errors"
	"math"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/sdk/sdktest"
)

func TestSDKPullsInNoServerLibrary(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", ".", "./sdktest").Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, heavy := range []string{"cayley", "pebble", "gin-gonic", "sensegraph/server", "sensegraph/graph"} {
		if strings.Contains(string(out), heavy) {
			t.Errorf("the SDK depends on %s", heavy)
		}
	}
}

func TestValueReader(t *testing.T) {
	r := sdk.Values{"n": " 7 ", "x": "1e-3", "on": "TRUE", "d": "2d", "at": "1970-01-01 02:00+01:00", "word": "SAX"}.Read()
	if r.Int("n", 0, 7) != 7 || r.Float("x", 0, 1) != 0.001 || !r.Bool("on") || r.Bool("unset") || r.Duration("d") != 48*time.Hour ||
		r.Duration("unset") != 0 || r.Time("at") != int64(time.Hour) || r.OneOf("word", "slope", "sax") != "sax" || r.Err() != nil {
		t.Errorf("a good value was misread: %v", r.Err())
	}
	for value, read := range map[string]func(*sdk.ValueReader){
		"8":          func(r *sdk.ValueReader) { r.Int("v", 0, 7) },
		"NaN":        func(r *sdk.ValueReader) { r.Float("v", 0, 1) },
		"maybe":      func(r *sdk.ValueReader) { r.Bool("v") },
		"-1h":        func(r *sdk.ValueReader) { r.Duration("v") },
		"250000d":    func(r *sdk.ValueReader) { r.Duration("v") },
		"1h2d":       func(r *sdk.ValueReader) { r.Duration("v") },
		"3000-01-01": func(r *sdk.ValueReader) { r.Time("v") },
		"":           func(r *sdk.ValueReader) { r.OneOf("v", "a") },
	} {
		r := sdk.Values{"v": value}.Read()
		if read(r); !errors.Is(r.Err(), sdk.ErrInvalid) || !strings.Contains(r.Err().Error(), `v is "`+value+`"`) {
			t.Errorf("%q gave %v", value, r.Err())
		}
	}
}

func TestModelCacheDecodesOnceAndForgetsFailures(t *testing.T) {
	var cache sdk.ModelCache[string]
	var decodes atomic.Int32
	h := sdktest.NewHost()
	get := func(key string) (string, error) {
		return cache.Get(t.Context(), sdk.Env{Host: h, Model: key}, func(data []byte) (string, error) {
			decodes.Add(1)
			return string(data), nil
		})
	}
	if _, err := get("a"); !errors.Is(err, sdk.ErrNotFound) {
		t.Fatalf("a missing model gave %v", err)
	}
	var group sync.WaitGroup
	for i := range 40 {
		key := "ab"[i%2:][:1]
		_ = h.PutBlob(t.Context(), key, []byte(key))
		group.Go(func() {
			if got, err := get(key); got != key || err != nil {
				t.Errorf("model %s = %q, %v", key, got, err)
			}
		})
	}
	if group.Wait(); decodes.Load() != 2 {
		t.Errorf("%d decodes of two models", decodes.Load())
	}
}

func TestFindingsValidation(t *testing.T) {
	triple := func(subject, predicate string, o sdk.Object) sdk.Findings {
		return sdk.Findings{Triples: []sdk.Triple{{Subject: subject, Predicate: predicate, Object: o}}}
	}
	const p = "urn:x:p"
	for _, o := range []sdk.Object{sdk.Text("a\n\"b\""), sdk.Number(-1e300), sdk.Integer(-3), sdk.Bool(true), sdk.Time(-1), sdk.Node("https://example.org/é#a")} {
		if f := triple("_:a", p, o); f.Validate() != nil {
			t.Errorf("%+v: %v", o, f.Validate())
		}
	}
	for reason, f := range map[string]sdk.Findings{
		"subject":        triple("relative/path", p, sdk.Text("")),
		"predicate":      triple("", "_:p", sdk.Text("")),
		"object":         triple("", p, sdk.Node("urn:a> <urn:b")),
		"datatype":       triple("", p, sdk.Object{Value: "1", Datatype: "integer"}),
		"both":           triple("", p, sdk.Object{Node: p, Value: "1"}),
		"xsd:double":     triple("", p, sdk.Number(math.Inf(1))),
		"xsd:integer":    triple("", p, sdk.Object{Value: "1.5", Datatype: sdk.Integer(0).Datatype}),
		"xsd:dateTime":   triple("", p, sdk.Object{Value: "today", Datatype: sdk.Time(0).Datatype}),
		"UTF-8":          triple("", p, sdk.Text("\xff")),
		"only the host":  triple("urn:x:sensor", "http://www.w3.org/ns/sosa/observes", sdk.Node(p)),
		"more than 1":    {Candidates: []sdk.Candidate{{Property: "a", Confidence: 0.6}, {Property: "b", Confidence: 0.6}}},
		"a name such":    {Candidates: []sdk.Candidate{{Property: "air temperature"}}},
		"one line":       {Candidates: []sdk.Candidate{{Property: "a", Reasons: []string{"\x1b[2J"}}}},
		"ends before":    {Periods: []sdk.Period{{From: 2, To: 1, Kind: "gap"}}},
		"one word":       {Periods: []sdk.Period{{}}},
		"JSON object":    {Report: []byte("[1]")},
		"bytes of model": {Model: make([]byte, sdk.MaxModel+1)},
	} {
		if err := f.Validate(); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("want %q, got %v", reason, err)
		}
	}
}

func TestInfoValidation(t *testing.T) {
	for reason, info := range map[string]sdk.Info{
		"plugin name":    {Name: "../Up", Version: "1"},
		"version":        {Name: "a"},
		"declared twice": {Name: "a", Version: "1", Actions: []sdk.ActionInfo{{Name: "x"}, {Name: "x"}}},
		"setting name":   {Name: "a", Version: "1", Settings: []sdk.Param{{Name: "a=b"}}},
	} {
		if err := info.Validate(); err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("want %q, got %v", reason, err)
		}
	}
}

func FuzzAcceptedIRIsSuitTheGraph(f *testing.F) {
	for _, seed := range []string{"urn:a", "https://example.org/é?a=%20#b", "a:b c", "x:%zz", "x:\u00a0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, iri string) {
		findings := sdk.Findings{Triples: []sdk.Triple{{Predicate: iri}}}
		if findings.Validate() == nil && !rdf.ValidIRI(iri) {
			t.Errorf("%q was accepted", iri)
		}
	})
}
