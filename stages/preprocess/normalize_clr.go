package preprocess

import (
	"math"
	"slices"

	"assay/learn/scale"
	"assay/runner/stage"
	"assay/table"
)

func init() { stage.RegisterFitted[LogRatios]("log-ratios") }

// LogRatios is what normalize learns under method: clr.
type LogRatios struct {
	// Parts names the columns, and holds the target's scale.
	Parts            Scaling   `cbor:"Parts"`
	ZeroReplacements []float64 `cbor:"ZeroReplacements"`
	// Lenient gives missing ratios for a row with a missing or negative part, and no error.
	Lenient bool `cbor:"Lenient,omitempty"`
}

func fitLogRatios(parts *Scaling, columns []*table.Column) (stage.Transform, error) {
	if len(columns) < 2 {
		return nil, stage.Errorf("method", "clr needs at least 2 columns, got %d", len(columns))
	}
	t := &LogRatios{Parts: *parts}
	for _, c := range columns {
		replacement := scale.FitZeroReplacement(c.Values)
		if math.IsNaN(replacement) {
			return nil, table.Errorf("column %q has no value > 0 in the training rows, so it has no logarithm; list the parts of the composition in `columns`", c.Name)
		}
		t.ZeroReplacements = append(t.ZeroReplacements, replacement)
	}
	return t, nil
}

// Traits implements stage.TraitsProvider.
func (*LogRatios) Traits() stage.Traits { return stage.Traits{RowIndependent: true} }

// Apply implements stage.Transform.
func (t *LogRatios) Apply(_ *stage.Env, d *table.Dataset) (*table.Dataset, error) {
	sources := t.Parts.listSources()
	columns, err := findNumberColumns(d, sources)
	if err != nil {
		return nil, err
	}
	values := make([][]float64, len(columns))
	for j, c := range columns {
		values[j] = c.Values
		row := slices.IndexFunc(c.Values, func(v float64) bool { return !(v >= 0) || math.IsInf(v, 1) })
		if row < 0 || t.Lenient {
			continue
		}
		if _, err := d.Matrix(sources[j:j+1], []int{row}); err != nil {
			return nil, err
		}
		return nil, table.Errorf("clr needs values >= 0, but column %q has %g in row %d; list the parts of the composition in `columns`", c.Name, c.Values[row], d.Rows[row].ID)
	}
	for j, ratios := range scale.ComputeLogRatios(values, t.ZeroReplacements) {
		columns[j] = t.Parts.Columns[j].newOutput(columns[j], ratios)
	}
	return t.Parts.replaceFeatures(d, columns, sources), nil
}

// Narrow implements stage.Narrower. Every ratio depends on every part.
func (t *LogRatios) Narrow(requested []string) (stage.Transform, []string) {
	outputs := make([]string, len(t.Parts.Columns))
	for j, c := range t.Parts.Columns {
		outputs[j] = c.To
	}
	kept, required := narrowOutputs(t.Parts.listSources(), outputs, requested)
	if kept == nil {
		return nil, requested
	}
	return &LogRatios{Scaling{Columns: t.Parts.Columns}, t.ZeroReplacements, true}, required
}
