package reshape

import (
	"errors"
	"slices"
	"strconv"

	"assay/internal/set"
	"assay/runner/stage"
	"assay/stages/internal/dataset"
	"assay/table"
	"assay/table/match"
)

func init() {
	stage.Register[Join]("join", "Adds the columns of a second table to the matching rows of a first, as in `from: [logs, cores]`. "+
		"Each row of the first matches at most one of the second, and keeps its position and its number.", dataset.RowCountMetric)
}

// Join is the options of the join stage.
type Join struct {
	On        []string `opt:"on" required:"yes" doc:"The key columns. A row with a missing key matches nothing."`
	RightOn   []string `opt:"right_on" doc:"The keys' names in the second table, if they differ."`
	Tolerance *float64 `opt:"tolerance" min:"0" doc:"Match the last key to the nearest value within this distance, in the first table's unit, or in days for dates. Of two equally near, the lower wins."`
	How       string   `opt:"how" default:"inner" oneof:"inner left" doc:"inner drops the first table's rows that have no match. left keeps them, with missing values."`
	Suffix    string   `opt:"suffix" doc:"Added to the name of a column of the second table that the first has too. Without it, such a column is an error."`
}

// Traits implements stage.TraitsProvider.
func (*Join) Traits() stage.Traits { return stage.Traits{Deterministic: true} }

// Check implements config.Checker.
func (o *Join) Check() error {
	if len(o.On) == 0 {
		return stage.Errorf("on", "the list is empty")
	}
	if o.RightOn != nil && len(o.RightOn) != len(o.On) {
		return stage.Errorf("right_on", "it names %d columns, but `on` names %d", len(o.RightOn), len(o.On))
	}
	return nil
}

// Combine implements stage.Combiner.
func (o *Join) Combine(env *stage.Env, names []string, inputs []*table.Dataset) (*table.Dataset, error) {
	if len(inputs) != 2 {
		return nil, stage.Errorf("", "a join needs two inputs, as in `from: [logs, cores]`, not %d", len(inputs))
	}
	left, right := inputs[0], inputs[1]
	leftKeys, leftErr := findJoinKeys(left, names[0], "on", o.On)
	rightKeys, rightErr := findJoinKeys(right, names[1], "on", o.On)
	if o.RightOn != nil {
		rightKeys, rightErr = findJoinKeys(right, names[1], "right_on", o.RightOn)
	}
	if err := errors.Join(leftErr, rightErr); err != nil {
		return nil, err
	}
	right, err := o.renameRight(names, left, right, leftKeys, rightKeys)
	if err != nil {
		return nil, err
	}
	matches, err := o.matchRows(names, left, right, leftKeys)
	if err != nil {
		return nil, err
	}
	rows := dataset.RowsWhere(left.Len(), func(row int) bool { return matches[row] >= 0 })
	if len(rows) == 0 && left.Len() > 0 {
		return nil, table.Errorf("no row of %s has a match in %s; check the keys and their units, and give a `tolerance` for depths", names[0], names[1])
	} else if len(rows) < left.Len() {
		env.Notef("%d of the %d rows of %s have no match in %s.", left.Len()-len(rows), left.Len(), names[0], names[1])
	}
	if o.How == "left" {
		rows = dataset.RowsWhere(left.Len(), func(int) bool { return true })
	} else {
		matches = slices.DeleteFunc(matches, func(row int) bool { return row < 0 })
	}
	kept := dataset.KeepRows(env, left, rows)
	out := &table.Dataset{Table: *table.New(slices.Clone(kept.Columns)...), Rows: kept.Rows}
	for _, c := range right.Columns {
		if !slices.Contains(leftKeys, c.Name) {
			out.Columns = append(out.Columns, c.Take(matches))
		}
	}
	return combineRoles(out, names, []*table.Dataset{left, right})
}

// findJoinKeys is stage.Columns with messages that say which input lacks a key.
func findJoinKeys(d *table.Dataset, input, path string, names []string) ([]string, error) {
	var errs []error
	for i, name := range names {
		if _, err := d.Find(name); err != nil {
			errs = append(errs, stage.Errorf(path+"."+strconv.Itoa(i), "in %s: %w", input, err))
		}
	}
	if errs != nil {
		return nil, errors.Join(errs...)
	}
	return stage.Columns(d, path, names)
}

// renameRight gives right's keys the names of left's, and its other columns names of their own.
func (o *Join) renameRight(names []string, left, right *table.Dataset, leftKeys, rightKeys []string) (*table.Dataset, error) {
	renamed, taken := map[string]string{}, set.Of(slices.Concat(left.Names(), right.Names()))
	var collisions []string
	for _, name := range right.Names() {
		if i := slices.Index(rightKeys, name); i >= 0 {
			renamed[name] = leftKeys[i]
		} else if left.Column(name) != nil {
			renamed[name] = name + o.Suffix
			if taken[name+o.Suffix] {
				collisions = append(collisions, name)
			}
		}
	}
	if collisions != nil {
		return nil, stage.Errorf("", "%s and %s both have %s; give a `suffix` that makes new names for those of %s", names[0], names[1], dataset.FormatNames(collisions), names[1])
	}
	return dataset.Rename(right, renamed), nil
}

// matchRows returns the row of right for each of left, or -1.
func (o *Join) matchRows(names []string, left, right *table.Dataset, keys []string) ([]int, error) {
	pairs, tolerance := make([]match.Key, len(keys)), 0.0
	for i, name := range keys {
		a, original := left.Column(name), right.Column(name)
		nearest := o.Tolerance != nil && i == len(keys)-1
		b, converted, err := original.ConvertUnit(a.Unit)
		if err != nil {
			return nil, stage.Errorf("on", "key %q is in %s in %s but in %s in %s: %w", name, a.Unit, names[0], original.Unit, names[1], err)
		}
		switch {
		case (a.Kind == table.Time) != (b.Kind == table.Time):
			return nil, stage.Errorf("on", "key %q holds %s in %s but %s in %s", name, a.Kind, names[0], b.Kind, names[1])
		case nearest && (a.Kind == table.Text || b.Kind == table.Text):
			return nil, stage.Errorf("tolerance", "the last key, %q, holds text; put the depth or date last", name)
		case converted && !nearest: // Converted keys are rarely equal to the last bit.
			return nil, stage.Errorf("on", "key %q is in %s in %s but in %s in %s; give a `tolerance` to have it converted, or convert one with a derive stage",
				name, a.Unit, names[0], original.Unit, names[1])
		case nearest && a.Kind == table.Time:
			tolerance = *o.Tolerance * table.Day
		case nearest:
			tolerance = *o.Tolerance
		}
		pairs[i] = match.NewKey(a, b)
	}
	matches, err := match.Rows(pairs, tolerance, o.Tolerance != nil)
	if duplicate, ok := errors.AsType[*match.DuplicateError](err); ok {
		last := right.Column(keys[len(keys)-1])
		return nil, table.Errorf("rows %d and %d of %s have the same key (%s %s), so the match is ambiguous; add a key column, merge them in an aggregate stage, or put %s first in `from`",
			right.Rows[duplicate.First].ID, right.Rows[duplicate.Second].ID, names[1], last.Name, last.String(duplicate.First), names[1])
	}
	return matches, err
}
