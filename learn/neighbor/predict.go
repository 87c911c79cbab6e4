package neighbor

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"assay/learn"
)

// Model predicts from the K nearest of the rows that it holds, as scikit-learn's
// KNeighborsClassifier and KNeighborsRegressor do. A tied vote goes to the lowest class.
type Model struct {
	X learn.Matrix `cbor:"X"`
	Y []float64    `cbor:"Y"`
	// Classes is the number of classes, or 0 for regression.
	Classes int `cbor:"Classes"`
	K       int `cbor:"K"`
	// ByDistance weighs a neighbour by the inverse of its distance. Neighbours at
	// distance zero then share the whole vote.
	ByDistance bool `cbor:"ByDistance"`
}

// batchNeighbors bounds the neighbours that Predict holds at once.
const batchNeighbors = 1 << 22

// Width returns the number of values that Predict allocates for each row.
func (m *Model) Width() int { return m.Classes }

// Predict returns the neighbours' mean, or their vote with each class's fraction of it.
func (m *Model) Predict(ctx context.Context, x learn.Matrix) (learn.Prediction, error) {
	if m.K < 1 || m.X.Rows < 1 || len(m.Y) != m.X.Rows || len(m.X.Data) != m.X.Rows*m.X.Cols {
		return learn.Prediction{}, fmt.Errorf("invalid model: k is %d, with %d rows and %d targets", m.K, m.X.Rows, len(m.Y))
	}
	out := learn.Prediction{Y: make([]float64, x.Rows)}
	if m.Classes > 0 {
		out.Confidence = learn.NewMatrix(x.Rows, m.Classes)
	}
	batch := max(1, batchNeighbors/min(m.K, m.X.Rows))
	for lo := 0; lo < x.Rows; lo += batch {
		hi := min(lo+batch, x.Rows)
		found, err := Search(ctx, m.X, x.Slice(lo, hi), m.K)
		if err != nil {
			return learn.Prediction{}, err
		}
		for i := lo; i < hi; i++ {
			index, weights := found.Row(i - lo)
			total := m.convertToWeights(weights)
			if m.Classes > 0 {
				out.Y[i] = m.countVotes(index, weights, total, out.Confidence.Row(i))
			} else {
				out.Y[i] = m.computeMean(index, weights, total)
			}
		}
	}
	return out, nil
}

// convertToWeights turns distances into weights and returns their sum. They are relative to
// the nearest's, so that a distance of zero or infinity needs no case of its own.
func (m *Model) convertToWeights(distances []float64) (total float64) {
	nearest := distances[0]
	for i, d := range distances {
		distances[i] = 1
		if m.ByDistance && d != nearest {
			distances[i] = nearest / d
		}
		total += distances[i]
	}
	return total
}

func (m *Model) countVotes(index []int32, weights []float64, total float64, fractions []float64) float64 {
	for i, row := range index {
		fractions[int(m.Y[row])] += weights[i]
	}
	for class := range fractions {
		fractions[class] /= total
	}
	return float64(floats.MaxIdx(fractions))
}

func (m *Model) computeMean(index []int32, weights []float64, total float64) float64 {
	sum := 0.0
	for i, row := range index {
		sum += float64(weights[i] * m.Y[row])
	}
	return sum / total
}
