package model

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"assay/internal/set"
	"assay/table"
)

// The columns that identify a forecast.
const (
	issueDateColumn = "issue_date"
	horizonColumn   = "horizon"
)

// RequestAllDates makes a forecast's Predict return every issue date, and not the latest of each group.
func (m *Model) RequestAllDates() error {
	if m.Predictor.Forecast == nil {
		return errors.New("--all-dates: this model is not a forecast, so it predicts every row already")
	}
	for _, target := range m.Targets() {
		target.issuesAllDates = true
	}
	return nil
}

// TargetName returns the name of the column that the model predicts, as the data have it.
func (m *Model) TargetName() string {
	if f := m.Predictor.Forecast; f != nil {
		return f.Observed
	}
	return m.Predictor.Target
}

// forecastKeys holds the dates of each row of the input, and the rows that issue a forecast.
type forecastKeys struct {
	issueDates, targetDates *table.Column
	rows                    []int
}

// selectIssueRows is the step that finds the rows that issue a forecast, and rejects the others.
func (p *prediction) selectIssueRows(d *table.Dataset, offset int) (*table.Dataset, error) {
	f, order := p.Predictor.Forecast, d.Column(p.Predictor.Forecast.IssueDate)
	if p.issueDates == nil {
		p.issueDates = &table.Column{Name: issueDateColumn, Unit: order.Unit, Kind: order.Kind}
		p.targetDates = p.issueDates.Renamed(table.TargetDateColumn)
	}
	p.issueDates.Values = append(p.issueDates.Values, order.Values...)
	p.targetDates.Values = append(p.targetDates.Values, d.Column(f.TargetDate).Values...)
	isIssued := make([]bool, d.Len())
	for _, rows := range table.SortSeries(d.Column(f.Group), order, d.Column(f.Persistence)) {
		// Rows that an aggregate stage merges share their date.
		rows = slices.CompactFunc(rows, func(a, b int) bool { return order.Values[a] == order.Values[b] })
		if !p.issuesAllDates {
			rows = rows[max(len(rows)-1, 0):]
		}
		for _, row := range rows {
			isIssued[row], p.rows = true, append(p.rows, offset+row)
		}
	}
	reason := "no forecast of " + f.Observed + " is issued on this date"
	for row := range isIssued {
		if !isIssued[row] {
			p.reasons.setText(offset+row, reason)
		}
	}
	return d, nil
}

// predictForecasts returns a row for each issue row and horizon, with columns for each target.
func (m *Model) predictForecasts(ctx context.Context, raw *table.Table, rowCounts []int, level float64) (*table.Table, []string, error) {
	var warnings []string
	var horizons, issueRows []int
	var predictions []*prediction
	isListed := make([]bool, raw.Len())
	for _, target := range m.Targets() {
		p, err := target.predictTarget(ctx, raw, rowCounts)
		if err != nil {
			return nil, nil, err
		}
		if len(p.rows) == 0 {
			return nil, nil, table.Errorf("no row has a date and a value of %q, which a forecast starts from", target.TargetName())
		}
		for _, row := range p.rows {
			if !isListed[row] {
				isListed[row], issueRows = true, append(issueRows, row)
			}
		}
		if horizon := target.Predictor.Forecast.Horizon; !slices.Contains(horizons, horizon) {
			horizons = append(horizons, horizon)
		}
		predictions, warnings = append(predictions, p), set.Union(warnings, p.warnings...)
	}
	// columnParts holds each output column's part for each horizon.
	var names []string
	columnParts := map[string][]*table.Column{}
	for _, p := range predictions {
		margin, marginWarnings := p.computeMargin(level)
		warnings = set.Union(warnings, marginWarnings...)
		suffix, index := m.ColumnSuffix(p.Model), slices.Index(horizons, p.Predictor.Forecast.Horizon)
		for _, c := range append([]*table.Column{p.targetDates.Renamed(table.TargetDateColumn + suffix)}, p.buildColumns(suffix, margin)...) {
			if columnParts[c.Name] == nil {
				names, columnParts[c.Name] = append(names, c.Name), make([]*table.Column, len(horizons))
			}
			columnParts[c.Name][index] = c.Take(issueRows)
		}
	}
	var rows, rowHorizons []int
	for _, row := range issueRows {
		rows, rowHorizons = append(rows, slices.Repeat([]int{row}, len(horizons))...), append(rowHorizons, horizons...)
	}
	columns := []*table.Column{predictions[0].issueDates.Take(rows), table.Ints(horizonColumn, rowHorizons)}
	for _, name := range names {
		columns = append(columns, interleaveColumns(columnParts[name], len(issueRows)))
	}
	markColumns, markWarnings := m.describeMarks(len(rows))
	output := table.New(append(columns, markColumns...)...)
	return table.New(append(m.findForecastCarried(raw, output, rows), output.Columns...)...), append(warnings, markWarnings...), nil
}

// findForecastCarried is findCarried without the dates, which issue_date replaces.
func (m *Model) findForecastCarried(raw, output *table.Table, rows []int) []*table.Column {
	trimmed := *m
	trimmed.Carried = set.Difference(m.Carried, m.Predictor.Forecast.IssueDate)
	if len(set.Difference(trimmed.Carried, "")) == 0 {
		return nil
	}
	return table.New(trimmed.findCarried(raw, output)...).Take(rows).Columns
}

// interleaveColumns returns the first row of each part, then the second of each, and so on.
// A part that is nil is missing, but not all are.
func interleaveColumns(parts []*table.Column, rowCount int) *table.Column {
	first := cmp.Or(parts...)
	values, texts := slices.Repeat([]float64{math.NaN()}, rowCount*len(parts)), make([]string, rowCount*len(parts))
	for k, part := range parts {
		for row := 0; part != nil && row < rowCount; row++ {
			values[row*len(parts)+k] = part.Values[row]
			if part.Kind == table.Text {
				texts[row*len(parts)+k] = part.String(row)
			}
		}
	}
	if first.Kind == table.Text {
		return table.Strings(first.Name, texts)
	}
	return &table.Column{Name: first.Name, Unit: first.Unit, Kind: first.Kind, Values: values}
}
