package stage_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"assay/runner/stage"
	"assay/table"
)

// transformFunc is a custom Transform that declares no Traits.
type transformFunc func(d *table.Dataset) *table.Dataset

func (f *transformFunc) Apply(_ *stage.Env, d *table.Dataset) (*table.Dataset, error) {
	return (*f)(d), nil
}

func applyTransform(t *testing.T, isSplit bool, f transformFunc) (*table.Dataset, error) {
	t.Helper()
	d := table.NewDataset(table.New(table.Numbers("x", []float64{1, 2, 3, 4}), table.Numbers("y", []float64{0.5, 1.5, 2.5, 3.5})))
	d = d.WithRoles(table.Roles{Target: "y"})
	if isSplit {
		d.Partition.By, d.Rows[2].Role, d.Rows[3].Role = "random", table.Unlabelled, table.Test
	}
	env, step := stage.NewEnv(t.Context(), 1, nil), stage.Step{Name: "custom", Options: &f}
	fitted, err := step.Fit(env, stage.Data{Dataset: d}, nil)
	if err != nil {
		t.Fatal(err)
	}
	out, err := step.Apply(env, stage.Data{Dataset: d}, fitted)
	return out.Dataset, err
}

func copyTarget(d *table.Dataset) *table.Dataset {
	return d.With(table.Derived{Column: d.Column("y").Renamed("copy")})
}

func TestApplyReceivesNoWithheldLabel(t *testing.T) {
	out, err := applyTransform(t, true, copyTarget)
	if err != nil {
		t.Fatal(err)
	}
	if copied := out.Column("copy").Values; copied[1] != 1.5 || !math.IsNaN(copied[2]) || !math.IsNaN(copied[3]) {
		t.Errorf("the transform saw the labels %v", copied)
	}
	if labels := out.Column("y").Values; !slices.Equal(labels, []float64{0.5, 1.5, 2.5, 3.5}) {
		t.Errorf("the labels were not restored: %v", labels)
	}
}

func TestLabelsAreRestoredAfterRowsAreReordered(t *testing.T) {
	out, err := applyTransform(t, true, func(d *table.Dataset) *table.Dataset { return d.Take([]int{3, 0}) })
	if err != nil || !slices.Equal(out.Column("y").Values, []float64{3.5, 0.5}) {
		t.Errorf("got %v, error %v", out, err)
	}
}

func TestCopyingTheTargetBeforeTheSplitSetsTheLeakMark(t *testing.T) {
	out, err := applyTransform(t, false, copyTarget)
	if err != nil || !slices.Equal(out.Leaks, []string{"custom computes the feature copy from the target"}) {
		t.Errorf("got %v, error %v", out, err)
	}
}

func TestRewritingMaskedLabelsIsAnError(t *testing.T) {
	_, err := applyTransform(t, true, func(d *table.Dataset) *table.Dataset {
		return d.With(table.Derived{Column: table.Numbers("y", make([]float64, d.Len()))})
	})
	if err == nil || !strings.Contains(err.Error(), "ReadsTarget") {
		t.Errorf("got error %v", err)
	}
}
