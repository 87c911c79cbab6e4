package semisupervised

import (
	"context"
	"fmt"
	"slices"

	"assay/learn"
	"assay/learn/blend"
	"assay/learn/guard"
	"assay/learn/scale"
	"assay/learn/spreading"
	"assay/runner/crossval"
	"assay/runner/stage"
	"assay/stages/internal/budget"
	"assay/table"
)

func init() {
	stage.Register[LabelSpreading]("label-spreading",
		"Classifies by spreading the labels along a graph that joins each row, labelled or not, to its nearest neighbours. "+
			"By default a guard uses the graph only as far as held-out labelled rows show that it improves on a supervised learner.",
		stage.Metric{Name: "graph_weight", Doc: "The weight of the graph in the predictions: 0, 0.5 or 1. The learner has the rest."})
	stage.RegisterFitted[spreadingModel]("label-spreading")
}

// LabelSpreading is the label-spreading stage.
type LabelSpreading struct {
	K           int           `opt:"k" default:"7" min:"1" max:"1000" doc:"The number of neighbours of each row."`
	Alpha       float64       `opt:"alpha" default:"0.9" min:"0" below:"1" doc:"The fraction of a row's scores that comes from its neighbours. The rest comes from its own label."`
	Standardize bool          `opt:"standardize" default:"true" doc:"Scale each feature to a standard deviation of 1 before measuring distances."`
	Learner     stage.Learner `opt:"learner" default:"extra-trees" doc:"The model of the labelled rows alone. It predicts if the guard rejects the graph, or if there are no unlabelled rows."`
	Guard       bool          `opt:"guard" default:"true" doc:"Choose by held-out labelled rows among the learner, the graph and their mean. If false, the graph alone predicts."`
	Folds       int           `opt:"folds" default:"5" min:"2" max:"100" doc:"The number of folds in the guard's first cross-validation. Each repeat has one more."`
	Repeats     int           `opt:"repeats" default:"3" min:"1" max:"10" doc:"The most cross-validations that the guard runs."`
}

// graphWeights are the guard's candidates.
var graphWeights = []float64{0.5, 1}

// UsesUnlabelled implements stage.SemiSupervised.
func (*LabelSpreading) UsesUnlabelled() {}

// Traits implements stage.TraitsProvider. The guard's folds are random.
func (s *LabelSpreading) Traits() stage.Traits {
	return stage.Traits{Tasks: stage.ClassificationOnly, Deterministic: !s.Guard, SampleWeights: true}
}

// SearchSpace implements stage.Searchable.
func (*LabelSpreading) SearchSpace() string {
	return "{k: {min: 3, max: 30, scale: log}, alpha: {min: 0.2, max: 0.99}}"
}

// FitCount implements budget.Refitter.
func (s *LabelSpreading) FitCount() float64 {
	if !s.Guard {
		return 1
	}
	return float64(1+guardSettings{s.Folds, s.Repeats}.countFolds()) * (1 + budget.CountFits(s.Learner))
}

// Learn implements stage.Learner.
func (s *LabelSpreading) Learn(env *stage.Env, train *stage.Examples) (stage.Model, error) {
	weight, err := s.chooseGraphWeight(env, train)
	if err != nil {
		return nil, err
	}
	env.Metric("graph_weight", weight)
	if weight == 0 {
		return s.fitSupervised(env, train)
	}
	model, err := s.fitGraph(env.Context(), train)
	if err != nil {
		return nil, err
	}
	if weight < 1 {
		model.GraphWeight, model.Supervised = weight, new(stage.Saved[stage.Model])
		model.Supervised.Value, err = s.fitSupervised(env, train)
	}
	return model, err
}

func (s *LabelSpreading) chooseGraphWeight(env *stage.Env, train *stage.Examples) (float64, error) {
	if train.UnlabelledX.Rows == 0 {
		env.Notef("Label spreading added nothing: there are no unlabelled rows, so the model is that of `learner`.")
		return 0, nil
	}
	if !s.Guard {
		return 1, nil
	}
	verdict, err := guardSettings{s.Folds, s.Repeats}.run(env, train, len(graphWeights), func(f crossval.Fold, limit int) (learn.Prediction, []learn.Prediction, error) {
		return s.predictCandidates(env, f, graphWeights[:limit])
	})
	if err != nil {
		return 0, err
	}
	env.Table("guard", buildWeightsTable(verdict))
	if verdict.Choice == 0 {
		env.Notef("Label spreading added nothing: the guard found no clear gain, so the model is that of the labelled rows alone.")
		return 0, nil
	}
	return graphWeights[verdict.Choice-1], nil
}

