// Package plot is the plot stage: it turns what stages report into figures.
package plot

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"assay/runner/config"
	"assay/runner/figure"
	"assay/runner/stage"
	"assay/table"
)

func init() {
	stage.Register[Plot]("plot", "Draws a figure of its input, of a model's predictions, or of what an earlier stage reported. "+
		"The cells of the matrix become its series, panels or separate figures. Each kind has further options.")
}

// Plot is the plot stage.
type Plot struct {
	Kind    Kind                 `opt:"kind" required:"yes" doc:"What to draw."`
	Figures []string             `opt:"figures" doc:"The matrix axes whose values get a figure each."`
	Where   config.Map[[]string] `opt:"where" doc:"Draw only the cells with these values, such as {protocol: sound} or {method: [A, B]}."`

	Title       *string  `opt:"title" doc:"Text above the figure, or '' for none. If the stage draws several figures, each one's name follows."`
	PanelTitles []string `opt:"panel_titles" doc:"Replaces the panels' titles, row by row."`
	Caption     string   `opt:"caption" doc:"Replaces the caption in the report. Notes on what was left out still follow."`
	XLabel      string   `opt:"x_label" doc:"Replaces the label of the horizontal axis. For box, metric, learning-curve, importance and tracks, that of the matrix axis, the features or the depth, whichever way it runs."`
	YLabel      string   `opt:"y_label" doc:"Replaces the label of the other axis, for example to add a unit."`
	figure.Layout
}

// Traits implements stage.TraitsProvider.
func (*Plot) Traits() stage.Traits { return stage.Traits{Deterministic: true} }

// NeedsPrediction implements stage.Judge.
func (p *Plot) NeedsPrediction() bool { return p.Kind.traits().needsPrediction }

// UsesPipeline implements stage.PipelineReporter.
func (p *Plot) UsesPipeline() bool { return p.Kind.traits().predictsAllRows }

// Outline implements stage.Outliner.
func (p *Plot) Outline(d *table.Dataset) (*table.Dataset, error) {
	r := p.newRequest()
	// Without rows, the task of a derived target is known only if it was stated.
	if d.TaskStated || d.Task != "" && len(d.Sources[d.Target]) == 0 {
		if err := r.checkTask(d.Task); err != nil {
			return nil, err
		}
	}
	if r.collector != nil && !r.needsPrediction {
		if _, err := r.collector.collect(stage.NewEnv(context.Background(), 0, nil), stage.Data{Dataset: d}); err != nil {
			return nil, err
		}
	}
	return d, nil
}

// The names of the private tables.
const (
	collectedTable = "drawn"
	// targetTable has one column and no rows. It gives axes their names and units.
	targetTable = "target"
	labelsTable = "labels"
	// These are reported with the data, since the columns may differ from cell to cell.
	scalesTable, columnCountTable = "scales", "column-count"
)

// Report implements stage.Reporter.
func (p *Plot) Report(env *stage.Env, in stage.Data) error {
	r := p.newRequest()
	switch {
	case r.needsPrediction && in.Prediction == nil:
		return stage.Errorf("kind", "%s needs a model; put a learner before this stage", r.kindName)
	case r.needsPrediction && (in.Task == table.Classification) != (len(in.Prediction.Classes) > 0):
		return table.Errorf("the task changed to %s after the model was trained; put this stage directly after the learner", in.Task)
	}
	if err := r.checkTask(in.Task); err != nil {
		return err
	}
	if c := in.Column(in.Target); c != nil {
		env.Private(targetTable, table.New(&table.Column{Name: c.Name, Unit: c.Unit}))
		env.Private(labelsTable, encodeLabels(in.Labels))
	}
	if r.collector == nil {
		return nil
	}
	t, err := r.collector.collect(env, in)
	if err == nil {
		env.Private(collectedTable, t)
	}
	return err
}

// Illustrate implements stage.Illustrator.
func (p *Plot) Illustrate(results *stage.Results) ([]figure.Figure, error) {
	r, language := p.newRequest(), results.Language
	if err := r.checkAxes(results.Axes); err != nil {
		return nil, err
	}
	cells, emptyCount := r.selectCells(results)
	if len(cells) == 0 {
		return nil, nil
	}
	selections, notes := r.arrangeCells(results, cells)
	if emptyCount > 0 {
		notes = append(notes, language.Translatef("Left out, with nothing to draw: %s.", language.TranslateCount(emptyCount, "cell")))
	}
	var figures []figure.Figure
	for _, s := range selections {
		drawn, err := p.Kind.draw(s)
		if err != nil {
			return nil, err
		}
		for _, f := range drawn {
			figures = append(figures, s.applyOptions(f, len(selections) == 1 && len(drawn) == 1))
		}
	}
	if len(figures) > maxFigures && !r.figurePerGroup {
		notes = append(notes, language.Translatef("Left out, past the limit: %s.", language.TranslateCount(len(figures)-maxFigures, "figure")))
		figures = figures[:maxFigures]
	}
	for i, f := range figures {
		figures[i].Caption = language.JoinSentences(append([]string{f.Caption}, notes...)...)
	}
	return figures, nil
}

// applyOptions adds what every kind has: names, marks, notes and the user's own text.
func (s *selection) applyOptions(f figure.Figure, isOnlyFigure bool) figure.Figure {
	f.Title = joinNonEmpty(", ", s.name, s.fixedValues, f.Name)
	f.Name, f.Marks, f.Layout = joinNonEmpty(", ", s.name, f.Name), s.marks, s.Layout
	if s.Title != nil {
		f.Title = *s.Title
		if f.Title != "" && !isOnlyFigure {
			f.Title = joinNonEmpty(": ", f.Title, f.Name)
		}
	}
	f.Caption = s.JoinSentences(append([]string{cmp.Or(s.Caption, f.Caption)}, s.notes...)...)
	f.Columns = cmp.Or(f.Columns, s.columnCount)
	for i := range f.Panels {
		panel := &f.Panels[i]
		x, y := &panel.X, &panel.Y
		if s.labelsByDirection && panel.Transposed {
			x, y = y, x
		}
		x.Label, y.Label = cmp.Or(s.XLabel, x.Label), cmp.Or(s.YLabel, y.Label)
		x.Log, y.Log = x.Log || slices.Contains(s.Log, "x"), y.Log || slices.Contains(s.Log, "y")
		if s.panelPerColumn && i < len(s.PanelTitles) {
			panel.Title = s.PanelTitles[i]
		}
	}
	return f
}

func joinNonEmpty(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(s string) bool { return s == "" }), separator)
}

// appendUnit returns an axis label.
func appendUnit(name, unit string) string {
	if unit == "" {
		return name
	}
	return name + " (" + unit + ")"
}
