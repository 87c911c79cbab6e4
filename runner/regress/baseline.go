package regress

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"assay/internal/atomicfile"
	"assay/internal/filename"
	"assay/runner/result"
)

// BaselineFormat is the version of a baseline file. Every later build opens every
// earlier one.
const BaselineFormat = 1

const baselinesDir = "baselines"

// Baseline is a pinned run. It holds all that a comparison needs, so it can be
// committed without the run's result folder.
type Baseline struct {
	Format int `json:"format"`
	// Pins lists each time that the baseline was set, the current one last.
	Pins []Pin           `json:"pins"`
	Run  result.Manifest `json:"run"`
}

// Pin is one setting of a Baseline.
type Pin struct {
	Version string    `json:"version"`
	At      time.Time `json:"at"`
	Reason  string    `json:"reason,omitempty"`
}

// BaselinePath returns where the baseline of a name and profile is kept.
func BaselinePath(out, name, profile string) string {
	base := filename.Sanitize(name)
	if profile != "" {
		base += "@" + filename.Sanitize(profile) // No sanitized name has this character.
	}
	return filepath.Join(out, baselinesDir, base+".json")
}

// ReadBaseline reads a baseline file.
func ReadBaseline(path string) (*Baseline, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	b, err := parseBaseline(data)
	if err != nil {
		return nil, fmt.Errorf("cannot use the baseline %s: %w", path, err)
	}
	b.Run.LoadHashes(filepath.Join(result.BaseDirectory(filepath.Dir(filepath.Dir(path)), b.Run.Name), b.Run.Version))
	return b, nil
}

func parseBaseline(data []byte) (*Baseline, error) {
	b := &Baseline{}
	err := result.ReadJSON(data, b)
	switch {
	case b.Format > BaselineFormat:
		return nil, fmt.Errorf("it has format %d, and this program reads up to %d; use a newer assay", b.Format, BaselineFormat)
	case err != nil:
		return nil, err
	case b.Format < 1:
		return nil, errors.New(`the key "format" is missing`)
	}
	return b, b.Run.Check()
}

// acquireLock serialises pinning and pruning. It ends with the process, however that ends.
func acquireLock(ctx context.Context, out string) (unlock func(), err error) {
	l := flock.New(filepath.Join(out, ".lock"))
	if _, err := l.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = l.Close() }, nil
}

// RejectedError says why a run cannot be pinned.
type RejectedError struct{ error }

// SetBaseline pins a run under its name and profile, and returns the file's path.
func SetBaseline(ctx context.Context, out string, run *result.Folder, reason string) (string, error) {
	path := BaselinePath(out, run.Name, run.Profile)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return "", err
	}
	unlock, err := acquireLock(ctx, out)
	if err != nil {
		return "", err
	}
	defer unlock()
	atomicfile.RemoveStale(filepath.Dir(path))
	if run.Status != result.Complete {
		return "", RejectedError{fmt.Errorf("%s has failed trials, so it cannot be a baseline", run.Dir)}
	}
	if _, err := run.ReadFile(result.MetricsFile); err != nil {
		return "", RejectedError{err}
	}
	b := Baseline{Format: BaselineFormat, Run: run.Manifest}
	switch old, err := ReadBaseline(path); {
	case errors.Is(err, fs.ErrNotExist):
	case err == nil && old.Run.Version == run.Version && old.Run.Started.Equal(run.Started):
		return path, nil
	case reason == "":
		return "", RejectedError{fmt.Errorf("%s exists; to replace it, say why with --reason", path)}
	case err == nil:
		b.Pins = old.Pins
	}
	b.Pins = append(b.Pins, Pin{run.Version, time.Now().UTC().Truncate(time.Second), reason})
	b.Run.Files, b.Run.Notes, b.Run.Warnings, b.Run.Cells = nil, nil, nil, slices.Clone(run.Cells)
	for i := range b.Run.Cells {
		b.Run.Cells[i].Stages = nil
	}
	return path, atomicfile.Replace(path, func(w io.Writer) error { return result.WriteJSON(w, b) })
}

// pinKey identifies a run. It ignores case, as the file system may.
func pinKey(name, version string) string {
	return strings.ToLower(filename.Sanitize(name)) + "/" + version
}

// readPinKeys returns the pinKey of each run that is a baseline under out.
func readPinKeys(out string) (map[string]bool, error) {
	entries, err := os.ReadDir(filepath.Join(out, baselinesDir))
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	pinned, errs := map[string]bool{}, []error{err}
	for _, e := range entries {
		if !strings.EqualFold(filepath.Ext(e.Name()), ".json") {
			continue
		}
		b, err := ReadBaseline(filepath.Join(out, baselinesDir, e.Name()))
		errs = append(errs, err)
		if err == nil {
			pinned[pinKey(b.Run.Name, b.Run.Version)] = true
		}
	}
	return pinned, errors.Join(errs...)
}