func (s *LabelSpreading) predictCandidates(env *stage.Env, f crossval.Fold, weights []float64) (baseline learn.Prediction, candidates []learn.Prediction, err error) {
	supervised := crossval.Fold{Train: f.Train.WithoutUnlabelled(), HeldOut: f.HeldOut}
	if baseline, err = supervised.Predict(env.Sub(0), s.Learner); err != nil {
		return baseline, nil, err
	}
	model, err := s.fitGraph(env.Context(), f.Train)
	if err != nil {
		return baseline, nil, err
	}
	spread, err := model.Predict(env.Context(), f.HeldOut.X)
	if err != nil {
		return baseline, nil, err
	}
	for _, weight := range weights {
		candidates = append(candidates, mixPredictions(spread, baseline, weight))
	}
	return baseline, candidates, nil
}

func (s *LabelSpreading) fitSupervised(env *stage.Env, train *stage.Examples) (stage.Model, error) {
	return s.Learner.Learn(env.Sub(0), train.WithoutUnlabelled())
}

func (s *LabelSpreading) fitGraph(ctx context.Context, train *stage.Examples) (model *spreadingModel, err error) {
	x := learn.Matrix{Rows: train.X.Rows + train.UnlabelledX.Rows, Cols: train.X.Cols, Data: slices.Concat(train.X.Data, train.UnlabelledX.Data)}
	model = &spreadingModel{GraphWeight: 1}
	if s.Standardize {
		model.Standardizer = new(scale.FitStandardizer(x, nil))
		x = model.Standardizer.Apply(x)
	}
	model.Graph, err = spreading.Fit(ctx, spreading.Problem{X: x, Y: train.Y, Weights: train.Weights, ClassCount: len(train.Classes), K: s.K, Alpha: s.Alpha})
	return model, err
}

func buildWeightsTable(verdict guard.Verdict) *table.Table {
	kept := make([]bool, len(graphWeights))
	if verdict.Choice > 0 {
		kept[verdict.Choice-1] = true
	}
	columns := append([]*table.Column{table.Numbers("graph_weight", graphWeights)}, buildEvidenceColumns(verdict.Evidence, len(kept))...)
	return table.New(append(columns, table.Booleans("kept", kept))...)
}

func mixPredictions(graph, supervised learn.Prediction, graphWeight float64) learn.Prediction {
	return blend.Average([]learn.Prediction{graph, supervised}, []float64{graphWeight, 1 - graphWeight})
}

// spreadingModel predicts with the graph, and with Supervised if GraphWeight is below 1.
type spreadingModel struct {
	Standardizer *scale.Standardizer       `cbor:"Standardizer,omitempty"`
	Graph        *spreading.Model          `cbor:"Graph"`
	GraphWeight  float64                   `cbor:"GraphWeight"`
	Supervised   *stage.Saved[stage.Model] `cbor:"Supervised,omitempty"`
}

// Predict implements stage.Model.
func (m *spreadingModel) Predict(ctx context.Context, x learn.Matrix) (learn.Prediction, error) {
	if m.Graph == nil || m.Graph.X.Cols != x.Cols {
		return learn.Prediction{}, fmt.Errorf("invalid model: it has no graph of rows with %d features", x.Cols)
	}
	scaled := x
	if m.Standardizer != nil {
		scaled = m.Standardizer.Apply(x)
	}
	spread, err := m.Graph.Predict(ctx, scaled)
	if err != nil || m.Supervised == nil {
		return spread, err
	}
	supervised, err := m.Supervised.Value.Predict(ctx, x)
	if err != nil {
		return learn.Prediction{}, err
	}
	return mixPredictions(spread, supervised, m.GraphWeight), nil
}

// Width implements stage.Wide.
func (m *spreadingModel) Width() (width int) {
	if m.Graph != nil {
		width = m.Graph.Probabilities.Cols
	}
	if m.Supervised != nil {
		width = max(width, stage.WidthOf(m.Supervised.Value))
	}
	return width
}
