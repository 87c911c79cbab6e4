package plot

import (
	"cmp"
	"math"
	"slices"

	"assay/internal/message"
	"assay/learn"
	"assay/learn/fold"
	"assay/runner/figure"
	"assay/table"
)

// WellLogs is the input of DrawWellTracks. All columns have one length, and rows may be
// in any order.
type WellLogs struct {
	Depth *table.Column
	// Well names each row's well. It is nil if all rows are from one.
	Well *table.Column
	// Curves holds columns of numbers. The first 12 are drawn.
	Curves []*table.Column
	// Predicted has the target's name and unit. It is a text column for classes, and a
	// column of numbers for a quantity. Actual is nil if the true values are not known.
	Predicted, Actual *table.Column
	// Classes lists the model's classes, so that a class has one colour in every file.
	Classes  []string
	Labels   []table.ClassLabel
	Language message.Language
}

// DrawWellTracks returns a figure of each well, named after it, as the plot kind tracks
// draws them by default.
func DrawWellTracks(logs WellLogs) ([]figure.Figure, error) {
	rows, unknown := sortByDepth(logs.Depth.Values, nil), slices.Repeat([]float64{math.NaN()}, logs.Depth.Len())
	index := depthIndex{logs.Depth.Take(rows), cmp.Or(logs.Well, table.Numbers("", unknown)).Take(rows)}
	wells := wellSet{Language: logs.Language, labels: logs.Labels, logRows: index, outcomeRows: index, target: logs.Predicted}
	for _, c := range logs.Curves[:min(len(logs.Curves), maxPanels)] {
		wells.curves = append(wells.curves, c.Take(rows))
	}
	predicted, actual := logs.Predicted.Take(rows), cmp.Or(logs.Actual, table.Numbers("", unknown)).Take(rows)
	if predicted.Kind == table.Text {
		var classes nameIndex
		for _, class := range logs.Classes {
			classes.add(trimClassCode(class))
		}
		classes = *classes.sorted()
		for _, c := range []*table.Column{predicted, actual} {
			for i, class := range listTexts(c) {
				if class != "" {
					c.Values[i] = float64(classes.add(trimClassCode(class)))
				}
			}
		}
		wells.classes = classes.names
	}
	wells.actual, wells.predictions = actual.Values, []wellPrediction{{values: predicted.Values}}
	target := &table.Column{Name: predicted.Name, Unit: predicted.Unit, Values: slices.Concat(predicted.Values, actual.Values)}
	scales, err := (&tracksKind{Overlay: true}).chooseScales(nil, wells.curves, target)
	if err != nil {
		return nil, err
	}
	wells.scales = scales
	figures, err := wells.drawFigures(logs.Language.Translatef("Logs by %s.", logs.Depth.Name))
	for i := range figures {
		figures[i].Title = figures[i].Name
	}
	return figures, err
}

// sortByDepth returns the rows that have a depth, within interval if that is not nil.
func sortByDepth(depths, interval []float64) []int {
	rows := slices.DeleteFunc(fold.Sequence(len(depths)), func(row int) bool {
		return !isFinite(depths[row]) || interval != nil && (depths[row] < interval[0] || depths[row] > interval[1])
	})
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(depths[a], depths[b]) })
	return rows
}

// depthIndex locates rows that are sorted by depth.
type depthIndex struct{ depth, well *table.Column }

// groupByWell returns the sorted names of the wells, and each one's rows within interval.
func (d depthIndex) groupByWell(interval []float64) (names []string, rows map[string][]int) {
	var all nameIndex
	rows = map[string][]int{}
	for _, row := range sortByDepth(d.depth.Values, interval) {
		name := d.well.String(row)
		all.add(name)
		rows[name] = append(rows[name], row)
	}
	return all.sorted().names, rows
}

// wellSet is all that the tracks of some wells show.
type wellSet struct {
	message.Language
	// interval is the top and base to draw, or nil.
	interval []float64
	logRows  depthIndex
	curves   []*table.Column
	// scales has one for each curve, and then the target's.
	scales []curveScale

	// outcomeRows locates actual and predictions, which hold quantities or indexes in classes.
	outcomeRows depthIndex
	// target gives the name and unit. It is nil if there is no target.
	target      *table.Column
	actual      []float64
	predictions []wellPrediction
	classes     []string
	labels      []table.ClassLabel
}

// wellPrediction is one model's output. The index after the last class means undecided.
type wellPrediction struct {
	label  string
	values []float64
	// isTraining marks the values that are for training rows. It may be nil.
	isTraining []bool
}

