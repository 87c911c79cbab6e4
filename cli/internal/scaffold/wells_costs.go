package scaffold

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"assay/learn/fold"
	"assay/table"
	"assay/table/file"
)

// maxCostFileBytes keeps data files from being read in the search for a cost matrix.
const maxCostFileBytes = 1 << 15

// findCostMatrix returns the CSV file, in the directory of the first well, that is a cost matrix
// of the target's classes. It returns "" if there is none, or more than one.
func (s *generator) findCostMatrix(ctx context.Context) string {
	paths, _, err := file.Expand(s.Paths[0])
	if err != nil {
		return ""
	}
	d := table.NewDataset(table.New(s.target.Column)).WithRoles(table.Roles{Target: s.target.Name})
	_, classes := d.Classes(fold.Sequence(d.Len()), nil)
	directory := filepath.Dir(paths[0])
	entries, _ := os.ReadDir(directory) // A directory that cannot be listed has no matrix.
	var matrices []string
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || !info.Mode().IsRegular() || info.Size() > maxCostFileBytes || !strings.EqualFold(filepath.Ext(entry.Name()), ".csv") {
			continue
		}
		path := filepath.Join(directory, entry.Name())
		t, _, err := file.Read(ctx, path, path, file.Options{Header: 1, Rules: table.Rules{AllVerbatim: true, Totals: "keep"}})
		if err == nil && isCostMatrix(t, classes) {
			matrices = append(matrices, path)
		}
	}
	if len(matrices) != 1 {
		return ""
	}
	return matrices[0]
}

// isCostMatrix reports whether t has the same names down its first column and along its header,
// the classes among them, with 0 on the diagonal and positive numbers elsewhere.
func isCostMatrix(t *table.Table, classes []string) bool {
	if len(t.Columns) != t.Len()+1 {
		return false
	}
	var names []string
	for j, c := range t.Columns[1:] {
		names = append(names, normalizeClass(c.Name))
		if c.Kind != table.Number || names[j] != normalizeClass(t.Columns[0].String(j)) {
			return false
		}
		for i, cost := range c.Values {
			if i == j && cost != 0 || i != j && !(cost > 0) {
				return false
			}
		}
	}
	return !slices.ContainsFunc(classes, func(class string) bool { return !slices.Contains(names, normalizeClass(class)) })
}

// normalizeClass gives the spellings of a number, such as 30000 and 30000.0, one form.
func normalizeClass(class string) string {
	if value, err := strconv.ParseFloat(class, 64); err == nil {
		return strconv.FormatFloat(value, 'g', -1, 64)
	}
	return class
}
