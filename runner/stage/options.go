package stage

import (
	"errors"
	"math"
	"path/filepath"
	"reflect"
	"strconv"

	"assay/internal/option"
	"assay/runner/config"
	"assay/table"
)

// Errorf reports an error in the option at a dotted path, which may be empty. The
// runner adds the file and line. Several may be joined with errors.Join. For an
// error in the data that no option caused, use table.Errorf.
func Errorf(path, format string, args ...any) error {
	return option.Errorf(path, format, args...)
}

// Column finds the column that the option at path names.
func Column(d *table.Dataset, path, name string) (*table.Column, error) {
	c, err := d.Find(name)
	if err != nil {
		return nil, Errorf(path, "%w", err)
	}
	return c, nil
}

// Columns returns the exact names of the columns that the list option at path names.
func Columns(d *table.Dataset, path string, names []string) ([]string, error) {
	var exact []string
	var errs []error
	seen := make(map[string]bool, len(names))
	if len(names) == 0 {
		return nil, nil
	}
	index := table.NewIndex(&d.Table)
	for i, name := range names {
		at := path + "." + strconv.Itoa(i)
		if c, err := index.Find(name); err != nil {
			errs = append(errs, Errorf(at, "%w", err))
		} else if seen[c.Name] {
			errs = append(errs, Errorf(at, "column %q is listed twice", c.Name))
		} else {
			exact, seen[c.Name] = append(exact, c.Name), true
		}
	}
	return exact, errors.Join(errs...)
}

// File is the options that name a data file. Embed it in a Source. The runner
// finds or downloads the file, and reruns the stage when its content changes.
type File struct {
	Path   config.Path `opt:"path" doc:"The file, relative to the config."`
	URL    string      `opt:"url" doc:"Where to download the file from, in place of path."`
	SHA256 string      `opt:"sha256" doc:"The file's checksum. A url needs one."`
	// IsPattern is set by FileSet, whose Path may also be a directory or a glob.
	IsPattern bool `cbor:"IsPattern,omitempty"`
}

// ScoreOn is the type of a score_on option. The value test, at any depth, sets the
// leak mark and fills in Examples.Leaked.
type ScoreOn string

// ScoreOnTest asks for the test rows.
const ScoreOnTest ScoreOn = "test"

// Find returns the values of type T among options, at any depth. T is an interface
// or a pointer.
func Find[T any](options any) []T {
	var found []T
	config.Walk(options, func(_ string, pointer any) {
		if t, ok := pointer.(T); ok {
			found = append(found, t)
		}
	})
	return found
}

// ScoresOnTest reports whether options ask for the test rows, at any depth.
func ScoresOnTest(options any) bool {
	for _, s := range Find[*ScoreOn](options) {
		if *s == ScoreOnTest {
			return true
		}
	}
	return false
}

// CloneWithOverrides returns a deep copy of a registered struct of options, with overrides made
// and checked as they are in a config.
func CloneWithOverrides[T any](options T, overrides ...config.Override) (varied T, err error) {
	parts := Parts()
	n := parts.Encode(options)
	for _, o := range overrides {
		if n, err = n.Apply(o); err != nil {
			return varied, err
		}
	}
	if err := parts.Decode(n, &varied, ""); err != nil {
		return varied, err
	}
	// Encode keeps only the last element of a path.
	for _, path := range Find[*config.Path](varied) {
		for _, original := range Find[*config.Path](options) {
			if filepath.Base(string(*original)) == filepath.Base(string(*path)) {
				*path = *original
			}
		}
	}
	return varied, nil
}

// NewNumericSetter returns a function that sets the number at path within options, in place
// and unchecked, and says whether the number is an integer. It is for the inner loop of
// a search, on a private copy from CloneWithOverrides. It returns nil if path holds no number.
func NewNumericSetter(options any, path string) (set func(float64), isInteger bool) {
	config.Walk(options, func(at string, pointer any) {
		if at != path {
			return
		}
		if v := reflect.ValueOf(pointer).Elem(); v.CanFloat() {
			set = v.SetFloat
		} else if v.CanInt() {
			set, isInteger = func(x float64) { v.SetInt(int64(math.Round(x))) }, true
		}
	})
	return set, isInteger
}
