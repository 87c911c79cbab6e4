package result

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// Folder is a result folder that has a valid manifest.
type Folder struct {
	Dir string
	Manifest
}

// UnusableError says why a directory is not a result.
type UnusableError struct {
	Dir    string
	Status Status
	Err    error
}

func (e *UnusableError) Error() string { return fmt.Sprintf("%s is %s: %v", e.Dir, e.Status, e.Err) }

// Open reads a directory's manifest.
func Open(dir string) (*Folder, error) {
	data, err := os.ReadFile(filepath.Join(dir, ManifestFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, &UnusableError{dir, Incomplete, errors.New("it has no " + ManifestFile)}
	}
	f := &Folder{Dir: dir}
	if err == nil {
		err = f.decodeJSON(data)
	}
	if err != nil {
		return nil, &UnusableError{dir, Corrupt, fmt.Errorf("%s: %w", ManifestFile, err)}
	}
	return f, nil
}

func (m *Manifest) decodeJSON(data []byte) error {
	if err := ReadJSON(data, m); err != nil && m.Format <= Format {
		return err
	}
	return m.Check()
}

// Check returns an error unless this program can rely on the manifest.
func (m *Manifest) Check() error {
	switch {
	case m.Format > Format:
		return fmt.Errorf("it has format %d, and this program reads up to %d; use a newer assay", m.Format, Format)
	case m.Format < 1 || m.Status != Complete && m.Status != Failed || len(m.Cells) == 0:
		return fmt.Errorf("it lacks a format, a status or cells: got format %d, status %q and %d cells", m.Format, m.Status, len(m.Cells))
	case slices.ContainsFunc(m.Cells, func(c Cell) bool { return len(c.Values) != len(m.Axes) }):
		return fmt.Errorf("its cells do not match its axes %q", m.Axes)
	}
	return nil
}

// ReadFile returns a file that the manifest lists, unless it has changed since.
func (f *Folder) ReadFile(name string) ([]byte, error) {
	local, err := filepath.Localize(name)
	if err != nil || f.Files[name] == "" {
		return nil, fmt.Errorf("%s has no %s", f.Dir, name)
	}
	data, err := os.ReadFile(filepath.Join(f.Dir, local))
	if sum := sha256.Sum256(data); err == nil && hex.EncodeToString(sum[:]) != f.Files[name] {
		err = fmt.Errorf("%s has changed since the run wrote it", name)
	}
	if err != nil {
		return nil, &UnusableError{f.Dir, Corrupt, err}
	}
	return data, nil
}

// Altered lists the files that are missing or have changed since the run wrote them.
func (f *Folder) Altered() []string {
	var altered []string
	for _, name := range slices.Sorted(maps.Keys(f.Files)) {
		if _, err := f.ReadFile(name); err != nil {
			altered = append(altered, name)
		}
	}
	return altered
}

// Versions lists the directories of runs under baseDirectory, oldest first, usable or not.
func Versions(baseDirectory string) []string {
	entries, _ := os.ReadDir(baseDirectory) // A directory that cannot be read holds no run.
	var versions []string
	for _, e := range entries {
		if e.IsDir() && versionPattern.MatchString(e.Name()) {
			versions = append(versions, e.Name())
		}
	}
	return versions
}

// Find opens the run that a user names: a result folder, a run's version, a directory of versions, or a
// config's name under out. The last two mean the latest complete run, of the given profile
// if there is one. It also returns a warning for each unusable directory that it skipped.
func Find(run, out, profile string) (f *Folder, warnings []string, err error) {
	if _, err := os.Stat(filepath.Join(run, ManifestFile)); err == nil {
		f, err = Open(run)
		return f, nil, err
	}
	if directory, err := locateVersion(run, out); err != nil {
		return nil, nil, err
	} else if directory != "" {
		f, err = Open(directory)
		return f, nil, err
	}
	baseDirectory := run
	if len(Versions(baseDirectory)) == 0 {
		baseDirectory = BaseDirectory(out, run)
	}
	for _, version := range slices.Backward(Versions(baseDirectory)) {
		switch f, err = Open(filepath.Join(baseDirectory, version)); {
		case err != nil:
		case profile != "" && f.Profile != profile:
			continue
		case f.Status == Complete:
			return f, warnings, nil
		default:
			err = fmt.Errorf("%s has failed trials", f.Dir)
		}
		warnings = append(warnings, "skipped: "+err.Error())
	}
	if info, statErr := os.Stat(run); len(Versions(baseDirectory)) == 0 && statErr == nil && info.IsDir() {
		_, err = Open(run)
		return nil, nil, err
	}
	ofProfile := ""
	if profile != "" {
		ofProfile = " with the profile " + profile
	}
	return nil, warnings, fmt.Errorf("%q is not a result folder, and %s has no complete run of that name%s", run, out, ofProfile)
}
