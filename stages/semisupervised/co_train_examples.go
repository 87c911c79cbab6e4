package semisupervised

import (
	"assay/learn"
	"assay/learn/cotrain"
	"assay/runner/crossval"
	"assay/runner/stage"
	"assay/table"
)

// learnerAdapter translates between Examples and the plain matrices of package cotrain.
type learnerAdapter struct {
	env      *stage.Env
	learners []stage.Learner
	views    []cotrain.View
}

func (j learnerAdapter) toLabelled(ex *stage.Examples) cotrain.Labelled {
	l := cotrain.Labelled{Scored: cotrain.Scored{X: ex.X, Y: ex.Y}, Prior: ex.EstimatePrior()}
	for i := range ex.Y {
		if ex.Rows == nil || !ex.Rows[i].Synthetic() {
			l.Measured = append(l.Measured, i)
		}
	}
	l.Fit = func(i int, t cotrain.Training) (cotrain.Model, error) {
		// A learner has one seed for all its fits, so that only its rows make them differ.
		return j.learners[i].Learn(j.env.Sub(i), toExamples(ex, j.views[i].Columns, t))
	}
	return l
}

// toExamples returns t, which extends the labelled rows of ex, as Examples.
func toExamples(ex *stage.Examples, columns []int, t cotrain.Training) *stage.Examples {
	out := ex.WithoutUnlabelled()
	if columns != nil {
		out.X = learn.Matrix{}
		out = out.TakeCols(columns)
	}
	out.X, out.Y, out.UnlabelledX, out.UnlabelledRows = t.X, t.Y, t.Pool, learn.Take(ex.UnlabelledRows, t.Remaining)
	if ex.Rows == nil {
		out.Rows = make([]table.Row, len(ex.Y))
	}
	ids := make([]int32, len(t.Pseudo))
	for i, row := range t.Pseudo {
		ids[i] = unlabelledRowID(ex, row)
	}
	out.AppendPseudoLabelled(ids)
	out.InheritHistory(ex)
	return out
}

// unlabelledRowID returns the ID of a row of the pool.
func unlabelledRowID(ex *stage.Examples, row int) int32 {
	if ex.UnlabelledRows == nil {
		return int32(len(ex.Y) + row + 1)
	}
	return ex.UnlabelledRows[row].ID
}

// buildThresholdFold returns the last fold, since after a split by time that one is most like the future.
func (c *CoTrain) buildThresholdFold(env *stage.Env, train *stage.Examples) (*cotrain.Fold, error) {
	builders, err := crossval.Builders(env, train, c.Folds, train.Upstream())
	if err != nil {
		return nil, err
	}
	f, err := builders[len(builders)-1]()
	if err != nil {
		return nil, err
	}
	if len(f.Train.UnlabelledRows) != len(train.UnlabelledRows) {
		return nil, table.Errorf("refitted stages leave %d of the %d unlabelled rows", len(f.Train.UnlabelledRows), len(train.UnlabelledRows))
	}
	problem, err := c.newProblem(env, f.Train)
	if err != nil {
		return nil, err
	}
	return &cotrain.Fold{Train: problem.Labelled, HeldOut: cotrain.Scored{X: f.HeldOut.X, Y: f.HeldOut.Y}, Preprocessed: problem}, nil
}
