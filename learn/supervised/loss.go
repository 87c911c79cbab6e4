package supervised

import (
	"assay/learn"
	"assay/learn/vec"
)

// DifferentiateLogLoss returns the weighted sum of the log losses of logits, and overwrites
// logits with its gradient.
func DifferentiateLogLoss(logits learn.Matrix, classes, weights []float64) (loss float64) {
	for i, class := range classes {
		row := logits.Row(i)
		largest := row[0]
		for _, v := range row {
			if v > largest {
				largest = v
			}
		}
		for k, v := range row {
			row[k] = largest - v
		}
		loss += float64(weights[i] * row[int(class)])
	}
	vec.Decay(logits.Data, logits.Data, 1)
	// Rows of equal weight share one logarithm, of the product of their normalizers.
	product := 1.0
	for i, class := range classes {
		row, w := logits.Row(i), weights[i]
		normalizer := vec.Sum(row)
		factor := w / normalizer
		for k, v := range row {
			row[k] = float64(v * factor)
		}
		row[int(class)] -= w
		product *= normalizer
		if i+1 == len(classes) || weights[i+1] != w || product > 1e250 {
			loss, product = loss+float64(w*vec.Log(product)), 1
		}
	}
	return loss
}

// DifferentiateSquaredLoss returns half the weighted sum of squared errors, and overwrites
// predictions with its gradient.
func DifferentiateSquaredLoss(predictions learn.Matrix, targets, weights []float64) (loss float64) {
	for i, target := range targets {
		residual := predictions.Data[i] - target
		predictions.Data[i] = weights[i] * residual
		loss += float64(predictions.Data[i] * residual)
	}
	return float64(loss / 2)
}
