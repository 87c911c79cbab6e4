package source

import (
	"errors"
	"slices"

	"assay/runner/stage"
	"assay/stages/reshape"
	"assay/table"
	"assay/table/file"
)

func init() {
	stage.Register[Load]("load", "Reads a table from one file or many, and gives its columns their roles. "+
		"It reads CSV and other delimited text, xlsx, LAS, the JSON Well Log Format, MAT and Parquet. `assay inspect` shows how a file is read.")
}

// Load is the options that read data files.
type Load struct {
	stage.FileSet
	reshape.ColumnRoles
	file.Options
}

// Traits implements stage.TraitsProvider.
func (*Load) Traits() stage.Traits { return stage.Traits{Deterministic: true} }

// Check implements config.Checker.
func (o *Load) Check() error {
	return errors.Join(o.FileSet.Check(), o.Options.Check())
}

// Load implements stage.Source.
func (o *Load) Load(env *stage.Env) (*table.Dataset, error) {
	var inputs []file.Input
	for _, f := range env.LocalFiles(&o.FileSet) {
		inputs = append(inputs, file.Input(f))
	}
	options := o.Options
	options.Lenient, options.Keys = o.isLenient, []string{o.ID, o.Group}
	options.Verbatim = append(slices.Clone(o.Verbatim), o.ID)
	t, info, err := file.ReadInputs(env.Context(), inputs, options)
	if t == nil {
		return nil, err
	}
	d := table.NewDataset(t)
	if o.Source != "" {
		d.Dropped = []string{o.Source}
	}
	_, textErr := stage.Columns(d, "text", o.Text)
	_, numbersErr := stage.Columns(d, "numbers", o.Numbers)
	_, datesErr := stage.Columns(d, "dates", o.Dates)
	_, verbatimErr := stage.Columns(d, "verbatim", o.Verbatim)
	if err != nil {
		d = d.Take(nil) // Its names can still be checked, but not its kinds.
	} else if d.Len() == 0 {
		err = table.Errorf("%s has column names but no rows", inputs[0].Name)
	}
	d, rolesErr := o.Assign(d)
	if err := errors.Join(rolesErr, textErr, numbersErr, datesErr, verbatimErr, err); err != nil {
		return nil, err
	}
	for _, note := range info.Notes {
		env.Notef("%s", note)
	}
	return d, nil
}

// isLenient reports whether the roles leave a column free to be text.
func (o *Load) isLenient(column string) bool {
	switch {
	case table.ContainsName(column, o.Target):
		return o.Task == string(table.Classification)
	case table.ContainsName(column, o.Order):
		return false
	case table.ContainsName(column, o.Drop...), o.Features == nil && table.ContainsName(column, o.OtherTargets...):
		return true
	case o.Features != nil:
		return !table.ContainsName(column, o.Features...)
	}
	return table.ContainsName(column, o.ID, o.Group)
}
