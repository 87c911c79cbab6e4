package regress

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"assay/internal/filename"
	"assay/internal/git"
	"assay/internal/par"
	"assay/internal/suggest"
	"assay/runner/result"
)

// Run is an entry in the list of runs.
type Run struct {
	Name      string        `json:"name"`
	Version   string        `json:"version"`
	Dir       string        `json:"folder"`
	Status    result.Status `json:"status"`
	Profile   string        `json:"profile,omitempty"`
	Trials    int           `json:"trials,omitempty"`
	Seconds   float64       `json:"seconds,omitempty"`
	Pinned    bool          `json:"pinned,omitempty"`
	Label     string        `json:"label,omitempty"`
	Overrides []string      `json:"overrides,omitempty"`
	Git       git.Revision  `json:"git,omitzero"`
	// Score is the primary metric, unless a Query chose another.
	Score *Score `json:"metric,omitempty"`
	// Problem says why the directory is not a result folder. If it is empty, manifest is set.
	Problem string `json:"problem,omitempty"`

	manifest *result.Manifest
}

// Runs lists the runs under out, by name and then oldest first. With names, it lists
// only theirs. If a name has none or a baseline cannot be read, it returns the list and that error.
func Runs(ctx context.Context, out string, names ...string) ([]Run, error) {
	directories, nameErr := listBaseDirectories(out, names)
	runs := []Run{}
	pinned, pinErr := readPinKeys(out)
	for _, name := range directories {
		for _, version := range result.Versions(filepath.Join(out, name)) {
			runs = append(runs, Run{Name: name, Version: version, Dir: filepath.Join(out, name, version), Pinned: pinned[pinKey(name, version)]})
		}
	}
	err := par.For(ctx, len(runs), func(_, i int) error {
		r := &runs[i]
		f, err := result.Open(r.Dir)
		if unusable, ok := errors.AsType[*result.UnusableError](err); ok {
			r.Status, r.Problem = unusable.Status, unusable.Err.Error()
			return nil
		}
		r.Status, r.Profile, r.Seconds = f.Status, f.Profile, f.Seconds
		r.Label, r.Overrides, r.Git, r.Score, r.manifest = f.Label, f.Overrides, f.Git, findScore(&f.Manifest, ""), &f.Manifest
		for i, c := range f.Cells {
			r.Trials += c.Repeats * c.Folds
			f.Cells[i].Stages = nil // They are most of a manifest's size, and no list needs them.
		}
		return nil
	})
	return runs, errors.Join(err, nameErr, pinErr)
}

// listBaseDirectories lists the directories under out that belong to names, or all of them, each once.
func listBaseDirectories(out string, names []string) ([]string, error) {
	var all, chosen []string
	entries, _ := os.ReadDir(out) // With no directory there are no runs.
	for _, e := range entries {
		all = append(all, e.Name())
	}
	if len(names) == 0 {
		return all, nil
	}
	var errs []error
	for _, name := range names {
		if directory := filename.Sanitize(name); !slices.Contains(all, directory) {
			errs = append(errs, fmt.Errorf("%s has no runs of %q%s", out, name, suggest.Hint(name, all)))
		} else if !slices.Contains(chosen, directory) {
			chosen = append(chosen, directory)
		}
	}
	return chosen, errors.Join(errs...)
}

// abandonedAfter is how long a result folder with no manifest may still be being written.
const abandonedAfter = time.Hour

// Prunable selects from Runs those that can be removed: all before the last keep complete ones
// of each name and profile, and what killed runs left. It never picks a pinned run,
// or a corrupt one, which may be the only record of a result.
func Prunable(runs []Run, keep int) []Run {
	old, kept := []Run{}, map[[2]string]int{}
	for _, r := range slices.Backward(runs) {
		key := [2]string{r.Name, r.Profile}
		switch {
		case r.Status == result.Corrupt:
		case r.Status == result.Incomplete:
			if info, err := os.Stat(r.Dir); err == nil && time.Since(info.ModTime()) > abandonedAfter && !r.Pinned {
				old = append(old, r)
			}
		case kept[key] >= keep && !r.Pinned:
			old = append(old, r)
		case r.Status == result.Complete:
			kept[key]++
		}
	}
	slices.Reverse(old)
	return old
}

// Prune removes runs, except any that has been pinned since it was listed.
func Prune(ctx context.Context, out string, runs []Run) error {
	if len(runs) == 0 {
		return nil
	}
	unlock, err := acquireLock(ctx, out)
	if err != nil {
		return err
	}
	defer unlock()
	pinned, err := readPinKeys(out)
	if err != nil {
		return err
	}
	for _, r := range runs {
		if pinned[pinKey(r.Name, r.Version)] || ctx.Err() != nil {
			continue
		}
		// Remove the manifest first, so that a partly removed directory is never read as a result.
		err := os.Remove(filepath.Join(r.Dir, result.ManifestFile))
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			err = os.RemoveAll(r.Dir)
		}
		if err != nil {
			return fmt.Errorf("cannot remove %s: %w", r.Dir, err)
		}
	}
	return ctx.Err()
}