// maxWells bounds the time and memory of a plot whose groups are not wells.
const maxWells = 1000

func (w *wellSet) drawFigures(caption string) (figures []figure.Figure, err error) {
	names, logRows := w.logRows.groupByWell(w.interval)
	if len(names) > maxWells {
		return nil, table.Errorf("column %q has %d values, and tracks are drawn for at most %d wells", w.logRows.well.Name, len(names), maxWells)
	}
	_, outcomeRows := w.outcomeRows.groupByWell(w.interval)
	for _, name := range names {
		f := figure.Figure{Name: qualifyNumber(w.logRows.well.Name, name), Caption: caption, ShareX: true, Height: 440}
		f.Panels = slices.Concat(w.listCurveTracks(logRows[name]), w.listOutcomeTracks(outcomeRows[name]), w.listTrainingTracks(outcomeRows[name]))
		depth := newColumnAxis(w.logRows.depth)
		depth.Tight, depth.Limits = true, w.interval
		for i := range f.Panels {
			f.Panels[i].Transposed, f.Panels[i].Track, f.Panels[i].X = true, true, depth
		}
		f.Columns, f.Width = len(f.Panels), min(120+75*float64(len(f.Panels)), 510)
		figures = append(figures, f)
	}
	return figures, nil
}

var (
	// curveStyles omits the green of a flagged layer.
	curveStyles = []figure.Style{0, 1, 6, 3}
	// overlayStyles starts with red and blue, as is usual for density and neutron.
	overlayStyles = []figure.Style{1, 0, 2, 3, 6, 4}
)

func (w *wellSet) listCurveTracks(rows []int) (panels []figure.Panel) {
	depths, panelIndexes := learn.Take(w.logRows.depth.Values, rows), map[int]int{}
	for i, curve := range w.curves {
		series, axis := traceCurve(depths, learn.Take(curve.Values, rows)), w.scales[i].toAxis(curve)
		index, isOverlay := panelIndexes[w.scales[i].track]
		if !isOverlay {
			index = len(panels)
			panelIndexes[w.scales[i].track], panels = index, append(panels, figure.Panel{Y: axis})
		} else {
			series.Axis, panels[index].RelativeWidth = &axis, 1.5
		}
		series.Style, series.Dash = curveStyles[index%len(curveStyles)], figure.Solid
		panels[index].Series = append(panels[index].Series, series)
	}
	for _, panel := range panels {
		for i := 0; len(panel.Series) > 1 && i < len(panel.Series); i++ {
			panel.Series[i].Style = overlayStyles[i%len(overlayStyles)]
		}
	}
	return panels
}

// listOutcomeTracks returns the tracks of the target and of each prediction that the well has.
func (w *wellSet) listOutcomeTracks(rows []int) (panels []figure.Panel) {
	if w.target == nil {
		return nil
	}
	depths, actual := learn.Take(w.outcomeRows.depth.Values, rows), learn.Take(w.actual, rows)
	var predictions []wellPrediction
	for _, p := range w.predictions {
		if values := learn.Take(p.values, rows); slices.ContainsFunc(values, isFinite) {
			predictions = append(predictions, wellPrediction{label: cmp.Or(p.label, w.Translate("Predicted")), values: values})
		}
	}
	hasActual := slices.ContainsFunc(actual, isFinite)
	if w.classes != nil {
		if hasActual {
			predictions = slices.Insert(predictions, 0, wellPrediction{label: w.Translate("True"), values: actual})
		}
		for _, p := range predictions {
			panels = append(panels, newLayerTrack(p.label, w.listLayers(depths, p.values)))
		}
		return panels
	}
	// Each prediction has a track, as a thin line over a wide one, so that both are visible.
	track := figure.Panel{RelativeWidth: 1.5, Y: w.scales[len(w.curves)].toAxis(w.target)}
	if hasActual {
		series := traceCurve(depths, actual)
		series.Label, series.Style = w.Translate("True"), figure.Black
		if len(predictions) == 0 {
			track.Series = append(track.Series, series)
			return []figure.Panel{track}
		}
		series.LineWidth = 1.5
		track.Series = append(track.Series, series)
	}
	for i, p := range predictions {
		series, panel := traceCurve(depths, p.values), track
		series.Label, series.Style, series.Dash, series.LineWidth = p.label, predictionStyles[i%len(predictionStyles)], figure.Solid, 0.6
		panel.Series = append(slices.Clip(track.Series), series)
		panels = append(panels, panel)
	}
	return panels
}

