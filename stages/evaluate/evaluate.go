package evaluate

import (
	"slices"
	"strconv"

	"assay/learn"
	"assay/learn/metric"
	"assay/runner/stage"
	"assay/stages/internal/scoring"
	"assay/table"
)

func init() {
	var metrics []stage.Metric
	for _, m := range metric.All() {
		better := stage.Lower
		if m.Higher {
			better = stage.Higher
		} else if m.Signed {
			better = stage.Neutral
		}
		metrics = append(metrics,
			stage.Metric{Name: m.Name, Better: better, Doc: m.Doc},
			stage.Metric{Name: stage.Train + m.Name, Doc: m.Name + " on the labelled rows that the model was trained on."},
			stage.Metric{Name: stage.Baseline + m.Name, Doc: m.Name + " of the labelled rows' mean or majority class."},
			stage.Metric{Name: stage.BaselineBy + m.Name, Doc: m.Name + " of the mean or majority class for each value of the baseline_by column."},
			stage.Metric{Name: stage.Supervised + m.Name, Better: better, Doc: m.Name + " of a semi-supervised learner that is given no unlabelled rows."})
		metrics = append(metrics, declareForecastMetrics(m)...)
	}
	stage.Register[Evaluate]("evaluate", "Scores the model on the test rows, beside a predictor that ignores the features. "+
		"A forecast is also compared with persistence and climatology. Metrics are fractions, or in the target's own units, never percentages.", metrics...)
}

// Evaluate is the evaluate stage.
type Evaluate struct {
	Metrics     []string       `opt:"metrics" oneof:"$metrics" doc:"The metrics to report. The default is accuracy, balanced_accuracy, macro_f1, kappa and auc, with cost if costs is set, or mae, mre, rmse, fma and r2."`
	Predictions string         `opt:"predictions" default:"all" oneof:"all first none" doc:"Keep the table of predictions for all repeats, the first, or none."`
	BaselineBy  string         `opt:"baseline_by" doc:"A column, such as the date, for a second baseline: each test row gets the mean or majority class of the labelled rows that share its value."`
	Train       bool           `opt:"train" doc:"Also score the model on its own labelled rows, as train_<metric>, to show overfitting."`
	Costs       *scoring.Costs `opt:"costs" doc:"The cost matrix of the metric cost. In a file, the first column names the actual classes and the header the predicted ones."`
	ClassOrder  []string       `opt:"class_order" doc:"The classes from lowest to highest, for weighted_kappa and class_mae. Classes named by numbers, such as 0 to 5 or D0 to D4, need none."`
}

// Traits implements stage.TraitsProvider.
func (*Evaluate) Traits() stage.Traits { return stage.Traits{Deterministic: true} }

// Check implements config.Checker.
func (e *Evaluate) Check() error {
	if e.Metrics != nil && len(e.Metrics) == 0 {
		return stage.Errorf("metrics", "the list is empty; name at least one metric, or omit the option for the default ones")
	}
	for i, name := range e.Metrics {
		path := "metrics." + strconv.Itoa(i)
		if slices.Index(e.Metrics, name) < i {
			return stage.Errorf(path, "%s is listed twice", name)
		}
		if m := metric.ByName(name); m != nil && m.Costs && e.Costs == nil {
			return stage.Errorf(path, "%s requires a cost matrix, as in `costs: {path: penalty.csv}`", name)
		}
	}
	for i, class := range e.ClassOrder {
		if slices.Index(e.ClassOrder, class) < i {
			return stage.Errorf("class_order."+strconv.Itoa(i), "%s is listed twice", class)
		}
	}
	return nil
}

// NeedsPrediction implements stage.Judge.
func (*Evaluate) NeedsPrediction() bool { return true }

// ScoresTraining implements stage.TrainingJudge.
func (e *Evaluate) ScoresTraining() bool { return e.Train }

// Outline implements stage.Outliner.
func (e *Evaluate) Outline(d *table.Dataset) (*table.Dataset, error) {
	if e.BaselineBy != "" {
		if _, err := stage.Column(d, "baseline_by", e.BaselineBy); err != nil {
			return nil, err
		}
	}
	return d, nil
}

func (e *Evaluate) selectMetrics(task table.Task) (metrics []*metric.Metric, err error) {
	if e.Costs != nil && task != table.Classification {
		return nil, stage.Errorf("costs", "a cost matrix requires classification, but the task is %s; say `task: classification` beside `target`", task)
	}
	if e.Metrics == nil {
		return slices.DeleteFunc(slices.Clone(metric.All()), func(m *metric.Metric) bool {
			isDefault := m.DefaultRank > 0 || m.Costs && e.Costs != nil
			return !isDefault || m.Classification != (task == table.Classification)
		}), nil
	}
	for i, name := range e.Metrics {
		m, err := scoring.ResolveMetric(task, "metrics."+strconv.Itoa(i), name)
		if err != nil {
			return nil, err
		}
		metrics = append(metrics, m)
	}
	return metrics, nil
}

