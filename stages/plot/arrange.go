package plot

import (
	"slices"
	"strings"

	"assay/internal/message"
	"assay/runner/stage"
)

// The limits for one plot stage in one experiment.
const (
	maxFigures   = 12
	maxPanels    = 12
	maxSeries    = 12
	maxPositions = 64
)

// axisRole is an option, and the matrix axes that it names.
type axisRole struct {
	option string
	axes   []string
}

func (r *request) listRoles() []axisRole {
	var x []string
	if r.X != "" {
		x = []string{r.X}
	}
	return []axisRole{{"x", x}, {"series", r.Series}, {"panels", r.Panels}, {"figures", r.Figures}}
}

// layout says what each matrix axis becomes, by its index among the axes.
type layout struct {
	message.Language
	axes                       []string
	x, series, panels, figures []int
}

// arrangeCells assigns the cells to figures. The notes are for every caption.
func (r *request) arrangeCells(results *stage.Results, cells []*cell) (selections []*selection, notes []string) {
	l := layout{Language: results.Language, axes: results.Axes}
	var assigned, free, fixed []int
	for i, role := range []*[]int{&l.x, &l.series, &l.panels, &l.figures} {
		for _, axis := range r.listRoles()[i].axes {
			*role = append(*role, slices.Index(l.axes, axis))
		}
		assigned = append(assigned, *role...)
	}
	for axis, name := range l.axes {
		switch first := cells[0].Values[axis]; {
		case slices.Contains(assigned, axis):
		case len(groupCells(cells, []int{axis})) == 1:
			// If no cell has another value, the stage may be called again for those that do,
			// under other options. The value must then distinguish the files.
			if slices.ContainsFunc(results.Cells, func(c stage.Cell) bool { return c.Values[axis] != first }) {
				fixed = append(fixed, axis)
			} else {
				l.figures = append(l.figures, axis)
			}
		case !r.drawsMetric && l.isRedundant(cells, axis):
			var kept []*cell
			for _, group := range groupCells(cells, l.listOtherAxes(axis)) {
				kept = append(kept, group[0])
			}
			cells, notes = kept, append(notes, l.Translatef("It is the same for each %s drawn.", name))
		default:
			free = append(free, axis)
		}
	}
	notes = append(notes, l.assignFreeAxes(r, cells, free)...)

	// A series has one colour in all of the stage's figures.
	var series nameIndex
	for _, c := range cells {
		c.series = series.add(l.formatLabel(c, l.series))
	}
	figures := groupCells(cells, l.figures)
	if len(figures) > maxFigures {
		notes = append(notes, l.Translatef("Only the first %d of %d figures are drawn; choose cells with `where`.", maxFigures, len(figures)))
	}
	for _, cells := range figures[:min(len(figures), maxFigures)] {
		s := &selection{request: r, Language: l.Language, name: l.formatLabel(cells[0], l.figures), fixedValues: l.formatLabel(cells[0], fixed)}
		s.series = slices.Clone(series.names[:min(len(series.names), maxSeries)])
		l.fillSelection(s, cells)
		if len(s.cells) > 0 {
			selections = append(selections, s)
		} else {
			notes = append(notes, l.Translatef("Left out, past the limit on series: %s.", s.name))
		}
	}
	return selections, notes
}

// assignFreeAxes gives the free axes their roles: one for x, one for series, then panels
// for as long as they fit, and then figures.
func (l *layout) assignFreeAxes(r *request, cells []*cell, free []int) (notes []string) {
	// takeAxis removes from free the first axis that satisfies the earliest possible predicate.
	takeAxis := func(predicates ...func(axis int) bool) []int {
		for _, predicate := range predicates {
			if i := slices.IndexFunc(free, predicate); i >= 0 {
				axis := free[i]
				free = slices.Delete(free, i, i+1)
				return []int{axis}
			}
		}
		return nil
	}
	canOverlay := func(axis int) bool {
		return r.overlayKey != nil && l.isConstantAlong(cells, axis, func(c *cell) uint64 { return c.overlayKey })
	}
	// Cells with different targets are best separated, and so are those with and without leaks.
	isHomogeneous := func(axis int) bool {
		return canOverlay(axis) && l.isConstantAlong(cells, axis, func(c *cell) uint64 { return hashTarget(c) + uint64(min(len(c.Leaks), 1)) })
	}
	if r.drawsMetric && l.x == nil {
		isNumeric := func(axis int) bool {
			return canOverlay(axis) && !slices.ContainsFunc(cells, func(c *cell) bool { _, ok := parseNumber(c.Values[axis]); return !ok })
		}
		l.x = takeAxis(isNumeric, isHomogeneous, canOverlay)
	}
	if l.series == nil {
		l.series = takeAxis(isHomogeneous, canOverlay)
	}
	l.series = slices.DeleteFunc(l.series, func(axis int) bool {
		if canOverlay(axis) {
			return false
		}
		free, notes = append(free, axis), append(notes, l.Translatef("The cells of %s differ too much to share a panel.", l.axes[axis]))
		return true
	})
	canAddPanels := l.panels == nil && !r.panelPerColumn
	for _, axis := range free {
		extended := append(slices.Clip(l.panels), axis)
		if canAddPanels && (l.panels == nil || len(l.panels) < 2 && len(groupCells(cells, extended)) <= maxPanels) {
			l.panels = extended
		} else {
			l.figures = append(l.figures, axis)
		}
	}
	return notes
}

