// Package testfiles finds the public files that some tests read. The project does not
// hold them: they are in the directory "shared" beside it.
package testfiles

import (
	"os"
	"path/filepath"
	"testing"
)

// Shared returns the full path of a file or directory there, which need not exist.
func Shared(t testing.TB, name string) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return filepath.Join(dir, "..", "shared", name)
}

// Require is Shared, but skips the test if nothing is there.
func Require(t testing.TB, name string) string {
	t.Helper()
	path := Shared(t, name)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("the public files are not at %s", path)
	}
	return path
}
