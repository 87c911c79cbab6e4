package evaluate

import (
	"cmp"
	"math"
	"slices"

	"assay/internal/par"
	"assay/learn"
	"assay/learn/fold"
	"assay/learn/vec"
	"assay/runner/explain"
	"assay/table"
)

// dependencePoints is the maximum number of values at which an input is evaluated.
const dependencePoints = 20

// gridPoint is a value of an input, and the training rows that supply it.
type gridPoint struct {
	value  float64
	donors []int
	// outputs holds the mean prediction, or the mean probability of each class.
	outputs []float64
}

// reportDependence reports partial dependence (Friedman, 2001).
func (x *explanation) reportDependence(e *explain.Explainer) error {
	ctx, rows := x.env.Context(), x.sampleTestRows(cmp.Or(x.Rows, defaultExplainedRows))
	grids := make([][]gridPoint, len(e.Inputs))
	err := par.For(ctx, len(e.Inputs), func(_, input int) error {
		grids[input] = buildGrid(e.Inputs[input], x.trainingRows)
		for i, point := range grids[input] {
			sources := e.KeepRows(rows)
			sources[input] = make([]int, len(rows))
			for k := range rows {
				sources[input][k] = point.donors[learn.Mix(uint64(k))%uint64(len(point.donors))]
			}
			outputs, err := e.PredictOutputs(ctx, sources)
			if err != nil {
				return err
			}
			grids[input][i].outputs = make([]float64, outputs.Cols)
			for k := range rows {
				vec.AddScaled(grids[input][i].outputs, 1/float64(len(rows)), outputs.Row(k))
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	t := x.newClassTable(newTextColumn("feature", listInputNames(e)), table.Numbers("feature_value", nil), table.Numbers("prediction", nil))
	var categories []string
	for input, grid := range grids {
		for _, point := range grid {
			value, category := point.value, ""
			if column := e.Inputs[input].Column; column.Kind != table.Number {
				value, category = math.NaN(), column.String(point.donors[0])
			}
			for class, output := range point.outputs {
				appendRow(t, float64(input), value, output, float64(class))
				categories = append(categories, category)
			}
		}
	}
	t.Columns = slices.Insert(t.Columns, 2, table.Strings("category", categories))
	x.env.Detail("dependence", t)
	return nil
}

// buildGrid returns an input's distinct values among rows if there are few. Otherwise it returns
// its most frequent categories, or its quantiles. The donors of a quantile are the rows around it
// if the input has derived columns, so that those vary as they do in the data.
func buildGrid(input explain.Input, rows []int) (grid []gridPoint) {
	values := learn.Take(input.Column.Values, rows)
	var sorted []int
	for _, run := range fold.Runs(values) {
		if !math.IsNaN(values[run[0]]) {
			grid, sorted = append(grid, gridPoint{value: values[run[0]], donors: learn.Take(rows, run)}), append(sorted, run...)
		}
	}
	if len(grid) <= dependencePoints {
		return grid
	}
	if input.Column.Kind == table.Text {
		slices.SortStableFunc(grid, func(a, b gridPoint) int { return len(b.donors) - len(a.donors) })
		return grid[:dependencePoints]
	}
	var quantiles []gridPoint
	for i := range dependencePoints {
		start, end := i*len(sorted)/dependencePoints, (i+1)*len(sorted)/dependencePoints
		index, _ := slices.BinarySearchFunc(grid, values[sorted[(start+end)/2]], func(p gridPoint, v float64) int { return cmp.Compare(p.value, v) })
		point := grid[index]
		if input.DependsOnContext && len(point.donors) < end-start {
			point.donors = learn.Take(rows, sorted[start:end])
		}
		quantiles = append(quantiles, point)
	}
	return slices.CompactFunc(quantiles, func(a, b gridPoint) bool { return a.value == b.value })
}
