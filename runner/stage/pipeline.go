package stage

import (
	"context"
	"slices"

	"assay/learn"
	"assay/learn/fold"
	"assay/table"
)

func init() { RegisterFitted[FittedPipeline]("pipeline") }

// FittedPipeline is fitted Transforms followed by a trained learner. It is a Model, so
// that a learner can hold members that each have their own preprocessing.
type FittedPipeline struct {
	// Features and Levels describe the columns of the matrix that Predict receives.
	Features   []string           `cbor:"Features"`
	Levels     [][]string         `cbor:"Levels,omitempty"`
	Transforms []Saved[Transform] `cbor:"Transforms"`
	Predictor  *Predictor         `cbor:"Predictor"`
}

// Predict implements Model.
func (p *FittedPipeline) Predict(ctx context.Context, x learn.Matrix) (learn.Prediction, error) {
	return p.PredictTable(ctx, table.New(DecodeFeatures(x, p.Features, p.Levels)...))
}

// PredictTable predicts every row of t, which has the columns of the pipeline's input.
func (p *FittedPipeline) PredictTable(ctx context.Context, t *table.Table) (learn.Prediction, error) {
	x, err := p.TransformTable(ctx, t)
	if err != nil {
		return learn.Prediction{}, err
	}
	return p.Predictor.Predict(ctx, x)
}

// TransformTable returns the matrix that the Predictor receives for the rows of t.
func (p *FittedPipeline) TransformTable(ctx context.Context, t *table.Table) (learn.Matrix, error) {
	transforms, _ := PruneTransforms(p.Transforms, p.Predictor.Features)
	d, err := ApplyTransforms(ctx, transforms, t)
	if err != nil {
		return learn.Matrix{}, err
	}
	return p.Predictor.EncodeRows(d, fold.Sequence(d.Len()))
}

// PruneTransforms returns the transforms that produce the given columns, and the columns
// that they require. Those are nil if some transform is not a Narrower.
func PruneTransforms(transforms []Saved[Transform], columns []string) (pruned []Saved[Transform], required []string) {
	required = columns
	for _, saved := range slices.Backward(transforms) {
		if narrower, ok := saved.Value.(Narrower); ok && required != nil {
			saved.Value, required = narrower.Narrow(required)
		} else {
			required = nil // It may read any column, so earlier transforms run whole.
		}
		if saved.Value != nil {
			pruned = append(pruned, saved)
		}
	}
	slices.Reverse(pruned)
	return pruned, required
}

// ApplyTransforms applies pruned transforms to every row of t.
func ApplyTransforms(ctx context.Context, transforms []Saved[Transform], t *table.Table) (*table.Dataset, error) {
	d := table.NewDataset(t)
	for _, transform := range transforms {
		var err error
		if d, err = transform.Value.Apply(NewEnv(ctx, 0, nil), d); err != nil {
			return nil, err
		}
		if d.Len() != t.Len() {
			return nil, table.Errorf("transform %T returned %d of %d rows, and does not implement stage.Narrower", transform.Value, d.Len(), t.Len())
		}
	}
	return d, nil
}

// Width implements Wide.
func (p *FittedPipeline) Width() int { return WidthOf(p.Predictor.Model.Value) }

// FitPipeline fits steps and then learner to train. Inner folds of the learner refit
// the steps. The model predicts train's classes, or values on the scale of train.Y.
func FitPipeline(env *Env, train *Examples, steps []Step, learner Learner) (*FittedPipeline, error) {
	history := &History{train.toDataset(), steps}
	d, transforms, err := history.Replay(env.Sub(-1))
	if err != nil {
		return nil, err
	}
	transformed, err := newExamples(env.ctx, d, learner, train.Classes)
	if err != nil {
		return nil, err
	}
	transformed.setHistory(history, learner)
	transformed.InheritPrior(train)
	predictor := newPredictor(d, transformed, learner)
	predictor.Model.Value, err = learner.Learn(env, transformed)
	return &FittedPipeline{train.Features, train.Levels, transforms, predictor}, err
}

// toDataset returns the labelled and then the unlabelled rows as a split dataset.
func (ex *Examples) toDataset() *table.Dataset {
	x := learn.Matrix{Rows: ex.X.Rows + ex.UnlabelledX.Rows, Cols: ex.X.Cols, Data: slices.Concat(ex.X.Data, ex.UnlabelledX.Data)}
	t := table.New(DecodeFeatures(x, ex.Features, ex.Levels)...)
	labelledRows := append(fold.Sequence(ex.X.Rows), slices.Repeat([]int{-1}, ex.UnlabelledX.Rows)...)
	addRole := func(name string, values []float64) string {
		if values == nil {
			return ""
		}
		for t.Column(name) != nil {
			name += "_"
		}
		t.Columns = append(t.Columns, table.Numbers(name, values).Take(labelledRows))
		return name
	}
	roles := table.Roles{Features: ex.Features, Task: ex.Task, TaskStated: true}
	roles.Target, roles.Weight = addRole("target", ex.Y), addRole("weight", ex.Weights)
	roles.Group, roles.Order = addRole("group", ex.Group), addRole("order", ex.Order)
	if ex.Task == table.Classification {
		target := t.Column(roles.Target)
		target.Kind, target.Levels = table.Text, ex.Classes
	}
	d := table.NewDataset(t)
	d.Roles, d.Partition = roles, ex.Partition
	if d.Partition.By == "" {
		d.Partition.By = "position" // Inner folds then choose their own method.
	}
	copy(d.Rows, ex.Rows)
	copy(d.Rows[ex.X.Rows:], ex.UnlabelledRows)
	for i := ex.X.Rows; i < x.Rows; i++ {
		d.Rows[i].Role = table.Unlabelled
	}
	for _, view := range ex.Views {
		d.Views = append(d.Views, learn.Take(ex.Features, view))
	}
	return d
}
