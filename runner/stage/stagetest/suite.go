package stagetest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"assay/internal/par"
	"assay/learn/fold"
	"assay/runner/config"
	"assay/runner/stage"
	"assay/table"
)

// Case is a Transform, Fitter, Resampler or Learner to check.
type Case struct {
	// Options is the stage as a config states it, such as `{use: knn, k: 3}`. The data have
	// the numeric features a, b and c and the target y.
	Options string
	// MissingValues and Categories add those to the data of a stage that is not a Learner.
	// A Learner's data follow from its Traits.
	MissingValues, Categories bool
}

// Run checks a stage on each task that its Traits support. The stage must not depend on
// test labels, hidden labels or test rows unless it sets the leak mark, must match its
// Traits, give the same bytes for any worker count, leave its input unchanged, survive
// saving, and reject degenerate data with an error that names the data or an option.
func Run(t *testing.T, c Case) {
	t.Helper()
	options, err := Decode[any](c.Options)
	if err != nil {
		t.Fatal(err)
	}
	traits := stage.TraitsOf(options)
	traits.MissingValues, traits.Categories = traits.MissingValues || c.MissingValues, traits.Categories || c.Categories
	for _, task := range []table.Task{table.Classification, table.Regression} {
		if !traits.Tasks.Supports(task) {
			continue
		}
		t.Run(string(task), func(t *testing.T) {
			s := subject{t, stage.WithExecAllowed(t.Context()), stage.Step{Name: "stage", Options: options}, newDataset(task, traits)}
			before := s.marshal([]any{s.data, stage.Parts().Encode(options).String()})
			reference := s.mustExecute(s.data, 1, 1)
			s.checkLeaks(reference)
			s.checkDeterminism(reference)
			s.checkRowIndependence(reference)
			s.checkSaving(reference)
			s.checkDegenerateData()
			if !bytes.Equal(s.marshal([]any{s.data, stage.Parts().Encode(options).String()}), before) {
				t.Error("the stage modified its input or its options")
			}
		})
	}
}

// subject is a stage and the data that it is checked on.
type subject struct {
	t    *testing.T
	ctx  context.Context
	step stage.Step
	data *table.Dataset
}

type outcome struct {
	fitted stage.Fitted
	output stage.Data
}

func (s subject) execute(d *table.Dataset, seed uint64, workerCount int) (o outcome, err error) {
	env := stage.NewEnv(par.WithLimit(s.ctx, workerCount), seed, &stage.Report{})
	if o.fitted, err = s.step.Fit(env, stage.Data{Dataset: d}, &stage.History{Split: d}); err != nil {
		return o, err
	}
	o.output, err = s.step.Apply(env, stage.Data{Dataset: d}, o.fitted)
	return o, err
}

func (s subject) mustExecute(d *table.Dataset, seed uint64, workerCount int) outcome {
	s.t.Helper()
	o, err := s.execute(d, seed, workerCount)
	if err != nil {
		s.t.Fatal(err)
	}
	return o
}

func (s subject) marshal(v any) []byte {
	s.t.Helper()
	data, err := stage.Marshal(v)
	if err != nil {
		s.t.Fatal(err)
	}
	return data
}

// areEqual compares all that was learnt, and the output for every row but the first test row.
func (s subject) areEqual(a, b outcome) bool {
	serialize := func(o outcome) []byte {
		rows := slices.DeleteFunc(fold.Sequence(o.output.Len()), func(i int) bool { return o.output.Rows[i].ID == trainingEnd+1 })
		d := o.output.Take(rows)
		parts := []any{o.fitted.Transform, o.fitted.Resampling, o.fitted.Predictor, d.Views, featureValues(d)}
		if o.output.Prediction != nil {
			_, aligned := o.output.Prediction.Align(d)
			parts = append(parts, aligned)
		}
		return s.marshal(parts)
	}
	return bytes.Equal(serialize(a), serialize(b))
}

func featureValues(d *table.Dataset) map[string][]float64 {
	values := map[string][]float64{}
	for _, name := range d.Features {
		values[name] = d.Column(name).Values
	}
	return values
}

// findDependencies lists the withheld inputs whose change alters the outcome.
func (s subject) findDependencies(reference outcome) []string {
	changed := map[string]*table.Dataset{
		"test labels":   changeLabels(s.data, trainingEnd, rowCount),
		"hidden labels": changeLabels(s.data, labelledEnd, trainingEnd),
	}
	// A window, which learns nothing, reads neighbouring rows by design.
	if transform := reference.fitted.Transform; transform == nil || stage.Learns(s.step.Options) || stage.TraitsOf(transform.Value).RowIndependent {
		changed["a test row"] = changeFirstTestRow(s.data)
	}
	var dependencies []string
	for name, d := range changed {
		if !s.areEqual(s.mustExecute(d, 1, 1), reference) {
			dependencies = append(dependencies, name)
		}
	}
	return dependencies
}

