package plot

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"assay/learn/fold"
	"assay/runner/config"
	"assay/runner/figure"
	"assay/runner/stage"
	"assay/table"
)

func init() {
	registerKind[tracksKind]("tracks", "Well logs by depth, beside the true and any predicted target. Each group is a well, and gets a figure.")
}

type tracksKind struct {
	X       string                `opt:"x" doc:"The depth column. The default is the order column."`
	Depth   []float64             `opt:"depth" doc:"The top and the base of the interval to draw, such as [1500, 1800]."`
	Columns [][]string            `opt:"columns" doc:"The curves to draw, at most 12. A nested list shares a track. The default is the first features."`
	Log     []string              `opt:"log" doc:"The curves to draw on a log scale. The default is those in ohms."`
	Reverse []string              `opt:"reverse" doc:"The curves whose scale falls from left to right."`
	Limits  config.Map[[]float64] `opt:"limits" doc:"The values at a track's left and right edges, by column, such as {GR: [0, 150]}. The default covers the 1st to 99th percentile of all wells."`
	Overlay bool                  `opt:"overlay" default:"true" doc:"Draw density and neutron porosity in one track, on the conventional limestone-compatible scales."`
	Predict string                `opt:"predict" default:"test" oneof:"test all" doc:"The rows whose predictions are drawn. all adds the training rows, and a track that marks them."`
	SourceOption
	SeriesOption
}

func (k *tracksKind) traits() kindTraits {
	predictsAllRows := k.Predict == "all"
	return kindTraits{needsPrediction: predictsAllRows, predictsAllRows: predictsAllRows, overlayKey: hashLogs, panelPerColumn: true, figurePerGroup: true}
}

func (k *tracksKind) checkPlot(p *Plot) error {
	errs := []error{checkColumnCount(len(slices.Concat(k.Columns...)), maxPanels)}
	if p.YLabel != "" {
		errs = append(errs, stage.Errorf("y_label", "%q cannot be used, since each track is headed by its column's name and unit", p.YLabel))
	}
	if p.PanelTitles != nil {
		errs = append(errs, stage.Errorf("panel_titles", "%q cannot be used, since each track is headed by its column's name and unit", p.PanelTitles))
	}
	if k.Source != "" && len(k.Columns)+len(k.Log)+len(k.Reverse)+len(k.Limits) > 0 {
		errs = append(errs, stage.Errorf("source", "the curves come from %q, so give columns, log, reverse and limits there", k.Source))
	}
	if k.Depth != nil && (len(k.Depth) != 2 || k.Depth[0] >= k.Depth[1]) {
		errs = append(errs, stage.Errorf("depth", "expected [top, base] with top < base, got %v", k.Depth))
	}
	for _, limits := range k.Limits {
		if len(limits.Value) != 2 || limits.Value[0] == limits.Value[1] {
			errs = append(errs, stage.Errorf("limits."+limits.Key, "expected two different values, [left, right], got %v", limits.Value))
		}
	}
	return errors.Join(errs...)
}

// The collected table starts as a predictionCollector's does, with the depth as the sample.
const (
	isTestedColumn = predictedColumn + 1 + iota
	wellColumn
	firstCurveColumn
)

// intervalTable holds the option depth, for a later plot that has this one as its source.
const intervalTable = "interval"

// collect takes every real row in the interval, in order of depth.
func (k *tracksKind) collect(env *stage.Env, in stage.Data) (*table.Table, error) {
	if k.X == "" && in.Order == "" {
		return nil, stage.Errorf("", "tracks need a depth; name its column with `x:` here, or with `order:` in a load or columns stage")
	}
	depth, err := findNumericColumn(in.Dataset, "x", cmp.Or(k.X, in.Order))
	if err != nil {
		return nil, err
	}
	rows := slices.DeleteFunc(sortByDepth(depth.Values, k.Depth), func(row int) bool { return in.Rows[row].Synthetic() })
	if len(rows) == 0 && len(in.Rows) > 0 && k.Depth != nil {
		return nil, stage.Errorf("depth", "no row has a %s from %v to %v", depth.Name, k.Depth[0], k.Depth[1])
	}
	t := table.New(table.RowIDs(in.Rows), depth)
	outcomes, err := listOutcomeColumns(env.Context(), in)
	if err != nil {
		return nil, err
	}
	t.Columns = append(t.Columns, outcomes...)
	if k.Source == "" {
		curves, err := findNumericColumns(in.Dataset, slices.Concat(k.Columns...))
		if err != nil {
			return nil, err
		}
		if k.Columns == nil {
			curves = slices.DeleteFunc(curves, func(c *table.Column) bool { return c == depth })
		}
		reportColumnCount(env, len(curves))
		t.Columns = append(t.Columns, curves[:min(len(curves), maxPanels)]...)
	}
	t = t.Take(rows)
	// The target's scale comes last.
	scales, err := k.chooseScales(in.Dataset, t.Columns[firstCurveColumn:], t.Columns[actualColumn])
	env.Private(scalesTable, encodeScales(scales))
	env.Private(intervalTable, table.New(table.Numbers("depth", k.Depth)))
	return t, err
}

