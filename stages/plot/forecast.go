package plot

import (
	"cmp"
	"math"
	"slices"

	"assay/internal/suggest"
	"assay/learn/fold"
	"assay/runner/figure"
	"assay/runner/stage"
	"assay/table"
)

func init() {
	registerKind[forecastKind]("forecast", "Observed and forecast values against the target date, with a panel for each group and a band from the backtest's errors.")
}

type forecastKind struct {
	Groups []string `opt:"groups" doc:"The groups to draw. By default, the first 12."`
	Level  float64  `opt:"level" default:"0.9" above:"0" below:"1" doc:"The fraction of the backtest's errors that the band holds."`
	SeriesOption
}

func (*forecastKind) traits() kindTraits {
	return kindTraits{needsPrediction: true, panelPerColumn: true, overlayKey: hashSamples}
}

// forecastGroupColumn follows the columns of a predictionCollector, whose sample is here the target date.
const forecastGroupColumn = predictedColumn + 1

func (*forecastKind) collect(env *stage.Env, in stage.Data) (*table.Table, error) {
	if in.Forecast == nil {
		return nil, stage.Errorf("kind", "forecast needs a forecast stage before the split")
	}
	t, err := predictionCollector{}.collect(env, in)
	if err != nil {
		return nil, err
	}
	rows, _ := in.Prediction.Align(in.Dataset)
	t.Columns[sampleColumn] = in.Column(in.Forecast.TargetDate).Take(rows)
	t.Columns[actualColumn].Name = in.Forecast.Observed
	group := table.Numbers("", make([]float64, len(rows)))
	if c := in.Column(in.Group); c != nil {
		group = c.Take(rows).AsText()
	}
	return table.New(append(t.Columns, group)...), nil
}

// forecastCurves is a cell's test rows over all folds. Classes are given by their indices.
type forecastCurves struct {
	dates, group      *table.Column
	actual, predicted []float64
	// margin is the half-width of the band, or NaN if there is none, as for classes.
	margin float64
}

func (k *forecastKind) poolCurves(c *cell, classes *nameIndex) forecastCurves {
	actual, predicted := c.poolColumn(actualColumn), c.poolColumn(predictedColumn)
	curves := forecastCurves{c.poolColumn(sampleColumn), c.poolColumn(forecastGroupColumn), actual.Values, predicted.Values, math.NaN()}
	if actual.Kind == table.Text {
		curves.actual, curves.predicted = encodeClasses(actual, classes), encodeClasses(predicted, classes)
		return curves
	}
	errors := make([]float64, actual.Len())
	for i, y := range actual.Values {
		errors[i] = math.Abs(y - predicted.Values[i])
	}
	slices.Sort(errors)
	if len(errors) > 0 {
		curves.margin = errors[int(math.Ceil(k.Level*float64(len(errors))))-1]
	}
	return curves
}

// listRows returns a group's rows in order of date, with -1 for each gap.
func (c forecastCurves) listRows(group string) (rows []int) {
	sorted := slices.DeleteFunc(fold.Sequence(c.dates.Len()), func(row int) bool { return c.group.Kind == table.Text && c.group.String(row) != group })
	slices.SortStableFunc(sorted, func(a, b int) int { return cmp.Compare(c.dates.Values[a], c.dates.Values[b]) })
	const maxBridgedSteps = 3.5
	step := table.InferStep(c.dates, [][]int{sorted}).MeanLength()
	for i, row := range sorted {
		if i > 0 && c.dates.Values[row]-c.dates.Values[sorted[i-1]] > maxBridgedSteps*step {
			rows = append(rows, -1)
		}
		rows = append(rows, row)
	}
	return rows
}

func (k *forecastKind) selectGroups(s *selection, group *table.Column) ([]string, error) {
	if group.Kind != table.Text {
		return []string{""}, nil
	}
	for _, name := range k.Groups {
		if !slices.Contains(group.Levels, name) {
			return nil, stage.Errorf("groups", "no test row has %q in column %q%s", name, group.Name, suggest.Hint(name, group.Levels))
		}
	}
	names := k.Groups
	if names == nil {
		names = group.Levels
	}
	if len(names) > maxPanels {
		s.addNote(s.Translatef("Only %d of %d groups are drawn; choose others with `groups`.", maxPanels, len(names)))
	}
	return names[:min(len(names), maxPanels)], nil
}

func (k *forecastKind) draw(s *selection) ([]figure.Figure, error) {
	classes, curves := listClasses(s.cells...), make([]forecastCurves, len(s.cells))
	for i, c := range s.cells {
		curves[i] = k.poolCurves(c, classes)
	}
	first, observed := curves[0], s.cells[0].folds[0].Columns[actualColumn].Name
	groups, err := k.selectGroups(s, first.group)
	if err != nil {
		return nil, err
	}
	f := figure.Figure{Caption: s.Translatef("Observed and forecast %s on %s.", observed, s.describeTestRows()), ShareX: true, Columns: 1, Height: 130}
	if len(groups) > 3 {
		f.Columns, f.Height = 2, 80
	}
	x, y := newColumnAxis(first.dates), figure.Axis{Label: appendUnit(observed, s.cells[0].target.Unit)}
	x.Label = s.Translate("Target date")
	if s.cells[0].folds[0].Columns[actualColumn].Kind == table.Text {
		y.Names = s.listPredictedNames(classes, s.cells)
	}
	for _, group := range groups {
		panel := figure.Panel{Title: group, X: x, Y: y}
		var lines []figure.Series
		for i, c := range s.cells {
			rows := curves[i].listRows(group)
			newLine := func(values []float64) figure.Series {
				return figure.Series{X: curves[i].dates.Take(rows).Values, Y: table.Numbers("", values).Take(rows).Values, Dash: figure.Solid, LineWidth: 0.9}
			}
			if i == 0 {
				actual := newLine(first.actual)
				actual.Label, actual.Style = s.Translate("Observed"), figure.Black
				lines = append(lines, actual)
			}
			forecast := s.styleSeries(c, "", newLine(curves[i].predicted))
			if forecast.Label == "" {
				forecast.Label, forecast.Style = s.Translate("Forecast"), 1
			}
			lines = append(lines, forecast)
			if i == 0 && !math.IsNaN(first.margin) { // Several bands would hide each other.
				panel.Series = append(panel.Series, k.newBand(s, forecast, first.margin))
			}
		}
		panel.Series = append(panel.Series, lines...)
		f.Panels = append(f.Panels, panel)
	}
	return []figure.Figure{f}, nil
}

func (k *forecastKind) newBand(s *selection, forecast figure.Series, margin float64) figure.Series {
	band := forecast
	band.Shape, band.Label = figure.Band, s.Translatef("%.3g%% of the errors", 100*k.Level)
	for _, y := range forecast.Y {
		band.Low, band.High = append(band.Low, y-margin), append(band.High, y+margin)
	}
	return band
}
