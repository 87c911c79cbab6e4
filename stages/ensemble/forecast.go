package ensemble

import (
	"fmt"
	"slices"

	"assay/internal/set"
	"assay/learn"
	"assay/learn/blend"
	"assay/learn/vec"
	"assay/runner/config"
	"assay/runner/crossval"
	"assay/runner/stage"
	"assay/table"
)

// This file holds what auto does differently for a forecast.

// The names of the two simplest candidates.
const plainPersistence, dampedPersistence = "persistence", "damped persistence"

// adaptToForecast adds persistence, and models of the change. Below effort 3 the kernels and
// the network make room for them, since a backtest fits auto many times.
func adaptToForecast(portfolio []candidate, train *stage.Examples, effort int) []candidate {
	f := train.Forecast
	portfolio = slices.DeleteFunc(portfolio, func(c candidate) bool {
		return effort < 3 && !slices.Contains([]string{"extra trees", "boosting", "ridge", "ridge, log target", "logistic"}, c.name)
	})
	if train.Task == table.Regression {
		for _, c := range portfolio {
			if !f.Change && (c.name == "boosting" || c.name == "ridge") {
				c.name, c.learnsChange = c.name+", change", true
				portfolio = append(portfolio, c)
			}
		}
		// A short series supports few coefficients. These let an anomaly decay towards the season's mean.
		names, features := set.Intersection([]string{table.AnomalyName(f.Observed), f.ClimatologyName()}, train.Features), &config.Node{Kind: config.List}
		if len(names) == 0 || f.Change {
			names = append(names, f.Persistence)
		}
		for _, name := range names {
			features.Items = append(features.Items, quoteText(name))
		}
		portfolio = append(portfolio, candidate{
			name: dampedPersistence, learnerOptions: "use: linear-regression, l2: 0.000001",
			stages: []string{fmt.Sprintf("{use: columns, features: %s}", formatJSON(features))},
		})
	}
	return append(portfolio, candidate{name: plainPersistence, learnerOptions: "use: persistence"})
}

// runBacktest is run for a forecast. The rows of one period share their weather, so one fold is
// little evidence however many rows it has. Every fold is therefore scored, on at most
// maxHeldOutRows, and no candidate is eliminated. It returns the weights.
func (r *race) runBacktest(env *stage.Env, builders []func() (crossval.Fold, error), maxHeldOutRows, maxTrainingRows int) ([]float64, error) {
	if err := r.setFolds(env, &foldCache{builders: builders, maxTrainingRows: maxTrainingRows, maxHeldOutRows: maxHeldOutRows}); err != nil {
		return nil, err
	}
	var foldEnds []int
	for foldIndex := range builders {
		if err := r.scoreFold(foldIndex); err != nil {
			return nil, err
		}
		foldEnds = append(foldEnds, len(r.actual))
	}
	// From persistence, move towards each more flexible forecast as far as the folds support.
	proposals := [][]float64{r.selectWeights(env)}
	for _, name := range []string{dampedPersistence, plainPersistence} {
		if i := slices.IndexFunc(r.entries, func(e *raceEntry) bool { return e.name == name && e.failure == nil }); i >= 0 {
			proposals = slices.Insert(proposals, 0, make([]float64, len(r.entries)))
			proposals[0][i] = 1
		}
	}
	weights := proposals[0]
	for _, proposal := range proposals[1:] {
		step := computeStep(blend.Residuals(r.blendPredictions(weights), r.actual), blend.Residuals(r.blendPredictions(proposal), r.actual), foldEnds)
		vec.Scale(weights, 1-step)
		vec.AddScaled(weights, step, proposal)
	}
	return weights, nil
}

// computeStep returns how far, from 0 to 1, to move from one forecast to a proposed one, given their
// residuals. It is the least-squares step, shrunk by a positive-part James–Stein factor. The
// standard error treats each fold as one unit, so that an unusual period cannot decide.
func computeStep(current, proposed learn.Matrix, foldEnds []int) float64 {
	// There is no step below a t of 2.2, about the one-sided 5% level of five folds.
	const minSquaredT = 5
	differences := slices.Clone(current.Data)
	vec.AddScaled(differences, -1, proposed.Data)
	var products, squares []float64
	start := 0
	for _, end := range foldEnds {
		d := differences[start : end*current.Cols]
		products, squares = append(products, vec.Dot(d, current.Data[start:end*current.Cols])), append(squares, vec.Dot(d, d))
		start = end * current.Cols
	}
	total, foldCount := vec.Sum(squares), float64(len(foldEnds))
	step := vec.Sum(products) / total
	if !(step > 0) {
		return 0
	}
	vec.AddScaled(products, -step, squares)
	variance := vec.Dot(products, products) / (total * total) * foldCount / max(foldCount-1, 1)
	return min(max(step-minSquaredT*variance/step, 0), 1)
}
