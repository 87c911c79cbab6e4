package result

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// locateVersion returns the result folder under out that a bare version names, or "" if
// run is not the version of any.
func locateVersion(run, out string) (string, error) {
	if !versionPattern.MatchString(run) {
		return "", nil
	}
	var matches []string
	entries, _ := os.ReadDir(out) // With no directory there are no runs.
	for _, entry := range entries {
		directory := filepath.Join(out, entry.Name(), run)
		if info, err := os.Stat(directory); err == nil && info.IsDir() {
			matches = append(matches, directory)
		}
	}
	if len(matches) > 1 {
		return "", fmt.Errorf("%d runs have the version %s; name one of %s", len(matches), run, strings.Join(matches, ", "))
	}
	return strings.Join(matches, ""), nil
}
