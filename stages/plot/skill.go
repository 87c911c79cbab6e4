package plot

import (
	"slices"

	"assay/internal/message"
	"assay/learn/metric"
	"assay/runner/figure"
	"assay/runner/plan"
	"assay/runner/stage"
)

func init() {
	registerKind[skillKind]("skill", "A forecast's skill against persistence and against climatology, by horizon.")
}

type skillKind struct {
	MetricOptions
	SourceOption
	SeriesOption
	PanelsOption
}

func (*skillKind) traits() kindTraits { return kindTraits{overlayKey: hashMetricScale} }

// skillLabels has one for each of stage.Skills.
var skillLabels = []string{message.Mark("against persistence"), message.Mark("against climatology")}

func (*skillKind) draw(s *selection) ([]figure.Figure, error) {
	if !slices.ContainsFunc(s.cells, func(c *cell) bool { return len(c.listValues(stage.Skills[0].Prefix+c.metric)) > 0 }) {
		return nil, stage.Errorf("metric", "stage %s reports no %s; skill needs a forecast stage, and a metric with a best score", s.cells[0].source[0].Name, stage.Skills[0].Prefix+s.cells[0].metric)
	}
	axis := s.newMetricAxis(true)
	if axis.Label == plan.HorizonAxis {
		axis.Label = s.Translate("Horizon (steps)")
	}
	explanation := s.Translate("Skill is 1 for a perfect forecast, and 0 for one that only equals the reference. Whiskers are 95% intervals where they can be estimated.")
	f := s.buildFigure(explanation, func(cells []*cell) figure.Panel {
		label := s.Translatef("Skill (%s)", s.Translate(metric.ByName(cells[0].metric).Label))
		panel := figure.Panel{X: axis.Axis, Y: figure.Axis{Label: label}}
		panel.Series = []figure.Series{{Shape: figure.ReferenceLine, Style: figure.Grey, Dash: figure.Dashed, Y: []float64{0}}}
		groups := axis.groupBySeries(cells)
		for g, group := range groups {
			for i, skill := range stage.Skills {
				series := figure.Series{Shape: figure.LinePoints, Dash: []figure.Dash{figure.Solid, figure.Dashed}[i]}
				for _, c := range group {
					summary := c.summarize(skill.Prefix + c.metric)
					series.X, series.Y = append(series.X, axis.locateCell(c)), append(series.Y, summary.Mean)
					series.Low, series.High = append(series.Low, summary.Low), append(series.High, summary.High)
				}
				offset, _ := computeDodge(2*g+i, 2*len(groups))
				series = s.styleSeries(group[0], s.Translate(skillLabels[i]), series)
				series.Offset = offset * min(8*float64(len(groups)), 24)
				if len(s.series) == 1 {
					series.Style = figure.Style(i)
				}
				panel.Series = append(panel.Series, series)
			}
		}
		return panel
	})
	f.ShareX, f.ShareY = true, true
	return []figure.Figure{f}, nil
}
