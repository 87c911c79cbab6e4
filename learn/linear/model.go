// Package linear fits linear models: ridge and elastic-net regression, logistic regression,
// linear discriminant analysis and partial least squares.
package linear

import (
	"context"
	"errors"
	"fmt"
	"math"

	"assay/learn"
	"assay/learn/scale"
	"assay/learn/supervised"
	"assay/learn/vec"
)

// MaxRank bounds the lesser of the row count and the feature count, for the fits that
// factor a square matrix of that size.
const MaxRank = 5000

// ErrTooLarge reports data that exceed MaxRank.
var ErrTooLarge = errors.New("the table is too large")

func checkRank(x learn.Matrix) error {
	if min(x.Rows, x.Cols) > MaxRank {
		return fmt.Errorf("%w: it has %d rows of %d features, and one of the two must be <= %d", ErrTooLarge, x.Rows, x.Cols, MaxRank)
	}
	return nil
}

// Model is a linear readout of standardized features.
type Model struct {
	Standardizer scale.Standardizer `cbor:"Standardizer"`
	Readout      supervised.Readout `cbor:"Readout"`
}

// Width returns the number of scores per row.
func (m *Model) Width() int { return m.Readout.Width() }

// Predict returns a prediction for each row of x.
func (m *Model) Predict(ctx context.Context, x learn.Matrix) (learn.Prediction, error) {
	return m.Readout.Predict(ctx, x, m.Standardizer.Apply)
}

// Equation is a Model in the units of its input. Output k, which is the predicted quantity or
// the logit of class k, is ValueAtMean[k] + Coefficients[k] · (x - Mean). So the SHAP value of
// feature j against the training rows is Coefficients[k][j] * (x[j] - Mean[j]).
type Equation struct {
	Coefficients      learn.Matrix
	Mean, ValueAtMean []float64
}

// Equation returns the model's Equation.
func (m *Model) Equation() Equation {
	decoder := m.Readout.Decoder
	e := Equation{Coefficients: vec.ViewOf(m.Readout.Weights).Clone(), Mean: m.Standardizer.Mean}
	for k, bias := range m.Readout.Bias {
		e.ValueAtMean = append(e.ValueAtMean, math.FMA(decoder.Scale, bias, decoder.Offset))
		for j, factor := range m.Standardizer.Factor {
			e.Coefficients.Row(k)[j] *= factor * decoder.Scale
		}
	}
	return e
}

// scaleRows multiplies each row of m by the square root of its weight.
func scaleRows(m learn.Matrix, weights []float64) {
	for i, w := range weights {
		if w != 1 {
			vec.Scale(m.Row(i), math.Sqrt(w))
		}
	}
}

// computeMean returns the weighted mean row.
func computeMean(m learn.Matrix, weights []float64) []float64 {
	mean, total := make([]float64, m.Cols), vec.Sum(weights)
	for i, w := range weights {
		vec.AddScaled(mean, w/total, m.Row(i))
	}
	return mean
}

// centerAndWeight turns weighted least squares with an intercept into plain least squares.
// It overwrites m, and returns the mean that it subtracted.
func centerAndWeight(m learn.Matrix, weights []float64) []float64 {
	mean := computeMean(m, weights)
	subtractFromRows(m, mean)
	scaleRows(m, weights)
	return mean
}

func subtractFromRows(m learn.Matrix, values []float64) {
	for i := range m.Rows {
		vec.AddScaled(m.Row(i), -1, values)
	}
}

// computeSmallerGram returns zᵀz, or z zᵀ if z has more columns than rows.
func computeSmallerGram(ctx context.Context, z learn.Matrix) learn.Matrix {
	if z.Cols > z.Rows {
		return vec.Gram(ctx, vec.ViewOf(z))
	}
	return vec.ComputeScatter(ctx, z.Rows, z.Cols, func(dst learn.Matrix, firstRow int) {
		copy(dst.Data, z.Data[firstRow*z.Cols:])
	})
}

// computeJointScatter returns the weighted products of the standardized columns of x followed by
// the columns of y. It makes no copy of x.
func computeJointScatter(ctx context.Context, x learn.Matrix, standardizer scale.Standardizer, y learn.Matrix, weights []float64) learn.Matrix {
	return vec.ComputeScatter(ctx, x.Rows, x.Cols+y.Cols, func(dst learn.Matrix, lo int) {
		hi := lo + dst.Rows
		standardizer.ApplyInto(vec.ViewOf(dst).Block(0, dst.Rows, 0, x.Cols), x.Slice(lo, hi))
		vec.Copy(vec.ViewOf(dst).Block(0, dst.Rows, x.Cols, dst.Cols), vec.ViewOf(y.Slice(lo, hi)))
		scaleRows(dst, weights[lo:hi])
	})
}

func addToDiagonal(m learn.Matrix, value float64) {
	for i := range m.Rows {
		m.Row(i)[i] += value
	}
}
