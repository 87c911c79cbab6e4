package stage

import (
	"context"
	"math"
	"slices"

	"assay/internal/par"
	"assay/learn"
	"assay/table"
)

// Examples is all that a Learner or Resampler is shown: numbers, with no test row
// and no hidden label. They are finite unless the stage's Traits accept MissingValues.
// A stage never writes to them. To train another Learner it derives new Examples with
// the methods below, or copies the struct and replaces fields of the copy.
type Examples struct {
	Task     table.Task
	Features []string
	// Levels names the categories of each text feature, whose column of X holds indices
	// into them. It is nil for a numeric feature, and nil altogether if all are numeric.
	Levels [][]string
	// Classes names the classes of the labelled rows, as Y numbers them. Examples
	// derived from others keep all the names, so a class may have no row.
	Classes []string
	// X and Y are the labelled rows. A regression's Y has been through Scale.
	X     learn.Matrix
	Y     []float64
	Scale table.Scale
	// Weights holds a positive weight for each row of X, or is nil for unweighted rows.
	Weights []float64
	// UnlabelledX holds the unlabelled rows, for a SemiSupervised learner or an UnlabelledReader only.
	UnlabelledX learn.Matrix
	// Views lists columns of X, if an earlier stage made views.
	Views [][]int

	// Rows and UnlabelledRows identify the rows of X and UnlabelledX. Group and Order
	// hold those columns for X, where the data have them. All four may be nil.
	Rows, UnlabelledRows []table.Row
	Group, Order         []float64
	Partition            table.Partition
	// Forecast is set if the target is a later value. If it says Change, Y is the difference
	// from the value on the issue date, and so is that of a Holdout.
	Forecast *table.Forecast

	// LeakedTest holds the test rows if an option says `score_on: test`. Else it is nil.
	LeakedTest *Holdout

	origin origin
	// prior is set by InheritPrior.
	prior []float64
}

// Holdout is rows to score a model on.
type Holdout struct {
	X learn.Matrix
	// Y is in the target's own units, so a prediction goes through Scale.Invert
	// first. A class that is not in Classes has a number past their end.
	Y []float64
	// Rows, Group and Order are as in Examples.
	Rows         []table.Row
	Group, Order []float64
}

// NewExamples gathers what options may learn from d.
func NewExamples(d *table.Dataset, options any) (*Examples, error) {
	return newExamples(par.Serial, d, options, nil)
}

// NewExamples is the function NewExamples for a Fitter that trains learners. Inner folds
// of the result refit the stages before the Fitter.
func (e *Env) NewExamples(train table.Training, options any) (*Examples, error) {
	ex, err := newExamples(e.ctx, train.Dataset, options, nil)
	if err == nil {
		ex.setHistory(e.history, options)
	}
	return ex, err
}

// NewLabels returns the labelled rows of d as Examples that have no features.
func NewLabels(d *table.Dataset, knownClasses []string) (*Examples, error) {
	rows := d.Where(table.Labelled)
	ex := &Examples{Task: d.Task, Scale: d.TargetScale, Rows: learn.Take(d.Rows, rows), Partition: d.InnerPartition(), Forecast: d.Forecast}
	var err error
	if ex.Y, ex.Classes, err = d.Targets(rows, knownClasses); err != nil {
		return nil, err
	}
	if subtractPersistence(d, rows, ex.Y) {
		ex.Scale.Offset = 0
	}
	for i, y := range ex.Y {
		ex.Y[i] = ex.Scale.Apply(y)
	}
	ex.X.Rows = len(rows)
	ex.Group, ex.Order = d.GroupAndOrder(rows)
	return ex, nil
}

func newExamples(ctx context.Context, d *table.Dataset, options any, knownClasses []string) (*Examples, error) {
	ex, err := NewLabels(d, knownClasses)
	switch {
	case err != nil:
		return nil, err
	case len(ex.Y) == 0:
		return nil, table.Errorf("there are no labelled rows to learn from, among %d rows", d.Len())
	case len(d.Features) == 0:
		return nil, table.Errorf("there are no features to learn from, among %d columns", len(d.Columns))
	}
	rows, traits := d.Where(table.Labelled), TraitsOf(options)
	d = exposePersistence(d, options)
	encoding := newFeatureEncoding(d, rows, traits)
	ex.Features, ex.Levels = d.Features, encoding.levels
	if ex.X, err = encoding.encode(ctx, d, rows); err != nil {
		return nil, err
	}
	if ex.Weights, err = readWeights(d, rows, options, traits); err != nil {
		return nil, err
	}
	for _, view := range d.Views {
		ex.Views = append(ex.Views, indicesOf(view, d.Features))
	}
	ex.UnlabelledX.Cols = ex.X.Cols
	if len(Find[SemiSupervised](options))+len(Find[UnlabelledReader](options)) > 0 {
		unlabelled := d.Where(table.Unlabelled)
		ex.UnlabelledRows = learn.Take(d.Rows, unlabelled)
		if ex.UnlabelledX, err = encoding.encode(ctx, d, unlabelled); err != nil {
			return nil, err
		}
	}
	if ScoresOnTest(options) {
		ex.LeakedTest, err = newHoldout(d, encoding, ex.Classes)
	}
	return ex, err
}