// fillSelection gives each cell its indexes in s, within the limits.
func (l *layout) fillSelection(s *selection, cells []*cell) {
	var positions, panels nameIndex
	if len(l.x) > 0 {
		s.axis = l.axes[l.x[0]]
	}
	failedCount := 0
	for _, c := range cells {
		if c.series >= maxSeries {
			continue
		}
		value := ""
		if len(l.x) > 0 {
			value = c.Values[l.x[0]]
		}
		c.x, c.panel = positions.add(value), panels.add(l.formatLabel(c, l.panels))
		if c.x < maxPositions && c.panel < maxPanels {
			s.cells, failedCount = append(s.cells, c), failedCount+c.FailedTrials
		}
	}
	if omitted := len(cells) - len(s.cells); omitted > 0 {
		s.addNote(l.Translatef("Left out, past the limits of one figure: %d of %d cells; choose cells with `where`.", omitted, len(cells)))
	}
	s.values = positions.names[:min(len(positions.names), maxPositions)]
	s.positions, s.panels = slices.Clone(s.values), panels.names[:min(len(panels.names), maxPanels)]
	copy(s.panels, s.PanelTitles)
	if len(l.panels) == 2 { // A full grid has a row for each value of the first axis.
		if rows, columns := len(groupCells(s.cells, l.panels[:1])), len(groupCells(s.cells, l.panels[1:])); rows*columns == len(s.panels) && columns <= 4 {
			s.columnCount = columns
		}
	}
	s.addMarks(l)
	if failedCount > 0 {
		s.marks = append(s.marks, l.Translatef("Incomplete: %s failed and could not be drawn.", l.TranslateCount(failedCount, "trial")))
	}
}

// groupCells groups cells by their values on some axes, in order of first appearance.
func groupCells(cells []*cell, axes []int) (groups [][]*cell) {
	var keys nameIndex
	for _, c := range cells {
		var key strings.Builder
		for _, axis := range axes {
			key.WriteString(c.Values[axis] + "\x00")
		}
		i := keys.add(key.String())
		if i == len(groups) {
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], c)
	}
	return groups
}

func (l *layout) listOtherAxes(axis int) (others []int) {
	for i := range l.axes {
		if i != axis {
			others = append(others, i)
		}
	}
	return others
}

// isConstantAlong reports whether cells that differ only on axis agree in a property.
func (l *layout) isConstantAlong(cells []*cell, axis int, property func(*cell) uint64) bool {
	for _, group := range groupCells(cells, l.listOtherAxes(axis)) {
		if slices.ContainsFunc(group, func(c *cell) bool { return property(c) != property(group[0]) }) {
			return false
		}
	}
	return true
}

// isRedundant reports whether each value of axis would repeat the same drawing.
func (l *layout) isRedundant(cells []*cell, axis int) bool {
	isFullGrid := len(groupCells(cells, l.listOtherAxes(axis)))*len(groupCells(cells, []int{axis})) == len(cells)
	return isFullGrid && l.isConstantAlong(cells, axis, func(c *cell) uint64 { return c.contentHash })
}

// formatLabel names a cell by some axes. A value that means nothing alone gets its axis's name.
func (l *layout) formatLabel(c *cell, axes []int) string {
	parts := make([]string, len(axes))
	for i, axis := range axes {
		parts[i] = c.Values[axis]
		if _, ok := parseNumber(parts[i]); ok || slices.Contains([]string{"true", "false", "null"}, parts[i]) {
			parts[i] = l.axes[axis] + " = " + parts[i]
		}
	}
	return joinNonEmpty(" / ", parts...)
}
