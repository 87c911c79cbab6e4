package stage

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"assay/internal/par"
	"assay/learn"
	"assay/learn/vec"
	"assay/table"
)

// Predictor is a trained Model, with what is needed to use it on new rows.
type Predictor struct {
	Model    Saved[Model] `cbor:"Model"`
	Task     table.Task   `cbor:"Task"`
	Target   string       `cbor:"Target"`
	Unit     string       `cbor:"Unit"`
	Features []string     `cbor:"Features"`
	// Levels is as in Examples.
	Levels [][]string `cbor:"Levels,omitempty"`
	// AcceptsMissing is set if the Model takes NaN for a missing value.
	AcceptsMissing bool        `cbor:"AcceptsMissing,omitempty"`
	Classes        []string    `cbor:"Classes"`
	Scale          table.Scale `cbor:"Scale"`
	// Group and Order name the columns that locate a row, if a Postprocessor reads neighbours.
	Group string `cbor:"Group,omitempty"`
	Order string `cbor:"Order,omitempty"`
	// Retuned is set if tuning changed the stages between the split and the learner.
	// It then holds their Transforms, which replace those stages' own.
	Retuned []Saved[Transform] `cbor:"Retuned,omitempty"`
	// Forecast is set if the target is a later value.
	Forecast *table.Forecast `cbor:"Forecast,omitempty"`
}

// newPredictor returns a Predictor that has no Model yet.
func newPredictor(d *table.Dataset, ex *Examples, learner Learner) *Predictor {
	return &Predictor{
		Task: d.Task, Target: d.Target, Unit: d.Column(d.Target).Unit,
		Features: ex.Features, Levels: ex.Levels, AcceptsMissing: TraitsOf(learner).MissingValues,
		Classes: ex.Classes, Scale: ex.Scale,
	}
}

// learnModel sets the Model. If ex holds changes, the Model adds the value on the issue date.
func (p *Predictor) learnModel(env *Env, learner Learner, ex *Examples) (err error) {
	p.Model.Value, err = learner.Learn(env, ex)
	if err == nil && ex.Forecast != nil && ex.Forecast.Change {
		column := slices.Index(p.Features, ex.Forecast.Persistence)
		p.Model.Value = &ChangeModel{Change: &Saved[Model]{p.Model.Value}, InputCount: ex.X.Cols, Column: column, Scale: ex.Scale}
	}
	return err
}

// EncodeRows returns the given rows of d as the matrix that Predict takes.
func (p *Predictor) EncodeRows(d *table.Dataset, rows []int) (learn.Matrix, error) {
	return featureEncoding{p.Features, p.Levels, p.AcceptsMissing}.encode(par.Serial, d, rows)
}

// AcceptsValue reports whether a feature may have the value.
func (p *Predictor) AcceptsValue(value float64) bool {
	return !math.IsInf(value, 0) && (p.AcceptsMissing || !math.IsNaN(value))
}

// Predict returns classes, or values in the target's own units.
func (p *Predictor) Predict(ctx context.Context, x learn.Matrix) (learn.Prediction, error) {
	if x.Rows == 0 {
		return learn.Prediction{}, nil
	}
	out, err := p.Model.Value.Predict(ctx, x)
	for i, y := range out.Y {
		out.Y[i] = p.Scale.Invert(y)
	}
	return out, err
}

