package model

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"assay/internal/set"
	"assay/table"
)

// The columns of the output for each target, before any ColumnSuffix.
const (
	Predicted = "predicted"
	Outside   = "outside_training_range"
	Filled    = "filled_in"
	Reason    = "reason"
)

// The columns that follow those of the targets, if the model has the mark.
const (
	leakColumn      = "leak"
	syntheticColumn = "synthetic"
)

// ColumnSuffix returns what ends the output column names of one of m's Targets.
func (m *Model) ColumnSuffix(target *Model) string {
	if !m.hasSeveralTargets() {
		return ""
	}
	return "_" + target.TargetName()
}

// hasSeveralTargets is false if the OtherTargets are only further horizons.
func (m *Model) hasSeveralTargets() bool {
	return slices.ContainsFunc(m.OtherTargets, func(other *Model) bool { return other.TargetName() != m.TargetName() })
}

// IsOutput reports whether column names are those of Predict's output, with none appended.
func IsOutput(names []string) bool {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return table.ContainsName(name, leakColumn, syntheticColumn)
	})
	flags := []string{Outside, Filled, Reason}
	return slices.EqualFunc(names[max(len(names)-len(flags), 0):], flags, func(name, flag string) bool {
		return strings.HasPrefix(strings.ToLower(name), flag)
	})
}

// computeMargin returns the half-width of a conformal interval, or NaN and why there is none.
func (m *Model) computeMargin(level float64) (float64, []string) {
	n := len(m.Residuals)
	switch rank := int(math.Ceil(float64(float64(n+1)*level) - 1e-9)); {
	case m.Predictor.Task != table.Regression:
		return math.NaN(), nil
	case n == 0:
		return math.NaN(), []string{"there are no intervals, since the model could not be cross-validated: " + m.NoResiduals}
	case rank > n:
		return math.NaN(), []string{fmt.Sprintf("there are no intervals: %d labelled rows support a level of at most %.2f", n, math.Floor(100*float64(n)/float64(n+1))/100)}
	default:
		return m.Residuals[max(rank, 1)-1], nil
	}
}

func (p *prediction) buildColumns(suffix string, margin float64) []*table.Column {
	predicted := &table.Column{Name: Predicted + suffix, Unit: p.Predictor.Unit, Values: p.y}
	columns := []*table.Column{predicted}
	if p.Predictor.Task == table.Classification {
		predicted.Kind, predicted.Unit, predicted.Levels = table.Text, "", p.Predictor.Classes
		for class, name := range p.Predictor.Classes {
			columns = append(columns, table.Numbers("confidence"+suffix+"_"+name, p.confidence[class]))
		}
	} else {
		low, high := make([]float64, len(p.y)), make([]float64, len(p.y))
		for i, y := range p.y {
			low[i], high[i] = y-margin, y+margin
		}
		columns = append(columns,
			&table.Column{Name: "low" + suffix, Unit: predicted.Unit, Values: low},
			&table.Column{Name: "high" + suffix, Unit: predicted.Unit, Values: high})
		for _, c := range p.deviations {
			columns = append(columns, c.Renamed(c.Name+suffix))
		}
	}
	columns = append(columns, p.buildContributionColumns(suffix)...)
	return append(columns, p.outside.buildColumn(Outside+suffix), p.filled.buildColumn(Filled+suffix), p.reasons.buildColumn(Reason+suffix))
}

// describeMarks returns a constant column and a warning for each mark that any target has.
func (m *Model) describeMarks(rowCount int) (columns []*table.Column, warnings []string) {
	var leaks []string
	isSynthetic := false
	for _, target := range m.Targets() {
		leaks, isSynthetic = set.Union(leaks, target.Leaks...), isSynthetic || target.Synthetic
	}
	addMark := func(name, value, warning string) {
		columns = append(columns, table.Strings(name, []string{value}).Take(make([]int, rowCount)))
		warnings = append(warnings, warning)
	}
	if reasons := strings.Join(leaks, "; "); reasons != "" {
		addMark(leakColumn, reasons, "this model has the leak mark, so its run's metrics overstate it: "+reasons)
	}
	if isSynthetic {
		addMark(syntheticColumn, "yes", "this model was trained on synthetic data")
	}
	return columns, warnings
}

// findCarried returns the raw columns that identify the rows, or else their numbers.
func (m *Model) findCarried(raw, output *table.Table) []*table.Column {
	var columns []*table.Column
	for _, name := range m.Carried {
		c, err := raw.Find(name)
		if err != nil {
			continue
		}
		if output.Column(c.Name) != nil {
			c = c.Renamed(c.Name + "_input")
		}
		if table.New(columns...).Column(c.Name) == nil {
			columns = append(columns, c)
		}
	}
	if columns == nil {
		return []*table.Column{table.Ints("row", listRange(1, raw.Len()+1))}
	}
	return columns
}
