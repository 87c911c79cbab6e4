package model

import (
	"context"
	"math"

	"assay/learn"
	"assay/runner/stage"
	"assay/table"
)

// postprocessor applies a model's Postprocessing to a range of rows, once all of their batches
// have been predicted. It is nil for a model that has none.
type postprocessor struct {
	*prediction
	offset int
	// ids and positions have an entry for each row of the range.
	ids       []int32
	positions stage.Positions
}

func newPostprocessor(p *prediction, offset, rowCount int) *postprocessor {
	if p.Postprocessing == nil {
		return nil
	}
	return &postprocessor{p, offset, make([]int32, rowCount), stage.Positions{Group: make([]float64, rowCount), Order: make([]float64, rowCount)}}
}

// locateRows records the positions of a batch whose first row is the table's row at offset.
func (p *postprocessor) locateRows(batch *table.Dataset, offset int) {
	if p == nil {
		return
	}
	batch, start := batch.Clone(), offset-p.offset
	batch.Group, batch.Order = p.Predictor.Group, p.Predictor.Order
	positions := stage.LocateRows(batch, listRange(0, batch.Len()))
	copy(p.positions.Group[start:], positions.Group)
	copy(p.positions.Order[start:], positions.Order)
	for i, row := range batch.Rows {
		p.ids[start+i] = row.ID
	}
}

// apply replaces the predictions. Rows that share an ID count once, as in applyToDistinctRows.
func (p *postprocessor) apply(ctx context.Context) error {
	if p == nil {
		return nil
	}
	y := p.y[p.offset:][:len(p.ids)]
	var distinct []int
	indexByID := make(map[int32]int, len(y))
	for row, id := range p.ids {
		if _, isListed := indexByID[id]; !isListed && !math.IsNaN(y[row]) {
			indexByID[id], distinct = len(distinct), append(distinct, row)
		}
	}
	in := learn.Prediction{Y: learn.Take(y, distinct), Confidence: learn.NewMatrix(len(distinct), len(p.confidence))}
	for class, column := range p.confidence {
		for i, row := range distinct {
			in.Confidence.Row(i)[class] = column[p.offset+row]
		}
	}
	positions := stage.Positions{Group: learn.Take(p.positions.Group, distinct), Order: learn.Take(p.positions.Order, distinct)}
	out, err := p.Postprocessing.Apply(ctx, in, positions)
	if err != nil {
		return err
	}
	for row, id := range p.ids {
		if math.IsNaN(y[row]) {
			continue
		}
		i := indexByID[id]
		y[row] = out.Y[i]
		for class, column := range p.confidence {
			column[p.offset+row] = out.Confidence.Row(i)[class]
		}
	}
	return nil
}
