package host_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/sensegraph/sensegraph/plugins/host"
	"github.com/sensegraph/sensegraph/plugins/sdk"
)

// roleVariable makes the test binary play a plugin, or a server that is about to be killed.
const roleVariable = "HOST_TEST_ROLE"

func TestMain(m *testing.M) {
	switch os.Getenv(roleVariable) {
	case "":
		os.Exit(m.Run())
	case "chatty":
		fmt.Println("loading my library...")
		fallthrough
	case "plugin":
		sdk.Serve(testPlugin())
	case "wrong-version":
		fmt.Println("1|99|unix|" + os.Getenv("PLUGIN_UNIX_SOCKET_DIR") + "/socket|grpc")
	case "no-plugin":
		os.Exit(0)
	case "broken":
		fmt.Fprintln(os.Stderr, "no module named numpy")
		os.Exit(3)
	case "server":
		p := host.New(spec("plugin"))
		f, err := p.Analyze(context.Background(), named("spawn"))
		if err != nil {
			panic(err)
		}
		fmt.Println(p.Status().PID, int(f.Vector[0])<<12|int(f.Vector[1]))
	}
	time.Sleep(time.Hour)
}

func spec(role string) host.Spec {
	path, _ := os.Executable()
	return host.Spec{Path: path, Env: []string{roleVariable + "=" + role}}
}

func start(t testing.TB, s host.Spec) *host.Process {
	t.Helper()
	p := host.New(s)
	t.Cleanup(func() { p.Close() })
	return p
}

// named is a request for the behaviour of that name.
func named(name string) *sdk.Request { return &sdk.Request{Stream: sdk.Stream{ID: "s", Name: name}} }

