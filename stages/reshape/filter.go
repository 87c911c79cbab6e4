package reshape

import (
	"assay/runner/stage"
	"assay/stages/internal/dataset"
	"assay/table"
	"assay/table/formula"
)

func init() {
	stage.Register[Filter]("filter", "Keeps the rows where a condition condition. A row where it is missing is dropped.", dataset.RowCountMetric)
}

// Filter is the options of the filter stage.
type Filter struct {
	Where string `cbor:"Where" opt:"where" required:"yes" doc:"The condition, such as DEPTH >= 3100 and well != 'F-12'."`
}

// Traits implements stage.TraitsProvider.
func (*Filter) Traits() stage.Traits {
	return stage.Traits{Deterministic: true, RowIndependent: true, ReadsTarget: true}
}

// Structural implements stage.Structural.
func (*Filter) Structural() {}

// Apply implements stage.Transform.
func (o *Filter) Apply(env *stage.Env, d *table.Dataset) (*table.Dataset, error) {
	index := table.NewIndex(&d.Table)
	p, err := formula.Compile(o.Where, formula.Current, func(name string) (*table.Column, error) { return findFormulaColumn(index, o.Where, name) })
	if err != nil {
		return nil, wrapFormulaErrors("where", err)
	}
	condition, err := p.Run(env.Context(), d.Len())
	if err != nil {
		return nil, err
	}
	if condition.Kind != table.Number {
		return nil, stage.Errorf("where", "it gives %s, but must be a condition such as a > 0", condition.Kind)
	}
	missingCount := 0
	rows := dataset.RowsWhere(d.Len(), func(row int) bool {
		if condition.Missing(row) {
			missingCount++
			return false
		}
		return condition.Values[row] != 0
	})
	if missingCount > 0 {
		env.Notef("%d of %d rows were dropped because a value in the condition is missing.", missingCount, d.Len())
	}
	return dataset.FilterRows(env, d, rows, table.New(p.Inputs()...).Names()), nil
}

// Narrow implements stage.Narrower. Prediction keeps every row.
func (*Filter) Narrow(required []string) (stage.Transform, []string) { return nil, required }