// listOutcomeColumns returns the columns from actualColumn to wellColumn. One that the
// input lacks has no name and no values. With a pipeline, it predicts the training rows too.
func listOutcomeColumns(ctx context.Context, in stage.Data) ([]*table.Column, error) {
	newEmpty := func() *table.Column { return table.Numbers("", slices.Repeat([]float64{math.NaN()}, len(in.Rows))) }
	actual, predicted, isTested := newEmpty(), newEmpty(), newEmpty()
	var known []string
	if in.Pipeline != nil {
		if err := predictTrainingRows(ctx, in, predicted.Values); err != nil {
			return nil, err
		}
	}
	if in.Prediction != nil {
		rows, prediction := in.Prediction.Align(in.Dataset)
		for i, row := range rows {
			predicted.Values[row], isTested.Values[row] = prediction.Y[i], 1
		}
		known = prediction.Classes
		predicted = newOutcomeColumn("predicted", predicted.Values, known)
	}
	if c := in.Column(in.Target); c != nil && in.Task == table.Classification {
		y, classes := in.Classes(fold.Sequence(len(in.Rows)), known)
		actual = newOutcomeColumn(c.Name, y, classes)
	} else if c != nil && c.Kind == table.Number {
		actual = c
	}
	return []*table.Column{actual, predicted, isTested, cmp.Or(in.Column(in.Group), newEmpty())}, nil
}

// predictTrainingRows writes the prediction for each real row of in that is not a test row.
func predictTrainingRows(ctx context.Context, in stage.Data, predicted []float64) error {
	indexByID := map[int32]int{}
	for i, row := range in.PipelineInput.Rows {
		indexByID[row.ID] = i
	}
	var rows, inputRows []int
	for i, row := range in.Rows {
		if index, found := indexByID[row.ID]; found && row.Role != table.Test && !row.Synthetic() {
			rows, inputRows = append(rows, i), append(inputRows, index)
		}
	}
	p, err := in.Pipeline.PredictTable(ctx, &in.PipelineInput.Take(inputRows).Table)
	for i, y := range p.Y {
		predicted[rows[i]] = y
	}
	return err
}

// getLogsReport returns the report that holds the curves.
func (c *cell) getLogsReport() *stage.Report {
	if len(c.source) > 0 {
		return c.source[0].Report
	}
	return c.report
}

// hashLogs is equal for cells that differ only in their predictions.
func hashLogs(c *cell) uint64 {
	own, logs := c.folds[0].Columns, c.getLogsReport().Table(collectedTable).Columns
	return hashColumns(slices.Concat(own[sampleColumn:predictedColumn], logs[wellColumn:])...)
}

func (k *tracksKind) draw(s *selection) ([]figure.Figure, error) {
	first, classes := s.cells[0], listClasses(s.cells...)
	report, own := first.getLogsReport(), first.folds[0].Columns
	logs, scales := report.Table(collectedTable).Columns, decodeScales(report.Table(scalesTable))
	wells := wellSet{
		Language: s.Language, labels: first.labels, classes: classes.names,
		logRows: depthIndex{logs[sampleColumn], logs[wellColumn]}, curves: logs[firstCurveColumn:], scales: scales,
		outcomeRows: depthIndex{own[sampleColumn], own[wellColumn]}, interval: k.Depth,
	}
	if inherited := getNumbers(report.Table(intervalTable), "depth"); k.Depth == nil && len(inherited) == 2 {
		wells.interval = inherited
	}
	s.noteColumnLimit(report, len(wells.curves))
	caption := s.Translatef("Logs by %s.", logs[sampleColumn].Name)
	if actual := own[actualColumn]; actual.Name != "" {
		caption = s.Translatef("Logs by %s, beside the true %s.", logs[sampleColumn].Name, actual.Name)
		wells.target, wells.actual = actual, actual.Values
		if actual.Kind == table.Text {
			wells.actual = encodeClasses(actual, classes)
			for i := range wells.actual {
				if actual.Missing(i) {
					wells.actual[i] = math.NaN()
				}
			}
		}
		if source := logs[actualColumn]; source.Name != actual.Name || source.Unit != actual.Unit || source.Kind != actual.Kind {
			// The source's scale is for another target.
			ownScales := decodeScales(first.report.Table(scalesTable))
			wells.scales[len(wells.curves)] = ownScales[len(ownScales)-1]
		}
		for _, c := range s.cells {
			if c.folds[0].Columns[predictedColumn].Name != "" {
				values, isTraining := c.mergePredictions(classes)
				wells.predictions = append(wells.predictions, wellPrediction{s.series[c.series], values, isTraining})
			}
		}
	}
	if len(wells.predictions) > 0 {
		caption = s.JoinSentences(caption, s.Translatef("Predictions are for %s.", s.describeTestRows()))
	}
	if slices.ContainsFunc(wells.predictions, func(p wellPrediction) bool { return slices.Contains(p.isTraining, true) }) {
		caption = s.JoinSentences(caption, s.Translate("They are also drawn for the training rows, which the last track marks."))
	}
	return wells.drawFigures(caption)
}

// mergePredictions returns a value, a class index or NaN for each row of the first fold's
// table, from whichever fold tested that row. isTraining marks the rows that no fold tested,
// and that have the first fold's prediction.
func (c *cell) mergePredictions(classes *nameIndex) (values []float64, isTraining []bool) {
	byRow := map[float64]float64{}
	for _, t := range c.folds {
		y := t.Columns[predictedColumn].Values
		if t.Columns[predictedColumn].Kind == table.Text {
			y = encodeClasses(t.Columns[predictedColumn], classes)
		}
		if values == nil {
			values = slices.Clone(y)
		}
		for i, id := range t.Columns[rowColumn].Values {
			if !t.Columns[isTestedColumn].Missing(i) {
				byRow[id] = y[i]
			}
		}
	}
	first := c.folds[0].Columns
	isTraining = make([]bool, len(values))
	for i, id := range first[rowColumn].Values {
		switch y, isTested := byRow[id]; {
		case isTested:
			values[i] = y
		case first[predictedColumn].Missing(i):
			values[i] = math.NaN()
		default:
			isTraining[i] = true
		}
	}
	return values, isTraining
}
