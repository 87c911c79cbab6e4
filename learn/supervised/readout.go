package supervised

import (
	"context"
	"math"
	"slices"

	"assay/internal/par"
	"assay/learn"
	"assay/learn/optimize"
	"assay/learn/vec"
)

// Decoder turns scores into predictions: Offset + Scale * score for a quantity, and the
// softmax of Scale * scores for classes.
type Decoder struct {
	Offset       float64 `cbor:"Offset"`
	Scale        float64 `cbor:"Scale"`
	IsClassifier bool    `cbor:"IsClassifier"`
}

// Decode returns the prediction for scores, which it overwrites. A row of NaN gives NaN.
func (d Decoder) Decode(scores learn.Matrix) learn.Prediction {
	if !d.IsClassifier {
		for i, score := range scores.Data {
			scores.Data[i] = min(max(math.FMA(d.Scale, score, d.Offset), -math.MaxFloat64), math.MaxFloat64)
		}
		return learn.Prediction{Y: scores.Data}
	}
	p := learn.Prediction{Y: make([]float64, scores.Rows), Confidence: scores}
	vec.Scale(scores.Data, d.Scale)
	vec.Softmax(scores.Data, scores.Cols)
	for i := range p.Y {
		p.Y[i] = math.NaN()
		if class := slices.Index(scores.Row(i), slices.Max(scores.Row(i))); class >= 0 {
			p.Y[i] = float64(class)
		}
	}
	return p
}

// Calibrate returns the Decoder whose probabilities have the least log loss on held-out
// scores. For a quantity it returns t.Decoder.
func (t Targets) Calibrate(heldOut learn.Matrix) Decoder {
	const maxRowCount, uncalibratedScale = 5000, 4
	decoder := t.Decoder
	if !decoder.IsClassifier {
		return decoder
	}
	rows := slices.DeleteFunc(learn.SpacedIndices(heldOut.Rows, maxRowCount), func(i int) bool { return math.IsNaN(heldOut.Row(i)[0]) })
	if len(rows) == 0 {
		decoder.Scale = uncalibratedScale
		return decoder
	}
	// Smoothing the labels by one pseudo-observation keeps the scale finite for separable classes.
	smoothing := 1 / float64(len(rows)+1)
	gaps, exponentials, expectedGap := heldOut.TakeRows(rows), learn.NewMatrix(len(rows), heldOut.Cols), 0.0
	for k, i := range rows {
		row := gaps.Row(k)
		largest := slices.Max(row)
		for class, score := range row {
			row[class] = largest - score
			expectedGap += float64(t.Weights[i] * row[class] * math.FMA(1-smoothing, t.Values.Row(i)[class], smoothing/float64(len(row))))
		}
	}
	decoder.Scale = vec.Exp(optimize.MinimizeScalar(func(logScale float64) float64 {
		rate := vec.Exp(logScale)
		vec.Decay(exponentials.Data, gaps.Data, rate)
		loss := float64(rate * expectedGap)
		for k, i := range rows {
			loss = math.FMA(t.Weights[i], vec.Log(vec.Sum(exponentials.Row(k))), loss)
		}
		return loss
	}, -2, 5, 0.01))
	return decoder
}

// minProductWidth is the number of scores below which a matrix product would leave most lanes idle.
const minProductWidth = 3

// Readout is a linear map from features to scores, and their Decoder.
type Readout struct {
	// Weights has a row per score and a column per feature.
	Weights learn.Matrix `cbor:"Weights"`
	Bias    []float64    `cbor:"Bias"`
	Decoder Decoder      `cbor:"Decoder"`
}

// Width returns the number of scores per row.
func (r *Readout) Width() int { return r.Weights.Rows }

// ComputeScores sets each row of scores from the same row of features.
func (r *Readout) ComputeScores(ctx context.Context, scores, features learn.Matrix) {
	for i := range scores.Rows {
		row := scores.Row(i)
		copy(row, r.Bias)
		for k := 0; k < len(row) && len(row) < minProductWidth; k++ {
			row[k] += vec.Dot(features.Row(i), r.Weights.Row(k))
		}
	}
	if scores.Cols >= minProductWidth {
		vec.AddProduct(ctx, scores, vec.ViewOf(features), vec.ViewOf(r.Weights).T())
	}
}

// FeatureMap returns a row of features for each row of batch.
type FeatureMap func(batch learn.Matrix) learn.Matrix

// Predict decodes the scores of the features of x, which it computes for batches of rows in parallel.
func (r *Readout) Predict(ctx context.Context, x learn.Matrix, computeFeatures FeatureMap) (learn.Prediction, error) {
	const batchSize = 192
	scores := learn.NewMatrix(x.Rows, r.Width())
	err := par.Chunks(ctx, x.Rows, batchSize, func(_, lo, hi int) error {
		r.ComputeScores(ctx, scores.Slice(lo, hi), computeFeatures(x.Slice(lo, hi)))
		return nil
	})
	return r.Decoder.Decode(scores), err
}

// AddGradient adds to r's Weights and Bias the gradient of a loss, given its gradient by the
// scores of features.
func (r *Readout) AddGradient(ctx context.Context, scoreGradient, features learn.Matrix) {
	vec.AddColumnSums(r.Bias, scoreGradient)
	if r.Width() >= minProductWidth {
		vec.AddProduct(ctx, r.Weights, vec.ViewOf(scoreGradient).T(), vec.ViewOf(features))
		return
	}
	for i := range features.Rows {
		for k, slope := range scoreGradient.Row(i) {
			vec.AddScaled(r.Weights.Row(k), slope, features.Row(i))
		}
	}
}
