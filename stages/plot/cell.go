package plot

import (
	"cmp"
	"encoding/binary"
	"hash/fnv"
	"math"
	"slices"

	"assay/learn/metric"
	"assay/runner/stage"
	"assay/table"
)

// cell is a cell of the matrix, with what is to be drawn of it.
type cell struct {
	*stage.Cell
	// source is the earlier stage that is read, in each trial where it ran.
	source []stage.Reported
	// folds holds what the kind collected, in each fold of the first repeat.
	folds []*table.Table
	// report is all that the plot stage reported in the first trial.
	report *stage.Report
	// target has the name and the unit of the dataset's target, and labels its classes' styles.
	target *table.Column
	labels []table.ClassLabel
	// metric is the one that source reports.
	metric string
	// overlayKey is the kind's, and contentHash is equal for cells that would look the same.
	overlayKey, contentHash uint64
	// x, series and panel are its indexes in a selection.
	x, series, panel int
}

// secondsMetric is a stage's compute time.
const secondsMetric = "seconds"

// listMetrics returns the metrics that may be drawn, the preferred one first.
func (r *request) listMetrics() []string {
	if r.Metric != "" {
		return []string{r.Metric}
	}
	names := []string{"accuracy", "rmse"}
	for _, m := range metric.All() {
		names = append(names, m.Name)
	}
	return names
}

// selectCells returns the cells that match where and have something to draw, and counts
// those that match and have nothing.
func (r *request) selectCells(results *stage.Results) (cells []*cell, emptyCount int) {
	for i := range results.Cells {
		c := &cell{Cell: &results.Cells[i], target: &table.Column{Name: "target"}}
		if !r.matchesWhere(results.Axes, c.Values) {
			continue
		}
		r.readReports(c)
		if r.collector != nil && len(c.folds) == 0 || (r.collector == nil || r.Source != "") && len(c.source) == 0 {
			emptyCount++
			continue
		}
		if r.overlayKey != nil {
			c.overlayKey = r.overlayKey(c)
		}
		c.contentHash = r.hashContent(c)
		cells = append(cells, c)
	}
	return cells, emptyCount
}

func (r *request) hashContent(c *cell) uint64 {
	columns := []*table.Column{table.Strings("", c.listMarks())}
	for _, t := range c.folds {
		columns = append(columns, t.Columns...)
	}
	if c.report != nil {
		for _, t := range c.report.ListTables() {
			if t.Name != collectedTable && t.Name != targetTable {
				columns = append(columns, t.Table.Columns...)
			}
		}
	}
	if len(c.source) > 0 && !r.drawsMetric {
		columns = append(columns, c.getSourceTable(cmp.Or(r.table, collectedTable)).Columns...)
	}
	return hashColumns(columns...)
}

func (r *request) matchesWhere(axes, values []string) bool {
	for _, filter := range r.Where {
		if !slices.Contains(filter.Value, values[slices.Index(axes, filter.Key)]) {
			return false
		}
	}
	return true
}

// readReports finds the cell's own tables and its source, which is the nearest that matches.
func (r *request) readReports(c *cell) {
	sourceName := ""
	for _, trial := range c.Trials {
		upstream := trial.Stages
		if last := len(upstream) - 1; last >= 0 && trial.Repeat == 1 { // The plot runs in the first repeat only.
			own := upstream[last]
			if t := own.Table(targetTable); t != nil {
				c.target, c.labels = t.Columns[0], decodeLabels(own.Table(labelsTable))
			}
			if t := own.Table(collectedTable); t != nil {
				c.folds, c.report = append(c.folds, t), cmp.Or(c.report, own.Report)
			}
			upstream = upstream[:last]
		}
		for _, reported := range slices.Backward(upstream) {
			if sourceName == "" {
				if metricName, ok := r.matchSource(reported); ok {
					sourceName, c.metric = reported.Name, metricName
				}
			}
			if reported.Name == sourceName {
				c.source = append(c.source, reported)
				break
			}
		}
	}
}

// matchSource reports whether a stage has what is to be drawn. If that is a metric, it
// also returns the metric's name.
func (r *request) matchSource(reported stage.Reported) (metricName string, ok bool) {
	switch {
	case r.Source != "" && reported.Name != r.Source:
		return "", false
	case r.Metric == secondsMetric:
		def, known := stage.Lookup(reported.Use)
		return secondsMetric, r.Source != "" || known && def.Kind() == stage.KindLearner
	case r.drawsMetric:
		for _, name := range r.listMetrics() {
			if _, ok := reported.Metric(name); ok {
				return name, true
			}
		}
		return "", false
	case r.collector != nil:
		return "", r.Source != "" && reported.Table(collectedTable) != nil
	}
	t := reported.Table(r.table)
	return "", t != nil && (r.tableColumn == "" || t.Column(r.tableColumn) != nil)
}

// getSourceTable returns the source's table from the first trial that has it.
func (c *cell) getSourceTable(name string) *table.Table { return c.source[0].Table(name) }

// listSourceTables returns the source's table from every trial that has it.
func (c *cell) listSourceTables(name string) (tables []*table.Table) {
	for _, reported := range c.source {
		if t := reported.Table(name); t != nil {
			tables = append(tables, t)
		}
	}
	return tables
}

// listValues returns a score in each repeat, or another metric in each trial that reports it.
func (c *cell) listValues(metricName string) (values []float64) {
	if series := c.FindSeries(c.source[0].Name, metricName); series != nil {
		return series.Values
	}
	for _, reported := range c.source {
		if metricName == secondsMetric {
			values = append(values, reported.Seconds)
		} else if v, ok := reported.Metric(metricName); ok {
			values = append(values, v)
		}
	}
	return values
}

func hashColumns(columns ...*table.Column) uint64 {
	hash := fnv.New64a()
	var data []byte
	for _, c := range columns {
		data = data[:0]
		for _, s := range append([]string{c.Name, c.Unit}, c.Levels...) {
			data = append(append(data, s...), 0)
		}
		for _, v := range c.Values {
			data = binary.LittleEndian.AppendUint64(data, math.Float64bits(v))
		}
		hash.Write(data)
	}
	return hash.Sum64()
}

// hashNothing is the overlay key of a kind whose cells can always share a panel.
func hashNothing(*cell) uint64 { return 0 }

func hashTarget(c *cell) uint64 { return hashColumns(c.target, &table.Column{Name: c.metric}) }