func newLayerTrack(label string, layers []figure.Series) figure.Panel {
	return figure.Panel{RelativeWidth: 0.6, Y: figure.Axis{Label: label, Hidden: true, Limits: []float64{0, 1}}, Series: layers}
}

// listTrainingTracks returns a track for each distinct set of training rows that has predictions.
func (w *wellSet) listTrainingTracks(rows []int) (panels []figure.Panel) {
	var previous []bool
	for _, p := range w.predictions {
		isTraining := learn.Take(p.isTraining, rows)
		if !slices.Contains(isTraining, true) || slices.Equal(isTraining, previous) {
			continue
		}
		indexes := make([]float64, len(rows))
		for i := range indexes {
			if !isTraining[i] {
				indexes[i] = math.NaN()
			}
		}
		label := w.Translate("Training")
		if previous != nil {
			label = joinNonEmpty(", ", label, p.label)
		}
		series := []figure.Series{{Label: w.Translate("Training rows"), Style: figure.Grey}}
		panels, previous = append(panels, newLayerTrack(label, fillLayers(series, learn.Take(w.outcomeRows.depth.Values, rows), indexes))), isTraining
	}
	return panels
}

// predictionStyles contrast with black.
var predictionStyles = []figure.Style{4, 5, 3, 19, 14, 17, 11, 13, 9, 1, 2, 15}

// A step of more than gapSteps median steps is a gap: rows were dropped there.
const gapSteps = 3

// computeMedianStep returns the median distance between sorted depths that differ.
func computeMedianStep(depths []float64) float64 {
	var steps []float64
	for i := 1; i < len(depths); i++ {
		if step := depths[i] - depths[i-1]; step > 0 {
			steps = append(steps, step)
		}
	}
	if len(steps) == 0 {
		return 1
	}
	slices.Sort(steps)
	return steps[(len(steps)-1)/2]
}

// traceCurve returns a line that is broken at gaps, without missing values at its ends.
func traceCurve(depths, values []float64) (s figure.Series) {
	step, end := computeMedianStep(depths), len(values)
	for end > 0 && math.IsNaN(values[end-1]) {
		end--
	}
	for i, value := range values[:end] {
		if len(s.X) == 0 && math.IsNaN(value) {
			continue
		}
		if len(s.X) > 0 && depths[i]-depths[i-1] > gapSteps*step {
			s.X, s.Y = append(s.X, depths[i]), append(s.Y, math.NaN())
		}
		s.X, s.Y = append(s.X, depths[i]), append(s.Y, value)
	}
	return s
}

// listLayers returns the bars of each class that occurs.
func (w *wellSet) listLayers(depths, classes []float64) []figure.Series {
	series := make([]figure.Series, len(w.classes), len(w.classes)+1)
	for i, class := range w.classes {
		series[i] = newClassSeries(w.labels, w.target.Name, class, i)
	}
	if len(w.classes) == 2 && slices.Contains([]string{"0 1", "false true"}, trimClassCode(w.classes[0])+" "+trimClassCode(w.classes[1])) {
		series[0].Style, series[1].Style = figure.LightGrey, 2 // A flag: only its presence matters.
	}
	return fillLayers(append(series, figure.Series{Label: w.Translate("(undecided)"), Style: figure.Black}), depths, classes)
}

// fillLayers merges adjacent rows of one class into bars of the series at that index, and
// drops the empty series. A boundary lies halfway between two rows.
func fillLayers(series []figure.Series, depths, classes []float64) []figure.Series {
	step := computeMedianStep(depths)
	adjoinsPrevious := func(i int) bool { return i > 0 && i < len(depths) && depths[i]-depths[i-1] <= gapSteps*step }
	for i, class := range classes {
		if math.IsNaN(class) {
			continue
		}
		s, top, base := &series[int(class)], depths[i]-step/2, depths[i]+step/2
		if adjoinsPrevious(i + 1) {
			base = (depths[i] + depths[i+1]) / 2
		}
		if adjoinsPrevious(i) {
			top = (depths[i-1] + depths[i]) / 2
			if classes[i-1] == class {
				s.To[len(s.To)-1] = base
				continue
			}
		}
		s.Shape, s.X, s.To, s.Y = figure.Bars, append(s.X, top), append(s.To, base), append(s.Y, 1)
	}
	return slices.DeleteFunc(series, func(s figure.Series) bool { return len(s.X) == 0 })
}
