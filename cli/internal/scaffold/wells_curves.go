package scaffold

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"assay/learn/rolling"
	"assay/table"
)

// This file tells a well's measured logs from its other curves, by their values.

const (
	// maxPositionReversals is the fraction of its changes at which a depth or a coordinate may reverse direction.
	maxPositionReversals = 0.01
	// maxBlockyChanges is the fraction of the samples at which an interpreted or a set curve may change.
	maxBlockyChanges = 0.05
	// maxCoverageMismatch bounds the rows that have only one of the target and a curve that was
	// interpreted with it, as a fraction of the rows that have a log and no target.
	maxCoverageMismatch = 0.05
	// minUnlabelledRows is the fewest such rows that are evidence.
	minUnlabelledRows = 30
)

// curveShape counts what a curve does from one sample to the next, within the wells.
type curveShape struct {
	stepCount, changeCount, reversalCount int
	// netChange and depthRange are sums over the wells, between the first and last value of each.
	netChange, depthRange float64
}

func measureShape(values, depths []float64, wells [][]int) (shape curveShape) {
	for _, rows := range wells {
		first, previous, direction := -1, -1, 0
		for _, row := range rows {
			if math.IsNaN(values[row]) {
				continue
			}
			if first < 0 {
				first, previous = row, row
				continue
			}
			shape.stepCount++
			if sign := cmp.Compare(values[row], values[previous]); sign != 0 {
				shape.changeCount++
				if sign == -direction {
					shape.reversalCount++
				}
				direction = sign
			}
			previous = row
		}
		if first >= 0 {
			shape.netChange += float64(math.Copysign(1, depths[previous]-depths[first]) * (values[previous] - values[first]))
			shape.depthRange += math.Abs(depths[previous] - depths[first])
		}
	}
	return shape
}

func (c curveShape) isBlocky() bool {
	return float64(c.changeCount) <= maxBlockyChanges*float64(c.stepCount)
}

func (c curveShape) isPosition() bool {
	return !c.isBlocky() && float64(c.reversalCount) <= maxPositionReversals*float64(c.changeCount)
}

// isVerticalDepth reports whether a position is a depth in the index's units that is not the index again.
func (c curveShape) isVerticalDepth() bool {
	slope := c.netChange / c.depthRange
	return c.isPosition() && 0.5 < math.Abs(slope) && math.Abs(slope) < 1.01 && math.Abs(slope-1) > 1e-4
}

// selectLogs sets s.logs, and drops the features that are not logs, other than one vertical depth.
// If there is no log, it changes nothing and returns false.
func (s *generator) selectLogs() bool {
	depths := s.file.Column(s.order.Name).Values
	wells := rolling.GroupRows(s.file.Len(), s.file.Column(s.group.Name).Values, depths)
	shapes := map[*column]curveShape{}
	for _, c := range s.features {
		shapes[c] = measureShape(s.file.Column(c.Name).Values, depths, wells)
		if c.Kind == table.Number && !shapes[c].isBlocky() && !shapes[c].isPosition() {
			s.logs = append(s.logs, c)
		}
	}
	if s.logs == nil {
		return false
	}
	interpreted := s.findInterpretedCurves()
	s.logs = slices.DeleteFunc(s.logs, func(c *column) bool { return slices.Contains(interpreted, c) })
	vertical := slices.IndexFunc(s.features, func(c *column) bool { return shapes[c].isVerticalDepth() })
	var verticalDepth *column
	if vertical >= 0 {
		verticalDepth = s.features[vertical]
	}
	firstDropped := len(s.dropped)
	s.dropNamed("Present just where the target is, so probably interpreted with it.", listNames(interpreted))
	s.dropWhere("Constant over long intervals, so an interpretation or a setting, and no log.", func(c *column) bool { return shapes[c].isBlocky() })
	s.dropWhere("A depth or a coordinate.", func(c *column) bool { return c != verticalDepth && c.Kind == table.Number && shapes[c].isPosition() })
	s.features = s.unassigned
	var names []string
	for _, dropped := range s.dropped[firstDropped:] {
		names = append(names, dropped.names...)
	}
	if names != nil {
		s.warnings = append(s.warnings, "these curves do not behave as measured logs, and the config drops them: "+strings.Join(names, ", "))
	}
	return true
}

// findInterpretedCurves returns the logs that cover the same depths as the target, although the
// other logs extend further. If many do, the target was instead interpreted wherever they were run.
func (s *generator) findInterpretedCurves() (interpreted []*column) {
	target, isLogged := s.file.Column(s.target.Name), make([]bool, s.file.Len())
	unlabelledCount := 0
	for _, c := range s.logs {
		for row, value := range s.file.Column(c.Name).Values {
			if !isLogged[row] && !math.IsNaN(value) && target.Missing(row) {
				isLogged[row] = true
				unlabelledCount++
			}
		}
	}
	for _, c := range s.logs {
		mismatchCount := 0
		for row, value := range s.file.Column(c.Name).Values {
			if math.IsNaN(value) != target.Missing(row) {
				mismatchCount++
			}
		}
		if float64(mismatchCount) <= maxCoverageMismatch*float64(unlabelledCount) {
			interpreted = append(interpreted, c)
		}
	}
	if unlabelledCount < minUnlabelledRows || 2*len(interpreted) >= len(s.logs) {
		return nil
	}
	return interpreted
}

// spansDecades reports whether the column is positive with a long upper tail, which its logarithm would not have.
func (c *column) spansDecades() bool {
	values := slices.DeleteFunc(slices.Clone(c.Values), math.IsNaN)
	slices.Sort(values)
	return values[len(values)/1000] > 0 && values[len(values)*99/100] > 8*values[len(values)/2]
}
