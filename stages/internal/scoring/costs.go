package scoring

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"assay/internal/fetch"
	"assay/learn"
	"assay/runner/config"
	"assay/runner/stage"
	"assay/table"
	"assay/table/file"
)

// Costs is the options that give a cost matrix. In a file, the first column names the
// actual classes and the header names the predicted ones.
type Costs struct {
	stage.File
	Matrix config.Map[config.Map[float64]] `opt:"matrix" doc:"In place of a file: for each actual class, the cost of each predicted class, as in {ore: {waste: 10}, waste: {ore: 1}}. A correct prediction costs 0 unless it is listed."`
}

// Check implements config.Checker.
func (c *Costs) Check() error {
	sources := 0
	for _, given := range []bool{c.Path != "", c.URL != "", c.Matrix != nil} {
		if given {
			sources++
		}
	}
	if sources != 1 {
		return stage.Errorf("", "expected exactly one of path, url and matrix, got %d", sources)
	}
	if c.URL != "" {
		if err := fetch.Check(c.URL, c.SHA256); err != nil {
			return stage.Errorf("url", "%w", err)
		}
	}
	return nil
}

// ReadMatrix returns the costs among classes: a row for each actual class and a column
// for each predicted one. path is that of the option that holds c.
func (c *Costs) ReadMatrix(env *stage.Env, path string, classes []string) (learn.Matrix, error) {
	entries := c.Matrix
	if entries == nil {
		var err error
		if entries, err = c.readFile(env); err != nil {
			return learn.Matrix{}, stage.Errorf(path, "%w", err)
		}
	}
	costs := learn.NewMatrix(len(classes), len(classes))
	for i, actual := range classes {
		row, _, err := findClassEntry(entries, actual)
		if err != nil {
			return costs, stage.Errorf(path, "%w", err)
		}
		for j, predicted := range classes {
			cost, found, err := findClassEntry(row, predicted)
			if err != nil {
				return costs, stage.Errorf(path, "%w", err)
			}
			if !found && i != j {
				return costs, stage.Errorf(path, "the matrix has no cost for actual class %q predicted as %q; the classes are %s",
					actual, predicted, strings.Join(classes, ", "))
			}
			costs.Row(i)[j] = cost
		}
	}
	return costs, nil
}

func findClassEntry[T any](entries config.Map[T], class string) (value T, found bool, err error) {
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Key
	}
	i := indexClass(names, class)
	if i < 0 {
		return value, false, nil
	}
	if slices.Contains(names[i+1:], names[i]) {
		return value, false, fmt.Errorf("the matrix lists the class %q twice", class)
	}
	return entries[i].Value, true, nil
}

func (c *Costs) readFile(env *stage.Env) (config.Map[config.Map[float64]], error) {
	name := string(c.Path)
	if c.URL != "" {
		name = fetch.Name(c.URL)
	}
	// Numeric class codes would make the header look like a row of data.
	t, _, err := file.Read(env.Context(), env.Path(c.File), name, file.Options{Header: 1, Rules: table.Rules{AllVerbatim: true, Totals: "keep"}})
	if err != nil {
		return nil, err
	}
	entries := make(config.Map[config.Map[float64]], t.Len())
	for i := range entries {
		entries[i].Key = t.Columns[0].String(i)
		for _, column := range t.Columns[1:] {
			switch cost := column.Values[i]; {
			case column.Missing(i):
			case column.Kind != table.Number || math.IsInf(cost, 0):
				return nil, fmt.Errorf("%s: expected a finite cost in column %q, got %q", name, column.Name, column.String(i))
			default:
				entries[i].Value = append(entries[i].Value, config.Entry[float64]{Key: column.Name, Value: cost})
			}
		}
	}
	return entries, nil
}
