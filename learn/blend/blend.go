// Package blend combines the predictions of several models, and calibrates probabilities.
package blend

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"assay/learn"
	"assay/learn/vec"
)

// Outputs returns the values that are averaged: a row's probabilities, or its quantity.
// It shares the storage of p.
func Outputs(p learn.Prediction) learn.Matrix {
	if p.Confidence.Cols > 0 {
		return p.Confidence
	}
	return learn.Matrix{Rows: len(p.Y), Cols: 1, Data: p.Y}
}

// FromProbabilities predicts each row's most probable class, and of several the first.
func FromProbabilities(probabilities learn.Matrix) learn.Prediction {
	p := learn.Prediction{Y: make([]float64, probabilities.Rows), Confidence: probabilities}
	for i := range p.Y {
		p.Y[i] = float64(floats.MaxIdx(probabilities.Row(i)))
	}
	return p
}

// Average returns the weighted mean of predictions. The weights sum to 1.
func Average(predictions []learn.Prediction, weights []float64) learn.Prediction {
	first := Outputs(predictions[0])
	sum := learn.NewMatrix(first.Rows, first.Cols)
	for m, p := range predictions {
		vec.AddScaled(sum.Data, weights[m], Outputs(p).Data)
	}
	if predictions[0].Confidence.Cols > 0 {
		return FromProbabilities(sum)
	}
	return learn.Prediction{Y: sum.Data}
}

// Residuals returns Outputs(p) less the actual quantities, or less the indicators of the
// actual classes. The sum of a row's squares is its squared error, or its Brier score.
func Residuals(p learn.Prediction, actual []float64) learn.Matrix {
	residuals := vec.ViewOf(Outputs(p)).Clone()
	for i, y := range actual {
		if p.Confidence.Cols == 0 {
			residuals.Data[i] -= y
		} else if int(y) < residuals.Cols {
			residuals.Row(i)[int(y)]--
		}
	}
	return residuals
}

// SelectGreedy returns weights by forward selection with replacement (Caruana et al., 2004):
// each of the rounds adds the member that most lowers the mean's squared error. residuals
// holds each member's Residuals. Ties go to the earlier member.
func SelectGreedy(residuals []learn.Matrix, rounds int) []float64 {
	products := learn.NewMatrix(len(residuals), len(residuals))
	for a := range residuals {
		for b := range a + 1 {
			product := vec.Dot(residuals[a].Data, residuals[b].Data)
			products.Row(a)[b], products.Row(b)[a] = product, product
		}
	}
	// overlap holds the product of each member's residuals with the sum of those selected.
	overlap, counts := make([]float64, len(residuals)), make([]float64, len(residuals))
	for range rounds {
		best, leastIncrease := 0, math.Inf(1)
		for m := range residuals {
			if increase := float64(2*overlap[m]) + products.Row(m)[m]; increase < leastIncrease {
				best, leastIncrease = m, increase
			}
		}
		counts[best]++
		floats.Add(overlap, products.Row(best))
	}
	for m := range counts {
		counts[m] /= float64(rounds)
	}
	return counts
}

// SelectBagged averages SelectGreedy over bootstrap samples of the rows. On few rows a single
// selection overfits, and this spreads the weight over the members that the rows cannot tell
// apart. Weights below minWeight are dropped, since each member costs a fit.
func SelectBagged(residuals []learn.Matrix, minWeight float64, rng *rand.Rand) []float64 {
	const sampleCount, rounds = 20, 20
	weights, rows, sample := make([]float64, len(residuals)), make([]int, residuals[0].Rows), make([]learn.Matrix, len(residuals))
	for range sampleCount {
		for i := range rows {
			rows[i] = rng.IntN(len(rows))
		}
		for m := range sample {
			sample[m] = residuals[m].TakeRows(rows)
		}
		floats.Add(weights, SelectGreedy(sample, rounds))
	}
	threshold := min(minWeight*sampleCount, slices.Max(weights))
	for m, weight := range weights {
		if weight < threshold {
			weights[m] = 0
		}
	}
	vec.Scale(weights, 1/vec.Sum(weights))
	return weights
}
