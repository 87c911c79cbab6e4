package evaluate

import (
	"math"
	"slices"

	"assay/runner/stage"
	"assay/stages/internal/dataset"
	"assay/table"
)

func init() {
	stage.Register[Export]("export", "Writes its input to tables/<stage>.csv, with each row's number and role. "+
		"After a learner it adds the test rows' predictions, and after resampling it marks the synthetic rows and names their parents. "+
		"A scaled target is written as the learner sees it, beside <target>_unscaled, whose units the predictions have.")
}

// Export is the export stage.
type Export struct {
	Repeats string `opt:"repeats" default:"all" oneof:"all first" doc:"Write the rows for all repeats, or for the first only."`
}

// Traits implements stage.TraitsProvider.
func (*Export) Traits() stage.Traits { return stage.Traits{Deterministic: true} }

// Report implements stage.Reporter.
func (e *Export) Report(env *stage.Env, in stage.Data) error {
	if env.DiscardsReports() {
		return nil
	}
	d := in.Dataset
	role := &table.Column{Name: "role", Kind: table.Text, Values: make([]float64, len(d.Rows))}
	role.Levels = []string{table.Labelled.String(), table.Unlabelled.String(), table.Test.String(), table.Excluded.String()}
	for i, row := range d.Rows {
		role.Values[i] = float64(row.Role)
	}
	before := append([]*table.Column{table.RowIDs(d.Rows), role}, buildParentColumns(d.Rows)...)
	var after []*table.Column
	if in.Prediction != nil {
		rows, p := in.Prediction.Align(d)
		y := slices.Repeat([]float64{math.NaN()}, len(d.Rows))
		for i, r := range rows {
			y[r] = p.Y[i]
		}
		after = append(after, newTargetColumn(d, "predicted", y, p.Classes))
	}
	t := table.New(slices.Concat(before, dataset.AvoidNameCollisions(slices.Concat(before, after), buildScaledColumns(d)...), after)...)
	if e.Repeats == "first" {
		env.Detail("", t)
	} else {
		env.Table("", t)
	}
	return nil
}

// buildParentColumns returns the columns that describe synthetic rows, if there are any.
func buildParentColumns(rows []table.Row) []*table.Column {
	if !slices.ContainsFunc(rows, table.Row.Synthetic) {
		return nil
	}
	synthetic := &table.Column{Name: "synthetic", Kind: table.Text, Values: make([]float64, len(rows)), Levels: []string{"false", "true"}}
	first := slices.Repeat([]float64{math.NaN()}, len(rows))
	second := slices.Clone(first)
	for i, row := range rows {
		if row.Synthetic() {
			synthetic.Values[i], first[i], second[i] = 1, float64(row.Parents[0]), float64(row.Parents[1])
		}
	}
	return []*table.Column{synthetic, table.Numbers("parent_1", first), table.Numbers("parent_2", second)}
}

// buildScaledColumns returns d's columns, with the target as a learner sees it.
func buildScaledColumns(d *table.Dataset) []*table.Column {
	target := d.Column(d.Target)
	if target == nil || d.TargetScale.Factor == 0 {
		return d.Columns
	}
	scaled := table.Numbers(d.Target, make([]float64, target.Len()))
	for i, v := range target.Values {
		scaled.Values[i] = d.TargetScale.Apply(v)
	}
	j := slices.Index(d.Columns, target)
	return slices.Replace(slices.Clone(d.Columns), j, j+1, scaled, target.Renamed(dataset.UniqueColumnName(d.Target+"_unscaled", &d.Table)))
}
