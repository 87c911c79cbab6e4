package semisupervised

import (
	"cmp"
	"math"
	"slices"

	"assay/learn"
	"assay/learn/fold"
	"assay/learn/guard"
	"assay/runner/crossval"
	"assay/runner/stage"
	"assay/table"
)

const (
	// A fold of the guard sees at most minPoolSample unlabelled rows, or poolSamplePerLabel for
	// each labelled row if that is more. The guard's cost then does not grow with the pool.
	minPoolSample, poolSamplePerLabel = 2000, 4
	// timeUnitCount is the number of intervals that count as units after a split by time.
	timeUnitCount = 50
	// guardStream is the index of the first repeat's sub-environment.
	guardStream = 100
)

// candidateFunc trains on a fold. It predicts the held-out rows from the labelled rows alone,
// and with up to limit candidates that use the unlabelled rows.
type candidateFunc func(f crossval.Fold, limit int) (baseline learn.Prediction, candidates []learn.Prediction, err error)

// guardSettings are the options that every guarded stage has.
type guardSettings struct{ foldCount, repeatCount int }

// countFolds returns the most folds that run trains on.
func (s guardSettings) countFolds() int {
	return s.repeatCount*s.foldCount + s.repeatCount*(s.repeatCount-1)/2
}

// run tests the candidates. If the labelled rows cannot be split, it says so in a note and
// returns a Verdict for the baseline.
func (s guardSettings) run(env *stage.Env, train *stage.Examples, limit int, predict candidateFunc) (guard.Verdict, error) {
	if train.Rows == nil {
		train = withRowIDs(train)
	}
	repeats := make([][]guard.Fold, s.repeatCount)
	for repeat := range repeats {
		// Folds by block or time are not random, so only another count makes a repeat differ.
		builders, err := crossval.Builders(env.Sub(guardStream+repeat), train, s.foldCount+repeat, train.Upstream())
		if err != nil {
			env.Notef("The guard had no labelled rows to hold out: %v.", err)
			return guard.Verdict{}, nil
		}
		// From the last, since after a split by time that one is most like the future.
		for _, build := range slices.Backward(builders) {
			repeats[repeat] = append(repeats[repeat], func(limit int) (guard.Outcome, error) {
				f, err := build()
				if err != nil {
					return guard.Outcome{}, err
				}
				f.Train = f.Train.SampleUnlabelled(max(minPoolSample, poolSamplePerLabel*f.Train.X.Rows))
				outcome := guard.Outcome{Actual: f.HeldOut.Y, Units: identifyUnits(f.HeldOut, train)}
				outcome.Baseline, outcome.Candidates, err = predict(f, limit)
				return outcome, err
			})
		}
	}
	return guard.Run(repeats, limit)
}

func withRowIDs(ex *stage.Examples) *stage.Examples {
	out := *ex
	out.Rows = make([]table.Row, len(ex.Y))
	for i := range out.Rows {
		out.Rows[i].ID = int32(i + 1)
	}
	return &out
}

// identifyUnits relates held-out rows as the split did: by group, block or interval of time.
func identifyUnits(heldOut stage.Holdout, train *stage.Examples) []guard.Unit {
	by, block := cmp.Or(train.Partition.By, "position"), train.Partition.Block
	isByGroup := heldOut.Group != nil && (by == "group" || by == "position")
	isByOrder := heldOut.Order != nil && by != "random"
	if isByOrder && (by != "block" || block <= 0) {
		order := slices.DeleteFunc(slices.Clone(train.Order), math.IsNaN)
		isByOrder = len(order) > 0
		if isByOrder {
			block = cmp.Or((slices.Max(order)-slices.Min(order))/timeUnitCount, 1)
		}
	}
	units := make([]guard.Unit, len(heldOut.Y))
	for i := range units {
		switch {
		case isByGroup:
			units[i][0] = heldOut.Group[i]
		case isByOrder:
			units[i][0] = fold.BlockIndex(heldOut.Order[i], block)
			if by == "block" && heldOut.Group != nil {
				units[i][1] = heldOut.Group[i]
			}
		default:
			units[i][0] = float64(heldOut.Rows[i].ID)
		}
		for j, key := range units[i] {
			if math.IsNaN(key) { // NaN cannot be a map key.
				units[i][j] = math.Inf(-1)
			}
		}
	}
	return units
}

// buildEvidenceColumns returns the guard's columns for a table with a row for each candidate.
func buildEvidenceColumns(evidence []guard.Evidence, rowCount int) []*table.Column {
	buildColumn := func(name string, getValue func(guard.Evidence) float64) *table.Column {
		values := slices.Repeat([]float64{math.NaN()}, rowCount)
		for i := range min(rowCount, len(evidence)) {
			values[i] = getValue(evidence[i])
		}
		return table.Numbers(name, values)
	}
	return []*table.Column{
		buildColumn("held_out", func(e guard.Evidence) float64 { return float64(e.Rows) }),
		buildColumn("gain", func(e guard.Evidence) float64 { return e.Gain }),
		buildColumn("margin", guard.Evidence.Margin),
		buildColumn("accuracy_gain", func(e guard.Evidence) float64 { return e.AccuracyGain }),
	}
}
