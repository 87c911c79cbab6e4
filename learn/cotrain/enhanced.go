package cotrain

import (
	"context"
	"math"
	"slices"

	"assay/learn"
	"assay/learn/fold"
)

// tolerance keeps rounding from deciding whether two fractions are equal.
const tolerance = 1e-9

// Enhanced is the Rule that takes the rows which both learners rate at or above a
// threshold. If they agree on the class, both get the row.
type Enhanced struct {
	// Threshold is that of the first round.
	Threshold float64
	// Relabel keeps every row in the pool, and labels it anew each round.
	Relabel bool
	// Moving makes the next threshold the mean of this one, the accuracy on the measured
	// rows, the accuracy on held-out rows, and the share of the pool that has a label.
	// If there are no measured or no held-out rows, their term is left out.
	Moving bool
	// Certainty lets the more certain learner label a row for the other when they
	// disagree. Without it, or if they are equally certain, the row is not taken.
	Certainty bool
	// Held, if set, replaces the Fold's held-out rows in moving the threshold.
	HeldOut *Scored
}

func (e Enhanced) startRun(_ context.Context, r *run) (selectFunc, error) {
	threshold, started := e.Threshold, false
	return func(ctx context.Context) (round Round, final bool, err error) {
		if e.Moving && started {
			if threshold, err = e.updateThreshold(ctx, r, threshold); err != nil {
				return Round{}, false, err
			}
		}
		started = true
		labels, err := e.selectLabels(ctx, r, threshold)
		return Round{Labels: labels, Replaces: e.Relabel, Threshold: threshold}, !e.Moving, err
	}, nil
}

func (e Enhanced) updateThreshold(ctx context.Context, r *run, threshold float64) (float64, error) {
	heldOut := r.HeldOut
	if e.HeldOut != nil {
		heldOut = *e.HeldOut
	}
	// One prediction serves both sets, since knn has a cost per call that grows with its rows.
	measured := r.takeMeasuredRows()
	x := learn.Matrix{Rows: len(measured.Y) + len(heldOut.Y), Cols: r.Pool.Cols, Data: slices.Concat(measured.X.Data, heldOut.X.Data)}
	p, err := r.predictMean(ctx, x)
	if err != nil {
		return 0, err
	}
	sum, terms := threshold+r.labelledFraction(), 2.0
	for _, actual := range [][]float64{measured.Y, heldOut.Y} {
		correctCount := 0.0
		for i, y := range actual {
			correctCount += isCorrect(p.Y[i], y)
		}
		p.Y = p.Y[len(actual):]
		if len(actual) > 0 {
			sum, terms = sum+correctCount/float64(len(actual)), terms+1
		}
	}
	return sum / terms, nil
}

func isCorrect(predicted, actual float64) float64 {
	if predicted == actual {
		return 1
	}
	return 0
}

func (e Enhanced) selectLabels(ctx context.Context, r *run, threshold float64) ([]Label, error) {
	if _, err := r.fitLearners(ctx, First, Final); err != nil {
		return nil, err
	}
	rows := fold.Sequence(r.Pool.Rows)
	if !e.Relabel {
		rows = r.listUnlabelled()
	}
	// The second learner is asked only about the rows that the first has passed.
	var predictions [2][]rowPrediction
	for i := range predictions {
		var err error
		if predictions[i], err = r.predictPool(ctx, i, rows); err != nil {
			return nil, err
		}
		rows = slices.DeleteFunc(rows, func(row int) bool {
			return predictions[i][row].class == noClass || predictions[i][row].confidence < threshold-tolerance
		})
	}
	labels := make([]Label, 0, len(rows))
	for _, row := range rows {
		// Certainty is the top confidence minus the mean of the others. As they sum to
		// 1, it rises with the top confidence alone.
		a, b := predictions[First][row], predictions[Second][row]
		switch {
		case a.class == b.class:
			labels = append(labels, Label{int32(row), a.class, float32(min(a.confidence, b.confidence)), ByBoth})
		case !e.Certainty || math.Abs(a.confidence-b.confidence) < tolerance:
		case a.confidence > b.confidence:
			labels = append(labels, Label{int32(row), a.class, float32(a.confidence), ByFirst})
		default:
			labels = append(labels, Label{int32(row), b.class, float32(b.confidence), BySecond})
		}
	}
	return labels, nil
}
