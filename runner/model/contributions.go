package model

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"assay/runner/explain"
	"assay/runner/stage"
	"assay/table"
)

const (
	maxContributions = 50
	// contributionPaths is the number of paths for sampled SHAP values. With a single
	// background row, few are needed.
	contributionPaths = 16
	// contributionBatchRows bounds the SHAP values in memory at once.
	contributionBatchRows = 4096
)

// RequestContributions makes Predict add each row's count largest SHAP values.
func (m *Model) RequestContributions(count int) error {
	switch {
	case count < 0 || count > maxContributions:
		return fmt.Errorf("--contributions must be from 0 to %d, got %d", maxContributions, count)
	case count > 0 && m.TrainingRows == 0:
		return fmt.Errorf("--contributions %d: a model of format 1 lacks the training statistics for SHAP values; run the experiment again", count)
	}
	for _, target := range m.Targets() {
		target.contributionCount = count
	}
	return nil
}

// contribution holds each row's feature and SHAP value of one rank.
type contribution struct {
	features *textColumnBuilder
	values   []float64
}

func newContributions(count, rowCount int) []contribution {
	contributions := make([]contribution, count)
	for i := range contributions {
		contributions[i] = contribution{newTextColumnBuilder(rowCount), slices.Repeat([]float64{math.NaN()}, rowCount)}
	}
	return contributions
}

func (p *prediction) buildContributionColumns(suffix string) (columns []*table.Column) {
	for i, c := range p.contributions {
		rank := suffix + "_" + strconv.Itoa(i+1)
		columns = append(columns, c.features.buildColumn("feature"+rank), table.Numbers("contribution"+rank, c.values))
	}
	return columns
}

// explainRows sets the contributions of the rows of raw that have a prediction. Its first row
// is the table's row at offset.
func (p *prediction) explainRows(ctx context.Context, raw *table.Dataset, offset int) error {
	if len(p.contributions) == 0 {
		return nil
	}
	rows := slices.DeleteFunc(listRange(0, raw.Len()), func(row int) bool { return math.IsNaN(p.y[offset+row]) })
	if len(rows) == 0 {
		return nil
	}
	d, err := stage.ApplyTransforms(ctx, p.Before, &raw.Table)
	if err != nil {
		return err
	}
	d = d.Clone()
	d.Group, d.Order = p.Group, p.Order
	// A transform that reads other rows cannot process an invented one, so the file is then its own background.
	background := rows
	if !slices.ContainsFunc(p.After, func(t stage.Saved[stage.Transform]) bool { return !stage.TraitsOf(t.Value).RowIndependent }) {
		background, d = []int{d.Len()}, p.appendTypicalRow(d, rows[0])
	}
	explainer, err := explain.New(ctx, &stage.FittedPipeline{Transforms: p.After, Predictor: p.Predictor}, d, explain.Grouping{})
	if err != nil {
		return err
	}
	p.contributions = p.contributions[:min(len(p.contributions), len(explainer.Inputs))]
	for batch := range slices.Chunk(rows, contributionBatchRows) {
		values, _, err := explainer.ComputeSHAP(ctx, batch, background, contributionPaths, 0)
		if err != nil {
			return err
		}
		for i, row := range batch {
			byInput := explain.SelectClass(values, i, int(p.y[offset+row]))
			order := listRange(0, len(byInput))
			slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(math.Abs(byInput[b]), math.Abs(byInput[a])) })
			for rank, input := range order[:min(len(order), len(p.contributions))] {
				p.contributions[rank].features.setText(offset+row, explainer.Inputs[input].Name)
				p.contributions[rank].values[offset+row] = byInput[input]
			}
		}
	}
	return nil
}

// appendTypicalRow adds a row of typical training values. A column that has none repeats the given row.
func (p *prediction) appendTypicalRow(d *table.Dataset, row int) *table.Dataset {
	d = d.Take(append(listRange(0, d.Len()), row))
	for _, r := range p.Ranges {
		c, value := d.Column(r.Column), r.Typical
		if (c.Kind == table.Text) != (r.Levels != nil) {
			continue
		}
		if c.Kind == table.Text {
			level := r.Levels[int(r.Typical)]
			if !slices.Contains(c.Levels, level) {
				c.Levels = append(slices.Clip(c.Levels), level)
			}
			value = float64(slices.Index(c.Levels, level))
		}
		c.Values[d.Len()-1] = value
	}
	return d
}
