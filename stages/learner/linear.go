package learner

import (
	"cmp"
	"math"
	"slices"

	"assay/learn/linear"
	"assay/runner/stage"
	"assay/table"
)

func init() { stage.RegisterFitted[linear.Model]("linear") }

// wrapFitError reports an algorithm's error as one in the data, unless the run was interrupted.
func wrapFitError(env *stage.Env, err error) error {
	return cmp.Or(env.Context().Err(), table.Errorf("%w", err))
}

// valueOr returns the value of an option, or fallback if it is absent.
func valueOr[T any](option *T, fallback T) T {
	if option == nil {
		return fallback
	}
	return *option
}

// reportCoefficients writes the model's equations as the table `coefficients`, in the units
// that the features and the target had before any stage rescaled them.
func reportCoefficients(env *stage.Env, train *stage.Examples, model *linear.Model) {
	if env.DiscardsReports() {
		return
	}
	equation, rescalings := model.Equation(), findRescalings(train)
	targetFactor := cmp.Or(train.Scale.Factor, 1)
	var classes, terms, units []string
	var coefficients, standardized []float64
	for k, intercept := range equation.ValueAtMean {
		if len(train.Classes) == 2 && k == 0 && intercept == 0 && !slices.ContainsFunc(equation.Coefficients.Row(0), func(v float64) bool { return v != 0 }) {
			continue // This is the reference class of a binary logistic regression.
		}
		interceptRow := len(terms)
		terms, units, coefficients, standardized = append(terms, "(intercept)"), append(units, ""), append(coefficients, 0), append(standardized, math.NaN())
		for j, coefficient := range equation.Coefficients.Row(k) {
			rescaling, isOriginal := rescalings[train.Features[j]]
			unit := "original"
			if !isOriginal {
				rescaling, unit = table.Scale{Factor: 1}, "transformed"
			}
			intercept += float64(coefficient * (rescaling.Offset - equation.Mean[j]))
			terms, units, coefficients = append(terms, train.Features[j]), append(units, unit), append(coefficients, coefficient*rescaling.Factor/targetFactor)
			effect := 0.0
			if coefficient != 0 {
				effect = coefficient / model.Standardizer.Factor[j] / targetFactor
			}
			standardized = append(standardized, effect)
		}
		coefficients[interceptRow] = train.Scale.Invert(intercept)
		for len(train.Classes) > 0 && len(classes) < len(terms) {
			classes = append(classes, train.Classes[k])
		}
	}
	t := table.New(table.Strings("term", terms), table.Numbers("coefficient", coefficients), table.Numbers("standardized", standardized), table.Strings("units", units))
	if classes != nil {
		t.Columns = slices.Insert(t.Columns, 0, table.Strings("class", classes))
	}
	env.Detail("coefficients", t)
}

// findRescalings returns, for each feature that is an affine function of the column of the same
// name before the Upstream steps, that function. It compares the values, so it holds for any stage.
func findRescalings(train *stage.Examples) map[string]table.Scale {
	rescalings := map[string]table.Scale{}
	if len(train.Upstream()) == 0 {
		for _, name := range train.Features {
			rescalings[name] = table.Scale{Factor: 1}
		}
		return rescalings
	}
	source := train.Source()
	sourceIndexByID := make(map[int32]int, source.Len())
	for i, row := range source.Rows {
		sourceIndexByID[row.ID] = i
	}
	var rows, sourceRows []int
	for i, row := range train.Rows {
		if index, found := sourceIndexByID[row.ID]; found && !row.Synthetic() {
			rows, sourceRows = append(rows, i), append(sourceRows, index)
		}
	}
	for j, name := range train.Features {
		column := source.Column(name)
		if column == nil || column.Kind != table.Number {
			continue
		}
		var before, after []float64
		for k, i := range rows {
			if v := column.Values[sourceRows[k]]; !math.IsNaN(v) {
				before, after = append(before, v), append(after, train.X.Row(i)[j])
			}
		}
		if rescaling, isAffine := fitAffine(before, after); isAffine {
			rescalings[name] = rescaling
		}
	}
	return rescalings
}

// fitAffine returns the line through the points with the least and greatest x, and whether all lie on it.
func fitAffine(x, y []float64) (table.Scale, bool) {
	if len(x) == 0 {
		return table.Scale{}, false
	}
	lo, hi := slices.Index(x, slices.Min(x)), slices.Index(x, slices.Max(x))
	factor := 1.0
	if x[lo] != x[hi] {
		factor = (y[hi] - y[lo]) / (x[hi] - x[lo])
	}
	for i, v := range x {
		if !(math.Abs(math.FMA(v-x[lo], factor, y[lo]-y[i])) <= 1e-9*math.Abs(y[hi]-y[lo])) {
			return table.Scale{}, false
		}
	}
	return table.Scale{Factor: factor, Offset: math.FMA(-factor, x[lo], y[lo])}, true
}
