package postprocess

import (
	"cmp"
	"errors"
	"slices"

	"assay/learn/rolling"
	"assay/runner/stage"
	"assay/stages/internal/dataset"
	"assay/table"
)

func init() {
	stage.Register[Smooth]("smooth", "Smooths the predictions of the learner before it along the order, within each group: by a running filter, or by merging thin beds. "+
		"It is part of the model, so evaluate, tune and predict all apply it.")
}

// Smooth is the smooth stage.
type Smooth struct {
	Rows         int     `opt:"rows" min:"1" max:"10000" doc:"The length of a running filter. A gap, and whatever lies beyond the series, are left out of it."`
	Method       string  `opt:"method" oneof:"mean median mode" doc:"With rows: mean, the default, and median filter a regression's values or a classifier's confidences. mode takes the most frequent class."`
	Align        string  `opt:"align" oneof:"center end" doc:"With rows: where the row is in its window. The default is center along depth, and end along time, where center sets the leak mark."`
	MinThickness float64 `opt:"min_thickness" above:"0" doc:"In place of rows: a run of one class that is thinner than this, in the order's units or in days, joins the neighbouring run in whose class the learner has more confidence. Along time it sets the leak mark."`
	Along        string  `opt:"along" oneof:"depth time" doc:"What an order of numbers measures. By default, a split by time or the column's unit or name decides."`
}

// filtersClasses reports whether the stage changes the classes and not the confidences.
func (s *Smooth) filtersClasses() bool { return s.MinThickness > 0 || s.Method == "mode" }

// Traits implements stage.TraitsProvider.
func (s *Smooth) Traits() stage.Traits {
	if s.filtersClasses() {
		return stage.Traits{Tasks: stage.ClassificationOnly, Deterministic: true}
	}
	return stage.Traits{Deterministic: true}
}

// Check implements config.Checker.
func (s *Smooth) Check() error {
	switch {
	case s.Rows == 0 && s.MinThickness == 0:
		return stage.Errorf("", "expected rows, as in `rows: 11`, or min_thickness, got neither")
	case s.Rows > 0 && s.MinThickness > 0:
		return stage.Errorf("min_thickness", "expected one of rows and min_thickness, got both; to apply both, use two smooth stages")
	case s.Rows == 0 && s.Method != "":
		return stage.Errorf("method", "method %s applies to rows, not to min_thickness", s.Method)
	case s.Rows == 0 && s.Align != "":
		return stage.Errorf("align", "align %s applies to rows, not to min_thickness", s.Align)
	}
	return nil
}

// CheckEarlier implements stage.Postprocessor.
func (s *Smooth) CheckEarlier(earlier []stage.Step) error {
	if s.filtersClasses() {
		return nil
	}
	return checkNoClassesAreSet(earlier)
}

// Bind implements stage.Postprocessor.
func (s *Smooth) Bind(_ *stage.Env, schema stage.PredictionSchema) (stage.PredictionTransform, error) {
	order := schema.Column(schema.Order)
	switch {
	case schema.Partition.By == "random":
		return nil, stage.Errorf("", "smooth needs contiguous test rows, but the split is by random; split by group, block or time")
	case s.MinThickness > 0 && slices.Contains(schema.Features, schema.Order):
		return nil, stage.Errorf("min_thickness", "the order column %q is also a feature, so a stage may have rescaled it; derive a copy to serve as the feature", schema.Order)
	}
	isTime := dataset.IsTimeOrder(order, s.Along) || s.Along == "" && schema.Partition.By == "time"
	if s.MinThickness > 0 {
		merger := &bedMerger{MinThickness: s.MinThickness, IsTime: isTime}
		if order != nil && order.Kind == table.Time {
			merger.MinThickness *= table.Day
		}
		return merger, nil
	}
	isCentered := s.Align == "center" || s.Align == "" && !isTime
	return &runningFilter{Method: cmp.Or(s.Method, "mean"), Length: s.Rows, Centered: isCentered, IsTime: isTime}, nil
}

// newSeries arranges the predicted rows along their order.
func newSeries(positions stage.Positions) (*rolling.Series, error) {
	series, err := rolling.NewSeries(len(positions.Order), positions.Group, positions.Order, 0)
	if duplicate, ok := errors.AsType[*rolling.DuplicateError](err); ok {
		return nil, table.Errorf("two rows of one series both have the order %v, so they cannot be smoothed; merge them in an aggregate stage, or tell the series apart with `group`",
			positions.Order[duplicate.First])
	}
	return series, err
}