// indicesOf returns, in ascending order, the indices of the features that are among names.
func indicesOf(names, features []string) []int {
	var indices []int
	for j, name := range features {
		if slices.Contains(names, name) {
			indices = append(indices, j)
		}
	}
	return indices
}

func readWeights(d *table.Dataset, rows []int, options any, traits Traits) ([]float64, error) {
	column := d.Column(d.Weight)
	if column == nil || KindOf(options) != KindLearner {
		return nil, nil
	}
	if !traits.SampleWeights {
		return nil, Errorf("", "the rows have weights in column %q, but this learner does not support weights; choose another learner, or remove `weight`", d.Weight)
	}
	weights := learn.Take(column.Values, rows)
	for i, weight := range weights {
		if column.Kind != table.Number || !(weight > 0) || math.IsInf(weight, 1) {
			return nil, table.Errorf("weight %q must be a number > 0, got %q in row %d", d.Weight, column.String(rows[i]), d.Rows[rows[i]].ID)
		}
	}
	return weights, nil
}

func newHoldout(d *table.Dataset, encoding featureEncoding, classes []string) (*Holdout, error) {
	rows := d.Where(table.Test)
	if len(rows) == 0 {
		return nil, table.Errorf("there are no test rows to score on, among %d rows", d.Len())
	}
	h := &Holdout{Rows: learn.Take(d.Rows, rows)}
	h.Group, h.Order = d.GroupAndOrder(rows)
	var err error
	if h.X, err = encoding.encode(par.Serial, d, rows); err != nil {
		return nil, err
	}
	if h.Y, _, err = d.Targets(rows, classes); err != nil {
		return nil, err
	}
	subtractPersistence(d, rows, h.Y)
	return h, nil
}

// CategoryCounts returns the number of categories of each feature, which is 0 for a
// numeric one. It returns nil if all features are numeric.
func (ex *Examples) CategoryCounts() []int {
	var counts []int
	for _, levels := range ex.Levels {
		counts = append(counts, len(levels))
	}
	return counts
}

// TakeRows keeps the given labelled rows, and all unlabelled rows.
func (ex *Examples) TakeRows(rows []int) *Examples {
	out := *ex
	out.X, out.Y, out.Rows = ex.X.TakeRows(rows), learn.Take(ex.Y, rows), learn.Take(ex.Rows, rows)
	out.Weights, out.Group, out.Order = learn.Take(ex.Weights, rows), learn.Take(ex.Group, rows), learn.Take(ex.Order, rows)
	out.InheritHistory(ex)
	out.origin.isRowSubset = true
	return &out
}

// TakeCols keeps the given features, and drops the views.
func (ex *Examples) TakeCols(columns []int) *Examples {
	out := *ex
	out.X, out.UnlabelledX, out.Views = ex.X.TakeCols(columns), ex.UnlabelledX.TakeCols(columns), nil
	out.Features, out.Levels = learn.Take(ex.Features, columns), learn.Take(ex.Levels, columns)
	if ex.LeakedTest != nil {
		out.LeakedTest = ex.LeakedTest.TakeCols(columns)
	}
	out.InheritHistory(ex)
	return &out
}

// TakeCols keeps the given features.
func (h *Holdout) TakeCols(columns []int) *Holdout {
	out := *h
	out.X = h.X.TakeCols(columns)
	return &out
}

// WithoutUnlabelled keeps the labelled rows alone.
func (ex *Examples) WithoutUnlabelled() *Examples {
	out := *ex
	out.UnlabelledX, out.UnlabelledRows = learn.Matrix{Cols: ex.X.Cols}, nil
	return &out
}

// SampleUnlabelled keeps at most limit unlabelled rows, evenly spread.
func (ex *Examples) SampleUnlabelled(limit int) *Examples {
	if ex.UnlabelledX.Rows <= limit {
		return ex
	}
	out, rows := *ex, learn.SpacedIndices(ex.UnlabelledX.Rows, limit)
	out.UnlabelledX, out.UnlabelledRows = ex.UnlabelledX.TakeRows(rows), learn.Take(ex.UnlabelledRows, rows)
	return &out
}

// AppendPseudoLabelled extends the per-row slices other than X and Y, for unlabelled
// rows with the given IDs that the caller appends to those two. The rows count as
// synthetic, so that no inner fold scores them.
func (ex *Examples) AppendPseudoLabelled(ids []int32) {
	ex.Rows = slices.Grow(slices.Clip(ex.Rows), len(ids))
	for _, id := range ids {
		ex.Rows = append(ex.Rows, table.Row{ID: id, Parents: [2]int32{id, id}})
	}
	extend := func(values []float64, value float64) []float64 {
		if values == nil {
			return nil
		}
		return slices.Concat(values, slices.Repeat([]float64{value}, len(ids)))
	}
	ex.Group, ex.Order = extend(ex.Group, math.NaN()), extend(ex.Order, math.NaN())
	if len(ex.Weights) > 0 {
		ex.Weights = extend(ex.Weights, slices.Min(ex.Weights))
	}
}
