package plot

import (
	"slices"

	"assay/runner/figure"
	"assay/runner/stage"
)

func init() {
	registerKind[learningCurveKind]("learning-curve", "Training and test scores along a matrix axis, such as the number of labelled rows or a hyperparameter.")
}

type learningCurveKind struct {
	MetricOptions
	SourceOption
	SeriesOption
	PanelsOption
	LogOption
}

func (*learningCurveKind) traits() kindTraits {
	return kindTraits{overlayKey: hashMetricScale}
}

const trainPrefix = "train_"

// checkCells rejects a pipeline in which no evaluate stage scores the training rows.
func (*learningCurveKind) checkCells(cells []stage.PlannedCell) error {
	for _, c := range cells {
		for _, step := range c.Upstream {
			if train := stage.Parts().Encode(step.Options).Get("train"); train != nil && train.Text == "true" {
				return nil
			}
		}
	}
	return stage.Errorf("kind", "learning-curve needs training scores; set `train: true` in the evaluate stage before it")
}

func (*learningCurveKind) draw(s *selection) ([]figure.Figure, error) {
	if !slices.ContainsFunc(s.cells, func(c *cell) bool { return len(c.listValues(trainPrefix+c.metric)) > 0 }) {
		return nil, stage.Errorf("metric", "stage %s reports no %s", s.cells[0].source[0].Name, trainPrefix+s.cells[0].metric)
	}
	axis := s.newMetricAxis(true)
	return s.drawAlong(axis, s.Translate("Points are means, with 95% intervals where they can be estimated."), func(cells []*cell) []figure.Series {
		test := s.styleSeries(cells[0], s.Translate("test"), axis.newMeanSeries(cells, ""))
		train := s.styleSeries(cells[0], s.Translate("training"), axis.newMeanSeries(cells, trainPrefix))
		train.Dash = figure.Dashed
		if axis.isNumeric { // Or one's whiskers would hide the other's.
			train.Offset, test.Offset = -1, 1
		}
		if len(s.series) == 1 {
			train.Style = 1
		}
		return []figure.Series{train, test}
	})
}
