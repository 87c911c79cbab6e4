package plot

import (
	"assay/runner/figure"
)

func init() {
	registerKind[metricKind]("metric", "A metric's mean and 95% interval along a matrix axis.")
}

type metricKind struct {
	MetricOptions
	SourceOption
	SeriesOption
	PanelsOption
	LogOption
}

func (*metricKind) traits() kindTraits {
	return kindTraits{overlayKey: hashMetricScale}
}

func (*metricKind) draw(s *selection) ([]figure.Figure, error) {
	axis := s.newMetricAxis(true)
	return s.drawAlong(axis, s.Translate("Points are means, with 95% intervals where they can be estimated."), func(cells []*cell) []figure.Series {
		return []figure.Series{s.styleSeries(cells[0], "", axis.newMeanSeries(cells, ""))}
	})
}
