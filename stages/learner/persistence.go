package learner

import (
	"context"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"assay/learn"
	"assay/runner/stage"
	"assay/stages/internal/budget"
	"assay/table"
)

func init() {
	stage.Register[Persistence]("persistence", "Predicts that a forecast's target keeps its value on the issue date, or adds the change that another learner predicts.")
	stage.RegisterFitted[noChange]("no-change")
	stage.RegisterFitted[classPersistence]("class-persistence")
}

// Persistence is the options of the persistence stage.
type Persistence struct {
	Learner stage.Learner `opt:"learner" doc:"A learner of the change, for a regression. Without one, the change is 0."`
}

// Traits implements stage.TraitsProvider.
func (o *Persistence) Traits() stage.Traits {
	traits := stage.Traits{Deterministic: true, MissingValues: true, Categories: true, SampleWeights: true}
	if o.Learner != nil {
		traits.Tasks = stage.RegressionOnly
	}
	return traits
}

// ReadsPersistence implements stage.PersistenceReader.
func (*Persistence) ReadsPersistence() {}

// FitCount implements budget.Refitter.
func (o *Persistence) FitCount() float64 {
	if o.Learner == nil {
		return 1
	}
	return budget.CountFits(o.Learner)
}

// Learn implements stage.Learner.
func (o *Persistence) Learn(env *stage.Env, train *stage.Examples) (stage.Model, error) {
	f := train.Forecast
	if f == nil || !slices.Contains(train.Features, f.Persistence) {
		return nil, stage.Errorf("", "persistence needs the value on the issue date; put a forecast stage before the split, and keep this learner outside any pipeline")
	}
	column := slices.Index(train.Features, f.Persistence)
	switch {
	case train.Task == table.Classification:
		return newClassPersistence(train, column), nil
	case f.Change && o.Learner != nil: // train holds the changes already.
		return o.Learner.Learn(env, train)
	case f.Change:
		return &noChange{}, nil
	}
	m := &stage.ChangeModel{InputCount: train.X.Cols, Column: column, Scale: train.Scale}
	if o.Learner == nil {
		return m, nil
	}
	changes := *train
	changes.Y, changes.Scale.Offset, changes.Forecast = slices.Clone(train.Y), 0, new(*f)
	changes.Forecast.Change = true
	for i := range changes.Y {
		changes.Y[i] -= train.Scale.Apply(train.X.Row(i)[column])
	}
	if test := train.LeakedTest; test != nil {
		changes.LeakedTest = new(*test)
		changes.LeakedTest.Y = slices.Clone(test.Y)
		for i := range test.Y {
			changes.LeakedTest.Y[i] -= test.X.Row(i)[column]
		}
	}
	change, err := o.Learner.Learn(env, &changes)
	m.Change = &stage.Saved[stage.Model]{Value: change}
	return m, err
}

// noChange predicts a change of 0.
type noChange struct{}

// Predict implements stage.Model.
func (*noChange) Predict(_ context.Context, x learn.Matrix) (learn.Prediction, error) {
	return learn.Prediction{Y: make([]float64, x.Rows)}, nil
}

// classPersistence predicts the class on the issue date.
type classPersistence struct {
	Column int `cbor:"Column"`
	// Values holds the feature's value for each class. A text that no training row had there is -1, which matches nothing.
	Values []float64 `cbor:"Values"`
}

func newClassPersistence(train *stage.Examples, column int) *classPersistence {
	m := &classPersistence{Column: column, Values: make([]float64, len(train.Classes))}
	for class, name := range train.Classes {
		if train.Levels != nil && train.Levels[column] != nil {
			m.Values[class] = float64(slices.Index(train.Levels[column], name))
		} else if value, err := strconv.ParseFloat(name, 64); err == nil {
			m.Values[class] = value
		}
	}
	return m
}

// Predict implements stage.Model. A class that training lacked leaves its row undecided.
func (m *classPersistence) Predict(_ context.Context, x learn.Matrix) (learn.Prediction, error) {
	p := learn.Prediction{Y: make([]float64, x.Rows), Confidence: learn.NewMatrix(x.Rows, len(m.Values))}
	for i := range p.Y {
		if class := slices.Index(m.Values, x.Row(i)[m.Column]); class >= 0 {
			p.Y[i], p.Confidence.Row(i)[class] = float64(class), 1
			continue
		}
		p.Y[i] = learn.Undecided
		floats.AddConst(1/float64(len(m.Values)), p.Confidence.Row(i))
	}
	return p, nil
}

// Width implements stage.Wide.
func (m *classPersistence) Width() int { return len(m.Values) }
