package stage

import (
	"fmt"
	"slices"

	"assay/learn"
	"assay/runner/config"
	"assay/table"
)

// Step is a stage in a pipeline. Its methods are the only way that stages are
// called, so they decide what each one sees.
type Step struct {
	Name    string
	Options any
	// FitOnAll shows a stage that learns every row. It sets the leak mark.
	FitOnAll bool
	// PredictsTraining makes a Learner fill in Prediction.Training.
	PredictsTraining bool
	// Postprocessors holds the steps that follow a Learner and change its predictions.
	Postprocessors []Step
}

// Leaks returns the reasons for which the step's options set the leak mark.
func (s Step) Leaks() []string {
	var reasons []string
	if s.FitOnAll {
		reasons = append(reasons, s.Name+" is fitted on all rows")
	}
	if ScoresOnTest(s.Options) {
		reasons = append(reasons, s.Name+" is scored on the test rows")
	}
	return reasons
}

// DisableLeakOptions returns the step without its leaks.
func (s Step) DisableLeakOptions() (Step, error) {
	s.FitOnAll = false
	if !ScoresOnTest(s.Options) {
		return s, nil
	}
	var defaults []config.Override
	config.Walk(s.Options, func(path string, pointer any) {
		if _, ok := pointer.(*ScoreOn); ok {
			defaults = append(defaults, config.Override{Path: path, Value: &config.Node{}})
		}
	})
	var err error
	s.Options, err = CloneWithOverrides(s.Options, defaults...)
	return s, err
}

// Fitted is what a step learnt: with the step's input, enough to give its output.
type Fitted struct {
	Transform  *Saved[Transform] `cbor:",omitempty"`
	Resampling *Resampling       `cbor:",omitempty"`
	Prediction *Prediction       `cbor:",omitempty"`
	Predictor  *Predictor        `cbor:",omitempty"`
	// Revealed holds the IDs of the rows whose hidden labels an ActiveLearner got.
	Revealed []int32 `cbor:",omitempty"`

	PredictionTransform *Saved[PredictionTransform] `cbor:",omitempty"`
}

func (s Step) visibleData(d *table.Dataset) *table.Dataset {
	if s.FitOnAll {
		return d.WithAllLabels()
	}
	return d
}

// Fit learns what there is to learn from in. A Learner's history is what its inner
// folds refit, and may be nil.
func (s Step) Fit(env *Env, in Data, history *History) (Fitted, error) {
	if err := CheckTask(s.Options, in.Dataset); err != nil {
		return Fitted{}, err
	}
	switch options := s.Options.(type) {
	case ActiveLearner:
		return s.trainActively(env, options, in.Dataset, history)
	case Learner:
		return s.train(env, options, in.Dataset, history)
	case Fitter:
		if !Learns(options) && declaredTraits(options).InspectsRows && in.Partition.By == "" {
			t, err := options.Fit(env, table.Training{Dataset: in.Dataset})
			return Fitted{Transform: &Saved[Transform]{t}}, err
		}
		if !Learns(options) && !declaredTraits(options).InspectsRows { // This enforces Stateless, and avoids copying the rows.
			in.Dataset = in.Take(nil)
		}
		if !s.FitOnAll {
			env.history = history
		}
		t, err := options.Fit(env, s.visibleData(in.Dataset).Training())
		return Fitted{Transform: &Saved[Transform]{t}}, err
	case Resampler:
		ex, err := NewExamples(s.visibleData(in.Dataset), options)
		if err != nil {
			return Fitted{}, err
		}
		r, err := options.Resample(env, ex)
		return Fitted{Resampling: r}, err
	case Transform:
		return Fitted{Transform: &Saved[Transform]{options}}, nil
	case Postprocessor:
		return s.postprocess(env, options, in)
	case Reporter:
		return Fitted{}, options.Report(env, in)
	}
	return Fitted{}, fmt.Errorf("%s is not fitted to an input", s.Name)
}

