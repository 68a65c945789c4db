// Package shareddata finds the real data and public test suites that tests read but the repository does not hold.
package shareddata

import (
	"os"
	"path/filepath"
	"testing"
)

// Path joins elem to $SENSEGRAPH_TESTDATA, which defaults to ../shared/data beside the checkout.
// Where that is absent it skips the test, or fails it if $CI is set.
func Path(t testing.TB, elem ...string) string {
	t.Helper()
	base := os.Getenv("SENSEGRAPH_TESTDATA")
	if base == "" {
		base = filepath.Join(Root(t), "..", "shared", "data")
	}
	path := filepath.Join(append([]string{base}, elem...)...)
	if _, err := os.Stat(path); err != nil {
		Missing(t, "test data (set SENSEGRAPH_TESTDATA): "+path)
	}
	return path
}

// Missing skips a test that lacks data or a program, or fails it if $CI is set.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("missing %s", what)
	}
	t.Skipf("missing %s", what)
}

// Root is the folder that holds go.mod.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatal("no go.mod above the working directory")
	return ""
}
