package plot

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"assay/internal/message"
	"assay/runner/figure"
	"assay/table"
)

func init() {
	registerKind[taylorKind]("taylor", "A Taylor diagram: each model's correlation, standard deviation and centred RMSE, relative to the actual values.")
}

type taylorKind struct {
	predictionCollector
	SeriesOption
	PanelsOption
}

func (*taylorKind) traits() kindTraits {
	return kindTraits{needsPrediction: true, task: table.Regression, overlayKey: hashNothing}
}

// locateModel returns a model's point in the diagram (Taylor 2001). Its radius is the ratio
// of the standard deviations, and the cosine of its angle is the correlation.
func (c *cell) locateModel() point {
	actual, predicted := c.poolColumn(actualColumn).Values, c.poolColumn(predictedColumn).Values
	if len(actual) < 2 || slices.Min(actual) == slices.Max(actual) {
		return point{math.NaN(), math.NaN()}
	}
	if slices.Min(predicted) == slices.Max(predicted) {
		return point{}
	}
	ratio := stat.PopStdDev(predicted, nil) / stat.PopStdDev(actual, nil)
	correlation := min(max(stat.Correlation(actual, predicted, nil), -1), 1)
	return point{ratio * correlation, ratio * math.Sqrt(1-correlation*correlation)}
}

func (*taylorKind) draw(s *selection) ([]figure.Figure, error) {
	points, frame := map[*cell]point{}, taylorFrame{Language: s.Language, maxAngle: math.Pi / 2}
	maxRatio := 1.0
	for _, c := range s.cells {
		p := c.locateModel()
		if !isFinite(p.x + p.y) {
			s.addNote(s.Translate("A model whose actual values do not vary is left out."))
			continue
		}
		points[c], maxRatio = p, max(maxRatio, math.Hypot(p.x, p.y))
		if p.x < 0 {
			frame.maxAngle = math.Pi
		}
	}
	frame.step = 0.25
	for maxRatio > 5.5*frame.step {
		frame.step *= 2
	}
	frame.radius = frame.step * math.Ceil(maxRatio/frame.step+0.25)
	caption := s.Translatef("Taylor diagram on %s. Standard deviations and centred RMSE are divided by the standard deviation of the actual values.", s.describeTestRows())
	f := s.buildFigure(caption, func(cells []*cell) figure.Panel {
		panel := frame.buildPanel()
		for _, c := range cells {
			if p, ok := points[c]; ok {
				series := s.styleSeries(c, "", figure.Series{Shape: figure.Points, X: []float64{p.x}, Y: []float64{p.y}})
				series.Label = cmp.Or(series.Label, s.Translate("Predicted"))
				panel.Series = append(panel.Series, series)
			}
		}
		return panel
	})
	f = fitDiagram(f)
	if frame.maxAngle == math.Pi {
		f.Columns, f.Width = 1, 450
	} else if len(f.Panels) == 1 {
		f.Width = 290
	}
	return []figure.Figure{f}, nil
}

// taylorFrame is a quarter circle, or a half circle if a correlation is negative.
type taylorFrame struct {
	message.Language
	radius, step, maxAngle float64
}

func fromPolar(radius, angle float64) point {
	return point{radius * math.Cos(angle), radius * math.Sin(angle)}
}

// traceArc returns the part of a circle around (centerX, 0) that lies within the frame.
func (t taylorFrame) traceArc(centerX, radius float64) (points []point) {
	// The law of cosines gives the angle at which the circle enters the frame.
	from, to := 0.0, t.maxAngle
	if centerX > 0 {
		from, to = math.Acos(min((t.radius*t.radius-centerX*centerX-radius*radius)/(2*centerX*radius), 1)), math.Pi
		if t.maxAngle < math.Pi {
			to = math.Acos(max(-centerX/radius, -1))
		}
	}
	const segmentCount = 48
	for i := 0; i <= segmentCount && from < to; i++ {
		points = append(points, fromPolar(radius, from+(to-from)*float64(i)/segmentCount).addScaled(point{centerX, 0}, 1))
	}
	return points
}

func (t taylorFrame) buildPanel() (panel figure.Panel) {
	addText := func(p point, degrees float64, text string, small bool) {
		panel.Texts = append(panel.Texts, figure.Text{X: p.x, Y: p.y, Degrees: degrees, Text: text, Small: small})
	}
	addLine := func(style figure.Series, points ...point) {
		appendPolyline(&style, points...)
		panel.Series = append(panel.Series, style)
	}
	grid, isHalfCircle := figure.Series{Style: figure.LightGrey, LineWidth: 0.5}, t.maxAngle == math.Pi
	unit, left := t.radius/20, 0.0 // Text is offset by multiples of unit.
	correlations := []float64{0, 0.2, 0.4, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99}
	if isHalfCircle {
		left, correlations = -t.radius, append(correlations, -0.2, -0.4, -0.6, -0.8, -0.9, -0.99)
	}
	for _, correlation := range correlations {
		angle := math.Acos(correlation)
		addLine(grid, point{}, fromPolar(t.radius, angle))
		addText(fromPolar(t.radius+0.8*unit, angle), angle*180/math.Pi-90, formatFloat(correlation, 'g', -1), true)
	}
	for i := 0; float64(i)*t.step <= t.radius; i++ {
		radius := float64(i) * t.step
		label := formatFloat(radius, 'g', -1)
		addText(point{radius, -0.9 * unit}, 0, label, true)
		if i == 0 {
			continue
		}
		addLine(grid, t.traceArc(0, radius)...)
		if isHalfCircle {
			addText(point{-radius, -0.9 * unit}, 0, label, true)
		} else {
			addText(point{-1.2 * unit, radius}, 0, label, true)
		}
	}
	for i := 1; i <= 5; i++ {
		radius := float64(i) * t.step
		addLine(figure.Series{Label: t.Translate("Centred RMSE"), Style: figure.Grey, Dash: figure.Dotted}, t.traceArc(1, radius)...)
		const labelAngle = 2.2
		if p := fromPolar(radius+0.5*unit, labelAngle).addScaled(point{1, 0}, 1); p.x > left+unit && math.Hypot(p.x, p.y) < t.radius-unit {
			addText(p, labelAngle*180/math.Pi-90, formatFloat(radius, 'g', -1), true)
		}
	}
	addLine(figure.Series{Style: figure.Black, Dash: figure.Dashed, LineWidth: 0.6}, t.traceArc(0, 1)...)
	addLine(figure.Series{Style: figure.Black}, append(t.traceArc(0, t.radius), point{}, point{t.radius, 0})...)
	panel.Series = append(panel.Series, figure.Series{Label: t.Translate("Actual"), Shape: figure.Points, Style: figure.Black, X: []float64{1}, Y: []float64{0}})
	addText(point{(left + t.radius) / 2, -2.4 * unit}, 0, t.Translate("Normalised standard deviation"), false)
	addText(fromPolar(t.radius+2.2*unit, t.maxAngle/2), t.maxAngle*90/math.Pi-90, t.Translate("Correlation coefficient"), false)
	top := t.radius + 1.6*unit
	if isHalfCircle {
		top += 1.4 * unit
	}
	panel.X = figure.Axis{Hidden: true, Tight: true, Include: []float64{left - 2.4*unit, t.radius + 2.4*unit}}
	panel.Y = figure.Axis{Hidden: true, Tight: true, Include: []float64{-3.2 * unit, top}}
	return panel
}
