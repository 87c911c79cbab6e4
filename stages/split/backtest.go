package split

import (
	"fmt"
	"math"
	"slices"

	"assay/learn"
	"assay/learn/fold"
	"assay/runner/stage"
	"assay/stages/internal/dataset"
	"assay/table"
)

// This file holds what a split by time does for a backtest.

// checkForecast sets the leak mark unless a forecast is trained on its past alone.
func checkForecast(d *table.Dataset) (*table.Dataset, error) {
	if slices.Contains(d.Sources[d.Target], d.Target) {
		return nil, stage.Errorf("", "the target %q was rewritten after the forecast stage, so persistence no longer compares with it; transform %q before that stage",
			d.Target, d.Forecast.Observed)
	}
	if d.Partition.By != "time" {
		d = d.WithLeaks("a split by " + d.Partition.By + " trains on dates after those on which its test forecasts are issued")
	}
	return d, nil
}

// divideTestPeriod keeps the range k of the test rows. Earlier ones become training rows.
func (p *partitioner) divideTestPeriod(k int) error {
	period := dataset.RowsWhere(p.rows.N, p.isTestRow)
	ranges := fold.Split(fold.Rows{N: len(period), Order: learn.Take(p.rows.Order, period)}, "time", 0, p.K, nil)
	if len(ranges) < p.K {
		return stage.Errorf("folds", "the test period has values of %q for only %d of the %d folds; ask for fewer, or a longer period", p.key.Name, len(ranges), p.K)
	}
	p.assignRole(table.Labelled, learn.Take(period, slices.Concat(ranges[:k]...)))
	p.assignRole(table.Excluded, learn.Take(period, slices.Concat(ranges[k+1:]...)))
	return nil
}

// limitTrainingPeriod excludes the training rows whose targets fall in the test period, and
// then those before a sliding period.
func (p *partitioner) limitTrainingPeriod(env *stage.Env) error {
	d := p.dataset
	if d.Partition.By != "time" || d.Forecast == nil && p.Sliding == 0 {
		return nil
	}
	end := math.Inf(-1)
	for i, isEmbargoed := range d.InnerPartition().Embargo.FindRows(p.rows, p.isTestRow) {
		switch {
		case p.roles[i] != table.Labelled:
		case isEmbargoed:
			p.roles[i] = table.Excluded
			env.Notef("Training rows whose targets fall in the test period are left out.")
		default:
			end = max(end, p.rows.Order[i])
		}
	}
	if math.IsInf(end, -1) {
		return table.Errorf("at a horizon of %d, the target of every training row falls in the test period: %s; use a shorter horizon, fewer folds or a later test period",
			d.Forecast.Horizon, p.describeKeyRange())
	}
	if p.Sliding > 0 {
		p.slidingStart = end - d.Partition.Sliding
		p.assignRole(table.Excluded, dataset.RowsWhere(p.rows.N, func(i int) bool { return p.rows.Order[i] <= p.slidingStart }))
	}
	return nil
}

// excludeOutsideTrainingPeriod returns a forecast's dataset. Every row stays in it, for the
// windows of later stages.
func (p *partitioner) excludeOutsideTrainingPeriod(unlabelledRows []int) *table.Dataset {
	d, start := p.dataset, p.findTestStart()
	for _, r := range unlabelledRows {
		if !(p.key.Values[r] < start) {
			d.Rows[r].Role = table.Excluded
		}
	}
	if p.Sliding > 0 {
		return d.ExcludeBefore(p.slidingStart)
	}
	return d
}

// findTestStart returns the least order of the test rows.
func (p *partitioner) findTestStart() float64 {
	start := math.Inf(1)
	for i, order := range p.rows.Order {
		if order < start && p.isTestRow(i) {
			start = order
		}
	}
	return start
}

// findReferenceLeaks names the columns that were calibrated on a period that has test rows.
func (p *partitioner) findReferenceLeaks() (reasons []string) {
	for _, reference := range p.dataset.References {
		if p.findTestStart() <= reference.Until {
			reasons = append(reasons, fmt.Sprintf("%s is calibrated on dates up to %s, which include test rows", reference.Column, table.FormatTime(reference.Until)))
		}
	}
	return reasons
}
