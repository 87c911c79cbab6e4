package file

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"assay/table"
)

// MaxFiles is the largest number of files that are stacked into one table.
const MaxFiles = 100_000

var (
	logExtensions = []string{".las", ".dlis"}
	// tableExtensions lists the other extensions that count as data in a directory or an archive.
	tableExtensions = []string{".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".rdb", ".xlsx", ".xlsm", ".xls", ".parquet", ".mat", ".json", ".zip"}
	// documentNames lists the prefixes of files that describe a data set.
	documentNames = []string{"readme", "license", "licence", "citation"}
)

// Expand lists the files that pattern names, in sorted order. pattern is a file, a
// directory or a glob. The path of a file that does not exist is returned unchanged.
//
// A directory gives its well logs or, if it has none, its other data files. skipped
// lists the data files beside the logs.
func Expand(pattern string) (paths, skipped []string, err error) {
	stat, err := os.Stat(pattern)
	switch {
	case err == nil && stat.IsDir():
		paths, skipped, err = listDirectory(pattern)
	case err == nil:
		return []string{pattern}, nil, nil
	default:
		paths, err = matchGlob(pattern)
	}
	if len(paths) > MaxFiles {
		return nil, nil, table.Errorf("%s names %d files, and the limit is %d", pattern, len(paths), MaxFiles)
	}
	return paths, skipped, err
}

func listDirectory(directory string) (paths, skipped []string, err error) {
	entries, err := os.ReadDir(directory)
	if err != nil {
		return nil, nil, err
	}
	var logs, tables []string
	for _, entry := range entries {
		name := filepath.Join(directory, entry.Name())
		switch {
		case entry.IsDir() || !isDataFile(entry.Name()):
		case slices.Contains(logExtensions, getExtension(name)):
			logs = append(logs, name)
		default:
			tables = append(tables, name)
		}
	}
	switch {
	case logs != nil:
		return logs, tables, nil
	case tables == nil:
		return nil, nil, table.Errorf("the directory %s holds no data file; a glob such as %s also searches its subdirectories",
			directory, filepath.Join(directory, "**", "*.csv"))
	}
	return tables, nil, nil
}

// matchGlob matches the part of pattern below its deepest existing directory, whose own
// name may therefore hold characters such as [ and {.
func matchGlob(pattern string) ([]string, error) {
	base, glob := filepath.Clean(pattern), ""
	for {
		if _, err := os.Stat(base); err == nil || filepath.Dir(base) == base {
			break
		}
		base, glob = filepath.Dir(base), path.Join(filepath.Base(base), glob)
	}
	if !strings.ContainsAny(glob, "*?[{") {
		return []string{pattern}, nil
	}
	var matches []string
	err := doublestar.GlobWalk(os.DirFS(base), glob, func(match string, _ fs.DirEntry) error {
		if !isHidden(match) {
			matches = append(matches, match)
		}
		return nil
	}, doublestar.WithFilesOnly(), doublestar.WithCaseInsensitive(), doublestar.WithNoFollow(), doublestar.WithFailOnIOErrors())
	if err != nil {
		return nil, table.Errorf("cannot match %s: %w", pattern, err)
	}
	if matches == nil {
		return nil, table.Errorf("no file matches %s", pattern)
	}
	slices.Sort(matches) // With slashes, so that the order is the same on every system.
	matches = slices.Compact(matches)
	for i, match := range matches {
		matches[i] = filepath.Join(base, filepath.FromSlash(match))
	}
	return matches, nil
}

// getExtension returns the extension in lower case, ignoring a final .gz.
func getExtension(name string) string {
	return path.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz"))
}

// isHidden reports whether a slash-separated path is a dot file, one of Excel's lock
// files or macOS's metadata, or lies in such a directory.
func isHidden(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(element string) bool {
		return strings.HasPrefix(element, ".") && element != "." || strings.HasPrefix(element, "~$") || element == "__MACOSX"
	})
}

func isDataFile(name string) bool {
	base, extension := strings.ToLower(path.Base(name)), getExtension(name)
	isDocument := slices.ContainsFunc(documentNames, func(prefix string) bool { return strings.HasPrefix(base, prefix) })
	return !isHidden(name) && !isDocument && (slices.Contains(logExtensions, extension) || slices.Contains(tableExtensions, extension))
}
