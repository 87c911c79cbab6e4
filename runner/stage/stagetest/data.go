package stagetest

import (
	"math"
	"math/rand/v2"
	"slices"

	"assay/learn/fold"
	"assay/runner/stage"
	"assay/table"
)

// The suite's dataset has labelled rows, then rows with hidden labels, then test rows.
const labelledEnd, trainingEnd, rowCount = 50, 90, 120

// newDataset returns split data with the numeric features a, b and c and the target y.
// It has missing values, a text feature and weights if the traits accept them.
func newDataset(task table.Task, traits stage.Traits) *table.Dataset {
	rng := rand.New(rand.NewPCG(3, 4))
	a, b, c, y := make([]float64, rowCount), make([]float64, rowCount), make([]float64, rowCount), make([]float64, rowCount)
	rocks, weights := make([]string, rowCount), make([]float64, rowCount)
	for i := range y {
		a[i], b[i], c[i], rocks[i] = rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64(), []string{"sand", "shale"}[rng.IntN(2)]
		y[i], weights[i] = a[i]+b[i]/2+rng.NormFloat64()/2, float64(1+i%3)
		if task == table.Classification {
			y[i] = math.Max(0, math.Copysign(1, y[i]-0.4))
		}
	}
	t := table.New(table.Numbers("a", a), table.Numbers("b", b), table.Numbers("c", c), table.Numbers("y", y))
	roles := table.Roles{Target: "y", Task: task, TaskStated: true}
	if traits.MissingValues {
		a[3], a[rowCount-1] = math.NaN(), math.NaN()
	}
	if traits.Categories {
		t.Columns = append(t.Columns, table.Strings("rock", rocks))
	}
	if traits.SampleWeights {
		t.Columns, roles.Weight = append(t.Columns, table.Numbers("weight", weights)), "weight"
	}
	d := table.NewDataset(t).WithRoles(roles)
	d.Partition.By = "random"
	for i := labelledEnd; i < rowCount; i++ {
		d.Rows[i].Role = table.Unlabelled
		if i >= trainingEnd {
			d.Rows[i].Role = table.Test
		}
	}
	return d
}

// editRows returns a copy of d in which edit has changed rows lo to hi-1 of the named columns.
func editRows(d *table.Dataset, lo, hi int, names []string, edit func(c *table.Column, row int)) *table.Dataset {
	d = d.Take(fold.Sequence(d.Len()))
	for _, name := range names {
		for row := lo; row < hi; row++ {
			edit(d.Column(name), row)
		}
	}
	return d
}

func changeLabels(d *table.Dataset, lo, hi int) *table.Dataset {
	return editRows(d, lo, hi, []string{"y"}, func(c *table.Column, row int) {
		c.Values[row] = 1 - c.Values[row]
		if d.Task == table.Regression {
			c.Values[row] = 30 * d.Column("c").Values[row] // The feature that is otherwise uninformative.
		}
	})
}

func changeFirstTestRow(d *table.Dataset) *table.Dataset {
	return editRows(d, trainingEnd, trainingEnd+1, d.Features, func(c *table.Column, row int) {
		if c.Kind == table.Text {
			c.Levels, c.Values[row] = append(slices.Clip(c.Levels), "coal"), float64(len(c.Levels))
		} else {
			c.Values[row] = math.Copysign(40, -c.Values[row])
		}
	})
}

// degenerateDatasets returns variations of d on which a stage may fail, but not panic.
func degenerateDatasets(d *table.Dataset) map[string]*table.Dataset {
	fill := func(lo, hi int, value float64, names ...string) *table.Dataset {
		return editRows(d, lo, hi, names, func(c *table.Column, row int) { c.Values[row] = value })
	}
	return map[string]*table.Dataset{
		"no rows":                d.Take(nil),
		"no training rows":       d.Take(d.Where(table.Test)),
		"no test rows":           d.Take(d.Where(table.Labelled)),
		"one row":                d.Take([]int{0, trainingEnd}),
		"three rows":             d.Take([]int{0, 1, 2, labelledEnd, trainingEnd}),
		"one class":              fill(0, labelledEnd, 1, "y"),
		"constant features":      fill(0, rowCount, 7, "a", "b", "c"),
		"a missing value":        fill(5, 6, math.NaN(), "b"),
		"an infinite value":      fill(5, 6, math.Inf(1), "b"),
		"an enormous value":      fill(5, 6, 1e300, "b"),
		"an enormous test value": fill(trainingEnd, trainingEnd+1, 1e300, "b"),
	}
}
