package stage

import (
	"slices"

	"assay/learn"
	"assay/learn/fold"
	"assay/runner/config"
	"assay/table"
)

// ActiveLearner is a Learner that chooses which hidden labels it gets. The runner alternates Learn
// and Query until the budget is spent. It reveals the labels itself, so neither method can read
// another. It must be a stage of its own: within an inner fold, each fit would spend the budget again.
type ActiveLearner interface {
	Learner
	// LabelBudget returns the most labels to learn from, including those known at the start.
	LabelBudget() int
	// Query returns from 1 to limit of the pool's candidates, counted from the first candidate.
	Query(env *Env, predictor *Predictor, pool Pool, limit int) ([]int, error)
}

// Pool is the training rows, with no label.
type Pool struct {
	// X holds the labelled rows and then the candidates, as the Predictor takes them.
	X             learn.Matrix
	LabelledCount int
	// Group and Order are as in Examples.
	Group, Order []float64
}

// Checkpoint is a prediction for the test rows on the way to an ActiveLearner's budget.
type Checkpoint struct {
	LabelCount int
	// IsRandom is set if the runner drew the labels at random, for comparison.
	IsRandom   bool
	Prediction *Prediction
}

// maxCheckpoints bounds the predictions that a curve holds between its first and its last.
const maxCheckpoints = 25

// The indices of the sub-environments of trainActively. Those from 0 are the label counts'.
const queryStream, randomStream = -10, -11

// CheckActiveLearners rejects options under which an ActiveLearner would read labels beyond its budget.
func (s Step) CheckActiveLearners() (err error) {
	config.Walk(s.Options, func(path string, pointer any) {
		switch _, isActive := pointer.(ActiveLearner); {
		case !isActive || err != nil:
		case path != "":
			err = Errorf(path, "each inner fit would spend the label budget again; make this a stage of its own, and put the other stage in its `learner`")
		case s.FitOnAll:
			err = Errorf("fit_on", "`fit_on: all` would reveal every label, whatever the budget")
		case ScoresOnTest(s.Options):
			err = Errorf("", "`score_on: test` would reveal the test labels, whatever the budget")
		}
	})
	return err
}

// trainActively spends the budget, and returns the fit to all the labels that it bought.
func (s Step) trainActively(env *Env, learner ActiveLearner, d *table.Dataset, history *History) (Fitted, error) {
	if err := s.CheckActiveLearners(); err != nil {
		return Fitted{}, err
	}
	o, err := newOracle(d, history, learner.LabelBudget())
	if err != nil {
		return Fitted{}, err
	}
	initial, inner := *o, s
	inner.PredictsTraining = false
	interval := float64(o.countAvailable()) / maxCheckpoints
	var curve []Checkpoint
	for o.countAvailable() > 0 {
		fitted, err := inner.train(env.Sub(o.spentCount), learner, o.data, o.history)
		if err != nil {
			return Fitted{}, err
		}
		if curve == nil || float64(o.spentCount-curve[len(curve)-1].LabelCount) >= interval {
			curve = append(curve, Checkpoint{LabelCount: o.spentCount, Prediction: fitted.Prediction})
		}
		if err := queryLabels(env.Sub(queryStream).Sub(o.spentCount), learner, fitted.Predictor, o); err != nil {
			return Fitted{}, err
		}
	}
	fitted, err := s.train(env, learner, o.data, o.history)
	if err != nil {
		return Fitted{}, err
	}
	fitted.Revealed = o.revealed
	if env.DiscardsReports() {
		return fitted, nil
	}
	reportSpending(env, o)
	if curve != nil && len(fitted.Prediction.Rows) > 0 {
		curve = append(curve, Checkpoint{LabelCount: o.spentCount, Prediction: new(*fitted.Prediction)})
		random, err := inner.labelAtRandom(env, learner, &initial, curve)
		if err != nil {
			return Fitted{}, err
		}
		fitted.Prediction.Curve = append(curve, random...)
	}
	return fitted, nil
}

func queryLabels(env *Env, learner ActiveLearner, predictor *Predictor, o *oracle) error {
	labelled := slices.DeleteFunc(o.data.Where(table.Labelled), func(i int) bool { return o.data.Rows[i].Synthetic() })
	rows, pool := slices.Concat(labelled, o.candidates), Pool{LabelledCount: len(labelled)}
	pool.Group, pool.Order = o.data.GroupAndOrder(rows)
	var err error
	if pool.X, err = predictor.EncodeRows(o.data, rows); err != nil {
		return err
	}
	indices, err := learner.Query(env, predictor, pool, o.countAvailable())
	if err != nil {
		return err
	}
	if len(indices) == 0 {
		return Errorf("", "the stage requested 0 labels, expected from 1 to %d", o.countAvailable())
	}
	return o.reveal(indices)
}

// labelAtRandom returns a Checkpoint beside each of curve, from an oracle of its own. It runs
// after the stage's model is final, so its labels cannot reach that model.
func (s Step) labelAtRandom(env *Env, learner Learner, o *oracle, curve []Checkpoint) ([]Checkpoint, error) {
	rng := env.Sub(randomStream).Rand()
	random := []Checkpoint{{curve[0].LabelCount, true, curve[0].Prediction}}
	for _, checkpoint := range curve[1:] {
		indices := fold.Sequence(len(o.candidates))
		fold.Shuffle(indices, rng)
		if err := o.reveal(indices[:checkpoint.LabelCount-o.spentCount]); err != nil {
			return nil, err
		}
		fitted, err := s.train(env.Sub(o.spentCount), learner, o.data, o.history)
		if err != nil {
			return nil, err
		}
		random = append(random, Checkpoint{o.spentCount, true, fitted.Prediction})
	}
	return random, nil
}

// LabelsSpent is the metric that the runner reports for an ActiveLearner, which declares it to Register.
const LabelsSpent = "labels_spent"

func reportSpending(env *Env, o *oracle) {
	env.Metric(LabelsSpent, float64(o.spentCount))
	if o.spentCount < o.budget {
		env.Notef("The hidden labels ran out before the budget of %d was spent.", o.budget)
	}
	ids := make([]float64, len(o.revealed))
	for i, id := range o.revealed {
		ids[i] = float64(id)
	}
	env.Detail("requests", table.New(table.Ordinals("request", len(ids)), table.Numbers("row", ids)))
}
