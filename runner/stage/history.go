package stage

import (
	"slices"
	"strings"

	"assay/internal/set"
	"assay/learn"
	"assay/table"
)

// History is how a Learner's input came about: the split's output, and the steps
// since. With no split, it starts at the last stage that has no single input.
type History struct {
	Split *table.Dataset
	Steps []Step
}

// Replay fits and applies the steps in turn. It returns their output and their Transforms.
func (h *History) Replay(env *Env) (*table.Dataset, []Saved[Transform], error) {
	data, transforms := Data{Dataset: h.Split}, []Saved[Transform]{}
	for i, step := range h.Steps {
		stepEnv := env.Sub(i)
		fitted, err := step.Fit(stepEnv, data, &History{h.Split, h.Steps[:i]})
		if err == nil {
			data, err = step.Apply(stepEnv, data, fitted)
		}
		if err != nil {
			return nil, nil, table.Errorf("refitting %s: %s", step.Name, err.Error())
		}
		if fitted.Transform != nil {
			transforms = append(transforms, *fitted.Transform)
		}
	}
	return data.Dataset, transforms, nil
}

// origin lets Examples be rebuilt from other rows. It is unexported because its
// history holds the test rows.
type origin struct {
	history *History
	options any
	// features and unlabelledCount are those of the Examples that history produced.
	features        []string
	unlabelledCount int
	isRowSubset     bool
	// x and y identify the storage that history describes. They differ from that of
	// Examples whose values a caller has replaced.
	x, y *float64
}

func firstElement(values []float64) *float64 {
	if len(values) == 0 {
		return nil
	}
	return &values[0]
}

func (ex *Examples) setHistory(history *History, options any) {
	ex.origin = origin{
		history: history, options: options, features: ex.Features, unlabelledCount: ex.UnlabelledX.Rows,
		x: firstElement(ex.X.Data), y: firstElement(ex.Y),
	}
}

func (ex *Examples) hasHistory() bool {
	return ex.origin.history != nil && ex.origin.x == firstElement(ex.X.Data) && ex.origin.y == firstElement(ex.Y)
}

// InheritHistory declares that ex holds values of parent unchanged, as Rows, UnlabelledRows
// and Features identify them, so that its inner folds refit the same steps. Without it,
// Examples whose X or Y was replaced have no history: refitting would discard the replacement.
func (ex *Examples) InheritHistory(parent *Examples) {
	ex.origin = origin{}
	if parent.hasHistory() {
		ex.origin = parent.origin
		ex.origin.x, ex.origin.y = firstElement(ex.X.Data), firstElement(ex.Y)
	}
}

// Upstream returns the steps that produced ex from the split, which inner folds refit.
func (ex *Examples) Upstream() []Step {
	if !ex.hasHistory() {
		return nil
	}
	return slices.Clone(ex.origin.history.Steps)
}

// Source returns the input of the Upstream steps, restricted to the labelled rows of ex,
// with no test row and no hidden label. It returns nil if ex has no history.
func (ex *Examples) Source() *table.Dataset {
	if !ex.hasHistory() {
		return nil
	}
	return ex.restrictRows(ex.origin.history.Split).Training().Dataset
}

// LeakedSource is Source with the test rows. It returns nil unless ex has LeakedTest.
func (ex *Examples) LeakedSource() *table.Dataset {
	if !ex.hasHistory() || ex.LeakedTest == nil {
		return nil
	}
	return ex.restrictRows(ex.origin.history.Split)
}

func (ex *Examples) restrictRows(d *table.Dataset) *table.Dataset {
	if !ex.origin.isRowSubset {
		return d
	}
	counts := make(map[table.Row]int, len(ex.Rows))
	for _, row := range ex.Rows {
		counts[row]++
	}
	var rows []int
	for i, row := range d.Rows {
		if row.Role != table.Labelled {
			rows = append(rows, i)
		}
		for range counts[row] {
			rows = append(rows, i)
		}
	}
	return d.Take(rows)
}

// Rebuild replays a history whose Split is ex's Source with some rows made test rows.
// It returns the remaining rows and the test rows, with the features, classes and
// pseudo-labels of ex. If ex has a subset of the features, they are matched by name.
func (ex *Examples) Rebuild(env *Env, history *History) (*Examples, *Holdout, error) {
	d, _, err := history.Replay(env)
	if err != nil {
		return nil, nil, err
	}
	train, err := newExamples(env.ctx, d, ex.origin.options, ex.Classes)
	if err != nil {
		return nil, nil, err
	}
	encoding := featureEncoding{train.Features, train.Levels, TraitsOf(ex.origin.options).MissingValues}
	heldOut, err := newHoldout(d, encoding, train.Classes)
	if err != nil {
		return nil, nil, err
	}
	train.setHistory(history, ex.origin.options)
	train.InheritPrior(ex)
	if ex.UnlabelledX.Rows != ex.origin.unlabelledCount {
		train = train.copyPseudoLabels(ex)
	}
	if slices.Equal(ex.Features, ex.origin.features) {
		return train, heldOut, nil
	}
	var columns []int
	for _, name := range set.Intersection(ex.Features, train.Features) {
		columns = append(columns, slices.Index(train.Features, name))
	}
	if len(columns) == 0 {
		return nil, nil, table.Errorf("refitted in an inner fold, the earlier stages produce none of the features %s", strings.Join(ex.Features, ", "))
	}
	return train.TakeCols(columns), heldOut.TakeCols(columns), nil
}

// copyPseudoLabels labels the rows that are pseudo-labelled in source, and leaves
// unlabelled only the rows that are unlabelled there.
func (ex *Examples) copyPseudoLabels(source *Examples) *Examples {
	indexByID := make(map[int32]int, len(ex.UnlabelledRows))
	for i, row := range ex.UnlabelledRows {
		indexByID[row.ID] = i
	}
	out := *ex
	out.Y = slices.Clone(ex.Y)
	var labelled, remaining []int
	var ids []int32
	for i, row := range source.Rows {
		if index, found := indexByID[row.ID]; found && row.Parents[0] == row.ID {
			labelled, ids, out.Y = append(labelled, index), append(ids, row.ID), append(out.Y, source.Y[i])
		}
	}
	for _, row := range source.UnlabelledRows {
		if index, found := indexByID[row.ID]; found {
			remaining = append(remaining, index)
		}
	}
	out.X = learn.Matrix{Rows: len(out.Y), Cols: ex.X.Cols, Data: slices.Concat(ex.X.Data, ex.UnlabelledX.TakeRows(labelled).Data)}
	out.UnlabelledX, out.UnlabelledRows = ex.UnlabelledX.TakeRows(remaining), learn.Take(ex.UnlabelledRows, remaining)
	out.AppendPseudoLabelled(ids)
	out.InheritHistory(ex)
	return &out
}
