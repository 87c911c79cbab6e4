package stage

import (
	"context"
	"math"
	"slices"

	"assay/learn"
	"assay/table"
)

// Postprocessor changes the predictions of the Learner that it follows, and is part of that
// learner's model: a Tuner scores its candidates through it, and it is saved and replayed.
// It sees no value of any column. Register the type of its result with RegisterFitted.
//
// Unless its Traits declare RowIndependent, it receives the Positions of the rows, among which
// are the rows of test groups that have no label.
type Postprocessor interface {
	// CheckEarlier checks it against the Postprocessors between the learner and itself, before any work.
	CheckEarlier(earlier []Step) error
	Bind(env *Env, schema PredictionSchema) (PredictionTransform, error)
}

// PredictionSchema describes the predictions that a Postprocessor will receive.
type PredictionSchema struct {
	// Dataset is the learner's input, with no rows.
	*table.Dataset
	// Classes is as in Prediction.
	Classes []string
}

// PredictionTransform is the saved form of a Postprocessor. Several goroutines may use it at once.
type PredictionTransform interface {
	// TransformPrediction returns a row for each row of p, and leaves p unchanged. The class
	// of a row need not be the one with the highest confidence.
	TransformPrediction(ctx context.Context, p learn.Prediction, positions Positions) (learn.Prediction, error)
	// ReadsFuture reports whether a row's result depends on rows at later times. That sets the leak mark.
	ReadsFuture() bool
}

// Positions locates predicted rows. A row whose Group or Order is NaN is no row's neighbour.
type Positions struct {
	// Group is nil if all rows are one series.
	Group []float64 `cbor:",omitempty"`
	// Order holds the values of the order column or, without one, the rows' IDs.
	Order []float64 `cbor:",omitempty"`
}

// LocateRows returns the Positions of the given rows of d.
func LocateRows(d *table.Dataset, rows []int) Positions {
	holdout := Holdout{Rows: learn.Take(d.Rows, rows)}
	holdout.Group, holdout.Order = d.GroupAndOrder(rows)
	return holdout.Positions()
}

// Positions returns those of the held-out rows.
func (h *Holdout) Positions() Positions {
	if h.Order == nil {
		return Positions{h.Group, table.RowIDs(h.Rows).Values}
	}
	return Positions{h.Group, h.Order}
}

// Postprocessing is PredictionTransforms in the order in which they apply.
type Postprocessing []Saved[PredictionTransform]

// Apply passes p through each transform.
func (transforms Postprocessing) Apply(ctx context.Context, p learn.Prediction, positions Positions) (_ learn.Prediction, err error) {
	for i := 0; i < len(transforms) && len(p.Y) > 0 && err == nil; i++ {
		p, err = transforms[i].Value.TransformPrediction(ctx, p, positions)
	}
	return p, err
}

// ReadsNeighbors reports whether one of a learner's Postprocessors needs Positions.
func (s Step) ReadsNeighbors() bool {
	return slices.ContainsFunc(s.Postprocessors, func(step Step) bool { return !TraitsOf(step.Options).RowIndependent })
}

// SplitSteps divides the steps that a Tuner handles into those before and those after the learner.
func SplitSteps(steps []Step) (upstream, postprocessors []Step) {
	count := slices.IndexFunc(steps, func(s Step) bool { return KindOf(s.Options) == KindPostprocessor })
	if count < 0 {
		return steps, nil
	}
	return steps[:count], steps[count:]
}

// Postprocessors returns the steps that follow the Tuner that is being fitted. It returns
// nil within another learner, whose members' predictions are combined as they are.
func (e *Env) Postprocessors() []Step { return slices.Clone(e.postprocessors) }

// BindPostprocessors binds a variation of e.Postprocessors.
func (e *Env) BindPostprocessors(steps []Step) (Postprocessing, error) {
	var transforms Postprocessing
	for _, step := range steps {
		transform, err := step.Options.(Postprocessor).Bind(e.Sub(0), e.schema)
		if err != nil {
			return nil, table.Errorf("%s: %s", step.Name, err.Error())
		}
		transforms = append(transforms, Saved[PredictionTransform]{transform})
	}
	return transforms, nil
}