// testSet is the test rows, and what was predicted for them.
type testSet struct {
	data *table.Dataset
	// rows holds their indices in data.
	rows       []int
	prediction *stage.Prediction
	truth      metric.Truth
	// classes is prediction.Classes, and then those that only the test rows have.
	classes []string
	metrics []*metric.Metric
}

func (e *Evaluate) newTestSet(env *stage.Env, in stage.Data) (*testSet, error) {
	if in.Prediction == nil {
		return nil, stage.Errorf("", "there is no model to evaluate; put a learner before this stage, and after any that changes the target")
	}
	if (in.Task == table.Classification) != (len(in.Prediction.Classes) > 0) {
		return nil, table.Errorf("the task changed to %s after the model was trained; put this stage directly after the learner", in.Task)
	}
	metrics, err := e.selectMetrics(in.Task)
	if err != nil {
		return nil, err
	}
	t := &testSet{data: in.Dataset, metrics: metrics}
	t.rows, t.prediction = in.Prediction.Align(t.data)
	if len(t.rows) == 0 {
		return nil, table.Errorf("there are no test rows to evaluate on; put a split before the learner")
	}
	if t.truth.Actual, t.classes, err = t.data.Targets(t.rows, t.prediction.Classes); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(metrics, func(m *metric.Metric) bool { return m.Ordinal }) {
		if t.truth.Positions, err = scoring.FindClassPositions("class_order", e.ClassOrder, t.classes); err != nil {
			return nil, err
		}
	}
	if e.Costs != nil {
		costs, err := e.Costs.ReadMatrix(env, "costs", t.classes)
		if err != nil {
			return nil, err
		}
		t.truth.Costs = &costs
	}
	return t, nil
}

// Report implements stage.Reporter.
func (e *Evaluate) Report(env *stage.Env, in stage.Data) error {
	t, err := e.newTestSet(env, in)
	if err != nil {
		return err
	}
	predictors, err := t.listPredictors(e.BaselineBy)
	if err != nil {
		return err
	}
	scorer := metric.NewScorer(t.truth.Actual, len(t.classes))
	scorer.Truth = t.truth
	scores := map[string]float64{}
	for _, p := range predictors {
		for _, m := range t.metrics {
			scores[p.Prefix+m.Name] = scorer.Score(m, p.Prediction)
			env.Metric(p.Prefix+m.Name, scores[p.Prefix+m.Name])
		}
	}
	t.reportSkills(env, scores)
	if e.Train {
		if err := t.reportTrainingScores(env); err != nil {
			return err
		}
	}
	env.Evaluation(t.buildEvaluation(predictors))
	t.reportNotes(env)
	reportTable := env.Detail
	if e.Predictions == "all" {
		reportTable = env.Table
	}
	if e.Predictions != "none" {
		reportTable("predictions", t.buildPredictionTable())
	}
	if groups := t.buildGroupTable(); groups != nil {
		reportTable("groups", groups)
	}
	if in.Prediction.Curve != nil {
		curve, err := e.buildLabelCurve(env, in)
		if err != nil {
			return err
		}
		env.Table("label-curve", curve)
	}
	if labels := t.buildPseudoLabelTable(); labels != nil {
		env.Table("pseudo-labels", labels)
	}
	return nil
}

// reportTrainingScores scores the predictions for the labelled rows that the data still have.
func (t *testSet) reportTrainingScores(env *stage.Env) error {
	training := t.prediction.Training
	if training == nil {
		return stage.Errorf("train", "the stage before this one supplies no predictions for the training rows; put this stage directly after the learner")
	}
	indexOf := make(map[int32]int, len(training.Rows))
	for i, id := range training.Rows {
		indexOf[id] = i
	}
	var rows, indices []int
	for r, row := range t.data.Rows {
		if i, ok := indexOf[row.ID]; ok {
			rows, indices = append(rows, r), append(indices, i)
		}
	}
	actual, _, err := t.data.Targets(rows, t.classes)
	if err != nil {
		return err
	}
	scorer := metric.NewScorer(actual, len(t.prediction.Classes))
	scorer.Positions, scorer.Costs = t.truth.Positions, t.truth.Costs
	p := learn.Prediction{Y: learn.Take(training.Y, indices), Confidence: training.Confidence.TakeRows(indices)}
	for _, m := range t.metrics {
		env.Metric(stage.Train+m.Name, scorer.Score(m, p))
	}
	return nil
}

func (t *testSet) reportNotes(env *stage.Env) {
	if slices.ContainsFunc(t.rows, func(r int) bool { return t.data.Rows[r].Synthetic() }) {
		env.Notef("Some test rows are synthetic, because resampling came before the split.")
	}
	if t.classes == nil {
		return
	}
	if slices.Contains(t.prediction.Y, learn.Undecided) {
		env.Notef("The model left some test rows undecided. They count as wrong.")
	}
	if len(t.classes) > len(t.prediction.Classes) {
		env.Notef("Some test rows have a class that no labelled row has. They count as wrong.")
	}
}