// Apply returns the step's output, given what it learnt from in.
func (s Step) Apply(env *Env, in Data, f Fitted) (Data, error) {
	out := in
	switch {
	case f.Transform != nil:
		var err error
		if out.Dataset, err = s.applyTransform(env, f.Transform.Value, in.Dataset); err != nil {
			return Data{}, err
		}
		if in.Prediction != nil && !hasSameTarget(in.Dataset, out.Dataset) {
			out.Prediction = nil // It is of another quantity, and must not be scored against this one.
		}
	case f.Resampling != nil:
		out.Dataset = f.Resampling.apply(in.Dataset, s.visibleData(in.Dataset).Where(table.Labelled))
	case f.Prediction != nil:
		out.Dataset, out.Prediction = withLabelledRows(in.Dataset, f.Revealed), f.Prediction
		if f.PredictionTransform != nil && f.PredictionTransform.Value.ReadsFuture() {
			out.Dataset = out.WithLeaks("the predictions are smoothed with those of later times")
		}
	}
	out.Dataset = out.WithLeaks(s.Leaks()...)
	return out, nil
}

// hasSameTarget reports whether a Transform left the target as it was. One that drops
// rows rewrites no value.
func hasSameTarget(in, out *table.Dataset) bool {
	return in.Target == out.Target && (in.Len() != out.Len() || in.Column(in.Target) == out.Column(out.Target))
}

// Prediction is what a Learner said about the test rows.
type Prediction struct {
	// Rows holds the IDs of the test rows, and of any others that a Postprocessor reads. Use
	// Align to match them to the test rows of a dataset.
	Rows []int32
	// Positions is set if a Postprocessor reads neighbours.
	Positions Positions `cbor:",omitzero"`
	// Retuned holds the transforms that a Tuner chose for its Postprocessors, by their names.
	Retuned map[string]Saved[PredictionTransform] `cbor:",omitempty"`
	// Classes names the classes, as Y and the columns of Confidence number them.
	Classes []string
	// A regression's Y is in the target's own units.
	learn.Prediction
	// BaselinePrediction is the mean or the majority class of the real labelled rows.
	BaselinePrediction float64
	// Supervised comes from a SemiSupervised learner that was shown no pool.
	Supervised *learn.Prediction `cbor:",omitempty"`
	Pseudo     []PseudoLabel     `cbor:",omitempty"`
	// Curve comes from an ActiveLearner.
	Curve []Checkpoint `cbor:",omitempty"`
	// Training holds the Rows and the predictions of the real labelled rows, for a TrainingJudge.
	Training *Prediction `cbor:",omitempty"`
}

// PseudoLabel is a class that a learner gave an unlabelled row.
type PseudoLabel struct {
	_     struct{} `cbor:",toarray"`
	Row   int32    // The row's ID.
	Round int32    // From 1.
	Class int32
}

// Align returns the positions in d of the predicted rows that it still has, and
// the Prediction for just those.
func (p *Prediction) Align(d *table.Dataset) (rows []int, aligned *Prediction) {
	test := d.Where(table.Test)
	if slices.EqualFunc(test, p.Rows, func(r int, id int32) bool { return d.Rows[r].ID == id }) {
		return test, p
	}
	index := make(map[int32]int, len(p.Rows))
	for i, id := range p.Rows {
		index[id] = i
	}
	var at []int
	for _, r := range test {
		if i, ok := index[d.Rows[r].ID]; ok {
			rows, at = append(rows, r), append(at, i)
		}
	}
	take := func(all learn.Prediction) learn.Prediction {
		return learn.Prediction{Y: learn.Take(all.Y, at), Confidence: all.Confidence.TakeRows(at)}
	}
	out := *p
	out.Rows, out.Prediction, out.Positions = learn.Take(p.Rows, at), take(p.Prediction), Positions{}
	if p.Supervised != nil {
		supervised := take(*p.Supervised)
		out.Supervised = &supervised
	}
	return rows, &out
}
