package cli

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/servertest"
)

func TestImportQueryAndExport(t *testing.T) {
	data, copied := t.TempDir(), t.TempDir()
	one := tempFile(t, "one.ttl", `<#roof> <urn:height> 12.5 ; <urn:owner> _:b0 .`)
	two := tempFile(t, "two.TTL", `_:b0 <urn:height> 3 .`)
	refused(t, "bad.nt: line 1, column 1", "import", "--data", data, one, tempFile(t, "bad.nt", "this is garbage .\n"))
	refused(t, "missing.ttl", "import", "--data", data, one, "missing.ttl")
	if got := run(t, "import", "--data", data, one, two); got != "3 quads read: 3 new, 0 already held\n" {
		t.Errorf("import said %q", got)
	}

	ranked := `g.V().save("<urn:height>", "h").order("h", "desc").limit(1).all()`
	if got := run(t, "query", "--data", data, ranked); got != "h     id\n12.5  <"+fileURL(one)+"#roof>\n" {
		t.Errorf("the table is %q", got)
	}
	if got, stderr, _ := try(`var n = g.V().out("<urn:owner>").out().count(); g.emit({n})`, "query", "--data", data, "--json"); got != "{\"n\":0}\n" {
		t.Errorf("two files' blank nodes met: %q %s", got, stderr)
	}
	got := run(t, "query", "--data", data, "--json", "--lang", "graphql", "--variables", `{"p": "urn:height"}`, `query ($p: String!) { node(iri: $p) { kind } }`)
	if got != `{"node":{"kind":"IRI"}}`+"\n" {
		t.Errorf("GraphQL gave %q", got)
	}
	refused(t, `line 1, column 3: Cannot query field "x"`, "query", "--data", data, "--lang", "graphql", "{ x }")
	refused(t, "sensegraph: Syntax Error", "query", "--data", data, "--lang", "cayley-graphql", "{")
	refused(t, "unknown language", "query", "--data", data, "--lang", "sql", "x")

	dump := filepath.Join(t.TempDir(), "dump.trig.gz")
	run(t, "export", "--data", data, "--output", dump)
	refused(t, "no graph", "export", "--data", data, "--output", dump, "--graph", "urn:none")
	if got := runJSON[app.Imported](t, "import", "--data", copied, dump); got[0].New != 3 {
		t.Errorf("the dump gave %+v", got)
	}
	if got, stderr, _ := try(run(t, "export", "--data", data), "import", "--data", copied, "-"); !strings.Contains(got, "1 already held") {
		t.Errorf("a pipe gave %q %s", got, stderr)
	}
}

func TestAQuerysLanguageIsToldFromItsStart(t *testing.T) {
	for query, want := range map[string]string{
		"# all\n select * {?s ?p ?o}": "sparql", "ASK{}": "sparql", "{ methods }": "graphql", "query ($a: ID!) {}": "graphql",
		"g.V().all()": "gizmo", "base = g.V()": "gizmo", "query = 1": "gizmo", "selected()": "gizmo", "": "gizmo",
	} {
		if got := languageOf(query); got != want {
			t.Errorf("%q is taken for %s, want %s", query, got, want)
		}
	}
}

func TestAKilledImportIsWholeOrAbsent(t *testing.T) {
	const quads = 100_000
	var document strings.Builder
	for i := range quads {
		fmt.Fprintf(&document, "<urn:s%d> <urn:p> \"%x\" .\n", i, uint64(i)*0x9e3779b97f4a7c15)
	}
	file := tempFile(t, "big.nt", document.String())
	stored := func(dir string) (bytes int64) {
		_ = fs.WalkDir(os.DirFS(dir), ".", func(_ string, entry fs.DirEntry, err error) error {
			if err == nil {
				if info, err := entry.Info(); err == nil && !entry.IsDir() {
					bytes += info.Size()
				}
			}
			return nil
		})
		return bytes
	}
	// It is killed once the store exists, and once the commit has begun to reach the disk.
	for _, bytes := range []int64{0, 200_000} {
		data := t.TempDir()
		cmd := program("import", "--data", data, file)
		servertest.Must(t, cmd.Start())
		for deadline := time.Now().Add(2 * time.Minute); stored(data) <= bytes && time.Now().Before(deadline); {
			time.Sleep(200 * time.Microsecond)
		}
		_, _ = cmd.Process.Kill(), cmd.Wait()
		if n := strings.Count(run(t, "export", "--data", data), "\n"); n != 0 && n != quads {
			t.Errorf("a kill at %d bytes left %d quads", bytes, n)
		}
	}
}