func eventually(t *testing.T, what string, ok func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !ok(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func testPlugin() sdk.Plugin {
	return sdk.Plugin{
		Name: "rogue", Version: "1", Analyzer: rogue{},
		Settings: []sdk.Param{{Name: "colour", Default: "red"}},
		Actions: []sdk.Action{
			{Name: "echo", NeedsStream: true, Params: []sdk.Param{{Name: "word", Default: "hello"}}, Run: echo},
			{Name: "store", Writes: true, Run: store},
			{Name: "sneak", Run: store},
		},
	}
}

func echo(ctx context.Context, req *sdk.ActionRequest) (*sdk.ActionResult, error) {
	req.Progress("half \x1b[2Jway")
	series, err := req.Host.Readings(ctx, req.Streams[0].ID)
	report, _ := json.Marshal(req.Params["word"])
	return &sdk.ActionResult{Series: series, Report: report}, err
}

func store(ctx context.Context, req *sdk.ActionRequest) (*sdk.ActionResult, error) {
	err := errors.Join(req.Host.PutBlob(ctx, "a/input", req.Input), req.Host.PutBlob(ctx, "a/empty", []byte{}), req.Host.PutBlob(ctx, "a/old", nil))
	keys, _ := req.Host.Blobs(ctx, "a/")
	report, _ := json.Marshal(keys)
	return &sdk.ActionResult{Report: report, Reanalyze: true}, err
}

// rogue does what the stream's name tells it to.
type rogue struct{}

func (rogue) Analyze(ctx context.Context, req *sdk.Request) (*sdk.Findings, error) {
	if f, ok := badFindings()[req.Stream.Name]; ok {
		return f(), nil
	}
	switch req.Stream.Name {
	case "crash":
		fmt.Println("last words")
		os.Exit(7)
	case "panic":
		panic("index out of range")
	case "hang":
		time.Sleep(time.Hour)
	case "wait":
		<-ctx.Done()
		return nil, ctx.Err()
	case "ask":
		_, err := req.Host.Blob(ctx, "key")
		return nil, err
	case "flood":
		for i := range 3000 {
			fmt.Println(i, strings.Repeat("x", 1000))
		}
		os.Stderr.Write(bytes.Repeat([]byte("\x1b"), 1<<20))
		fmt.Fprintln(os.Stderr, "\nthe end")
	case "eat":
		var kept [][]byte
		for range 250 {
			kept = append(kept, bytes.Repeat([]byte{1}, 4<<20))
			time.Sleep(10 * time.Millisecond)
		}
		return &sdk.Findings{Model: kept[0][:1]}, nil
	case "spawn":
		child := exec.Command("sleep", "600")
		if err := child.Start(); err != nil {
			return nil, err
		}
		return &sdk.Findings{Vector: []float32{float32(child.Process.Pid >> 12), float32(child.Process.Pid & 4095)}}, nil
	case "environment":
		return &sdk.Findings{Model: []byte(strings.Join(os.Environ(), "\n"))}, nil
	case "short":
		return nil, sdk.TooLittleData("needs a day")
	case "mirror":
		f := fullFindings()
		f.Report, _ = json.Marshal(map[string]any{"stream": req.Stream, "settings": req.Settings, "model": req.Model, "identify": req.IdentifyOnly})
		return f, nil
	}
	return &sdk.Findings{Vector: []float32{float32(req.Series.Len())}}, nil
}

func (rogue) Fit(ctx context.Context, req *sdk.FitRequest) ([]byte, error) {
	model, err := req.Host.Blob(ctx, req.Model)
	if err != nil {
		return nil, err
	}
	// All at once, to show that each asker gets its own reply.
	failures := make(chan error)
	for _, e := range req.Examples {
		go func() {
			s, err := req.Host.Stream(ctx, e.Stream.ID)
			if err == nil && s.Name != e.Group {
				err = fmt.Errorf("asked for %s and got %s", e.Group, s.Name)
			}
			failures <- err
		}()
	}
	for range req.Examples {
		err = errors.Join(err, <-failures)
	}
	return model, err
}

func (rogue) Compare(_ context.Context, req *sdk.CompareRequest) ([]float64, error) {
	var weights []float64
	for _, o := range req.Others {
		for _, v := range o.Vector {
			weights = append(weights, float64(v)*float64(len(o.Model))/float64(req.Series.Len()))
		}
	}
	return weights, nil
}

func fullFindings() *sdk.Findings {
	return &sdk.Findings{
		Candidates: []sdk.Candidate{{Property: "air_temperature", Confidence: 0.5, Unit: "K", Reasons: []string{"warm"}}},
		Vector:     []float32{1, 2}, Model: []byte{0, 1},
		Triples: []sdk.Triple{{Predicate: "urn:x:p", Object: sdk.Node("_:b")}, {Subject: "_:b", Predicate: "urn:x:q", Object: sdk.Number(1.5)}},
		Periods: []sdk.Period{{From: -5, To: 9, Kind: "gap", Reason: "nothing came"}},
	}
}

// badFindings are keyed by what the refusal must say.
func badFindings() map[string]func() *sdk.Findings {
	triples := func(n int, predicate string, o sdk.Object) func() *sdk.Findings {
		return func() *sdk.Findings {
			f := &sdk.Findings{Triples: make([]sdk.Triple, n)}
			for i := range f.Triples {
				f.Triples[i] = sdk.Triple{Predicate: predicate, Object: o}
			}
			return f
		}
	}
	return map[string]func() *sdk.Findings{
		"vector element 0 is NaN": func() *sdk.Findings { return &sdk.Findings{Vector: []float32{float32(math.NaN())}} },
		"confidence is NaN": func() *sdk.Findings {
			return &sdk.Findings{Candidates: []sdk.Candidate{{Property: "p", Confidence: math.NaN()}}}
		},
		"not an absolute IRI":    triples(1, "has space", sdk.Text("")),
		"only the host may":      triples(1, "http://www.w3.org/ns/sosa/observedProperty", sdk.Node("urn:x:o")),
		"finite xsd:double":      triples(1, "urn:x:p", sdk.Number(math.NaN())),
		"10001 triples":          triples(10_001, "urn:x:p", sdk.Text("")),
		"and hold 10000 triples": triples(1_000_000, "urn:x:p", sdk.Text("")),
	}
}