// checkLeaks requires the leak mark exactly when withheld inputs affect the outcome.
func (s subject) checkLeaks(reference outcome) {
	dependencies, marks := s.findDependencies(reference), reference.output.Leaks
	if (len(dependencies) > 0) != (len(marks) > 0) {
		s.t.Errorf("the outcome depends on %q, but the leak marks are %q", dependencies, marks)
	}
	if !stage.Learns(s.step.Options) || len(marks) > 0 {
		return
	}
	// This shows that the comparison can detect a leak of this stage.
	s.step.FitOnAll = true
	leaking := s.mustExecute(s.data, 1, 1)
	if dependencies := s.findDependencies(leaking); len(dependencies) == 0 || len(leaking.output.Leaks) == 0 {
		s.t.Errorf("with fit_on: all, the outcome depends on %q, and the leak marks are %q", dependencies, leaking.output.Leaks)
	}
}

func (s subject) checkDeterminism(reference outcome) {
	if !s.areEqual(s.mustExecute(s.data, 1, 8), reference) {
		s.t.Error("the outcome differs between 1 and 8 workers")
	}
	if stage.TraitsOf(s.step.Options).Deterministic && !s.areEqual(s.mustExecute(s.data, 2, 1), reference) {
		s.t.Error("the outcome depends on the seed, but Traits declare Deterministic")
	}
}

// checkRowIndependence applies the result to the last rows alone, as a batch of predict does.
func (s subject) checkRowIndependence(reference outcome) {
	batch := s.data.Take(fold.Sequence(rowCount)[rowCount-7:])
	var actual, expected any
	if predictor := reference.fitted.Predictor; predictor != nil {
		x, err := predictor.EncodeRows(batch, fold.Sequence(batch.Len()))
		prediction, predictErr := predictor.Predict(s.ctx, x)
		if err := errors.Join(err, predictErr); err != nil {
			s.t.Fatal(err)
		}
		_, aligned := reference.output.Prediction.Align(batch)
		actual, expected = prediction.Y, aligned.Y
	} else if transform := reference.fitted.Transform; transform != nil && stage.TraitsOf(transform.Value).RowIndependent {
		out, err := s.step.Apply(stage.NewEnv(s.ctx, 1, nil), stage.Data{Dataset: batch}, reference.fitted)
		if err != nil {
			s.t.Fatal(err)
		}
		rows := slices.DeleteFunc(fold.Sequence(reference.output.Len()), func(i int) bool { return reference.output.Rows[i].ID < batch.Rows[0].ID })
		actual, expected = featureValues(out.Dataset), featureValues(reference.output.Take(rows))
	}
	if !bytes.Equal(s.marshal(actual), s.marshal(expected)) {
		s.t.Errorf("the last %d rows alone give %v, expected %v as in the whole table", batch.Len(), actual, expected)
	}
}

func (s subject) checkSaving(reference outcome) {
	var loaded outcome
	err := stage.Unmarshal(s.marshal(reference.fitted), &loaded.fitted)
	if predictor := loaded.fitted.Predictor; err == nil && predictor != nil {
		x, encodeErr := predictor.EncodeRows(s.data, s.data.Where(table.Test))
		loaded.fitted.Prediction.Prediction, err = predictor.Predict(s.ctx, x)
		err = errors.Join(encodeErr, err)
	}
	if err == nil {
		loaded.output, err = s.step.Apply(stage.NewEnv(s.ctx, 1, nil), stage.Data{Dataset: s.data}, loaded.fitted)
	}
	if err != nil || !s.areEqual(loaded, reference) {
		s.t.Errorf("the outcome differs after saving and loading; error: %v", err)
	}
}

func (s subject) checkDegenerateData() {
	for name, d := range degenerateDatasets(s.data) {
		o, err := s.execute(d, 1, 1)
		if err == nil {
			err = validatePrediction(o.output.Prediction)
		}
		_, isDataError := errors.AsType[table.DataError](err)
		_, isOptionError := errors.AsType[*config.OptionError](err)
		if err != nil && !isDataError && !isOptionError {
			s.t.Errorf("%s: %v", name, err)
		}
	}
}

func validatePrediction(p *stage.Prediction) error {
	if p == nil {
		return nil
	}
	for i, y := range p.Y {
		if y-y != 0 {
			return fmt.Errorf("prediction %d is %v", i, y)
		}
		if len(p.Classes) == 0 || y < 0 {
			continue
		}
		sum, confidences := 0.0, p.Confidence.Row(i)
		for _, confidence := range confidences {
			sum += confidence
		}
		if !(math.Abs(sum-1) < 1e-6) || confidences[int(y)] < slices.Max(confidences) {
			return fmt.Errorf("row %d has class %v and confidences %v", i, y, confidences)
		}
	}
	return nil
}
