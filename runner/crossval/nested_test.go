package crossval_test

import (
	"slices"
	"testing"

	"assay/learn"
	"assay/runner/crossval"
	"assay/runner/stage"
	"assay/table"
)

// rowCounter adds a feature that holds the number of labelled rows that it was fitted on.
type rowCounter struct{ count int }

func (*rowCounter) Fit(_ *stage.Env, train table.Training) (stage.Transform, error) {
	return &rowCounter{len(train.Where(table.Labelled))}, nil
}

func (c *rowCounter) Apply(_ *stage.Env, d *table.Dataset) (*table.Dataset, error) {
	counts := slices.Repeat([]float64{float64(c.count)}, d.Len())
	return d.With(table.Derived{Column: table.Numbers("count", counts), From: []string{"x"}}), nil
}

// learnerFunc is a semi-supervised learner that only inspects its Examples.
type learnerFunc struct {
	inspect func(env *stage.Env, train *stage.Examples)
}

func (*learnerFunc) UsesUnlabelled() {}

func (l *learnerFunc) Learn(env *stage.Env, train *stage.Examples) (stage.Model, error) {
	l.inspect(env, train)
	return &foldRecorder{}, nil
}

// inspectAfterCounter calls inspect with the Examples of a learner that follows a rowCounter.
func inspectAfterCounter(t *testing.T, inspect func(env *stage.Env, train *stage.Examples)) {
	t.Helper()
	env := stage.NewEnv(t.Context(), 1, nil)
	history := &stage.History{Split: newDataset("random"), Steps: []stage.Step{{Name: "count", Options: &rowCounter{}}}}
	d, _, err := history.Replay(env)
	if err == nil {
		_, err = stage.Step{Options: &learnerFunc{inspect}}.Fit(env, stage.Data{Dataset: d}, history)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func mustFold(t *testing.T, env *stage.Env, ex *stage.Examples) []crossval.Fold {
	t.Helper()
	folds, err := crossval.Folds(env, ex, 2)
	if err != nil {
		t.Fatal(err)
	}
	return folds
}

func TestFoldsRefitPreprocessingAtAnyDepth(t *testing.T) {
	inspectAfterCounter(t, func(env *stage.Env, train *stage.Examples) {
		for _, outer := range mustFold(t, env, train) {
			// A row subset and a column subset keep the history too.
			subset := outer.Train.TakeRows([]int{0, 1, 2, 3, 4, 5}).TakeCols([]int{1}).WithoutUnlabelled()
			for expectedRows, ex := range map[int]*stage.Examples{4: outer.Train, 3: subset} {
				for _, inner := range mustFold(t, env, ex) {
					last := inner.Train.X.Cols - 1
					if inner.Train.X.Rows != expectedRows || inner.Train.X.Cols != ex.X.Cols || inner.Train.UnlabelledX.Rows != ex.UnlabelledX.Rows ||
						inner.Train.X.Row(0)[last] != float64(expectedRows) || inner.HeldOut.X.Row(0)[last] != float64(expectedRows) {
						t.Errorf("expected a refit on %d rows, got training rows %v and held-out rows %v", expectedRows, inner.Train.X, inner.HeldOut.X)
					}
				}
			}
		}
	})
}

func TestFoldsKeepValuesThatALearnerReplaced(t *testing.T) {
	inspectAfterCounter(t, func(env *stage.Env, train *stage.Examples) {
		replaced := *train
		replaced.X = learn.NewMatrix(train.X.Rows, train.X.Cols)
		for _, f := range mustFold(t, env, &replaced) {
			if slices.Max(f.Train.X.Data) != 0 {
				t.Errorf("the fold discarded the replaced values: %v", f.Train.X)
			}
		}
	})
}

func TestFoldsTrainOnPseudoLabelsAndNeverScoreThem(t *testing.T) {
	inspectAfterCounter(t, func(env *stage.Env, train *stage.Examples) {
		extended := train.WithoutUnlabelled()
		extended.X = learn.Matrix{Rows: train.X.Rows + 1, Cols: 2, Data: slices.Concat(train.X.Data, train.UnlabelledX.Row(2))}
		extended.Y = append(slices.Clone(train.Y), 1)
		extended.AppendPseudoLabelled([]int32{19})
		extended.InheritHistory(train)
		for _, f := range mustFold(t, env, extended) {
			if len(f.HeldOut.Y) != 8 || len(f.Train.Y) != 9 || f.Train.Y[8] != 1 || !slices.Equal(f.Train.X.Row(8), []float64{19, 8}) {
				t.Errorf("training rows %v, held-out rows %v", f.Train.X, f.HeldOut.X)
			}
		}
	})
}

func TestSourceHasNoTestRowAndNoHiddenLabel(t *testing.T) {
	inspectAfterCounter(t, func(_ *stage.Env, train *stage.Examples) {
		source := train.Source()
		if source.Len() != 20 || !source.Column("y").Missing(19) || train.LeakedSource() != nil {
			t.Errorf("the source has %d rows, with labels %v", source.Len(), source.Column("y").Values)
		}
	})
}
