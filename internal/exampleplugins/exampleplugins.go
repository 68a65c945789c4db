// Package exampleplugins builds the example analyzers for tests, outside the checkout, as their authors would.
package exampleplugins

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/sensegraph/sensegraph/internal/shareddata"
)

const module = "github.com/sensegraph/sensegraph"

// Go builds the named example as a module of its own and returns the executable.
func Go(t testing.TB, name string) string {
	t.Helper()
	root, dir := shareddata.Root(t), t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(filepath.Join(root, "plugins", "examples", name))))
	// Starting from our own requirements lets the build run from the module cache.
	copyFile(t, filepath.Join(root, "go.mod"), dir)
	copyFile(t, filepath.Join(root, "go.sum"), dir)
	run(t, dir, "go", "mod", "edit", "-module=example.org/"+name, "-require="+module+"@v0.0.0", "-replace="+module+"="+root)
	executable := filepath.Join(dir, name)
	if runtime.GOOS == "windows" {
		executable += ".exe"
	}
	run(t, dir, "go", "build", "-o", executable, ".")
	return executable
}

// Python sets up the named example and returns its script. The interpreter is $SENSEGRAPH_PYTHON, or else python3.
func Python(t testing.TB, name string) string {
	t.Helper()
	python, err := exec.LookPath(cmp.Or(os.Getenv("SENSEGRAPH_PYTHON"), "python3"))
	if err != nil || runtime.GOOS == "windows" || exec.Command(python, "-c", "import grpc_tools").Run() != nil {
		shareddata.Missing(t, "Python with grpcio and grpcio-tools (set SENSEGRAPH_PYTHON)")
	}
	plugins, dir := filepath.Join(shareddata.Root(t), "plugins"), t.TempDir()
	copyFile(t, filepath.Join(plugins, "sdk", "python", "sensegraph_plugin.py"), dir)
	run(t, dir, python, "-m", "grpc_tools.protoc", "-I", filepath.Join(plugins, "sdk", "protocol"), "--python_out=.", "analyzer.proto")
	source, err := os.ReadFile(filepath.Join(plugins, "examples", name, name+".py"))
	must(t, err)
	script := filepath.Join(dir, name+".py")
	must(t, os.WriteFile(script, bytes.Replace(source, []byte("/usr/bin/env python3"), []byte(python), 1), 0o700))
	return script
}

func copyFile(t testing.TB, path, dir string) {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, filepath.Base(path)), data, 0o600))
}

func run(t testing.TB, dir, program string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
