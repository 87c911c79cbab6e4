package result

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"assay/internal/set"
)

// ConfigLocation returns the absolute path of the config file that was run, or "" if that is not recorded.
func (f *Folder) ConfigLocation() string {
	path := filepath.FromSlash(f.ConfigPath)
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	path, _ = filepath.Abs(filepath.Join(f.Dir, path))
	return path
}

// isRerun reports whether the config is another result folder's, which has any overrides built in.
func (f *Folder) isRerun() bool {
	return f.ConfigPath != "" && fileExists(filepath.Join(filepath.Dir(f.ConfigLocation()), ManifestFile))
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// FindAsWritten is Find for a run that stands for its config, as a model or a baseline does.
// Among the runs of a name, it takes the latest with neither overrides nor an unrequested
// profile, or else the latest with only a profile, or else the latest of all with a warning.
// configPath picks one of several config files of that name, and may be empty.
func FindAsWritten(run, out, profile, configPath string) (*Folder, []string, error) {
	latest, warnings, err := Find(run, out, profile)
	if err != nil || latest.Dir == run || filepath.Base(latest.Dir) == run {
		return latest, warnings, err
	}
	var runs []*Folder
	baseDirectory := filepath.Dir(latest.Dir)
	for _, version := range slices.Backward(Versions(baseDirectory)) {
		if f, err := Open(filepath.Join(baseDirectory, version)); err == nil && f.Status == Complete && (profile == "" || f.Profile == profile) {
			runs = append(runs, f)
		}
	}
	if runs, err = filterByConfig(runs, latest.Name, configPath); err != nil {
		return nil, warnings, err
	}
	rank := func(f *Folder) int {
		switch {
		case len(f.Overrides) > 0 || f.isRerun():
			return 2
		case f.Profile != profile:
			return 1
		}
		return 0
	}
	chosen := slices.MinFunc(runs, func(a, b *Folder) int { return rank(a) - rank(b) })
	if len(chosen.Overrides) > 0 {
		warnings = append(warnings, fmt.Sprintf("%s has no complete run of the config as written; %s was run with %s",
			chosen.Name, chosen.Dir, strings.Join(chosen.Overrides, ", ")))
	}
	return chosen, warnings, nil
}

// filterByConfig keeps the runs of one config file. Without configPath, that is the only one
// that still exists or, of several, the one whose file name is the run's name.
func filterByConfig(runs []*Folder, name, configPath string) ([]*Folder, error) {
	var paths []string
	for _, f := range runs {
		if path := f.ConfigLocation(); fileExists(path) && !f.isRerun() {
			paths = set.Union(paths, path)
		}
	}
	if configPath == "" && len(paths) > 1 {
		matches := slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
			return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) != name
		})
		if len(matches) != 1 {
			return nil, fmt.Errorf("the runs of %q come from %d config files: %s; name one of them, or a result folder, instead of %[1]q",
				name, len(paths), strings.Join(paths, ", "))
		}
		configPath = matches[0]
	}
	runs = slices.DeleteFunc(runs, func(f *Folder) bool {
		path := f.ConfigLocation()
		return configPath != "" && fileExists(path) && !IsSameFile(path, configPath)
	})
	if len(runs) == 0 {
		return nil, fmt.Errorf("%s has no complete run; those of the name %q come from %s", configPath, name, strings.Join(paths, ", "))
	}
	return runs, nil
}

// IsSameFile reports whether two paths name one existing file.
func IsSameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
