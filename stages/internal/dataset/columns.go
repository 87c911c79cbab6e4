package dataset

import (
	"context"
	"slices"
	"strings"

	"assay/internal/set"
	"assay/runner/stage"
	"assay/table"
)

// OutlineByFit is Outline for a Fitter that can be fitted to no rows.
func OutlineByFit(f stage.Fitter, d *table.Dataset) (*table.Dataset, error) {
	env := stage.NewEnv(context.Background(), 0, nil)
	t, err := f.Fit(env, d.Training())
	if err != nil {
		return nil, err
	}
	return t.Apply(env, d)
}

// SelectColumns returns the columns that a `columns` option lists or, if it is
// absent, the features of these kinds.
func SelectColumns(d *table.Dataset, names []string, kinds ...table.Kind) ([]*table.Column, error) {
	if names == nil {
		features := set.Of(d.Features)
		return slices.DeleteFunc(slices.Clone(d.Columns), func(c *table.Column) bool {
			return !features[c.Name] || !slices.Contains(kinds, c.Kind)
		}), nil
	}
	exact, err := stage.Columns(d, "columns", names)
	columns := make([]*table.Column, len(exact))
	index := table.NewIndex(&d.Table)
	for i, name := range exact {
		columns[i] = index.Column(name)
	}
	return columns, err
}

// FindColumn finds a column that a fitted stage needs, in rows that may come from
// another file.
func FindColumn(d *table.Dataset, name string) (*table.Column, error) {
	c, err := d.Find(name)
	if err != nil {
		return nil, table.Errorf("%w", err)
	}
	return c, nil
}

// ExpandColumns adds columns that each stand for their first source. They take its
// position in the views, and count as asked for by name if it was. Unless keep is
// set, the source stops being a feature.
func ExpandColumns(d *table.Dataset, columns []table.Derived, keep bool) *table.Dataset {
	replacements := map[string][]string{}
	var replaced []string
	for _, c := range columns {
		source := c.From[0]
		if replacements[source] == nil && keep {
			replacements[source] = []string{source}
		} else if replacements[source] == nil {
			replaced = append(replaced, source)
		}
		replacements[source] = append(replacements[source], c.Name)
	}
	expand := func(names []string) []string {
		out := names[:0:0]
		for _, name := range names {
			if replacements[name] == nil {
				out = append(out, name)
			}
			out = append(out, replacements[name]...)
		}
		return out
	}
	d = d.Clone()
	d.Named, d.Views = expand(d.Named), slices.Clone(d.Views)
	for i, view := range d.Views {
		d.Views[i] = expand(view)
	}
	d.Features, d.Dropped = set.Difference(d.Features, replaced...), slices.Concat(d.Dropped, replaced)
	return d.With(columns...)
}

// FormatNames formats a list of names for a message, however long it is.
func FormatNames(names []string) string {
	const maxNames = 8
	if len(names) > maxNames {
		return strings.Join(names[:maxNames], ", ") + " and others"
	}
	return strings.Join(names, ", ")
}
