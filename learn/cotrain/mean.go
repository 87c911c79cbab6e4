package cotrain

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"assay/internal/par"
	"assay/learn"
)

// Mean predicts with the mean confidence of models, each of which sees its own columns
// of x, or all if those are nil. Of equally likely classes it names the first.
func Mean(ctx context.Context, models []Model, columns [][]int, x learn.Matrix) (learn.Prediction, error) {
	each := make([]learn.Prediction, len(models))
	err := par.For(ctx, len(models), func(_, i int) (err error) {
		each[i], err = models[i].Predict(ctx, selectColumns(x, columns[i]))
		return err
	})
	if err != nil {
		return learn.Prediction{}, err
	}
	mean := learn.Prediction{Y: make([]float64, x.Rows), Confidence: learn.NewMatrix(x.Rows, each[0].Confidence.Cols)}
	for _, p := range each {
		weight := 1 / float64(len(each))
		for i, confidence := range p.Confidence.Data {
			mean.Confidence.Data[i] += float64(weight * confidence)
		}
	}
	for i := range mean.Y {
		mean.Y[i] = float64(floats.MaxIdx(mean.Confidence.Row(i)))
	}
	return mean, nil
}

func selectColumns(x learn.Matrix, columns []int) learn.Matrix {
	if columns == nil {
		return x
	}
	return x.TakeCols(columns)
}

// selectRows returns some columns of some rows, which are in ascending order. It shares x's
// storage if it can.
func selectRows(x learn.Matrix, rows, columns []int) learn.Matrix {
	if n := len(rows); n > 0 && rows[n-1]-rows[0] == n-1 {
		return selectColumns(x.Slice(rows[0], rows[0]+n), columns)
	}
	if columns == nil {
		return x.TakeRows(rows)
	}
	out := learn.NewMatrix(len(rows), len(columns))
	copyRows(out, x, rows, columns)
	return out
}

func copyRows(out, x learn.Matrix, rows, columns []int) {
	for i, row := range rows {
		to, from := out.Row(i), x.Row(row)
		if columns == nil {
			copy(to, from)
		}
		for j, c := range columns {
			to[j] = from[c]
		}
	}
}
