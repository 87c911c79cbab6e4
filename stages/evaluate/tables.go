package evaluate

import (
	"maps"
	"slices"

	"assay/learn"
	"assay/learn/fold"
	"assay/learn/metric"
	"assay/stages/internal/dataset"
	"assay/table"
)

// newTargetColumn returns values of d's target, or the classes that they number.
func newTargetColumn(d *table.Dataset, name string, y []float64, classes []string) *table.Column {
	if classes == nil {
		c := table.Numbers(name, y)
		if target := d.Column(d.Target); target != nil {
			c.Unit = target.Unit
		}
		return c
	}
	c := &table.Column{Name: name, Kind: table.Text, Values: y, Levels: classes}
	if slices.Contains(y, learn.Undecided) {
		undecided := dataset.UniqueName("undecided", func(name string) bool { return slices.Contains(classes, name) })
		c.Values, c.Levels = slices.Clone(y), append(slices.Clip(classes), undecided)
		for i, class := range y {
			if class == learn.Undecided {
				c.Values[i] = float64(len(classes))
			}
		}
	}
	return c
}

func (t *testSet) buildPredictionTable() *table.Table {
	columns := []*table.Column{
		table.RowIDs(learn.Take(t.data.Rows, t.rows)),
		newTargetColumn(t.data, "actual", t.truth.Actual, t.classes),
		newTargetColumn(t.data, "predicted", t.prediction.Y, t.classes),
	}
	if t.classes == nil {
		errs, relative := make([]float64, len(t.rows)), make([]float64, len(t.rows))
		for i, actual := range t.truth.Actual {
			errs[i], relative[i] = t.prediction.Y[i]-actual, metric.RelativeError(actual, t.prediction.Y[i])
		}
		columns = append(columns, newTargetColumn(t.data, "error", errs, nil), table.Numbers("relative_error", relative))
	}
	for class := range t.prediction.Confidence.Cols {
		columns = append(columns, table.Numbers("confidence_"+t.classes[class], t.prediction.Confidence.TakeCols([]int{class}).Data))
	}
	keys := table.New()
	keyNames := []string{t.data.ID, t.data.Group, t.data.Order}
	if f := t.data.Forecast; f != nil {
		keyNames, columns = append(keyNames, f.TargetDate), append(columns, t.data.Column(f.Persistence).Take(t.rows).Renamed("persistence"))
	}
	for _, name := range keyNames {
		if c := t.data.Column(name); c != nil && keys.Column(name) == nil {
			keys.Columns = append(keys.Columns, c.Take(t.rows))
		}
	}
	return table.New(slices.Concat(columns[:1], dataset.AvoidNameCollisions(columns, keys.Columns...), columns[1:])...)
}

// buildPseudoLabelTable counts each round's pseudo-labels on rows whose label the split hid,
// and the correct ones among them. It returns nil if there are none.
func (t *testSet) buildPseudoLabelTable() *table.Table {
	if len(t.prediction.Pseudo) == 0 || t.classes == nil {
		return nil
	}
	target := t.data.Column(t.data.Target)
	hidden := slices.DeleteFunc(t.data.Where(table.Unlabelled), target.Missing)
	classes, _ := t.data.Classes(hidden, t.prediction.Classes)
	truth := make(map[int32]int32, len(hidden))
	for i, r := range hidden {
		truth[t.data.Rows[r].ID] = int32(classes[i])
	}
	labels, correct := map[int32]int{}, map[int32]int{}
	for _, label := range t.prediction.Pseudo {
		if class, known := truth[label.Row]; known {
			labels[label.Round]++
			if class == label.Class {
				correct[label.Round]++
			}
		}
	}
	if len(labels) == 0 {
		return nil
	}
	rounds := slices.Sorted(maps.Keys(labels))
	m := learn.NewMatrix(3, len(rounds))
	for i, round := range rounds {
		m.Row(0)[i], m.Row(1)[i] = float64(labels[round]), float64(correct[round])
		m.Row(2)[i] = m.Row(1)[i] / m.Row(0)[i]
	}
	return table.New(table.Ints("round", rounds), table.Numbers("labels", m.Row(0)), table.Numbers("right", m.Row(1)), table.Numbers("accuracy", m.Row(2)))
}

// buildGroupTable scores the model on each group's test rows. It returns nil if there
// is no group column.
func (t *testSet) buildGroupTable() *table.Table {
	group := t.data.Column(t.data.Group)
	if group == nil {
		return nil
	}
	groups := fold.Runs(learn.Take(group.Values, t.rows))
	firstRows, scores := make([]int, len(groups)), learn.NewMatrix(1+len(t.metrics), len(groups))
	for g, rows := range groups {
		firstRows[g], scores.Row(0)[g] = t.rows[rows[0]], float64(len(rows))
		truth := t.truth
		truth.Actual, truth.Weights = learn.Take(truth.Actual, rows), learn.Take(truth.Weights, rows)
		scorer := metric.NewScorer(truth.Actual, len(t.classes))
		scorer.Truth = truth
		p := learn.Prediction{Y: learn.Take(t.prediction.Y, rows)}
		if t.usesConfidence() {
			p.Confidence = t.prediction.Confidence.TakeRows(rows)
		}
		for j, m := range t.metrics {
			scores.Row(1 + j)[g] = scorer.Score(m, p)
		}
	}
	columns := []*table.Column{table.Numbers("rows", scores.Row(0))}
	for j, m := range t.metrics {
		columns = append(columns, table.Numbers(m.Name, scores.Row(1+j)))
	}
	return table.New(append(dataset.AvoidNameCollisions(columns, group.Take(firstRows)), columns...)...)
}