// train fits a Learner and predicts the test rows.
func (s Step) train(env *Env, learner Learner, d *table.Dataset, history *History) (Fitted, error) {
	ex, err := s.newExamples(env.ctx, d, learner, history)
	if err != nil {
		return Fitted{}, err
	}
	var retuned []Saved[Transform]
	var retunedPostprocessors map[string]Saved[PredictionTransform]
	if tuner, ok := learner.(Tuner); ok {
		var steps []Step
		if learner, steps, retunedPostprocessors, err = s.tune(env, tuner, d, ex); err != nil {
			return Fitted{}, err
		}
		if len(steps) > 0 {
			history = &History{history.Split, steps}
			if d, retuned, err = history.Replay(env.Sub(-1)); err != nil {
				return Fitted{}, err
			}
			if ex, err = s.newExamples(env.ctx, d, learner, history); err != nil {
				return Fitted{}, err
			}
		}
	}
	predictor := newPredictor(d, ex, learner)
	predictor.Retuned = retuned
	predictor.setForecast(d.Forecast)

	rows, positions := s.selectPredictedRows(d, predictor, history)
	x, err := predictor.EncodeRows(d, rows) // Before the work, in case a value is missing.
	if err != nil {
		return Fitted{}, err
	}
	if err := predictor.learnModel(env, learner, ex); err != nil {
		return Fitted{}, err
	}
	p := &Prediction{Classes: ex.Classes, BaselinePrediction: computeBaseline(ex), Rows: make([]int32, len(rows))}
	p.Positions, p.Retuned = positions, retunedPostprocessors
	for i, r := range rows {
		p.Rows[i] = d.Rows[r].ID
	}
	if d.Forecast != nil && d.Forecast.Change {
		persistence := learn.Take(d.Column(d.Forecast.Persistence).Values, d.Where(table.Labelled))
		p.BaselinePrediction += vec.Sum(persistence) / float64(len(persistence))
	}
	if p.Prediction, err = predictor.Predict(env.ctx, x); err != nil {
		return Fitted{}, err
	}
	if s.PredictsTraining && len(rows) > 0 {
		if p.Training, err = predictTrainingRows(env, predictor, d); err != nil {
			return Fitted{}, err
		}
	}
	if _, ok := learner.(SemiSupervised); ok && !env.DiscardsReports() && len(rows) > 0 {
		p.Pseudo = env.report.pseudo
		supervised := *predictor
		// The same seed as the full fit, so that only the unlabelled rows differ.
		if err := supervised.learnModel(NewEnv(env.ctx, env.seed, nil), learner, ex.WithoutUnlabelled()); err != nil {
			return Fitted{}, err
		}
		prediction, err := supervised.Predict(env.ctx, x)
		if err != nil {
			return Fitted{}, err
		}
		p.Supervised = &prediction
	}
	return Fitted{Prediction: p, Predictor: predictor}, nil
}

func predictTrainingRows(env *Env, predictor *Predictor, d *table.Dataset) (*Prediction, error) {
	rows := slices.DeleteFunc(d.Where(table.Labelled), func(r int) bool { return d.Rows[r].Synthetic() })
	x, err := predictor.EncodeRows(d, rows)
	if err != nil {
		return nil, err
	}
	p := &Prediction{Rows: make([]int32, len(rows)), Positions: LocateRows(d, rows)}
	for i, r := range rows {
		p.Rows[i] = d.Rows[r].ID
	}
	p.Prediction, err = predictor.Predict(env.ctx, x)
	return p, err
}

func (s Step) newExamples(ctx context.Context, d *table.Dataset, options any, history *History) (*Examples, error) {
	if s.FitOnAll && ScoresOnTest(options) {
		return nil, Errorf("fit_on", "a learner cannot have both `fit_on: all` and `score_on: test`")
	}
	ex, err := newExamples(ctx, s.visibleData(d), options, nil)
	if err == nil && !s.FitOnAll {
		ex.setHistory(history, options)
	}
	return ex, err
}

// computeBaseline returns the best prediction that ignores the features. Synthetic rows
// do not count where there are real ones, since balancing would leave no majority.
func computeBaseline(ex *Examples) float64 {
	hasRealRows := slices.ContainsFunc(ex.Rows, func(r table.Row) bool { return !r.Synthetic() })
	classCounts, sum, rowCount := make([]float64, len(ex.Classes)), 0.0, 0.0
	for i, y := range ex.Y {
		if hasRealRows && ex.Rows[i].Synthetic() {
			continue
		}
		sum, rowCount = sum+y, rowCount+1
		if ex.Task == table.Classification {
			classCounts[int(y)]++
		}
	}
	if ex.Task == table.Classification {
		return float64(floats.MaxIdx(classCounts))
	}
	return ex.Scale.Invert(sum / math.Max(rowCount, 1))
}
