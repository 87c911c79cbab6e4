package atomicfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestReplaceIsAtomic(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "pin.json")
	expect := func(err, expectedErr error, expected string) {
		t.Helper()
		actual, _ := os.ReadFile(path)
		if entries, _ := os.ReadDir(dir); !errors.Is(err, expectedErr) || string(actual) != expected || len(entries) != 1 {
			t.Fatalf("got %v, %q and the files %v", err, actual, entries)
		}
	}
	expect(Create(path, WriteBytes([]byte("old"))), nil, "old")
	expect(Create(path, WriteBytes([]byte("new"))), fs.ErrExist, "old")
	expect(Replace(path, func(w io.Writer) error { return errors.Join(WriteBytes([]byte("n"))(w), io.ErrShortWrite) }), io.ErrShortWrite, "old")
	expect(Replace(path, WriteBytes([]byte("new"))), nil, "new")

	err := Create(filepath.Join(dir, ".pin.json.0123abcd.tmp"), WriteBytes(nil))
	RemoveStale(dir)
	expect(err, nil, "new")
}
