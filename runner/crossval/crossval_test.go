package crossval_test

import (
	"context"
	"slices"
	"testing"

	"assay/learn"
	"assay/runner/crossval"
	"assay/runner/stage"
	"assay/table"
)

// newDataset has 24 rows in 6 groups. Feature x is the row's ID. The last group is the
// test rows, and the one before is unlabelled.
func newDataset(by string) *table.Dataset {
	x, y, g := make([]int, 24), make([]int, 24), make([]int, 24)
	for i := range x {
		x[i], y[i], g[i] = i+1, i%2, i/4
	}
	d := table.NewDataset(table.New(table.Ints("x", x), table.Ints("y", y), table.Ints("g", g))).WithRoles(table.Roles{Target: "y", Group: "g"})
	for i := 16; i < 20; i++ {
		d.Rows[i].Role, d.Rows[i+4].Role = table.Unlabelled, table.Test
	}
	d.Partition.By = by
	return d
}

// chainResampler makes a synthetic row from each labelled row and the next.
type chainResampler struct{}

func (*chainResampler) Resample(_ *stage.Env, train *stage.Examples) (*stage.Resampling, error) {
	r := &stage.Resampling{X: learn.NewMatrix(train.X.Rows-1, 1)}
	for i := range r.X.Rows {
		r.X.Data[i], r.Parents = -1, append(r.Parents, [2]int{i, i + 1})
	}
	return r, nil
}

// foldRecorder is a Tuner that keeps its folds, with and without their history.
type foldRecorder struct{ refitted, plain []crossval.Fold }

func (*foldRecorder) UsesUnlabelled()               {}
func (*foldRecorder) CheckSteps([]stage.Step) error { return nil }

func (s *foldRecorder) Tune(env *stage.Env, train *stage.Examples) (_ stage.Learner, _ []stage.Step, err error) {
	if s.refitted, err = crossval.Folds(env, train, 4); err == nil {
		s.plain, err = crossval.FoldsWithSteps(env, train.WithoutUnlabelled(), 4, nil)
	}
	return s, nil, err
}

func (s *foldRecorder) Learn(*stage.Env, *stage.Examples) (stage.Model, error) { return s, nil }

func (*foldRecorder) Predict(_ context.Context, x learn.Matrix) (learn.Prediction, error) {
	return learn.Prediction{Y: make([]float64, x.Rows)}, nil
}

func TestFoldsScoreEachRealLabelledRowOnceAndNeverTrainOnIt(t *testing.T) {
	for seed := range uint64(20) {
		by := []string{"random", "group"}[seed%2]
		env, split, recorder := stage.NewEnv(t.Context(), seed, nil), stage.Data{Dataset: newDataset(by)}, &foldRecorder{}
		step := stage.Step{Name: "chain", Options: &chainResampler{}}
		fitted, err := step.Fit(env, split, nil)
		if err != nil {
			t.Fatal(err)
		}
		in, err := step.Apply(env, split, fitted)
		if err == nil {
			_, err = stage.Step{Options: recorder}.Fit(env, in, &stage.History{Split: split.Dataset, Steps: []stage.Step{step}})
		}
		if err != nil {
			t.Fatal(err)
		}
		for _, folds := range [][]crossval.Fold{recorder.refitted, recorder.plain} {
			var scored []float64
			for _, f := range folds {
				heldOut := f.HeldOut.X.Data
				scored = append(scored, heldOut...)
				for _, row := range f.Train.Rows {
					sources := []int32{row.ID}
					if row.Synthetic() {
						sources = row.Parents[:]
					}
					if slices.ContainsFunc(sources, func(id int32) bool { return id > 16 || slices.Contains(heldOut, float64(id)) }) {
						t.Fatalf("%s: trains on %+v while it holds out %v", by, row, heldOut)
					}
				}
				if by == "group" && (len(heldOut) != 4 || heldOut[3] != heldOut[0]+3 || int(heldOut[3])%4 != 0) {
					t.Fatalf("%v is not one group", heldOut)
				}
				if !slices.ContainsFunc(f.Train.Rows, table.Row.Synthetic) {
					t.Fatal("the fold has no synthetic row to check")
				}
			}
			slices.Sort(scored)
			if !slices.Equal(scored, split.Column("x").Values[:16]) {
				t.Fatalf("%s: scored %v", by, scored)
			}
		}
		if pool := recorder.refitted[0].Train.UnlabelledX.Data; !slices.Equal(pool, []float64{17, 18, 19, 20}) {
			t.Fatalf("the pool is %v", pool)
		}
	}
}
