package crossval_test

import (
	"slices"
	"testing"

	"assay/learn/fold"
	"assay/runner/crossval"
	"assay/runner/stage"
	"assay/table"
)

func TestEveryKindOfFoldKeepsTheEmbargo(t *testing.T) {
	const rowCount = 60
	times := table.Ints("t", fold.Sequence(rowCount))
	d := table.NewDataset(table.New(times, times.Renamed("x"), times.Renamed("y"))).WithRoles(table.Roles{Target: "y", Order: "t", Task: table.Regression, TaskStated: true})
	for _, embargo := range []fold.Embargo{{Before: 3, After: 3}, {After: 5}, {Before: 4, Forward: true}} {
		d.Partition = table.Partition{By: "time", Embargo: embargo}
		for _, steps := range [][]stage.Step{nil, {{Name: "identity", Options: &identity{}}}} {
			recorder := &foldKeeper{}
			if _, err := (stage.Step{Options: recorder}).Fit(stage.NewEnv(t.Context(), 1, nil), stage.Data{Dataset: d}, &stage.History{Split: d, Steps: steps}); err != nil {
				t.Fatal(err)
			}
			if len(recorder.folds) != 3 {
				t.Fatalf("%+v: got %d folds, expected 3", embargo, len(recorder.folds))
			}
			for _, f := range recorder.folds {
				first, last := slices.Min(f.HeldOut.Order), slices.Max(f.HeldOut.Order)
				expected := slices.DeleteFunc(slices.Clone(times.Values), func(v float64) bool {
					return v >= first-embargo.Before && (embargo.Forward || v <= last+embargo.After)
				})
				if !slices.Equal(f.Train.Order, expected) {
					t.Errorf("%+v with %d steps holds out %v to %v, and trains on %v", embargo, len(steps), first, last, f.Train.Order)
				}
			}
		}
	}
}

type identity struct{}

func (*identity) Apply(_ *stage.Env, d *table.Dataset) (*table.Dataset, error) { return d, nil }

// foldKeeper is a Learner that keeps its folds, and returns no model.
type foldKeeper struct{ folds []crossval.Fold }

func (k *foldKeeper) Learn(env *stage.Env, train *stage.Examples) (_ stage.Model, err error) {
	k.folds, err = crossval.Folds(env, train, 3)
	return nil, err
}
