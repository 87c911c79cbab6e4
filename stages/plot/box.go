package plot

import (
	"assay/learn/stats"
	"assay/runner/figure"
)

func init() {
	registerKind[boxKind]("box", "A metric's median, quartiles and outliers over the trials.")
}

type boxKind struct {
	MetricOptions
	SourceOption
	SeriesOption
	PanelsOption
	LogOption
}

func (*boxKind) traits() kindTraits {
	return kindTraits{overlayKey: hashMetricScale}
}

// maxPlottedTrials is the most values that a box shows individually.
const maxPlottedTrials = 5

func (*boxKind) draw(s *selection) ([]figure.Figure, error) {
	axis := s.newMetricAxis(false)
	caption := s.Translate("Boxes give the median and quartiles. Whiskers reach the last value within 1.5 box lengths.")
	return s.drawAlong(axis, caption, func(cells []*cell) []figure.Series {
		_, width := computeDodge(0, len(axis.dodgedSeries))
		series := figure.Series{Shape: figure.Boxes, Width: 0.8 * width}
		for _, c := range cells {
			values := c.listValues(c.metric)
			box, ok := computeBox(values)
			box.X = axis.locateCell(c)
			if ok {
				series.Boxes = append(series.Boxes, box)
			}
			for _, v := range values {
				if len(values) <= maxPlottedTrials || !ok || v < box.Low || v > box.High {
					series.X, series.Y = append(series.X, box.X), append(series.Y, v)
				}
			}
		}
		return []figure.Series{s.styleSeries(cells[0], "", series)}
	})
}

// computeBox returns Tukey's box for the finite values, if there are any.
func computeBox(values []float64) (figure.Box, bool) {
	values = sortFinite(values)
	if len(values) == 0 {
		return figure.Box{}, false
	}
	b := figure.Box{Q1: stats.Quantile(values, 0.25), Median: stats.Quantile(values, 0.5), Q3: stats.Quantile(values, 0.75)}
	b.Low, b.High = b.Q1, b.Q3
	fence := 1.5 * (b.Q3 - b.Q1)
	for _, v := range values {
		if b.Q1-fence <= v && v <= b.Q3+fence {
			b.Low, b.High = min(b.Low, v), max(b.High, v)
		}
	}
	return b, true
}
