package stage

import (
	"context"
	"slices"

	"assay/internal/set"
	"assay/learn"
	"assay/learn/fold"
	"assay/table"
)

func init() { RegisterFitted[ChangeModel]("change") }

// PersistenceReader is a Learner that needs a forecast's value on the issue date in its own
// units. Its last feature is then the column Forecast.Persistence, in place of Forecast.Observed.
type PersistenceReader interface {
	ReadsPersistence()
}

// exposePersistence returns d with the features that options are shown.
func exposePersistence(d *table.Dataset, options any) *table.Dataset {
	if d.Forecast == nil || len(Find[PersistenceReader](options)) == 0 {
		return d
	}
	out := d.Clone()
	out.Features = append(set.Difference(d.Features, d.Forecast.Observed, d.Forecast.Persistence), d.Forecast.Persistence)
	return out
}

// subtractPersistence turns the targets of the given rows into changes, if d is to be learnt so.
func subtractPersistence(d *table.Dataset, rows []int, y []float64) (isChange bool) {
	if d.Forecast == nil || !d.Forecast.Change {
		return false
	}
	persistence := d.Column(d.Forecast.Persistence).Values
	for i, row := range rows {
		y[i] -= persistence[row]
	}
	return true
}

// setForecast records f, which may be nil, and adds the feature that a ChangeModel needs.
func (p *Predictor) setForecast(f *table.Forecast) {
	p.Forecast = f
	if f == nil || !f.Change || slices.Contains(p.Features, f.Persistence) {
		return
	}
	p.Features = append(slices.Clip(p.Features), f.Persistence)
	if p.Levels != nil {
		p.Levels = append(slices.Clip(p.Levels), nil)
	}
}

// ChangeModel predicts the value on the issue date, plus a predicted change.
type ChangeModel struct {
	// Change is nil for persistence. It takes the first InputCount features.
	Change     *Saved[Model] `cbor:"Change,omitempty"`
	InputCount int           `cbor:"InputCount,omitempty"`
	// Column is the feature with the value on the issue date, and Scale maps that to the model's output.
	Column int         `cbor:"Column"`
	Scale  table.Scale `cbor:"Scale"`
}

// Predict implements Model.
func (m *ChangeModel) Predict(ctx context.Context, x learn.Matrix) (out learn.Prediction, err error) {
	switch {
	case m.Change == nil:
		out.Y = make([]float64, x.Rows)
	case m.InputCount < x.Cols:
		out, err = m.Change.Value.Predict(ctx, x.TakeCols(fold.Sequence(m.InputCount)))
	default:
		out, err = m.Change.Value.Predict(ctx, x)
	}
	for i := range out.Y {
		out.Y[i] += m.Scale.Apply(x.Row(i)[m.Column])
	}
	return out, err
}

// Width implements Wide.
func (m *ChangeModel) Width() int {
	if m.Change == nil {
		return 0
	}
	return WidthOf(m.Change.Value)
}
