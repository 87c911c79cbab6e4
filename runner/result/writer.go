package result

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"assay/internal/atomicfile"
	"assay/internal/filename"
)

// A version is the UTC time at which the directory was made, to the millisecond.
const versionLayout = "20060102-150405.000"

var versionPattern = regexp.MustCompile(`^\d{8}-\d{6}-\d{3}$`)

// BaseDirectory returns the directory under out that holds the versions of a name.
func BaseDirectory(out, name string) string { return filepath.Join(out, filename.Sanitize(name)) }

// Prepare makes sure, before the work, that a result can be written under baseDirectory.
func Prepare(baseDirectory string) error {
	err := os.MkdirAll(baseDirectory, 0o777)
	if err == nil {
		var probe string
		if probe, err = os.MkdirTemp(baseDirectory, ".probe"); err == nil {
			err = os.Remove(probe)
		}
	}
	if err != nil {
		return fmt.Errorf("cannot write results: %w", err)
	}
	return nil
}

// Writer fills a new result folder. Several goroutines may add files.
type Writer struct {
	// Dir is the directory.
	Dir string

	batch *atomicfile.Batch
	mu    sync.Mutex
	files map[string]string
}

// Create makes a directory under baseDirectory whose version sorts after all that are there.
func Create(baseDirectory string) (*Writer, error) {
	if err := os.MkdirAll(baseDirectory, 0o777); err != nil {
		return nil, err
	}
	at := time.Now().UTC()
	if versions := Versions(baseDirectory); len(versions) > 0 { // The clock may have been set back.
		last := []byte(versions[len(versions)-1])
		last[len("20060102-150405")] = '.'
		if t, err := time.Parse(versionLayout, string(last)); err == nil && t.After(at) {
			at = t
		}
	}
	for ; ; at = at.Add(time.Millisecond) {
		dir := filepath.Join(baseDirectory, strings.Replace(at.Format(versionLayout), ".", "-", 1))
		if err := os.Mkdir(dir, 0o777); !errors.Is(err, fs.ErrExist) {
			return &Writer{Dir: dir, batch: atomicfile.NewBatch(), files: map[string]string{}}, err
		}
	}
}

// Add writes the file at a path within the directory, given with forward slashes.
func (w *Writer) Add(name string, write func(io.Writer) error) error {
	local, err := filepath.Localize(name)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	path, hash := filepath.Join(w.Dir, local), sha256.New()
	// Mkdir, not MkdirAll: a directory that was removed meanwhile must not come back in part.
	if filepath.Dir(local) != "." {
		if err := os.Mkdir(filepath.Dir(path), 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	if err := w.batch.Create(path, func(f io.Writer) error { return write(io.MultiWriter(f, hash)) }); err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.files[name] = hex.EncodeToString(hash.Sum(nil))
	return nil
}

// Finish completes m and writes it, which makes the directory a result.
func (w *Writer) Finish(m *Manifest) error {
	if err := w.batch.Wait(); err != nil {
		return err
	}
	m.Format, m.Version, m.Files = Format, filepath.Base(w.Dir), w.files
	return atomicfile.Replace(filepath.Join(w.Dir, ManifestFile), func(f io.Writer) error { return WriteJSON(f, m) })
}

// Abort removes the unfinished directory.
func (w *Writer) Abort() {
	_ = w.batch.Wait()      // Windows cannot remove an open file.
	_ = os.RemoveAll(w.Dir) // What remains has no manifest, so it never passes for a result.
}
