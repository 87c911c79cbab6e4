package active

import (
	"math"

	"assay/learn"
)

const (
	// maxDeviations clips a standardised value, so that a spike or a long tail cannot decide a distance.
	maxDeviations = 3
	// maxIndicators is the most columns for one text feature. Further categories share them.
	maxIndicators = 32
)

// embedRows returns points whose distances say how unlike two rows are. A numeric feature is
// standardised, with its mean for a missing value, and a text feature becomes indicators. A
// regression's prediction is one more coordinate, which weighs as much as all the features.
func embedRows(p Problem) learn.Matrix {
	categoryCounts, offsets := p.CategoryCounts, make([]int, p.X.Cols+1)
	if categoryCounts == nil {
		categoryCounts = make([]int, p.X.Cols)
	}
	for j, categoryCount := range categoryCounts {
		offsets[j+1] = offsets[j] + min(max(categoryCount, 1), maxIndicators)
	}
	means, factors := fitScales(p.X)
	points := learn.NewMatrix(p.X.Rows, offsets[p.X.Cols]+1)
	for i := range points.Rows {
		point := points.Row(i)
		for j, v := range p.X.Row(i) {
			if categoryCounts[j] == 0 {
				point[offsets[j]] = standardizeValue(v, means[j], factors[j])
			} else if !math.IsNaN(v) {
				point[offsets[j]+int(v)%maxIndicators] = 1
			}
		}
	}
	if p.Prediction.Confidence.Cols == 0 {
		means, factors = fitScales(learn.Matrix{Rows: p.X.Rows, Cols: 1, Data: p.Prediction.Y})
		for i, y := range p.Prediction.Y {
			points.Row(i)[points.Cols-1] = math.Sqrt(float64(p.X.Cols)) * standardizeValue(y, means[0], factors[0])
		}
	}
	return points
}

func standardizeValue(v, mean, factor float64) float64 {
	if math.IsNaN(v) || factor == 0 {
		return 0
	}
	return min(max((v-mean)*factor, -maxDeviations), maxDeviations)
}

// fitScales returns each column's mean and inverse standard deviation, ignoring NaN. The
// factor is 0 if the column is constant or overflows.
func fitScales(x learn.Matrix) (means, factors []float64) {
	means, factors = make([]float64, x.Cols), make([]float64, x.Cols)
	counts, squares := make([]float64, x.Cols), make([]float64, x.Cols)
	for i := range x.Rows {
		for j, v := range x.Row(i) {
			if !math.IsNaN(v) {
				counts[j]++
				deviation := v - means[j]
				means[j] += deviation / counts[j]
				squares[j] += float64(deviation * (v - means[j]))
			}
		}
	}
	for j, sum := range squares {
		if factor := math.Sqrt(counts[j] / sum); sum > 0 && !math.IsInf(factor, 0) {
			factors[j] = factor
		}
	}
	return means, factors
}
