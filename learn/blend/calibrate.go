package blend

import (
	"cmp"
	"context"
	"slices"

	"assay/learn"
	"assay/learn/fold"
	"assay/learn/optimize"
	"assay/learn/vec"
)

// confidenceFloor is added to a confidence before its logarithm, since a vote can be exactly 0.
const confidenceFloor = 1e-3

// Calibration maps a classifier's confidences to probabilities.
type Calibration struct {
	// Without Curves, the result is softmax(Slope × log confidence + Offsets).
	Slope   float64   `cbor:"Slope,omitempty"`
	Offsets []float64 `cbor:"Offsets,omitempty"`
	// Curves holds an increasing map for each class. Their outputs are normalised.
	Curves []Curve `cbor:"Curves,omitempty"`
}

// Curve interpolates linearly between points, and is constant beyond its ends.
type Curve struct {
	X []float64 `cbor:"X"`
	Y []float64 `cbor:"Y"`
}

// FitSoftmax minimises the log loss of held-out confidences. Without offsets it is temperature
// scaling (Guo et al., 2017), which changes no predicted class. With them and two classes it is
// Platt scaling of the log odds. A weak prior at the identity keeps separable data finite.
func FitSoftmax(ctx context.Context, confidence learn.Matrix, actual []float64, withOffsets bool) *Calibration {
	const priorPrecision = 0.5
	logs, classCount := takeLogarithms(confidence), confidence.Cols
	probabilities, parameters := learn.NewMatrix(logs.Rows, classCount), make([]float64, 1+classCount)
	// The first parameter is the logarithm of the slope, which must stay positive.
	objective := func(x, gradient []float64) float64 {
		slope, loss := vec.Exp(x[0]), priorPrecision/2*vec.Dot(x, x)
		applySoftmax(probabilities, logs, slope, x[1:])
		clear(gradient)
		vec.AddScaled(gradient, priorPrecision, x)
		for i, y := range actual {
			if int(y) >= classCount {
				continue
			}
			residual := probabilities.Row(i)
			loss -= vec.Log(residual[int(y)] + 1e-300)
			residual[int(y)]--
			gradient[0] += float64(slope * vec.Dot(residual, logs.Row(i)))
			if withOffsets {
				vec.AddScaled(gradient[1:], 1, residual)
			}
		}
		return loss
	}
	optimize.LBFGS{Objective: objective, MaxIterations: 100, GradientTolerance: 1e-6 * float64(len(actual))}.Minimize(ctx, parameters)
	return &Calibration{Slope: vec.Exp(parameters[0]), Offsets: parameters[1:]}
}

func takeLogarithms(confidence learn.Matrix) learn.Matrix {
	logs := learn.NewMatrix(confidence.Rows, confidence.Cols)
	for i, v := range confidence.Data {
		logs.Data[i] = vec.Log(v + confidenceFloor)
	}
	return logs
}

func applySoftmax(dst, logs learn.Matrix, slope float64, offsets []float64) {
	for i := range logs.Rows {
		for class, v := range logs.Row(i) {
			dst.Row(i)[class] = float64(slope*v) + offsets[class]
		}
	}
	vec.Softmax(dst.Data, dst.Cols)
}

// FitIsotonic fits each class against the rest by isotonic regression (Zadrozny and Elkan, 2002).
func FitIsotonic(confidence learn.Matrix, actual []float64) *Calibration {
	c := &Calibration{}
	for class := range confidence.Cols {
		scores := confidence.TakeCols([]int{class}).Data
		// Pool adjacent violators. A block covers the scores from lo to hi.
		type block struct{ lo, hi, hits, count float64 }
		var blocks []block
		for _, rows := range fold.Runs(scores) {
			next := block{lo: scores[rows[0]], hi: scores[rows[0]], count: float64(len(rows))}
			for _, row := range rows {
				if int(actual[row]) == class {
					next.hits++
				}
			}
			for len(blocks) > 0 && blocks[len(blocks)-1].hits*next.count >= next.hits*blocks[len(blocks)-1].count {
				last := blocks[len(blocks)-1]
				blocks, next = blocks[:len(blocks)-1], block{last.lo, next.hi, last.hits + next.hits, last.count + next.count}
			}
			blocks = append(blocks, next)
		}
		var curve Curve
		for _, b := range blocks {
			curve.X, curve.Y = append(curve.X, b.lo, b.hi), append(curve.Y, b.hits/b.count, b.hits/b.count)
		}
		c.Curves = append(c.Curves, curve)
	}
	return c
}

func (c Curve) evaluate(x float64) float64 {
	next, _ := slices.BinarySearchFunc(c.X, x, cmp.Compare)
	if next == 0 || next == len(c.X) {
		return c.Y[max(next-1, 0)]
	}
	return c.Y[next-1] + (c.Y[next]-c.Y[next-1])*(x-c.X[next-1])/(c.X[next]-c.X[next-1])
}

// Apply returns the prediction under the calibrated probabilities.
func (c *Calibration) Apply(confidence learn.Matrix) learn.Prediction {
	probabilities := learn.NewMatrix(confidence.Rows, confidence.Cols)
	if c.Curves == nil {
		applySoftmax(probabilities, takeLogarithms(confidence), c.Slope, c.Offsets)
		return FromProbabilities(probabilities)
	}
	// A small share of the confidence breaks the ties of flat steps, and keeps the sum above 0.
	const confidenceShare = 1e-6
	for i := range confidence.Rows {
		row := probabilities.Row(i)
		for class, v := range confidence.Row(i) {
			row[class] = c.Curves[class].evaluate(v) + float64(confidenceShare*v)
		}
		vec.Scale(row, 1/vec.Sum(row))
	}
	return FromProbabilities(probabilities)
}
