package scale

import (
	"math"

	"assay/learn/vec"
)

// FitZeroReplacement returns the value that stands for 0 in one part of a composition: 0.65
// times its least positive value (Martín-Fernández and others, 2003), or NaN if it has none.
func FitZeroReplacement(values []float64) float64 {
	least := math.NaN()
	for _, v := range values {
		if v > 0 && !(v >= least) {
			least = v
		}
	}
	return 0.65 * least
}

// ComputeLogRatios returns the centred log-ratio transform of a composition with one column
// per part. A row with a missing or negative part is NaN in every column.
func ComputeLogRatios(columns [][]float64, zeroReplacements []float64) [][]float64 {
	ratios, sums := make([][]float64, len(columns)), make([]float64, len(columns[0]))
	for j, column := range columns {
		ratios[j] = make([]float64, len(column))
		for i, v := range column {
			if v == 0 {
				v = zeroReplacements[j]
			}
			ratios[j][i] = vec.Log(v)
			sums[i] += ratios[j][i]
		}
	}
	for _, column := range ratios {
		vec.AddScaled(column, -1/float64(len(columns)), sums)
	}
	return ratios
}
