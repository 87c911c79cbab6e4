// Package pick finds the part of a file that the option `sheet` names.
package pick

import (
	"slices"
	"strconv"

	"assay/internal/suggest"
	"assay/table"
)

// Sheet returns the index in names of requested, which is a name or a number from 1.
func Sheet(requested string, names []string) (int, error) {
	if i := slices.Index(names, requested); i >= 0 {
		return i, nil
	}
	if i := slices.IndexFunc(names, func(name string) bool { return table.ContainsName(name, requested) }); i >= 0 {
		return i, nil
	}
	if n, err := strconv.Atoi(requested); err == nil && 1 <= n && n <= len(names) {
		return n - 1, nil
	}
	return 0, table.Errorf("there is no sheet %q%s", requested, suggest.Hint(requested, names))
}
