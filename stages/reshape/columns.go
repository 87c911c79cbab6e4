package reshape

import (
	"cmp"
	"errors"
	"slices"

	"assay/internal/set"
	"assay/runner/config"
	"assay/runner/stage"
	"assay/table"
)

func init() {
	stage.Register[Columns]("columns", "Gives columns their roles. A role that is left out stays as it was. "+
		"Unless `features` lists them, the features are the columns that have no other role, are not dropped and share no source with the target.")
}

// Columns is the stage that gives columns their roles.
type Columns struct {
	ColumnRoles
}

// ColumnRoles is the options that columns and load share.
type ColumnRoles struct {
	Target       string                 `cbor:"Target" opt:"target" others:"other_targets" doc:"The column to predict. A row where it is missing is unlabelled. A list gives each column its own model, on the matrix axis target."`
	OtherTargets []string               `cbor:"OtherTargets,omitempty" opt:"other_targets" doc:"Columns that other models predict. Neither they nor what derives from them are features, unless features names them. A list under target sets this."`
	Features     []string               `cbor:"Features" opt:"features" doc:"The columns to learn from."`
	Drop         []string               `cbor:"Drop" opt:"drop" doc:"Columns that are not features. They stay in the table for formulas and outputs."`
	ID           string                 `cbor:"ID" opt:"id" doc:"The column that names each row in the outputs."`
	Group        string                 `cbor:"Group" opt:"group" doc:"The column whose equal values tie rows together, such as the well or the county. Splits keep a group whole."`
	Order        string                 `cbor:"Order" opt:"order" doc:"The depth or time along which neighbouring rows are alike. Splits keep blocks of it whole. For a file that has neither, row_number numbers the rows."`
	Weight       string                 `cbor:"Weight,omitempty" opt:"weight" doc:"The column of positive row weights for training. The learner must support weights."`
	Known        []string               `cbor:"Known,omitempty" opt:"known" doc:"Columns whose later values are known in advance, such as a holiday or a planned release. Reading them ahead sets no leak mark, and forecast adds their values on the target date."`
	Task         string                 `cbor:"Task" opt:"task" oneof:"classification regression" doc:"Without it, text or at most 10 distinct integers mean classification. So do up to 100 integers if neighbouring values have unrelated features, as codes do. Any other target means regression."`
	Labels       config.Map[ClassStyle] `cbor:"Labels,omitempty" opt:"labels" doc:"Names and colours of the target's classes in figures, as in {30000: Sandstone, 65000: {name: Shale, color: gray}}."`
}

// Traits implements stage.TraitsProvider.
func (*Columns) Traits() stage.Traits {
	return stage.Traits{Deterministic: true, RowIndependent: true, ReadsTarget: true}
}

// Apply implements stage.Transform.
func (o *Columns) Apply(_ *stage.Env, d *table.Dataset) (*table.Dataset, error) {
	out, err := o.Assign(d)
	if err != nil {
		return nil, err
	}
	if d.Partition.By != "" && d.Group+d.Order == "" && out.Group+out.Order != "" {
		// The split could not know that these rows are related.
		out = out.WithLeaks(cmp.Or(out.Group, out.Order) + " got its role after the split, which did not keep related rows together")
	}
	return out, nil
}

