package plot

import (
	"maps"
	"slices"

	"assay/learn/stats"
	"assay/runner/figure"
	"assay/runner/stage"
)

func init() {
	registerKind[labelCurveKind]("label-curve", "The score against the labels spent, beside random labelling, from evaluate after active-learning.")
}

type labelCurveKind struct {
	Y string `opt:"y" doc:"The metric to draw, among those of evaluate. The default is accuracy or rmse."`
	SourceOption
	SeriesOption
	PanelsOption
	LogOption
}

func (*labelCurveKind) traits() kindTraits {
	return kindTraits{table: "label-curve", producers: []string{"evaluate"}, overlayKey: hashTarget}
}

// checkCells rejects a pipeline in which no stage spends labels.
func (*labelCurveKind) checkCells(cells []stage.PlannedCell) error {
	for _, c := range cells {
		for _, step := range c.Upstream {
			if _, ok := step.Options.(stage.ActiveLearner); ok {
				return nil
			}
		}
	}
	return stage.Errorf("kind", "label-curve needs active-learning and then evaluate before it")
}

func (k *labelCurveKind) draw(s *selection) ([]figure.Figure, error) {
	metricName, err := s.chooseColumn(k.Y, s.listMetrics()...)
	if err != nil {
		return nil, err
	}
	caption := s.Translate("The test score against the number of labels, chosen by the model or drawn at random. Points are means over the trials, and whiskers span the middle half of them.")
	f := s.buildFigure(caption, func(cells []*cell) figure.Panel {
		label := s.formatMetricLabel(&cell{metric: metricName, target: cells[0].target})
		panel := figure.Panel{X: figure.Axis{Label: s.Translate("Labels spent"), Integer: true}, Y: figure.Axis{Label: label}}
		for _, c := range cells {
			chosen := s.styleSeries(c, s.Translate("chosen labels"), summarizeLabelCurve(c, s.table, "chosen", metricName))
			random := s.styleSeries(c, s.Translate("random labels"), summarizeLabelCurve(c, s.table, "random", metricName))
			random.Dash, chosen.Offset, random.Offset = figure.Dashed, -1, 1
			if len(s.series) == 1 {
				random.Style = 1
			}
			panel.Series = append(panel.Series, chosen, random)
		}
		return panel
	})
	f.ShareX = true
	return []figure.Figure{f}, nil
}

// summarizeLabelCurve returns the mean and the quartiles of the trials' scores at each label count.
func summarizeLabelCurve(c *cell, tableName, labelling, metricName string) figure.Series {
	scoresByCount := map[float64][]float64{}
	for _, t := range c.listSourceTables(tableName) {
		counts, scores := getNumbers(t, "labels"), getNumbers(t, metricName)
		for i, text := range listTexts(t.Column("labelling")) {
			if text == labelling && isFinite(scores[i]) {
				scoresByCount[counts[i]] = append(scoresByCount[counts[i]], scores[i])
			}
		}
	}
	series := figure.Series{Shape: figure.LinePoints, Dash: figure.Solid, X: slices.Sorted(maps.Keys(scoresByCount))}
	for _, count := range series.X {
		scores := slices.Sorted(slices.Values(scoresByCount[count]))
		series.Y = append(series.Y, stats.Summarize(scores, 0).Mean)
		if len(c.source) > 1 {
			series.Low, series.High = append(series.Low, stats.Quantile(scores, 0.25)), append(series.High, stats.Quantile(scores, 0.75))
		}
	}
	return series
}
