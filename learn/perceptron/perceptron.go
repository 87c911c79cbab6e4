// Package perceptron trains Rosenblatt's perceptron, with one output per class, and
// decides by linear programming whether that training can ever end.
package perceptron

import (
	"context"
	"math/rand/v2"

	"assay/learn"
)

// Options sets the step of each correction, and the maximum number of passes over the rows.
type Options struct {
	Rate   float64
	Epochs int
}

// Model has a row of weights per class. The last column is the threshold, which is
// the weight of a constant input of -1.
type Model struct {
	Weights learn.Matrix `cbor:"Weights"`
}

// Result is a trained Model, and its training history.
type Result struct {
	Model
	// Errors counts the wrong outputs in each epoch that was run.
	Errors []int32
}

// Converged reports whether the last epoch had no error.
func (r Result) Converged() bool { return len(r.Errors) > 0 && r.Errors[len(r.Errors)-1] == 0 }

// Fit starts from weights that are uniform in [-1, 1]. For each row in order it adds
// rate (target - output) x to them, until an epoch has no error.
func Fit(ctx context.Context, x learn.Matrix, y []float64, classCount int, o Options, rng *rand.Rand) (Result, error) {
	r := Result{Model: Model{learn.NewMatrix(classCount, x.Cols+1)}}
	for i := range r.Weights.Data {
		r.Weights.Data[i] = 2*float64(rng.Float64()) - 1
	}
	// The outputs share nothing, and one that has had an epoch with no error never changes
	// again. So each is trained separately, and only for as long as it needs.
	for class := range classCount {
		for epoch := range o.Epochs {
			if err := ctx.Err(); err != nil {
				return Result{}, err
			}
			if epoch == len(r.Errors) {
				r.Errors = append(r.Errors, 0)
			}
			errorCount := runEpoch(r.Weights.Row(class), x, y, float64(class), o.Rate)
			r.Errors[epoch] += errorCount
			if errorCount == 0 {
				break
			}
		}
	}
	return r, nil
}

// runEpoch runs one epoch for one output, and returns its error count.
func runEpoch(w []float64, x learn.Matrix, y []float64, class, rate float64) (errorCount int32) {
	for i, label := range y {
		row, expected := x.Row(i), label == class
		if isActive(w, row) == expected {
			continue
		}
		step := -rate
		if expected {
			step = rate
		}
		for j, v := range row {
			w[j] += float64(step * v)
		}
		w[len(row)] -= step
		errorCount++
	}
	return errorCount
}

func isActive(w, row []float64) bool {
	sum, threshold := 0.0, w[len(row)]
	for j, v := range row {
		sum += float64(w[j] * v)
	}
	return sum >= threshold
}

// Width returns the number of values that Predict allocates for each row.
func (m *Model) Width() int { return m.Weights.Rows }

// Predict names the class whose output alone is 1, and else learn.Undecided. The
// confidence is shared evenly by the outputs that are 1, or by all if none is.
func (m *Model) Predict(ctx context.Context, x learn.Matrix) (learn.Prediction, error) {
	p := learn.Prediction{Y: make([]float64, x.Rows), Confidence: learn.NewMatrix(x.Rows, m.Weights.Rows)}
	for i := range x.Rows {
		outputs, activeCount := p.Confidence.Row(i), 0.0
		for class := range outputs {
			if isActive(m.Weights.Row(class), x.Row(i)) {
				outputs[class], p.Y[i] = 1, float64(class)
				activeCount++
			}
		}
		if activeCount == 1 {
			continue
		}
		p.Y[i] = learn.Undecided
		for class := range outputs {
			if activeCount == 0 {
				outputs[class] = 1 / float64(len(outputs))
			} else {
				outputs[class] /= activeCount
			}
		}
	}
	return p, ctx.Err()
}