// Assign returns d with the roles.
func (o *ColumnRoles) Assign(d *table.Dataset) (*table.Dataset, error) {
	d = addRowNumber(d, o.Order)
	roles := d.Roles
	var errs []error
	for _, role := range []struct {
		option, name string
		exact        *string
	}{{"target", o.Target, &roles.Target}, {"id", o.ID, &roles.ID}, {"group", o.Group, &roles.Group}, {"order", o.Order, &roles.Order}, {"weight", o.Weight, &roles.Weight}} {
		if role.name == "" {
			continue
		}
		if c, err := stage.Column(d, role.option, role.name); err != nil {
			errs = append(errs, err)
		} else {
			*role.exact = c.Name
		}
	}
	features, featuresErr := stage.Columns(d, "features", o.Features)
	dropped, dropErr := stage.Columns(d, "drop", o.Drop)
	otherTargets, otherTargetsErr := stage.Columns(d, "target", o.OtherTargets)
	known, knownErr := stage.Columns(d, "known", o.Known)
	if err := errors.Join(append(errs, featuresErr, dropErr, otherTargetsErr, knownErr)...); err != nil {
		return nil, err
	}
	roles.Known = set.Union(roles.Known, known...)
	if otherTargets != nil { // The targets share one list of features.
		features = set.Difference(features, roles.Target)
		dropped = set.Union(dropped, set.Difference(listWithDerived(d, otherTargets), slices.Concat(features, []string{roles.Target})...)...)
	}

	if roles.Target != d.Target && d.Target != "" {
		roles.Task, roles.TaskStated, roles.Labels = "", false, nil
	}
	if o.Labels != nil {
		roles.Labels = listClassLabels(o.Labels)
	}
	if o.Task != "" {
		roles.Task, roles.TaskStated = table.Task(o.Task), true
	}
	roles.Dropped = append(set.Difference(roles.Dropped, slices.Concat(features, dropped)...), dropped...)
	if o.Features != nil {
		roles.Named = append([]string{}, features...)
	}
	if err := o.checkRoles(d, roles); err != nil {
		return nil, err
	}
	if o.Features == nil {
		return assignKeepingFeatures(d, roles), nil
	}
	return d.WithRoles(roles), nil
}

// listWithDerived returns the named columns of d, and those computed from them.
func listWithDerived(d *table.Dataset, names []string) []string {
	return slices.DeleteFunc(d.Names(), func(name string) bool {
		return len(set.Intersection(append([]string{name}, d.Sources[name]...), names)) == 0
	})
}

// assignKeepingFeatures is WithRoles, except that what earlier stages have made of the
// features and views stands. Only the columns whose roles change join or leave them.
func assignKeepingFeatures(d *table.Dataset, roles table.Roles) *table.Dataset {
	before, after := []string{d.Target, d.ID, d.Group, d.Order, d.Weight}, []string{roles.Target, roles.ID, roles.Group, roles.Order, roles.Weight}
	candidates := d.Features
	if d.Named == nil {
		candidates = slices.Concat(candidates, before)
	}
	restricted := roles
	restricted.Named, restricted.Dropped = nil, slices.Concat(roles.Dropped, set.Difference(d.Names(), candidates...))
	out := d.WithRoles(restricted)
	if d.Named != nil { // A feature that was named stays one, and may set the leak mark.
		named := set.Difference(d.Named, set.Difference(after, before...)...)
		restricted.Named = set.Intersection(d.Features, slices.Concat(named, out.Features))
		out, roles.Named = d.WithRoles(restricted), named
	}
	out.Named, out.Dropped = roles.Named, roles.Dropped
	for _, view := range d.Views {
		out.Views = append(out.Views, set.Intersection(view, out.Features))
	}
	return out
}

// checkRoles rejects roles that their columns cannot have.
func (o *ColumnRoles) checkRoles(d *table.Dataset, roles table.Roles) error {
	var errs []error
	if o.Features != nil && slices.Contains(roles.Named, roles.Target) {
		errs = append(errs, stage.Errorf("features", "%q is the target, so it cannot be a feature", roles.Target))
	}
	if slices.Contains(roles.Known, roles.Target) {
		errs = append(errs, stage.Errorf("known", "%q is the target, so it is not known in advance", roles.Target))
	}
	if d.Forecast != nil && (roles.Target != d.Target || roles.Group != d.Group || roles.Order != d.Order || o.Known != nil) {
		errs = append(errs, stage.Errorf("", "target, group, order and known cannot change after a forecast stage; put this stage before it"))
	}
	if d.Len() == 0 { // A column's kind is inferred from its values.
		return errors.Join(errs...)
	}
	if c := d.Column(roles.Target); c != nil && roles.TaskStated && roles.Task == table.Regression && c.Kind != table.Number {
		errs = append(errs, stage.Errorf("task", "regression needs numbers, but the target %q holds %s", c.Name, c.Kind))
	}
	if c := d.Column(roles.Order); o.Order != "" && c.Kind == table.Text {
		errs = append(errs, stage.Errorf("order", "column %q holds text, but an order needs numbers or dates", c.Name))
	}
	return errors.Join(errs...)
}

// Narrow implements stage.Narrower. Roles make no column.
func (*Columns) Narrow(required []string) (stage.Transform, []string) { return nil, required }

// Structural implements stage.Structural.
func (*Columns) Structural() {}
