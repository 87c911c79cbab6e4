package semisupervised

import (
	"assay/learn/active"
	"assay/learn/fold"
	"assay/runner/stage"
	"assay/stages/internal/budget"
)

func init() {
	stage.Register[ActiveLearning]("active-learning",
		"Simulates labelling by `assay suggest`. It starts from the split's labelled rows, and asks for hidden labels in batches until its budget is spent. "+
			"evaluate then scores each step, beside random labelling.",
		stage.Metric{Name: stage.LabelsSpent, Doc: "The labels that the final model learnt from, including those known at the start."})
}

// ActiveLearning is the active-learning stage.
type ActiveLearning struct {
	Budget   int           `opt:"budget" required:"yes" min:"1" max:"100000" doc:"The most labels in all, including those that the split leaves visible."`
	Batch    int           `opt:"batch" default:"10" min:"1" max:"5000" doc:"The number of labels to ask for between fits."`
	Learner  stage.Learner `opt:"learner" default:"extra-trees" doc:"The learner that is fitted after each batch."`
	Strategy string        `opt:"strategy" default:"suggest" oneof:"suggest random" doc:"How rows are chosen: as assay suggest does, or at random, for a matrix that compares the two."`
}

// maxBatchCount limits the fits of one simulation.
const maxBatchCount = 2000

// Traits implements stage.TraitsProvider.
func (*ActiveLearning) Traits() stage.Traits {
	return stage.Traits{MissingValues: true, Categories: true, SampleWeights: true}
}

// Check implements config.Checker.
func (a *ActiveLearning) Check() error {
	if a.Batch > 0 && a.Budget > maxBatchCount*a.Batch {
		return stage.Errorf("batch", "a budget of %d in batches of %d exceeds the limit of %d batches; raise `batch`", a.Budget, a.Batch, maxBatchCount)
	}
	return budget.CheckFits("learner", 2*float64(a.Budget/max(a.Batch, 1))*budget.CountFits(a.Learner))
}

// LabelBudget implements stage.ActiveLearner.
func (a *ActiveLearning) LabelBudget() int { return a.Budget }

// Learn implements stage.Learner.
func (a *ActiveLearning) Learn(env *stage.Env, train *stage.Examples) (stage.Model, error) {
	return a.Learner.Learn(env.Sub(0), train)
}

// Query implements stage.ActiveLearner.
func (a *ActiveLearning) Query(env *stage.Env, predictor *stage.Predictor, pool stage.Pool, limit int) ([]int, error) {
	count, rows := min(a.Batch, limit), fold.Sequence(pool.X.Rows)
	if a.Strategy == "random" {
		indices := rows[:len(rows)-pool.LabelledCount]
		fold.Shuffle(indices, env.Rand())
		return indices[:count], nil
	}
	p := active.Problem{X: pool.X, Group: pool.Group, Order: pool.Order, Labelled: rows[:pool.LabelledCount], Candidates: rows[pool.LabelledCount:]}
	selections, err := predictor.SuggestRows(env.Context(), p, count)
	indices := make([]int, len(selections))
	for i, selection := range selections {
		indices[i] = selection.Row - pool.LabelledCount
	}
	return indices, err
}
