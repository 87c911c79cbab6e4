package plot

import (
	"math"
	"slices"

	"assay/learn"
	"assay/runner/stage"
	"assay/table"
)

// The indexes of the columns that a predictionCollector gives.
const (
	rowColumn = iota
	sampleColumn
	actualColumn
	predictedColumn
	firstConfidenceColumn
)

// predictionCollector collects the test rows. An undecided row's prediction is missing.
type predictionCollector struct{}

func (predictionCollector) collect(_ *stage.Env, in stage.Data) (*table.Table, error) {
	rows, prediction := in.Prediction.Align(in.Dataset)
	actual, classes, err := in.Targets(rows, prediction.Classes)
	if err != nil {
		return nil, err
	}
	sample := table.Numbers("", make([]float64, len(rows)))
	if c := in.Column(in.Order); c != nil && in.Group == "" {
		sample = c.Take(rows)
	} else if c := in.Column(in.ID); c != nil {
		sample = c.Take(rows).AsText()
	}
	return table.New(table.RowIDs(learn.Take(in.Rows, rows)), sample,
		newOutcomeColumn("actual", actual, classes), newOutcomeColumn("predicted", prediction.Y, classes)), nil
}

// newOutcomeColumn returns a column of values, or of the classes that they index.
func newOutcomeColumn(name string, y []float64, classes []string) *table.Column {
	if classes == nil {
		return table.Numbers(name, y)
	}
	c := &table.Column{Name: name, Kind: table.Text, Values: slices.Clone(y), Levels: classes}
	for i, class := range y {
		if class == learn.Undecided {
			c.Values[i] = math.NaN()
		}
	}
	return c
}

// poolColumn concatenates one of the collected columns over all folds.
func (c *cell) poolColumn(index int) *table.Column {
	first := c.folds[0].Columns[index]
	var texts []string
	var values []float64
	for _, t := range c.folds {
		if first.Kind == table.Text {
			texts = append(texts, listTexts(t.Columns[index])...)
		} else {
			values = append(values, t.Columns[index].Values...)
		}
	}
	if first.Kind == table.Text {
		return table.Strings(first.Name, texts)
	}
	return &table.Column{Name: first.Name, Unit: first.Unit, Kind: first.Kind, Values: values}
}

// listClasses returns the classes that the cells' models know, or their test rows have.
func listClasses(cells ...*cell) *nameIndex {
	var all nameIndex
	for _, c := range cells {
		for _, t := range c.folds {
			for _, name := range t.Columns[actualColumn].Levels {
				all.add(name)
			}
		}
	}
	return all.sorted()
}

// encodeClasses returns the index of each value of c among classes. A missing value gets
// the index after the last class.
func encodeClasses(c *table.Column, classes *nameIndex) []float64 {
	out := make([]float64, c.Len())
	for i := range out {
		out[i] = float64(len(classes.names))
		if !c.Missing(i) {
			out[i] = float64(classes.indexes[c.String(i)])
		}
	}
	return out
}

// listPredictedNames names each index that encodeClasses gives for the cells' predictions.
func (s *selection) listPredictedNames(classes *nameIndex, cells []*cell) []string {
	names := listClassNames(cells[0].labels, classes.names)
	for _, c := range cells {
		if slices.ContainsFunc(c.poolColumn(predictedColumn).Values, math.IsNaN) {
			return append(names, s.Translate("(undecided)"))
		}
	}
	return names
}

// describeTestRows returns a phrase for the rows that are shown, and notes further repeats.
func (s *selection) describeTestRows() string {
	hasRepeats := func(c *cell) bool { return c.Trials[len(c.Trials)-1].Repeat > 1 }
	if slices.ContainsFunc(s.cells, hasRepeats) {
		s.addNote(s.Translate("Only the first repeat is shown."))
	}
	switch {
	case slices.ContainsFunc(s.cells, func(c *cell) bool { return c.FailedTrials > 0 }):
		return s.Translate("the test rows of the folds that finished")
	case slices.ContainsFunc(s.cells[0].Trials, func(t stage.Trial) bool { return t.Fold > 1 }):
		return s.Translate("the test rows of all folds")
	}
	return s.Translate("the test rows")
}
