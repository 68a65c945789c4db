package gizmo

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/dop251/goja"
)

// clique has more paths of a few steps than could ever be walked.
func clique() string {
	var data strings.Builder
	for i := range 900 {
		fmt.Fprintf(&data, "<n%d> <p> <n%d> .\n", i/30, i%30)
	}
	return data.String()
}

var endless = "g.V()" + strings.Repeat(".out()", 12)

func TestRunawayQueriesAreStoppedWithAnErrorThatSaysWhy(t *testing.T) {
	short := load(t, clique(), Limits{Time: 300 * time.Millisecond})
	small := load(t, clique(), Limits{Time: time.Minute, Memory: 32 << 20, ResultBytes: 1 << 20})
	for _, c := range []struct {
		fixture
		script, want string
	}{
		{short, `for (;;) {}`, "time limit"},
		{short, `/^(a+)+(?=b)$/.test("a".repeat(60))`, "time limit"},
		{short, endless + ".count()", "time limit"},
		{short, endless + `.filter(regex("never")).all()`, "time limit"},
		{short, "for (;;) try { " + endless + ".count() } catch (e) {}", "time limit"},
		{small, `"x".repeat(1 << 30).length`, "memory limit"},
		{small, `var all = []; for (;;) all.push({n: all.length})`, "memory limit"},
		{small, endless + ".order().getLimit(1 << 30)", "memory limit"},
		{small, endless + ".all()", "size limit"},
		{small, "var rows = " + endless + ".toArray()", "size limit"},
		{small, `for (;;) g.emit("x".repeat(1000))`, "size limit"},
		{small, "g.V()" + strings.Repeat(".both()", 60) + ".all()", "steps"},
		{small, `var m = g.M().both(); for (var i = 0; i < 8; i++) m = m.follow(m); g.V().follow(m).all()`, "steps"},
		{small, "g.V()" + strings.Repeat(`.tag("t").out().back("none")`, 5000) + ".all()", "steps"},
		{small, strings.Repeat(" ", MaxQueryBytes+1), "longer"},
	} {
		_, err := c.Gizmo(t.Context(), c.snap, c.script, Options{})
		if !errors.Is(err, ErrLimit) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.70s: %v; want an error with %q", c.script, err, c.want)
		}
	}
	small.expect([][2]string{ // a page of a long order needs no more memory than its own
		{`g.V().out().tag("t").out().out().order("t", "desc").skip(26999).limit(2).tagArray()`, `[{"id":"<n29>","t":"<n9>"},{"id":"<n0>","t":"<n8>"}]`},
	})
	if spent := small.spent.Load(); spent != 0 {
		t.Errorf("finished queries still hold %d bytes", spent)
	}
	nested := "{ n " + strings.Repeat("{ id, p ", 10) + strings.Repeat("}", 11)
	if _, err := small.GraphQL(t.Context(), small.snap, nested); !errors.Is(err, ErrLimit) {
		t.Errorf("%s: %v", nested, err)
	}
}

func TestAQueryEndsWhenItsCallerLeaves(t *testing.T) {
	f := load(t, clique(), Limits{Time: time.Hour})
	for _, script := range []string{"for (;;) {}", endless + ".count()"} {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(100*time.Millisecond, cancel)
		if _, err := f.Gizmo(ctx, f.snap, script, Options{}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: %v", script, err)
		}
	}
}

func TestMistakesAreExplained(t *testing.T) {
	f := load(t, rivers, Limits{})
	for script, want := range map[string]string{
		"g.V(\n.all()":                         "line 2, column 1: SyntaxError: Unexpected token",
		"\ng.V().outs().all()":                 "line 2, column 11: TypeError: Object has no member 'outs'",
		`g.V().limit("many").all()`:            `limit(): expected a number, not "many"`,
		`g.V().filter(/a/).all()`:              "expected a node, path or filter",
		`g.V().filter(regex("(")).all()`:       "regex(): error parsing regexp",
		`g.V(null).all()`:                      "V(): expected a node, not null",
		`g.V().out("<feeds>")`:                 "end it with .all()",
		`g.V().followR(g.M().labels()).all()`:  "cannot be run",
		`(function f() { f() })()`:             "nest too deeply",
		`throw {toString() { throw "again" }}`: "threw an exception",
	} {
		if _, err := f.Gizmo(t.Context(), f.snap, script, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v; want an error with %q", script, err, want)
		}
	}
}

func TestScriptsShareNothingAndReadNoFiles(t *testing.T) {
	load(t, rivers, Limits{}).expect([][2]string{
		{`leak = 1; Array.prototype.leak = 1; g.emit(0)`, `[0]`},
		{`[typeof leak, typeof [].leak, typeof require, typeof process]`, `["undefined","undefined","undefined","undefined"]`},
		{"1\n//# sourceMappingURL=testdata/same.js", `[1]`},
	})
}

// FuzzChain checks that the arguments which the chain parser accepts mean what they do in JavaScript.
func FuzzChain(f *testing.F) {
	for _, seed := range []string{`"a\n\u00e9\""`, `'<a>', [1, -2.5e3, null], true`, "010", "1 // one\n", `"\ud83d"`, "[,]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, args string) {
		c, ok := parseChain("f(" + args + ")")
		if !ok || strings.ContainsAny(args, "()") {
			return
		}
		want, err := goja.New().RunString("[" + args + "]")
		if err != nil {
			t.Fatalf("accepted %q, which is not JavaScript: %v", args, err)
		}
		floats := func(values []any) []any {
			values = flatten(values)
			for i, v := range values {
				if n, ok := v.(int64); ok {
					values[i] = float64(n)
				}
			}
			return values
		}
		if got, want := floats(c.calls[0].args), floats(want.Export().([]any)); !reflect.DeepEqual(got, want) {
			t.Errorf("read %q as %#v, want %#v", args, got, want)
		}
	})
}
