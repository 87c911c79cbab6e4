package predict

import (
	"errors"
	"fmt"
	"slices"

	"assay/runner"
	"assay/runner/model"
	"assay/table"
)

// Logs is the columns that show one target's predictions along the order.
type Logs struct {
	// Group is nil if all rows are from one file and the model has no group. Actual is nil if
	// the files lack the target.
	Order, Group, Actual *table.Column
	// Predicted is named as the target.
	Predicted *table.Column
	// Curves holds the model's numeric inputs that the files have.
	Curves []*table.Column
}

// CollectLogs returns the Logs of one of the model's Targets.
func (p *Predictions) CollectLogs(target *model.Model) (logs Logs, err error) {
	if target.Predictor.Forecast != nil {
		return logs, runner.InputError{Err: errors.New("tracks show a well's logs, but this model is a forecast; draw it with a plot of kind forecast")}
	}
	if logs.Order, err = p.input.Find(p.input.order); err != nil || logs.Order.Kind == table.Text {
		return logs, runner.InputError{Err: fmt.Errorf("tracks need a depth, but the model has no order column that %s holds", p.input.firstPath)}
	}
	logs.Group, _ = p.input.Find(p.input.group)
	logs.Predicted = p.Column(model.Predicted + p.Model.ColumnSuffix(target)).Renamed(target.Predictor.Target)
	if actual, err := p.input.Find(target.Predictor.Target); err == nil && (actual.Kind == table.Number || logs.Predicted.Kind == table.Text) {
		logs.Actual, _, _ = actual.ConvertUnit(logs.Predicted.Unit) // It is left out if its unit does not convert.
	}
	for _, input := range target.Inputs {
		c, err := p.input.Find(input.Name)
		if err == nil && c.Kind == table.Number && !slices.Contains(target.Carried, input.Name) {
			logs.Curves = append(logs.Curves, c)
		}
	}
	return logs, nil
}
