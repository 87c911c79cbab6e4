package spreading

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"assay/learn"
	"assay/learn/neighbor"
)

// batchNeighbors bounds the neighbours that Predict holds at once.
const batchNeighbors = 1 << 22

// Model holds the rows of the graph, and the class probabilities of each.
type Model struct {
	X             learn.Matrix `cbor:"X"`
	Probabilities learn.Matrix `cbor:"Probabilities"`
	K             int          `cbor:"K"`
}

// Predict returns the mean probabilities of the K nearest rows of the graph.
func (m *Model) Predict(ctx context.Context, x learn.Matrix) (learn.Prediction, error) {
	p := m.Probabilities
	if m.K < 1 || m.X.Rows < 1 || p.Cols < 1 || p.Rows != m.X.Rows || len(p.Data) != p.Rows*p.Cols || len(m.X.Data) != m.X.Rows*m.X.Cols {
		return learn.Prediction{}, fmt.Errorf("invalid model: k is %d, with %d rows and %d by %d probabilities", m.K, m.X.Rows, p.Rows, p.Cols)
	}
	out := learn.Prediction{Y: make([]float64, x.Rows), Confidence: learn.NewMatrix(x.Rows, p.Cols)}
	batch := max(1, batchNeighbors/min(m.K, m.X.Rows))
	for lo := 0; lo < x.Rows; lo += batch {
		hi := min(lo+batch, x.Rows)
		found, err := neighbor.Search(ctx, m.X, x.Slice(lo, hi), m.K)
		if err != nil {
			return learn.Prediction{}, err
		}
		for i := lo; i < hi; i++ {
			indices, _ := found.Row(i - lo)
			row := out.Confidence.Row(i)
			for _, index := range indices {
				floats.Add(row, p.Row(int(index)))
			}
			normalizeRow(row)
			out.Y[i] = float64(floats.MaxIdx(row))
		}
	}
	return out, nil
}
