package model

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"assay/internal/par"
	"assay/internal/set"
	"assay/learn"
	"assay/runner/graph"
	"assay/runner/stage"
	"assay/table"
)

// batchValues bounds the rows in memory at once, so that memory stays near the table's own.
const batchValues = 1 << 18

// Predict replays the pipeline on a raw table, and returns a row for each of its rows, or for
// a forecast one for each group and horizon.
// level is the fraction of true values that a regression's intervals should cover. The
// warnings are for whoever reads the predictions.
func (m *Model) Predict(ctx context.Context, raw *table.Table, level float64) (out *table.Table, warnings []string, err error) {
	return m.PredictFiles(ctx, raw, []int{raw.Len()}, level)
}

// PredictFiles is Predict for a table stacked from files with the given row counts. Unless
// the model groups rows by a column, no transform reads across the files.
func (m *Model) PredictFiles(ctx context.Context, raw *table.Table, rowCounts []int, level float64) (out *table.Table, warnings []string, err error) {
	defer recoverAsInvalidModel(&err)
	if m.Predictor.Forecast != nil {
		return m.predictForecasts(ctx, raw, rowCounts, level)
	}
	var columns []*table.Column
	for _, target := range m.Targets() {
		p, err := target.predictTarget(ctx, raw, rowCounts)
		if err != nil {
			return nil, nil, err
		}
		margin, marginWarnings := target.computeMargin(level)
		columns = append(columns, p.buildColumns(m.ColumnSuffix(target), margin)...)
		warnings = set.Union(warnings, slices.Concat(p.warnings, marginWarnings)...)
	}
	markColumns, markWarnings := m.describeMarks(raw.Len())
	columns = append(columns, markColumns...)
	return table.New(append(m.findCarried(raw, table.New(columns...)), columns...)...), append(warnings, markWarnings...), nil
}

// recoverAsInvalidModel turns the panic of a corrupt model into an error. It must be deferred.
func recoverAsInvalidModel(err *error) {
	if r := recover(); r != nil {
		cause, _, _ := strings.Cut(fmt.Sprint(r), "\n")
		*err = table.Errorf("invalid model: %s", cause)
	}
}

// prediction is the output for one target. Its slices have an entry for each row.
type prediction struct {
	*Model
	*input
	env             *stage.Env
	y               []float64
	confidence      [][]float64
	outside, filled *textColumnBuilder
	deviationInput  *deviationInput
	deviations      []*table.Column
	contributions   []contribution
	postprocessor   *postprocessor
	forecastKeys
	// features holds what the Predictor received, in the rows that hasFeatures marks. Both are
	// empty unless the Model keepsFeatures.
	features    learn.Matrix
	hasFeatures []bool
}

func (m *Model) predictTarget(ctx context.Context, raw *table.Table, rowCounts []int) (*prediction, error) {
	if len(m.Inputs) == 0 {
		return nil, m.SelectBranch("")
	}
	in, err := m.matchInputs(raw)
	if err != nil {
		return nil, err
	}
	p := &prediction{Model: m, input: in, env: stage.NewEnv(ctx, 0, nil), y: make([]float64, raw.Len())}
	p.outside, p.filled = newTextColumnBuilder(raw.Len()), newTextColumnBuilder(raw.Len())
	for range m.Predictor.Classes {
		p.confidence = append(p.confidence, make([]float64, raw.Len()))
	}
	p.deviationInput = newDeviationInput(m.Predictor, raw.Len())
	p.contributions = newContributions(m.contributionCount, raw.Len())
	if m.keepsFeatures {
		p.features, p.hasFeatures = learn.NewMatrix(raw.Len(), len(m.Predictor.Features)), make([]bool, raw.Len())
	}
	if in.columns.Column(m.Group) != nil {
		rowCounts = []int{raw.Len()}
	}
	offset := 0
	for _, rowCount := range rowCounts {
		d := table.NewDataset(in.columns)
		if rowCount < d.Len() {
			d = table.NewDataset(in.columns.Take(listRange(offset, offset+rowCount)))
		}
		p.postprocessor = newPostprocessor(p, offset, rowCount)
		if err := p.runPipeline(ctx, d, offset); err != nil {
			return nil, errors.Join(append(in.absent, err)...)
		}
		if err := p.postprocessor.apply(ctx); err != nil {
			return nil, err
		}
		if err := p.explainRows(ctx, d, offset); err != nil {
			return nil, err
		}
		offset += rowCount
	}
	p.flagUndecided()
	if in.absent != nil && !slices.ContainsFunc(p.y, func(y float64) bool { return !math.IsNaN(y) }) {
		return nil, errors.Join(in.absent...)
	}
	p.deviations, err = p.deviationInput.computeColumns(ctx, p.y)
	return p, err
}

// flagUndecided removes the predictions that name no class.
func (p *prediction) flagUndecided() {
	for i, y := range p.y {
		if p.confidence != nil && y == learn.Undecided {
			p.y[i] = math.NaN()
			p.reasons.setText(i, "undecided: the model names no one class")
		}
	}
}

func listRange(lo, hi int) []int {
	rows := make([]int, hi-lo)
	for i := range rows {
		rows[i] = lo + i
	}
	return rows
}

// A pipelineStep changes a dataset whose first row is the table's row at offset.
type pipelineStep func(d *table.Dataset, offset int) (*table.Dataset, error)

