// Package atomicfile writes files that survive a crash whole or not at all.
package atomicfile

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"

	"golang.org/x/sync/errgroup"
)

// Create makes a file that must not exist yet, and has it on the disk when it returns.
func Create(path string, write func(io.Writer) error) error {
	f, err := createUnsynced(path, write)
	if err != nil {
		return err
	}
	return cmp.Or(f.Sync(), f.Close())
}

func createUnsynced(path string, write func(io.Writer) error) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	w := bufio.NewWriterSize(f, 64<<10)
	if err := cmp.Or(write(w), w.Flush()); err != nil {
		return nil, cmp.Or(err, f.Close())
	}
	return f, nil
}

// Batch creates files, and syncs them in the background so that the waits for the disk overlap.
// Several goroutines may use it.
type Batch struct{ syncs errgroup.Group }

// NewBatch returns an empty Batch.
func NewBatch() *Batch {
	const maxOpenFiles = 16
	b := &Batch{}
	b.syncs.SetLimit(maxOpenFiles)
	return b
}

// Create is the function Create, except that the file is only on the disk once Wait returns.
func (b *Batch) Create(path string, write func(io.Writer) error) error {
	f, err := createUnsynced(path, write)
	if err == nil {
		b.syncs.Go(func() error { return cmp.Or(f.Sync(), f.Close()) })
	}
	return err
}

// Wait returns when every file is synced and closed, with the first error.
func (b *Batch) Wait() error { return b.syncs.Wait() }

// Replace is Create for a file that may exist. Readers see the old content or the new.
func Replace(path string, write func(io.Writer) error) error {
	temporary := filepath.Join(filepath.Dir(path), fmt.Sprintf(".%s.%08x.tmp", filepath.Base(path), rand.Uint32()))
	err := Create(temporary, write)
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		_ = os.Remove(temporary) // The first error is the one to report.
	}
	return err
}

// RemoveStale removes what a killed Replace left in dir. No Replace may be running there.
func RemoveStale(dir string) {
	entries, _ := os.ReadDir(dir) // What stays does no harm.
	for _, e := range entries {
		if temporaryNamePattern.MatchString(e.Name()) {
			_ = os.Remove(filepath.Join(dir, e.Name()))
		}
	}
}

var temporaryNamePattern = regexp.MustCompile(`^\..+\.[0-9a-f]{8}\.tmp$`)

// WriteBytes returns a callback for Create or Replace that writes data.
func WriteBytes(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}
