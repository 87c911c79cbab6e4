// Package cotrain lets two classifiers label a pool of unlabelled rows for each other
// (Blum and Mitchell, 1998). One loop serves every Rule for choosing those rows.
package cotrain

import (
	"context"

	"assay/learn"
)

// The positions of the learners. The Final one is optional.
const (
	First = iota
	Second
	Final
)

// Model is a trained classifier, with a column of confidence for every class.
type Model interface {
	Predict(ctx context.Context, x learn.Matrix) (learn.Prediction, error)
}

// View is what one learner sees.
type View struct {
	// Columns is nil for all of them.
	Columns []int
	// UsesPool is set if the learner uses the rows that still have no label.
	UsesPool bool
}

// Training is what a learner is fitted on, in the columns of its View. It is read-only.
type Training struct {
	// X and Y are the labelled rows, followed by the rows of the pool in Pseudo.
	X      learn.Matrix
	Y      []float64
	Pseudo []int
	// Pool holds the rows of the pool in Remaining, if the View uses them.
	Pool      learn.Matrix
	Remaining []int
}

// Scored is rows with true classes.
type Scored struct {
	X learn.Matrix
	Y []float64
}

// Labelled is the rows that a run starts from, and the means to learn from them.
type Labelled struct {
	Scored
	// Measured lists the rows that are not synthetic. No other is ever scored.
	Measured []int
	// Prior holds the share of each class that the pool is expected to have.
	Prior []float64
	// Fit trains one of the learners. Equal arguments must give an equal Model. It is
	// called from several goroutines at once.
	Fit func(learner int, t Training) (Model, error)
}

// Fold is a part of the labelled rows, and measured rows that it knows nothing of.
type Fold struct {
	Train   Labelled
	HeldOut Scored
	// Preprocessed, if set, holds the Pool and Views of the Problem as this fold's own
	// preprocessing gives them. The rows of the pool are the same.
	Preprocessed *Problem
}

// Problem is a co-training task.
type Problem struct {
	Labelled Labelled
	Pool     learn.Matrix
	// Views has an entry for each learner. With a Final one, that is the result. Else
	// the result is the mean of the two.
	Views  []View
	Rule   Rule
	Rounds int
	// Fold serves a Rule that needs held-out rows. If it is set, the pool is labelled from
	// its Train. The result learns from all of Labelled.
	Fold *Fold
}

// LabelSource says which learners gave a label. Each gives to the other.
type LabelSource uint8

// The label sources.
const (
	ByFirst  LabelSource = 1 << First
	BySecond LabelSource = 1 << Second
	ByBoth               = ByFirst | BySecond
)

// Label is a class for a row of the pool.
type Label struct {
	Row, Class int32
	Confidence float32
	By         LabelSource
}

// Round is one exchange of labels.
type Round struct {
	Labels []Label
	// Replaces is set if the labels of earlier rounds are withdrawn.
	Replaces bool
	// Threshold is the confidence that a label needed, or NaN.
	Threshold float64
	// Fraction is the part of the pool that has a label afterwards.
	Fraction float64
}

// Status says why the loop stopped.
type Status uint8

// The reasons to stop.
const (
	RoundLimit Status = iota
	PoolExhausted
	Converged
	NoPool
)

func (s Status) String() string {
	return [...]string{
		"the rounds ran out", "every row of the pool had a label", "another round would have changed nothing",
		"there are no unlabelled rows",
	}[s]
}

// Result is a trained model, and how it came about.
type Result struct {
	// Models holds the Final learner's model, or else the other two, for Mean.
	Models []Model
	// Rounds holds every round that was run. Models learnt from the first Kept of them.
	Rounds []Round
	Kept   int
	Status Status
}

// Run co-trains, and keeps the labels of at most maxKept rounds. If no round is kept, the
// Models are those that an empty pool gives.
func Run(ctx context.Context, p *Problem, maxKept int) (*Result, error) {
	var result Result
	var err error
	last := p.newRun(Fold{Train: p.Labelled})
	labelling := last
	if p.Fold != nil {
		labelling = p.newRun(*p.Fold)
	}
	if p.Pool.Rows == 0 {
		result.Status = NoPool
	} else if p.Rounds > 0 {
		if result, err = labelling.runRounds(ctx, nil); err != nil {
			return nil, err
		}
	}
	result.Kept = min(len(result.Rounds), maxKept)
	if p.Fold != nil || result.Kept < len(result.Rounds) || maxKept == 0 {
		last = p.newRun(Fold{Train: p.Labelled})
		for _, round := range result.Rounds[:result.Kept] {
			last.enablePool()
			last.applyRound(round)
		}
	}
	if result.Models, err = last.fitResult(ctx); err != nil {
		return nil, err
	}
	return &result, nil
}

// PredictRounds co-trains on p.Labelled, and predicts heldOut from the labelled rows alone and
// after each round. Only a Rule that needs held-out rows reads their classes.
func PredictRounds(ctx context.Context, p *Problem, heldOut Scored) (supervised learn.Prediction, rounds []learn.Prediction, err error) {
	r := p.newRun(Fold{Train: p.Labelled, HeldOut: heldOut})
	if supervised, err = r.predict(ctx, heldOut.X); err != nil || p.Pool.Rows == 0 {
		return supervised, nil, err
	}
	_, err = r.runRounds(ctx, func() error {
		prediction, err := r.predict(ctx, heldOut.X)
		rounds = append(rounds, prediction)
		return err
	})
	return supervised, rounds, err
}

// runRounds runs up to r.Rounds rounds. It calls afterRound after each, unless that is nil.
func (r *run) runRounds(ctx context.Context, afterRound func() error) (Result, error) {
	r.enablePool()
	choose, err := r.Rule.startRun(ctx, r)
	if err != nil {
		return Result{}, err
	}
	var out Result
	for len(out.Rounds) < r.Rounds && out.Status == RoundLimit {
		round, final, err := choose(ctx)
		if err != nil {
			return Result{}, err
		}
		if changed := r.applyRound(round); !changed && final {
			out.Status = Converged
			break
		}
		round.Fraction = r.labelledFraction()
		out.Rounds = append(out.Rounds, round)
		if round.Fraction == 1 && !round.Replaces {
			out.Status = PoolExhausted
		}
		if afterRound == nil {
			continue
		}
		if err := afterRound(); err != nil {
			return Result{}, err
		}
	}
	return out, nil
}

// Rule chooses the rows that the learners label for each other. It is Original, Edited
// or Enhanced.
type Rule interface {
	startRun(ctx context.Context, r *run) (selectFunc, error)
}

// selectFunc returns the next round. final is set if it would choose the same again as
// long as the learners' rows stay the same.
type selectFunc func(ctx context.Context) (round Round, final bool, err error)