// runPipeline applies the steps up to the last that reads other rows to all of d, and the
// rest in batches.
func (p *prediction) runPipeline(ctx context.Context, d *table.Dataset, offset int) error {
	var steps []pipelineStep
	firstBatched := 0
	addTransforms := func(transforms []stage.Saved[stage.Transform]) {
		for _, t := range transforms {
			steps = append(steps, func(d *table.Dataset, _ int) (*table.Dataset, error) {
				return applyToDistinctRows(p.env.Sub(0), t.Value, d)
			})
			if !stage.TraitsOf(t.Value).RowIndependent {
				firstBatched = len(steps)
			}
		}
	}
	addTransforms(p.Before)
	if p.Predictor.Forecast != nil {
		steps = append(steps, p.selectIssueRows)
		firstBatched = len(steps)
	}
	steps = append(steps, p.checkFeatures)
	addTransforms(p.After)
	d, err := applySteps(steps[:firstBatched], d, offset)
	if err != nil {
		return err
	}
	width := max(len(d.Columns), len(p.Predictor.Features), 1)
	return par.Chunks(ctx, d.Len(), max(batchValues/width, 256), func(_, lo, hi int) error {
		batch, err := applySteps(steps[firstBatched:], d.Take(listRange(lo, hi)), offset+lo)
		if err != nil {
			return err
		}
		return p.predictBatch(ctx, batch, offset+lo)
	})
}

func applySteps(steps []pipelineStep, d *table.Dataset, offset int) (*table.Dataset, error) {
	for _, apply := range steps {
		out, err := apply(d, offset)
		if err != nil {
			return nil, table.Errorf("%w", err)
		}
		if len(out.Rows) != len(d.Rows) {
			return nil, fmt.Errorf("a stage of the model returned %d of %d rows, and does not implement stage.Narrower", len(out.Rows), len(d.Rows))
		}
		d = out
	}
	return d, nil
}

// checkFeatures flags the features outside their training range, and rejects the rows that have none.
func (p *prediction) checkFeatures(d *table.Dataset, offset int) (*table.Dataset, error) {
	lists, hasValue := make([]nameList, d.Len()), make([]bool, d.Len())
	for _, r := range p.Ranges {
		c := d.Column(r.Column)
		isOutside := newRangeTest(r, c)
		for i, v := range c.Values {
			hasValue[i] = hasValue[i] || !math.IsNaN(v)
			if isOutside(v) {
				lists[i].addName(r.Column)
			}
		}
	}
	p.outside.setLists(offset, lists)
	for i := range hasValue {
		switch {
		case hasValue[i] || len(p.Ranges) == 0 || p.reasons.isSet(offset+i):
		case len(p.Ranges) == 1:
			p.reasons.setText(offset+i, p.explainMissing(p.Ranges[0].Column, offset+i))
		default:
			p.reasons.setText(offset+i, "every feature is missing")
		}
	}
	return d, nil
}

// newRangeTest returns a function that reports whether a value of c is outside r.
func newRangeTest(r graph.Range, c *table.Column) func(float64) bool {
	if c.Kind != table.Text {
		return func(v float64) bool { return v < r.Min || v > r.Max }
	}
	isKnown := set.Of(r.Levels)
	return func(code float64) bool { return !math.IsNaN(code) && !isKnown[c.Levels[int(code)]] }
}

// flagFilled names the missing values of rows that were predicted nevertheless.
func (p *prediction) flagFilled(lo, hi int) {
	lists := make([]nameList, hi-lo)
	for _, c := range p.columns.Columns {
		for i := lo; i < hi; i++ {
			if c.Missing(i) && !p.reasons.isSet(i) {
				lists[i-lo].addName(c.Name)
			}
		}
	}
	p.filled.setLists(lo, lists)
}

func (p *prediction) predictBatch(ctx context.Context, d *table.Dataset, offset int) error {
	for _, name := range p.Predictor.Features {
		for i, v := range d.Column(name).Values {
			if !p.Predictor.AcceptsValue(v) && !p.reasons.isSet(offset+i) {
				p.reasons.setText(offset+i, p.explainMissing(name, offset+i))
			}
		}
	}
	p.flagFilled(offset, offset+d.Len())
	rows := make([]int, 0, d.Len())
	for i := range d.Len() {
		if !p.reasons.isSet(offset + i) {
			rows = append(rows, i)
			continue
		}
		p.y[offset+i] = math.NaN()
		for _, column := range p.confidence {
			column[offset+i] = math.NaN()
		}
	}
	x, err := p.Predictor.EncodeRows(d, rows)
	if err != nil {
		return err
	}
	p.deviationInput.setRows(x, offset, rows)
	for k := 0; p.keepsFeatures && k < len(rows); k++ {
		copy(p.features.Row(offset+rows[k]), x.Row(k))
		p.hasFeatures[offset+rows[k]] = true
	}
	p.postprocessor.locateRows(d, offset)
	predicted, err := p.Predictor.Predict(ctx, x)
	if err != nil {
		return err
	}
	for k, i := range rows {
		y := predicted.Y[k]
		switch {
		case p.confidence == nil, y == learn.Undecided:
		case !(y >= 0 && y < float64(len(p.confidence))):
			return table.Errorf("invalid model: class %v exceeds class count %d", y, len(p.confidence))
		}
		p.y[offset+i] = y
		for class, column := range p.confidence {
			column[offset+i] = predicted.Confidence.Row(k)[class]
		}
	}
	return nil
}
