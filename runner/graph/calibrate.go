package graph

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"assay/learn"
	"assay/runner/crossval"
	"assay/runner/stage"
	"assay/table"
)

// Calibration says how far a saved model can be trusted on new rows.
type Calibration struct {
	// TrainingRows counts the labelled rows that the learner received, other than synthetic ones.
	TrainingRows int
	// Residuals represents a regression's absolute errors on new rows, in
	// ascending order.
	Residuals []float64 `cbor:",omitempty"`
	// NoResiduals says why a regression has none.
	NoResiduals string `cbor:",omitempty"`
	// Ranges holds the extent, over the training rows, of each column of numbers or
	// categories that the pipeline starts from.
	Ranges []Range
}

// maxLevels is the most categories that a Range lists, which is the most that can be encoded.
const maxLevels = 10_000

// Range is the least and the greatest value of a column, or its categories.
type Range struct {
	Column string   `cbor:"Column"`
	Min    float64  `cbor:"Min"`
	Max    float64  `cbor:"Max"`
	Levels []string `cbor:"Levels,omitempty"`
	// Typical is the median of a sample of the rows, or the index in Levels of its most frequent text.
	Typical float64 `cbor:"Typical,omitempty"`
}

// typicalSampleRows is the size of that sample.
const typicalSampleRows = 1001

func computeTypical(column *table.Column, rows []int, levels []string) float64 {
	values := learn.Take(column.Values, learn.Take(rows, learn.SpacedIndices(len(rows), typicalSampleRows)))
	values = slices.DeleteFunc(values, func(v float64) bool { return v-v != 0 })
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	if column.Kind == table.Number {
		return values[len(values)/2]
	}
	counts := make([]float64, len(column.Levels))
	for _, code := range values {
		counts[int(code)]++
	}
	return float64(slices.Index(levels, column.Levels[floats.MaxIdx(counts)]))
}

func computeRange(column *table.Column, rows []int) (r Range, ok bool) {
	r = Range{Column: column.Name, Min: math.Inf(1), Max: math.Inf(-1)}
	if column.Kind == table.Time || len(column.Levels) > maxLevels {
		return r, false
	}
	seen := make([]bool, len(column.Levels))
	for _, i := range rows {
		switch v := column.Values[i]; {
		case v-v != 0:
		case column.Kind == table.Number:
			r.Min, r.Max = min(r.Min, v), max(r.Max, v)
		case !seen[int(v)]:
			seen[int(v)], r.Levels = true, append(r.Levels, column.Levels[int(v)])
		}
	}
	return r, r.Min <= r.Max || r.Levels != nil
}

// computeRanges describes the training rows of each column of numbers or categories.
func computeRanges(d *table.Dataset) (ranges []Range) {
	rows := d.Where(table.Labelled, table.Unlabelled)
	for _, column := range d.Columns {
		if r, ok := computeRange(column, rows); ok {
			ranges = append(ranges, r)
		}
	}
	return ranges
}

func computeCalibration(env *stage.Env, n *Node) (*Calibration, error) {
	history, c := n.buildHistory(), &Calibration{}
	c.Ranges = computeRanges(history.Split)
	trainingRows, columns := history.Split.Where(table.Labelled, table.Unlabelled), table.NewIndex(&history.Split.Table)
	for i, r := range c.Ranges {
		if column, err := columns.Find(r.Column); err == nil {
			c.Ranges[i].Typical = computeTypical(column, trainingRows, r.Levels)
		}
	}
	input := n.inputs[0].data.Dataset
	if n.Stage.FitOnAll {
		input = input.WithAllLabels()
	}
	for _, row := range input.Rows {
		if row.Role == table.Labelled && !row.Synthetic() {
			c.TrainingRows++
		}
	}
	if input.Task != table.Regression {
		return c, nil
	}
	var err error
	if c.Residuals, err = crossval.Residuals(env, history, n.Stage.FittingStep()); err != nil {
		c.NoResiduals = err.Error()
	}
	return c, env.Context().Err()
}