// tune runs a Tuner. If it changed options of other stages, upstream holds the steps before
// the learner, and retuned the transforms of those after it, by name.
func (s Step) tune(env *Env, tuner Tuner, d *table.Dataset, ex *Examples) (learner Learner, upstream []Step, retuned map[string]Saved[PredictionTransform], err error) {
	env.postprocessors, env.schema = s.Postprocessors, PredictionSchema{d.Take(nil), ex.Classes}
	defer func() { env.postprocessors = nil }()
	learner, steps, err := tuner.Tune(env, ex)
	if err != nil {
		return nil, nil, nil, err
	}
	upstream, postprocessors := SplitSteps(steps)
	transforms, err := env.BindPostprocessors(postprocessors)
	retuned = map[string]Saved[PredictionTransform]{}
	for i, transform := range transforms {
		retuned[postprocessors[i].Name] = transform
	}
	return learner, upstream, retuned, err
}

// postprocess is Fit for a Postprocessor.
func (s Step) postprocess(env *Env, options Postprocessor, in Data) (Fitted, error) {
	transform, isRetuned := in.Prediction.Retuned[s.Name]
	if !isRetuned {
		var err error
		if transform.Value, err = options.Bind(env, PredictionSchema{in.Take(nil), in.Prediction.Classes}); err != nil {
			return Fitted{}, err
		}
	}
	p, err := in.Prediction.transform(env.ctx, Postprocessing{transform})
	if err != nil {
		return Fitted{}, err
	}
	p.Curve = slices.Clone(p.Curve)
	for i, checkpoint := range p.Curve { // Each is bound anew, since an earlier model may know fewer classes.
		fitted, err := s.postprocess(env.Sub(i), options, Data{Dataset: in.Dataset, Prediction: checkpoint.Prediction})
		if err != nil {
			return Fitted{}, err
		}
		p.Curve[i].Prediction = fitted.Prediction
	}
	return Fitted{Prediction: p, PredictionTransform: &transform}, nil
}

// transform returns a copy of p in which each set of predictions has been transformed.
func (p *Prediction) transform(ctx context.Context, transforms Postprocessing) (_ *Prediction, err error) {
	out := *p
	if out.Prediction, err = transforms.Apply(ctx, p.Prediction, p.Positions); err != nil {
		return nil, err
	}
	if p.Supervised != nil {
		supervised, err := transforms.Apply(ctx, *p.Supervised, p.Positions)
		if err != nil {
			return nil, err
		}
		out.Supervised = &supervised
	}
	if p.Training != nil {
		out.Training, err = p.Training.transform(ctx, transforms)
	}
	return &out, err
}

// selectPredictedRows returns the rows of d that a learner predicts. For a Postprocessor that reads
// neighbours, those include the Excluded rows, which predict would also receive with the well.
// So no prediction depends on which rows of a test group have a label.
func (s Step) selectPredictedRows(d *table.Dataset, predictor *Predictor, history *History) ([]int, Positions) {
	if !s.ReadsNeighbors() {
		return d.Where(table.Test), Positions{}
	}
	predictor.Group, predictor.Order = d.Group, d.Order
	features := make([]*table.Column, len(predictor.Features))
	for j, name := range predictor.Features {
		features[j] = d.Column(name)
	}
	rows := slices.DeleteFunc(d.Where(table.Test, table.Excluded), func(row int) bool {
		return d.Rows[row].Role == table.Excluded && slices.ContainsFunc(features, func(c *table.Column) bool { return !predictor.AcceptsValue(c.Values[row]) })
	})
	positions, source := LocateRows(d, rows), d
	if history != nil {
		source = history.Split
	}
	isEmpty := findEmptyRows(source)
	for i, row := range rows {
		if isEmpty[d.Rows[row].ID] {
			positions.Order[i] = math.NaN()
		}
	}
	return rows, positions
}

// findEmptyRows returns the IDs of the rows that have no feature, which predict leaves without a prediction.
func findEmptyRows(d *table.Dataset) map[int32]bool {
	rows := d.Where(table.Test, table.Excluded)
	for _, name := range d.Features {
		c := d.Column(name)
		rows = slices.DeleteFunc(rows, func(row int) bool { return !c.Missing(row) })
	}
	isEmpty := make(map[int32]bool, len(rows))
	for _, row := range rows {
		isEmpty[d.Rows[row].ID] = true
	}
	return isEmpty
}
