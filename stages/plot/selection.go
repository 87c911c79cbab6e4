package plot

import (
	"slices"

	"assay/internal/message"
	"assay/internal/suggest"
	"assay/runner/figure"
	"assay/runner/stage"
	"assay/table"
)

// selection is the cells of one figure.
type selection struct {
	*request
	message.Language
	// name distinguishes it from the stage's other figures, and fixedValues gives the
	// values that all of those share.
	name, fixedValues string
	cells             []*cell
	// axis is the matrix axis along x, and values holds its values as written.
	axis   string
	values []string
	// These label the indexes in cell, with the symbols of their marks.
	positions, series, panels []string
	columnCount               int
	// marks are printed on the figure, and notes follow its caption.
	marks, notes []string
}

func (s *selection) addNote(note string) {
	if !slices.Contains(s.notes, note) {
		s.notes = append(s.notes, note)
	}
}

func (s *selection) listPanelCells(panel int) []*cell {
	return slices.DeleteFunc(slices.Clone(s.cells), func(c *cell) bool { return c.panel != panel })
}

// buildFigure draws each of the selection's panels. They share the axis of values if
// their cells have one target.
func (s *selection) buildFigure(caption string, drawPanel func(cells []*cell) figure.Panel) figure.Figure {
	f := figure.Figure{Caption: caption}
	f.ShareY = !slices.ContainsFunc(s.cells, func(c *cell) bool { return hashTarget(c) != hashTarget(s.cells[0]) })
	for i, title := range s.panels {
		if cells := s.listPanelCells(i); len(cells) > 0 {
			panel := drawPanel(cells)
			panel.Title = title
			f.Panels = append(f.Panels, panel)
		}
	}
	return f
}

// styleSeries gives a series the cell's colour, and the cell's label followed by suffix.
func (s *selection) styleSeries(c *cell, suffix string, series figure.Series) figure.Series {
	series.Style, series.Label = figure.Style(c.series), joinNonEmpty(": ", s.series[c.series], suffix)
	if series.Label == suffix {
		series.Label = capitalize(suffix)
	}
	return series
}

// noteFirstTrial is for a figure that shows one trial.
func (s *selection) noteFirstTrial() {
	if slices.ContainsFunc(s.cells, func(c *cell) bool { return len(c.Trials) > 1 }) {
		s.addNote(s.Translate("Only the first trial is shown."))
	}
}

// reportColumnCount records how many columns a kind would draw if it had no limit.
func reportColumnCount(env *stage.Env, count int) {
	env.Private(columnCountTable, table.New(table.Ints("count", []int{count})))
}

func (s *selection) noteColumnLimit(report *stage.Report, drawnCount int) {
	if t := report.Table(columnCountTable); t != nil && float64(drawnCount) < t.Columns[0].Values[0] {
		s.addNote(s.Translatef("Only %d of %d columns are drawn; choose others with `columns`.", drawnCount, int(t.Columns[0].Values[0])))
	}
}

func (s *selection) noteTopFeatures(drawnCount, totalCount int) {
	if drawnCount < totalCount {
		s.addNote(s.Translatef("Only the top %d of %d features are drawn.", drawnCount, totalCount))
	}
}

// drawCurves draws the series that each cell's source table gives, on shared axes.
func (s *selection) drawCurves(caption string, x, y figure.Axis, listSeries func(c *cell, t *table.Table) []figure.Series) ([]figure.Figure, error) {
	s.noteFirstTrial()
	f := s.buildFigure(caption, func(cells []*cell) figure.Panel {
		panel := figure.Panel{X: x, Y: y}
		for _, c := range cells {
			panel.Series = append(panel.Series, listSeries(c, c.getSourceTable(s.table))...)
		}
		return panel
	})
	f.ShareX = true
	return []figure.Figure{f}, nil
}

// chooseColumn returns the requested column of numbers, or else the first of the defaults
// that every cell's source table has.
func (s *selection) chooseColumn(requested string, defaults ...string) (string, error) {
	var known []string
	for _, column := range s.cells[0].getSourceTable(s.table).Columns {
		isAbsent := func(c *cell) bool { return c.getSourceTable(s.table).Column(column.Name) == nil }
		if column.Kind == table.Number && !slices.ContainsFunc(s.cells, isAbsent) {
			known = append(known, column.Name)
		}
	}
	if requested != "" {
		defaults = []string{requested}
	}
	for _, name := range defaults {
		if slices.Contains(known, name) {
			return name, nil
		}
	}
	return "", stage.Errorf("y", "the table of %s has no column of numbers called %q%s", s.cells[0].source[0].Name, defaults[0], suggest.Hint(defaults[0], known))
}
