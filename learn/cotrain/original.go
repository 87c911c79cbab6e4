package cotrain

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"assay/internal/par"
	"assay/learn"
)

// Original is the Rule by which each learner hands its most confident rows to the
// other, in the ratio of the Prior. A row that has been handed over leaves the pool.
type Original struct {
	// Fraction is the part of the whole pool that each learner hands over in a round.
	Fraction float64
	// ByError has a learner shortlist twice as many rows, and hand over those that most
	// lower its squared error on the measured rows. That takes a fit for each.
	ByError bool
}

// Quota returns the number of rows that a learner hands over in a round.
func (o Original) Quota(pool int) int {
	return max(1, int(math.Ceil(float64(o.Fraction*float64(pool))-tolerance)))
}

// candidate is a label, and its priority, of which the highest is selected first.
type candidate struct {
	Label
	priority float64
}

// scoreFunc fills in the priority of the labels that a learner could give.
type scoreFunc func(learner int, predictions []rowPrediction, candidates []candidate)

func (o Original) startRun(_ context.Context, r *run) (selectFunc, error) {
	return o.newSelector(r, func(rank float64) float64 { return rank }, func(_ int, predictions []rowPrediction, candidates []candidate) {
		for i, c := range candidates {
			candidates[i].priority = predictions[c.Row].confidence
		}
	}), nil
}

// newSelector takes the rows that score ranks highest. confidence turns a rank into one.
func (o Original) newSelector(r *run, confidence func(rank float64) float64, score scoreFunc) selectFunc {
	return func(ctx context.Context) (Round, bool, error) {
		if _, err := r.fitLearners(ctx, First, Final); err != nil {
			return Round{}, false, err
		}
		var labels [2][]Label
		remaining := r.listUnlabelled()
		err := par.For(ctx, 2, func(_, i int) (err error) {
			labels[i], err = o.selectLabels(ctx, r, i, remaining, confidence, score)
			return err
		})
		return Round{Labels: slices.Concat(labels[:]...), Threshold: math.NaN()}, true, err
	}
}

// selectLabels returns the labels that learner i hands over.
func (o Original) selectLabels(ctx context.Context, r *run, i int, remaining []int, confidence func(float64) float64, score scoreFunc) ([]Label, error) {
	predictions, err := r.predictPool(ctx, i, remaining)
	if err != nil {
		return nil, err
	}
	candidates := make([]candidate, 0, len(remaining))
	for _, row := range remaining {
		if class := predictions[row].class; class != noClass {
			candidates = append(candidates, candidate{Label: Label{Row: int32(row), Class: class, By: 1 << i}})
		}
	}
	score(i, predictions, candidates)
	quota := o.Quota(r.Pool.Rows)
	shortlist := quota
	if o.ByError {
		shortlist *= 2
	}
	candidates = selectTopCandidates(candidates, shortlist, r.Train.Prior)
	for k, c := range candidates {
		candidates[k].Confidence = float32(confidence(c.priority))
	}
	if o.ByError {
		if err := r.rankByError(ctx, i, candidates); err != nil {
			return nil, err
		}
		candidates = selectTopCandidates(candidates, quota, r.Train.Prior)
	}
	var labels []Label
	for _, c := range candidates {
		labels = append(labels, c.Label)
	}
	slices.SortFunc(labels, func(a, b Label) int { return cmp.Compare(a.Row, b.Row) })
	return labels, nil
}

// selectTopCandidates returns the n highest candidates, with classes in the ratio of prior. A quota that
// a class cannot fill goes to the highest of the others.
func selectTopCandidates(candidates []candidate, n int, prior []float64) []candidate {
	slices.SortFunc(candidates, func(a, b candidate) int {
		switch {
		case a.priority > b.priority:
			return -1
		case a.priority < b.priority:
			return 1
		}
		return compareScrambled(int(a.Row), int(b.Row))
	})
	quotas := apportion(n, prior)
	var chosen, surplus []candidate
	for _, c := range candidates {
		if quotas[c.Class] > 0 {
			quotas[c.Class]--
			chosen = append(chosen, c)
		} else if len(surplus) < n {
			surplus = append(surplus, c)
		}
	}
	return append(chosen, surplus[:min(len(surplus), n-len(chosen))]...)
}

// apportion divides n in the given fractions, by largest remainder.
func apportion(n int, fractions []float64) []int {
	quotas, remainders, left := make([]int, len(fractions)), make([]float64, len(fractions)), n
	for i, fraction := range fractions {
		integer, part := math.Modf(float64(fraction * float64(n)))
		quotas[i], remainders[i], left = int(integer), part, left-int(integer)
	}
	for range left {
		i := floats.MaxIdx(remainders)
		quotas[i]++
		remainders[i]--
	}
	return quotas
}

// rankByError ranks candidates by how much learner i's squared error on the measured
// rows falls when it is trained with each. These fits leave the pool out.
func (r *run) rankByError(ctx context.Context, i int, candidates []candidate) error {
	columns, base, measured := r.Views[i].Columns, r.buildTraining(i), r.takeMeasuredRows()
	measured.X = selectColumns(measured.X, columns)
	base.Pool, base.Remaining = learn.Matrix{Cols: base.X.Cols}, nil
	// The error before the addition is the same for all, so it has no part in the order.
	return par.For(ctx, len(candidates), func(_, k int) error {
		c, t := &candidates[k], base
		row := []int{int(c.Row)}
		t.X.Rows, t.X.Data = t.X.Rows+1, slices.Concat(t.X.Data, selectRows(r.Pool, row, columns).Data)
		t.Y, t.Pseudo = append(slices.Clip(t.Y), float64(c.Class)), slices.Concat(t.Pseudo, row)
		model, err := r.Train.Fit(i, t)
		if err != nil {
			return err
		}
		p, err := model.Predict(ctx, measured.X)
		if err != nil {
			return err
		}
		c.priority = 0
		for j, y := range measured.Y {
			for class, residual := range p.Confidence.Row(j) {
				if class == int(y) {
					residual--
				}
				c.priority -= float64(residual * residual)
			}
		}
		return nil
	})
}
